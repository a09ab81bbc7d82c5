// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/OptimizerState.h"

#include "compare/timeseries/TimeSeriesReader.h"

#include <algorithm>

namespace driftscope {

bool hasOptimizerState(const TimeSeriesTable &series)
{
    return std::ranges::contains(series.tracks, Phase::OptimizerState, &TimeSeries::phase);
}

TimeSeriesTable moveStateToPreviousStep(TimeSeriesTable series)
{
    for (TimeSeries &track : series.tracks) {
        if (track.phase != Phase::OptimizerState)
            continue;
        std::ranges::shift_left(track.isRecorded, 1);
        std::ranges::shift_left(track.checksums, 1);
        for (std::vector<float> &numbers : track.quantities)
            std::ranges::shift_left(numbers, 1);
        for (std::size_t index = 0; index < series.steps.size(); ++index) {
            if (index + 1 == series.steps.size() || series.steps[index + 1] - 1 != series.steps[index])
                track.isRecorded[index] = 0;
        }
    }
    return series;
}

TimeSeriesTable removeOptimizerState(TimeSeriesTable series, std::size_t firstIndex)
{
    for (TimeSeries &track : series.tracks) {
        if (track.phase != Phase::OptimizerState)
            continue;
        const trends::TimeSeriesReader reader(track);
        for (std::size_t index = firstIndex; index < series.steps.size(); ++index)
            track.isRecorded[index] = reader.isBroken(index) ? 1 : 0;
    }
    return series;
}

} // namespace driftscope
