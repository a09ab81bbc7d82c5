// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/DivergedSteps.h"

#include "compare/generation/LogitOutcomes.h"
#include "compare/generation/SequenceComparison.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

namespace driftscope {
namespace {

class DivergedStepMarker
{
public:
    DivergedStepMarker(GenerationState &state, EvaluationBuilder &builder)
        : m_state(state)
        , m_alignment(state.ruleInput.alignment)
        , m_builder(builder)
        , m_firstExcludedPairs(state.loops.size())
        , m_comparedScores(state.loops.size())
        , m_isExcluded(m_alignment.pairs.size())
    {
    }

    void markSteps(const TaskContext &task) &&
    {
        for (std::size_t index = 0; index < m_state.sequencePairs.size(); ++index) {
            if (m_state.generation.sequences[index].divergence)
                addDivergence(m_state.sequencePairs[index], m_state.generation.sequences[index]);
        }
        bool hasDiverged = false;
        for (std::size_t index = 0; index < m_state.loops.size(); ++index) {
            AlignedLoop &loop = m_state.loops[index];
            loop.continuesDivergence = hasDiverged && hasDifferentPrompt(m_state, m_builder, index);
            if (loop.continuesDivergence)
                m_firstExcludedPairs[index] = AlignedNodeId(m_state.generation.steps[loop.firstStepIndex].pairs.first);
            if (m_firstExcludedPairs[index]) {
                hasDiverged = true;
                excludeRestOfLoop(index);
                excludeUnrecognizedSearch(m_state.target.loops[index]);
            }
        }
        if (m_builder.rules() >= RuleSetKind::Msprobe)
            return;
        // One sequence that diverges can end the whole batch earlier.
        if (!hasDiverged)
            excludeAfterEarlyEnds();
        auto outcomes = std::make_shared<OutcomeTable>(*m_builder.evaluation().outcomes);
        std::erase_if(outcomes->outcomes, [&](const Outcome &outcome) {
            const AlignedValueId row = outcome.targetRow ? outcome.targetRow : outcome.benchRow;
            return outcome.kind != OutcomeKind::Weights && row && m_isExcluded[m_alignment.rows[row].pair] != 0;
        });
        addLogitOutcomes(m_state, m_builder, m_isExcluded, *outcomes, task);
        std::erase(m_comparedScores, AlignedValueId());
        std::ranges::sort(m_comparedScores);
        addScoreOutcomes(m_state, m_builder, m_comparedScores, *outcomes, task);
        m_builder.evaluation().outcomes = std::move(outcomes);
        for (const AlignedNodeId pair : m_alignment.pairs.ids()) {
            if (m_isExcluded[pair] != 0)
                excludeDifferences(pair);
        }
    }

private:
    void addDivergence(const SequencePair &sequences, const GeneratedSequence &result)
    {
        const std::size_t tokenIndex = result.divergence->tokenIndex;
        const LoopStep &step = m_state.target.getStep(*sequences.target, tokenIndex);
        const bool isSampled = step.isSampled || m_state.bench.getStep(*sequences.bench, tokenIndex).isSampled;
        const bool hasMargins = !std::isnan(result.logitErrors.back()) && m_builder.rules() == RuleSetKind::Rounding;
        AlignedNodeId first(m_alignment.pairOfTarget[step.lastCall].index() + 1);
        // The search for origins keeps what the margins cannot decide: the selection, or the calls that pass it on.
        if (isChangedAfterSelection(sequences, tokenIndex) && step.feedback != TokenFeedback::None) {
            const NodeId nextLookup = m_state.target.getStep(*sequences.target, tokenIndex + 1).pass.lookup;
            first = AlignedNodeId(m_alignment.pairOfTarget[nextLookup].index() + 1);
        } else if (step.pass.selection && (isSampled || hasMargins)) {
            first = m_alignment.pairOfTarget[step.pass.selection];
        }
        AlignedNodeId &loopFirst = m_firstExcludedPairs[sequences.target->loopIndex];
        if (first < loopFirst && !isSampled)
            m_comparedScores[sequences.target->loopIndex] = m_state.findTargetRow(step.pass.scores);
        loopFirst = std::min(loopFirst, first); // The id "none" is the largest.
    }

    /// The calls up to the next loop, such as a training step on the generated sequences, read the other tokens too.
    void excludeRestOfLoop(std::size_t loopIndex)
    {
        std::vector<GenerationStep> &steps = m_state.generation.steps;
        const AlignedLoop &loop = m_state.loops[loopIndex];
        const std::size_t nextStepIndex = loop.firstStepIndex + loop.stepCount;
        const std::uint32_t first = m_firstExcludedPairs[loopIndex].index();
        const std::size_t end = findNextLoopStart(loopIndex);
        for (std::size_t index = first; index < end; ++index)
            m_isExcluded[AlignedNodeId(index)] = 1;
        for (std::size_t index = loop.firstStepIndex; index < nextStepIndex; ++index)
            steps[index].followsDivergence = steps[index].pairs.first >= first;
        const IdRange<AlignedNodeId> lastPairs = steps[nextStepIndex - 1].pairs;
        bool hasLaterModelCalls = loop.continuesDivergence;
        for (std::size_t index = lastPairs.first + lastPairs.count; index < end && !hasLaterModelCalls; ++index) {
            const AlignedNodeId pair(index);
            hasLaterModelCalls = m_alignment.getPrimaryNode(pair).direction != Direction::Forward
                || m_builder.flow().getTraits(pair).type == OperatorClass::Lookup;
        }
        if (hasLaterModelCalls) {
            m_state.generation.inconclusiveReason = TranslatableMessage::tr(
                "The generated tokens differ, so the later calls that read them could not be compared. Give both runs "
                "the same sequences.");
        }
    }

