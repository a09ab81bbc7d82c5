// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/ScalarKernel.h"
#include "model/Alignment.h"
#include "model/TensorSource.h"

namespace driftscope {

/// The open tensors of one row. A side without elements is null; the methods need both.
struct RowTensors
{
    std::unique_ptr<TensorReader> target;
    std::unique_ptr<TensorReader> bench;
    FillLimits fill;
    bool isReshaped = false;
    TranslatableMessage note; ///< What was done to them, if anything.

    /// Whether their elements correspond one to one.
    bool areComparable() const;
    TranslatableMessage describeShapes() const;
    /// Whether both have at least @p rows indices on their first axis, and one has more.
    bool hasRowsBeyond(std::int64_t rows) const;
    void keepRows(std::int64_t rows);
};

/// Opens a row and applies its calibrations. Throws Error.
RowTensors openRow(const Alignment &alignment, AlignedValueId row, const TensorSource &tensors,
                   const PostProcessing &postProcessing);

/// Opens a row as measure() saw it: calibrated, and without padding. Throws Error.
RowTensors openMeasuredRow(const Alignment &alignment, const Measurements &measurements, AlignedValueId row,
                           const TensorSource &tensors);

} // namespace driftscope
