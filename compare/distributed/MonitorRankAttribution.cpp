// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/MonitorRankAttribution.h"

#include "compare/timeseries/Anomalies.h"

#include <algorithm>

namespace driftscope {

void attributeToEarlierRanks(CausalGraph &causalGraph, std::span<const std::size_t> dumpPairs)
{
    std::vector<std::size_t> entries;
    for (const std::size_t dumpPairIndex : dumpPairs)
        entries.insert(entries.end(), causalGraph.getEntries(dumpPairIndex).begin(),
                       causalGraph.getEntries(dumpPairIndex).end());
    // Within a step, a monitor's findings are the more important the earlier they come.
    const auto getTime = [&](std::size_t entry) {
        const Finding &finding = causalGraph[entry].finding;
        return std::pair(finding.step.value_or(0), std::floor(finding.importance) - finding.importance);
    };
    std::ranges::stable_sort(entries, {}, getTime);

    std::vector<std::size_t> causes;
    for (const std::size_t entry : entries) {
        const CausalGraphNode &own = causalGraph[entry];
        const bool isNonFinite = own.finding.kind == FindingKind::Overflow;
        const bool canRecover = causalGraph.summary(own.dumpPairIndex).dumpPair.bench.empty() && !isNonFinite;
        const auto cause = std::ranges::find_if(causes, [&](std::size_t other) {
            return causalGraph[other].dumpPairIndex != own.dumpPairIndex && getTime(other) < getTime(entry)
                && (!isNonFinite || causalGraph[other].finding.kind == FindingKind::Overflow)
                && (!canRecover || getTime(entry).first - getTime(other).first <= trends::episodeLength);
        });
        if (cause == causes.end())
            causes.push_back(entry);
        else
            causalGraph.inherit(entry, *cause);
    }
}

} // namespace driftscope
