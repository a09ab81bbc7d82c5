// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/Sections.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

namespace driftscope {
namespace {

constexpr double axisLabelHeight = 20;

std::string_view getRoleClass(OverviewChart::Role role)
{
    constexpr std::array<std::string_view, 4> classes = {"target", "bench", "error", "limit"};
    return classes.at(static_cast<std::size_t>(role));
}

Markup formatSvgTitle(std::span<const TranslatableMessage> lines)
{
    Markup title;
    for (const TranslatableMessage &line : lines)
        title << (title.html().empty() ? Markup() : Markup() << "\n") << line;
    return Markup() << "<title>" << title << "</title>";
}

Markup drawColumnLabels(std::span<const FigureColumn> columns, double left, double width, double top)
{
    constexpr double characterWidth = 7;
    const auto measureWidth = [](const std::string &text) { return characterWidth * static_cast<double>(text.size()); };
    Markup svg;
    for (const PlacedLabel &placed : placeColumnLabels(columns, width, measureWidth)) {
        const std::string &label = columns[placed.column].label;
        svg << R"(<text text-anchor="middle" x=")" << left + placed.left + measureWidth(label) / 2 << "\" y=\""
            << top + 15 << "\">" << label << "</text>";
    }
    return svg;
}

Markup wrapFigure(const auto &figure, const Markup &legend, double width, double height, const Markup &content)
{
    return Markup() << R"(<section class="card"><div class="legend">)" << legend << "</div><h2>" << figure.title
                    << R"( <span class="muted">)" << figure.subtitle << "</span></h2><svg viewBox=\"0 0 " << width
                    << " " << height + axisLabelHeight << "\" role=\"img\" aria-label=\"" << figure.title << "\">"
                    << content << "</svg></section>\n";
}

Markup drawFigure(const OverviewChart &chart, double width, const LinkFormatter &formatLink)
{
    constexpr double left = 50;
    constexpr double top = 8;
    constexpr double bottom = 150;
    constexpr std::size_t maxMarkedCount = 60;
    const double columnWidth = (width - left) / static_cast<double>(chart.columns.size());
    const auto getX = [&](std::size_t column) { return left + (static_cast<double>(column) + 0.5) * columnWidth; };
    const auto getY = [&](double position) { return bottom - (bottom - top) * position; };
    Markup svg;
    for (const OverviewChart::Tick &tick : chart.ticks) {
        const double y = getY(tick.position);
        svg << "<line x1=\"" << left << "\" x2=\"" << width << "\" y1=\"" << y << "\" y2=\"" << y
            << R"("/><text text-anchor="end" x=")" << left - 6 << "\" y=\"" << y + 4 << "\">" << tick.label
            << "</text>";
    }
    Markup legend;
    for (const OverviewChart::Series &series : chart.series) {
        legend << "<span class=\"key " << getRoleClass(series.role) << "\">" << series.name << "</span>";
        svg << "<path class=\"series " << getRoleClass(series.role) << "\" d=\"";
        for (std::size_t column = 0; column < series.values.size(); ++column) {
            if (!std::isnan(series.values[column])) {
                svg << std::string_view(column == 0 || std::isnan(series.values[column - 1]) ? "M" : "L")
                    << getX(column) << " " << getY(chart.computePosition(series.values[column]));
            }
        }
        svg << "\"/>\n";
    }
    const OverviewChart::Series &first = chart.series.front();
    for (std::size_t column = 0; column < chart.points.size(); ++column) {
        const Status status = chart.points[column].status;
        svg << "<a class=\"" << getStyleClass(status) << "\"" << formatLink(chart.points[column].link) << ">"
            << formatSvgTitle(chart.describePoint(column)) << R"(<rect class="hit" x=")"
            << getX(column) - columnWidth / 2 << "\" width=\"" << columnWidth << "\" height=\"" << bottom << "\"/>";
        if (const double value = first.values[column]; !std::isnan(value)) {
            const double y = getY(chart.computePosition(value));
            if (status == Status::Origin) {
                svg << R"(<circle r="7" cx=")" << getX(column) << "\" cy=\"" << y << R"("/><text class="mark" x=")"
                    << getX(column) << "\" y=\"" << y + 4 << "\">!</text>";
            } else if (status == Status::Inherited) {
                svg << R"(<path class="cell" d="M)" << getX(column) << " " << y + 4 << R"(l-4.5 -7h9z"/>)";
            } else if (chart.points.size() <= maxMarkedCount) {
                svg << "<circle class=\"" << getRoleClass(first.role) << R"(" r="2.5" cx=")" << getX(column)
                    << "\" cy=\"" << y << "\"/>";
            }
        }
        svg << "</a>\n";
    }
    return wrapFigure(chart, legend, width, bottom, svg << drawColumnLabels(chart.columns, left, width - left, bottom));
}

