// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

namespace driftscope {

using TensorReaders = std::vector<std::unique_ptr<TensorReader>>;

// Tensors that are computed from others as they are read. Each throws Error if its parts do not fit together.

/// A negative @p axis counts from the last. @p blocks and @p isMirrored are as in Derivation.
std::unique_ptr<TensorReader> concatenateTensors(TensorReaders parts, int axis, std::int64_t blocks = 1,
                                                 bool isMirrored = false);
std::unique_ptr<TensorReader> sumTensors(TensorReaders parts, double factor = 1);
/// The same bytes as another @p dtype of that size, or the leading elements in another @p shape.
std::unique_ptr<TensorReader> reshapeTensor(std::unique_ptr<TensorReader> tensor, DType dtype, Shape shape);

/// A tensor whose elements are worked out as doubles. It holds floats if all of its operands fit them.
class ComputedTensor : public TensorReader
{
public:
    DType dtype() const final { return m_dtype; }
    const Shape &shape() const final { return m_shape; }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const final;

protected:
    ComputedTensor(TensorReaders operands, Shape shape);

    const TensorReaders &operands() const { return m_operands; }
    /// Adds to @p results, which start as zeros.
    virtual void compute(std::int64_t first, std::span<double> results) const = 0;

private:
    TensorReaders m_operands;
    DType m_dtype = DType::Float32;
    Shape m_shape;
};

} // namespace driftscope
