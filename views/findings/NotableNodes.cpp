// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/findings/NotableNodes.h"

#include "model/Outcome.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

std::vector<NotableNode> findNotableNodes(const Comparison &comparison)
{
    const Evaluation &evaluation = *comparison.evaluation;
    std::vector<NotableNode> nodes;
    if (evaluation.headlinePair)
        nodes.push_back({evaluation.headlinePair, TranslatableMessage::tr("Named in the verdict")});

    const std::vector<Outcome> &outcomes = getOutcomes(evaluation.outcomes).outcomes;
    if (!outcomes.empty() && outcomes.front().pair && outcomes.front().kind <= OutcomeKind::Output) {
        const Outcome &outcome = outcomes.front();
        nodes.push_back({outcome.pair,
                         std::isnan(outcome.relativeError) ? describe(outcome.kind)
                                                           : TranslatableMessage::tr("%1: error %2")
                                                                 .arg(describe(outcome.kind))
                                                                 .arg(formatPercentage(outcome.relativeError))});
    }

    AlignedNodeId largest;
    float largestError = 0;
    for (const AlignedNodeId pair : evaluation.pairs.ids()) {
        if (const float error = evaluation.pairs[pair].error; error > largestError && std::isfinite(error)) {
            largest = pair;
            largestError = error;
        }
    }
    if (largest)
        nodes.push_back({largest, TranslatableMessage::tr("Largest error: %1").arg(formatPercentage(largestError))});
    return nodes;
}

AlignedNodeId findInitialSelection(const Comparison &comparison)
{
    if (const std::vector<NotableNode> notable = findNotableNodes(comparison); !notable.empty())
        return notable.front().pair;
    const Alignment &alignment = *comparison.alignment;
    const std::vector<AlignedNodeId> &order = alignment.tree.topDown();
    const auto withValues
        = std::ranges::find_if(order, [&](AlignedNodeId pair) { return !alignment.pairs[pair].rows.empty(); });
    return withValues != order.end() ? *withValues : order.empty() ? AlignedNodeId() : order.front();
}

} // namespace driftscope
