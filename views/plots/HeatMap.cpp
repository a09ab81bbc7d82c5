// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/plots/HeatMap.h"

#include "views/plots/PlotStyle.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace driftscope {
namespace {

constexpr QSizeF maxHeatCell(112, 44);

int findWidest(const QStringList &labels, const QFont &font)
{
    const auto longest = std::ranges::max_element(labels, {}, &QString::size);
    return longest == labels.end() ? 0 : QFontMetrics(font).horizontalAdvance(*longest) + 4;
}

} // namespace

HeatCell::HeatCell(double heat)
    : m_code(static_cast<std::uint16_t>(0x100 + std::lround(255 * (heat > 0 ? std::min(heat, 1.0) : 0))))
{
}

HeatCell::HeatCell(Status status, double heat)
    : HeatCell(heat)
{
    m_code += 0x100 * (static_cast<int>(status) + 1);
}

std::optional<Status> HeatCell::status() const
{
    return m_code < 0x200 ? std::nullopt : std::optional(static_cast<Status>(m_code / 0x100 - 2));
}

HeatMap::HeatMap(QWidget *parent)
    : QAbstractScrollArea(parent)
{
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Heat map"));
}

void HeatMap::setGrid(HeatGrid grid)
{
    const bool isSameSize = grid.rows.size() == m_grid.rows.size() && grid.columns.size() == m_grid.columns.size();
    m_grid = std::move(grid);
    m_longestRowLabel = findWidest(m_grid.rows, captionFont(font()));
    m_longestColumnLabel = findWidest(m_grid.columns, captionFont(font()));
    if (!isSameSize) {
        m_zoom = 1;
        setCurrent(std::nullopt);
    }
    arrange();
}

void HeatMap::setCurrent(std::optional<QPoint> cell)
{
    if (cell == m_current)
        return;
    m_current = cell;
    if (cell) {
        const QRect rect = computeRect(*cell).toAlignedRect();
        const auto scroll = [](QScrollBar *bar, int before, int beyond) {
            bar->setValue(bar->value() + (before < 0 ? before : std::max(beyond, 0)));
        };
        scroll(horizontalScrollBar(), rect.left() - m_area.left(), rect.right() - m_area.right());
        scroll(verticalScrollBar(), rect.top() - m_area.top(), rect.bottom() - m_area.bottom());
    }
    setAccessibleDescription(cell && m_grid.describe ? m_grid.describe(*cell).join(u'\n') : QString());
    viewport()->update();
    Q_EMIT currentChanged();
}

void HeatMap::arrange()
{
    constexpr int margin = 8;
    const QFontMetrics metrics(captionFont(font()));
    const int left = std::min(std::max(m_longestRowLabel, metrics.horizontalAdvance(m_grid.rowTitle)), width() / 3);
    m_area = viewport()->rect().adjusted(left + 2 * margin, 2 * metrics.height() + margin, -margin, -margin);
    const QSizeF counts = QSizeF(m_grid.columns.size(), m_grid.rows.size()).expandedTo({1, 1});
    const QSizeF room = QSizeF(m_area.size()).expandedTo({1, 1});
    const QSizeF fitting(room.width() / counts.width(), room.height() / counts.height());
    const double closest
        = std::max({1.0, maxHeatCell.width() / fitting.width(), maxHeatCell.height() / fitting.height()});
    m_zoom = std::clamp(m_zoom, 1.0, closest);
    m_cellSize = (fitting * m_zoom).boundedTo(maxHeatCell);

    const auto setExtent = [](QScrollBar *bar, double whole, double shown) {
        bar->setRange(0, std::max(0, qRound(whole - shown)));
        bar->setPageStep(qRound(shown));
        bar->setSingleStep(20);
    };
    setExtent(horizontalScrollBar(), m_cellSize.width() * counts.width(), room.width());
    setExtent(verticalScrollBar(), m_cellSize.height() * counts.height(), room.height());
    scrollContentsBy(0, 0);
}

void HeatMap::zoomBy(double factor)
{
    zoomAround(m_current ? computeRect(*m_current).center() : m_area.center(), factor);
}

void HeatMap::zoomAround(QPointF position, double factor)
{
    const QPointF offset = position - computeRect({0, 0}).topLeft();
    const QSizeF before = m_cellSize;
    m_zoom *= factor;
    arrange();
    const QPointF inArea = position - m_area.topLeft();
    horizontalScrollBar()->setValue(qRound(offset.x() * m_cellSize.width() / before.width() - inArea.x()));
    verticalScrollBar()->setValue(qRound(offset.y() * m_cellSize.height() / before.height() - inArea.y()));
}

QRectF HeatMap::computeRect(QPoint cell) const
{
    return {QPointF(m_area.left() - horizontalScrollBar()->value() + cell.x() * m_cellSize.width(),
                    m_area.top() - verticalScrollBar()->value() + cell.y() * m_cellSize.height()),
            m_cellSize};
}

