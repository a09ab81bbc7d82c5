// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/UpdatePhase.h"
#include "model/Alignment.h"
#include "model/Outcome.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace driftscope {

/// The value that a hyperparameter has for some of the parameters.
struct Hyperparameter
{
    std::string_view name; ///< As in torch.optim: "lr", "weight_decay".
    double value = 0;
    NodeId node; ///< The first call that applies it.
    std::int64_t elementCount = 0; ///< Of the parameters that it applies to.
};

/// The optimizer's settings in one step, recovered from the scalar arguments of its calls.
struct OptimizerSettings
{
    std::vector<NodeId> calls;
    /// "SGD", "Adam" or "AdamW". Empty, like the fields below, unless every call fits that algorithm.
    std::string_view algorithm;
    std::vector<Hyperparameter> hyperparameters; ///< One for each distinct name and value.
    std::int64_t elementCount = 0;
    double gradientNorm = unknownNumber; ///< Of all gradients that the optimizer receives.
};

/// The first clipping of the gradient norm in one step.
struct ClippingSettings
{
    NodeId firstCall; ///< None if the step has no clipping.
    NodeId thresholdCall; ///< The call that reads maxNorm.
    double totalNorm = unknownNumber;
    double maxNorm = unknownNumber;
};

struct RunUpdate
{
    Table<NodeId, UpdatePhase> phases;
    OptimizerSettings optimizer;
    ClippingSettings clipping;
};

/// Reads the single-tensor, foreach and fused forms of torch.optim, and torch_npu's fused Adam kernels.
RunUpdate readRunUpdate(const Dump &dump);
ClippingSettings readClippingSettings(const Dump &dump, const Table<NodeId, UpdatePhase> &phases);

/// Whether more than half of the optimizer's calls in each run have a counterpart.
bool areMostCallsPaired(const Alignment &alignment, const OptimizerSettings &target, const OptimizerSettings &bench);

/// Equal but for the rounding of the arithmetic that recovered them.
bool areEqualHyperparameters(double first, double second);

} // namespace driftscope
