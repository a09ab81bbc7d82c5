// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/Hierarchy.h"

#include "base/Parallel.h"
#include "importers/hierarchy/NodeName.h"
#include "importers/hierarchy/Passes.h"

#include <algorithm>

namespace driftscope {
namespace {

void warnAboutHierarchy(Dump &dump, TranslatableMessage message)
{
    dump.diagnostics.push_back({Severity::Warning, dump.sources.front().file, std::move(message)});
}

/// Adds a node for each name without a record, and takes the parents as the collector gave them.
void applyLinks(HierarchyBuildState &draft, const std::vector<ParentLink> &links)
{
    Dump &dump = draft.dump;
    Table<StringId, NodeId> byName(dump.strings.size());
    std::vector<NodeId> duplicates;
    for (const NodeId node : dump.nodes.ids()) {
        if (NodeId &first = byName[dump.nodes[node].name])
            duplicates.push_back(node);
        else
            first = node;
    }

    draft.nodes.resize(dump.nodes.size());
    std::uint32_t mentions = 0;
    const auto mention = [&](StringId name) {
        NodeId &node = byName[name];
        if (!node) {
            node = dump.nodes.add({.name = name});
            draft.nodes.emplace_back();
        }
        if (draft.nodes[node].mention == 0)
            draft.nodes[node].mention = ++mentions;
        return node;
    };
    for (const ParentLink &link : links) {
        const NodeId parent = link.parent ? mention(link.parent) : NodeId();
        const NodeId node = mention(link.node);
        if (std::exchange(draft.nodes[node].hasEntry, true))
            continue;
        draft.nodes[node].parent = parent;
        dump.nodes[node].microStep = link.microStep.value_or(0);
        draft.hasMicroSteps = draft.hasMicroSteps || link.microStep;
    }

    for (const NodeId node : duplicates) {
        const HierarchyBuildNode &first = draft.nodes[byName[dump.nodes[node].name]];
        draft.nodes[node] = {.parent = first.parent, .hasEntry = first.hasEntry};
    }
    if (!duplicates.empty()) {
        warnAboutHierarchy(dump,
                           TranslatableMessage::tr(
                               "Records that repeat an earlier name were kept as separate calls: %1, starting with %2.")
                               .arg(duplicates.size())
                               .arg(dump.getName(duplicates.front())));
    }
}

/// A saved value's gradient is "<name>_grad", but only if <name> was saved too.
void recogniseSavedGradient(NodeName &parts, const StringPool &knownStems)
{
    constexpr std::string_view suffix = "_grad";
    if (parts.kind != NodeKind::Saved || !parts.stem.ends_with(suffix))
        return;
    if (const std::string_view stem = parts.stem.substr(0, parts.stem.size() - suffix.size()); knownStems.find(stem)) {
        parts.stem = stem;
        parts.direction = Direction::Backward;
    }
}

/// Sets what each name says by itself. Returns for each node an earlier one with the same stem, if one is near.
Table<NodeId, NodeId> parseNames(HierarchyBuildState &draft, const Table<StringId, StackId> &stackByName,
                                 const TaskContext &task)
{
    Dump &dump = draft.dump;
    Table<NodeId, NodeId> earlierCalls(dump.nodes.size());
    const std::size_t sliceSize = std::max<std::size_t>(8192, dump.nodes.size() / 32);
    parallelForSlices(dump.nodes.size(), sliceSize, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        tsl::robin_map<std::string_view, NodeId> firstCalls;
        for (std::size_t index = first; index < last; ++index) {
            const NodeId id(index);
            Node &node = dump.nodes[id];
            const NodeName parts = parseNodeName(dump.getName(id));
            node.kind = parts.kind == NodeKind::Group && node.hasRecord ? NodeKind::Api : parts.kind;
            node.direction = parts.direction;
            node.call = parts.call.value_or(0);
            if (node.name.index() < stackByName.size())
                node.stack = stackByName[node.name];
            draft.nodes[id].hasCallNumber = parts.call.has_value();
            if (node.kind == NodeKind::Saved)
                continue;
            const auto [entry, isNew] = firstCalls.try_emplace(parts.stem, id);
            if (!isNew && dump.nodes[entry->second].kind == node.kind)
                earlierCalls[id] = entry->second;
        }
    });
    return earlierCalls;
}

void describeNodes(HierarchyBuildState &draft, const Table<StringId, StackId> &stackByName, const TaskContext &task)
{
    Dump &dump = draft.dump;
    const Table<NodeId, NodeId> earlierCalls = parseNames(draft, stackByName, task);
    const auto intern = [&](std::string_view part) { return part.empty() ? StringId() : dump.strings.intern(part); };
    const auto copyCallee = [&](NodeId from, NodeId to) {
        dump.nodes[to].prefix = dump.nodes[from].prefix;
        dump.nodes[to].path = dump.nodes[from].path;
        dump.nodes[to].operation = dump.nodes[from].operation;
        draft.nodes[to].callee = draft.nodes[from].callee;
    };
    StringPool stems;
    Table<CalleeId, NodeId> firstCalls;
    std::string name; // A copy, since interning moves the pool's text.
    for (const NodeId id : dump.nodes.ids()) {
        if (earlierCalls[id]) {
            copyCallee(earlierCalls[id], id);
            continue;
        }
        task.throwIfCancelled();
        Node &node = dump.nodes[id];
        name = dump.getName(id);
        NodeName parts = parseNodeName(name);
        recogniseSavedGradient(parts, stems);
        node.direction = parts.direction;
        const CalleeId callee(stems.intern(parts.stem).index());
        if (callee.index() == firstCalls.size()) {
            firstCalls.add(id);
        } else if (dump.nodes[firstCalls[callee]].kind == node.kind && node.kind != NodeKind::Saved) {
            copyCallee(firstCalls[callee], id);
            continue;
        }
        node.prefix = intern(parts.prefix);
        node.path = intern(parts.path);
        node.operation = intern(parts.operation);
        draft.nodes[id].callee = callee;
    }
    draft.calleeCount = firstCalls.size();
}

bool hasUnnumberedGradients(const HierarchyBuildState &draft)
{
    for (const NodeId node : draft.nodes.ids()) {
        if (draft.dump.nodes[node].direction == Direction::Gradient)
            return !draft.nodes[node].hasCallNumber;
    }
    return false;
}

} // namespace

