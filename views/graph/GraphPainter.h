// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphScene.h"

#include <QImage>
#include <QPalette>

namespace driftscope {

/// The colours and icons of a graph. Made on the GUI thread; usable on any.
struct GraphColors
{
    struct OfStatus
    {
        QColor fill;
        QColor border;
        QColor edge;
        QColor note;
        QImage icon;
    };

    explicit GraphColors(const QPalette &palette);
    const OfStatus &of(Status status) const { return statuses.at(static_cast<std::size_t>(status)); }

    QColor background;
    QColor text;
    QColor muted;
    QColor faint;
    QColor accent;
    std::array<QColor, 2> moduleFills; ///< Alternate with depth.
    std::array<OfStatus, statusCount> statuses;
};

/// What part of a scene to paint, and how.
struct GraphViewport
{
    QRectF visible; ///< In the scene's coordinates.
    double scale = 1; ///< The smaller, the less detail.
    GraphSide side = GraphSide::Merged;
    std::uint32_t current = 0;
    std::uint32_t hovered = 0;
};

/// Paints with the corner of the visible part at the painter's origin.
void paintScene(QPainter &painter, const GraphScene &scene, const GraphColors &colors, const GraphViewport &viewport);
/// Where a click opens or closes @p box.
QRectF getToggleArea(const SceneBox &box, const GraphMetrics &metrics);

} // namespace driftscope
