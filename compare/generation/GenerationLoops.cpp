// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/GenerationLoops.h"

#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace driftscope {
namespace {

/// More module calls than this between two steps are an encoder or another model, which starts a new loop.
constexpr int maxModulesBetweenSteps = 4;

std::uint32_t getEndIndex(IdRange<NodeId> nodes)
{
    return nodes.first + nodes.count;
}

class LoopFinder
{
public:
    LoopFinder(const Dump &dump, std::span<const ForwardPass> passes)
        : m_dump(dump)
        , m_passes(passes)
    {
    }

    std::vector<GenerationLoop> findLoops() &&
    {
        for (std::size_t first = 0, last = 0; first < m_passes.size(); first = ++last) {
            std::vector<LoopStep> steps;
            while (last + 1 < m_passes.size()) {
                const TokenFeedback feedback = findFeedback(m_passes[last], m_passes[last + 1]);
                if (feedback == TokenFeedback::None)
                    break;
                steps.push_back({.pass = m_passes[last++], .feedback = feedback});
            }
            steps.push_back({.pass = m_passes[last]});
            if (isGenerating(steps))
                addLoop(first, std::move(steps));
        }
        return std::move(m_loops);
    }

private:
    std::int64_t countElements(ValueId value) const { return m_dump.getShape(value).elementCount; }

    double getStatistic(ValueId value, Statistic statistic) const
    {
        return m_dump.values[value].getStatistic(statistic);
    }

    std::int64_t getBatchSize(const ForwardPass &pass) const
    {
        if (pass.selectedTokens)
            return countElements(pass.selectedTokens);
        const std::vector<std::int64_t> &dimensions = m_dump.getShape(pass.logits).dimensions;
        return dimensions.size() < 2 ? 1 : dimensions.front();
    }

    /// The outermost call around the end of @p pass that finishes before @p limit.
    NodeId findLastCall(const ForwardPass &pass, std::uint32_t limit) const
    {
        NodeId call = std::max(m_dump.values[pass.selectedTokens ? pass.selectedTokens : pass.logits].node,
                               m_dump.values[pass.logits].node);
        for (NodeId parent = m_dump.tree.parent(call); parent > call && parent.index() < limit;
             parent = m_dump.tree.parent(call))
            call = parent;
        return call;
    }

    bool areAdjacent(const ForwardPass &pass, const ForwardPass &next) const
    {
        if (getEndIndex(pass.nodes) != next.nodes.first)
            return false;
        int moduleCount = 0;
        for (NodeId id(findLastCall(pass, next.nodes.first).index() + 1); id.index() < next.nodes.first;
             id = NodeId(id.index() + 1))
            moduleCount += m_dump.nodes[id].kind == NodeKind::Module && !m_dump.nodes[id].isCopy ? 1 : 0;
        return moduleCount <= maxModulesBetweenSteps;
    }

    TokenFeedback findFeedback(const ForwardPass &pass, const ForwardPass &next) const
    {
        if (!pass.logits || !next.logits || !pass.selection != !next.selection || !areAdjacent(pass, next))
            return TokenFeedback::None;
        const std::int64_t batchSize = getBatchSize(pass);
        const std::int64_t nextBatchSize = getBatchSize(next);
        const std::vector<std::int64_t> &before = m_dump.getShape(pass.tokens).dimensions;
        const std::vector<std::int64_t> &after = m_dump.getShape(next.tokens).dimensions;
        const std::int64_t count = countElements(next.tokens);
        const bool isFlat = after.size() <= 1;
        if (batchSize <= 0 || nextBatchSize <= 0 || count <= 0)
            return TokenFeedback::None;
        if (count == nextBatchSize && (isFlat || after.back() == 1)) {
            if (count == batchSize)
                return TokenFeedback::Decode;
            return count < batchSize && pass.selection ? TokenFeedback::Rebatch : TokenFeedback::None;
        }
        if (nextBatchSize != batchSize)
            return TokenFeedback::None;
        if (before.size() == after.size() && count - countElements(pass.tokens) == batchSize
            && count / getLastDimension(m_dump, next.tokens) == batchSize)
            return TokenFeedback::Append;
        const bool isPadded = isFlat && pass.selection && count > batchSize
            && getStatistic(next.tokens, Statistic::Min) <= 0
            && getStatistic(next.tokens, Statistic::Max) == getStatistic(pass.selectedTokens, Statistic::Max);
        return isPadded ? TokenFeedback::Rebatch : TokenFeedback::None;
    }

