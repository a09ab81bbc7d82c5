// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/Measurements.h"

#include <cmath>

namespace driftscope {

// msprobe's measures of one row, which the report shows and the threshold rule sets judge.

/// One statistic on both sides.
struct StatisticPair
{
    double target = 0;
    double bench = 0;

    /// NaN equals NaN.
    bool isEqual() const { return target == bench || (std::isnan(target) && std::isnan(bench)); }
    /// Target minus bench; 0 if they are equal.
    double difference() const { return isEqual() ? 0 : target - bench; }
    /// |difference / bench|; infinite for a zero bench.
    double relativeError() const
    {
        const double size = std::abs(difference());
        return size == 0 || std::isinf(size) ? size : size / std::abs(bench);
    }
};

/// Unset unless both sides recorded it.
[[gnu::always_inline]] inline std::optional<StatisticPair> getStatisticPair(const Alignment &alignment,
                                                                            AlignedValueId row, Statistic which)
{
    const AlignedValue &sides = alignment.rows[row];
    if (!sides.isPaired())
        return {};
    const Value &target = alignment.target->values[sides.target];
    const Value &bench = alignment.bench->values[sides.bench];
    if (!target.hasStatistic(which) || !bench.hasStatistic(which))
        return {};
    return StatisticPair{target.getStatistic(which), bench.getStatistic(which)};
}

enum class TensorMetric : std::uint8_t {
    Cosine,
    Distance,
    MaxAbsoluteError,
    MaxRelativeError,
    OneThousandthRatio,
    FiveThousandthsRatio,
};

/// Unset unless the tensors were measured and have NaN and infinity in the same places.
std::optional<double> computeTensorMetric(const TensorMetrics &metrics, TensorMetric which);

/// Whether a paired row holds, on either side, something other than a tensor, and the sides disagree on it.
/// Two devices never do: the runs are expected to use different ones.
bool nonTensorValuesDiffer(const Alignment &alignment, AlignedValueId row);

/// False only where both sides of a paired row recorded it, and differently.
bool isRequiresGradConsistent(const Alignment &alignment, AlignedValueId row);

/// The `Accuracy Reached or Not` of msprobe 1.x to 8.x, and its counterparts for statistics and checksums.
enum class Accuracy : std::uint8_t { Unknown, Reached, Missed, ShapeMismatch };

Accuracy computeClassicAccuracy(const Alignment &alignment, const Measurements &measurements, AlignedValueId row);

} // namespace driftscope
