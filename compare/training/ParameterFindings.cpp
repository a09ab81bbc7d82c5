// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/ParameterFindings.h"

#include "compare/evaluation/Verdict.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ParameterOutcomes.h"
#include "compare/outcomes/ParameterRows.h"
#include "compare/training/FindingInsertion.h"
#include "model/Outcome.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

class ParameterChecker
{
public:
    ParameterChecker(const Alignment &alignment, EvaluationBuilder &builder)
        : m_alignment(alignment)
        , m_builder(builder)
        , m_table(getOutcomes(builder.evaluation().outcomes))
        , m_rows(findParameterRows(alignment))
    {
    }

    /// @p isTarget selects the run that lacks the gradients.
    void checkMissingGradients(bool isTarget)
    {
        const auto lacking = isTarget ? &ParameterRows::targetGradient : &ParameterRows::benchGradient;
        const auto present = isTarget ? &ParameterRows::benchGradient : &ParameterRows::targetGradient;
        // A run that records no gradient at all may keep them where the collector does not see them.
        const bool hasGradients
            = std::ranges::any_of(m_rows, [&](const ParameterRows &rows) { return bool(rows.*lacking); });
        std::vector<std::size_t> frozen;
        std::vector<std::size_t> detached;
        for (std::size_t index = 0; index < m_rows.size(); ++index) {
            const ParameterRows &rows = m_rows[index];
            if (rows.*lacking || !(rows.*present) || !isPlainPair(rows.weight))
                continue;
            if (getWeight(rows, isTarget).requiresGrad == false && getWeight(rows, !isTarget).requiresGrad == true)
                frozen.push_back(index);
            else if (hasGradients && getGradientNorm(index, !isTarget) != 0)
                detached.push_back(index);
        }
        if (!frozen.empty())
            reportMissingGradients(frozen, isTarget, true);
        if (!detached.empty())
            reportMissingGradients(detached, isTarget, false);
    }

    /// Tied parameters have equal weights and equal gradients; untied copies have only equal weights.
    void checkSharing()
    {
        std::map<std::pair<std::int64_t, std::array<double, 4>>, std::size_t> firstWithWeight;
        for (std::size_t index = 0; index < m_rows.size(); ++index) {
            const ParameterRows &rows = m_rows[index];
            if (!isPlainPair(rows.weight)
                || !std::isfinite(getGradientNorm(index, true) + getGradientNorm(index, false)))
                continue;
            const Value &weight = getWeight(rows, false);
            if (!(weight.statistics[0] > weight.statistics[1])
                || !std::isfinite(weight.statistics[2] + weight.statistics[3]))
                continue;
            const std::size_t first
                = firstWithWeight
                      .try_emplace({m_alignment.bench->shapes[weight.shape].elementCount, weight.statistics}, index)
                      .first->second;
            const bool isTiedInTarget = haveEqualGradients(m_rows[first], rows, true);
            if (first != index && isTiedInTarget != haveEqualGradients(m_rows[first], rows, false)
                && hasWrongGradient(first, index))
                return reportSharing(first, index, isTiedInTarget);
        }
    }

private:
    bool isPlainPair(AlignedValueId row) const
    {
        return row && m_alignment.rows[row].isPaired()
            && !m_alignment.target->values[m_alignment.rows[row].target].derivation
            && !m_alignment.bench->values[m_alignment.rows[row].bench].derivation;
    }

    const Value &getValue(AlignedValueId row, bool isTarget) const
    {
        return isTarget ? m_alignment.target->values[m_alignment.rows[row].target]
                        : m_alignment.bench->values[m_alignment.rows[row].bench];
    }

    const Value &getWeight(const ParameterRows &rows, bool isTarget) const { return getValue(rows.weight, isTarget); }

    double getGradientNorm(std::size_t index, bool isTarget) const
    {
        return isTarget ? m_table.parameters[index].targetGradientNorm : m_table.parameters[index].benchGradientNorm;
    }

    bool haveEqualGradients(const ParameterRows &first, const ParameterRows &second, bool isTarget) const
    {
        const auto gradient = isTarget ? &ParameterRows::targetGradient : &ParameterRows::benchGradient;
        return getValue(first.*gradient, isTarget).statistics == getValue(second.*gradient, isTarget).statistics;
    }

    double getSharedGradientError(std::size_t first, std::size_t second) const
    {
        return std::fmax(m_table.parameters[first].gradientError, m_table.parameters[second].gradientError);
    }

