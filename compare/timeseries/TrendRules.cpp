// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/TrendRules.h"

#include "compare/timeseries/TimeSeriesAnalysis.h"
#include "compare/timeseries/TrendFindings.h"

#include <algorithm>
#include <set>
#include <span>

namespace driftscope {
namespace {

using trends::Anomaly;

constexpr std::size_t maxEpisodes = 10;

class TrendEvaluator
{
public:
    TrendEvaluator(const RuleInput &ruleInput, EvaluationBuilder &builder)
        : m_alignment(ruleInput.alignment)
        , m_analysis(*ruleInput.timeSeries)
        , m_series(*m_analysis.series.target)
        , m_builder(builder)
        , m_evaluation(builder.evaluation())
    {
        // What the builder made of the values speaks of one step at most.
        m_evaluation.flow.clear();
        m_evaluation.shownSteps = m_analysis.shownSteps;
        std::ranges::fill(m_evaluation.pairs, NodeEvaluation());
        for (const AlignedValueId row : m_alignment.rows.ids()) {
            const bool isOneSided = !m_alignment.isSingleRun() && !m_alignment.rows[row].isPaired();
            m_evaluation.rows[row] = {.status = isOneSided ? Status::Unpaired : Status::NotCompared};
        }
    }

    void evaluateTarget()
    {
        reportSkippedSteps(m_analysis.firstSkippedTargetStep, *m_alignment.target);
        m_evaluation.headline
            = TranslatableMessage::tr("Nothing spikes or turns NaN in the %1 %{step|steps} from %2 to %3.")
                  .arg(m_series.steps.size())
                  .arg(m_series.steps.front())
                  .arg(m_series.steps.back());
    }

    void evaluateAgainstBench()
    {
        const trends::PairAnomalies &paired = m_analysis.paired;
        if (m_analysis.firstSharedSurgeStep)
            addDiagnostic(Severity::Info,
                          TranslatableMessage::tr("Both runs spike or grow alike, first at step %1.")
                              .arg(*m_analysis.firstSharedSurgeStep));
        reportSkippedSteps(m_analysis.firstSkippedBenchStep, *m_alignment.bench);
        std::size_t maxCompared = 0;
        for (const ValueId value : paired.outcomes.ids()) {
            const trends::TimeSeriesOutcome &outcome = paired.outcomes[value];
            maxCompared = std::max(maxCompared, outcome.comparedSteps);
            if (m_alignment.rows[m_analysis.rowOfTargetValue[value]].isPaired())
                evaluateRow(m_analysis.rowOfTargetValue[value], outcome);
        }
        m_evaluation.headline
            = TranslatableMessage::tr("The runs agree over the %1 %{step|steps} compared.").arg(maxCompared);
        reportCoverage(maxCompared, paired.lackingSteps);
        if (m_analysis.lossScale)
            reportLossScale(*m_analysis.lossScale);
        if (paired.decorrelatedFrom && m_analysis.anomalies.empty()) {
            addDiagnostic(
                Severity::Info,
                TranslatableMessage::tr("From step %1 on, training has amplified rounding error so much that only "
                                        "large faults are detectable.")
                    .arg(*paired.decorrelatedFrom));
        }
        if (m_builder.rules() >= RuleSetKind::Msprobe)
            addDiagnostic(Severity::Info,
                          TranslatableMessage::tr(
                              "msprobe has no thresholds for monitors, so the rule set \"rounding\" was used."));
    }

    /// Everything after the runs part follows from it, whereas one run recovers from a spike.
    void reportEpisodes()
    {
        std::size_t episodeCount = 0;
        for (auto first = m_analysis.anomalies.begin(); first != m_analysis.anomalies.end(); ++episodeCount) {
            auto last
                = std::adjacent_find(first, m_analysis.anomalies.end(), [&](const Anomaly &event, const Anomaly &next) {
                      return m_alignment.isSingleRun() && getColumn(next) - getColumn(event) > trends::episodeLength;
                  });
            last += last == m_analysis.anomalies.end() ? 0 : 1;
            reportEpisode({first, last}, episodeCount < maxEpisodes);
            first = last;
        }
        if (episodeCount > maxEpisodes)
            addDiagnostic(
                Severity::Info,
                TranslatableMessage::tr("Further spikes, marked on their rows: %1.").arg(episodeCount - maxEpisodes));
        std::ranges::stable_sort(m_evaluation.findings, std::greater(), &Finding::importance);
    }

private:
    void addDiagnostic(Severity severity, TranslatableMessage message)
    {
        m_evaluation.diagnostics.push_back({severity, m_alignment.target->sources.front().file, std::move(message)});
    }

    std::size_t getColumn(const Anomaly &event) const { return m_series.indexOf(event.step).value_or(0); }

    void reportSkippedSteps(std::optional<std::int32_t> firstSkippedStep, const Dump &dump)
    {
        if (!firstSkippedStep)
            return;
        m_evaluation.diagnostics.push_back(
            {Severity::Info, dump.sources.front().file,
             TranslatableMessage::tr(
                 "Gradients overflow and recover, first at step %1, as they do under float16 loss scaling.")
                 .arg(*firstSkippedStep)});
    }

    void reportLossScale(const trends::LossScaleDifference &difference)
    {
        TranslatableMessage message = difference.isUpdateCompared
            ? TranslatableMessage::tr("At step %1, the gradients are %2 times the bench's, as with another loss scale. "
                                      "They were compared without that factor.")
            : TranslatableMessage::tr(
                  "At step %1, the gradients are %2 times the bench's, which is either another loss "
                  "scale or a wrong average. They were compared without that factor. To decide, "
                  "also monitor the optimizer's state.");
        addDiagnostic(difference.isUpdateCompared ? Severity::Info : Severity::Error,
                      std::move(message).arg(difference.step).arg(difference.factor, 6));
    }

