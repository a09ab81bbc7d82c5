// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/ErrorAccumulator.h"

#include "compare/reference/driver/RowKernels.h"
#include "compare/reference/tensor/MathKernels.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace driftscope::reference {
namespace {

// A tensor has many rows and elements, so the largest of their errors lies further out than the norm does.
constexpr double rowSafetyFactor = 1.5;
constexpr double elementValueSafetyFactor = 2.5;
constexpr double elementScaleSafetyFactor = 6;
/// The fraction of the norm's bound that errors which are correlated within rows may add to the gain.
constexpr double correlatedGainShare = 0.3;
/// Only rows with a smaller relative bound have a meaningful gain. This also limits the influence of one row.
constexpr double maxRowGain = 0.25;
/// A result that cancels completely comes from equal terms, whose rounding errors do not average out.
constexpr double cancelledResultSafetyFactor = 32;
constexpr std::int64_t minimumRowLength = 16;
/// A value from here on is mask fill, which would hide the error of every other element.
constexpr double maskMagnitude = 1e30;
constexpr double smallestVariance = 1e-300;

double computeSquare(double number)
{
    return number * number;
}

double getExtremeMagnitude(const Tolerance &tolerance)
{
    return std::min(maskMagnitude, 0.98 * tolerance.largest);
}

float narrowToFloat(double number)
{
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(number, -largest, largest));
}

} // namespace

void ErrorAccumulator::Sums::add(const Sums &other)
{
    for (const auto sum : {&Sums::errorSquares, &Sums::valueVariance, &Sums::scaleVariance, &Sums::scaleSquares,
                           &Sums::scaleFourthPowers})
        this->*sum += other.*sum;
}

double ErrorAccumulator::Sums::computeEffectiveCount() const
{
    return scaleFourthPowers > 0 ? std::max(1.0, computeSquare(scaleSquares) / scaleFourthPowers) : 1;
}

double ErrorAccumulator::Sums::computeBoundSquare() const
{
    const double samplingError = 1 / std::sqrt(computeEffectiveCount());
    return valueVariance * computeSquare(1 + samplingError) + scaleVariance * computeSquare(1 + 3 * samplingError)
        + smallestVariance;
}

void ErrorAccumulator::add(const ComparedBlock &block, const Tolerance &tolerance)
{
    if (block.reference.empty())
        return;
    const auto computeMeanEnergy = [](const ComparedBlock &elements) {
        const double energy
            = elements.energies.empty() ? sumSquares(elements.reference) : sumElements(elements.energies);
        return energy / static_cast<double>(elements.reference.size());
    };
    const double meanEnergy = computeMeanEnergy(block);
    const double totalEnergy = meanEnergy * static_cast<double>(block.reference.size());
    if (totalEnergy < computeSquare(getExtremeMagnitude(tolerance)) && std::isfinite(sumElements(block.recorded))
        && (block.energies.empty() || std::isfinite(sumElements(block.reference)))) {
        addOrdinary(block, tolerance, meanEnergy);
        return;
    }
    if (!block.energies.empty()) { // A sketch mixes extreme elements with the others.
        if (std::isfinite(totalEnergy + sumElements(block.reference)) && totalEnergy < computeSquare(maskMagnitude))
            addOrdinary(block, tolerance, meanEnergy);
        else
            ++m_nonFiniteMismatchCount;
        return;
    }
    std::vector<double> recorded(block.recorded.begin(), block.recorded.end());
    std::vector<double> reference(block.reference.begin(), block.reference.end());
    removeExtremeElements(recorded, reference, tolerance);
    std::vector<double> errorScales(block.errorScales.begin(), block.errorScales.end());
    for (std::size_t index = 0; index < errorScales.size(); ++index)
        errorScales[index] = reference[index] == block.reference[index] ? errorScales[index] : 0;
    const ComparedBlock ordinary{recorded, reference, {}, errorScales, block.rowLength};
    addOrdinary(ordinary, tolerance, computeMeanEnergy(ordinary));
}

void ErrorAccumulator::merge(const ErrorAccumulator &other)
{
    using Self = ErrorAccumulator;
    m_total.add(other.m_total);
    for (const auto sum : {&Self::m_energy, &Self::m_referenceSquares, &Self::m_errorProducts, &Self::m_rowGainCount,
                           &Self::m_rowGainSum, &Self::m_rowGainSquares})
        this->*sum += other.*sum;
    for (const auto maximum : {&Self::m_gainTolerance, &Self::m_rowGainTolerance, &Self::m_maxLocalRatioSquare})
        this->*maximum = std::max(this->*maximum, other.*maximum);
    m_nonFiniteMismatchCount += other.m_nonFiniteMismatchCount;
}

void ErrorAccumulator::removeExtremeElements(std::span<double> recorded, std::span<double> reference,
                                             const Tolerance &tolerance)
{
    const double extremeMagnitude = getExtremeMagnitude(tolerance);
    const double relativeBound
        = std::hypot(elementValueSafetyFactor * tolerance.perValue, elementScaleSafetyFactor * tolerance.perScale);
    for (std::size_t index = 0; index < reference.size(); ++index) {
        const double expected = reference[index];
        const double actual = recorded[index];
        if (std::abs(expected) < extremeMagnitude && std::isfinite(actual))
            continue;
        recorded[index] = reference[index] = 0;
        if (std::isnan(expected) || actual == expected) // Kernels disagree on 0 × Inf and on fully masked rows.
            continue;
        if (std::isnan(actual) || (std::isinf(actual) && std::abs(expected) < 0.98 * tolerance.largest)) {
            ++m_nonFiniteMismatchCount;
            continue;
        }
        // An overflow may give Inf or saturate.
        const auto saturate = [&](double number) { return std::clamp(number, -tolerance.largest, tolerance.largest); };
        if (!std::isfinite(saturate(expected)))
            continue;
        const double error = std::abs(saturate(actual) / saturate(expected) - 1);
        const double bound = std::isinf(actual) ? std::max(relativeBound, 0.03) : relativeBound;
        m_maxLocalRatioSquare
            = std::max(m_maxLocalRatioSquare, computeSquare(error) / (computeSquare(bound) + smallestVariance));
    }
}

