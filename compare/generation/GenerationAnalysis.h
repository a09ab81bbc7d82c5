// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/generation/TokenSequences.h"

#include <cstddef>
#include <optional>
#include <vector>

namespace driftscope {

/// The sequence of each run behind one GeneratedSequence. Either may be null.
struct SequencePair
{
    const RunSequence *target = nullptr;
    const RunSequence *bench = nullptr;
};

/// The entries of Generation::steps that belong to one loop.
struct AlignedLoop
{
    std::size_t firstStepIndex = 0;
    std::size_t stepCount = 0;
    /// The tokens that this loop's prompt holds differ, after an earlier loop diverged.
    bool continuesDivergence = false;
};

/// What the stages of the generation analysis share.
struct GenerationState
{
    const RuleInput &ruleInput;
    GeneratingRun target;
    GeneratingRun bench;
    Generation generation;
    std::vector<SequencePair> sequencePairs; ///< Parallel to Generation::sequences. They point into the two runs.
    std::vector<AlignedLoop> loops; ///< The target's, or the bench's if only it generates.

    const GenerationStep &getStep(const RunSequence &targetSequence, std::size_t tokenIndex) const
    {
        return generation.steps[loops[targetSequence.loopIndex].firstStepIndex + tokenIndex];
    }
    /// The row that holds @p value of the target; none if it has none.
    AlignedValueId findTargetRow(ValueId value) const;
};

/// Compares the generated tokens around the evaluation of a rule set. It does nothing if neither run generates tokens.
class GenerationAnalysis
{
public:
    /// Finds the first divergent tokens. Under the rule sets that search for origins, it hides the later differences
    /// from them and removes the later outcomes, so it must run after the outcomes are compared.
    GenerationAnalysis(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task);
    GenerationAnalysis(const GenerationAnalysis &) = delete;
    GenerationAnalysis &operator=(const GenerationAnalysis &) = delete;

    /// Classifies each divergence by the findings so far, adds its own findings, and sets OutcomeTable::generation.
    void finish() &&;

private:
    EvaluationBuilder &m_builder;
    const TaskContext &m_task;
    std::optional<GenerationState> m_state;
};

} // namespace driftscope
