// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/DumpPairImport.h"

#include "app/pipeline/DTensorGatherer.h"
#include "base/Parallel.h"
#include "compare/alignment/fused/KernelOutputs.h"
#include "compare/distributed/merge/DTensors.h"
#include "compare/distributed/merge/Merge.h"
#include "compare/metrics/MissingStatistics.h"
#include "compare/metrics/Padding.h"
#include "compare/timeseries/OptimizerState.h"
#include "importers/DumpImporter.h"
#include "importers/monitor/MonitorDump.h"
#include "importers/offline/ResultFile.h"

#include <algorithm>

namespace driftscope {
namespace {

struct ImportedSide
{
    DumpPtr dump;
    std::shared_ptr<const TimeSeriesTable> series;
    std::shared_ptr<const ReportedResultTable> reportedResults;
    DumpPtr reportedBench;
    bool hasStateAfterUpdate = false;
};

DumpPtr completeDump(Dump dump, const ComparisonPlan &plan, const TaskContext &task)
{
    addMissingStatistics(dump, *plan.tensors, task);
    addKernelOutputs(dump);
    if (plan.options.postProcessing.cropsPadding)
        dropPaddedStatistics(dump, *plan.tensors, task);
    return std::make_shared<const Dump>(std::move(dump));
}

ImportedSide importSide(const DumpSource &source, const std::set<int> &steps, const ComparisonPlan &plan,
                        const TaskContext &task)
{
    ImportedData data = importSource(source, task);
    if (auto *monitor = std::get_if<MonitorOutput>(&data)) {
        if (!steps.empty())
            selectSteps(*monitor, steps);
        return {.dump = std::make_shared<const Dump>(std::move(monitor->catalog)),
                .series = std::make_shared<const TimeSeriesTable>(std::move(monitor->series)),
                .hasStateAfterUpdate = monitor->hasStateAfterUpdate};
    }
    if (auto *offline = std::get_if<OfflineResult>(&data)) {
        DumpPtr bench = std::make_shared<const Dump>(makeBenchDump(*offline));
        return {.dump = std::make_shared<const Dump>(std::move(offline->target)),
                .reportedResults = std::make_shared<const ReportedResultTable>(std::move(offline->results)),
                .reportedBench = std::move(bench)};
    }
    return {completeDump(std::get<Dump>(std::move(data)), plan, task)};
}

SplitModel importRanks(const std::vector<DumpSource> &sources, std::size_t shardCount, const ComparisonPlan &plan,
                       const TaskContext &task)
{
    SplitModel model{std::vector<DumpPtr>(sources.size()), shardCount};
    parallelFor(sources.size(), [&](std::size_t index) {
        model.dumps[index] = completeDump(importDump(sources[index], task), plan, task);
    });
    return model;
}

ImportedPair importMergedRanks(const DumpPair &dumpPair, const Mapping &mapping, const ComparisonPlan &plan,
                               const TaskContext &task)
{
    SplitModel target;
    SplitModel bench;
    parallelInvoke({[&] { target = importRanks(dumpPair.target, dumpPair.targetShards, plan, task); },
                    [&] { bench = importRanks(dumpPair.bench, dumpPair.benchShards, plan, task); }});
    MergedModels merged = mergeRanks(std::move(target), std::move(bench), mapping, *plan.tensors, task);
    return {std::move(merged.target), std::move(merged.bench)};
}

/// Makes the optimizer's state of @p before, which was recorded before each update, comparable with that of @p after.
void alignOptimizerState(ImportedSide &before, ImportedSide &after)
{
    if (!hasOptimizerState(*before.series))
        return;
    before.series = std::make_shared<const TimeSeriesTable>(moveStateToPreviousStep(*before.series));
    // If the last step is the only one, its state remains without a counterpart, which rules out a match.
    const std::size_t lastIndex = std::max<std::size_t>(after.series->steps.size() - 1, 1);
    after.series = std::make_shared<const TimeSeriesTable>(removeOptimizerState(*after.series, lastIndex));
    auto catalog = std::make_shared<Dump>(*before.dump);
    catalog->diagnostics.push_back(
        {Severity::Info, catalog->sources.front().file,
         TranslatableMessage::tr("This monitor records the optimizer's state before each update, and the other after "
                                 "it. So a step's state was read from the next step, and not compared without one.")});
    before.dump = std::move(catalog);
}

Error makeMonitorMismatchError(const std::string &file)
{
    return {file, TranslatableMessage::tr("A monitor's output can only be compared with another monitor's.")};
}

} // namespace

ImportedPair importDumpPair(const ComparisonPlan &plan, std::size_t dumpPairIndex, const TaskContext &task)
{
    const DumpPair &dumpPair = plan.dumpPairs[dumpPairIndex];
    if (dumpPair.isMerged())
        return importMergedRanks(dumpPair, plan.options.mapping, plan, task);
    ImportedSide target;
    ImportedSide bench;
    parallelInvoke({[&] { target = importSide(dumpPair.target.front(), plan.options.steps, plan, task); },
                    [&] {
                        if (!dumpPair.bench.empty())
                            bench = importSide(dumpPair.bench.front(), plan.options.steps, plan, task);
                    }});
    if (bench.dump && (target.reportedResults || bench.reportedResults))
        throw Error((target.reportedResults ? target : bench).dump->sources.front().file,
                    TranslatableMessage::tr("A result file contains both runs. Open it without a second dump."));
    if (bench.dump && !target.series != !bench.series)
        throw makeMonitorMismatchError((target.series ? target : bench).dump->sources.front().file);
    if (target.reportedResults)
        return {target.dump, target.reportedBench, nullptr, target.reportedResults};
    if (bench.dump && plan.dtensors && haveDifferentPlacements(*target.dump, *bench.dump)) {
        for (ImportedSide *side : {&target, &bench})
            side->dump = plan.dtensors->gather(side->dump, task);
    }
    if (bench.series && target.hasStateAfterUpdate != bench.hasStateAfterUpdate)
        alignOptimizerState(target.hasStateAfterUpdate ? bench : target, target.hasStateAfterUpdate ? target : bench);
    return {.target = target.dump,
            .bench = bench.dump,
            .timeSeries = target.series ? std::make_shared<const TimeSeriesPair>(target.series, bench.series) : nullptr,
            .hasStateAfterUpdate = target.hasStateAfterUpdate || bench.hasStateAfterUpdate};
}

std::optional<ImportedPair> importBaseline(const ComparisonPlan &plan, std::size_t dumpPairIndex,
                                           const ImportedPair &compared, const TaskContext &task)
{
    if (plan.baselines.empty() || plan.baselines[dumpPairIndex].target.empty())
        return std::nullopt;
    const DumpPair &baseline = plan.baselines[dumpPairIndex];
    if (plan.dumpPairs[dumpPairIndex].isMerged())
        return ImportedPair{importMergedRanks(baseline, {}, plan, task).target, compared.bench};
    ImportedSide side = importSide(baseline.target.front(), {}, plan, task);
    if (side.reportedResults)
        throw Error(plan.options.baseline,
                    TranslatableMessage::tr("A result file contains both runs. Open it without a second dump."));
    if (!side.series != !compared.timeSeries)
        throw makeMonitorMismatchError(plan.options.baseline);
    if (side.hasStateAfterUpdate != compared.hasStateAfterUpdate) {
        side.series = std::make_shared<const TimeSeriesTable>(
            side.hasStateAfterUpdate ? removeOptimizerState(*side.series, 0) : moveStateToPreviousStep(*side.series));
    }
    if (plan.dtensors && haveDifferentPlacements(*side.dump, *compared.bench))
        side.dump = plan.dtensors->gather(side.dump, task);
    return ImportedPair{side.dump, compared.bench,
                        side.series ? std::make_shared<const TimeSeriesPair>(side.series, compared.timeSeries->bench)
                                    : nullptr};
}

} // namespace driftscope
