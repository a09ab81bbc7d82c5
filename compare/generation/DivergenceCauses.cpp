// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/DivergenceCauses.h"

#include "compare/generation/DivergedSteps.h"
#include "compare/generation/LogitOutcomes.h"
#include "compare/generation/SequenceComparison.h"
#include "compare/generation/TokenMargins.h"
#include "compare/training/FindingInsertion.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

namespace driftscope {
namespace {

/// Logits with a smaller relative error are too close for a tie to be a plausible cause of other tokens.
constexpr double maxNegligibleLogitError = 1e-5;

/// One divergent token while it is classified.
struct DivergentToken
{
    std::size_t sequenceIndex = 0;
    SequencePair sequences;
    GeneratedSequence &result;
    TokenDivergence &divergence;
    const LoopStep &targetStep;
    const LoopStep &benchStep;
    std::int64_t targetId = unknownToken;
    std::int64_t benchId = unknownToken;

    void setCause(DivergenceCause cause, TranslatableMessage explanation) const
    {
        divergence.cause = cause;
        divergence.explanation = std::move(explanation);
    }
};

TranslatableMessage describeDivergence(const GeneratedSequence &result)
{
    const std::size_t index = result.divergence->tokenIndex;
    const std::int64_t targetId = result.targetTokens[index].id;
    const std::int64_t benchId = result.benchTokens[index].id;
    if (result.batchSize > 1 || targetId == unknownToken || benchId == unknownToken)
        return TranslatableMessage::tr("Generated token %1 differs. %2").arg(index).arg(result.divergence->explanation);
    return TranslatableMessage::tr("Generated token %1 is %2, and %3 in the bench. %4")
        .arg(index)
        .arg(targetId)
        .arg(benchId)
        .arg(result.divergence->explanation);
}

class DivergenceClassifier
{
public:
    DivergenceClassifier(GenerationState &state, EvaluationBuilder &builder)
        : m_state(state)
        , m_alignment(state.ruleInput.alignment)
        , m_builder(builder)
        , m_tolerance(getLogitTolerance(*builder.evaluation().outcomes))
        , m_roundoff(getTraits(builder.evaluation().outcomes->precision).unitRoundoff)
    {
        for (const Finding &finding : builder.evaluation().findings) {
            if (finding.kind == FindingKind::RandomState && isInSampler(finding.pair)) {
                m_hasSamplerFinding = true;
                continue;
            }
            m_faults.insert(finding.pair);
            m_faults.insert(finding.repeats.begin(), finding.repeats.end());
        }
        for (const Outcome &outcome : builder.evaluation().outcomes->outcomes) {
            if (outcome.kind == OutcomeKind::Output && outcome.agreement == Agreement::Differ)
                m_faults.insert(outcome.pair);
        }
    }

    void classifySequences(const TaskContext &task) &&
    {
        for (std::size_t index = 0; index < m_state.sequencePairs.size(); ++index) {
            task.throwIfCancelled();
            const SequencePair &sequences = m_state.sequencePairs[index];
            GeneratedSequence &result = m_state.generation.sequences[index];
            if (sequences.target == nullptr || sequences.bench == nullptr)
                continue;
            const bool hasWrongLogits = checkLogitErrors(index);
            if (!result.divergence)
                continue;
            const std::size_t tokenIndex = result.divergence->tokenIndex;
            classifyToken({index, sequences, result, *result.divergence,
                           m_state.target.getStep(*sequences.target, tokenIndex),
                           m_state.bench.getStep(*sequences.bench, tokenIndex), result.targetTokens[tokenIndex].id,
                           result.benchTokens[tokenIndex].id},
                          hasWrongLogits);
        }
        if (m_builder.rules() >= RuleSetKind::Msprobe) {
            m_state.generation.inconclusiveReason = {};
            return;
        }
        for (auto &[kind, finding] : m_findings)
            insertFinding(m_builder, std::move(finding));
        reportUnsettledDivergence();
    }

private:
    bool isInSampler(AlignedNodeId pair) const
    {
        const NodeId node = pair ? m_alignment.pairs[pair].target : NodeId();
        return node && std::ranges::any_of(m_state.target.loops, [&](const GenerationLoop &loop) {
                   const auto step = std::ranges::lower_bound(loop.steps, node, {}, &LoopStep::lastCall);
                   return step != loop.steps.end() && node > m_state.target.dump.values[step->pass.logits].node;
               });
    }

