// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MatrixKernel.h"

#include <algorithm>
#include <memory>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/metrics/MatrixKernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace driftscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t maximumLaneCount = 8;
using Doubles = hn::CappedTag<double, maximumLaneCount>;
using Vector = hn::Vec<Doubles>;

/// A tile of the product is six rows of two vectors, which fit in the registers.
constexpr std::int64_t tileHeight = 6;
/// A block of the right matrix stays in the second-level cache.
constexpr std::int64_t blockDepth = 256;
constexpr std::int64_t blockWidth = 128;

HWY_INLINE std::int64_t countLanes()
{
    return static_cast<std::int64_t>(hn::Lanes(Doubles()));
}

StridedMatrix cutBlock(const StridedMatrix &matrix, std::int64_t row, std::int64_t height, std::int64_t column,
                       std::int64_t width)
{
    return {matrix.elements + row * matrix.rowStride + column * matrix.columnStride,
            std::min(height, matrix.rowCount - row), std::min(width, matrix.columnCount - column), matrix.rowStride,
            matrix.columnStride};
}

/// Copies @p matrix to rows of @p width elements, padded with zeros.
void packPanel(const StridedMatrix &matrix, std::int64_t width, double *HWY_RESTRICT panel)
{
    for (std::int64_t row = 0; row < matrix.rowCount; ++row, panel += width) {
        const double *source = matrix.elements + row * matrix.rowStride;
        if (matrix.columnStride == 1 && matrix.columnCount == 2 * countLanes()) {
            hn::StoreU(hn::LoadU(Doubles(), source), Doubles(), panel);
            hn::StoreU(hn::LoadU(Doubles(), source + countLanes()), Doubles(), panel + countLanes());
            continue;
        }
        for (std::int64_t column = 0; column < width; ++column)
            panel[column] = column < matrix.columnCount ? source[column * matrix.columnStride] : 0;
    }
}

HWY_INLINE void accumulateRow(double factor, Vector lowTerms, Vector highTerms, Vector &low, Vector &high)
{
    const Vector factors = hn::Set(Doubles(), factor);
    low = hn::MulAdd(factors, lowTerms, low);
    high = hn::MulAdd(factors, highTerms, high);
}

/// Where a tile of the product goes.
struct TileTarget
{
    double *elements;
    std::int64_t rowCount;
    std::int64_t columnCount;
    std::int64_t rowStride;
    bool accumulates;
};

HWY_INLINE void storeRow(const TileTarget &target, std::int64_t row, Vector low, Vector high)
{
    if (row >= target.rowCount)
        return;
    double *elements = target.elements + row * target.rowStride;
    if (target.columnCount == 2 * countLanes()) {
        hn::StoreU(target.accumulates ? hn::Add(low, hn::LoadU(Doubles(), elements)) : low, Doubles(), elements);
        elements += countLanes();
        hn::StoreU(target.accumulates ? hn::Add(high, hn::LoadU(Doubles(), elements)) : high, Doubles(), elements);
        return;
    }
    double lanes[2 * maximumLaneCount] = {};
    hn::StoreU(low, Doubles(), lanes);
    hn::StoreU(high, Doubles(), lanes + countLanes());
    for (std::int64_t column = 0; column < target.columnCount; ++column)
        elements[column] = target.accumulates ? elements[column] + lanes[column] : lanes[column];
}

void multiplyTile(const StridedMatrix &left, const double *panel, const TileTarget &target)
{
    // Vectors cannot be array elements on every target. Missing rows repeat the last one, and are not stored.
    Vector low0 = hn::Zero(Doubles()), low1 = low0, low2 = low0, low3 = low0, low4 = low0, low5 = low0;
    Vector high0 = low0, high1 = low0, high2 = low0, high3 = low0, high4 = low0, high5 = low0;
    const double *rows[tileHeight];
    for (std::int64_t row = 0; row < tileHeight; ++row)
        rows[row] = left.elements + std::min(row, left.rowCount - 1) * left.rowStride;
    for (std::int64_t column = 0; column < left.columnCount; ++column, panel += 2 * countLanes()) {
        const std::int64_t offset = column * left.columnStride;
        const Vector lowTerms = hn::LoadU(Doubles(), panel), highTerms = hn::LoadU(Doubles(), panel + countLanes());
        accumulateRow(rows[0][offset], lowTerms, highTerms, low0, high0);
        accumulateRow(rows[1][offset], lowTerms, highTerms, low1, high1);
        accumulateRow(rows[2][offset], lowTerms, highTerms, low2, high2);
        accumulateRow(rows[3][offset], lowTerms, highTerms, low3, high3);
        accumulateRow(rows[4][offset], lowTerms, highTerms, low4, high4);
        accumulateRow(rows[5][offset], lowTerms, highTerms, low5, high5);
    }
    storeRow(target, 0, low0, high0);
    storeRow(target, 1, low1, high1);
    storeRow(target, 2, low2, high2);
    storeRow(target, 3, low3, high3);
    storeRow(target, 4, low4, high4);
    storeRow(target, 5, low5, high5);
}

} // namespace

void multiplyBlocks(const StridedMatrix &left, const StridedMatrix &right, double *product, bool accumulates)
{
    const std::int64_t tileWidth = 2 * countLanes(), productWidth = right.columnCount;
    // Aligned to a cache line, since a vector load that spans two costs twice as much.
    struct alignas(64) PackedBlock
    {
        double elements[blockDepth * blockWidth];
    };
    thread_local const auto packedBlock = std::make_unique_for_overwrite<PackedBlock>();
    double *panels = packedBlock->elements;
    for (std::int64_t depth = 0; depth < right.rowCount; depth += blockDepth) {
        for (std::int64_t start = 0; start < productWidth; start += blockWidth) {
            const StridedMatrix block = cutBlock(right, depth, blockDepth, start, blockWidth);
            for (std::int64_t column = 0; column < block.columnCount; column += tileWidth)
                packPanel(cutBlock(block, 0, blockDepth, column, tileWidth), tileWidth,
                          panels + column * block.rowCount);
            for (std::int64_t row = 0; row < left.rowCount; row += tileHeight) {
                const StridedMatrix rows = cutBlock(left, row, tileHeight, depth, blockDepth);
                for (std::int64_t column = 0; column < block.columnCount; column += tileWidth) {
                    multiplyTile(rows, panels + column * block.rowCount,
                                 {product + row * productWidth + start + column, rows.rowCount,
                                  std::min(tileWidth, block.columnCount - column), productWidth,
                                  accumulates || depth > 0});
                }
            }
        }
    }
}

} // namespace driftscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace driftscope {

HWY_EXPORT(multiplyBlocks);

void multiplyStridedMatrices(const StridedMatrix &left, const StridedMatrix &right, double *product, bool accumulates)
{
    HWY_DYNAMIC_DISPATCH(multiplyBlocks)(left, right, product, accumulates);
}

} // namespace driftscope
#endif
