// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/TensorSource.h"

#include <unordered_map>

namespace driftscope {

/// Which tensors end in rows that nobody wrote. A grouped operator works on as many rows as its groups cover, in a
/// buffer that may be longer. The same padding is in its input, and in what the next few calls make of its output.
class ValidRows
{
public:
    ValidRows() = default;
    /// Reads the group sizes of every such operator on either side.
    ValidRows(const Alignment &alignment, const TensorSource &tensors, const TaskContext &task);

    /// How many indices of the first axis count. Where the sides disagree, the more.
    std::optional<std::int64_t> of(const AlignedValue &row) const;

private:
    std::unordered_map<ValueId, std::int64_t> m_target;
    std::unordered_map<ValueId, std::int64_t> m_bench;
};

/// Removes the statistics of such tensors where no file was saved, since they include the padding.
void dropPaddedStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task);

} // namespace driftscope
