// SPDX-License-Identifier: GPL-3.0-or-later
#include "base/Parallel.h"
#include "exporters/Reports.h"
#include "exporters/xlsx/Package.h"
#include "tests/distributed/ComparedRuns.h"
#include "tests/support/DataParallelRun.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>

#include <mutex>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// One module that makes a long chain of calls.
struct WideModule
{
    int callCount = 0;
    std::optional<int> faultyCall;

    void write(const std::string &root) const
    {
        const auto valueAfter = [this](int calls) {
            const double size = (1 + calls * 1e-3) * (faultyCall && calls > *faultyCall ? 2 : 1);
            return summarized({4, 4}, {2 * size, -size, 0.1 * size, 4 * size});
        };
        DumpWriter dump;
        dump.enter("wide", "Wide").in({valueAfter(0)}).out({valueAfter(callCount)});
        for (int call = 0; call < callCount; ++call)
            dump.api("Torch.relu").in({valueAfter(call)}).out({valueAfter(call + 1)});
        dump.leave();
        dump.write(root + "/step0/rank0");
    }
};

} // namespace

class LargeRunTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void aVeryWideModuleKeepsItsOrder()
    {
        constexpr int callCount = 20'000;
        ComparedRuns runs(WideModule{callCount, 15'000}, WideModule{callCount});
        const ComparisonPtr comparison = ComparisonPipeline(runs.request).compare(0);
        QCOMPARE(comparison->evaluation->findings.size(), 1U);
        QCOMPARE(comparison->evaluation->findings.front().node, "Torch.relu.15000.forward");
        const Alignment &alignment = *comparison->alignment;
        const std::span<const AlignedNodeId> calls = alignment.tree.children(alignment.tree.roots().front());
        QCOMPARE(calls.size(), callCount);
        QVERIFY(
            std::ranges::is_sorted(calls, {}, [&](AlignedNodeId pair) { return alignment.getPrimaryNode(pair).call; }));

        WideModule{callCount}.write(runs.request.target);
        QCOMPARE(getOutcome(runs.aggregateResults()), u"match");
    }

    void aLongTableContinuesOnFurtherSheets()
    {
        const ComparedRuns runs(WideModule{60}, WideModule{60});
        const ComparisonPtr comparison = ComparisonPipeline(runs.request).compare(0);
        std::vector<AlignedValueId> rows;
        for (const AlignedValueId row : comparison->alignment->rows.ids())
            rows.push_back(row);
        writeXlsx(*comparison, rows, runs.path("report.xlsx"), {}, 50);
        std::vector<qsizetype> rowCounts;
        for (const PackagePart &part : readPackage(runs.path("report.xlsx"), {})) {
            if (part.name.starts_with("xl/worksheets/sheet"))
                rowCounts.push_back(toQString(part.xml).count(u"</row>") - 1);
        }
        QCOMPARE(rows.size(), 122U);
        QCOMPARE(std::ranges::count(rowCounts, 50), 2);
        QCOMPARE(std::ranges::count(rowCounts, 22), 1);
    }

    void statisticsComeBeforeTensorsAndMeasuringCanBeCancelled()
    {
        const ComparedRuns runs(DataParallelRun{"tensor", DataParallelRun::Fault::WrongActivation}, {"tensor"});
        std::stop_source stop;
        ComparisonPtr preview;
        const auto takePreview = [&](std::size_t, const ComparisonPtr &made) {
            preview = made;
            stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(CancelledError,
                                 ComparisonPipeline(runs.request).compare(0, {stop.get_token(), {}}, takePreview));
        QVERIFY(preview && preview->isPreview);
        QCOMPARE(preview->evaluation->findings.at(0).node, "Torch.tanh.0.forward");
    }

    void comparisonsAreReleasedAsTheRunGoesOn()
    {
        const DataParallelRun run{.stepCount = 2, .rankCount = 64};
        const ComparedRuns runs(run, run);
        std::mutex mutex;
        std::vector<std::weak_ptr<const Alignment>> made;
        std::size_t maxAlive = 0;
        const ComparisonReport result
            = ComparisonPipeline(runs.request).compareAll({}, [&](std::size_t, const ComparisonPtr &comparison) {
                  const std::scoped_lock lock(mutex);
                  std::erase_if(made, [](const auto &alignment) { return alignment.expired(); });
                  made.push_back(comparison->alignment);
                  maxAlive = std::max(maxAlive, made.size());
              });
        QCOMPARE(getOutcome(result), u"match");
        QCOMPARE(result.dumpPairs.size(), 128U);
        QVERIFY(maxAlive <= getThreadCount());
        QVERIFY(std::ranges::all_of(made, [](const auto &alignment) { return alignment.expired(); }));
    }
};

DRIFTSCOPE_TEST(LargeRunTest)
#include "LargeRunTest.moc"
