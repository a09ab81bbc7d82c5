// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/BoundArguments.h"

#include "compare/operators/OperatorTable.h"
#include "model/Names.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace driftscope {
namespace {

/// The recorded values of one top-level argument.
struct RecordedArgument
{
    std::string_view keyword; ///< Empty for a positional argument.
    std::size_t position = 0;
    IdRange<ValueId> values;
};

struct Binding
{
    std::vector<Argument> arguments;
    std::size_t mismatchCount = 0;
};

std::vector<RecordedArgument> groupRecordedArguments(const Dump &dump, NodeId node)
{
    std::vector<RecordedArgument> recorded;
    std::pair<ValueRole, std::string_view> previous;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (isProduced(value.role))
            break;
        const std::pair key(value.role, getSlotSegment(dump.strings[value.slot], 0));
        if (recorded.empty() || key != previous) {
            RecordedArgument argument{.values = {id.index(), 0}};
            if (value.role != ValueRole::Input
                || std::from_chars(key.second.begin(), key.second.end(), argument.position).ec != std::errc())
                argument.keyword = key.second;
            recorded.push_back(argument);
        }
        ++recorded.back().values.count;
        previous = key;
    }
    return recorded;
}

bool matchesType(std::string_view type, const Value &value)
{
    if (type.empty() || value.kind == ValueKind::Null)
        return true;
    switch (value.kind) {
    case ValueKind::Tensor:
        return type == "tensor";
    case ValueKind::Integer:
    case ValueKind::Size:
        return type == "int" || type == "number" || type == "device";
    case ValueKind::Real:
        return type == "number";
    case ValueKind::Boolean:
        return type == "bool";
    case ValueKind::String:
        return type == "str" || type == "device";
    case ValueKind::DTypeName:
        return type == "dtype";
    case ValueKind::Device:
        return type == "device";
    default:
        return false;
    }
}

std::size_t findKeywordParameter(std::span<const OperatorParameter> parameters, std::string_view keyword)
{
    auto parameter = std::ranges::find_if(parameters, [&](const OperatorParameter &candidate) {
        return candidate.name == keyword || containsItem(candidate.aliases, '/', keyword);
    });
    for (const auto &[alias, name] : getOperatorTable().keywordAliases) {
        if (parameter == parameters.end() && alias == keyword)
            parameter = std::ranges::find(parameters, name, &OperatorParameter::name);
    }
    return static_cast<std::size_t>(parameter - parameters.begin());
}

/// Binds the recorded arguments of one call to one overload.
class SignatureBinder
{
public:
    SignatureBinder(const Dump &dump, const ResolvedOperator &resolved, std::span<const OperatorParameter> parameters)
        : m_dump(dump)
        , m_operator(resolved)
        , m_parameters(parameters)
        , m_variadicIndex(static_cast<std::size_t>(std::ranges::find_if(parameters, &OperatorParameter::isVariadic)
                                                   - parameters.begin()))
    {
    }

    Binding bind(std::span<const RecordedArgument> recorded) &&
    {
        m_binding.arguments.reserve(m_parameters.size() + 1);
        for (const OperatorParameter &parameter : m_parameters) {
            m_binding.arguments.push_back({.dump = &m_dump,
                                           .name = parameter.name,
                                           .defaultText = parameter.defaultText,
                                           .access = parameter.access});
        }
        for (const RecordedArgument &argument : recorded) {
            if (argument.keyword.empty())
                bindPositional(argument);
            else
                assign(findKeywordParameter(m_parameters, argument.keyword), argument);
        }
        classifyOmittedArguments();
        return std::move(m_binding);
    }

private:
    void bindPositional(const RecordedArgument &recorded)
    {
        m_positionalCount = recorded.position + 1;
        if (m_variadicIndex == m_parameters.size() || recorded.position < m_variadicIndex) {
            // These forms accept by position what the plain function accepts only by keyword.
            const bool isLenient
                = m_operator.isForeach || m_operator.prefix == "Aten" || m_operator.prefix == "Primitive";
            const bool fits = recorded.position < m_parameters.size()
                && (isLenient || !m_parameters[recorded.position].isKeywordOnly);
            assign(fits ? recorded.position : m_parameters.size(), recorded);
            return;
        }
        Argument &variadic = m_binding.arguments[m_variadicIndex];
        if (variadic.isRecorded() && variadic.values.first + variadic.values.count == recorded.values.first) {
            variadic.values.count += recorded.values.count;
            variadic.slotDepth = 0;
            return;
        }
        assign(m_variadicIndex, recorded);
        if (!variadic.isList() && m_dump.values[variadic.values[0]].kind != ValueKind::Size)
            variadic.slotDepth = 0;
    }

