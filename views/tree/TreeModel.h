// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/tree/StepGroups.h"

#include <QAbstractTableModel>

namespace driftscope {

/// The aligned tree as a flat list of its visible lines. QTreeView takes most of a second to expand half a million
/// nodes, and this list is rebuilt in milliseconds.
class TreeModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void show(FilteredPtr filtered);

    /// The text of the tokens in the lines of generation steps. It may be null.
    void setVocabulary(std::shared_ptr<const Vocabulary> vocabulary);

    /// None for the line of a generation step.
    AlignedNodeId getPairAt(int line) const { return m_lines[line].pair; }
    /// -1 for a line at the top level.
    int findParentLine(int line) const;
    /// -1 if it is collapsed or filtered away.
    int getLine(AlignedNodeId pair) const;
    /// Expands what hides @p pair, and returns its line.
    int reveal(AlignedNodeId pair);
    void setExpanded(int line, bool isExpanded, bool includesDescendants = false);
    void setAllExpanded(bool isExpanded);

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Line
    {
        AlignedNodeId pair;
        int depth = 0;
        int groupIndex = -1; ///< Into m_groups, for a line without a pair.
    };
    using Expansion = Table<AlignedNodeId, std::uint8_t>;

    const Alignment &alignment() const { return *m_filtered->comparison->alignment; }
    Expansion &expansion() { return m_filtered->isEverything ? m_expanded : m_expandedWhileFiltered; }
    bool isExpanded(AlignedNodeId pair) const
    {
        return (m_filtered->isEverything ? m_expanded : m_expandedWhileFiltered)[pair];
    }
    bool isExpandable(AlignedNodeId pair) const;
    void adoptAlignment();
    void adoptGroups(bool keepsExpansion);
    /// The index of the group that has @p pair as a member; -1 if none has.
    int findGroup(AlignedNodeId pair) const;
    std::vector<Line> linesBelow(const Line &parent, bool expandsAll);

    FilteredPtr m_filtered = std::make_shared<const Filtered>();
    std::vector<Line> m_lines;
    std::vector<StepGroup> m_groups;
    std::shared_ptr<const Vocabulary> m_vocabulary;
    Expansion m_expanded;
    Expansion m_expandedWhileFiltered;
    std::weak_ptr<const Alignment> m_expandedAlignment; ///< Whose ids m_expanded uses.
    Table<AlignedNodeId, NodeId> m_targetOfPair; ///< Of that alignment, so that dump pair by hand collapses nothing.
    std::size_t m_targetNodeCount = 0;
};

} // namespace driftscope
