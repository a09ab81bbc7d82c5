// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/ResultOutcomes.h"

#include "base/Parallel.h"
#include "compare/metrics/RowDifference.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/outcomes/RunResults.h"
#include "compare/outcomes/SplitResults.h"
#include "compare/outcomes/ValueComparison.h"
#include "model/InputKind.h"
#include "model/RecordLoss.h"
#include "model/TokenAlignment.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

/// The longest sequence of calls that is followed back from a scalar.
constexpr int maxChainLength = 8;
/// A run that ends more than this many calls after the other has not just postprocessed the same result.
constexpr int maxPostprocessingLength = 3;
/// Limits how far cancellation in a sum widens the tolerance of a scalar.
constexpr double maxConditionNumber = 30;

/// The magnitude that the rounding error of the scalar @p row is proportional to, divided by the scalar: above 1 for
/// a sum that cancels and for a loss near 0.
double estimateConditionNumber(const AlignedRun &run, AlignedValueId row)
{
    for (int length = 0; length < maxChainLength && run.countElements(row) == 1; ++length) {
        row = run.findProducer(row);
        const AlignedValueId operand = isProduced(run.getValue(row).role) ? run.findOperand(row) : AlignedValueId();
        if (!operand)
            break;
        const auto count = static_cast<double>(run.countElements(operand));
        if (count <= 1) {
            row = operand;
            continue;
        }
        const double norm = run.getValue(operand).getStatistic(Statistic::Norm);
        const OperatorClass category = resolveOperator(run.dump, run.getValue(row).node).getCategory();
        double magnitude = std::min(1.0, norm / std::sqrt(count));
        if (category == OperatorClass::Sum || category == OperatorClass::Average)
            magnitude = 4 * norm / (category == OperatorClass::Average ? count : 1);
        const double ratio = magnitude / std::abs(run.getValue(row).getStatistic(Statistic::Max));
        return ratio > 1 ? std::min(ratio, maxConditionNumber) : 1;
    }
    return 1;
}

class ResultMatcher
{
public:
    ResultMatcher(const OutcomeInput &input, const OutcomeRanges &ranges)
        : m_input(input)
        , m_alignment(input.alignment)
        , m_ranges(ranges)
        , m_target(AlignedRun::fromTarget(input.alignment, input.flow))
        , m_bench(AlignedRun::fromBench(input.alignment, input.flow))
    {
        parallelInvoke(
            {[&] { m_targetResults = findRunResults(m_target); }, [&] { m_benchResults = findRunResults(m_bench); }});
    }

    std::vector<Outcome> compareResults() &&
    {
        if (m_alignment.isSingleRun()) {
            for (const AlignedValueId row : m_targetResults.losses)
                addOutcome(OutcomeKind::Loss, row, {});
            for (const AlignedValueId row : m_targetResults.outputs)
                addOutcome(OutcomeKind::Output, row, {});
            return std::move(m_outcomes);
        }
        if (!haveWholeSteps(m_target.dump, m_bench.dump)) {
            matchPairedResults();
            return std::move(m_outcomes);
        }
        if (m_alignment.tokens) {
            matchLossesAcrossBatching();
            matchOutputsAcrossBatching();
            return std::move(m_outcomes);
        }
        matchLosses();
        const bool hasLoss = !m_outcomes.empty();
        if (matchSplitOutputs())
            return std::move(m_outcomes);
        const auto [targetOnly, benchOnly] = matchRows(OutcomeKind::Output, &RunResults::outputs);
        for (const RunResults *results : {&m_targetResults, &m_benchResults}) {
            for (const AlignedValueId row : results->secondaryOutputs) {
                if (isComparable(row))
                    addOutcome(OutcomeKind::Output, row, row);
            }
        }
        if (!hasLoss)
            matchLastValues();
        if (m_outcomes.empty() && (targetOnly || benchOnly))
            addOutcome(OutcomeKind::Output, targetOnly, targetOnly ? AlignedValueId() : benchOnly);
        std::ranges::stable_sort(m_outcomes, {},
                                 [](const Outcome &outcome) { return std::tuple(outcome.kind, outcome.targetRow); });
        return std::move(m_outcomes);
    }

private:
    /// Without all records in their order, the role of a value in one run does not identify its counterpart.
    void matchPairedResults()
    {
        for (const auto &[kind, list] : {std::pair(OutcomeKind::Loss, &RunResults::losses),
                                         std::pair(OutcomeKind::Output, &RunResults::outputs)}) {
            for (const AlignedValueId row : m_targetResults.*list) {
                if (isComparable(row) && std::ranges::contains(m_benchResults.*list, row))
                    addOutcome(kind, row, row);
            }
        }
    }

    bool isPaired(AlignedValueId row) const { return m_alignment.rows[row].isPaired(); }

    bool isComparable(AlignedValueId row) const
    {
        const DifferenceKind kind = m_input.differences[row].differenceKind;
        return kind >= DifferenceKind::Identical && kind <= DifferenceKind::NonFinite;
    }

