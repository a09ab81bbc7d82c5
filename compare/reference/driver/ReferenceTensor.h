// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "model/TensorSource.h"

#include <memory>
#include <vector>

namespace driftscope {

/// A result of a call beside its reference. Both have the same shape.
struct ReferenceTensor
{
    ValueId value;
    std::shared_ptr<const TensorReader> recorded;
    std::shared_ptr<const TensorReader> reference; ///< Not rounded to the result's dtype.
};

using ReferenceTensors = std::vector<ReferenceTensor>;

} // namespace driftscope
