// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Which tensor of which operator a file or a row of statistic.csv is. The texts are views.
struct KernelTensorName
{
    std::string_view type;
    std::string_view operatorName;
    std::string_view slot;
    ValueRole role = ValueRole::Input;
    double timestamp = 0;
};

/// "type.name.task.stream.timestamp.input.slot.format[.dtype].npy", or the same with "output".
std::optional<KernelTensorName> parseKernelFileName(std::string_view file);

/// One tensor of a static-graph dump, before tensors are gathered into calls.
struct KernelTensor
{
    StringId type;
    StringId operatorName;
    double timestamp = 0;
    Value value;
};

KernelTensor makeKernelTensor(const KernelTensorName &name, StringPool &strings);

} // namespace driftscope
