// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/TokenRows.h"

#include "base/Parallel.h"
#include "compare/metrics/MissingStatistics.h"
#include "compare/metrics/RowDifference.h"
#include "compare/metrics/ValueReader.h"
#include "compare/operators/OperatorTraits.h"
#include "compare/tokens/RotatedValues.h"
#include "compare/tokens/TokenSelection.h"
#include "model/Derive.h"
#include "model/RowMetrics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace driftscope::batching {
namespace {

/// What replaces the values of one row; a side without a derivation keeps its value.
struct RowDerivations
{
    AlignedValueId row;
    PerSide<std::optional<Derivation>> derivations;
};

bool hasCommonTokens(TokenScope scope)
{
    return scope == TokenScope::CommonTokens || scope == TokenScope::CommonTokensWithContext;
}

class RowRestriction
{
public:
    RowRestriction(Alignment &alignment, const SegmentPlan &plan, const SegmentIndex &index,
                   const TensorSource &tensors, const TaskContext &task)
        : m_alignment(alignment)
        , m_dumps{alignment.target.get(), alignment.bench.get()}
        , m_plan(plan)
        , m_index(index)
        , m_tensors(tensors)
        , m_task(task)
        , m_selector(m_dumps, plan, tensors, task)
        , m_traits(*alignment.target)
        , m_isRotated(plan.hasShiftedPositions ? findRotatedRows(alignment) : Table<AlignedValueId, bool>())
        , m_derivations(alignment.pairs.size())
    {
    }

    void restrictRows() &&
    {
        if (m_plan.isConcatenation)
            concatenatePasses();
        parallelFor(m_alignment.pairs.size(), [&](std::size_t index) {
            m_task.report(Stage::Align, index, m_alignment.pairs.size());
            if (m_alignment.pairs[AlignedNodeId(index)].isPaired())
                restrictCall(AlignedNodeId(index));
        });
        if (!m_errors.empty())
            m_alignment.diagnostics.push_back(m_errors.begin()->second);
        const DumpPtr target = appendDerivedValues(TargetSide, &AlignedValue::target);
        const DumpPtr bench = appendDerivedValues(BenchSide, &AlignedValue::bench);
        m_alignment.target = target;
        m_alignment.bench = bench;
    }

private:
    PerSide<ValueId> getIds(AlignedValueId row) const
    {
        return {m_alignment.rows[row].target, m_alignment.rows[row].bench};
    }
    const Value &getValue(AlignedValueId row, Side side = TargetSide) const
    {
        return m_dumps[side]->values[getIds(row)[side]];
    }
    const Shape &getShape(AlignedValueId row, Side side = TargetSide) const
    {
        return m_dumps[side]->getShape(getIds(row)[side]);
    }
    NodeId getNodeId(AlignedValueId row) const { return m_alignment.pairs[m_alignment.rows[row].pair].target; }
    const Node &getNode(AlignedValueId row) const { return m_dumps[TargetSide]->nodes[getNodeId(row)]; }

    bool isTensorRow(AlignedValueId row) const
    {
        return m_alignment.rows[row].isPaired() && getValue(row).isTensor() && getValue(row, BenchSide).isTensor();
    }

    bool hasEqualShapes(AlignedValueId row) const
    {
        return getShape(row).dimensions == getShape(row, BenchSide).dimensions;
    }

    /// A floating-point operand with one shape in both runs, which is a weight or a buffer unless it has a token axis.
    bool mayBeConstant(AlignedValueId row) const
    {
        return getNode(row).direction == Direction::Forward && !isProduced(getValue(row).role)
            && isInexact(getValue(row).dtype) && isInexact(getValue(row, BenchSide).dtype) && hasEqualShapes(row)
            && !holdsMaskFill(getValue(row));
    }

    /// Whether the row has no token axis, even if a dimension happens to equal the number of tokens.
    bool excludesTokenAxis(AlignedValueId row) const
    {
        const Node &node = getNode(row);
        const std::size_t rank = getShape(row).dimensions.size();
        if (getValue(row).role == ValueRole::Parameter || node.direction == Direction::Gradient)
            return true;
        if (node.direction == Direction::Backward)
            return node.kind == NodeKind::Api && isProduced(getValue(row).role) && rank <= 2 && hasEqualShapes(row);
        const OperatorTraits &traits = m_traits[getNodeId(row)];
        const std::string_view slot = m_dumps[TargetSide]->strings[getValue(row).slot];
        const bool isWeightSlot = node.kind == NodeKind::Api && traits.takesWeights && slot != "input"
            && slot != (traits.hasLeadingBias ? "1" : "0");
        const ValueId result = node.values[node.values.count - 1];
        const bool isBroadcastVector = rank == 1 && m_dumps[TargetSide]->getShape(result).dimensions.size() > 1;
        return mayBeConstant(row) && (isWeightSlot || isBroadcastVector);
    }

