// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/ApiCheck.h"

#include "base/Parallel.h"
#include "compare/reference/driver/ErrorBounds.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <map>
#include <optional>
#include <string>

namespace driftscope::reference {
namespace {

void requireReferenceFunction(const ResolvedOperator &resolved)
{
    if (findReferenceFunction(resolved.getName()) != nullptr)
        return;
    const bool isNondeterministic
        = resolved.hasFlag(OperatorFlag::Random) || resolved.getCategory() == OperatorClass::Allocate;
    throw SkippedCallError(isNondeterministic ? RecomputationState::Nondeterministic
                                              : RecomputationState::UnknownOperator);
}

std::vector<RecordedTensor> openTensors(NodeId node, ValueRole role, const CheckContext &context)
{
    std::vector<RecordedTensor> tensors;
    for (const ValueId value : listValues(context.dump, node, role)) {
        if (context.dump.values[value].isTensor())
            tensors.push_back(openTensor(context.dump, value, context.tensors));
    }
    return tensors;
}

/// Succeeds if the last step is a view, a clone or a sum of equal shapes, which all pass the gradient on unchanged.
std::optional<CallCheck> checkPassedGradient(NodeId node, const std::vector<RecordedTensor> &gradients,
                                             const CheckContext &context)
{
    const std::vector<RecordedTensor> incoming = openTensors(node, ValueRole::Input, context);
    CallCheck check;
    for (const RecordedTensor &gradient : gradients) {
        if (incoming.size() != 1 || !hasEqualElements(incoming.front(), gradient))
            return std::nullopt;
        check.values.emplace_back(gradient.value);
        if (context.keepsReferences && gradient.reader)
            check.references.push_back({gradient.value, gradient.reader, gradient.reader});
    }
    return check;
}

/// The operands that may have a gradient, in the order of the backward record.
std::vector<std::size_t> listDifferentiableOperands(const PreparedCall &call, const ResolvedOperator &resolved,
                                                    const Dump &dump)
{
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
        const RecordedTensor &tensor = call.operands[index].tensor;
        if (isInexact(tensor.dtype) && dump.values[tensor.value].requiresGrad.value_or(true))
            indices.push_back(index);
    }
    if (resolved.isReversed)
        std::ranges::reverse(indices);
    if (resolved.getName() == "linear" && !indices.empty() && call.operands[indices.back()].name == "bias")
        std::ranges::rotate(indices, indices.end() - 1); // The step is addmm(bias, input, weightᵀ).
    return indices;
}

/// Assigns @p gradients to @p operandIndices in order. Fails unless every shape fits.
bool addGradientResults(PreparedCall &call, const std::vector<std::size_t> &operandIndices,
                        const std::vector<RecordedTensor> &gradients)
{
    auto index = operandIndices.begin();
    for (const RecordedTensor &gradient : gradients) {
        const auto isTransposed = [&](std::size_t operand) {
            return call.definition->name == "linear" && call.operands[operand].name == "weight";
        };
        index = std::find_if(index, operandIndices.end(), [&](std::size_t operand) {
            Sizes shape = call.operands[operand].tensor.shape;
            if (isTransposed(operand))
                std::ranges::reverse(shape);
            return shape == gradient.shape;
        });
        if (index == operandIndices.end())
            return false;
        call.results.push_back({gradient, *index, isTransposed(*index) && gradient.shape.size() == 2, {}});
        ++index;
    }
    return true;
}

/// `cross_entropy` with class indices ends in `nll_loss`, whose gradient does not depend on the log-probabilities.
void selectLastLossStep(PreparedCall &call)
{
    const Operand *target = call.findOperand("target");
    const OperatorDefinition *lastStep = findOperator("nll_loss");
    const ReferenceFunction *function = findReferenceFunction("nll_loss");
    if (call.definition->name != "cross_entropy" || target == nullptr || isInexact(target->tensor.dtype)
        || call.getNumber("label_smoothing", 0) != 0 || lastStep == nullptr || function == nullptr)
        return;
    call.definition = lastStep;
    call.function = function;
    std::erase_if(call.arguments, [](const NamedArgument &argument) { return argument.name == "label_smoothing"; });
}

/// Whether the backward record must hold the gradients of the operator's own operands.
bool isSingleStep(const PreparedCall &call, const ResolvedOperator &resolved, std::size_t slotCount)
{
    const double requiredSlotCount = findBoundConstants(*call.definition, true).slots;
    const Operand *input = call.findOperand("input");
    // The collector clones an in-place result. `1 / x` is a reciprocal and a product.
    return requiredSlotCount > 0 && static_cast<double>(slotCount) >= requiredSlotCount && !resolved.isInPlace
        && call.getNumber("inplace", 0) == 0 && !(resolved.isReversed && resolved.getName() == "div")
        && !(resolved.getName() == "linear" && input != nullptr && input->tensor.shape.size() != 2);
}

/// A device kernel that only writes its arguments has outputs that were inferred from the next calls' inputs, one for
/// each written argument. Empty for any other call.
std::optional<CallCheck> checkWrittenArguments(const BoundArguments &arguments, const std::vector<ValueId> &outputs,
                                               const CheckContext &context)
{
    constexpr float minErrorOfUnrelatedTensor = 0.5F;
    const ResolvedOperator &resolved = arguments.getOperator();
    std::map<std::string, std::string> namesBySlot;
    for (const driftscope::Argument &argument : arguments.getArguments()) {
        if (argument.getTensor() && argument.access != ArgumentAccess::Read)
            namesBySlot.emplace(std::to_string(namesBySlot.size()), argument.name);
    }
    // An inferred output is a copy of another node's record, and names that node's file.
    const Dump &dump = context.dump;
    const auto isInferred = [&](ValueId output) {
        const Value &value = dump.values[output];
        return value.file && !dump.strings[value.file].starts_with(dump.getName(value.node));
    };
    if (!resolved.hasFlag(OperatorFlag::Fused) || namesBySlot.empty() || !std::ranges::any_of(outputs, isInferred))
        return std::nullopt;
    PreparedCall call = prepareCall(dump, arguments, outputs);
    addOutputResults(call, context);
    for (CheckedResult &result : call.results)
        result.writtenArgument = namesBySlot[std::string(dump.strings[dump.values[result.recorded.value].slot])];
    CallCheck check = checkCall(std::move(call), context);
    if (std::ranges::any_of(check.values, [](const RecomputedValue &value) {
            return value.localError.error > minErrorOfUnrelatedTensor;
        }))
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the result."));
    return check;
}

} // namespace

