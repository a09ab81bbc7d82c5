// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/JoinStages.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/merge/DumpCopier.h"
#include "compare/distributed/merge/Schedule.h"

#include <algorithm>
#include <map>
#include <set>

namespace driftscope {
namespace {

/// "decoder.layers.3.mlp" is "decoder.layers.", 3 and ".mlp".
struct LayerPath
{
    std::string_view container;
    std::optional<int> layer;
    std::string_view rest;
};

LayerPath splitAtLayer(std::string_view path)
{
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('.', start), path.size());
        if (const auto layer = segmentNumber(path.substr(start, end - start)))
            return {path.substr(0, start), layer, path.substr(end)};
        start = end + 1;
    }
    return {path, {}, {}};
}

class StageJoiner
{
public:
    StageJoiner(std::span<const Dump *const> stages, const TaskContext &task)
        : m_stages(stages)
        , m_task(task)
    {
        for (const Dump *dump : stages) {
            m_schedules.push_back(
                readSchedule(*dump, static_cast<int>(m_copiers.size()), static_cast<int>(stages.size())));
            m_copiers.emplace_back(*dump, m_joined);
            m_joinedIds.emplace_back(dump->nodes.size());
            m_ranks.insert(dump->sources.front().rank.value_or(0));
        }
    }

    Dump join() &&
    {
        for (std::size_t stage = 0; stage < m_stages.size(); ++stage)
            collect(stage);
        std::ranges::stable_sort(m_pieces, {},
                                 [&](const Piece &piece) { return std::tuple(getPass(piece).order(), piece.node); });
        renumberLayers();
        const std::vector<std::vector<const Piece *>> nodes = groupPieces();
        for (const std::vector<const Piece *> &pieces : nodes)
            addNode(pieces);
        link(nodes);
        return std::move(m_joined);
    }

private:
    /// A node of one stage: a whole node of the joined dump, or that stage's stretch of a wrapper.
    struct Piece
    {
        std::size_t stage = 0;
        NodeId node;
        std::size_t siblingOrder = 0;
        StringId path; ///< In the joined dump.
    };

    const Node &getNode(const Piece &piece) const { return m_stages[piece.stage]->nodes[piece.node]; }
    const SchedulePosition &getPass(const Piece &piece) const { return m_schedules[piece.stage].passes[piece.node]; }

    bool isTransferBetweenStages(const Dump &dump, NodeId node) const
    {
        const std::vector<RecordedCall> calls = readCalls(dump, node);
        return !calls.empty() && std::ranges::all_of(calls, [&](const RecordedCall &call) {
            return call.exchange <= Exchange::Receive && m_ranks.contains(call.peer.value_or(-1));
        });
    }

    void collect(std::size_t stage)
    {
        m_task.throwIfCancelled();
        const Dump &dump = *m_stages[stage];
        Table<NodeId, std::uint8_t> isLeftOut(dump.nodes.size());
        bool hasUpdate = false;
        for (const NodeId node : dump.tree.topDown()) {
            const NodeId parent = dump.tree.parent(node);
            hasUpdate |= isUpdatePhase(dump, node);
            isLeftOut[node]
                = (parent && isLeftOut[parent]) || isUpdatePhase(dump, node) || isTransferBetweenStages(dump, node);
            if (!isLeftOut[node])
                m_pieces.push_back({stage, node, m_pieces.size(), {}});
        }
        if (hasUpdate) {
            m_joined.diagnostics.push_back(
                {Severity::Warning,
                 {},
                 TranslatableMessage::tr("The optimizer and gradient clipping are not compared when ranks "
                                         "are merged. The next step's weights show their result.")});
        }
    }

    LayerPath getLayerPath(const Piece &piece) const
    {
        std::string_view path = m_stages[piece.stage]->strings[getNode(piece).path];
        if (m_schedules[piece.stage].hasChunks)
            path.remove_prefix(path.find('.') + 1);
        return splitAtLayer(path);
    }

