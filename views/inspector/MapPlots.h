// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/DownsampledGrid.h"
#include "views/inspector/ElementPlot.h"

#include <optional>

class QAction;
class QComboBox;
class QCPColorScale;

namespace driftscope {

/// Target, bench or their difference over the plane. Each cell shows its most extreme element. The wheel zooms
/// and a drag pans; the owner answers regionChanged() with showZoomedMap().
class TensorHeatMap : public ElementPlot
{
    Q_OBJECT

public:
    explicit TensorHeatMap(QWidget *parent = nullptr);

    /// @p map covers the whole plane.
    void showMap(DownsampledGrid map);
    void showZoomedMap(DownsampledGrid map);
    /// Until the next showMap().
    void disableZoom();
    const PlaneRegion &region() const { return m_region; }

Q_SIGNALS:
    void regionChanged();

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void draw() override;
    const ElementPair *getElementAt(QPointF pixel) const override;

private:
    /// Not finite for a cell to be marked.
    double getValue(const MapCell &cell) const;
    void drawScale(double reach);
    QAction *addZoomButton(const char *name, const QString &text, const QString &toolTip);
    /// Keeps the indices at @p pixel of the plot in place.
    void zoomAround(QPointF pixel, double factor);
    /// Moves @p region inside the plane first.
    void setRegion(PlaneRegion region);
    void updateZoomActions();
    /// Returns whether @p event belongs to a drag.
    bool handleDrag(const QMouseEvent &event);

    QComboBox *m_quantity;
    QCPColorScale *m_scale;
    QAction *m_zoomIn = nullptr;
    QAction *m_zoomOut = nullptr;
    QAction *m_zoomToFit = nullptr;
    std::optional<PlaneRegion> m_wholePlane; ///< Unset while zooming is disabled.
    PlaneRegion m_region;
    PlaneRegion m_regionAtPress;
    QPointF m_pressPosition;
    bool m_isDragging = false;
    DownsampledGrid m_map;
    DownsampledGrid m_drawn; ///< With cells of a few pixels at least, so that none drops out of the picture.
};

/// The worst element of each row of the plane.
class RowErrorPlot : public ElementPlot
{
    Q_OBJECT

public:
    explicit RowErrorPlot(QWidget *parent = nullptr);

    void showMap(const DownsampledGrid &map);

protected:
    void draw() override;
    const ElementPair *getElementAt(QPointF pixel) const override;

private:
    DownsampledGrid m_lines; ///< One column, or for a vector its one row.
    DownsampledGrid::Axis m_axis;
    bool m_isVector = false;
};

} // namespace driftscope
