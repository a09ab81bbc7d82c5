// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Suppression.h"

#include "model/ComparisonReport.h"

#include <cmath>
#include <optional>

namespace driftscope {

double findMaxError(const Finding &finding, const ComparisonReport *report)
{
    double maxError = std::fmax(finding.error, 0);
    if (!report)
        return maxError;
    for (const DumpPairSummary &summary : report->dumpPairs) {
        for (const Finding &other : summary.findings)
            maxError = other.key == finding.key ? std::fmax(maxError, other.error) : maxError;
    }
    return maxError;
}

void applySuppressions(const Suppressions &suppressions, Finding &finding)
{
    // The error of a bit-identical result varies between runs by float32 rounding.
    constexpr double minLimit = 1e-6;
    const auto found = suppressions.find(finding.key);
    finding.acceptedError = found == suppressions.end() ? std::nullopt : std::optional(found->second);
    finding.isSuppressed
        = finding.acceptedError && !(finding.error > maxSuppressedErrorGrowth * *finding.acceptedError + minLimit);
}

} // namespace driftscope
