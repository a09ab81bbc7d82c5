// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SummaryMessages.h"
#include "exporters/overview/OverviewParts.h"
#include "model/TreeSummary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

/// The outcomes of one kind in one step, over its ranks and micro-batches.
struct StepOutcomes
{
    double targetSum = 0;
    double benchSum = 0;
    std::size_t count = 0;
    const Outcome *worst = nullptr;
    std::size_t worstIndex = 0; ///< The dump pair of `worst`.

    void addOutcome(const Outcome &outcome, std::size_t dumpPairIndex)
    {
        targetSum += outcome.isTargetNonFinite ? HUGE_VAL : outcome.target;
        benchSum += outcome.isBenchNonFinite ? HUGE_VAL : outcome.bench;
        ++count;
        if (!worst || getOutcomePriority(outcome) > getOutcomePriority(*worst)) {
            worst = &outcome;
            worstIndex = dumpPairIndex;
        }
    }
};

OverviewChart startStepChart(OutcomeKind kind)
{
    OverviewChart chart;
    chart.title = describe(kind);
    chart.subtitle = TranslatableMessage::tr("by step");
    chart.columnTitle = TranslatableMessage::tr("Step");
    chart.series = {{TranslatableMessage::tr("Target"), OverviewChart::Role::Target, {}},
                    {TranslatableMessage::tr("Bench"), OverviewChart::Role::Bench, {}}};
    return chart;
}

std::optional<OverviewChart> buildStepChart(const ComparisonReport &report, OutcomeKind kind)
{
    constexpr std::size_t maxPointCount = 200;
    const RunAxis axis(report, RunAxis::Kind::Step, maxPointCount);
    std::map<int, StepOutcomes> steps;
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        for (const Outcome &outcome : getOutcomes(report.dumpPairs[index].outcomes).outcomes) {
            if (outcome.kind == kind)
                steps[axis.getValue(report.dumpPairs[index].dumpPair)].addOutcome(outcome, index);
        }
    }
    if (steps.size() < 2)
        return std::nullopt;
    // The worst step of each range stands for it, so that no disagreement is hidden.
    std::map<std::size_t, std::pair<int, StepOutcomes>> shownSteps;
    for (const auto &[step, outcomes] : steps) {
        auto &shown = shownSteps[axis.findRange(report.dumpPairs[outcomes.worstIndex].dumpPair)];
        if (!shown.second.worst || getOutcomePriority(*outcomes.worst) > getOutcomePriority(*shown.second.worst))
            shown = {step, outcomes};
    }
    OverviewChart chart = startStepChart(kind);
    Status maxStatus = Status::Origin; // Only the first step that disagrees stands out.
    for (const auto &[range, shown] : shownSteps) {
        const auto &[step, outcomes] = shown;
        const Outcome &worst = *outcomes.worst;
        chart.columns.push_back({std::to_string(step), describeLocation(step, std::nullopt)});
        chart.series[0].values.push_back(outcomes.targetSum / static_cast<double>(outcomes.count));
        chart.series[1].values.push_back(outcomes.benchSum / static_cast<double>(outcomes.count));
        chart.points.push_back({{outcomes.worstIndex, worst.pair, worst.targetRow},
                                std::min(getOutcomeStatus(worst), maxStatus),
                                std::isnan(worst.relativeError) ? describeAgreement(worst)
                                                                : TranslatableMessage::tr("%1; relative error %2")
                                                                      .arg(describeAgreement(worst))
                                                                      .arg(formatPercentage(worst.relativeError))});
        if (chart.points.back().status == Status::Origin)
            maxStatus = Status::Inherited;
        if (outcomes.count > 1)
            chart.subtitle = TranslatableMessage::tr("mean of each step");
    }
    return chart.fitAxis() ? std::optional(std::move(chart)) : std::nullopt;
}

Status getDumpPairStatus(const DumpPairSummary &summary)
{
    if (summary.verdict == Verdict::Diverged)
        return summary.worst == Status::Origin ? Status::Origin : Status::Inherited;
    return summary.verdict == Verdict::Match ? std::min(summary.worst, Status::Rounding) : Status::NotCompared;
}

} // namespace

RunAxis::RunAxis(const ComparisonReport &report, Kind kind, std::size_t maxRangeCount)
    : m_kind(kind)
{
    for (const DumpPairSummary &summary : report.dumpPairs)
        m_values.push_back(getValue(summary.dumpPair));
    std::ranges::sort(m_values);
    m_values.erase(std::ranges::unique(m_values).begin(), m_values.end());
    m_rangeCount = std::min(m_values.size(), maxRangeCount);
}

int RunAxis::getValue(const DumpPair &dumpPair) const
{
    return dumpPair.target.empty() ? 0 : (m_kind == Kind::Step ? dumpPair.step() : dumpPair.rank()).value_or(0);
}

std::size_t RunAxis::findRange(const DumpPair &dumpPair) const
{
    const auto index
        = static_cast<std::size_t>(std::ranges::lower_bound(m_values, getValue(dumpPair)) - m_values.begin());
    return index * m_rangeCount / m_values.size();
}

FigureColumn RunAxis::describeRange(std::size_t range) const
{
    const auto findStart
        = [&](std::size_t index) { return (index * m_values.size() + m_rangeCount - 1) / m_rangeCount; };
    const int first = m_values[findStart(range)];
    const int last = m_values[findStart(range + 1) - 1];
    if (first == last)
        return {std::to_string(first),
                m_kind == Kind::Step ? describeLocation(first, std::nullopt) : describeLocation(std::nullopt, first)};
    return {std::to_string(first),
            (m_kind == Kind::Step ? TranslatableMessage::tr("steps %1–%2") : TranslatableMessage::tr("ranks %1–%2"))
                .arg(first)
                .arg(last)};
}

