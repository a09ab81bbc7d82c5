// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/DirectoryNames.h"

#include <algorithm>
#include <charconv>
#include <string>

namespace driftscope {

namespace fs = std::filesystem;

std::optional<int> parseDirectoryNumber(std::string_view prefix, const fs::path &directory)
{
    const std::string name = directory.filename();
    if (!name.starts_with(prefix))
        return {};
    const char *first = name.data() + prefix.size();
    first += !prefix.empty() && *first == '_' ? 1 : 0;
    int number = 0;
    const auto [last, error] = std::from_chars(first, name.data() + name.size(), number);
    return error == std::errc() && *last == '\0' && number >= 0 ? std::optional(number) : std::nullopt;
}

fs::path getAbsoluteParent(const fs::path &file)
{
    std::error_code error;
    return fs::absolute(file, error).lexically_normal().parent_path();
}

StepAndRank parseStepAndRank(const fs::path &directory)
{
    const fs::path absolute = getAbsoluteParent(directory / "entry");
    const std::optional<int> step = parseDirectoryNumber("step", absolute);
    return {step ? step : parseDirectoryNumber("step", absolute.parent_path()),
            absolute.filename() == "rank" ? 0 : parseDirectoryNumber("rank", absolute)};
}

std::string padNumbers(std::string_view text)
{
    constexpr std::size_t width = 20;
    std::string padded;
    while (!text.empty()) {
        const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789"));
        if (digits > 0)
            padded.append(width - std::min(width, digits), '0');
        padded += text.substr(0, digits + 1);
        text.remove_prefix(std::min(text.size(), digits + 1));
    }
    return padded;
}

} // namespace driftscope
