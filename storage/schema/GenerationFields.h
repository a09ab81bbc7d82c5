// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Generation.h"
#include "model/Vocabulary.h"
#include "storage/schema/Reflection.h"

namespace driftscope::saved {

void visitFields(Is<GenerationStep> auto &record, auto &&field)
{
    field("tokenIndex", record.tokenIndex);
    field("pairs", record.pairs);
    field("followsDivergence", record.followsDivergence);
}

void visitFields(Is<GeneratedToken> auto &record, auto &&field)
{
    field("id", record.id);
    field("pair", record.pair);
}

void visitFields(Is<TokenCandidate> auto &record, auto &&field)
{
    field("id", record.id);
    field("targetLogit", record.targetLogit);
    field("benchLogit", record.benchLogit);
}

void visitFields(Is<TokenDivergence> auto &record, auto &&field)
{
    field("tokenIndex", record.tokenIndex);
    field("cause", record.cause);
    field("explanation", record.explanation);
    field("candidates", record.candidates);
    field("targetMargin", record.targetMargin);
    field("benchMargin", record.benchMargin);
    field("logitError", record.logitError);
}

void visitFields(Is<GeneratedSequence> auto &record, auto &&field)
{
    field("batchSize", record.batchSize);
    field("prompt", record.prompt);
    field("targetTokens", record.targetTokens);
    field("benchTokens", record.benchTokens);
    field("logitErrors", record.logitErrors);
    field("divergence", record.divergence);
}

void visitFields(Is<Generation> auto &record, auto &&field)
{
    field("steps", record.steps);
    field("sequences", record.sequences);
    field("parent", record.parent);
    field("inconclusiveReason", record.inconclusiveReason);
}

void visitFields(Is<Vocabulary> auto &record, auto &&field)
{
    field("tokens", record.tokens);
}

} // namespace driftscope::saved
