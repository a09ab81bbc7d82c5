// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ModulePath.h"

#include <algorithm>
#include <charconv>

namespace driftscope::pairing {

std::vector<std::string_view> getSegments(std::string_view path)
{
    std::vector<std::string_view> segments;
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('.', start), path.size());
        segments.push_back(path.substr(start, end - start));
        start = end + 1;
    }
    return segments;
}

void appendSegment(std::string &path, std::string_view segment)
{
    path.append(path.empty() || segment.empty() ? "" : ".").append(segment);
}

bool isIndex(std::string_view segment)
{
    return !segment.empty() && segment.find_first_not_of("0123456789") == std::string_view::npos;
}

int indexIn(std::string_view segment)
{
    int index = 0;
    std::from_chars(segment.data(), segment.data() + segment.size(), index);
    return index;
}

std::string_view getLastName(std::string_view path)
{
    const std::size_t letter = path.find_last_not_of("0123456789.");
    return letter == std::string_view::npos ? path : path.substr(path.rfind('.', letter) + 1);
}

} // namespace driftscope::pairing
