// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/CallStructure.h"
#include "compare/operators/BoundArguments.h"

#include <cstdint>
#include <optional>

namespace driftscope {

/// What a difference between two arguments proves, from least to most.
enum class ArgumentSignificance : std::uint8_t {
    None, ///< Another spelling of the same value, or a parameter that cannot change the result.
    Computed, ///< A number read from a tensor, which carries that tensor's error.
    Suspect, ///< A cause only if the result differs too.
    Option, ///< A flag, an axis or a mode of one operator.
    Constant, ///< A real constant of the formula. It changes the result even where noise hides the change.
};

struct PairedArguments
{
    BoundArguments target;
    BoundArguments bench;
};

/// Classifies a row of a paired call whose non-tensor values differ, or that only one side has. Compares by parameter
/// name, with the registry's default for an omitted argument.
/// @p arguments holds the bound arguments of the call from one row to the next.
ArgumentSignificance classifyArgument(const DiagnosisInput &input, AlignedValueId row,
                                      std::optional<PairedArguments> &arguments);

/// A non-tensor argument of the one-sided call @p pair that differs from the value shared by its preceding siblings.
AlignedValueId findSiblingOutlier(const Alignment &alignment, const Table<AlignedNodeId, CallRelations> &relations,
                                  AlignedNodeId pair);

} // namespace driftscope
