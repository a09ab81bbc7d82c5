// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"

namespace driftscope::test {

/// A simulated model with a graph worth drawing. In each layer `gate` and `up` read the input, their results are
/// multiplied, and the input is added back. Statistics are made up, but flow from call to call.
struct ResidualNetwork
{
    int layerCount = 8;
    std::optional<int> faultyLayer; ///< Its product, and all that follows, is half as large again.
    std::string layersName = "layers";
    std::string layerClass = "Layer";
    int extraCallCount = 0; ///< A chain of calls in a module `tail` after the layers.
    bool hasBackward = true;

    void write(const std::string &directory) const;
};

/// Without @p bench, a single run.
ComparisonPtr compareNetworks(const ResidualNetwork &target, const std::optional<ResidualNetwork> &bench);
/// The pair of the node that either side calls @p name.
AlignedNodeId pairNamed(const Comparison &comparison, std::string_view name);

} // namespace driftscope::test
