// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/HarmlessDifferences.h"

#include "compare/diagnosis/Descriptions.h"
#include "compare/diagnosis/Formatting.h"
#include "compare/diagnosis/UndecidedAnomalies.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// Collects one message for each kind of difference, with the number of calls that have it.
class DifferenceList
{
public:
    /// Calls @p format only for the first occurrence of @p key.
    void add(const std::string &key, const std::function<TranslatableMessage()> &format)
    {
        if (const auto known = m_indices.find(key); known != m_indices.end()) {
            ++m_entries[known->second].second;
        } else {
            m_indices.emplace(key, m_entries.size());
            m_entries.emplace_back(format(), 1);
        }
    }

    void appendTo(Diagnostics &diagnostics) &&
    {
        for (auto &[message, count] : m_entries) {
            diagnostics.push_back(
                {Severity::Info,
                 {},
                 count == 1 ? std::move(message)
                            : TranslatableMessage::tr("%1 Occurrences: %2.").arg(std::move(message)).arg(count)});
        }
    }

private:
    std::unordered_map<std::string, std::size_t> m_indices;
    std::vector<std::pair<TranslatableMessage, std::size_t>> m_entries;
};

std::string getOperationName(const Alignment &alignment, AlignedNodeId pair)
{
    return std::string(alignment.getPrimaryDump(pair).strings[alignment.getPrimaryNode(pair).operation]);
}

TranslatableMessage getUncountedDifferencePattern()
{
    return TranslatableMessage::tr("Not counted as a divergence: %1");
}

void listAnomalies(const DiagnosisState &state, const Evaluation &evaluation, DifferenceList &list)
{
    for (const AnomalyId id : state.detection.anomalies.ids()) {
        const ValueAnomaly &anomaly = state.detection.anomalies[id];
        if (anomaly.disposition == Disposition::Reported || anomaly.disposition == Disposition::Undecided
            || evaluation.pairs[anomaly.pair].status == Status::Origin)
            continue;
        const Origin origin = classifyAnomaly(state, id);
        list.add(std::string(getKeyword(origin.kind)) + " " + getOperationName(state.input.alignment, origin.pair),
                 [&] {
                     return (anomaly.disposition == Disposition::Cancelled
                                 ? TranslatableMessage::tr("An intermediate difference that later calls cancel: %1")
                                 : getUncountedDifferencePattern())
                         .arg(formatFinding(state, origin, false).summary);
                 });
    }
}

void listArguments(const DiagnosisState &state, const Evaluation &evaluation, AlignedNodeId pair, DifferenceList &list)
{
    const Alignment &alignment = state.input.alignment;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (state.normalization.values[row].significance <= ArgumentSignificance::Computed
            || evaluation.rows[row].status == Status::Origin)
            continue;
        const Value &value = alignment.getPrimaryValue(row);
        const std::string_view slot = alignment.getPrimaryDump(row).strings[value.slot];
        // A hyperparameter takes effect in the next step, and has its own finding.
        const bool isHyperparameter = value.kind == ValueKind::Real && state.normalization.relations[pair].isInUpdate;
        const bool isUnrecorded = !alignment.rows[row].isPaired() && value.role == ValueRole::Input && slot == "0";
        if (isHyperparameter || isUnrecorded)
            continue;
        list.add(getOperationName(alignment, pair).append(" ").append(slot), [&] {
            return TranslatableMessage::tr("%1 is called with %2 = %3, the bench with %4, without a visible effect.")
                .arg(describePair(alignment, pair))
                .arg(formatRowLabel(alignment, row))
                .arg(describeArgument(alignment, row, &AlignedValue::target))
                .arg(describeArgument(alignment, row, &AlignedValue::bench));
        });
    }
}

