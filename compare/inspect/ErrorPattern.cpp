// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/ErrorPattern.h"

#include "compare/inspect/Blocks.h"
#include "compare/inspect/PatternEvidence.h"
#include "compare/metrics/MaskFill.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace driftscope {
namespace {

using MaybePattern = std::optional<ErrorPattern>;

/// Noise stays within this many of its standard deviations.
constexpr double noiseDeviations = 4;

/// Enough to tell 1.0002 from 1.
int digitsOfFactor(double factor)
{
    return std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(std::abs(factor - 1), 1e-12)))), 4, 12);
}

/// A tensor as float64, with the magnitude of each complex element.
class MagnitudeTensor final : public TensorReader
{
public:
    explicit MagnitudeTensor(const TensorReader &tensor)
        : m_tensor(tensor)
    {
    }

    DType dtype() const override { return DType::Float64; }
    const Shape &shape() const override { return m_tensor.shape(); }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        readAsDoubles(m_tensor, first, {reinterpret_cast<double *>(destination), static_cast<std::size_t>(count)});
    }

private:
    const TensorReader &m_tensor;
};

/// Tries the patterns from the most specific to the least, and reads only what the next one needs.
class PatternRecogniser
{
public:
    PatternRecogniser(const TensorReader &target, const TensorReader &bench, const TensorMetrics &metrics,
                      double noiseLevel, const TaskContext &task)
        : m_target(target)
        , m_bench(bench)
        , m_task(task)
        , m_shape(target.shape())
        , m_whole{target, bench, listChunks(m_shape), task}
        , m_sample{target, bench, listSampleRanges(m_shape), task}
        , m_metrics(metrics)
        , m_sums(metrics.live)
        , m_liveCount(static_cast<double>(metrics.elementCount - metrics.maskedCount - metrics.targetNanCount))
        , m_noise(std::max({1e-12, noiseLevel, getTraits(target.dtype()).unitRoundoff / 2,
                            getTraits(bench.dtype()).unitRoundoff / 2}))
        , m_error(m_sums.relativeError())
        , m_isWithinNoise(!(m_error > std::max(0.0, noiseLevel)))
    {
    }

    ErrorPattern recognise()
    {
        if (m_metrics.nonFiniteMismatchCount > 0)
            return nonFinite();
        if (m_isWithinNoise)
            return {};
        for (const auto fit : {&PatternRecogniser::constantFactor, &PatternRecogniser::constantOffset}) {
            if (const MaybePattern pattern = (this->*fit)())
                return *pattern;
        }
        const double typical = std::sqrt(m_sums.benchSquares / m_liveCount);
        m_tolerance = {noiseDeviations * m_noise, noiseDeviations * m_noise * typical};
        m_outliers = gatherOutliers(m_sample, m_tolerance);
        // Widespread outliers have no region to delimit, so the sample suffices unless clamped ones must be counted.
        m_areOutliersSampled = isSampled(m_shape) && areWidespread(m_outliers, m_sample) && !saturation();
        if (isSampled(m_shape) && !m_areOutliersSampled)
            m_outliers = gatherOutliers(m_whole, m_tolerance);
        for (const auto fit :
             {&PatternRecogniser::transposition, &PatternRecogniser::saturation, &PatternRecogniser::permutation,
              &PatternRecogniser::region, &PatternRecogniser::rowFactors, &PatternRecogniser::lostPrecision}) {
            if (const MaybePattern pattern = (this->*fit)())
                return *pattern;
        }
        return {};
    }

private:
    const MomentEvidence &getSampleMoments() const
    {
        if (!m_sampleMoments)
            m_sampleMoments = gatherMoments(m_sample);
        return *m_sampleMoments;
    }

    const MomentEvidence &getWholeMoments() const
    {
        if (!m_wholeMoments)
            m_wholeMoments = isSampled(m_shape) ? gatherMoments(m_whole) : getSampleMoments();
        return *m_wholeMoments;
    }

    /// Those of the sample if its relative error is about that of all elements.
    const MomentEvidence &getRepresentativeMoments() const
    {
        const MomentEvidence &sample = getSampleMoments();
        const double error
            = ProductSums{sample.target.squares, sample.bench.squares, 0, sample.errorSquares}.relativeError();
        return m_areOutliersSampled && std::abs(error - m_error) <= 0.02 * m_error ? sample : getWholeMoments();
    }

