// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Session.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"
#include "tests/window/WindowDriver.h"
#include "views/Theme.h"
#include "views/details/ValueList.h"
#include "views/findings/FindingsPane.h"
#include "views/graph/GraphPane.h"
#include "views/graph/GraphView.h"
#include "views/inspector/MapPlots.h"
#include "views/plots/ErrorPlot.h"
#include "views/plots/SeriesMarks.h"
#include "views/tree/TreeCells.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QLabel>
#include <QSignalSpy>
#include <QTest>
#include <QTextBrowser>
#include <QTreeView>

#include <functional>
#include <set>

using namespace driftscope;
using namespace driftscope::test;

/// What the panes say about dumps like those of real models: deep, in mixed precision, with long names.
class LegibilityTest : public QObject
{
    Q_OBJECT

    using Model = std::function<void(DumpWriter &run, bool isTarget)>;

    static void openModel(const WindowDriver &driver, const Model &model, const DumpOptions &options = {})
    {
        for (const bool isTarget : {true, false}) {
            DumpWriter run(options);
            model(run, isTarget);
            run.write(driver.path(isTarget ? "target" : "bench").toStdString());
        }
        driver.openBoth();
        driver.trigger("view:tree");
    }

    template<typename Widget>
    static Widget &findWidget(const QWidget &parent)
    {
        auto *widget = parent.findChild<Widget *>();
        if (!widget)
            throw std::runtime_error("The widget is missing");
        return *widget;
    }

    static QStringList getColumnTexts(const QAbstractItemView &view, int column)
    {
        QStringList texts;
        for (int row = 0; row < view.model()->rowCount(); ++row)
            texts += view.model()->index(row, column).data().toString();
        return texts;
    }

