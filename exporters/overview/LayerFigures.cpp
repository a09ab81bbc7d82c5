// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/overview/OverviewParts.h"
#include "model/TreeSummary.h"

#include <QString>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t maxLayerColumnCount = 100;

std::span<const LayerSummary> getLayers(const DumpPairSummary &summary)
{
    return summary.tree ? std::span(summary.tree->layers) : std::span<const LayerSummary>();
}

/// The last component of @p name, shortened. With @p hasRoom, a number keeps the component before it: "layers.3".
std::string formatLayerLabel(std::string_view name, bool hasRoom)
{
    constexpr qsizetype maxLength = 13;
    const QString path = toQString(name);
    QString label = path.section(u'.', -1);
    if (hasRoom && !label.isEmpty() && label.front().isDigit())
        return path.section(u'.', -2).right(maxLength).toStdString();
    if (label.size() > maxLength)
        label = label.left(maxLength - 1) + u'…';
    return label.toStdString();
}

/// One column for each of @p names, or for each range of them if there are too many.
std::vector<FigureColumn> makeLayerColumns(std::span<const std::string_view> names, bool hasRoom)
{
    const std::size_t count = std::min(names.size(), maxLayerColumnCount);
    const auto findStart = [&](std::size_t column) { return (column * names.size() + count - 1) / count; };
    std::vector<FigureColumn> columns;
    for (std::size_t column = 0; column < count; ++column) {
        constexpr std::size_t maxNameLength = 200;
        const std::string_view first = names[findStart(column)].substr(0, maxNameLength);
        const std::string_view last = names[findStart(column + 1) - 1].substr(0, maxNameLength);
        columns.push_back({formatLayerLabel(first, hasRoom),
                           first == last ? TranslatableMessage::verbatim("%1").arg(first)
                                         : TranslatableMessage::verbatim("%1 … %2").arg(first).arg(last)});
    }
    return columns;
}

std::size_t findLayerColumn(std::size_t layerIndex, std::size_t layerCount)
{
    return layerIndex * std::min(layerCount, maxLayerColumnCount) / layerCount;
}

/// Turns a layer's error into a cell as the whole run sees it: another step or rank may explain an origin, and only
/// several together show some faults.
class LayerCellFactory
{
public:
    explicit LayerCellFactory(const ComparisonReport &report)
        : m_report(report)
    {
        for (const InheritedFinding &inherited : report.inherited) {
            const Finding &finding = report.dumpPairs[inherited.dumpPairIndex].findings[inherited.finding];
            m_explained[{inherited.dumpPairIndex, finding.pair}] = inherited.status;
            for (const AlignedNodeId repeat : finding.repeats)
                m_explained[{inherited.dumpPairIndex, repeat}] = inherited.status;
        }
        for (const ReportFinding &entry : report.findings) {
            if (entry.finding.row
                && (entry.finding.kind == FindingKind::WeightUpdate
                    || entry.finding.kind == FindingKind::ReplicaMismatch))
                m_weightFindings.emplace(entry.dumpPairIndex, &entry.finding);
        }
    }

    std::optional<OverviewMap::Cell> makeCell(std::size_t dumpPairIndex, const LayerSummary &layer,
                                              LayerMeasure measure) const
    {
        const LayerError &error = layer.errors[static_cast<std::size_t>(measure)];
        if (!error.pair)
            return std::nullopt;
        OverviewMap::Cell cell{{dumpPairIndex, error.pair, error.row}, error.error, error.status};
        if (error.status >= Status::Inherited) {
            const Status worst = m_report.dumpPairs[dumpPairIndex].worst;
            const auto explained = m_explained.find({dumpPairIndex, error.pair});
            cell.status = std::min(explained == m_explained.end() ? error.status : explained->second,
                                   worst >= Status::Inherited ? worst : Status::Rounding);
        }
        if (measure != LayerMeasure::Weight)
            return cell;
        for (auto [entry, end] = m_weightFindings.equal_range(dumpPairIndex); entry != end; ++entry) {
            const Finding &finding = *entry->second;
            // The weights' own error can be tiny, and is not what the finding measures.
            if (finding.node.contains('.' + layer.name + '.'))
                return OverviewMap::Cell{{dumpPairIndex, finding.pair, finding.row}, unknownError, Status::Origin};
        }
        return cell;
    }

private:
    const ComparisonReport &m_report;
    std::map<std::pair<std::size_t, AlignedNodeId>, Status> m_explained;
    std::multimap<std::size_t, const Finding *> m_weightFindings; ///< By dump pair.
};

