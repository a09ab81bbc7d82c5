// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/graph/ShownGraph.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <csignal>
#include <thread>

using namespace driftscope;
using namespace driftscope::test;

class GraphSceneTest : public QObject
{
    Q_OBJECT

    static constexpr const char *model = "Module.model.Model.forward.0";
    static constexpr const char *layer5 = "Module.model.layers.5.Layer.forward.0";
    static constexpr const char *gate5 = "Module.model.layers.5.gate.Gate.forward.0";
    static constexpr const char *up5 = "Module.model.layers.5.up.Up.forward.0";
    static constexpr const char *mul5 = "Torch.mul.5.forward";
    static constexpr const char *add5 = "Torch.add.5.forward";

    static void verifyGeometry(const GraphScene &scene)
    {
        for (std::size_t number = 1; number < scene.boxes.size(); ++number) {
            const SceneBox &box = scene.boxes[number];
            const double header = box.parent == 0 ? 0 : scene.metrics.headerHeight;
            QVERIFY(scene.boxes[box.parent].rect.adjusted(0, header, 0, 0).contains(box.rect));
            for (const SceneBox &later : std::span(scene.boxes).subspan(box.end))
                QVERIFY(!box.rect.intersects(later.rect));
        }
        for (const SceneBox &around : scene.boxes) {
            for (const SceneEdge &edge : scene.edgesIn(around)) {
                const auto isAt = [&](std::uint32_t end, const QRectF &port, QPointF point) {
                    const SceneBox &box = scene.boxes[end];
                    return (&box == &around ? port : box.rect).adjusted(-2, -2, 2, 2).contains(point);
                };
                QVERIFY(isAt(edge.from, around.inputPort, edge.curve.front()));
                QVERIFY(isAt(edge.to, around.outputPort, edge.curve.back()));
                QVERIFY(edge.curve.front().y() < edge.curve.back().y());
                const QPainterPath route = QPainterPathStroker().createStroke(pathOfCurve(edge.curve));
                for (const SceneBox &box : scene.boxes) {
                    QVERIFY(box.isOpen || !box.rect.intersects(edge.labelRect));
                    QVERIFY(box.isOpen || !route.intersects(box.rect.adjusted(3, 3, -3, -3)));
                }
            }
        }
    }

    ComparisonPtr m_faulty;

private Q_SLOTS:
    void initTestCase() { m_faulty = compareNetworks({.faultyLayer = 5}, ResidualNetwork()); }

    void boxesNestAndEdgesJoinThem()
    {
        const ShownGraph graph(m_faulty);
        graph.trigger("graphExpandAll");
        QCOMPARE(graph.message(), QString());
        QCOMPARE(graph.titlesIn(graph.box(layer5)), u"gate, up, mul, add");
        verifyGeometry(graph.scene());
        QCOMPARE(graph.box(gate5).rect.top(), graph.box(up5).rect.top());
    }

    void edgesCarryShapesAndError()
    {
        ShownGraph graph(m_faulty);
        graph.select(mul5);
        QVERIFY(!graph.edge(gate5, up5));
        const SceneEdge *healthy = graph.edge(gate5, mul5);
        const SceneEdge *wrong = graph.edge(mul5, add5);
        QVERIFY(healthy && wrong);
        QCOMPARE(healthy->label, u"2×16");
        QCOMPARE(healthy->style, EdgeStyle::Certain);
        QCOMPARE(healthy->status, Status::Identical);
        QCOMPARE(wrong->status, Status::Origin);
        QCOMPARE(graph.box(mul5).finding, 1);
        QCOMPARE(graph.box(layer5).status, Status::Origin);
    }

    void uncertainAndUnknownFlowLookDifferent()
    {
        const auto styleWith = [this](float confidence) {
            Evaluation evaluation = *m_faulty->evaluation;
            for (FlowEdge &edge : evaluation.flow)
                edge.confidence = confidence;
            evaluation.flow.resize(confidence > 0 ? evaluation.flow.size() : 0);
            Comparison changed = *m_faulty;
            changed.evaluation = std::make_shared<const Evaluation>(std::move(evaluation));
            ShownGraph graph(std::make_shared<const Comparison>(changed));
            graph.select(mul5);
            return graph.edge(mul5, add5)->style;
        };
        QCOMPARE(styleWith(0.4F), EdgeStyle::Uncertain);
        QCOMPARE(styleWith(0), EdgeStyle::Order);
    }

    void onlyMatchingLayersCollapse()
    {
        ShownGraph graph(m_faulty);
        graph.select(layer5);
        QCOMPARE(graph.titlesIn(graph.box(model)), u"layers.0–4, layers.5, layers.6, layers.7");
        QCOMPARE(graph.scene().boxes[2].target.subtitle, u"5 layers, identical");
        graph.select("Torch.mul.1.forward");
        QVERIFY(graph.scene().boxes[2].isOpen && graph.shows("Torch.mul.1.forward"));
        graph.trigger("graphFold");
        QCOMPARE(graph.titlesIn(graph.box(model)).count(u"layers."), 8);
    }

