// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/CausalGraph.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

CausalGraph::CausalGraph(const ComparisonReport &result)
    : m_result(result)
    , m_entriesOf(result.dumpPairs.size())
{
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < result.dumpPairs.size(); ++dumpPairIndex) {
        const DumpPairSummary &own = summary(dumpPairIndex);
        for (std::size_t index = 0; index < own.findings.size(); ++index) {
            CausalGraphNode &entry = m_entries[add(dumpPairIndex, own.findings[index])];
            entry.index = index;
            if (index < own.trace.findings.size())
                entry.trace = own.trace.findings[index];
        }
    }
}

std::size_t CausalGraph::add(std::size_t dumpPairIndex, Finding finding)
{
    m_entriesOf[dumpPairIndex].push_back(m_entries.size());
    m_entries.push_back({std::move(finding), {}, dumpPairIndex, {}, {}, false});
    return m_entries.size() - 1;
}

bool CausalGraph::inherit(std::size_t entry, std::size_t cause)
{
    if (findRoot(cause) == entry)
        return false;
    m_entries[entry].cause = cause;
    return true;
}

std::size_t CausalGraph::findRoot(std::size_t entry) const
{
    while (m_entries[entry].cause)
        entry = *m_entries[entry].cause;
    return entry;
}

bool CausalGraph::isLikelierCause(std::size_t entry, std::optional<std::size_t> other, bool needsNonFinite) const
{
    const auto weigh = [&](std::size_t index) {
        const Finding &finding = m_entries[index].finding;
        const bool isNonFinite = finding.kind == FindingKind::Overflow || std::isinf(finding.error);
        return std::tuple(!m_entries[findRoot(index)].isRounding, needsNonFinite && isNonFinite, finding.importance);
    };
    return !other || weigh(entry) > weigh(*other);
}

std::optional<std::size_t> CausalGraph::causeBefore(std::size_t dumpPairIndex, AlignedNodeId pair,
                                                    bool needsNonFinite) const
{
    std::optional<std::size_t> best;
    for (const std::size_t entry : m_entriesOf[dumpPairIndex]) {
        if (m_entries[entry].finding.pair <= pair && isLikelierCause(entry, best, needsNonFinite))
            best = entry;
    }
    return best;
}

std::optional<std::size_t> CausalGraph::causeAmong(std::span<const std::size_t> dumpPairs, bool needsNonFinite) const
{
    std::optional<std::size_t> best;
    for (const std::size_t dumpPairIndex : dumpPairs) {
        const auto entry = causeBefore(dumpPairIndex, {}, needsNonFinite);
        if (entry && !m_entries[findRoot(*entry)].isRounding && isLikelierCause(*entry, best, needsNonFinite))
            best = entry;
    }
    return best;
}

TranslatableMessage describeLocation(const Finding &finding)
{
    if (finding.step && finding.rank)
        return TranslatableMessage::tr("step %1, rank %2").arg(*finding.step).arg(*finding.rank);
    return finding.step ? TranslatableMessage::tr("step %1").arg(*finding.step)
                        : TranslatableMessage::tr("rank %1").arg(finding.rank.value_or(0));
}

} // namespace driftscope
