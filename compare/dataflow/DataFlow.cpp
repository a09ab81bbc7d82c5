// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/dataflow/DataFlow.h"

#include "base/Hash.h"
#include "base/Parallel.h"
#include "base/ParallelIds.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace driftscope {
namespace {

/// Follows one side's values through the rows in execution order.
class FlowTracer
{
public:
    FlowTracer(const Alignment &alignment, const Dump &dump, NodeId AlignedNode::*node, ValueId AlignedValue::*value)
        : m_alignment(alignment)
        , m_dump(dump)
        , m_node(node)
        , m_value(value)
        , m_flow{NodeTraits(dump), Table<AlignedValueId, Provenance>(alignment.rows.size()),
                 Table<AlignedNodeId, bool>(alignment.pairs.size())}
        , m_fingerprints(alignment.rows.size())
        , m_previousAlike(alignment.rows.size())
    {
    }

    SideFlow trace(const TaskContext &task) &&
    {
        parallelInvoke({[&] { markContainers(); }, [&] { computeFingerprints(task); }});
        for (const AlignedNodeId pair : m_alignment.pairs.ids()) {
            task.throwIfCancelled();
            if (m_alignment.pairs[pair].*m_node)
                traceCall(pair);
        }
        return std::move(m_flow);
    }

private:
    /// A row that compares some tokens, or those of several passes, is traced through the tensor that its call saw.
    const Value &getValue(AlignedValueId row) const
    {
        const Value &value = m_dump.values[m_alignment.rows[row].*m_value];
        return value.derivation && m_alignment.rows[row].tokenScope != TokenScope::Whole
            ? m_dump.values[m_dump.derivations[value.derivation].parts.back()]
            : value;
    }
    std::int64_t countOf(const Value &value) const { return m_dump.shapes[value.shape].elementCount; }

    /// Element count, Max and Min survive reshapes, transposes and widening casts.
    void computeFingerprints(const TaskContext &task)
    {
        parallelForIds(m_alignment.rows.ids(), task, [&](AlignedValueId row) {
            if (!(m_alignment.rows[row].*m_value) || !getValue(row).isTensor())
                return;
            const Value &value = getValue(row);
            std::uint64_t hash = mixHash(0, static_cast<std::uint64_t>(countOf(value)));
            for (const double extreme : {value.statistics[0], value.statistics[1]})
                hash = mixHash(hash, std::bit_cast<std::uint64_t>(extreme));
            m_fingerprints[row] = hash;
        });
        m_latest.resize(std::bit_ceil(m_alignment.rows.size() * 9 / 8 + 1));
    }

    /// The entry of m_latest for the fingerprint of @p row: the latest row that has it, or none.
    AlignedValueId &findLatest(AlignedValueId row)
    {
        // Rows are traced in order, and each entry is a cache miss.
        constexpr std::size_t prefetchDistance = 16;
        const std::size_t mask = m_latest.size() - 1;
        if (const AlignedValueId later(row.index() + prefetchDistance); later.index() < m_fingerprints.size())
            __builtin_prefetch(&m_latest[m_fingerprints[later] & mask]);
        std::size_t index = m_fingerprints[row] & mask;
        while (m_latest[index] && m_fingerprints[m_latest[index]] != m_fingerprints[row])
            index = (index + 1) & mask;
        return m_latest[index];
    }

    void markContainers()
    {
        for (const AlignedNodeId pair : m_alignment.pairs.ids()) {
            const NodeId node = m_alignment.pairs[pair].*m_node;
            if (!node || m_dump.nodes[node].values.empty() || m_dump.nodes[node].direction == Direction::Gradient)
                continue;
            for (AlignedNodeId up = m_alignment.tree.parent(pair); up && !m_flow.hasRecordedChildren[up];
                 up = m_alignment.tree.parent(up))
                m_flow.hasRecordedChildren[up] = true;
        }
    }

