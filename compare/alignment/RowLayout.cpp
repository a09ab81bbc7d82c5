// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/RowLayout.h"

#include "base/OrderedParallelFor.h"
#include "compare/alignment/Gradients.h"
#include "compare/alignment/Similarity.h"

#include <algorithm>
#include <span>

namespace driftscope::pairing {
namespace {

/// Whether @p row pairs two tensors that have different slots.
bool hasMovedSlot(const Alignment &alignment, const AlignedValue &row)
{
    if (!row.isPaired())
        return false;
    const Value &target = alignment.target->values[row.target];
    const Value &bench = alignment.bench->values[row.bench];
    return target.isTensor() && target.role == bench.role
        && alignment.target->strings[target.slot] != alignment.bench->strings[bench.slot];
}

/// What all threads read.
struct RowSources
{
    const FusedValues &fused;
    const CanonicalRows &canonical;
    const ValueRules &rules;
    const Alignment &alignment;
    std::vector<ValueId> mappedBench; ///< The bench values of `rules`, sorted.
};

class RowLayout
{
public:
    RowLayout(const RowSources &sources, std::vector<AlignedValue> &rows)
        : m_fused(sources.fused)
        , m_canonical(sources.canonical)
        , m_rules(sources.rules)
        , m_alignment(sources.alignment)
        , m_mappedBench(sources.mappedBench)
        , m_rows(rows)
        , m_dumps{m_alignment.target.get(), m_alignment.bench.get()}
        , m_matcher(*m_alignment.target, *m_alignment.bench)
    {
    }

    /// The gradients of a backward call follow the tensors that moved in @p forwardRows.
    void addRowsOf(AlignedNodeId id, IdRange<AlignedValueId> forwardRows = {})
    {
        m_pair = id;
        const AlignedNode &pair = m_alignment.pairs[id];
        const NodePair nodes = {pair.target, pair.bench};
        if (const auto canonical = m_canonical.find(id); canonical != m_canonical.end())
            addCanonical(canonical->second);
        else if (!pair.isPaired())
            addOneSided(pair.target ? TargetSide : BenchSide, nodes, false);
        else if (m_alignment.pairOfTarget[pair.target] != id) // A target value has one row, and it is elsewhere.
            addOneSided(BenchSide, nodes, pair.reason == PairReason::Recomputed);
        else if (pair.reason != PairReason::Fused)
            addMatched(nodes, forwardRows);
        else if (m_alignment.pairOfBench[pair.bench] != id)
            addOneSided(TargetSide, nodes, false);
        else
            addFused(nodes);
    }

private:
    IdRange<ValueId> getValues(Side side, const NodePair &nodes) const
    {
        return m_dumps[side]->nodes[nodes[side]].values;
    }

    void add(ValuePair values, bool isCovered = false)
    {
        if (!m_rules.benchOfTarget.empty() && !applyDataMapping(values))
            return;
        AlignedValue row{values[TargetSide], values[BenchSide], m_pair};
        if (!row.isPaired()) {
            const Side side = row.target ? TargetSide : BenchSide;
            row.isCovered = isCovered
                || std::binary_search(m_fused.covered[side].begin(), m_fused.covered[side].end(), values[side]);
        } else if (m_dumps[TargetSide]->values[row.target].isTensor()
                   && m_dumps[BenchSide]->values[row.bench].isTensor()) {
            const Shape &target = m_dumps[TargetSide]->getShape(row.target);
            const Shape &bench = m_dumps[BenchSide]->getShape(row.bench);
            row.isReshaped = target.dimensions != bench.dimensions && elementsCorrespond(target, bench);
        }
        m_rows.push_back(row);
    }

