// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/overview/Overview.h"

#include "exporters/SummaryMessages.h"
#include "exporters/overview/OverviewParts.h"
#include "model/Comparison.h"
#include "model/EvaluationSummary.h"
#include "model/InputKind.h"

#include <QLocale>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t maxOverviewListLength = 1000;

bool hasBench(const ComparisonReport &report)
{
    return std::ranges::any_of(report.dumpPairs,
                               [](const DumpPairSummary &summary) { return !summary.dumpPair.bench.empty(); });
}

/// The only file of one side, or the deepest directory that holds all of them.
std::string findCommonPath(const ComparisonReport &report, std::vector<DumpSource> DumpPair::*side)
{
    std::optional<std::string_view> common;
    for (const DumpPairSummary &summary : report.dumpPairs) {
        for (const DumpSource &source : summary.dumpPair.*side) {
            const std::string_view path = common.value_or(source.file);
            const auto length = static_cast<std::size_t>(std::ranges::mismatch(path, source.file).in1 - path.begin());
            common = length == path.size() ? path : path.substr(0, path.substr(0, length).rfind('/') + 1);
        }
    }
    return std::string(common.value_or(""));
}

std::size_t findFocus(const ComparisonReport &report)
{
    if (!report.findings.empty())
        return report.findings.front().dumpPairIndex;
    const auto largest = std::ranges::max_element(report.dumpPairs, {}, [](const DumpPairSummary &summary) {
        return summary.isUnreadable ? -2 : std::fmax(summary.maxError, -1.0F);
    });
    return static_cast<std::size_t>(largest - report.dumpPairs.begin());
}

TranslatableMessage describeScope(const ComparisonReport &report, std::size_t focusIndex)
{
    TranslatableMessage scope = TranslatableMessage::tr("rules: %1").arg(getKeyword(report.rules));
    const auto prepend = [&](TranslatableMessage part) {
        scope = TranslatableMessage::verbatim("%1 · %2").arg(std::move(part)).arg(std::move(scope));
    };
    if (const DType precision = getOutcomes(report.dumpPairs[focusIndex].outcomes).precision;
        precision != DType::Unknown)
        prepend(TranslatableMessage::verbatim(getTraits(precision).name));
    if (const std::size_t count = RunAxis(report, RunAxis::Kind::Rank, 1).getValueCount(); count > 1)
        prepend(TranslatableMessage::tr("%1 ranks").arg(count));
    if (const std::size_t count = RunAxis(report, RunAxis::Kind::Step, 1).getValueCount(); count > 1)
        prepend(TranslatableMessage::tr("%1 steps").arg(count));
    return scope;
}

/// To the first node with @p status, in the dump pair of the first finding if that has one.
TreeLink findFirstWithStatus(const ComparisonReport &report, std::size_t focusIndex, Status status)
{
    TreeLink link = linkToStatus(report, focusIndex, status);
    for (std::size_t index = 0; !link.pair && status != Status::Origin && index < report.dumpPairs.size(); ++index) {
        if (const TreeLink other = linkToStatus(report, index, status); other.pair)
            link = other;
    }
    return link;
}

void addCoverage(Overview &overview, const ComparisonReport &report)
{
    const Coverage &coverage = report.coverage;
    const std::vector<DumpSource> &sources = report.dumpPairs[overview.focusIndex].dumpPair.target;
    const InputKind kind = sources.empty() ? InputKind::Calls : getInputKind(sources.front());
    const bool hasCalls = kind <= InputKind::ForeignCalls && (sources.empty() || !sources.front().isTimeSeries);
    const bool hasTensors = kind <= InputKind::NamedTensors && coverage.tensors > 0;
    const auto add = [&](TranslatableMessage label, std::size_t count, std::optional<std::size_t> total,
                         std::optional<Status> linkedStatus = std::nullopt) {
        overview.coverage.push_back({std::move(label), count, total, std::nullopt,
                                     linkedStatus ? findFirstWithStatus(report, overview.focusIndex, *linkedStatus)
                                                  : TreeLink{overview.focusIndex, {}, {}}});
    };
    if (hasBench(report)) {
        add(hasCalls ? TranslatableMessage::tr("Nodes paired") : TranslatableMessage::tr("Entries paired"),
            coverage.pairedNodes, coverage.targetNodes, Status::Unpaired);
        if (hasTensors)
            add(TranslatableMessage::tr("Tensors compared"), coverage.comparedTensors, coverage.tensors,
                Status::NotCompared);
        if (hasTensors && (hasCalls || coverage.measuredTensors > 0))
            add(TranslatableMessage::tr("Measured element by element"), coverage.measuredTensors, coverage.tensors);
    } else {
        add(hasCalls ? TranslatableMessage::tr("Nodes") : TranslatableMessage::tr("Entries"), coverage.targetNodes,
            std::nullopt);
        if (hasTensors && hasCalls)
            add(TranslatableMessage::tr("Tensors"), coverage.tensors, std::nullopt);
    }
    if (coverage.apiCalls > 0)
        add(TranslatableMessage::tr("API calls recomputed"), coverage.recomputedApiCalls, coverage.apiCalls);
    if (const std::size_t moduleCount = coverage.recomputedNodes - coverage.recomputedApiCalls;
        moduleCount > 0 && coverage.apiCalls == 0)
        add(TranslatableMessage::tr("Modules recomputed"), moduleCount, std::nullopt);
    for (std::size_t index = statusCount; index-- > 0;) {
        const auto status = static_cast<Status>(index);
        const std::size_t count = coverage.nodesByStatus[index];
        if (count > 0 && (status != Status::NotCompared || hasBench(report)))
            overview.statusCounts.push_back({describe(status, report.rules), count, std::nullopt, status,
                                             findFirstWithStatus(report, overview.focusIndex, status)});
    }
    if (hasCalls && hasBench(report))
        overview.coverageNotes.push_back(
            TranslatableMessage::verbatim("%1 %2").arg(describeInputs(report.inputs)).arg(describeRunWeights(report)));
    if (!coverage.skippedOperators.empty())
        overview.coverageNotes.push_back(describeSkippedOperators(coverage.skippedOperators));
}