    void traceCall(AlignedNodeId pair)
    {
        const NodeId node = m_alignment.pairs[pair].*m_node;
        const Node &call = m_dump.nodes[node];
        const OperatorTraits &traits = m_flow.operators[node];
        const bool isApi = call.kind == NodeKind::Api;
        const bool isForwardApi = isApi && call.direction == Direction::Forward;
        bool readsUnwritten = false;
        for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
            if (!(m_alignment.rows[row].*m_value) || !getValue(row).isTensor())
                continue;
            const Value &value = getValue(row);
            Provenance &provenance = m_flow.rows[row];
            if (value.isUnwritten) {
                provenance.isUnwritten = true;
                continue;
            }
            const bool isComputedHere = isProduced(value.role) && (isApi || !m_flow.hasRecordedChildren[pair])
                && call.direction != Direction::Gradient;
            if (isComputedHere) {
                provenance.isUnwritten = isForwardApi
                    && (traits.type == OperatorClass::Allocate
                        || (readsUnwritten && traits.type == OperatorClass::DataMovement));
                remember(row);
                continue;
            }
            const bool isIgnored = isForwardApi && isOverwritten(value, traits);
            provenance.link = findSameValue(row);
            if (provenance.link.row) {
                Provenance &source = m_flow.rows[provenance.link.row];
                source.isWeight
                    |= value.role == ValueRole::Parameter && !isProduced(getValue(provenance.link.row).role);
                provenance.isWeight = source.isWeight;
                provenance.isUnwritten = source.isUnwritten;
            } else if (!isIgnored) {
                provenance.isWeight = isForwardApi && isWeightSlot(value, traits);
                if (!provenance.isWeight && value.role != ValueRole::Parameter)
                    provenance.link = guessSource(value);
                // Dumps leave out allocations by default, so a buffer first shows when something is put into it.
                provenance.isUnwritten = isForwardApi && traits.isInPlace && traits.type == OperatorClass::DataMovement
                    && row == m_alignment.pairs[pair].rows[0] && provenance.link.confidence < 0.5F;
                remember(row);
            }
            // Cached keys and values hold more tokens than their producer's row compares.
            if (m_alignment.rows[row].tokenScope == TokenScope::CommonTokensWithContext && !isProduced(value.role))
                provenance.link.confidence = std::min(provenance.link.confidence, 0.6F);
            provenance.isWeight |= value.role == ValueRole::Parameter;
            readsUnwritten |= provenance.isUnwritten && !isIgnored;
            provenance.isUnwritten |= isIgnored;
        }
    }

    bool isOverwritten(const Value &value, const OperatorTraits &traits) const
    {
        const std::string_view slot = m_dump.strings[value.slot];
        if (value.role == ValueRole::Keyword)
            return slot == "out";
        return traits.ignoresFirstInput && (slot == "0" || slot.starts_with("0."));
    }

    bool isWeightSlot(const Value &value, const OperatorTraits &traits) const
    {
        const std::string_view dataSlot = traits.hasLeadingBias ? "1" : "0";
        const std::string_view slot = m_dump.strings[value.slot];
        return traits.takesWeights && isInexact(value.dtype) && slot != dataSlot && slot != "input";
    }

    void remember(AlignedValueId row)
    {
        const Value &value = getValue(row);
        if (!value.statistic(Statistic::Max))
            return;
        m_previousAlike[row] = std::exchange(findLatest(row), row);
        if (isProduced(value.role) && isInexact(value.dtype))
            m_recent[m_recentCount++ % m_recent.size()] = row;
    }

    ProducerEdge findSameValue(AlignedValueId row)
    {
        constexpr int maxCandidates = 8;
        const Value &value = getValue(row);
        AlignedValueId candidate = value.hasStatistic(Statistic::Max) ? findLatest(row) : AlignedValueId();
        for (int tried = 0; candidate && tried < maxCandidates; ++tried, candidate = m_previousAlike[candidate]) {
            const Value &other = getValue(candidate);
            // A transposed tensor is summed in another order, so its Norm may differ a little.
            const double slack = std::max({1e-4, 4 * driftscope::getTraits(value.dtype).unitRoundoff,
                                           4 * driftscope::getTraits(other.dtype).unitRoundoff});
            const double norm = value.statistics[3];
            if (std::isfinite(norm) && std::abs(norm - other.statistics[3]) > slack * std::abs(norm)
                && std::isfinite(other.statistics[3]))
                continue;
            if (value.statistics[0] == value.statistics[1])
                return {candidate, 0.7F}; // Constant tensors look alike by chance.
            return {candidate, value.shape == other.shape && value.statistics == other.statistics ? 1.0F : 0.9F};
        }
        return {};
    }