AlignedNodeId findFirstRoundingDifference(const DiagnosisState &state, const Evaluation &evaluation)
{
    for (const AlignedValueId row : state.input.alignment.rows.ids()) {
        if (evaluation.rows[row].status == Status::Rounding && evaluation.rows[row].error > 0
            && !state.input.flow.isWeight(row))
            return state.input.alignment.rows[row].pair;
    }
    return {};
}

std::optional<Origin> findFirstTie(const DiagnosisState &state)
{
    for (const AnomalyId id : state.detection.anomalies.ids()) {
        if (state.detection.anomalies[id].disposition == Disposition::Tie)
            return classifyAnomaly(state, id);
    }
    return std::nullopt;
}

TranslatableMessage formatMatchHeadline(const DiagnosisState &state, AlignedNodeId firstDifference,
                                        const std::optional<Origin> &tie)
{
    const Alignment &alignment = state.input.alignment;
    if (tie) {
        return TranslatableMessage::tr("The runs differ only by rounding and a tie: %1")
            .arg(formatFinding(state, *tie, false).summary);
    }
    const bool isMeasured = alignment.mode() != DumpMode::Statistics;
    if (!firstDifference) {
        return isMeasured ? TranslatableMessage::tr("Everything that was compared is identical.")
                          : TranslatableMessage::tr("All compared statistics are identical.");
    }
    return (isMeasured
                ? TranslatableMessage::tr("Every difference is within rounding tolerance; the first is at %1.")
                : TranslatableMessage::tr(
                      "As far as statistics show, every difference is within rounding tolerance; the first is at %1."))
        .arg(describePair(alignment, firstDifference));
}

} // namespace

bool isUncountedDifference(const TranslatableMessage &note)
{
    // DifferenceList wraps a repeated note in a message with its count.
    return note.pattern() == getUncountedDifferencePattern().pattern()
        || (!note.arguments().empty() && isUncountedDifference(note.arguments().front()));
}

void reportHarmlessDifferences(const DiagnosisState &state, Evaluation &evaluation)
{
    const Alignment &alignment = state.input.alignment;
    const auto addInfo = [&](TranslatableMessage message) {
        evaluation.diagnostics.push_back({Severity::Info, {}, std::move(message)});
    };
    if (state.normalization.hasMixedPrecision)
        addInfo(TranslatableMessage::tr(
            "The runs use different precisions throughout, so the tolerances are those of the lower one."));

    const Table<AnomalyId, ValueAnomaly> &anomalies = state.detection.anomalies;
    const auto undecided = std::ranges::find(anomalies, Disposition::Undecided, &ValueAnomaly::disposition);
    if (undecided != anomalies.end())
        evaluation.diagnostics.push_back({Severity::Error, {}, describeUndecidedAnomaly(state.input, *undecided)});

    DifferenceList list;
    listAnomalies(state, evaluation, list);
    std::size_t oneSidedCount = 0;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        if (evaluation.pairs[pair].status == Status::Origin || alignment.pairs[pair].rows.empty())
            continue;
        if (isOneSidedCall(alignment, pair))
            ++oneSidedCount;
        else if (state.normalization.calls[pair].argument)
            listArguments(state, evaluation, pair, list);
    }
    std::move(list).appendTo(evaluation.diagnostics);
    if (oneSidedCount > 0)
        addInfo(
            TranslatableMessage::tr("Calls on one side only, to which no error was traced: %1.").arg(oneSidedCount));

    const AlignedNodeId firstDifference = findFirstRoundingDifference(state, evaluation);
    const std::optional<Origin> tie = findFirstTie(state);
    evaluation.headline = formatMatchHeadline(state, firstDifference, tie);
    evaluation.headlinePair = undecided != anomalies.end() ? undecided->pair : tie ? tie->pair : firstDifference;
    if (firstDifference && evaluation.findings.empty()) {
        addInfo(TranslatableMessage::tr("The first bitwise difference is at %1, and it is within rounding tolerance.")
                    .arg(alignment.target->getName(alignment.pairs[firstDifference].target)));
    }
}

} // namespace driftscope
