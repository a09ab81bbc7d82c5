// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Evaluation.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace driftscope {

// The charts and maps of the overview, independent of the medium that shows them.

/// A location in the aligned tree of one step and rank.
struct TreeLink
{
    std::size_t dumpPairIndex = 0;
    AlignedNodeId pair; ///< None for the tree as a whole.
    AlignedValueId row;

    bool operator==(const TreeLink &) const = default;
};

/// One position on the horizontal axis of a figure.
struct FigureColumn
{
    std::string label; ///< For the axis: "3".
    TranslatableMessage name; ///< In full: "model.layers.3", "step 3".
};

struct OverviewChart
{
    enum class Role : std::uint8_t { Target, Bench, Error, Limit };

    struct Series
    {
        TranslatableMessage name;
        Role role = Role::Error;
        std::vector<double> values; ///< One for each column; NaN leaves a gap.
    };

    struct Point
    {
        TreeLink link;
        Status status = Status::NotCompared; ///< From Inherited on, it is marked on the first series.
        TranslatableMessage note;
    };

    struct Tick
    {
        double position = 0;
        std::string label;
    };

    TranslatableMessage title;
    TranslatableMessage subtitle;
    TranslatableMessage columnTitle; ///< "Step".
    std::vector<FigureColumn> columns;
    std::vector<Point> points; ///< One for each column.
    std::vector<Series> series;
    bool isLogarithmic = false;
    double minValue = 0; ///< Of the axis.
    double maxValue = 1;
    std::vector<Tick> ticks;

    /// Removes the series without a value, and sets the range and the ticks. Returns false if no series remains.
    bool fitAxis();
    /// From 0 at the bottom to 1 at the top. Values outside of the axis, such as 0 and infinity, are clamped.
    double computePosition(double value) const;
    /// The column's name, then a line for each value.
    std::vector<TranslatableMessage> describePoint(std::size_t column) const;
};

struct OverviewMap
{
    struct Cell
    {
        TreeLink link;
        float error = unknownError;
        Status status = Status::NotCompared;

        /// How much of its status's colour fills it, from 0 to 1.
        double computeIntensity() const;
    };

    struct Row
    {
        TranslatableMessage group; ///< Consecutive rows with the same group form a band.
        TranslatableMessage label;
        std::vector<std::optional<Cell>> cells; ///< One for each column.
    };

    TranslatableMessage title;
    TranslatableMessage subtitle;
    TranslatableMessage columnTitle;
    RuleSetKind rules = RuleSetKind::Rounding;
    std::vector<FigureColumn> columns;
    std::vector<Row> rows;

    bool startsBand(std::size_t row) const { return row == 0 || rows[row].group != rows[row - 1].group; }
    /// In pixels, as is the top of each row. The top of the row past the last is the map's height.
    double getRowHeight() const { return rows.size() > 9 ? 15 : rows.size() > 4 ? 20 : 28; }
    double computeRowTop(std::size_t row) const;
    /// Those that occur, for the legend.
    std::vector<Status> listStatuses() const;
    /// "Weights, step 1".
    TranslatableMessage describeRow(std::size_t row) const;
    std::vector<TranslatableMessage> describeCell(std::size_t row, std::size_t column) const;
};

struct PlacedLabel
{
    std::size_t column = 0;
    double left = 0;
};

/// Centers as many labels as fit without overlap below @p columns, which share @p width equally.
std::vector<PlacedLabel> placeColumnLabels(std::span<const FigureColumn> columns, double width,
                                           const std::function<double(const std::string &)> &measureWidth);

/// "0.052", "3.1e-6", "inf"; empty for NaN.
std::string formatFigureNumber(double number, int digits = 2);

} // namespace driftscope
