// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Comparison.h"
#include "model/TimeSeries.h"
#include "model/TreeSummary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace driftscope {
namespace {

/// The sum of squared norms in each step of a table; unset where nothing was added.
using SquaresByStep = std::vector<std::optional<double>>;

void addSquaredNorms(SquaresByStep &squares, const TimeSeries &series)
{
    const std::vector<float> &norms = series.of(Quantity::Norm);
    for (std::size_t index = 0; index < norms.size(); ++index) {
        const double norm = norms[index];
        if (series.isRecorded[index] != 0)
            squares[index] = squares[index].value_or(0) + (std::isnan(norm) ? HUGE_VAL : norm * norm);
    }
}

float getNormOfSquares(const SquaresByStep &squares, std::optional<std::size_t> index)
{
    return static_cast<float>(std::sqrt(index ? squares[*index].value_or(unknownError) : unknownError));
}

/// Over the tensors of @p phase that both runs monitor.
std::vector<MonitoredGradientNorm> sumMonitoredNorms(const Comparison &comparison, Phase phase)
{
    const auto &[target, bench] = *comparison.timeSeries;
    SquaresByStep targetSquares(target->steps.size());
    SquaresByStep benchSquares(bench ? bench->steps.size() : 0);
    for (const AlignedValue &row : comparison.alignment->rows) {
        if (!row.target || target->tracks[row.target].phase != phase || (bench && !row.bench))
            continue;
        addSquaredNorms(targetSquares, target->tracks[row.target]);
        if (bench)
            addSquaredNorms(benchSquares, bench->tracks[row.bench]);
    }
    std::vector<MonitoredGradientNorm> norms;
    for (std::size_t index = 0; index < targetSquares.size(); ++index) {
        const std::int32_t step = target->steps[index];
        if (targetSquares[index]) {
            norms.push_back({step, getNormOfSquares(targetSquares, index),
                             getNormOfSquares(benchSquares, bench ? bench->indexOf(step) : std::nullopt)});
        }
    }
    return norms;
}

} // namespace

std::vector<MonitoredGradientNorm> summarizeMonitoredGradients(const Comparison &comparison)
{
    constexpr std::size_t maxStepCount = 200;
    if (!comparison.timeSeries)
        return {};
    std::vector<MonitoredGradientNorm> norms = sumMonitoredNorms(comparison, Phase::Gradient);
    if (norms.empty())
        norms = sumMonitoredNorms(comparison, Phase::LocalGradient);
    std::vector<MonitoredGradientNorm> kept;
    for (std::size_t index = 0; index < norms.size(); ++index) {
        if (index * std::min(norms.size(), maxStepCount) / norms.size() == kept.size())
            kept.push_back(norms[index]);
        else if (norms[index].target > kept.back().target)
            kept.back() = norms[index];
    }
    return kept;
}

} // namespace driftscope
