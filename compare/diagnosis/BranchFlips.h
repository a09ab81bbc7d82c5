// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"
#include "compare/inspect/IndexSetComparison.h"

#include <optional>

namespace driftscope {

/// Compares the indices in @p row as sets, against the scores that its call selected them by. Unset without tensors.
std::optional<IndexSetDifference> compareIndexSetsAt(const RuleInput &ruleInput, AlignedValueId row);

/// What rounding errors in the operands of a call can do to its discrete results.
struct OperandFlips
{
    double flipError = 0; ///< See computeFlipError().
    double operandCount = 0; ///< The largest element count among the continuous operands that may differ.
    bool hasPossiblyFlippedInput = false; ///< A discrete input can hold elements that rounding has flipped.
};

OperandFlips estimateOperandFlips(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                  const Estimation &estimation, AlignedNodeId pair);

/// Whether the error of a call's operands explains the differing elements of its discrete output @p row.
bool isExplainedByFlips(const DiagnosisInput &input, const NormalizedRuns &normalization, const OperandFlips &flips,
                        AlignedValueId row);

/// The relative error of @p count results of a discontinuous function whose operands have the relative error @p error.
double computeFlipError(double error, double count, const NoiseConstants &constants);

/// Whether the discrete input @p row was cast from a continuous value that differs.
bool isCastFromNoisyValue(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedValueId row);

} // namespace driftscope
