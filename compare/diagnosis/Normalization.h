// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/ArgumentComparison.h"

#include <cstdint>

namespace driftscope {

enum class ValueClass : std::uint8_t {
    NonTensor,
    Continuous, ///< A floating-point tensor.
    Discrete, ///< Indices, counts and boolean masks.
};

/// Why a difference in a row would prove nothing.
enum class Unreliability : std::uint8_t {
    None,
    Uninitialized,
    AuxiliaryOutput,
    /// An API's backward record holds its last autograd step, which can be another step on each side.
    OtherAutogradStep,
};

/// One row on a common scale, whether it has elements or only statistics.
struct NormalizedValue
{
    /// The relative L2 error, or the largest gap between the statistics beyond their own rounding. At most 2.
    float error = 0;
    float gain = 0; ///< ln(target's norm / bench's norm); 0 unless hasGain.
    float gainResolution = 0; ///< The rounding error of the two norms.
    float roundoff = 0; ///< The unit roundoff of the less precise side.
    /// Unknown also for a boolean mask against an additive one.
    DifferenceKind difference = DifferenceKind::Unknown;
    ValueClass valueClass = ValueClass::NonTensor;
    Unreliability unreliability = Unreliability::None;
    ArgumentSignificance significance = ArgumentSignificance::None;
    bool isProduced = false;
    bool isMeasured = false;
    bool hasGain = false;
    bool hasDTypeMismatch = false;

    bool differs() const { return difference > DifferenceKind::Identical; }
    /// Whether `error` describes corresponding elements.
    bool isCompared() const
    {
        return difference >= DifferenceKind::Identical && difference <= DifferenceKind::NonFinite;
    }
};

struct NormalizedCall
{
    AlignedValueId argument; ///< The most significant differing argument; of a one-sided call, its sibling outlier.
    AlignedValueId argumentProducer; ///< The earlier output that a Computed argument was read from.
    AlignedValueId worstOutput; ///< The compared tensor output with the largest error.
};

struct NormalizedRuns
{
    Table<AlignedValueId, NormalizedValue> values;
    Table<AlignedNodeId, NormalizedCall> calls;
    Table<AlignedNodeId, CallRelations> relations;
    double workingRoundoff = 0; ///< Of the least precise dtype that the runs use throughout.
    bool hasMixedPrecision = false; ///< The dtypes differ throughout, as in bfloat16 against float32.
};

/// Stage 1: puts each row on a common scale, and marks the rows and arguments whose differences have no meaning.
NormalizedRuns normalizeValues(const DiagnosisInput &input);

/// The part of normalizeValues() that depends on one row alone.
NormalizedValue normalizeValue(const Alignment &alignment, const Measurements &measurements,
                               const RowDifference &difference, AlignedValueId row);

} // namespace driftscope