void buildHierarchy(Dump &dump, const HierarchyEvidence &evidence, const TaskContext &task)
{
    HierarchyBuildState draft{dump};
    applyLinks(draft, evidence.links);
    task.throwIfCancelled();
    describeNodes(draft, evidence.stackByName, task);
    const std::size_t strays = inferMissingParents(draft);
    sortIntoExecutionOrder(draft);
    task.throwIfCancelled();
    linkByCallNumber(draft);
    task.throwIfCancelled();
    findRecomputation(draft);
    task.throwIfCancelled();
    if (evidence.isOldRelease || hasUnnumberedGradients(draft))
        relinkSeparatelyCounted(draft);
    linkGradients(draft);
    mirrorForwardHierarchy(draft);
    task.throwIfCancelled();
    dump.tree = draft.tree();
    numberMicroSteps(draft);
    for (Node &node : dump.nodes) {
        if (node.forward)
            node.stack = dump.nodes[node.forward].stack;
    }

    if (strays > 0 && !evidence.links.empty()) {
        warnAboutHierarchy(
            dump,
            TranslatableMessage::tr("Calls that construct.json does not list were placed by name and order: %1.")
                .arg(strays));
    }
    if (draft.brokenLoops > 0) {
        warnAboutHierarchy(
            dump, TranslatableMessage::tr("Parent cycles in construct.json were removed: %1.").arg(draft.brokenLoops));
    }
}

} // namespace driftscope
