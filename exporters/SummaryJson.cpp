// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Reports.h"

#include "exporters/GenerationJson.h"
#include "model/Outcome.h"
#include "model/TokenAlignment.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace driftscope {
namespace {

using SummaryValue = nlohmann::ordered_json;

SummaryValue getSummary(std::optional<int> number)
{
    return number ? SummaryValue(*number) : SummaryValue();
}

/// JSON has no infinity, and null already means "unknown".
SummaryValue summaryOfError(double error)
{
    return std::isinf(error) ? SummaryValue("inf") : SummaryValue(error);
}

SummaryValue getSummary(const SourceLine &source)
{
    if (source.file.empty())
        return nullptr;
    return {{"file", source.file}, {"line", source.line}, {"code", source.code}};
}

SummaryValue getSummary(const Coverage &coverage)
{
    SummaryValue byStatus = SummaryValue::object();
    for (std::size_t status = 0; status < statusCount; ++status)
        byStatus[std::string(getKeyword(static_cast<Status>(status)))] = coverage.nodesByStatus[status];
    SummaryValue skipped = SummaryValue::array();
    for (const SkippedOperator &entry : coverage.skippedOperators)
        skipped.push_back({{"operator", entry.name}, {"reason", getKeyword(entry.reason)}, {"calls", entry.callCount}});
    return {{"target_nodes", coverage.targetNodes},
            {"bench_nodes", coverage.benchNodes},
            {"paired_nodes", coverage.pairedNodes},
            {"recomputed_nodes", coverage.recomputedNodes},
            {"api_calls", coverage.apiCalls},
            {"recomputed_api_calls", coverage.recomputedApiCalls},
            {"not_recomputed", skipped},
            {"tensors", coverage.tensors},
            {"compared_tensors", coverage.comparedTensors},
            {"measured_tensors", coverage.measuredTensors},
            {"nodes_by_status", byStatus}};
}

SummaryValue summaryOfComparability(Agreement inputs, Agreement weights)
{
    constexpr std::array words = {"unknown", "agree", "differ"};
    return {{"inputs", words[static_cast<std::size_t>(inputs)]}, {"weights", words[static_cast<std::size_t>(weights)]}};
}

SummaryValue getSummary(const TranslatableMessage &text)
{
    return text.toUtf8();
}

SummaryValue getSummary(const DumpSource &source)
{
    return source.file;
}

SummaryValue getSummary(const Diagnostic &diagnostic)
{
    constexpr std::array words = {"info", "warning", "error"};
    return {{"severity", words[static_cast<std::size_t>(diagnostic.severity)]},
            {"file", diagnostic.file},
            {"message", diagnostic.message.toUtf8()}};
}

SummaryValue getSummary(const std::optional<LocalFault> &fault)
{
    if (!fault)
        return nullptr;
    const LocalError &error = fault->localError;
    const char *oneSide = fault->isTargetFaulty ? "target" : "bench";
    return {{"side", fault->isTargetFaulty && fault->isBenchFaulty ? "both" : oneSide},
            {"local_error", summaryOfError(error.error)},
            {"bound", summaryOfError(error.bound)},
            {"bound_ratio", summaryOfError(error.boundRatio)},
            {"gain", summaryOfError(error.gain)},
            {"inherited_error", summaryOfError(fault->inheritedError)},
            {"pattern", getKeyword(error.pattern)},
            {"mantissa_bits", error.mantissaBits == 0 ? SummaryValue() : SummaryValue(error.mantissaBits)}};
}

SummaryValue getSummary(const ReportFinding &found);
SummaryValue getSummary(const DumpPairSummary &summary);

template<typename Item>
SummaryValue getSummary(const std::vector<Item> &items)
{
    SummaryValue list = SummaryValue::array();
    for (const Item &item : items)
        list.push_back(getSummary(item));
    return list;
}

SummaryValue getSummary(const ReportFinding &found)
{
    const Finding &finding = found.finding;
    return {{"node", finding.node},
            {"bench_node", finding.benchNode},
            {"step", getSummary(finding.step)},
            {"rank", getSummary(finding.rank)},
            {"kind", getKeyword(finding.kind)},
            {"summary", getSummary(finding.summary)},
            {"evidence", getSummary(finding.evidence)},
            {"advice", getSummary(finding.advice)},
            {"target_source", getSummary(finding.targetSource)},
            {"bench_source", getSummary(finding.benchSource)},
            {"key", finding.key},
            {"error", summaryOfError(finding.error)},
            {"recomputation", getSummary(finding.localFault)},
            {"repeats", finding.repeats.size()},
            {"inherited_nodes", finding.inheritedCount},
            {"thin_evidence", finding.isLowConfidence},
            {"benign", finding.isSuppressed},
            {"accepted_error", summaryOfError(finding.acceptedError.value_or(unknownNumber))}};
}

SummaryValue summarizeOutcomes(const ComparisonReport &result)
{
    const auto summarizeValue = [](double value, bool isNonFinite) {
        if (std::isinf(value))
            return SummaryValue(value > 0 ? "inf" : "-inf");
        return std::isnan(value) && isNonFinite ? SummaryValue("nan") : SummaryValue(value);
    };
    SummaryValue list = SummaryValue::array();
    for (const DumpPairSummary &summary : result.dumpPairs) {
        for (const Outcome &outcome : getOutcomes(summary.outcomes).outcomes) {
            const bool isCompared = outcome.agreement != Agreement::Unknown;
            list.push_back(
                {{"kind", getKeyword(outcome.kind)},
                 {"step", getSummary(summary.dumpPair.step())},
                 {"rank", getSummary(summary.dumpPair.rank())},
                 {"target", summarizeValue(outcome.target, outcome.isTargetNonFinite)},
                 {"bench", summarizeValue(outcome.bench, outcome.isBenchNonFinite)},
                 {"relative_error", summaryOfError(outcome.relativeError)},
                 {"agrees", isCompared ? SummaryValue(outcome.agreement == Agreement::Agree) : SummaryValue()},
                 {"tolerance", outcome.tolerance},
                 {"node", outcome.node},
                 {"bench_node", outcome.benchNode},
                 {"top1_agreement", outcome.top1Agreement.value_or(unknownNumber)},
                 {"update_error", outcome.updateError.value_or(unknownNumber)}});
        }
    }
    return list;
}

SummaryValue summarizeBatching(const Batching &batching)
{
    return {{"passes", batching.passCount},
            {"tokens", batching.tokenCount},
            {"unmatched_tokens", batching.unmatchedTokenCount},
            {"cached", batching.usesCache},
            {"padded", batching.isPadded},
            {"packed", batching.isPacked}};
}

SummaryValue summarizeTokenAlignments(const ComparisonReport &result)
{
    SummaryValue list = SummaryValue::array();
    for (const DumpPairSummary &summary : result.dumpPairs) {
        if (!summary.tokens)
            continue;
        SummaryValue tokens = SummaryValue::array();
        for (const AlignedToken &token : summary.tokens->tokens) {
            tokens.push_back({{"sequence", token.sequence},
                              {"position", token.position},
                              {"id", token.id},
                              {"next_id", token.nextId < 0 ? SummaryValue() : SummaryValue(token.nextId)},
                              {"target", token.targetLogProbability},
                              {"bench", token.benchLogProbability},
                              {"difference", token.getLogProbabilityDifference()}});
        }
        SummaryValue logProbability;
        if (const auto differences = summary.tokens->summarizeLogProbabilities()) {
            logProbability = {{"tokens", differences->tokenCount},
                              {"mean_absolute_difference", summaryOfError(differences->meanAbsoluteDifference)},
                              {"max_absolute_difference", summaryOfError(differences->maxAbsoluteDifference)}};
        }
        list.push_back({{"step", getSummary(summary.dumpPair.step())},
                        {"rank", getSummary(summary.dumpPair.rank())},
                        {"target", summarizeBatching(summary.tokens->target)},
                        {"bench", summarizeBatching(summary.tokens->bench)},
                        {"log_probability", logProbability},
                        {"tokens", tokens}});
    }
    return list;
}

SummaryValue getSummary(const DumpPairSummary &summary)
{
    return {{"step", getSummary(summary.dumpPair.step())},
            {"rank", getSummary(summary.dumpPair.rank())},
            {"target", getSummary(summary.dumpPair.target)},
            {"bench", getSummary(summary.dumpPair.bench)},
            {"verdict", getKeyword(summary.verdict)},
            {"headline", getSummary(summary.headline)},
            {"largest_error", summaryOfError(summary.maxError)},
            {"detection_limit", summary.detectionLimit},
            {"coverage", getSummary(summary.coverage)},
            {"comparability", summaryOfComparability(summary.inputs, summary.weights)}};
}

} // namespace

std::string formatSummaryJson(const ComparisonReport &result)
{
    SummaryValue summary = {{"schema", 1},
                            {"verdict", getKeyword(result.verdict)},
                            {"headline", getSummary(result.headline)},
                            {"rules", getKeyword(result.rules)},
                            {"coverage", getSummary(result.coverage)},
                            {"comparability", summaryOfComparability(result.inputs, result.weights)},
                            {"sensitivity", getSummary(result.sensitivity)},
                            {"outcomes", summarizeOutcomes(result)},
                            {"token_alignment", summarizeTokenAlignments(result)},
                            {"findings", getSummary(result.findings)},
                            {"diagnostics", getSummary(result.diagnostics)},
                            {"pairings", getSummary(result.dumpPairs)}};
    if (SummaryValue generation = formatGenerationJson(result); !generation.is_null())
        summary["generation"] = std::move(generation);
    // ASCII only, so that no control character reaches a terminal. A path need not be valid UTF-8.
    return summary.dump(2, ' ', true, SummaryValue::error_handler_t::replace) + '\n';
}

} // namespace driftscope
