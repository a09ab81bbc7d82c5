// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

namespace driftscope {

/// Tracks the fault-free errors that are not proportional to the inputs' errors: flipped branches, other expert routing
/// and the errors of the baseline run. Calls must be passed in execution order.
class Allowances
{
public:
    Allowances(const DiagnosisInput &input, const NormalizedRuns &normalization);

    /// Returns the index selection that may have routed other tokens to @p pair, if any.
    AlignedNodeId enterCall(AlignedNodeId pair);
    /// Records the branches that @p pair can flip. @p inputError includes rounding.
    void recordBranches(AlignedNodeId pair, double inputError);

    /// The allowance for a row of the current call. @p hasProducer is false for an input that unrecorded calls made.
    double getAllowance(AlignedValueId row, bool hasProducer) const;
    /// Whether the current call can be paired with that of another expert.
    bool mayBeOtherExpert() const { return m_mayBeOtherExpert; }

private:
    struct Routing
    {
        AlignedNodeId call;
        bool hasFlipped = false;
        /// An expert received tokens in one run only, so the calls of different experts can be paired.
        bool hasShiftedExperts = false;
    };

    void readBaselineErrors(const Comparison &baseline);
    AlignedNodeId findRoutingScope(AlignedNodeId forward) const;
    void recordRouting(AlignedNodeId pair, double inputError);

    const DiagnosisInput &m_input;
    const NormalizedRuns &m_normalization;
    const NoiseConstants &m_constants;
    Table<ValueId, float> m_baselineErrors; ///< By the bench's value.
    Table<AlignedNodeId, Routing> m_routings; ///< By enclosing module; empty until the first index selection.
    Table<AlignedNodeId, float> m_gateErrors; ///< By forward call: the gradient's error if gates flip.
    double m_maxGateError = 0; ///< Of the gates that can flip.
    double m_maxLikelyGateError = 0;
    double m_routingAllowance = 0; ///< For the current call.
    bool m_hasRoutingFlips = false;
    bool m_mayBeOtherExpert = false;
};

} // namespace driftscope
