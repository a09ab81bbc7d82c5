// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Status.h"

#include <QAbstractScrollArea>

#include <functional>
#include <vector>

namespace driftscope {

/// Cells compare by how much attention they deserve.
class HeatCell
{
public:
    /// A blank.
    HeatCell() = default;
    /// A magnitude that nobody judged, with @p heat from 0 to 1.
    explicit HeatCell(double heat);
    /// In the colour of @p status, and with its icon.
    HeatCell(Status status, double heat);

    bool isBlank() const { return m_code == 0; }
    std::optional<Status> status() const;
    double heat() const { return (m_code & 0xff) / 255.0; }
    bool operator<(const HeatCell &other) const { return m_code < other.m_code; }

private:
    std::uint16_t m_code = 0;
};

/// What a heat map shows. It may be built on any thread; the functions are called on the GUI thread.
struct HeatGrid
{
    QStringList rows; ///< Labels.
    QStringList columns;
    QString rowTitle;
    QString columnTitle;
    std::vector<HeatCell> cells; ///< Row by row.
    /// Optional: a few characters for a cell that has room for them.
    std::function<QString(QPoint cell)> getText;
    /// Optional: plain lines for the tooltip and for screen readers.
    std::function<QStringList(QPoint cell)> describe;

    const HeatCell &at(QPoint cell) const { return cells[cell.y() * columns.size() + cell.x()]; }
    HeatCell &at(QPoint cell) { return cells[cell.y() * columns.size() + cell.x()]; }
};

QColor heatColor(HeatCell cell, const QPalette &palette);

/// A labelled grid of two cells or of millions, where x is the column and y the row. It fits its widget until it is
/// zoomed with Ctrl and the wheel, or with + and -. Cells that share a pixel show their worst, so none is hidden.
/// The arrows move the current cell, N goes to the next origin, and a click, Enter or Space activates it.
class HeatMap : public QAbstractScrollArea
{
    Q_OBJECT

public:
    explicit HeatMap(QWidget *parent = nullptr);

    const HeatGrid &grid() const { return m_grid; }
    /// Keeps the zoom and the current cell if the size stays the same.
    void setGrid(HeatGrid grid);
    std::optional<QPoint> current() const { return m_current; }
    void setCurrent(std::optional<QPoint> cell);
    void zoomBy(double factor);

    /// These two use the viewport's coordinates.
    QRectF computeRect(QPoint cell) const;
    /// The worst cell near @p position where cells are too small to aim at.
    std::optional<QPoint> getCellAt(QPointF position) const;

Q_SIGNALS:
    void currentChanged();
    void activated(QPoint cell);

protected:
    bool viewportEvent(QEvent *event) override;
    void changeEvent(QEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    void arrange();
    void zoomAround(QPointF position, double factor);
    void goToNextOrigin();
    /// The cells that touch @p pixels.
    QRect cellsIn(const QRectF &pixels) const;
    QPoint findWorst(const QRect &cells) const;
    void paintRoomyCells(QPainter &painter) const;
    void paintDenseCells(QPainter &painter) const;
    void paintLabels(QPainter &painter) const;

    HeatGrid m_grid;
    std::optional<QPoint> m_current;
    int m_longestRowLabel = 0;
    int m_longestColumnLabel = 0;
    double m_zoom = 1;
    QRect m_area; ///< Where cells are drawn.
    QSizeF m_cellSize = {1, 1};
    QPixmap m_picture; ///< The cells in sight; null when out of date.
};

} // namespace driftscope
