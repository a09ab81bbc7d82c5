// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/FindingInsertion.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace driftscope {

void insertFinding(EvaluationBuilder &builder, Finding finding, const std::function<bool(const Finding &)> &isSymptom)
{
    Evaluation &evaluation = builder.evaluation();
    finding.importance = std::min(finding.error, 1.0);
    std::erase_if(evaluation.findings, [&](const Finding &other) {
        if (!isSymptom || !isSymptom(other))
            return false;
        finding.importance = std::max(finding.importance, other.importance);
        finding.inheritedCount += other.inheritedCount;
        return true;
    });
    evaluation.pairs[finding.pair].status = Status::Origin;
    if (finding.row)
        builder.flag(finding.row, Status::Origin, finding.summary);
    const auto position = std::ranges::find_if(
        evaluation.findings, [&](const Finding &other) { return other.importance <= finding.importance; });
    evaluation.findings.insert(position, std::move(finding));
}

} // namespace driftscope