    /// Indices and masks encode the batching, unless they are tokens, positions, labels or selected indices.
    bool mayEncodeBatching(AlignedValueId row) const
    {
        const Value &value = getValue(row);
        if (isInexact(value.dtype) && isInexact(getValue(row, BenchSide).dtype)) {
            return std::ranges::any_of(bothSides, [&](Side side) {
                return holdsMaskFill(getValue(row, side)) && getValue(row, side).statistic(Statistic::Max) <= 0.0;
            });
        }
        const OperatorClass category = m_traits[getNodeId(row)].type;
        return category != OperatorClass::Lookup && category != OperatorClass::Loss
            && !(category == OperatorClass::IndexSelection && isProduced(value.role))
            && !isPositionArgument(*m_dumps[TargetSide], value);
    }

    /// After the logits, a tensor may hold one entry for each batch row.
    bool followsLogits(AlignedValueId row, const Segment &segment) const
    {
        const ValueId logits = m_plan.getPass(segment, TargetSide).calls.logits;
        const Dump &dump = *m_dumps[TargetSide];
        return logits && getNode(row).direction == Direction::Forward
            && getImportedNode(dump, getNodeId(row)) >= getImportedNode(dump, dump.values[logits].node);
    }

    /// Leaves the scope of a row without a token axis unchanged. Returns whether the row holds attention scores.
    bool gatherTokens(AlignedValueId row, const Segment &segment)
    {
        const PerSide<ValueId> ids = getIds(row);
        if (segment.runs.empty() || excludesTokenAxis(row) || !hasElements(*m_dumps[TargetSide], ids[TargetSide])
            || !hasElements(*m_dumps[BenchSide], ids[BenchSide]))
            return false;
        AlignedValue &aligned = m_alignment.rows[row];
        std::optional<TokenSelection> selection;
        try {
            selection = m_selector.selectTokens(segment, ids, followsLogits(row, segment));
            if (selection && mayEncodeBatching(row) && m_selector.measureSelection(*selection) > 0) {
                aligned.tokenScope = TokenScope::Incomparable;
                return false;
            }
        } catch (const Error &error) {
            aligned.tokenScope = TokenScope::Incomparable;
            const std::scoped_lock lock(m_errorMutex);
            m_errors.emplace(row, error.diagnostic());
            return false;
        }
        if (!selection)
            return false;
        aligned.tokenScope = selection->kinds[TargetSide] == TokenAxisKind::Context
            ? TokenScope::CommonTokensWithContext
            : TokenScope::CommonTokens;
        aligned.isReshaped = selection->isWhole[TargetSide] && selection->isWhole[BenchSide] && !hasEqualShapes(row);
        RowDerivations &derived = m_derivations[aligned.pair].emplace_back(row);
        for (const Side side : bothSides) {
            if (!selection->isWhole[side])
                derived.derivations[side] = std::move(selection->gathers[side]);
        }
        return selection->kinds[TargetSide] == TokenAxisKind::Scores;
    }