    /// The recent output that an unrecorded cast, slice or concatenation most likely turned into @p value.
    ProducerEdge guessSource(const Value &value) const
    {
        if (value.statistics[0] == value.statistics[1] || value.dtype == DType::Bool || m_recentCount == 0)
            return {};
        if (!isInexact(value.dtype)) {
            const AlignedValueId latest = m_recent[(m_recentCount - 1) % m_recent.size()];
            return getValue(latest).shape == value.shape ? ProducerEdge{latest, 0.2F}
                                                         : ProducerEdge(); // Perhaps cast to integers.
        }
        const double highest = value.statistics[0];
        const double lowest = value.statistics[1];
        const double slack = 2 * driftscope::getTraits(value.dtype).unitRoundoff * std::max(highest, -lowest);
        const std::int64_t count = countOf(value);
        ProducerEdge best;
        for (std::size_t age = 1; age <= std::min(m_recentCount, m_recent.size()); ++age) {
            const AlignedValueId row = m_recent[(m_recentCount - age) % m_recent.size()];
            const Value &other = getValue(row);
            const bool sharesMax = std::abs(other.statistics[0] - highest) <= slack;
            const bool sharesMin = std::abs(other.statistics[1] - lowest) <= slack;
            const bool contains = other.statistics[0] >= highest && other.statistics[1] <= lowest;
            float confidence = age == 1 && value.requiresGrad.value_or(true) ? 0.2F : 0;
            if (sharesMax && sharesMin)
                confidence = countOf(other) == count && other.dtype != value.dtype ? 0.65F : 0.6F;
            else if ((sharesMax || sharesMin) && countOf(other) != count)
                confidence = 0.5F;
            else if (contains && count > 0 && countOf(other) > count && countOf(other) % count == 0)
                confidence = 0.35F;
            else if (age == 1 && m_dump.nodes[value.node].direction != Direction::Forward)
                confidence = 0.2F; // A backward record often leaves out its last steps.
            if (confidence > best.confidence)
                best = {row, confidence};
        }
        return best;
    }

    const Alignment &m_alignment;
    const Dump &m_dump;
    NodeId AlignedNode::*m_node;
    ValueId AlignedValue::*m_value;
    SideFlow m_flow;
    Table<AlignedValueId, std::uint64_t> m_fingerprints;
    std::vector<AlignedValueId> m_latest; ///< A hash table with linear probing, larger than the row count.
    Table<AlignedValueId, AlignedValueId> m_previousAlike;
    std::array<AlignedValueId, 12> m_recent;
    std::size_t m_recentCount = 0;
};

} // namespace

DataFlow::DataFlow(const Alignment &alignment, const TaskContext &task)
    : m_alignment(alignment)
{
    parallelInvoke(
        {[&] {
             m_target
                 = FlowTracer(alignment, *alignment.target, &AlignedNode::target, &AlignedValue::target).trace(task);
         },
         [&] {
             m_bench = FlowTracer(alignment, *alignment.bench, &AlignedNode::bench, &AlignedValue::bench).trace(task);
         }});
    m_traits.resize(alignment.pairs.size());
    parallelForIds(alignment.pairs.ids(), task, [&](AlignedNodeId pair) {
        const AlignedNode &nodes = alignment.pairs[pair];
        const bool knowsTarget = nodes.target && m_target->operators[nodes.target].type != OperatorClass::Unknown;
        m_traits[pair]
            = knowsTarget || !nodes.bench ? m_target->operators[nodes.target] : m_bench->operators[nodes.bench];
    });
}

std::vector<FlowEdge> DataFlow::edges() const
{
    std::vector<FlowEdge> edges;
    edges.reserve(m_alignment.rows.size() / 2);
    for (const AlignedValueId row : m_alignment.rows.ids()) {
        if (isProduced(m_alignment.getPrimaryValue(row).role) || isWeight(row))
            continue;
        AlignedValueId drawn;
        for (const SideFlow *side : {&target(), &bench()}) {
            ProducerEdge link = side->rows[row].link;
            // A later consumer of a value that was first seen as an input shares that input's source.
            if (link.row && !isProduced(m_alignment.getPrimaryValue(link.row).role))
                link = side->rows[link.row].link;
            const bool addsNothing = drawn && link.row && m_alignment.rows[link.row].target;
            if (!link.row || addsNothing)
                continue;
            edges.push_back({link.row, row, link.confidence});
            drawn = link.row;
        }
    }
    return edges;
}

} // namespace driftscope
