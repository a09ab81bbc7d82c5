// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/CanonicalRows.h"

#include "compare/alignment/fused/AttentionMasks.h"
#include "compare/alignment/fused/FormOperands.h"
#include "compare/alignment/fused/PaddedSequences.h"
#include "compare/operators/BoundArguments.h"
#include "model/Derive.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace driftscope::pairing {
namespace {

class CanonicalRowBuilder
{
public:
    CanonicalRowBuilder(const FusedFormIndex &index, PerSide<DumpPtr> &dumps, Alignment &alignment)
        : m_index(index)
        , m_values(dumps)
        , m_alignment(alignment)
    {
    }

    CanonicalRows build(const TaskContext &task) &&
    {
        for (const AlignedNodeId pair : m_alignment.pairs.ids()) {
            const NodePair nodes = {m_alignment.pairs[pair].target, m_alignment.pairs[pair].bench};
            if (!nodes[TargetSide] || !nodes[BenchSide] || m_alignment.pairOfTarget[nodes[TargetSide]] != pair)
                continue;
            NodePair forward = nodes;
            for (const Side side : bothSides)
                forward[side]
                    = getDump(side).nodes[nodes[side]].forward ? getDump(side).nodes[nodes[side]].forward : nodes[side];
            const std::optional<PerSide<FusedForm>> forms = m_index.findCounterparts(forward);
            if (!forms || areRecordedAlike(forward)
                || m_alignment.pairs[m_alignment.pairOfTarget[forward[TargetSide]]].reason == PairReason::Mapping)
                continue;
            task.throwIfCancelled();
            m_nodes = nodes;
            m_isFused = {(*forms)[TargetSide].isFused, (*forms)[BenchSide].isFused};
            m_pending.clear();
            if (forward == nodes)
                addForwardRows(*forms);
            else
                addBackwardRows(*forms);
            addRemainingRows(*forms, forward == nodes);
            m_rows[pair] = m_pending;
        }
        markInnerCalls();
        return std::move(m_rows);
    }

private:
    const Dump &getDump(Side side) const { return m_values.getOriginal(side); }

    /// Two calls of one operator need no translation, unless it accepts several layouts and the shapes differ.
    bool areRecordedAlike(const NodePair &nodes) const
    {
        const ResolvedOperator resolved = resolveOperator(getDump(TargetSide), nodes[TargetSide]);
        if (resolved.definition != resolveOperator(getDump(BenchSide), nodes[BenchSide]).definition)
            return false;
        if (resolved.getCategory() != OperatorClass::Attention || !resolved.getName().starts_with("npu_"))
            return true;
        PerSide<std::vector<std::string_view>> shapes;
        for (const Side side : bothSides) {
            for (const ValueId value : getCallTensors(getDump(side), nodes[side], false))
                shapes[side].push_back(getDump(side).getShape(value).text);
            std::ranges::sort(shapes[side]);
        }
        return shapes[TargetSide] == shapes[BenchSide];
    }

    /// Adds a row whose values take the role and slot that @p named, a recorded value of @p namingSide, has.
    void addTensorRow(ValuePair values, Side namingSide, ValueId named)
    {
        const Value &model = getDump(namingSide).values[named];
        // An unfused form often works in a wider type, with casts around it that are not recorded.
        if (const Side other = opposite(namingSide); !m_isFused[other])
            values[other]
                = m_values.narrow(other, values[other], model.dtype, getDump(namingSide).strings[model.typeName]);
        for (const Side side : bothSides)
            values[side] = m_values.moveTo(side, values[side], m_nodes[side], model.role,
                                           getDump(namingSide).strings[model.slot]);
        m_pending.push_back({values});
    }

