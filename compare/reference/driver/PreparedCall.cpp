// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/PreparedCall.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

namespace driftscope::reference {
namespace {

using BoundArgument = driftscope::Argument;

Argument makeArgumentOfKind(ArgumentKind kind)
{
    Argument argument;
    argument.kind = kind;
    return argument;
}

/// Parses "[1, None, 2]".
std::vector<Argument> parseIntegerList(std::string_view text)
{
    std::vector<Argument> items;
    for (const auto part : std::views::split(text, ',')) {
        std::string_view item(part);
        item.remove_prefix(std::min(item.find_first_not_of("[] "), item.size()));
        std::int64_t number = 0;
        if (item.starts_with("None"))
            items.emplace_back();
        else if (std::from_chars(item.data(), item.data() + item.size(), number).ec == std::errc())
            items.push_back(Argument::fromInteger(number));
        else if (!item.empty())
            items.push_back(makeArgumentOfKind(ArgumentKind::Opaque));
    }
    return items;
}

Argument convertPlainValue(const Dump &dump, const Value &value)
{
    const std::string_view text = dump.strings[value.text];
    Argument argument;
    switch (value.kind) {
    case ValueKind::Null:
        return argument;
    case ValueKind::Boolean:
        return Argument::fromBoolean(value.statistics.front() != 0);
    case ValueKind::Integer:
        argument.kind = ArgumentKind::Integer;
        argument.number = value.statistics.front();
        return argument;
    case ValueKind::Real:
        return Argument::fromReal(value.statistics.front());
    case ValueKind::Size:
        return Argument::fromItems(parseIntegerList(text));
    case ValueKind::Slice:
        argument.kind = ArgumentKind::Slice;
        argument.items = parseIntegerList(text);
        argument.items.resize(3);
        return argument;
    default:
        if (value.kind == ValueKind::Other && text == "...")
            return makeArgumentOfKind(ArgumentKind::Ellipsis);
        return text.empty() ? makeArgumentOfKind(ArgumentKind::Opaque) : Argument::fromText(std::string(text));
    }
}

Argument convertArgument(const Dump &dump, const BoundArgument &bound, const Operand &position,
                         std::vector<Operand> &operands)
{
    if (bound.isList()) {
        std::vector<Argument> items;
        for (const BoundArgument &element : bound.getElements())
            items.push_back(convertArgument(
                dump, element, {position.name, items.size(), {}, false, position.isOverwritten}, operands));
        return Argument::fromItems(std::move(items));
    }
    if (bound.values.empty())
        return makeArgumentOfKind(ArgumentKind::Opaque);
    const Value &value = dump.values[bound.values[0]];
    if (!value.isTensor())
        return convertPlainValue(dump, value);
    Operand &operand = operands.emplace_back(position);
    operand.tensor = describeTensor(dump, bound.values[0]);
    return makeArgumentOfKind(ArgumentKind::Tensor);
}

void substituteTensors(Argument &argument, const PreparedCall &call, const Tensors &tensors, std::size_t &operandIndex)
{
    if (argument.kind == ArgumentKind::Tensor) {
        argument.tensor = tensors[operandIndex];
        argument.requiresGradient = call.operands[operandIndex++].requiresGradient;
    }
    for (Argument &item : argument.items)
        substituteTensors(item, call, tensors, operandIndex);
}

/// Autocast converts the operands of products and attention to the result's dtype inside the call.
void applyAutocast(PreparedCall &call)
{
    const OperatorClass category = call.definition->category;
    const DType dtype = call.outputs.front().dtype;
    if ((category != OperatorClass::Contraction && category != OperatorClass::Attention)
        || call.definition->hasFlag(OperatorFlag::Fused) || (dtype != DType::BFloat16 && dtype != DType::Float16))
        return;
    for (Operand &operand : call.operands) {
        if (isInexact(operand.tensor.dtype) && getTraits(operand.tensor.dtype).bytes > 1
            && operand.tensor.dtype != dtype) {
            operand.tensor.rounding = getCastRounding(dtype);
            operand.tensor.dtype = dtype;
        }
    }
}

/// Whether the results are the same for any elements of @p operand.
bool isOperandUnused(const PreparedCall &call, const Operand &operand)
{
    const std::string_view name = call.definition->name;
    if (operand.isOverwritten
        || (call.definition->hasFlag(OperatorFlag::ShapeOnly) && &operand == call.operands.data()))
        return true;
    if (!call.isBackward() || !isInexact(operand.tensor.dtype))
        return false;
    constexpr std::array linearOperators = {"add", "sub", "sum", "mean", "cat", "stack", "embedding"};
    if (name == "nll_loss")
        return operand.name == "input";
    // The gradient of one factor of a product does not depend on that factor.
    const bool isOnlyGradient
        = operand.requiresGradient && std::ranges::count_if(call.operands, &Operand::requiresGradient) == 1;
    return std::ranges::contains(linearOperators, name) || (name == "linear" && isOnlyGradient);
}

} // namespace

const Operand *PreparedCall::findOperand(std::string_view name) const
{
    const auto found = std::ranges::find(operands, name, &Operand::name);
    return found == operands.end() ? nullptr : &*found;
}

Operand *PreparedCall::findOperand(std::string_view name)
{
    const auto found = std::ranges::find(operands, name, &Operand::name);
    return found == operands.end() ? nullptr : &*found;
}

const Argument *PreparedCall::findArgument(std::string_view name) const
{
    const auto found = std::ranges::find(arguments, name, &NamedArgument::name);
    return found == arguments.end() || found->value.kind == ArgumentKind::None ? nullptr : &found->value;
}

double PreparedCall::getNumber(std::string_view name, double defaultValue) const
{
    const Argument *argument = findArgument(name);
    return argument != nullptr ? argument->number : defaultValue;
}

void PreparedCall::setArgument(std::string_view name, Argument value)
{
    const auto found = std::ranges::find(arguments, name, &NamedArgument::name);
    if (found == arguments.end())
        arguments.push_back({std::string(name), std::move(value)});
    else if (found->value.kind != ArgumentKind::Tensor)
        found->value = std::move(value);
}

Arguments PreparedCall::substituteOperands(const Tensors &tensors) const
{
    Arguments substituted = arguments;
    std::size_t operandIndex = 0;
    for (NamedArgument &argument : substituted)
        substituteTensors(argument.value, *this, tensors, operandIndex);
    return substituted;
}

DType selectNarrowerDType(DType left, DType right)
{
    // A float8 tensor is an exact input or a rounded result. No kernel computes in it.
    const auto getRoundoff = [](DType dtype) { return getTraits(dtype).bytes > 1 ? getTraits(dtype).unitRoundoff : 0; };
    return getRoundoff(right) > getRoundoff(left) ? right : left;
}

PreparedCall prepareCall(const Dump &dump, const BoundArguments &arguments, const std::vector<ValueId> &outputs)
{
    const ResolvedOperator &resolved = arguments.getOperator();
    PreparedCall call;
    call.definition = resolved.definition;
    call.function = findReferenceFunction(resolved.getName());
    for (const ValueId output : outputs)
        call.outputs.push_back(describeTensor(dump, output));
    if (std::ranges::all_of(call.outputs, [](const RecordedTensor &output) { return output.dtype == DType::Unknown; }))
        throw SkippedCallError(RecomputationState::MissingTensor,
                               TranslatableMessage::tr("The dump does not record the result."));

    if (dump.omitsScalars)
        throw SkippedCallError(RecomputationState::UnsupportedArguments,
                               TranslatableMessage::tr("An ACL-graph dump records no scalar arguments."));
    if (!arguments.isComplete() && !resolved.isModule) {
        throw SkippedCallError(
            RecomputationState::UnsupportedArguments,
            TranslatableMessage::tr("The arguments match no signature of %1.").arg(resolved.getName()));
    }
    for (const BoundArgument &bound : arguments.getArguments()) {
        // A product's out_dtype shows in the dtype of the result.
        const bool isOpaque
            = bound.source == ArgumentSource::Unrecorded && !resolved.isModule && bound.name != "out_dtype";
        if ((!bound.isRecorded() && !isOpaque) || (bound.name == "out" && !resolved.hasFlag(OperatorFlag::Fused)))
            continue;
        const std::string name(bound.name);
        call.arguments.push_back(
            {name,
             convertArgument(dump, bound, {name, 0, {}, false, bound.access == ArgumentAccess::Write}, call.operands)});
    }
    applyAutocast(call);
    // A loss is a chain of operators, and under autocast only the last ones run in float32.
    call.intermediateDType = selectNarrowerDType(DType::Unknown, call.outputs.front().dtype);
    if (resolved.getCategory() == OperatorClass::Loss || resolved.hasFlag(OperatorFlag::Fused)) {
        for (const Operand &operand : call.operands)
            call.intermediateDType = selectNarrowerDType(call.intermediateDType, operand.tensor.dtype);
    }
    return call;
}

void openOperands(PreparedCall &call, const Dump &dump, const TensorSource &tensors)
{
    for (Operand &operand : call.operands) {
        if (!operand.tensor.reader && !isOperandUnused(call, operand))
            operand.tensor.reader = openTensor(dump, operand.tensor.value, tensors).reader;
    }
    for (RecordedTensor &output : call.outputs) {
        if (call.function->readsRecordedOutputs && !output.reader && output.dtype != DType::Unknown)
            output.reader = openTensor(dump, output.value, tensors).reader;
    }
}

} // namespace driftscope::reference
