// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Mapping.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<ManualPair> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("includesChildren", record.includesChildren);
    field("includesRepeatedLayers", record.includesRepeatedLayers);
}

void visitFields(Is<RuleOrigin> auto &record, auto &&field)
{
    field("file", record.file);
    field("line", record.line);
}

void visitFields(Is<NameRule> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("origin", record.origin);
}

void visitFields(Is<SlotRule> auto &record, auto &&field)
{
    field("role", record.role);
    field("target", record.target);
    field("bench", record.bench);
}

void visitFields(Is<ApiRule> auto &record, auto &&field)
{
    field("names", record.names);
    field("slotRules", record.slotRules);
}

void visitFields(Is<LayerRule> auto &record, auto &&field)
{
    field("targetClass", record.targetClass);
    field("names", record.names);
}

void visitFields(Is<SavedPair> auto &record, auto &&field)
{
    field("pair", record.pair);
    field("origin", record.origin);
}

void visitFields(Is<Mapping> auto &record, auto &&field)
{
    field("preset", record.preset);
    field("apis", record.apis);
    field("cells", record.cells);
    field("layers", record.layers);
    field("rows", record.rows);
    field("savedPairs", record.savedPairs);
    field("manualPairs", record.manualPairs);
}

} // namespace driftscope::saved
