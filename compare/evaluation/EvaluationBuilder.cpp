// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/evaluation/EvaluationBuilder.h"

#include "base/Hash.h"
#include "base/ParallelIds.h"
#include "compare/dataflow/PaddedPositions.h"
#include "compare/evaluation/Verdict.h"
#include "model/Names.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace driftscope {
namespace {

std::size_t hashOfSentence(const TranslatableMessage &text)
{
    std::size_t hash = std::hash<std::string>()(text.pattern());
    for (const TranslatableMessage &argument : text.arguments())
        hash = mixHash(hash, hashOfSentence(argument));
    return hash;
}

bool isCompared(Status status)
{
    return status != Status::NotCompared && status != Status::Unpaired;
}

/// A call of an unfused form other than its last, whose result the fused operator's pair compares.
bool isUnfusedIntermediate(const AlignedNode &pair)
{
    return !pair.isPaired() && pair.reason == PairReason::Decomposed;
}

void assignWorstInside(const Alignment &alignment, Evaluation &evaluation)
{
    Table<AlignedNodeId, std::optional<Status>> inside(alignment.pairs.size());
    Table<AlignedNodeId, std::uint8_t> hasFusedChild(alignment.pairs.size());
    const std::vector<AlignedNodeId> &order = alignment.tree.topDown();
    for (const AlignedNodeId pair : std::views::reverse(order)) {
        NodeEvaluation &node = evaluation.pairs[pair];
        // The result of a module covers the one-sided calls that prepare the operands of its fused operator.
        if (hasFusedChild[pair] != 0 && node.status <= Status::Rounding && inside[pair] <= Status::Unpaired)
            inside[pair] = std::min(inside[pair], std::optional(Status::Rounding));
        const bool hasData = !alignment.pairs[pair].rows.empty() || alignment.mode() == DumpMode::Structure;
        if ((hasData && !isUnfusedIntermediate(alignment.pairs[pair])) || isCompared(node.status))
            inside[pair] = std::max(inside[pair], std::optional(node.status));
        node.worstInside = inside[pair].value_or(node.status);
        if (const AlignedNodeId parent = alignment.tree.parent(pair)) {
            inside[parent] = std::max(inside[parent], inside[pair]);
            if (alignment.pairs[pair].reason == PairReason::Decomposed)
                hasFusedChild[parent] = 1;
        }
    }
}

} // namespace

SourceLine getSourceLine(const Dump &dump, NodeId node)
{
    const FrameId id = dump.findUserFrame(node);
    if (!id)
        return {};
    const Frame &frame = dump.frames[id];
    return {std::string(dump.strings[frame.file]), frame.line, std::string(dump.strings[frame.code])};
}

EvaluationBuilder::EvaluationBuilder(RuleSetKind rules, const RuleInput &ruleInput, const TaskContext &task)
    : m_ruleInput(ruleInput)
    , m_flow(ruleInput.alignment, task)
{
    const Alignment &alignment = ruleInput.alignment;
    m_evaluation.rules = rules;
    SideOverflow benchOverflow;
    parallelInvoke({
        [&] { m_evaluation.flow = m_flow.edges(); },
        [&] { m_targetOverflow = gradeOverflow(alignment, *alignment.target, &AlignedValue::target, m_flow.target()); },
        [&] { benchOverflow = gradeOverflow(alignment, *alignment.bench, &AlignedValue::bench, m_flow.bench()); },
        [&] { m_differences.resize(alignment.rows.size()); },
        [&] {
            m_evaluation.rows.resize(alignment.rows.size());
            m_evaluation.pairs.resize(alignment.pairs.size());
        },
    });
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        m_evaluation.pairs[pair].targetOverflow = m_targetOverflow.levels[pair];
        m_evaluation.pairs[pair].benchOverflow = benchOverflow.levels[pair];
    }
    if (alignment.isSingleRun())
        return;
    parallelForIds(alignment.rows.ids(), task, [&](AlignedValueId row) {
        const RowDifference &difference = m_differences[row]
            = computeDifference(alignment, ruleInput.measurements, row);
        RowEvaluation &result = m_evaluation.rows[row];
        if (difference.differenceKind == DifferenceKind::Unknown) {
            result.status = alignment.rows[row].isPaired() ? Status::NotCompared : Status::Unpaired;
            return;
        }
        result.error = static_cast<float>(difference.error);
        result.status = difference.differenceKind == DifferenceKind::Identical ? Status::Identical : Status::Rounding;
    });
    if (rules == RuleSetKind::Rounding && ruleInput.tensors != nullptr)
        excludePaddedPositions(alignment, *ruleInput.tensors, m_differences, task);
    for (const AlignedValueId row : alignment.rows.ids()) {
        noteWhyNotCompared(row);
        if (m_differences[row].excludesPadding) {
            m_evaluation.rows[row].error = static_cast<float>(m_differences[row].error);
            flag(row, Status::Rounding, TranslatableMessage::tr("The error excludes the padded positions."));
        }
    }
}

