// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

#include <optional>

namespace driftscope {

/// Checks the results of one call against its operands, which it reads once for all results.
class CallCorrespondence
{
public:
    /// The inputs of @p pair must have their estimates before the first check.
    CallCorrespondence(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation,
                       AlignedNodeId pair)
        : m_input(input)
        , m_normalization(normalization)
        , m_estimation(estimation)
        , m_pair(pair)
    {
    }

    /// Whether both sides computed @p row correctly, with one operator and from corresponding arguments.
    bool isVerifiedByRecomputation(AlignedValueId row);
    /// Whether @p row is the result of one operator on operands that agree, which no decomposition can change.
    bool mustCorrespond(AlignedValueId row);

private:
    bool canBeVerified() const;
    bool hasAgreeingOperands() const;

    const DiagnosisInput &m_input;
    const NormalizedRuns &m_normalization;
    const Estimation &m_estimation;
    AlignedNodeId m_pair;
    std::optional<bool> m_canBeVerified;
    std::optional<bool> m_hasAgreeingOperands;
};

} // namespace driftscope
