// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/source/SourcePane.h"
#include "tests/panes/PaneFixture.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "views/source/Editor.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QTreeWidget>
#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class SourcePaneTest : public QObject
{
    Q_OBJECT

    static void trigger(const QWidget &stack, QStringView text)
    {
        const QList<QAction *> actions = stack.actions();
        const auto found = std::ranges::find_if(actions, [&](const QAction *action) { return action->text() == text; });
        QVERIFY(found != actions.end());
        (*found)->trigger();
    }

private Q_SLOTS:
    void theUsersLineComesFirstAndTheFrameworkIsFolded()
    {
        PaneFixture runs;
        const SourcePane pane(runs.workspace);
        runs.workspace.select(runs.getPair("Functional.softmax"));
        const auto &target = partNamed<QTreeWidget>(pane, "The target's call stack");
        const auto &bench = partNamed<QTreeWidget>(pane, "The bench's call stack");
        QCOMPARE(target.topLevelItemCount(), 3);
        QCOMPARE(target.topLevelItem(0)->text(0), u"p = softmax(x) # <i>");
        QCOMPARE(target.topLevelItem(0)->text(1), u"my model.py:42");
        QVERIFY(target.topLevelItem(0)->font(0).bold());
        QVERIFY(target.topLevelItem(0)->toolTip(0).contains(u"&lt;i&gt;"));
        QCOMPARE(target.topLevelItem(0)->childCount(), 1);
        QCOMPARE(target.topLevelItem(1)->text(0), u"2 framework frames");
        QVERIFY(!target.topLevelItem(1)->isExpanded());
        QCOMPARE(bench.topLevelItem(0)->text(1), u"my model.py:40");

        trigger(target, u"Copy Stack");
        QCOMPARE(QGuiApplication::clipboard()->text().count(QStringLiteral(", line ")), 5);
        trigger(bench, u"Copy Line");
        QVERIFY(QGuiApplication::clipboard()->text().contains(u"line 40"));

        runs.workspace.select(runs.getPair("Torch.relu"));
        QVERIFY(bench.isHidden());
    }

    void theEditorGetsTheLocalCopyAtItsLine()
    {
        PaneFixture runs;
        writeFile(runs.path("project/my model.py"), "the source");
        setSourceDirectory(runs.directory.path());
        setEditorCommand(QStringLiteral("cp %f %f.%l"));
        const SourcePane pane(runs.workspace);
        runs.workspace.select(runs.getPair("Functional.softmax"));
        trigger(partNamed<QTreeWidget>(pane, "The target's call stack"), u"Open in Editor");
        QTRY_VERIFY(std::filesystem::exists(runs.path("project/my model.py.42")));
    }

    void aFileNameStaysOneArgument()
    {
        const QString file = QStringLiteral("/a b/\"; $(x) %l %f.py");
        QCOMPARE(editorArguments(QStringLiteral("\"/my apps/code\" --goto %f:%l"), file, 7),
                 QStringList({QStringLiteral("/my apps/code"), QStringLiteral("--goto"), file + QStringLiteral(":7")}));
        QCOMPARE(editorArguments(QStringLiteral("%f"), file, 7), QStringList({QStringLiteral("%f"), file}));
        QVERIFY(editorArguments({}, file, 7).isEmpty());
    }

    void onlyAFileThatExistsIsOpened()
    {
        const QTemporaryDir directory;
        writeFile(directory.filePath(QStringLiteral("--option")).toStdString(), "");
        QCOMPARE(findSourceFile(QStringLiteral("--option"), directory.path()),
                 directory.filePath(QStringLiteral("--option")));
        QVERIFY(findSourceFile(QStringLiteral("/nowhere/model.py"), directory.path()).isEmpty());
        QVERIFY(findSourceFile(directory.path(), {}).isEmpty());
    }
};

DRIFTSCOPE_TEST(SourcePaneTest)
#include "SourcePaneTest.moc"
