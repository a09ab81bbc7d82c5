// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphScene.h"
#include "views/graph/LayoutEngine.h"

namespace driftscope {

/// Lays out the open modules from the inside out, so that each parent makes room for its children.
GraphScenePtr buildScene(std::shared_ptr<const FlowIndex> index, const GraphState &state, const QFont &font,
                         LayoutEngine &engine);

} // namespace driftscope
