// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/metrics/RowTensors.h"
#include "model/Comparison.h"

namespace driftscope {

/// One position in both tensors.
struct ElementPair
{
    std::int64_t position = -1; ///< Row-major.
    double target = 0;
    double bench = 0;
    double absoluteError = -1; ///< Negative for no element.

    bool operator==(const ElementPair &) const = default;
};

/// What the inspector reads: two tensors whose elements correspond, or one alone, which then stands for both sides.
class InspectedTensors
{
public:
    /// Keeps only the target if the shapes do not fit. Complex tensors gain a last axis: real and imaginary part.
    explicit InspectedTensors(RowTensors tensors);

    const TensorReader &target() const { return m_tensors.target ? *m_tensors.target : *m_tensors.bench; }
    const TensorReader &bench() const { return m_tensors.bench ? *m_tensors.bench : *m_tensors.target; }
    const Shape &shape() const { return target().shape(); }
    bool hasTarget() const { return m_tensors.target != nullptr; }
    bool hasBench() const { return m_tensors.bench != nullptr; }
    bool isAlone() const { return !hasTarget() || !hasBench(); }
    /// What was done to the tensors, or why one is left out.
    const std::vector<TranslatableMessage> &notes() const { return m_notes; }

    /// Mask fill on both sides, which would drown every other number.
    bool isMasked(double target, double bench) const
    {
        return target <= m_tensors.fill.target && bench <= m_tensors.fill.bench;
    }

    /// The absolute error, infinite where the sides disagree on NaN or Inf. For a tensor alone, the magnitude.
    double computeAbsoluteError(double target, double bench) const
    {
        if (isMasked(target, bench))
            return 0;
        const double distance = std::abs(isAlone() ? target : target - bench);
        if (!std::isnan(distance))
            return distance;
        const bool agrees = !isAlone() && (target == bench || (std::isnan(target) && std::isnan(bench)));
        return agrees ? 0 : std::numeric_limits<double>::infinity();
    }

private:
    RowTensors m_tensors;
    std::vector<TranslatableMessage> m_notes;
};

/// Opens a row, of which some side has elements, as it was measured. Throws Error.
InspectedTensors openForInspection(const Comparison &comparison, AlignedValueId row, const TensorSource &tensors);

/// The row that shows a node best: its worst output tensor, or failing that its worst value. None if it has no rows.
AlignedValueId findWorstRow(const Comparison &comparison, AlignedNodeId pair);

} // namespace driftscope