    void addLayoutRow(const ValuePair &values, const PerSide<AttentionForm> &forms, std::size_t operand,
                      Side namingSide)
    {
        if (!values[TargetSide] || !values[BenchSide])
            return;
        if (!forms[TargetSide].layouts[operand] || !forms[BenchSide].layouts[operand]) {
            addTensorRow(m_values.alignAxes(values), namingSide, values[namingSide]);
        } else if (const std::optional<ValuePair> aligned
                   = alignSequences(values, forms, static_cast<AttentionForm::Operand>(operand), m_values)) {
            addTensorRow(*aligned, namingSide, values[namingSide]);
        } else if (std::ranges::none_of(forms,
                                        [](const AttentionForm &form) { return form.isPacked() || form.isPadded; })) {
            addTensorRow(values, namingSide, values[namingSide]);
        }
    }

    void addNumberRow(std::string_view name, std::optional<double> target, std::optional<double> bench)
    {
        if (target && bench)
            m_pending.push_back({m_values.addNumbers(m_nodes, name, {*target, *bench})});
    }

    static Side getFusedSide(const PerSide<FusedForm> &forms)
    {
        return forms[TargetSide].isFused ? TargetSide : BenchSide;
    }

    PerSide<AttentionForm> relateAttentions(const PerSide<FusedForm> &forms) const
    {
        PerSide<AttentionForm> attentions = describeAttentions(forms, m_values);
        inferPadding(attentions, {forms[TargetSide].calls.back(), forms[BenchSide].calls.back()}, m_values);
        return attentions;
    }

    void addForwardRows(const PerSide<FusedForm> &forms)
    {
        for (const Side side : bothSides)
            m_innerCalls[side].insert(forms[side].calls.begin(), forms[side].calls.end() - 1);
        if (forms[TargetSide].family != FusedFamily::Attention) {
            for (const OperandPair &operand : pairOperands(forms, m_values))
                addTensorRow(operand.values, getFusedSide(forms), operand.fusedValue);
            for (const ValuePair &scalars : pairScalars(forms, m_values))
                m_pending.push_back({scalars});
            return;
        }
        const PerSide<AttentionForm> attentions = relateAttentions(forms);
        const auto &[target, bench] = attentions;
        for (std::size_t operand = 0; operand < target.tensors.size(); ++operand)
            addLayoutRow({target.tensors[operand], bench.tensors[operand]}, attentions, operand, getFusedSide(forms));
        addNumberRow("scale", target.scale, bench.scale);
        addNumberRow("dropout_p", target.dropoutProbability, bench.dropoutProbability);
        if (const std::optional<ValuePair> masks = alignMasks(attentions, m_nodes, m_values)) {
            m_pending.push_back({*masks});
            for (const Side side : bothSides) {
                const BoundArguments arguments(getDump(side), m_nodes[side]);
                for (const std::string_view name : {"atten_mask", "attn_mask", "mask", "seq_len", "context_lens"})
                    m_interpreted[side].insert(arguments[name].getTensor());
            }
        }
    }

    /// A gradient has the layout of its tensor. The gradients that a call returns correspond only between fused calls.
    void addBackwardRows(const PerSide<FusedForm> &forms)
    {
        PerSide<std::vector<ValueId>> arriving;
        PerSide<std::vector<ValueId>> returned;
        const FusedFamily family = forms[TargetSide].family;
        PerSide<AttentionForm> attentions
            = family == FusedFamily::Attention ? relateAttentions(forms) : PerSide<AttentionForm>();
        for (const Side side : bothSides) {
            arriving[side] = getCallTensors(getDump(side), m_nodes[side], false);
            returned[side] = getCallTensors(getDump(side), m_nodes[side], true);
            if (family != FusedFamily::Attention)
                attentions[side].layouts[AttentionForm::Result] = findRotaryLayout(getDump(side), forms[side]);
        }
        const auto addGradientRow = [&](const PerSide<std::vector<ValueId>> &gradients, std::size_t index,
                                        std::size_t operand) {
            ValuePair values;
            for (const Side side : bothSides) {
                if (index >= gradients[side].size())
                    return;
                values[side] = gradients[side][index];
                const std::optional<HeadLayout> &layout = attentions[side].layouts[operand];
                if (layout
                    && makeShape(layout->lengths).elementCount != getDump(side).getShape(values[side]).elementCount)
                    return;
            }
            addLayoutRow(values, attentions, operand, getFusedSide(forms));
        };
        const bool areFused = std::ranges::all_of(forms, &FusedForm::isFused);
        // The last call of these forms does not produce the first result, or not all of it.
        if (family != FusedFamily::RotaryPair && family != FusedFamily::GroupedProduct
            && family != FusedFamily::CrossEntropy && family != FusedFamily::GroupedGating
            && std::ranges::none_of(forms, &FusedForm::rotatesHalves))
            addGradientRow(arriving, 0, AttentionForm::Result);
        constexpr std::size_t operandCount = 3;
        if (areFused && family == FusedFamily::Attention && returned[TargetSide].size() == operandCount
            && returned[BenchSide].size() == operandCount) {
            for (std::size_t operand = 0; operand < operandCount; ++operand) {
                // The gradient of a grouped head is the sum over its repeats.
                if (getDump(TargetSide).getShape(returned[TargetSide][operand]).elementCount
                    == getDump(BenchSide).getShape(returned[BenchSide][operand]).elementCount)
                    addGradientRow(returned, operand, operand);
            }
        }
    }