    /// The first node that is known to be wrong, from the prefill of @p sequence up to step @p tokenIndex.
    AlignedNodeId findEarlierFault(const RunSequence &sequence, std::size_t tokenIndex) const
    {
        const IdRange<AlignedNodeId> pairs = m_state.getStep(sequence, tokenIndex).pairs;
        const bool hasOtherWeights = m_builder.evaluation().weights == Agreement::Differ;
        const auto fault
            = m_faults.lower_bound(AlignedNodeId(hasOtherWeights ? 0 : m_state.getStep(sequence, 0).pairs.first));
        return fault != m_faults.end() && fault->index() < pairs.first + pairs.count ? *fault : AlignedNodeId();
    }

    /// Keeps the first finding of each kind, and returns null for a later one.
    Finding *addFinding(FindingKind kind, NodeId node, ValueId value, double error)
    {
        const auto [entry, isNew] = m_findings.try_emplace(kind);
        if (!isNew)
            return nullptr;
        const AlignedNodeId pair = m_alignment.pairOfTarget[node];
        const AlignedValueId row = m_state.findTargetRow(value);
        entry->second
            = m_builder.startFinding(kind, pair, row && m_alignment.rows[row].pair == pair ? row : AlignedValueId());
        entry->second.error = error;
        return &entry->second;
    }

    /// A sequence stays comparable after another one of its batch diverged, but only by its own row of the logits.
    bool checkLogitErrors(std::size_t sequenceIndex)
    {
        const RunSequence &sequence = *m_state.sequencePairs[sequenceIndex].target;
        const std::vector<float> &errors = m_state.generation.sequences[sequenceIndex].logitErrors;
        const auto error = std::ranges::find_if(errors, [&](float candidate) { return candidate > m_tolerance; });
        if (error == errors.end() || m_state.loops[sequence.loopIndex].continuesDivergence)
            return false;
        const auto tokenIndex = static_cast<std::size_t>(error - errors.begin());
        if (findEarlierFault(sequence, tokenIndex))
            return true;
        const ValueId logits = m_state.target.getStep(sequence, tokenIndex).pass.logits;
        if (Finding *finding
            = addFinding(FindingKind::WrongResult, m_state.target.dump.values[logits].node, logits, *error)) {
            finding->summary = TranslatableMessage::tr("The logits of generated token %1 in sequence %2 differ by %3, "
                                                       "although the earlier tokens of that sequence agree.")
                                   .arg(tokenIndex)
                                   .arg(sequenceIndex)
                                   .arg(formatPercentage(*error));
            finding->advice = TranslatableMessage::tr("Dump this sequence as a batch of one, to locate the origin.");
        }
        return true;
    }

    TokenScores readScores(const DivergentToken &token, ValueId ForwardPass::*value) const
    {
        const std::size_t index = token.divergence.tokenIndex;
        return pairScoreRows(readScoreRow(m_state.target, *token.sequences.target, index, value),
                             readScoreRow(m_state.bench, *token.sequences.bench, index, value));
    }

    /// Returns whether each run's token has its top score, among the logits or else after the logits processors.
    bool measureGreedyMargins(const DivergentToken &token) const
    {
        const auto isGreedy = [&](const TokenScores &scores) {
            return isTopScore(scores.target, token.targetId) && isTopScore(scores.bench, token.benchId);
        };
        const TokenScores logits = readScores(token, &ForwardPass::logits);
        measureMargins(logits, token.targetId, token.benchId, m_roundoff, token.divergence);
        if (isGreedy(logits) || token.targetStep.isSampled || token.benchStep.isSampled)
            return isGreedy(logits);
        const TokenScores processed = readScores(token, &ForwardPass::scores);
        if (logits.empty() || !isGreedy(processed))
            return false;
        // The error of the processed scores would include that of a processor that differs.
        const double logitError = token.divergence.logitError;
        measureMargins(processed, token.targetId, token.benchId, m_roundoff, token.divergence);
        token.divergence.logitError = logitError;
        return true;
    }

