// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Measurements.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

double ProductSums::cosine() const
{
    constexpr double smallestNorm = 0x1p-52; // msprobe's limit for calling a tensor zero.
    const double targetNorm = std::sqrt(targetSquares);
    const double benchNorm = std::sqrt(benchSquares);
    if (std::min(targetNorm, benchNorm) <= smallestNorm)
        return std::max(targetNorm, benchNorm) <= smallestNorm ? 1.0 : std::nan("");
    return std::clamp(products / (targetNorm * benchNorm), -1.0, 1.0);
}

double ProductSums::distance() const
{
    return std::sqrt(errorSquares);
}

double ProductSums::relativeError() const
{
    return errorSquares == 0 ? 0 : std::sqrt(errorSquares / std::max(targetSquares, benchSquares));
}

const TensorMetrics &Measurements::of(AlignedValueId row) const
{
    static const TensorMetrics withoutFiles;
    return rows.empty() ? withoutFiles : rows[row];
}

const TensorMetrics *Measurements::measured(AlignedValueId row) const
{
    const TensorMetrics &metrics = of(row);
    return metrics.state == MeasureState::Measured ? &metrics : nullptr;
}

} // namespace driftscope
