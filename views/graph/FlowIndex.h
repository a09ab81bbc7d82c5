// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"

#include <mutex>
#include <unordered_map>

namespace driftscope {

/// Data flow between two children of one module, however deep inside them it starts and ends.
struct ChildLink
{
    static constexpr std::uint32_t outside = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t from = outside; ///< A position in the parent, or outside it.
    std::uint32_t to = outside;
    FlowEdge edge; ///< Of all that take this way, the one that carries the most error, with the best confidence.
};

enum class TraceDirection : std::uint8_t { Upstream, Downstream };

/// The nodes that a trace reached.
class FlowTrace
{
public:
    /// Whether any node in the given stretch of FlowIndex's order was reached.
    bool touches(std::uint32_t first, std::uint32_t last) const
    {
        return m_reachedBefore[last] > m_reachedBefore[first];
    }

private:
    friend class FlowIndex;
    std::vector<std::uint32_t> m_reachedBefore;
};

/// A comparison's data flow, arranged by module. Any thread may use it.
class FlowIndex
{
public:
    explicit FlowIndex(ComparisonPtr comparison, const TaskContext &task = {});

    const Comparison &comparison() const { return *m_comparison; }
    /// Nodes are numbered depth first, so a node and all inside it are [getFirst, getEnd).
    std::uint32_t getFirst(AlignedNodeId pair) const { return m_places[pair].first; }
    std::uint32_t getEnd(AlignedNodeId pair) const { return m_places[pair].end; }
    /// False for an API call that only the hierarchy mentions, such as a reshape.
    bool isWorthShowing(AlignedNodeId pair) const { return m_places[pair].isWorthShowing; }
    bool hasBackwardPass() const { return m_hasBackwardPass; }

    /// Ordered by `to` and `from`. The id "none" stands for the top level.
    const std::vector<ChildLink> &linksWithin(AlignedNodeId parent) const;
    /// Sorts @p links and merges those with the same ends.
    void mergeLinks(std::vector<ChildLink> &links) const;
    FlowTrace trace(AlignedNodeId start, TraceDirection direction) const;

private:
    struct NodeLocation
    {
        std::uint32_t first = 0;
        std::uint32_t end = 0;
        bool isWorthShowing = false;
    };

    /// An edge as one of its ends sees it.
    struct End
    {
        std::uint32_t other = 0;
        std::uint32_t edge = 0;
    };

    /// The ends at each numbered node.
    struct Adjacency
    {
        std::vector<std::uint32_t> starts;
        std::vector<End> ends;

        std::span<const End> within(std::uint32_t first, std::uint32_t last) const
        {
            return std::span(ends).subspan(starts[first], starts[last] - starts[first]);
        }
    };

    void numberNodes();
    Adjacency indexEnds(AlignedValueId FlowEdge::*here, AlignedValueId FlowEdge::*there) const;
    std::vector<ChildLink> liftLinks(AlignedNodeId parent) const;

    ComparisonPtr m_comparison;
    Table<AlignedNodeId, NodeLocation> m_places;
    Adjacency m_incoming;
    Adjacency m_outgoing;
    bool m_hasBackwardPass = false;
    mutable std::mutex m_mutex;
    mutable std::unordered_map<AlignedNodeId, std::vector<ChildLink>> m_links;
};

/// Whether the top-level node around @p pair belongs to the backward pass, as a recomputed forward call's does.
bool isInBackwardPass(const Alignment &alignment, AlignedNodeId pair);
/// The backward node of a forward call or the other way round, if the run has one.
AlignedNodeId findCounterpartInOtherPass(const Alignment &alignment, AlignedNodeId pair);

} // namespace driftscope
