// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/Permutation.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace driftscope {
namespace {

constexpr std::int64_t maxPermutedAxisLength = 1 << 19;
constexpr std::int64_t maxFingerprintWidth = 8;

/// A tensor seen as [outer, length, inner].
struct AxisExtents
{
    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;

    std::int64_t getFingerprintWidth() const
    {
        return inner >= maxFingerprintWidth ? maxFingerprintWidth : std::min(outer, maxFingerprintWidth);
    }
};

/// A few elements of each index along the axis, index by index.
std::vector<double> readFingerprints(const TensorReader &tensor, const AxisExtents &extents, const TaskContext &task)
{
    const std::int64_t width = extents.getFingerprintWidth();
    std::vector<double> fingerprints(static_cast<std::size_t>(extents.length * width));
    if (extents.inner >= maxFingerprintWidth) {
        for (std::int64_t index = 0; index < extents.length; ++index) {
            task.throwIfCancelled();
            readAsDoubles(tensor, (extents.outer / 2 * extents.length + index) * extents.inner,
                          std::span(fingerprints).subspan(index * width, width));
        }
        return fingerprints;
    }
    std::vector<double> slice(static_cast<std::size_t>(extents.length * extents.inner));
    for (std::int64_t column = 0; column < width; ++column) {
        readAsDoubles(tensor, extents.outer / width * column * std::ssize(slice), slice);
        for (std::int64_t index = 0; index < extents.length; ++index)
            fingerprints[index * width + column] = slice[index * extents.inner];
    }
    return fingerprints;
}

/// Empty unless every target fingerprint has a bench fingerprint of its own.
std::vector<std::int64_t> matchFingerprints(const std::vector<double> &target, const std::vector<double> &bench,
                                            std::int64_t width, ConversionTolerance tolerance, const TaskContext &task)
{
    constexpr std::ptrdiff_t maxCandidateCount = 4096;
    if (!std::ranges::all_of(bench, [](double element) { return std::isfinite(element); }))
        return {};
    const std::int64_t length = std::ssize(bench) / width;
    const auto getLeadingElement = [&](std::int64_t index) { return bench[index * width]; };
    std::vector<std::int64_t> order(static_cast<std::size_t>(length));
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, {}, getLeadingElement);

    std::vector<std::int64_t> sources;
    std::vector<bool> isUsed(order.size());
    for (std::int64_t index = 0; index < length; ++index) {
        task.throwIfCancelled();
        const std::span fingerprint = std::span(target).subspan(index * width, width);
        const auto isSource = [&](std::int64_t source) {
            return source < length && !isUsed[source]
                && std::ranges::equal(
                       fingerprint, std::span(bench).subspan(source * width, width),
                       [&](double first, double second) { return tolerance.admits(first, second); });
        };
        std::int64_t source = sources.empty() ? 0 : sources.back() + 1;
        if (!isSource(source)) {
            const double lowest
                = fingerprint.front() - 2 * tolerance.relative * std::abs(fingerprint.front()) - tolerance.absolute;
            const auto first = std::ranges::lower_bound(order, lowest, {}, getLeadingElement);
            const auto last = first + std::min(maxCandidateCount, order.end() - first);
            const auto found = std::find_if(first, last, isSource);
            if (found == last)
                return {};
            source = *found;
        }
        isUsed[source] = true;
        sources.push_back(source);
    }
    return sources;
}

} // namespace

std::int64_t Permutation::computeBlockSize() const
{
    std::int64_t blockSize = std::ssize(sourceIndices);
    for (std::int64_t index = 1; index < std::ssize(sourceIndices); ++index) {
        if (sourceIndices[index] != sourceIndices[index - 1] + 1)
            blockSize = std::gcd(blockSize, std::gcd(index, sourceIndices[index]));
    }
    return blockSize;
}

bool Permutation::swapsHalves() const
{
    return 2 * computeBlockSize() == std::ssize(sourceIndices);
}

std::optional<std::int64_t> Permutation::findRotaryHeadSize() const
{
    std::vector<std::int64_t> inverse(sourceIndices.size());
    for (std::int64_t index = 0; index < std::ssize(inverse); ++index)
        inverse[sourceIndices[index]] = index;
    for (const std::vector<std::int64_t> &indices : {sourceIndices, inverse}) {
        const std::int64_t headSize = 2 * indices[1];
        bool isRotary = headSize >= 4 && std::ssize(indices) % headSize == 0;
        for (std::int64_t index = 0; isRotary && index < std::ssize(indices); ++index)
            isRotary
                = indices[index] == index / headSize * headSize + index % 2 * (headSize / 2) + index % headSize / 2;
        if (isRotary)
            return headSize;
    }
    return std::nullopt;
}

std::optional<Permutation> findPermutation(const TensorReader &target, const TensorReader &bench,
                                           ConversionTolerance tolerance, const TaskContext &task)
{
    const std::span<const std::int64_t> dimensions = target.shape().dimensions;
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
        const AxisExtents extents{makeShape(dimensions.first(axis)).elementCount, dimensions[axis],
                                  makeShape(dimensions.subspan(axis + 1)).elementCount};
        if (extents.length < 2 || extents.length > maxPermutedAxisLength)
            continue;
        Permutation permutation{axis,
                                matchFingerprints(readFingerprints(target, extents, task),
                                                  readFingerprints(bench, extents, task), extents.getFingerprintWidth(),
                                                  tolerance, task)};
        const auto mapPosition = [&](std::int64_t position) {
            const std::int64_t index = position / extents.inner % extents.length;
            return position + (permutation.sourceIndices[index] - index) * extents.inner;
        };
        if (!std::ranges::is_sorted(permutation.sourceIndices)
            && measureSampleAgreement(target, bench, tolerance, mapPosition) == 1)
            return permutation;
    }
    return std::nullopt;
}

bool isTransposed(const TensorReader &target, const TensorReader &bench, ConversionTolerance tolerance)
{
    const std::vector<std::int64_t> &dimensions = target.shape().dimensions;
    if (dimensions.size() < 2 || target.shape().elementCount != bench.shape().elementCount)
        return false;
    const std::int64_t rowCount = dimensions[dimensions.size() - 2];
    const std::int64_t columnCount = dimensions.back();
    // The bench has the reversed shape, unless the transposed tensor was then reshaped to fit.
    const auto agrees = [&](std::int64_t rows, std::int64_t columns) {
        return measureSampleAgreement(target, bench, tolerance,
                                      [&](std::int64_t position) {
                                          const std::int64_t offset = position % (rows * columns);
                                          return position - offset + offset % columns * rows + offset / columns;
                                      })
            == 1;
    };
    return rowCount > 1 && columnCount > 1
        && (agrees(rowCount, columnCount) || (dimensions == bench.shape().dimensions && agrees(columnCount, rowCount)));
}

} // namespace driftscope
