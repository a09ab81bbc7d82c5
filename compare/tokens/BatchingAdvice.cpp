// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/BatchingAdvice.h"

#include "compare/operators/OperatorRegistry.h"
#include "model/TokenAlignment.h"

namespace driftscope {

void addBatchingAdvice(const Alignment &alignment, std::span<Finding> findings)
{
    if (!alignment.tokens)
        return;
    for (Finding &finding : findings) {
        if (!finding.pair || !finding.row || finding.localFault)
            continue;
        const TokenScope scope = alignment.rows[finding.row].tokenScope;
        const OperatorClass category
            = resolveOperator(alignment.getPrimaryDump(finding.pair), alignment.getPrimaryNodeId(finding.pair))
                  .getCategory();
        if (finding.kind == FindingKind::BackwardOnly && category == OperatorClass::Loss) {
            finding.advice
                = TranslatableMessage::tr("Check how the loss is normalized. Divide each micro-batch's sum by "
                                          "the number of labels in the whole batch.");
        } else if (finding.kind == FindingKind::WrongResult && scope == TokenScope::CommonTokensWithContext) {
            finding.advice = TranslatableMessage::tr(
                "Check which tokens each token can read: the mask, its alignment with a cache, and the boundaries of "
                "packed sequences. These depend on the batching, so they were not compared.");
        } else if (finding.kind == FindingKind::ChangedBetween && scope == TokenScope::CommonTokensWithContext) {
            finding.advice = TranslatableMessage::tr(
                "This tensor holds cached tokens. Check where earlier passes write to the cache, and which slots this "
                "pass reads.");
        }
        if (alignment.tokens->tokens.empty() && scope != TokenScope::Whole) {
            finding.evidence.push_back(TranslatableMessage::tr(
                "The statistics of all passes were combined, so the error may arise in an earlier pass of this call."));
        }
    }
}

} // namespace driftscope
