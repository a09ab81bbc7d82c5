// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/BoundArguments.h"

#include <algorithm>
#include <charconv>

namespace driftscope {
namespace {

/// The value of an argument that is recorded and is not a list; otherwise null.
const Value *findSingleValue(const Argument &argument)
{
    return argument.isRecorded() && !argument.isList() ? &argument.dump->values[argument.values[0]] : nullptr;
}

/// The Python text of a default or of a recorded non-tensor value other than a string; otherwise empty.
std::string_view getLiteral(const Argument &argument)
{
    if (!argument.isRecorded())
        return argument.defaultText;
    const Value *value = findSingleValue(argument);
    if (value == nullptr || value->isTensor() || value->kind == ValueKind::String)
        return {};
    return value->kind == ValueKind::Null ? "None" : argument.dump->strings[value->text];
}

template<typename Number>
std::optional<Number> parseNumberLiteral(std::string_view text)
{
    if (text == "True" || text == "False")
        return text == "True" ? 1 : 0;
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

template<typename Number>
std::optional<std::vector<Number>> getNumbers(const Argument &argument)
{
    std::vector<Number> numbers;
    const auto append = [&](std::string_view text) {
        const std::optional<Number> number = parseNumberLiteral<Number>(text);
        numbers.push_back(number.value_or(0));
        return number.has_value();
    };
    if (argument.isList()) {
        for (const Argument &element : argument.getElements()) {
            if (!append(getLiteral(element)))
                return std::nullopt;
        }
        return numbers;
    }
    std::string_view text = getLiteral(argument);
    if (!text.starts_with('[') || !text.ends_with(']'))
        return append(text) ? std::optional(numbers) : std::nullopt;
    for (text = text.substr(1, text.size() - 2); !text.empty();) {
        const std::size_t end = std::min(text.find(", "), text.size());
        if (!append(text.substr(0, end)))
            return std::nullopt;
        text.remove_prefix(std::min(end + 2, text.size()));
    }
    return numbers;
}

} // namespace

std::string_view getSlotSegment(std::string_view slot, std::size_t index)
{
    for (; index > 0; --index) {
        const std::size_t dot = slot.find('.');
        if (dot == std::string_view::npos)
            return {};
        slot.remove_prefix(dot + 1);
    }
    return slot.substr(0, slot.find('.'));
}

bool Argument::isNone() const
{
    return getLiteral(*this) == "None";
}

bool Argument::hasValue() const
{
    return (isRecorded() || !defaultText.empty()) && !isNone();
}

bool Argument::isList() const
{
    return isRecorded() && !getSlotSegment(dump->strings[dump->values[values[0]].slot], slotDepth).empty();
}

ValueId Argument::getTensor() const
{
    const Value *value = findSingleValue(*this);
    return value != nullptr && value->isTensor() ? values[0] : ValueId();
}

std::vector<ValueId> Argument::getTensors() const
{
    std::vector<ValueId> tensors;
    for (const ValueId value : values) {
        if (dump->values[value].isTensor())
            tensors.push_back(value);
    }
    return tensors;
}

std::optional<std::int64_t> Argument::getInteger() const
{
    return parseNumberLiteral<std::int64_t>(getLiteral(*this));
}

std::optional<double> Argument::getReal() const
{
    return parseNumberLiteral<double>(getLiteral(*this));
}

std::optional<bool> Argument::getBoolean() const
{
    return getInteger().transform([](std::int64_t integer) { return integer != 0; });
}

std::optional<std::string_view> Argument::getString() const
{
    if (!isRecorded())
        return defaultText.starts_with('\'') ? std::optional(defaultText.substr(1, defaultText.size() - 2))
                                             : std::nullopt;
    const Value *value = findSingleValue(*this);
    if (value == nullptr || (value->kind != ValueKind::String && value->kind != ValueKind::Other))
        return std::nullopt;
    return dump->strings[value->text];
}

std::optional<DType> Argument::getDType() const
{
    const DType dtype = parseDType(getLiteral(*this));
    return dtype == DType::Unknown ? std::nullopt : std::optional(dtype);
}

std::optional<std::vector<std::int64_t>> Argument::getIntegers() const
{
    return getNumbers<std::int64_t>(*this);
}

std::optional<std::vector<double>> Argument::getReals() const
{
    return getNumbers<double>(*this);
}

std::vector<Argument> Argument::getElements() const
{
    std::vector<Argument> elements;
    if (!isList())
        return elements;
    std::string_view previousIndex;
    for (const ValueId value : values) {
        const std::string_view index = getSlotSegment(dump->strings[dump->values[value].slot], slotDepth);
        if (elements.empty() || index != previousIndex) {
            Argument &element = elements.emplace_back(*this);
            element.values = {value.index(), 0};
            ++element.slotDepth;
        }
        ++elements.back().values.count;
        previousIndex = index;
    }
    return elements;
}

std::string Argument::formatValue() const
{
    if (isList()) {
        std::string text;
        for (const Argument &element : getElements())
            text.append(text.empty() ? "[" : ", ").append(element.formatValue());
        return text + ']';
    }
    const Value *value = findSingleValue(*this);
    if (value != nullptr && value->isTensor())
        return "tensor";
    if (value != nullptr && value->kind == ValueKind::String)
        return '\'' + std::string(dump->strings[value->text]) + '\'';
    return std::string(getLiteral(*this));
}

} // namespace driftscope
