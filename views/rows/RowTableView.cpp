// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/rows/RowTableView.h"

#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/rows/Roles.h"
#include "views/rows/RowDelegate.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QDeadlineTimer>
#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSettings>

namespace driftscope {

namespace {

/// A spreadsheet must paste each cell as one cell, and as text where it is no number.
QString asPastedCell(QString text)
{
    text.replace(u'\t', u' ').replace(u'\n', u' ').replace(u'\r', u' ');
    bool isNumber = false;
    if (!text.isEmpty() && QStringView(u"=+-@\"").contains(text.front())) {
        QString(text).remove(u'%').toDouble(&isNumber);
        return isNumber ? text : u'\'' + text;
    }
    return text;
}

} // namespace

RowTableView::RowTableView(Workspace &workspace, const QString &name, QWidget *parent)
    : QTableView(parent)
    , m_workspace(workspace)
    , m_shownColumns(QSettings().value(QStringLiteral("columns/") + name).toMap())
{
    setObjectName(name);
    setItemDelegate(new RowDelegate(this));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);

    QHeaderView *header = horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setHighlightSections(false);
    header->setFixedHeight(fontMetrics().height() + 11);
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QWidget::customContextMenuRequested, this,
            [this, header](const QPoint &position) { createColumnMenu()->popup(header->mapToGlobal(position)); });
    connect(header, &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_isUpdating && width > 0)
            m_widths[getKey(column)] = width;
    });
    connect(&m_copyTimer, &QTimer::timeout, this, &RowTableView::copyMore);
}

void RowTableView::setModel(QAbstractItemModel *model)
{
    // Around the view's own reaction to a reset, which resizes columns and moves the current line.
    connect(model, &QAbstractItemModel::modelAboutToBeReset, this, [this] { m_isUpdating = true; });
    QTableView::setModel(model);
    connect(model, &QAbstractItemModel::modelReset, this, [this] {
        m_isUpdating = false;
        m_copyTimer.stop();
        arrangeColumns();
    });
    connect(model, &QAbstractItemModel::rowsRemoved, &m_copyTimer, &QTimer::stop);
    // A header that shares the selection visits every selected line whenever it paints.
    horizontalHeader()->setSelectionModel(new QItemSelectionModel(model, this));
    arrangeColumns();
}

QString RowTableView::getKey(int column) const
{
    return model()->headerData(column, Qt::Horizontal, ColumnKeyRole).toString();
}

void RowTableView::arrangeColumns()
{
    const QScopedValueRollback updating(m_isUpdating, true);
    const auto header = [this](int column, LineRole role) { return model()->headerData(column, Qt::Horizontal, role); };
    const auto computeStretch
        = [&](int column) { return m_widths.contains(getKey(column)) ? 0 : header(column, StretchRole).toInt(); };
    int spare = contentsRect().width() - verticalScrollBar()->sizeHint().width();
    int totalStretch = 0;
    std::vector<int> widths(model()->columnCount());
    for (int column = 0; column < std::ssize(widths); ++column) {
        const int usual = header(column, CharacterWidthRole).toInt() * fontMetrics().horizontalAdvance(u'0') + 12;
        widths[column] = m_widths.value(getKey(column), usual);
        const bool yields = widths[column] > spare && header(column, NeedsRoomRole).toBool();
        const bool isShown
            = m_shownColumns.value(getKey(column), header(column, IsShownByDefaultRole).toBool() && !yields).toBool();
        setColumnHidden(column, !isShown);
        spare -= isShown ? widths[column] : 0;
        totalStretch += isShown ? computeStretch(column) : 0;
    }
    for (int column = 0; column < std::ssize(widths); ++column)
        setColumnWidth(column,
                       widths[column] + std::max(0, spare) * computeStretch(column) / std::max(1, totalStretch));
}

