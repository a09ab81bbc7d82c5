// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// The parts of a node's name, as views into it. See Node for their meaning.
struct NodeName
{
    std::string_view stem; ///< Without direction and call number: the same for every call of one module or API.
    std::string_view prefix;
    std::string_view path;
    std::string_view operation;
    std::optional<std::int32_t> call;
    NodeKind kind = NodeKind::Group; ///< Group for a name that follows none of msprobe's patterns.
    Direction direction = Direction::Forward;
};

/// Goes by the shape of the name, from the right: users register prefixes, and paths may contain any word.
NodeName parseNodeName(std::string_view name);

} // namespace driftscope
