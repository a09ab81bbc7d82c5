// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorTable.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace driftscope {
namespace {

constexpr auto categoryNames = std::to_array<std::pair<std::string_view, OperatorClass>>({
    {"DataMovement", OperatorClass::DataMovement},
    {"Lookup", OperatorClass::Lookup},
    {"Add", OperatorClass::Add},
    {"Multiply", OperatorClass::Multiply},
    {"Divide", OperatorClass::Divide},
    {"Root", OperatorClass::Root},
    {"Power", OperatorClass::Power},
    {"Exponential", OperatorClass::Exponential},
    {"Periodic", OperatorClass::Periodic},
    {"Activation", OperatorClass::Activation},
    {"PiecewiseLinear", OperatorClass::PiecewiseLinear},
    {"Discontinuous", OperatorClass::Discontinuous},
    {"IndexSelection", OperatorClass::IndexSelection},
    {"Contraction", OperatorClass::Contraction},
    {"Sum", OperatorClass::Sum},
    {"Average", OperatorClass::Average},
    {"NormReduction", OperatorClass::NormReduction},
    {"Softmax", OperatorClass::Softmax},
    {"Normalization", OperatorClass::Normalization},
    {"Attention", OperatorClass::Attention},
    {"Loss", OperatorClass::Loss},
    {"Collective", OperatorClass::Collective},
    {"Receive", OperatorClass::Receive},
    {"Allocate", OperatorClass::Allocate},
    {"LinearAlgebra", OperatorClass::LinearAlgebra},
    {"Special", OperatorClass::Special},
    {"Recurrent", OperatorClass::Recurrent},
    {"Composite", OperatorClass::Composite},
});

constexpr auto flagNames = std::to_array<std::pair<std::string_view, OperatorFlag>>({
    {"commutative", OperatorFlag::Commutative},
    {"random", OperatorFlag::Random},
    {"convolution", OperatorFlag::Convolution},
    {"takes-weights", OperatorFlag::TakesWeights},
    {"shape-only", OperatorFlag::ShapeOnly},
    {"creation", OperatorFlag::Creation},
    {"view", OperatorFlag::View},
    {"permutation", OperatorFlag::Permutation},
    {"cast", OperatorFlag::Cast},
    {"comparison", OperatorFlag::Comparison},
    {"quantization", OperatorFlag::Quantization},
    {"fused", OperatorFlag::Fused},
    {"optimizer", OperatorFlag::Optimizer},
    {"send", OperatorFlag::Send},
    {"reducing", OperatorFlag::Reducing},
    {"replicating", OperatorFlag::Replicating},
    {"from-root", OperatorFlag::FromRoot},
    {"to-root", OperatorFlag::ToRoot},
    {"batched", OperatorFlag::Batched},
    {"leading-bias", OperatorFlag::LeadingBias},
    {"grouped", OperatorFlag::Grouped},
    {"moves-rows", OperatorFlag::MovesRows},
});

std::string_view trimSpaces(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Removes the text up to and including the first @p separator, and returns it without the separator and spaces.
std::string_view takeField(std::string_view &text, char separator)
{
    const std::size_t end = std::min(text.find(separator), text.size());
    const std::string_view field = text.substr(0, end);
    text = trimSpaces(text.substr(std::min(end + 1, text.size())));
    return trimSpaces(field);
}

bool consumePrefix(std::string_view &text, std::string_view prefix)
{
    const bool isPresent = text.starts_with(prefix);
    text.remove_prefix(isPresent ? prefix.size() : 0);
    return isPresent;
}

template<typename Names>
auto parseEnumerator(const Names &names, std::string_view name)
{
    for (const auto &[candidate, enumerator] : names) {
        if (candidate == name)
            return enumerator;
    }
    throw std::invalid_argument("unknown category or flag '" + std::string(name) + "'");
}

void parseProperties(OperatorDefinition &definition, std::string_view text)
{
    definition.category = parseEnumerator(categoryNames, takeField(text, ' '));
    while (!text.empty()) {
        std::string_view word = takeField(text, ' ');
        if (consumePrefix(word, "family="))
            definition.family = word;
        else
            definition.flags |= static_cast<std::uint32_t>(parseEnumerator(flagNames, word));
    }
}

OperatorAlias parseAlias(std::string_view text, std::size_t operatorIndex)
{
    OperatorAlias alias{.operatorIndex = operatorIndex};
    alias.isInPlace = consumePrefix(text, "&");
    alias.isReversed = consumePrefix(text, "~");
    alias.isModuleClass = consumePrefix(text, "@");
    alias.isSuffix = alias.isModuleClass && consumePrefix(text, "*");
    alias.name = text;
    return alias;
}

OperatorParameter parseParameter(std::string_view text)
{
    OperatorParameter parameter;
    parameter.isVariadic = consumePrefix(text, "*");
    if (consumePrefix(text, "&"))
        parameter.access = ArgumentAccess::ReadWrite;
    else if (consumePrefix(text, "!"))
        parameter.access = ArgumentAccess::Write;
    std::string_view declaration = takeField(text, '=');
    parameter.defaultText = text;
    parameter.aliases = takeField(declaration, ':');
    parameter.type = declaration;
    parameter.name = takeField(parameter.aliases, '/');
    if (parameter.name.empty())
        throw std::invalid_argument("a parameter has no name");
    return parameter;
}

/// Removes the next parameter from @p list. Commas inside a list default do not separate parameters.
std::string_view takeParameter(std::string_view &list)
{
    const std::size_t open = list.find_first_of(",[");
    const bool hasList = open != std::string_view::npos && list[open] == '[';
    const std::size_t end = std::min(list.find(',', hasList ? list.find(']') : 0), list.size());
    const std::string_view parameter = list.substr(0, end);
    list = trimSpaces(list.substr(std::min(end + 1, list.size())));
    return parameter;
}

std::vector<OperatorSignature> parseSignatures(std::string_view text)
{
    std::vector<OperatorSignature> signatures;
    while (!text.empty()) {
        if (const std::size_t close = text.find(')'); close == std::string_view::npos || text.find('(') > close)
            throw std::invalid_argument("a signature has unbalanced parentheses");
        OperatorSignature &signature = signatures.emplace_back();
        signature.scope = takeField(text, '(');
        std::string_view list = takeField(text, ')');
        signature.parameters.reserve(static_cast<std::size_t>(std::ranges::count(list, ',')) + 1);
        bool isKeywordOnly = false;
        while (!list.empty()) {
            const std::string_view declaration = takeParameter(list);
            if (declaration != "*")
                signature.parameters.emplace_back(parseParameter(declaration)).isKeywordOnly = isKeywordOnly;
            isKeywordOnly = isKeywordOnly || declaration.starts_with('*');
        }
    }
    return signatures;
}

void parseOperatorLine(OperatorTable &table, std::string_view line)
{
    const std::size_t index = table.operators.size();
    OperatorDefinition &definition = table.operators.emplace_back();
    definition.name = definition.family = takeField(line, '|');
    parseProperties(definition, takeField(line, '|'));
    table.aliases.push_back({.name = definition.name, .operatorIndex = index});
    for (std::string_view aliases = takeField(line, '|'); !aliases.empty();)
        table.aliases.push_back(parseAlias(takeField(aliases, ' '), index));
    definition.signatures = parseSignatures(takeField(line, '|'));
    while (!line.empty()) {
        std::string_view name = takeField(line, ' ');
        const bool isAuxiliary = consumePrefix(name, "?");
        definition.outputs.push_back({name, isAuxiliary});
    }
}

} // namespace

OperatorTable parseOperatorTable(std::string_view text)
{
    OperatorTable table;
    for (int lineNumber = 1; !text.empty(); ++lineNumber) {
        std::string_view line = takeField(text, '\n');
        try {
            if (consumePrefix(line, "%keyword ")) {
                for (const std::string_view parameter = takeField(line, ' '); !line.empty();)
                    table.keywordAliases.emplace_back(takeField(line, ' '), parameter);
            } else if (!line.empty() && !line.starts_with('#')) {
                parseOperatorLine(table, line);
            }
        } catch (const std::invalid_argument &error) {
            throw std::invalid_argument("operators.txt, line " + std::to_string(lineNumber) + ": " + error.what());
        }
    }
    return table;
}

const OperatorTable &getOperatorTable()
{
    static const OperatorTable table = parseOperatorTable(getOperatorTableText());
    return table;
}

bool containsItem(std::string_view list, char separator, std::string_view item)
{
    while (!list.empty()) {
        if (takeField(list, separator) == item)
            return true;
    }
    return false;
}

} // namespace driftscope
