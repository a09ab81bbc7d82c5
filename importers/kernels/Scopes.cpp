// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/kernels/Scopes.h"

namespace driftscope {

ScopedName parseScopedName(std::string_view name)
{
    const char separator = name.contains('/') ? '/' : '_';
    const auto skip = [&](std::string_view word) {
        const bool found = name.size() > word.size() && name.starts_with(word) && name[word.size()] == separator;
        name.remove_prefix(found ? word.size() + 1 : 0);
        return found;
    };
    ScopedName parts;
    parts.isGradient = skip("Gradients");
    if (name.starts_with("recompute_")) {
        name.remove_prefix(std::string_view("recompute_").size());
        parts.isRecomputed = !parts.isGradient;
    }
    parts.isPlaced = skip("Default");

    // Attributes may contain underscores. Class names seldom do, except at their start.
    constexpr std::size_t deepest = 1000;
    while (parts.scopes.size() < deepest) {
        const std::size_t dash = name.find('-');
        const std::size_t letter = dash == std::string_view::npos ? dash : name.find_first_not_of('_', dash + 1);
        const std::size_t end = name.find(separator, letter);
        if (end == std::string_view::npos)
            break;
        parts.scopes.push_back({name.substr(0, dash), name.substr(dash + 1, end - dash - 1)});
        parts.isPlaced = true;
        name.remove_prefix(end + 1);
    }
    return parts;
}

} // namespace driftscope
