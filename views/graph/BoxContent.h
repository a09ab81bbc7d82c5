// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphScene.h"

namespace driftscope {

/// A closed box with its words and status, and no geometry yet.
SceneBox describeBox(const FlowIndex &index, const BoxKey &key);
SceneEdge describeEdge(const Comparison &comparison, const OutlineEdge &edge);

/// Plain lines for a tooltip.
QStringList explainBox(const Comparison &comparison, const SceneBox &box);
QStringList explainEdge(const Comparison &comparison, const SceneEdge &edge);

} // namespace driftscope
