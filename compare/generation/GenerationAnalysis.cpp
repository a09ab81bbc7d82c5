// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/GenerationAnalysis.h"

#include "compare/generation/ConstantArguments.h"
#include "compare/generation/DivergedSteps.h"
#include "compare/generation/DivergenceCauses.h"
#include "compare/generation/PositionCounters.h"
#include "compare/generation/SequenceComparison.h"

#include <memory>
#include <utility>

namespace driftscope {

AlignedValueId GenerationState::findTargetRow(ValueId value) const
{
    if (!value)
        return {};
    const Alignment &alignment = ruleInput.alignment;
    for (const AlignedValueId row : alignment.pairs[alignment.pairOfTarget[target.dump.values[value].node]].rows) {
        if (alignment.rows[row].target == value)
            return row;
    }
    return {};
}

GenerationAnalysis::GenerationAnalysis(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task)
    : m_builder(builder)
    , m_task(task)
{
    if (!builder.evaluation().outcomes)
        return;
    const Alignment &alignment = ruleInput.alignment;
    const TensorSource *tensors = alignment.mode() == DumpMode::Tensor ? ruleInput.tensors : nullptr;
    const std::shared_ptr<const RunPasses> passes = findRunPasses(alignment);
    m_state.emplace(GenerationState{ruleInput, readGeneratingRun(*alignment.target, passes->target, tensors, task),
                                    readGeneratingRun(*alignment.bench, passes->bench, tensors, task)});
    if (m_state->target.loops.empty() && m_state->bench.loops.empty()) {
        m_state.reset();
        return;
    }
    alignSteps(*m_state);
    compareSequences(*m_state, task);
    markDivergedSteps(*m_state, builder, task);
}

void GenerationAnalysis::finish() &&
{
    if (!m_state)
        return;
    if (m_builder.rules() < RuleSetKind::Msprobe) {
        checkPositionCounters(*m_state, m_builder);
        checkConstantArguments(*m_state, m_builder);
    }
    classifyDivergences(*m_state, m_builder, m_task);
    auto outcomes = std::make_shared<OutcomeTable>(*m_builder.evaluation().outcomes);
    outcomes->generation = std::make_shared<const Generation>(std::move(m_state->generation));
    m_builder.evaluation().outcomes = std::move(outcomes);
}

} // namespace driftscope
