// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ManualPairs.h"

#include "compare/alignment/ModulePath.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// A module's path without its layer number, and that number.
std::pair<Key, int> splitOffLayer(std::string_view path)
{
    const std::vector<std::string_view> segments = getSegments(path);
    // A number in front is a pipeline chunk, unless there is no other.
    auto layer = std::find_if(segments.begin() + (segments.empty() ? 0 : 1), segments.end(), isIndex);
    if (layer == segments.end() && !segments.empty() && isIndex(segments.front()))
        layer = segments.begin();
    Key pattern = 1;
    for (auto segment = segments.begin(); segment != segments.end(); ++segment)
        pattern = mixKeys(pattern, segment == layer ? 0 : getKey(*segment));
    return {pattern, layer == segments.end() ? 0 : indexIn(*layer)};
}

} // namespace

ManualPairer::ManualPairer(NodeMatching &matching)
    : m_matching(matching)
{
}

NodeId ManualPairer::findLeader(Side side, const std::string &name)
{
    const Dump &dump = m_matching.dump(side);
    if (m_nodeOfName[side].empty()) {
        m_nodeOfName[side].reserve(dump.nodes.size());
        for (const NodeId node : dump.nodes.ids())
            m_nodeOfName[side].emplace(dump.getName(node), node);
    }
    const auto found = m_nodeOfName[side].find(name);
    return found == m_nodeOfName[side].end() ? NodeId() : m_matching.findRepresentative(side, found->second);
}

void ManualPairer::indexRepeats(Side side)
{
    const Dump &dump = m_matching.dump(side);
    m_roles[side].resize(dump.nodes.size());
    m_places[side].resize(dump.nodes.size());
    std::unordered_map<Key, int> calls;
    for (const NodeId id : dump.tree.topDown()) {
        const Node &node = dump.nodes[id];
        const NodeId parent = dump.tree.parent(id);
        if (!m_matching.isLeader(side, id))
            continue;
        if (node.kind == NodeKind::Module) {
            const auto [pattern, layer] = splitOffLayer(dump.strings[node.path]);
            m_roles[side][id] = mixKeys(pattern, static_cast<Key>(node.direction));
            m_places[side][id] = {layer, calls[mixKeys(m_roles[side][id], node.path.index())]++};
        } else if (parent && m_roles[side][parent] != 0) {
            const int ordinal = calls[mixKeys(parent.index(), node.operation.index())]++;
            m_roles[side][id]
                = mixKeys(mixKeys(m_roles[side][parent], node.operation.index()), static_cast<Key>(ordinal));
            m_places[side][id] = m_places[side][parent];
        }
    }
}

std::map<ManualPairer::Offset, NodeId> ManualPairer::getRepeats(Side side, NodeId node)
{
    if (m_roles[side].empty())
        indexRepeats(side);
    std::map<Offset, NodeId> repeats = {{{0, 0}, node}};
    const Offset own = m_places[side][node];
    for (const NodeId other : m_roles[side].ids()) {
        const Offset position = m_places[side][other];
        if (isKnownAndEqual(m_roles[side][node], m_roles[side][other]))
            repeats.emplace(Offset(position.first - own.first, position.second - own.second), other);
    }
    return repeats;
}

void ManualPairer::unpair(Side side, NodeId node, bool includesChildren)
{
    for (std::vector<NodeId> pending = {node}; !pending.empty();) {
        const NodeId next = pending.back();
        pending.pop_back();
        if (!m_matching.bar(side, next) || !includesChildren)
            continue;
        const auto children = m_matching.dump(side).tree.children(next);
        pending.insert(pending.end(), children.begin(), children.end());
    }
}

bool ManualPairer::apply(const ManualPair &pair, PairReason reason)
{
    PerSide<std::map<Offset, NodeId>> chosen;
    for (const Side side : bothSides) {
        const std::string &name = side == TargetSide ? pair.target : pair.bench;
        if (name.empty())
            continue;
        const NodeId node = findLeader(side, name);
        if (!node)
            return false;
        chosen[side] = pair.includesRepeatedLayers ? getRepeats(side, node) : std::map<Offset, NodeId>{{{0, 0}, node}};
    }
    const Side side = pair.target.empty() ? BenchSide : TargetSide;
    const auto &others = chosen[opposite(side)];
    for (const auto &[offset, node] : chosen[side]) {
        if (others.empty())
            unpair(side, node, pair.includesChildren);
        else if (const auto other = others.find(offset); other != others.end())
            m_matching.pair({node, other->second}, reason, 1, pair.includesChildren);
    }
    return true;
}

} // namespace driftscope::pairing
