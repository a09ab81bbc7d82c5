// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/inspector/TokenErrorGrid.h"

#include <QImage>
#include <QWidget>

#include <cstddef>
#include <optional>

namespace driftscope {

class Workspace;

/// Layers from top to bottom against tokens, coloured by relative error. Choosing a cell selects the layer's call.
class TokenHeatMap : public QWidget
{
    Q_OBJECT

public:
    explicit TokenHeatMap(Workspace &workspace, QWidget *parent = nullptr);

    /// The ids in @p grid must be those of the workspace's comparison.
    void showGrid(TokenErrorGrid grid);
    const TokenErrorGrid &grid() const { return m_grid; }
    QRectF getCellRect(std::size_t layer, std::size_t column) const;
    /// The layer that contains the selected node.
    std::optional<std::size_t> findSelectedLayer() const;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    struct CellIndex
    {
        std::size_t layer = 0;
        std::size_t column = 0;
    };

    QRect getMapRect() const;
    std::optional<CellIndex> findCellAt(QPointF point) const;
    double getScaleMinimum() const;
    QColor getErrorColor(double error) const;
    QImage renderCells() const;
    QString formatTooltip(CellIndex cell) const;
    void selectCell(CellIndex cell);
    void paintLayerLabels(QPainter &painter) const;
    void paintTokenAxis(QPainter &painter) const;
    void paintScale(QPainter &painter) const;

    Workspace &m_workspace;
    TokenErrorGrid m_grid;
    QImage m_image; ///< At most one pixel for each cell. Null until it is painted.
    std::optional<CellIndex> m_currentCell;
    int m_labelWidth = 0;
};

} // namespace driftscope
