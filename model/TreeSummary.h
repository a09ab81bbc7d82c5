// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Evaluation.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace driftscope {

struct Comparison;

/// The tensors of a layer that have an error of their own in the layer map.
enum class LayerMeasure : std::uint8_t { Output, Backward, Weight, Gradient };
inline constexpr std::size_t layerMeasureCount = 4;

struct LayerError
{
    AlignedNodeId pair; ///< The node that shows it best; none if the layer has no such tensor.
    AlignedValueId row;
    float error = unknownError; ///< Relative. For parameters, as if those of the layer were concatenated.
    Status status = Status::NotCompared;
};

/// A numbered block such as "model.layers.3", or an innermost module outside of any, such as "lm_head".
struct LayerSummary
{
    std::string name;
    std::array<LayerError, layerMeasureCount> errors; ///< By LayerMeasure.
    float outputTolerance = unknownError; ///< The output error that rounding explains.
    float targetGradientNorm = unknownError;
    float benchGradientNorm = unknownError;
};

/// The norm of all monitored gradients together, in one step. NaN for a run that did not record the step.
struct MonitoredGradientNorm
{
    std::int32_t step = 0;
    float target = unknownError;
    float bench = unknownError;
};

/// What the overview needs from the aligned tree of a comparison whose tables have been released.
struct TreeSummary
{
    std::vector<LayerSummary> layers; ///< In execution order.
    std::array<AlignedNodeId, statusCount> firstNodeByStatus;
    std::vector<MonitoredGradientNorm> gradientNorms; ///< Only for monitors.
};

/// By step. Of more than 200 steps, each of 200 ranges keeps the one with the target's largest norm. Empty unless
/// @p comparison is of monitors that record gradient norms.
std::vector<MonitoredGradientNorm> summarizeMonitoredGradients(const Comparison &comparison);

/// Takes time linear in the number of nodes.
TreeSummary summarizeTree(const Comparison &comparison);

} // namespace driftscope
