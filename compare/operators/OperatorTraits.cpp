// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/operators/OperatorTraits.h"

namespace driftscope {
namespace {

const OperatorParameter *findFirstParameter(const ResolvedOperator &resolved)
{
    if (!resolved || resolved.definition->signatures.empty())
        return nullptr;
    const std::vector<OperatorParameter> &parameters = resolved.definition->signatures.front().parameters;
    return parameters.empty() ? nullptr : &parameters.front();
}

} // namespace

OperatorTraits getOperatorTraits(const ResolvedOperator &resolved)
{
    const bool isDistributed = resolved.prefix == "Distributed";
    const OperatorParameter *first = findFirstParameter(resolved);
    const ArgumentAccess access = first != nullptr ? first->access : ArgumentAccess::Read;
    return {
        .type = !resolved && isDistributed ? OperatorClass::Collective : resolved.getCategory(),
        .isConvolution = resolved.hasFlag(OperatorFlag::Convolution),
        .hasLeadingBias = resolved.hasFlag(OperatorFlag::LeadingBias),
        .takesWeights = resolved.hasFlag(OperatorFlag::TakesWeights),
        .ignoresFirstInput = resolved.hasFlag(OperatorFlag::ShapeOnly) || access == ArgumentAccess::Write,
        .isInPlace = resolved.isInPlace || isDistributed,
        .isRandom = resolved.hasFlag(OperatorFlag::Random),
    };
}

NodeTraits::NodeTraits(const Dump &dump)
    : m_operators(dump)
{
    for (const ResolvedOperator &resolved : m_operators.getDistinctOperators())
        m_traits.push_back(getOperatorTraits(resolved));
}

} // namespace driftscope
