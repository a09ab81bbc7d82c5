// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/TensorSummaryPass.h"

#include "compare/inspect/Blocks.h"

namespace driftscope {
namespace {

/// @p elements that are equally bad must be in the order of their positions.
void keepWorstElements(std::vector<ElementPair> &elements)
{
    std::ranges::stable_sort(elements, std::greater(), &ElementPair::absoluteError);
    elements.resize(std::min(elements.size(), TensorSummaryPass::worstCount));
}

void surveyBlock(const InspectedTensors &tensors, const ElementBlock &block, TensorSummaryPass &survey)
{
    double lowest = survey.lowest;
    double highest = survey.highest;
    double admission = survey.worst.size() < TensorSummaryPass::worstCount ? 0 : survey.worst.back().absoluteError;
    std::int64_t badCount = 0;
    const auto add = [&](double number, std::size_t side) {
        if (std::isfinite(number)) [[likely]] {
            lowest = std::min(lowest, number);
            highest = std::max(highest, number);
        } else {
            ++(std::isnan(number) ? survey.nanCounts : survey.infiniteCounts)[side];
        }
    };
    for (std::size_t index = 0; index < block.target.size(); ++index) {
        const double target = block.target[index];
        const double bench = block.bench[index];
        if (tensors.isMasked(target, bench)) {
            ++survey.maskedCount;
            continue;
        }
        add(target, 0);
        add(bench, 1);
        const double absoluteError = tensors.computeAbsoluteError(target, bench);
        badCount += absoluteError > 0;
        if (absoluteError > admission) [[unlikely]] {
            survey.worst.push_back({block.first + static_cast<std::int64_t>(index), target, bench, absoluteError});
            if (survey.worst.size() == 2 * TensorSummaryPass::worstCount) {
                keepWorstElements(survey.worst);
                admission = survey.worst.back().absoluteError;
            }
        }
    }
    keepWorstElements(survey.worst);
    survey.lowest = lowest;
    survey.highest = highest;
    survey.differingCount += tensors.isAlone() ? 0 : badCount;
}

/// `scatter` gets every square, occupied or not.
Distribution distributePart(const InspectedTensors &tensors, Distribution part, std::int64_t first, std::int64_t last,
                            const TaskContext &task)
{
    constexpr std::size_t bins = Distribution::binCount;
    part.scatter.resize(bins * bins);
    // Halves, because the width of a range of doubles can overflow.
    const double origin = part.lowest / 2;
    const double scale = std::min(bins / (part.highest / 2 - origin), std::numeric_limits<double>::max());
    const auto count = [&](double number, std::size_t side) {
        if (!std::isfinite(number))
            return bins;
        const auto bin
            = static_cast<std::size_t>(static_cast<int>(std::clamp((number / 2 - origin) * scale, 0.0, bins - 1.0)));
        ++part.counts[side][bin];
        return bin;
    };
    forEachBlock(tensors.target(), tensors.bench(), first, last, task, [&](const ElementBlock &block) {
        for (std::size_t index = 0; index < block.target.size(); ++index) {
            const double target = block.target[index];
            const double bench = block.bench[index];
            if (tensors.isMasked(target, bench))
                continue;
            const std::size_t targetBin = count(target, 0);
            const std::size_t benchBin = count(bench, 1);
            if (targetBin == bins || benchBin == bins)
                continue;
            ElementPair &square = part.scatter[targetBin * bins + benchBin];
            if (const double error = std::abs(target - bench); error > square.absoluteError)
                square = {block.first + static_cast<std::int64_t>(index), target, bench, error};
        }
    });
    return part;
}

} // namespace

TensorSummaryPass summarizeTensors(const InspectedTensors &tensors, const TaskContext &task)
{
    const auto surveyPart = [&](std::int64_t first, std::int64_t last) {
        TensorSummaryPass part;
        forEachBlock(tensors.target(), tensors.bench(), first, last, task,
                     [&](const ElementBlock &block) { surveyBlock(tensors, block, part); });
        return part;
    };
    TensorSummaryPass survey;
    for (const TensorSummaryPass &part : mapParts(0, tensors.shape().elementCount, surveyPart)) {
        survey.lowest = std::min(survey.lowest, part.lowest);
        survey.highest = std::max(survey.highest, part.highest);
        for (std::size_t side = 0; side < 2; ++side) {
            survey.nanCounts[side] += part.nanCounts[side];
            survey.infiniteCounts[side] += part.infiniteCounts[side];
        }
        survey.maskedCount += part.maskedCount;
        survey.differingCount += part.differingCount;
        survey.worst.insert(survey.worst.end(), part.worst.begin(), part.worst.end());
    }
    keepWorstElements(survey.worst);
    return survey;
}

double Distribution::computeCentre(std::size_t bin) const
{
    return std::lerp(lowest, highest, (static_cast<double>(bin) + 0.5) / binCount);
}

Distribution computeDistribution(const InspectedTensors &tensors, const TensorSummaryPass &survey,
                                 const TaskContext &task)
{
    if (survey.lowest > survey.highest)
        return {};
    const double margin = survey.lowest < survey.highest ? 0 : std::max(std::abs(survey.lowest) / 2, 0.5);
    constexpr double largest = std::numeric_limits<double>::max();
    const Distribution empty{std::max(survey.lowest - margin, -largest), std::min(survey.highest + margin, largest)};
    std::vector<Distribution> parts
        = mapParts(0, tensors.shape().elementCount, [&](std::int64_t first, std::int64_t last) {
              return distributePart(tensors, empty, first, last, task);
          });

    Distribution whole = std::move(parts.front());
    for (const Distribution &part : std::span(parts).subspan(1)) {
        for (std::size_t side = 0; side < 2; ++side)
            std::ranges::transform(whole.counts[side], part.counts[side], whole.counts[side].begin(), std::plus());
        for (std::size_t square = 0; square < whole.scatter.size(); ++square) {
            if (part.scatter[square].absoluteError > whole.scatter[square].absoluteError)
                whole.scatter[square] = part.scatter[square];
        }
    }
    std::erase_if(whole.scatter, [](const ElementPair &element) { return element.absoluteError < 0; });
    return whole;
}

} // namespace driftscope