    bool haveSameForm(AlignedValueId targetRow, AlignedValueId benchRow) const
    {
        return m_target.countElements(targetRow) == m_bench.countElements(benchRow)
            && isInexact(m_target.getValue(targetRow).dtype) == isInexact(m_bench.getValue(benchRow).dtype);
    }

    void addOutcome(OutcomeKind kind, AlignedValueId targetRow, AlignedValueId benchRow)
    {
        if (m_added.emplace(targetRow, benchRow).second)
            appendOutcome(compareValues(m_input, kind, targetRow, benchRow));
    }

    void appendOutcome(Outcome outcome)
    {
        const AlignedValueId targetRow = outcome.targetRow;
        const AlignedValueId benchRow = outcome.benchRow;
        outcome.tolerance = outcome.kind == OutcomeKind::Loss ? m_ranges.loss : m_ranges.output;
        if (targetRow && benchRow) {
            outcome.tolerance
                *= std::min(estimateConditionNumber(m_target, targetRow), estimateConditionNumber(m_bench, benchRow));
            outcome.tolerance += getStatisticResolution(m_target.dump, m_target.getValue(targetRow))
                + getStatisticResolution(m_bench.dump, m_bench.getValue(benchRow));
        }
        m_outcomes.push_back(std::move(outcome));
    }

    /// Compares the paired rows of @p list, and the others in order. Returns each side's first row that is left over.
    std::pair<AlignedValueId, AlignedValueId> matchRows(OutcomeKind kind, std::vector<AlignedValueId> RunResults::*list)
    {
        const auto takeUnpaired = [&](const RunResults &results) {
            std::vector<AlignedValueId> unpaired;
            for (const AlignedValueId row : results.*list) {
                if (isPaired(row))
                    addOutcome(kind, row, row);
                else
                    unpaired.push_back(row);
            }
            return unpaired;
        };
        std::vector<AlignedValueId> targetRows = takeUnpaired(m_targetResults);
        std::vector<AlignedValueId> benchRows = takeUnpaired(m_benchResults);
        std::size_t index = 0;
        for (;
             index < std::min(targetRows.size(), benchRows.size()) && haveSameForm(targetRows[index], benchRows[index]);
             ++index)
            addOutcome(kind, targetRows[index], benchRows[index]);
        targetRows.resize(index + 1);
        benchRows.resize(index + 1);
        return {targetRows.back(), benchRows.back()};
    }

    /// Returns whether the runs compute one output in different numbers of calls.
    bool matchSplitOutputs()
    {
        const std::vector<AlignedValueId> &targetRows = m_targetResults.outputs;
        const std::vector<AlignedValueId> &benchRows = m_benchResults.outputs;
        if (targetRows.empty() || benchRows.empty() || targetRows.size() == benchRows.size())
            return false;
        const std::optional<Outcome> outcome = compareConcatenatedOutputs(m_input, targetRows, benchRows);
        if (outcome)
            appendOutcome(*outcome);
        return outcome.has_value();
    }

    /// A loss that is written as plain arithmetic, without a backward pass, shows only as the last value.
    static void adoptLastValueAsLoss(const AlignedRun &run, RunResults &results, const RunResults &other)
    {
        if (results.losses.empty() && other.losses.size() == 1 && results.lastValue
            && run.countElements(results.lastValue) == 1 && isInexact(run.getValue(results.lastValue).dtype))
            results.losses = {results.lastValue};
    }

    void matchLosses()
    {
        const auto hasUnpairedLoss
            = [&](const RunResults &results) { return !results.losses.empty() && !isPaired(results.losses.front()); };
        if (hasUnpairedLoss(m_benchResults))
            adoptLastValueAsLoss(m_target, m_targetResults, m_benchResults);
        if (hasUnpairedLoss(m_targetResults))
            adoptLastValueAsLoss(m_bench, m_benchResults, m_targetResults);
        if (m_targetResults.losses.size() == m_benchResults.losses.size()) {
            for (std::size_t index = 0; index < m_targetResults.losses.size(); ++index)
                addOutcome(OutcomeKind::Loss, m_targetResults.losses[index], m_benchResults.losses[index]);
            return;
        }
        if (m_targetResults.hasBackwardLosses && m_benchResults.hasBackwardLosses)
            return appendOutcome(compareSummedLosses(m_input, m_targetResults.losses, m_benchResults.losses));
        const auto [targetOnly, benchOnly] = matchRows(OutcomeKind::Loss, &RunResults::losses);
        // A dump of modules alone cannot contain a loss that is computed outside them.
        const Dump &other = targetOnly ? m_bench.dump : m_target.dump;
        if ((targetOnly || benchOnly) && other.level != "L0")
            addOutcome(OutcomeKind::Loss, targetOnly, targetOnly ? AlignedValueId() : benchOnly);
    }

