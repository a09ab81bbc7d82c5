// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/distributed/ComparedRuns.h"
#include "tests/distributed/ModelParallelRun.h"
#include "tests/support/TestRegistry.h"

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class MergedRanksTest : public QObject
{
    Q_OBJECT

    static ParallelConfig getLayout(const ModelParallelRun &run)
    {
        return {.rankCount = run.tp * run.pp * run.dp,
                .tensorParallel = run.tp,
                .pipelineParallel = run.pp,
                .order = run.numbersStagesFirst ? "pp-dp-tp" : ParallelConfig().order};
    }

    static AlignedValueId getOutput(const Comparison &comparison, std::string_view benchNode)
    {
        const Alignment &alignment = *comparison.alignment;
        const IdRange<AlignedValueId> rows
            = alignment.pairs[alignment.pairOfBench[comparison.bench().findNode(benchNode)]].rows;
        return rows[rows.count - 1];
    }

private Q_SLOTS:
    void aSplitModelIsComparedAsOne_data()
    {
        QTest::addColumn<ModelParallelRun>("target");
        QTest::addColumn<ModelParallelRun>("bench");
        QTest::addColumn<bool>("isStated");
        QTest::addColumn<QString>("culprit");
        const auto add = [](const char *name, ModelParallelRun target, ModelParallelRun bench, int call, int rank) {
            for (const char *task : {"statistics", "tensor"}) {
                target.task = bench.task = task;
                for (const bool isStated : {false, true}) {
                    QTest::addRow("%s, %s, %s", name, task, isStated ? "stated" : "inferred")
                        << target << bench << isStated
                        << QStringLiteral("wrong-result Torch.tanh.%1.forward step 0 rank %2").arg(call).arg(rank);
                }
            }
        };
        add("tp4", {.tp = 4, .faultyLayer = 2, .faultyShard = 3}, {}, 2, 3);
        add("tp4 against tp2", {.tp = 4, .faultyLayer = 1, .faultyShard = 2}, {.tp = 2}, 1, 2);
        add("tp1 against tp2", {.faultyLayer = 1}, {.tp = 2}, 1, 0);
        add("pp2", {.pp = 2, .faultyLayer = 3}, {}, 1, 1);
        add("pp2 against pp4", {.pp = 2, .faultyLayer = 2}, {.pp = 4}, 0, 1);
        add("pp2 vpp2", {.pp = 2, .vpp = 2, .faultyLayer = 2}, {}, 2, 0);
        add("tp2 pp2 dp2", {.tp = 2, .pp = 2, .dp = 2, .faultyLayer = 2, .faultyShard = 1}, {.dp = 2}, 0, 5);
        add("stages first", {.tp = 2, .pp = 2, .faultyLayer = 1, .faultyShard = 1, .numbersStagesFirst = true}, {}, 1,
            2);
        add("tp2 pp2 against tp2", {.tp = 2, .pp = 2, .faultyLayer = 3, .faultyShard = 1}, {.tp = 2}, 1, 3);
    }

    void aSplitModelIsComparedAsOne()
    {
        QFETCH(ModelParallelRun, target);
        QFETCH(ModelParallelRun, bench);
        QFETCH(bool, isStated);
        QFETCH(QString, culprit);
        const auto outcome = [&] {
            ComparedRuns runs(target, bench);
            if (isStated)
                runs.request.layouts = {getLayout(target), getLayout(bench)};
            return getOutcome(runs.aggregateResults());
        };
        QCOMPARE(outcome(), culprit);
        target.faultyLayer.reset();
        QCOMPARE(outcome(), u"match");
    }

    void mergedStatisticsAreMarkedAsEstimates()
    {
        const ComparedRuns runs(ModelParallelRun{.tp = 2}, {});
        const ComparisonPipeline run(runs.request);
        QVERIFY(mentions(run.diagnostics(), "tp=2, pp=1 and dp=1"));
        const ComparisonPtr comparison = run.compare(0);
        const auto isEstimate = [&](std::string_view node) {
            std::vector<TranslatableMessage> notes;
            for (const Note *note : comparison->evaluation->getNotes(getOutput(*comparison, node)))
                notes.push_back(note->text);
            return mentions(notes, "estimates");
        };
        QVERIFY(isEstimate("Torch.tanh.0.forward"));
        QVERIFY(!isEstimate("Module.decoder.layers.0.Layer.forward.0"));
    }

    void realShardsAreReassembled()
    {
        const ComparedRuns runs(ModelParallelRun{.task = "tensor", .tp = 4}, {.task = "tensor"});
        const ComparisonPtr comparison = ComparisonPipeline(runs.request).compare(0);
        const TensorMetrics *joined
            = comparison->measurements->measured(getOutput(*comparison, "Torch.tanh.0.forward"));
        QVERIFY(joined);
        QCOMPARE(joined->elementCount, 6 * 32);
        QCOMPARE(joined->differingCount, 0);
        const TensorMetrics *sumTensors
            = comparison->measurements->measured(getOutput(*comparison, "Functional.linear.1.forward"));
        QVERIFY(sumTensors);
        QVERIFY(sumTensors->all.relativeError() < 1e-6);
    }

    void aStatedLayoutThatDoesNotFitIsRefused()
    {
        ComparedRuns runs(ModelParallelRun{.tp = 4}, {});
        runs.request.layouts = {ParallelConfig{.tensorParallel = 3}, ParallelConfig()};
        QVERIFY_THROWS_EXCEPTION(Error, runs.aggregateResults());
        runs.request.layouts = {ParallelConfig{.rankCount = 8, .tensorParallel = 4}, ParallelConfig()};
        QVERIFY_THROWS_EXCEPTION(Error, runs.aggregateResults());
    }

    void aMissingShardNeverGivesAMatch()
    {
        const ComparedRuns runs(ModelParallelRun{.tp = 4}, {});
        std::filesystem::remove_all(runs.path("target/step0/rank3"));
        const ComparisonReport result = runs.aggregateResults();
        QVERIFY(result.verdict != Verdict::Match);
        QVERIFY(mentions(result.diagnostics, "layout cannot be inferred"));
    }

    void aMissingLastStageNeverGivesAMatch()
    {
        const ComparedRuns runs(ModelParallelRun{.pp = 4}, {});
        std::filesystem::remove_all(runs.path("target/step0/rank3"));
        QVERIFY(runs.aggregateResults().verdict != Verdict::Match);
    }
};

DRIFTSCOPE_TEST(MergedRanksTest)
#include "MergedRanksTest.moc"
