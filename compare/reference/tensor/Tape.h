// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Operations.h"
#include "compare/reference/tensor/TensorData.h"

namespace driftscope::reference {

/// The differentiable operations of one evaluation in execution order, for reverse-mode differentiation.
class Tape
{
public:
    struct Operation
    {
        std::vector<int> inputIndices; ///< -1 for an input that requires no gradient.
        Sizes shape;
        GradientRule computeGradient;
        ViewFunction view; ///< Replaces computeGradient, so that all views of one input share one gradient buffer.
    };

    int append(Operation operation);
    /// Returns @p tensor as a variable that gradients can be requested for.
    Tensor addVariable(const Tensor &tensor);
    /// The gradient of each of @p targets, given those of @p outputs; undefined where no output depends on a target.
    Tensors propagateGradients(const Tensors &outputs, const Tensors &outputGradients, const Tensors &targets) const;

private:
    std::vector<Operation> m_operations;
};

/// What the operations on the current thread record besides their values.
struct EvaluationMode
{
    Tape *tape = nullptr;
    bool tracksVariance = false;
    std::shared_ptr<ElementCounter> elementCounter;
};

const EvaluationMode &getEvaluationMode();

/// Sets the mode of the current thread until it is destroyed.
class EvaluationScope
{
public:
    explicit EvaluationScope(EvaluationMode mode);
    EvaluationScope(const EvaluationScope &) = delete;
    EvaluationScope &operator=(const EvaluationScope &) = delete;
    ~EvaluationScope();

private:
    EvaluationMode m_previousMode;
};

/// A scope in which operations compute only their values.
EvaluationScope suspendTracking();

/// How the result of a primitive operation depends on its inputs.
struct Derivation
{
    Tensors inputs;
    bool isRounded = false; ///< The result may not be representable in its dtype.
    std::int64_t reductionLength = 1;
    /// The variance without that of the final rounding. If empty, the values keep the variance that they have.
    std::function<Tensor()> computeVariance;
    GradientRule computeGradient; ///< Empty if the result is not differentiable.
    ViewFunction view;
};

/// Attaches exactness, variance and a tape entry to @p values, which must be newly allocated if they get a variance.
Tensor deriveTensor(const Tensor &values, Derivation derivation);

/// The squared error scale of @p tensor, in its shape.
Tensor getVariance(const Tensor &tensor);
/// @p variance times the square of @p derivative; 0 where either is 0, even if the other is not finite.
Tensor propagateVariance(const Tensor &variance, const Tensor &derivative);

} // namespace driftscope::reference
