// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/CallCheck.h"

#include <vector>

namespace driftscope::reference {

// Each check throws SkippedCallError, Error or CancelledError.

CallCheck checkForwardApi(NodeId node, const ResolvedOperator &resolved, const CheckContext &context);
/// The record of @p node holds only the last autograd step of the forward call.
CallCheck checkBackwardApi(NodeId node, const ResolvedOperator &resolved, const CheckContext &context);

/// The values of @p node that have @p role, None included.
std::vector<ValueId> listValues(const Dump &dump, NodeId node, ValueRole role);
/// Makes each recorded output, other than an auxiliary one, a result of the forward @p call.
void addOutputResults(PreparedCall &call, const CheckContext &context);
/// Turns @p call into a backward call that receives the inputs of the record @p backward.
void addOutputGradients(PreparedCall &call, NodeId backward, const CheckContext &context);

} // namespace driftscope::reference
