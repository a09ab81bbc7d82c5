// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"
#include "views/filter/ActiveFilter.h"
#include "views/table/TableModel.h"
#include "views/table/TablePane.h"
#include "views/tree/TreeModel.h"
#include "views/tree/TreePane.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QTest>

using namespace driftscope;
using namespace driftscope::test;

namespace {

void openFaultyLayer(const WindowDriver &driver)
{
    SmallNetwork{.task = "tensor", .faultyLayer = 1}.write(driver.path("target").toStdString());
    SmallNetwork{.task = "tensor"}.write(driver.path("bench").toStdString());
    driver.openBoth();
}

void search(const WindowDriver &driver, const char *text)
{
    driver.find<QLineEdit>("search").setText(QString::fromUtf8(text));
    driver.settle();
}

} // namespace

/// The tree and the table: expanding, filtering, sorting and copying.
class LinesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void modelsKeepQtsContract()
    {
        const WindowDriver driver;
        TreePane &tree = driver.window().page().tree();
        TablePane &table = driver.window().page().table();
        const QAbstractItemModelTester treeTester(tree.model());
        const QAbstractItemModelTester tableTester(table.model());
        openFaultyLayer(driver);
        driver.trigger("expandAll");
        QCOMPARE(tree.model()->rowCount(), 9);
        tree.lines().setExpanded(0, false);
        tree.lines().setExpanded(0, true, true);
        table.model()->sort(2, Qt::DescendingOrder);
        search(driver, "tanh");
        driver.trigger("swap");
        driver.trigger("collapseAll");
        QCOMPARE(tree.model()->rowCount(), 3);
    }

    void collapsedModuleShowsTheWorstInside()
    {
        const WindowDriver driver;
        openFaultyLayer(driver);
        TreePane &tree = driver.window().page().tree();
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.1.forward");
        QTest::keyClick(&tree, Qt::Key_Left);
        QCOMPARE(driver.selectedNode(), u"Module.layers.1.Layer.forward.0");
        QTest::keyClick(&tree, Qt::Key_Left);
        QVERIFY(!driver.lines("tree").contains(u"Torch.matmul.1.forward"));
        QCOMPARE(tree.currentIndex().siblingAtColumn(2).data().toString(), u"origin inside");
    }

    void searchesNamesModulesAndRows()
    {
        const WindowDriver driver;
        openFaultyLayer(driver);
        search(driver, "TANH.2");
        QCOMPARE(driver.lines("tree"),
                 QStringLiteral("Module.layers.2.Layer.forward.0 Torch.tanh.2.forward").split(u' '));
        search(driver, "layers.2");
        QVERIFY(driver.lines("table").contains(u"Torch.tanh.2.forward.output.0"));
        search(driver, "matmul.0.forward.input.1");
        QCOMPARE(driver.lines("table"), {QStringLiteral("Torch.matmul.0.forward.input.1")});
        search(driver, "tanh\\.[01]");
        QVERIFY(driver.lines("tree").empty());
        driver.trigger("searchByExpression");
        QCOMPARE(driver.lines("tree").filter(QStringLiteral("tanh")).size(), 2);
        search(driver, "tanh(");
        QVERIFY(driver.window().filter().problem().contains(u"regular expression"));
    }

    void filtersByKindDirectionAndThreshold()
    {
        const WindowDriver driver;
        openFaultyLayer(driver);
        driver.trigger("showModules");
        QCOMPARE(driver.lines("tree").size(), 3);
        driver.trigger("showBackward");
        QVERIFY(driver.lines("table").empty());
        driver.trigger("clearFilters");
        driver.window().filter().setFilter(
            {.text = QStringLiteral("matmul"), .metric = "Relative L2 Error", .threshold = 0.66});
        driver.settle();
        QCOMPARE(driver.lines("table"), {QStringLiteral("Torch.matmul.1.forward.output.0")});
    }

    void filtersByStructure()
    {
        const WindowDriver driver;
        for (const bool isTarget : {true, false}) {
            DumpWriter run;
            run.api("Torch.exp").out({randomTensor({4}, 1)});
            run.api(isTarget ? "Torch.relu" : "Torch.cumsum").out({randomTensor({isTarget ? 2 : 9}, 2)});
            run.api("Torch.cat").out({randomTensor({isTarget ? 5 : 6}, 3)});
            run.write(driver.path(isTarget ? "target" : "bench").toStdString());
        }
        driver.openBoth();
        for (const auto &[action, node] : {std::pair("showAdded", u"Torch.relu.0.forward"),
                                           {"showRemoved", u"Torch.cumsum.0.forward"},
                                           {"showReshaped", u"Torch.cat.0.forward"}}) {
            driver.trigger(action);
            QCOMPARE(driver.lines("tree").join(u' '), node);
            driver.trigger(action);
        }
    }

    void headerSortsDownUpAndBack()
    {
        const WindowDriver driver;
        openFaultyLayer(driver);
        driver.trigger("view:table");
        const QStringList inOrder = driver.lines("table");
        QHeaderView *header = driver.window().page().table().horizontalHeader();
        const auto clickStatus = [&] {
            QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(1) + 20, 8});
            driver.settle();
            return header->model()->index(0, 1).data().toString();
        };
        QCOMPARE(clickStatus(), u"origin");
        QCOMPARE(clickStatus(), u"identical");
        clickStatus();
        QCOMPARE(driver.lines("table"), inOrder);
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.1.forward");
    }

    void longTablesSortAsAStableSortWould()
    {
        auto alignment = std::make_shared<Alignment>();
        alignment->rows.resize(100'001);
        RowOrder rows;
        for (const AlignedValueId row : alignment->rows.ids())
            rows.push_back(row);
        static constexpr auto getNumber = [](AlignedValueId row) { return row.index() * 7919 % 1013; };
        const Column column{.read = [](const Comparison &, AlignedValueId row, Cell &cell) {
            getNumber(row) == 0 ? cell.setText("N/A") : cell.setNumber(getNumber(row));
        }};
        RowOrder expected = rows;
        std::ranges::stable_sort(expected, std::greater(), getNumber);

        RowOrder early;
        QVERIFY(sortRows({alignment}, rows, column, Qt::DescendingOrder, {},
                         [&](RowOrder order) { early = std::move(order); })
                == expected);
        QCOMPARE(early.size(), rows.size());
        QVERIFY(std::equal(early.begin(), early.begin() + 200, expected.begin()));
    }

    void copiesRowsAndKeepsNamesAsText()
    {
        const WindowDriver driver;
        DumpWriter run;
        run.api("=Torch.<b>exp</b>").out({randomTensor({4}, 1)});
        run.write(driver.path("target").toStdString());
        run.write(driver.path("bench").toStdString());
        driver.openBoth();
        driver.click("tree", 0);
        driver.trigger("copyRows");
        const QStringList copied = QApplication::clipboard()->text().split(u'\n');
        QVERIFY(copied[0].startsWith(u"Target\tBench\tStatus"));
        QVERIFY2(copied[1].startsWith(u"'=Torch.<b>exp</b>.0.forward\t"), qPrintable(copied[1]));
        QVERIFY(
            driver.window().page().tree().currentIndex().data(Qt::ToolTipRole).toString().contains(u"&lt;b&gt;exp"));
    }
};

DRIFTSCOPE_TEST(LinesTest)
#include "LinesTest.moc"
