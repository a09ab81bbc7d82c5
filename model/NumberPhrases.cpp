// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/NumberPhrases.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace driftscope {
namespace {

/// 1 if @p numbers has one distinct element, otherwise 2: the argument that selects a plural form.
int getPluralCount(const std::vector<int> &numbers)
{
    return std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end() ? 1 : 2;
}

} // namespace

std::string listNumbers(std::vector<int> numbers)
{
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    std::string list;
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1)
            ++last;
        last = last - first < 2 ? first : last;
        list.append(list.empty() ? "" : ", ").append(std::to_string(numbers[first]));
        if (last > first)
            list.append("-").append(std::to_string(numbers[last]));
        first = last + 1;
    }
    return list;
}

TranslatableMessage describeRanks(const std::vector<int> &ranks)
{
    return TranslatableMessage::tr("%{2:rank|ranks} %1").arg(listNumbers(ranks)).arg(getPluralCount(ranks));
}

TranslatableMessage describeSteps(const std::vector<int> &steps)
{
    return TranslatableMessage::tr("%{2:step|steps} %1").arg(listNumbers(steps)).arg(getPluralCount(steps));
}

TranslatableMessage formatFactor(double factor)
{
    const double distance = std::fmin(std::fmax(std::abs(factor - 1), 1e-12), 1.0);
    const int digitCount = std::max(3, 2 - static_cast<int>(std::floor(std::log10(distance))));
    return TranslatableMessage::verbatim("%1").arg(factor, digitCount);
}

TranslatableMessage formatDistinctNumber(double number, double other)
{
    const auto format = [](double value, int digits) { return TranslatableMessage::verbatim("%1").arg(value, digits); };
    int digitCount = 4;
    while (digitCount < std::numeric_limits<double>::max_digits10 && number != other
           && format(number, digitCount) == format(other, digitCount))
        ++digitCount;
    return format(number, digitCount);
}

} // namespace driftscope
