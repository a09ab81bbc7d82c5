// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/SheetCursor.h"

#include <xlsxwriter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <variant>

namespace driftscope {
namespace {

TranslatableMessage joinWithSpace(const TranslatableMessage &first, const TranslatableMessage &second)
{
    return second.empty() ? first : TranslatableMessage::verbatim("%1 %2").arg(first).arg(second);
}

/// Draws the table that ends above the cursor, to the right of it.
void insertSheetChart(SheetCursor &cursor, const OverviewChart &chart)
{
    constexpr std::uint32_t chartRowCount = 14;
    constexpr std::array<lxw_color_t, 4> roleColors = {0xcf6110, 0x1f66d0, 0x1d232b, 0x0b8585};
    const auto count = static_cast<std::uint32_t>(chart.columns.size());
    const lxw_row_t first = cursor.row() - count;
    const lxw_row_t last = cursor.row() - 1;
    lxw_chart *drawn = cursor.workbook().addLineChart();
    lxw_col_t column = 1;
    for (const OverviewChart::Series &series : chart.series) {
        lxw_chart_series *line = chart_add_series(drawn, nullptr, nullptr);
        chart_series_set_name_range(line, SheetCursor::sheetName, first - 1, column);
        chart_series_set_categories(line, SheetCursor::sheetName, first, 0, last, 0);
        chart_series_set_values(line, SheetCursor::sheetName, first, column, last, column);
        lxw_chart_line style = {};
        style.color = roleColors.at(static_cast<std::size_t>(series.role));
        style.dash_type = column++ == 1 ? LXW_CHART_LINE_DASH_SOLID : LXW_CHART_LINE_DASH_DASH;
        chart_series_set_line(line, &style);
    }
    chart_title_off(drawn);
    chart_legend_set_position(drawn, LXW_CHART_LEGEND_TOP);
    chart_axis_set_label_position(drawn->x_axis, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    // A spreadsheet warns of a zero on a logarithmic axis.
    if (chart.isLogarithmic
        && std::ranges::none_of(chart.series.front().values, [](double value) { return value <= 0; }))
        chart_axis_set_log_base(drawn->y_axis, 10);
    worksheet_insert_chart(cursor.sheet(), first - 1, 4, drawn);
    cursor.advance(chartRowCount - std::min(chartRowCount, count));
}

void addFigureTitle(SheetCursor &cursor, const auto &figure)
{
    cursor.advance();
    cursor.writeText(0, TranslatableMessage::tr("%1 (%2)").arg(figure.title).arg(figure.subtitle).toUtf8(),
                     cursor.boldFormat());
}

void addFigureTable(SheetCursor &cursor, const OverviewChart &chart)
{
    addFigureTitle(cursor, chart);
    std::vector<TranslatableMessage> headings = {chart.columnTitle};
    for (const OverviewChart::Series &series : chart.series)
        headings.push_back(series.name);
    headings.push_back(TranslatableMessage::tr("Note"));
    cursor.addHeadings(headings);
    for (std::size_t index = 0; index < chart.columns.size(); ++index) {
        const OverviewChart::Point &point = chart.points[index];
        cursor.writeLinkedLabel(chart.columns[index].name, point.link);
        std::size_t column = 1;
        for (const OverviewChart::Series &series : chart.series)
            cursor.writeNumber(column++, series.values[index], cursor.getStatusFormat(Status::Identical));
        cursor.writeText(column, point.note.toUtf8(),
                         point.status >= Status::Inherited ? cursor.getStatusFormat(point.status) : nullptr);
        cursor.advance();
    }
    insertSheetChart(cursor, chart);
}

/// Transposed, so that the layers run down the sheet.
void addFigureTable(SheetCursor &cursor, const OverviewMap &map)
{
    addFigureTitle(cursor, map);
    std::vector<TranslatableMessage> headings = {map.columnTitle, TranslatableMessage::tr("Status")};
    for (std::size_t row = 0; row < map.rows.size(); ++row) {
        TranslatableMessage name = map.describeRow(row);
        headings.push_back(name.empty() ? TranslatableMessage::tr("Relative error") : std::move(name));
    }
    cursor.addHeadings(headings);
    for (std::size_t column = 0; column < map.columns.size(); ++column) {
        const OverviewMap::Cell *worst = nullptr;
        for (std::size_t row = 0; row < map.rows.size(); ++row) {
            if (const std::optional<OverviewMap::Cell> &cell = map.rows[row].cells[column]) {
                worst = worst && worst->status >= cell->status ? worst : &*cell;
                if (!std::isnan(cell->error))
                    cursor.writeLink(row + 2, cell->link);
                cursor.writeNumber(row + 2, cell->error, cursor.getStatusFormat(cell->status));
            }
        }
        if (worst) {
            cursor.writeLinkedLabel(map.columns[column].name, worst->link);
            cursor.writeText(1, describe(worst->status, map.rules).toUtf8(), cursor.getStatusFormat(worst->status));
            cursor.advance();
        }
    }
}

void addGenerationRows(SheetCursor &cursor, const OverviewGeneration &generation)
{
    cursor.addHeadings(
        {TranslatableMessage::tr("Token"), TranslatableMessage::tr("Target"), TranslatableMessage::tr("Bench")});
    for (std::size_t index = 0; index < std::max(generation.targetTokens.size(), generation.benchTokens.size());
         ++index) {
        cursor.writeNumber(0, static_cast<double>(generation.firstTokenIndex + index),
                           cursor.getStatusFormat(Status::Identical));
        std::size_t column = 1;
        for (const auto *tokens : {&generation.targetTokens, &generation.benchTokens}) {
            if (index < tokens->size()) {
                const OverviewGeneration::Token &token = (*tokens)[index];
                cursor.writeLink(column, token.link);
                cursor.writeText(column, token.description, cursor.getStatusFormat(token.status));
            }
            ++column;
        }
        cursor.advance();
    }
    if (generation.candidates.empty())
        return;
    cursor.addHeadings({TranslatableMessage::tr("Candidate"), TranslatableMessage::tr("Target logit"),
                        TranslatableMessage::tr("Bench logit"), TranslatableMessage::tr("Selected by")});
    for (const OverviewGeneration::Candidate &candidate : generation.candidates) {
        cursor.writeText(0, candidate.token);
        cursor.writeNumber(1, candidate.targetLogit, cursor.getStatusFormat(Status::Identical));
        cursor.writeNumber(2, candidate.benchLogit, cursor.getStatusFormat(Status::Identical));
        cursor.writeText(3, candidate.selection.toUtf8());
        cursor.advance();
    }
}

} // namespace

void addOverviewSummary(SheetCursor &cursor, const Overview &overview)
{
    cursor.addLine(TranslatableMessage::tr("Sensitivity"), overview.sensitivity.toUtf8());
    cursor.addLine(TranslatableMessage::tr("Target"), overview.targetPath);
    cursor.addLine(TranslatableMessage::tr("Bench"), overview.benchPath);
    cursor.addLine(TranslatableMessage::tr("Scope"), overview.scope.toUtf8());
    if (overview.generation) {
        TranslatableMessage label = TranslatableMessage::tr("Generation");
        for (const TranslatableMessage &sentence : overview.generation->sentences)
            cursor.addLine(std::exchange(label, {}), sentence.toUtf8());
    }
    if (!overview.tiles.empty()) {
        cursor.addHeadings({TranslatableMessage::tr("Outcomes"), TranslatableMessage::tr("Value"),
                            TranslatableMessage::tr("Status"), TranslatableMessage::tr("Details")});
    }
    for (const OverviewTile &tile : overview.tiles) {
        cursor.writeLinkedLabel(tile.title, tile.link);
        cursor.writeText(1, joinWithSpace(tile.value, tile.valueCaption).toUtf8());
        cursor.writeText(2, tile.statusText.toUtf8(), cursor.getStatusFormat(tile.status));
        cursor.writeText(3,
                         (tile.location.empty()
                              ? tile.detail
                              : TranslatableMessage::tr("%1 (%2)").arg(tile.detail).arg(tile.location))
                             .toUtf8());
        cursor.advance();
    }
    cursor.addHeadings({TranslatableMessage::tr("Coverage"), {}});
    for (const auto *counts : {&overview.coverage, &overview.statusCounts}) {
        for (const OverviewCount &count : *counts) {
            cursor.writeLinkedLabel(count.label, count.link);
            if (count.total)
                cursor.writeText(1, count.describeValue().toUtf8());
            else
                cursor.writeNumber(1, static_cast<double>(count.count),
                                   cursor.getStatusFormat(count.status.value_or(Status::Identical)));
            cursor.advance();
        }
    }
    for (const TranslatableMessage &note : overview.coverageNotes) {
        cursor.writeText(0, note.toUtf8());
        cursor.advance();
    }
}

void addOverviewFigures(SheetCursor &cursor, const Overview &overview)
{
    if (overview.generation)
        addGenerationRows(cursor, *overview.generation);
    for (const std::vector<OverviewFigure> &figures : overview.figureRows) {
        for (const OverviewFigure &figure : figures)
            std::visit([&](const auto &content) { addFigureTable(cursor, content); }, figure);
    }
}

} // namespace driftscope
