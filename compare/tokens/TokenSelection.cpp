// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/TokenSelection.h"

#include "compare/metrics/GatheredTensor.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace driftscope::batching {
namespace {

/// One reading of a shape as blocks of tokens, such as attention heads, with `width` elements for each token.
struct TokenAxis
{
    TokenAxisKind kind = TokenAxisKind::Query;
    std::size_t axis = 0;
    std::int64_t blockCount = 1;
    std::int64_t blockStride = 0;
    std::int64_t rowStride = 0; ///< 0 if the tensor is broadcast over the batch.
    std::int64_t tokenStride = 0;
    std::int64_t width = 0; ///< 0 for Scores.
    std::vector<std::int64_t> dimensions; ///< Of one batch row.
};

void appendTokenAxes(TokenAxis candidate, const TokenPass &pass, std::vector<TokenAxis> &axes)
{
    const std::int64_t extent = candidate.dimensions[candidate.axis];
    if (extent == pass.length)
        axes.push_back(candidate);
    if (extent == pass.getContextLength()) {
        candidate.kind = TokenAxisKind::Context;
        axes.push_back(candidate);
    }
    if (extent == pass.length && candidate.axis > 0 && candidate.axis + 2 == candidate.dimensions.size()
        && candidate.width == pass.getContextLength()) {
        candidate.kind = TokenAxisKind::Scores;
        candidate.width = 0;
        axes.push_back(std::move(candidate));
    }
}

/// Recognizes [batch * token, ...], [token, batch, ...], [token, ...], and [batch, ..., token, ...] whose first axis
/// may be broadcast or merged with the heads.
std::vector<TokenAxis> listTokenAxes(const Shape &shape, const TokenPass &pass)
{
    using enum TokenAxisKind;
    const std::vector<std::int64_t> &sizes = shape.dimensions;
    if (sizes.empty() || std::ranges::min(sizes) < 1 || shape.elementCount == std::numeric_limits<std::int64_t>::max())
        return {};
    std::vector<TokenAxis> axes;
    const std::int64_t batchSize = pass.batchSize;
    const std::int64_t outerWidth = shape.elementCount / sizes[0];
    std::vector<std::int64_t> dimensions = sizes;
    const bool hasBatchAxis = sizes[0] == batchSize || (sizes[0] % batchSize == 0 && sizes.size() == 3);
    if (hasBatchAxis || sizes[0] == 1) {
        dimensions[0] /= hasBatchAxis ? batchSize : 1;
        const std::int64_t rowLength = dimensions[0] * outerWidth;
        std::int64_t blockStride = outerWidth;
        for (std::size_t axis = 1; axis < sizes.size(); blockStride /= sizes[axis++]) {
            const std::int64_t width = blockStride / sizes[axis];
            appendTokenAxes({Query, axis, rowLength / blockStride, blockStride, hasBatchAxis ? rowLength : 0, width,
                             width, dimensions},
                            pass, axes);
        }
    }
    dimensions = sizes;
    if (batchSize > 1 && sizes[0] == batchSize * pass.length) {
        axes.push_back({Query, 0, 1, 0, pass.length * outerWidth, outerWidth, outerWidth, dimensions});
    } else if (sizes.size() > 1 && sizes[1] == batchSize) {
        dimensions[1] = 1;
        appendTokenAxes({Query, 0, 1, 0, outerWidth / batchSize, outerWidth, outerWidth / batchSize, dimensions}, pass,
                        axes);
    } else {
        appendTokenAxes({Query, 0, 1, 0, 0, outerWidth, outerWidth, dimensions}, pass, axes);
    }
    return axes;
}

std::optional<TokenAxis> findLastTokenAxis(const Shape &shape, const TokenPass &pass, bool hasRowValues)
{
    const std::vector<std::int64_t> &sizes = shape.dimensions;
    if (sizes.empty() || sizes[0] != pass.batchSize || shape.elementCount < 1
        || !(hasRowValues || (sizes.size() == 3 && sizes[1] == 1 && sizes[2] > 1)))
        return std::nullopt;
    const std::int64_t width = shape.elementCount / sizes[0];
    return TokenAxis{TokenAxisKind::Last, 0, 1, 0, width, width, width, sizes};
}

/// The tokens of @p run that tensors of @p kinds both have.
TokenRun restrictRun(TokenRun run, const PerSide<TokenAxisKind> &kinds)
{
    if (!std::ranges::contains(kinds, TokenAxisKind::Last))
        return run;
    bool isShared = true;
    for (const Side side : bothSides) {
        isShared &= kinds[side] != TokenAxisKind::Last || run.endsRow[side];
        run.columns[side] += run.count - 1;
    }
    run.firstToken += static_cast<std::size_t>(run.count - 1);
    run.count = isShared ? 1 : 0;
    return run;
}

void appendRun(const TokenRun &run, Side side, const TokenAxis &axis, const TokenPass &pass, Derivation &gather)
{
    const std::int64_t firstKey = pass.pastLength + run.columns[side] - run.position;
    std::int64_t offset = run.rows[side] * axis.rowStride;
    std::int64_t count = run.count;
    std::int64_t width = axis.width;
    if (axis.kind == TokenAxisKind::Context) {
        offset += firstKey * axis.tokenStride;
        count += run.position;
    } else if (axis.kind != TokenAxisKind::Last) {
        offset += run.columns[side] * axis.tokenStride;
    }
    if (axis.kind == TokenAxisKind::Scores) {
        offset += firstKey;
        width = run.position + run.count;
    }
    if (!gather.runs.empty()) {
        const std::span<std::int64_t, 3> previous = std::span(gather.runs).last<3>();
        if (previous[2] == width && previous[0] + previous[1] * axis.tokenStride == offset) {
            previous[1] += count;
            return;
        }
    }
    gather.runs.insert(gather.runs.end(), {offset, count, width});
}

std::vector<std::int64_t> computeGatheredDimensions(const TokenAxis &axis, std::span<const std::int64_t> runs)
{
    std::int64_t tokenCount = 0;
    std::int64_t blockLength = 0;
    for (std::size_t index = 0; index < runs.size(); index += 3) {
        tokenCount += runs[index + 1];
        blockLength += runs[index + 1] * runs[index + 2];
    }
    std::vector<std::int64_t> dimensions = axis.dimensions;
    dimensions[axis.axis] = tokenCount;
    if (axis.kind == TokenAxisKind::Scores) {
        dimensions[axis.axis] = runs.size() == 3 ? tokenCount : 1;
        dimensions.back() = blockLength / dimensions[axis.axis];
    }
    return dimensions;
}

bool takesWholeTensor(const Derivation &gather, const Shape &shape)
{
    const std::int64_t blockLength = gather.runs[1] * gather.runs[2];
    return gather.runs.size() == 3 && gather.runs[0] == 0 && gather.blocks * blockLength == shape.elementCount
        && (gather.runs[1] == 1 || gather.runs[2] == gather.strides[1]);
}

struct SelectedTensor
{
    ValueId value;
    const Shape &shape;
    const TokenPass &pass;
};

std::optional<TokenSelection> makeSelection(const Segment &segment, const PerSide<SelectedTensor> &selected,
                                            const PerSide<const TokenAxis *> &axes)
{
    const TokenAxis &target = *axes[TargetSide];
    const TokenAxis &bench = *axes[BenchSide];
    TokenSelection selection;
    selection.kinds = {target.kind, bench.kind};
    const auto getClass = [](TokenAxisKind kind) { return kind == TokenAxisKind::Last ? TokenAxisKind::Query : kind; };
    if (getClass(target.kind) != getClass(bench.kind) || target.blockCount != bench.blockCount
        || target.width != bench.width
        || (selection.readsContext() && !std::ranges::all_of(segment.runs, &TokenRun::hasContext)))
        return std::nullopt;
    for (const Side side : bothSides) {
        Derivation &gather = selection.gathers[side];
        gather.operation = Derivation::Operation::Gather;
        gather.parts = {selected[side].value};
        gather.blocks = axes[side]->blockCount;
        gather.strides = {axes[side]->blockStride, axes[side]->tokenStride};
        for (const TokenRun &run : segment.runs) {
            if (const TokenRun restricted = restrictRun(run, selection.kinds); restricted.count > 0)
                appendRun(restricted, side, *axes[side], selected[side].pass, gather);
        }
        if (gather.runs.empty())
            return std::nullopt;
        selection.isWhole[side] = takesWholeTensor(gather, selected[side].shape);
    }
    const Side shown = selection.isWhole[BenchSide] && !selection.isWhole[TargetSide] ? BenchSide : TargetSide;
    const std::vector<std::int64_t> dimensions = selection.isWhole[shown]
        ? selected[shown].shape.dimensions
        : computeGatheredDimensions(target, selection.gathers[TargetSide].runs);
    for (Derivation &gather : selection.gathers)
        gather.dimensions = dimensions;
    return selection;
}

std::vector<TokenSelection> listSelections(const Segment &segment, const PerSide<SelectedTensor> &selected,
                                           const PerSide<std::vector<TokenAxis>> &axes)
{
    const bool hasCache = selected[TargetSide].pass.pastLength > 0 || selected[BenchSide].pass.pastLength > 0;
    std::vector<TokenSelection> selections;
    for (const TokenAxis &target : axes[TargetSide]) {
        for (const TokenAxis &bench : axes[BenchSide]) {
            if (target.kind == TokenAxisKind::Context && !hasCache)
                continue;
            std::optional<TokenSelection> selection = makeSelection(segment, selected, {&target, &bench});
            if (!selection)
                continue;
            selections.push_back(std::move(*selection));
            if (selections.back().isWhole[TargetSide] && selections.back().isWhole[BenchSide])
                return selections;
        }
    }
    return selections;
}

} // namespace