    /// Whether a model that removes @p explained of the squared error leaves only noise, or next to nothing.
    bool leavesOnlyNoise(double explained) const
    {
        const double rest = std::sqrt(std::max(0.0, m_sums.errorSquares - explained));
        return rest <= 0.3 * std::sqrt(m_sums.errorSquares)
            && rest <= std::max(2 * m_noise, 0.02 * m_error) * std::sqrt(m_sums.targetSquares);
    }

    ErrorPattern nonFinite() const
    {
        const OutlierEvidence outliers = gatherOutliers(m_whole, {0, std::numeric_limits<double>::infinity()});
        const Extent &affected = outliers.elements;
        TranslatableMessage clause = std::isfinite(outliers.totals.sums.targetSquares)
            ? TranslatableMessage::tr("the bench has NaN or infinity in %1 of %2 %{element|elements} where the result "
                                      "has none, first at %3")
            : TranslatableMessage::tr(
                  "the result has NaN or infinity unlike the bench's in %1 of %2 %{element|elements}, first at %3");
        return {.kind = PatternKind::NonFinite,
                .clause = std::move(clause)
                              .arg(affected.count)
                              .arg(m_shape.elementCount)
                              .arg(formatIndex(affected.first, m_shape.dimensions)),
                .first = affected.first,
                .last = affected.last,
                .count = affected.count};
    }

    MaybePattern constantFactor() const
    {
        if (m_sums.targetSquares == 0)
            return ErrorPattern{PatternKind::ConstantFactor, TranslatableMessage::tr("the result is all zeros"), 0};
        if (!leavesOnlyNoise(
                FactorFit{m_sums.products - m_sums.benchSquares, m_sums.benchSquares}.computeExplainedSquares())
            || (getSampleMoments().bench.nonZeroCount < 2 && getWholeMoments().bench.nonZeroCount < 2))
            return std::nullopt;
        const double factor = m_sums.products / m_sums.benchSquares;
        return ErrorPattern{
            PatternKind::ConstantFactor,
            std::abs(factor + 1) <= m_noise
                ? TranslatableMessage::tr("the result has the opposite sign of the bench's")
                : TranslatableMessage::tr("the result is %1 times the bench's").arg(factor, digitsOfFactor(factor)),
            factor};
    }

    MaybePattern constantOffset() const
    {
        const double offset = m_metrics.errorSum / m_liveCount;
        if (m_liveCount < 2 || !leavesOnlyNoise(offset * m_metrics.errorSum))
            return std::nullopt;
        TranslatableMessage clause = offset > 0 ? TranslatableMessage::tr("every element is %1 above the bench's")
                                                : TranslatableMessage::tr("every element is %1 below the bench's");
        return ErrorPattern{
            .kind = PatternKind::ConstantOffset, .clause = std::move(clause).arg(std::abs(offset)), .offset = offset};
    }

    /// Whether, at the sampled outliers, @p copy holds the elements of @p original with two axes exchanged.
    bool isTransposeOf(const TensorReader &copy, const TensorReader &original, std::size_t first,
                       std::size_t second) const
    {
        const std::vector<std::int64_t> &dimensions = original.shape().dimensions;
        std::vector<std::int64_t> exchanged = dimensions;
        std::swap(exchanged[first], exchanged[second]);
        return std::ranges::all_of(m_outliers.samples, [&](std::int64_t position) {
            m_task.throwIfCancelled();
            std::vector<std::int64_t> indices = getIndices(position, exchanged);
            std::swap(indices[first], indices[second]);
            const std::int64_t source = getPosition(indices, dimensions);
            double copied = 0;
            double expected = 0;
            readAsDoubles(copy, position, {&copied, 1});
            readAsDoubles(original, source, {&expected, 1});
            return m_tolerance.accepts(copied, expected);
        });
    }

    MaybePattern transposition() const
    {
        if (!hasSameValues())
            return std::nullopt;
        for (const auto &[copy, original] : {std::pair(&m_target, &m_bench), std::pair(&m_bench, &m_target)}) {
            const std::vector<std::int64_t> &dimensions = original->shape().dimensions;
            for (std::size_t second = dimensions.size(); second-- > 0;) {
                for (std::size_t first = second; first-- > 0;) {
                    if (dimensions[first] == 1 || dimensions[second] == 1
                        || !isTransposeOf(*copy, *original, first, second))
                        continue;
                    return ErrorPattern{
                        .kind = PatternKind::Transposition,
                        .clause = TranslatableMessage::tr("the result is the bench's with axes %1 and %2 transposed")
                                      .arg(first)
                                      .arg(second),
                        .axes = {static_cast<int>(first), static_cast<int>(second)}};
                }
            }
        }
        return std::nullopt;
    }

