// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/window/WindowDriver.h"

#include "app/window/Appearance.h"
#include "app/window/ComparisonPage.h"
#include "views/findings/Banner.h"
#include "views/rows/Roles.h"

#include <QAction>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QTest>
#include <QTextBrowser>
#include <QTreeWidget>

namespace driftscope::test {

WindowDriver::WindowDriver(const char *view)
{
    static const bool isPrepared = (prepareApplication(), true);
    Q_UNUSED(isPrepared)
    useTheme(QStringLiteral("light"));
    QSettings().clear();
    m_desktop = std::make_unique<WindowController>();
    window().resize(1366, 768);
    if (view)
        window().page().showView(QLatin1String(view));
    window().show();
}

void WindowDriver::settle() const
{
    for (int round = 0; round < 3; ++round) {
        if (!QTest::qWaitFor([this] { return !window().isBusy(); }, 120'000))
            throw std::runtime_error("The window stays busy");
        QCoreApplication::processEvents();
    }
}

void WindowDriver::openBoth(const QMap<QString, QString> &options) const
{
    session().open({path("target"), path("bench"), options});
    settle();
}

void WindowDriver::trigger(const char *action) const
{
    auto &command = find<QAction>(action);
    if (!command.isEnabled())
        throw std::runtime_error(std::string("Disabled: ") + action);
    command.trigger();
    settle();
}

void WindowDriver::saveAs(const char *action, const QString &file) const
{
    trigger(action);
    acceptFileDialog(file);
}

void WindowDriver::acceptFileDialog(const QString &file) const
{
    QFileDialog *dialog = window().findChildren<QFileDialog *>().constLast();
    dialog->findChild<QLineEdit *>(QStringLiteral("fileNameEdit"))->setText(file);
    static_cast<QDialog *>(dialog)->accept();
    settle();
}

void WindowDriver::click(const char *view, int line, Qt::KeyboardModifiers modifiers) const
{
    auto &list = find<QAbstractItemView>(view);
    const QModelIndex index = list.model()->index(line, 0);
    list.scrollTo(index);
    const QRect cell = list.visualRect(index);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, modifiers, {cell.right() - 8, cell.center().y()});
    settle();
}

void WindowDriver::select(const std::string &node) const
{
    session().goTo(NodeLocation{workspace().dumpPairIndex(), node});
    settle();
}

QString WindowDriver::verdict() const
{
    return find<Banner>("verdict").text();
}

QString WindowDriver::selectedNode() const
{
    return toQString(session().getCurrentLocation().node);
}

QStringList WindowDriver::lines(const char *view) const
{
    const QAbstractItemModel &model = *find<QAbstractItemView>(view).model();
    QStringList texts;
    for (int line = 0; line < model.rowCount(); ++line) {
        const QVariant exact = model.index(line, 0).data(ExactTextRole);
        texts += (exact.isValid() ? exact : model.index(line, 0).data()).toString();
    }
    return texts;
}

QString WindowDriver::getText(const char *pane) const
{
    QList<QWidget *> widgets = {&find<QWidget>(pane)};
    widgets += widgets.front()->findChildren<QWidget *>();
    QStringList texts;
    for (QWidget *widget : std::as_const(widgets)) {
        if (const auto *label = qobject_cast<QLabel *>(widget))
            texts += label->text();
        if (const auto *browser = qobject_cast<QTextBrowser *>(widget))
            texts += browser->toPlainText();
        if (auto *tree = qobject_cast<QTreeWidget *>(widget)) {
            for (QTreeWidgetItemIterator item(tree); *item; ++item)
                texts << (*item)->text(0) << (*item)->text(1);
        } else if (const auto *view = qobject_cast<QTreeView *>(widget)) {
            for (int row = 0; row < view->model()->rowCount(); ++row)
                texts << view->model()->index(row, 0).data().toString()
                      << view->model()->index(row, 1).data().toString();
        }
    }
    return texts.join(u'\n');
}

} // namespace driftscope::test