std::vector<std::size_t> TokenSelection::listTokens(const Segment &segment) const
{
    std::vector<std::size_t> tokens;
    for (const TokenRun &run : segment.runs) {
        const TokenRun restricted = restrictRun(run, kinds);
        for (std::int64_t index = 0; index < restricted.count; ++index)
            tokens.push_back(restricted.firstToken + static_cast<std::size_t>(index));
    }
    return tokens;
}

TokenSelector::TokenSelector(const PerSide<const Dump *> &dumps, const SegmentPlan &plan, const TensorSource &tensors,
                             const TaskContext &task)
    : m_dumps(dumps)
    , m_plan(plan)
    , m_tensors(tensors)
    , m_task(task)
{
}

std::optional<TokenSelection> TokenSelector::selectTokens(const Segment &segment, const PerSide<ValueId> &values,
                                                          bool hasRowValues) const
{
    // A wrong axis gives an error near 1, so a later candidate must be clearly better.
    constexpr double minErrorRatio = 2;
    const auto describeTensor = [&](Side side) {
        return SelectedTensor{values[side], m_dumps[side]->getShape(values[side]), m_plan.getPass(segment, side)};
    };
    const PerSide<SelectedTensor> selected = {describeTensor(TargetSide), describeTensor(BenchSide)};
    PerSide<std::vector<TokenAxis>> axes;
    for (const Side side : bothSides)
        axes[side] = listTokenAxes(selected[side].shape, selected[side].pass);
    std::vector<TokenSelection> selections = listSelections(segment, selected, axes);
    if (selections.empty()) {
        for (const Side side : bothSides) {
            if (std::optional<TokenAxis> last
                = findLastTokenAxis(selected[side].shape, selected[side].pass, hasRowValues))
                axes[side] = {std::move(*last)};
        }
        selections = listSelections(segment, selected, axes);
    }
    if (selections.empty())
        return std::nullopt;
    std::size_t best = 0;
    double bestError = selections.size() > 1 ? measureSelection(selections.front()) : 0;
    for (std::size_t index = 1; index < selections.size() && bestError > 0; ++index) {
        if (const double error = measureSelection(selections[index]); error * minErrorRatio < bestError) {
            best = index;
            bestError = error;
        }
    }
    return std::move(selections[best]);
}

std::unique_ptr<TensorReader> TokenSelector::openSelection(const TokenSelection &selection, Side side) const
{
    const Derivation &gather = selection.gathers[side];
    return gatherTensor(openValue(*m_dumps[side], gather.parts.front(), m_tensors), gather);
}

double TokenSelector::measureSelection(const TokenSelection &selection) const
{
    const auto getLimit
        = [&](Side side) { return getFillLimit(m_dumps[side]->values[selection.gathers[side].parts.front()]); };
    const std::unique_ptr<TensorReader> target = openSelection(selection, TargetSide);
    const TensorMetrics metrics
        = measureElements(*target, *openSelection(selection, BenchSide), 0, target->shape().elementCount,
                          {getLimit(TargetSide), getLimit(BenchSide)}, m_task);
    return metrics.nonFiniteMismatchCount > 0 ? HUGE_VAL : metrics.live.relativeError();
}

} // namespace driftscope::batching
