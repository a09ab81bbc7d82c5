// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// The only axis along which @p parts, joined, have the size of @p whole. Size-1 dimensions in front, and merged
/// dimensions before the last, may differ between them.
std::optional<int> findConcatenationAxis(const Dump &dump, std::span<const ValueId> parts, const Shape &whole);

/// Adds the tensor that @p derivation describes to the values of @p dump, outside every node's range. It takes its
/// node, role, slot and dtype from the first part, and has the statistics that follow from the parts': all four for
/// a concatenation or a view, the mean for a sum, the extremes for a mask. The parts must be tensors whose shapes fit
/// together. A view must take every element of its part equally often, or be a slice, which has no statistics.
ValueId appendDerivedValue(Dump &dump, Derivation derivation);

/// The recorded tensor that @p value shows in another layout or mask convention; otherwise @p value itself.
ValueId findViewedValue(const Dump &dump, ValueId value);

/// Whether an @p element of the part of a KeepMask or ExcludeMask derivation keeps its position.
bool isKeptByMask(Derivation::Operation operation, DType dtype, double element);

} // namespace driftscope
