// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<AlignedNode> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("rows", record.rows);
    field("confidence", record.confidence);
    field("reason", record.reason);
}

void visitFields(Is<AlignedValue> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("pair", record.pair);
    field("isReshaped", record.isReshaped);
    field("isCovered", record.isCovered);
    field("tokenScope", record.tokenScope);
}

void visitFields(Is<Alignment> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("pairs", record.pairs);
    field("rows", record.rows);
    field("tree", record.tree);
    field("pairOfTarget", record.pairOfTarget);
    field("pairOfBench", record.pairOfBench);
    field("tokens", record.tokens);
    field("diagnostics", record.diagnostics);
}

void visitFields(Is<ProductSums> auto &record, auto &&field)
{
    field("targetSquares", record.targetSquares);
    field("benchSquares", record.benchSquares);
    field("products", record.products);
    field("errorSquares", record.errorSquares);
}

void visitFields(Is<TensorMetrics> auto &record, auto &&field)
{
    field("all", record.all);
    field("live", record.live);
    field("errorSum", record.errorSum);
    field("maxAbsoluteError", record.maxAbsoluteError);
    field("maxRelativeError", record.maxRelativeError);
    field("elementCount", record.elementCount);
    field("differingCount", record.differingCount);
    field("withinOneThousandth", record.withinOneThousandth);
    field("withinFiveThousandths", record.withinFiveThousandths);
    field("zeroBenchCount", record.zeroBenchCount);
    field("maskedCount", record.maskedCount);
    field("targetNanCount", record.targetNanCount);
    field("targetInfCount", record.targetInfCount);
    field("benchNanCount", record.benchNanCount);
    field("benchInfCount", record.benchInfCount);
    field("nonFiniteMismatchCount", record.nonFiniteMismatchCount);
    field("state", record.state);
    field("note", record.note);
}

void visitFields(Is<MatrixTransform> auto &record, auto &&field)
{
    field("left", record.left);
    field("right", record.right);
}

void visitFields(Is<PostProcessing> auto &record, auto &&field)
{
    field("cropsPadding", record.cropsPadding);
    field("target", record.target);
    field("bench", record.bench);
}

void visitFields(Is<Measurements> auto &record, auto &&field)
{
    field("rows", record.rows);
    field("diagnostics", record.diagnostics);
    field("postProcessing", record.postProcessing);
}

void visitFields(Is<Coverage> auto &record, auto &&field)
{
    field("targetNodes", record.targetNodes);
    field("benchNodes", record.benchNodes);
    field("pairedNodes", record.pairedNodes);
    field("recomputedNodes", record.recomputedNodes);
    field("apiCalls", record.apiCalls);
    field("recomputedApiCalls", record.recomputedApiCalls);
    field("skippedOperators", record.skippedOperators);
    field("tensors", record.tensors);
    field("comparedTensors", record.comparedTensors);
    field("measuredTensors", record.measuredTensors);
    field("nodesByStatus", record.nodesByStatus);
}

void visitFields(Is<RowEvaluation> auto &record, auto &&field)
{
    field("error", record.error);
    field("note", record.note);
    field("status", record.status);
}

void visitFields(Is<NodeEvaluation> auto &record, auto &&field)
{
    field("error", record.error);
    field("allowance", record.tolerance);
    field("status", record.status);
    field("worstInside", record.worstInside);
    field("targetOverflow", record.targetOverflow);
    field("benchOverflow", record.benchOverflow);
}

void visitFields(Is<Note> auto &record, auto &&field)
{
    field("level", record.level);
    field("text", record.text);
    field("previous", record.previous);
}

void visitFields(Is<SourceLine> auto &record, auto &&field)
{
    field("file", record.file);
    field("line", record.line);
    field("code", record.code);
}

void visitFields(Is<Finding> auto &record, auto &&field)
{
    field("kind", record.kind);
    field("node", record.node);
    field("benchNode", record.benchNode);
    field("step", record.step);
    field("rank", record.rank);
    field("key", record.key);
    field("summary", record.summary);
    field("evidence", record.evidence);
    field("advice", record.advice);
    field("localFault", record.localFault);
    field("targetSource", record.targetSource);
    field("benchSource", record.benchSource);
    field("error", record.error);
    field("importance", record.importance);
    field("inheritedCount", record.inheritedCount);
    field("hasThinEvidence", record.isLowConfidence);
    field("isBenign", record.isSuppressed);
    field("acceptedError", record.acceptedError);
    field("pair", record.pair);
    field("row", record.row);
    field("repeats", record.repeats);
}

void visitFields(Is<FlowEdge> auto &record, auto &&field)
{
    field("from", record.from);
    field("to", record.to);
    field("confidence", record.confidence);
}

void visitFields(Is<Evaluation> auto &record, auto &&field)
{
    field("rules", record.rules);
    field("verdict", record.verdict);
    field("headline", record.headline);
    field("headlinePair", record.headlinePair);
    field("doubt", record.inconclusiveReason);
    field("coverage", record.coverage);
    field("inputs", record.inputs);
    field("weights", record.weights);
    field("outcomes", record.outcomes);
    field("sensitivity", record.sensitivity);
    field("detectionLimit", record.detectionLimit);
    field("rows", record.rows);
    field("pairs", record.pairs);
    field("shownSteps", record.shownSteps);
    field("notes", record.notes);
    field("findings", record.findings);
    field("flow", record.flow);
    field("diagnostics", record.diagnostics);
}

void visitFields(Is<Comparison> auto &record, auto &&field)
{
    field("alignment", record.alignment);
    field("measurements", record.measurements);
    field("recomputation", record.recomputation);
    field("judgement", record.evaluation);
    field("isPreview", record.isPreview);
    field("noise", record.baseline);
    field("timeSeries", record.timeSeries);
    field("reportedResults", record.reportedResults);
}

} // namespace driftscope::saved