/// The cell's error if it fits, and a symbol for a status that needs attention. @p x is the cell's center.
Markup drawCellText(const OverviewMap::Cell &cell, double x, double y, double width)
{
    constexpr double contentWidth = 58;
    const bool hasNumber = width > contentWidth && !std::isnan(cell.error);
    Markup svg;
    if (cell.status == Status::Origin || (cell.status > Status::Rounding && width >= 14)) {
        svg << "<text class=\"mark glyph\" x=\"" << (hasNumber ? x - contentWidth / 2 + 6 : x) << "\" y=\"" << y
            << "\">"
            << std::string_view(cell.status == Status::Origin          ? "✕"
                                    : cell.status == Status::Inherited ? "▼"
                                                                       : "○")
            << "</text>";
    }
    if (hasNumber) {
        svg << R"(<text class="mark value" x=")" << x + contentWidth / 2 - 2 << "\" y=\"" << y << "\">"
            << formatFigureNumber(cell.error) << "</text>";
    }
    return svg;
}

Markup drawFigure(const OverviewMap &map, double width, const LinkFormatter &formatLink)
{
    const bool hasGroups = !map.rows.front().group.empty();
    const double left = (hasGroups ? 80 : 0) + (map.rows.front().label.empty() ? 0 : 90);
    const double cellWidth = (width - left) / static_cast<double>(map.columns.size());
    const double height = map.getRowHeight();
    Markup svg;
    for (std::size_t row = 0; row < map.rows.size(); ++row) {
        const double top = map.computeRowTop(row);
        const double baseline = top + height / 2 + 3.5;
        if (map.startsBand(row))
            svg << R"(<text class="group" y=")" << baseline << "\">" << map.rows[row].group << "</text>";
        svg << R"(<text text-anchor="end" x=")" << left - 8 << "\" y=\"" << baseline << "\">" << map.rows[row].label
            << "</text>\n";
        for (std::size_t column = 0; column < map.columns.size(); ++column) {
            const std::optional<OverviewMap::Cell> &cell = map.rows[row].cells[column];
            if (!cell)
                continue;
            const double x = left + static_cast<double>(column) * cellWidth;
            svg << "<a class=\"" << getStyleClass(cell->status) << "\"" << formatLink(cell->link) << ">"
                << formatSvgTitle(map.describeCell(row, column)) << R"(<rect class="cell" rx="2" x=")" << x << "\" y=\""
                << top << "\" width=\"" << cellWidth - 1 << "\" height=\"" << height - 1 << "\" fill-opacity=\""
                << 100 * cell->computeIntensity() << "%\"/>"
                << drawCellText(*cell, x + cellWidth / 2, baseline, cellWidth) << "</a>\n";
        }
    }
    Markup legend;
    for (const Status status : map.listStatuses())
        legend << "<span class=\"status " << getStyleClass(status) << "\">" << describe(status, map.rules) << "</span>";
    const double bottom = map.computeRowTop(map.rows.size());
    return wrapFigure(map, legend, width, bottom, svg << drawColumnLabels(map.columns, left, width - left, bottom));
}

} // namespace

Markup formatFigure(const OverviewFigure &figure, double width, const LinkFormatter &formatLink)
{
    return std::visit([&](const auto &content) { return drawFigure(content, width, formatLink); }, figure);
}

} // namespace driftscope
