// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/ReportedResult.h"
#include "model/TimeSeries.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

template<typename Range>
    requires isInstanceOf<std::remove_const_t<Range>, IdRange>
void visitFields(Range &record, auto &&field)
{
    field("first", record.first);
    field("count", record.count);
}

template<typename Entry>
    requires isInstanceOf<std::remove_const_t<Entry>, std::pair>
void visitFields(Entry &record, auto &&field)
{
    field("first", record.first);
    field("second", record.second);
}

void visitFields(Is<DumpSource> auto &record, auto &&field)
{
    field("file", record.file);
    field("tensorFolder", record.tensorDirectory);
    field("step", record.step);
    field("rank", record.rank);
    field("moreFiles", record.moreFiles);
    field("hasHistory", record.isTimeSeries);
    field("format", record.format);
}

void visitFields(Is<Node> auto &record, auto &&field)
{
    field("name", record.name);
    field("prefix", record.prefix);
    field("path", record.path);
    field("operation", record.operation);
    field("call", record.call);
    field("microStep", record.microStep);
    field("forward", record.forward);
    field("original", record.original);
    field("values", record.values);
    field("stack", record.stack);
    field("source", record.source);
    field("kind", record.kind);
    field("direction", record.direction);
    field("hasRecord", record.hasRecord);
    field("isRecomputed", record.isRecomputed);
    field("hasRepairedParent", record.hasRepairedParent);
    field("isFlaggedNan", record.isFlaggedNan);
    field("isCopy", record.isCopy);
}

void visitFields(Is<Value> auto &record, auto &&field)
{
    field("statistics", record.statistics);
    field("forms", record.forms);
    field("node", record.node);
    field("slot", record.slot);
    field("typeName", record.typeName);
    field("text", record.text);
    field("checksum", record.checksum);
    field("file", record.file);
    field("placement", record.placement);
    field("shape", record.shape);
    field("derivation", record.derivation);
    field("source", record.source);
    field("role", record.role);
    field("kind", record.kind);
    field("dtype", record.dtype);
    field("requiresGrad", record.requiresGrad);
    field("isUnwritten", record.isUnwritten);
}

void visitFields(Is<Derivation> auto &record, auto &&field)
{
    field("operation", record.operation);
    field("axis", record.axis);
    field("parts", record.parts);
    field("blocks", record.blocks);
    field("isMirrored", record.isMirrored);
    field("factor", record.factor);
    field("dimensions", record.dimensions);
    field("strides", record.strides);
    field("diagonals", record.diagonals);
    field("offset", record.offset);
    field("runs", record.runs);
}

void visitFields(Is<ShardName> auto &record, auto &&field)
{
    field("node", record.node);
    field("source", record.source);
    field("name", record.name);
}

void visitFields(Is<Frame> auto &record, auto &&field)
{
    field("text", record.text);
    field("file", record.file);
    field("function", record.function);
    field("code", record.code);
    field("line", record.line);
    field("isFramework", record.isFramework);
}

void visitFields(Is<Diagnostic> auto &record, auto &&field)
{
    field("severity", record.severity);
    field("file", record.file);
    field("message", record.message);
}

void visitFields(Is<TimeSeries> auto &record, auto &&field)
{
    field("phase", record.phase);
    field("isRecorded", record.isRecorded);
    field("quantities", record.quantities);
    field("checksums", record.checksums);
}

void visitFields(Is<TimeSeriesTable> auto &record, auto &&field)
{
    field("steps", record.steps);
    field("tracks", record.tracks);
    field("resolution", record.resolution);
}

void visitFields(Is<ReportedResult> auto &record, auto &&field)
{
    field("metrics", record.metrics);
    field("index", record.index);
    field("benchName", record.benchName);
    field("benchTypeName", record.benchTypeName);
    field("deviation", record.deviation);
    field("failure", record.failure);
    field("overflows", record.overflows);
}

void visitFields(Is<TimeSeriesPair> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
}

void visitFields(Is<ReportedResultTable> auto &record, auto &&field)
{
    field("rows", record.rows);
}

void visitFields(Is<Dump> auto &record, auto &&field)
{
    field("sources", record.sources);
    field("framework", record.framework);
    field("mode", record.mode);
    field("task", record.task);
    field("level", record.level);
    field("omitsScalars", record.omitsScalars);
    field("hashesStorageOrder", record.hashesStorageOrder);
    field("strings", record.strings);
    field("shapes", record.shapes);
    field("nodes", record.nodes);
    field("values", record.values);
    field("derivations", record.derivations);
    field("shardNames", record.shardNames);
    field("importedNodes", record.importedNodes);
    field("tree", record.tree);
    field("frames", record.frames);
    field("stacks", record.stacks);
    field("diagnostics", record.diagnostics);
}

} // namespace driftscope::saved
