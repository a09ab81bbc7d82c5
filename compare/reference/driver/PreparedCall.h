// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/BoundArguments.h"
#include "compare/reference/driver/RecordedTensor.h"
#include "compare/reference/functions/ReferenceFunction.h"

#include <string>
#include <string_view>
#include <vector>

namespace driftscope::reference {

/// A tensor argument, or a tensor in a list argument.
struct Operand
{
    std::string name;
    std::size_t itemIndex = 0;
    RecordedTensor tensor;
    bool requiresGradient = false;
    bool isOverwritten = false; ///< The call does not read it, so its elements may be uninitialized.
};

/// A recorded tensor that the reference must reproduce.
struct CheckedResult
{
    RecordedTensor recorded;
    /// Into PreparedCall::outputs for a forward call, and into PreparedCall::operands for a gradient.
    std::size_t index = 0;
    bool isTransposed = false; ///< The gradient of a matrix that the kernel saw transposed.
    RecordedTensor energies; ///< Has a reader only for a sketch; see ComparedBlock::energies.
    std::string writtenArgument; ///< For a kernel that returns nothing, the argument that holds the result.
};

/// One call, forward or backward, with everything that its evaluation needs and no elements loaded.
struct PreparedCall
{
    const OperatorDefinition *definition = nullptr;
    const ReferenceFunction *function = nullptr;
    /// Its tensors have no elements. In depth-first order they correspond to `operands`.
    Arguments arguments;
    std::vector<Operand> operands;
    std::vector<RecordedTensor> outputs; ///< The forward outputs. Those that are read have a reader.
    std::vector<RecordedTensor> outputGradients; ///< Empty for a forward call.
    std::vector<CheckedResult> results;
    DType intermediateDType = DType::Unknown; ///< The narrowest floating-point dtype in the computation.

    bool isBackward() const { return !outputGradients.empty(); }
    /// Null if there is none.
    Operand *findOperand(std::string_view name);
    const Operand *findOperand(std::string_view name) const;
    /// Null if the caller omitted it or passed None.
    const Argument *findArgument(std::string_view name) const;
    double getNumber(std::string_view name, double defaultValue) const;
    /// Adds or replaces a non-tensor argument.
    void setArgument(std::string_view name, Argument value);
    /// `arguments` with @p tensors in place of the operands.
    Arguments substituteOperands(const Tensors &tensors) const;
};

/// Binds the recorded arguments and the values @p outputs, and applies the casts of autocast. Opens no file.
/// Throws SkippedCallError.
PreparedCall prepareCall(const Dump &dump, const BoundArguments &arguments, const std::vector<ValueId> &outputs);

/// Opens the operands whose elements affect the results.
void openOperands(PreparedCall &call, const Dump &dump, const TensorSource &tensors);

DType selectNarrowerDType(DType left, DType right);

} // namespace driftscope::reference
