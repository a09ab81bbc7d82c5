// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/html/Sections.h"

#include "model/Names.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace driftscope {
namespace {

constexpr std::size_t findingsInTree = 8;
constexpr std::size_t ancestorsInTree = 8;
constexpr std::size_t childrenInTree = 12;

void addNeighbours(const Tree<AlignedNodeId> &tree, AlignedNodeId pair, std::size_t reach,
                   std::set<AlignedNodeId> &shown)
{
    const std::span<const AlignedNodeId> siblings = tree.children(tree.parent(pair));
    const std::size_t position = tree.positionInParent(pair);
    for (std::size_t index = position - std::min(position, reach); index <= position + reach && index < siblings.size();
         ++index)
        shown.insert(siblings[index]);
}

void addFirstChildren(const Tree<AlignedNodeId> &tree, AlignedNodeId pair, std::set<AlignedNodeId> &shown)
{
    const std::span<const AlignedNodeId> children = tree.children(pair);
    for (const AlignedNodeId child : children.first(std::min(children.size(), childrenInTree)))
        shown.insert(child);
}

std::set<AlignedNodeId> chooseSuspects(const Tree<AlignedNodeId> &tree, const FindingNumbers &findingNumbers)
{
    std::set<AlignedNodeId> shown;
    for (const auto &[pair, number] : findingNumbers) {
        if (number > findingsInTree)
            continue;
        addNeighbours(tree, pair, 3, shown);
        addFirstChildren(tree, pair, shown);
        AlignedNodeId ancestor = tree.parent(pair);
        for (std::size_t level = 0; ancestor && level < ancestorsInTree; ++level, ancestor = tree.parent(ancestor))
            addNeighbours(tree, ancestor, 1, shown);
    }
    if (shown.empty())
        addFirstChildren(tree, {}, shown);
    return shown;
}

/// A node, or a run of siblings that are left out.
struct TreeLine
{
    AlignedNodeId pair;
    std::size_t hiddenCount = 0;
    std::size_t depth = 0; ///< Counts only the ancestors that are shown.
};

/// Keyed by the positions along the path from the root, which sorts the lines as the tree does.
std::map<std::vector<std::size_t>, TreeLine> arrangeLines(const Tree<AlignedNodeId> &tree,
                                                          const std::set<AlignedNodeId> &shown)
{
    const auto isShown = [&](AlignedNodeId pair) { return shown.contains(pair); };
    std::map<std::vector<std::size_t>, TreeLine> lines;
    for (const AlignedNodeId pair : shown) {
        std::vector<std::size_t> path;
        std::size_t depth = 0;
        for (AlignedNodeId position = pair; position; position = tree.parent(position)) {
            path.push_back(tree.positionInParent(position));
            depth += position != pair && isShown(position) ? 1 : 0;
        }
        std::reverse(path.begin(), path.end());
        lines[path] = {pair, 0, depth};

        const std::span<const AlignedNodeId> siblings = tree.children(tree.parent(pair));
        for (const std::size_t start : {std::size_t(0), path.back() + 1}) {
            const std::span<const AlignedNodeId> rest = siblings.subspan(start);
            path.back() = start;
            if (const auto hidden = static_cast<std::size_t>(std::ranges::find_if(rest, isShown) - rest.begin()))
                lines[path] = {{}, hidden, depth};
        }
    }
    return lines;
}

Markup openIndentedCell(std::size_t depth)
{
    return Markup() << "<td style=\"padding-left:" << 8 + 20 * depth << "px\">";
}

/// With @p anchorIndex, the nodes of that dump pair are link targets, and gaps between them are not listed.
Markup formatTree(const Comparison &comparison, const std::set<AlignedNodeId> &shown,
                  const FindingNumbers &findingNumbers, std::optional<std::size_t> anchorIndex)
{
    const Alignment &alignment = *comparison.alignment;
    const Evaluation &evaluation = *comparison.evaluation;
    if (shown.empty())
        return {};

    Markup table;
    table << R"(<div class="scroll"><table class="grid"><tr><th>)" << TranslatableMessage::tr("Node") << "</th><th>"
          << TranslatableMessage::tr("Status") << "</th><th>" << TranslatableMessage::tr("Worst inside") << "</th><th>"
          << TranslatableMessage::tr("Relative error") << "</th><th>" << TranslatableMessage::tr("Name in the dump")
          << "</th></tr>\n";
    for (const auto &[path, line] : arrangeLines(alignment.tree, shown)) {
        if (!line.pair && anchorIndex)
            continue;
        if (!line.pair) {
            table << "<tr class=\"muted\">" << openIndentedCell(line.depth)
                  << TranslatableMessage::tr("… %1 more").arg(line.hiddenCount)
                  << "</td><td colspan=\"4\"></td></tr>\n";
            continue;
        }
        const NodeEvaluation &evaluate = evaluation.pairs[line.pair];
        const Dump &dump = alignment.getPrimaryDump(line.pair);
        const NodeId node = alignment.getPrimaryNodeId(line.pair);
        const auto finding = findingNumbers.find(line.pair);
        if (anchorIndex) {
            table << "<tr id=\"" << formatNodeAnchor(*anchorIndex, line.pair) << "\">" << openIndentedCell(line.depth)
                  << formatShortLabel(dump, node);
        } else if (finding == findingNumbers.end()) {
            table << "<tr>" << openIndentedCell(line.depth) << formatShortLabel(dump, node);
        } else {
            table << "<tr class=\"marked\">" << openIndentedCell(line.depth) << formatShortLabel(dump, node)
                  << " <a href=\"#finding-" << finding->second << "\">#" << finding->second << "</a>";
        }
        table << "</td><td>" << formatStatusBadge(evaluate.status, evaluation.rules) << "</td><td>"
              << (evaluate.worstInside > evaluate.status ? formatStatusBadge(evaluate.worstInside, evaluation.rules)
                                                         : Markup())
              << "</td><td>" << formatRoundedNumber(evaluate.error) << "</td><td class=\"muted\">" << dump.getName(node)
              << "</td></tr>\n";
    }
    return table << "</table></div>";
}

} // namespace

Markup suspectTree(const Comparison &comparison, const FindingNumbers &findings)
{
    return formatTree(comparison, chooseSuspects(comparison.alignment->tree, findings), findings, std::nullopt);
}

Markup formatLinkedTree(const Comparison &comparison, std::size_t dumpPairIndex, const std::set<AlignedNodeId> &nodes)
{
    return formatTree(comparison, nodes, {}, dumpPairIndex);
}

Markup formatNodeAnchor(std::size_t dumpPairIndex, AlignedNodeId pair)
{
    return Markup() << "node-" << dumpPairIndex << "-" << std::size_t(pair.index());
}

} // namespace driftscope
