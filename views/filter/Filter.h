// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"

#include <QString>

#include <bitset>

namespace driftscope {

/// Which nodes and rows to show. An empty set lets everything through.
struct Filter
{
    QString text; ///< Part of a node's name on either side, of a module around it, or of a row's name.
    bool isRegularExpression = false;
    std::bitset<statusCount> statuses;
    std::bitset<3> directions; ///< By Direction.
    std::bitset<4> kinds; ///< By NodeKind.
    std::bitset<4> structureChanges; ///< By StructureChange.
    std::string metric; ///< The header of a column.
    std::optional<double> threshold; ///< Keeps the rows that are worse than this in that column.

    bool operator==(const Filter &) const = default;
    bool isActive() const;
};

/// What a filter leaves of one comparison.
struct Filtered
{
    enum Mark : std::uint8_t {
        Passes = 1,
        IsSought = 2, ///< Passes in its own right, and not by the name of a module around it.
        HoldsPassing = 4,
        HoldsSought = 8,
    };

    ComparisonPtr comparison; ///< Null when there is nothing to show.
    bool isEverything = true; ///< The tables below are then empty.
    Table<AlignedNodeId, std::uint8_t> marks;
    std::vector<AlignedValueId> rows;
    std::size_t passingCount = 0;

    bool shows(AlignedNodeId pair) const { return isEverything || marks[pair] != 0; }
};

using FilteredPtr = std::shared_ptr<const Filtered>;

/// Throws Error for a malformed regular expression.
Filtered applyFilter(const ComparisonPtr &comparison, const Filter &filter, const TaskContext &task = {});

} // namespace driftscope
