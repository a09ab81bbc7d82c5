// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <cstdint>
#include <string>

namespace driftscope::bench {

/// One side of a comparison: a transformer's forward and backward passes, with random numbers for tensors. The target
/// differs from the bench by rounding, and from one layer on by a hundredth.
struct SimulatedRun
{
    std::uint64_t seed = 1;
    bool isTarget = false;
    int nodeCount = 1000; ///< Of each dump, rounded to whole layers.
    std::int64_t width = 64; ///< Every tensor is a square of this size.
    DType dtype = DType::Float32;
    bool savesTensors = false;
    bool isRenamed = false; ///< Calls its modules what renamingYaml() says.
    bool hasExtraCalls = false; ///< Clones a tensor here and there, which shifts nothing but must be aligned.
    bool overflows = false; ///< The fault makes NaN.
    bool hasModules = true;
    int steps = 1;
    int ranks = 1;
    bool isPipelined = false; ///< The ranks are stages of one model, and not copies of it.

    void write(const std::string &root) const;
    /// One call whose result is a single tensor.
    void writeOneTensor(const std::string &root) const;
    /// What the training monitor would write about `nodeCount` gradients.
    void writeMonitor(const std::string &root) const;
};

/// The layer mapping from a renamed run to a plain one.
std::string renamingYaml();

} // namespace driftscope::bench
