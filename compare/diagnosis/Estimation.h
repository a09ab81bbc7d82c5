// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Normalization.h"

#include <cstdint>

namespace driftscope {

/// What a row's error is evaluated by.
enum class EstimateSource : std::uint8_t {
    None, ///< The row is not evaluated: it was not compared, or it is evaluated where it is used.
    Producer, ///< It is an earlier value, with the same error.
    Recomputation, ///< The call is correct on both sides, so the error is inherited.
    WeightRange,
    Profile,
};

/// The errors of one row. Only observed errors pass from one call to the next, so thresholds do not compound.
struct ValueEstimate
{
    /// The observed error that later calls take as their input's. For a row that was not compared, that of its sources.
    float carriedError = 0;
    float carriedGain = 0;
    /// The error scale of a fault-free call: the inputs' or recent calls' error plus rounding, times the conditioning.
    float reference = 0;
    float allowance = 0; ///< Added for branch flips, external inputs and the baseline run.
    float threshold = 0; ///< The largest error of a fault-free call.
    float gainStep = 0; ///< The part of the gain that the inputs' gains do not explain.
    float gainReference = 0;
    /// The larger of error / threshold and gainStep / its threshold. Above 1 is an anomaly.
    float excess = 0;
    float cancellation = 1;
    float sensitivity = 1; ///< For a row that was not compared: the largest of the calls since the last compared one.
    AlignedNodeId oneSidedCall; ///< The last one-sided call between the last compared values and this row.
    AlignedValueId outlierArgument; ///< A sibling outlier among the arguments of those calls.
    NoiseKey key;
    EstimateSource source = EstimateSource::None;
    bool hasExactProducer = false; ///< One side passes a compared value on unchanged.
    bool isExcluded = false; ///< An unreliable row beyond its threshold.
    bool isProvisional = false; ///< Beyond its threshold at an intermediate call, so its error is not passed on.
};

struct CallEstimate
{
    float inputError = 0;
    float ambientError = 0; ///< The upper quartile of the errors of the preceding calls, plus the working roundoff.
    float outputError = unknownError; ///< The largest among the compared outputs, over their cancellation.
    bool mayBeOtherExpert = false; ///< After other routing, the two calls can belong to different experts.
    AlignedNodeId routingCall; ///< The index selection that may have routed other tokens to this call.
};

struct Estimation
{
    Table<AlignedValueId, ValueEstimate> values;
    Table<AlignedNodeId, CallEstimate> calls;
};

/// Stage 2: estimates for each row the largest error that a fault-free run can have there.
Estimation estimateErrors(const DiagnosisInput &input, const NormalizedRuns &normalization);

} // namespace driftscope
