// SPDX-License-Identifier: GPL-3.0-or-later
#include "app/pipeline/ComparisonPipeline.h"
#include "tests/graph/ShownGraph.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "views/graph/BoxContent.h"
#include "views/graph/Minimap.h"
#include "views/plots/PlotStyle.h"

#include <QTemporaryDir>
#include <QTextDocument>
#include <QXmlStreamReader>

using namespace driftscope;
using namespace driftscope::test;

class GraphPaneTest : public QObject
{
    Q_OBJECT

    static constexpr const char *layer6 = "Module.model.layers.6.Layer.forward.0";

    static QString exported(ShownGraph &graph, const QString &path)
    {
        graph.pane.exportTo(path);
        return QTest::qWaitFor([&] { return graph.message().contains(path); }, 60'000) ? graph.message() : QString();
    }

    ComparisonPtr m_faulty;

private Q_SLOTS:
    void initTestCase() { m_faulty = compareNetworks({.faultyLayer = 5}, ResidualNetwork()); }

    void theSelectionIsOpenedAndScrolledIntoView()
    {
        ShownGraph graph(m_faulty);
        QVERIFY(!graph.shows("Torch.add.7.forward"));
        graph.select("Torch.add.7.forward");
        QCOMPARE(graph.pane.controller().currentBox(), &graph.box("Torch.add.7.forward"));
        QVERIFY(graph.pane.view().visiblePart().contains(graph.box("Torch.add.7.forward").rect));
        graph.pane.resize(500, 220);
        QTRY_VERIFY(graph.pane.view().height() < 220);
        QVERIFY(graph.pane.view().visiblePart().contains(graph.box("Torch.add.7.forward").rect));
    }

    void theMiddleLevelsOfADeepHierarchyAreOmitted()
    {
        constexpr int depth = 500;
        DumpWriter dump;
        for (int level = 0; level < depth; ++level)
            dump.enter("level" + std::to_string(level), "Level");
        dump.api("Torch.tanh").out({randomTensor({2}, 1)});
        for (int level = 0; level < depth; ++level)
            dump.leave();
        const QTemporaryDir directory;
        ShownGraph graph(ComparisonPipeline({.target = dump.write(directory.path().toStdString())}).compare(0));
        QVERIFY(graph.scene().boxes.size() < 40);
        graph.select("Torch.tanh.0.forward");
        QCOMPARE(graph.pane.controller().currentBox(), &graph.box("Torch.tanh.0.forward"));
        QVERIFY(graph.shows("Module.level31.Level.forward.0"));
        QVERIFY(!graph.shows("Module.level250.Level.forward.0"));
        QCOMPARE(graph.box("Module.level468.Level.forward.0").note, u"436 outer levels omitted");
        graph.select("Module.level250.Level.forward.0");
        QVERIFY(graph.shows("Module.level250.Level.forward.0"));
        QVERIFY(graph.scene().boxes.size() < 70);
    }

    void theKeyboardWalksOpensAndCloses()
    {
        ShownGraph graph(m_faulty);
        graph.select("Module.model.layers.5.Layer.forward.0");
        graph.press(Qt::Key_Down);
        QCOMPARE(graph.selectedName(), layer6);
        graph.press(Qt::Key_Right);
        QVERIFY(graph.box(layer6).isOpen);
        graph.press(Qt::Key_Right);
        QCOMPARE(graph.selectedName(), "Module.model.layers.6.gate.Gate.forward.0");
        QVERIFY(graph.pane.view().accessibleDescription().contains(u"layers.6.gate"));
        graph.press(Qt::Key_Left);
        graph.press(Qt::Key_Return);
        QCOMPARE(graph.selectedName(), layer6);
        QVERIFY(!graph.box(layer6).isOpen);

        graph.press(Qt::Key_B);
        QCOMPARE(graph.selectedName(), "Module.model.layers.6.Layer.backward.0");
        QVERIFY(graph.shows(graph.selectedName()) && !graph.shows(layer6));
        graph.press(Qt::Key_B);
        QCOMPARE(graph.selectedName(), layer6);
    }

    void aModuleOpensInPlaceUnderThePointer()
    {
        ShownGraph graph(m_faulty);
        graph.select(layer6);
        GraphView &view = graph.pane.view();
        const auto top
            = [&] { return view.toScreen({graph.box(layer6).rect.center().x(), graph.box(layer6).rect.top()}); };
        view.setCamera({graph.box(layer6).rect.center() + QPointF(0, 200), 1});
        const QPointF before = top();
        QTest::mouseClick(&view, Qt::LeftButton, {},
                          view.toScreen(getToggleArea(graph.box(layer6), graph.scene().metrics).center()).toPoint());
        graph.settle();
        QVERIFY(graph.box(layer6).isOpen);
        QVERIFY((top() - before).manhattanLength() <= 2);
        QTest::mouseClick(&view, Qt::LeftButton, {},
                          view.toScreen(graph.box("Torch.mul.6.forward").rect.center()).toPoint());
        QCOMPARE(graph.selectedName(), "Torch.mul.6.forward");
    }

    void theMinimapPansAndFitShowsAll()
    {
        const ShownGraph graph(m_faulty);
        graph.trigger("graphExpandAll");
        auto *minimap = graph.pane.view().findChild<Minimap *>();
        QVERIFY(minimap->isVisible());
        QTest::mouseClick(minimap, Qt::LeftButton, {}, {minimap->width() / 2, minimap->height() - 9});
        QVERIFY(graph.pane.view().visiblePart().intersects(graph.box("Torch.add.7.forward").rect));
        graph.press(Qt::Key_F);
        QVERIFY(graph.pane.view().visiblePart().contains(graph.scene().bounds()));
        QVERIFY(!minimap->isVisible());
    }

    void theSidesMoveTogether()
    {
        ShownGraph graph(m_faulty);
        graph.select(layer6);
        graph.press(Qt::Key_S);
        GraphView &bench = graph.pane.benchView();
        QVERIFY(bench.isVisible());
        QTest::keyClick(&bench, Qt::Key_Right);
        graph.settle();
        QTest::keyClick(&bench, Qt::Key_Down);
        QTest::keyClick(&bench, Qt::Key_PageUp);
        bench.zoomBy(1.5);
        QVERIFY(graph.box(layer6).isOpen);
        QCOMPARE(graph.selectedName(), "Module.model.layers.6.gate.Gate.forward.0");
        QCOMPARE(graph.pane.view().current(), bench.current());
        QVERIFY(graph.pane.view().camera() == bench.camera());
    }

    void anotherComparisonMayArriveAtAnyTime()
    {
        ShownGraph graph(m_faulty);
        graph.pane.controller().openDeeply(0);
        graph.workspace.setComparison(nullptr, nullptr);
        graph.press(Qt::Key_Down);
        graph.press(Qt::Key_B);
        graph.trigger("graphCollapseAll");
        QVERIFY(!graph.pane.controller().scene());
        graph.workspace.setComparison(compareNetworks({.layerCount = 2, .hasBackward = false}, std::nullopt), nullptr);
        graph.settle();
        graph.trigger("graphExpandAll");
        QCOMPARE(graph.scene().boxes.size(), 12U);
    }

    void namesStayTextInEveryExport()
    {
        const QString name = QStringLiteral("<b>\"];x\\&lt;%1");
        const ResidualNetwork network{.layerCount = 1, .layerClass = name.toStdString(), .hasBackward = false};
        ShownGraph graph(compareNetworks(network, network));
        graph.trigger("graphExpandAll");
        const QTemporaryDir directory;
        for (const char *file : {"g.svg", "g.dot", "g.png"})
            QVERIFY(exported(graph, directory.filePath(QLatin1String(file))).contains(u"was saved"));

        QXmlStreamReader svg(QByteArray::fromStdString(readFile(directory.path().toStdString() + "/g.svg")));
        QStringList texts;
        while (!svg.atEnd()) {
            if (svg.readNext() == QXmlStreamReader::Characters)
                texts << svg.text().toString();
        }
        QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
        QVERIFY(texts.contains(name) && texts.contains(u"2×16"));

        const QString dot = toQString(readFile(directory.path().toStdString() + "/g.dot"));
        QVERIFY2(dot.contains(QStringLiteral("\\n<b>\\\"];x\\\\&amp;lt;%1\\n")), qPrintable(dot));
        QCOMPARE(dot.count(u"subgraph"), 2);
        QCOMPARE(dot.count(u" -> "), std::ssize(graph.scene().edges));
        QCOMPARE(QImage(directory.filePath(QStringLiteral("g.png"))).size(),
                 graph.scene().bounds().size().toSize() * 2);

        QTextDocument tooltip;
        tooltip.setHtml(tooltipOfLines(explainBox(*graph.workspace.comparison(), graph.scene().boxes[2])));
        QVERIFY(tooltip.toPlainText().contains(name));
    }

    void aFailedExportSaysWhyAndLeavesNothing()
    {
        ShownGraph graph(m_faulty);
        const QTemporaryDir directory;
        QVERIFY(exported(graph, directory.filePath(QStringLiteral("missing/g.svg"))).contains(u"Cannot write"));
        QVERIFY(exported(graph, directory.filePath(QStringLiteral("g.jpg"))).contains(u"must end in"));
        QVERIFY(QDir(directory.path()).isEmpty());
    }
};

DRIFTSCOPE_TEST(GraphPaneTest)
#include "GraphPaneTest.moc"
