// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/TensorSource.h"

#include <optional>

namespace driftscope {

/// How two tensors of integer ids, such as routed experts, differ as choices.
struct IndexSetDifference
{
    std::int64_t rowCount = 0;
    std::int64_t changedRowCount = 0; ///< Rows that chose another set.
    std::int64_t reorderedRowCount = 0; ///< Rows that chose the same set in another order.
    std::int64_t firstChangedRow = 0;
    /// The widest gap, on either side, between the scores of an id that only the target chose and one that only the
    /// bench chose. 0 is an exact tie. Unset without changed rows, or without scores that fit the ids.
    std::optional<double> margin;
    /// The widest such gap as a share of those two scores, or of the row's typical score if that is larger.
    /// A tie has this within the scores' own relative error.
    std::optional<double> relativeMargin;
};

/// A row is the last axis of the ids. Given scores, whose last axis the ids index, it is the ids for one row of those,
/// so the result of argmax works too. Ids of unequal element counts give no rows. Throws Error or CancelledError.
IndexSetDifference compareIndexSets(const TensorReader &targetIds, const TensorReader &benchIds,
                                    const TensorReader *targetScores = nullptr,
                                    const TensorReader *benchScores = nullptr, const TaskContext &task = {});

} // namespace driftscope
