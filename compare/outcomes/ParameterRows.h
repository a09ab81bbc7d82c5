// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"

#include <string>
#include <vector>

namespace driftscope {

/// Where the dumps record one module parameter.
struct ParameterRows
{
    std::string name; ///< "blocks.0.fc.weight", by the target's module path if the target has the parameter.
    AlignedValueId weight; ///< The first paired row or, failing that, the first row. None if only gradients exist.
    /// Each side's last gradient record, which includes the earlier micro-batches.
    AlignedValueId targetGradient;
    AlignedValueId benchGradient;
};

/// In the order of their first record.
std::vector<ParameterRows> findParameterRows(const Alignment &alignment);

} // namespace driftscope