    /// Lists the recorded values that have no row yet. Only a fused call's operands and results remain uncovered.
    void addRemainingRows(const PerSide<FusedForm> &forms, bool isForward)
    {
        for (const Side side : bothSides) {
            const Dump &dump = getDump(side);
            std::unordered_set<ValueId> listed;
            for (const CanonicalRow &row : m_pending) {
                listed.insert(row.values[side]);
                m_interpreted[side].insert(findViewedValue(m_values.getDump(side), row.values[side]));
            }
            const OperatorDefinition *definition = resolveOperator(dump, m_nodes[side]).definition;
            std::size_t outputIndex = 0;
            for (const ValueId id : dump.nodes[m_nodes[side]].values) {
                const Value &value = dump.values[id];
                const bool isAuxiliary
                    = isForward && isProduced(value.role) && definition && definition->isAuxiliaryOutput(outputIndex++);
                const bool isCovered = !forms[side].isFused || !value.isTensor() || value.isUnwritten || isAuxiliary
                    || m_interpreted[side].contains(id);
                if (!listed.contains(id))
                    m_pending.push_back({fromSide(side, id, ValueId()), isCovered});
            }
        }
        std::ranges::stable_sort(m_pending, {}, [&](const CanonicalRow &row) {
            const Side side = row.values[TargetSide] ? TargetSide : BenchSide;
            return m_values.getDump(side).values[row.values[side]].role;
        });
    }

    void markInnerCalls()
    {
        for (const Side side : bothSides) {
            const Dump &dump = getDump(side);
            for (const NodeId node : m_innerCalls[side].empty() ? IdRange<NodeId>() : dump.nodes.ids()) {
                const AlignedNodeId pair
                    = (side == TargetSide ? m_alignment.pairOfTarget : m_alignment.pairOfBench)[node];
                const NodeId forward = dump.nodes[node].forward ? dump.nodes[node].forward : node;
                if (m_alignment.pairs[pair].isPaired() || !m_innerCalls[side].contains(forward))
                    continue;
                m_alignment.pairs[pair].reason = PairReason::Decomposed;
                for (const ValueId value : dump.nodes[node].values)
                    m_rows[pair].push_back({fromSide(side, value, ValueId()), true});
            }
        }
    }

    const FusedFormIndex &m_index;
    CanonicalValues m_values;
    Alignment &m_alignment;
    CanonicalRows m_rows;
    PerSide<std::unordered_set<NodeId>> m_innerCalls;
    PerSide<std::unordered_set<ValueId>> m_interpreted; ///< Recorded tensors that a canonical row stands for.
    NodePair m_nodes;
    PerSide<bool> m_isFused = {};
    std::vector<CanonicalRow> m_pending; ///< The rows of `m_nodes`.
};

} // namespace

CanonicalRows makeCanonicalRows(const FusedFormIndex &forms, PerSide<DumpPtr> &dumps, Alignment &alignment,
                                const TaskContext &task)
{
    return CanonicalRowBuilder(forms, dumps, alignment).build(task);
}

} // namespace driftscope::pairing
