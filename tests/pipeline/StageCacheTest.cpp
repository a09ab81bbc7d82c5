// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/StageCache.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class StageCacheTest : public QObject
{
    Q_OBJECT

    /// One dump pair for each of @p steps, all with a fault.
    static ComparisonPipeline makePipeline(const QTemporaryDir &directory, const std::vector<int> &steps)
    {
        const std::string root = directory.path().toStdString();
        SmallNetwork{.task = "tensor", .faultyLayer = 1}.writeRun(root + "/target", steps);
        SmallNetwork{.task = "tensor"}.writeRun(root + "/bench", steps);
        return ComparisonPipeline({.target = root + "/target", .bench = root + "/bench"});
    }

    static StageCache updateCache(const StageCache &cache, const ComparisonPipeline &pipeline)
    {
        StageCache updated = cache;
        ComparisonReport report
            = cache.computeReport(pipeline, {}, [&](std::size_t index, const ComparisonPtr &result) {
                  updated.storeComparison(pipeline, index, result);
              });
        updated.storeReport(pipeline, std::make_shared<const ComparisonReport>(std::move(report)));
        return updated;
    }

private Q_SLOTS:
    void repeatsOnlyInvalidatedStages()
    {
        const QTemporaryDir directory;
        const ComparisonPipeline pipeline = makePipeline(directory, {0});
        const StageCache cache = updateCache({}, pipeline);
        QVERIFY(cache.hasCompleteComparison());
        std::filesystem::remove_all(pipeline.options().target);

        QVERIFY(updateCache(cache, pipeline).comparison() == cache.comparison());
        const StageCache exact = updateCache(cache, pipeline.withRules(RuleSetKind::Exact));
        QCOMPARE(exact.report()->rules, RuleSetKind::Exact);
        QVERIFY(exact.comparison()->measurements == cache.comparison()->measurements);
        const StageCache unpaired
            = updateCache(cache, pipeline.withMapping({.manualPairs = {{"Torch.tanh.2.forward", ""}}}));
        QCOMPARE(unpaired.report()->coverage.pairedNodes, cache.report()->coverage.pairedNodes - 1);
    }

    void invalidatesOtherDumpPairsUnlessOnlySuppressionsChange()
    {
        const QTemporaryDir directory;
        const ComparisonPipeline pipeline = makePipeline(directory, {0, 1});
        const StageCache cache = updateCache({}, pipeline);
        QVERIFY(cache.isReportValid(pipeline.withSuppressions({{"some key", 1}})));
        const ComparisonPipeline exact = pipeline.withRules(RuleSetKind::Exact);
        QVERIFY(!cache.isReportValid(exact.withSuppressions({{"some key", 1}})));
        QCOMPARE(updateCache(cache, exact).report()->dumpPairs.at(1).rules, RuleSetKind::Exact);
    }
};

DRIFTSCOPE_TEST(StageCacheTest)
#include "StageCacheTest.moc"
