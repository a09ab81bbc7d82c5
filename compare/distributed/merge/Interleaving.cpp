// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/Interleaving.h"

#include "base/Parallel.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr std::int64_t sampleLength = 256;
constexpr std::int64_t maxBlocks = 1024;
/// On the scale of findMismatch(), unrelated tensors score about 0.7.
constexpr double plainMatch = 0.02;
constexpr double neededImprovement = 0.6;

/// The mean of |a - b| / (|a| + |b|) over a stretch of two tensors, which no outlier or mask fill dominates.
double findMismatch(const TensorReader &part, std::int64_t inPart, const TensorReader &whole, std::int64_t inWhole,
                    std::int64_t count, double factor)
{
    std::vector<double> ours(static_cast<std::size_t>(count));
    std::vector<double> theirs(ours.size());
    readAsDoubles(part, inPart, ours);
    readAsDoubles(whole, inWhole, theirs);
    double sum = 0;
    std::size_t telling = 0;
    for (std::size_t index = 0; index < ours.size(); ++index) {
        ours[index] *= factor;
        if (ours[index] == theirs[index] && (ours[index] == 0 || std::isinf(ours[index])))
            continue;
        sum += std::fmin(std::abs(ours[index] - theirs[index]) / (std::abs(ours[index]) + std::abs(theirs[index])), 1);
        ++telling;
    }
    return telling == 0 ? 0 : sum / static_cast<double>(telling);
}

/// Sets `blocks` and `isMirrored` of @p cut. @p whole is the first of @p wholeShardCount shards.
void findBlocks(const TensorReader &first, const TensorReader &second, const TensorReader &whole,
                std::size_t wholeShardCount, ShardingSpec &cut)
{
    const Shape &shape = first.shape();
    const auto axis = static_cast<std::size_t>(cut.axis);
    if (shape.elementCount == 0 || second.shape().dimensions != shape.dimensions || axis >= shape.dimensions.size()
        || whole.shape().elementCount < 2 * shape.elementCount)
        return;
    const std::int64_t ratio = whole.shape().elementCount / shape.elementCount;
    const std::int64_t length = shape.dimensions[axis];
    const std::int64_t width = makeShape(std::span(shape.dimensions).subspan(axis)).elementCount;
    const double factor = cut.factor == 1 ? 1 : cut.factor * static_cast<double>(wholeShardCount);
    // Both ranks are asked, since either may be the faulty one: the second's first block, and the first's last.
    const auto score = [&](std::int64_t blocks, bool isMirrored) {
        const std::int64_t block = width / blocks;
        const std::int64_t count = std::min(block, sampleLength);
        const std::int64_t lastEnd = isMirrored ? width * ratio : (blocks - 1) * block * ratio + block;
        return (findMismatch(second, 0, whole, block, count, factor)
                + findMismatch(first, width - count, whole, lastEnd - count, count, factor))
            / 2;
    };
    const double plain = score(1, false);
    double bestScore = plain * neededImprovement;
    for (std::int64_t blocks = 2; plain > plainMatch && blocks <= std::min(length, maxBlocks); ++blocks) {
        for (const bool isMirrored : {false, true}) {
            const double own = length % blocks == 0 && (!isMirrored || blocks % 2 == 0) ? score(blocks, isMirrored) : 1;
            if (own < bestScore * neededImprovement || (cut.blocks == 1 && own < bestScore)) {
                cut.blocks = blocks;
                cut.isMirrored = isMirrored;
                bestScore = own;
            }
        }
    }
}

} // namespace

void findInterleaving(const Shards &shards, const ReferenceShard &guide, const TensorSource &tensors,
                      Table<ValueId, ShardingSpec> &cuts, const TaskContext &task)
{
    parallelForSlices(cuts.size(), 256, [&](std::size_t begin, std::size_t end) {
        task.throwIfCancelled();
        for (std::size_t index = begin; index < end; ++index) {
            const ValueId value(index);
            const ValueId whole = guide.counterparts[value];
            if (cuts[value].kind != ShardingSpec::Kind::Concatenate || !hasElements(shards.lead(), value)
                || !hasElements(shards.dump(1), shards.counterpart(1, value)) || !hasElements(*guide.dump, whole))
                continue;
            try {
                findBlocks(*openValue(shards.lead(), value, tensors),
                           *openValue(shards.dump(1), shards.counterpart(1, value), tensors),
                           *openValue(*guide.dump, whole, tensors), guide.shardCount, cuts[value]);
            } catch (const Error &) {
                continue; // Measuring reports the file on its row.
            }
        }
    });
}

} // namespace driftscope
