// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/panes/PaneFixture.h"
#include "tests/support/TestRegistry.h"
#include "views/inspector/ElementPlot.h"
#include "views/inspector/TensorInspector.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QTableView>
#include <QTreeWidget>
#include <filesystem>
#include <qcustomplot.h>

using namespace driftscope;
using namespace driftscope::test;

class InspectorTest : public QObject
{
    Q_OBJECT

    static void settle(TensorInspector &inspector)
    {
        inspector.resize(800, 500);
        inspector.show();
        QVERIFY(QTest::qWaitFor([&] { return !inspector.isBusy(); }, 60'000));
        QTest::qWait(10);
    }

    static QString getMessage(TensorInspector &inspector)
    {
        settle(inspector);
        const auto &message = partNamed<QLabel>(inspector, "Why no tensor is shown");
        return message.isVisible() ? message.text() : QString();
    }

    static QString getSummary(const TensorInspector &inspector)
    {
        return partNamed<QLabel>(inspector, "Summary of the tensor").text();
    }
    static QCustomPlot &getPlot(const TensorInspector &inspector, const char *name)
    {
        return *partNamed<ElementPlot>(inspector, name).findChild<QCustomPlot *>();
    }
    static QCPColorMapData &getCells(const TensorInspector &inspector)
    {
        return *qobject_cast<QCPColorMap *>(getPlot(inspector, "Heat map").plottable(0))->data();
    }

private Q_SLOTS:
    void showsTheWorstOutputOfANode()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        runs.workspace.select(runs.getPair("Torch.mul"));
        QVERIFY(!inspector.isBusy());
        settle(inspector);
        QVERIFY(getSummary(inspector).contains(u"2 of 24 elements differ"));
        QVERIFY(getSummary(inspector).contains(u"The target has 1 NaN"));
        const auto &worst = partNamed<QTreeWidget>(inspector, "Worst elements");
        QCOMPARE(worst.topLevelItemCount(), 2);
        QCOMPARE(worst.topLevelItem(0)->text(0), u"[0, 1, 3]");
        QCOMPARE(worst.topLevelItem(1)->text(3), u"100");
        QVERIFY(std::isnan(getCells(inspector).cell(3, 1)));
        QCOMPARE(getCells(inspector).cell(1, 2), 1.0);
        QCOMPARE(getPlot(inspector, "Histograms").graphCount(), 2);
        QCOMPARE(getPlot(inspector, "Target against bench").graph()->dataCount(), 1);
    }

    void aSelectedArgumentShowsTheOutput()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        const AlignedNodeId mul = runs.getPair("Torch.mul");
        runs.workspace.select(mul, runs.workspace.comparison()->alignment->pairs[mul].rows[1]);
        settle(inspector);
        QVERIFY(getSummary(inspector).contains(u"2 of 24 elements differ"));
    }

    void axesAndSlicesCanBeChosen()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        runs.workspace.select(runs.getPair("Torch.mul"));
        settle(inspector);
        partNamed<QSpinBox>(inspector, "Slice of axis 0").setValue(1);
        settle(inspector);
        QCOMPARE(getCells(inspector).cell(3, 1), 0.0);
        QTest::keyClick(&partNamed<QComboBox>(inspector, "Axis of the rows"), Qt::Key_Down);
        settle(inspector);
        QCOMPARE(getCells(inspector).keySize(), 3);
        QCOMPARE(getCells(inspector).cell(2, 1), 1.0);
        partNamed<QComboBox>(inspector, "Quantity in the heat map").setCurrentText(QStringLiteral("Bench"));
        settle(inspector);
        QCOMPARE(getCells(inspector).cell(2, 1), 21.0 / 23);
    }

    void aClickOrAnIndexLeadsToTheValue()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        const auto &grid = partNamed<QTableView>(inspector, "Values");
        const QAbstractItemModelTester tester(grid.model());
        runs.workspace.select(runs.getPair("Torch.mul"));
        settle(inspector);
        QCustomPlot &map = getPlot(inspector, "Heat map");
        QTest::mouseClick(&map, Qt::LeftButton, {},
                          QPointF(map.xAxis->coordToPixel(1), map.yAxis->coordToPixel(2)).toPoint());
        settle(inspector);
        QVERIFY(grid.isVisible());
        QCOMPARE(grid.currentIndex().data().toString(), u"121\n21");
        QTest::keyClicks(&partNamed<QLineEdit>(inspector, "Go to index"), QStringLiteral("0, 99, -2"));
        QTest::keyClick(&partNamed<QLineEdit>(inspector, "Go to index"), Qt::Key_Return);
        settle(inspector);
        QCOMPARE(grid.currentIndex().data().toString(), u"10\n10");
    }

    void theNewestSelectionWins()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        settle(inspector);
        for (const char *operation : {"Torch.mul", "Torch.abs", "Torch.relu"})
            runs.workspace.select(runs.getPair(operation));
        settle(inspector);
        QVERIFY(getSummary(inspector).contains(u"Only the target") && !getSummary(inspector).contains(u"NaN"));
        runs.workspace.select(runs.getPair("Torch.mul"));
        runs.workspace.setComparison({}, {});
        QVERIFY(getMessage(inspector).contains(u"Select a node"));
    }

    void saysWhyThereIsNothingToShow()
    {
        PaneFixture runs;
        TensorInspector inspector(runs.workspace);
        const AlignedNodeId mul = runs.getPair("Torch.mul");
        std::filesystem::remove_all(runs.path("bench"));
        // A plain argument stands for its node's output.
        runs.workspace.select(mul, runs.workspace.comparison()->alignment->pairs[mul].rows[1]);
        QVERIFY(getMessage(inspector).contains(u"Torch.mul.0.forward.output.1.npy"));
        runs.workspace.setComparison(runs.workspace.comparison(), {});
        QVERIFY(getMessage(inspector).contains(u"saved comparison"));

        PaneFixture summaries("statistics");
        TensorInspector other(summaries.workspace);
        summaries.workspace.select(summaries.getPair("Torch.mul"));
        QVERIFY(getMessage(other).contains(u"\"tensor\""));
    }
};

DRIFTSCOPE_TEST(InspectorTest)
#include "InspectorTest.moc"
