// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Outcome.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<Outcome> auto &record, auto &&field)
{
    field("kind", record.kind);
    field("node", record.node);
    field("benchNode", record.benchNode);
    field("pair", record.pair);
    field("targetRow", record.targetRow);
    field("benchRow", record.benchRow);
    field("target", record.target);
    field("bench", record.bench);
    field("relativeError", record.relativeError);
    field("tolerance", record.tolerance);
    field("agreement", record.agreement);
    field("isMeasured", record.isMeasured);
    field("isMedian", record.isMedian);
    field("isTargetNonFinite", record.isTargetNonFinite);
    field("isBenchNonFinite", record.isBenchNonFinite);
    field("top1Agreement", record.top1Agreement);
    field("updateError", record.updateError);
}

void visitFields(Is<ParameterOutcome> auto &record, auto &&field)
{
    field("name", record.name);
    field("weightRow", record.weightRow);
    field("gradientRow", record.gradientRow);
    field("dtype", record.dtype);
    field("weightError", record.weightError);
    field("gradientError", record.gradientError);
    field("targetGradientNorm", record.targetGradientNorm);
    field("benchGradientNorm", record.benchGradientNorm);
    field("updateError", record.updateError);
    field("targetSample", record.targetSample);
    field("benchSample", record.benchSample);
}

void visitFields(Is<OutcomeTable> auto &record, auto &&field)
{
    field("outcomes", record.outcomes);
    field("parameters", record.parameters);
    field("generation", record.generation);
    field("precision", record.precision);
    field("isTrained", record.isTrained);
    field("hasUncomparedOptimizer", record.hasUncomparedOptimizer);
}

} // namespace driftscope::saved
