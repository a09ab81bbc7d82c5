// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/Sections.h"

#include "model/InputKind.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t plotColumns = 320;
constexpr double plotLeft = 52;
constexpr double plotRight = 1025;
constexpr double flagLine = 12;
constexpr double infinityLine = 36;
constexpr double scaleTop = 58;
constexpr double scaleBottom = 236;
constexpr double zeroLine = 258;

/// The nodes that share one column of the plot. Keeping the worst of each status hides no bad node.
struct PlotColumn
{
    std::array<AlignedNodeId, statusCount> worst;
    float tolerance = 0;
};

/// A log scale over whole decades, with a line of its own for zero and one for NaN or infinity.
struct PlotScale
{
    int lowest = 0;
    int highest = 0;
    std::size_t pairCount = 0;

    double x(double position) const
    {
        return plotLeft + (plotRight - plotLeft) * position / static_cast<double>(pairCount);
    }
    double x(AlignedNodeId pair) const { return x(pair.index() + 0.5); }

    double y(double error) const
    {
        if (error == 0 || std::isinf(error))
            return error == 0 ? zeroLine : infinityLine;
        const double share = std::clamp((std::log10(error) - lowest) / (highest - lowest), 0.0, 1.0);
        return scaleBottom - (scaleBottom - scaleTop) * share;
    }
};

std::vector<PlotColumn> gatherColumns(const Table<AlignedNodeId, NodeEvaluation> &pairs)
{
    std::vector<PlotColumn> columns(std::min(plotColumns, pairs.size()));
    for (const AlignedNodeId pair : pairs.ids()) {
        const NodeEvaluation &evaluate = pairs[pair];
        PlotColumn &column = columns[pair.index() * columns.size() / pairs.size()];
        column.tolerance = std::fmax(column.tolerance, evaluate.tolerance);
        AlignedNodeId &worst = column.worst[static_cast<std::size_t>(evaluate.status)];
        if (!std::isnan(evaluate.error) && (!worst || evaluate.error > pairs[worst].error))
            worst = pair;
    }
    return columns;
}

PlotScale fitScale(const Table<AlignedNodeId, NodeEvaluation> &pairs)
{
    constexpr int maxDecades = 16;
    float smallest = 1e-4F;
    float largest = 1;
    for (const NodeEvaluation &evaluate : pairs) {
        if (evaluate.error > 0 && std::isfinite(evaluate.error)) {
            smallest = std::min(smallest, evaluate.error);
            largest = std::max(largest, evaluate.error);
        }
    }
    const int highest = static_cast<int>(std::ceil(std::log10(largest)));
    return {std::max(static_cast<int>(std::floor(std::log10(smallest))), highest - maxDecades), highest, pairs.size()};
}

Markup drawGrid(const PlotScale &scale)
{
    Markup svg;
    const auto addLine = [&](double y, std::string_view label) {
        svg << "<line x1=\"" << plotLeft << "\" x2=\"" << plotRight << "\" y1=\"" << y << "\" y2=\"" << y << "\"/>"
            << R"(<text text-anchor="end" x=")" << plotLeft - 8 << "\" y=\"" << y + 4 << "\">" << label << "</text>";
    };
    addLine(infinityLine, "∞, NaN");
    for (int decade = scale.highest; decade >= scale.lowest; decade -= scale.highest - scale.lowest > 8 ? 2 : 1)
        addLine(scale.y(std::pow(10.0, decade)), decade == 0 ? "1" : "1e" + std::to_string(decade));
    addLine(zeroLine, "0");
    return svg << R"(<text text-anchor="middle" x=")" << (plotLeft + plotRight) / 2 << "\" y=\"" << zeroLine + 24
               << "\">" << TranslatableMessage::tr("Execution order") << "</text>";
}

/// Empty under a rule set that has no allowances.
Markup drawBand(const std::vector<PlotColumn> &columns, const PlotScale &scale)
{
    Markup points;
    const double step = static_cast<double>(scale.pairCount) / static_cast<double>(columns.size());
    double tolerance = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (columns[index].tolerance > 0 && std::isfinite(columns[index].tolerance))
            tolerance = columns[index].tolerance;
        points << scale.x((static_cast<double>(index) + 0.5) * step) << "," << scale.y(tolerance) << " ";
    }
    if (tolerance == 0)
        return {};
    return Markup() << R"(<polygon class="band" points=")" << plotLeft << "," << zeroLine << " " << points << plotRight
                    << "," << scale.y(tolerance) << " " << plotRight << "," << zeroLine << "\"/>";
}

Markup drawNodes(const Comparison &comparison, const std::vector<PlotColumn> &columns, const PlotScale &scale)
{
    const Alignment &alignment = *comparison.alignment;
    Markup svg;
    for (std::size_t status = 0; status < statusCount; ++status) {
        for (const PlotColumn &column : columns) {
            const AlignedNodeId pair = column.worst[status];
            if (!pair)
                continue;
            const NodeEvaluation &evaluate = comparison.evaluation->pairs[pair];
            svg << "<circle class=\"" << getStyleClass(evaluate.status) << "\" r=\""
                << (evaluate.status == Status::Origin ? 4.5 : 2.2) << "\" cx=\"" << scale.x(pair) << "\" cy=\""
                << scale.y(evaluate.error) << "\"><title>"
                << alignment.getPrimaryDump(pair).getName(alignment.getPrimaryNodeId(pair)) << ": "
                << formatRoundedNumber(evaluate.error) << "</title></circle>\n";
        }
    }
    return svg;
}

Markup drawFlags(const FindingNumbers &findings, const PlotScale &scale)
{
    std::vector<std::pair<AlignedNodeId, std::size_t>> flags(findings.begin(), findings.end());
    std::ranges::sort(flags, std::greater(), &std::pair<AlignedNodeId, std::size_t>::second);
    Markup svg;
    for (const auto &[pair, number] : flags) { // The most important is painted last.
        const double x = scale.x(pair);
        svg << R"(<a class="flag bad" href="#finding-)" << number << "\"><line x1=\"" << x << "\" x2=\"" << x
            << "\" y1=\"" << flagLine << "\" y2=\"" << zeroLine << R"("/><circle r="9" cx=")" << x << "\" cy=\""
            << flagLine << R"("/><text text-anchor="middle" x=")" << x << "\" y=\"" << flagLine + 4 << "\">" << number
            << "</text></a>";
    }
    return svg;
}

} // namespace

Markup errorPlot(const Comparison &comparison, const FindingNumbers &findings)
{
    if (holdsTextValues(comparison.target()))
        return {};
    const Evaluation &evaluation = *comparison.evaluation;
    const std::vector<PlotColumn> columns = gatherColumns(evaluation.pairs);
    const PlotScale scale = fitScale(evaluation.pairs);
    const Markup nodes = drawNodes(comparison, columns, scale);
    if (nodes.html().empty())
        return {};
    const Markup band = drawBand(columns, scale);
    Markup plot;
    plot << R"(<svg viewBox="0 0 1040 290" role="img" aria-label=")"
         << TranslatableMessage::tr("Relative error of each node's outputs") << "\">" << band << drawGrid(scale)
         << drawFlags(findings, scale) << nodes << "</svg><p>";
    for (const Status status : {Status::Rounding, Status::Inherited, Status::Origin})
        plot << formatStatusBadge(status, evaluation.rules) << " ";
    if (!band.html().empty())
        plot << "<span class=\"muted\">" << TranslatableMessage::tr("The shaded band is the rounding tolerance.")
             << "</span>";
    return plot << "</p>";
}

} // namespace driftscope
