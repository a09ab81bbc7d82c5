// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QString>

class QLabel;
class QWidget;

namespace driftscope {

// Qt guesses whether a string is markup. These keep names, paths and arguments as the text that they are.

QLabel *plainLabel(const QString &text, QWidget *parent = nullptr);
/// The centred, muted label that a pane shows while it has no content.
QLabel *createPlaceholderLabel(const QString &text = {}, QWidget *parent = nullptr);
/// For setToolTip() and Qt::ToolTipRole. Keeps line breaks.
QString plainTooltip(const QString &text);
/// For menus, buttons and tabs, where an ampersand would mark a shortcut.
QString withoutMnemonic(QString text);

} // namespace driftscope
