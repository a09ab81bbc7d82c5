// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

namespace driftscope {

/// Whether the forward call @p pair and those after it have a persistently higher error than the calls before it.
bool startsLevelShift(const DiagnosisInput &input, const Estimation &estimation, AlignedNodeId pair);

/// Whether the anomalous input @p row changes the result of its call.
bool affectsResult(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation,
                   AlignedValueId row);

/// Whether the differing argument of @p pair must have changed the result, even if noise hides the change.
bool isArgumentConclusive(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedNodeId pair);

/// Whether every floating-point output of some module around @p pair was compared.
bool isInsideComparedModule(const Alignment &alignment, const NormalizedRuns &normalization, AlignedNodeId pair);

/// Whether the one-sided row @p oneSidedRow has the statistics that the other side has in @p pairedRow.
bool restoresOtherSide(const DiagnosisInput &input, const Estimation &estimation, AlignedValueId oneSidedRow,
                       AlignedValueId pairedRow);

} // namespace driftscope