    /// Appends @p recorded as an extra argument if @p index is no parameter, or one that is already bound.
    void assign(std::size_t index, const RecordedArgument &recorded)
    {
        if (index >= m_parameters.size() || m_binding.arguments[index].isRecorded()) {
            const bool isOut = recorded.keyword == "out";
            m_binding.mismatchCount += isOut ? 0 : 1;
            index = m_binding.arguments.size();
            m_binding.arguments.push_back({.dump = &m_dump,
                                           .name = recorded.keyword,
                                           .access = isOut ? ArgumentAccess::Write : ArgumentAccess::Read});
        } else if (!matchesType(m_parameters[index].type, m_dump.values[recorded.values[0]])) {
            ++m_binding.mismatchCount;
        }
        m_binding.arguments[index].values = recorded.values;
        m_binding.arguments[index].source = ArgumentSource::Recorded;
    }

    void classifyOmittedArguments()
    {
        // The configuration of a module or primitive is in attributes, which the dump omits.
        const bool hasAttributes = m_operator.isModule || m_operator.prefix == "Primitive";
        std::size_t possibleCount = m_positionalCount; // Includes trailing dtypes and devices, which leave no record.
        for (std::size_t index = 0; index < m_parameters.size(); ++index) {
            const OperatorParameter &parameter = m_parameters[index];
            Argument &argument = m_binding.arguments[index];
            if (argument.isRecorded())
                continue;
            const bool isOpaque = parameter.type == "dtype" || parameter.type == "device";
            if (index == possibleCount && !parameter.isKeywordOnly && (isOpaque || parameter.isVariadic))
                ++possibleCount;
            const bool isWeight = parameter.name == "weight" || parameter.name == "bias";
            if (index < possibleCount || (hasAttributes && index > 0 && !isWeight)) {
                argument.source = ArgumentSource::Unrecorded;
                // A gap among the positional arguments is a dtype, a device or an empty list.
                m_binding.mismatchCount += index < m_positionalCount && !isOpaque && !parameter.type.empty() ? 1 : 0;
            } else if (!parameter.defaultText.empty()) {
                argument.source = ArgumentSource::Default;
            } else {
                ++m_binding.mismatchCount;
            }
        }
    }

    const Dump &m_dump;
    const ResolvedOperator &m_operator;
    std::span<const OperatorParameter> m_parameters;
    std::size_t m_variadicIndex;
    std::size_t m_positionalCount = 0;
    Binding m_binding;
};

/// How specifically @p signature applies to a call: 3 by spelling, 2 by prefix, 1 to all calls, 0 not at all.
int getScopeRank(const OperatorSignature &signature, const ResolvedOperator &resolved)
{
    if (signature.scope.empty())
        return 1;
    if (containsItem(signature.scope, ',', resolved.spelling))
        return 3;
    return containsItem(signature.scope, ',', resolved.isModule ? "Functional" : resolved.prefix) ? 2 : 0;
}

} // namespace

BoundArguments::BoundArguments(const Dump &dump, NodeId node)
    : BoundArguments(dump, node, resolveOperator(dump, node))
{
}

