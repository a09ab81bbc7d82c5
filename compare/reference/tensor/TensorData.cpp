// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/TensorData.h"

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Operations.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

constexpr std::int64_t maximumLiveElementCount = 4 * maximumElementCount;

[[noreturn]] void throwSizeLimitExceeded()
{
    throw Error({}, TranslatableMessage::tr("The tensors exceed the size limit of recomputation."));
}

} // namespace

Storage::Storage(std::int64_t elementCount)
    : m_elementCount(elementCount)
    , m_counter(getEvaluationMode().elementCounter)
{
    if (m_counter && *m_counter + elementCount > maximumLiveElementCount)
        throwSizeLimitExceeded();
    m_elements = std::make_unique_for_overwrite<double[]>(static_cast<std::size_t>(elementCount));
    if (m_counter)
        *m_counter += elementCount;
}

Storage::~Storage()
{
    if (m_counter)
        *m_counter -= m_elementCount;
}

std::int64_t countElements(const Sizes &shape)
{
    if (shape.size() > maximumRank)
        throwSizeLimitExceeded();
    std::int64_t nonzeroProduct = 1;
    bool isEmpty = false;
    for (const std::int64_t size : shape) {
        requireShape(size >= 0, shape);
        if (size > maximumElementCount / nonzeroProduct)
            throwSizeLimitExceeded();
        nonzeroProduct *= std::max<std::int64_t>(size, 1);
        isEmpty = isEmpty || size == 0;
    }
    return isEmpty ? 0 : nonzeroProduct;
}

Layout makeRowMajorLayout(const Sizes &shape)
{
    countElements(shape);
    Layout layout{shape, Sizes(shape.size())};
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        layout.strides[axis] = stride;
        stride *= shape[axis];
    }
    return layout;
}

bool isRowMajor(const Layout &layout)
{
    std::int64_t stride = 1;
    for (std::size_t axis = layout.shape.size(); axis-- > 0;) {
        if (layout.shape[axis] != 1 && layout.strides[axis] != stride)
            return false;
        stride *= layout.shape[axis];
    }
    return true;
}

Layout broadcastLayout(const Layout &layout, const Sizes &shape)
{
    countElements(shape);
    requireShapes(layout.shape.size() <= shape.size(), layout.shape, shape);
    Layout result{shape, Sizes(shape.size()), layout.offset};
    const std::size_t addedAxisCount = shape.size() - layout.shape.size();
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
        if (layout.shape[axis] == shape[addedAxisCount + axis])
            result.strides[addedAxisCount + axis] = layout.strides[axis];
        else
            requireShapes(layout.shape[axis] == 1, layout.shape, shape);
    }
    return result;
}

double *getStorageElements(const Tensor &tensor)
{
    if (!tensor.hasElements())
        throw Error({}, TranslatableMessage::tr("The elements of a required tensor are missing."));
    return tensor.data().values->elements();
}

void copyElements(const Tensor &source, double *target, const Layout &layout)
{
    const double *elements = getStorageElements(source);
    for (RunIterator run({&layout, &source.data().layout}); run.advance();) {
        double *to = target + run.offset(0);
        const double *from = elements + run.offset(1);
        const std::int64_t length = run.length(), targetStride = run.stride(0), sourceStride = run.stride(1);
        if (targetStride == 1 && sourceStride == 1) {
            std::copy_n(from, length, to);
            continue;
        }
        if (targetStride == 1 && sourceStride == 0) {
            std::fill_n(to, length, *from);
            continue;
        }
        for (std::int64_t index = 0; index < length; ++index)
            to[index * targetStride] = from[index * sourceStride];
    }
}

RunIterator::RunIterator(std::initializer_list<const Layout *> layouts)
{
    const std::span operands(layouts);
    const Sizes &shape = operands[0]->shape;
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
        requireShapes(operands[operand]->shape == shape, operands[operand]->shape, shape);
        m_offsets[operand] = operands[operand]->offset;
    }
    m_isEmpty = countElements(shape) == 0;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] == 1)
            continue;
        Axis outer{shape[axis]};
        bool continuesInnerAxis = m_axisCount > 0;
        for (std::size_t operand = 0; operand < operands.size(); ++operand) {
            outer.strides[operand] = operands[operand]->strides[axis];
            continuesInnerAxis = continuesInnerAxis
                && outer.strides[operand] == m_axes[m_axisCount - 1].strides[operand] * m_axes[m_axisCount - 1].size;
        }
        if (continuesInnerAxis)
            m_axes[m_axisCount - 1].size *= outer.size;
        else
            m_axes[m_axisCount++] = outer;
    }
}

bool RunIterator::advance()
{
    if (!m_hasStarted) {
        m_hasStarted = true;
        return !m_isEmpty;
    }
    for (std::size_t depth = 1; depth < m_axisCount; ++depth) {
        Axis &axis = m_axes[depth];
        const std::int64_t step = axis.index + 1 < axis.size ? 1 : -axis.index;
        axis.index += step;
        for (std::size_t operand = 0; operand < m_offsets.size(); ++operand)
            m_offsets[operand] += step * axis.strides[operand];
        if (step == 1)
            return true;
    }
    return false;
}

} // namespace driftscope::reference
