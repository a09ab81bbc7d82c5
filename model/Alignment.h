// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

struct RunPasses;
struct TokenAlignment;

/// Why two nodes were paired. Never because of what they computed.
enum class PairReason : std::uint8_t {
    Unpaired,
    SameName, ///< The same module path, or the same operator at the same place in its parent.
    Equivalent, ///< Another framework's or another spelling's name for the same operator.
    Structure, ///< Renamed, but alike in place, class and shapes.
    Parameters, ///< Renamed, but holding the same weights.
    Forward, ///< Backward or gradient nodes of paired forward calls.
    Recomputed, ///< A repeat of a paired call, so its partner appears in a second pair.
    Fused, ///< One projection against its parts, so the fused node appears in several pairs.
    /// A fused operator and the last call of its unfused form. The other calls of that form are unpaired with this
    /// reason.
    Decomposed,
    Mapping,
    Manual,
};

/// The untranslated word in reports: "same name".
std::string_view getKeyword(PairReason reason);
TranslatableMessage describe(PairReason reason);

/// One line of the aligned tree: a node and its partner, or a node that has none.
struct AlignedNode
{
    NodeId target;
    NodeId bench;
    IdRange<AlignedValueId> rows;
    float confidence = 0; ///< 0 to 1.
    PairReason reason = PairReason::Unpaired;

    bool isPaired() const { return target && bench; }
};

/// What a row compares when the runs batch their tokens differently.
enum class TokenScope : std::uint8_t {
    Whole,
    CommonTokens, ///< The tokens that both calls processed.
    /// As CommonTokens, for a result that also depends on values that were not compared, such as an attention mask.
    CommonTokensWithContext,
    Incomparable, ///< The value depends on the batching.
};

/// One line of the report: a value and its partner, or a value that has none.
struct AlignedValue
{
    ValueId target;
    ValueId bench;
    AlignedNodeId pair;
    bool isReshaped = false; ///< The shapes differ only by size-1 or merged dimensions, so elements correspond.
    /// One-sided only in form: a part that another row compares within its whole, or the bench repeating a value.
    bool isCovered = false;
    TokenScope tokenScope = TokenScope::Whole;

    bool isPaired() const { return target && bench; }
};

/// Which node and value of one run corresponds to which of the other.
struct Alignment
{
    /// Never null. These may be copies of the imported dumps with derived values added; ids stay valid.
    DumpPtr target;
    DumpPtr bench; ///< An empty dump when a single run is shown.

    /// In the target's execution order, with bench-only nodes where they ran. Every node of both dumps is in one.
    Table<AlignedNodeId, AlignedNode> pairs;
    Table<AlignedValueId, AlignedValue> rows; ///< Pair by pair, and within a pair by Role.
    Tree<AlignedNodeId> tree;
    Table<NodeId, AlignedNodeId> pairOfTarget;
    Table<NodeId, AlignedNodeId> pairOfBench; ///< The first, where a node is in several.
    Diagnostics diagnostics;
    std::shared_ptr<const TokenAlignment> tokens; ///< Null unless the runs batch their tokens differently.
    std::shared_ptr<const RunPasses> passes; ///< Of `target` and `bench`; null if unknown. It is not stored.

    bool isSingleRun() const { return bench->sources.empty(); }
    /// The evidence that both sides have.
    DumpMode mode() const { return isSingleRun() ? target->mode : std::min(target->mode, bench->mode); }

    /// The side that names a pair or row: the target, unless only the bench has it.
    const Dump &getPrimaryDump(AlignedNodeId pair) const { return pairs[pair].target ? *target : *bench; }
    NodeId getPrimaryNodeId(AlignedNodeId pair) const
    {
        return pairs[pair].target ? pairs[pair].target : pairs[pair].bench;
    }
    const Node &getPrimaryNode(AlignedNodeId pair) const { return getPrimaryDump(pair).nodes[getPrimaryNodeId(pair)]; }
    const Dump &getPrimaryDump(AlignedValueId row) const { return rows[row].target ? *target : *bench; }
    ValueId getPrimaryValueId(AlignedValueId row) const
    {
        return rows[row].target ? rows[row].target : rows[row].bench;
    }
    const Value &getPrimaryValue(AlignedValueId row) const
    {
        return getPrimaryDump(row).values[getPrimaryValueId(row)];
    }
};

} // namespace driftscope
