// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/PatternEvidence.h"

#include "base/OrderedParallelFor.h"
#include "compare/inspect/Blocks.h"
#include "compare/inspect/PatternKernels.h"
#include "compare/metrics/MaskFill.h"
#include "compare/metrics/MeasureTensors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <span>
#include <string_view>
#include <utility>

namespace driftscope {
namespace {

constexpr std::int64_t maxChunkLength = 1 << 20;
constexpr std::int64_t sampleRangeCount = 256;
constexpr std::int64_t maxSampleRangeLength = 1 << 14;
constexpr std::int64_t maxTrackedAxisLength = 1 << 20;

/// @p maxLength rounded down to whole rows, unless one row is longer.
std::int64_t roundDownToRows(std::int64_t maxLength, std::int64_t rowLength)
{
    return rowLength > maxLength ? maxLength : maxLength / rowLength * rowLength;
}

/// Lets @p gather fill a copy of @p start for each range on all cores, and passes the copies to @p merge in order.
template<typename Part, typename Gather, typename Merge>
void runPass(const PassInput &input, const Part &start, const Gather &gather, const Merge &merge)
{
    orderedParallelFor<Part>(
        input.ranges.size(),
        [&](std::size_t index, Part &part) {
            part = start;
            gather(input.ranges[index], part);
        },
        merge);
}

/// Calls @p visit(position, target, bench, count) for each block of @p range.
template<typename Visit>
void forEachKernelBlock(const PassInput &input, PositionRange range, const Visit &visit)
{
    forEachBuffer(input.target, input.bench, range.first, range.last, input.task,
                  [&](std::int64_t position, Elements target, Elements bench, std::size_t count) {
                      for (std::size_t first = 0; first < count; first += kernelBlockSize)
                          visit(position + static_cast<std::int64_t>(first), target.from(first), bench.from(first),
                                std::min(kernelBlockSize, count - first));
                  });
}

/// Calls @p visit(t, b) for each element of @p range that is not mask fill on both sides.
template<typename Visit>
void forEachUnmaskedPair(const PassInput &input, PositionRange range, const Visit &visit)
{
    forEachBlock(input.target, input.bench, range.first, range.last, input.task, [&](const ElementBlock &block) {
        for (std::size_t index = 0; index < block.target.size(); ++index) {
            if (!isMaskFill(block.target[index]) || !isMaskFill(block.bench[index]))
                visit(block.target[index], block.bench[index]);
        }
    });
}

/// The elements whose b lies in one quarter of an octave.
struct ValueBin
{
    FactorFit fit;
    double productSquares = 0; ///< Of e · b.
    double errorSquares = 0;

    void merge(const ValueBin &other)
    {
        fit.errorTimesBench += other.fit.errorTimesBench;
        fit.benchSquares += other.fit.benchSquares;
        productSquares += other.productSquares;
        errorSquares += other.errorSquares;
    }
};

/// Keeps between 32 and 64 of any number of positions.
struct EvenSample
{
    void add(std::int64_t position)
    {
        if ((seenCount++ & (step - 1)) != 0)
            return;
        if (count == positions.size()) {
            count /= 2;
            for (std::size_t index = 0; index < count; ++index)
                positions[index] = positions[index * 2];
            step *= 2;
        }
        positions[count++] = position;
    }

    /// Passes over the next @p positionCount positions if it would keep none of them.
    bool trySkip(std::int64_t positionCount)
    {
        const bool keepsNone = (-seenCount & (step - 1)) >= positionCount;
        seenCount += keepsNone ? positionCount : 0;
        return keepsNone;
    }

    std::array<std::int64_t, 64> positions = {};
    std::size_t count = 0;
    std::int64_t seenCount = 0;
    std::int64_t step = 1;
};

/// The index of the first flag that is set, or the number of flags.
std::size_t findFirstFlag(std::span<const std::uint8_t> flags)
{
    const auto *found = static_cast<const std::uint8_t *>(std::memchr(flags.data(), 1, flags.size()));
    return found != nullptr ? static_cast<std::size_t>(found - flags.data()) : flags.size();
}

void uniteFlags(std::span<const std::uint8_t> flags, std::uint8_t *__restrict united)
{
    for (std::size_t index = 0; index < flags.size(); ++index)
        united[index] |= flags[index];
}

/// The outliers of one range.
struct OutlierPart
{
    /// Adds the @p outlierCount outliers that @p flags marks in the block that starts at @p position.
    void addBlock(std::int64_t position, std::span<const std::uint8_t> flags, std::int64_t outlierCount)
    {
        const auto firstIndex = static_cast<std::int64_t>(findFirstFlag(flags));
        const std::int64_t lastIndex
            = std::string_view(reinterpret_cast<const char *>(flags.data()), flags.size()).rfind('\1');
        elements.merge({outlierCount, position + firstIndex, position + lastIndex});
        const bool isSkipped = sample.trySkip(outlierCount);
        for (std::int64_t index = firstIndex; !isSkipped && index <= lastIndex; ++index) {
            if (flags[index] != 0)
                sample.add(position + index);
        }
        for (std::int64_t index = firstIndex; index <= lastIndex;) {
            const std::int64_t row = (position + index) / rowLength;
            const std::int64_t column = (position + index) % rowLength;
            const std::int64_t length = std::min(rowLength - column, lastIndex + 1 - index);
            affectedRows.push_back(row);
            if (!affectedColumns.empty())
                uniteFlags(flags.subspan(index, length), &affectedColumns[column]);
            index += length;
            index += static_cast<std::int64_t>(findFirstFlag(flags.subspan(index)));
        }
    }

