// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <array>
#include <cstdint>
#include <tuple>

namespace driftscope::reference {

/// Equal for two records of one tensor.
using TensorFingerprint = std::tuple<ShapeId, std::array<std::uint64_t, 4>>;

TensorFingerprint getTensorFingerprint(const Value &value);

/// Finds the calls whose recorded operands may not be those that the kernel read. Their mismatch is no fault.
class StaleOperands
{
public:
    StaleOperands(const Dump &dump, const NodeOperators &operators);

    /// Empty if the operands of @p node are reliable.
    TranslatableMessage findReason(NodeId node) const;

private:
    const Dump &m_dump;
    /// msprobe before 1.2.1 recorded a call's inputs after the call, so an in-place call shows its result twice.
    bool m_recordsInputsFirst = false;
    /// The first random call whose repeat under activation checkpointing gave another result.
    NodeId m_firstUnrepeatableCall;
};

} // namespace driftscope::reference
