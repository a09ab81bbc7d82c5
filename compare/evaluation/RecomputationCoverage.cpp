// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/evaluation/RecomputationCoverage.h"

#include "model/Recomputation.h"

#include <array>
#include <map>
#include <string>
#include <utility>

namespace driftscope {

void countRecomputedCalls(const RuleInput &ruleInput, Coverage &coverage)
{
    if (ruleInput.recomputation == nullptr)
        return;
    constexpr std::array directionSuffixes = {".forward", ".backward", ".parameters_grad"};
    const Dump &dump = *ruleInput.alignment.target;
    const Table<NodeId, RecomputedNode> &results = ruleInput.recomputation->target.nodes;
    std::map<std::pair<std::string, RecomputationState>, std::size_t> skippedCounts;
    for (const NodeId id : results.ids()) {
        const RecomputationState state = results[id].getKernelState();
        const Node &node = dump.nodes[id];
        if (state == RecomputationState::NotApplicable)
            continue;
        coverage.apiCalls += node.kind == NodeKind::Api ? 1 : 0;
        if (state == RecomputationState::Recomputed) {
            ++coverage.recomputedNodes;
            coverage.recomputedApiCalls += node.kind == NodeKind::Api ? 1 : 0;
            continue;
        }
        std::string name(dump.strings[node.prefix]);
        name.append(".")
            .append(dump.strings[node.operation])
            .append(directionSuffixes.at(std::to_underlying(node.direction)));
        ++skippedCounts[{std::move(name), state}];
    }
    for (const auto &[key, count] : skippedCounts)
        coverage.skippedOperators.push_back({key.first, key.second, count});
}

} // namespace driftscope