    /// The losses of the passes add up to that of the batch. Without a backward pass they may be averaged instead.
    void matchLossesAcrossBatching()
    {
        for (const auto &[run, results] :
             {std::pair(&m_target, &m_targetResults), std::pair(&m_bench, &m_benchResults)})
            std::erase_if(results->losses,
                          [&](AlignedValueId row) { return run->dump.nodes[run->getValue(row).node].isCopy; });
        // A run that only generates or scores tokens has no loss to compare with.
        if (m_targetResults.losses.empty() || m_benchResults.losses.empty())
            return;
        appendOutcome(compareSummedLosses(m_input, m_targetResults.losses, m_benchResults.losses));
        Outcome &outcome = m_outcomes.back();
        const bool isSinglePass = m_alignment.tokens->target.passCount == 1 && m_alignment.tokens->bench.passCount == 1;
        if (!isSinglePass && !(m_targetResults.hasBackwardLosses && m_benchResults.hasBackwardLosses)
            && outcome.relativeError > outcome.tolerance)
            outcome.relativeError = unknownNumber;
    }

    /// Only a paired row holds the same tokens of both runs. Without modules, the logits are the output.
    void matchOutputsAcrossBatching()
    {
        std::set<AlignedValueId> rows;
        for (const RunResults *results : {&m_targetResults, &m_benchResults}) {
            rows.insert(results->outputs.begin(), results->outputs.end());
            rows.insert(results->secondaryOutputs.begin(), results->secondaryOutputs.end());
        }
        for (const AlignedToken &token :
             rows.empty() ? std::span(m_alignment.tokens->tokens) : std::span<const AlignedToken>()) {
            if (const IdRange<AlignedValueId> logits
                = token.pair ? m_alignment.pairs[token.pair].rows : IdRange<AlignedValueId>();
                !logits.empty())
                rows.insert(logits[logits.count - 1]);
        }
        for (const AlignedValueId row : rows) {
            if (isComparable(row))
                addOutcome(OutcomeKind::Output, row, row);
        }
        const AlignedValueId last = rows.empty() ? m_targetResults.lastValue : *rows.rbegin();
        if (m_outcomes.empty() && last)
            addOutcome(OutcomeKind::Output, m_target.getValueId(last) ? last : AlignedValueId(),
                       m_bench.getValueId(last) ? last : AlignedValueId());
    }

    /// Whether @p row belongs to a top-level call, or to a module as simple as an activation, and not to a further
    /// layer.
    static bool isPostprocessing(const AlignedRun &run, AlignedValueId row)
    {
        const NodeId node = run.getValue(row).node;
        for (const ValueId value : run.dump.nodes[node].values) {
            if (run.dump.values[value].role == ValueRole::Parameter)
                return false;
        }
        return !run.dump.tree.parent(node) && run.dump.tree.children(node).size() <= 1;
    }

    /// Whether one-sided calls that keep the element count compute @p row from @p source.
    bool isDerivedFrom(const AlignedRun &run, AlignedValueId row, AlignedValueId source) const
    {
        for (int length = 0; length < maxPostprocessingLength && !isPaired(row) && isPostprocessing(run, row);
             ++length) {
            const AlignedValueId operand = run.findOperand(row);
            if (!operand || run.countElements(operand) != run.countElements(row)
                || run.findProducer(operand) == operand)
                return false;
            row = run.findProducer(operand);
            if (row == run.findProducer(source))
                return true;
        }
        return false;
    }

    void matchLastValues()
    {
        const AlignedValueId targetRow = m_targetResults.lastValue;
        const AlignedValueId benchRow = m_benchResults.lastValue;
        if (!targetRow || !benchRow)
            return;
        const bool isSameRole = (!isPaired(targetRow) && !isPaired(benchRow))
            || (isPaired(benchRow) && isDerivedFrom(m_target, targetRow, benchRow))
            || (isPaired(targetRow) && isDerivedFrom(m_bench, benchRow, targetRow));
        if (isSameRole && haveSameForm(targetRow, benchRow)) {
            addOutcome(OutcomeKind::Output, targetRow, benchRow);
            return;
        }
        for (const AlignedValueId row : {targetRow, benchRow}) {
            if (isPaired(row) && (isComparable(row) || m_outcomes.empty()))
                addOutcome(OutcomeKind::Output, row, row);
        }
    }

    const OutcomeInput &m_input;
    const Alignment &m_alignment;
    const OutcomeRanges &m_ranges;
    AlignedRun m_target;
    AlignedRun m_bench;
    RunResults m_targetResults;
    RunResults m_benchResults;
    std::set<std::pair<AlignedValueId, AlignedValueId>> m_added;
    std::vector<Outcome> m_outcomes;
};

} // namespace

std::vector<Outcome> compareResults(const OutcomeInput &input, const OutcomeRanges &ranges)
{
    return ResultMatcher(input, ranges).compareResults();
}

} // namespace driftscope