    void classifyToken(const DivergentToken &token, bool hasWrongLogits)
    {
        const RunSequence &sequence = *token.sequences.target;
        const std::size_t index = token.divergence.tokenIndex;
        const bool isGreedy = measureGreedyMargins(token);
        const bool isChanged = isChangedAfterSelection(token.sequences, index);
        const bool hasNextStep = token.targetStep.feedback != TokenFeedback::None;
        const AlignedNodeId fault = findEarlierFault(sequence, isChanged && hasNextStep ? index + 1 : index);
        if (m_state.loops[sequence.loopIndex].continuesDivergence
            || (fault && m_builder.evaluation().inputs == Agreement::Differ
                && hasDifferentPrompt(m_state, m_builder, sequence.loopIndex))) {
            token.setCause(DivergenceCause::Prompt, TranslatableMessage::tr("The runs read different prompts."));
        } else if (fault) {
            token.setCause(DivergenceCause::Fault,
                           TranslatableMessage::tr("The runs already differ beyond rounding at %1.")
                               .arg(m_alignment.getPrimaryDump(fault).getName(m_alignment.getPrimaryNodeId(fault))));
        } else if (hasWrongLogits) {
            token.setCause(DivergenceCause::Fault,
                           TranslatableMessage::tr("The logits of this sequence differ beyond rounding."));
        } else if (isChanged) {
            reportWrongSelection(
                token, TranslatableMessage::tr("Both runs select the same token, but their next steps read others."));
        } else {
            classifySelection(token, isGreedy);
        }
    }

    /// For a token whose logits agree within rounding.
    void classifySelection(const DivergentToken &token, bool isGreedy)
    {
        const TokenDivergence &divergence = token.divergence;
        const bool hasSelections = token.targetStep.pass.selection && token.benchStep.pass.selection;
        const double margin = std::max(divergence.targetMargin, divergence.benchMargin);
        if (hasSelections && token.targetStep.isSampled != token.benchStep.isSampled) {
            reportSampling(token, TranslatableMessage::tr("One run samples, and the other selects the top token."));
        } else if (token.targetStep.isSampled || token.benchStep.isSampled) {
            reportSampling(token,
                           TranslatableMessage::tr("The logits agree within rounding, and the runs draw different "
                                                   "random samples from them."));
        } else if (isGreedy && margin <= divergence.logitError) {
            token.setCause(DivergenceCause::Tie,
                           TranslatableMessage::tr("The margin between the two tokens, %1, is within the measured "
                                                   "logit error of %2.")
                               .arg(margin)
                               .arg(divergence.logitError));
        } else if (isGreedy) {
            reportWrongSelection(token,
                                 TranslatableMessage::tr("The margin between the two tokens, %1, exceeds the measured "
                                                         "logit error of %2.")
                                     .arg(margin)
                                     .arg(divergence.logitError));
        } else if (hasSelections && !readScores(token, &ForwardPass::scores).empty()) {
            reportWrongSelection(token, TranslatableMessage::tr("A run selects a token that lacks the top score."));
        } else if (!hasSelections && estimateLogitError(token) <= maxNegligibleLogitError) {
            reportSampling(token,
                           TranslatableMessage::tr("The logits agree, so the sampler, which the dumps do not record, "
                                                   "selects different tokens."));
        } else if (!hasSelections) {
            token.setCause(
                DivergenceCause::Undetermined,
                TranslatableMessage::tr("The logits agree within rounding, but the dumps do not show how the "
                                        "token is selected. Dump greedy decoding with the task \"tensor\" "
                                        "at level \"mix\"."));
        } else {
            token.setCause(
                DivergenceCause::Undetermined,
                TranslatableMessage::tr("The logits agree within rounding, so it may be a tie, but statistics "
                                        "do not show the margin. Dump with the task \"tensor\"."));
        }
    }

