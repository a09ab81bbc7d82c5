// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/ShardingInference.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/Fingerprints.h"
#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace driftscope {
namespace {

using CutKind = ShardingSpec::Kind;

/// A rank this close to the unsplit tensor holds all of it, and not a term.
constexpr double wholeTensorDistance = 0.02;

/// Whether results from sharded operands add up to the result from whole ones. A maximum's, say, do not.
bool isAdditive(const Dump &dump, const Node &node)
{
    if (node.kind == NodeKind::Module || node.direction != Direction::Forward)
        return true;
    const OperatorClass category
        = resolveOperator(dump.strings[node.prefix], dump.strings[node.operation]).getCategory();
    return category == OperatorClass::Contraction || category == OperatorClass::Sum || category == OperatorClass::Add;
}

class CutFinder
{
public:
    CutFinder(const Shards &shards, const ReferenceShard &guide)
        : m_shards(shards)
        , m_lead(shards.lead())
        , m_guide(guide)
        , m_cuts(m_lead.values.size())
    {
    }

    Table<ValueId, ShardingSpec> run(const TaskContext &task) &&
    {
        // The surest evidence first. What it settles for one value holds wherever the same data turns up.
        for (const NodeId node : m_lead.nodes.ids()) {
            task.throwIfCancelled();
            for (const ValueId value : m_lead.nodes[node].values)
                decideByShape(value);
        }
        for (const NodeId node : m_lead.nodes.ids())
            learnFromCollective(node);
        for (const NodeId node : m_lead.nodes.ids()) {
            task.throwIfCancelled();
            for (const ValueId value : m_lead.nodes[node].values) {
                if (m_cuts[value].kind == CutKind::Undecided)
                    settle(value, decideByFlow(value));
            }
        }
        return std::move(m_cuts);
    }

private:
    ValueId counterpart(ValueId value) const { return m_guide.dump ? m_guide.counterparts[value] : ValueId(); }

    Fingerprint printOn(std::size_t shard, ValueId value) const
    {
        return computeFingerprint(m_shards.dump(shard), m_shards.counterpart(shard, value));
    }

    std::uint64_t getContent(ValueId value) const
    {
        std::uint32_t others = 0;
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard)
            others = combineHashes(others, fingerprintHash(m_shards.dump(shard), m_shards.counterpart(shard, value)));
        return std::uint64_t{fingerprintHash(m_lead, value)} << 32 | others;
    }

    void settle(ValueId value, const ShardingSpec &cut)
    {
        m_cuts[value] = cut;
        const Fingerprint print = printOn(0, value);
        if (print && !(isConstant(print) && isSameEverywhere(value)))
            m_known.try_emplace(getContent(value), value);
    }

