// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/Experts.h"

#include "compare/distributed/Fingerprints.h"
#include "compare/distributed/merge/Schedule.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

/// "layers.0.mlp.experts.local_experts.3.fc1" is "layers.0.mlp", "layers.0.mlp.experts.local_experts", 3 and ".fc1".
struct ExpertPath
{
    std::string_view block;
    std::string_view container; ///< Empty for a path outside the experts.
    std::optional<int> number;
    std::string_view rest;
};

ExpertPath splitExpertPath(std::string_view path)
{
    ExpertPath parts;
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('.', start), path.size());
        const std::string_view segment = path.substr(start, end - start);
        if (segment == "experts" || segment == "local_experts") {
            parts.block = parts.container.empty() ? path.substr(0, std::max<std::size_t>(start, 1) - 1) : parts.block;
            parts.container = path.substr(0, end);
        } else if (!parts.container.empty()) {
            parts.number = segmentNumber(segment);
            parts.rest = path.substr(parts.number ? end : parts.container.size());
            break;
        }
        start = end + 1;
    }
    return parts;
}

/// The path of the module that a call belongs to. The forward hierarchy is the reliable one.
std::string_view getOwnerPath(const Dump &dump, NodeId node)
{
    return dump.getModulePath(
        dump.nodes[node].kind == NodeKind::Api && dump.nodes[node].forward ? dump.nodes[node].forward : node);
}

std::set<int> listExpertNumbers(const Dump &dump)
{
    std::set<int> numbers;
    for (const Node &node : dump.nodes) {
        if (const std::optional<int> number = splitExpertPath(dump.strings[node.path]).number)
            numbers.insert(*number);
    }
    return numbers;
}

std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> hashExpertParameters(const Dump &dump)
{
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> hashes;
    for (const ValueId id : dump.values.ids()) {
        const Value &value = dump.values[id];
        const std::string_view path = dump.strings[dump.nodes[value.node].path];
        // Biases and gains start equal in all experts.
        if (value.role == ValueRole::Parameter && dump.getShape(id).dimensions.size() > 1
            && !splitExpertPath(path).container.empty())
            hashes.try_emplace({path, dump.strings[value.slot]}, fingerprintHash(dump, id));
    }
    return hashes;
}

} // namespace

bool haveDifferentExperts(const std::vector<DumpPtr> &ranks)
{
    if (ranks.size() < 2)
        return false;
    // An expert that gets no token is not called, so replicas need not record the same ones.
    const auto first = hashExpertParameters(*ranks[0]);
    const auto second = hashExpertParameters(*ranks[1]);
    return !first.empty() && std::ranges::none_of(first, [&](const auto &entry) {
        const auto other = second.find(entry.first);
        return other != second.end() && other->second == entry.second;
    });
}

std::int64_t measureFirstExpert(const Dump &dump)
{
    for (const Value &value : dump.values) {
        if (value.role == ValueRole::Parameter && splitExpertPath(dump.strings[dump.nodes[value.node].path]).number)
            return dump.shapes[value.shape].elementCount;
    }
    return 0;
}

bool isInsideExpert(const Dump &dump, NodeId node)
{
    return splitExpertPath(getOwnerPath(dump, node)).number.has_value();
}

void renumberExperts(std::vector<DumpPtr> &ranks)
{
    std::set<int> numbers;
    bool overlaps = false;
    for (const DumpPtr &rank : ranks) {
        for (const int number : listExpertNumbers(*rank))
            overlaps |= !numbers.insert(number).second;
    }
    for (std::size_t rank = 1; overlaps && rank < ranks.size(); ++rank) {
        const Dump &original = *ranks[rank];
        auto copy = std::make_shared<Dump>(original);
        const auto offset = static_cast<std::int64_t>(rank) * (std::int64_t{*numbers.rbegin()} + 1);
        for (Node &node : copy->nodes) {
            if (const ExpertPath path = splitExpertPath(original.strings[node.path]); path.number)
                node.path = copy->strings.intern(std::string(path.container)
                                                     .append(".")
                                                     .append(std::to_string(*path.number + offset))
                                                     .append(path.rest));
        }
        ranks[rank] = std::move(copy);
    }
}

void dropDispatchRecords(std::vector<DumpPtr> &ranks)
{
    for (DumpPtr &rank : ranks) {
        const Dump &original = *rank;
        std::set<std::string_view> blocks;
        for (const Node &node : original.nodes) {
            if (const ExpertPath path = splitExpertPath(original.strings[node.path]); !path.container.empty())
                blocks.insert(path.block);
        }
        auto copy = std::make_shared<Dump>(original);
        copy->values.clear();
        for (const NodeId id : original.nodes.ids()) {
            Node &node = copy->nodes[id];
            const std::string_view owner = getOwnerPath(original, id);
            const ExpertPath path = splitExpertPath(owner);
            const bool isDropped = node.direction != Direction::Gradient
                && (path.container.empty() ? node.kind == NodeKind::Api && !owner.empty() && blocks.contains(owner)
                                           : !path.number);
            node.values = {static_cast<std::uint32_t>(copy->values.size()), 0};
            for (const ValueId value : original.nodes[id].values) {
                if (isDropped && original.values[value].role != ValueRole::Parameter)
                    continue;
                copy->values.add(original.values[value]);
                ++node.values.count;
            }
            node.hasRecord = node.hasRecord && !(isDropped && node.values.empty());
        }
        rank = std::move(copy);
    }
}

} // namespace driftscope
