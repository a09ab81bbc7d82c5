// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace driftscope::reference {

enum class MathFunction : std::uint8_t { Exp, Sigmoid, Tanh };

/// Applies @p function to @p count elements with vector instructions. The error is a few units in the last place.
void applyMathFunction(MathFunction function, const double *input, double *result, std::size_t count);

double sumElements(std::span<const double> elements);
double sumSquares(std::span<const double> elements);

/// NaN if either is NaN.
inline double selectLarger(double first, double second)
{
    return second > first || std::isnan(second) ? second : first;
}

/// The largest of @p elements, NaN if one is NaN, and -Inf if there are none.
double findMaximum(std::span<const double> elements);

} // namespace driftscope::reference
