// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"
#include "compare/reference/functions/Argument.h"
#include "compare/reference/functions/Independence.h"

#include <expected>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace driftscope::reference {

class Call;
struct GradientContext;

/// The float64 definition of one operator.
struct ReferenceFunction
{
    std::string_view name; ///< OperatorDefinition::name.
    std::function<Tensors(Call &)> compute;
    Independence independence = Independence::None;
    /// The definition permits several results (tied indices, a dropout mask), so the function reads the elements of
    /// EvaluationOptions::recordedOutputs and adopts the kernel's choice if it is a permitted one.
    bool readsRecordedOutputs = false;
};

/// Null if the operator has no reference function. @p name is a canonical name, as in OperatorDefinition.
const ReferenceFunction *findReferenceFunction(std::string_view name);
/// Sorted by name.
std::span<const ReferenceFunction> listReferenceFunctions();

struct EvaluationOptions
{
    /// Enables Tensor::computeErrorScale() on outputs and gradients, at about three times the cost.
    bool tracksErrorScale = false;
    /// The `_foreach_` form: evaluates the function once for each item of the list arguments.
    bool isForeach = false;
    /// The tensors and numbers that the call returned, flattened; undefined for None. Tensor::fromShape() suffices
    /// unless ReferenceFunction::readsRecordedOutputs. Casts take their dtype from here. May be empty.
    Tensors recordedOutputs;
};

/// A tensor that belongs to an argument: its gradient, or its elements after the call.
struct ArgumentTensor
{
    std::string argumentName; ///< Empty for an intermediate value.
    std::size_t itemIndex = 0; ///< The index in a list argument; otherwise 0.
    Tensor tensor;
};

enum class GradientScope : std::uint8_t {
    /// The gradient of each argument with `requiresGradient`, in the order of the arguments.
    WholeCall,
    /// The gradients that the call's last autograd step may return, which is what an API's backward record holds.
    /// They are candidates, in no particular order, because the step depends on the device and on the operands'
    /// layout. Match a recorded gradient by element count, since the step may see a reshaped operand. If none has
    /// the recorded values, try WholeCall: a device may differentiate the call in one step. For most operators the two
    /// are the same.
    LastStep,
};

/// The results of one call. All tensors are row-major. Use it on one thread at a time.
struct ReferenceResult
{
    /// Flattened, in the order of the record. An auxiliary output without a portable definition is undefined, and
    /// trailing ones may be missing. An in-place form or `out=` writes these values.
    Tensors outputs;
    /// The arguments that the operator itself updates: optimizer state, caches, running statistics.
    std::vector<ArgumentTensor> writtenArguments;
    std::shared_ptr<const GradientContext> gradientContext; ///< Null if no argument requires a gradient.
};

/// Evaluates @p function on one thread. Unsupported or inconsistent arguments give the reason. That includes any
/// argument other than None that the function does not know, so an ignored option cannot give a wrong value.
std::expected<ReferenceResult, TranslatableMessage>
evaluateFunction(const ReferenceFunction &function, Arguments arguments, const EvaluationOptions &options = {});

/// @p outputGradients has the order of ReferenceResult::outputs; an undefined or missing one counts as zero.
std::expected<std::vector<ArgumentTensor>, TranslatableMessage>
computeGradients(const ReferenceResult &result, const Tensors &outputGradients, GradientScope scope);

/// The first `axisCount` axes of the named arguments and of every output are equal, and independent of each other. So
/// the call can be evaluated on ranges of them, with the rank unchanged and the other arguments passed whole. The
/// gradients of those other arguments are then the sums over the ranges.
struct Partition
{
    int axisCount = 0; ///< 0 if the call cannot be split.
    std::vector<std::string> argumentNames;
};

/// Needs only the shapes of the tensors in @p arguments.
Partition findPartition(const ReferenceFunction &function, const Arguments &arguments);

} // namespace driftscope::reference
