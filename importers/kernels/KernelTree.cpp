// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/kernels/KernelTree.h"

#include "importers/kernels/Scopes.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace driftscope {
namespace {

using GroupId = Id<struct GroupTag>;

struct KernelCall
{
    Node node;
    std::vector<const KernelTensor *> tensors;
    GroupId group;
    bool isPlaced = false;
};

struct KernelGroup
{
    Node node;
    GroupId parent;
    std::size_t depth = 0;
    std::size_t lastCall = 0;
    NodeId id;
};

/// Each tensor has its own timestamp, so only a slot that comes again shows that an operator ran again.
std::vector<KernelCall> gatherCalls(const std::vector<KernelTensor> &tensors, const TaskContext &task)
{
    struct OpenCall
    {
        std::size_t index = 0;
        std::int32_t count = 0;
        std::set<std::pair<ValueRole, StringId>> filled;
    };
    std::vector<KernelCall> calls;
    std::unordered_map<StringId, OpenCall> open;
    for (const KernelTensor &tensor : tensors) {
        task.throwIfCancelled();
        OpenCall &call = open[tensor.operatorName];
        const std::pair slot(tensor.value.role, tensor.value.slot);
        if (call.count == 0 || !call.filled.insert(slot).second) {
            call = {calls.size(), call.count + 1, {slot}};
            calls.push_back({{.name = tensor.operatorName,
                              .operation = tensor.type,
                              .call = call.count - 1,
                              .source = tensor.value.source,
                              .hasRecord = true}});
        }
        calls[call.index].tensors.push_back(&tensor);
    }
    return calls;
}

class KernelTreeBuilder
{
public:
    explicit KernelTreeBuilder(Dump &dump)
        : m_dump(dump)
    {
    }

    void place(KernelCall &call)
    {
        const std::string name(m_dump.strings[call.node.name]);
        const ScopedName parts = parseScopedName(name);
        call.node.prefix = m_dump.strings.intern("Primitive");
        call.node.direction = parts.isGradient ? Direction::Backward : Direction::Forward;
        call.node.isRecomputed = parts.isRecomputed;
        if (call.node.call > 0)
            call.node.name = m_dump.strings.intern(name + '.' + std::to_string(call.node.call));
        call.node.kind = isParameter(call) ? NodeKind::Saved : NodeKind::Api;
        call.isPlaced = parts.isPlaced || isParameter(call);
        for (const Scope &scope : parts.scopes)
            call.group = selectGroup(call.group, scope, call.node.direction);
    }

    /// An operator without a scope goes into the innermost group that holds both of its neighbours.
    void placeBetweenNeighbours(std::vector<KernelCall> &calls) const
    {
        const auto isPlaced = [](const KernelCall &call) { return call.isPlaced; };
        auto next = std::ranges::find_if(calls, isPlaced);
        while (next != calls.end()) {
            const auto previous = next;
            next = std::find_if(previous + 1, calls.end(), isPlaced);
            if (next == previous + 1 || next == calls.end())
                continue;
            const GroupId group = commonGroup(previous->group, next->group);
            for (auto call = previous + 1; call != next; ++call) {
                call->group = group;
                call->node.direction = group ? m_groups[group].node.direction : call->node.direction;
            }
        }
    }

    void emitNodes(std::vector<KernelCall> &calls, const TaskContext &task)
    {
        for (std::size_t index = 0; index < calls.size(); ++index) {
            for (GroupId group = calls[index].group; group; group = m_groups[group].parent)
                m_groups[group].lastCall = index;
        }
        std::vector<GroupId> owners;
        for (std::size_t index = 0; index < calls.size(); ++index) {
            task.throwIfCancelled();
            emitCall(calls[index]);
            owners.push_back(calls[index].group);
            for (GroupId group = calls[index].group; group && m_groups[group].lastCall == index;
                 group = m_groups[group].parent) {
                m_groups[group].id = m_dump.nodes.add(m_groups[group].node);
                owners.push_back(m_groups[group].parent);
            }
        }
        Table<NodeId, NodeId> parents;
        std::vector<NodeId> order;
        order.reserve(owners.size());
        for (const GroupId owner : owners)
            order.push_back(parents.add(owner ? m_groups[owner].id : NodeId()));
        m_dump.tree = {std::move(parents), order};
    }

private:
    /// The collector saves each weight once more, after the step.
    bool isParameter(const KernelCall &call) const { return m_dump.strings[call.node.operation] == "Parameter"; }

    GroupId selectGroup(GroupId parent, const Scope &scope, Direction direction)
    {
        StringPool &strings = m_dump.strings;
        const auto [known, isNew] = m_groupIds.try_emplace(
            {parent, direction, strings.intern(scope.attribute), strings.intern(scope.className)}, m_groups.size());
        if (!isNew)
            return known->second;

        std::string name(direction == Direction::Backward ? "Gradients" : "Default");
        std::string path;
        if (parent) {
            name = strings[m_groups[parent].node.name];
            path = std::string(strings[m_groups[parent].node.path]) + '.';
        }
        name.append(1, '/').append(scope.attribute).append(1, '-').append(scope.className);
        const Node node{.name = strings.intern(name),
                        .path = strings.intern(path.append(scope.attribute)),
                        .operation = strings.intern(scope.className),
                        .kind = NodeKind::Group,
                        .direction = direction};
        return m_groups.add({node, parent, parent ? m_groups[parent].depth + 1 : 0});
    }

    GroupId commonGroup(GroupId left, GroupId right) const
    {
        while (left && right && left != right) {
            GroupId &deeper = m_groups[left].depth > m_groups[right].depth ? left : right;
            deeper = m_groups[deeper].parent;
        }
        return left == right ? left : GroupId();
    }

    void emitCall(KernelCall &call)
    {
        const auto rank = [&](const KernelTensor *tensor) {
            const std::string_view slot = m_dump.strings[tensor->value.slot];
            return std::tuple(tensor->value.role, slot.size(), slot);
        };
        std::ranges::sort(call.tensors, [&](const KernelTensor *left, const KernelTensor *right) {
            return rank(left) < rank(right);
        });
        call.node.values
            = {static_cast<std::uint32_t>(m_dump.values.size()), static_cast<std::uint32_t>(call.tensors.size())};
        const NodeId node = m_dump.nodes.add(call.node);
        for (const KernelTensor *tensor : call.tensors)
            m_dump.values.emplace_back(tensor->value).node = node;
    }

    Dump &m_dump;
    Table<GroupId, KernelGroup> m_groups;
    std::map<std::tuple<GroupId, Direction, StringId, StringId>, GroupId> m_groupIds;
};

} // namespace

void buildKernelTree(Dump &dump, std::vector<KernelTensor> tensors, const TaskContext &task)
{
    std::ranges::stable_sort(
        tensors, [](const KernelTensor &left, const KernelTensor &right) { return left.timestamp < right.timestamp; });
    std::vector<KernelCall> calls = gatherCalls(tensors, task);
    KernelTreeBuilder builder(dump);
    for (KernelCall &call : calls) {
        task.throwIfCancelled();
        builder.place(call);
    }
    builder.placeBetweenNeighbours(calls);
    dump.values.reserve(tensors.size());
    builder.emitNodes(calls, task);
}

} // namespace driftscope
