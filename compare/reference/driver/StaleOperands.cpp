// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/StaleOperands.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace driftscope::reference {
namespace {

std::optional<TensorFingerprint> findFirstFingerprint(const Dump &dump, NodeId node, ValueRole role)
{
    for (const ValueId id : dump.nodes[node].values) {
        if (dump.values[id].role == role && dump.values[id].isTensor())
            return getTensorFingerprint(dump.values[id]);
    }
    return std::nullopt;
}

/// Whether both tensors were recorded, and differ.
bool areDifferentTensors(const std::optional<TensorFingerprint> &left, const std::optional<TensorFingerprint> &right)
{
    return left && right && left != right;
}

bool changesFirstInput(const Dump &dump, NodeId node)
{
    return areDifferentTensors(findFirstFingerprint(dump, node, ValueRole::Input),
                               findFirstFingerprint(dump, node, ValueRole::Output));
}

} // namespace

TensorFingerprint getTensorFingerprint(const Value &value)
{
    return {value.shape, std::bit_cast<std::array<std::uint64_t, 4>>(value.statistics)};
}

StaleOperands::StaleOperands(const Dump &dump, const NodeOperators &operators)
    : m_dump(dump)
    , m_recordsInputsFirst(std::ranges::contains(dump.values, ValueRole::Parameter, &Value::role)) // Also new in 1.2.1.
{
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.direction != Direction::Forward)
            continue;
        m_recordsInputsFirst = m_recordsInputsFirst || (operators[id].isInPlace && changesFirstInput(dump, id));
        if (node.original && operators[id].hasFlag(OperatorFlag::Random)
            && areDifferentTensors(findFirstFingerprint(dump, id, ValueRole::Output),
                                   findFirstFingerprint(dump, node.original, ValueRole::Output)))
            m_firstUnrepeatableCall = std::min(m_firstUnrepeatableCall, node.original);
    }
}

TranslatableMessage StaleOperands::findReason(NodeId node) const
{
    const bool isForward = m_dump.nodes[node].direction == Direction::Forward;
    const NodeId forward = isForward ? node : m_dump.nodes[node].forward;
    if (!forward)
        return {};
    if (!isForward && m_firstUnrepeatableCall && forward >= m_firstUnrepeatableCall
        && !m_dump.nodes[forward].isRecomputed)
        return TranslatableMessage::tr("Activation checkpointing repeated the forward call with other random numbers.");
    const ResolvedOperator resolved = resolveOperator(m_dump, forward);
    const bool mayBeInPlace = resolved.isInPlace || resolved.getCategory() == OperatorClass::Activation
        || resolved.getCategory() == OperatorClass::Collective || resolved.hasFlag(OperatorFlag::Random);
    if (!m_recordsInputsFirst && mayBeInPlace && findFirstFingerprint(m_dump, forward, ValueRole::Input)
        && !changesFirstInput(m_dump, forward))
        return TranslatableMessage::tr("The input may have been recorded after the call overwrote it.");
    return {};
}

} // namespace driftscope::reference
