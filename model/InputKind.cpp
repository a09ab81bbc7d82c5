// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/InputKind.h"

namespace driftscope {

InputKind getInputKind(const DumpSource &source)
{
    if (source.format.starts_with("activations/"))
        return InputKind::ForeignCalls;
    if (source.format.starts_with("tensors/"))
        return InputKind::NamedTensors;
    if (source.format.starts_with("configuration/"))
        return InputKind::Configuration;
    return source.format.starts_with("results/") ? InputKind::CheckResults : InputKind::Calls;
}

InputKind getInputKind(const Dump &dump)
{
    if (dump.level == parametersLevel)
        return InputKind::NamedTensors;
    return dump.sources.empty() ? InputKind::Calls : getInputKind(dump.sources.front());
}

bool holdsNamedValues(const Dump &dump)
{
    return getInputKind(dump) >= InputKind::NamedTensors;
}

bool holdsTextValues(const Dump &dump)
{
    return getInputKind(dump) >= InputKind::Configuration;
}

double getStatisticResolution(const Dump &dump, const Value &value)
{
    constexpr double fiveDigits = 1e-4;
    return !value.file && value.source < dump.sources.size()
            && dump.sources[value.source].format == "activations/transformers"
        ? fiveDigits
        : 0;
}

} // namespace driftscope
