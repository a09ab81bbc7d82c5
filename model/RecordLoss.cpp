// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/RecordLoss.h"

#include <algorithm>

namespace driftscope {

TranslatableMessage describeLostOrder()
{
    return TranslatableMessage::tr("The records were sorted by name, which loses the order of execution, so "
                                   "findings may name the wrong call. Use the file as msprobe wrote it.");
}

bool hasLostOrder(const Dump &dump)
{
    return std::ranges::contains(dump.diagnostics, describeLostOrder(), &Diagnostic::message);
}

bool hasLostRecords(const Dump &dump)
{
    return std::ranges::contains(dump.diagnostics, Severity::Error, &Diagnostic::severity);
}

bool haveWholeSteps(const Dump &target, const Dump &bench)
{
    return !hasLostRecords(target) && !hasLostRecords(bench) && !hasLostOrder(target) && !hasLostOrder(bench);
}

} // namespace driftscope