    /// After a sequence ends in one run, that run stops or reads padding, so calls of different steps can be paired.
    void excludeAfterEarlyEnds()
    {
        std::map<std::size_t, AlignedNodeId> lastCommonPairs; // By loop.
        for (std::size_t index = 0; index < m_state.sequencePairs.size(); ++index) {
            const GeneratedSequence &result = m_state.generation.sequences[index];
            if (!endsEarlyInOneRun(result))
                continue;
            const auto &[target, bench] = m_state.sequencePairs[index];
            const std::size_t stepIndex
                = std::min(findLastStepIndex(m_state.target, *target), findLastStepIndex(m_state.bench, *bench));
            AlignedNodeId &last = lastCommonPairs[target->loopIndex];
            last = std::min({last, m_alignment.pairOfTarget[m_state.target.getStep(*target, stepIndex).lastCall],
                             m_alignment.pairOfBench[m_state.bench.getStep(*bench, stepIndex).lastCall]});
        }
        for (const auto &[loopIndex, last] : lastCommonPairs) {
            for (std::size_t index = last.index() + 1; index < findNextLoopStart(loopIndex); ++index)
                m_isExcluded[AlignedNodeId(index)] = 1;
            excludeStoppingCriteria(m_state.target.loops[loopIndex]);
            m_exclusionNote = TranslatableMessage::tr("A sequence ends in one run only, so the runs differ here.");
        }
    }

    /// Without a recorded selection, the last step has no token.
    static std::size_t findLastStepIndex(const GeneratingRun &run, const RunSequence &sequence)
    {
        return sequence.tokens.size() - (run.loops[sequence.loopIndex].steps.back().pass.selection ? 1 : 0);
    }

    /// The calls on integers and Booleans between the passes. What a pass receives from them is still evaluated.
    void excludeStoppingCriteria(const GenerationLoop &loop)
    {
        const Dump &dump = m_state.target.dump;
        const auto excludeDiscreteCalls = [&](std::uint32_t first, std::uint32_t end) {
            for (NodeId node(first); node.index() < end; node = NodeId(node.index() + 1)) {
                bool hasRealTensor = false;
                for (const ValueId value : dump.nodes[node].values)
                    hasRealTensor |= dump.values[value].isTensor() && isInexact(dump.values[value].dtype);
                if (!hasRealTensor)
                    m_isExcluded[m_alignment.pairOfTarget[node]] = 1;
            }
        };
        excludeDiscreteCalls(loop.nodes.first, loop.promptPasses.front().nodes.first);
        for (std::size_t index = 0; index + 1 < loop.steps.size(); ++index)
            excludeDiscreteCalls(loop.steps[index].lastCall.index() + 1, loop.steps[index + 1].pass.nodes.first);
    }

    /// The index of the first pair of the loop after @p loopIndex, or the number of pairs.
    std::size_t findNextLoopStart(std::size_t loopIndex) const
    {
        const std::vector<GenerationStep> &steps = m_state.generation.steps;
        const std::size_t stepIndex = m_state.loops[loopIndex].firstStepIndex + m_state.loops[loopIndex].stepCount;
        return stepIndex < steps.size() ? steps[stepIndex].pairs.first : m_alignment.pairs.size();
    }

    /// A beam search orders candidates that never become tokens, so rounding changes its integers in any step.
    void excludeUnrecognizedSearch(const GenerationLoop &loop)
    {
        for (std::size_t index = 0; index + 1 < loop.steps.size() && !loop.steps[index].pass.selection; ++index) {
            const std::uint32_t end = loop.steps[index + 1].pass.nodes.first;
            for (std::uint32_t node = loop.steps[index].lastCall.index() + 1; node < end; ++node)
                m_isExcluded[m_alignment.pairOfTarget[NodeId(node)]] = 1;
        }
    }

    void excludeDifferences(AlignedNodeId pair)
    {
        Evaluation &evaluation = m_builder.evaluation();
        for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
            if (m_builder.difference(row).differenceKind <= DifferenceKind::Identical || m_builder.flow().isWeight(row)
                || m_builder.targetOverflow().first == row || std::ranges::binary_search(m_comparedScores, row))
                continue;
            m_builder.excludeDifference(row);
            RowEvaluation &result = evaluation.rows[row];
            const bool sharesNote = !result.note;
            result.status = Status::Inherited;
            if (sharesNote && m_sharedNote) {
                result.note = m_sharedNote;
                continue;
            }
            m_builder.flag(row, Status::Inherited, m_exclusionNote);
            m_sharedNote = sharesNote ? result.note : m_sharedNote;
        }
    }

    GenerationState &m_state;
    const Alignment &m_alignment;
    EvaluationBuilder &m_builder;
    std::vector<AlignedNodeId> m_firstExcludedPairs; ///< By loop.
    /// The operand of the greedy selection at each loop's first divergent token. It stays comparable.
    std::vector<AlignedValueId> m_comparedScores;
    Table<AlignedNodeId, std::uint8_t> m_isExcluded;
    TranslatableMessage m_exclusionNote
        = TranslatableMessage::tr("The runs generated different tokens, so their inputs differ here.");
    NoteId m_sharedNote;
};

} // namespace

void markDivergedSteps(GenerationState &state, EvaluationBuilder &builder, const TaskContext &task)
{
    DivergedStepMarker(state, builder).markSteps(task);
}

bool hasDifferentPrompt(const GenerationState &state, const EvaluationBuilder &builder, std::size_t loopIndex)
{
    return std::ranges::any_of(state.target.loops[loopIndex].promptPasses, [&](const ForwardPass &pass) {
        const AlignedValueId row = state.findTargetRow(pass.tokens);
        return row && builder.difference(row).differenceKind > DifferenceKind::Identical;
    });
}

} // namespace driftscope
