// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/FlowIndex.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

FlowIndex::FlowIndex(ComparisonPtr comparison, const TaskContext &task)
    : m_comparison(std::move(comparison))
{
    numberNodes();
    task.throwIfCancelled();
    m_incoming = indexEnds(&FlowEdge::to, &FlowEdge::from);
    m_outgoing = indexEnds(&FlowEdge::from, &FlowEdge::to);
}

void FlowIndex::numberNodes()
{
    const Alignment &alignment = *m_comparison->alignment;
    const std::vector<AlignedNodeId> &order = alignment.tree.topDown();
    const bool showsAll = alignment.mode() == DumpMode::Structure;
    m_places.resize(order.size());
    Table<AlignedNodeId, std::uint32_t> sizes(order.size(), 1);
    for (std::size_t index = order.size(); index-- > 0;) {
        const AlignedNodeId pair = order[index];
        const Node &node = alignment.getPrimaryNode(pair);
        m_places[pair].isWorthShowing
            |= showsAll || node.hasRecord || node.kind == NodeKind::Module || !alignment.pairs[pair].rows.empty();
        if (const AlignedNodeId parent = alignment.tree.parent(pair)) {
            sizes[parent] += sizes[pair];
            m_places[parent].isWorthShowing |= m_places[pair].isWorthShowing;
        }
    }
    std::uint32_t next = 0;
    for (const AlignedNodeId pair : order) {
        const AlignedNodeId parent = alignment.tree.parent(pair);
        if (parent && alignment.tree.positionInParent(pair) == 0)
            next = m_places[parent].first + 1;
        NodeLocation &location = m_places[pair];
        location.first = next;
        location.end = next += sizes[pair];
        m_hasBackwardPass |= !parent && location.isWorthShowing && isInBackwardPass(alignment, pair);
    }
}

FlowIndex::Adjacency FlowIndex::indexEnds(AlignedValueId FlowEdge::*here, AlignedValueId FlowEdge::*there) const
{
    const std::vector<FlowEdge> &flow = m_comparison->evaluation->flow;
    const auto getNumber = [this](AlignedValueId row) { return getFirst(m_comparison->alignment->rows[row].pair); };
    Adjacency adjacency{std::vector<std::uint32_t>(m_places.size() + 1), std::vector<End>(flow.size())};
    for (const FlowEdge &edge : flow)
        ++adjacency.starts[getNumber(edge.*here)];
    std::partial_sum(adjacency.starts.begin(), adjacency.starts.end(), adjacency.starts.begin());
    for (auto edge = static_cast<std::uint32_t>(flow.size()); edge-- > 0;)
        adjacency.ends[--adjacency.starts[getNumber(flow[edge].*here)]] = {getNumber(flow[edge].*there), edge};
    return adjacency;
}

const std::vector<ChildLink> &FlowIndex::linksWithin(AlignedNodeId parent) const
{
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_links.find(parent); known != m_links.end())
        return known->second;
    return m_links[parent] = liftLinks(parent);
}

std::vector<ChildLink> FlowIndex::liftLinks(AlignedNodeId parent) const
{
    const std::span<const AlignedNodeId> children = m_comparison->alignment->tree.children(parent);
    const std::vector<FlowEdge> &flow = m_comparison->evaluation->flow;
    const auto isInside = [&](std::uint32_t number) {
        return number >= getFirst(children.front()) && number < getEnd(children.back());
    };
    const auto childAround = [&](std::uint32_t number) {
        const auto child
            = std::ranges::upper_bound(children, number, {}, [this](AlignedNodeId pair) { return getEnd(pair); });
        return static_cast<std::uint32_t>(child - children.begin());
    };
    std::vector<ChildLink> links;
    for (std::uint32_t position = 0; position < children.size(); ++position) {
        const NodeLocation &location = m_places[children[position]];
        for (const End &end : m_incoming.within(location.first, location.end)) {
            if (end.other < location.first || end.other >= location.end)
                links.push_back(
                    {isInside(end.other) ? childAround(end.other) : ChildLink::outside, position, flow[end.edge]});
        }
        for (const End &end : m_outgoing.within(location.first, location.end)) {
            if (!isInside(end.other))
                links.push_back({position, ChildLink::outside, flow[end.edge]});
        }
    }
    mergeLinks(links);
    return links;
}

void FlowIndex::mergeLinks(std::vector<ChildLink> &links) const
{
    const auto getEnds = [](const ChildLink &link) { return std::pair(link.to, link.from); };
    const auto getError = [this](const ChildLink &link) {
        const RowEvaluation &row = m_comparison->evaluation->rows[link.edge.from];
        return std::pair(row.status >= Status::Inherited, std::isnan(row.error) ? -1 : row.error);
    };
    std::ranges::stable_sort(links, {}, getEnds);
    std::vector<ChildLink> merged;
    for (const ChildLink &link : links) {
        if (merged.empty() || getEnds(merged.back()) != getEnds(link)) {
            merged.push_back(link);
            continue;
        }
        const float confidence = std::max(merged.back().edge.confidence, link.edge.confidence);
        if (getError(link) > getError(merged.back()))
            merged.back() = link;
        merged.back().edge.confidence = confidence;
    }
    links = std::move(merged);
}

FlowTrace FlowIndex::trace(AlignedNodeId start, TraceDirection direction) const
{
    const Adjacency &adjacency = direction == TraceDirection::Upstream ? m_incoming : m_outgoing;
    std::vector<std::uint32_t> pending(getEnd(start) - getFirst(start));
    std::iota(pending.begin(), pending.end(), getFirst(start));
    FlowTrace trace;
    std::vector<std::uint32_t> &reached = trace.m_reachedBefore;
    reached.resize(m_places.size() + 1);
    while (!pending.empty()) {
        const std::uint32_t number = pending.back();
        pending.pop_back();
        if (std::exchange(reached[number + 1], 1) == 1)
            continue;
        for (const End &end : adjacency.within(number, number + 1))
            pending.push_back(end.other);
    }
    std::partial_sum(reached.begin(), reached.end(), reached.begin());
    return trace;
}

bool isInBackwardPass(const Alignment &alignment, AlignedNodeId pair)
{
    while (const AlignedNodeId parent = alignment.tree.parent(pair))
        pair = parent;
    return alignment.getPrimaryNode(pair).direction != Direction::Forward;
}

AlignedNodeId findCounterpartInOtherPass(const Alignment &alignment, AlignedNodeId pair)
{
    const Dump &dump = alignment.getPrimaryDump(pair);
    const Table<NodeId, AlignedNodeId> &getPair
        = alignment.pairs[pair].target ? alignment.pairOfTarget : alignment.pairOfBench;
    const NodeId node = alignment.getPrimaryNodeId(pair);
    if (const NodeId forward = dump.nodes[node].forward)
        return getPair[forward];
    for (const NodeId candidate : dump.nodes.ids()) {
        if (dump.nodes[candidate].forward == node && dump.nodes[candidate].direction == Direction::Backward)
            return getPair[candidate];
    }
    return {};
}

} // namespace driftscope
