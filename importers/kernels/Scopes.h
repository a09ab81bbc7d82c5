// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string_view>
#include <vector>

namespace driftscope {

/// One cell around an operator: "fc-Dense".
struct Scope
{
    std::string_view attribute;
    std::string_view className;
};

struct ScopedName
{
    std::vector<Scope> scopes; ///< Outermost first.
    bool isGradient = false;
    bool isRecomputed = false;
    /// False for an operator that the compiler made up, whose name does not say where it belongs.
    bool isPlaced = false;
};

/// Reads "Default/net-Net/fc-Dense/MatMul-op0", and the form in dumps, where each '/' has become '_'.
ScopedName parseScopedName(std::string_view name);

} // namespace driftscope
