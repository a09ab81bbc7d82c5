// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/Outline.h"

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::size_t shortestFold = 3;
constexpr std::size_t maxBoxes = 100;
constexpr int maxEdgesAtABox = 5;

/// "model.layers." for the module "model.layers.7", and nothing for a node that is not a numbered layer.
std::string_view getLayerList(const Alignment &alignment, AlignedNodeId pair)
{
    const Node &node = alignment.getPrimaryNode(pair);
    const std::string_view path = alignment.getPrimaryDump(pair).strings[node.path];
    const std::string_view list = path.substr(0, path.find_last_not_of("0123456789") + 1);
    return node.kind == NodeKind::Module && list.size() < path.size() ? list : std::string_view();
}

bool foldsWith(const Comparison &comparison, AlignedNodeId first, AlignedNodeId next)
{
    const Alignment &alignment = *comparison.alignment;
    const Status worst = comparison.evaluation->pairs[next].worstInside;
    const std::string_view list = getLayerList(alignment, first);
    return (alignment.isSingleRun() ? worst < Status::Inherited : worst <= Status::Rounding) && !list.empty()
        && list == getLayerList(alignment, next)
        && alignment.getPrimaryNode(first).operation == alignment.getPrimaryNode(next).operation;
}

BoxKey joinKeys(std::span<const BoxKey> keys, BoxKind kind)
{
    return {keys.front().parent, keys.front().first, keys.back().first + keys.back().count - keys.front().first, kind};
}

std::vector<BoxKey> foldLayers(const Comparison &comparison, std::span<const BoxKey> keys)
{
    const auto getPairAt = [&](std::size_t index) { return keys[index].members(*comparison.alignment).front(); };
    std::vector<BoxKey> folded;
    for (std::size_t first = 0; first < keys.size();) {
        std::size_t last = first;
        while (last < keys.size() && foldsWith(comparison, getPairAt(first), getPairAt(last)))
            ++last;
        const bool folds = last - first >= shortestFold;
        folded.push_back(folds ? joinKeys(keys.subspan(first, last - first), BoxKind::Fold) : keys[first]);
        first = folds ? last : first + 1;
    }
    return folded;
}

std::vector<BoxKey> sliceEvenly(std::span<const BoxKey> keys)
{
    constexpr std::size_t maxSlices = 40;
    std::size_t size = maxBoxes / 2;
    while (size * maxSlices < keys.size())
        size *= 10;
    std::vector<BoxKey> slices;
    for (std::size_t first = 0; first < keys.size(); first += size) {
        const std::span<const BoxKey> part = keys.subspan(first, std::min(size, keys.size() - first));
        slices.push_back(part.size() == 1 ? part.front() : joinKeys(part, BoxKind::Slice));
    }
    return slices;
}

/// The links of @p range, with ends that count its boxes.
std::vector<ChildLink> linksBetween(const FlowIndex &index, const BoxKey &range, const std::vector<BoxKey> &boxes)
{
    std::vector<std::uint32_t> getBoxAt(range.count, ChildLink::outside);
    for (std::uint32_t box = 0; box < boxes.size(); ++box)
        std::fill_n(getBoxAt.begin() + (boxes[box].first - range.first), boxes[box].count, box);
    const auto getBox = [&](std::uint32_t position) {
        return position - range.first < range.count ? getBoxAt[position - range.first] : ChildLink::outside;
    };
    const bool isTopLevel = !range.parent && range.kind == BoxKind::Node;
    std::vector<ChildLink> links;
    for (const ChildLink &link : index.linksWithin(range.parent)) {
        const ChildLink between{getBox(link.from), getBox(link.to), link.edge};
        if (between.from != between.to && (!isTopLevel || std::max(between.from, between.to) != ChildLink::outside))
            links.push_back(between);
    }
    index.mergeLinks(links);
    return links;
}

/// Where a box has too many edges, only those to its nearest neighbours are laid out.
void markMinorEdges(Outline &outline)
{
    const std::size_t count = outline.boxes.size();
    const auto getSlot = [count](std::uint32_t end) { return std::min<std::size_t>(end, count); };
    std::vector<int> fanOut(count + 1);
    std::vector<int> fanIn(count + 1);
    for (const OutlineEdge &edge : outline.edges) {
        ++fanOut[getSlot(edge.link.from)];
        ++fanIn[getSlot(edge.link.to)];
    }
    for (OutlineEdge &edge : outline.edges) {
        const int from = edge.link.from == ChildLink::outside ? -1 : static_cast<int>(edge.link.from);
        const bool isCrowded = std::max(fanOut[getSlot(edge.link.from)], fanIn[getSlot(edge.link.to)]) > maxEdgesAtABox;
        edge.isMinor = isCrowded && std::abs(static_cast<int>(getSlot(edge.link.to)) - from) > 2;
    }
}

/// Where the flow is unknown, a box would float to the top. Tie it to the one that ran before.
void addOrderEdges(Outline &outline)
{
    const auto count = static_cast<std::uint32_t>(outline.boxes.size());
    std::vector<bool> isFed(count + 1);
    std::vector<bool> isRead(count + 1);
    for (const OutlineEdge &edge : outline.edges) {
        if (!edge.isMinor) {
            isRead[std::min(edge.link.from, count)] = true;
            isFed[std::min(edge.link.to, count)] = true;
        }
    }
    for (std::uint32_t box = 1; box < count; ++box) {
        if (!isFed[box] && (!isRead[box - 1] || !isRead[box]))
            outline.edges.push_back({{box - 1, box, {}}});
    }
}

} // namespace

bool BoxKey::holds(const FlowIndex &index, AlignedNodeId pair) const
{
    const std::span<const AlignedNodeId> all = members(*index.comparison().alignment);
    return pair && index.getFirst(pair) >= index.getFirst(all.front())
        && index.getFirst(pair) < index.getEnd(all.back());
}

Outline getOutline(const FlowIndex &index, const GraphState &state, const BoxKey &box)
{
    const Alignment &alignment = *index.comparison().alignment;
    BoxKey range = box;
    if (box.kind == BoxKind::Node) {
        const AlignedNodeId parent = box.count > 0 ? box.members(alignment).front() : AlignedNodeId();
        range = {parent, 0, static_cast<std::uint32_t>(alignment.tree.children(parent).size())};
    }
    Outline outline;
    for (const AlignedNodeId pair : range.members(alignment)) {
        const BoxKey key = BoxKey::of(alignment, pair);
        const bool isInPass = range.parent || isInBackwardPass(alignment, pair) == state.showsBackward;
        if (isInPass && (index.isWorthShowing(pair) || key.holds(index, state.pinned)))
            outline.boxes.push_back(key);
    }
    if (state.foldsHealthyLayers && box.kind != BoxKind::Fold) {
        std::vector<BoxKey> folded = foldLayers(index.comparison(), outline.boxes);
        // A fold of everything in a slice would only repeat the slice, and could be sliced again without end.
        if (box.kind == BoxKind::Node || folded.size() > 1)
            outline.boxes = std::move(folded);
    }
    if (outline.boxes.size() > maxBoxes)
        outline.boxes = sliceEvenly(outline.boxes);
    for (const ChildLink &link : linksBetween(index, range, outline.boxes))
        outline.edges.push_back({link});
    markMinorEdges(outline);
    addOrderEdges(outline);
    return outline;
}

} // namespace driftscope
