// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"

#include <string>
#include <vector>

namespace driftscope::reference {

enum class ArgumentKind : std::uint8_t {
    None,
    Boolean,
    Integer,
    Real,
    Text, ///< Also a dtype ("torch.float16"), a device and a ReduceOp, as the dump spells them.
    Tensor,
    List, ///< Also a tuple, a torch.Size, and the positional arguments of a variadic parameter.
    Slice, ///< `items` holds start, stop and step, each None or Integer.
    Ellipsis,
    Opaque, ///< An object whose value the dump does not hold, such as a positional dtype, recorded as `{}`.
};

/// The value of one argument of a call, or of one item of a list.
struct Argument
{
    ArgumentKind kind = ArgumentKind::None;
    double number = 0;
    std::string text;
    Tensor tensor;
    bool requiresGradient = false;
    std::vector<Argument> items;

    static Argument fromBoolean(bool value);
    static Argument fromInteger(std::int64_t value);
    static Argument fromReal(double value);
    static Argument fromText(std::string value);
    static Argument fromTensor(Tensor value, bool requiresGradient = false);
    static Argument fromItems(std::vector<Argument> values);
};

struct NamedArgument
{
    std::string name; ///< OperatorParameter::name.
    Argument value;
};

/// The arguments that the caller passed. Omitted ones take their defaults.
using Arguments = std::vector<NamedArgument>;

} // namespace driftscope::reference
