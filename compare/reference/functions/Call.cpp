// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/Call.h"

#include "base/Diagnostic.h"
#include "compare/reference/functions/ReferenceFunction.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace driftscope::reference {
namespace {

/// Arguments that affect no operator's result.
constexpr auto neutralArgumentNames = std::to_array<std::string_view>({
    "_stacklevel",
    "copy",
    "cudnn_enable",
    "cudnn_enabled",
    "device",
    "inplace",
    "layout",
    "memory_format",
    "non_blocking",
    "out",
    "pin_memory",
    "requires_grad",
});

bool isNumberKind(ArgumentKind kind)
{
    return kind == ArgumentKind::Boolean || kind == ArgumentKind::Integer || kind == ArgumentKind::Real;
}

void appendNumbers(const Argument &argument, std::string_view name, std::vector<double> &numbers)
{
    if (isNumberKind(argument.kind)) {
        numbers.push_back(argument.number);
    } else if (argument.kind == ArgumentKind::List) {
        for (const Argument &item : argument.items)
            appendNumbers(item, name, numbers);
    } else {
        const Tensor tensor = convertToTensor(argument, name).toContiguous();
        numbers.append_range(tensor.getElements());
    }
}

} // namespace

Tensor convertToTensor(const Argument &argument, std::string_view name)
{
    if (argument.kind == ArgumentKind::None)
        throw Error({}, TranslatableMessage::tr("The argument %1 is missing.").arg(name));
    if (argument.kind == ArgumentKind::Tensor) {
        countElements(argument.tensor.shape());
        return argument.tensor;
    }
    const bool isInteger = argument.kind == ArgumentKind::Integer;
    Call::require(isNumberKind(argument.kind) && (!isInteger || std::abs(argument.number) < 0x1p53), name);
    const DType dtype = argument.kind == ArgumentKind::Real ? DType::Float64 : isInteger ? DType::Int64 : DType::Bool;
    return Tensor::fromNumber(argument.number, dtype);
}

Call::Call(const Arguments &arguments, const Tensors &recordedOutputs)
    : m_arguments(arguments)
    , m_recordedOutputs(recordedOutputs)
    , m_isRead(arguments.size())
{
}

Call::~Call() = default;

const Argument &Call::get(std::string_view name)
{
    static const Argument none;
    for (std::size_t index = 0; index < m_arguments.size(); ++index) {
        if (m_arguments[index].name == name) {
            m_isRead[index] = true;
            return m_arguments[index].value;
        }
    }
    return none;
}

bool Call::has(std::string_view name)
{
    return get(name).kind != ArgumentKind::None;
}

Tensor Call::getTensor(std::string_view name)
{
    return convertToTensor(get(name), name);
}

Tensor Call::getTensor(std::string_view name, const Tensor &fallback)
{
    return has(name) ? getTensor(name) : fallback;
}

Tensor Call::getInput()
{
    return getTensor("input");
}

Tensor Call::getCastInput()
{
    if (!has("dtype"))
        return getInput();
    const DType dtype = getResultDType("dtype", DType::Unknown);
    require(dtype != DType::Unknown, "dtype");
    return castTo(getInput(), dtype);
}

Tensors Call::getTensors(std::string_view name)
{
    const Argument &argument = get(name);
    if (argument.kind != ArgumentKind::List)
        return has(name) ? Tensors{getTensor(name)} : Tensors{};
    // A variadic parameter may hold one list.
    const bool isNested = argument.items.size() == 1 && argument.items[0].kind == ArgumentKind::List;
    Tensors tensors;
    for (const Argument &item : isNested ? argument.items[0].items : argument.items)
        tensors.push_back(convertToTensor(item, name));
    return tensors;
}

double Call::getNumber(std::string_view name)
{
    return isNumberKind(get(name).kind) ? get(name).number : reference::getNumber(getTensor(name));
}

double Call::getNumber(std::string_view name, double fallback)
{
    return has(name) ? getNumber(name) : fallback;
}

std::int64_t Call::getInteger(std::string_view name)
{
    return saturateInteger(getNumber(name));
}

