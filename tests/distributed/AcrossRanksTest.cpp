// SPDX-License-Identifier: GPL-3.0-or-later
#include "compare/distributed/CrossRankAttribution.h"
#include "compare/distributed/ResultAggregation.h"
#include "exporters/RankTable.h"
#include "exporters/xlsx/Package.h"
#include "tests/distributed/ComparedRuns.h"
#include "tests/distributed/ModelParallelRun.h"
#include "tests/support/DataParallelRun.h"
#include "tests/support/TestRegistry.h"

#include <QRegularExpression>

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class AcrossRanksTest : public QObject
{
    Q_OBJECT

    using Fault = DataParallelRun::Fault;

    /// @p target against its healthy twin.
    static ComparedRuns against(const DataParallelRun &target)
    {
        DataParallelRun bench = target;
        bench.fault = Fault::None;
        bench.sumsInReverse = false;
        return {target, bench};
    }

    /// One letter for each dump pair: Origin, Inherited, or a dot for healthy.
    static QString getStandings(const ComparisonReport &result)
    {
        QString letters;
        for (const DumpPairSummary &summary : result.dumpPairs)
            letters += summary.worst == Status::Origin ? u'O' : summary.worst == Status::Inherited ? u'I' : u'.';
        return letters;
    }

    static std::string task()
    {
        QFETCH_GLOBAL(QString, collectorTask);
        return collectorTask.toStdString();
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("collectorTask");
        QTest::newRow("statistics") << QStringLiteral("statistics");
        QTest::newRow("tensor") << QStringLiteral("tensor");
    }

    void aHealthyRunMatchesAndItsCollectivesAreLinked()
    {
        const ComparisonReport result = against({.task = task(), .stepCount = 2}).aggregateResults();
        QCOMPARE(getOutcome(result), u"match");
        QCOMPARE(result.links.size(), 2U);
        const std::vector<CallRef> peers = result.findPeers(4, result.dumpPairs[4].trace.calls.at(0).pair);
        QVERIFY(peers == (std::vector<CallRef>{{3, 0}, {5, 0}}));
    }

    void otherRanksAndLaterStepsInherit()
    {
        const ComparedRuns runs = against({task(), Fault::WrongActivation, 1, 2, 4});
        const ComparisonReport result = runs.aggregateResults();
        QCOMPARE(getOutcome(result), u"wrong-result Torch.tanh.0.forward step 1 rank 2");
        QCOMPARE(getStandings(result), u"...IIOIIIIII");

        const ComparisonPtr alone = ComparisonPipeline(runs.request).compare(3);
        QVERIFY(!alone->evaluation->findings.empty());
        const ComparisonPtr restated = applyCrossRankAttribution(alone, result, 3);
        QVERIFY(restated->evaluation->findings.empty());
        QCOMPARE(restated->evaluation->pairs[alone->evaluation->findings.front().pair].status, Status::Inherited);
        QVERIFY(restated->evaluation->headline.toQString().contains(u"step 1, rank 2"));
    }

    void nanIsFollowedToTheRankThatProducedIt()
    {
        ComparedRuns runs = against({task(), Fault::NanActivation, 1, 1, 3});
        QCOMPARE(getOutcome(runs.aggregateResults()), u"overflow Torch.tanh.0.forward step 1 rank 1");
        runs.request.bench.clear();
        const ComparisonReport single = runs.aggregateResults();
        QCOMPARE(getOutcome(single), u"overflow Torch.tanh.0.forward step 1 rank 1");
        QCOMPARE(getStandings(single), u"...IOIIII");
    }

    void aHealthyRunAloneHasNoFindings()
    {
        ComparedRuns runs = against({.task = task(), .stepCount = 3});
        runs.request.bench.clear();
        QVERIFY(runs.aggregateResults().findings.empty());
    }

    void aCollectiveThatFailsIsTheOrigin()
    {
        const ComparisonReport result = against({task(), Fault::WrongSum, 0, 1}).aggregateResults();
        // With tensors, recomputation shows that the sum itself is wrong.
        QCOMPARE(getOutcome(result),
                 toQString((task() == "tensor" ? "wrong-result" : "communication")
                           + std::string(" Distributed.all_reduce.0.forward step 0 rank 1")));
        QVERIFY(mentions(result.findings.front().finding.evidence, "and ranks 0, 2"));
    }

    void aSenderThatWasNotComparedIsAskedFor()
    {
        ComparedRuns runs = against({task(), Fault::WrongActivation, 0, 2});
        runs.request.ranks = {0, 1};
        const ComparisonReport result = runs.aggregateResults();
        QCOMPARE(getOutcome(result), u"communication Distributed.all_reduce.0.forward step 0 rank 0");
        QVERIFY(result.findings.front().finding.isLowConfidence);
        QVERIFY(result.findings.front().finding.advice.toQString().contains(u"rank 2"));
    }

    void replicasThatDisagreeAreFlaggedWithOrWithoutABench()
    {
        ComparedRuns runs = against({task(), Fault::MissedUpdate, 0, 1, 2});
        for (const std::string &bench : {runs.request.bench, std::string()}) {
            runs.request.bench = bench;
            const ComparisonReport result = runs.aggregateResults();
            QCOMPARE(result.findings.size(), 1U);
            const Finding &finding = result.findings.front().finding;
            QVERIFY(finding.kind == FindingKind::ReplicaMismatch && finding.step == 1);
            QVERIFY(
                mentions(std::vector{finding.summary}, "fc.weight on rank 1 should equal its replica on ranks 0, 2"));
        }
    }

    void errorIsFollowedBackThroughSendsAndReceives()
    {
        const ModelParallelRun healthy{.task = task(), .pp = 4};
        QCOMPARE(getOutcome(ComparedRuns(healthy, healthy).aggregateResults()), u"match");

        const ComparisonReport result
            = ComparedRuns(ModelParallelRun{.task = task(), .pp = 4, .faultyLayer = 1}, healthy).aggregateResults();
        QCOMPARE(getOutcome(result), u"wrong-result Torch.tanh.0.forward step 0 rank 1");
        QCOMPARE(getStandings(result), u".OII");
        const std::vector<CallRef> peers = result.findPeers(3, result.dumpPairs[3].trace.calls.at(1).pair);
        QCOMPARE(peers.size(), 1U);
        QCOMPARE(result.call(peers.front()).rank, 2);
        QCOMPARE(result.call(peers.front()).node, "Distributed.send.1.forward");
    }

    void aSumInAnotherOrderIsNamedAndFailsOnlyTheExactRules()
    {
        DataParallelRun target{.task = task(), .rankCount = 4, .dtype = DType::BFloat16, .sumsInReverse = true};
        ComparedRuns runs = against(target);
        const ComparisonReport tolerant = runs.aggregateResults();
        QCOMPARE(getOutcome(tolerant), u"match");
        QVERIFY(mentions(tolerant.diagnostics, "first bitwise difference is in Distributed.all_reduce.0.forward"));

        runs.request.rules = RuleSetKind::Exact;
        const ComparisonReport strict = runs.aggregateResults();
        QCOMPARE(getOutcome(strict), u"communication Distributed.all_reduce.0.forward step 0 rank 0");
        QVERIFY(strict.findings.front().finding.summary.toQString().contains(u"different summation order"));

        target.sumsInReverse = false;
        ComparedRuns counterparts = against(target);
        counterparts.request.rules = RuleSetKind::Exact;
        QCOMPARE(getOutcome(counterparts.aggregateResults()), u"match");
    }

    void directoriesThatDoNotLineUpStillNameTheTargetsStepAndRank_data()
    {
        QTest::addColumn<bool>("isFaulty");
        QTest::newRow("faulty") << true;
        QTest::newRow("healthy") << false;
    }

    /// The target's steps come after a warm-up and lie under stage directories, and it has a rank that stayed idle.
    void directoriesThatDoNotLineUpStillNameTheTargetsStepAndRank()
    {
        namespace fs = std::filesystem;
        QFETCH(bool, isFaulty);
        const ComparedRuns runs = against({task(), isFaulty ? Fault::WrongActivation : Fault::None, 1, 10, 2, 11});
        const std::string stage = runs.path("target/iteration7/actor");
        fs::create_directories(stage);
        fs::rename(runs.path("target/step0"), stage + "/step1");
        fs::rename(runs.path("target/step1"), stage + "/step2");
        fs::create_directory(stage + "/step1/rank11");
        fs::remove(stage + "/step1/rank3/stack.json");

        const ComparisonReport result = runs.aggregateResults();
        QCOMPARE(getOutcome(result), isFaulty ? u"wrong-result Torch.tanh.0.forward step 2 rank 10" : u"match");
        QCOMPARE(result.dumpPairs.size(), 22U);
        QCOMPARE(result.dumpPairs.back().dumpPair.bench.front().step, 1);
        QCOMPARE(result.dumpPairs.back().dumpPair.rank(), 10);
    }

    void aNoteThatNamesNoFileIsGivenOnce()
    {
        std::vector<DumpPairSummary> summaries = against({task()}).aggregateResults().dumpPairs;
        for (DumpPairSummary &summary : summaries)
            summary.diagnostics = {{Severity::Info, {}, TranslatableMessage::verbatim("same")},
                                   {Severity::Info, "a", TranslatableMessage::verbatim("same")}};
        QCOMPARE(aggregateResults(summaries, {}).diagnostics.size(), 1 + summaries.size());
    }

    void theRankTableHasAColumnForEachRank()
    {
        const ComparedRuns runs = against({task(), Fault::WrongSum, 0, 1});
        const std::string metric = task() == "tensor" ? "MaxAbsErr" : "Max diff";
        RankTable table({"merge.yaml", {"Distributed.all_reduce"}, {metric}});
        ComparisonPipeline(runs.request).compareAll({}, [&](std::size_t dumpPairIndex, const ComparisonPtr &made) {
            table.add(dumpPairIndex, *made);
        });
        const std::vector<std::string> files = table.write(runs.path(""), "20270102030405");
        QCOMPARE(files.size(), 1U);
        QString xml;
        for (const PackagePart &part : readPackage(files.front(), files.front()))
            xml += toQString(part.xml);
        for (const std::string &text : {metric, {"rank0"}, {"rank2"}, {"Distributed.all_reduce.0.forward.output.0"}})
            QVERIFY2(xml.contains(toQString(text)), text.c_str());
        QVERIFY(!xml.contains(u"Torch.tanh"));
        QVERIFY(xml.contains(
            QRegularExpression(QStringLiteral("<v>0</v></c><c[^>]*><v>[1-9][^<]+</v></c><c[^>]*><v>0</v>"))));

        RankTable unknown({"merge.yaml", {"Distributed.all_reduce"}, {"Colour"}});
        QVERIFY_THROWS_EXCEPTION(Error, unknown.add(0, *ComparisonPipeline(runs.request).compare(0)));
    }
};

DRIFTSCOPE_TEST(AcrossRanksTest)
#include "AcrossRanksTest.moc"
