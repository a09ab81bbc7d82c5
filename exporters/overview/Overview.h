// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/overview/Figures.h"
#include "model/ComparisonReport.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace driftscope {

struct Comparison;

/// One model-level result, such as the loss.
struct OverviewTile
{
    TranslatableMessage title;
    TranslatableMessage location; ///< Empty if the run has one step and rank.
    TranslatableMessage value;
    TranslatableMessage valueCaption; ///< "error".
    TranslatableMessage detail; ///< "2.25, bench 2.26".
    Status status = Status::NotCompared;
    TranslatableMessage statusText; ///< "Within the limit of 6%".
    TreeLink link;
};

/// How many items of a kind there are, or how many of them were paired, measured or recomputed.
struct OverviewCount
{
    TranslatableMessage label;
    std::size_t count = 0;
    std::optional<std::size_t> total;
    std::optional<Status> status; ///< Set where the items are the nodes with this status.
    TreeLink link;

    /// "1,204 of 1,310".
    TranslatableMessage describeValue() const;
};

/// The tokens of one generated sequence, around the first that differs.
struct OverviewGeneration
{
    struct Token
    {
        std::string text; ///< Its text, or without a vocabulary its id.
        std::string description; ///< Its id and its text.
        Status status = Status::Identical;
        TreeLink link;
    };

    struct Candidate
    {
        std::string token;
        double targetLogit = 0;
        double benchLogit = 0;
        TranslatableMessage selection; ///< Which run selected it; empty if neither did.
    };

    std::size_t dumpPairIndex = 0;
    TranslatableMessage location;
    Status status = Status::Identical;
    TranslatableMessage statusText;
    std::vector<TranslatableMessage> sentences;
    std::size_t firstTokenIndex = 0;
    std::vector<Token> targetTokens;
    std::vector<Token> benchTokens;
    std::vector<Candidate> candidates; ///< For the first token that differs.
};

using OverviewFigure = std::variant<OverviewChart, OverviewMap>;

/// What the window's Overview tab, the HTML report and the workbook's Findings sheet all begin with. What does not
/// apply to the input is empty. The size is bounded, however many steps, ranks and layers the run has.
struct Overview
{
    RuleSetKind rules = RuleSetKind::Rounding;
    Status verdictStatus = Status::NotCompared;
    TranslatableMessage verdict;
    TranslatableMessage headline;
    TranslatableMessage sensitivity;
    TranslatableMessage scope; ///< "Steps 0–4 · 8 ranks · bfloat16 · rules: rounding".
    std::string targetPath; ///< The file, or the directory that holds all of the side's dumps.
    std::string benchPath;
    bool hasSeveralDumpPairs = false;
    std::size_t focusIndex = 0; ///< The dump pair of the first finding, or else the one with the largest error.

    std::vector<OverviewTile> tiles;
    std::optional<OverviewGeneration> generation;
    std::vector<std::vector<OverviewFigure>> figureRows; ///< The figures of a row stand side by side.
    std::vector<OverviewCount> coverage;
    std::vector<OverviewCount> statusCounts; ///< Worst first.
    std::vector<TranslatableMessage> coverageNotes;
    std::vector<ReportFinding> findings; ///< The most important of findingCount.
    std::size_t findingCount = 0;
    Diagnostics problems; ///< The most severe of problemCount.
    std::size_t problemCount = 0;

    /// The step and rank of @p finding; empty if the run has no others.
    TranslatableMessage describeFindingLocation(const Finding &finding) const;
    /// Every link of the tiles, figures and counts.
    std::vector<TreeLink> listLinks() const;
};

Overview buildOverview(const ComparisonReport &report);
/// The report of a run that consists of @p comparison.
ComparisonReport reportSingleComparison(const Comparison &comparison);

/// The status whose colour and icon stand for @p verdict.
Status getVerdictStatus(Verdict verdict);
/// The verdict's word. A run without a bench can neither match nor diverge.
TranslatableMessage describeVerdict(const ComparisonReport &report);

} // namespace driftscope
