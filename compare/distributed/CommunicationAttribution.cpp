// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/CommunicationAttribution.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/Fingerprints.h"
#include "model/NumberPhrases.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

namespace driftscope {
namespace {

// A sum's error is at most the sum of its terms' errors. Statistics see only part of an error, hence more slack.
constexpr double measuredSlack = 2;
constexpr double estimatedSlack = 50;

double getSize(const TensorSummary &tensor)
{
    const double size = std::fmax(tensor.target.rootMeanSquare, tensor.bench.rootMeanSquare);
    return std::sqrt(static_cast<double>(tensor.elementCount)) * (std::isnan(size) ? 1 : size);
}

/// The norm of target minus bench.
double computeDeviation(const TensorSummary &tensor)
{
    if (std::isinf(tensor.error))
        return tensor.error;
    return tensor.error > 0 ? tensor.error * getSize(tensor) : 0;
}

/// The most that the order of a sum over @p link can change its result.
double roundingOfSum(const ComparisonReport &result, const CommunicationLink &link)
{
    double bound = 0;
    for (const CallRef at : link)
        bound += getSize(result.call(at).sent) * getTraits(result.call(at).sent.dtype).unitRoundoff;
    return 2 * bound;
}

bool isReorderedSum(const ComparisonReport &result, const CommunicationLink &link, const CommunicationCall &call)
{
    const auto sentSameBits = [&](CallRef at) { return result.call(at).sent.status == Status::Identical; };
    return isReduction(call.operation) && link.size() >= std::max<std::size_t>(call.group.size(), 2)
        && std::ranges::all_of(link, sentSameBits) && computeDeviation(call.received) <= roundingOfSum(result, link);
}

class ArrivalExplainer
{
public:
    ArrivalExplainer(CausalGraph &causalGraph, const StepDumpPairs &step, std::span<const CommunicationLink> links)
        : m_causalGraph(causalGraph)
        , m_result(causalGraph.result())
        , m_step(step)
    {
        for (const CommunicationLink &link : links) {
            for (const CallRef at : link) {
                if (!causalGraph.getEntries(at.dumpPairIndex).empty() && m_result.call(at).received.target)
                    m_receipts[{at.dumpPairIndex, m_result.call(at).pair}].push_back({at, &link});
            }
        }
        for (const std::size_t dumpPairIndex : step) {
            for (const DumpSource &source : causalGraph.summary(dumpPairIndex).dumpPair.target)
                m_dumpedRanks.insert(source.rank.value_or(0));
            for (const WrongValue &value : causalGraph.summary(dumpPairIndex).trace.wrongValues)
                m_wrongValues[value.hash].emplace_back(dumpPairIndex, value.pair);
        }
    }

    void run()
    {
        for (const std::size_t dumpPairIndex : m_step) {
            for (const std::size_t entry : m_causalGraph.getEntries(dumpPairIndex)) {
                if (m_receipts.contains({dumpPairIndex, m_causalGraph[entry].finding.pair}))
                    explainAtCalls(entry);
                else
                    explainByContent(entry);
            }
        }
    }

private:
    struct Receipt
    {
        CallRef at;
        const CommunicationLink *link = nullptr;
    };

    struct Explanation
    {
        std::optional<std::size_t> cause;
        bool isRounding = false;
    };

    /// The other rank that contributed most to what went wrong, if the contributions are enough to explain it.
    std::optional<CallRef> findSender(const Receipt &receipt, FindingKind kind) const
    {
        const CommunicationCall &call = m_result.call(receipt.at);
        // Without a bench the error is the local error, which is 0 for a NaN that was summed correctly.
        const bool isAboutNonFinite = call.received.isNonFinite && (!call.received.bench || !(call.received.error < 1));
        const auto getAmount = [&](const TensorSummary &tensor) -> double {
            if (isAboutNonFinite)
                return tensor.isNonFinite ? 1 : 0;
            if (kind == FindingKind::Growth)
                return getSize(tensor);
            const bool goesBySize = m_result.rules == RuleSetKind::Rounding && std::isfinite(call.received.error);
            return goesBySize ? computeDeviation(tensor) : tensor.status >= Status::Inherited ? 1 : 0;
        };
        std::optional<CallRef> sender;
        double largest = 0;
        double total = 0;
        bool isMeasured = true;
        for (const CallRef at : *receipt.link) {
            const CommunicationCall &other = m_result.call(at);
            if (!feeds(other, call))
                continue;
            const double amount = getAmount(other.sent);
            total += amount;
            isMeasured &= other.sent.isMeasured;
            if (at != receipt.at && amount > largest) {
                largest = amount;
                sender = at;
            }
        }
        return total * (isMeasured ? measuredSlack : estimatedSlack) >= getAmount(call.received) ? sender
                                                                                                 : std::nullopt;
    }

