// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/html/Markup.h"
#include "exporters/overview/Overview.h"
#include "model/Comparison.h"

#include <functional>
#include <map>
#include <set>
#include <span>

namespace driftscope {

// The parts of the HTML report. Each is bounded in size, however large the run.

/// The findings that get a card, a mark in the plot and their surroundings in the tree.
inline constexpr std::size_t findingsOnPage = 20;
inline constexpr std::size_t longestPageList = 30;

/// The number, from 1, of the finding that each node of one comparison stands for.
using FindingNumbers = std::map<AlignedNodeId, std::size_t>;
/// ` href="#..."` for an `a` element, or nothing if the page does not show the link's step and rank.
using LinkFormatter = std::function<Markup(const TreeLink &)>;

Markup formatStyleSheet();
Markup formatOverview(const Overview &overview, const LinkFormatter &formatLink);
/// A card with the figure as inline SVG, @p width pixels wide at the page's full size.
Markup formatFigure(const OverviewFigure &figure, double width, const LinkFormatter &formatLink);
/// @p valueTable is appended to the finding's facts.
Markup formatFindingCard(const Overview &overview, std::size_t number, const Markup &valueTable);
/// How the finding's node was paired, and its rows of the report.
Markup formatValueTable(const Comparison &comparison, AlignedNodeId pair, bool isOpen);
/// Error against execution order, as inline SVG. Empty if no node has a known error.
Markup errorPlot(const Comparison &comparison, const FindingNumbers &findings);
/// The nodes around the findings, or the top of the tree if there are none.
Markup suspectTree(const Comparison &comparison, const FindingNumbers &findings);
/// The tree of @p nodes, each with the anchor that formatNodeAnchor() names.
Markup formatLinkedTree(const Comparison &comparison, std::size_t dumpPairIndex, const std::set<AlignedNodeId> &nodes);
Markup formatNodeAnchor(std::size_t dumpPairIndex, AlignedNodeId pair);

/// A row of a table of facts; empty if @p value is.
Markup formatFactRow(const TranslatableMessage &label, const Markup &value);
/// Empty unless @p count exceeds @p shownCount.
Markup formatRemainder(std::size_t count, std::size_t shownCount);

} // namespace driftscope
