// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/StructureRules.h"

#include "compare/diagnosis/Descriptions.h"
#include "compare/evaluation/EvaluationBuilder.h"
#include "model/RecordLoss.h"

#include <map>

namespace driftscope {
namespace {

Finding describeOneSidedTree(const Alignment &alignment, const EvaluationBuilder &builder, AlignedNodeId root)
{
    Finding finding = builder.startFinding(FindingKind::OneSidedOperator, root);
    finding.summary = (alignment.pairs[root].target ? TranslatableMessage::tr("Only the target runs %1.")
                                                    : TranslatableMessage::tr("Only the bench runs %1."))
                          .arg(describePair(alignment, root));
    finding.advice
        = TranslatableMessage::tr("Dump with the task \"statistics\" to see whether this changes the numbers.");
    finding.importance = 1 / (1 + static_cast<double>(root.index()));
    return finding;
}

class StructureRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &) const override
    {
        const Alignment &alignment = ruleInput.alignment;
        std::vector<Finding> &findings = builder.evaluation().findings;
        std::map<std::pair<bool, StringId>, std::size_t> findingOfOperation;
        for (const AlignedNodeId pair : alignment.pairs.ids()) {
            const AlignedNodeId parent = alignment.tree.parent(pair);
            const Node &node = alignment.getPrimaryNode(pair);
            const bool startsTree = !parent || alignment.pairs[parent].isPaired()
                || alignment.getPrimaryNode(parent).kind == NodeKind::Group;
            if (alignment.pairs[pair].isPaired() || !startsTree || node.kind == NodeKind::Group
                || node.direction != Direction::Forward)
                continue;
            const bool isOnTarget = static_cast<bool>(alignment.pairs[pair].target);
            if (hasLostRecords(isOnTarget ? *alignment.bench : *alignment.target))
                continue;
            const auto [known, isNew] = findingOfOperation.try_emplace({isOnTarget, node.operation}, findings.size());
            if (isNew)
                findings.push_back(describeOneSidedTree(alignment, builder, pair));
            else
                findings[known->second].repeats.push_back(pair);
        }
    }
};

} // namespace

const RuleSet &structureRules()
{
    static const StructureRules rules;
    return rules;
}

} // namespace driftscope
