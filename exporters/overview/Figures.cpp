// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/overview/Figures.h"

#include <QByteArray>

#include <algorithm>
#include <cmath>
#include <set>

namespace driftscope {
namespace {

void fitLogarithmicAxis(OverviewChart &chart, double smallest, double largest)
{
    constexpr int maxDecadeCount = 12;
    constexpr int maxIntervalCount = 4;
    const int highest = std::clamp(static_cast<int>(std::ceil(std::log10(largest))), -60, 60);
    const int decadeCount = std::clamp(highest - static_cast<int>(std::floor(std::log10(smallest))), 1, maxDecadeCount);
    const int stride = (decadeCount + maxIntervalCount - 1) / maxIntervalCount;
    const int lowest = highest - (decadeCount + stride - 1) / stride * stride;
    chart.minValue = std::pow(10.0, lowest);
    chart.maxValue = std::pow(10.0, highest);
    for (int decade = lowest; decade <= highest; decade += stride) {
        const double value = std::pow(10.0, decade);
        chart.ticks.push_back({chart.computePosition(value), formatFigureNumber(value, 1)});
    }
    const auto isClamped = [&](const OverviewChart::Series &series) {
        return std::ranges::any_of(series.values, [&](double value) { return value < chart.minValue; });
    };
    if (std::ranges::any_of(chart.series, isClamped))
        chart.ticks.front().label.insert(0, "≤");
}

void fitLinearAxis(OverviewChart &chart, double smallest, double largest)
{
    // A narrower range would magnify rounding error into a visible gap.
    const double range = std::max({largest - smallest, 0.02 * std::max(std::abs(smallest), std::abs(largest)), 1e-30});
    const double unit = std::pow(10.0, std::floor(std::log10(range / 3)));
    const double ratio = range / 3 / unit;
    const double interval = unit * (ratio <= 1.25 ? 1 : ratio <= 2.5 ? 2 : ratio <= 6 ? 5 : 10);
    const double first = std::floor(smallest / interval);
    const int intervalCount = std::clamp(static_cast<int>(std::ceil(largest / interval) - first), 1, 8);
    chart.minValue = first * interval;
    chart.maxValue = (first + intervalCount) * interval;
    for (int index = 0; index <= intervalCount; ++index) {
        const double value = (first + index) * interval;
        chart.ticks.push_back({chart.computePosition(value), formatFigureNumber(value, 4)});
    }
}

} // namespace

bool OverviewChart::fitAxis()
{
    std::erase_if(series, [](const Series &entry) {
        return std::ranges::all_of(entry.values, [](double value) { return std::isnan(value); });
    });
    constexpr double maxMagnitude = 1e60;
    double smallest = maxMagnitude;
    double largest = -maxMagnitude;
    for (const Series &entry : series) {
        for (const double value : entry.values) {
            if (std::abs(value) < maxMagnitude && (!isLogarithmic || value > 0)) {
                smallest = std::min(smallest, value);
                largest = std::max(largest, value);
            }
        }
    }
    if (smallest > largest) {
        isLogarithmic = false;
        smallest = 0;
        largest = 1;
    } else if (smallest == 0 && largest == 0) {
        largest = 1;
    }
    ticks.clear();
    (isLogarithmic ? fitLogarithmicAxis : fitLinearAxis)(*this, smallest, largest);
    return !series.empty();
}

double OverviewChart::computePosition(double value) const
{
    const double clamped = std::clamp(value, minValue, maxValue);
    return isLogarithmic ? std::log(clamped / minValue) / std::log(maxValue / minValue)
                         : (clamped - minValue) / (maxValue - minValue);
}

std::vector<TranslatableMessage> OverviewChart::describePoint(std::size_t column) const
{
    std::vector<TranslatableMessage> lines = {columns[column].name};
    for (const Series &entry : series) {
        if (!std::isnan(entry.values[column])) {
            const int digits = entry.role <= Role::Bench ? 6 : 2;
            lines.push_back(TranslatableMessage::tr("%1: %2")
                                .arg(entry.name)
                                .arg(formatFigureNumber(entry.values[column], digits)));
        }
    }
    if (!points[column].note.empty())
        lines.push_back(points[column].note);
    return lines;
}

double OverviewMap::Cell::computeIntensity() const
{
    constexpr double decadeCount = 6;
    const double magnitude = error > 0 ? std::clamp(1 + std::log10(error) / decadeCount, 0.0, 1.0) : 0;
    if (status == Status::Origin)
        return 1;
    return status == Status::Inherited ? 0.14 + 0.5 * magnitude * magnitude : 0.1 + 0.3 * magnitude;
}

double OverviewMap::computeRowTop(std::size_t row) const
{
    constexpr double bandGap = 6;
    double top = 0;
    for (std::size_t next = 1; next <= row; ++next)
        top += getRowHeight() + (next < rows.size() && startsBand(next) ? bandGap : 0);
    return top;
}

std::vector<Status> OverviewMap::listStatuses() const
{
    std::set<Status> statuses;
    for (const Row &row : rows) {
        for (const std::optional<Cell> &cell : row.cells) {
            if (cell)
                statuses.insert(cell->status);
        }
    }
    return {statuses.begin(), statuses.end()};
}

TranslatableMessage OverviewMap::describeRow(std::size_t row) const
{
    if (rows[row].group.empty() || rows[row].label.empty())
        return rows[row].group.empty() ? rows[row].label : rows[row].group;
    return TranslatableMessage::tr("%1 (%2)").arg(rows[row].group).arg(rows[row].label);
}

std::vector<TranslatableMessage> OverviewMap::describeCell(std::size_t row, std::size_t column) const
{
    std::vector<TranslatableMessage> lines = {columns[column].name};
    if (TranslatableMessage name = describeRow(row); !name.empty())
        lines.push_back(std::move(name));
    if (const std::optional<Cell> &cell = rows[row].cells[column]) {
        lines.push_back(std::isnan(cell->error) ? describe(cell->status, rules)
                                                : TranslatableMessage::tr("%1; relative error %2")
                                                      .arg(describe(cell->status, rules))
                                                      .arg(formatFigureNumber(cell->error)));
    }
    return lines;
}

std::vector<PlacedLabel> placeColumnLabels(std::span<const FigureColumn> columns, double width,
                                           const std::function<double(const std::string &)> &measureWidth)
{
    constexpr double gap = 8;
    std::vector<PlacedLabel> labels;
    const auto computeLeft = [&](std::size_t column, double labelWidth) {
        const double center = width * (static_cast<double>(column) + 0.5) / static_cast<double>(columns.size());
        return std::max(0.0, std::min(center - labelWidth / 2, width - labelWidth));
    };
    if (columns.empty())
        return labels;
    const double lastLeft = computeLeft(columns.size() - 1, measureWidth(columns.back().label));
    double minLeft = 0;
    for (std::size_t column = 0; column + 1 < columns.size(); ++column) {
        const double labelWidth = measureWidth(columns[column].label);
        const double left = computeLeft(column, labelWidth);
        if (left >= minLeft && left + labelWidth + gap <= lastLeft) {
            labels.push_back({column, left});
            minLeft = left + labelWidth + gap;
        }
    }
    labels.push_back({columns.size() - 1, lastLeft});
    return labels;
}

std::string formatFigureNumber(double number, int digits)
{
    if (std::isnan(number))
        return {};
    const double magnitude = std::abs(number);
    if (magnitude == 0 || std::isinf(number))
        return QByteArray::number(number).toStdString();
    if (magnitude >= 0.000'999 * (digits > 2 ? 1 : 10) && magnitude < 99'999)
        return QByteArray::number(number, 'g', std::max(digits, static_cast<int>(std::log10(magnitude + 0.5)) + 1))
            .toStdString();
    const QByteArray text = QByteArray::number(number, 'e', digits - 1);
    QByteArray mantissa = text.left(text.indexOf('e'));
    while (mantissa.contains('.') && (mantissa.endsWith('0') || mantissa.endsWith('.')))
        mantissa.chop(1);
    return mantissa.toStdString() + 'e' + std::to_string(text.mid(text.indexOf('e') + 1).toInt());
}

} // namespace driftscope
