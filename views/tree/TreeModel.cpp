// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/tree/TreeModel.h"

#include "model/Generation.h"
#include "views/rows/Roles.h"
#include "views/tree/TreeCells.h"

#include <algorithm>
#include <utility>

namespace driftscope {

void TreeModel::show(FilteredPtr filtered)
{
    beginResetModel();
    const bool wasEverything = m_filtered->comparison && m_filtered->isEverything;
    m_filtered = std::move(filtered);
    m_lines.clear();
    if (m_filtered->comparison) {
        const bool isSameAlignment = m_expandedAlignment.lock() == m_filtered->comparison->alignment;
        adoptGroups(isSameAlignment && wasEverything && m_filtered->isEverything);
        if (!isSameAlignment)
            adoptAlignment();
        m_expandedWhileFiltered = m_filtered->marks;
        for (std::uint8_t &mark : m_expandedWhileFiltered)
            mark &= Filtered::HoldsSought;
        m_lines = linesBelow({.depth = -1}, false);
    }
    endResetModel();
}

void TreeModel::adoptAlignment()
{
    constexpr std::size_t maxRootsToOpen = 12;
    const Alignment &adopted = alignment();
    Expansion expanded(adopted.pairs.size());
    if (adopted.target->nodes.size() == m_targetNodeCount) {
        for (const AlignedNodeId pair : m_expanded.ids()) {
            if (m_expanded[pair] && m_targetOfPair[pair])
                expanded[adopted.pairOfTarget[m_targetOfPair[pair]]] = 1;
        }
    } else if (adopted.tree.roots().size() <= maxRootsToOpen) {
        const auto roots = adopted.tree.roots();
        const auto first
            = std::ranges::find_if(roots, [&](AlignedNodeId root) { return !adopted.tree.children(root).empty(); });
        if (first != roots.end())
            expanded[*first] = 1;
    }
    m_expanded = std::move(expanded);
    m_expandedAlignment = m_filtered->comparison->alignment;
    m_targetNodeCount = adopted.target->nodes.size();
    m_targetOfPair.resize(adopted.pairs.size());
    std::ranges::transform(adopted.pairs, m_targetOfPair.begin(), &AlignedNode::target);
}

bool TreeModel::isExpandable(AlignedNodeId pair) const
{
    if (m_filtered->isEverything)
        return !alignment().tree.children(pair).empty();
    return (m_filtered->marks[pair] & Filtered::HoldsPassing) != 0;
}

void TreeModel::adoptGroups(bool keepsExpansion)
{
    std::vector<StepGroup> groups = findStepGroups(*m_filtered);
    for (std::size_t index = 0; keepsExpansion && index < std::min(groups.size(), m_groups.size()); ++index)
        groups[index].isExpanded = m_groups[index].isExpanded;
    m_groups = std::move(groups);
}

void TreeModel::setVocabulary(std::shared_ptr<const Vocabulary> vocabulary)
{
    if (std::exchange(m_vocabulary, std::move(vocabulary)) != m_vocabulary && !m_lines.empty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int TreeModel::findGroup(AlignedNodeId pair) const
{
    const Tree<AlignedNodeId> &tree = alignment().tree;
    if (m_groups.empty() || tree.parent(pair) != m_groups.front().generation->parent)
        return -1;
    const std::uint32_t position = tree.positionInParent(pair);
    const auto group = std::ranges::lower_bound(m_groups, position, {}, [&](const StepGroup &candidate) {
        return tree.positionInParent(candidate.members.back());
    });
    const bool isMember = group != m_groups.end() && tree.positionInParent(group->members.front()) <= position;
    return isMember ? int(group - m_groups.begin()) : -1;
}

std::vector<TreeModel::Line> TreeModel::linesBelow(const Line &parent, bool expandsAll)
{
    struct Siblings
    {
        std::span<const AlignedNodeId> remaining;
        bool areGroupMembers = false;
    };
    const Tree<AlignedNodeId> &tree = alignment().tree;
    Expansion &expanded = expansion();
    std::vector<Line> lines;
    std::vector<Siblings> open = {parent.groupIndex < 0 ? Siblings{tree.children(parent.pair)}
                                                        : Siblings{m_groups[parent.groupIndex].members, true}};
    while (!open.empty()) {
        std::span<const AlignedNodeId> &remaining = open.back().remaining;
        if (remaining.empty()) {
            open.pop_back();
            continue;
        }
        const AlignedNodeId pair = remaining.front();
        const int depth = parent.depth + int(open.size());
        if (const int groupIndex = open.back().areGroupMembers ? -1 : findGroup(pair); groupIndex >= 0) {
            StepGroup &group = m_groups[groupIndex];
            remaining = remaining.subspan(group.members.size());
            group.isExpanded = group.isExpanded || expandsAll;
            if (group.isShown)
                lines.push_back({{}, depth, groupIndex});
            if (group.isShown && group.isExpanded)
                open.push_back({group.members, true});
            continue;
        }
        remaining = remaining.subspan(1);
        if (!m_filtered->shows(pair))
            continue;
        lines.push_back({pair, depth});
        if ((expandsAll || expanded[pair]) && !tree.children(pair).empty()) {
            expanded[pair] = 1;
            open.push_back({tree.children(pair)});
        }
    }
    return lines;
}

int TreeModel::findParentLine(int line) const
{
    int above = line - 1;
    while (above >= 0 && m_lines[above].depth >= m_lines[line].depth)
        --above;
    return above;
}

int TreeModel::getLine(AlignedNodeId pair) const
{
    const auto found = pair ? std::ranges::find(m_lines, pair, &Line::pair) : m_lines.end();
    return found == m_lines.end() ? -1 : int(found - m_lines.begin());
}

int TreeModel::reveal(AlignedNodeId pair)
{
    if (!pair || !m_filtered->comparison || !m_filtered->shows(pair))
        return -1;
    for (AlignedNodeId member = pair; member; member = alignment().tree.parent(member)) {
        const int groupIndex = findGroup(member);
        if (groupIndex < 0 || m_groups[groupIndex].isExpanded)
            continue;
        m_groups[groupIndex].isExpanded = true;
        if (const auto line = std::ranges::find(m_lines, groupIndex, &Line::groupIndex); line != m_lines.end())
            setExpanded(int(line - m_lines.begin()), true);
    }
    AlignedNodeId outermostClosed;
    for (AlignedNodeId above = alignment().tree.parent(pair); above; above = alignment().tree.parent(above)) {
        if (isExpanded(above))
            continue;
        if (outermostClosed)
            expansion()[outermostClosed] = 1;
        outermostClosed = above;
    }
    if (outermostClosed)
        setExpanded(getLine(outermostClosed), true);
    return getLine(pair);
}

void TreeModel::setExpanded(int line, bool isExpanded, bool includesDescendants)
{
    const Line parent = m_lines[line];
    if (parent.pair && !isExpandable(parent.pair))
        return;
    const auto first = m_lines.begin() + line + 1;
    const auto end = std::find_if(first, m_lines.end(), [&](const Line &below) { return below.depth <= parent.depth; });
    if (first != end) {
        beginRemoveRows({}, line + 1, line + int(end - first));
        m_lines.erase(first, end);
        endRemoveRows();
    }
    if (parent.pair)
        expansion()[parent.pair] = isExpanded ? 1 : 0;
    else
        m_groups[parent.groupIndex].isExpanded = isExpanded;
    if (isExpanded) {
        const std::vector<Line> added = linesBelow(parent, includesDescendants);
        beginInsertRows({}, line + 1, line + int(added.size()));
        m_lines.insert(m_lines.begin() + line + 1, added.begin(), added.end());
        endInsertRows();
    }
    Q_EMIT dataChanged(index(line, 0), index(line, columnCount() - 1));
}

void TreeModel::setAllExpanded(bool isExpanded)
{
    if (!m_filtered->comparison)
        return;
    beginResetModel();
    std::ranges::fill(expansion(), 0);
    for (StepGroup &group : m_groups)
        group.isExpanded = false;
    m_lines = linesBelow({.depth = -1}, isExpanded);
    endResetModel();
}

int TreeModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_lines.size());
}

int TreeModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : TreeCells::ColumnCount;
}

