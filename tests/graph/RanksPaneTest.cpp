// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/RanksPane.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/DataParallelRun.h"
#include "tests/support/TestRegistry.h"
#include "views/Workspace.h"
#include "views/plots/HeatMap.h"
#include "views/ranks/SamplePlot.h"

#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSignalSpy>
#include <QTemporaryDir>
#include <QThread>

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

/// Three steps of three ranks, where rank 2 goes wrong in step 1 and left no dump in step 2.
class RanksPaneTest : public QObject
{
    Q_OBJECT

    void select(std::string_view node)
    {
        const Comparison &comparison = *m_workspace->comparison();
        m_workspace->select(comparison.alignment->pairOfTarget[comparison.target().findNode(node)]);
    }

    bool says(QStringView words) const
    {
        return std::ranges::any_of(m_pane->findChildren<QLabel *>(), [&](const QLabel *label) {
            return label->isVisible() && label->text().contains(words);
        });
    }

    QTemporaryDir m_directory;
    std::shared_ptr<const ComparisonPipeline> m_run;
    ComparisonReportPtr m_result;
    std::unique_ptr<Workspace> m_workspace;
    std::unique_ptr<RanksPane> m_pane;

private Q_SLOTS:
    void initTestCase()
    {
        const ComparisonOptions request{m_directory.path().toStdString() + "/target",
                                        m_directory.path().toStdString() + "/bench"};
        DataParallelRun{"statistics", DataParallelRun::Fault::WrongActivation, 1, 2, 3}.write(request.target);
        DataParallelRun{.stepCount = 3}.write(request.bench);
        for (const std::string &side : {request.target, request.bench})
            std::filesystem::remove_all(side + "/step2/rank2");
        m_run = std::make_shared<const ComparisonPipeline>(request);
        m_result = std::make_shared<const ComparisonReport>(m_run->compareAll());
    }

    void init()
    {
        m_workspace = std::make_unique<Workspace>();
        m_pane = std::make_unique<RanksPane>(*m_workspace);
        m_pane->resize(900, 420);
        m_pane->show();
        QVERIFY(says(u"once all of them have been compared"));
        m_workspace->setComparison(m_run->compare(3), nullptr, 3);
        m_workspace->setRunResult(m_result);
        QCoreApplication::processEvents();
    }

    void cleanup() { m_pane.reset(); }

    void theMapShowsEachStatusAndOpensACell()
    {
        auto *map = m_pane->findChild<HeatMap *>();
        QVERIFY(map->current() == QPoint(1, 0));
        QVERIFY(says(u"Step 1, rank 0: inherited"));
        QVERIFY(map->grid().at({0, 2}).status() == Status::Identical);
        QVERIFY(map->grid().at({1, 2}).status() == Status::Origin);
        QVERIFY(map->grid().at({2, 2}).isBlank());

        const QSignalSpy spy(m_workspace.get(), &Workspace::dumpPairRequested);
        QTest::mouseClick(map->viewport(), Qt::LeftButton, {}, map->computeRect({2, 2}).center().toPoint());
        QTest::mouseClick(map->viewport(), Qt::LeftButton, {}, map->computeRect({1, 2}).center().toPoint());
        QCOMPARE(spy.size(), 1);
        QCOMPARE(spy.at(0).at(0).toInt(), 5);
    }

    void aCommunicationCallJumpsToItsPeers()
    {
        auto *peers = m_pane->findChild<QListWidget *>(QStringLiteral("ranksPeers"));
        select("Torch.tanh.0.forward");
        QVERIFY(!peers->isVisible());
        select("Distributed.all_reduce.0.forward");
        QCOMPARE(peers->count(), 2);
        const QSignalSpy spy(m_workspace.get(), &Workspace::dumpPairRequested);
        peers->setCurrentRow(0);
        QTest::keyClick(peers, Qt::Key_Return);
        QCOMPARE(spy.at(0).at(0).toInt(), 5);
        QCOMPARE(spy.at(0).at(1).toString(), u"Distributed.all_reduce.0.forward");
    }

    void aTensorIsReadFromTheOtherDumpPairsOffTheGuiThread()
    {
        m_pane->setLoader(
            [run = m_run, gui = QThread::currentThread()](std::size_t dumpPairIndex, const TaskContext &task) {
                if (dumpPairIndex == 0 || QThread::currentThread() == gui)
                    throw Error({}, TranslatableMessage::verbatim("unreadable"));
                return run->compare(dumpPairIndex, task);
            });
        select("Torch.tanh.0.forward");
        QTRY_VERIFY(!m_pane->isBusy());
        QVERIFY(says(u"1 of 8 dumps could not be read"));
        auto *plot = m_pane->findChild<SamplePlot *>();
        QCOMPARE(plot->content().samples.size(), 7U);
        const TensorSample worst = std::ranges::max(plot->content().samples, {}, &TensorSample::error);
        QCOMPARE(worst.dumpPairIndex, 5U);

        QCoreApplication::processEvents();
        const QSignalSpy spy(m_workspace.get(), &Workspace::dumpPairRequested);
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->getPosition(worst).toPoint());
        QCOMPARE(spy.at(0).at(0).toInt(), 5);
        QCOMPARE(spy.at(0).at(1).toString(), u"Torch.tanh.0.forward");

        m_workspace->setComparison(m_run->compare(5), nullptr, 5);
        select("Torch.tanh.0.forward");
        QVERIFY(!m_pane->isBusy());
        QCOMPARE(plot->content().samples.size(), 7U);
    }

    void aLargeRunIsReadOnlyOnRequest()
    {
        ComparisonReport large = *m_result;
        large.coverage.targetNodes = 10'000'000;
        m_workspace->setRunResult(std::make_shared<const ComparisonReport>(std::move(large)));
        m_pane->setLoader([run = m_run](std::size_t dumpPairIndex, const TaskContext &task) {
            return run->compare(dumpPairIndex, task);
        });
        select("Torch.tanh.0.forward");
        QVERIFY(!m_pane->isBusy() && says(u"1 of 8 dumps read"));
        m_pane->findChild<QPushButton *>()->click();
        QTRY_COMPARE(m_pane->findChild<SamplePlot *>()->content().samples.size(), 8U);
    }
};

DRIFTSCOPE_TEST(RanksPaneTest)
#include "RanksPaneTest.moc"
