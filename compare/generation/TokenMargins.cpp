// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/TokenMargins.h"

#include "model/Measurements.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t topCandidateCount = 4;

/// NaN sorts last.
double getSortKey(double score)
{
    return std::isnan(score) ? -std::numeric_limits<double>::infinity() : score;
}

void insertTopTokens(std::span<const double> scores, std::set<std::size_t> &ids)
{
    std::vector<std::size_t> order(scores.size());
    std::ranges::iota(order, 0);
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(topCandidateCount, order.size()));
    std::ranges::partial_sort(order, end, std::greater(), [&](std::size_t id) { return getSortKey(scores[id]); });
    ids.insert(order.begin(), end);
}

} // namespace

std::vector<double> readScoreRow(const GeneratingRun &run, const RunSequence &sequence, std::size_t tokenIndex,
                                 ValueId ForwardPass::*value)
{
    const LoopStep &step = run.getStep(sequence, tokenIndex);
    const ValueId scores = step.pass.*value;
    const std::int64_t width = scores ? getLastDimension(run.dump, scores) : 0;
    if (width <= 0 || sequence.batchSize > 1)
        return {};
    const Shape &shape = run.dump.getShape(scores);
    const std::int64_t rowCount = shape.elementCount / width;
    const std::int64_t batchIndex = sequence.tokens[tokenIndex].batchIndex;
    const bool hasSequenceAxis = shape.dimensions.size() == 3;
    std::int64_t row = -1;
    // The next token follows from the last position, in a layout with either the batch or the sequence first.
    if (hasSequenceAxis && shape.dimensions[0] == step.batchSize)
        row = (batchIndex + 1) * shape.dimensions[1] - 1;
    else if (rowCount == step.batchSize || step.batchSize == 1
             || (hasSequenceAxis && shape.dimensions[1] == step.batchSize))
        row = rowCount - step.batchSize + batchIndex;
    return row >= 0 && row < rowCount ? readElementRange(run, scores, row * width, width) : std::vector<double>();
}

TokenScores pairScoreRows(std::vector<double> target, std::vector<double> bench)
{
    const std::size_t width = std::min(target.size(), bench.size());
    target.resize(width);
    bench.resize(width);
    return {std::move(target), std::move(bench)};
}

double computeScoreError(const TokenScores &scores)
{
    ProductSums sums;
    for (std::size_t id = 0; id < scores.target.size(); ++id) {
        const double target = scores.target[id];
        const double bench = scores.bench[id];
        if (std::isnan(target) || std::isnan(bench))
            return std::numeric_limits<double>::infinity();
        if (!std::isfinite(target) || !std::isfinite(bench))
            continue;
        sums.targetSquares += target * target;
        sums.benchSquares += bench * bench;
        sums.errorSquares += (target - bench) * (target - bench);
    }
    return scores.empty() ? unknownNumber : sums.relativeError();
}

bool isTopScore(std::span<const double> scores, std::int64_t id)
{
    return id >= 0 && id < std::ssize(scores)
        && std::ranges::none_of(scores, [&](double score) { return score > scores[static_cast<std::size_t>(id)]; });
}

void measureMargins(const TokenScores &scores, std::int64_t targetId, std::int64_t benchId, double roundoff,
                    TokenDivergence &divergence)
{
    if (std::min(targetId, benchId) < 0 || std::max(targetId, benchId) >= std::ssize(scores.target))
        return;
    const auto targetIndex = static_cast<std::size_t>(targetId);
    const auto benchIndex = static_cast<std::size_t>(benchId);
    std::set<std::size_t> ids = {targetIndex, benchIndex};
    insertTopTokens(scores.target, ids);
    insertTopTokens(scores.bench, ids);
    divergence.candidates.clear();
    for (const std::size_t id : ids)
        divergence.candidates.push_back({static_cast<std::int64_t>(id), scores.target[id], scores.bench[id]});
    std::ranges::stable_sort(divergence.candidates, std::greater(),
                             [](const TokenCandidate &candidate) { return getSortKey(candidate.benchLogit); });
    divergence.targetMargin = scores.target[targetIndex] - scores.target[benchIndex];
    divergence.benchMargin = scores.bench[benchIndex] - scores.bench[targetIndex];

    // The errors of the two tokens themselves always span their margin, so they would make every flip a tie.
    double minError = std::numeric_limits<double>::infinity();
    double maxError = -minError;
    for (std::size_t id = 0; id < scores.target.size(); ++id) {
        const double error = scores.target[id] - scores.bench[id];
        if (id != targetIndex && id != benchIndex && std::isfinite(error)) {
            minError = std::min(minError, error);
            maxError = std::max(maxError, error);
        }
    }
    const double magnitude = std::min(std::abs(scores.bench[benchIndex]), std::abs(scores.target[targetIndex]));
    divergence.logitError = std::max(maxError - minError, 0.0) + 2 * roundoff * magnitude;
}

} // namespace driftscope
