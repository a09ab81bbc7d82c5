// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <span>

namespace driftscope {

/// One finding of one dump pair, and what the other dump pairs say about it.
struct CausalGraphNode
{
    Finding finding; ///< May be reworded, or moved to a repeat that nothing explains.
    FindingSummary trace;
    std::size_t dumpPairIndex = 0;
    std::optional<std::size_t> index; ///< Into DumpPairSummary::findings; unset if only several ranks show it.
    std::optional<std::size_t> cause; ///< The entry that it inherits from.
    bool isRounding = false; ///< It inherits nothing worse than rounding.
    /// The kind that a comparison with the bench gave it, before it became a mismatch between replicas.
    std::optional<FindingKind> kindAgainstBench;

    FindingKind getOriginalKind() const { return kindAgainstBench.value_or(finding.kind); }
    bool isExplained() const { return cause || isRounding; }
};

/// Every finding of a run while causes are told from consequences.
class CausalGraph
{
public:
    explicit CausalGraph(const ComparisonReport &result);

    const ComparisonReport &result() const { return m_result; }
    const DumpPairSummary &summary(std::size_t dumpPairIndex) const { return m_result.dumpPairs[dumpPairIndex]; }
    std::size_t size() const { return m_entries.size(); }
    CausalGraphNode &operator[](std::size_t entry) { return m_entries[entry]; }
    const CausalGraphNode &operator[](std::size_t entry) const { return m_entries[entry]; }
    const std::vector<std::size_t> &getEntries(std::size_t dumpPairIndex) const { return m_entriesOf[dumpPairIndex]; }

    std::size_t add(std::size_t dumpPairIndex, Finding finding);
    /// Does nothing, and returns false, if @p cause itself goes back to @p entry.
    bool inherit(std::size_t entry, std::size_t cause);
    /// The end of the chain of causes: unexplained, or explained by rounding.
    std::size_t findRoot(std::size_t entry) const;
    /// The finding that best accounts for error in @p dump pair at @p pair, or at its end if that is none.
    std::optional<std::size_t> causeBefore(std::size_t dumpPairIndex, AlignedNodeId pair, bool needsNonFinite) const;
    /// The same for the ends of several dump pairs.
    std::optional<std::size_t> causeAmong(std::span<const std::size_t> dumpPairs, bool needsNonFinite) const;

private:
    bool isLikelierCause(std::size_t entry, std::optional<std::size_t> other, bool needsNonFinite) const;

    const ComparisonReport &m_result;
    std::vector<CausalGraphNode> m_entries;
    std::vector<std::vector<std::size_t>> m_entriesOf;
};

/// "step 1, rank 0", or as much of it as the dump's directories give.
TranslatableMessage describeLocation(const Finding &finding);

} // namespace driftscope
