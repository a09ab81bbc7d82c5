// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SummaryMessages.h"
#include "exporters/overview/OverviewParts.h"

#include <cmath>
#include <map>
#include <utility>

namespace driftscope {
namespace {

struct LocatedOutcome
{
    const Outcome *outcome = nullptr;
    std::size_t dumpPairIndex = 0;
};

OverviewTile startTile(const ComparisonReport &report, const LocatedOutcome &located, TranslatableMessage title)
{
    OverviewTile tile;
    tile.title = std::move(title);
    tile.location = describeDumpPair(report, located.dumpPairIndex);
    tile.link = {located.dumpPairIndex, located.outcome->pair, located.outcome->targetRow};
    tile.status = getOutcomeStatus(*located.outcome);
    tile.statusText = describeAgreement(*located.outcome);
    return tile;
}

OverviewTile makeOutcomeTile(const ComparisonReport &report, const LocatedOutcome &located)
{
    constexpr int digits = 5;
    const Outcome &outcome = *located.outcome;
    OverviewTile tile = startTile(report, located, describe(outcome.kind));
    const bool isNorm = outcome.kind == OutcomeKind::Output || outcome.kind == OutcomeKind::Weights;
    const auto formatValue = [](double value) {
        return TranslatableMessage::verbatim(std::isnan(value) ? "NaN" : formatFigureNumber(value, digits));
    };
    if (std::isnan(outcome.relativeError)) {
        const bool isKnown = outcome.isTargetNonFinite || !std::isnan(outcome.target);
        tile.value = isKnown ? formatValue(outcome.target) : TranslatableMessage::verbatim("–");
        if (isNorm && isKnown)
            tile.valueCaption = TranslatableMessage::tr("norm");
        if (report.coverage.benchNodes == 0 && isKnown && !outcome.isTargetNonFinite) {
            tile.status = Status::Rounding;
            tile.statusText = TranslatableMessage::tr("Finite");
        }
        return tile;
    }
    constexpr double minShownError = 1e-5; // More zeros could not be counted at a glance.
    tile.value = outcome.relativeError > 0 && outcome.relativeError < minShownError
        ? TranslatableMessage::verbatim("< %1").arg(formatPercentage(minShownError))
        : formatPercentage(outcome.relativeError);
    tile.valueCaption = outcome.isMedian ? TranslatableMessage::tr("median error")
        : outcome.isMeasured             ? TranslatableMessage::tr("relative error")
                                         : TranslatableMessage::tr("estimated error");
    tile.detail = outcome.updateError
        ? TranslatableMessage::tr("median update error %1").arg(formatPercentage(*outcome.updateError))
        : (isNorm ? TranslatableMessage::tr("norm %1, bench %2") : TranslatableMessage::tr("%1, bench %2"))
              .arg(formatValue(outcome.target))
              .arg(formatValue(outcome.bench));
    return tile;
}

OverviewTile makeTop1Tile(const ComparisonReport &report, const LocatedOutcome &located, double agreement)
{
    OverviewTile tile = startTile(report, located, TranslatableMessage::tr("Top-1 agreement"));
    // Rounding to two digits would turn 99.6% into 100%.
    tile.value = TranslatableMessage::verbatim(formatFigureNumber(std::floor(1000 * agreement) / 10, 4) + '%');
    tile.detail = TranslatableMessage::tr("of the output's positions");
    if (agreement == 1) {
        tile.status = Status::Rounding;
        tile.statusText = TranslatableMessage::tr("Same predictions");
    } else {
        tile.status = tile.status == Status::Origin ? Status::Origin : Status::Inherited;
        tile.statusText = TranslatableMessage::tr("Some predictions differ");
    }
    return tile;
}

/// Weights can agree although their updates, which are far smaller, do not.
std::optional<OverviewTile> makeUpdateTile(const ComparisonReport &report)
{
    for (const auto &[finding, dumpPairIndex, index] : report.findings) {
        if (finding.kind != FindingKind::WeightUpdate || finding.isSuppressed)
            continue;
        return OverviewTile{.title = TranslatableMessage::tr("Weight update"),
                            .location = describeDumpPair(report, dumpPairIndex),
                            .value = formatPercentage(finding.error),
                            .valueCaption = TranslatableMessage::tr("relative error"),
                            .detail = TranslatableMessage::tr("since the previous dumped step"),
                            .status = Status::Origin,
                            .statusText = TranslatableMessage::tr("Differs"),
                            .link = {dumpPairIndex, finding.pair, finding.row}};
    }
    return std::nullopt;
}

} // namespace

Status getOutcomeStatus(const Outcome &outcome)
{
    if (outcome.agreement == Agreement::Agree)
        return Status::Rounding;
    return outcome.agreement == Agreement::Differ || outcome.isTargetNonFinite ? Status::Origin : Status::NotCompared;
}

TranslatableMessage describeAgreement(const Outcome &outcome)
{
    if (outcome.isTargetNonFinite && outcome.agreement != Agreement::Agree)
        return TranslatableMessage::tr("NaN or Inf");
    if (outcome.agreement == Agreement::Unknown)
        return TranslatableMessage::tr("Not compared");
    if (outcome.agreement == Agreement::Agree)
        return TranslatableMessage::tr("Within the limit of %1").arg(formatPercentage(outcome.tolerance));
    return outcome.relativeError > outcome.tolerance
        ? TranslatableMessage::tr("Above the limit of %1").arg(formatPercentage(outcome.tolerance))
        : TranslatableMessage::tr("Differs");
}

std::vector<OverviewTile> buildOutcomeTiles(const ComparisonReport &report)
{
    std::map<OutcomeKind, LocatedOutcome> selected;
    LocatedOutcome lowestTop1;
    double minAgreement = HUGE_VAL;
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        for (const Outcome &outcome : getOutcomes(report.dumpPairs[index].outcomes).outcomes) {
            LocatedOutcome &current = selected[outcome.kind];
            if (!current.outcome || getOutcomePriority(outcome) > getOutcomePriority(*current.outcome))
                current = {&outcome, index};
            if (const double agreement = outcome.top1Agreement.value_or(HUGE_VAL); agreement < minAgreement) {
                minAgreement = agreement;
                lowestTop1 = {&outcome, index};
            }
        }
    }
    std::vector<OverviewTile> tiles;
    for (const auto &[kind, located] : selected) {
        tiles.push_back(makeOutcomeTile(report, located));
        if (kind == OutcomeKind::Output && lowestTop1.outcome)
            tiles.push_back(makeTop1Tile(report, lowestTop1, minAgreement));
    }
    if (std::optional<OverviewTile> update = makeUpdateTile(report)) {
        if (selected.contains(OutcomeKind::Weights) && tiles.back().status != Status::Origin)
            tiles.pop_back();
        tiles.push_back(std::move(*update));
    }
    return tiles;
}

} // namespace driftscope
