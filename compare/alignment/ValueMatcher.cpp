// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ValueMatcher.h"

#include "compare/alignment/NodeFeatureTable.h"
#include "compare/alignment/Similarity.h"
#include "compare/operators/ArgumentComparison.h"
#include "compare/operators/OperatorNames.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// Keeps calls that take thousands of tensors, such as an optimizer's, linear.
constexpr std::size_t maxValueCandidates = 64;

/// An argument is the same whether passed by position or by keyword.
ValueRole broadRole(ValueRole role)
{
    return role == ValueRole::Keyword ? ValueRole::Input : role;
}

bool isForwardApiCall(const Node &node)
{
    return node.kind == NodeKind::Api && node.direction == Direction::Forward;
}

/// The registry's signatures are PyTorch's, which MindSpore's primitives and `ops` functions only resemble.
bool hasExactSignature(const BoundArguments &arguments)
{
    return arguments.getOperator().prefix != "Primitive" && arguments.getOperator().prefix != "Ops";
}

} // namespace

ValueMatcher::ValueMatcher(const Dump &target, const Dump &bench)
    : m_dumps{&target, &bench}
{
}

std::string_view ValueMatcher::getSlotAt(Side side, std::size_t index) const
{
    return m_dumps[side]->strings[getValueAt(side, index).slot];
}

bool ValueMatcher::haveSameSlot(std::size_t target, std::size_t bench) const
{
    return getValueAt(TargetSide, target).role == getValueAt(BenchSide, bench).role
        && getSlotAt(TargetSide, target) == getSlotAt(BenchSide, bench);
}

bool ValueMatcher::areAlike(std::size_t target, std::size_t bench) const
{
    const Value &own = getValueAt(TargetSide, target);
    const Value &other = getValueAt(BenchSide, bench);
    return own.isTensor() == other.isTensor()
        && (!own.isTensor()
            || elementsCorrespond(m_dumps[TargetSide]->shapes[own.shape], m_dumps[BenchSide]->shapes[other.shape]));
}

bool ValueMatcher::haveSameSpelling(const NodePair &nodes) const
{
    const auto getName = [&](Side side) {
        const Dump &dump = *m_dumps[side];
        return std::pair(dump.strings[dump.nodes[nodes[side]].prefix], dump.strings[dump.nodes[nodes[side]].operation]);
    };
    return getName(TargetSide) == getName(BenchSide);
}

/// Swapped arguments of one function are a fault to report, unless their order does not matter.
bool ValueMatcher::mayBeReordered(const NodePair &nodes)
{
    const Dump &targetDump = *m_dumps[TargetSide];
    const Node &target = targetDump.nodes[nodes[TargetSide]];
    const Node &bench = m_dumps[BenchSide]->nodes[nodes[BenchSide]];
    const std::string_view operation = targetDump.strings[target.operation];
    const std::string_view other = m_dumps[BenchSide]->strings[bench.operation];
    if (target.direction != Direction::Forward)
        return false;
    if (target.kind == NodeKind::Module)
        return operation != other;
    return resolveOperator(targetDump, nodes[TargetSide]).hasFlag(OperatorFlag::Commutative)
        || getPairingKey(targetDump, nodes[TargetSide]) != getPairingKey(*m_dumps[BenchSide], nodes[BenchSide]);
}

/// Two spellings of an operator that take tensors at other positions, where a position therefore says nothing.
bool ValueMatcher::haveOtherSignatures(const NodePair &nodes) const
{
    const Node &target = m_dumps[TargetSide]->nodes[nodes[TargetSide]];
    if (!isForwardApiCall(target) || haveSameSpelling(nodes))
        return false;
    PerSide<Key> positions = {};
    for (const Side side : bothSides) {
        for (std::size_t index = 0; index < m_values[side].count; ++index) {
            if (getValueAt(side, index).isTensor() && getValueAt(side, index).role == ValueRole::Input)
                positions[side] += getKey(getSlotAt(side, index));
        }
    }
    return positions[TargetSide] != positions[BenchSide];
}

bool ValueMatcher::linesUp(const NodePair &nodes)
{
    if (m_values[TargetSide].count != m_values[BenchSide].count)
        return false;
    if (isForwardApiCall(m_dumps[TargetSide]->nodes[nodes[TargetSide]]) && !haveSameSpelling(nodes))
        return false; // One position can be another parameter.
    std::size_t inputCount = 0;
    for (std::size_t index = 0; index < m_values[TargetSide].count; ++index) {
        if (!haveSameSlot(index, index) || !areAlike(index, index))
            return false;
        const Value &value = getValueAt(TargetSide, index);
        inputCount += value.role == ValueRole::Input && value.isTensor() ? 1 : 0;
    }
    int differingInputs = 0;
    for (std::size_t index = 0; inputCount > 1 && index < m_values[TargetSide].count; ++index) {
        const Value &value = getValueAt(TargetSide, index);
        if (value.role == ValueRole::Input && value.isTensor()
            && computeSimilarity(value, getValueAt(BenchSide, index)) < agreeingCloseness)
            ++differingInputs;
    }
    return differingInputs < 2 || !mayBeReordered(nodes);
}