    /// Each stage's layers follow those of the stage before, unless their numbers already do.
    void renumberLayers()
    {
        struct Span
        {
            int first = std::numeric_limits<int>::max();
            int last = 0;
            int offset = 0;
        };
        std::map<std::string_view, std::map<int, Span>> containers;
        for (const Piece &piece : m_pieces) {
            if (const LayerPath path = getLayerPath(piece); path.layer) {
                Span &span = containers[path.container][getPass(piece).virtualStage];
                span = {std::min(span.first, *path.layer), std::max(span.last, *path.layer)};
            }
        }
        for (auto &container : containers) {
            int next = 0;
            for (auto &[stage, span] : container.second) {
                span.offset = std::max(next - span.first, 0);
                next = span.last + span.offset + 1;
            }
        }
        for (Piece &piece : m_pieces) {
            if (!getNode(piece).path)
                continue;
            const LayerPath path = getLayerPath(piece);
            std::string text(path.container);
            if (path.layer)
                text.append(
                    std::to_string(*path.layer + containers[path.container][getPass(piece).virtualStage].offset));
            piece.path = m_joined.strings.intern(text.append(path.rest));
        }
    }

    bool isWrapper(const Piece &piece) const
    {
        const Dump &dump = *m_stages[piece.stage];
        const Node &node = getNode(piece);
        return node.kind == NodeKind::Module && node.direction != Direction::Gradient && !getLayerPath(piece).layer
            && std::ranges::any_of(dump.tree.children(node.forward ? node.forward : piece.node),
                                   [&](NodeId child) { return dump.nodes[child].kind == NodeKind::Module; });
    }

    /// The pieces of each joined node, in the order in which the nodes finish.
    std::vector<std::vector<const Piece *>> groupPieces() const
    {
        std::vector<std::vector<const Piece *>> nodes;
        std::map<std::tuple<StringId, Direction, int, bool>, std::size_t> wrappers;
        for (const Piece &piece : m_pieces) {
            nodes.push_back({&piece});
            if (!isWrapper(piece))
                continue;
            const SchedulePosition &pass = getPass(piece);
            const auto [known, isNew]
                = wrappers.try_emplace({piece.path, getNode(piece).direction, pass.microBatch, pass.isBackward}, 0);
            if (!isNew && getPass(*nodes[known->second].back()).virtualStage != pass.virtualStage) {
                nodes.back() = std::exchange(nodes[known->second], {});
                nodes.back().push_back(&piece);
            }
            known->second = nodes.size() - 1;
        }
        std::erase_if(nodes, [](const auto &pieces) { return pieces.empty(); });
        return nodes;
    }

    /// A wrapper takes in what its first stretch did, and gives out what its last did.
    void addNode(const std::vector<const Piece *> &pieces)
    {
        const NodeId id(m_joined.nodes.size());
        if (id.index() % 4096 == 0)
            m_task.throwIfCancelled();
        Node node = m_copiers[pieces.front()->stage].node(pieces.front()->node);
        node.path = pieces.front()->path;
        if (m_stages.size() > 1)
            node.microStep = getPass(*pieces.front()).microBatch;
        for (const Piece *piece : pieces) {
            m_joinedIds[piece->stage][piece->node] = id;
            for (const ValueId value : getNode(*piece).values) {
                const ValueRole role = m_stages[piece->stage]->values[value].role;
                if (role != ValueRole::Parameter && piece != (isProduced(role) ? pieces.back() : pieces.front()))
                    continue;
                m_joined.values.add(m_copiers[piece->stage].value(value, id));
                ++node.values.count;
            }
        }
        m_joined.nodes.add(node);
    }

    void link(const std::vector<std::vector<const Piece *>> &nodes)
    {
        Table<NodeId, NodeId> parents(nodes.size());
        std::vector<NodeId> order;
        for (const NodeId id : m_joined.nodes.ids()) {
            const Piece &piece = *nodes[id.index()].front();
            const auto joined = [&](NodeId own) { return own ? m_joinedIds[piece.stage][own] : own; };
            m_joined.nodes[id].forward = joined(getNode(piece).forward);
            m_joined.nodes[id].original = joined(getNode(piece).original);
            parents[id] = joined(m_stages[piece.stage]->tree.parent(piece.node));
            order.push_back(id);
        }
        std::ranges::sort(order, {}, [&](NodeId id) {
            const Piece &piece = *nodes[id.index()].front();
            return std::tuple(getPass(piece).order(), piece.siblingOrder);
        });
        m_joined.tree = Tree<NodeId>(std::move(parents), order);
    }

    std::span<const Dump *const> m_stages;
    const TaskContext &m_task;
    Dump m_joined;
    std::vector<StageSchedule> m_schedules;
    std::vector<DumpCopier> m_copiers;
    std::vector<Table<NodeId, NodeId>> m_joinedIds;
    std::set<int> m_ranks;
    std::vector<Piece> m_pieces;
};

} // namespace

Dump joinStages(std::span<const Dump *const> stages, const TaskContext &task)
{
    return StageJoiner(stages, task).join();
}

} // namespace driftscope
