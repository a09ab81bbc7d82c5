// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/overview/Overview.h"
#include "model/Outcome.h"

#include <optional>
#include <vector>

namespace driftscope {

// The parts that buildOverview() assembles. Each is empty if it does not apply to the run.

std::vector<OverviewTile> buildOutcomeTiles(const ComparisonReport &report);
/// The loss and the gradient norm against step.
std::vector<OverviewFigure> buildStepCharts(const ComparisonReport &report);
/// The norm of the gradients that the monitors of one dump pair record, against step.
std::vector<OverviewFigure> buildMonitorCharts(const ComparisonReport &report, std::size_t dumpPairIndex);
/// The output error and the gradient norm against layer, in one dump pair.
std::vector<OverviewFigure> buildLayerCharts(const ComparisonReport &report, std::size_t dumpPairIndex);
std::optional<OverviewMap> buildLayerMap(const ComparisonReport &report);
/// The verdict of each step and rank.
std::optional<OverviewMap> buildRunMap(const ComparisonReport &report);

std::optional<OverviewGeneration> buildGeneration(const ComparisonReport &report);
/// Adds the log-probability differences of runs that batch their tokens differently.
void addTokenAlignment(Overview &overview, const ComparisonReport &report);

/// The distinct steps or ranks of a run, in at most a given number of consecutive ranges.
class RunAxis
{
public:
    enum class Kind : std::uint8_t { Step, Rank };

    RunAxis(const ComparisonReport &report, Kind kind, std::size_t maxRangeCount);

    std::size_t getValueCount() const { return m_values.size(); }
    std::size_t getRangeCount() const { return m_rangeCount; }
    std::size_t findRange(const DumpPair &dumpPair) const;
    FigureColumn describeRange(std::size_t range) const;
    /// The value of @p dumpPair; 0 if it has none.
    int getValue(const DumpPair &dumpPair) const;

private:
    Kind m_kind;
    std::vector<int> m_values; ///< Ascending.
    std::size_t m_rangeCount = 0;
};

/// The step and rank of a dump pair; empty if the run has no others.
TranslatableMessage describeDumpPair(const ComparisonReport &report, std::size_t dumpPairIndex);
/// To the first node with @p status in a dump pair, or to its tree if there is none.
TreeLink linkToStatus(const ComparisonReport &report, std::size_t dumpPairIndex, Status status);
/// "Within the limit of 6%".
TranslatableMessage describeAgreement(const Outcome &outcome);
Status getOutcomeStatus(const Outcome &outcome);

} // namespace driftscope
