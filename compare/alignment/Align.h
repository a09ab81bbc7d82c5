// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/Mapping.h"

namespace driftscope {

/// Pairs the nodes and values of two dumps. A null @p bench gives the alignment of a single run.
Alignment align(DumpPtr target, DumpPtr bench, const Mapping &mapping = {}, const TaskContext &task = {});

/// As align(), for dumps that record no calls: what @p mapping leaves free is paired by name alone.
Alignment alignByName(DumpPtr target, DumpPtr bench, const Mapping &mapping = {}, const TaskContext &task = {});

/// For the two sides of an offline-inference result, which have the same node and value ids.
Alignment alignById(DumpPtr target, DumpPtr bench);

} // namespace driftscope
