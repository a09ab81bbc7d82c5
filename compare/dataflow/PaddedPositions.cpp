// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/dataflow/PaddedPositions.h"

#include "base/ParallelIds.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace driftscope {
namespace {

/// An error lies at padded positions if excluding them divides it by this.
constexpr double minPaddedErrorFactor = 4;
constexpr std::int64_t paddingChunkSize = 1 << 16;

struct PaddingMask
{
    std::int64_t batchSize = 0;
    std::int64_t length = 0;
    std::vector<double> elements; ///< 0 at a padded position.
};

/// The row-major strides of the batch and sequence axes of a tensor.
struct TokenStrides
{
    std::int64_t batch = 0;
    std::int64_t sequence = 0;
};

/// The first call inside the module that receives @p maskRow.
AlignedNodeId findMaskScopeStart(const Alignment &alignment, AlignedValueId maskRow)
{
    AlignedNodeId pair = alignment.rows[maskRow].pair;
    while (!alignment.tree.children(pair).empty())
        pair = alignment.tree.children(pair).front();
    return pair;
}

/// The layouts that fit @p shape: one of [B, S, ...], [B, H, S, ...], [S, B, ...] and [B * S, ...], and transposed
/// keys, [B, H, D, S].
std::vector<TokenStrides> listTokenStrides(const Shape &shape, const PaddingMask &mask)
{
    const std::vector<std::int64_t> &sizes = shape.dimensions;
    if (sizes.size() < 2 || shape.elementCount == 0)
        return {};
    const std::int64_t outer = shape.elementCount / sizes[0];
    std::vector<TokenStrides> layouts;
    if (sizes[0] == mask.batchSize && sizes[1] == mask.length)
        layouts.push_back({outer, outer / mask.length});
    else if (sizes[0] == mask.batchSize && sizes.size() > 3 && sizes[2] == mask.length)
        layouts.push_back({outer, outer / sizes[1] / mask.length});
    else if (sizes[0] == mask.length && sizes[1] == mask.batchSize)
        layouts.push_back({outer / mask.batchSize, outer});
    else if (sizes[0] == mask.batchSize * mask.length)
        layouts.push_back({outer * mask.length, outer});
    if (sizes[0] == mask.batchSize && sizes.size() == 4 && sizes[3] == mask.length)
        layouts.push_back({outer, 1});
    return layouts;
}

/// NaN if the error is not finite. Throws Error.
double measureLayout(const TensorReader &target, const TensorReader &bench, const PaddingMask &mask,
                     TokenStrides strides, const TaskContext &task)
{
    const std::int64_t count = target.shape().elementCount;
    ProductSums sums;
    std::vector<double> targetElements;
    std::vector<double> benchElements;
    for (std::int64_t first = 0; first < count; first += paddingChunkSize) {
        task.throwIfCancelled();
        targetElements.resize(static_cast<std::size_t>(std::min(paddingChunkSize, count - first)));
        benchElements.resize(targetElements.size());
        readAsDoubles(target, first, targetElements);
        readAsDoubles(bench, first, benchElements);
        for (std::size_t offset = 0; offset < targetElements.size(); ++offset) {
            const std::int64_t index = first + static_cast<std::int64_t>(offset);
            const std::int64_t token
                = index / strides.batch % mask.batchSize * mask.length + index / strides.sequence % mask.length;
            const double targetElement = targetElements[offset];
            const double benchElement = benchElements[offset];
            if (mask.elements[static_cast<std::size_t>(token)] == 0
                || (isMaskFill(targetElement) && isMaskFill(benchElement)))
                continue;
            sums.targetSquares += targetElement * targetElement;
            sums.benchSquares += benchElement * benchElement;
            sums.errorSquares += (targetElement - benchElement) * (targetElement - benchElement);
        }
    }
    return std::isfinite(sums.errorSquares) ? sums.relativeError() : NAN;
}

/// The smallest error among the layouts that fit. Unset if the tensors have no token axes. Throws Error.
std::optional<double> measureValidPositions(const TensorReader &target, const TensorReader &bench,
                                            const PaddingMask &mask, const TaskContext &task)
{
    if (bench.shape().elementCount != target.shape().elementCount)
        return std::nullopt;
    double error = NAN;
    for (const TokenStrides strides : listTokenStrides(target.shape(), mask))
        error = std::fmin(error, measureLayout(target, bench, mask, strides, task));
    return std::isnan(error) ? std::nullopt : std::optional(error);
}

PaddingMask readPaddingMask(const Alignment &alignment, const TensorSource &tensors, AlignedValueId row)
{
    const Shape &shape = alignment.target->getShape(alignment.rows[row].target);
    const auto reader = openValue(*alignment.target, alignment.rows[row].target, tensors);
    if (reader->shape().elementCount != shape.elementCount)
        return {};
    PaddingMask mask{shape.dimensions[0], shape.dimensions[1],
                     std::vector<double>(static_cast<std::size_t>(shape.elementCount))};
    readAsDoubles(*reader, 0, mask.elements);
    return mask;
}

} // namespace

