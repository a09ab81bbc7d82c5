// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"
#include "model/Dump.h"
#include "model/LocalError.h"
#include "model/TensorSource.h"

#include <memory>
#include <span>
#include <vector>

namespace driftscope::reference {

/// Thrown when a call cannot be recomputed.
struct SkippedCallError : std::exception
{
    explicit SkippedCallError(RecomputationState skippedState, TranslatableMessage skippedReason = {})
        : state(skippedState)
        , reason(std::move(skippedReason))
    {
    }

    RecomputationState state;
    TranslatableMessage reason;
};

/// Rounds the mantissa of an operand as it is read.
struct MantissaRounding
{
    int mantissaBits = 0; ///< 0 for no rounding.
    bool isTruncated = false;
    DType rangeDType = DType::Unknown; ///< If set, subnormals and overflow follow this dtype.

    void apply(std::span<double> elements) const;
};

MantissaRounding getCastRounding(DType dtype);

/// A tensor of a call, read on demand.
struct RecordedTensor
{
    ValueId value;
    Sizes shape; ///< May be a row-major reshape of the stored shape.
    DType dtype = DType::Unknown; ///< As the call saw it; Unknown for None.
    std::shared_ptr<const TensorReader> reader; ///< Null reads as zeros.
    MantissaRounding rounding;

    std::int64_t computeElementCount() const;
    void read(std::int64_t first, std::span<double> destination) const;
    /// The elements from @p first on, as a tensor of @p sliceShape.
    Tensor load(std::int64_t first, const Sizes &sliceShape) const;
};

std::int64_t multiplySizes(std::span<const std::int64_t> sizes);

/// The shape and dtype of a recorded tensor or number, without a reader.
RecordedTensor describeTensor(const Dump &dump, ValueId value);
/// Throws SkippedCallError if the dump has no elements for @p value, and Error if they cannot be read.
RecordedTensor openTensor(const Dump &dump, ValueId value, const TensorSource &tensors);

/// A float64 reader of row-major @p elements.
std::shared_ptr<const TensorReader> makeMemoryReader(std::vector<double> elements, const Sizes &shape);

/// Whether both tensors have the same dtype and the same bytes, in any shape.
bool hasEqualElements(const RecordedTensor &left, const RecordedTensor &right);

} // namespace driftscope::reference
