// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

class QCustomPlot;

namespace driftscope {

/// The palette's text colour thinned into its background: @p strength 0 is the background, 1 the text.
QColor inkColor(const QPalette &palette, double strength);
/// For tick labels, legends and second lines.
QFont captionFont(QFont font);
/// Quiet axes in the colours and font of @p plot. Call again when its palette changes.
void stylePlot(QCustomPlot &plot);
/// Three significant digits, or "NaN" or "Inf".
QString plotNumber(double value);
/// 1, 2, 5, 10, 20...: the first count of items, each @p cellSize wide, that leaves @p needed between labels.
int labelStride(double cellSize, double needed);
/// A tooltip with a bold first line, in which every line stays text.
QString tooltipOfLines(const QStringList &lines);

} // namespace driftscope
