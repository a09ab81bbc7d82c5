// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<Fingerprint> auto &record, auto &&field)
{
    field("hash", record.hash);
    field("max", record.max);
    field("min", record.min);
    field("rootMeanSquare", record.rootMeanSquare);
    field("mean", record.mean);
}

void visitFields(Is<TensorSummary> auto &record, auto &&field)
{
    field("target", record.target);
    field("bench", record.bench);
    field("elementCount", record.elementCount);
    field("error", record.error);
    field("dtype", record.dtype);
    field("status", record.status);
    field("isMeasured", record.isMeasured);
    field("isNonFinite", record.isNonFinite);
}

void visitFields(Is<CommunicationCall> auto &record, auto &&field)
{
    field("node", record.node);
    field("operation", record.operation);
    field("pair", record.pair);
    field("exchange", record.exchange);
    field("rank", record.rank);
    field("peer", record.peer);
    field("group", record.group);
    field("sent", record.sent);
    field("received", record.received);
}

void visitFields(Is<ParameterSummary> auto &record, auto &&field)
{
    field("name", record.name);
    field("node", record.node);
    field("pair", record.pair);
    field("row", record.row);
    field("tensor", record.tensor);
}

void visitFields(Is<WrongValue> auto &record, auto &&field)
{
    field("hash", record.hash);
    field("pair", record.pair);
}

void visitFields(Is<FindingSummary> auto &record, auto &&field)
{
    field("hash", record.hash);
    field("isConsumed", record.isConsumed);
    field("hasNonFiniteInput", record.hasNonFiniteInput);
    field("isInUpdate", record.isInUpdate);
}

void visitFields(Is<TimeSeriesSummary> auto &record, auto &&field)
{
    field("node", record.node);
    field("step", record.step);
    field("error", record.error);
    field("status", record.status);
}

void visitFields(Is<RankSummary> auto &record, auto &&field)
{
    field("calls", record.calls);
    field("parameters", record.parameters);
    field("wrongValues", record.wrongValues);
    field("tracks", record.tracks);
    field("findings", record.findings);
    field("firstDifference", record.firstDifference);
    field("doubt", record.inconclusiveReason);
}

void visitFields(Is<InheritedFinding> auto &record, auto &&field)
{
    field("pairing", record.dumpPairIndex);
    field("finding", record.finding);
    field("status", record.status);
    field("reason", record.reason);
}

void visitFields(Is<CallRef> auto &record, auto &&field)
{
    field("pairing", record.dumpPairIndex);
    field("call", record.call);
}

} // namespace driftscope::saved
