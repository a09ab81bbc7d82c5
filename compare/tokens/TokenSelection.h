// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/Segments.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace driftscope::batching {

/// Which tokens a tensor has along its token axes.
enum class TokenAxisKind : std::uint8_t {
    Query, ///< Those of its pass.
    Context, ///< Those of its pass, after those in the cache: keys and values.
    Scores, ///< Query by Context: attention scores and masks.
    Last, ///< The last of each batch row, as in the logits of a prefill.
};

/// How to take the same tokens from a tensor of each run.
struct TokenSelection
{
    PerSide<Derivation> gathers;
    PerSide<TokenAxisKind> kinds = {};
    PerSide<bool> isWhole = {}; ///< The gather takes every element in its own order.

    bool readsContext() const { return kinds[0] == TokenAxisKind::Context || kinds[0] == TokenAxisKind::Scores; }
    /// The indices into SegmentPlan::tokens along the result's token axis, unless readsContext().
    std::vector<std::size_t> listTokens(const Segment &segment) const;
};

/// Finds the token axes of two tensors from their shapes. Where several axes fit, as when a sequence is as long as an
/// attention head is wide, the elements decide.
class TokenSelector
{
public:
    TokenSelector(const PerSide<const Dump *> &dumps, const SegmentPlan &plan, const TensorSource &tensors,
                  const TaskContext &task);

    /// Unset if the tensors share no token axis. With @p hasRowValues, a first axis of the batch size may stand for the
    /// last token of each row. Throws Error.
    std::optional<TokenSelection> selectTokens(const Segment &segment, const PerSide<ValueId> &values,
                                               bool hasRowValues = false) const;
    /// Throws Error.
    std::unique_ptr<TensorReader> openSelection(const TokenSelection &selection, Side side) const;
    /// The relative L2 error of the selected elements; infinite if NaN or Inf is on one side. Throws Error.
    double measureSelection(const TokenSelection &selection) const;

private:
    PerSide<const Dump *> m_dumps;
    const SegmentPlan &m_plan;
    const TensorSource &m_tensors;
    const TaskContext &m_task;
};

} // namespace driftscope::batching