void ErrorAccumulator::addOrdinary(const ComparedBlock &block, const Tolerance &tolerance, double meanEnergy)
{
    const std::size_t elementCount = block.reference.size();
    const std::int64_t shortRow = std::max<std::int64_t>(block.rowLength, 1);
    const auto rowLength = static_cast<std::size_t>(shortRow * ((minimumRowLength + shortRow - 1) / shortRow));
    const double valueFactor = computeSquare(tolerance.perValue);
    const double scaleFactor = computeSquare(tolerance.perScale);
    const double absoluteVariance = computeSquare(tolerance.absolute) + smallestVariance;
    const double spreadEnergy = computeSquare(tolerance.spread) * meanEnergy;
    m_gainTolerance = std::max(m_gainTolerance, tolerance.gain);

    ComparedRow row;
    row.errorScaleFactor = tolerance.cancellation;
    row.energyFactor = computeSquare(elementValueSafetyFactor) * valueFactor;
    row.scaleFactor = computeSquare(elementScaleSafetyFactor) * scaleFactor;
    row.absoluteVariance = computeSquare(elementScaleSafetyFactor) * absoluteVariance;
    for (std::size_t first = 0; first < elementCount; first += rowLength) {
        row.count = std::min(rowLength, elementCount - first);
        row.recorded = &block.recorded[first];
        row.reference = &block.reference[first];
        row.energies = block.energies.empty() ? nullptr : &block.energies[first];
        row.errorScales = block.errorScales.empty() ? nullptr : &block.errorScales[first];
        const double rowEnergy
            = row.energies == nullptr ? sumSquares({row.reference, row.count}) : sumElements({row.energies, row.count});
        row.meanEnergy = std::max(rowEnergy / static_cast<double>(row.count), spreadEnergy);
        const RowSums sums = compareRow(row);
        const Sums rowTotal{sums.errorSquares,
                            valueFactor * rowEnergy + absoluteVariance * static_cast<double>(row.count),
                            scaleFactor * sums.scaleSquares, sums.scaleSquares, sums.scaleFourthPowers};
        m_maxLocalRatioSquare
            = std::max({m_maxLocalRatioSquare, sums.maxRatioSquare,
                        sums.errorSquares / (computeSquare(rowSafetyFactor) * rowTotal.computeBoundSquare())});
        if (tolerance.rowGain > 0
            && computeSquare(maxRowGain) * sums.referenceSquares > rowTotal.valueVariance + rowTotal.scaleVariance) {
            const double gain = std::clamp(sums.errorProducts / sums.referenceSquares, -maxRowGain, maxRowGain);
            m_rowGainTolerance = tolerance.rowGain;
            m_rowGainCount += 1;
            m_rowGainSum += gain;
            m_rowGainSquares += gain * gain;
        }
        m_energy += rowEnergy;
        m_errorProducts += sums.errorProducts;
        m_referenceSquares += sums.referenceSquares;
        m_total.add(rowTotal);
    }
}

double ErrorAccumulator::computeRowGainRatio() const
{
    constexpr double minimumRowCount = 32;
    constexpr double standardErrorCount = 6;
    if (m_rowGainCount < minimumRowCount)
        return 0;
    const double mean = m_rowGainSum / m_rowGainCount;
    const double standardError
        = std::sqrt(std::max(0.0, m_rowGainSquares / m_rowGainCount - mean * mean) / m_rowGainCount);
    return std::abs(mean) / (m_rowGainTolerance + standardErrorCount * standardError);
}

LocalError ErrorAccumulator::computeLocalError() const
{
    const double boundSquare = m_total.computeBoundSquare();
    // Relative to a reference of zeros, any error is 100%.
    const double normSquare = m_energy > 0 ? m_energy : std::max(m_total.errorSquares, boundSquare);
    const double bound = m_energy > 0 ? std::sqrt(boundSquare / normSquare) : 0;
    const double gain = m_referenceSquares > 0 ? m_errorProducts / m_referenceSquares : 0;
    const double gainBound
        = m_gainTolerance + bound * (correlatedGainShare + 3 / std::sqrt(m_total.computeEffectiveCount()));
    double ratio = std::max({std::sqrt(m_total.errorSquares / boundSquare), std::sqrt(m_maxLocalRatioSquare),
                             computeRowGainRatio(), gain != 0 ? std::abs(gain) / gainBound : 0});
    if (m_total.scaleVariance > m_energy)
        ratio /= cancelledResultSafetyFactor;
    LocalError result{narrowToFloat(std::sqrt(m_total.errorSquares / normSquare)), narrowToFloat(bound),
                      narrowToFloat(std::min(ratio, 1e9)), narrowToFloat(gain)};
    if (m_nonFiniteMismatchCount > 0) {
        result.error = result.boundRatio = std::numeric_limits<float>::infinity();
        result.pattern = LocalErrorPattern::NonFinite;
    }
    return result;
}

} // namespace driftscope::reference