    bool hasWrongGradient(std::size_t first, std::size_t second) const
    {
        return getSharedGradientError(first, second) > getOutcomeRanges(m_table.precision, false).medianGradient;
    }

    void reportMissingGradients(const std::vector<std::size_t> &indices, bool isTarget, bool isFrozen)
    {
        // The backward pass stops just after the last parameter that it does not reach.
        const ParameterRows &rows = m_rows[isFrozen ? indices.front() : indices.back()];
        Finding finding
            = m_builder.startFinding(FindingKind::MissingGradient, m_alignment.rows[rows.weight].pair, rows.weight);
        const TranslatableMessage run
            = isTarget ? TranslatableMessage::tr("the target") : TranslatableMessage::tr("the bench");
        finding.summary = (isFrozen ? TranslatableMessage::tr("%1 is frozen (requires_grad=False) only in %2.")
                                    : TranslatableMessage::tr("%1 receives no gradient in %2."))
                              .arg(rows.name)
                              .arg(run);
        finding.advice = isFrozen
            ? TranslatableMessage::tr("Compare the code that selects the trainable parameters.")
            : TranslatableMessage::tr("Look for detach(), .data or torch.no_grad() after this module, and for a custom "
                                      "backward function that returns None.");
        double missingSquares = 0;
        for (const std::size_t index : indices) {
            missingSquares += std::pow(getGradientNorm(index, !isTarget), 2);
            const AlignedNodeId pair = m_alignment.rows[m_rows[index].weight].pair;
            if (pair != finding.pair && (finding.repeats.empty() || finding.repeats.back() != pair))
                finding.repeats.push_back(pair);
        }
        double totalSquares = 0;
        for (std::size_t index = 0; index < m_rows.size(); ++index)
            totalSquares += std::fmax(std::pow(getGradientNorm(index, !isTarget), 2), 0);
        finding.error = std::fmin(std::sqrt(missingSquares / totalSquares), 1);
        finding.evidence.push_back(
            TranslatableMessage::tr(
                "Parameters without a gradient: %1 of %2, with %3 of the other run's gradient norm.")
                .arg(indices.size())
                .arg(m_rows.size())
                .arg(formatPercentage(finding.error)));
        insertFinding(m_builder, std::move(finding), [&](const Finding &other) {
            return other.kind == FindingKind::OneSidedOperator
                && m_alignment.getPrimaryNode(other.pair).direction != Direction::Forward;
        });
    }

    void reportSharing(std::size_t first, std::size_t second, bool isTiedInTarget)
    {
        const AlignedValueId row = m_rows[second].targetGradient;
        Finding finding = m_builder.startFinding(FindingKind::ParameterSharing, m_alignment.rows[row].pair, row);
        finding.summary
            = (isTiedInTarget ? TranslatableMessage::tr("%1 and %2 are tied in the target, but not in the bench.")
                              : TranslatableMessage::tr("%1 and %2 are tied in the bench, but not in the target."))
                  .arg(m_rows[first].name)
                  .arg(m_rows[second].name);
        for (const std::size_t index : {first, second}) {
            finding.evidence.push_back(TranslatableMessage::tr("Gradient norm of %1: %2, bench %3.")
                                           .arg(m_rows[index].name)
                                           .arg(getGradientNorm(index, true), 4)
                                           .arg(getGradientNorm(index, false), 4));
        }
        finding.advice = TranslatableMessage::tr(
            "Tie the weights again after loading, casting or moving the model, since these can copy a parameter.");
        finding.error = getSharedGradientError(first, second);
        const std::set<AlignedValueId> gradients = {m_rows[first].targetGradient, row};
        insertFinding(m_builder, std::move(finding),
                      [&](const Finding &other) { return gradients.contains(other.row); });
    }

    const Alignment &m_alignment;
    EvaluationBuilder &m_builder;
    const OutcomeTable &m_table;
    std::vector<ParameterRows> m_rows; ///< In the order of OutcomeTable::parameters.
};

} // namespace

void addParameterFindings(const RuleInput &ruleInput, EvaluationBuilder &builder)
{
    const std::vector<ParameterOutcome> &parameters = getOutcomes(builder.evaluation().outcomes).parameters;
    if (std::ranges::none_of(parameters, [](const ParameterOutcome &parameter) { return bool(parameter.gradientRow); }))
        return;
    ParameterChecker checker(ruleInput.alignment, builder);
    checker.checkSharing();
    if (hasLostData(ruleInput) || !haveBackwardPasses(ruleInput.alignment))
        return;
    checker.checkMissingGradients(true);
    checker.checkMissingGradients(false);
}

} // namespace driftscope
