// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Recomputation.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<LocalError> auto &record, auto &&field)
{
    field("error", record.error);
    field("bound", record.bound);
    field("boundRatio", record.boundRatio);
    field("gain", record.gain);
    field("pattern", record.pattern);
    field("mantissaBits", record.mantissaBits);
}

void visitFields(Is<LocalFault> auto &record, auto &&field)
{
    field("localError", record.localError);
    field("isTargetFaulty", record.isTargetFaulty);
    field("isBenchFaulty", record.isBenchFaulty);
    field("inheritedError", record.inheritedError);
}

void visitFields(Is<SkippedOperator> auto &record, auto &&field)
{
    field("name", record.name);
    field("reason", record.reason);
    field("callCount", record.callCount);
}

void visitFields(Is<RecomputedValue> auto &record, auto &&field)
{
    field("value", record.value);
    field("localError", record.localError);
    field("patternClause", record.patternClause);
}

void visitFields(Is<RecomputedNode> auto &record, auto &&field)
{
    field("state", record.state);
    field("reason", record.reason);
    field("values", record.values);
    field("isUnreadable", record.isUnreadable);
}

void visitFields(Is<DumpRecomputation> auto &record, auto &&field)
{
    field("nodes", record.nodes);
}

void visitFields(Is<Recomputation> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("inheritedErrors", record.inheritedErrors);
}

} // namespace driftscope::saved
