// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/plots/ErrorPlot.h"

#include "tests/graph/ResidualNetwork.h"
#include "tests/support/TestRegistry.h"
#include "views/Workspace.h"
#include "views/plots/SeriesMarks.h"

using namespace driftscope;
using namespace driftscope::test;

class ErrorPlotTest : public QObject
{
    Q_OBJECT

    static bool show(ErrorPlot &plot)
    {
        plot.resize(1000, 130);
        plot.show();
        const bool hasPoints = QTest::qWaitFor([&] { return !plot.marks().series().points.empty(); }, 60'000);
        plot.findChild<QCustomPlot *>()->replot();
        return hasPoints;
    }

private Q_SLOTS:
    void errorRisesAtTheFindingAndAClickSelectsIt()
    {
        Workspace workspace;
        ErrorPlot plot(workspace);
        workspace.setComparison(compareNetworks({.faultyLayer = 5}, ResidualNetwork()), nullptr);
        QVERIFY(show(plot));
        const NodeSeries &series = plot.marks().series();
        const std::size_t culprit = series.findings.at(0).second;
        QVERIFY(series.points[culprit].pair == pairNamed(*workspace.comparison(), "Torch.mul.5.forward"));
        QCOMPARE(series.points[culprit].level, std::log10(series.points[culprit].value));
        QVERIFY(series.points[culprit].referenceLevel < series.points[culprit].level);
        QVERIFY(plot.marks().getPosition(culprit).y() < plot.marks().getPosition(culprit - 1).y() - 40);

        for (const std::size_t index : {culprit, std::size_t{3}}) {
            QTest::mouseClick(plot.findChild<QCustomPlot *>(), Qt::LeftButton, {},
                              plot.marks().getPosition(index).toPoint());
            QVERIFY(workspace.selectedPair() == series.points[index].pair);
        }
    }

    void anotherMetricCanBeChosen()
    {
        Workspace workspace;
        ErrorPlot plot(workspace);
        workspace.setComparison(compareNetworks({.faultyLayer = 0}, ResidualNetwork()), nullptr);
        QVERIFY(show(plot));
        auto *choice = plot.findChild<QComboBox *>();
        choice->setCurrentIndex(choice->findText(QStringLiteral("NormRelativeErr")));
        QTRY_COMPARE(plot.marks().series().kind, PlotQuantity::Kind::Metric);
        QCOMPARE(plot.marks().series().points.back().value, 0.5F);
    }

    void aSingleRunPlotsItsNorms()
    {
        Workspace workspace;
        ErrorPlot plot(workspace);
        workspace.setComparison(compareNetworks({}, std::nullopt), nullptr);
        QVERIFY(show(plot));
        const NodeSeries &series = plot.marks().series();
        QCOMPARE(series.kind, PlotQuantity::Kind::Norm);
        QCOMPARE(series.points.front().value, 4 * 1.026F);
        QVERIFY(series.hasBackward && !series.hasReference);
        workspace.setComparison(nullptr, nullptr);
        QVERIFY(plot.marks().series().points.empty());
    }
};

DRIFTSCOPE_TEST(ErrorPlotTest)
#include "ErrorPlotTest.moc"
