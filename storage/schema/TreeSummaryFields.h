// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TreeSummary.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<LayerError> auto &record, auto &&field)
{
    field("pair", record.pair);
    field("row", record.row);
    field("error", record.error);
    field("status", record.status);
}

void visitFields(Is<LayerSummary> auto &record, auto &&field)
{
    field("name", record.name);
    field("errors", record.errors);
    field("outputTolerance", record.outputTolerance);
    field("targetGradientNorm", record.targetGradientNorm);
    field("benchGradientNorm", record.benchGradientNorm);
}

void visitFields(Is<MonitoredGradientNorm> auto &record, auto &&field)
{
    field("step", record.step);
    field("target", record.target);
    field("bench", record.bench);
}

void visitFields(Is<TreeSummary> auto &record, auto &&field)
{
    field("layers", record.layers);
    field("firstNodeByStatus", record.firstNodeByStatus);
    field("gradientNorms", record.gradientNorms);
}

} // namespace driftscope::saved
