// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/functions/Argument.h"
#include "compare/reference/tensor/Operations.h"

#include <initializer_list>
#include <string_view>

namespace driftscope::reference {

struct ArgumentTensor;

/// One call as a reference function sees it. Accessors throw Error for an argument that is missing or has another
/// type. Those with a default return it for an argument that is omitted or None.
class Call
{
public:
    Call(const Arguments &arguments, const Tensors &recordedOutputs);
    ~Call();

    /// None if the argument is omitted.
    const Argument &get(std::string_view name);
    bool has(std::string_view name);
    /// Also accepts a number.
    Tensor getTensor(std::string_view name);
    Tensor getTensor(std::string_view name, const Tensor &fallback);
    Tensor getInput();
    /// `input`, converted to `dtype` if the call has that argument.
    Tensor getCastInput();
    /// A list of tensors, or one tensor. Empty for None.
    Tensors getTensors(std::string_view name);
    /// Also accepts a tensor of one element.
    double getNumber(std::string_view name);
    double getNumber(std::string_view name, double fallback);
    /// Saturated at ±2^31.
    std::int64_t getInteger(std::string_view name);
    std::int64_t getInteger(std::string_view name, std::int64_t fallback);
    bool getBoolean(std::string_view name, bool fallback = false);
    /// A list, a tensor or one number. Empty for None.
    std::vector<double> getNumbers(std::string_view name);
    Sizes getIntegers(std::string_view name);
    /// Exactly @p count integers: a single one is repeated, and None gives @p fallback.
    Sizes getIntegers(std::string_view name, int count, std::int64_t fallback);
    /// A string that must be one of @p choices, of which the first is the default.
    std::string_view getChoice(std::string_view name, std::initializer_list<std::string_view> choices);
    /// The dtype that the argument names; if it names none, that of the first recorded output; else @p fallback.
    DType getResultDType(std::string_view name, DType fallback);

    /// Declares arguments that do not affect the result.
    void ignore(std::initializer_list<std::string_view> names);
    /// Rejects any other value than @p supported for a numeric argument.
    void requireDefault(std::string_view name, double supported);
    /// Rejects the value of the argument @p name unless @p condition holds.
    static void require(bool condition, std::string_view name);
    /// Rejects any argument but None that no accessor has read.
    void requireAllRead() const;

    /// Undefined unless the elements of the output are recorded and have @p shape.
    Tensor getRecordedOutput(std::size_t index, const Sizes &shape) const;
    /// Unknown if the output is not recorded.
    DType getRecordedDType(std::size_t index) const;
    /// Reports that the operator stores @p value in an argument.
    void writeArgument(std::string_view name, const Tensor &value, std::size_t itemIndex = 0);
    /// Returns @p value as an input of PyTorch's last autograd step, whose gradient the backward record may hold. If
    /// that step is a view or a cast, mark the result.
    Tensor markLastStepInput(const Tensor &value);
    /// As markLastStepInput(), for a step that also returns the gradients of inputs that require none.
    Tensor markUnconditionalInput(const Tensor &value);

    const std::vector<ArgumentTensor> &writtenArguments() const { return m_writtenArguments; }
    const Tensors &lastStepInputs() const { return m_lastStepInputs; }

private:
    const Arguments &m_arguments;
    const Tensors &m_recordedOutputs;
    std::vector<bool> m_isRead;
    std::vector<ArgumentTensor> m_writtenArguments;
    Tensors m_lastStepInputs;
};

/// The tensor or number in @p argument. Errors refer to the argument as @p name.
Tensor convertToTensor(const Argument &argument, std::string_view name);

} // namespace driftscope::reference
