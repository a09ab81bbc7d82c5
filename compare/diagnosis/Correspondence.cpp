// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Correspondence.h"

#include "compare/diagnosis/ErrorSources.h"
#include "model/Derive.h"
#include "model/Recomputation.h"

namespace driftscope {
namespace {

bool callsSameOperation(const Alignment &alignment, AlignedNodeId pair)
{
    const AlignedNode &nodes = alignment.pairs[pair];
    return alignment.target->strings[alignment.target->nodes[nodes.target].operation]
        == alignment.bench->strings[alignment.bench->nodes[nodes.bench].operation];
}

} // namespace

bool CallCorrespondence::canBeVerified() const
{
    const AlignedNodeId forward = m_normalization.relations[m_pair].forward;
    if (m_normalization.calls[forward ? forward : m_pair].argument || m_normalization.relations[m_pair].isIntermediate)
        return false;
    // The reference accepts any random mask, and any value of a module's unrecorded attributes, such as `eps`.
    const OperatorTraits &traits = m_input.flow.getTraits(m_pair);
    if (traits.isRandom
        || (m_input.alignment.getPrimaryNode(m_pair).kind != NodeKind::Api && traits.type != OperatorClass::Contraction
            && traits.type != OperatorClass::Lookup))
        return false;
    for (const IdRange<AlignedValueId> rows :
         {getArgumentRows(m_input, m_normalization, m_pair), getForwardRows(m_input, m_normalization, m_pair)}) {
        for (const AlignedValueId operand : rows) {
            const NormalizedValue &value = m_normalization.values[operand];
            if (value.valueClass != ValueClass::NonTensor && !value.isProduced
                && (!value.isCompared() || m_estimation.values[operand].isExcluded))
                return false;
        }
    }
    return true;
}

bool CallCorrespondence::isVerifiedByRecomputation(AlignedValueId row)
{
    const Recomputation *recomputation = m_input.ruleInput.recomputation;
    if (recomputation == nullptr || m_input.isExact || !m_normalization.values[row].isMeasured
        || m_input.alignment.rows[row].tokenScope == TokenScope::CommonTokensWithContext)
        return false;
    if (!m_canBeVerified)
        m_canBeVerified = canBeVerified();
    if (!*m_canBeVerified)
        return false;
    const Alignment &alignment = m_input.alignment;
    const AlignedNode &nodes = alignment.pairs[m_pair];
    const RecomputedValue *target = recomputation->target.getNode(nodes.target)
                                        .findValue(findViewedValue(*alignment.target, alignment.rows[row].target));
    const RecomputedValue *bench = recomputation->bench.getNode(nodes.bench)
                                       .findValue(findViewedValue(*alignment.bench, alignment.rows[row].bench));
    return target != nullptr && bench != nullptr && !target->localError.isFault() && !bench->localError.isFault()
        && callsSameOperation(alignment, m_pair);
}

bool CallCorrespondence::hasAgreeingOperands() const
{
    for (const AlignedValueId operand : m_input.alignment.pairs[m_pair].rows) {
        const NormalizedValue &value = m_normalization.values[operand];
        const bool agrees = value.isCompared() && m_estimation.values[operand].excess <= 1
            && !(value.valueClass == ValueClass::Discrete && value.differs());
        if (!value.isProduced && value.valueClass != ValueClass::NonTensor && !agrees)
            return false;
    }
    return true;
}

bool CallCorrespondence::mustCorrespond(AlignedValueId row)
{
    const NormalizedValue &result = m_normalization.values[row];
    // Statistics do not show a permuted operand, and a collective has operands on other ranks.
    if (!result.isProduced || m_input.getDirection(m_pair) != Direction::Forward
        || (!result.isMeasured && result.difference != DifferenceKind::NonFinite)
        || m_normalization.calls[m_pair].argument || m_input.getCategory(m_pair) == OperatorClass::Collective
        || !callsSameOperation(m_input.alignment, m_pair))
        return false;
    if (!m_hasAgreeingOperands)
        m_hasAgreeingOperands = hasAgreeingOperands();
    return *m_hasAgreeingOperands;
}

} // namespace driftscope
