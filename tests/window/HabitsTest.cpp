// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"
#include "app/window/OpenDialog.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/Files.h"
#include "tests/support/ShiftedCalls.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"

#include <QAction>
#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QTest>
#include <QToolButton>

using namespace driftscope;
using namespace driftscope::test;

namespace {

void writeSides(const WindowDriver &driver, const SmallNetwork &target, const SmallNetwork &bench = {})
{
    target.write(driver.path("target").toStdString());
    bench.write(driver.path("bench").toStdString());
}

void pick(const WindowDriver &driver, const char *picker, Qt::Key key)
{
    QTest::keyClick(&driver.find<QComboBox>(picker), key);
    driver.settle();
}

/// Two layers, whose activation the bench calls later, and by a name that no rule knows.
void writeRenamedActivation(const WindowDriver &driver)
{
    for (const bool isTarget : {true, false}) {
        DumpWriter run({.task = "tensor"});
        for (unsigned layer = 0; layer < 2; ++layer) {
            run.enter("layers." + std::to_string(layer), "Layer").in({randomTensor({8}, layer)});
            for (const char *name :
                 isTarget ? std::array{"Torch.relu", "Torch.exp"} : std::array{"Torch.exp", "Custom.bend"})
                run.api(name).in({randomTensor({8}, layer)}).out({randomTensor({8}, 9 + layer)});
            run.leave();
        }
        run.write(driver.path(isTarget ? "target" : "bench").toStdString());
    }
}

std::ptrdiff_t manualPairCount(const WindowDriver &driver)
{
    return std::ranges::count_if(driver.workspace().comparison()->alignment->pairs, [&](const AlignedNode &pair) {
        return pair.isPaired() && driver.workspace().comparison()->bench().getName(pair.bench).starts_with("Custom.");
    });
}

} // namespace

