// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/Replicas.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/Fingerprints.h"
#include "model/NumberPhrases.h"

#include <algorithm>
#include <map>
#include <utility>

namespace driftscope {
namespace {

/// Kernels that are not deterministic let replicas drift apart by a few roundings.
constexpr double toleratedRoundings = 16;

/// One rank's copy of a tensor.
struct Replica
{
    std::size_t dumpPairIndex = 0;
    int rank = 0;
    const TensorSummary *tensor = nullptr;
    std::size_t item = 0; ///< Index into the trace's parameters or calls.
};

struct Disagreement
{
    Replica odd;
    std::vector<int> agreeingRanks;
    double distance = 0;
};

/// The copy that is furthest from the trusted one: the closest to the bench, or else the most common.
std::optional<Disagreement> findDisagreement(const std::vector<Replica> &replicas, RuleSetKind rules)
{
    std::map<std::uint32_t, int> votes;
    for (const Replica &replica : replicas)
        ++votes[replica.tensor->target.hash];
    if (votes.size() < 2)
        return std::nullopt;
    const Replica &trusted = *std::ranges::min_element(replicas, {}, [&](const Replica &replica) {
        const TensorSummary &tensor = *replica.tensor;
        return std::tuple(tensor.isNonFinite, -votes[tensor.target.hash],
                          tensor.bench ? distanceBetween(tensor.target, tensor.bench) : 0);
    });
    const double tolerance = toleratedRoundings * getTraits(trusted.tensor->dtype).unitRoundoff;
    std::optional<Disagreement> worst;
    std::vector<int> agreeing;
    for (const Replica &replica : replicas) {
        const double distance = relativeDistance(replica.tensor->target, trusted.tensor->target);
        const bool differs = rules == RuleSetKind::Exact ? replica.tensor->target.hash != trusted.tensor->target.hash
                                                         : distance > tolerance;
        if (!differs)
            agreeing.push_back(replica.rank);
        else if (!worst || distance > worst->distance)
            worst = {replica, {}, distance};
    }
    if (worst)
        worst->agreeingRanks = std::move(agreeing);
    return worst;
}

Finding startMismatch(const CausalGraph &causalGraph, const Disagreement &disagreement, const std::string &node,
                      AlignedNodeId pair, const std::string &subject)
{
    Finding finding;
    finding.kind = FindingKind::ReplicaMismatch;
    finding.node = node;
    finding.pair = pair;
    finding.step = causalGraph.summary(disagreement.odd.dumpPairIndex).dumpPair.step();
    finding.rank = disagreement.odd.rank;
    finding.key = std::string(getKeyword(finding.kind)) + " " + subject;
    finding.error = disagreement.distance;
    finding.importance = std::min(disagreement.distance, 1.0);
    finding.isLowConfidence = !disagreement.odd.tensor->bench;
    finding.evidence.push_back(
        TranslatableMessage::tr("The replicas' statistics have a relative difference of %1.").arg(finding.error, 2));
    return finding;
}

/// Names the ranks whose weights were all equal, for a run that has no bench to tell replicas from shards.
std::map<int, std::uint32_t> replicaSetsIn(const CausalGraph &causalGraph, const StepDumpPairs &step)
{
    std::map<int, std::uint32_t> sets;
    for (const std::size_t dumpPairIndex : step) {
        const DumpPairSummary &summary = causalGraph.summary(dumpPairIndex);
        std::uint32_t hash = 0;
        for (const ParameterSummary &parameter : summary.trace.parameters) {
            if (!isConstant(parameter.tensor.target))
                hash = combineHashes(hash, parameter.tensor.target.hash);
        }
        // Stages of a pipeline can start from one seed.
        const bool isStage = std::ranges::any_of(
            summary.trace.calls, [](const CommunicationCall &call) { return call.exchange <= Exchange::Receive; });
        if (hash != 0 && !isStage)
            sets[summary.dumpPair.rank().value_or(0)] = hash;
    }
    return sets;
}

/// The mismatch between replicated weights that @p rank has in @p step; null if it has none.
const Finding *findWeightMismatch(const CausalGraph &causalGraph, const StepDumpPairs &step, int rank)
{
    for (const std::size_t dumpPairIndex : step) {
        for (const std::size_t index : causalGraph.getEntries(dumpPairIndex)) {
            const CausalGraphNode &entry = causalGraph[index];
            // The mismatch of a collective's results has no row.
            if (entry.finding.kind == FindingKind::ReplicaMismatch && entry.finding.rank.value_or(0) == rank
                && (entry.kindAgainstBench || entry.finding.row))
                return &entry.finding;
        }
    }
    return nullptr;
}

/// A comparison that already blames this weight has seen the same thing from one side.
void addWeightMismatch(CausalGraph &causalGraph, Finding finding, std::size_t dumpPairIndex, std::uint32_t hash)
{
    for (const std::size_t index : causalGraph.getEntries(dumpPairIndex)) {
        CausalGraphNode &entry = causalGraph[index];
        if (entry.finding.kind != FindingKind::Weight && entry.finding.kind != FindingKind::WeightUpdate)
            continue;
        if (!entry.isExplained()
            && (entry.trace.hash == hash || entry.finding.pair == finding.pair
                || entry.finding.kind == FindingKind::WeightUpdate)) {
            entry.kindAgainstBench = std::exchange(entry.finding.kind, finding.kind);
            entry.finding.evidence.insert(entry.finding.evidence.begin(), entry.finding.summary);
            entry.finding.summary = std::move(finding.summary);
            entry.finding.advice = std::move(finding.advice);
            return;
        }
        if (entry.cause) // Still worth knowing, but never ahead of its cause.
            finding.importance
                = std::min(finding.importance, causalGraph[causalGraph.findRoot(index)].finding.importance / 2);
    }
    causalGraph.add(dumpPairIndex, std::move(finding));
}

} // namespace

void checkReplicatedWeights(CausalGraph &causalGraph, const StepDumpPairs &step, const StepDumpPairs &previous)
{
    if (step.size() < 2)
        return;
    const std::map<int, std::uint32_t> earlierSets = replicaSetsIn(causalGraph, previous);
    std::map<std::pair<std::string_view, std::uint32_t>, std::vector<Replica>> copies;
    for (const std::size_t dumpPairIndex : step) {
        const DumpPairSummary &summary = causalGraph.summary(dumpPairIndex);
        const int rank = summary.dumpPair.rank().value_or(0);
        const auto earlierSet = earlierSets.find(rank);
        for (std::size_t item = 0; item < summary.trace.parameters.size(); ++item) {
            const ParameterSummary &parameter = summary.trace.parameters[item];
            const TensorSummary &tensor = parameter.tensor;
            if (tensor.target && tensor.bench && !isConstant(tensor.bench))
                copies[{parameter.name, tensor.bench.hash}].push_back({dumpPairIndex, rank, &tensor, item});
            else if (tensor.target && summary.dumpPair.bench.empty() && earlierSet != earlierSets.end())
                copies[{parameter.name, earlierSet->second}].push_back({dumpPairIndex, rank, &tensor, item});
        }
    }
    std::optional<Disagreement> first;
    std::size_t count = 0;
    for (const auto &copy : copies) {
        auto disagreement = findDisagreement(copy.second, causalGraph.result().rules);
        count += disagreement ? 1 : 0;
        if (disagreement && (!first || disagreement->odd.item < first->odd.item))
            first = std::move(disagreement);
    }
    if (!first)
        return;
    const ParameterSummary &parameter = causalGraph.summary(first->odd.dumpPairIndex).trace.parameters[first->odd.item];
    Finding finding = startMismatch(causalGraph, *first, parameter.node, parameter.pair, parameter.name);
    finding.row = parameter.row;
    // Replicas that have diverged stay so, and equal keys are united into one finding.
    if (const Finding *earlier = findWeightMismatch(causalGraph, previous, first->odd.rank))
        finding.key = earlier->key;
    finding.summary = TranslatableMessage::tr("The weight %1 on rank %2 should equal its replica on %3, and does not.")
                          .arg(parameter.name)
                          .arg(first->odd.rank)
                          .arg(describeRanks(first->agreeingRanks));
    finding.evidence.push_back(parameter.tensor.bench
                                   ? TranslatableMessage::tr("On the bench, these ranks hold the same weight.")
                                   : TranslatableMessage::tr("In the previous step, all their weights were equal."));
    finding.evidence.push_back(TranslatableMessage::tr("Weights whose replicas disagree in this step: %1.").arg(count));
    finding.advice = TranslatableMessage::tr(
        "Check that the weight is broadcast at the start and that its gradient is reduced over "
        "all its replicas.");
    addWeightMismatch(causalGraph, std::move(finding), first->odd.dumpPairIndex, parameter.tensor.target.hash);
}

void checkCollectiveResults(CausalGraph &causalGraph, std::span<const CommunicationLink> links)
{
    const ComparisonReport &result = causalGraph.result();
    std::optional<Disagreement> first;
    for (const CommunicationLink &link : links) {
        const CommunicationCall &representative = result.call(link.front());
        if (!givesEqualResults(representative.operation))
            continue;
        std::vector<Replica> replicas;
        bool isSettled = true; // Whether the results were sampled after the call had run, as the bench's were.
        for (const CallRef location : link) {
            const TensorSummary &tensor = result.call(location).received;
            isSettled &= tensor.bench.hash == representative.received.bench.hash
                && tensor.elementCount == representative.received.elementCount;
            if (tensor.target)
                replicas.push_back({location.dumpPairIndex, result.call(location).rank, &tensor, location.call});
        }
        const auto isUntouched = [&](CallRef location) {
            return result.call(location).received.target.hash == result.call(location).sent.target.hash;
        };
        if (!isSettled || (!representative.received.bench && std::ranges::all_of(link, isUntouched)))
            continue;
        auto disagreement = findDisagreement(replicas, result.rules);
        if (disagreement && (!first || disagreement->odd.item < first->odd.item))
            first = std::move(disagreement);
    }
    if (!first)
        return;
    const CommunicationCall &call = result.call({first->odd.dumpPairIndex, first->odd.item});
    TranslatableMessage summary = TranslatableMessage::tr("%1 returns different results on rank %2 and %3.")
                                      .arg(call.node)
                                      .arg(call.rank)
                                      .arg(describeRanks(first->agreeingRanks));
    for (const std::size_t index : causalGraph.getEntries(first->odd.dumpPairIndex)) {
        if (causalGraph[index].finding.pair == call.pair && !causalGraph[index].isExplained())
            return causalGraph[index].finding.evidence.push_back(std::move(summary));
    }
    Finding finding = startMismatch(causalGraph, *first, call.node, call.pair, call.operation);
    finding.summary = std::move(summary);
    finding.advice = TranslatableMessage::tr(
        "Check that every rank makes its collective calls in the same order, and that nothing "
        "writes to the buffer while the call runs.");
    causalGraph.add(first->odd.dumpPairIndex, std::move(finding));
}

} // namespace driftscope
