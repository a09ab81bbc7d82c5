// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/rules/thresholds/Threshold.h"

namespace driftscope {

/// The paired rows of one node, as a threshold rule set examines them.
struct NodeCheck
{
    const Alignment &alignment;
    const Measurements &measurements;
    EvaluationBuilder &builder;
    AlignedNodeId pair;
    std::vector<AlignedValueId> inputs; ///< With parameters.
    std::vector<AlignedValueId> outputs;
    std::vector<ThresholdViolation> violations;

    const Value &target(AlignedValueId row) const { return alignment.target->values[alignment.rows[row].target]; }
    const Value &bench(AlignedValueId row) const { return alignment.bench->values[alignment.rows[row].bench]; }
    /// Whether elements are the evidence. Where no output's could be read, the rules for statistics stand in.
    bool hasMeasuredOutput() const;

    void report(Threshold rule, AlignedValueId row, std::optional<double> before = {}, std::optional<double> after = {})
    {
        violations.push_back({rule, row, before, after});
    }
};

/// Runs @p checkNode on every node that has paired rows, and flags the rows of the breaches that it
/// reports. Returns each node's gravest breach, in execution order.
std::vector<ThresholdViolation> checkNodes(const RuleInput &ruleInput, EvaluationBuilder &builder,
                                           const TaskContext &task, void (*checkNode)(NodeCheck &));

} // namespace driftscope