std::vector<ValueId> listValues(const Dump &dump, NodeId node, ValueRole role)
{
    std::vector<ValueId> values;
    for (const ValueId value : dump.nodes[node].values) {
        if (dump.values[value].role == role)
            values.push_back(value);
    }
    return values;
}

void addOutputResults(PreparedCall &call, const CheckContext &context)
{
    for (std::size_t index = 0; index < call.outputs.size(); ++index) {
        RecordedTensor &output = call.outputs[index];
        if (output.dtype != DType::Unknown && !call.definition->isAuxiliaryOutput(index)) {
            output = openTensor(context.dump, output.value, context.tensors);
            call.results.push_back({output, index, false, {}});
        }
    }
}

void addOutputGradients(PreparedCall &call, NodeId backward, const CheckContext &context)
{
    const std::vector<ValueId> incoming = listValues(context.dump, backward, ValueRole::Input);
    call.outputGradients.resize(call.outputs.size());
    bool hasGradient = false;
    for (std::size_t index = 0; index < incoming.size(); ++index) {
        if (!context.dump.values[incoming[index]].isTensor())
            continue;
        RecordedTensor gradient = openTensor(context.dump, incoming[index], context.tensors);
        if (index >= call.outputs.size()
            || gradient.computeElementCount() != call.outputs[index].computeElementCount()) {
            throw SkippedCallError(
                RecomputationState::UnsupportedArguments,
                TranslatableMessage::tr("The incoming gradients do not have the shapes of the forward outputs."));
        }
        gradient.shape = call.outputs[index].shape;
        call.intermediateDType = selectNarrowerDType(call.intermediateDType, gradient.dtype);
        call.outputGradients[index] = std::move(gradient);
        hasGradient = true;
    }
    if (!hasGradient)
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the incoming gradient."));
}

