// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace driftscope {

/// The number after @p prefix in the last component of @p directory: 12 for "rank12" and "rank_12".
std::optional<int> parseDirectoryNumber(std::string_view prefix, const std::filesystem::path &directory);

/// Absolute, because names above the path that the user gave count too: "." may be a rank's directory.
std::filesystem::path getAbsoluteParent(const std::filesystem::path &file);

struct StepAndRank
{
    std::optional<int> step;
    std::optional<int> rank;

    auto operator<=>(const StepAndRank &) const = default;
};

/// For a @p directory that ends in step<S>/rank<R>, in step<S>/<anything> or in either component alone.
StepAndRank parseStepAndRank(const std::filesystem::path &directory);

/// A sort key that orders "proc99" before "proc100".
std::string padNumbers(std::string_view text);

} // namespace driftscope
