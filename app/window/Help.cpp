// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Help.h"

#include "base/TranslatableMessage.h"
#include "views/PlainText.h"
#include "views/Theme.h"

#include <QAction>
#include <QDialog>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QTreeWidget>

namespace driftscope {

namespace {

QGridLayout &showHelpDialog(QWidget *window, const QString &title, const QSize &size)
{
    auto *dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->resize(size);
    QMetaObject::invokeMethod(dialog, &QDialog::show, Qt::QueuedConnection);
    return *new QGridLayout(dialog);
}

} // namespace

void Help::showLegend(QWidget *window)
{
    const std::vector<std::pair<Status, QString>> meanings = {
        {Status::Origin, tr("Error enters here. Under msprobe's rule sets: an error.")},
        {Status::Inherited, tr("Differs because its inputs do. Under msprobe's rule sets: a warning.")},
        {Status::Rounding, tr("Within rounding tolerance. Under msprobe's rule sets: a pass.")},
        {Status::Identical, tr("Equal in everything that was recorded.")},
        {Status::Unpaired, tr("Only one of the runs has it.")},
        {Status::NotCompared, tr("There is no data, or it cannot be read. This never counts as a pass.")},
    };
    QGridLayout &grid = showHelpDialog(window, tr("Legend"), {700, 320});
    grid.setContentsMargins(20, 18, 20, 18);
    grid.setSpacing(12);
    grid.setColumnStretch(2, 1);
    const auto wrapped = [](const QString &text) {
        QLabel *label = plainLabel(text);
        label->setWordWrap(true);
        return label;
    };
    for (const auto &[status, meaning] : meanings) {
        const int row = grid.rowCount();
        auto *icon = new QLabel;
        icon->setPixmap(statusIcon(status, window->palette()).pixmap({16, 16}, window->devicePixelRatioF()));
        grid.addWidget(icon, row, 0);
        grid.addWidget(new QLabel(QStringLiteral("<b>%1</b>").arg(describe(status, RuleSetKind::Rounding).toQString())),
                       row, 1);
        grid.addWidget(wrapped(meaning), row, 2);
    }
    QLabel *note = wrapped(tr("A collapsed module shows the worst status inside it. The bar beside a relative error "
                              "runs from 1e-8 to 1 on a log scale."));
    note->setForegroundRole(QPalette::PlaceholderText);
    grid.addWidget(note, grid.rowCount(), 0, 1, 3);
}

void Help::showShortcuts(QWidget *window)
{
    auto *list = new QTreeWidget;
    list->setObjectName(QStringLiteral("shortcuts"));
    list->setAccessibleName(tr("Keyboard Shortcuts"));
    list->setHeaderLabels({tr("Command"), tr("Keys")});
    list->setFrameShape(QFrame::NoFrame);
    const auto addGroup = [list](const QString &title) {
        auto *group = new QTreeWidgetItem(list, {title});
        QFont bold = list->font();
        bold.setBold(true);
        group->setFont(0, bold);
        return group;
    };
    QTreeWidgetItem *everywhere = addGroup(tr("Everywhere"));
    QTreeWidgetItem *inTree = addGroup(tr("In the tree"));
    new QTreeWidgetItem(
        inTree, {tr("Collapse, or go to the parent"), QKeySequence(Qt::Key_Left).toString(QKeySequence::NativeText)});
    new QTreeWidgetItem(
        inTree,
        {tr("Expand, or go to the first child"), QKeySequence(Qt::Key_Right).toString(QKeySequence::NativeText)});
    new QTreeWidgetItem(inTree, {tr("Expand everything inside"), QStringLiteral("*")});
    QTreeWidgetItem *inPanes = addGroup(tr("In the graph and other panes"));
    for (const QAction *action : window->findChildren<QAction *>()) {
        if (action->shortcut().isEmpty())
            continue;
        new QTreeWidgetItem(action->shortcutContext() == Qt::WindowShortcut ? everywhere : inPanes,
                            {action->iconText(), action->shortcut().toString(QKeySequence::NativeText)});
    }
    list->expandAll();
    list->setColumnWidth(0, 340);
    QGridLayout &grid = showHelpDialog(window, tr("Keyboard Shortcuts"), {520, 600});
    grid.setContentsMargins({});
    grid.addWidget(list);
}

void Help::showAbout(QWidget *window)
{
    auto *box = new QMessageBox(window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle(tr("About Driftscope"));
    box->setIconPixmap(window->windowIcon().pixmap(64));
    box->setText(QStringLiteral("<b>Driftscope " DRIFTSCOPE_VERSION "</b>"));
    box->setInformativeText(tr("Finds the operator that made two msprobe dumps diverge.\n\nFree software under the GNU "
                               "General Public License, version 3 or later."));
    box->open();
}

} // namespace driftscope