BoundArguments::BoundArguments(const Dump &dump, NodeId node, const ResolvedOperator &resolved)
    : m_operator(resolved)
{
    const std::vector<RecordedArgument> recorded = groupRecordedArguments(dump, node);
    std::span<const OperatorSignature> signatures;
    if (resolved && !resolved.isGenericModule)
        signatures = resolved.definition->signatures;
    int scopeRank = 1;
    for (const OperatorSignature &signature : signatures)
        scopeRank = std::max(scopeRank, getScopeRank(signature, resolved));

    Binding best{.mismatchCount = std::numeric_limits<std::size_t>::max()};
    for (const OperatorSignature &signature : signatures) {
        if (best.mismatchCount == 0 || getScopeRank(signature, resolved) != scopeRank)
            continue;
        Binding binding = SignatureBinder(dump, resolved, signature.parameters).bind(recorded);
        if (binding.mismatchCount < best.mismatchCount) {
            best = std::move(binding);
            m_signature = &signature;
        }
    }
    if (m_signature == nullptr)
        best = SignatureBinder(dump, resolved, {}).bind(recorded);
    m_arguments = std::move(best.arguments);
    m_isComplete = m_signature != nullptr && best.mismatchCount == 0;

    if (resolved.isReversed && m_signature != nullptr && m_signature->parameters.size() >= 2) {
        std::swap(m_arguments[0], m_arguments[1]);
        std::swap(m_arguments[0].name, m_arguments[1].name);
    }
    const bool writesFirst = resolved.isInPlace || (*this)["inplace"].getBoolean().value_or(false);
    if (writesFirst && !m_arguments.empty() && m_arguments[0].access == ArgumentAccess::Read)
        m_arguments[0].access
            = resolved.hasFlag(OperatorFlag::ShapeOnly) ? ArgumentAccess::Write : ArgumentAccess::ReadWrite;
}

const Argument &BoundArguments::operator[](std::string_view name) const
{
    static constexpr Argument missing;
    const auto argument = std::ranges::find(m_arguments, name, &Argument::name);
    return argument == m_arguments.end() || name.empty() ? missing : *argument;
}

const Argument *BoundArguments::findArgument(ValueId value) const
{
    const auto argument = std::ranges::find_if(
        m_arguments, [&](const Argument &candidate) { return candidate.values.contains(value); });
    return argument == m_arguments.end() ? nullptr : &*argument;
}

std::vector<BoundArguments> BoundArguments::splitForeach() const
{
    if (!m_operator.isForeach || !m_isComplete)
        return {*this};
    std::vector<std::vector<Argument>> lists;
    std::size_t callCount = 0;
    for (const Argument &argument : m_arguments)
        callCount = std::max(callCount, lists.emplace_back(argument.getElements()).size());

    BoundArguments prototype = *this;
    prototype.m_operator.isForeach = false;
    std::vector<BoundArguments> calls(callCount, prototype);
    for (std::size_t parameter = 0; parameter < lists.size(); ++parameter) {
        for (std::size_t call = 0; call < callCount && !lists[parameter].empty(); ++call) {
            const bool hasElement = call < lists[parameter].size();
            calls[call].m_arguments[parameter]
                = hasElement ? lists[parameter][call] : Argument{.name = m_arguments[parameter].name};
            calls[call].m_isComplete = calls[call].m_isComplete && hasElement;
        }
    }
    return calls;
}

std::string formatArgumentName(const Dump &dump, ValueId value)
{
    const Value &recorded = dump.values[value];
    if (!recorded.node || dump.nodes[recorded.node].direction != Direction::Forward)
        return {};
    const ResolvedOperator resolved = resolveOperator(dump, recorded.node);
    const std::string_view slot = dump.strings[recorded.slot];
    if (isProduced(recorded.role)) {
        const auto outputs = resolved && !resolved.isForeach ? std::span(resolved.definition->outputs)
                                                             : std::span<const OperatorOutput>();
        std::size_t index = 0;
        const bool isIndex = std::from_chars(slot.begin(), slot.end(), index).ptr == slot.end();
        return isIndex && index < outputs.size() ? std::string(outputs[index].name) : std::string();
    }
    const BoundArguments arguments(dump, recorded.node, resolved);
    const Argument *argument = arguments.findArgument(value);
    if (argument == nullptr || argument->name.empty() || (recorded.role == ValueRole::Input && !arguments.isComplete()))
        return {};
    std::string name(argument->name);
    if (argument->slotDepth == 0) { // Variadic: the slot counts from the first argument of the call.
        const std::vector<Argument> elements = argument->getElements();
        const auto element
            = std::ranges::find_if(elements, [&](const Argument &other) { return other.values.contains(value); });
        name.append(".").append(std::to_string(element - elements.begin()));
    }
    return name.append(slot.substr(std::min(slot.find('.'), slot.size())));
}

std::string formatNamedSlotLabel(const Dump &dump, ValueId value)
{
    const std::string label = formatSlotLabel(dump, value);
    const std::string name = formatArgumentName(dump, value);
    const bool addsNothing = name.empty() || label.ends_with(name) || label.starts_with(name + '.');
    return addsNothing ? label : label + " (" + name + ')';
}

} // namespace driftscope
