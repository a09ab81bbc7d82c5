// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

/// Small models with real arithmetic, for the analyses that check a call's result against its operands. Each function
/// writes one side into `root`. The target has one fault.
namespace driftscope::bench {

/// Three training steps of @p layerCount linear layers with tensors: forward, loss, backward and update.
void writeTraining(const std::string &root, int layerCount, bool isTarget);

/// Statistics of @p layerCount layers, which call npu_rms_norm and npu_swiglu on the target and plain operators on the
/// bench.
void writeFusedLayers(const std::string &root, int layerCount, bool isTarget);

/// Greedy decoding of @p tokenCount tokens, with tensors.
void writeGeneration(const std::string &root, int tokenCount, bool isTarget);

/// @p sequenceCount sequences with tensors, in one batch on the target and one at a time on the bench.
void writeBatching(const std::string &root, int sequenceCount, bool isTarget);

} // namespace driftscope::bench