    void reportCoverage(std::size_t compared, std::size_t lacking)
    {
        const std::size_t benchSteps = m_analysis.series.bench->steps.size();
        const std::size_t shared = trends::findSharedSteps(m_series, *m_analysis.series.bench).size();
        if (lacking > 0) {
            addDiagnostic(Severity::Error,
                          TranslatableMessage::tr("The bench lacks %1 of the target's steps, so %{it was|they were} "
                                                  "not compared. --step selects steps.")
                              .arg(lacking));
        } else if (compared == 0) {
            addDiagnostic(Severity::Error,
                          TranslatableMessage::tr("No tensor has a norm, a maximum or a minimum on both sides."));
        }
        if (benchSteps > shared)
            addDiagnostic(Severity::Error,
                          TranslatableMessage::tr("The target lacks %1 of the bench's steps, so %{it was|they were} "
                                                  "not compared. --step selects steps.")
                              .arg(benchSteps - shared));
        reportMissingTensors();
    }

    void reportMissingTensors()
    {
        std::size_t missingCount = 0;
        AlignedNodeId first;
        for (const AlignedValue &row : m_alignment.rows) {
            const bool isExcluded = row.isCovered || m_alignment.pairs[row.pair].reason == PairReason::Mapping;
            if (row.isPaired() ? m_analysis.paired.outcomes[row.target].endsEarly : !isExcluded) {
                first = first ? first : row.pair;
                ++missingCount;
            }
        }
        if (missingCount > 0) {
            addDiagnostic(Severity::Error,
                          TranslatableMessage::tr("Tensors that one run does not record, or stops recording: %1, "
                                                  "starting with %2. Monitor the same tensors in both runs.")
                              .arg(missingCount)
                              .arg(m_alignment.getPrimaryDump(first).getName(m_alignment.getPrimaryNodeId(first))));
        }
    }

    void evaluateRow(AlignedValueId row, const trends::TimeSeriesOutcome &outcome)
    {
        if (outcome.comparedSteps == 0 && !outcome.event) {
            m_builder.flag(row, Status::NotCompared,
                           TranslatableMessage::tr("No step has comparable numbers on both sides."));
            return;
        }
        const Anomaly &shown = outcome.event.value_or(outcome.closest);
        m_evaluation.rows[row].status = outcome.isIdentical ? Status::Identical : Status::Rounding;
        m_evaluation.rows[row].error = trends::computeRelativeError(shown.observed);
        m_evaluation.pairs[m_alignment.rows[row].pair].tolerance = trends::computeRelativeError(shown.expected);
        if (m_series.tracks[m_alignment.rows[row].target].phase == Phase::WeightBefore) {
            const bool startsApart
                = outcome.event && shown.kind == Anomaly::Kind::Divergence && shown.step == m_series.steps.front();
            m_evaluation.weights = std::max(m_evaluation.weights, startsApart ? Agreement::Differ : Agreement::Agree);
        }
    }

    /// Its first event is a finding, and so is its first NaN.
    void reportEpisode(std::span<const Anomaly> events, bool isListed)
    {
        const auto broken = std::ranges::find(events, Anomaly::Kind::Broken, &Anomaly::kind);
        const bool endsInNan = broken != events.end();
        std::set<ValueId> affected;
        for (const Anomaly &event : events) {
            const bool isFinding
                = (isListed || endsInNan) && (&event == events.data() || &event == std::to_address(broken));
            const AlignedValueId row = m_analysis.rowOfTargetValue[event.value];
            const bool isFirstOfRow = m_evaluation.rows[row].status < Status::Inherited;
            if (isFirstOfRow && m_alignment.rows[row].isPaired() && event.kind <= Anomaly::Kind::BenchBroken)
                m_evaluation.rows[row].error = HUGE_VALF;
            affected.insert(event.value);
            if (isFirstOfRow || isFinding || event.kind == Anomaly::Kind::Broken)
                m_builder.flag(row, &event == events.data() ? Status::Origin : Status::Inherited,
                               formatAnomalyNote(event));
            if (!isFinding)
                continue;
            Finding finding = describeAnomaly(event, row, m_alignment, m_analysis.series, m_builder);
            // Earlier is more important, also between ranks; in one run, an episode that ends in NaN most of all.
            const double time = event.step + static_cast<double>(m_series.tracks[event.value].phase) / 10;
            finding.importance = (endsInNan && m_alignment.isSingleRun() ? 2 : 1) + 1 / (2 + time);
            m_evaluation.findings.push_back(std::move(finding));
            if (&event == events.data())
                m_primaryFindingIndex = m_evaluation.findings.size() - 1;
        }
        if (isListed || endsInNan)
            m_evaluation.findings[m_primaryFindingIndex].inheritedCount = affected.size() - 1;
    }

    const Alignment &m_alignment;
    const TimeSeriesAnalysis &m_analysis;
    const TimeSeriesTable &m_series;
    EvaluationBuilder &m_builder;
    Evaluation &m_evaluation;
    std::size_t m_primaryFindingIndex = 0;
};

class TrendRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &) const override
    {
        TrendEvaluator evaluator(ruleInput, builder);
        evaluator.evaluateTarget();
        if (!ruleInput.alignment.isSingleRun())
            evaluator.evaluateAgainstBench();
        evaluator.reportEpisodes();
    }
};

} // namespace

const RuleSet &getTrendRules()
{
    static const TrendRules rules;
    return rules;
}

} // namespace driftscope
