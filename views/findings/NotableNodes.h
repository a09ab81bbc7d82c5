// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"

#include <vector>

namespace driftscope {

struct NotableNode
{
    AlignedNodeId pair;
    TranslatableMessage reason; ///< A heading, such as "Largest error: 0.3%".
};

/// Where to look in a comparison without findings, best first: the node that the headline names, the loss or output,
/// and the largest error.
std::vector<NotableNode> findNotableNodes(const Comparison &comparison);

/// The first notable node, or else the first node that has values, or else the first node. None if there is no node.
AlignedNodeId findInitialSelection(const Comparison &comparison);

} // namespace driftscope