std::vector<AlignedValueId> findPaddingMasks(const Alignment &alignment,
                                             const Table<AlignedValueId, RowDifference> &differences)
{
    const Dump &dump = *alignment.target;
    std::vector<AlignedValueId> masks = parallelFilterIds(alignment.rows.ids(), [&](AlignedValueId row) {
        if (differences[row].differenceKind != DifferenceKind::Identical)
            return false;
        const Value &value = dump.values[alignment.rows[row].target];
        return value.role == ValueRole::Keyword && value.isTensor() && value.statistic(Statistic::Min) == 0.0
            && value.statistic(Statistic::Max) == 1.0 && dump.shapes[value.shape].dimensions.size() == 2
            && dump.nodes[value.node].kind == NodeKind::Module && dump.strings[value.slot] == "attention_mask";
    });
    std::ranges::stable_sort(masks, {}, [&](AlignedValueId row) { return findMaskScopeStart(alignment, row); });
    return masks;
}

void excludePaddedPositions(const Alignment &alignment, const TensorSource &tensors,
                            Table<AlignedValueId, RowDifference> &differences, const TaskContext &task)
{
    if (alignment.mode() != DumpMode::Tensor)
        return;
    const std::vector<AlignedValueId> maskRows = findPaddingMasks(alignment, differences);
    if (maskRows.empty())
        return;
    std::size_t nextMask = 0;
    PaddingMask mask;
    double maxError = 0;
    bool isActive = false;
    for (const AlignedValueId row : alignment.rows.ids()) {
        const AlignedValue &ids = alignment.rows[row];
        RowDifference &difference = differences[row];
        // Until the first such row is found, only a row whose error jumps is read a second time.
        if (!difference.isMeasured || difference.error <= (isActive ? 0 : minPaddedErrorFactor * maxError)
            || !isInexact(alignment.target->values[ids.target].dtype))
            continue;
        try {
            for (; nextMask < maskRows.size() && findMaskScopeStart(alignment, maskRows[nextMask]) <= ids.pair;
                 ++nextMask)
                mask = readPaddingMask(alignment, tensors, maskRows[nextMask]);
            const std::optional<double> error = mask.elements.empty()
                ? std::nullopt
                : measureValidPositions(*openValue(*alignment.target, ids.target, tensors),
                                        *openValue(*alignment.bench, ids.bench, tensors), mask, task);
            if (!error)
                continue;
            isActive |= *error * minPaddedErrorFactor < difference.error;
            maxError = std::max(maxError, *error);
            if (isActive)
                difference = {.differenceKind = DifferenceKind::Numeric,
                              .error = *error,
                              .isMeasured = true,
                              .excludesPadding = true};
        } catch (const Error &) {
            return; // The differences over all positions remain valid.
        }
    }
}

} // namespace driftscope
