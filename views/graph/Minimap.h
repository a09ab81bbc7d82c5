// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphScene.h"

#include <QWidget>

namespace driftscope {

/// The whole graph in a corner, with the visible part framed. A model is far taller than wide, so it is stretched.
class Minimap : public QWidget
{
    Q_OBJECT

public:
    explicit Minimap(QWidget *parent);

    void setScene(GraphScenePtr scene);
    void setVisiblePart(const QRectF &visible);

Q_SIGNALS:
    void centreRequested(const QPointF &scenePoint);

protected:
    void changeEvent(QEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

private:
    QTransform sceneToMap() const;
    void drawOverview();

    GraphScenePtr m_scene;
    QRectF m_visible;
    QPixmap m_overview;
};

} // namespace driftscope