    double estimateLogitError(const DivergentToken &token) const
    {
        const ValueId target = token.targetStep.pass.logits;
        const ValueId bench = token.benchStep.pass.logits;
        const std::int64_t count = m_state.target.dump.getShape(target).elementCount;
        if (!std::isnan(token.result.logitErrors.back()) || count != m_state.bench.dump.getShape(bench).elementCount)
            return token.result.logitErrors.back();
        // Statistics of a narrow type can be equal although the elements are not.
        const RowDifference difference
            = computeStatisticsDifference(m_state.target.dump.values[target], m_state.bench.dump.values[bench], count);
        return difference.differenceKind == DifferenceKind::Unknown ? unknownNumber : difference.error + m_roundoff;
    }

    void addSelectionFinding(FindingKind kind, const DivergentToken &token, TranslatableMessage advice)
    {
        const ForwardPass &pass = token.targetStep.pass;
        const NodeId node = pass.selection ? pass.selection : m_state.target.dump.values[pass.logits].node;
        if (Finding *finding = addFinding(kind, node, pass.selectedTokens, 1)) {
            finding->summary = describeDivergence(token.result);
            finding->advice = std::move(advice);
            if (m_state.generation.sequences.size() > 1)
                finding->evidence.push_back(TranslatableMessage::tr("Sequence: %1.").arg(token.sequenceIndex));
        }
    }

    void reportSampling(const DivergentToken &token, TranslatableMessage explanation)
    {
        token.setCause(DivergenceCause::Sampling, std::move(explanation));
        if (!m_hasSamplerFinding) {
            addSelectionFinding(
                FindingKind::RandomState, token,
                TranslatableMessage::tr("Compare with greedy decoding: different devices draw different "
                                        "random numbers even from one seed."));
        }
    }

    void reportWrongSelection(const DivergentToken &token, TranslatableMessage explanation)
    {
        token.setCause(DivergenceCause::Fault, std::move(explanation));
        addSelectionFinding(FindingKind::IndexMismatch, token,
                            TranslatableMessage::tr("Check the logits processors, the selection, and the code that "
                                                    "passes the token to the next step."));
    }

    /// Words the verdict for the causes that are no finding.
    void reportUnsettledDivergence()
    {
        Generation &generation = m_state.generation;
        const GeneratedSequence &primary = generation.sequences[generation.findPrimarySequence()];
        for (const GeneratedSequence &result : generation.sequences) {
            // One sequence that diverges can end the whole batch earlier.
            if (!primary.divergence && endsEarlyInOneRun(result)) {
                generation.inconclusiveReason
                    = TranslatableMessage::tr("No compared token differs, but the target generates %1 and the bench "
                                              "%2. Check the end-of-sequence "
                                              "ids and the length limits.")
                          .arg(result.targetTokens.size())
                          .arg(result.benchTokens.size());
            }
        }
        const auto undetermined = std::ranges::find_if(generation.sequences, [](const GeneratedSequence &result) {
            return result.divergence && result.divergence->cause == DivergenceCause::Undetermined;
        });
        if (undetermined != generation.sequences.end())
            generation.inconclusiveReason = describeDivergence(*undetermined);
        if (primary.divergence)
            m_builder.evaluation().headlinePair = primary.targetTokens[primary.divergence->tokenIndex].pair;
        if (primary.divergence && primary.divergence->cause == DivergenceCause::Tie) {
            m_builder.evaluation().headline
                = TranslatableMessage::tr("The runs agree within rounding up to a tie, after which they read different "
                                          "tokens. %1")
                      .arg(describeDivergence(primary));
        }
    }

    GenerationState &m_state;
    const Alignment &m_alignment;
    EvaluationBuilder &m_builder;
    double m_tolerance;
    double m_roundoff;
    std::set<AlignedNodeId> m_faults; ///< The origins and the disagreeing outputs.
    std::map<FindingKind, Finding> m_findings;
    bool m_hasSamplerFinding = false;
};

} // namespace

void classifyDivergences(GenerationState &state, EvaluationBuilder &builder, const TaskContext &task)
{
    DivergenceClassifier(state, builder).classifySequences(task);
}

} // namespace driftscope
