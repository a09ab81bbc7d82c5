// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/LogitOutcomes.h"

#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ValueComparison.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

namespace driftscope {
namespace {

void setOutputAgreement(Outcome &outcome)
{
    if (!std::isnan(outcome.relativeError))
        outcome.agreement = outcome.relativeError > outcome.tolerance ? Agreement::Differ : Agreement::Agree;
}

Outcome compareOutputRow(const GenerationState &state, const EvaluationBuilder &builder, AlignedValueId row,
                         const OutcomeTable &table, const TaskContext &task)
{
    const RuleInput &source = state.ruleInput;
    Outcome outcome = compareValues(
        {source.alignment, source.measurements, builder.flow(), builder.getDifferences(), source.tensors, task},
        OutcomeKind::Output, row, row);
    outcome.pair = source.alignment.rows[row].pair;
    outcome.tolerance = getLogitTolerance(table);
    setOutputAgreement(outcome);
    return outcome;
}

void insertOutputOutcome(OutcomeTable &table, Outcome outcome)
{
    table.outcomes.insert(std::ranges::upper_bound(table.outcomes, OutcomeKind::Output, {}, &Outcome::kind),
                          std::move(outcome));
}

/// Gives each outcome that could not be compared the largest error among the sequences' rows of those logits.
void applyLogitErrors(const GenerationState &state, OutcomeTable &table)
{
    std::map<ValueId, Outcome *> uncompared;
    for (Outcome &outcome : table.outcomes) {
        if (outcome.targetRow && std::isnan(outcome.relativeError))
            uncompared.emplace(state.ruleInput.alignment.rows[outcome.targetRow].target, &outcome);
    }
    for (std::size_t index = 0; index < state.sequencePairs.size() && !uncompared.empty(); ++index) {
        const std::vector<float> &errors = state.generation.sequences[index].logitErrors;
        for (std::size_t tokenIndex = 0; tokenIndex < errors.size(); ++tokenIndex) {
            const auto entry
                = uncompared.find(state.target.getStep(*state.sequencePairs[index].target, tokenIndex).pass.logits);
            if (entry == uncompared.end())
                continue;
            entry->second->relativeError = std::fmax(entry->second->relativeError, errors[tokenIndex]);
            entry->second->isMeasured = !std::isnan(entry->second->relativeError);
            setOutputAgreement(*entry->second);
        }
    }
}

} // namespace

double getLogitTolerance(const OutcomeTable &outcomes)
{
    // A baseline run widens the tolerances of the outcomes.
    const auto output = std::ranges::find(outcomes.outcomes, OutcomeKind::Output, &Outcome::kind);
    return std::fmax(getOutcomeRanges(outcomes.precision, outcomes.isTrained).output,
                     output == outcomes.outcomes.end() ? 0 : output->tolerance);
}

void addLogitOutcomes(const GenerationState &state, const EvaluationBuilder &builder,
                      const Table<AlignedNodeId, std::uint8_t> &isExcluded, OutcomeTable &table,
                      const TaskContext &task)
{
    const Alignment &alignment = state.ruleInput.alignment;
    const bool hasModules = std::ranges::contains(state.target.dump.nodes, NodeKind::Module, &Node::kind);
    for (const GenerationLoop &loop : state.target.loops) {
        for (const LoopStep &step : loop.steps) {
            const AlignedValueId row = hasModules ? AlignedValueId() : state.findTargetRow(step.pass.logits);
            if (row && alignment.rows[row].isPaired() && isExcluded[alignment.rows[row].pair] == 0)
                insertOutputOutcome(table, compareOutputRow(state, builder, row, table, task));
        }
    }
    applyLogitErrors(state, table);
}

void addScoreOutcomes(const GenerationState &state, const EvaluationBuilder &builder,
                      std::span<const AlignedValueId> scoreRows, OutcomeTable &table, const TaskContext &task)
{
    const Alignment &alignment = state.ruleInput.alignment;
    for (const AlignedValueId row : scoreRows) {
        // The tolerance of logits does not hold for probabilities, whose relative error is the logits' absolute one.
        if (!alignment.rows[row].isPaired() || alignment.getPrimaryValue(row).getStatistic(Statistic::Min) >= 0)
            continue;
        Outcome outcome = compareOutputRow(state, builder, row, table, task);
        if (outcome.agreement == Agreement::Differ)
            insertOutputOutcome(table, std::move(outcome));
    }
}

} // namespace driftscope
