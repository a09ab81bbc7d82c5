// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Status.h"

#include <QColor>
#include <QIcon>
#include <QPalette>

namespace driftscope {

// Colours follow the palette they are given, so a pane repaints on QEvent::PaletteChange and needs nothing else.

QPalette lightPalette();
QPalette darkPalette();

bool isDark(const QPalette &palette);
/// For captions and other text that should recede.
QColor mutedColor(const QPalette &palette);
/// For hairlines and grids.
QColor borderColor(const QPalette &palette);
/// @p amount of @p over, from 0 to 1, on top of @p under.
QColor blend(const QColor &under, const QColor &over, double amount);
/// Strong enough for text, icons and plot marks.
QColor statusColor(Status status, const QPalette &palette);
/// A tint to put behind ordinary text.
QColor statusFill(Status status, const QPalette &palette);
/// A shape of its own for each status, so that colour is never the only sign.
QIcon statusIcon(Status status, const QPalette &palette);
QColor targetColor(const QPalette &palette);
QColor benchColor(const QPalette &palette);

} // namespace driftscope