    std::optional<Explanation> explain(const Receipt &receipt, FindingKind kind) const
    {
        const std::optional<CallRef> sender = findSender(receipt, kind);
        if (!sender)
            return std::nullopt;
        const CommunicationCall &call = m_result.call(*sender);
        if (call.sent.status == Status::Rounding && m_result.rules == RuleSetKind::Rounding && !call.sent.isNonFinite)
            return Explanation{{}, true};
        auto cause = m_causalGraph.causeBefore(sender->dumpPairIndex, call.pair, call.sent.isNonFinite);
        if (!cause) // A module finishes after the calls inside it.
            cause = m_causalGraph.causeBefore(sender->dumpPairIndex, {}, call.sent.isNonFinite);
        return cause ? std::optional(Explanation{cause, false}) : std::nullopt;
    }

    /// Of a batched call's receipts, the one that is most wrong.
    const Receipt *getReceiptAt(std::size_t dumpPairIndex, AlignedNodeId pair) const
    {
        const auto found = m_receipts.find({dumpPairIndex, pair});
        if (found == m_receipts.end())
            return nullptr;
        return &*std::ranges::max_element(found->second, {}, [&](const Receipt &receipt) {
            const TensorSummary &tensor = m_result.call(receipt.at).received;
            return std::tuple(tensor.isNonFinite, tensor.status, std::fmax(tensor.error, 0.0F));
        });
    }

    /// A finding is inherited only if every call that it stands for is.
    void explainAtCalls(std::size_t index)
    {
        CausalGraphNode &entry = m_causalGraph[index];
        std::vector<AlignedNodeId> places = {entry.finding.pair};
        places.insert(places.end(), entry.finding.repeats.begin(), entry.finding.repeats.end());
        std::vector<const Receipt *> unexplained;
        std::optional<std::size_t> cause;
        for (const AlignedNodeId pair : places) {
            const Receipt *receipt = getReceiptAt(entry.dumpPairIndex, pair);
            if (!receipt)
                return;
            const auto explanation = explain(*receipt, entry.finding.kind);
            const bool offersCause = !cause && explanation && explanation->cause;
            if (offersCause && m_causalGraph.findRoot(*explanation->cause) != index)
                cause = explanation->cause;
            else if (!explanation || (offersCause && pair == places.front()))
                unexplained.push_back(receipt);
        }
        if (!unexplained.empty())
            keep(entry.finding, unexplained);
        else if (cause)
            m_causalGraph.inherit(index, *cause);
        else
            entry.isRounding = true;
    }

    std::vector<int> missingSenders(const Receipt &receipt) const
    {
        const CommunicationCall &call = m_result.call(receipt.at);
        std::vector<int> expected = call.group;
        if (call.exchange == Exchange::Receive || call.exchange == Exchange::FromRoot) {
            expected = {call.peer.value_or(0)};
        } else if (expected.empty()) { // The default group: at least two ranks, numbered without gaps.
            expected.resize(static_cast<std::size_t>(std::max(*m_dumpedRanks.rbegin(), 1)) + 1);
            std::iota(expected.begin(), expected.end(), 0);
        }
        std::set<int> missing(expected.begin(), expected.end());
        for (const CallRef at : *receipt.link)
            missing.erase(m_result.call(at).rank);
        for (const DumpSource &source : m_result.dumpPairs[receipt.at.dumpPairIndex].dumpPair.target)
            missing.erase(source.rank.value_or(0));
        return {missing.begin(), missing.end()};
    }

