// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <vector>

namespace driftscope {

struct OperatorTraits
{
    OperatorClass type = OperatorClass::Unknown;
    bool isConvolution = false;
    bool hasLeadingBias = false; ///< addmm(bias, a, b).
    bool takesWeights = false; ///< Its tensors other than the data are parameters.
    bool ignoresFirstInput = false; ///< It overwrites that tensor, or reads only its shape.
    bool isInPlace = false;
    bool isRandom = false;
};

OperatorTraits getOperatorTraits(const ResolvedOperator &resolved);

/// The traits of every node of a dump, by its operator's or class's name.
class NodeTraits
{
public:
    explicit NodeTraits(const Dump &dump);

    const OperatorTraits &operator[](NodeId node) const { return m_traits[m_operators.getIndex(node)]; }
    const NodeOperators &getOperators() const { return m_operators; }

private:
    NodeOperators m_operators;
    std::vector<OperatorTraits> m_traits;
};

} // namespace driftscope
