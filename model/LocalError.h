// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace driftscope {

/// Whether a call was checked against its float64 reference, or why not.
enum class RecomputationState : std::uint8_t {
    NotApplicable, ///< No kernel of its own: a container module, a group, or a node without a record.
    Recomputed,
    UnknownOperator, ///< No reference function.
    UnsupportedArguments,
    MissingTensor, ///< An operand or the result was not dumped, or cannot be read.
    Nondeterministic, ///< The result is random or uninitialized.
    TooLarge,
    MissingRanks, ///< A collective whose other ranks are not in the dump.
    LastAutogradStep, ///< A backward record that does not hold the result of the operator's gradient kernel.
};

/// What the difference between a recorded tensor and its reference looks like.
enum class LocalErrorPattern : std::uint8_t {
    None,
    Gain,
    Offset,
    Rounding, ///< The result or an intermediate value keeps fewer mantissa bits than its dtype.
    Tf32, ///< The operands of a float32 product are rounded to 10 mantissa bits.
    Hf32, ///< The operands of a float32 product are rounded to 11 mantissa bits.
    ZeroedTail,
    StaleRow, ///< A row repeats another row of the result.
    NoWrite, ///< The output buffer is unchanged, or all zero.
    Region, ///< Only some rows or elements are wrong.
    RowGains,
    Permutation,
    Saturation,
    NonFinite,
};

/// The untranslated words in reports and JSON: "unknown-operator", "zeroed-tail".
std::string_view getKeyword(RecomputationState state);
std::string_view getKeyword(LocalErrorPattern pattern);
TranslatableMessage describe(RecomputationState state);

/// A recorded result y against f(x), the operator evaluated in float64 on the same run's inputs x.
struct LocalError
{
    float error = 0; ///< ‖y − f(x)‖ / ‖f(x)‖. Infinite for an unexpected NaN or Inf.
    float bound = 0; ///< The largest `error` of a correct kernel for this operator, dtype and reduction length.
    /// The largest quotient of error and bound among the tests of the norm, the gain, each row and each element.
    float boundRatio = 0;
    float gain = 0; ///< y·f / f·f − 1.
    LocalErrorPattern pattern = LocalErrorPattern::None; ///< Set only for a fault.
    std::uint8_t mantissaBits = 0; ///< For Rounding, Tf32 and Hf32; without the hidden bit.

    bool isFault() const { return boundRatio > 1; }
};

/// The evidence of a finding that comes from recomputation.
struct LocalFault
{
    LocalError localError; ///< The target's, unless only the bench is faulty.
    bool isTargetFaulty = false;
    bool isBenchFaulty = false;
    float inheritedError = std::numeric_limits<float>::quiet_NaN(); ///< NaN for a single run, or if unresolved.
};

/// The target's calls of one operator that were not recomputed for one reason.
struct SkippedOperator
{
    std::string name; ///< "Functional.dropout.forward".
    RecomputationState reason = RecomputationState::UnknownOperator;
    std::size_t callCount = 0;

    bool operator==(const SkippedOperator &) const = default;
};

} // namespace driftscope
