// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/SlicePlan.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace driftscope::reference {
namespace {

/// The operands and intermediate values of such a slice stay in the L2 cache.
constexpr std::int64_t preferredSliceSize = 1 << 14;
/// A reduction or loss of fewer elements is evaluated as it was called.
constexpr std::int64_t smallestRewrittenSize = 1 << 18;
constexpr int wholeOperandOffset = 1 << 20;

int getShapeRank(const Sizes &shape)
{
    return static_cast<int>(shape.size());
}

/// The 2-norm has several spellings, and is the default of each.
bool isEuclideanNorm(const PreparedCall &call)
{
    const std::string_view name = call.definition->name;
    if (name != "norm" && name != "linalg_vector_norm")
        return false;
    const Argument *order = call.findArgument(name == "norm" ? "p" : "ord");
    return order == nullptr || order->number == 2 || order->text == "fro";
}

/// The number of attention scores, which exceeds that of any operand for long sequences; otherwise 0.
std::int64_t countAttentionScores(const PreparedCall &call)
{
    const Operand *query = call.findOperand("query");
    const Operand *key = call.findOperand("key");
    if (query == nullptr || key == nullptr || query->tensor.shape.size() < 2 || key->tensor.shape.size() < 2)
        return 0;
    Sizes shape = query->tensor.shape;
    shape.back() = key->tensor.shape[key->tensor.shape.size() - 2];
    return multiplySizes(shape);
}

} // namespace

SlicePlan::SlicePlan(PreparedCall &call)
    : m_axisOffsets(call.operands.size(), wholeOperandOffset)
{
    const Operand *input = call.findOperand("input");
    if (input != nullptr && input->tensor.computeElementCount() >= smallestRewrittenSize) {
        selectReductionAxes(call);
        selectLossAxes(call);
    }
    if (m_leadingShape.empty())
        selectIndependentAxes(call);
    selectSliceLength(call);
}

void SlicePlan::selectReductionAxes(PreparedCall &call)
{
    if (call.isBackward() || call.operands.size() != 1 || call.outputs.size() != 1
        || call.findArgument("dim") != nullptr || call.outputs.front().computeElementCount() != 1)
        return;
    RecordedTensor &input = call.operands.front().tensor;
    const std::string_view name = call.definition->name;
    if (name == "sum" || name == "mean")
        m_combination = Combination::Sum;
    else if (name == "max" || name == "amax" || name == "any")
        m_combination = Combination::Maximum;
    else if (name == "min" || name == "amin" || name == "all")
        m_combination = Combination::Minimum;
    else if (isEuclideanNorm(call))
        m_combination = Combination::RootSumSquare;
    else
        return;
    if (name == "mean") {
        call.function = findReferenceFunction("sum");
        m_resultFactor = 1 / static_cast<double>(input.computeElementCount());
    }
    m_leadingShape = input.shape = {input.computeElementCount()};
    m_axisOffsets.front() = 0;
}

void SlicePlan::selectLossAxes(PreparedCall &call)
{
    const std::string_view name = call.definition->name;
    const Operand *input = call.findOperand("input");
    const Operand *target = call.findOperand("target");
    if ((name != "cross_entropy" && name != "nll_loss") || target == nullptr || input->tensor.shape.size() != 2
        || target->tensor.shape != Sizes{input->tensor.shape.front()} || call.findArgument("weight") != nullptr
        || call.findArgument("size_average") != nullptr || call.findArgument("reduce") != nullptr)
        return;
    const Argument *reduction = call.findArgument("reduction");
    const std::string mode = reduction != nullptr ? reduction->text : "mean";
    const Sizes outputShape = mode == "none" ? target->tensor.shape : Sizes();
    if (call.outputs.size() != 1 || call.outputs.front().shape != outputShape)
        return;
    if (mode == "mean") {
        const Tensor labels = target->tensor.load(0, target->tensor.shape);
        const auto ignoredCount = std::ranges::count(labels.getElements(), call.getNumber("ignore_index", -100));
        m_resultFactor = 1 / static_cast<double>(labels.elementCount() - ignoredCount);
        call.setArgument("reduction", Argument::fromText("sum"));
    }
    m_combination = mode == "none" ? Combination::Concatenate : Combination::Sum;
    m_leadingShape = target->tensor.shape;
    m_axisOffsets[input - call.operands.data()] = m_axisOffsets[target - call.operands.data()] = 0;
}