void ValueMatcher::take(std::size_t target, std::size_t bench)
{
    m_partners[TargetSide][target] = m_values[BenchSide][bench];
    m_partners[BenchSide][bench] = m_values[TargetSide][target];
}

void ValueMatcher::sortBySlot(Side side)
{
    std::vector<std::uint32_t> &indices = m_indicesBySlot[side];
    indices.resize(m_values[side].count);
    std::ranges::iota(indices, 0);
    std::ranges::sort(indices, {}, [&](std::size_t index) {
        return std::tuple(getValueAt(side, index).role, getSlotAt(side, index), index);
    });
}

std::size_t ValueMatcher::findSlot(Side side, ValueRole role, std::string_view slot) const
{
    const auto getPosition
        = [&](std::size_t index) { return std::pair(getValueAt(side, index).role, getSlotAt(side, index)); };
    const auto found = std::ranges::lower_bound(m_indicesBySlot[side], std::pair(role, slot), {}, getPosition);
    return found != m_indicesBySlot[side].end() && getPosition(*found) == std::pair(role, slot) ? *found
                                                                                                : m_values[side].count;
}

void ValueMatcher::applyRules(std::span<const SlotRule> rules)
{
    if (!rules.empty())
        sortBySlot(TargetSide);
    for (const SlotRule &rule : rules) {
        const auto getLocation = [&](Side side, std::string_view slot) -> std::size_t {
            for (const ValueRole role : {rule.role, ValueRole::Keyword}) {
                const std::size_t index = findSlot(side, role, slot);
                if (broadRole(role) == rule.role && index < m_values[side].count && !m_partners[side][index])
                    return index;
            }
            return m_values[side].count;
        };
        const std::size_t target = getLocation(TargetSide, rule.target);
        const std::size_t bench = getLocation(BenchSide, rule.bench);
        if (target < m_values[TargetSide].count && bench < m_values[BenchSide].count)
            take(target, bench);
    }
}

template<typename Predicate>
void ValueMatcher::pairSameSlots(Predicate accepts)
{
    for (std::size_t target = 0; target < m_values[TargetSide].count; ++target) {
        if (!isFree(TargetSide, target))
            continue;
        const std::size_t bench
            = findSlot(BenchSide, getValueAt(TargetSide, target).role, getSlotAt(TargetSide, target));
        if (bench < m_values[BenchSide].count && isFree(BenchSide, bench) && accepts(target, bench))
            take(target, bench);
    }
}

/// Gives each free value the free one of its role that scores highest above 0, or the first of several such.
template<typename Score>
void ValueMatcher::pairBest(Score computeScore)
{
    const std::size_t count = m_values[BenchSide].count;
    std::size_t first = 0;
    for (std::size_t target = 0; target < m_values[TargetSide].count; ++target) {
        if (!isFree(TargetSide, target))
            continue;
        const ValueRole role = broadRole(getValueAt(TargetSide, target).role);
        while (first < count && (!isFree(BenchSide, first) || broadRole(getValueAt(BenchSide, first).role) < role))
            ++first;
        std::size_t best = count;
        float bestScore = 0;
        for (std::size_t bench = first; bench < std::min(count, first + maxValueCandidates); ++bench) {
            if (!isFree(BenchSide, bench) || broadRole(getValueAt(BenchSide, bench).role) != role
                || !areAlike(target, bench))
                continue;
            if (const float score = computeScore(getValueAt(TargetSide, target), getValueAt(BenchSide, bench));
                score > bestScore) {
                best = bench;
                bestScore = score;
            }
        }
        if (best < count)
            take(target, best);
    }
}

void ValueMatcher::pairByName(const NodePair &nodes)
{
    if (!isForwardApiCall(m_dumps[TargetSide]->nodes[nodes[TargetSide]])
        || !isForwardApiCall(m_dumps[BenchSide]->nodes[nodes[BenchSide]]))
        return;
    const BoundArguments target(*m_dumps[TargetSide], nodes[TargetSide]);
    const BoundArguments bench(*m_dumps[BenchSide], nodes[BenchSide]);
    if (!target.isComplete() || !bench.isComplete()
        || target.getOperator().definition->family != bench.getOperator().definition->family)
        return;
    const bool isSameOperator = target.getOperator().definition == bench.getOperator().definition
        && (haveSameSpelling(nodes) || (hasExactSignature(target) && hasExactSignature(bench)));
    for (const Argument &argument : target.getArguments()) {
        if (const Argument &other = bench[argument.name]; other.source != ArgumentSource::Missing)
            pairArgument({&argument, &other}, isSameOperator);
    }
}

