// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Shape.h"
#include "model/Value.h"

namespace driftscope::pairing {

/// The closeness from which two sets of statistics may be one tensor in two precisions.
inline constexpr float agreeingCloseness = 0.5F;

/// The difference of two numbers as a share of the larger; 1 if only one is finite.
double computeRelativeDifference(double first, double second);

/// From 1 for a relative gap of single-precision rounding down to 0 for unrelated numbers.
float convertToSimilarity(double gap);

/// How alike the extremes and norms of two tensors are; 0 if they have none.
float computeSimilarity(const Value &first, const Value &second);

/// Whether one shape turns into the other by dropping size-1 dimensions and merging neighbours, so that elements
/// correspond in row-major order. True for equal shapes.
bool elementsCorrespond(const Shape &first, const Shape &second);

} // namespace driftscope::pairing