    void keep(Finding &finding, const std::vector<const Receipt *> &unexplained) const
    {
        const Receipt &receipt = *unexplained.front();
        const CommunicationCall &call = m_result.call(receipt.at);
        if (call.pair != finding.pair) {
            finding.node = call.node;
            finding.benchNode.clear();
            finding.pair = call.pair;
            finding.row = {};
            finding.error = call.received.error;
            finding.evidence.clear();
        }
        finding.repeats.clear();
        for (const Receipt *later : std::span(unexplained).subspan(1))
            finding.repeats.push_back(m_result.call(later->at).pair);

        TranslatableMessage reason;
        if (const std::vector<int> missing = missingSenders(receipt); !missing.empty()) {
            reason = TranslatableMessage::tr(
                         "Error arrives in %1, and its sender is unknown: no corresponding call was compared on %2.")
                         .arg(call.node)
                         .arg(describeRanks(missing));
            finding.advice = TranslatableMessage::tr("Dump and compare %1 too.").arg(describeRanks(missing));
            finding.isLowConfidence = true;
        } else if (isReorderedSum(m_result, *receipt.link, call)) {
            reason
                = TranslatableMessage::tr(
                      "%1 differs in the last bits for identical inputs, consistent with a different summation order.")
                      .arg(call.node);
            finding.advice
                = TranslatableMessage::tr("Enable deterministic collectives, or use the rule set \"rounding\".");
        } else {
            reason = TranslatableMessage::tr(
                         "%1 produces a wrong result: the inputs of the compared ranks do not explain it.")
                         .arg(call.node);
            finding.advice = TranslatableMessage::tr(
                "Check the call's group, reduce operation and dtype, and that it has finished "
                "before its buffers are used again.");
            finding.isLowConfidence |= !call.received.isMeasured;
        }
        if (m_result.dumpPairs.size() > 1 && finding.kind == FindingKind::Communication)
            finding.summary = std::move(reason);
        else
            finding.evidence.push_back(std::move(reason));
    }

    /// The very value that shows the finding is on another rank too, and wrong there for an earlier reason.
    void explainByContent(std::size_t index)
    {
        const CausalGraphNode &entry = m_causalGraph[index];
        const auto found = m_wrongValues.find(entry.trace.hash);
        if (found == m_wrongValues.end() || entry.finding.kind == FindingKind::Weight)
            return;
        const bool isNonFinite = entry.finding.kind == FindingKind::Overflow;
        if (isNonFinite && !entry.trace.isConsumed && !m_causalGraph.summary(entry.dumpPairIndex).trace.calls.empty())
            return; // All tensors of one size with NaN look alike, so this is no proof where calls are recorded.
        for (const auto &holder : found->second) {
            if (holder.first == entry.dumpPairIndex)
                continue;
            const auto cause = m_causalGraph.causeBefore(holder.first, holder.second, isNonFinite);
            if (cause && !suffersFrom(entry.dumpPairIndex, m_causalGraph[*cause])
                && m_causalGraph.inherit(index, *cause))
                return;
        }
    }

    /// Replicas that suffer the same fault hold the same wrong values without having exchanged them.
    bool suffersFrom(std::size_t dumpPairIndex, const CausalGraphNode &cause) const
    {
        return std::ranges::any_of(m_causalGraph.getEntries(dumpPairIndex), [&](std::size_t own) {
            return m_causalGraph[own].finding.key == cause.finding.key
                && m_causalGraph[own].trace.hash == cause.trace.hash;
        });
    }

    CausalGraph &m_causalGraph;
    const ComparisonReport &m_result;
    const StepDumpPairs &m_step;
    std::map<std::pair<std::size_t, AlignedNodeId>, std::vector<Receipt>> m_receipts;
    std::unordered_map<std::uint32_t, std::vector<std::pair<std::size_t, AlignedNodeId>>> m_wrongValues;
    std::set<int> m_dumpedRanks;
};

} // namespace

void attributeToCommunication(CausalGraph &causalGraph, const StepDumpPairs &step,
                              std::span<const CommunicationLink> links)
{
    ArrivalExplainer(causalGraph, step, links).run();
}

std::optional<Diagnostic> findReorderedSum(const ComparisonReport &result, std::span<const CommunicationLink> links)
{
    for (const CommunicationLink &link : links) {
        for (const CallRef at : link) {
            const CommunicationCall &call = result.call(at);
            const DumpPairSummary &summary = result.dumpPairs[at.dumpPairIndex];
            if (call.pair != summary.trace.firstDifference || call.received.status != Status::Rounding
                || !isReorderedSum(result, link, call))
                continue;
            return Diagnostic{
                Severity::Info, summary.dumpPair.target.front().file,
                TranslatableMessage::tr(
                    "The first bitwise difference is in %1, from identical inputs on every rank. Its size, %2, is "
                    "consistent with a different summation order; later differences inherit it.")
                    .arg(call.node)
                    .arg(call.received.error, 2)};
        }
    }
    return std::nullopt;
}

} // namespace driftscope
