// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Similarity.h"

#include <algorithm>
#include <cmath>

namespace driftscope::pairing {
namespace {

bool mergesInto(const Shape &fine, const Shape &coarse)
{
    auto next = fine.dimensions.begin();
    for (const std::int64_t length : coarse.dimensions) {
        std::int64_t merged = 1;
        while (merged < length && next != fine.dimensions.end()) {
            if (__builtin_mul_overflow(merged, *next++, &merged))
                return false;
        }
        if (merged != length)
            return false;
    }
    return true;
}

} // namespace

double computeRelativeDifference(double first, double second)
{
    if (first == second)
        return 0;
    const double gap = std::abs(first - second) / std::max(std::abs(first), std::abs(second));
    return std::isfinite(gap) ? gap : 1;
}

float convertToSimilarity(double gap)
{
    if (gap < 1e-6)
        return 1;
    if (gap < 1e-4)
        return 0.8F;
    if (gap < 1e-2)
        return agreeingCloseness;
    return gap < 0.05 ? 0.2F : 0;
}

float computeSimilarity(const Value &first, const Value &second)
{
    double gap = -1;
    // The mean is left out: near zero, it is mostly rounding.
    for (const Statistic which : {Statistic::Max, Statistic::Min, Statistic::Norm}) {
        if (first.hasStatistic(which) && second.hasStatistic(which))
            gap = std::max(gap, computeRelativeDifference(first.getStatistic(which), second.getStatistic(which)));
    }
    return gap < 0 ? 0 : convertToSimilarity(gap);
}

bool elementsCorrespond(const Shape &first, const Shape &second)
{
    return first.elementCount == second.elementCount
        && (first.dimensions == second.dimensions || mergesInto(first, second) || mergesInto(second, first));
}

} // namespace driftscope::pairing
