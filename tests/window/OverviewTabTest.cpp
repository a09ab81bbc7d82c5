// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"
#include "views/overview/FigureView.h"
#include "views/tree/TreePane.h"

#include <QAbstractButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>

#include <stdexcept>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// The first widget of the overview whose accessible name contains @p name.
template<typename Widget>
Widget &findInOverview(const WindowDriver &driver, QStringView name)
{
    for (Widget *widget : driver.find<QWidget>("overview").findChildren<Widget *>()) {
        if (widget->accessibleName().contains(name))
            return *widget;
    }
    throw std::out_of_range("The overview has no " + name.toString().toStdString());
}

void clickFigureItem(const WindowDriver &driver, QStringView figure, std::size_t row, std::size_t column)
{
    driver.trigger("view:overview");
    auto &view = findInOverview<FigureView>(driver, figure);
    QTest::mouseClick(&view, Qt::LeftButton, {}, view.getItemRect(row, column).center().toPoint());
    driver.settle();
}

} // namespace

class OverviewTabTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void theDemoLeadsFromItsOverviewToTheSourceLine()
    {
        const WindowDriver driver(nullptr);
        driver.session().open({.isDemo = true});
        driver.settle();
        QCOMPARE(driver.window().page().currentView(), u"overview");
        for (const char *text : {"Loss", "Top-1 agreement", "API calls recomputed", "float64", "tiny_gpt.py:20"})
            QVERIFY2(driver.getText("overview").contains(QLatin1String(text)), text);
        QCOMPARE(driver.find<QScrollArea>("overview").horizontalScrollBar()->maximum(), 0);

        clickFigureItem(driver, u"Loss", 0, 3);
        QCOMPARE(driver.workspace().dumpPairIndex(), 3U);
        QVERIFY(driver.selectedNode().contains(u"cross_entropy"));

        driver.trigger("view:overview");
        QTest::mouseClick(&findInOverview<QAbstractButton>(driver, u"float64"), Qt::LeftButton);
        driver.settle();
        QCOMPARE(driver.workspace().dumpPairIndex(), 0U);
        QVERIFY(driver.getText("sourcePane").contains(u"tiny_gpt.py:20"));
        const TreePane &tree = driver.window().page().tree();
        QVERIFY(tree.isVisible() && tree.viewport()->rect().contains(tree.visualRect(tree.currentIndex()).center()));
    }

    void aCellOpensItsStepAndRank()
    {
        const WindowDriver driver(nullptr);
        SmallNetwork().writeRun(driver.path("target").toStdString(), {0, 1}, {0});
        SmallNetwork{.faultyLayer = 1}.writeRun(driver.path("target").toStdString(), {0, 1}, {1});
        SmallNetwork().writeRun(driver.path("bench").toStdString(), {0, 1}, {0, 1});
        driver.openBoth();
        clickFigureItem(driver, u"Layers", 1, 2);
        QCOMPARE(driver.window().page().currentView(), u"tree");
        QCOMPARE(driver.workspace().dumpPairIndex(), 3U);
        QCOMPARE(driver.selectedNode(), u"Module.layers.2.Layer.forward.0");

        driver.trigger("view:overview");
        auto &map = findInOverview<FigureView>(driver, u"Layers");
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Return})
            QTest::keyClick(&map, key);
        driver.settle();
        QCOMPARE(driver.workspace().dumpPairIndex(), 1U);
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.1.forward");
    }

    void commandsThatSelectOrFilterShowTheTree()
    {
        const WindowDriver driver(nullptr);
        SmallNetwork{.faultyLayer = 1}.write(driver.path("target").toStdString());
        SmallNetwork().write(driver.path("bench").toStdString());
        driver.openBoth();
        for (const char *command : {"nextFinding", "showOrigin"}) {
            driver.trigger("view:overview");
            driver.trigger(command);
            QCOMPARE(driver.window().page().currentView(), u"tree");
        }
    }
};

DRIFTSCOPE_TEST(OverviewTabTest)
#include "OverviewTabTest.moc"
