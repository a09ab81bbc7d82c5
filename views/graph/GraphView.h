// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphPainter.h"

#include <QWidget>

namespace driftscope {

class Minimap;

/// Which part of a scene a view shows.
struct Camera
{
    QPointF centre;
    double scale = 1;

    bool operator==(const Camera &) const = default;
};

/// Shows a scene, pans and zooms over it, and turns the pointer and the keys into requests about its boxes.
class GraphView : public QWidget
{
    Q_OBJECT

public:
    explicit GraphView(QWidget *parent = nullptr);

    const GraphScenePtr &scene() const { return m_scene; }
    void setScene(GraphScenePtr scene);
    void setSide(GraphSide side);
    /// Shown while there are no boxes.
    void setPlaceholder(const QString &text);
    std::uint32_t current() const { return m_current; }
    void setCurrent(std::uint32_t box);

    const Camera &camera() const { return m_camera; }
    void setCamera(Camera camera);
    QRectF visiblePart() const;
    QPointF toScreen(QPointF scenePoint) const { return (scenePoint - visiblePart().topLeft()) * m_camera.scale; }
    void zoomBy(double factor);
    void zoomToFit();
    /// At a scale where its words can be read, and if possible its whole width seen.
    void centreOn(std::uint32_t box);
    /// Pans as little as will show the top of @p box.
    void scrollTo(std::uint32_t box);

Q_SIGNALS:
    void cameraChanged(const driftscope::Camera &camera);
    void boxChosen(std::uint32_t box);
    void toggleRequested(std::uint32_t box);
    void menuRequested(const QPoint &globalPosition);

protected:
    bool event(QEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    QPointF toScene(QPointF screenPoint) const { return visiblePart().topLeft() + screenPoint / m_camera.scale; }
    std::uint32_t getBoxAt(QPointF screenPoint) const
    {
        return m_scene ? m_scene->getInnermostAt(toScene(screenPoint)) : 0;
    }
    bool isOnToggle(QPointF screenPoint) const;
    double fittingScale() const;
    void updateMinimap();
    void zoomAround(QPointF screenPoint, double factor);
    void panBy(QPointF screenOffset);
    void moveTo(std::uint32_t box);
    void showTooltip(QPoint position, QPoint globalPosition);
    void paintHeading(QPainter &painter) const;

    GraphScenePtr m_scene;
    GraphColors m_colors;
    Minimap *m_minimap;
    Camera m_camera;
    GraphSide m_side = GraphSide::Merged;
    QString m_placeholder;
    std::uint32_t m_current = 0;
    std::uint32_t m_hovered = 0;
    std::optional<QPointF> m_grip; ///< Where the pointer holds the graph.
    bool m_isCentred = false; ///< The camera has not moved since centreOn(), so a resize centres it again.
    bool m_isDragging = false;
    bool m_hasJustToggled = false;
};

} // namespace driftscope
