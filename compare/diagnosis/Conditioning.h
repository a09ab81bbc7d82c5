// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Normalization.h"

#include <vector>

namespace driftscope {

/// The magnitudes of a floating-point tensor, without mask fill.
struct Magnitude
{
    double rootMeanSquare = 0;
    double peak = 0; ///< The largest absolute value.
    double minimum = 0;
    double mean = 0;
    double count = 1;
    double lastDimension = 1;
    double firstDimension = 1;
    std::size_t rank = 0;
    bool isWeight = false;

    double getNorm() const;
    /// The number of elements of the size of the peak that would have the same norm.
    double getEffectiveCount() const;
};

/// The bench's magnitudes, unless it has none.
Magnitude computeMagnitude(const DiagnosisInput &input, AlignedValueId row);

/// The floating-point tensors of one call.
struct CallMagnitudes
{
    /// The inputs that have one element count.
    struct InputGroup
    {
        double count = 0;
        double minRootMeanSquare = 0; ///< Among those above 0; infinite if there is none.
        bool hasOnlyWeights = false;
    };

    OperatorTraits traits;
    std::vector<Magnitude> inputs; ///< Of the forward call, parameters included.
    std::vector<Magnitude> outputs; ///< Of the forward call. Only a gradient needs them.
    std::vector<Magnitude> gradients; ///< Arriving at a backward call.
    double maxInputRootMeanSquare = 0;
    std::vector<InputGroup> inputGroups; ///< Ascending by count. Only a gradient needs them.
};

/// How a call turns the relative error of its operands into that of one result. It depends on magnitudes alone, never
/// on another call's estimate.
struct Conditioning
{
    double cancellation = 1; ///< The size of the terms over the size of their sum.
    double sensitivity = 1; ///< The amplification by the operator's derivative.
    double termCount = 1; ///< The length of the reduction.
    bool isReduced = false; ///< See NoisePass::Reduced.
};

/// Reads the magnitudes of a call once for all its results, of which a _foreach_ call has thousands.
class CallConditioner
{
public:
    CallConditioner(const DiagnosisInput &input, const NormalizedRuns &normalization)
        : m_input(input)
        , m_normalization(normalization)
    {
    }

    /// @p row is a floating-point result.
    Conditioning computeConditioning(AlignedValueId row);

private:
    void readCall(AlignedNodeId pair);

    const DiagnosisInput &m_input;
    const NormalizedRuns &m_normalization;
    AlignedNodeId m_pair;
    CallMagnitudes m_call;
};

} // namespace driftscope