    /// Four layers whose attention is fused on the target and eager on the bench.
    static void writeAttentionLayers(DumpWriter &run, bool isFused)
    {
        Item hidden = randomTensor({1, 2, 4, 16}, 1);
        for (unsigned layer = 0; layer < 4; ++layer) {
            const Item scores = randomTensor({1, 2, 4, 4}, 10 + layer);
            const Item result = randomTensor({1, 2, 4, 16}, 20 + layer);
            Item transposedKey = hidden;
            transposedKey.shape = Dimensions{1, 2, 16, 4};
            run.enter("layers." + std::to_string(layer), "Attention").in({hidden}).out({result});
            if (isFused) {
                run.api("Functional.scaled_dot_product_attention").in({hidden, hidden, hidden}).out({result});
            } else {
                run.api("Torch.matmul").in({hidden, transposedKey}).out({scores});
                run.api("Tensor.__truediv__").in({scores, 4}).out({scores});
                run.api("Functional.softmax").in({scores, -1}).out({scores});
                run.api("Torch.matmul").in({scores, hidden}).out({result});
            }
            run.leave();
            hidden = result;
        }
    }

private Q_SLOTS:
    void originLiesOutsideRoundingBand()
    {
        // In bfloat16 the tolerance exceeds the effect of this argument.
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool isTarget) {
            Item hidden = randomTensor({16, 16}, 1, DType::BFloat16);
            for (int index = 0; index < 600; ++index) {
                const double factor = index % 2 == 0 ? 0.5 : isTarget && index == 301 ? 2.2 : 2;
                const Item result = scaled(hidden, factor);
                run.api("Tensor.__mul__").in({hidden, factor}).out({result});
                hidden = result;
            }
        });
        const ErrorPlot &plot = findWidget<ErrorPlot>(driver.window());
        const NodeSeries &series = plot.marks().series();
        QVERIFY(series.highestDecade <= 0);
        QCOMPARE(series.findings.size(), 1U);
        driver.workspace().select({});
        QCustomPlot &canvas = findWidget<QCustomPlot>(plot);
        canvas.replot();
        const QImage image = canvas.grab().toImage();
        const QPoint origin = plot.marks().getPosition(series.findings[0].second).toPoint();
        const QColor background = canvas.palette().base().color();
        QCOMPARE(image.pixelColor(origin + QPoint(8, 6)).hsvSaturation(), background.hsvSaturation());
        QVERIFY(image.pixelColor(origin.x(), canvas.axisRect()->bottom() - 1) != background);
    }

    void smallPlotHasDistinctIndexLabels()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool) {
            run.api("Torch.tanh").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
            run.api("Torch.relu").in({randomTensor({4}, 2)}).out({randomTensor({4}, 3)});
        });
        QCustomPlot &canvas = findWidget<QCustomPlot>(findWidget<ErrorPlot>(driver.window()));
        canvas.replot();
        QCOMPARE(canvas.xAxis->tickVectorLabels().join(u' '), u"0 1");
    }

    void intendedDTypeDifferenceIsNotRed()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool isTarget) {
            Item hidden = randomTensor({16, 16}, 1, isTarget ? DType::BFloat16 : DType::Float32);
            for (int index = 0; index < 4; ++index) {
                const Item result = scaled(hidden, 0.5);
                run.api("Tensor.__mul__").in({hidden, 0.5}).out({result});
                hidden = result;
            }
        });
        QVERIFY2(driver.verdict().startsWith(u"Match"), qPrintable(driver.verdict()));
        const auto &pane = driver.find<QWidget>("detailPane");
        QVERIFY(driver.getText("detailPane").contains(u"bfloat16"));
        QVERIFY(!findWidget<ValueList>(pane).index(0, ValueList::TargetSection).data(Qt::ForegroundRole).isValid());
        for (const QTextBrowser *text : pane.findChildren<QTextBrowser *>())
            QVERIFY(!text->toHtml().contains(statusColor(Status::Origin, pane.palette()).name()));
    }

    void largeErrorOfOriginHasNoCheckMark()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({8, 8}, 1);
            const double factor = isTarget ? 5 : 1;
            run.api("Torch.custom_kernel").in({input}).out({scaled(input, 2 * factor), scaled(input, 3 * factor)});
        });
        const Evaluation &evaluation = *driver.workspace().comparison()->evaluation;
        QCOMPARE(std::ranges::count_if(
                     evaluation.rows,
                     [](const RowEvaluation &row) { return row.error > 0.7F && row.status >= Status::Inherited; }),
                 2);
    }

    void hyperparameterFindingSelectsItsArgument()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool isTarget) {
            const Item tensors = getList({randomTensor({8, 8}, 1)});
            run.api("Torch.tanh").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
            run.api("Torch._fused_adamw_")
                .in({tensors, tensors, tensors, tensors, getList({}), getList({tensor({}, {1})})})
                .out({nullptr})
                .keyword("lr", 0.01)
                .keyword("beta1", 0.9)
                .keyword("beta2", 0.999)
                .keyword("weight_decay", 0.01)
                .keyword("eps", isTarget ? 1e-6 : 1e-8)
                .at("/env/site-packages/torch/optim/adam.py", 9, "func(", "_fused_adam")
                .at("train.py", 5, "optimizer.step()");
        });
        QVERIFY2(driver.verdict().endsWith(u"AdamW eps: 1e-6, bench 1e-8."), qPrintable(driver.verdict()));
        const QTreeView &view = findWidget<QTreeView>(driver.find<QWidget>("detailPane"));
        QCOMPARE(view.currentIndex().data().toString(), u"eps");
        QCOMPARE(view.currentIndex().data(Qt::AccessibleDescriptionRole).toString(), u"origin");
    }

    void longValueNamesStayDistinct()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool) {
            const Item input = randomTensor({2, 4}, 1);
            run.enter("base_model.model.layers.0", "Layer")
                .in({input})
                .keyword("position_ids", input)
                .keyword("position_embeddings", getList({input, input}))
                .out({input});
            run.leave();
        });
        const QTreeView &view = findWidget<QTreeView>(driver.find<QWidget>("detailPane"));
        const int textWidth = view.columnWidth(ValueList::NameSection) - 32;
        std::set<QString> shownNames;
        for (const QString &name : getColumnTexts(view, ValueList::NameSection))
            shownNames.insert(view.fontMetrics().elidedText(name, Qt::ElideMiddle, textWidth));
        QCOMPARE(shownNames.size(), 5U);
        QVERIFY(shownNames.contains(QStringLiteral("position_ids")));
    }

    void gradientRowOmitsItsModulePath()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool) {
            const Item value = randomTensor({2, 2}, 1);
            const Call &layer = run.module("base_model.model.layers.0.fc", "Linear").in({value}).out({value});
            run.enterBackward(layer).in({value}).out({value});
            run.gradient(layer).parameter("weight", value);
            run.leave();
        });
        driver.trigger("expandAll");
        QCOMPARE(getColumnTexts(driver.find<QAbstractItemView>("tree"), TreeCells::Target).back(), u"gradients");
    }

    void breadcrumbNamesAndSelectsEnclosingLayer()
    {
        const WindowDriver driver;
        SmallNetwork{.faultyLayer = 1}.write(driver.path("target").toStdString());
        SmallNetwork{}.write(driver.path("bench").toStdString());
        driver.openBoth();
        driver.trigger("view:tree");
        auto &breadcrumb = driver.find<QLabel>("breadcrumb");
        QVERIFY(breadcrumb.isVisible());
        QVERIFY2(breadcrumb.text().contains(u">layers.1</a>") && breadcrumb.text().endsWith(u"matmul"),
                 qPrintable(breadcrumb.text()));
        QTest::mouseClick(&breadcrumb, Qt::LeftButton, {}, {20, breadcrumb.height() / 2});
        driver.settle();
        QCOMPARE(driver.selectedNode(), u"Module.layers.1.Layer.forward.0");
        driver.trigger("view:graph");
        QVERIFY(!breadcrumb.isVisible());
    }

    void matchingFusedLayersCollapse()
    {
        const WindowDriver driver;
        openModel(driver, writeAttentionLayers);
        QVERIFY2(driver.verdict().startsWith(u"Match"), qPrintable(driver.verdict()));
        const auto &tree = driver.find<QAbstractItemView>("tree");
        driver.trigger("collapseAll");
        QCOMPARE(getColumnTexts(tree, TreeCells::Result).filter(QStringLiteral("inside")), QStringList());
        driver.trigger("expandAll");
        const qsizetype row = getColumnTexts(tree, TreeCells::Bench).indexOf(u"softmax");
        QCOMPARE(getColumnTexts(tree, TreeCells::Target).value(row), u"—");
        QCOMPARE(getColumnTexts(tree, TreeCells::Result).value(row), u"in fused call");

        driver.trigger("view:graph");
        const GraphScene &scene = *findWidget<GraphPane>(driver.window()).view().scene();
        QVERIFY(std::ranges::any_of(scene.boxes, [](const SceneBox &box) { return box.key.kind == BoxKind::Fold; }));
    }

    void sideBySideShowsWholeModule()
    {
        const WindowDriver driver;
        openModel(driver, writeAttentionLayers);
        driver.select("Functional.scaled_dot_product_attention.1.forward");
        driver.trigger("view:graph");
        const GraphPane &pane = findWidget<GraphPane>(driver.window());
        pane.view().zoomBy(1.25);
        driver.trigger("graphSideBySide");
        for (const GraphView *view : {&pane.view(), &pane.benchView()}) {
            const std::vector<SceneBox> &boxes = view->scene()->boxes;
            const QRectF module = boxes[boxes[view->current()].parent].rect;
            QVERIFY(view->visiblePart().left() <= module.left() && view->visiblePart().right() >= module.right());
        }
    }

    void matchSelectsNodeWithData()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool) {
            run.api("Torch.arange").withoutRecord();
            run.api("Torch.tanh").in({randomTensor({4}, 1)}).out({randomTensor({4}, 2)});
        });
        QCOMPARE(driver.selectedNode(), u"Torch.tanh.0.forward");
        QVERIFY(!driver.getText("findingCard").contains(driver.workspace().runResult()->headline.toQString()));
    }

    void tieLinksToItsSelection()
    {
        const WindowDriver driver;
        openModel(driver,
                  [](DumpWriter &run, bool isTarget) {
                      const Item scores = tensor({2, 3}, {0.9, 0.1, 0.2, 0.5, 0.5, 0.1});
                      run.api("Torch.custom_router").in({randomTensor({2, 3}, 1)}).out({scores});
                      run.api("Torch.topk")
                          .in({scores, 1})
                          .out({tensor({2, 1}, {0.9, 0.5}), tensor({2, 1}, {0, isTarget ? 1.0 : 0.0}, DType::Int64)});
                      run.api("Torch.custom_head").in({scores}).out({randomTensor({2, 3}, 2)});
                  },
                  {.task = "tensor"});
        QVERIFY2(driver.verdict().contains(u"tie"), qPrintable(driver.verdict()));
        QCOMPARE(driver.selectedNode(), u"Torch.topk.0.forward");
        driver.select("Torch.custom_router.0.forward");
        auto &card = driver.find<QTextBrowser>("findingCard");
        QTextCursor link = card.document()->find(QStringLiteral("Torch.topk"));
        QVERIFY(!link.isNull());
        QTest::mouseClick(card.viewport(), Qt::LeftButton, {}, card.cursorRect(link).center());
        QCOMPARE(driver.selectedNode(), u"Torch.topk.0.forward");
    }

    void tableShowsFiniteErrorOfScalars()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({4}, 1);
            const double factor = isTarget ? 0.9998 : 0.99998;
            run.api("Tensor.__mul__").in({input, factor}).out({scaled(input, factor)});
        });
        driver.trigger("view:table");
        QCOMPARE(getColumnTexts(driver.find<QAbstractItemView>("table"), 2).value(1), u"0.00018");
    }

    void sourcePaneFoldsWrapperFrames()
    {
        const WindowDriver driver;
        openModel(driver, [](DumpWriter &run, bool) {
            run.api("Torch.tanh")
                .in({randomTensor({4}, 1)})
                .out({randomTensor({4}, 2)})
                .at("/env/site-packages/peft/tuners/lora/layer.py", 3, "result = lora_B(x)")
                .at("/src/model.py", 7, "y = self.fc(x)")
                .at("/env/site-packages/accelerate/hooks.py", 5, "return old_forward(x)");
        });
        QCOMPARE(getColumnTexts(findWidget<QTreeView>(driver.find<QWidget>("sourcePane")), 0),
                 (QStringList{QStringLiteral("y = self.fc(x)"), QStringLiteral("1 framework frame")}));
    }

    void listsEveryFindingAndProblem()
    {
        constexpr int count = 20'000;
        const WindowDriver driver;
        SmallNetwork{.faultyLayer = 1}.write(driver.path("target").toStdString());
        SmallNetwork{}.write(driver.path("bench").toStdString());
        auto &findings = driver.find<QAbstractItemView>("findings");
        auto &problems = driver.find<QAbstractItemView>("problems");
        {
            const QAbstractItemModelTester findingsTester(findings.model());
            const QAbstractItemModelTester problemsTester(problems.model());
            driver.openBoth();
        }
        ComparisonReport report = *driver.workspace().runResult();
        report.findings.resize(count, ReportFinding(report.findings.front()));
        report.findings.back().finding.summary = TranslatableMessage::verbatim("The last finding.");
        report.diagnostics.assign(count, {Severity::Warning, "dump.json", TranslatableMessage::verbatim("A problem.")});
        driver.workspace().setRunResult(std::make_shared<const ComparisonReport>(std::move(report)));
        driver.trigger("view:problems");
        QCOMPARE(findings.model()->rowCount(), count);
        QCOMPARE(problems.model()->rowCount(), count);
        driver.find<FindingsPane>("findingsPane").activateNeighbour(-1);
        QVERIFY(driver.getText("findingCard").startsWith(u"The last finding."));
    }

    void heatMapZoomsToSingleElements()
    {
        const WindowDriver driver;
        openModel(driver,
                  [](DumpWriter &run, bool isTarget) {
                      std::vector<double> values(std::size_t{4} * 2048, 1);
                      values[2 * 2048 + 1024] = isTarget ? 900 : 1;
                      run.api("Torch.custom_kernel").in({randomTensor({4}, 1)}).out({tensor({4, 2048}, values)});
                  },
                  {.task = "tensor"});
        driver.trigger("view:tensor");
        TensorHeatMap &map = findWidget<TensorHeatMap>(driver.window());
        QCustomPlot &canvas = findWidget<QCustomPlot>(map);
        for (int step = 0; step < 8; ++step)
            driver.trigger("heatMapZoomIn");
        QCOMPARE(map.region().columns.length, 8);
        const auto getPixel = [&](double row, double column) {
            return QPointF(canvas.xAxis->coordToPixel(column), canvas.yAxis->coordToPixel(row)).toPoint();
        };
        const std::int64_t first = map.region().columns.first;
        const QSignalSpy chosen(&map, &ElementPlot::elementChosen);
        QTest::mousePress(&canvas, Qt::LeftButton, {}, getPixel(1, static_cast<double>(first + 4)));
        QTest::mouseMove(&canvas, getPixel(1, static_cast<double>(first + 2)));
        QTest::mouseRelease(&canvas, Qt::LeftButton, {}, getPixel(1, static_cast<double>(first + 2)));
        driver.settle();
        QCOMPARE(map.region().columns.first, first + 2);
        QCOMPARE(chosen.size(), 0);
        // At full size this element shares a cell with its wrong neighbour, which a click would choose.
        QTest::mouseClick(&canvas, Qt::LeftButton, {}, getPixel(2, static_cast<double>(first + 5)));
        QCOMPARE(chosen.at(0).at(0).toLongLong(), 2 * 2048 + first + 5);
        driver.trigger("heatMapZoomToFit");
        QCOMPARE(map.region().columns.length, 2048);
    }
};

DRIFTSCOPE_TEST(LegibilityTest)
#include "LegibilityTest.moc"
