// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/RowKernels.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/reference/driver/RowKernels.cpp"
#include <hwy/foreach_target.h>

#include "compare/metrics/VectorBlocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace driftscope::reference::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using driftscope::HWY_NAMESPACE::loadDoubles;

using WideTag = driftscope::HWY_NAMESPACE::Tag<double>;
using SingleTag = hn::CappedTag<double, 1>;

/// The length of the prefix of @p count elements that whole vectors cover.
HWY_INLINE std::size_t getVectorLength(std::size_t count)
{
    return count - count % hn::Lanes(WideTag());
}

template<typename Tag>
HWY_INLINE void compareRange(Tag tag, const ComparedRow &row, std::size_t first, std::size_t last, RowSums &sums)
{
    const auto largestScale = hn::Set(tag, 1e60); // Its fourth power is finite.
    auto errorSquares = hn::Zero(tag);
    auto errorProducts = hn::Zero(tag);
    auto referenceSquares = hn::Zero(tag);
    auto scaleSquares = hn::Zero(tag);
    auto scaleFourthPowers = hn::Zero(tag);
    auto maxRatioSquare = hn::Zero(tag);
    for (std::size_t index = first; index < last; index += hn::Lanes(tag)) {
        const auto reference = hn::LoadU(tag, row.reference + index);
        const auto error = hn::Sub(hn::LoadU(tag, row.recorded + index), reference);
        const auto energy
            = row.energies != nullptr ? hn::LoadU(tag, row.energies + index) : hn::Mul(reference, reference);
        auto scaleSquare = hn::Mul(hn::Add(energy, hn::Set(tag, row.meanEnergy)), hn::Set(tag, 0.5));
        if (row.errorScales != nullptr) {
            auto scale = hn::Mul(hn::LoadU(tag, row.errorScales + index), hn::Set(tag, row.errorScaleFactor));
            scale = hn::IfThenElse(hn::Lt(scale, largestScale), scale, largestScale);
            scaleSquare = hn::Max(scaleSquare, hn::Mul(scale, scale));
        }
        const auto boundSquare
            = hn::MulAdd(energy, hn::Set(tag, row.energyFactor),
                         hn::MulAdd(scaleSquare, hn::Set(tag, row.scaleFactor), hn::Set(tag, row.absoluteVariance)));
        maxRatioSquare = hn::Max(maxRatioSquare, hn::Div(hn::Mul(error, error), boundSquare));
        errorSquares = hn::MulAdd(error, error, errorSquares);
        errorProducts = hn::MulAdd(error, reference, errorProducts);
        referenceSquares = hn::MulAdd(reference, reference, referenceSquares);
        scaleSquares = hn::Add(scaleSquares, scaleSquare);
        scaleFourthPowers = hn::MulAdd(scaleSquare, scaleSquare, scaleFourthPowers);
    }
    sums.errorSquares += hn::GetLane(hn::SumOfLanes(tag, errorSquares));
    sums.errorProducts += hn::GetLane(hn::SumOfLanes(tag, errorProducts));
    sums.referenceSquares += hn::GetLane(hn::SumOfLanes(tag, referenceSquares));
    sums.scaleSquares += hn::GetLane(hn::SumOfLanes(tag, scaleSquares));
    sums.scaleFourthPowers += hn::GetLane(hn::SumOfLanes(tag, scaleFourthPowers));
    sums.maxRatioSquare = std::max(sums.maxRatioSquare, hn::GetLane(hn::MaxOfLanes(tag, maxRatioSquare)));
}

RowSums compareRowVectors(const ComparedRow &row)
{
    RowSums sums;
    compareRange(WideTag(), row, 0, getVectorLength(row.count), sums);
    if (getVectorLength(row.count) < row.count)
        compareRange(SingleTag(), row, getVectorLength(row.count), row.count, sums);
    return sums;
}

template<typename Stored>
HWY_INLINE double loadScalar(const Stored *element)
{
    if constexpr (std::is_same_v<Stored, hwy::bfloat16_t>)
        return hwy::F32FromBF16(*element);
    else
        return *element;
}

