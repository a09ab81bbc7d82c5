// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "base/TranslatableMessage.h"
#include "model/TensorSource.h"

#include <array>

namespace driftscope {

enum class PatternKind : std::uint8_t {
    None, ///< The error is within the noise, or has no shape that is known.
    ConstantFactor,
    ConstantOffset,
    RowFactors, ///< Each row has a factor of its own, as when a normalisation differs.
    LostPrecision,
    Transposition,
    Permutation,
    ContiguousBlock,
    Rows, ///< Single rows, tokens or channels.
    Saturation,
    NonFinite,
};

/// What happened to the elements of a block or of some rows.
enum class RegionChange : std::uint8_t { Other, Zeroed, Negated, Scaled };

/// The shape of the difference between two tensors. Each kind sets the fields that name it.
struct ErrorPattern
{
    PatternKind kind = PatternKind::None;
    /// Fits after "and" in a sentence, with no full stop: "the result is 2 times the bench's". Empty for None.
    TranslatableMessage clause;

    double factor = 1; ///< ConstantFactor, and a scaled region: target over bench.
    double offset = 0; ///< ConstantOffset: target minus bench.
    double limit = 0; ///< Saturation.
    int mantissaBits = 0; ///< LostPrecision: without the hidden bit, so 10 for float16 and 7 for bfloat16.
    std::array<int, 2> axes = {}; ///< Transposition.
    /// ContiguousBlock, Rows and NonFinite: the row-major positions of the first and the last element struck.
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t count = 0; ///< Rows: how many. ContiguousBlock, Saturation and NonFinite: the elements struck.
    RegionChange change = RegionChange::Other; ///< ContiguousBlock and Rows.
};

struct TensorMetrics;

/// Reads both tensors a few times, in bounded memory. Beyond 2^24 elements, an error that is spread over the whole
/// tensor is classified from a sample. @p noiseLevel is the relative L2 error that rounding and the inputs explain.
/// @p measured saves one pass; it must cover exactly these elements, of which none is mask fill on both sides.
/// Tensors of unequal element counts have no pattern. Throws Error or CancelledError.
ErrorPattern recognizePattern(const TensorReader &target, const TensorReader &bench, double noiseLevel,
                              const TaskContext &task = {}, const TensorMetrics *measured = nullptr);

} // namespace driftscope
