// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Recomputation.h"

#include "model/Alignment.h"
#include "model/Derive.h"

#include <algorithm>
#include <limits>

namespace driftscope {

const RecomputedValue *RecomputedNode::findWorstValue() const
{
    const auto worst = std::ranges::max_element(values, {}, [](const RecomputedValue &entry) {
        return std::pair(entry.localError.boundRatio, entry.localError.error);
    });
    return worst == values.end() ? nullptr : &*worst;
}

const RecomputedValue *RecomputedNode::findValue(ValueId value) const
{
    // `values` is sorted by id, and a _foreach_ call can have thousands.
    const auto found = std::ranges::lower_bound(values, value, {}, &RecomputedValue::value);
    return found != values.end() && found->value == value ? &*found : nullptr;
}

bool RecomputedNode::isFaulty() const
{
    return std::ranges::any_of(values, [](const RecomputedValue &entry) { return entry.localError.isFault(); });
}

RecomputationState RecomputedNode::getKernelState() const
{
    return isVerified() && !reason.empty() ? RecomputationState::LastAutogradStep : state;
}

const RecomputedNode &DumpRecomputation::getNode(NodeId node) const
{
    static const RecomputedNode notApplicable;
    return nodes.ids().contains(node) ? nodes[node] : notApplicable;
}

const RecomputedValue *Recomputation::findValue(const Alignment &alignment, AlignedValueId row, RunSide side) const
{
    const bool isTarget = side == RunSide::Target;
    const Dump &dump = isTarget ? *alignment.target : *alignment.bench;
    const ValueId shown = isTarget ? alignment.rows[row].target : alignment.rows[row].bench;
    if (!shown)
        return nullptr;
    const ValueId value = findViewedValue(dump, shown);
    return (isTarget ? target : bench).getNode(dump.values[value].node).findValue(value);
}

float Recomputation::getInheritedError(AlignedValueId row) const
{
    return inheritedErrors.ids().contains(row) ? inheritedErrors[row] : std::numeric_limits<float>::quiet_NaN();
}

} // namespace driftscope
