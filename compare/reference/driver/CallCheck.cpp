// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/CallCheck.h"

#include "compare/reference/driver/CallEvaluation.h"
#include "compare/reference/driver/ErrorAccumulator.h"
#include "compare/reference/driver/FaultPattern.h"
#include "compare/reference/driver/Projection.h"
#include "compare/reference/driver/Rearrangement.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

namespace driftscope::reference {
namespace {

/// A sketch dilutes a single wrong element, so a projected call must stay this far below its bound.
constexpr float maxProjectedBoundRatio = 0.6F;
/// Nearer to its bound, a call gets the error scales too, so that the reported ratio is its true margin.
constexpr float maxPlainBoundRatio = 0.8F;
/// From here on, the full call will need its error scales, and is not first evaluated without them.
constexpr float minSuspectBoundRatio = 2;
/// A quantizer may round a few elements to the neighbouring integer.
constexpr double quantizerTolerance = 0.25;
constexpr std::int64_t largestAnalyzedResult = 1 << 23;
constexpr std::int64_t comparisonChunkLength = 1 << 14;

/// By index in PreparedCall::results; empty for a result without a reference.
using LocalErrors = std::vector<std::optional<LocalError>>;

float findMaxBoundRatio(const LocalErrors &errors)
{
    float ratio = 0;
    for (const std::optional<LocalError> &error : errors)
        ratio = error ? std::max(ratio, error->boundRatio) : ratio;
    return ratio;
}

void accumulateBlock(const PreparedCall &call, BoundConstants constants, const CheckedResult &result,
                     const ReferenceBlock &block, ErrorAccumulator &accumulator)
{
    const RecordedTensor &recorded = result.recorded;
    if (call.isBackward() && result.index < call.operands.size() && call.operands[result.index].name != "input")
        constants.narrow = std::max(constants.narrow, constants.parameters);
    Tolerance tolerance
        = computeTolerance(constants, recorded.dtype, call.intermediateDType, block.reductionLength, block.isExact);
    if (!isInexact(recorded.dtype) && call.definition->hasFlag(OperatorFlag::Quantization))
        tolerance.absolute = quantizerTolerance;
    const std::int64_t rowLength
        = std::clamp<std::int64_t>(recorded.shape.empty() ? 1 : recorded.shape.back(), 1, 16 * comparisonChunkLength);
    const std::size_t chunkLength = std::max<std::int64_t>(comparisonChunkLength / rowLength, 1) * rowLength;
    const std::size_t bufferLength = std::min(chunkLength, block.elements.size());
    const auto buffer = std::make_unique_for_overwrite<double[]>(2 * bufferLength);
    for (std::size_t first = 0; first < block.elements.size(); first += chunkLength) {
        const std::size_t count = std::min(chunkLength, block.elements.size() - first);
        const std::span elements(buffer.get(), count);
        const std::span energies(buffer.get() + bufferLength, result.energies.reader ? count : 0);
        recorded.read(block.first + static_cast<std::int64_t>(first), elements);
        result.energies.read(block.first + static_cast<std::int64_t>(first), energies);
        accumulator.add({elements, block.elements.subspan(first, count), energies,
                         block.errorScales.empty() ? block.errorScales : block.errorScales.subspan(first, count),
                         rowLength},
                        tolerance);
    }
}

/// By index in PreparedCall::results.
using WholeReferences = std::vector<std::vector<double>>;

/// The caller serializes the calls.
void storeBlock(const PreparedCall &call, const ReferenceBlock &block, WholeReferences &references)
{
    const std::int64_t elementCount = call.results[block.resultIndex].recorded.computeElementCount();
    if (elementCount > maximumElementCount)
        throw SkippedCallError(RecomputationState::TooLarge);
    references.resize(call.results.size());
    references[block.resultIndex].resize(elementCount);
    std::ranges::copy(block.elements, references[block.resultIndex].begin() + block.first);
}

/// @p references, if not null, receives the references. @p substitutes replace them in the comparison.
LocalErrors measureLocalErrors(const PreparedCall &call, bool tracksErrorScale, const TaskContext &task,
                               WholeReferences *references = nullptr, const WholeReferences *substitutes = nullptr)
{
    const BoundConstants constants = findBoundConstants(*call.definition, call.isBackward());
    std::mutex mutex;
    std::map<std::pair<std::size_t, std::int64_t>, ErrorAccumulator> blockErrors; // By result index and position.
    evaluateCall(call, tracksErrorScale, task, [&](ReferenceBlock block) {
        if (substitutes != nullptr)
            block.elements = std::span((*substitutes)[block.resultIndex]).subspan(block.first, block.elements.size());
        ErrorAccumulator accumulator;
        accumulateBlock(call, constants, call.results[block.resultIndex], block, accumulator);
        const std::scoped_lock lock(mutex);
        blockErrors[{block.resultIndex, block.first}].merge(accumulator);
        if (references != nullptr)
            storeBlock(call, block, *references);
    });
    std::vector<std::optional<ErrorAccumulator>> accumulators(call.results.size());
    for (const auto &[key, blockError] : blockErrors) {
        std::optional<ErrorAccumulator> &accumulator = accumulators[key.first];
        (accumulator ? *accumulator : accumulator.emplace()).merge(blockError);
    }
    LocalErrors errors;
    for (const std::optional<ErrorAccumulator> &accumulator : accumulators)
        errors.push_back(accumulator.transform([](const ErrorAccumulator &sums) { return sums.computeLocalError(); }));
    return errors;
}

bool isSmallCall(const PreparedCall &call)
{
    std::int64_t size = 0;
    for (const CheckedResult &result : call.results)
        size += result.recorded.computeElementCount();
    return size <= largestAnalyzedResult;
}

/// Near a jump, the result depends on whether a kernel rounds a scalar to the tensor's dtype, and on the last bit of
/// an intermediate value. These calls bracket the correct results.
std::vector<PreparedCall> listNeighbouringCalls(const PreparedCall &call, const TaskContext &task)
{
    const auto input
        = std::ranges::find_if(call.operands, [](const Operand &operand) { return isInexact(operand.tensor.dtype); });
    const OperatorClass category = call.definition->category;
    if (input == call.operands.end() || !isSmallCall(call)
        || input->tensor.computeElementCount() > largestAnalyzedResult
        || (category != OperatorClass::Discontinuous && category != OperatorClass::PiecewiseLinear))
        return {};
    const DType dtype = input->tensor.dtype;
    std::vector<PreparedCall> calls = {call, call};
    calls.back().operands[input - call.operands.begin()].tensor.dtype = DType::Float64; // Rounds no scalar.
    for (NamedArgument &argument : calls.front().arguments) {
        if (argument.value.kind == ArgumentKind::Real)
            argument.value.number = roundToDType(argument.value.number, dtype);
    }
    for (Operand &operand : calls.front().operands) {
        if (operand.tensor.shape.empty() || !isInexact(operand.tensor.dtype))
            operand.tensor.rounding = getCastRounding(dtype == DType::Float64 ? DType::Float32 : dtype);
    }
    std::atomic<bool> isExact = true;
    evaluateCall(call, false, task, [&](const ReferenceBlock &block) {
        if (!block.isExact)
            isExact = false;
    });
    for (const double direction : {-2.0, 2.0}) {
        if (isExact || category != OperatorClass::Discontinuous)
            break;
        RecordedTensor &operand = calls.emplace_back(call).operands[input - call.operands.begin()].tensor;
        std::vector<double> elements(operand.computeElementCount());
        operand.read(0, elements);
        for (double &element : elements)
            element *= 1 + direction * getTraits(dtype).unitRoundoff;
        operand.reader = makeMemoryReader(std::move(elements), operand.shape);
    }
    return calls;
}

/// For each element, the reference among those of @p call and @p neighbours that is nearest to the recorded value.
WholeReferences selectNearestReferences(const PreparedCall &call, const std::vector<PreparedCall> &neighbours,
                                        const TaskContext &task)
{
    WholeReferences nearest = computeWholeReferences(call, task);
    for (const PreparedCall &neighbour : neighbours) {
        evaluateCall(neighbour, false, task, [&](const ReferenceBlock &block) {
            std::vector<double> recorded(block.elements.size());
            call.results[block.resultIndex].recorded.read(block.first, recorded);
            for (std::size_t index = 0; index < recorded.size(); ++index) {
                double &best = nearest[block.resultIndex][block.first + index];
                if (std::abs(block.elements[index] - recorded[index]) < std::abs(best - recorded[index]))
                    best = block.elements[index];
            }
        });
    }
    return nearest;
}

/// @p references, if not null, receives the references unless those of neighbouring calls were used.
LocalErrors measureWithErrorScales(const PreparedCall &call, const TaskContext &task, WholeReferences *references)
{
    const std::vector<PreparedCall> neighbours = listNeighbouringCalls(call, task);
    if (neighbours.empty())
        return measureLocalErrors(call, true, task, references);
    const WholeReferences nearest = selectNearestReferences(call, neighbours, task);
    return measureLocalErrors(call, true, task, nullptr, &nearest);
}

LocalErrors measureFullCall(const PreparedCall &call, const TaskContext &task)
{
    LocalErrors errors = measureLocalErrors(call, false, task);
    return findMaxBoundRatio(errors) <= maxPlainBoundRatio ? errors : measureWithErrorScales(call, task, nullptr);
}

template<typename Predicate>
bool hasElementWhere(const RecordedTensor &tensor, Predicate predicate)
{
    const std::int64_t elementCount = tensor.reader ? tensor.computeElementCount() : 0;
    std::vector<double> chunk;
    for (std::int64_t first = 0; first < elementCount; first += comparisonChunkLength) {
        chunk.resize(std::min(comparisonChunkLength, elementCount - first));
        tensor.read(first, chunk);
        if (std::ranges::any_of(chunk, predicate))
            return true;
    }
    return false;
}

/// Throws SkippedCallError if the mismatch of @p result is no evidence against the kernel.
void requireReliableReference(const PreparedCall &call, const RecordedTensor &result, const LocalError &error)
{
    const auto hasInputWhere = [&](auto predicate) {
        return std::ranges::any_of(call.operands,
                                   [&](const Operand &operand) { return hasElementWhere(operand.tensor, predicate); })
            || std::ranges::any_of(call.outputGradients, [&](const RecordedTensor &gradient) {
                   return hasElementWhere(gradient, predicate);
               });
    };
    // -Inf is an ordinary mask value.
    if (isInexact(result.dtype) && !std::isfinite(error.error)
        && hasInputWhere([](double element) { return !(element < HUGE_VAL); }))
        throw SkippedCallError(RecomputationState::UnsupportedArguments,
                               TranslatableMessage::tr("An operand holds NaN or Inf."));
    // torch.linalg.norm is dumped as Torch.norm too, and with an order and two axes it is a matrix norm.
    const Argument *axes = call.findArgument("dim");
    const Operand *input = call.findOperand("input");
    if ((call.definition->name == "norm" || call.definition->name == "linalg_norm") && input != nullptr
        && (call.findArgument("p") != nullptr || call.findArgument("ord") != nullptr)
        && (axes != nullptr ? axes->items.size() : input->tensor.shape.size()) == 2 && error.error > 0.1) {
        throw SkippedCallError(RecomputationState::UnsupportedArguments,
                               TranslatableMessage::tr("The dump does not tell a vector norm from a matrix norm."));
    }
    const auto isBeyondFloat64 = [](double element) { return !(std::abs(element) < 0x1p53); };
    if (!isInexact(result.dtype) && (hasElementWhere(result, isBeyondFloat64) || hasInputWhere(isBeyondFloat64))) {
        throw SkippedCallError(
            RecomputationState::UnsupportedArguments,
            TranslatableMessage::tr("An integer result depends on values that float64 cannot hold exactly."));
    }
}

} // namespace

float CallCheck::getMaxBoundRatio() const
{
    float ratio = 0;
    for (const RecomputedValue &value : values)
        ratio = std::max(ratio, value.localError.boundRatio);
    return ratio;
}

std::vector<std::vector<double>> computeWholeReferences(const PreparedCall &call, const TaskContext &task)
{
    std::vector<std::vector<double>> references(call.results.size());
    std::mutex mutex;
    evaluateCall(call, false, task, [&](const ReferenceBlock &block) {
        const std::scoped_lock lock(mutex);
        storeBlock(call, block, references);
    });
    return references;
}

CallCheck checkCall(PreparedCall call, const CheckContext &context)
{
    openOperands(call, context.dump, context.tensors);
    const std::optional<PreparedCall> projected = projectCall(call, context.task);
    LocalErrors errors;
    WholeReferences references;
    bool isAnalyzable = isSmallCall(call);
    if (projected)
        errors = measureLocalErrors(*projected, false, context.task);
    if (const std::optional<PreparedCall> rearranged = rearrangeCall(call, context.task)) {
        errors = measureFullCall(*rearranged, context.task);
        isAnalyzable &= std::ranges::all_of(call.operands, [](const Operand &operand) {
            return operand.tensor.computeElementCount() <= maximumWorkingSetSize / 2;
        });
    } else if (!projected || findMaxBoundRatio(errors) > maxProjectedBoundRatio) {
        try {
            errors = findMaxBoundRatio(errors) > minSuspectBoundRatio
                ? measureWithErrorScales(call, context.task, isAnalyzable ? &references : nullptr)
                : measureFullCall(call, context.task);
        } catch (const SkippedCallError &error) {
            if (!projected || error.state != RecomputationState::TooLarge)
                throw;
            errors = measureFullCall(*projected, context.task);
            references.clear();
            isAnalyzable = false;
        }
    }

    if (references.empty() && (context.keepsReferences || (isAnalyzable && findMaxBoundRatio(errors) > 1)))
        references = computeWholeReferences(call, context.task);
    CallCheck check;
    for (std::size_t index = 0; index < errors.size(); ++index) {
        const RecordedTensor &recorded = call.results[index].recorded;
        const std::optional<LocalError> &error = errors[index];
        if (!error)
            continue;
        RecomputedValue &value = check.values.emplace_back(recorded.value, *error);
        if (error->isFault()) {
            requireReliableReference(call, recorded, *error);
            describeFaultPattern(call, index, isAnalyzable ? references[index] : std::span<const double>(), value,
                                 context.task);
        }
        if (context.keepsReferences && recorded.reader)
            check.references.push_back(
                {recorded.value, recorded.reader,
                 makeMemoryReader(std::move(references[index]), recorded.reader->shape().dimensions)});
    }
    if (check.values.empty())
        throw SkippedCallError(RecomputationState::UnsupportedArguments,
                               TranslatableMessage::tr("No recorded result has a reference."));
    return check;
}

std::optional<CallCheck> checkLastStep(PreparedCall call, const std::vector<RecordedTensor> &gradients,
                                       const CheckContext &context)
{
    openOperands(call, context.dump, context.tensors);
    const BoundConstants constants = findBoundConstants(*call.definition, true);
    LocalErrors errors(gradients.size());
    std::vector<std::vector<double>> references(gradients.size());
    evaluateLastStep(call, [&](const ReferenceBlock &candidate) {
        for (std::size_t index = 0; index < gradients.size(); ++index) {
            if (errors[index] || gradients[index].computeElementCount() != std::ssize(candidate.elements))
                continue;
            ErrorAccumulator accumulator;
            accumulateBlock(call, constants, {gradients[index], 0, false, {}}, candidate, accumulator);
            if (const LocalError error = accumulator.computeLocalError(); !error.isFault()) {
                errors[index] = error;
                if (context.keepsReferences)
                    references[index].assign(candidate.elements.begin(), candidate.elements.end());
            }
        }
    });
    CallCheck check;
    for (std::size_t index = 0; index < gradients.size(); ++index) {
        const RecordedTensor &gradient = gradients[index];
        const std::optional<LocalError> &error = errors[index];
        if (!error)
            return std::nullopt;
        check.values.emplace_back(gradient.value, *error);
        if (context.keepsReferences && gradient.reader)
            check.references.push_back(
                {gradient.value, gradient.reader, makeMemoryReader(std::move(references[index]), gradient.shape)});
    }
    return check;
}

} // namespace driftscope::reference