bool isWorseCell(const OverviewMap::Cell &cell, const OverviewMap::Cell &other)
{
    return std::tuple(cell.status, std::fmax(cell.error, -1)) > std::tuple(other.status, std::fmax(other.error, -1));
}

TranslatableMessage describeLayerMeasure(LayerMeasure measure)
{
    switch (measure) {
    case LayerMeasure::Output:
        return TranslatableMessage::tr("Outputs");
    case LayerMeasure::Backward:
        return TranslatableMessage::tr("Backward");
    case LayerMeasure::Weight:
        return TranslatableMessage::tr("Weights");
    case LayerMeasure::Gradient:
        break;
    }
    return TranslatableMessage::tr("Gradients");
}

/// Whether a cell of @p rows has at least @p minStatus, or if @p acceptsError a known error.
bool hasCell(std::span<const OverviewMap::Row> rows, Status minStatus, bool acceptsError)
{
    return std::ranges::any_of(rows, [&](const OverviewMap::Row &row) {
        return std::ranges::any_of(row.cells, [&](const std::optional<OverviewMap::Cell> &cell) {
            return cell && (cell->status >= minStatus || (acceptsError && !std::isnan(cell->error)));
        });
    });
}

/// Calls @p selectValues with each layer, and keeps for each column the values of its worst layer.
template<typename Selector>
void fillLayerChart(OverviewChart &chart, const ComparisonReport &report, std::size_t dumpPairIndex,
                    LayerMeasure measure, Selector selectValues)
{
    const LayerCellFactory factory(report);
    std::vector<std::string_view> names;
    std::vector<std::pair<OverviewMap::Cell, std::pair<double, double>>> entries;
    for (const LayerSummary &layer : getLayers(report.dumpPairs[dumpPairIndex])) {
        const std::optional<OverviewMap::Cell> cell = factory.makeCell(dumpPairIndex, layer, measure);
        if (const std::pair<double, double> values = selectValues(layer); cell && !std::isnan(values.first)) {
            names.push_back(layer.name);
            entries.emplace_back(*cell, values);
        }
    }
    chart.columnTitle = TranslatableMessage::tr("Layer");
    const TranslatableMessage location = describeDumpPair(report, dumpPairIndex);
    chart.subtitle = location.empty() ? TranslatableMessage::tr("by layer")
                                      : TranslatableMessage::tr("by layer in %1").arg(location);
    chart.isLogarithmic = true;
    chart.columns = makeLayerColumns(names, false);
    std::vector<std::optional<std::size_t>> shown(chart.columns.size());
    for (std::size_t index = 0; index < entries.size(); ++index) {
        std::optional<std::size_t> &worst = shown[findLayerColumn(index, entries.size())];
        if (!worst || isWorseCell(entries[index].first, entries[*worst].first))
            worst = index;
    }
    for (const std::optional<std::size_t> index : shown) {
        const auto &[cell, values] = entries[index.value_or(0)];
        chart.points.push_back({cell.link, cell.status, describe(cell.status, report.rules)});
        chart.series[0].values.push_back(values.first);
        chart.series[1].values.push_back(values.second);
    }
}

} // namespace

