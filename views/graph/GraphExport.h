// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/GraphPainter.h"

namespace driftscope {

/// What is open in @p scene as Graphviz source, with open modules as clusters.
QByteArray sceneToDot(const GraphScene &scene, const GraphColors &colors);

/// Writes SVG, PNG or DOT, as the suffix of @p path says: completely or not at all. Throws Error or CancelledError.
void exportScene(const GraphScene &scene, const GraphColors &colors, const QString &path, const TaskContext &task = {});

} // namespace driftscope
