// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphScene.h"

#include "views/graph/Layout.h"
#include "views/plots/PlotStyle.h"

#include <QFontMetrics>
#include <QPainterPathStroker>

#include <algorithm>

namespace driftscope {

GraphMetrics::GraphMetrics(const QFont &font)
    : title(font)
    , moduleTitle(font)
    , caption(captionFont(font))
{
    moduleTitle.setBold(true);
    // Hinted text would change its width with the zoom.
    for (QFont *scalable : {&title, &moduleTitle, &caption})
        scalable->setHintingPreference(QFont::PreferNoHinting);
    titleHeight = QFontMetrics(title).height();
    captionHeight = QFontMetrics(caption).height();
    headerHeight = titleHeight / 2 * 2 + 14;
}

std::uint32_t GraphScene::find(const BoxKey &key) const
{
    const auto found = std::ranges::find(boxes, key, &SceneBox::key);
    return found == boxes.end() ? 0 : static_cast<std::uint32_t>(found - boxes.begin());
}

std::uint32_t GraphScene::getInnermostAt(QPointF point) const
{
    std::uint32_t found = 0;
    for (std::uint32_t box = 1; box < boxes[found].end;) {
        if (boxes[box].rect.contains(point))
            found = box++;
        else
            box = boxes[box].end;
    }
    return found;
}

const SceneEdge *GraphScene::getEdgeAt(std::uint32_t box, QPointF point, double reach) const
{
    QPainterPathStroker stroker;
    stroker.setWidth(2 * reach);
    for (const SceneEdge &edge : edgesIn(boxes[box])) {
        if (!edge.isMinor && edge.bounds.contains(point)
            && (edge.labelRect.contains(point) || stroker.createStroke(pathOfCurve(edge.curve)).contains(point)))
            return &edge;
    }
    return nullptr;
}

} // namespace driftscope
