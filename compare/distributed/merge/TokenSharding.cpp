// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/TokenSharding.h"

#include "compare/distributed/Fingerprints.h"
#include "compare/distributed/merge/Experts.h"
#include "model/Placement.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

class TokenShardingFinder
{
public:
    TokenShardingFinder(const Shards &shards, const ReferenceShard &guide, Table<ValueId, ShardingSpec> &cuts)
        : m_shards(shards)
        , m_lead(shards.lead())
        , m_guide(guide)
        , m_cuts(cuts)
    {
    }

    double run(const TaskContext &task) &&
    {
        m_gradientFactor = findGradientFactor();
        for (const NodeId node : m_lead.nodes.ids()) {
            task.throwIfCancelled();
            for (const ValueId value : m_lead.nodes[node].values) {
                if (m_lead.values[value].isTensor() && m_shards.isOnAll(value))
                    m_cuts[value] = decide(value);
            }
        }
        return m_gradientFactor;
    }

private:
    using Kind = ShardingSpec::Kind;

    ValueId findCounterpart(ValueId value) const { return m_guide.dump ? m_guide.counterparts[value] : ValueId(); }
    double getRankCount() const { return static_cast<double>(m_shards.count()); }

    Fingerprint getFingerprint(std::size_t shard, ValueId value) const
    {
        return computeFingerprint(m_shards.dump(shard), m_shards.counterpart(shard, value));
    }

    /// Whether every rank's shape equals the lead's from @p firstAxis on.
    bool haveEqualShapes(ValueId value, std::size_t firstAxis) const
    {
        const std::vector<std::int64_t> &lead = m_lead.getShape(value).dimensions;
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            const std::vector<std::int64_t> &own
                = m_shards.dump(shard).getShape(m_shards.counterpart(shard, value)).dimensions;
            if (own.size() != lead.size() || firstAxis > own.size()
                || !std::ranges::equal(std::span(own).subspan(firstAxis), std::span(lead).subspan(firstAxis)))
                return false;
        }
        return true;
    }

    bool isReplicated(ValueId value) const
    {
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            if (!isSameData(getFingerprint(0, value), getFingerprint(shard, value), m_lead.values[value].dtype))
                return false;
        }
        return haveEqualShapes(value, 0);
    }

    /// Whether the shapes of the two runs show that the ranks split @p value.
    bool isSplit(ValueId value) const
    {
        return findCounterpart(value) && m_cuts[value].kind == Kind::Concatenate
            && m_lead.getShape(value).elementCount != m_guide.dump->getShape(findCounterpart(value)).elementCount;
    }

    /// An averaged loss makes each element of the first gradient larger in proportion to the number of ranks.
    double findGradientFactor() const
    {
        for (const ValueId value : m_lead.values.ids()) {
            if (m_lead.nodes[m_lead.values[value].node].direction != Direction::Backward || !isSplit(value))
                continue;
            const double ratio = getFingerprint(0, value).rootMeanSquare
                / computeFingerprint(*m_guide.dump, findCounterpart(value)).rootMeanSquare;
            const double averagedRatio = getRankCount() / static_cast<double>(m_guide.shardCount);
            if (std::isnormal(ratio))
                return std::abs(std::log(ratio / averagedRatio)) < std::abs(std::log(ratio)) ? 1 / getRankCount() : 1;
        }
        return 1;
    }

    std::optional<ShardingSpec> decideByPlacement(ValueId value) const
    {
        const StringId text = m_lead.values[value].placement;
        const std::optional<Placement> placement = text ? parsePlacement(m_lead.strings[text]) : std::nullopt;
        if (!placement)
            return std::nullopt;
        const Placement::MeshAxis &inner = placement->meshAxes.back();
        if (inner.kind >= Placement::Kind::PartialSum)
            return ShardingSpec{Kind::Unknown};
        if (inner.kind != Placement::Kind::Shard || inner.tensorAxis != 0 || !haveEqualShapes(value, 1)
            || std::cmp_greater(inner.length, m_shards.count()))
            return std::nullopt;
        return ShardingSpec{.kind = Kind::Concatenate, .partCount = static_cast<std::size_t>(inner.length)};
    }

    /// A reduction over the tokens, such as the loss, is the sum or the mean of the ranks' results.
    ShardingSpec decideScalar(ValueId value) const
    {
        if (!findCounterpart(value) || m_guide.shardCount > 1)
            return {.kind = Kind::Sum, .factor = 1 / getRankCount()};
        double sum = 0;
        for (std::size_t shard = 0; shard < m_shards.count(); ++shard)
            sum += getFingerprint(shard, value).mean;
        const double expected = computeFingerprint(*m_guide.dump, findCounterpart(value)).mean;
        const bool isAverage = std::abs(sum / getRankCount() - expected) < std::abs(sum - expected);
        return {.kind = Kind::Sum, .factor = isAverage ? 1 / getRankCount() : 1};
    }

    ShardingSpec decide(ValueId id) const
    {
        const Value &value = m_lead.values[id];
        const Node &node = m_lead.nodes[value.node];
        const bool isGradient = node.direction != Direction::Forward && isInexact(value.dtype);
        const double factor = isGradient ? m_gradientFactor : 1;
        if (const std::optional<ShardingSpec> placed = decideByPlacement(id))
            return *placed;
        if (isSplit(id))
            return {.kind = Kind::Concatenate, .axis = m_cuts[id].axis, .factor = factor};
        if (isReplicated(id))
            return {Kind::Replica};
        if (m_lead.getShape(id).dimensions.empty())
            return isInexact(value.dtype) ? decideScalar(id) : ShardingSpec{Kind::Unknown};

        const ShardingSpec sum{.kind = haveEqualShapes(id, 0) ? Kind::Sum : Kind::Unknown, .factor = factor};
        if (findCounterpart(id) && isGradient)
            return sum;
        // Weights that differ between the ranks are a fault, which the rank furthest from the other run shows.
        if (findCounterpart(id))
            return m_cuts[id].kind == Kind::Replica && !isProduced(value.role) ? m_cuts[id]
                                                                               : ShardingSpec{Kind::Unknown};
        // Both runs have as many ranks, and are joined alike. An expert must look as if one rank had run it.
        if (isGradient && isProduced(value.role) && isInsideExpert(m_lead, value.node)
            && (node.kind == NodeKind::Api || node.direction == Direction::Gradient))
            return node.kind == NodeKind::Api ? ShardingSpec{Kind::Unknown} : sum;
        return {.kind = haveEqualShapes(id, 1) ? Kind::Concatenate : Kind::Unknown, .factor = factor};
    }

    const Shards &m_shards;
    const Dump &m_lead;
    const ReferenceShard &m_guide;
    Table<ValueId, ShardingSpec> &m_cuts;
    double m_gradientFactor = 1;
};

} // namespace

double inferTokenSharding(const Shards &shards, const ReferenceShard &guide, Table<ValueId, ShardingSpec> &cuts,
                          const TaskContext &task)
{
    return TokenShardingFinder(shards, guide, cuts).run(task);
}

} // namespace driftscope