void ValueMatcher::pairArgument(const PerSide<const Argument *> &arguments, bool isSameOperator)
{
    const Argument &target = *arguments[TargetSide];
    const Argument &bench = *arguments[BenchSide];
    if (target.isList() == bench.isList()) {
        for (std::size_t offset = 0; offset < std::min(target.values.count, bench.values.count); ++offset) {
            const std::size_t targetIndex = getIndex(TargetSide, target.values[offset]);
            const std::size_t benchIndex = getIndex(BenchSide, bench.values[offset]);
            if (isFree(TargetSide, targetIndex) && isFree(BenchSide, benchIndex)
                && (isSameOperator || areAlike(targetIndex, benchIndex)))
                take(targetIndex, benchIndex);
        }
    }
    const bool isEqual = haveEqualValues(target, bench);
    // An operand of a commutative operator, or a value in another form, is left to the rules that follow.
    if (!isEqual && (!isSameOperator || (target.isRecorded() && bench.isRecorded())))
        return;
    for (const Side side : bothSides) {
        for (const ValueId value : arguments[side]->values)
            m_availability[side][getIndex(side, value)] = isEqual ? Availability::Redundant : Availability::Reserved;
    }
}

bool ValueMatcher::isRedundant(Side side, ValueId value) const
{
    return m_availability[side][getIndex(side, value)] == Availability::Redundant;
}

/// If each side has one argument left, one by position and one by keyword, they are one argument with two values.
void ValueMatcher::pairMovedArgument()
{
    PerSide<std::size_t> left = {};
    for (const Side side : bothSides) {
        int count = 0;
        for (std::size_t index = 0; index < m_values[side].count; ++index) {
            const Value &value = getValueAt(side, index);
            if (isFree(side, index) && broadRole(value.role) == ValueRole::Input && value.kind != ValueKind::Null) {
                left[side] = index;
                ++count;
            }
        }
        if (count != 1)
            return;
    }
    const Value &target = getValueAt(TargetSide, left[TargetSide]);
    const Value &bench = getValueAt(BenchSide, left[BenchSide]);
    if (target.role != bench.role && target.kind == bench.kind)
        take(left[TargetSide], left[BenchSide]);
}

void ValueMatcher::listPairs()
{
    std::size_t bench = 0;
    const auto listBenchOnly = [&](auto comesFirst) {
        for (; bench < m_values[BenchSide].count && comesFirst(getValueAt(BenchSide, bench).role); ++bench) {
            if (!m_partners[BenchSide][bench])
                m_pairs.push_back({ValueId(), m_values[BenchSide][bench]});
        }
    };
    for (std::size_t target = 0; target < m_values[TargetSide].count; ++target) {
        listBenchOnly([&](ValueRole role) { return role < getValueAt(TargetSide, target).role; });
        m_pairs.push_back({m_values[TargetSide][target], m_partners[TargetSide][target]});
    }
    listBenchOnly([](ValueRole) { return true; });
}

std::span<const ValuePair> ValueMatcher::match(const NodePair &nodes, std::span<const SlotRule> rules)
{
    m_pairs.clear();
    for (const Side side : bothSides)
        m_values[side] = m_dumps[side]->nodes[nodes[side]].values;
    if (rules.empty() && linesUp(nodes)) {
        for (std::size_t index = 0; index < m_values[TargetSide].count; ++index)
            m_pairs.push_back({m_values[TargetSide][index], m_values[BenchSide][index]});
        return m_pairs;
    }

    for (const Side side : bothSides) {
        m_partners[side].assign(m_values[side].count, {});
        m_availability[side].assign(m_values[side].count, Availability::Free);
    }
    sortBySlot(BenchSide);
    const auto agreement = [](const Value &target, const Value &bench) {
        const float score = target.isTensor() && !isProduced(target.role) ? computeSimilarity(target, bench) : 0;
        return score >= agreeingCloseness ? score : 0;
    };

    const bool positionsCount = !haveOtherSignatures(nodes);
    const auto isSlotTelling
        = [&](std::size_t target) { return positionsCount || getValueAt(TargetSide, target).role != ValueRole::Input; };

    applyRules(rules);
    if (mayBeReordered(nodes)) {
        pairSameSlots([&](std::size_t target, std::size_t bench) {
            return areAlike(target, bench)
                && agreement(getValueAt(TargetSide, target), getValueAt(BenchSide, bench)) > 0;
        });
        pairBest(agreement);
    }
    pairByName(nodes);
    pairSameSlots(
        [&](std::size_t target, std::size_t bench) { return isSlotTelling(target) && areAlike(target, bench); });
    pairBest(agreement);
    pairBest([&](const Value &target, const Value &bench) {
        if (target.isTensor())
            return getTraits(target.dtype).family == getTraits(bench.dtype).family ? 1.0F : 0.0F;
        const bool isEqual = target.kind == bench.kind
            && m_dumps[TargetSide]->strings[target.text] == m_dumps[BenchSide]->strings[bench.text];
        return isEqual && broadRole(target.role) == ValueRole::Input
                && (target.role == ValueRole::Keyword || bench.role == ValueRole::Keyword)
            ? 1.0F
            : 0.0F;
    });
    pairSameSlots([&](std::size_t target, std::size_t) { return isSlotTelling(target); });
    pairMovedArgument();
    listPairs();
    return m_pairs;
}

} // namespace driftscope::pairing