    /// Returns whether the row is still needed.
    bool applyDataMapping(ValuePair &values)
    {
        const auto isMapped
            = [&](ValueId bench) { return std::binary_search(m_mappedBench.begin(), m_mappedBench.end(), bench); };
        const auto rule = m_rules.benchOfTarget.find(values[TargetSide]);
        if (rule == m_rules.benchOfTarget.end())
            return values[TargetSide] || !isMapped(values[BenchSide]);
        if (values[BenchSide] && !isMapped(values[BenchSide]))
            m_rows.push_back({{}, values[BenchSide], m_pair});
        values[BenchSide] = rule->second;
        return true;
    }

    void addCanonical(const std::vector<CanonicalRow> &rows)
    {
        for (const CanonicalRow &row : rows)
            add(row.values, row.isCovered);
    }

    void addOneSided(Side side, const NodePair &nodes, bool isCovered)
    {
        for (const ValueId value : getValues(side, nodes))
            add(fromSide(side, value, ValueId()), isCovered);
    }

    void addMatched(const NodePair &nodes, IdRange<AlignedValueId> forwardRows)
    {
        m_slotRules.clear();
        const Node &target = m_dumps[TargetSide]->nodes[nodes[TargetSide]];
        if (target.direction == Direction::Forward && !m_rules.slotsOfOperators.empty()) {
            const auto found
                = m_rules.slotsOfOperators.find({getQualifiedOperator(*m_dumps[TargetSide], nodes[TargetSide]),
                                                 getQualifiedOperator(*m_dumps[BenchSide], nodes[BenchSide])});
            if (found != m_rules.slotsOfOperators.end())
                m_slotRules = found->second;
        } else {
            followForwardSlots(forwardRows);
        }
        const bool outputsCorrespond = recordSameOutputs(m_dumps, nodes);
        for (const ValuePair &values : m_matcher.match(nodes, m_slotRules)) {
            if (!values[TargetSide] || !values[BenchSide]) {
                const Side side = values[TargetSide] ? TargetSide : BenchSide;
                add(values, m_matcher.isRedundant(side, values[side]));
            } else if (outputsCorrespond || !isProduced(m_dumps[TargetSide]->values[values[TargetSide]].role)) {
                add(values);
            } else {
                add({values[TargetSide], {}});
                add({ValueId(), values[BenchSide]});
            }
        }
    }

    /// Gradients sit where their tensors sat in the forward call.
    void followForwardSlots(IdRange<AlignedValueId> forwardRows)
    {
        for (const AlignedValueId id : forwardRows) {
            const AlignedValue &row = m_alignment.rows[id];
            if (!hasMovedSlot(m_alignment, row))
                continue;
            const Value &own = m_dumps[TargetSide]->values[row.target];
            const std::string_view ownSlot = m_dumps[TargetSide]->strings[own.slot];
            const std::string_view otherSlot = m_dumps[BenchSide]->strings[m_dumps[BenchSide]->values[row.bench].slot];
            const ValueRole role = own.role == ValueRole::Parameter
                ? ValueRole::Result
                : (isProduced(own.role) ? ValueRole::Input : ValueRole::Output);
            m_slotRules.push_back({role, std::string(ownSlot), std::string(otherSlot)});
        }
    }

    void addFused(const NodePair &nodes)
    {
        std::vector<ValuePair> rows;
        for (const Side side : bothSides) {
            for (const ValueId value : getValues(side, nodes)) {
                if (const auto found = m_fused.counterparts[side].find(value);
                    found != m_fused.counterparts[side].end())
                    rows.push_back(fromSide(side, value, found->second));
            }
        }
        for (const Side side : bothSides) {
            for (const ValueId value : getValues(side, nodes)) {
                if (std::none_of(rows.begin(), rows.end(), [&](const ValuePair &row) { return row[side] == value; }))
                    rows.push_back(fromSide(side, value, ValueId()));
            }
        }
        const auto getRole = [&](const ValuePair &row) {
            const Side side = row[TargetSide] ? TargetSide : BenchSide;
            return m_dumps[side]->values[row[side]].role;
        };
        std::stable_sort(rows.begin(), rows.end(),
                         [&](const auto &a, const auto &b) { return getRole(a) < getRole(b); });
        for (const ValuePair &row : rows)
            add(row);
    }

