// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/RankSummary.h"

#include <span>

namespace driftscope {

/// Equal for a tensor and its copies and reshapes; 0 for anything but a tensor with statistics or a checksum.
std::uint32_t fingerprintHash(const Dump &dump, ValueId value);
std::uint32_t combineHashes(std::uint32_t first, std::uint32_t second);

Fingerprint computeFingerprint(const Dump &dump, ValueId value);

/// Sums up @p rows, which hold target tensors, as one tensor.
TensorSummary summarizeTensor(const Comparison &comparison, std::span<const AlignedValueId> rows);

/// The largest gap between two sets of statistics, in the tensors' own unit. Infinite if only one is finite.
double distanceBetween(const Fingerprint &first, const Fingerprint &second);
/// That gap as a share of the tensors' size.
double relativeDistance(const Fingerprint &first, const Fingerprint &second);

/// Whether two tensors are copies, allowing for sums that were taken in another order.
bool isSameData(const Fingerprint &first, const Fingerprint &second, DType dtype);

/// A tensor with one value throughout, such as a fresh bias, equals others by coincidence.
inline bool isConstant(const Fingerprint &print)
{
    return print.max == print.min;
}

} // namespace driftscope
