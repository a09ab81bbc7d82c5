// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <QWidget>

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace driftscope {

/// One side's call stack: the user's own line, with what it called folded inside it, and then its callers.
class StackView : public QWidget
{
    Q_OBJECT

public:
    enum class Side : std::uint8_t { Target, Bench };

    explicit StackView(Side side, QWidget *parent = nullptr);

    /// @p dump is null when nothing is selected, and @p node is none when this side lacks the selected one.
    void showStack(DumpPtr dump, NodeId node);

protected:
    void changeEvent(QEvent *event) override;

private:
    void rebuild();
    void addFrames();
    QTreeWidgetItem *selectItem(FrameId id) const;
    const Frame &currentFrame() const;
    void copyLine() const;
    void copyStack() const;
    void openInEditor();
    bool chooseEditor();
    bool chooseSourceDirectory();

    Side m_side;
    DumpPtr m_dump;
    NodeId m_node;
    QLabel *m_heading;
    QLabel *m_placeholder;
    QTreeWidget *m_frames;
    QList<QAction *> m_frameActions;
};

} // namespace driftscope
