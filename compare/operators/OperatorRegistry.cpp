// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorRegistry.h"

#include "compare/operators/OperatorNames.h"
#include "compare/operators/OperatorTable.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <string>

namespace driftscope {
namespace {

struct AliasIndex
{
    tsl::robin_map<std::string_view, const OperatorAlias *> functions;
    tsl::robin_map<std::string_view, const OperatorAlias *> moduleClasses;
    std::vector<const OperatorAlias *> moduleSuffixes;
};

const AliasIndex &getAliasIndex()
{
    static const AliasIndex index = [] {
        AliasIndex result;
        const std::vector<OperatorAlias> &aliases = getOperatorTable().aliases;
        result.functions.reserve(aliases.size());
        for (const OperatorAlias &alias : aliases) {
            if (alias.isSuffix)
                result.moduleSuffixes.push_back(&alias);
            else
                (alias.isModuleClass ? result.moduleClasses : result.functions).emplace(alias.name, &alias);
        }
        return result;
    }();
    return index;
}

const OperatorAlias *findFunctionAlias(std::string_view name)
{
    const auto &functions = getAliasIndex().functions;
    const auto entry = functions.find(name);
    return entry == functions.end() ? nullptr : entry->second;
}

/// MindSpore primitives and kernel types spell names in camel case: "BatchMatMul" is `batch_matmul`.
const OperatorAlias *findCamelCaseAlias(std::string_view name)
{
    static const auto aliases = [] {
        tsl::robin_map<std::string, const OperatorAlias *> result;
        for (const OperatorAlias &alias : getOperatorTable().aliases) {
            if (!alias.isModuleClass && !alias.name.ends_with('_'))
                result.emplace(foldOperatorName(alias.name), &alias);
        }
        return result;
    }();
    const auto entry = aliases.find(foldOperatorName(name));
    return entry == aliases.end() ? nullptr : entry->second;
}

const OperatorAlias *findModuleAlias(std::string_view className)
{
    const AliasIndex &index = getAliasIndex();
    if (const auto entry = index.moduleClasses.find(className); entry != index.moduleClasses.end())
        return entry->second;
    const auto suffix = std::ranges::find_if(
        index.moduleSuffixes, [&](const OperatorAlias *alias) { return className.ends_with(alias->name); });
    return suffix == index.moduleSuffixes.end() ? nullptr : *suffix;
}

/// A view of @p prefix with static lifetime; empty for a prefix that selects no overloads.
std::string_view internPrefix(std::string_view prefix)
{
    static constexpr auto prefixes = std::to_array<std::string_view>(
        {"Functional", "Torch", "Tensor", "VF", "Aten", "NPU", "MindSpeed", "Distributed", "Ops", "Primitive"});
    if (prefix.starts_with("Mint")) // mindspore.mint has PyTorch's signatures.
        prefix = prefix == "Mint" ? "Torch" : prefix.substr(4);
    const auto *const entry = std::ranges::find(prefixes, prefix);
    return entry == prefixes.end() ? std::string_view() : *entry;
}

/// Looks up @p name for one prefix, then for all, then without leading underscores.
const OperatorAlias *findPrefixedAlias(std::string_view prefix, std::string_view name)
{
    const std::string_view publicName = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    if (prefix == "Distributed")
        return findFunctionAlias("dist_" + std::string(publicName));
    if (const OperatorAlias *alias = findFunctionAlias(std::string(prefix).append(".").append(name)))
        return alias;
    if (const OperatorAlias *alias = findFunctionAlias(name))
        return alias;
    return !name.empty() && name.front() >= 'A' && name.front() <= 'Z' ? findCamelCaseAlias(name)
                                                                       : findFunctionAlias(publicName);
}

/// Removes the parts of an API name that do not identify the operator, and sets the call form in @p resolved.
const OperatorAlias *findApiAlias(ResolvedOperator &resolved, std::string_view operation)
{
    const std::string_view prefix = resolved.prefix;
    if (prefix == "Aten") // The overload is the last segment.
        operation = operation.substr(0, operation.find('.'));
    else if (prefix == "Primitive" || prefix == "NPU" || prefix == "MindSpeed") // An attribute or module is the first.
        operation.remove_prefix(operation.rfind('.') + 1);
    std::string flatName(operation);
    std::ranges::replace(flatName, '.', '_');

    std::string_view name = flatName;
    constexpr std::string_view foreachPrefix = "_foreach_";
    resolved.isForeach = name.starts_with(foreachPrefix);
    name.remove_prefix(resolved.isForeach ? foreachPrefix.size() : 0);
    if (const OperatorAlias *alias = findPrefixedAlias(prefix, name))
        return alias;

    if (constexpr std::string_view inPlacePrefix = "Inplace"; name.starts_with(inPlacePrefix)) {
        resolved.isInPlace = true;
        name.remove_prefix(inPlacePrefix.size());
    } else if (name.ends_with('_') && !name.ends_with("__")) {
        resolved.isInPlace = true;
        name.remove_suffix(1);
    }
    for (const std::string_view suffix : {"Ext", "_ext", "_ex"}) // MindSpore's PyTorch-compatible variants.
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    return findPrefixedAlias(prefix, name);
}

ResolvedOperator resolveName(std::string_view prefix, std::string_view operation, bool isModule)
{
    ResolvedOperator resolved{.prefix = internPrefix(prefix), .isModule = isModule};
    const OperatorAlias *alias = isModule ? findModuleAlias(operation) : findApiAlias(resolved, operation);
    if (alias == nullptr)
        return resolved;
    resolved.definition = &getOperatorTable().operators[alias->operatorIndex];
    resolved.spelling = alias->name.substr(alias->name.rfind('.') + 1);
    resolved.isInPlace = resolved.isInPlace || alias->isInPlace;
    resolved.isReversed = alias->isReversed;
    resolved.isGenericModule = alias->isSuffix;
    return resolved;
}

/// msprobe 26.2 records both `torch.norm` and `torch.linalg.norm` as "Torch.norm", and their matrix norms differ.
bool isLinalgNorm(const Dump &dump, NodeId node)
{
    const Node &call = dump.nodes[node];
    if (dump.strings[call.operation] != "norm" || dump.strings[call.prefix] != "Torch")
        return false;
    for (const ValueId value : dump.nodes[call.forward ? call.forward : node].values) {
        if (dump.values[value].role == ValueRole::Keyword && dump.strings[dump.values[value].slot] == "ord")
            return true;
    }
    const FrameId caller = dump.findUserFrame(node);
    return caller && dump.strings[dump.frames[caller].code].contains("linalg.norm(");
}

} // namespace

ResolvedOperator resolveOperator(std::string_view prefix, std::string_view operation)
{
    return resolveName(prefix, operation, prefix == "Module" || prefix == "Cell");
}

ResolvedOperator resolveOperator(const Dump &dump, NodeId node)
{
    const Node &call = dump.nodes[node];
    if (call.kind == NodeKind::Saved)
        return {};
    const std::string_view prefix = dump.strings[call.prefix];
    if (isLinalgNorm(dump, node))
        return resolveName(prefix, "linalg.norm", false);
    const bool isOps = dump.framework == Framework::MindSpore && prefix == "Functional";
    return resolveName(isOps ? "Ops" : prefix, dump.strings[call.operation], call.kind != NodeKind::Api);
}

const OperatorDefinition *findOperator(std::string_view name)
{
    const OperatorAlias *alias = findFunctionAlias(name);
    const OperatorDefinition *definition
        = alias == nullptr ? nullptr : &getOperatorTable().operators[alias->operatorIndex];
    return definition != nullptr && definition->name == name ? definition : nullptr;
}

NodeOperators::NodeOperators(const Dump &dump)
    : m_indices(dump.nodes.size())
{
    // Keyed by prefix and operation. One map for each NodeKind, and the last for isLinalgNorm().
    using IndexByName = tsl::robin_pg_map<std::uint64_t, std::uint32_t, std::hash<std::uint64_t>, std::equal_to<>>;
    std::array<IndexByName, 5> indexByName;
    const StringId norm = dump.strings.find("norm");
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        const std::uint64_t key = std::uint64_t(node.prefix.index()) << 32U | node.operation.index();
        IndexByName &indices = node.operation == norm && isLinalgNorm(dump, id)
            ? indexByName.back()
            : indexByName.at(static_cast<std::size_t>(node.kind));
        const auto [entry, isNew] = indices.try_emplace(key, static_cast<std::uint32_t>(m_operators.size()));
        if (isNew)
            m_operators.push_back(resolveOperator(dump, id));
        m_indices[id] = entry->second;
    }
}

} // namespace driftscope
