// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/SavedComparison.h"

#include "importers/tensors/TensorFiles.h"
#include "storage/DriftFile.h"

#include <algorithm>
#include <filesystem>

namespace driftscope {
namespace {

bool hasReachableTensors(const DumpPair &dumpPair)
{
    const auto isReachable = [](const DumpSource &source) {
        std::error_code error;
        return std::filesystem::is_directory(source.tensorDirectory, error);
    };
    return std::ranges::all_of(dumpPair.target, isReachable) && std::ranges::all_of(dumpPair.bench, isReachable);
}

} // namespace

ComparisonPlan restorePlan(const SavedReport &saved, decltype(StoredResults::load) load)
{
    ComparisonPlan plan{.diagnostics = saved.planning, .hasMissingParts = saved.hasMissingParts};
    plan.options.target = saved.target;
    plan.options.bench = saved.bench;
    plan.options.baseline = saved.baseline;
    plan.options.rules = saved.rules;
    plan.options.mapping = saved.mapping;
    plan.options.postProcessing = saved.postProcessing;
    plan.options.suppressions = saved.suppressions;
    plan.options.vocabulary = saved.result.vocabulary;
    for (const std::string &key : saved.version1SuppressedKeys)
        plan.options.suppressions.emplace(key, defaultAcceptedError);
    for (const DumpPairSummary &summary : saved.result.dumpPairs)
        plan.dumpPairs.push_back(summary.dumpPair);
    if (std::ranges::any_of(plan.dumpPairs, hasReachableTensors))
        plan.tensors = std::make_shared<TensorFiles>();
    plan.stored = {plan.options, std::move(load), nullptr};
    return plan;
}

SavedReport makeSavedReport(const ComparisonPlan &plan, ComparisonReport report)
{
    SavedReport saved;
    saved.target = plan.options.target;
    saved.bench = plan.options.bench;
    saved.baseline = plan.options.baseline;
    saved.rules = plan.options.rules;
    saved.mapping = plan.options.mapping;
    saved.postProcessing = plan.options.postProcessing;
    saved.suppressions = plan.options.suppressions;
    saved.planning = plan.diagnostics;
    saved.hasMissingParts = plan.hasMissingParts;
    saved.result = std::move(report);
    return saved;
}

ComparisonPlan loadSavedComparison(const ComparisonOptions &options, const TaskContext &task)
{
    if (!options.bench.empty() || !options.baseline.empty())
        throw Error(options.target,
                    TranslatableMessage::tr("A saved comparison contains both runs, and takes no other dump."));
    const auto file = std::make_shared<const DriftFile>(options.target, task);
    SavedReport saved = file->run();
    if (saved.result.dumpPairs.empty())
        throw Error(options.target,
                    TranslatableMessage::tr("This is the plan of a shard. Join the parts with driftscope-cli merge."));

    std::vector<std::size_t> selected;
    saved.result.dumpPairs.clear();
    for (std::size_t index = 0; index < file->run().result.dumpPairs.size(); ++index) {
        const DumpPairSummary &summary = file->run().result.dumpPairs[index];
        if (options.selects(summary.dumpPair.target.front())) {
            selected.push_back(index);
            saved.result.dumpPairs.push_back(summary);
        }
    }
    if (selected.empty())
        throw Error(options.target,
                    TranslatableMessage::tr("None of the selected steps and ranks has a dump to compare."));

    ComparisonPlan plan = restorePlan(saved, [file, selected](std::size_t dumpPairIndex, const TaskContext &loading) {
        return file->load(selected[dumpPairIndex], loading);
    });
    if (selected.size() == file->run().result.dumpPairs.size())
        plan.stored->report = ComparisonReportPtr(file, &file->run().result);
    if (options.rules && options.rules != saved.result.rules)
        plan.options.rules = options.rules;
    for (const auto &[key, acceptedError] : options.suppressions)
        plan.options.suppressions[key] = acceptedError;
    if (!options.mapping.empty())
        plan.options.mapping = options.mapping;
    if (options.vocabulary)
        plan.options.vocabulary = options.vocabulary;
    return plan;
}

} // namespace driftscope