std::int64_t Call::getInteger(std::string_view name, std::int64_t fallback)
{
    return has(name) ? getInteger(name) : fallback;
}

bool Call::getBoolean(std::string_view name, bool fallback)
{
    return has(name) ? getNumber(name) != 0 : fallback;
}

std::vector<double> Call::getNumbers(std::string_view name)
{
    std::vector<double> numbers;
    if (has(name))
        appendNumbers(get(name), name, numbers);
    return numbers;
}

Sizes Call::getIntegers(std::string_view name)
{
    Sizes integers;
    for (const double number : getNumbers(name))
        integers.push_back(saturateInteger(number));
    return integers;
}

Sizes Call::getIntegers(std::string_view name, int count, std::int64_t fallback)
{
    Sizes integers = getIntegers(name);
    if (integers.size() <= 1)
        integers = Sizes(count, integers.empty() ? fallback : integers[0]);
    require(std::ssize(integers) == count, name);
    return integers;
}

std::string_view Call::getChoice(std::string_view name, std::initializer_list<std::string_view> choices)
{
    if (!has(name))
        return *choices.begin();
    const auto *choice = std::find(choices.begin(), choices.end(), get(name).text);
    require(get(name).kind == ArgumentKind::Text && choice != choices.end(), name);
    return *choice;
}

DType Call::getResultDType(std::string_view name, DType fallback)
{
    for (const DType dtype : {parseDType(get(name).text), getRecordedDType(0)}) {
        if (dtype != DType::Unknown) {
            require(getTraits(dtype).family != DTypeFamily::Complex, name);
            return dtype;
        }
    }
    require(!has(name), name);
    return fallback;
}

void Call::ignore(std::initializer_list<std::string_view> names)
{
    for (const std::string_view name : names)
        get(name);
}

void Call::requireDefault(std::string_view name, double supported)
{
    require(getNumber(name, supported) == supported, name);
}

void Call::require(bool condition, std::string_view name)
{
    if (!condition)
        throw Error({}, TranslatableMessage::tr("The value of the argument %1 is not supported.").arg(name));
}

void Call::requireAllRead() const
{
    for (std::size_t index = 0; index < m_arguments.size(); ++index) {
        const auto &[name, value] = m_arguments[index];
        const bool isNeutral
            = std::find(neutralArgumentNames.begin(), neutralArgumentNames.end(), name) != neutralArgumentNames.end();
        const bool isEmpty
            = value.kind == ArgumentKind::None || (value.kind == ArgumentKind::List && value.items.empty());
        require(m_isRead[index] || isNeutral || isEmpty, name);
    }
}

Tensor Call::getRecordedOutput(std::size_t index, const Sizes &shape) const
{
    const bool isUsable = index < m_recordedOutputs.size() && m_recordedOutputs[index].hasElements()
        && m_recordedOutputs[index].shape() == shape;
    return isUsable ? detach(m_recordedOutputs[index]) : Tensor();
}

DType Call::getRecordedDType(std::size_t index) const
{
    const bool isRecorded = index < m_recordedOutputs.size() && m_recordedOutputs[index].isDefined();
    return isRecorded ? m_recordedOutputs[index].dtype() : DType::Unknown;
}

void Call::writeArgument(std::string_view name, const Tensor &value, std::size_t itemIndex)
{
    m_writtenArguments.push_back({std::string(name), itemIndex, value});
}

Tensor Call::markUnconditionalInput(const Tensor &value)
{
    Tape *tape = getEvaluationMode().tape;
    const bool needsVariable = tape != nullptr && value.data().tapeIndex < 0 && isInexact(value.dtype());
    return markLastStepInput(needsVariable ? tape->addVariable(value) : value);
}

Tensor Call::markLastStepInput(const Tensor &value)
{
    if (!value.isDefined() || value.data().tapeIndex < 0)
        return value;
    m_lastStepInputs.push_back(
        attachGradient(value, {value}, [](const Tensor &gradient, std::size_t) { return gradient; }));
    return m_lastStepInputs.back();
}

} // namespace driftscope::reference