    // Noise moves a sum over all elements by about the noise times the root of its squared terms. An unrelated error
    // moves it by about the error times that, so the test tells them apart only if the error is much the larger.
    bool hasSameValues() const
    {
        const double linearSlack = noiseDeviations * m_noise * std::sqrt(m_sums.benchSquares);
        const OutlierTotals &totals = m_outliers.totals;
        const bool haveSameExtremes = m_areOutliersSampled
            || (m_tolerance.accepts(totals.target.minimum, totals.bench.minimum)
                && m_tolerance.accepts(totals.target.maximum, totals.bench.maximum));
        if (m_outliers.elements.count < 2 || !(m_error > 4 * noiseDeviations * m_noise)
            || !(std::abs(m_metrics.errorSum) <= linearSlack) || !haveSameExtremes)
            return false;
        const SideMoments &target = getWholeMoments().target;
        const SideMoments &bench = getWholeMoments().bench;
        const double squareSlack = 2 * noiseDeviations * m_noise * std::sqrt(bench.fourthPowers);
        return std::abs(target.magnitudes - bench.magnitudes) <= linearSlack
            && std::abs(target.squares - bench.squares) <= squareSlack
            && std::abs(target.signedSquares - bench.signedSquares) <= squareSlack;
    }

    MaybePattern permutation() const
    {
        if (!hasSameValues())
            return std::nullopt;
        return ErrorPattern{PatternKind::Permutation,
                            TranslatableMessage::tr("the result is a permutation of the bench's values")};
    }

    MaybePattern saturation() const
    {
        const std::int64_t count = m_outliers.elements.count;
        for (const bool isOnTarget : {true, false}) {
            const SideExtremes &side = isOnTarget ? m_outliers.totals.target : m_outliers.totals.bench;
            const std::array<std::int64_t, 2> &clipped = side.clippedCounts;
            if (count < 3 || side.minimum == side.maximum || (clipped[0] + clipped[1]) * 20 < count * 19)
                continue;
            const double limit = clipped[0] > clipped[1] ? side.minimum : side.maximum;
            const bool isSymmetric = clipped[0] > 0 && clipped[1] > 0 && side.minimum == -side.maximum;
            const TranslatableMessage limitText = isSymmetric
                ? TranslatableMessage("±%1", false, {}).arg(side.maximum, 5)
                : TranslatableMessage("%1", false, {}).arg(limit, 5);
            TranslatableMessage clause = isOnTarget
                ? TranslatableMessage::tr("the result is clamped to %1 in %2 %{element|elements}")
                : TranslatableMessage::tr(
                      "the bench is clamped to %1 in %2 %{element|elements}, and the result is not");
            return ErrorPattern{.kind = PatternKind::Saturation,
                                .clause = std::move(clause).arg(limitText).arg(count),
                                .limit = isSymmetric ? side.maximum : limit,
                                .count = count};
        }
        return std::nullopt;
    }

    /// Completes a block or rows, whose clause so far names the place, with what happened there.
    ErrorPattern withChange(PatternKind kind, TranslatableMessage location, std::int64_t count) const
    {
        const ProductSums &sums = m_outliers.totals.sums;
        ErrorPattern pattern{
            .kind = kind, .first = m_outliers.elements.first, .last = m_outliers.elements.last, .count = count};
        if (sums.targetSquares == 0) {
            pattern.change = RegionChange::Zeroed;
            pattern.factor = 0;
            pattern.clause = TranslatableMessage::tr("the result is zero in %1").arg(std::move(location));
        } else if (m_outliers.elements.count > 2
                   && 1 - std::abs(sums.cosine()) <= 2 * std::pow(std::max(m_noise, 0.005 * sums.relativeError()), 2)) {
            pattern.factor = sums.products / sums.benchSquares;
            const bool isNegated = std::abs(pattern.factor + 1) <= 2 * m_noise;
            pattern.change = isNegated ? RegionChange::Negated : RegionChange::Scaled;
            pattern.clause = isNegated ? TranslatableMessage::tr("the sign is flipped in %1").arg(std::move(location))
                                       : TranslatableMessage::tr("the result is %2 times the bench's in %1")
                                             .arg(std::move(location))
                                             .arg(pattern.factor, digitsOfFactor(pattern.factor));
        } else {
            pattern.clause = TranslatableMessage::tr("the difference is confined to %1").arg(std::move(location));
        }
        return pattern;
    }