TranslatableMessage describeDumpPair(const ComparisonReport &report, std::size_t dumpPairIndex)
{
    const DumpPair &dumpPair = report.dumpPairs[dumpPairIndex].dumpPair;
    return report.dumpPairs.size() > 1 ? describeLocation(dumpPair.step(), dumpPair.rank()) : TranslatableMessage();
}

TreeLink linkToStatus(const ComparisonReport &report, std::size_t dumpPairIndex, Status status)
{
    if (status == Status::Origin) {
        const auto entry = std::ranges::find(report.findings, dumpPairIndex, &ReportFinding::dumpPairIndex);
        if (entry != report.findings.end())
            return {dumpPairIndex, entry->finding.pair, entry->finding.row};
    }
    const std::shared_ptr<const TreeSummary> &tree = report.dumpPairs[dumpPairIndex].tree;
    return {dumpPairIndex, tree ? tree->firstNodeByStatus[static_cast<std::size_t>(status)] : AlignedNodeId(), {}};
}

std::vector<OverviewFigure> buildStepCharts(const ComparisonReport &report)
{
    std::vector<OverviewFigure> charts;
    for (const OutcomeKind kind : {OutcomeKind::Loss, OutcomeKind::GradientNorm}) {
        if (std::optional<OverviewChart> chart = buildStepChart(report, kind))
            charts.emplace_back(std::move(*chart));
    }
    return charts;
}

std::vector<OverviewFigure> buildMonitorCharts(const ComparisonReport &report, std::size_t dumpPairIndex)
{
    const std::shared_ptr<const TreeSummary> &tree = report.dumpPairs[dumpPairIndex].tree;
    if (!tree || tree->gradientNorms.size() < 2)
        return {};
    OverviewChart chart = startStepChart(OutcomeKind::GradientNorm);
    chart.isLogarithmic = true;
    if (const TranslatableMessage location = describeDumpPair(report, dumpPairIndex); !location.empty())
        chart.subtitle = TranslatableMessage::tr("%1 (%2)").arg(chart.subtitle).arg(location);
    for (const MonitoredGradientNorm &norm : tree->gradientNorms) {
        chart.columns.push_back({std::to_string(norm.step), describeLocation(norm.step, std::nullopt)});
        chart.points.push_back({{dumpPairIndex, {}, {}}, Status::NotCompared, {}});
        chart.series[0].values.push_back(norm.target);
        chart.series[1].values.push_back(norm.bench);
    }
    if (!report.findings.empty() && !report.findings.front().finding.isSuppressed) {
        const Finding &finding = report.findings.front().finding;
        const auto marked = std::ranges::find_if(
            tree->gradientNorms, [&](const MonitoredGradientNorm &norm) { return norm.step >= finding.step; });
        const auto column = static_cast<std::size_t>(marked - tree->gradientNorms.begin());
        chart.points[std::min(column, chart.points.size() - 1)]
            = {{report.findings.front().dumpPairIndex, finding.pair, finding.row}, Status::Origin, finding.summary};
    }
    return chart.fitAxis() ? std::vector<OverviewFigure>{std::move(chart)} : std::vector<OverviewFigure>();
}

std::optional<OverviewMap> buildRunMap(const ComparisonReport &report)
{
    constexpr std::size_t maxColumnCount = 64;
    constexpr std::size_t maxRowCount = 8;
    const RunAxis steps(report, RunAxis::Kind::Step, maxColumnCount);
    const RunAxis ranks(report, RunAxis::Kind::Rank, maxColumnCount);
    if (steps.getValueCount() < 2 && ranks.getValueCount() < 2)
        return std::nullopt;
    const bool hasErrors = std::ranges::any_of(
        report.dumpPairs, [](const DumpPairSummary &summary) { return !std::isnan(summary.maxError); });
    if (!hasErrors && report.verdict == Verdict::Match)
        return std::nullopt;
    const bool hasStepColumns = steps.getValueCount() >= ranks.getValueCount();
    const RunAxis &columns = hasStepColumns ? steps : ranks;
    const RunAxis rows(report, hasStepColumns ? RunAxis::Kind::Rank : RunAxis::Kind::Step, maxRowCount);
    OverviewMap map;
    map.title = TranslatableMessage::tr("Steps and ranks");
    map.subtitle = hasStepColumns ? TranslatableMessage::tr("by step") : TranslatableMessage::tr("by rank");
    if (hasErrors)
        map.subtitle = TranslatableMessage::tr("largest error %1").arg(map.subtitle);
    map.columnTitle = hasStepColumns ? TranslatableMessage::tr("Step") : TranslatableMessage::tr("Rank");
    map.rules = report.rules;
    for (std::size_t column = 0; column < columns.getRangeCount(); ++column)
        map.columns.push_back(columns.describeRange(column));
    for (std::size_t row = 0; row < rows.getRangeCount(); ++row) {
        map.rows.push_back({{}, rows.getValueCount() > 1 ? rows.describeRange(row).name : TranslatableMessage(), {}});
        map.rows.back().cells.resize(map.columns.size());
    }
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        const DumpPairSummary &summary = report.dumpPairs[index];
        auto &cell = map.rows[rows.findRange(summary.dumpPair)].cells[columns.findRange(summary.dumpPair)];
        const Status status = getDumpPairStatus(summary);
        if (!cell
            || std::tuple(status, std::fmax(summary.maxError, -1))
                > std::tuple(cell->status, std::fmax(cell->error, -1)))
            cell = {linkToStatus(report, index, status), summary.maxError, status};
    }
    return map;
}

} // namespace driftscope