    void aVeryWideModuleIsGrouped()
    {
        ShownGraph graph(compareNetworks({.extraCallCount = 3000}, std::nullopt));
        graph.select("Torch.relu.1234.forward");
        QVERIFY(graph.scene().boxes.size() < 100);
        QCOMPARE(graph.scene().boxes[graph.box("Torch.relu.1234.forward").parent].key.kind, BoxKind::Slice);
        verifyGeometry(graph.scene());
    }

    void oneSidedAndRenamedNodesSayWhatTheyAre()
    {
        ShownGraph graph(compareNetworks({}, ResidualNetwork{.layersName = "blocks", .extraCallCount = 2}));
        graph.select(layer5);
        QCOMPARE(graph.box(layer5).labelOn(GraphSide::Target).title, u"layers.5");
        QCOMPARE(graph.box(layer5).labelOn(GraphSide::Bench).title, u"blocks.5");
        const SceneBox &tail = graph.box("Module.tail.Tail.forward.0");
        QVERIFY(tail.isOneSided && tail.labelOn(GraphSide::Target).title.isEmpty());
        QCOMPARE(tail.note, u"bench only");
    }

    void aTraceDimsWhatItDoesNotReach()
    {
        ShownGraph graph(m_faulty);
        graph.select(gate5);
        const auto isDimmed = [&](const char *node) { return graph.box(node).isDimmed; };
        graph.press(Qt::Key_D);
        QVERIFY(isDimmed(up5) && !isDimmed(mul5) && !isDimmed("Module.model.layers.7.Layer.forward.0"));
        QVERIFY(graph.scene().boxes[2].isDimmed);
        graph.press(Qt::Key_U);
        QVERIFY(isDimmed(up5) && isDimmed(mul5) && !graph.scene().boxes[2].isDimmed);
        graph.select(mul5);
        QVERIFY(!isDimmed(up5) && isDimmed(add5));
        graph.press(Qt::Key_U);
        QVERIFY(std::ranges::none_of(graph.scene().boxes, &SceneBox::isDimmed));
    }

    void aFailingLayoutProgramLeavesColumns_data()
    {
        QTest::addColumn<QByteArray>("script");
        QTest::addColumn<QString>("message");
        QTest::newRow("missing") << QByteArray() << QStringLiteral("Cannot start");
        QTest::newRow("crashes") << QByteArray("read request; kill -KILL $$") << QStringLiteral("failed");
        QTest::newRow("exits at once") << QByteArray("exit 0") << QStringLiteral("failed");
        QTest::newRow("talks nonsense") << QByteArray("read request; echo 1 2 x") << QStringLiteral("failed");
    }

    void aFailingLayoutProgramLeavesColumns()
    {
        std::signal(SIGPIPE, SIG_IGN); // QProcess does this once in a program, and Qt Test undoes it for each class.
        QFETCH(QByteArray, script);
        QFETCH(QString, message);
        const QTemporaryDir directory;
        const QString program = directory.filePath(QStringLiteral("layout"));
        if (!script.isEmpty()) {
            writeFile(program.toStdString(), "#!/bin/sh\n" + script.toStdString());
            QVERIFY(QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner));
        }
        ShownGraph graph(m_faulty, program);
        graph.select(mul5);
        QVERIFY2(graph.message().contains(message), qPrintable(graph.message()));
        verifyGeometry(graph.scene());
        QVERIFY(graph.box(gate5).rect.bottom() < graph.box(up5).rect.top());

        graph.pane.controller().setLayoutProgram(LayoutEngine::defaultProgram());
        graph.select(add5);
        QCOMPARE(graph.message(), QString());
        QCOMPARE(graph.box(gate5).rect.top(), graph.box(up5).rect.top());
    }

    void layoutsAreCachedAndCanBeCancelled()
    {
        const LayoutRequest fork{{{40, 20}, {40, 20}, {40, 20}}, {{0, 1, {}}, {0, 2, {}}}};
        LayoutCache cache;
        const TaskContext task;
        const LayoutPtr first = LayoutEngine(LayoutEngine::defaultProgram(), cache, task).layOut(fork);
        QVERIFY(LayoutEngine(QStringLiteral("/nonexistent"), cache, task).layOut(fork) == first);

        const QTemporaryDir directory;
        const QString program = directory.filePath(QStringLiteral("layout"));
        writeFile(program.toStdString(), "#!/bin/sh\nread request; : > \"$0.asked\"; read never");
        QVERIFY(QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner));
        std::stop_source stop;
        const std::jthread canceller([&](const std::stop_token &done) {
            while (!done.stop_requested() && !QFile::exists(program + QStringLiteral(".asked")))
                std::this_thread::sleep_for(std::chrono::milliseconds(5));
            stop.request_stop();
        });
        LayoutCache empty;
        const TaskContext stopping{stop.get_token(), {}};
        QVERIFY_THROWS_EXCEPTION(CancelledError, LayoutEngine(program, empty, stopping).layOut(fork));
    }
};

DRIFTSCOPE_TEST(GraphSceneTest)
#include "GraphSceneTest.moc"
