// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/trends/TrendsPane.h"
#include "tests/support/RunDirectory.h"
#include "tests/support/TestRegistry.h"
#include "views/Workspace.h"
#include "views/trends/TrendPlot.h"

#include <QSignalSpy>
#include <qcustomplot.h>

using namespace driftscope;
using namespace driftscope::test;

class TrendsPaneTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void theMapLeadsToStepsTensorsAndRanks()
    {
        const RunDirectory directory;
        for (const char *rank : {"bench/rank0", "bench/rank1", "target/rank1"})
            MonitoredRun().write(directory.path(rank));
        MonitoredRun{.fault = [](const auto &position) {
            return position.metric == "actv" && position.layer >= 3 && position.step >= 120 ? 2 : 1;
        }}.write(directory.path("target/rank0"));
        const ComparisonPipeline run(directory.request());
        const ComparisonPtr comparison = run.compare(0);

        Workspace workspace;
        TrendsPane pane(workspace);
        pane.resize(800, 600);
        pane.show();
        workspace.setComparison(comparison, nullptr, 0);
        workspace.setRunResult(std::make_shared<const ComparisonReport>(run.compareAll()));
        workspace.select(comparison->evaluation->findings.at(0).pair);
        QTRY_VERIFY(!pane.isBusy());

        auto *map = pane.findChild<HeatMap *>();
        const QPoint origin = map->current().value_or(QPoint());
        QCOMPARE(map->grid().rows.size(), 32);
        QCOMPARE(map->grid().rows[origin.y()].toStdString(), "actv/layers.3.output");
        QCOMPARE(map->grid().columns[origin.x()].toStdString(), "120");
        QCOMPARE(map->grid().at(origin).status(), Status::Origin);
        QVERIFY(!map->grid().at(origin - QPoint(1, 0)).status());
        const QCustomPlot &plot = pane.findChild<TrendPlot *>()->plot();
        QCOMPARE(plot.graphCount(), 2);
        QVERIFY(std::abs(plot.graph(0)->dataMainValue(150) / plot.graph(1)->dataMainValue(150) - 2) < 1e-4);

        QTest::keyClick(map, Qt::Key_Down);
        QCOMPARE(
            std::string(comparison->target().getName(comparison->alignment->pairs[workspace.selectedPair()].target)),
            "actv/layers.4.output");

        pane.findChild<QLineEdit *>(QStringLiteral("trendFilter"))->setText(QStringLiteral("LAYERS.4"));
        pane.findChild<QComboBox *>(QStringLiteral("trendColumns"))->setCurrentIndex(1);
        QTRY_VERIFY(!pane.isBusy());
        QCOMPARE(map->grid().rows.size(), 4);
        QCOMPARE(map->grid().columns.size(), 2);
        const QSignalSpy requests(&workspace, &Workspace::dumpPairRequested);
        QTest::keyClick(map, Qt::Key_Right);
        QTest::keyClick(map, Qt::Key_Return);
        QCOMPARE(requests.size(), 1);
        QCOMPARE(requests[0][1].toString().toStdString(), "actv/layers.4.output");

        workspace.setComparison(nullptr, nullptr, 0);
        QVERIFY(!map->isVisible());
    }
};

DRIFTSCOPE_TEST(TrendsPaneTest)
#include "TrendsPaneTest.moc"