QMenu *RowTableView::createColumnMenu()
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto remember = [this] {
        QSettings().setValue(QStringLiteral("columns/") + objectName(), m_shownColumns);
        arrangeColumns();
    };
    menu->addAction(tr("Default Columns"), this, [this, remember] {
        m_shownColumns.clear();
        m_widths.clear();
        remember();
    });
    menu->addSeparator();
    for (int column = 1; column < model()->columnCount(); ++column) {
        QAction *action = menu->addAction(withoutMnemonic(model()->headerData(column, Qt::Horizontal).toString()));
        action->setCheckable(true);
        action->setChecked(!isColumnHidden(column));
        connect(action, &QAction::triggered, this, [this, remember, key = getKey(column)](bool isShown) {
            m_shownColumns[key] = isShown;
            remember();
        });
    }
    return menu;
}

void RowTableView::copySelection()
{
    m_linesToCopy.clear();
    for (const QItemSelectionRange &range : selectionModel()->selection())
        m_linesToCopy.emplace_back(range.top(), range.bottom());
    if (m_linesToCopy.empty())
        return;
    std::ranges::sort(m_linesToCopy, std::greater());
    m_copied.clear();
    appendCopiedLine(-1);
    m_copyTimer.start();
    copyMore();
}

void RowTableView::copyMore()
{
    for (const QDeadlineTimer pause(15); !m_linesToCopy.empty() && !pause.hasExpired();) {
        auto &[next, last] = m_linesToCopy.back();
        appendCopiedLine(next);
        if (next++ == last)
            m_linesToCopy.pop_back();
    }
    if (m_linesToCopy.empty()) {
        m_copyTimer.stop();
        QApplication::clipboard()->setText(std::exchange(m_copied, {}));
    }
}

void RowTableView::appendCopiedLine(int line)
{
    for (int column = 0; column < model()->columnCount(); ++column) {
        if (isColumnHidden(column))
            continue;
        const QVariant text
            = line < 0 ? model()->headerData(column, Qt::Horizontal) : model()->index(line, column).data(ExactTextRole);
        m_copied += asPastedCell(text.toString()) + u'\t';
    }
    m_copied.back() = u'\n';
}

void RowTableView::showCurrentLine(int line)
{
    const QScopedValueRollback updating(m_isUpdating, true);
    if (line < 0) {
        selectionModel()->clear();
        return;
    }
    if (currentIndex().row() == line)
        return;
    const QModelIndex index = model()->index(line, 0);
    const int sideways = horizontalScrollBar()->value();
    executeDelayedItemsLayout();
    const int top = rowViewportPosition(line);
    if (top < 0 || top + rowHeight(line) > viewport()->height())
        verticalScrollBar()->setValue(selectTopLine(line, viewport()->height() / rowHeight(line)));
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    horizontalScrollBar()->setValue(sideways);
}

void RowTableView::currentChanged(const QModelIndex &current, const QModelIndex &previous)
{
    QTableView::currentChanged(current, previous);
    if (!m_isUpdating && current.isValid())
        lineChosen(current.row());
}

void RowTableView::focusInEvent(QFocusEvent *event)
{
    // An item view would make its first line current, which is no choice of the user's.
    QAbstractScrollArea::focusInEvent(event); // NOLINT(bugprone-parent-virtual-call)
}

void RowTableView::contextMenuEvent(QContextMenuEvent *event)
{
    if (currentIndex().isValid())
        Q_EMIT m_workspace.nodeMenuRequested(event->globalPos());
}

void RowTableView::paintEvent(QPaintEvent *event)
{
    QTableView::paintEvent(event);
    if (model()->rowCount() > 0 || !m_workspace.comparison())
        return;
    QPainter painter(viewport());
    painter.setPen(mutedColor(palette()));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     tr("Nothing to show. A search or a filter may be hiding it."));
}

void RowTableView::resizeEvent(QResizeEvent *event)
{
    QTableView::resizeEvent(event);
    arrangeColumns();
}

} // namespace driftscope