void EvaluationBuilder::noteWhyNotCompared(AlignedValueId row)
{
    const TensorMetrics &metrics = m_ruleInput.measurements.of(row);
    const Status status = m_evaluation.rows[row].status;
    if (metrics.state == MeasureState::Unreadable)
        flag(row, Status::NotCompared,
             TranslatableMessage::tr("Only statistics could be compared: %1").arg(metrics.note));
    else if (m_ruleInput.alignment.rows[row].isCovered && !m_ruleInput.alignment.getPrimaryValue(row).isTensor())
        flag(row, status, TranslatableMessage::tr("The other run uses the same value, by default or in another form."));
    else if (m_ruleInput.alignment.rows[row].isCovered)
        flag(row, status, TranslatableMessage::tr("Another row compares this value."));
    else if (m_ruleInput.alignment.rows[row].tokenScope == TokenScope::Incomparable)
        flag(row, status, TranslatableMessage::tr("This value depends on how the run batches its tokens."));
    else if (status == Status::NotCompared)
        flag(row, status, TranslatableMessage::tr("The dumps hold neither elements nor statistics of this tensor."));
    else if (!metrics.note.empty())
        flag(row, status, metrics.note);
    if (const TokenScope scope = m_ruleInput.alignment.rows[row].tokenScope;
        scope != TokenScope::Whole && scope != TokenScope::Incomparable)
        flag(row, status, TranslatableMessage::tr("The same tokens of both runs are compared."));
    if (m_ruleInput.alignment.rows[row].isReshaped)
        flag(row, status, TranslatableMessage::tr("The shapes differ only by size-1 or merged dimensions."));
}

void EvaluationBuilder::flag(AlignedValueId row, Status status, const TranslatableMessage &reason)
{
    RowEvaluation &result = m_evaluation.rows[row];
    result.status = std::max(result.status, status);
    const std::size_t hash = mixHash(hashOfSentence(reason), result.note.index());
    const auto [first, last] = m_noteIndex.equal_range(hash);
    const auto known = std::find_if(first, last, [&](const auto &entry) {
        const Note &note = m_evaluation.notes[entry.second];
        return note.previous == result.note && note.level == status && note.text == reason;
    });
    if (known == last)
        result.note = m_noteIndex.emplace(hash, m_evaluation.notes.add({status, reason, result.note}))->second;
    else
        result.note = known->second;
}

Finding EvaluationBuilder::startFinding(FindingKind kind, AlignedNodeId pair, AlignedValueId row) const
{
    const Alignment &alignment = m_ruleInput.alignment;
    const AlignedNode &nodes = alignment.pairs[pair];
    const Dump &dump = alignment.getPrimaryDump(pair);
    const Node &node = alignment.getPrimaryNode(pair);
    const DumpSource &source = alignment.target->sources[nodes.target ? node.source : 0];

    Finding finding;
    finding.kind = kind;
    finding.pair = pair;
    finding.row = row;
    finding.node = dump.getName(alignment.getPrimaryNodeId(pair));
    finding.benchNode = alignment.bench->getName(nodes.bench);
    finding.step = source.step;
    finding.rank = source.rank;
    finding.targetSource = getSourceLine(*alignment.target, nodes.target);
    finding.benchSource = getSourceLine(*alignment.bench, nodes.bench);

    const std::string_view path = dump.getModulePath(alignment.getPrimaryNodeId(pair));
    finding.key.append(getKeyword(kind)).append(" ").append(path).append(path.empty() ? "" : "/");
    finding.key.append(dump.strings[node.operation]).append(node.direction == Direction::Forward ? "" : " backward");
    if (row)
        finding.key.append(" ").append(
            formatSlotLabel(alignment.getPrimaryDump(row), alignment.getPrimaryValueId(row)));
    if (node.kind == NodeKind::Api && path.empty()) // Without a module, only the source line tells calls apart.
        finding.key.append(" at ").append(finding.targetSource.code);
    return finding;
}

void EvaluationBuilder::finalizeNodes()
{
    const Alignment &alignment = m_ruleInput.alignment;
    const Status oneSided = alignment.isSingleRun() ? Status::NotCompared : Status::Unpaired;
    parallelForIds(alignment.pairs.ids(), {}, [&](AlignedNodeId pair) {
        NodeEvaluation &result = m_evaluation.pairs[pair];
        std::optional<Status> worst;
        bool hasTensorResult = false;
        bool hasComparedResult = false;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const RowEvaluation &leaf = m_evaluation.rows[row];
            const Value &value = alignment.getPrimaryValue(row);
            if (isCompared(leaf.status))
                worst = std::max(worst.value_or(Status::Identical), leaf.status);
            if (value.isTensor() && isProduced(value.role)) {
                hasTensorResult = true;
                hasComparedResult |= isCompared(leaf.status);
                if (isCompared(leaf.status))
                    result.error = std::fmax(result.error, leaf.error);
            }
        }
        const bool isIntermediate = isUnfusedIntermediate(alignment.pairs[pair]);
        if (!isIntermediate && !alignment.pairs[pair].isPaired())
            worst = alignment.isSingleRun() ? worst.value_or(oneSided) : std::max(worst.value_or(oneSided), oneSided);
        else if (isIntermediate || !worst || (hasTensorResult && !hasComparedResult))
            worst = std::max(worst.value_or(Status::NotCompared), Status::NotCompared);
        result.status = result.status > Status::Unpaired ? std::max(result.status, *worst) : *worst;
    });
    assignWorstInside(alignment, m_evaluation);
}

Evaluation EvaluationBuilder::finish(const Suppressions &suppressions) &&
{
    finalizeNodes();
    computeVerdict(m_ruleInput, suppressions, m_evaluation);
    return std::move(m_evaluation);
}

} // namespace driftscope
