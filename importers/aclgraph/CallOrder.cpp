// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/aclgraph/CallOrder.h"

#include "importers/DirectoryNames.h"
#include "importers/hierarchy/NodeName.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace driftscope {
namespace {

using CallDependencies = std::vector<std::vector<std::size_t>>;

/// For each call, those that produced its inputs.
CallDependencies findProducingCalls(const Dump &dump, const std::vector<NodeName> &names)
{
    constexpr std::size_t maxProducerCount = 8; // More belong to a constant, which says nothing about the order.
    std::unordered_map<StringId, std::vector<std::size_t>> producers;
    for (const Node &node : dump.nodes) {
        std::unordered_map<StringId, bool> isInput;
        for (const ValueId id : node.values) {
            const Value &value = dump.values[id];
            if (value.checksum && isInput.emplace(value.checksum, !isProduced(value.role)).second
                && isProduced(value.role))
                producers[value.checksum].push_back(value.node.index());
        }
    }
    CallDependencies dependencies(dump.nodes.size());
    for (const Value &value : dump.values) {
        const auto found = producers.find(value.checksum);
        if (isProduced(value.role) || found == producers.end() || found->second.size() > maxProducerCount)
            continue;
        const NodeName &consumer = names[value.node.index()];
        for (const std::size_t producer : found->second) {
            // A module may return what a call inside it has read.
            const bool mayEnclose = names[producer].kind == NodeKind::Module
                && (consumer.kind != NodeKind::Module || names[producer].path == "__root__"
                    || consumer.path.starts_with(std::string(names[producer].path) + '.'));
            if (!mayEnclose)
                dependencies[value.node.index()].push_back(producer);
        }
    }
    return dependencies;
}

/// Makes each module depend on the same call of its submodules, in the order of @p order.
void addSubmodules(const std::vector<NodeName> &names, const std::vector<std::size_t> &order,
                   CallDependencies &dependencies)
{
    std::map<std::pair<std::string_view, std::optional<std::int32_t>>, std::size_t> modules;
    for (const std::size_t index : order) {
        if (names[index].kind == NodeKind::Module)
            modules.try_emplace({names[index].path, names[index].call}, index);
    }
    for (const std::size_t index : order) {
        for (std::string_view path = names[index].path; path.contains('.');) {
            path = path.substr(0, path.rfind('.'));
            if (const auto parent = modules.find({path, names[index].call}); parent != modules.end()) {
                dependencies[parent->second].push_back(index);
                break;
            }
        }
    }
}

bool agreeWithDataFlow(const std::vector<std::int64_t> &times, const CallDependencies &dependencies)
{
    std::size_t forwardCount = 0;
    std::size_t backwardCount = 0;
    for (std::size_t call = 0; call < times.size(); ++call) {
        const auto earliest
            = std::ranges::min_element(dependencies[call], {}, [&](std::size_t producer) { return times[producer]; });
        if (earliest != dependencies[call].end()) {
            forwardCount += times[*earliest] < times[call] ? 1 : 0;
            backwardCount += times[*earliest] > times[call] ? 1 : 0;
        }
    }
    constexpr std::size_t minRatio = 20;
    return backwardCount * minRatio <= forwardCount;
}

} // namespace

bool sortCallsByTime(Dump &dump, std::vector<std::int64_t> finishTimes)
{
    std::vector<NodeName> names;
    std::vector<std::string> keys;
    for (const NodeId node : dump.nodes.ids()) {
        const NodeName &name = names.emplace_back(parseNodeName(dump.getName(node)));
        // '~' sorts a module after its submodules.
        keys.push_back(name.path == "__root__" ? "~~" : padNumbers(name.path.empty() ? name.stem : name.path) + '~');
    }
    CallDependencies dependencies = findProducingCalls(dump, names);
    const bool areTimesUsable = agreeWithDataFlow(finishTimes, dependencies);
    if (!areTimesUsable)
        std::ranges::fill(finishTimes, 0);
    std::vector<std::size_t> order(names.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {},
                      [&](std::size_t call) { return std::tie(finishTimes[call], names[call].call, keys[call]); });
    addSubmodules(names, order, dependencies);

    // A depth-first search emits each call after those with the same time that it depends on.
    Table<NodeId, Node> sorted;
    std::vector<bool> isVisited(names.size());
    std::vector<std::pair<std::size_t, std::size_t>> stack; // A call, and the index of its next dependency.
    for (const std::size_t root : order) {
        if (!isVisited[root])
            stack.emplace_back(root, 0);
        while (!stack.empty()) {
            const auto [call, next] = stack.back();
            isVisited[call] = true;
            if (next == dependencies[call].size()) {
                sorted.add(dump.nodes[NodeId(call)]);
                stack.pop_back();
                continue;
            }
            ++stack.back().second;
            if (const std::size_t other = dependencies[call][next];
                !isVisited[other] && finishTimes[other] == finishTimes[call])
                stack.emplace_back(other, 0);
        }
    }
    dump.nodes = std::move(sorted);
    for (const NodeId node : dump.nodes.ids()) {
        for (const ValueId value : dump.nodes[node].values)
            dump.values[value].node = node;
    }
    return areTimesUsable;
}

} // namespace driftscope
