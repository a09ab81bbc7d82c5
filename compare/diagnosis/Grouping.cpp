// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Classification.h"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_map>

namespace driftscope {
namespace {

/// Equal for origins that one change would fix.
std::string computeSignature(const DiagnosisState &state, const Origin &origin)
{
    const Alignment &alignment = state.input.alignment;
    const ValueAnomaly &anomaly = state.detection.anomalies[origin.anomaly];
    if (anomaly.symptom == Symptom::LocalFault)
        return std::to_string(anomaly.localFaultIndex);
    std::string signature(getKeyword(origin.kind));
    if (origin.kind == FindingKind::Weight || origin.kind == FindingKind::InputData
        || origin.kind == FindingKind::ShapeChange)
        return signature;
    if (state.input.getCategory(origin.pair) == OperatorClass::Contraction && origin.kind != FindingKind::Argument) {
        // One imprecise matrix unit shows in every kind of product, and in their gradients.
        const bool isWrong = origin.kind == FindingKind::WrongResult || origin.kind == FindingKind::BackwardOnly;
        return isWrong ? "product" : signature + " product";
    }
    signature.append(" ").append(
        alignment.getPrimaryDump(origin.pair).strings[alignment.getPrimaryNode(origin.pair).operation]);
    if (origin.kind == FindingKind::Argument) {
        const Value &value = alignment.getPrimaryValue(anomaly.argument);
        const StringPool &strings = alignment.getPrimaryDump(anomaly.argument).strings;
        signature.append(" ").append(strings[value.slot]).append(" ").append(strings[value.text]);
    }
    return signature;
}

/// The number of other nodes whose error stems from each anomaly.
Table<AnomalyId, std::size_t> countInheritingNodes(const DiagnosisState &state)
{
    const Alignment &alignment = state.input.alignment;
    Table<AnomalyId, std::size_t> counts(state.detection.anomalies.size());
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        AnomalyId cause;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            if (state.detection.values[row].cause && state.detection.values[row].exceedsNoise)
                cause = state.detection.values[row].cause;
        }
        if (cause && state.detection.anomalies[cause].pair != pair)
            ++counts[cause];
    }
    return counts;
}

/// The error that an origin adds. One that follows another outranks it only if it cannot be that one's consequence.
double computeImportance(const DiagnosisState &state, const Origin &origin, const Table<AnomalyId, double> &importances)
{
    const ValueAnomaly &anomaly = state.detection.anomalies[origin.anomaly];
    if (state.input.isExact) // Without sizes, the first difference is the one to fix.
        return 1 / (1 + static_cast<double>(anomaly.pair.index()));
    if (anomaly.disposition == Disposition::Harmless)
        return 0;
    const bool isIndependent = !anomaly.upstream || origin.kind == FindingKind::Argument
        || origin.kind == FindingKind::Weight
        || (state.input.getDirection(anomaly.pair) == Direction::Forward && origin.kind != FindingKind::Overflow
            && anomaly.error > state.input.profile.constants.sameCauseFactor * anomaly.upstreamReach);
    return isIndependent ? anomaly.error : std::min(anomaly.error, importances[anomaly.upstream] * 0.99);
}

} // namespace

std::vector<OriginGroup> groupOrigins(const DiagnosisState &state)
{
    const Table<AnomalyId, ValueAnomaly> &anomalies = state.detection.anomalies;
    if (!std::ranges::contains(anomalies, Disposition::Reported, &ValueAnomaly::disposition))
        return {};
    const Table<AnomalyId, std::size_t> inheritingCounts = countInheritingNodes(state);
    Table<AnomalyId, double> importances(anomalies.size());
    std::vector<OriginGroup> groups;
    std::unordered_map<std::string, std::vector<std::size_t>> groupsBySignature;
    for (const AnomalyId id : anomalies.ids()) {
        const ValueAnomaly &anomaly = anomalies[id];
        // A harmless change of dtype is listed beside other findings, as one more difference between the programs.
        if (anomaly.disposition != Disposition::Reported && anomaly.symptom != Symptom::OtherDType)
            continue;
        const Origin origin = classifyAnomaly(state, id);
        importances[id] = computeImportance(state, origin, importances);
        std::vector<std::size_t> &candidates = groupsBySignature[computeSignature(state, origin)];
        auto group = std::ranges::find_if(candidates, [&](std::size_t index) {
            const auto [smaller, larger]
                = std::minmax(anomalies[groups[index].origins.front().anomaly].error, anomaly.error);
            return origin.kind == FindingKind::Argument || origin.kind == FindingKind::DTypeChange
                || anomaly.symptom == Symptom::LocalFault || state.input.isExact
                || larger <= state.input.profile.constants.sameCauseFactor * smaller;
        });
        if (group == candidates.end()) {
            group = candidates.insert(candidates.end(), groups.size());
            groups.emplace_back();
        }
        groups[*group].origins.push_back(origin);
        groups[*group].importance = std::max(groups[*group].importance, importances[id]);
        groups[*group].inheritedCount += inheritingCounts[id];
    }
    std::ranges::stable_sort(groups, std::greater(), &OriginGroup::importance);
    return groups;
}

} // namespace driftscope
