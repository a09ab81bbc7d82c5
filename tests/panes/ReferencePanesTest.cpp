// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/panes/PaneFixture.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/TestRegistry.h"
#include "views/details/DetailPane.h"
#include "views/inspector/TensorInspector.h"

#include <QCheckBox>
#include <QLabel>
#include <QTextBrowser>
#include <QTreeWidget>
#include <algorithm>

using namespace driftscope;
using namespace driftscope::test;

class ReferencePanesTest : public QObject
{
    Q_OBJECT

    /// Selects a product whose last 12 elements are zero on the target.
    static void openFaultyProduct(Workspace &workspace, const QTemporaryDir &directory, bool hasBench)
    {
        const auto writeRun = [&](const std::string &name, int zeroCount) {
            const Item input = randomTensor({16, 32}, 1, DType::BFloat16);
            const Item weight = randomTensor({24, 32}, 2, DType::BFloat16);
            std::vector<double> elements = linear(input, weight).values.value();
            std::fill(elements.end() - zeroCount, elements.end(), 0);
            DumpWriter run({.task = "tensor"});
            run.api("Functional.linear")
                .in({input, weight, nullptr})
                .out({tensor({16, 24}, elements, DType::BFloat16)});
            return run.write(directory.path().toStdString() + name);
        };
        const ComparisonPipeline pipeline(
            {.target = writeRun("/target", 12), .bench = hasBench ? writeRun("/bench", 0) : std::string()});
        workspace.setComparison(pipeline.compare(0), pipeline.tensors());
        workspace.select(AlignedNodeId(0));
    }

    static QString waitForSummary(TensorInspector &inspector)
    {
        inspector.resize(800, 500);
        inspector.show();
        const bool isIdle = QTest::qWaitFor([&] { return !inspector.isBusy(); }, 60'000);
        QTest::qWait(10);
        return isIdle ? partNamed<QLabel>(inspector, "Summary of the tensor").text() : QString();
    }

private Q_SLOTS:
    void showsASingleRunAgainstItsReference()
    {
        const QTemporaryDir directory;
        Workspace workspace;
        TensorInspector inspector(workspace);
        openFaultyProduct(workspace, directory, false);
        QVERIFY(waitForSummary(inspector).contains(u"its last 12 elements are zero"));
        const auto &worst = partNamed<QTreeWidget>(inspector, "Worst elements");
        QCOMPARE(worst.headerItem()->text(2), u"Reference");
        QVERIFY(worst.topLevelItem(0)->text(0).startsWith(u"[15, "));
        QCOMPARE(worst.topLevelItem(0)->text(1), u"0");
    }

    void switchesBetweenBenchAndReference()
    {
        const QTemporaryDir directory;
        Workspace workspace;
        TensorInspector inspector(workspace);
        openFaultyProduct(workspace, directory, true);
        QVERIFY(waitForSummary(inspector).contains(u"12 of 384 elements differ"));
        partNamed<QCheckBox>(inspector, "Against reference").click();
        QVERIFY(waitForSummary(inspector).contains(u"The local error is"));
        partNamed<QCheckBox>(inspector, "Against reference").click();
        QVERIFY(waitForSummary(inspector).contains(u"12 of 384 elements differ"));
    }

    void detailsShowLocalAndInheritedErrors()
    {
        const QTemporaryDir directory;
        Workspace workspace;
        const DetailPane pane(workspace);
        openFaultyProduct(workspace, directory, true);
        const QString text = partNamed<QTextBrowser>(pane, "About the node").toPlainText();
        QVERIFY(text.contains(u"Target: local error 0.08"));
        QVERIFY(text.contains(u"Bench: local error 0.001"));
        QVERIFY(text.contains(u"Inherited from the inputs: 0."));
    }
};

DRIFTSCOPE_TEST(ReferencePanesTest)
#include "ReferencePanesTest.moc"
