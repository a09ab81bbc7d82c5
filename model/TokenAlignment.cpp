// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/TokenAlignment.h"

#include <cmath>
#include <utility>

namespace driftscope {
namespace {

TranslatableMessage describePasses(const Batching &batching)
{
    TranslatableMessage passes = TranslatableMessage::tr("one pass");
    if (batching.passCount > 1) {
        passes = (batching.usesCache ? TranslatableMessage::tr("%1 passes with a cache")
                                     : TranslatableMessage::tr("%1 passes"))
                     .arg(batching.passCount);
    }
    if (batching.isPacked)
        return TranslatableMessage::tr("%1, packed").arg(std::move(passes));
    return batching.isPadded ? TranslatableMessage::tr("%1, padded").arg(std::move(passes)) : passes;
}

} // namespace

std::optional<LogProbabilitySummary> TokenAlignment::summarizeLogProbabilities() const
{
    LogProbabilitySummary summary;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const double difference = std::abs(tokens[index].getLogProbabilityDifference());
        if (std::isnan(difference))
            continue;
        if (++summary.tokenCount == 1 || difference > summary.maxAbsoluteDifference) {
            summary.maxAbsoluteDifference = difference;
            summary.worstTokenIndex = index;
        }
        summary.meanAbsoluteDifference += difference;
    }
    if (summary.tokenCount == 0)
        return std::nullopt;
    summary.meanAbsoluteDifference /= static_cast<double>(summary.tokenCount);
    return summary;
}

TranslatableMessage describeBatching(const TokenAlignment &alignment)
{
    return TranslatableMessage::tr("The runs batch their tokens differently (target: %1; bench: %2).")
        .arg(describePasses(alignment.target))
        .arg(describePasses(alignment.bench));
}

TranslatableMessage describeLogProbabilities(const TokenAlignment &alignment)
{
    const std::optional<LogProbabilitySummary> summary = alignment.summarizeLogProbabilities();
    if (!summary)
        return {};
    if (summary->maxAbsoluteDifference == 0)
        return TranslatableMessage::tr("The log-probabilities of the next tokens are identical.");
    const AlignedToken &worst = alignment.tokens[summary->worstTokenIndex];
    return TranslatableMessage::tr("The log-probabilities of the next tokens differ by %1 on average, and by up to %2 "
                                   "at position %3 of sequence %4.")
        .arg(summary->meanAbsoluteDifference)
        .arg(summary->maxAbsoluteDifference)
        .arg(worst.position)
        .arg(worst.sequence);
}

} // namespace driftscope