    const FusedValues &m_fused;
    const CanonicalRows &m_canonical;
    const ValueRules &m_rules;
    const Alignment &m_alignment;
    const std::vector<ValueId> &m_mappedBench;
    std::vector<AlignedValue> &m_rows;
    PerSide<const Dump *> m_dumps;
    ValueMatcher m_matcher;
    std::vector<SlotRule> m_slotRules;
    AlignedNodeId m_pair;
};

/// The rows of consecutive pairs, laid out as if no forward call had a moved slot.
struct RowSlice
{
    struct Pair
    {
        AlignedNodeId id;
        AlignedNodeId forward;
        std::uint32_t rowCount = 0;
        bool hasMovedSlot = false;
    };

    std::vector<Pair> pairs;
    std::vector<AlignedValue> rows;
};

void layOutSlice(const RowSources &sources, IdRange<AlignedNodeId> pairs, RowSlice &slice)
{
    const Alignment &alignment = sources.alignment;
    slice.pairs.clear();
    slice.rows.clear();
    RowLayout layout(sources, slice.rows);
    for (const AlignedNodeId pair : pairs) {
        const std::size_t first = slice.rows.size();
        layout.addRowsOf(pair);
        const std::span rows = std::span(slice.rows).subspan(first);
        const NodeId target = alignment.pairs[pair].target;
        const NodeId forward = target ? alignment.target->nodes[target].forward : NodeId();
        slice.pairs.push_back(
            {pair, forward ? alignment.pairOfTarget[forward] : AlignedNodeId(), static_cast<std::uint32_t>(rows.size()),
             !forward
                 && std::ranges::any_of(rows, [&](const AlignedValue &row) { return hasMovedSlot(alignment, row); })});
    }
}

} // namespace

std::string getQualifiedOperator(const Dump &dump, NodeId node)
{
    return std::string(dump.strings[dump.nodes[node].prefix])
        .append(".")
        .append(dump.strings[dump.nodes[node].operation]);
}

void layOutRows(const FusedValues &fused, const CanonicalRows &canonical, const ValueRules &rules, Alignment &alignment,
                const TaskContext &task)
{
    RowSources sources{fused, canonical, rules, alignment};
    for (const auto &rule : rules.benchOfTarget)
        sources.mappedBench.push_back(rule.second);
    std::ranges::sort(sources.mappedBench);
    alignment.rows.preallocate(std::max(alignment.target->values.size(), alignment.bench->values.size()));

    RowLayout finalLayout(sources, alignment.rows);
    Table<AlignedNodeId, bool> hasMovedSlots(alignment.pairs.size());
    const auto appendSlice = [&](const RowSlice &slice) {
        std::span<const AlignedValue> rows = slice.rows;
        for (const RowSlice::Pair &pair : slice.pairs) {
            const auto first = static_cast<std::uint32_t>(alignment.rows.size());
            if (pair.forward && hasMovedSlots[pair.forward])
                finalLayout.addRowsOf(pair.id, alignment.pairs[pair.forward].rows);
            else
                alignment.rows.append_range(rows.first(pair.rowCount));
            rows = rows.subspan(pair.rowCount);
            hasMovedSlots[pair.id] = pair.hasMovedSlot;
            alignment.pairs[pair.id].rows = {first, static_cast<std::uint32_t>(alignment.rows.size()) - first};
        }
    };
    orderedParallelForIds<RowSlice>(
        alignment.pairs.ids(),
        [&](IdRange<AlignedNodeId> pairs, RowSlice &slice) {
            task.throwIfCancelled();
            layOutSlice(sources, pairs, slice);
        },
        appendSlice);
}

} // namespace driftscope::pairing
