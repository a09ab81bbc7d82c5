// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/IncompleteSteps.h"

#include "compare/alignment/ForwardPasses.h"
#include "compare/training/RowExclusion.h"
#include "model/RecordLoss.h"

#include <algorithm>
#include <vector>

namespace driftscope {
namespace {

/// Whether the token ids of a pass differ in shape, and further passes that cannot be found may hold the other tokens.
bool mayLackPasses(const Alignment &alignment, const EvaluationBuilder &builder)
{
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    for (const ForwardPass &pass : findForwardPasses(target)) {
        for (const AlignedValueId row : alignment.pairs[alignment.pairOfTarget[pass.lookup]].rows) {
            const AlignedValue &values = alignment.rows[row];
            if (values.target != pass.tokens || builder.difference(row).differenceKind != DifferenceKind::Shape)
                continue;
            const bool isTargetSmaller
                = target.getShape(values.target).elementCount < bench.getShape(values.bench).elementCount;
            return hasLostOrder(target) || hasLostOrder(bench) || hasLostRecords(isTargetSmaller ? target : bench);
        }
    }
    return false;
}

/// A parameter's gradient is summed over the passes, and a loss is scaled by their number.
bool dependsOnAllPasses(const Dump &dump, ValueId id)
{
    const Value &value = dump.values[id];
    return dump.nodes[value.node].direction == Direction::Gradient
        || (value.isTensor() && isInexact(value.dtype) && dump.getShape(id).dimensions.empty());
}

/// Equal names denote the same call only if both runs make the same calls.
bool haveSameCalls(const Alignment &alignment)
{
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        if (!alignment.pairs[pair].isPaired() && alignment.getPrimaryNode(pair).hasRecord)
            return false;
    }
    return true;
}

bool hasRecordedInput(const Alignment &alignment, AlignedNodeId pair)
{
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (!isProduced(alignment.getPrimaryValue(row).role))
            return true;
    }
    return false;
}

} // namespace

void excludeValuesOfLostPasses(const Alignment &alignment, EvaluationBuilder &builder)
{
    if (alignment.isSingleRun() || haveWholeSteps(*alignment.target, *alignment.bench)
        || (!alignment.tokens && !mayLackPasses(alignment, builder)))
        return;
    const TranslatableMessage reason = TranslatableMessage::tr(
        "The runs batch their tokens differently, and not all passes that this value depends on could be read.");
    for (const AlignedValueId row : alignment.rows.ids()) {
        const ValueId value = alignment.rows[row].target;
        if (builder.difference(row).differenceKind <= DifferenceKind::Identical)
            continue;
        const Value &recorded = alignment.target->values[value];
        const bool isWeight = recorded.role == ValueRole::Parameter
            && alignment.target->nodes[recorded.node].direction == Direction::Forward;
        if (!isWeight && (!alignment.tokens || dependsOnAllPasses(*alignment.target, value)))
            markAsNotCompared(builder, row, reason);
    }
    builder.evaluation().diagnostics.push_back(
        {Severity::Error,
         {},
         TranslatableMessage::tr("The runs batch their tokens differently, which can be compared only with all records "
                                 "in the order that msprobe wrote them in.")});
}

void removeOrderDependentFindings(const Alignment &alignment, Evaluation &evaluation)
{
    if (alignment.isSingleRun() || !(hasLostOrder(*alignment.target) || hasLostOrder(*alignment.bench)))
        return;
    const bool hasSameCalls = haveSameCalls(alignment);
    const auto demoteOrigin = [&](AlignedNodeId pair) {
        evaluation.pairs[pair].status = std::min(evaluation.pairs[pair].status, Status::Inherited);
        for (const AlignedValueId row : alignment.pairs[pair].rows)
            evaluation.rows[row].status = std::min(evaluation.rows[row].status, Status::Inherited);
    };
    std::erase_if(evaluation.findings, [&](const Finding &finding) {
        const bool restsOnDataFlow = finding.kind == FindingKind::ChangedBetween || finding.isLowConfidence
            || (finding.kind == FindingKind::WrongResult && !hasRecordedInput(alignment, finding.pair));
        if (finding.localFault || finding.kind == FindingKind::Overflow || (hasSameCalls && !restsOnDataFlow))
            return false;
        demoteOrigin(finding.pair);
        std::ranges::for_each(finding.repeats, demoteOrigin);
        return true;
    });
}

} // namespace driftscope