    std::int64_t rowLength = 1;
    std::vector<std::uint8_t> affectedColumns;
    std::vector<std::int64_t> affectedRows; ///< Ascending, with repeats.
    OutlierTotals totals;
    Extent elements;
    EvenSample sample;
};

/// The last axis that is longer than 1; 0 if there is none.
std::size_t findColumnAxis(const Shape &shape)
{
    std::size_t axis = std::max<std::size_t>(shape.dimensions.size(), 1) - 1;
    while (axis > 0 && shape.dimensions[axis] == 1)
        --axis;
    return axis;
}

void markAffectedRow(std::int64_t row, const Shape &shape, OutlierEvidence &evidence)
{
    if (evidence.rows.count > 0 && evidence.rows.last == row)
        return;
    evidence.rows.merge({1, row, row});
    for (std::size_t axis = findColumnAxis(shape); axis-- > 0; row /= shape.dimensions[axis]) {
        if (std::vector<std::uint8_t> &affected = evidence.affectedIndices[axis]; !affected.empty())
            affected[row % shape.dimensions[axis]] = 1;
    }
}

} // namespace

std::vector<PositionRange> listChunks(const Shape &shape)
{
    const std::int64_t length = roundDownToRows(maxChunkLength, getRowLength(shape));
    std::vector<PositionRange> ranges;
    for (std::int64_t first = 0; first < shape.elementCount; first += length)
        ranges.push_back({first, std::min(first + length, shape.elementCount)});
    return ranges;
}

bool isSampled(const Shape &shape)
{
    return shape.elementCount > 4 * sampleRangeCount * maxSampleRangeLength;
}

std::vector<PositionRange> listSampleRanges(const Shape &shape)
{
    if (!isSampled(shape))
        return listChunks(shape);
    const std::int64_t length = roundDownToRows(maxSampleRangeLength, getRowLength(shape));
    const std::int64_t lengthsPerPart = shape.elementCount / length / sampleRangeCount;
    std::mt19937_64 generator(static_cast<std::uint64_t>(shape.elementCount));
    std::vector<PositionRange> ranges;
    for (std::int64_t part = 0; part < sampleRangeCount; ++part) {
        const auto offset = static_cast<std::int64_t>(generator() % static_cast<std::uint64_t>(lengthsPerPart));
        const std::int64_t first = (shape.elementCount / length * part / sampleRangeCount + offset) * length;
        ranges.push_back({first, first + length});
    }
    return ranges;
}

void SideMoments::merge(const SideMoments &other)
{
    for (const auto total :
         {&SideMoments::magnitudes, &SideMoments::signedSquares, &SideMoments::squares, &SideMoments::fourthPowers})
        this->*total += other.*total;
    usedBits |= other.usedBits;
    nonZeroCount += other.nonZeroCount;
}

int SideMoments::countMantissaBits() const
{
    return std::max(0, std::numeric_limits<double>::digits - 1 - std::countr_zero(usedBits));
}

MomentEvidence gatherMoments(const PassInput &input)
{
    const std::int64_t rowLength = getRowLength(input.target.shape());
    MomentEvidence total;
    runPass(
        input, MomentEvidence(),
        [&](PositionRange range, MomentEvidence &part) {
            FactorFit rowFit;
            forEachKernelBlock(
                input, range, [&](std::int64_t position, Elements target, Elements bench, std::size_t count) {
                    accumulateMoments(target, bench, count, rowLength - position % rowLength, rowLength, rowFit, part);
                });
            part.explainedByRowFactors += rowFit.computeExplainedSquares();
        },
        [&](const MomentEvidence &part) {
            total.target.merge(part.target);
            total.bench.merge(part.bench);
            total.errorSquares += part.errorSquares;
            total.errorFourthPowers += part.errorFourthPowers;
            total.explainedByRowFactors += part.explainedByRowFactors;
        });
    return total;
}

double computeValueDependence(const PassInput &input)
{
    constexpr int binBits = 11; // A float's sign, its exponent and two bits of its mantissa.
    std::vector<ValueBin> bins(1 << binBits);
    runPass(
        input, std::vector(bins),
        [&](PositionRange range, std::vector<ValueBin> &part) {
            forEachUnmaskedPair(input, range, [&](double t, double b) {
                const double error = t - b;
                if (std::isfinite(error))
                    part[std::bit_cast<std::uint32_t>(static_cast<float>(b)) >> (32 - binBits)].merge(
                        {{error * b, b * b}, error * b * error * b, error * error});
            });
        },
        [&](const std::vector<ValueBin> &part) {
            for (std::size_t index = 0; index < bins.size(); ++index)
                bins[index].merge(part[index]);
        });
    ValueBin total;
    double explainedByValue = 0;
    for (const ValueBin &bin : bins) {
        total.merge(bin);
        if (bin.fit.benchSquares > 0)
            explainedByValue += bin.fit.computeExplainedSquares() - bin.productSquares / bin.fit.benchSquares;
    }
    const double explainedByFactor = total.fit.computeExplainedSquares();
    return total.errorSquares > explainedByFactor
        ? (explainedByValue - explainedByFactor) / (total.errorSquares - explainedByFactor)
        : 0;
}

std::int64_t countNonZeroPairs(const PassInput &input)
{
    std::int64_t total = 0;
    runPass(
        input, std::int64_t(0),
        [&](PositionRange range, std::int64_t &count) {
            forEachUnmaskedPair(input, range, [&](double t, double b) { count += t != 0 || b != 0 ? 1 : 0; });
        },
        [&](std::int64_t count) { total += count; });
    return total;
}

void Extent::merge(const Extent &later)
{
    if (later.count > 0)
        *this = {count + later.count, count == 0 ? later.first : first, later.last};
}

bool ElementTolerance::accepts(double target, double bench) const
{
    return std::abs(target - bench) <= absolute + relative * std::abs(bench);
}

void SideExtremes::merge(const SideExtremes &other)
{
    clippedCounts
        = {(minimum <= other.minimum ? clippedCounts[0] : 0) + (other.minimum <= minimum ? other.clippedCounts[0] : 0),
           (maximum >= other.maximum ? clippedCounts[1] : 0) + (other.maximum >= maximum ? other.clippedCounts[1] : 0)};
    minimum = std::min(minimum, other.minimum);
    maximum = std::max(maximum, other.maximum);
}

void OutlierTotals::merge(const OutlierTotals &other)
{
    target.merge(other.target);
    bench.merge(other.bench);
    addSums(other.sums, sums);
}

OutlierEvidence gatherOutliers(const PassInput &input, ElementTolerance tolerance)
{
    const Shape &shape = input.target.shape();
    OutlierEvidence evidence;
    for (const std::int64_t length : shape.dimensions)
        evidence.affectedIndices.emplace_back(length <= maxTrackedAxisLength ? length : 0);
    OutlierPart start{getRowLength(shape)};
    if (!shape.dimensions.empty())
        start.affectedColumns = evidence.affectedIndices[findColumnAxis(shape)];
    EvenSample sample;
    runPass(
        input, start,
        [&](PositionRange range, OutlierPart &part) {
            std::array<std::uint8_t, kernelBlockSize> flags = {};
            forEachKernelBlock(input, range,
                               [&](std::int64_t position, Elements target, Elements bench, std::size_t count) {
                                   if (const std::int64_t outlierCount
                                       = flagOutliers(target, bench, count, tolerance, flags, part.totals))
                                       part.addBlock(position, std::span(flags).first(count), outlierCount);
                               });
        },
        [&](const OutlierPart &part) {
            evidence.totals.merge(part.totals);
            if (part.elements.count == 0)
                return;
            ++evidence.affectedRangeCount;
            evidence.elements.merge(part.elements);
            for (const std::int64_t position : std::span(part.sample.positions).first(part.sample.count))
                sample.add(position);
            if (!part.affectedColumns.empty())
                uniteFlags(part.affectedColumns, evidence.affectedIndices[findColumnAxis(shape)].data());
            for (const std::int64_t row : part.affectedRows)
                markAffectedRow(row, shape, evidence);
        });
    evidence.samples.assign_range(std::span(sample.positions).first(sample.count));
    return evidence;
}

bool areWidespread(const OutlierEvidence &outliers, const PassInput &input)
{
    const Shape &shape = input.target.shape();
    std::int64_t rowCount = 0;
    for (const PositionRange &range : input.ranges)
        rowCount += (range.last - range.first) / getRowLength(shape);
    const std::vector<std::uint8_t> &columns = outliers.affectedIndices[findColumnAxis(shape)];
    return outliers.affectedRangeCount == input.ranges.size() && outliers.rows.count * 10 >= rowCount * 9
        && (columns.empty() || std::ranges::count(columns, 1) * 2 > std::ssize(columns));
}

} // namespace driftscope
