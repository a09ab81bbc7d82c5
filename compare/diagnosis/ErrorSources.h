// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

#include <algorithm>

namespace driftscope {

/// What the values that a row is computed from pass on to it.
struct ErrorSources
{
    double error = 0;
    double minGain = 0;
    double maxGain = 0;
    double sensitivity = 1;
    double allowance = 0;
    AlignedNodeId oneSidedCall;
    AlignedValueId outlierArgument;

    void includeError(double otherError, double gain)
    {
        error = std::max(error, otherError);
        minGain = std::min(minGain, gain);
        maxGain = std::max(maxGain, gain);
    }

    void includeOneSidedCalls(const ValueEstimate &source)
    {
        sensitivity = std::max<double>(sensitivity, source.sensitivity);
        oneSidedCall = oneSidedCall ? oneSidedCall : source.oneSidedCall;
        outlierArgument = outlierArgument ? outlierArgument : source.outlierArgument;
    }
};

/// The errors of the values that the data flow names as the producers of @p row.
ErrorSources collectProducers(const DiagnosisInput &input, const Estimation &estimation, AlignedValueId row);

/// The errors of the inputs of the call @p pair and, for a backward call, of its forward call's values.
ErrorSources collectOperands(const DiagnosisInput &input, const NormalizedRuns &normalization,
                             const Estimation &estimation, AlignedNodeId pair);

/// The rows that hold the inputs of @p pair. A parameter's gradient takes those of its module's backward call.
IdRange<AlignedValueId> getArgumentRows(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                        AlignedNodeId pair);

/// The rows of the forward call of @p pair; empty if it has none.
IdRange<AlignedValueId> getForwardRows(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                       AlignedNodeId pair);

} // namespace driftscope
