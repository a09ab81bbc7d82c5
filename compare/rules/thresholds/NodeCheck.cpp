// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/thresholds/NodeCheck.h"

#include <algorithm>

namespace driftscope {

bool NodeCheck::hasMeasuredOutput() const
{
    return std::ranges::any_of(outputs, [&](AlignedValueId row) { return measurements.measured(row) != nullptr; });
}

std::vector<ThresholdViolation> checkNodes(const RuleInput &ruleInput, EvaluationBuilder &builder,
                                           const TaskContext &task, void (*checkNode)(NodeCheck &))
{
    const Alignment &alignment = ruleInput.alignment;
    NodeCheck node = {alignment, ruleInput.measurements, builder};
    std::vector<ThresholdViolation> gravest;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        task.throwIfCancelled();
        node.pair = pair;
        node.inputs.clear();
        node.outputs.clear();
        node.violations.clear();
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            if (alignment.rows[row].isPaired())
                (isProduced(node.target(row).role) ? node.outputs : node.inputs).push_back(row);
        }
        if (node.inputs.empty() && node.outputs.empty())
            continue;
        checkNode(node);
        std::ranges::stable_sort(node.violations, {}, &ThresholdViolation::rule);
        for (const ThresholdViolation &violation : node.violations)
            builder.flag(violation.row, getTraits(violation.rule).level, getTraits(violation.rule).reason);
        if (!node.violations.empty())
            gravest.push_back(node.violations.front());
    }
    return gravest;
}

} // namespace driftscope
