// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/Mapping.h"
#include "model/Status.h"
#include "model/TensorSource.h"

namespace driftscope {

class RuleSet;

/// Whether either dump is a checkpoint, a configuration or a table of check results. @p bench may be null.
bool comparesNamedValues(const Dump &target, const Dump *bench);

/// The counterpart of align() for such dumps. A call trace stands for the parameters that it recorded. @p tensors are
/// sampled to pair renamed tensors and to find the layout of fused ones. Throws Error for two incompatible kinds.
Alignment alignNamedValues(DumpPtr target, DumpPtr bench, const Mapping &mapping, const TensorSource &tensors,
                           const TaskContext &task);

/// The rule set for a result of alignNamedValues(); null where the ordinary ones apply.
const RuleSet *findNamedValueRules(RuleSetKind rules, const Alignment &alignment);

} // namespace driftscope
