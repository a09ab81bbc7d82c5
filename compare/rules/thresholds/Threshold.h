// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "model/Status.h"

#include <optional>

namespace driftscope {

/// The rules of both threshold rule sets. Where one node breaks several of one level, the first names its finding.
enum class Threshold : std::uint8_t {
    // Errors, and the classic red.
    Argument,
    Shape,
    DType,
    NonFinite,
    HugeError,
    ThousandthCollapse,
    NormJump,
    StatisticJump,
    MaxOverHalf,
    RequiresGrad,
    Checksum,
    // Warnings, and the classic yellow.
    CosineDrop,
    ThousandthDrop,
    NormGrowth,
    MaxGrowth,
    MagnitudeGrowth,
    ClassicRequiresGrad,
    FarApart,
    AccuracyMissed,
};

struct ThresholdTraits
{
    std::string_view keyword;
    Status level = Status::Origin;
    /// False for a rule that also fires wherever a difference is merely passed on, so the operator says nothing.
    bool blamesOperator = true;
    TranslatableMessage reason; ///< A whole sentence, for the row and the finding.
    TranslatableMessage advice;
};

const ThresholdTraits &getTraits(Threshold rule);

/// One rule, broken on one row.
struct ThresholdViolation
{
    Threshold rule = Threshold::Argument;
    AlignedValueId row;
    std::optional<double> before; ///< The rule's metric on the node's inputs.
    std::optional<double> after; ///< The rule's metric on this row.
};

} // namespace driftscope
