// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/IndexSetComparison.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr std::int64_t longestChoiceRow = 1 << 20;

std::int64_t getLastAxis(const TensorReader &tensor)
{
    return tensor.shape().dimensions.empty() ? 1 : tensor.shape().dimensions.back();
}

/// How many rows of scores there are, or 0 if the ids cannot have been chosen from them.
std::int64_t scoreRowCount(const TensorReader *scores, std::int64_t idCount)
{
    if (!scores || scores->shape().elementCount < idCount || getLastAxis(*scores) > longestChoiceRow)
        return 0;
    const std::int64_t rows = scores->shape().elementCount / getLastAxis(*scores);
    return idCount % rows == 0 ? rows : 0;
}

/// Widens the margins by one side's scores of the @p disputed ids in @p row. False if an id has no score.
bool widenMargin(const TensorReader &scores, std::int64_t row, std::span<const double> disputed,
                 IndexSetDifference &difference)
{
    std::vector<double> rowScores(static_cast<std::size_t>(getLastAxis(scores)));
    readAsDoubles(scores, row * getLastAxis(scores), rowScores);
    std::vector<double> chosen;
    for (const double id : disputed) {
        if (id < 0 || id >= static_cast<double>(rowScores.size())
            || std::isnan(rowScores[static_cast<std::size_t>(id)]))
            return false;
        chosen.push_back(rowScores[static_cast<std::size_t>(id)]);
    }
    const auto [lowest, highest] = std::ranges::minmax(chosen);
    const double gap = highest == lowest ? 0 : highest - lowest;

    // The median, since masked scores are huge.
    for (double &score : rowScores)
        score = std::isfinite(score) ? std::abs(score) : 0;
    const auto median = rowScores.begin() + std::ssize(rowScores) / 2;
    std::ranges::nth_element(rowScores, median);
    const double scale = std::max({std::abs(lowest), std::abs(highest), *median});
    difference.margin = std::max(difference.margin.value_or(0), gap);
    difference.relativeMargin
        = std::max(difference.relativeMargin.value_or(0), gap == 0 || std::isinf(gap) ? gap : gap / scale);
    return true;
}

} // namespace

IndexSetDifference compareIndexSets(const TensorReader &targetIds, const TensorReader &benchIds,
                                    const TensorReader *targetScores, const TensorReader *benchScores,
                                    const TaskContext &task)
{
    IndexSetDifference difference;
    const std::int64_t idCount = targetIds.shape().elementCount;
    if (idCount == 0 || idCount != benchIds.shape().elementCount)
        return difference;
    difference.rowCount = std::max(scoreRowCount(targetScores, idCount), scoreRowCount(benchScores, idCount));
    if (difference.rowCount == 0)
        difference.rowCount = getLastAxis(targetIds) > longestChoiceRow ? idCount : idCount / getLastAxis(targetIds);
    const std::int64_t rowLength = idCount / difference.rowCount;
    const std::int64_t rowsPerBlock = std::max<std::int64_t>(1, (1 << 14) / rowLength);

    bool scoresFit = true;
    std::vector<double> targetBlock;
    std::vector<double> benchBlock;
    std::vector<double> disputed;
    for (std::int64_t row = 0; row < difference.rowCount; ++row) {
        task.throwIfCancelled();
        if (row % rowsPerBlock == 0) {
            for (const auto &[ids, block] : {std::pair(&targetIds, &targetBlock), std::pair(&benchIds, &benchBlock)}) {
                block->resize(static_cast<std::size_t>(std::min(rowsPerBlock, difference.rowCount - row) * rowLength));
                readAsDoubles(*ids, row * rowLength, *block);
                std::ranges::replace_if(*block, [](double id) { return std::isnan(id); }, -1);
            }
        }
        const auto start = static_cast<std::size_t>(row % rowsPerBlock * rowLength);
        const std::span target = std::span(targetBlock).subspan(start, static_cast<std::size_t>(rowLength));
        const std::span bench = std::span(benchBlock).subspan(start, target.size());
        if (std::ranges::equal(target, bench))
            continue;
        std::ranges::sort(target);
        std::ranges::sort(bench);
        disputed.clear();
        std::ranges::set_symmetric_difference(target, bench, std::back_inserter(disputed));
        if (disputed.empty()) {
            ++difference.reorderedRowCount;
            continue;
        }
        if (difference.changedRowCount++ == 0)
            difference.firstChangedRow = row;
        for (const TensorReader *scores : {targetScores, benchScores}) {
            if (scoresFit && scoreRowCount(scores, idCount) == difference.rowCount)
                scoresFit = widenMargin(*scores, row, disputed, difference);
        }
    }
    if (!scoresFit)
        difference.margin = difference.relativeMargin = std::nullopt;
    return difference;
}

} // namespace driftscope
