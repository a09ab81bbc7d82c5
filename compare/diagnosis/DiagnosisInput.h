// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/NoiseProfile.h"
#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// What every stage of the diagnosis reads. The referenced objects must outlive it.
struct DiagnosisInput
{
    DiagnosisInput(const RuleInput &source, const EvaluationBuilder &evaluationBuilder,
                   const NoiseProfile &noiseProfile, const TaskContext &taskContext)
        : ruleInput(source)
        , alignment(source.alignment)
        , builder(evaluationBuilder)
        , flow(evaluationBuilder.flow())
        , profile(noiseProfile)
        , task(taskContext)
        , isExact(evaluationBuilder.rules() == RuleSetKind::Exact)
    {
    }

    const RuleInput &ruleInput;
    const Alignment &alignment;
    const EvaluationBuilder &builder;
    const DataFlow &flow;
    const NoiseProfile &profile;
    const TaskContext &task;
    bool isExact; ///< Every difference counts.

    OperatorClass getCategory(AlignedNodeId pair) const { return flow.getTraits(pair).type; }
    Direction getDirection(AlignedNodeId pair) const { return alignment.getPrimaryNode(pair).direction; }
    /// The producers of @p row on the target and on the bench.
    std::array<ProducerEdge, 2> getProducers(AlignedValueId row) const
    {
        return {flow.target().rows[row].link, flow.bench().rows[row].link};
    }
};

} // namespace driftscope
