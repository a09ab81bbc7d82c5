// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"
#include "compare/operators/BoundArguments.h"
#include "model/Mapping.h"

namespace driftscope::pairing {

/// A value and its partner; either may be none.
using ValuePair = PerSide<ValueId>;

/// Pairs the values of two paired nodes: by parameter name, by role and slot, and where those differ by role, shape and
/// content. The content of what a node produced is never looked at. One instance serves many nodes without allocating.
class ValueMatcher
{
public:
    ValueMatcher(const Dump &target, const Dump &bench);

    /// Every value of both nodes once, in the order of roles. @p rules are applied first. Valid until the next call.
    std::span<const ValuePair> match(const NodePair &nodes, std::span<const SlotRule> rules);
    /// Whether the unpaired @p value of the last match() equals the other call's argument, which is omitted and has a
    /// default, or is written in another form.
    bool isRedundant(Side side, ValueId value) const;

private:
    enum class Availability : std::uint8_t {
        Free,
        Reserved, ///< The other call has a parameter of this name, so the value pairs with no other.
        Redundant, ///< Reserved, and equal to the other call's argument.
    };

    std::size_t getIndex(Side side, ValueId value) const { return value.index() - m_values[side].first; }
    bool isFree(Side side, std::size_t index) const
    {
        return !m_partners[side][index] && m_availability[side][index] == Availability::Free;
    }
    bool haveSameSpelling(const NodePair &nodes) const;
    const Value &getValueAt(Side side, std::size_t index) const { return m_dumps[side]->values[m_values[side][index]]; }
    std::string_view getSlotAt(Side side, std::size_t index) const;
    bool haveSameSlot(std::size_t target, std::size_t bench) const;
    bool areAlike(std::size_t target, std::size_t bench) const;
    bool mayBeReordered(const NodePair &nodes);
    bool haveOtherSignatures(const NodePair &nodes) const;
    bool linesUp(const NodePair &nodes);

    void take(std::size_t target, std::size_t bench);
    void sortBySlot(Side side);
    /// The first value with this role and slot, or the value count. sortBySlot() must precede it.
    std::size_t findSlot(Side side, ValueRole role, std::string_view slot) const;
    void applyRules(std::span<const SlotRule> rules);
    template<typename Predicate>
    void pairSameSlots(Predicate accepts);
    template<typename Score>
    void pairBest(Score computeScore);
    void pairByName(const NodePair &nodes);
    void pairArgument(const PerSide<const Argument *> &arguments, bool isSameOperator);
    void pairMovedArgument();
    void listPairs();

    PerSide<const Dump *> m_dumps;
    PerSide<IdRange<ValueId>> m_values;
    PerSide<std::vector<ValueId>> m_partners; ///< By index within the node.
    PerSide<std::vector<Availability>> m_availability; ///< By index within the node.
    PerSide<std::vector<std::uint32_t>> m_indicesBySlot; ///< Sorted by role, slot and index.
    std::vector<ValuePair> m_pairs;
};

} // namespace driftscope::pairing
