// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/NodeName.h"

#include <charconv>

namespace driftscope {
namespace {

/// Removes the last segment of @p name and returns it. The first segment always stays.
[[gnu::always_inline]] inline std::string_view takeLastSegment(std::string_view &name)
{
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos)
        return {};
    const std::string_view segment = name.substr(dot + 1);
    name = name.substr(0, dot);
    return segment;
}

[[gnu::always_inline]] inline std::optional<std::int32_t> takeCallNumber(std::string_view &name)
{
    if (name.empty() || name.back() > '9')
        return {};
    std::string_view rest = name;
    const std::string_view segment = takeLastSegment(rest);
    std::int32_t call = 0;
    const auto [end, error] = std::from_chars(segment.begin(), segment.end(), call);
    if (error != std::errc() || end != segment.end() || call < 0)
        return {};
    name = rest;
    return call;
}

} // namespace

NodeName parseNodeName(std::string_view name)
{
    NodeName parts;
    std::string_view rest = name;
    parts.call = takeCallNumber(rest);
    const std::string_view word = takeLastSegment(rest);
    if (word == "debug" && !parts.call) {
        parts.call = takeCallNumber(rest);
        parts.kind = NodeKind::Saved;
        parts.stem = parts.operation = rest;
        return parts;
    }
    if (word != "forward" && word != "backward" && word != "parameters_grad") {
        parts = {.stem = name, .operation = name};
        return parts; // One named result lets the compiler build it in place.
    }

    if (word != "forward")
        parts.direction = word == "backward" ? Direction::Backward : Direction::Gradient;
    const bool isModule = parts.call || parts.direction == Direction::Gradient;
    if (!isModule)
        parts.call = takeCallNumber(rest);
    parts.kind = isModule ? NodeKind::Module : NodeKind::Api;
    parts.stem = rest;
    if (const std::size_t dot = rest.find('.'); dot != std::string_view::npos) {
        parts.prefix = rest.substr(0, dot);
        rest.remove_prefix(dot + 1);
    }
    if (const std::size_t dot = rest.rfind('.'); isModule && dot != std::string_view::npos) {
        parts.path = rest.substr(0, dot);
        rest.remove_prefix(dot + 1);
    }
    parts.operation = rest;
    return parts;
}

} // namespace driftscope