std::optional<OverviewMap> buildLayerMap(const ComparisonReport &report)
{
    constexpr std::size_t maxStepRowCount = 5;
    constexpr std::size_t maxWideColumnCount = 12;
    std::vector<std::string_view> names;
    std::unordered_map<std::string_view, std::size_t> layerIndices;
    for (const DumpPairSummary &summary : report.dumpPairs) {
        for (const LayerSummary &layer : getLayers(summary)) {
            if (layerIndices.try_emplace(layer.name, names.size()).second)
                names.push_back(layer.name);
        }
    }
    if (names.size() < 2)
        return std::nullopt;
    OverviewMap map;
    map.title = TranslatableMessage::tr("Layers");
    map.subtitle = RunAxis(report, RunAxis::Kind::Rank, 1).getValueCount() > 1
        ? TranslatableMessage::tr("relative error on the worst rank")
        : TranslatableMessage::tr("relative error");
    map.columnTitle = TranslatableMessage::tr("Layer");
    map.rules = report.rules;
    map.columns = makeLayerColumns(names, names.size() <= maxWideColumnCount);

    const RunAxis steps(report, RunAxis::Kind::Step, maxStepRowCount);
    std::array<std::vector<OverviewMap::Row>, layerMeasureCount> bands;
    for (std::size_t measure = 0; measure < layerMeasureCount; ++measure) {
        for (std::size_t range = 0; range < steps.getRangeCount(); ++range) {
            bands[measure].push_back(
                {describeLayerMeasure(static_cast<LayerMeasure>(measure)),
                 steps.getValueCount() > 1 ? steps.describeRange(range).name : TranslatableMessage(),
                 std::vector<std::optional<OverviewMap::Cell>>(map.columns.size())});
        }
    }
    const LayerCellFactory factory(report);
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        const std::size_t range = steps.findRange(report.dumpPairs[index].dumpPair);
        for (const LayerSummary &layer : getLayers(report.dumpPairs[index])) {
            const std::size_t column = findLayerColumn(layerIndices[layer.name], names.size());
            for (std::size_t measure = 0; measure < layerMeasureCount; ++measure) {
                std::optional<OverviewMap::Cell> &shown = bands[measure][range].cells[column];
                const auto cell = factory.makeCell(index, layer, static_cast<LayerMeasure>(measure));
                if (cell && (!shown || isWorseCell(*cell, *shown)))
                    shown = cell;
            }
        }
    }
    // The parameters' gradients show what the backward pass does, unless the error starts in it.
    std::vector<OverviewMap::Row> &backward = bands[static_cast<std::size_t>(LayerMeasure::Backward)];
    if (hasCell(bands.back(), Status::Inherited, true) && !hasCell(backward, Status::Origin, false))
        backward.clear();
    for (std::vector<OverviewMap::Row> &band : bands) {
        if (hasCell(band, Status::Inherited, true))
            std::ranges::move(band, std::back_inserter(map.rows));
    }
    return map.rows.empty() ? std::nullopt : std::optional(std::move(map));
}

std::vector<OverviewFigure> buildLayerCharts(const ComparisonReport &report, std::size_t dumpPairIndex)
{
    constexpr std::size_t minLayerCount = 3;
    OverviewChart errors;
    errors.title = TranslatableMessage::tr("Output error");
    errors.series = {{TranslatableMessage::tr("Relative error"), OverviewChart::Role::Error, {}},
                     {TranslatableMessage::tr("Tolerance"), OverviewChart::Role::Limit, {}}};
    fillLayerChart(errors, report, dumpPairIndex, LayerMeasure::Output, [](const LayerSummary &layer) {
        const LayerError &output = layer.errors[static_cast<std::size_t>(LayerMeasure::Output)];
        // After an origin, the tolerance includes the error that it passes on.
        const bool isRounding = output.status <= Status::Rounding && layer.outputTolerance > 0;
        return std::pair<double, double>(output.error,
                                         isRounding ? std::min(layer.outputTolerance, 1.0F) : unknownError);
    });
    const std::vector<double> &tolerances = errors.series.back().values;
    if (std::ranges::adjacent_find(tolerances, [](double left, double right) { return left + right > 0; })
        == tolerances.end())
        errors.series.pop_back(); // Isolated values draw no line.
    OverviewChart norms;
    norms.title = describe(OutcomeKind::GradientNorm);
    norms.series = {{TranslatableMessage::tr("Target"), OverviewChart::Role::Target, {}},
                    {TranslatableMessage::tr("Bench"), OverviewChart::Role::Bench, {}}};
    fillLayerChart(norms, report, dumpPairIndex, LayerMeasure::Gradient, [](const LayerSummary &layer) {
        return std::pair<double, double>(layer.targetGradientNorm, layer.benchGradientNorm);
    });
    std::vector<OverviewFigure> charts;
    for (OverviewChart *chart : {&errors, &norms}) {
        const bool hasValue = std::ranges::any_of(chart->series.front().values, [](double value) { return value > 0; });
        if (chart->columns.size() >= minLayerCount && hasValue && chart->fitAxis())
            charts.emplace_back(std::move(*chart));
    }
    return charts;
}

} // namespace driftscope
