// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/CallEvaluation.h"

#include "base/OrderedParallelFor.h"
#include "compare/reference/driver/SlicePlan.h"
#include "compare/reference/driver/WorkingSet.h"

#include <algorithm>
#include <cmath>
#include <expected>
#include <functional>
#include <utility>

namespace driftscope::reference {
namespace {

constexpr std::int64_t largestLastStepSize = 1 << 24;
/// The slices that one task evaluates have at least this many elements.
constexpr std::int64_t minSliceGroupSize = 1 << 18;

WorkingSetReservation reserveWorkingSet(std::int64_t size, std::int64_t maximumSize)
{
    if (size > maximumSize)
        throw SkippedCallError(RecomputationState::TooLarge);
    return WorkingSetReservation(size);
}

template<typename Result>
Result unwrapEvaluation(std::expected<Result, TranslatableMessage> result)
{
    if (!result)
        throw SkippedCallError(RecomputationState::UnsupportedArguments, std::move(result.error()));
    return std::move(*result);
}

/// A result to which several slices contribute.
struct CombinedResult
{
    std::vector<double> elements;
    std::vector<double> scaleSquares;
    std::int64_t reductionLength = 0;
    std::int64_t contributedCount = 0;
    bool isExact = true;

    void add(const ReferenceBlock &block, std::int64_t elementCount, Combination combination);
    void merge(const CombinedResult &later, Combination combination);
    void finish(const CheckedResult &result, Combination combination, double factor);
    void combine(std::span<const double> parts, std::int64_t first, std::size_t elementCount, Combination combination);
};

void CombinedResult::combine(std::span<const double> parts, std::int64_t first, std::size_t elementCount,
                             Combination combination)
{
    const bool isFirst = elements.empty();
    elements.resize(elementCount);
    const std::span totals = std::span(elements).subspan(first, parts.size());
    if (combination == Combination::Maximum || combination == Combination::Minimum) {
        const double part = parts.front();
        if (isFirst || std::isnan(part) || (combination == Combination::Maximum ? part > totals[0] : part < totals[0]))
            totals[0] = part;
    } else if (combination == Combination::RootSumSquare) {
        totals[0] = std::hypot(totals[0], parts.front());
    } else {
        std::ranges::transform(totals, parts, totals.begin(), std::plus());
    }
}

void CombinedResult::add(const ReferenceBlock &block, std::int64_t elementCount, Combination combination)
{
    combine(block.elements, block.first, elementCount, combination);
    scaleSquares.resize(block.errorScales.empty() ? 0 : elementCount);
    for (std::size_t index = 0; index < block.errorScales.size(); ++index)
        scaleSquares[block.first + index] += block.errorScales[index] * block.errorScales[index];
    reductionLength = std::max(reductionLength, block.reductionLength);
    contributedCount += std::ssize(block.elements);
    isExact &= block.isExact;
}

void CombinedResult::merge(const CombinedResult &later, Combination combination)
{
    if (later.elements.empty())
        return;
    combine(later.elements, 0, later.elements.size(), combination);
    scaleSquares.resize(later.scaleSquares.size());
    std::ranges::transform(scaleSquares, later.scaleSquares, scaleSquares.begin(), std::plus());
    reductionLength = std::max(reductionLength, later.reductionLength);
    contributedCount += later.contributedCount;
    isExact &= later.isExact;
}

/// Afterwards `scaleSquares` holds the error scales themselves.
void CombinedResult::finish(const CheckedResult &result, Combination combination, double factor)
{
    const std::int64_t contributionCount = contributedCount / std::ssize(elements);
    reductionLength *= contributionCount;
    isExact &= factor == 1 && (contributionCount == 1 || combination >= Combination::Maximum);
    for (double &element : elements)
        element *= factor;
    for (double &scale : scaleSquares)
        scale = std::sqrt(scale) * factor;
    if (!result.isTransposed)
        return;
    const std::int64_t rowCount = result.recorded.shape.front();
    const std::int64_t columnCount = result.recorded.shape.back();
    for (std::vector<double> *matrix : {&elements, &scaleSquares}) {
        const std::vector<double> original = *matrix;
        for (std::int64_t index = 0; index < std::ssize(original); ++index)
            (*matrix)[index] = original[index % columnCount * rowCount + index / columnCount];
    }
}

/// Flash attention subtracts the row sum of outputGradient × output from the gradient of the probabilities, and reads
/// the rounded output for it. That error is the same for all keys, so it does not average out in the query's gradient.
void addRowSumErrorScale(std::span<double> errorScales, const Tensor &output, const Tensor &outputGradient,
                         const Tensor &key, double scoreScale)
{
    constexpr double safetyFactor = 3; // One rounding error decides a whole row.
    const double factorSquare = safetyFactor * scoreScale * safetyFactor * scoreScale;
    const auto headSize = static_cast<std::size_t>(std::max<std::int64_t>(key.size(-1), 1));
    const auto valueSize = static_cast<std::size_t>(std::max<std::int64_t>(output.size(-1), 1));
    const std::span<const double> keys = key.getElements();
    const std::span<const double> outputs = output.getElements();
    const std::span<const double> gradients = outputGradient.getElements();
    const std::size_t rowCount = outputs.size() / valueSize;
    if (rowCount == 0 || keys.empty() || errorScales.size() % rowCount != 0)
        return;
    std::vector<double> keySquares(headSize);
    const double keyShare = static_cast<double>(headSize) / static_cast<double>(keys.size());
    for (std::size_t first = 0; first < keys.size(); first += headSize) {
        for (std::size_t column = 0; column < headSize; ++column)
            keySquares[column] += keys[first + column] * keys[first + column] * keyShare;
    }
    const std::size_t rowLength = errorScales.size() / rowCount;
    for (std::size_t column = headSize; column < rowLength; ++column)
        keySquares.push_back(keySquares[column - headSize]);
    for (std::size_t row = 0; row < rowCount; ++row) {
        double termSquares = 0;
        for (std::size_t index = row * valueSize; index < (row + 1) * valueSize; ++index)
            termSquares += outputs[index] * gradients[index] * outputs[index] * gradients[index];
        for (std::size_t column = 0; column < rowLength; ++column) {
            double &scale = errorScales[row * rowLength + column];
            scale = std::sqrt(scale * scale + factorSquare * termSquares * keySquares[column]);
        }
    }
}

/// Undefined if the reference function does not define @p result.
Tensor findForwardResult(const ReferenceResult &forward, const CheckedResult &result)
{
    if (result.writtenArgument.empty())
        return result.index < forward.outputs.size() ? forward.outputs[result.index] : Tensor();
    const auto written
        = std::ranges::find(forward.writtenArguments, result.writtenArgument, &ArgumentTensor::argumentName);
    return written != forward.writtenArguments.end() ? written->tensor : Tensor();
}

/// By index in PreparedCall::results.
using CombinedResults = std::vector<CombinedResult>;

Combination getCombination(const PreparedCall &call, const SlicePlan &plan)
{
    return call.isBackward() ? Combination::Sum : plan.combination();
}

/// Whether several slices contribute to one element of @p result.
bool isCombinedResult(const PreparedCall &call, const SlicePlan &plan, const CheckedResult &result)
{
    if (!call.isBackward())
        return plan.combination() != Combination::Concatenate;
    return result.isTransposed || !plan.isPartitioned(result.index, call.operands[result.index].tensor.shape);
}

/// The number of slices for one task. Each task loads the unsliced operands and has its own combined results, so it
/// must be large enough to repay that. It depends only on the shapes, as does the order of the sums.
std::int64_t computeGroupLength(const PreparedCall &call, const SlicePlan &plan)
{
    constexpr std::int64_t minWorkPerCombinedElement = 4;
    std::int64_t minGroupSize = plan.unslicedSize();
    for (const CheckedResult &result : call.results) {
        if (isCombinedResult(call, plan, result))
            minGroupSize
                += minWorkPerCombinedElement * std::min(result.recorded.computeElementCount(), maximumWorkingSetSize);
    }
    const std::int64_t sliceSize = std::max<std::int64_t>(plan.workingSetSize() - plan.unslicedSize(), 1);
    return std::max<std::int64_t>(std::max(minSliceGroupSize, minGroupSize) / sliceSize, 1);
}

/// Evaluates consecutive slices of a call on one thread.
class SlicedEvaluator
{
public:
    SlicedEvaluator(const PreparedCall &call, const SlicePlan &plan, bool tracksErrorScale,
                    const ReferenceBlockCallback &onBlock)
        : m_call(call)
        , m_plan(plan)
        , m_tracksErrorScale(tracksErrorScale)
        , m_onBlock(onBlock)
        , m_operands(call.operands.size())
        , m_operandSlices(call.operands.size())
        , m_combinedResults(call.results.size())
    {
    }

