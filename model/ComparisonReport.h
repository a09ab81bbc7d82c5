// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/RankSummary.h"

namespace driftscope {

struct TreeSummary;
struct TokenAlignment;
struct Vocabulary;

/// The dumps that one comparison reads. A side has several when its ranks are merged, and the bench has none
/// when a single run is shown.
struct DumpPair
{
    std::vector<DumpSource> target;
    std::vector<DumpSource> bench;
    /// Tensor-parallel ranks in each pipeline stage. A side's dumps are ordered by stage, then by shard.
    std::size_t targetShards = 1;
    std::size_t benchShards = 1;

    bool isMerged() const { return target.size() > 1 || bench.size() > 1; }
    std::optional<int> step() const { return target.front().step; }
    std::optional<int> rank() const { return target.front().rank; }
};

/// What is kept of a comparison once its tables have been released.
struct DumpPairSummary
{
    DumpPair dumpPair;
    bool isUnreadable = false; ///< It was not compared, and its first diagnostic says why.
    RuleSetKind rules = RuleSetKind::Rounding;
    Verdict verdict = Verdict::Inconclusive;
    TranslatableMessage headline;
    Coverage coverage;
    Agreement inputs = Agreement::Unknown;
    Agreement weights = Agreement::Unknown;
    std::shared_ptr<const OutcomeTable> outcomes; ///< May be null; read it with getOutcomes() of model/Outcome.h.
    TranslatableMessage sensitivity; ///< How small a fault the comparison could have missed.
    float detectionLimit = unknownError; ///< The relative error that `sensitivity` names.
    Status worst = Status::NotCompared; ///< Inherited when the error came from another rank or an earlier step.
    float maxError = unknownError;
    std::vector<Finding> findings; ///< As judged alone, inherited ones included.
    Diagnostics diagnostics;
    RankSummary trace;
    std::shared_ptr<const TreeSummary> tree; ///< Null if unreadable, or read from a file that does not store it.
    std::shared_ptr<const TokenAlignment> tokens; ///< Null unless the runs batch their tokens differently.
};

struct ReportFinding
{
    Finding finding;
    std::size_t dumpPairIndex
        = 0; ///< Index into ComparisonReport::dump pairs; the finding's ids belong to that comparison.
    std::optional<std::size_t> index; ///< Into that summary's findings; unset if only several ranks show it.
};

/// A finding of one comparison that another rank or an earlier step explains.
struct InheritedFinding
{
    std::size_t dumpPairIndex = 0;
    std::size_t finding = 0; ///< Index into DumpPairSummary::findings.
    Status status = Status::Inherited; ///< Rounding where nothing worse arrived.
    TranslatableMessage reason;
};

/// One call of RankSummary::calls.
struct CallRef
{
    std::size_t dumpPairIndex = 0;
    std::size_t call = 0;

    bool operator==(const CallRef &) const = default;
};

/// The calls that make up one collective or one transfer, by rank.
using CommunicationLink = std::vector<CallRef>;

/// The conclusion over every step and rank.
struct ComparisonReport
{
    RuleSetKind rules = RuleSetKind::Rounding;
    Verdict verdict = Verdict::Inconclusive;
    TranslatableMessage headline;
    Coverage coverage;
    Agreement inputs = Agreement::Unknown;
    Agreement weights = Agreement::Unknown;
    TranslatableMessage sensitivity; ///< That of the least sensitive dump pair.
    std::vector<DumpPairSummary> dumpPairs;
    std::vector<ReportFinding> findings; ///< Most important first.
    std::vector<InheritedFinding> inherited;
    std::vector<CommunicationLink> links;
    std::shared_ptr<const Vocabulary> vocabulary; ///< Null unless the user named a tokenizer; see model/Vocabulary.h.
    Diagnostics diagnostics;

    const CommunicationCall &call(CallRef at) const { return dumpPairs[at.dumpPairIndex].trace.calls[at.call]; }
    /// The other ranks' calls that a communication node exchanges data with. A linear search.
    std::vector<CallRef> findPeers(std::size_t dumpPairIndex, AlignedNodeId pair) const;
};

using ComparisonReportPtr = std::shared_ptr<const ComparisonReport>;

} // namespace driftscope