    /// Collects the parts of each tensor of the run with one pass, and compares them in the row of the last part.
    void concatenatePasses()
    {
        const Side wholeSide = m_plan.batching[TargetSide].passCount == 1 ? TargetSide : BenchSide;
        const Side partSide = opposite(wholeSide);
        std::map<std::tuple<NodeId, ValueRole, StringId>, std::vector<AlignedValueId>> rowsOfWhole;
        for (const AlignedValueId row : m_alignment.rows.ids()) {
            if (isTensorRow(row) && !hasEqualShapes(row)
                && m_index.findSegment(m_alignment, m_alignment.rows[row].pair)) {
                const Value &whole = getValue(row, wholeSide);
                rowsOfWhole[{getImportedNode(*m_dumps[wholeSide], whole.node), whole.role, whole.slot}].push_back(row);
            }
        }
        for (const auto &[whole, rows] : rowsOfWhole) {
            Derivation concatenation;
            for (const AlignedValueId row : rows)
                concatenation.parts.push_back(getIds(row)[partSide]);
            const Shape &shape = getShape(rows.back(), wholeSide);
            const std::optional<int> axis = findConcatenationAxis(*m_dumps[partSide], concatenation.parts, shape);
            if (!axis || rows.size() != m_plan.segments.size() || !isConcatenationComparable(rows, partSide))
                continue;
            concatenation.axis = *axis;
            for (const AlignedValueId row : rows) {
                AlignedValue &aligned = m_alignment.rows[row];
                aligned.isCovered = row != rows.back();
                aligned.tokenScope = aligned.isCovered ? TokenScope::Incomparable : TokenScope::CommonTokens;
                aligned.isReshaped
                    = !aligned.isCovered && shape.dimensions.size() != getShape(row, partSide).dimensions.size();
            }
            m_derivations[m_alignment.rows[rows.back()].pair].emplace_back(rows.back()).derivations[partSide]
                = std::move(concatenation);
        }
    }

    bool isConcatenationComparable(const std::vector<AlignedValueId> &rows, Side partSide) const
    {
        if (!mayEncodeBatching(rows.back()))
            return true;
        const auto findExtreme = [&](Statistic statistic, double sign) {
            double extreme = -HUGE_VAL;
            for (const AlignedValueId row : rows)
                extreme = std::max(extreme, sign * getValue(row, partSide).getStatistic(statistic));
            return sign * extreme;
        };
        const Value &whole = getValue(rows.back(), opposite(partSide));
        return !isInexact(whole.dtype) && whole.dtype == getValue(rows.back(), partSide).dtype
            && whole.statistic(Statistic::Max) == findExtreme(Statistic::Max, 1)
            && whole.statistic(Statistic::Min) == findExtreme(Statistic::Min, -1);
    }

    /// Sizes, flags and None against a mask follow from the batching. A real constant does not, unless it scales a
    /// loss.
    bool isArgumentComparable(AlignedValueId row, bool hasVectorOperand) const
    {
        const ValueKind kind = getValue(row).kind;
        if (kind != getValue(row, BenchSide).kind)
            return false;
        return !nonTensorValuesDiffer(m_alignment, row) || kind == ValueKind::DTypeName
            || (hasVectorOperand && (kind == ValueKind::Real || kind == ValueKind::String));
    }

    /// For a tensor without a token axis in a call of @p segment.
    bool isWholeTensorComparable(AlignedValueId row, const Segment &segment, bool hasTokenResult) const
    {
        if (!hasEqualShapes(row) && !m_alignment.rows[row].isReshaped)
            return false;
        if (getNode(row).direction == Direction::Gradient) { // It accumulates over the passes.
            return std::ranges::all_of(
                bothSides, [&](Side side) { return segment.passes[side] + 1 == m_plan.passes[side].size(); });
        }
        if (getShape(row).elementCount > 1)
            return mayBeConstant(row) && hasTokenResult;
        const bool isOnlyLoss = m_plan.segments.size() == 1 && m_traits[getNodeId(row)].type == OperatorClass::Loss;
        return isOnlyLoss || isEqualScalar(row);
    }

    /// In the last pass, the cached keys and values have the shape of the other run's, so their statistics compare.
    bool holdsCache(AlignedValueId row, const Segment &segment) const
    {
        return m_plan.isConcatenation && isTensorRow(row) && getShape(row).dimensions.size() == 4
            && (m_plan.getPass(segment, TargetSide).pastLength > 0
                || m_plan.getPass(segment, BenchSide).pastLength > 0);
    }

    bool isEqualScalar(AlignedValueId row) const
    {
        return getValue(row).statistic(Statistic::Max)
            && getValue(row).statistic(Statistic::Max) == getValue(row, BenchSide).statistic(Statistic::Max);
    }

    bool isComparable(AlignedValueId row, const Segment *segment, bool hasTokenResult, bool hasVectorOperand) const
    {
        const bool followsPasses = !segment
            && m_index.getPasses(m_alignment, m_alignment.rows[row].pair)
                == PerSide<std::int32_t>{afterPasses, afterPasses};
        if (!isTensorRow(row))
            return isArgumentComparable(row, hasVectorOperand && (segment || followsPasses));
        if (getValue(row).role == ValueRole::Parameter)
            return true;
        if (segment)
            return isWholeTensorComparable(row, *segment, hasTokenResult);
        // Scalars after the last pass include the sum of the passes' losses.
        return followsPasses && hasEqualShapes(row) && (getShape(row).elementCount > 1 || isEqualScalar(row));
    }