    /// Passes on the blocks that these slices complete, and returns their contributions to the other results.
    CombinedResults evaluate(std::int64_t firstSlice, std::int64_t lastSlice, const TaskContext &task) &&;

private:
    ReferenceResult evaluateForward(std::int64_t sliceIndex);
    void emitGradients(const ReferenceResult &forward, std::int64_t sliceIndex);
    std::vector<double> computeErrorScales(const Tensor &reference) const;
    void emitBlock(std::size_t resultIndex, const Tensor &reference, std::span<const double> errorScales,
                   const TensorSlice &slice);

    const PreparedCall &m_call;
    const SlicePlan &m_plan;
    bool m_tracksErrorScale;
    const ReferenceBlockCallback &m_onBlock;
    Tensors m_operands; ///< Of the current slice. One that the next slice shares is not read again.
    std::vector<TensorSlice> m_operandSlices;
    CombinedResults m_combinedResults;
};

CombinedResults SlicedEvaluator::evaluate(std::int64_t firstSlice, std::int64_t lastSlice, const TaskContext &task) &&
{
    const WorkingSetReservation reservation = reserveWorkingSet(m_plan.workingSetSize(), maximumWorkingSetSize);
    for (std::int64_t sliceIndex = firstSlice; sliceIndex < lastSlice; ++sliceIndex) {
        task.throwIfCancelled();
        const ReferenceResult forward = evaluateForward(sliceIndex);
        if (m_call.isBackward()) {
            emitGradients(forward, sliceIndex);
            continue;
        }
        for (std::size_t index = 0; index < m_call.results.size(); ++index) {
            const CheckedResult &result = m_call.results[index];
            const Tensor reference = findForwardResult(forward, result);
            if (reference.isDefined()) {
                emitBlock(index, reference, computeErrorScales(reference),
                          m_plan.getOutputSlice(result.recorded.shape, sliceIndex));
            }
        }
    }
    m_operands.clear();
    return std::move(m_combinedResults);
}

ReferenceResult SlicedEvaluator::evaluateForward(std::int64_t sliceIndex)
{
    for (std::size_t index = 0; index < m_operands.size(); ++index) {
        const RecordedTensor &operand = m_call.operands[index].tensor;
        TensorSlice slice = m_plan.getOperandSlice(index, operand.shape, sliceIndex);
        if (!m_operands[index].isDefined() || slice != m_operandSlices[index]) {
            m_operands[index] = operand.load(slice.first, slice.shape);
            m_operandSlices[index] = std::move(slice);
        }
    }
    EvaluationOptions options;
    options.tracksErrorScale = m_tracksErrorScale;
    for (const RecordedTensor &output : m_call.outputs) {
        Tensor &tensor = options.recordedOutputs.emplace_back();
        if (output.dtype == DType::Unknown)
            continue;
        const TensorSlice slice = m_plan.getOutputSlice(output.shape, sliceIndex);
        tensor = m_call.function->readsRecordedOutputs ? output.load(slice.first, slice.shape)
                                                       : Tensor::fromShape(slice.shape, output.dtype);
    }
    return unwrapEvaluation(evaluateFunction(*m_call.function, m_call.substituteOperands(m_operands), options));
}

void SlicedEvaluator::emitGradients(const ReferenceResult &forward, std::int64_t sliceIndex)
{
    Tensors outputGradients;
    for (const RecordedTensor &recorded : m_call.outputGradients) {
        Tensor &gradient = outputGradients.emplace_back();
        if (recorded.dtype == DType::Unknown)
            continue;
        const TensorSlice slice = m_plan.getOutputSlice(recorded.shape, sliceIndex);
        gradient = recorded.load(slice.first, slice.shape);
        if (m_plan.resultFactor() != 1)
            gradient.getMutableElements().front() *= m_plan.resultFactor();
    }
    const auto gradients = unwrapEvaluation(computeGradients(forward, outputGradients, GradientScope::WholeCall));
    auto gradient = gradients.begin();
    for (std::size_t index = 0; index < m_call.results.size(); ++index) {
        const CheckedResult &result = m_call.results[index];
        const Operand &operand = m_call.operands[result.index];
        const auto isOfOperand = [&](const ArgumentTensor &entry) {
            return entry.argumentName == operand.name && entry.itemIndex == operand.itemIndex;
        };
        gradient = std::find_if(gradient, gradients.end(), isOfOperand); // Usually the next one.
        if (gradient == gradients.end())
            gradient = std::ranges::find_if(gradients, isOfOperand);
        if (gradient != gradients.end() && gradient->tensor.isDefined()) {
            std::vector<double> errorScales = computeErrorScales(gradient->tensor);
            const Operand *key = m_call.findOperand("key");
            if (operand.name == "query" && key != nullptr && outputGradients.front().isDefined()) {
                errorScales.resize(gradient->tensor.elementCount());
                const Tensor &keys = m_operands[key - m_call.operands.data()];
                addRowSumErrorScale(
                    errorScales, forward.outputs.front(), outputGradients.front(), keys,
                    m_call.getNumber(
                        "scale", m_call.definition->hasFlag(OperatorFlag::Fused) ? 1 : 1 / std::sqrt(keys.size(-1))));
            }
            emitBlock(index, gradient->tensor, errorScales, m_operandSlices[result.index]);
        }
    }
}

std::vector<double> SlicedEvaluator::computeErrorScales(const Tensor &reference) const
{
    if (!m_tracksErrorScale)
        return {};
    const Tensor scales = reference.computeErrorScale();
    return {scales.getElements().begin(), scales.getElements().end()};
}

void SlicedEvaluator::emitBlock(std::size_t resultIndex, const Tensor &reference, std::span<const double> errorScales,
                                const TensorSlice &slice)
{
    const RecordedTensor &recorded = m_call.results[resultIndex].recorded;
    if (reference.elementCount() != multiplySizes(slice.shape)) {
        throw SkippedCallError(
            RecomputationState::UnsupportedArguments,
            TranslatableMessage::tr("The reference has shape %1, and the recorded result has shape %2.")
                .arg(makeShape(reference.shape()).text)
                .arg(makeShape(slice.shape).text));
    }
    const ReferenceBlock block{
        resultIndex,        slice.first, reference.getElements(), errorScales, reference.reductionLength(),
        reference.isExact()};
    if (!isCombinedResult(m_call, m_plan, m_call.results[resultIndex]) || block.elements.empty())
        m_onBlock(block);
    else if (recorded.computeElementCount() > maximumWorkingSetSize)
        throw SkippedCallError(RecomputationState::TooLarge);
    else
        m_combinedResults[resultIndex].add(block, recorded.computeElementCount(), getCombination(m_call, m_plan));
}

} // namespace

void evaluateCall(PreparedCall call, bool tracksErrorScale, const TaskContext &task,
                  const ReferenceBlockCallback &onBlock)
{
    const SlicePlan plan(call);
    const Combination combination = getCombination(call, plan);
    const std::int64_t groupLength = computeGroupLength(call, plan);
    const auto evaluateGroup = [&](std::size_t group, CombinedResults &results) {
        const std::int64_t firstSlice = static_cast<std::int64_t>(group) * groupLength;
        results = SlicedEvaluator(call, plan, tracksErrorScale, onBlock)
                      .evaluate(firstSlice, std::min(firstSlice + groupLength, plan.sliceCount()), task);
    };
    CombinedResults totals(call.results.size());
    if (plan.sliceCount() <= groupLength) {
        evaluateGroup(0, totals);
    } else {
        orderedParallelFor<CombinedResults>(
            static_cast<std::size_t>((plan.sliceCount() + groupLength - 1) / groupLength), evaluateGroup,
            [&](CombinedResults &results) {
                for (std::size_t index = 0; index < totals.size(); ++index)
                    totals[index].merge(std::exchange(results[index], {}), combination);
            });
    }
    for (std::size_t index = 0; index < totals.size(); ++index) {
        CombinedResult &total = totals[index];
        if (total.elements.empty())
            continue;
        total.finish(call.results[index], combination, call.isBackward() ? 1 : plan.resultFactor());
        onBlock({index, 0, total.elements, total.scaleSquares, total.reductionLength, total.isExact});
    }
}

void evaluateLastStep(const PreparedCall &call, const ReferenceBlockCallback &onCandidate)
{
    std::int64_t size = call.outputs.front().computeElementCount();
    for (const Operand &operand : call.operands)
        size += operand.tensor.computeElementCount();
    const WorkingSetReservation reservation = reserveWorkingSet(size, largestLastStepSize);

    const auto loadWhole = [](const RecordedTensor &tensor) {
        return tensor.dtype == DType::Unknown ? Tensor() : tensor.load(0, tensor.shape);
    };
    Tensors operands;
    Tensors outputGradients;
    EvaluationOptions options;
    options.tracksErrorScale = true;
    for (const Operand &operand : call.operands)
        operands.push_back(loadWhole(operand.tensor));
    std::ranges::transform(call.outputs, std::back_inserter(options.recordedOutputs), loadWhole);
    std::ranges::transform(call.outputGradients, std::back_inserter(outputGradients), loadWhole);
    const ReferenceResult forward
        = unwrapEvaluation(evaluateFunction(*call.function, call.substituteOperands(operands), options));
    std::size_t candidateIndex = 0;
    for (const ArgumentTensor &candidate :
         unwrapEvaluation(computeGradients(forward, outputGradients, GradientScope::LastStep))) {
        const Tensor &gradient = candidate.tensor;
        if (gradient.isDefined()) {
            const Tensor errorScales = gradient.computeErrorScale();
            onCandidate({candidateIndex++, 0, gradient.getElements(), errorScales.getElements(),
                         gradient.reductionLength(), gradient.isExact()});
        }
    }
}

} // namespace driftscope::reference
