// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Evaluation.h"

namespace driftscope {

struct ComparisonReport;
struct Outcome;

// What the terminal summary, the workbook and the HTML page say in the same words.

/// How much was paired and measured, and whether inputs and weights agree.
std::vector<TranslatableMessage> describeComparability(const Coverage &coverage, Agreement inputs, Agreement weights);
/// The same for a run. With several steps, it says in which of them the weights agree, differ or were not compared.
std::vector<TranslatableMessage> describeComparability(const ComparisonReport &report);

TranslatableMessage describeInputs(Agreement inputs);
TranslatableMessage describeRunWeights(const ComparisonReport &report);
/// The operators with the most calls that were not recomputed, each with its reason.
TranslatableMessage describeSkippedOperators(std::vector<SkippedOperator> skipped);

/// Of the outcomes of one kind, the first with the highest priority stands for the run.
double getOutcomePriority(const Outcome &outcome);
/// One sentence for each kind of outcome, about the first that disagrees or else the one with the largest error:
/// "Loss: 2.25, bench 2.26; error 0.44%, within the limit of 6%." For a match, the sensitivity follows.
std::vector<TranslatableMessage> describeOutcomes(const ComparisonReport &report);

/// "step 1, rank 0"; empty if neither is known.
TranslatableMessage describeLocation(std::optional<int> step, std::optional<int> rank);

/// "model.py:12  y = x * scale"; empty if the file is unknown.
std::string describeSource(const SourceLine &source);

/// The finding's kind, and whether a suppression applies or was exceeded.
TranslatableMessage describeKind(const Finding &finding);

Diagnostics sortBySeverity(Diagnostics problems);
TranslatableMessage describeSeverity(Severity severity);

/// "file: message".
std::string describeProblem(const Diagnostic &diagnostic);

} // namespace driftscope