CallCheck checkForwardApi(NodeId node, const ResolvedOperator &resolved, const CheckContext &context)
{
    requireReferenceFunction(resolved);
    const IdRange<ValueId> record = context.dump.nodes[node].values;
    if ((record.empty() || isProduced(context.dump.values[record[0]].role))
        && !resolved.hasFlag(OperatorFlag::Creation))
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the inputs."));
    const BoundArguments arguments(context.dump, node, resolved);
    const std::vector<ValueId> outputs = listValues(context.dump, node, ValueRole::Output);
    const auto checkOutputs = [&](const BoundArguments &bound, const std::vector<ValueId> &values) {
        PreparedCall call = prepareCall(context.dump, bound, values);
        addOutputResults(call, context);
        return checkCall(std::move(call), context);
    };
    if (std::optional<CallCheck> check = checkWrittenArguments(arguments, outputs, context))
        return std::move(*check);
    if (!resolved.isForeach)
        return checkOutputs(arguments, outputs);

    const std::vector<BoundArguments> elementCalls = arguments.splitForeach();
    if (elementCalls.empty() || elementCalls.size() != outputs.size())
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the result."));
    std::vector<CallCheck> elementChecks(outputs.size());
    std::vector<std::exception_ptr> errors(outputs.size()); // The first is reported, on any number of threads.
    parallelFor(outputs.size(), [&](std::size_t index) {
        context.task.throwIfCancelled();
        try {
            elementChecks[index] = checkOutputs(elementCalls[index], {outputs[index]});
        } catch (const std::exception &) {
            errors[index] = std::current_exception();
        }
    });
    CallCheck check;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (errors[index])
            std::rethrow_exception(errors[index]);
        CallCheck &element = elementChecks[index];
        std::ranges::move(element.values, std::back_inserter(check.values));
        std::ranges::move(element.references, std::back_inserter(check.references));
    }
    return check;
}

CallCheck checkBackwardApi(NodeId node, const ResolvedOperator &resolved, const CheckContext &context)
{
    const Dump &dump = context.dump;
    const NodeId forward = dump.nodes[node].forward;
    requireReferenceFunction(resolved);
    if (!forward || !dump.nodes[forward].hasRecord)
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the forward call."));
    const std::vector<RecordedTensor> gradients = openTensors(node, ValueRole::Output, context);
    if (gradients.empty())
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the result."));

    PreparedCall call
        = prepareCall(dump, BoundArguments(dump, forward, resolved), listValues(dump, forward, ValueRole::Output));
    selectLastLossStep(call);
    const bool isWholeCall = isSingleStep(call, resolved, listValues(dump, node, ValueRole::Output).size());
    if (!isWholeCall || (resolved.getName() == "add" && call.getNumber("alpha", 1) == 1)) {
        if (std::optional<CallCheck> check = checkPassedGradient(node, gradients, context)) {
            check->isLastStepOnly
                = resolved.getCategory() != OperatorClass::Add && resolved.getCategory() != OperatorClass::DataMovement;
            return std::move(*check);
        }
    }
    addOutputGradients(call, node, context);
    const std::vector<std::size_t> operandIndices = listDifferentiableOperands(call, resolved, dump);
    for (const std::size_t index : operandIndices)
        call.operands[index].requiresGradient = true;

    std::optional<CallCheck> wholeCallCheck;
    if (PreparedCall whole = call; addGradientResults(whole, operandIndices, gradients)) {
        wholeCallCheck = checkCall(std::move(whole), context);
        wholeCallCheck->isLastStepOnly = call.definition != resolved.definition;
        if (!wholeCallCheck->isFaulty())
            return std::move(*wholeCallCheck);
    }
    const bool isFault = wholeCallCheck && isWholeCall && gradients.size() == operandIndices.size();
    try {
        if (std::optional<CallCheck> check = checkLastStep(std::move(call), gradients, context)) {
            check->isLastStepOnly = true;
            return std::move(*check);
        }
    } catch (const SkippedCallError &) {
        if (!isFault)
            throw;
    }
    if (isFault)
        return std::move(*wholeCallCheck);
    throw SkippedCallError(
        RecomputationState::LastAutogradStep,
        TranslatableMessage::tr("The record holds only the last autograd step, which has no reference."));
}

} // namespace driftscope::reference
