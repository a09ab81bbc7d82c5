// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/CollectiveChecker.h"

#include "compare/reference/driver/ApiCheck.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

/// A dump does not record the size of the default group. A sum that lacks ranks has a larger error than this.
constexpr float maxErrorOfCompleteSum = 0.1F;

/// The tensor that a rank contributes to the result of the rank at @p groupIndex.
ValueId findContribution(const BoundArguments &arguments, std::size_t groupIndex)
{
    if (const std::vector<ValueId> list = arguments["input_list"].getTensors(); !list.empty())
        return groupIndex < list.size() ? list[groupIndex] : ValueId();
    const ValueId input = arguments["input"].getTensor();
    return input ? input : arguments["tensor"].getTensor();
}

} // namespace

CollectiveChecker::CollectiveChecker(const Dump &dump, PeerDumps peers)
    : m_dump(dump)
    , m_rank(dump.sources.empty() ? 0 : dump.sources.front().rank.value_or(0))
    , m_peers(std::move(peers))
{
    if (m_peers.ranks.empty())
        m_peers.ranks = {m_rank};
}

CollectiveChecker::CallKey CollectiveChecker::getCallKey(const Dump &dump, const BoundArguments &arguments)
{
    CallKey key(arguments.getOperator().getName(), {});
    for (const ValueId value : arguments["group"].values) {
        if (dump.values[value].kind == ValueKind::ProcessGroup)
            key.second = dump.getShape(value).dimensions;
    }
    return key;
}

const CollectiveChecker::RankCalls &CollectiveChecker::loadRank(int rank) const
{
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_ranks.find(rank); found != m_ranks.end())
            return found->second;
    }
    // Importing runs a parallel loop, which may start other checks on this thread, so it must not hold the mutex.
    RankCalls loaded;
    loaded.owner = rank == m_rank ? nullptr : m_peers.load(rank);
    loaded.dump = rank == m_rank ? &m_dump : loaded.owner.get();
    const NodeOperators operators(*loaded.dump);
    for (const NodeId node : loaded.dump->nodes.ids()) {
        const Node &record = loaded.dump->nodes[node];
        if (record.hasRecord && record.direction == Direction::Forward
            && operators[node].hasFlag(OperatorFlag::Reducing))
            loaded.calls[getCallKey(*loaded.dump, BoundArguments(*loaded.dump, node, operators[node]))].push_back(node);
    }
    const std::scoped_lock lock(m_mutex);
    return m_ranks.try_emplace(rank, std::move(loaded)).first->second;
}

CallCheck CollectiveChecker::checkCollective(NodeId node, const CheckContext &context) const
{
    const BoundArguments arguments(m_dump, node);
    const CallKey key = getCallKey(m_dump, arguments);
    const Sizes group = key.second.empty() ? Sizes(m_peers.ranks.begin(), m_peers.ranks.end()) : key.second;
    const auto isDumped = [&](std::int64_t rank) { return std::ranges::binary_search(m_peers.ranks, rank); };
    if (m_dump.sources.size() != 1 || !std::ranges::all_of(group, isDumped) || !std::ranges::contains(group, m_rank))
        throw SkippedCallError(RecomputationState::MissingRanks);
    if (key.first == "dist_reduce" && arguments["dst"].getInteger() != m_rank)
        throw SkippedCallError(RecomputationState::Nondeterministic,
                               TranslatableMessage::tr("Only the destination rank has a defined result."));

    const bool isScatter = key.first == "dist_reduce_scatter_tensor";
    PreparedCall call;
    call.definition = arguments.getOperator().definition;
    call.function = findReferenceFunction(isScatter ? key.first : "dist_all_reduce");
    const std::vector<ValueId> outputs = listValues(m_dump, node, ValueRole::Output);
    const ValueId buffer = arguments[key.first.starts_with("dist_reduce_scatter") ? "output" : "tensor"].getTensor();
    if (call.function == nullptr || !buffer || buffer != m_dump.nodes[node].values[0] || outputs.empty()
        || !m_dump.values[outputs.front()].isTensor())
        throw SkippedCallError(RecomputationState::UnsupportedArguments);
    call.outputs = {describeTensor(m_dump, outputs.front())};
    call.intermediateDType = selectNarrowerDType(DType::Unknown, call.outputs.front().dtype);
    addOutputResults(call, context);

    const std::size_t groupIndex = std::ranges::find(group, m_rank) - group.begin();
    const std::vector<NodeId> &ownCalls = loadRank(m_rank).calls.at(key);
    const std::size_t callIndex = std::ranges::lower_bound(ownCalls, node) - ownCalls.begin();
    for (const std::int64_t rank : group) {
        const RankCalls &peer = loadRank(static_cast<int>(rank));
        const auto calls = peer.calls.find(key);
        const bool hasSameCalls = calls != peer.calls.end() && calls->second.size() == ownCalls.size();
        const ValueId input = hasSameCalls
            ? findContribution(BoundArguments(*peer.dump, calls->second[callIndex]), groupIndex)
            : ValueId();
        if (!input)
            throw SkippedCallError(RecomputationState::MissingRanks,
                                   TranslatableMessage::tr("Rank %1 did not record the same collectives.").arg(rank));
        call.operands.push_back(
            {"inputs", call.operands.size(), openTensor(*peer.dump, input, context.tensors), false});
    }
    const std::string operation(arguments["op"].getString().value_or("SUM"));
    call.arguments = {{"inputs", Argument::fromItems({group.size(), Argument::fromTensor(Tensor(0.0))})},
                      {"op", Argument::fromText(operation)}};
    if (isScatter)
        call.setArgument("rank", Argument::fromInteger(static_cast<std::int64_t>(groupIndex)));

    CallCheck check = checkCall(std::move(call), context);
    if (check.isFaulty() && key.second.empty()
        && (!operation.ends_with("SUM") || !(check.values.front().localError.error < maxErrorOfCompleteSum)
            || group.size() == 1))
        throw SkippedCallError(
            RecomputationState::MissingRanks,
            TranslatableMessage::tr(
                "The result is not that of the dumped ranks, and the size of the default group is unknown."));
    return check;
}

} // namespace driftscope::reference
