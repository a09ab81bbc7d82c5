// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/TokenPasses.h"

#include "compare/outcomes/UpdatePhase.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace driftscope::batching {
namespace {

/// Bounds the memory for the token ids of one pass, and keeps products of lengths from overflowing.
constexpr std::int64_t maxPassTokenCount = std::int64_t{1} << 26;

void findArguments(const Dump &dump, TokenPass &pass)
{
    ValueId matrixMask;
    for (const NodeId node : pass.calls.nodes) {
        for (const ValueId id : dump.nodes[node].values) {
            const Value &value = dump.values[id];
            if (value.role != ValueRole::Keyword || !value.isTensor())
                continue;
            const Shape &shape = dump.getShape(id);
            const std::vector<std::int64_t> &sizes = shape.dimensions;
            if (!pass.positions && isPositionArgument(dump, value)
                && (shape.elementCount == pass.length || shape.elementCount == pass.batchSize * pass.length))
                pass.positions = id;
            const std::string_view slot = dump.strings[value.slot];
            if ((slot != "attention_mask" && slot != "attn_mask") || sizes.size() < 2 || sizes[0] != pass.batchSize
                || sizes.back() < pass.length || sizes.back() > maxPassTokenCount)
                continue;
            if (sizes.size() == 2 && slot == "attention_mask") {
                pass.mask = id;
                pass.hasPadding = value.statistic(Statistic::Min) == 0.0;
            } else if (!matrixMask && sizes.size() == 4 && sizes[1] == 1 && sizes[2] == pass.length) {
                matrixMask = id;
            }
        }
    }
    pass.mask = pass.mask ? pass.mask : matrixMask;
}

/// Whether @p pass reads keys or values of @p contextLength tokens: [batch, head, token, channel], or with the middle
/// axes exchanged.
bool readsContext(const Dump &dump, const TokenPass &pass, std::int64_t contextLength)
{
    for (const NodeId node : pass.calls.nodes) {
        for (const ValueId id : dump.nodes[node].values) {
            const std::vector<std::int64_t> &sizes = dump.getShape(id).dimensions;
            if (sizes.size() == 4 && sizes[0] == pass.batchSize
                && (sizes[2] == contextLength || (sizes[1] == contextLength && sizes[2] != pass.length)))
                return true;
        }
    }
    return false;
}

void findPastLength(const Dump &dump, const TokenPass *previous, TokenPass &pass)
{
    const bool mayContinue = previous && previous->batchSize == pass.batchSize && !previous->hasBackward;
    if (pass.mask && dump.getShape(pass.mask).dimensions.size() == 2) {
        pass.pastLength = getLastDimension(dump, pass.mask) - pass.length;
        pass.continuesPrevious = mayContinue && pass.pastLength > 0;
        return;
    }
    if (!mayContinue)
        return;
    const std::int64_t contextLength = previous->getContextLength() + pass.length;
    pass.continuesPrevious = pass.length == 1
        || (pass.positions && dump.values[pass.positions].statistic(Statistic::Min) > 0.0
            && dump.values[pass.positions].statistic(Statistic::Max)
                > dump.values[previous->positions ? previous->positions : pass.positions].statistic(Statistic::Max))
        || (pass.mask && getLastDimension(dump, pass.mask) == contextLength) || readsContext(dump, pass, contextLength);
    pass.pastLength = pass.continuesPrevious ? previous->getContextLength() : 0;
}

std::vector<TokenPass> describePasses(const Dump &dump, std::span<const ForwardPass> forwardPasses)
{
    std::vector<TokenPass> passes;
    for (const ForwardPass &calls : forwardPasses) {
        const Shape &shape = dump.getShape(calls.tokens);
        if (shape.dimensions.empty() || std::ranges::min(shape.dimensions) < 1
            || shape.elementCount > maxPassTokenCount)
            return {};
        TokenPass pass;
        pass.calls = calls;
        pass.length = shape.dimensions.back();
        pass.batchSize = shape.elementCount / pass.length;
        pass.isFlat = shape.dimensions.size() == 1;
        const NodeId next(calls.nodes.first + calls.nodes.count);
        pass.hasBackward = next.index() < dump.nodes.size() && dump.nodes[next].direction != Direction::Forward;
        findArguments(dump, pass);
        findPastLength(dump, passes.empty() ? nullptr : &passes.back(), pass);
        passes.push_back(pass);
    }
    return passes;
}

} // namespace

bool isPositionArgument(const Dump &dump, const Value &value)
{
    const std::string_view slot = dump.strings[value.slot];
    return value.role == ValueRole::Keyword && (slot == "position_ids" || slot == "positions");
}

PerSide<std::vector<TokenPass>> describeTokenPasses(const PerSide<const Dump *> &dumps, const RunPasses &forwardPasses)
{
    return {describePasses(*dumps[TargetSide], forwardPasses.target),
            describePasses(*dumps[BenchSide], forwardPasses.bench)};
}

bool haveSameShapes(std::span<const TokenPass> target, std::span<const TokenPass> bench)
{
    const std::size_t count = std::min(target.size(), bench.size());
    return std::ranges::equal(target.first(count), bench.first(count), &TokenPass::hasSameShape);
}

Table<NodeId, std::int32_t> assignNodesToPasses(const Dump &dump, std::span<const TokenPass> passes)
{
    Table<NodeId, std::int32_t> indices(dump.nodes.size(), beforePasses);
    if (passes.empty())
        return indices;
    std::size_t end = passes.back().calls.nodes.first + passes.back().calls.nodes.count;
    for (std::size_t index = end; index < dump.nodes.size(); ++index)
        end = dump.nodes[NodeId(index)].direction == Direction::Forward ? end : index + 1;
    const Table<NodeId, UpdatePhase> phases = findUpdatePhases(dump);
    std::size_t nextPass = 0;
    std::int32_t current = beforePasses;
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        // Pipeline schedules run the backward pass of a micro-batch after later forward passes.
        const NodeId source = node.direction == Direction::Backward ? node.forward : node.original;
        if (nextPass < passes.size() && id.index() == passes[nextPass].calls.nodes.first)
            current = static_cast<std::int32_t>(nextPass++);
        else if (source && source < id && indices[source] >= 0)
            current = indices[source];
        const bool isFinalUpdate = nextPass == passes.size() && phases[id] != UpdatePhase::None;
        indices[id] = id.index() >= end || isFinalUpdate ? afterPasses : current;
    }
    return indices;
}

} // namespace driftscope::batching
