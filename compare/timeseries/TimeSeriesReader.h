// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/TimeSeries.h"

#include <cmath>

namespace driftscope::trends {

/// A size of this many units in the last digit that the collector kept is too coarse to evaluate.
inline constexpr double negligibleInLastDigits = 50;

/// Reads a track's size and health from whichever quantities the monitor recorded.
class TimeSeriesReader
{
public:
    explicit TimeSeriesReader(const TimeSeries &track);

    bool isRecorded(std::size_t at) const { return m_track->isRecorded[at] != 0; }
    /// NaN if the monitor did not record it.
    float read(Quantity quantity, std::size_t at) const
    {
        const std::vector<float> &numbers = m_track->of(quantity);
        return numbers.empty() || !isRecorded(at) ? unrecorded : numbers[at];
    }
    /// The larger magnitude of Max and Min, without an attention mask's fill.
    float peak(std::size_t at) const
    {
        const float highest = std::abs(read(Quantity::Max, at));
        const float lowest = m_isMask ? highest : std::abs(read(Quantity::Min, at));
        return std::isnan(highest) || lowest > highest ? lowest : highest;
    }
    /// The norm, or the peak where the monitor gives none.
    float size(std::size_t at) const { return m_hasNorm ? read(Quantity::Norm, at) : peak(at); }
    bool hasNorm() const { return m_hasNorm; }
    bool isMask() const { return m_isMask; }
    /// Whether the tensor held NaN or an infinity.
    bool isBroken(std::size_t at) const;

private:
    static constexpr float unrecorded = std::numeric_limits<float>::quiet_NaN();

    const TimeSeries *m_track;
    bool m_hasNorm = false;
    bool m_isMask = false;
};

/// The tensors of one metric, such as "grad_reduced".
std::vector<IdRange<ValueId>> computeMetrics(const Dump &dump);

/// By step: the size below which a tensor of @p metric holds little but rounding error and the collector's rounding.
/// A gradient that is zero in exact arithmetic, as a key projection's bias has, is pure noise.
std::vector<float> computeNegligibleSizes(const TimeSeriesTable &series, IdRange<ValueId> metric);

/// One step that both runs recorded, as an index into each history.
struct SharedStep
{
    std::size_t target = 0;
    std::size_t bench = 0;
};

std::vector<SharedStep> findSharedSteps(const TimeSeriesTable &target, const TimeSeriesTable &bench);

struct LogRatio
{
    float ratio = 0; ///< The logarithm of the target's size over the bench's.
    float size = 0; ///< |ratio|, or more if Max or Min moved further. NaN if the step cannot be compared.
};

LogRatio computeLogRatio(const TimeSeriesReader &target, const TimeSeriesReader &bench, SharedStep position,
                         float negligible);

/// A gap as a share of the larger side, like the errors of other rows.
inline float computeRelativeError(float gap)
{
    return std::isinf(gap) ? gap : -std::expm1(-gap);
}

} // namespace driftscope::trends
