// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/Communication.h"

#include "compare/distributed/Fingerprints.h"
#include "compare/operators/BoundArguments.h"

#include <algorithm>
#include <sstream>

namespace driftscope {
namespace {

ResolvedOperator resolveCollective(std::string_view operation)
{
    return resolveOperator("Distributed", operation);
}

std::optional<Exchange> getExchange(const ResolvedOperator &resolved)
{
    if (!resolved)
        return std::nullopt;
    if (resolved.hasFlag(OperatorFlag::Send))
        return Exchange::Send;
    if (resolved.hasFlag(OperatorFlag::FromRoot))
        return Exchange::FromRoot;
    if (resolved.hasFlag(OperatorFlag::ToRoot))
        return Exchange::ToRoot;
    return resolved.getCategory() == OperatorClass::Receive ? Exchange::Receive : Exchange::AmongAll;
}

/// The tensors that one argument or result holds: several if it is a list.
struct TensorArgument
{
    ValueRole role = ValueRole::Input;
    std::string_view name;
    std::vector<ValueId> tensors;
};

std::vector<TensorArgument> tensorArguments(const Dump &dump, NodeId node, bool produced)
{
    std::vector<TensorArgument> arguments;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (!value.isTensor() || isProduced(value.role) != produced)
            continue;
        const std::string_view slot = dump.strings[value.slot];
        const std::string_view name = slot.substr(0, slot.find('.'));
        if (arguments.empty() || arguments.back().role != value.role || arguments.back().name != name)
            arguments.push_back({value.role, name, {}});
        arguments.back().tensors.push_back(id);
    }
    return arguments;
}

/// Signatures put the receive buffer first, except gather's. Some releases record its stale content.
std::vector<ValueId> sentTensors(const Dump &dump, NodeId node, Exchange exchange)
{
    std::vector<TensorArgument> arguments = tensorArguments(dump, node, false);
    const BoundArguments bound(dump, node);
    std::erase_if(arguments, [&](const TensorArgument &argument) {
        return argument.role == ValueRole::Keyword && bound[argument.name].access == ArgumentAccess::Write;
    });
    if (arguments.empty() || exchange == Exchange::Receive)
        return {};
    return exchange == Exchange::ToRoot ? arguments.front().tensors : arguments.back().tensors;
}

/// The record's outputs are all the arguments after the call. The result is the one that was not sent.
std::vector<ValueId> receivedTensors(const Dump &dump, NodeId node, const std::vector<ValueId> &sent)
{
    const std::vector<TensorArgument> results = tensorArguments(dump, node, true);
    const auto hashOf = [&](ValueId value) { return fingerprintHash(dump, value); };
    for (const TensorArgument &result : results) {
        if (!std::ranges::equal(result.tensors, sent, {}, hashOf, hashOf))
            return result.tensors;
    }
    return results.empty() ? std::vector<ValueId>() : results.front().tensors;
}

void readGroupAndPeer(const Dump &dump, NodeId node, RecordedCall &call)
{
    std::optional<int> peerInGroup;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        const std::string_view slot = dump.strings[value.slot];
        if (value.kind == ValueKind::ProcessGroup && call.group.empty())
            call.group.assign(dump.getShape(id).dimensions.begin(), dump.getShape(id).dimensions.end());
        if (value.kind != ValueKind::Integer || call.exchange == Exchange::AmongAll)
            continue;
        const auto number = static_cast<int>(std::clamp(value.statistics[0], -1.0, 1e9));
        const bool isKeyword = value.role == ValueRole::Keyword;
        if ((isKeyword && (slot == "src" || slot == "dst")) || (value.role == ValueRole::Input && !call.peer))
            call.peer = number;
        else if (isKeyword && (slot == "group_src" || slot == "group_dst"))
            peerInGroup = number;
    }
    if (peerInGroup && call.group.empty())
        call.peer = peerInGroup;
    else if (peerInGroup && static_cast<std::size_t>(*peerInGroup) < call.group.size())
        call.peer = call.group[static_cast<std::size_t>(*peerInGroup)];
}

std::vector<RecordedCall> readBatch(const Dump &dump, NodeId node)
{
    std::vector<RecordedCall> calls;
    // Outputs are sampled once the transfers have finished, but a dump may hold inputs only.
    for (const bool produced : {true, false}) {
        for (const ValueId id : dump.nodes[node].values) {
            const Value &value = dump.values[id];
            if (!value.isTensor() || isProduced(value.role) != produced)
                continue;
            std::istringstream entry{std::string(dump.strings[value.text])};
            std::string operation;
            int peer = 0;
            if (!(entry >> operation >> peer))
                continue;
            const auto exchange = getExchange(resolveCollective(operation));
            if (exchange == Exchange::Send)
                calls.push_back({Exchange::Send, peer, {}, {id}, {}});
            else if (exchange == Exchange::Receive)
                calls.push_back({Exchange::Receive, peer, {}, {}, produced ? std::vector{id} : std::vector<ValueId>()});
        }
        if (!calls.empty())
            break;
    }
    return calls;
}

} // namespace

bool isCommunication(const Dump &dump, NodeId node)
{
    const Node &call = dump.nodes[node];
    return call.kind == NodeKind::Api && call.direction == Direction::Forward
        && dump.strings[call.prefix].ends_with("Distributed") && resolveOperator(dump, node);
}

std::vector<RecordedCall> readCalls(const Dump &dump, NodeId node)
{
    if (!isCommunication(dump, node))
        return {};
    const ResolvedOperator resolved = resolveOperator(dump, node);
    if (resolved.hasFlag(OperatorFlag::Batched))
        return readBatch(dump, node);
    RecordedCall call;
    call.exchange = getExchange(resolved).value_or(Exchange::AmongAll);
    readGroupAndPeer(dump, node, call);
    call.sent = sentTensors(dump, node, call.exchange);
    if (call.exchange != Exchange::Send)
        call.received = receivedTensors(dump, node, call.sent);
    return {call};
}

bool isUpdatePhase(const Dump &dump, NodeId node)
{
    return dump.getName(node) == "optimizer" || dump.getName(node) == "clip_grad";
}

bool givesEqualResults(std::string_view operation)
{
    return resolveCollective(operation).hasFlag(OperatorFlag::Replicating);
}

bool isReduction(std::string_view operation)
{
    return resolveCollective(operation).hasFlag(OperatorFlag::Reducing);
}

} // namespace driftscope