    /// The axis on which the fewest indices are struck, if the outliers fill much of those slices.
    MaybePattern slices() const
    {
        std::size_t bestAxis = 0;
        std::int64_t bestCount = 0;
        std::int64_t bestSize = m_shape.elementCount / 2 + 1;
        for (std::size_t axis = 0; axis < m_shape.dimensions.size(); ++axis) {
            const std::int64_t count = std::ranges::count(m_outliers.affectedIndices[axis], 1);
            const std::int64_t size = m_shape.elementCount / m_shape.dimensions[axis] * count;
            if (count > 0 && size > count && size < bestSize)
                std::tie(bestAxis, bestCount, bestSize) = std::tuple(axis, count, size);
        }
        if (bestCount == 0 || m_outliers.elements.count * 3 < bestSize)
            return std::nullopt;
        const std::vector<std::uint8_t> &affected = m_outliers.affectedIndices[bestAxis];
        const std::int64_t first = std::ranges::find(affected, 1) - affected.begin();
        const std::int64_t last = affected.rend() - std::find(affected.rbegin(), affected.rend(), 1) - 1;
        TranslatableMessage location = TranslatableMessage::tr("%4 indices of axis %1, between %2 and %3");
        if (bestCount == 1)
            location = TranslatableMessage::tr("index %2 of axis %1");
        else if (bestCount == last - first + 1)
            location = TranslatableMessage::tr("indices %2 to %3 of axis %1");
        return withChange(PatternKind::Rows, std::move(location).arg(bestAxis).arg(first).arg(last).arg(bestCount),
                          bestCount);
    }

    /// Whether @p elements are most of the pairs between their first and their last that are not 0 on both sides.
    bool fillsSpan(const Extent &elements) const
    {
        if (elements.count * 3 >= (elements.last - elements.first + 1) * 2)
            return true;
        PassInput span = m_whole;
        for (PositionRange &range : span.ranges)
            range = {std::max(range.first, elements.first), std::min(range.last, elements.last + 1)};
        return elements.count * 3 >= countNonZeroPairs(span) * 2;
    }

    MaybePattern region() const
    {
        const Extent &elements = m_outliers.elements;
        const Extent &rows = m_outliers.rows;
        if (m_areOutliersSampled || m_shape.elementCount < 2
            || m_outliers.totals.sums.errorSquares < 0.8 * m_sums.errorSquares)
            return std::nullopt;
        if (elements.count == 1)
            return withChange(
                PatternKind::ContiguousBlock,
                TranslatableMessage::tr("the element at %1").arg(formatIndex(elements.first, m_shape.dimensions)), 1);

        const std::int64_t rowLength = getRowLength(m_shape);
        const std::int64_t rowCount = m_shape.elementCount / rowLength;
        const std::int64_t span = elements.last - elements.first + 1;
        const bool isOneRow = rows.count == 1 && rowCount > 1 && span * 4 > rowLength * 3;
        if (!isOneRow && span * 10 <= m_shape.elementCount * 9 && rows.count == rows.last - rows.first + 1
            && fillsSpan(elements)) {
            return withChange(PatternKind::ContiguousBlock,
                              TranslatableMessage::tr("the contiguous elements %1 to %2 of %3")
                                  .arg(elements.first)
                                  .arg(elements.last)
                                  .arg(m_shape.elementCount),
                              span);
        }
        if (isOneRow)
            return withChange(PatternKind::Rows, TranslatableMessage::tr("row %1 of %2").arg(rows.first).arg(rowCount),
                              1);
        if (MaybePattern pattern = slices())
            return pattern;
        if (rows.count * 2 > rowCount || elements.count * 3 < rows.count * rowLength)
            return std::nullopt;
        return withChange(PatternKind::Rows,
                          TranslatableMessage::tr("%1 of %2 %{row|rows}, starting with row %3")
                              .arg(rows.count)
                              .arg(rowCount)
                              .arg(rows.first),
                          rows.count);
    }

