// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonSpillBuffer.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class ComparisonPipelineTest : public QObject
{
    Q_OBJECT

    ComparisonOptions faultyRequest() const
    {
        const std::string directory = m_directory->path().toStdString();
        SmallNetwork{.task = "tensor", .faultyLayer = 1}.writeRun(directory + "/target", {0});
        SmallNetwork{.task = "tensor"}.writeRun(directory + "/bench", {0});
        return {.target = directory + "/target", .bench = directory + "/bench"};
    }

    std::unique_ptr<QTemporaryDir> m_directory;

private Q_SLOTS:
    void init() { m_directory = std::make_unique<QTemporaryDir>(); }

    void aPreviewComesBeforeTheTensors()
    {
        ComparisonPtr preview;
        const ComparisonPtr full
            = ComparisonPipeline(faultyRequest()).compare(0, {}, [&](std::size_t, const ComparisonPtr &early) {
                  preview = early;
              });
        QVERIFY(preview && preview->isPreview && !full->isPreview);
        QCOMPARE(preview->alignment, full->alignment);
        QCOMPARE(preview->evaluation->coverage.measuredTensors, 0U);
        QCOMPARE(full->evaluation->coverage.measuredTensors, full->evaluation->coverage.tensors);
    }

    void reevaluationSharesTheEarlierStages()
    {
        const ComparisonPipeline run(faultyRequest());
        const ComparisonPtr first = run.compare(0);
        const ComparisonPtr classic = run.withRules(RuleSetKind::MsprobeClassic).reevaluate(*first);
        QCOMPARE(classic->evaluation->rules, RuleSetKind::MsprobeClassic);
        QCOMPARE(classic->measurements, first->measurements);

        const ComparisonPipeline marked = run.withSuppressions({{first->evaluation->findings.at(0).key, 1}});
        QCOMPARE(marked.reaggregate(run.compareAll(), 0, *marked.reevaluate(*first)).verdict, Verdict::Match);
    }

    void aligningAgainReadsNoFileTwice()
    {
        const ComparisonPipeline run(faultyRequest());
        const ComparisonPtr first = run.compare(0);
        const ComparisonPipeline edited = run.withMapping({.manualPairs = {{"Torch.tanh.2.forward", ""}}});
        const Coverage expected = edited.compare(0)->evaluation->coverage;
        std::filesystem::remove_all(run.options().target);
        const ComparisonPtr second = edited.realign(*first);
        QCOMPARE(expected.pairedNodes, first->evaluation->coverage.pairedNodes - 1);
        QCOMPARE(second->evaluation->coverage.measuredTensors, expected.measuredTensors);
        QCOMPARE(second->evaluation->coverage.pairedNodes, expected.pairedNodes);
    }

    void aligningAgainMeasuresNewRows()
    {
        const ComparisonPipeline run(faultyRequest());
        const ComparisonPtr unpaired = run.withMapping({.manualPairs = {{"Torch.tanh.2.forward", ""}}}).compare(0);
        QCOMPARE(run.realign(*unpaired)->evaluation->coverage, run.compare(0)->evaluation->coverage);
    }

    void theBaselineRunMeetsTheSameBenchDump()
    {
        ComparisonOptions request = faultyRequest();
        request.baseline = request.bench;
        const ComparisonPtr comparison = ComparisonPipeline(request).compare(0);
        QVERIFY(comparison->baseline);
        QCOMPARE(comparison->baseline->alignment->bench, comparison->alignment->bench);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Diverged);
    }

    void comparisonsAreReleasedAsTheRunGoes()
    {
        const std::string directory = m_directory->path().toStdString();
        SmallNetwork().writeRun(directory, {0, 1, 2}, {0, 1});
        std::vector<std::weak_ptr<const Comparison>> seen(6);
        const ComparisonReport result = ComparisonPipeline({.target = directory, .bench = directory})
                                            .compareAll({}, [&](std::size_t dumpPairIndex, const ComparisonPtr &one) {
                                                seen[dumpPairIndex] = one;
                                            });
        QCOMPARE(result.coverage.pairedNodes, 6U * 9U);
        QVERIFY(std::ranges::all_of(seen, &std::weak_ptr<const Comparison>::expired));
    }

    void bufferedComparisonsAreRestoredFromMemoryAndFromDisk()
    {
        const std::string directory = m_directory->path().toStdString();
        SmallNetwork{.faultyLayer = 1}.writeRun(directory + "/target", {0, 1, 2});
        SmallNetwork().writeRun(directory + "/bench", {0, 1, 2});
        std::filesystem::create_directory(directory + "/output");
        const ComparisonPipeline run({.target = directory + "/target", .bench = directory + "/bench"});
        const auto selectFindingsWithRoom = [&](std::size_t rows) {
            ComparisonSpillBuffer held(run, directory + "/output", rows);
            const ComparisonReport result
                = run.compareAll({}, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
                      if (dumpPairIndex != 1)
                          held.hold(dumpPairIndex, comparison, {});
                  });
            std::vector<std::string> findings(3);
            held.release(result, {}, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
                findings[dumpPairIndex] = comparison->evaluation->headline.toUtf8();
            });
            return findings;
        };
        const std::vector<std::string> fromMemory = selectFindingsWithRoom(1000);
        QVERIFY(!fromMemory[0].empty() && fromMemory[1].empty() && !fromMemory[2].empty());
        QCOMPARE(selectFindingsWithRoom(0), fromMemory);
        QVERIFY(std::filesystem::is_empty(directory + "/output"));
    }

    void aCancelledRunThrows()
    {
        const ComparisonPipeline run(faultyRequest());
        std::stop_source source;
        const TaskContext task{source.get_token(), [&](const Progress &) { source.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(CancelledError, run.compareAll(task));
    }
};

DRIFTSCOPE_TEST(ComparisonPipelineTest)
#include "ComparisonPipelineTest.moc"