    void restrictCall(AlignedNodeId pair)
    {
        const Segment *segment = m_index.findSegment(m_alignment, pair);
        const IdRange<AlignedValueId> rows = m_alignment.pairs[pair].rows;
        const OperatorTraits &traits = m_traits[m_alignment.pairs[pair].target];
        bool hasContext = traits.isConvolution || traits.type == OperatorClass::Attention
            || traits.type == OperatorClass::Recurrent;
        bool hasTokenResult = false;
        bool hasVectorOperand = false;
        for (const AlignedValueId row : rows) {
            AlignedValue &aligned = m_alignment.rows[row];
            if (!isTensorRow(row))
                continue;
            if (!m_isRotated.empty() && m_isRotated[row])
                aligned.tokenScope = TokenScope::Incomparable;
            else if (segment && aligned.tokenScope == TokenScope::Whole)
                hasContext |= gatherTokens(row, *segment);
            hasVectorOperand |= isInexact(getValue(row).dtype) && getShape(row).elementCount > 1;
            hasTokenResult |= isProduced(getValue(row).role) && hasCommonTokens(aligned.tokenScope);
        }
        for (const AlignedValueId row : rows) {
            AlignedValue &aligned = m_alignment.rows[row];
            if (aligned.isPaired() && aligned.tokenScope == TokenScope::Whole
                && !isComparable(row, segment, hasTokenResult, hasVectorOperand)) {
                aligned.tokenScope = TokenScope::Incomparable;
                aligned.isReshaped = false;
            }
            if (segment && aligned.tokenScope == TokenScope::Whole && holdsCache(row, *segment))
                aligned.tokenScope = TokenScope::CommonTokensWithContext;
            // A caller chooses between a mask and flags by the batching.
            const Value &value = m_alignment.getPrimaryValue(row);
            if (!aligned.isPaired() && traits.type == OperatorClass::Attention && value.role == ValueRole::Keyword
                && value.kind != ValueKind::Real)
                aligned.tokenScope = TokenScope::Incomparable;
            if (!isProduced(value.role))
                hasContext |= aligned.tokenScope > TokenScope::CommonTokens;
            else if (hasContext && aligned.tokenScope == TokenScope::CommonTokens)
                aligned.tokenScope = TokenScope::CommonTokensWithContext;
        }
    }

    DumpPtr appendDerivedValues(Side side, ValueId AlignedValue::*value)
    {
        const auto dump = std::make_shared<Dump>(*m_dumps[side]);
        for (std::vector<RowDerivations> &rows : m_derivations) {
            for (RowDerivations &derived : rows) {
                if (!derived.derivations[side])
                    continue;
                ValueId &id = m_alignment.rows[derived.row].*value;
                const NodeId node = dump->values[id].node;
                id = appendDerivedValue(*dump, std::move(*derived.derivations[side]));
                dump->values[id].node = node;
                // Discrete values must be equal, and a combination of rounded sums is not.
                for (const Statistic statistic : {Statistic::Mean, Statistic::Norm}) {
                    if (!isInexact(dump->values[id].dtype))
                        dump->values[id].setStatistic(statistic, 0, NumberForm::Absent);
                }
            }
        }
        if (!m_plan.tokens.empty())
            computeMissingStatistics(*dump, m_tensors, {m_task.stop, {}});
        return dump;
    }

    Alignment &m_alignment;
    PerSide<const Dump *> m_dumps;
    const SegmentPlan &m_plan;
    const SegmentIndex &m_index;
    const TensorSource &m_tensors;
    const TaskContext &m_task;
    TokenSelector m_selector;
    NodeTraits m_traits;
    Table<AlignedValueId, bool> m_isRotated; ///< Empty unless positions are shifted.
    Table<AlignedNodeId, std::vector<RowDerivations>> m_derivations;
    std::mutex m_errorMutex;
    std::map<AlignedValueId, Diagnostic> m_errors;
};

} // namespace

void restrictRowsToCommonTokens(Alignment &alignment, const SegmentPlan &plan, const SegmentIndex &index,
                                const TensorSource &tensors, const TaskContext &task)
{
    RowRestriction(alignment, plan, index, tensors, task).restrictRows();
}

} // namespace driftscope::batching