/// Opening, moving about, and changing what is compared.
class HabitsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void dialogOpensWithItsSettingsAndRemembersThem()
    {
        const WindowDriver driver;
        writeSides(driver, {.layersName = "blocks"});
        writeFile(driver.path("cells.yaml").toStdString(), "blocks.0.Layer: layers.0.Layer\n");
        driver.trigger("open");
        driver.find<QLineEdit>("target").setText(driver.path("target"));
        driver.find<QLineEdit>("bench").setText(driver.path("bench"));
        driver.find<QLineEdit>("cell_mapping").setText(driver.path("cells.yaml"));
        driver.window().findChild<OpenDialog *>()->accept();
        driver.settle();
        QVERIFY2(driver.verdict().startsWith(u"Match"), qPrintable(driver.verdict()));
        QVERIFY(std::ranges::count(driver.workspace().comparison()->alignment->pairs, PairReason::Mapping,
                                   &AlignedNode::reason)
                > 0);
        QVERIFY(loadRecentSessions() == QList{driver.session().setup()});
    }

    void directoriesDroppedInTurnAreTargetAndBench()
    {
        const WindowDriver driver;
        writeSides(driver, {.faultyLayer = 1});
        for (const char *side : {"target", "bench"}) {
            QMimeData data;
            data.setUrls({QUrl::fromLocalFile(driver.path(side))});
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QCoreApplication::sendEvent(&driver.window(), &enter);
            QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QCoreApplication::sendEvent(&driver.window(), &drop);
            driver.settle();
            QVERIFY(driver.workspace().comparison());
        }
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.1.forward");
    }

    void failuresNameTheirCause()
    {
        const WindowDriver driver;
        driver.session().open({driver.path("<b>missing</b>")});
        driver.settle();
        QVERIFY(driver.find<QWidget>("notice").isVisible());
        QVERIFY(driver.getText("notice").contains(u"<b>missing</b>"));
        QVERIFY(driver.find<QWidget>("openDemo").isVisible());

        writeSides(driver, {});
        const std::string file = driver.path("target/dump.json").toStdString();
        writeFile(file, readFile(file).substr(0, readFile(file).size() * 2 / 3));
        driver.openBoth();
        QVERIFY(!driver.find<QWidget>("notice").isVisible());
        QVERIFY(!driver.verdict().startsWith(u"Match"));
        QVERIFY(driver.getText("problems").startsWith(u"Error"));
    }

    void cancellingGivesNoVerdict()
    {
        const WindowDriver driver;
        writeSides(driver, {});
        driver.session().open({driver.path("target"), driver.path("bench")});
        driver.find<QToolButton>("cancel").click();
        driver.settle();
        QVERIFY(!driver.workspace().runResult());
        driver.trigger("reload");
        QVERIFY(driver.verdict().startsWith(u"Match"));
    }

    void reloadShowsResolvedFindings()
    {
        const WindowDriver driver;
        writeSides(driver, {.faultyLayer = 1});
        driver.openBoth();
        writeSides(driver, {});
        driver.trigger("reload");
        QVERIFY(driver.verdict().startsWith(u"Match"));
        QCOMPARE(driver.lines("findings").size(), 1);
        QVERIFY(driver.lines("findings").front().startsWith(u"Resolved"));
    }

    void suppressionsAreStoredInAFile()
    {
        const WindowDriver driver;
        writeSides(driver, {.faultyLayer = 1});
        driver.openBoth();
        driver.trigger("benign");
        QVERIFY2(driver.verdict().startsWith(u"Match"), qPrintable(driver.verdict()));
        driver.saveAs("keepBenign", driver.path("benign.yaml"));
        driver.openBoth({{QStringLiteral("benign"), driver.path("benign.yaml")}});
        QVERIFY(driver.lines("findings").front().startsWith(u"Suppressed"));
        driver.trigger("benign");
        driver.trigger("reload");
        QVERIFY(driver.verdict().startsWith(u"Diverged"));
    }

    void pairsManuallyWithUndo()
    {
        const WindowDriver driver;
        writeRenamedActivation(driver);
        driver.openBoth();
        driver.trigger("expandAll");
        QCOMPARE(manualPairCount(driver), 0);
        driver.click("tree", int(driver.lines("tree").indexOf(u"Torch.relu.0.forward")));
        driver.click("tree", int(driver.lines("tree").indexOf(u"Custom.bend.0.forward")), Qt::ControlModifier);
        driver.trigger("pair");
        QCOMPARE(manualPairCount(driver), 1);
        const Comparison &paired = *driver.workspace().comparison();
        QVERIFY(paired.measurements->measured(paired.alignment->pairs[driver.workspace().selectedPair()].rows[1]));
        QVERIFY(driver.lines("tree").contains(u"Torch.relu.1.forward"));
        driver.trigger("undo");
        QCOMPARE(manualPairCount(driver), 0);
        driver.trigger("redo");
        driver.trigger("unpair");
        QCOMPARE(manualPairCount(driver), 0);

        driver.trigger("pairRepeatedLayers");
        for (const char *node : {"Custom.bend.0.forward", "Torch.relu.0.forward"}) {
            driver.select(node);
            driver.trigger("pair");
        }
        QCOMPARE(manualPairCount(driver), 2);
        driver.saveAs("savePairs", driver.path("pairs.yaml"));
        driver.openBoth({{QStringLiteral("pairs"), driver.path("pairs.yaml")}});
        QCOMPARE(manualPairCount(driver), 2);
    }

    void opensTheRankOfTheFirstFindingAndMovesOn()
    {
        const WindowDriver driver;
        const SmallNetwork healthy;
        healthy.writeRun(driver.path("target").toStdString(), {0, 1}, {0, 1});
        healthy.writeRun(driver.path("bench").toStdString(), {0, 1}, {0, 1});
        SmallNetwork{.faultyLayer = 2}.writeRun(driver.path("target").toStdString(), {1}, {1});
        driver.openBoth();
        const auto place = [&] {
            return driver.find<QComboBox>("stepPicker").currentText()
                + driver.find<QComboBox>("rankPicker").currentText();
        };
        QCOMPARE(place(), u"Step 1Rank 1");
        pick(driver, "stepPicker", Qt::Key_Up);
        QCOMPARE(place(), u"Step 0Rank 1");
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.2.forward");
        driver.trigger("back");
        QCOMPARE(place(), u"Step 1Rank 1");
        driver.trigger("forward");
        QCOMPARE(place(), u"Step 0Rank 1");

        driver.saveAs("save", driver.path("run.drift"));
        QVERIFY(QDir(driver.path("target")).removeRecursively());
        driver.session().open({driver.path("run.drift")});
        driver.settle();
        QCOMPARE(place(), u"Step 1Rank 1");
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.2.forward");
    }

    void collectiveLeadsToItsPeer()
    {
        const WindowDriver driver;
        DumpWriter run;
        run.api("Distributed.all_reduce")
            .in({randomTensor({8}, 1)})
            .keyword("group", processGroup({0, 1}))
            .out({randomTensor({8}, 2)});
        for (const char *directory : {"target/rank0", "target/rank1", "bench/rank0", "bench/rank1"})
            run.write(driver.path(directory).toStdString());
        driver.openBoth();
        driver.select("Distributed.all_reduce.0.forward");
        Q_EMIT driver.workspace().nodeMenuRequested({});
        driver.find<QMenu>("peers").actions().constFirst()->trigger();
        driver.find<QMenu>("nodeMenu").close();
        driver.settle();
        QCOMPARE(driver.find<QComboBox>("rankPicker").currentText(), u"Rank 1");
        QCOMPARE(driver.selectedNode(), u"Distributed.all_reduce.0.forward");
    }

    void rulesSurviveAReloadAndASwap()
    {
        const WindowDriver driver;
        writeSides(driver, {.faultyLayer = 1});
        driver.openBoth();
        pick(driver, "rulesPicker", Qt::Key_Down);
        driver.trigger("reload");
        driver.trigger("swap");
        QCOMPARE(driver.workspace().runResult()->rules, RuleSetKind::Exact);
        QVERIFY(driver.workspace().comparison()->target().sources.front().file.ends_with("bench/dump.json"));
    }

    void changingTheLanguageKeepsTheComparison()
    {
        const WindowDriver driver;
        writeSides(driver, {.faultyLayer = 1});
        driver.openBoth();
        driver.trigger("view:table");
        const QPointer<MainWindow> before = &driver.window();
        driver.trigger("language:en");
        QVERIFY(!before);
        QCOMPARE(driver.window().page().currentView(), u"table");
        QCOMPARE(driver.selectedNode(), u"Torch.matmul.1.forward");
        QVERIFY(driver.verdict().startsWith(u"Diverged"));
        driver.trigger("listShortcuts");
        QVERIFY(driver.getText("shortcuts").contains(u"Next Finding\nF8"));
    }

    void asksForABenchConfigWhereCallNumbersDiffer()
    {
        const WindowDriver driver;
        makeRunWithShiftedCalls(true).write(driver.path("target").toStdString());
        makeRunWithShiftedCalls(false).write(driver.path("bench").toStdString());
        driver.openBoth();
        driver.saveAs("config", driver.path("config.json"));
        driver.acceptFileDialog(driver.path("config_bench.json"));
        const std::string target = readFile(driver.path("config.json").toStdString());
        const std::string bench = readFile(driver.path("config_bench.json").toStdString());
        QVERIFY(target.contains("Torch.tanh.3.forward") && !target.contains("Torch.tanh.1.forward"));
        QVERIFY(bench.contains("Torch.tanh.1.forward") && !bench.contains("Torch.tanh.3.forward"));
    }
};

DRIFTSCOPE_TEST(HabitsTest)
#include "HabitsTest.moc"
