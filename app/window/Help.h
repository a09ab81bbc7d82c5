// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QCoreApplication>

class QWidget;

namespace driftscope {

/// The dialogs of the Help menu. Each returns at once.
class Help
{
    Q_DECLARE_TR_FUNCTIONS(Help)

public:
    static void showLegend(QWidget *window);
    /// Lists the shortcuts of every action in @p window.
    static void showShortcuts(QWidget *window);
    static void showAbout(QWidget *window);
};

} // namespace driftscope