    /// Whether the statistics of @p nextTokens are those that the feedback of @p step gives.
    bool confirmsFeedback(const LoopStep &step, ValueId nextTokens) const
    {
        const ValueId selected = step.pass.selectedTokens;
        const double minimum = getStatistic(nextTokens, Statistic::Min);
        const double maximum = getStatistic(nextTokens, Statistic::Max);
        if (step.feedback == TokenFeedback::Append) {
            const ValueId appended = selected ? selected : nextTokens;
            const double expectedMinimum
                = std::min(getStatistic(step.pass.tokens, Statistic::Min), getStatistic(appended, Statistic::Min));
            const double expectedMaximum
                = std::max(getStatistic(step.pass.tokens, Statistic::Max), getStatistic(appended, Statistic::Max));
            return minimum == expectedMinimum && maximum == expectedMaximum;
        }
        return !selected || minimum == getStatistic(selected, Statistic::Min)
            || maximum == getStatistic(selected, Statistic::Max);
    }

    /// The batches of an evaluation can have the shapes of a loop, but they do not hold the selected tokens.
    bool isGenerating(std::span<const LoopStep> steps) const
    {
        std::size_t confirmedCount = 0;
        for (std::size_t index = 0; index + 1 < steps.size(); ++index)
            confirmedCount += confirmsFeedback(steps[index], steps[index + 1].pass.tokens) ? 1 : 0;
        return confirmedCount >= (steps.front().pass.selection ? 1U : 2U);
    }

    bool hasRandomCall(NodeId after, NodeId last) const
    {
        for (NodeId id = last; id > after; id = NodeId(id.index() - 1)) {
            if (resolveOperator(m_dump, id).hasFlag(OperatorFlag::Random))
                return true;
        }
        return false;
    }

    void addLoop(std::size_t firstPassIndex, std::vector<LoopStep> steps)
    {
        GenerationLoop loop;
        const std::uint32_t previousEnd = m_loops.empty() ? 0 : getEndIndex(m_loops.back().nodes);
        std::uint32_t first = m_passes[firstPassIndex].nodes.first;
        while (first > previousEnd && m_dump.nodes[NodeId(first - 1)].direction == Direction::Forward)
            --first;
        std::size_t promptIndex = firstPassIndex;
        while (promptIndex > 0 && m_passes[promptIndex - 1].nodes.first >= first)
            --promptIndex;
        const auto promptPasses = m_passes.subspan(promptIndex, firstPassIndex + 1 - promptIndex);
        loop.promptPasses.assign(promptPasses.begin(), promptPasses.end());

        loop.parent = m_dump.tree.parent(findLastCall(steps.front().pass, steps[1].pass.nodes.first));
        const std::uint32_t end = std::max(std::min(getEndIndex(steps.back().pass.nodes), loop.parent.index()),
                                           steps.back().pass.lookup.index() + 1);
        for (LoopStep &step : steps) {
            step.lastCall = findLastCall(step.pass, std::min(getEndIndex(step.pass.nodes), end));
            step.batchSize = getBatchSize(step.pass);
            step.isSampled = hasRandomCall(m_dump.values[step.pass.logits].node, step.lastCall);
        }
        loop.nodes = {first, end - first};
        loop.steps = std::move(steps);
        m_loops.push_back(std::move(loop));
    }

    const Dump &m_dump;
    std::span<const ForwardPass> m_passes;
    std::vector<GenerationLoop> m_loops;
};

} // namespace

std::vector<GenerationLoop> findGenerationLoops(const Dump &dump, std::span<const ForwardPass> passes)
{
    return LoopFinder(dump, passes).findLoops();
}

bool haveSameRange(const Value &first, const Value &second)
{
    return first.statistic(Statistic::Min) == second.statistic(Statistic::Min)
        && first.statistic(Statistic::Max) == second.statistic(Statistic::Max);
}

} // namespace driftscope
