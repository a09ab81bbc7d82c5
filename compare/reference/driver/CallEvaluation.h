// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PreparedCall.h"

#include <functional>
#include <span>
#include <vector>

namespace driftscope::reference {

/// Consecutive elements of the reference of one result.
struct ReferenceBlock
{
    std::size_t resultIndex = 0; ///< Into PreparedCall::results.
    std::int64_t first = 0;
    std::span<const double> elements;
    std::span<const double> errorScales; ///< May be empty unless requested.
    std::int64_t reductionLength = 1;
    bool isExact = false;
};

using ReferenceBlockCallback = std::function<void(const ReferenceBlock &)>;

/// The most elements of one slice, or of one result that is held whole: 512 MiB of float64.
constexpr std::int64_t maximumWorkingSetSize = std::int64_t(1) << 26;

/// Evaluates @p call slice by slice, and passes on each element of each result once. A result that the reference
/// function does not define gets no block. Several threads may call @p onBlock at once.
/// Throws SkippedCallError, Error or CancelledError.
void evaluateCall(PreparedCall call, bool tracksErrorScale, const TaskContext &task,
                  const ReferenceBlockCallback &onBlock);

/// Evaluates the backward @p call whole, and passes on every gradient that its last autograd step may have returned,
/// as a block whose resultIndex counts the candidates.
void evaluateLastStep(const PreparedCall &call, const ReferenceBlockCallback &onCandidate);

} // namespace driftscope::reference
