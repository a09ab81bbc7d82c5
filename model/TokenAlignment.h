// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "base/TranslatableMessage.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace driftscope {

/// How one run divides its tokens among forward passes and batch rows.
struct Batching
{
    std::int64_t passCount = 0;
    std::int64_t sequenceCount = 0; ///< 0 if unknown, as it is without tensors.
    std::int64_t tokenCount = 0; ///< Without padding, if the dump has tensors.
    std::int64_t unmatchedTokenCount = 0; ///< Tokens that the other run does not have.
    bool usesCache = false; ///< A pass continues the sequences of an earlier one.
    bool isPadded = false;
    bool isPacked = false; ///< A batch row holds several sequences.
};

/// One token that both runs processed.
struct AlignedToken
{
    std::int32_t sequence = 0; ///< In the target's order.
    std::int32_t position = 0; ///< In its sequence, without padding.
    std::int64_t id = 0;
    std::int64_t nextId = -1; ///< The token that follows it; -1 if neither dump shows one.
    /// The natural logarithm of the probability that this position's logits give to nextId; NaN without logits.
    double targetLogProbability = std::numeric_limits<double>::quiet_NaN();
    double benchLogProbability = std::numeric_limits<double>::quiet_NaN();
    AlignedNodeId pair; ///< The call that produced the logits, if there are any.

    /// Target minus bench.
    double getLogProbabilityDifference() const { return targetLogProbability - benchLogProbability; }
};

/// Over the tokens that have log-probabilities.
struct LogProbabilitySummary
{
    std::size_t tokenCount = 0;
    double meanAbsoluteDifference = 0;
    double maxAbsoluteDifference = 0;
    std::size_t worstTokenIndex = 0; ///< Into TokenAlignment::tokens.
};

/// The correspondence between two runs that batch the same tokens differently.
struct TokenAlignment
{
    Batching target;
    Batching bench;
    std::vector<AlignedToken> tokens; ///< By sequence, then by position. Empty without tensors.
    TranslatableMessage inconclusiveReason; ///< Why the absence of findings would prove nothing; empty if it would.

    /// Unset if no token has log-probabilities.
    std::optional<LogProbabilitySummary> summarizeLogProbabilities() const;
};

/// One sentence that names the batching of both runs.
TranslatableMessage describeBatching(const TokenAlignment &alignment);
/// One sentence with the mean and the largest difference; empty if no token has log-probabilities.
TranslatableMessage describeLogProbabilities(const TokenAlignment &alignment);

} // namespace driftscope