void SlicePlan::selectIndependentAxes(const PreparedCall &call)
{
    const Sizes &outputShape = call.outputs.front().shape;
    const bool isAttention = call.definition->name == "scaled_dot_product_attention";
    if (call.function->independence == Independence::Elements || isAttention) {
        m_leadingShape.assign(outputShape.begin(),
                              outputShape.end() - (isAttention ? std::min(2, getShapeRank(outputShape)) : 0));
        for (std::size_t index = 0; index < call.operands.size(); ++index)
            m_axisOffsets[index] = getShapeRank(outputShape) - getShapeRank(call.operands[index].tensor.shape);
    } else if (call.definition->name == "batch_norm" && outputShape.size() > 2 && outputShape.front() == 1) {
        m_leadingShape = {1, outputShape[1]};
        for (std::size_t index = 0; index < call.operands.size(); ++index)
            m_axisOffsets[index] = call.operands[index].name == "input" ? 0 : 1;
    } else {
        Tensors shapes;
        for (const Operand &operand : call.operands)
            shapes.push_back(Tensor::fromShape(operand.tensor.shape, operand.tensor.dtype));
        const Partition partition = findPartition(*call.function, call.substituteOperands(shapes));
        m_leadingShape.assign(outputShape.begin(),
                              outputShape.begin() + std::clamp(partition.axisCount, 0, getShapeRank(outputShape)));
        for (std::size_t index = 0; index < call.operands.size(); ++index) {
            if (std::ranges::contains(partition.argumentNames, call.operands[index].name))
                m_axisOffsets[index] = 0;
        }
    }

    // A record whose shapes do not fit is evaluated whole, which reports the mismatch.
    bool isConsistent = multiplySizes(m_leadingShape) > 0;
    for (std::size_t index = 0; isConsistent && index < call.operands.size(); ++index) {
        const Sizes &shape = call.operands[index].tensor.shape;
        const int offset = m_axisOffsets[index];
        isConsistent = offset >= 0
            && (offset >= getShapeRank(m_leadingShape) || offset + getShapeRank(shape) >= getShapeRank(m_leadingShape));
        for (int axis = offset; isConsistent && axis < getShapeRank(m_leadingShape); ++axis) {
            const std::int64_t size = shape[axis - offset];
            isConsistent = size == 1 || size == m_leadingShape[axis]
                || (isAttention && size > 0 && m_leadingShape[axis] % size == 0);
        }
    }
    for (const RecordedTensor &output : call.outputs) {
        isConsistent &= output.dtype == DType::Unknown
            || (output.shape.size() >= m_leadingShape.size()
                && std::ranges::equal(m_leadingShape, std::span(output.shape).first(m_leadingShape.size())));
    }
    if (!isConsistent)
        m_leadingShape.clear();
}

void SlicePlan::selectSliceLength(const PreparedCall &call)
{
    std::int64_t slicedSize = std::max(countAttentionScores(call), call.outputs.front().computeElementCount());
    std::int64_t wholeSize = 0;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
        const std::int64_t size = call.operands[index].tensor.computeElementCount();
        if (m_axisOffsets[index] < getShapeRank(m_leadingShape))
            slicedSize = std::max(slicedSize, size);
        else
            wholeSize += size;
    }
    // Each slice passes over the unsliced operands, so it must be large enough to repay that.
    const bool isProduct = call.definition->category == OperatorClass::Contraction;
    const std::int64_t targetSize
        = std::max(preferredSliceSize * (isProduct ? 4 : 1), std::min<std::int64_t>(wholeSize, 1 << 22));
    if (slicedSize <= targetSize)
        m_leadingShape.clear();
    for (int axis = 0; axis < getShapeRank(m_leadingShape); ++axis) {
        const std::int64_t size = m_leadingShape[axis];
        slicedSize = std::max<std::int64_t>(slicedSize / size, 1);
        if (slicedSize > targetSize && axis + 1 < getShapeRank(m_leadingShape)) {
            m_outerCount *= size;
            continue;
        }
        m_rangeLength = std::clamp<std::int64_t>(targetSize / slicedSize, 1, size);
        for (std::size_t index = 0; index < call.operands.size(); ++index) { // Grouped heads share a key.
            const std::int64_t operandSize
                = axis < m_axisOffsets[index] ? 1 : call.operands[index].tensor.shape[axis - m_axisOffsets[index]];
            if (operandSize != 1 && operandSize != size)
                m_rangeLength = 1;
        }
        m_rangeCount = (size + m_rangeLength - 1) / m_rangeLength;
        slicedSize *= m_rangeLength;
        m_leadingShape.resize(axis + 1);
    }
    m_workingSetSize = slicedSize + wholeSize;
    m_unslicedSize = wholeSize;
}

TensorSlice SlicePlan::computeSlice(const Sizes &shape, int axisOffset, std::int64_t sliceIndex) const
{
    TensorSlice slice{0, shape};
    std::int64_t outerIndex = sliceIndex / m_rangeCount;
    for (int axis = getShapeRank(m_leadingShape) - 1; axis >= std::max(axisOffset, 0); --axis) {
        const std::int64_t size = m_leadingShape[axis];
        std::int64_t index = sliceIndex % m_rangeCount * m_rangeLength;
        std::int64_t length = std::min(m_rangeLength, size - index);
        if (axis + 1 < getShapeRank(m_leadingShape)) {
            index = outerIndex % size;
            outerIndex /= size;
            length = 1;
        }
        const int ownAxis = axis - axisOffset;
        slice.first += index / (size / shape[ownAxis]) * multiplySizes(std::span(shape).subspan(ownAxis + 1));
        slice.shape[ownAxis] = shape[ownAxis] == size ? length : 1;
    }
    return slice;
}

TensorSlice SlicePlan::getOperandSlice(std::size_t operandIndex, const Sizes &shape, std::int64_t sliceIndex) const
{
    return computeSlice(shape, m_axisOffsets[operandIndex], sliceIndex);
}

TensorSlice SlicePlan::getOutputSlice(const Sizes &shape, std::int64_t sliceIndex) const
{
    return computeSlice(shape, m_combination == Combination::Concatenate ? 0 : wholeOperandOffset, sliceIndex);
}

bool SlicePlan::isPartitioned(std::size_t operandIndex, const Sizes &shape) const
{
    const int offset = m_axisOffsets[operandIndex];
    for (int axis = 0; sliceCount() > 1 && axis < getShapeRank(m_leadingShape); ++axis) {
        if (m_leadingShape[axis] != (axis < offset ? 1 : shape[axis - offset]))
            return false;
    }
    return true;
}

} // namespace driftscope::reference
