// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope {

enum class ArgumentSource : std::uint8_t {
    Missing, ///< Not recorded and without a default, or not a parameter of the operator.
    Recorded,
    Default, ///< Omitted by the caller.
    /// The dump omits the value: a positional dtype or device, an empty list, or a module's attribute such as `eps`.
    /// The accessors return the default, which the call may not have used.
    Unrecorded,
};

/// One argument of a call: a view of its recorded values, or its default. Each typed accessor returns an empty result
/// if the argument is missing, is None or has another type. The dump must outlive the argument.
struct Argument
{
    const Dump *dump = nullptr;
    std::string_view name; ///< Empty for a positional argument that matches no parameter.
    std::string_view defaultText;
    IdRange<ValueId> values; ///< One value, or the flattened elements of a list.
    ArgumentSource source = ArgumentSource::Missing;
    ArgumentAccess access = ArgumentAccess::Read;
    /// The number of leading slot segments that all of `values` share. The next segment is the index in the list.
    std::uint16_t slotDepth = 1;

    bool isRecorded() const { return source == ArgumentSource::Recorded; }
    /// None, whether recorded or by default. A missing argument is not None.
    bool isNone() const;
    /// Neither missing nor None.
    bool hasValue() const;
    /// A recorded list, tuple or dictionary, or variadic positional arguments.
    bool isList() const;

    ValueId getTensor() const;
    /// The elements of a list of tensors, or the one tensor.
    std::vector<ValueId> getTensors() const;
    /// Accepts an integer or a boolean.
    std::optional<std::int64_t> getInteger() const;
    /// Accepts a real number, an integer or a boolean.
    std::optional<double> getReal() const;
    /// Accepts a boolean or an integer.
    std::optional<bool> getBoolean() const;
    /// Accepts a string or an enumerator such as a ReduceOp.
    std::optional<std::string_view> getString() const;
    std::optional<DType> getDType() const;
    /// Accepts a list, variadic arguments, a torch.Size or one integer.
    std::optional<std::vector<std::int64_t>> getIntegers() const;
    std::optional<std::vector<double>> getReals() const;
    /// The elements of a list, which may be lists themselves. Empty unless isList().
    std::vector<Argument> getElements() const;
    /// As Python prints it: "True", "[2, 3]", "'mean'". A tensor is "tensor".
    std::string formatValue() const;
};

/// The arguments of one forward call, by parameter name. Binding is linear in the number of recorded values.
///
/// - A reversed call binds as the plain operator: `x.__rsub__(1)` is `sub` with input=1 and other=x.
/// - A `_foreach_` call binds lists to the parameters of the element-wise operator; see splitForeach().
/// - A module binds its inputs by position and its parameters ("weight", "bias") by name.
/// - Every operator accepts the keyword `out`, with ArgumentAccess::Write.
class BoundArguments
{
public:
    /// For a backward or gradient node, pass its Node::forward.
    BoundArguments(const Dump &dump, NodeId node);
    /// Saves the lookup of @p resolved.
    BoundArguments(const Dump &dump, NodeId node, const ResolvedOperator &resolved);

    const ResolvedOperator &getOperator() const { return m_operator; }
    /// Whether a signature accounts for every recorded argument, and every required parameter has one.
    bool isComplete() const { return m_isComplete; }

    /// The argument named @p name; ArgumentSource::Missing if there is none.
    const Argument &operator[](std::string_view name) const;
    /// The parameters in the order of the signature, then the recorded arguments that match none.
    std::span<const Argument> getArguments() const { return m_arguments; }
    /// The argument that contains @p value; null for an output.
    const Argument *findArgument(ValueId value) const;
    /// One call of the element-wise operator for each list element of a `_foreach_` call; otherwise a copy of this.
    std::vector<BoundArguments> splitForeach() const;

private:
    ResolvedOperator m_operator;
    const OperatorSignature *m_signature = nullptr;
    std::vector<Argument> m_arguments;
    bool m_isComplete = false;
};

/// Segment @p index of a Value::slot such as "1.0"; empty if there is none.
std::string_view getSlotSegment(std::string_view slot, std::size_t index);

/// The parameter name of @p value followed by its index in a list: "training", "tensors.1". For a named output, its
/// name. Empty if the registry has none.
std::string formatArgumentName(const Dump &dump, ValueId value);

/// msprobe's label of @p value, followed by the registry's name if the label lacks it: "input.2 (training)".
std::string formatNamedSlotLabel(const Dump &dump, ValueId value);

} // namespace driftscope
