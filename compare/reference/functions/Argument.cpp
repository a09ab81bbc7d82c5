// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/Argument.h"

#include <utility>

namespace driftscope::reference {

Argument Argument::fromBoolean(bool value)
{
    return {.kind = ArgumentKind::Boolean, .number = value ? 1.0 : 0.0};
}

Argument Argument::fromInteger(std::int64_t value)
{
    return {.kind = ArgumentKind::Integer, .number = static_cast<double>(value)};
}

Argument Argument::fromReal(double value)
{
    return {.kind = ArgumentKind::Real, .number = value};
}

Argument Argument::fromText(std::string value)
{
    return {.kind = ArgumentKind::Text, .text = std::move(value)};
}

Argument Argument::fromTensor(Tensor value, bool requiresGradient)
{
    return {.kind = ArgumentKind::Tensor, .tensor = std::move(value), .requiresGradient = requiresGradient};
}

Argument Argument::fromItems(std::vector<Argument> values)
{
    return {.kind = ArgumentKind::List, .items = std::move(values)};
}

} // namespace driftscope::reference
