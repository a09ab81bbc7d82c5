// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/PeerRanks.h"

#include "importers/DumpImporter.h"

#include <map>
#include <memory>

namespace driftscope {
namespace {

/// Every rank reads every other rank's inputs, so the cost grows with the square of this count.
constexpr std::size_t maxPeerCount = 64;

PeerDumps findSidePeers(const std::vector<DumpPair> &dumpPairs, const DumpPair &own,
                        std::vector<DumpSource> DumpPair::*side, const TaskContext &task)
{
    if ((own.*side).size() != 1 || (own.*side).front().tensorDirectory.empty())
        return {};
    std::map<int, DumpSource> sources;
    for (const DumpPair &dumpPair : dumpPairs) {
        for (const DumpSource &source : dumpPair.*side) {
            if (source.step == (own.*side).front().step)
                sources.emplace(source.rank.value_or(0), source);
        }
        if (sources.size() > maxPeerCount)
            return {};
    }
    PeerDumps peers;
    for (const auto &[rank, source] : sources)
        peers.ranks.push_back(rank);
    peers.load = [sources = std::move(sources), &task](int rank) {
        return std::make_shared<const Dump>(importDump(sources.at(rank), {task.stop, {}}));
    };
    return peers;
}

} // namespace

RecomputationPeers findPeerDumps(const std::vector<DumpPair> &dumpPairs, std::size_t dumpPairIndex,
                                 const TaskContext &task)
{
    const DumpPair &own = dumpPairs[dumpPairIndex];
    return {findSidePeers(dumpPairs, own, &DumpPair::target, task),
            findSidePeers(dumpPairs, own, &DumpPair::bench, task)};
}

} // namespace driftscope