    MaybePattern rowFactors() const
    {
        constexpr std::int64_t shortestRow = 8; // A factor fits much of a shorter row by chance.
        if (getRowLength(m_shape) < shortestRow || getRowLength(m_shape) == m_shape.elementCount)
            return std::nullopt;
        const MomentEvidence &moments = getRepresentativeMoments();
        if (moments.explainedByRowFactors < 0.95 * moments.errorSquares
            || moments.errorSquares - moments.explainedByRowFactors > 0.01 * moments.target.squares)
            return std::nullopt;
        return ErrorPattern{PatternKind::RowFactors,
                            TranslatableMessage::tr("each row is the bench's times a per-row factor")};
    }

    /// Rounding error is small, is spread like the values themselves, and is no function of them but for a bias.
    bool looksLikeRounding(const MomentEvidence &moments) const
    {
        const double errorPeakedness = moments.errorFourthPowers / std::pow(moments.errorSquares, 2);
        const double benchPeakedness = moments.bench.fourthPowers / std::pow(moments.bench.squares, 2);
        return m_error < 0.05 && errorPeakedness < 10 * benchPeakedness
            && m_metrics.errorSum * m_metrics.errorSum < 0.9 * m_sums.errorSquares * m_liveCount
            && computeValueDependence(m_sample) < 0.3;
    }

    MaybePattern lostPrecision() const
    {
        constexpr std::int64_t fewestElements = 16;
        const MomentEvidence &moments = getRepresentativeMoments();
        if (moments.target.nonZeroCount < fewestElements)
            return std::nullopt;
        const int kept = moments.target.countMantissaBits();
        if (kept > 0 && kept < moments.bench.countMantissaBits() && m_error <= std::ldexp(0.6, -kept)) {
            return ErrorPattern{.kind = PatternKind::LostPrecision,
                                .clause
                                = TranslatableMessage::tr("the result keeps only %1 mantissa %{bit|bits}").arg(kept),
                                .mantissaBits = kept};
        }
        if (!looksLikeRounding(moments))
            return std::nullopt;
        // Rounding to m bits leaves a relative error of 0.2 · 2^-m, and rounding two operands √2 times that.
        const int bits = static_cast<int>(std::lround(std::log2(0.28 / m_error)));
        return ErrorPattern{
            .kind = PatternKind::LostPrecision,
            .clause
            = TranslatableMessage::tr("the error is that of arithmetic with about %1 mantissa %{bit|bits}").arg(bits),
            .mantissaBits = bits};
    }

    const TensorReader &m_target;
    const TensorReader &m_bench;
    const TaskContext &m_task;
    const Shape &m_shape;
    PassInput m_whole;
    PassInput m_sample;
    const TensorMetrics &m_metrics;
    const ProductSums &m_sums;
    double m_liveCount;
    double m_noise;
    double m_error;
    bool m_isWithinNoise;
    ElementTolerance m_tolerance;
    OutlierEvidence m_outliers;
    bool m_areOutliersSampled = false;
    mutable std::optional<MomentEvidence> m_sampleMoments;
    mutable std::optional<MomentEvidence> m_wholeMoments;
};

} // namespace

ErrorPattern recognizePattern(const TensorReader &target, const TensorReader &bench, double noiseLevel,
                              const TaskContext &task, const TensorMetrics *measured)
{
    const std::int64_t elementCount = target.shape().elementCount;
    if (elementCount != bench.shape().elementCount || elementCount == 0)
        return {};
    if (const auto isComplex
        = [](const TensorReader &tensor) { return getTraits(tensor.dtype()).family == DTypeFamily::Complex; };
        isComplex(target) || isComplex(bench))
        return recognizePattern(MagnitudeTensor(target), MagnitudeTensor(bench),
                                std::max({noiseLevel, getTraits(target.dtype()).unitRoundoff / 2,
                                          getTraits(bench.dtype()).unitRoundoff / 2}),
                                task);
    const TensorMetrics metrics = measured != nullptr && measured->elementCount == elementCount
        ? *measured
        : measureElements(target, bench, 0, elementCount, {maxMaskFill, maxMaskFill}, task);
    return PatternRecogniser(target, bench, metrics, noiseLevel, task).recognise();
}

} // namespace driftscope
