// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/ComparisonReport.h"

#include <algorithm>

namespace driftscope {

std::vector<CallRef> ComparisonReport::findPeers(std::size_t dumpPairIndex, AlignedNodeId pair) const
{
    const auto isOwn
        = [&](CallRef location) { return location.dumpPairIndex == dumpPairIndex && call(location).pair == pair; };
    std::vector<CallRef> peers;
    for (const CommunicationLink &link : links) {
        const auto own = std::ranges::find_if(link, isOwn);
        if (own == link.end())
            continue;
        const CommunicationCall &self = call(*own);
        const bool talksToRootOnly
            = (self.exchange == Exchange::FromRoot || self.exchange == Exchange::ToRoot) && self.peer != self.rank;
        for (const CallRef location : link) {
            if (location != *own && (!talksToRootOnly || !self.peer || call(location).rank == self.peer))
                peers.push_back(location);
        }
    }
    return peers;
}

} // namespace driftscope
