// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/CallCheck.h"
#include "compare/reference/driver/PeerDumps.h"

#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace driftscope::reference {

/// Checks reducing collectives against the inputs that every rank of the group recorded. Thread-safe.
class CollectiveChecker
{
public:
    CollectiveChecker(const Dump &dump, PeerDumps peers);

    /// Throws SkippedCallError, Error or CancelledError.
    CallCheck checkCollective(NodeId node, const CheckContext &context) const;

private:
    /// The operator and the ranks of the group, which are empty for the default group.
    using CallKey = std::pair<std::string_view, Sizes>;

    struct RankCalls
    {
        DumpPtr owner; ///< Null for the own rank.
        const Dump *dump = nullptr;
        std::map<CallKey, std::vector<NodeId>> calls; ///< In execution order, which all ranks of a group share.
    };

    static CallKey getCallKey(const Dump &dump, const BoundArguments &arguments);
    const RankCalls &loadRank(int rank) const;

    const Dump &m_dump;
    int m_rank;
    PeerDumps m_peers;
    mutable std::mutex m_mutex;
    mutable std::map<int, RankCalls> m_ranks;
};

} // namespace driftscope::reference
