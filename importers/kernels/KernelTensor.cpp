// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/kernels/KernelTensor.h"

#include <algorithm>
#include <charconv>

namespace driftscope {

std::optional<KernelTensorName> parseKernelFileName(std::string_view file)
{
    std::vector<std::string_view> segments;
    for (std::size_t first = 0; first <= file.size(); first += segments.back().size() + 1)
        segments.push_back(file.substr(first, file.find('.', first) - first));
    const auto isNumber = [](std::string_view segment) {
        return !segment.empty() && segment.find_first_not_of("0123456789") == std::string_view::npos;
    };

    constexpr std::size_t timestampAt = 4;
    if (segments.size() <= timestampAt || !isNumber(segments[timestampAt]))
        return {};
    const auto direction = std::find_if_not(segments.begin() + timestampAt, segments.end(), isNumber);
    if (direction == segments.end() || (*direction != "input" && *direction != "output"))
        return {};
    const auto format = std::find_if_not(direction + 1, segments.end(), isNumber);
    if (format == direction + 1 || format == segments.end())
        return {};

    KernelTensorName name{segments[0],
                          segments[1],
                          {direction[1].begin(), format[-1].end()},
                          *direction == "input" ? ValueRole::Input : ValueRole::Output};
    std::from_chars(segments[timestampAt].begin(), segments[timestampAt].end(), name.timestamp);
    return name;
}

KernelTensor makeKernelTensor(const KernelTensorName &name, StringPool &strings)
{
    return {strings.intern(name.type),
            strings.intern(name.operatorName),
            name.timestamp,
            {.slot = strings.intern(name.slot), .role = name.role, .kind = ValueKind::Tensor}};
}

} // namespace driftscope
