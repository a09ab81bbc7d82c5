// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// The message of the diagnostic that hasLostOrder() looks for.
TranslatableMessage describeLostOrder();

/// Whether the records of @p dump were sorted by name, so that node ids are not in execution order.
bool hasLostOrder(const Dump &dump);

/// Whether the importer could not read all of @p dump, so that the absence of a call proves nothing.
bool hasLostRecords(const Dump &dump);

/// Whether both dumps have all of their records in execution order, as any conclusion about a whole step requires.
bool haveWholeSteps(const Dump &target, const Dump &bench);

} // namespace driftscope
