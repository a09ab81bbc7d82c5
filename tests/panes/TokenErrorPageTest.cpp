// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TokenErrorPage.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/panes/PaneFixture.h"
#include "tests/support/BatchedModel.h"
#include "tests/support/TestRegistry.h"
#include "views/inspector/TensorInspector.h"
#include "views/inspector/TokenHeatMap.h"

#include <QComboBox>
#include <QLabel>
#include <QTabBar>

using namespace driftscope;
using namespace driftscope::test;

class TokenErrorPageTest : public QObject
{
    Q_OBJECT

    static void waitUntilIdle(TensorInspector &inspector)
    {
        QVERIFY(QTest::qWaitFor([&] { return !inspector.isBusy(); }, 60'000));
    }

    static void showTokenPage(TensorInspector &inspector)
    {
        inspector.resize(800, 500);
        inspector.show();
        partNamed<QTabBar>(inspector, "Pages of the inspector").setCurrentIndex(2);
        waitUntilIdle(inspector);
    }

private Q_SLOTS:
    void showsWhereErrorStartsAndSelectsTheLayer()
    {
        const QTemporaryDir directory;
        const std::string path = directory.path().toStdString();
        const std::vector<BatchedPass> passes = splitColumns(makePaddedPass({6, 4}, true), {4, 2});
        ComparisonOptions options;
        options.target
            = recordBatchedRun({.passes = passes, .faultyPass = 1, .masksCachedKeys = true}).write(path + "/target");
        options.bench = recordBatchedRun({.passes = passes}).write(path + "/bench");
        const ComparisonPipeline pipeline(options);
        driftscope::Workspace workspace;
        workspace.setComparison(pipeline.compare(0), pipeline.tensors());
        workspace.select(workspace.comparison()->evaluation->findings.at(0).pair);
        TensorInspector inspector(workspace);
        showTokenPage(inspector);

        auto &heatMap = partNamed<TokenHeatMap>(inspector, "Error by token and layer");
        const TokenErrorGrid &grid = heatMap.grid();
        QCOMPARE(
            grid.map.layers,
            (std::vector<std::string>{"model.tokens", "model.positions", "model.layers.0", "model.layers.1", "head"}));
        QCOMPARE(grid.columnCount, 10U); // Without the two padded positions.
        for (std::size_t column = 0; column < grid.columnCount; ++column) {
            QCOMPARE(grid.getCell(2, column).error, 0.0F);
            QCOMPARE(grid.getCell(3, column).error > 0.01F, column == 4 || column == 5 || column >= 8);
        }
        QCOMPARE(heatMap.findSelectedLayer(), 3U);
        const QImage image = heatMap.grab().toImage();
        const auto getPoint = [&](std::size_t layer, std::size_t column) {
            return heatMap.getCellRect(layer, column).center().toPoint();
        };
        QCOMPARE_NE(image.pixel(getPoint(3, 4)), image.pixel(getPoint(3, 3)));

        const auto getSelectedName = [&] {
            const Comparison &comparison = *workspace.comparison();
            return comparison.target().getName(comparison.alignment->pairs[workspace.selectedPair()].target);
        };
        QTest::mouseClick(&heatMap, Qt::LeftButton, {}, getPoint(2, 3));
        QCOMPARE(getSelectedName(), "Module.model.layers.0.Block.forward.0");
        QTest::keyClick(&heatMap, Qt::Key_Right);
        QTest::keyClick(&heatMap, Qt::Key_Down);
        QCOMPARE(getSelectedName(), "Module.model.layers.1.Block.forward.1");

        partNamed<QComboBox>(inspector, "Layers in the token map").setCurrentIndex(1);
        waitUntilIdle(inspector);
        QCOMPARE(heatMap.grid().map.layers.size(), 6U);
        workspace.setComparison(nullptr, nullptr);
        QVERIFY(heatMap.grid().map.layers.empty());
    }

    void keepsTheWorstTokenOfEachColumn()
    {
        TokenErrorMap map{{"layer"}, std::vector<AlignedToken>(5000), std::vector<TokenErrorCell>(5000)};
        map.cells[4320].error = 0.1F;
        map.cells[4321].error = 0.5F;
        const TokenErrorGrid grid = makeTokenErrorGrid(map, {});
        QCOMPARE(grid.columnCount, 1000U);
        QCOMPARE(grid.getWorstToken(0, 864), 4321U);
    }

    void explainsADumpWithoutTokens()
    {
        PaneFixture runs;
        runs.workspace.select(runs.getPair("Torch.mul"));
        TensorInspector inspector(runs.workspace);
        showTokenPage(inspector);
        QVERIFY(partNamed<QLabel>(inspector, "Caption of the token map").text().contains(u"needs the token ids"));
    }
};

DRIFTSCOPE_TEST(TokenErrorPageTest)
#include "TokenErrorPageTest.moc"