template<bool hasSquares, typename Stored>
void sumStoredIntoBuckets(const Stored *row, std::size_t length, const double *signs, double *sums, double *squares)
{
    const WideTag tag;
    const std::size_t laneCount = hn::Lanes(tag);
    const std::size_t wholeLength = length - length % sketchBucketCount;
    for (std::size_t bucket = 0; bucket < sketchBucketCount; bucket += 2 * laneCount) {
        auto lowerSums = hn::Zero(tag), upperSums = lowerSums, lowerSquares = lowerSums, upperSquares = lowerSums;
        for (std::size_t index = bucket; index < wholeLength; index += sketchBucketCount) {
            const auto lower = loadDoubles(row + index);
            const auto upper = loadDoubles(row + index + laneCount);
            lowerSums = hn::MulAdd(hn::LoadU(tag, signs + index), lower, lowerSums);
            upperSums = hn::MulAdd(hn::LoadU(tag, signs + index + laneCount), upper, upperSums);
            lowerSquares = hn::MulAdd(lower, lower, lowerSquares);
            upperSquares = hn::MulAdd(upper, upper, upperSquares);
        }
        hn::StoreU(lowerSums, tag, sums + bucket);
        hn::StoreU(upperSums, tag, sums + bucket + laneCount);
        if constexpr (hasSquares) {
            hn::StoreU(lowerSquares, tag, squares + bucket);
            hn::StoreU(upperSquares, tag, squares + bucket + laneCount);
        }
    }
    for (std::size_t index = wholeLength; index < length; ++index) {
        const double element = loadScalar(row + index);
        sums[index - wholeLength] += signs[index] * element;
        if constexpr (hasSquares)
            squares[index - wholeLength] += element * element;
    }
}

template<typename Stored>
void sumStoredIntoBuckets(Elements row, std::size_t length, const double *signs, double *sums, double *squares)
{
    const auto *elements = reinterpret_cast<const Stored *>(row.bytes);
    if (squares != nullptr)
        sumStoredIntoBuckets<true>(elements, length, signs, sums, squares);
    else
        sumStoredIntoBuckets<false>(elements, length, signs, sums, squares);
}

void sumBucketVectors(Elements row, std::size_t length, const double *signs, double *sums, double *squares)
{
    if (row.dtype == DType::BFloat16)
        sumStoredIntoBuckets<hwy::bfloat16_t>(row, length, signs, sums, squares);
    else if (row.dtype == DType::Float32)
        sumStoredIntoBuckets<float>(row, length, signs, sums, squares);
    else
        sumStoredIntoBuckets<double>(row, length, signs, sums, squares);
}

template<typename Stored>
void addStoredRow(Elements row, std::size_t length, double factor, double *sums, double *squares)
{
    const WideTag tag;
    const auto *elements = reinterpret_cast<const Stored *>(row.bytes);
    const std::size_t vectorLength = getVectorLength(length);
    for (std::size_t index = 0; index < vectorLength; index += hn::Lanes(tag)) {
        const auto vector = loadDoubles(elements + index);
        hn::StoreU(hn::MulAdd(hn::Set(tag, factor), vector, hn::LoadU(tag, sums + index)), tag, sums + index);
        if (squares != nullptr)
            hn::StoreU(hn::MulAdd(vector, vector, hn::LoadU(tag, squares + index)), tag, squares + index);
    }
    for (std::size_t index = vectorLength; index < length; ++index) {
        const double element = loadScalar(elements + index);
        sums[index] += factor * element;
        if (squares != nullptr)
            squares[index] += element * element;
    }
}

void addScaledVectors(Elements row, std::size_t length, double factor, double *sums, double *squares)
{
    if (row.dtype == DType::BFloat16)
        addStoredRow<hwy::bfloat16_t>(row, length, factor, sums, squares);
    else if (row.dtype == DType::Float32)
        addStoredRow<float>(row, length, factor, sums, squares);
    else
        addStoredRow<double>(row, length, factor, sums, squares);
}

} // namespace driftscope::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace driftscope::reference {

HWY_EXPORT(compareRowVectors);
HWY_EXPORT(sumBucketVectors);
HWY_EXPORT(addScaledVectors);

RowSums compareRow(const ComparedRow &row)
{
    return HWY_DYNAMIC_DISPATCH(compareRowVectors)(row);
}

void sumIntoBuckets(Elements row, std::size_t length, const double *signs, double *sums, double *squares)
{
    HWY_DYNAMIC_DISPATCH(sumBucketVectors)(row, length, signs, sums, squares);
}

void addScaledRow(Elements row, std::size_t length, double factor, double *sums, double *squares)
{
    HWY_DYNAMIC_DISPATCH(addScaledVectors)(row, length, factor, sums, squares);
}

} // namespace driftscope::reference
#endif
