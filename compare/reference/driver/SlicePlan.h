// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/PreparedCall.h"

#include <cstdint>
#include <vector>

namespace driftscope::reference {

/// How the forward results of the slices make up the result of the call.
enum class Combination : std::uint8_t { Concatenate, Sum, RootSumSquare, Maximum, Minimum };

/// A contiguous part of a row-major tensor.
struct TensorSlice
{
    std::int64_t first = 0;
    Sizes shape;

    bool operator==(const TensorSlice &) const = default;
};

/// Divides a call into slices along its leading independent axes, so that it runs in bounded memory. The slices
/// depend only on the shapes, which keeps results independent of the thread count.
class SlicePlan
{
public:
    /// Rewrites a large reduction or loss in @p call to a form whose slices can be combined.
    explicit SlicePlan(PreparedCall &call);

    std::int64_t sliceCount() const { return m_outerCount * m_rangeCount; }
    TensorSlice getOperandSlice(std::size_t operandIndex, const Sizes &shape, std::int64_t sliceIndex) const;
    /// Also for the gradient of an output.
    TensorSlice getOutputSlice(const Sizes &shape, std::int64_t sliceIndex) const;
    /// Whether no two slices share an element of the operand, so that its gradient needs no summation.
    bool isPartitioned(std::size_t operandIndex, const Sizes &shape) const;

    Combination combination() const { return m_combination; }
    /// Multiplies the combined result, or the gradients: the reciprocal of a mean's denominator.
    double resultFactor() const { return m_resultFactor; }
    /// The number of elements in the largest tensors of one slice.
    std::int64_t workingSetSize() const { return m_workingSetSize; }
    /// Of those, the elements of the operands that every slice reads whole.
    std::int64_t unslicedSize() const { return m_unslicedSize; }

private:
    void selectReductionAxes(PreparedCall &call);
    void selectLossAxes(PreparedCall &call);
    void selectIndependentAxes(const PreparedCall &call);
    void selectSliceLength(const PreparedCall &call);
    TensorSlice computeSlice(const Sizes &shape, int axisOffset, std::int64_t sliceIndex) const;

    Sizes m_leadingShape; ///< The independent axes, up to and including the one that is split into ranges.
    /// For each operand, the leading axis that its first axis corresponds to; past the last for one passed whole.
    std::vector<int> m_axisOffsets;
    std::int64_t m_rangeLength = 1;
    std::int64_t m_rangeCount = 1;
    std::int64_t m_outerCount = 1;
    std::int64_t m_workingSetSize = 0;
    std::int64_t m_unslicedSize = 0;
    Combination m_combination = Combination::Concatenate;
    double m_resultFactor = 1;
};

} // namespace driftscope::reference
