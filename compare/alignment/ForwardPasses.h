// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/ForwardPass.h"

#include <memory>
#include <vector>

namespace driftscope {

/// Splits @p dump at the calls of its token embedding, which is the table with as many rows as the logits have columns.
/// Empty for a dump without an embedding. Linear in the number of nodes.
std::vector<ForwardPass> findForwardPasses(const Dump &dump);

/// Searches both dumps in parallel. @p bench may be null.
std::shared_ptr<const RunPasses> findRunPasses(const Dump &target, const Dump *bench);
/// Alignment::passes or, if that is null, the result of a new search.
std::shared_ptr<const RunPasses> findRunPasses(const Alignment &alignment);

/// The size of the last axis of @p value; 1 for a scalar.
std::int64_t getLastDimension(const Dump &dump, ValueId value);

} // namespace driftscope
