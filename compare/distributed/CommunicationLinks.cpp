// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/CommunicationLinks.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace driftscope {
namespace {

/// The transfers from one rank to another.
struct Channel
{
    std::vector<CallRef> sends;
    std::vector<CallRef> receives;
};

/// Asynchronous calls are recorded as they finish, so equal content pairs first, and order pairs the rest.
void linkChannel(const std::vector<DumpPairSummary> &summaries, const Channel &channel,
                 std::vector<CommunicationLink> &links)
{
    const auto getCallAt = [&](CallRef location) -> const CommunicationCall & {
        return summaries[location.dumpPairIndex].trace.calls[location.call];
    };
    std::multimap<std::uint32_t, std::size_t> sendsByContent;
    for (std::size_t index = 0; index < channel.sends.size(); ++index)
        sendsByContent.emplace(getCallAt(channel.sends[index]).sent.target.hash, index);
    std::vector<bool> isTaken(channel.sends.size());
    std::vector<CallRef> waiting;
    for (const CallRef receive : channel.receives) {
        const std::uint32_t hash = getCallAt(receive).received.target.hash;
        const auto found = sendsByContent.lower_bound(hash);
        if (found == sendsByContent.end() || found->first != hash) {
            waiting.push_back(receive);
            continue;
        }
        links.push_back({channel.sends[found->second], receive});
        isTaken[found->second] = true;
        sendsByContent.erase(found);
    }
    auto receive = waiting.begin();
    for (std::size_t index = 0; index < channel.sends.size(); ++index) {
        if (isTaken[index])
            continue;
        links.push_back({channel.sends[index]});
        if (receive != waiting.end())
            links.back().push_back(*receive++);
    }
    for (; receive != waiting.end(); ++receive)
        links.push_back({*receive});
}

/// The directory that holds the step directories.
std::filesystem::path getRunDirectory(const DumpSource &source)
{
    return std::filesystem::path(source.file).parent_path().parent_path().parent_path();
}

} // namespace

std::vector<StepSeries> groupIntoSteps(const std::vector<DumpPairSummary> &summaries)
{
    const auto getFileName = [](const DumpSource &source) { return std::filesystem::path(source.file).filename(); };
    // One directory a host is still one run: only a repeated step and rank shows that there are several.
    std::set<std::tuple<std::filesystem::path, std::optional<int>, std::optional<int>>> places;
    const bool isOneRun = std::ranges::all_of(summaries, [&](const DumpPairSummary &summary) {
        const DumpSource &source = summary.dumpPair.target.front();
        return places.emplace(getFileName(source), source.step, source.rank).second;
    });
    std::map<std::filesystem::path, std::map<std::optional<int>, StepDumpPairs>> runs;
    for (std::size_t index = 0; index < summaries.size(); ++index) {
        const DumpSource &source = summaries[index].dumpPair.target.front();
        runs[(isOneRun ? "" : getRunDirectory(source)) / getFileName(source)][source.step].push_back(index);
    }
    std::vector<StepSeries> all;
    for (auto &run : runs) {
        all.emplace_back();
        for (auto &step : run.second) {
            std::ranges::stable_sort(step.second, {},
                                     [&](std::size_t index) { return summaries[index].dumpPair.rank(); });
            all.back().push_back(std::move(step.second));
        }
    }
    return all;
}

std::vector<CommunicationLink> linkCalls(const std::vector<DumpPairSummary> &summaries, const StepDumpPairs &step)
{
    using CollectiveKey = std::pair<std::string, std::vector<int>>;
    std::map<CollectiveKey, std::vector<CommunicationLink>> collectives;
    std::map<std::pair<int, int>, Channel> channels;
    std::vector<CallRef> openReceives;
    std::map<std::pair<int, std::uint32_t>, int> senderOf; // By destination and content.
    for (const std::size_t dumpPairIndex : step) {
        const std::vector<CommunicationCall> &calls = summaries[dumpPairIndex].trace.calls;
        std::map<const void *, std::size_t> counts;
        for (std::size_t index = 0; index < calls.size(); ++index) {
            const CommunicationCall &call = calls[index];
            if (call.exchange == Exchange::Send) {
                channels[{call.rank, call.peer.value_or(-1)}].sends.push_back({dumpPairIndex, index});
                senderOf.try_emplace({call.peer.value_or(-1), call.sent.target.hash}, call.rank);
            } else if (call.exchange == Exchange::Receive) {
                openReceives.push_back({dumpPairIndex, index});
            } else {
                std::vector<CommunicationLink> &rounds = collectives[{call.operation, call.group}];
                const std::size_t round = counts[&rounds]++;
                rounds.resize(std::max(rounds.size(), round + 1));
                rounds[round].push_back({dumpPairIndex, index});
            }
        }
    }
    for (const CallRef location : openReceives) {
        const CommunicationCall &call = summaries[location.dumpPairIndex].trace.calls[location.call];
        const auto sender = senderOf.find({call.rank, call.received.target.hash}); // A receive may name no source.
        channels[{call.peer.value_or(sender == senderOf.end() ? -1 : sender->second), call.rank}].receives.push_back(
            location);
    }

    std::vector<CommunicationLink> links;
    for (auto &collective : collectives)
        std::ranges::move(collective.second, std::back_inserter(links));
    for (const auto &channel : channels)
        linkChannel(summaries, channel.second, links);
    return links;
}

bool feeds(const CommunicationCall &from, const CommunicationCall &to)
{
    switch (to.exchange) {
    case Exchange::Send:
        return false;
    case Exchange::Receive:
        return from.exchange == Exchange::Send;
    case Exchange::FromRoot:
        return from.rank == to.peer.value_or(0);
    case Exchange::ToRoot:
        return to.rank == to.peer.value_or(0) || from.rank == to.rank;
    case Exchange::AmongAll:
        break;
    }
    return true;
}

} // namespace driftscope