void addFigures(Overview &overview, const ComparisonReport &report)
{
    const auto addRow = [&](std::vector<OverviewFigure> figures) {
        if (!figures.empty())
            overview.figureRows.push_back(std::move(figures));
    };
    const auto addMap = [&](std::optional<OverviewMap> map) {
        if (map)
            overview.figureRows.emplace_back().emplace_back(std::move(*map));
    };
    addRow(buildStepCharts(report));
    addRow(buildMonitorCharts(report, overview.focusIndex));
    std::optional<OverviewMap> layerMap = buildLayerMap(report);
    const bool needsRunMap = !layerMap || RunAxis(report, RunAxis::Kind::Rank, 1).getValueCount() > 1;
    addMap(std::move(layerMap));
    if (needsRunMap)
        addMap(buildRunMap(report));
    addRow(buildLayerCharts(report, overview.focusIndex));
}

} // namespace

TranslatableMessage OverviewCount::describeValue() const
{
    const auto format = [](std::size_t number) {
        return QLocale(QLocale::English).toString(static_cast<qulonglong>(number)).toStdString();
    };
    return total ? TranslatableMessage::tr("%1 of %2").arg(format(count)).arg(format(*total))
                 : TranslatableMessage::verbatim(format(count));
}

TranslatableMessage Overview::describeFindingLocation(const Finding &finding) const
{
    return hasSeveralDumpPairs ? describeLocation(finding.step, finding.rank) : TranslatableMessage();
}

std::vector<TreeLink> Overview::listLinks() const
{
    std::vector<TreeLink> links;
    const auto addLinks = [&](const auto &items) {
        for (const auto &item : items)
            links.push_back(item.link);
    };
    addLinks(tiles);
    addLinks(coverage);
    if (generation) {
        addLinks(generation->targetTokens);
        addLinks(generation->benchTokens);
    }
    addLinks(statusCounts);
    for (const std::vector<OverviewFigure> &figures : figureRows) {
        for (const OverviewFigure &figure : figures) {
            if (const auto *chart = std::get_if<OverviewChart>(&figure)) {
                addLinks(chart->points);
                continue;
            }
            for (const OverviewMap::Row &row : std::get<OverviewMap>(figure).rows) {
                for (const std::optional<OverviewMap::Cell> &cell : row.cells) {
                    if (cell)
                        links.push_back(cell->link);
                }
            }
        }
    }
    return links;
}

Status getVerdictStatus(Verdict verdict)
{
    constexpr std::array statuses = {Status::Rounding, Status::Inherited, Status::Origin};
    return statuses.at(static_cast<std::size_t>(verdict));
}

TranslatableMessage describeVerdict(const ComparisonReport &report)
{
    if (report.verdict == Verdict::Inconclusive || hasBench(report))
        return describe(report.verdict);
    return report.verdict == Verdict::Match ? TranslatableMessage::tr("No fault found")
                                            : TranslatableMessage::tr("Fault found");
}

Overview buildOverview(const ComparisonReport &report)
{
    Overview overview;
    overview.rules = report.rules;
    overview.verdictStatus = getVerdictStatus(report.verdict);
    overview.verdict = describeVerdict(report);
    overview.headline = report.headline;
    overview.sensitivity = report.sensitivity;
    overview.findingCount = report.findings.size();
    overview.findings.assign(
        report.findings.begin(),
        report.findings.begin() + static_cast<std::ptrdiff_t>(std::min(report.findings.size(), maxOverviewListLength)));
    overview.problemCount = report.diagnostics.size();
    overview.problems = sortBySeverity(report.diagnostics);
    overview.problems.resize(std::min(overview.problemCount, maxOverviewListLength));
    if (report.dumpPairs.empty())
        return overview;
    overview.hasSeveralDumpPairs = report.dumpPairs.size() > 1 || report.dumpPairs.front().dumpPair.target.size() > 1;
    overview.focusIndex = findFocus(report);
    overview.scope = describeScope(report, overview.focusIndex);
    overview.targetPath = findCommonPath(report, &DumpPair::target);
    overview.benchPath = findCommonPath(report, &DumpPair::bench);
    overview.tiles = buildOutcomeTiles(report);
    overview.generation = buildGeneration(report);
    addTokenAlignment(overview, report);
    addFigures(overview, report);
    addCoverage(overview, report);
    return overview;
}

ComparisonReport reportSingleComparison(const Comparison &comparison)
{
    ComparisonReport report;
    const DumpPairSummary &summary = report.dumpPairs.emplace_back(
        summarizeEvaluation({comparison.target().sources, comparison.bench().sources}, comparison));
    report.rules = summary.rules;
    report.verdict = summary.verdict;
    report.headline = summary.headline;
    report.coverage = summary.coverage;
    report.inputs = summary.inputs;
    report.weights = summary.weights;
    report.sensitivity = summary.sensitivity;
    report.diagnostics = summary.diagnostics;
    for (std::size_t index = 0; index < summary.findings.size(); ++index)
        report.findings.push_back({summary.findings[index], 0, index});
    return report;
}

} // namespace driftscope
