// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "storage/schema/RankFields.h"
#include "storage/schema/SavedReport.h"
#include "storage/schema/TreeSummaryFields.h"

namespace driftscope::saved {

void visitFields(Is<DumpPair> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("targetShards", record.targetShards);
    field("benchShards", record.benchShards);
}

void visitFields(Is<DumpPairSummary> auto &record, auto &&field)
{
    field("pairing", record.dumpPair);
    field("isUnreadable", record.isUnreadable);
    field("rules", record.rules);
    field("verdict", record.verdict);
    field("headline", record.headline);
    field("coverage", record.coverage);
    field("inputs", record.inputs);
    field("weights", record.weights);
    field("tokens", record.tokens);
    field("outcomes", record.outcomes);
    field("sensitivity", record.sensitivity);
    field("detectionLimit", record.detectionLimit);
    field("worst", record.worst);
    field("largestError", record.maxError);
    field("findings", record.findings);
    field("diagnostics", record.diagnostics);
    field("trace", record.trace);
    field("tree", record.tree);
}

void visitFields(Is<ReportFinding> auto &record, auto &&field)
{
    field("finding", record.finding);
    field("pairing", record.dumpPairIndex);
    field("index", record.index);
}

void visitFields(Is<ComparisonReport> auto &record, auto &&field)
{
    field("rules", record.rules);
    field("verdict", record.verdict);
    field("headline", record.headline);
    field("coverage", record.coverage);
    field("inputs", record.inputs);
    field("weights", record.weights);
    field("sensitivity", record.sensitivity);
    field("pairings", record.dumpPairs);
    field("findings", record.findings);
    field("inherited", record.inherited);
    field("links", record.links);
    field("vocabulary", record.vocabulary);
    field("diagnostics", record.diagnostics);
}

void visitFields(Is<PlannedPart> auto &record, auto &&field)
{
    field("name", record.name);
    field("pairing", record.dumpPair);
    field("isClaimed", record.isClaimed);
}

void visitFields(Is<ShardRecord> auto &record, auto &&field)
{
    field("index", record.index);
    field("count", record.count);
    field("settingsDigest", record.settingsDigest);
    field("dumpsDigest", record.dumpsDigest);
    field("plan", record.plan);
    field("sources", record.sources);
}

void visitFields(Is<SavedReport> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("noise", record.baseline);
    field("rules", record.rules);
    field("mapping", record.mapping);
    field("postProcessing", record.postProcessing);
    field("benignKeys", record.version1SuppressedKeys);
    field("suppressions", record.suppressions);
    field("planning", record.planning);
    field("hasMissingParts", record.hasMissingParts);
    field("result", record.result);
    field("shard", record.shard);
}

} // namespace driftscope::saved
