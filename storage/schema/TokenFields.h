// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TokenAlignment.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<Batching> auto &record, auto &&field)
{
    field("passCount", record.passCount);
    field("sequenceCount", record.sequenceCount);
    field("tokenCount", record.tokenCount);
    field("unmatchedTokenCount", record.unmatchedTokenCount);
    field("usesCache", record.usesCache);
    field("isPadded", record.isPadded);
    field("isPacked", record.isPacked);
}

void visitFields(Is<AlignedToken> auto &record, auto &&field)
{
    field("sequence", record.sequence);
    field("position", record.position);
    field("id", record.id);
    field("nextId", record.nextId);
    field("targetLogProbability", record.targetLogProbability);
    field("benchLogProbability", record.benchLogProbability);
    field("pair", record.pair);
}

void visitFields(Is<TokenAlignment> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("tokens", record.tokens);
    field("inconclusiveReason", record.inconclusiveReason);
}

} // namespace driftscope::saved