QRect HeatMap::cellsIn(const QRectF &pixels) const
{
    const QRectF part = pixels.translated(-computeRect({0, 0}).topLeft());
    const QRectF cells(part.x() / m_cellSize.width(), part.y() / m_cellSize.height(), part.width() / m_cellSize.width(),
                       part.height() / m_cellSize.height());
    return cells.toAlignedRect() & QRect(0, 0, m_grid.columns.size(), m_grid.rows.size());
}

QPoint HeatMap::findWorst(const QRect &cells) const
{
    QPoint worst = cells.topLeft();
    for (int row = cells.top(); row <= cells.bottom(); ++row) {
        const HeatCell *first = &m_grid.at({cells.left(), row});
        const HeatCell *found = std::max_element(first, first + cells.width());
        if (m_grid.at(worst) < *found)
            worst = {cells.left() + static_cast<int>(found - first), row};
    }
    return worst;
}

std::optional<QPoint> HeatMap::getCellAt(QPointF position) const
{
    const auto computeReach = [](double size) { return size < 4 ? 3 : 0.001; };
    const QPointF reach(computeReach(m_cellSize.width()), computeReach(m_cellSize.height()));
    const QRect cells = cellsIn(QRectF(position - reach, position + reach));
    if (cells.isEmpty() || !QRectF(m_area).contains(position))
        return std::nullopt;
    const QPoint worst = findWorst(cells);
    return m_grid.at(worst).isBlank() ? std::nullopt : std::optional(worst);
}

void HeatMap::goToNextOrigin()
{
    // Column by column, which is the order of time.
    const qsizetype rowCount = m_grid.rows.size();
    const qsizetype count = std::ssize(m_grid.cells);
    const qsizetype start = m_current ? m_current->x() * rowCount + m_current->y() + 1 : 0;
    for (qsizetype index = start; index < start + count; ++index) {
        const QPoint cell(index % count / rowCount, index % rowCount);
        if (m_grid.at(cell).status() == Status::Origin) {
            setCurrent(cell);
            return;
        }
    }
}

void HeatMap::keyPressEvent(QKeyEvent *event)
{
    if (m_grid.cells.empty() || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) {
        event->ignore();
        return;
    }
    const auto move = [this](qsizetype columns, qsizetype rows) {
        const QPoint from = m_current.value_or(QPoint(-columns, -rows));
        setCurrent(QPoint(std::clamp<qsizetype>(from.x() + columns, 0, m_grid.columns.size() - 1),
                          std::clamp<qsizetype>(from.y() + rows, 0, m_grid.rows.size() - 1)));
    };
    switch (event->key()) {
    case Qt::Key_Left:
        return move(-1, 0);
    case Qt::Key_Right:
        return move(1, 0);
    case Qt::Key_Up:
        return move(0, -1);
    case Qt::Key_Down:
        return move(0, 1);
    case Qt::Key_Home:
        return move(-m_grid.columns.size(), 0);
    case Qt::Key_End:
        return move(m_grid.columns.size(), 0);
    case Qt::Key_PageUp:
        return move(0, -10);
    case Qt::Key_PageDown:
        return move(0, 10);
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomBy(1.5);
    case Qt::Key_Minus:
        return zoomBy(1 / 1.5);
    case Qt::Key_N:
        return goToNextOrigin();
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space:
        if (m_current && !m_grid.at(*m_current).isBlank())
            Q_EMIT activated(*m_current);
        return;
    default:
        event->ignore();
    }
}

void HeatMap::mousePressEvent(QMouseEvent *event)
{
    const std::optional<QPoint> cell = getCellAt(event->position());
    if (cell && event->button() == Qt::LeftButton && event->type() == QEvent::MouseButtonPress) {
        setCurrent(cell);
        Q_EMIT activated(*cell);
    }
}

void HeatMap::wheelEvent(QWheelEvent *event)
{
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomAround(event->position(), std::pow(1.003, event->angleDelta().y()));
    else
        QAbstractScrollArea::wheelEvent(event);
}

bool HeatMap::viewportEvent(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    const std::optional<QPoint> cell = m_grid.describe ? getCellAt(help->pos()) : std::nullopt;
    QToolTip::showText(help->globalPos(), cell ? tooltipOfLines(m_grid.describe(*cell)) : QString(), this);
    return true;
}

void HeatMap::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        scrollContentsBy(0, 0);
    QAbstractScrollArea::changeEvent(event);
}

void HeatMap::resizeEvent(QResizeEvent *)
{
    arrange();
}

void HeatMap::scrollContentsBy(int, int)
{
    m_picture = {};
    viewport()->update();
}

} // namespace driftscope
