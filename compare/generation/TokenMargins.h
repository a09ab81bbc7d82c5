// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/TokenSequences.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace driftscope {

/// Both runs' scores for one token of one sequence. They have equal sizes, and are empty if either is not available.
struct TokenScores
{
    std::vector<double> target;
    std::vector<double> bench;

    bool empty() const { return target.empty(); }
};

/// The row of @p value, ForwardPass::logits or ForwardPass::scores, from which token @p tokenIndex of @p sequence was
/// selected. Empty if it cannot be read.
std::vector<double> readScoreRow(const GeneratingRun &run, const RunSequence &sequence, std::size_t tokenIndex,
                                 ValueId ForwardPass::*value);

/// Removes the columns that only pad one side's vocabulary.
TokenScores pairScoreRows(std::vector<double> target, std::vector<double> bench);

/// The relative L2 error over the tokens that both runs score finitely. Infinite if either has NaN; NaN if empty.
double computeScoreError(const TokenScores &scores);

/// Whether no token has a higher score than @p id.
bool isTopScore(std::span<const double> scores, std::int64_t id);

/// Sets the candidates, margins and logit error of @p divergence, if both ids index @p scores. @p roundoff is the unit
/// roundoff of the less precise logits.
void measureMargins(const TokenScores &scores, std::int64_t targetId, std::int64_t benchId, double roundoff,
                    TokenDivergence &divergence);

} // namespace driftscope
