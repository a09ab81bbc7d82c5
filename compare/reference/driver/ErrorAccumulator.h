// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/ErrorBounds.h"
#include "model/LocalError.h"

#include <cstdint>
#include <span>

namespace driftscope::reference {

/// Consecutive elements of a recorded result and of its reference. Non-empty spans have equal sizes.
struct ComparedBlock
{
    std::span<const double> recorded;
    std::span<const double> reference;
    /// For a sketch, the sum of the squares that each element stands for. Empty means the square of `reference`.
    std::span<const double> energies;
    std::span<const double> errorScales; ///< Tensor::computeErrorScale(), or empty.
    std::int64_t rowLength = 1;
};

/// Tests the norm, the gain, each row and each element of one result against a tolerance, block by block.
class ErrorAccumulator
{
public:
    void add(const ComparedBlock &block, const Tolerance &tolerance);
    /// Adds the blocks of @p other.
    void merge(const ErrorAccumulator &other);
    LocalError computeLocalError() const;
    /// Elements where only one side is NaN or Inf, other than by an overflow that the reference predicts.
    std::int64_t nonFiniteMismatchCount() const { return m_nonFiniteMismatchCount; }

private:
    /// Sums over some elements, where e is the error, f the reference and s the error scale.
    struct Sums
    {
        double errorSquares = 0;
        double valueVariance = 0; ///< Of (perValue × f)², plus the absolute tolerance.
        double scaleVariance = 0; ///< Of (perScale × s)².
        double scaleSquares = 0;
        double scaleFourthPowers = 0;

        void add(const Sums &other);
        /// The number of elements that dominate the error; few of them average out less.
        double computeEffectiveCount() const;
        double computeBoundSquare() const;
    };

    /// The mean gain of the rows, each with equal weight, over its bound.
    double computeRowGainRatio() const;
    void addOrdinary(const ComparedBlock &block, const Tolerance &tolerance, double meanEnergy);
    /// Tests the elements that would dominate or poison the sums, and replaces them by 0.
    void removeExtremeElements(std::span<double> recorded, std::span<double> reference, const Tolerance &tolerance);

    Sums m_total;
    double m_energy = 0;
    double m_referenceSquares = 0;
    double m_errorProducts = 0; ///< Of e × f.
    double m_gainTolerance = 0;
    double m_rowGainTolerance = 0;
    double m_rowGainCount = 0;
    double m_rowGainSum = 0;
    double m_rowGainSquares = 0;
    double m_maxLocalRatioSquare = 0; ///< Among rows and elements.
    std::int64_t m_nonFiniteMismatchCount = 0;
};

} // namespace driftscope::reference
