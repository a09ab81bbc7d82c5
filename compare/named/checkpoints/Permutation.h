// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/named/checkpoints/TensorSamples.h"

#include <optional>

namespace driftscope {

/// Index i of the target along `axis` holds index sourceIndices[i] of the bench.
struct Permutation
{
    std::size_t axis = 0;
    std::vector<std::int64_t> sourceIndices;

    /// The largest size of aligned blocks that move as units.
    std::int64_t computeBlockSize() const;
    bool swapsHalves() const;
    /// The head size, if each head is converted between the interleaved and the half-split rotary layout.
    std::optional<std::int64_t> findRotaryHeadSize() const;
};

/// Finds a permutation other than the identity between two tensors of one size, in the shape of @p target. It is
/// inferred from a few elements of each index, and verified on a sample. Throws Error.
std::optional<Permutation> findPermutation(const TensorReader &target, const TensorReader &bench,
                                           ConversionTolerance tolerance, const TaskContext &task);

/// Whether a sample of @p target agrees with @p bench transposed in its last two axes. Throws Error.
bool isTransposed(const TensorReader &target, const TensorReader &bench, ConversionTolerance tolerance);

} // namespace driftscope