    bool isSameEverywhere(ValueId value) const
    {
        const Fingerprint first = printOn(0, value);
        const DType dtype = m_lead.values[value].dtype;
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            if (!isSameData(first, printOn(shard, value), dtype))
                return false;
        }
        return true;
    }

    /// Whether the ranks' shapes differ at most along @p axis, which is -1 if they must be equal.
    bool fitsAlong(ValueId value, int axis) const
    {
        const std::vector<std::int64_t> &first = m_lead.getShape(value).dimensions;
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            std::vector<std::int64_t> own
                = m_shards.dump(shard).getShape(m_shards.counterpart(shard, value)).dimensions;
            if (axis >= 0 && own.size() == first.size())
                own[static_cast<std::size_t>(axis)] = first[static_cast<std::size_t>(axis)];
            if (own != first)
                return false;
        }
        return true;
    }

    bool isDivided(double own, double other) const
    {
        return own > 0 && own != other
            && own * static_cast<double>(m_shards.count()) == other * static_cast<double>(m_guide.shardCount);
    }

    /// The one axis on which the two runs' first shards differ, if they do so as their numbers of shards say.
    std::optional<int> dividedAxis(ValueId value) const
    {
        const Shape &own = m_lead.getShape(value);
        const Shape &other = m_guide.dump->getShape(counterpart(value));
        std::int64_t total = own.elementCount;
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard)
            total += std::min(m_shards.dump(shard).getShape(m_shards.counterpart(shard, value)).elementCount,
                              INT64_MAX - total);
        const bool addsUp = m_guide.shardCount == 1 && total == other.elementCount && own.elementCount != total;
        if (own.dimensions.empty()
            || !(addsUp || isDivided(static_cast<double>(own.elementCount), static_cast<double>(other.elementCount))))
            return std::nullopt;
        // From the end, since leading dimensions are often merged on one side only.
        const auto differing = std::mismatch(own.dimensions.rbegin(), own.dimensions.rend(), other.dimensions.rbegin(),
                                             other.dimensions.rend())
                                   .first;
        return std::max(static_cast<int>(own.dimensions.rend() - differing) - 1, 0);
    }

    ShardingSpec decidePlain(ValueId id) const
    {
        const Value &value = m_lead.values[id];
        const Value *other = counterpart(id) ? &m_guide.dump->values[counterpart(id)] : nullptr;
        if (!other || other->kind != value.kind)
            return {CutKind::Replica};
        if (value.kind == ValueKind::Integer && isDivided(value.statistics[0], other->statistics[0]))
            return {CutKind::Scaled};
        if (const auto axis = value.kind == ValueKind::Size ? dividedAxis(id) : std::nullopt)
            return {CutKind::Scaled, 0, *axis};
        const bool mayDiffer = value.kind == ValueKind::Integer || value.kind == ValueKind::Slice; // Offsets of shards.
        const std::string_view expected = m_guide.dump->strings[other->text];
        for (std::size_t shard = 0; shard < m_shards.count(); ++shard) {
            const Dump &dump = m_shards.dump(shard);
            if ((dump.strings[dump.values[m_shards.counterpart(shard, id)].text] == expected) == mayDiffer)
                return {CutKind::Replica, shard};
        }
        return {CutKind::Replica};
    }

    void decideByShape(ValueId value)
    {
        if (!m_shards.isOnAll(value)) {
            m_cuts[value].kind = CutKind::Replica;
            return;
        }
        if (!m_lead.values[value].isTensor()) {
            m_cuts[value] = decidePlain(value);
        } else if (m_lead.values[value].placement && m_lead.nodes[m_lead.values[value].node].kind == NodeKind::Saved) {
            // SGLang's dumper declares partial sums, and no other placement.
            settle(value, {fitsAlong(value, -1) ? CutKind::Sum : CutKind::Unknown});
        } else if (const auto axis = counterpart(value) ? dividedAxis(value) : std::nullopt) {
            settle(value, {fitsAlong(value, *axis) ? CutKind::Concatenate : CutKind::Unknown, 0, *axis});
        } else if (isSameEverywhere(value) && fitsAlong(value, -1)) {
            m_cuts[value].kind = CutKind::Replica;
        }
    }

    bool isAmongShards(const RecordedCall &call, NodeId node) const
    {
        const NodeId counterpart = m_shards.counterpart(1, node);
        const Dump &second = m_shards.dump(1);
        return counterpart && call.exchange == Exchange::AmongAll
            && (call.group.empty()
                || std::ranges::count(call.group, second.sources[second.nodes[counterpart].source].rank.value_or(0))
                    > 0);
    }

    bool reducesByAdding(NodeId node) const
    {
        for (const ValueId value : m_lead.nodes[node].values) {
            const std::string_view text = m_lead.strings[m_lead.values[value].text];
            if (text.ends_with("MAX") || text.ends_with("MIN") || text.ends_with("'max'") || text.ends_with("'min'"))
                return false;
        }
        return true;
    }

    /// Whether a collective's result has the mean that its terms add up to. If not, it must not vouch for them.
    bool isTotalOf(ValueId total, ValueId terms) const
    {
        double gap = 0;
        double size = 0;
        for (std::size_t shard = 0; shard < m_shards.count(); ++shard) {
            gap += printOn(shard, terms).mean - printOn(shard, total).mean / static_cast<double>(m_shards.count());
            size += printOn(shard, terms).rootMeanSquare;
        }
        return !(std::abs(gap) > 8 * getTraits(m_lead.values[terms].dtype).unitRoundoff * size);
    }

    void learnFromCollective(NodeId node)
    {
        const std::string_view operation = m_lead.strings[m_lead.nodes[node].operation];
        for (const RecordedCall &call : readCalls(m_lead, node)) {
            if (call.sent.size() != 1 || call.received.size() != 1 || !isAmongShards(call, node))
                continue;
            const ValueId sent = call.sent.front();
            const ValueId received = call.received.front();
            const auto isOpen = [&](ValueId value) {
                return m_cuts[value].kind == CutKind::Undecided && !m_known.contains(getContent(value));
            };
            if (isOpen(received))
                settle(received, givesEqualResults(operation) ? furthestReplica(received) : joinedAlong(received, 0));
            if (!isReduction(operation) || !isOpen(sent) || !m_shards.isOnAll(received))
                continue;
            ShardingSpec cut{reducesByAdding(node) && fitsAlong(sent, -1) ? CutKind::Sum : CutKind::Unknown};
            cut.total = isTotalOf(received, sent) ? received : ValueId();
            settle(sent, cut);
        }
    }

    ShardingSpec joinedAlong(ValueId value, int axis) const
    {
        const bool fits = axis >= 0 && !m_lead.getShape(value).dimensions.empty() && fitsAlong(value, axis);
        return {fits ? CutKind::Concatenate : CutKind::Unknown, 0, axis};
    }

    /// Replicas that disagree are represented by the worst, so that merging hides no error.
    ShardingSpec furthestReplica(ValueId value) const
    {
        const Fingerprint expected
            = counterpart(value) ? computeFingerprint(*m_guide.dump, counterpart(value)) : printOn(0, value);
        ShardingSpec cut{CutKind::Replica};
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            if (distanceBetween(printOn(shard, value), expected) > distanceBetween(printOn(cut.shard, value), expected))
                cut.shard = shard;
        }
        return cut;
    }

    /// Whether the ranks agree to the last bits, or one of them all but equals the other run's tensor.
    bool looksReplicated(ValueId value) const
    {
        const Fingerprint whole = computeFingerprint(*m_guide.dump, counterpart(value));
        const double tolerance = std::max(1e-5, getTraits(m_lead.values[value].dtype).unitRoundoff);
        bool isAlike = true;
        for (std::size_t shard = 0; shard < m_shards.count(); ++shard) {
            if (m_guide.shardCount == 1 && relativeDistance(printOn(shard, value), whole) < wholeTensorDistance)
                return true;
            isAlike &= relativeDistance(printOn(shard, value), printOn(0, value)) <= tolerance;
        }
        return isAlike;
    }

    /// The most split of what went into @p node: unknown over sharded over replicated.
    CutKind getOperands(const Node &node) const
    {
        CutKind kind = CutKind::Replica;
        for (const Node *call : {&node, node.forward ? &m_lead.nodes[node.forward] : &node}) {
            for (const ValueId value : call->values) {
                if (m_lead.values[value].isTensor() && !isProduced(m_lead.values[value].role))
                    kind = std::max(kind, m_cuts[value].kind);
            }
        }
        return kind;
    }

    /// For a tensor that differs between the ranks although its shape does not say that it is a shard.
    ShardingSpec decideByFlow(ValueId id) const
    {
        const Value &value = m_lead.values[id];
        const Node &node = m_lead.nodes[value.node];
        const int lastAxis = static_cast<int>(m_lead.getShape(id).dimensions.size()) - 1;
        if (const auto known = m_known.find(getContent(id)); known != m_known.end()) {
            const ShardingSpec &cut = m_cuts[known->second];
            if (cut.kind != CutKind::Concatenate)
                return cut.kind == CutKind::Sum && !fitsAlong(id, -1) ? ShardingSpec{CutKind::Unknown} : cut;
            if (!counterpart(id))
                return joinedAlong(id, m_lead.values[known->second].shape == value.shape ? cut.axis : lastAxis);
            return {CutKind::Unknown};
        }
        if (!counterpart(id)) {
            const bool splitsRows
                = value.role == ValueRole::Parameter && !m_lead.strings[node.operation].starts_with("Row");
            return joinedAlong(id, splitsRows ? 0 : lastAxis);
        }
        if (value.role == ValueRole::Parameter || !fitsAlong(id, -1) || looksReplicated(id))
            return furthestReplica(id);
        if (!isProduced(value.role)) // Made by a call that was not recorded. What a module is given is never a term.
            return node.kind == NodeKind::Module && node.direction == Direction::Forward
                ? furthestReplica(id)
                : ShardingSpec{CutKind::Unknown};
        const CutKind operands = getOperands(node);
        if (operands == CutKind::Replica)
            return furthestReplica(id);
        const bool addsUp = operands != CutKind::Unknown && isInexact(value.dtype) && isAdditive(m_lead, node);
        return {addsUp ? CutKind::Sum : CutKind::Unknown};
    }

    const Shards &m_shards;
    const Dump &m_lead;
    const ReferenceShard &m_guide;
    Table<ValueId, ShardingSpec> m_cuts;
    std::unordered_map<std::uint64_t, ValueId> m_known; ///< By what all the ranks hold.
};

} // namespace

Table<ValueId, ShardingSpec> inferSharding(const Shards &shards, const ReferenceShard &guide, const TaskContext &task)
{
    return CutFinder(shards, guide).run(task);
}

} // namespace driftscope
