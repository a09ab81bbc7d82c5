// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/overview/FigureView.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace driftscope {

FigureView::FigureView(std::size_t rowCount, std::size_t columnCount)
    : m_rowCount(rowCount)
    , m_columnCount(columnCount)
{
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
    setMinimumWidth(220);
}

void FigureView::drawColumnLabels(QPainter &painter, std::span<const FigureColumn> columns, const QRectF &area) const
{
    painter.setFont(captionFont(font()));
    painter.setPen(mutedColor(palette()));
    const QFontMetricsF metrics(painter.font());
    const auto measureWidth = [&](const std::string &text) { return metrics.horizontalAdvance(toQString(text)); };
    for (const PlacedLabel &label : placeColumnLabels(columns, area.width(), measureWidth))
        painter.drawText(QPointF(area.left() + label.left, area.bottom() + 15), toQString(columns[label.column].label));
}

std::optional<FigureView::Item> FigureView::findItem(const QPointF &position) const
{
    for (std::size_t row = 0; row < m_rowCount; ++row) {
        for (std::size_t column = 0; column < m_columnCount; ++column) {
            if (getItemRect(row, column).contains(position) && getLink({row, column}))
                return Item{row, column};
        }
    }
    return std::nullopt;
}

void FigureView::setCurrentItem(std::optional<Item> item)
{
    if (item == m_currentItem)
        return;
    m_currentItem = item;
    setCursor(item ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
    QStringList lines;
    for (const TranslatableMessage &line : item ? describeItem(*item) : std::vector<TranslatableMessage>())
        lines += line.toQString();
    setAccessibleDescription(lines.join(u'\n'));
    if (item)
        QToolTip::showText(mapToGlobal(getItemRect(item->row, item->column).bottomRight().toPoint()),
                           tooltipOfLines(lines), this);
    else
        QToolTip::hideText();
}

void FigureView::activateCurrentItem()
{
    if (const std::optional<TreeLink> link = m_currentItem ? getLink(*m_currentItem) : std::nullopt) {
        setCurrentItem(std::nullopt);
        Q_EMIT linkActivated(*link);
    }
}

bool FigureView::event(QEvent *event)
{
    if (event->type() == QEvent::Leave || event->type() == QEvent::FocusOut)
        setCurrentItem(std::nullopt);
    else if (event->type() == QEvent::FocusIn)
        setCurrentItem(Item());
    return QWidget::event(event);
}

void FigureView::mouseMoveEvent(QMouseEvent *event)
{
    setCurrentItem(findItem(event->position()));
}

void FigureView::mouseReleaseEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton)
        return;
    m_currentItem = findItem(event->position());
    activateCurrentItem();
}

void FigureView::keyPressEvent(QKeyEvent *event)
{
    Item item = m_currentItem.value_or(Item());
    switch (event->key()) {
    case Qt::Key_Left:
        item.column -= std::min<std::size_t>(item.column, 1);
        break;
    case Qt::Key_Right:
        item.column = std::min(item.column + 1, m_columnCount - 1);
        break;
    case Qt::Key_Up:
        item.row -= std::min<std::size_t>(item.row, 1);
        break;
    case Qt::Key_Down:
        item.row = std::min(item.row + 1, m_rowCount - 1);
        break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space:
        return activateCurrentItem();
    default:
        return QWidget::keyPressEvent(event);
    }
    setCurrentItem(item);
}

} // namespace driftscope
