// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/DiagnosingRules.h"

#include "compare/diagnosis/Descriptions.h"
#include "compare/diagnosis/Formatting.h"
#include "compare/diagnosis/Growth.h"
#include "compare/diagnosis/HarmlessDifferences.h"
#include "compare/diagnosis/LocalFaults.h"
#include "compare/diagnosis/Statuses.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

constexpr std::size_t maxFindingCount = 200;
/// A search for a pattern reads both tensors again.
constexpr std::size_t maxPatternSearchCount = 8;

Finding formatGroup(const DiagnosisState &state, const OriginGroup &group, bool readsTensors,
                    EvaluationBuilder &builder)
{
    Finding finding = formatFinding(state, group.origins.front(), readsTensors);
    for (const Origin &origin : std::span(group.origins).subspan(1)) {
        if (origin.pair != (finding.repeats.empty() ? finding.pair : finding.repeats.back()))
            finding.repeats.push_back(origin.pair);
    }
    if (!finding.repeats.empty()) {
        finding.evidence.push_back(TranslatableMessage::tr("Further nodes with the same cause: %1, the next being %2.")
                                       .arg(finding.repeats.size())
                                       .arg(describePair(state.input.alignment, finding.repeats.front())));
    }
    if (finding.row)
        builder.flag(finding.row, Status::Origin, finding.summary);
    return finding;
}

/// Adds where the values that overflow began to grow, and warns of an overflow that is no finding.
void reportOverflow(const Alignment &alignment, EvaluationBuilder &builder)
{
    const AlignedValueId first = builder.targetOverflow().first;
    if (!first)
        return;
    Evaluation &evaluation = builder.evaluation();
    const std::optional<Finding> growth = findGrowthBefore(alignment, builder, first);
    if (const auto overflow = std::ranges::find(evaluation.findings, first, &Finding::row);
        overflow != evaluation.findings.end()) {
        if (growth)
            overflow->evidence.push_back(growth->summary);
        return;
    }
    if (builder.difference(first).differenceKind == DifferenceKind::NonFinite)
        return;
    const bool hasBenchOverflow = std::ranges::any_of(
        evaluation.pairs, [](const NodeEvaluation &node) { return node.benchOverflow != OverflowLevel::None; });
    TranslatableMessage warning = hasBenchOverflow
        ? TranslatableMessage::tr("Both runs overflow. %1")
        : TranslatableMessage::tr("The target overflows in values that were not compared. %1");
    evaluation.diagnostics.push_back(
        {Severity::Warning, {}, std::move(warning).arg(describeFirstOverflow(alignment, builder).summary)});
    if (growth)
        evaluation.diagnostics.push_back({Severity::Warning, {}, growth->summary});
}

class DiagnosingRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        const DiagnosisInput input(ruleInput, builder, getDefaultNoiseProfile(), task);
        std::vector<Finding> localFaults = input.isExact ? std::vector<Finding>() : findLocalFaults(ruleInput, builder);
        const NormalizedRuns normalization = normalizeValues(input);
        const Estimation estimation = estimateErrors(input, normalization);
        const Detection detection = detectAnomalies(input, normalization, estimation, localFaults);
        const DiagnosisState state{input, normalization, estimation, detection};
        const std::vector<OriginGroup> groups = groupOrigins(state);

        std::vector<Finding> &findings = builder.evaluation().findings;
        for (const OriginGroup &group : std::span(groups).first(std::min(groups.size(), maxFindingCount))) {
            const ValueAnomaly &first = detection.anomalies[group.origins.front().anomaly];
            findings.push_back(first.symptom == Symptom::LocalFault
                                   ? std::move(localFaults[first.localFaultIndex])
                                   : formatGroup(state, group, findings.size() < maxPatternSearchCount, builder));
            findings.back().importance = group.importance;
            findings.back().inheritedCount = group.inheritedCount;
        }
        reportOverflow(ruleInput.alignment, builder);
        assignStatuses(state, groups, builder);
        reportHarmlessDifferences(state, builder.evaluation());
    }
};

} // namespace

const RuleSet &diagnosingRules()
{
    static const DiagnosingRules rules;
    return rules;
}

} // namespace driftscope