QVariant TreeModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const Line &line = m_lines[index.row()];
    if (role == DepthRole)
        return index.column() == 0 ? line.depth : QVariant();
    const bool hasChildren = !line.pair || isExpandable(line.pair);
    const bool showsChildren = line.pair ? isExpanded(line.pair) : m_groups[line.groupIndex].isExpanded;
    if (role == IsExpandedRole)
        return hasChildren ? showsChildren : QVariant();
    if (role == Qt::AccessibleDescriptionRole && hasChildren)
        return (showsChildren ? tr("Level %1, expanded") : tr("Level %1, collapsed")).arg(line.depth + 1);
    if (!line.pair) {
        return getStepGroupData(m_groups[line.groupIndex], m_filtered->comparison->evaluation->rules,
                                m_vocabulary.get(), TreeCells::Column(index.column()), role);
    }
    const bool isContext = !m_filtered->isEverything && (m_filtered->marks[line.pair] & Filtered::Passes) == 0;
    if (role == IsMutedRole && isContext)
        return true;
    return TreeCells(*m_filtered->comparison)
        .data(line.pair, !isExpanded(line.pair), TreeCells::Column(index.column()), role);
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const auto column = TreeCells::Column(section);
    if (role == IsShownByDefaultRole)
        return m_filtered->comparison ? TreeCells(*m_filtered->comparison).isShownByDefault(column)
                                      : column <= TreeCells::DType;
    return TreeCells::header(column, role);
}

} // namespace driftscope
