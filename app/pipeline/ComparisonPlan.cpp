// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPlan.h"

#include "app/pipeline/DTensorGatherer.h"
#include "app/pipeline/Planning.h"
#include "importers/DirectoryNames.h"
#include "importers/Discovery.h"
#include "importers/tensors/TensorFiles.h"

#include <algorithm>
#include <filesystem>
#include <span>

namespace driftscope {
namespace {

/// Results outlive the working directory: a saved comparison finds its tensors again by these paths.
void makeAbsolute(std::string &path)
{
    std::error_code error;
    if (const auto absolute = std::filesystem::absolute(path, error); !error)
        path = absolute;
}

bool hasSpareBenchDump(const std::vector<DumpPair> &dumpPairs, const std::vector<DumpSource> &bench,
                       const ComparisonOptions &request)
{
    std::ptrdiff_t pairedCount = 0;
    for (const DumpPair &dumpPair : dumpPairs)
        pairedCount += std::ssize(dumpPair.bench);
    return std::ranges::count_if(bench, [&](const DumpSource &source) { return request.selects(source); })
        > pairedCount;
}

/// A step that neither run could be read for leaves no dump without a counterpart, but is missing all the same.
void escalateUnreadableDirectories(ComparisonPlan &plan, std::size_t targetDiagnosticCount)
{
    for (Diagnostic &diagnostic : std::span(plan.diagnostics).first(targetDiagnosticCount)) {
        const StepAndRank location = parseStepAndRank(diagnostic.file);
        DumpSource source;
        source.step = location.step;
        source.rank = location.rank;
        if (!location.rank && !plan.options.ranks.empty()) // The directory of a step holds every rank.
            source.rank = *plan.options.ranks.begin();
        if (diagnostic.severity != Severity::Warning || !(location.step || location.rank)
            || !plan.options.selects(source))
            continue;
        std::error_code error;
        const bool isUnreadable = !std::filesystem::is_empty(diagnostic.file, error) && error;
        if (isUnreadable || !std::ranges::contains(plan.dumpPairs, location.step, &DumpPair::step))
            diagnostic.severity = Severity::Error;
    }
}

void reportSelfComparison(ComparisonPlan &plan)
{
    for (const DumpPair &dumpPair : plan.dumpPairs) {
        std::error_code error;
        const auto target = std::filesystem::canonical(dumpPair.target.front().file, error);
        if (!error && !dumpPair.bench.empty()
            && target == std::filesystem::canonical(dumpPair.bench.front().file, error)) {
            plan.diagnostics.push_back(
                {Severity::Error, target,
                 TranslatableMessage::tr(
                     "The target and the bench resolve to the same directory, so the run was compared with itself.")});
            return;
        }
    }
}

void planBaseline(ComparisonPlan &plan, const std::vector<DumpSource> &bench, const TaskContext &task)
{
    if (bench.empty())
        throw Error(plan.options.baseline,
                    TranslatableMessage::tr("A baseline run is measured against the bench, but no bench was given."));
    Diagnostics
        ignoredDiagnostics; // Only the baseline dumps that a dump pair lacks matter, and those are reported below.
    const std::vector<DumpPair> baseline = planDumpPairs(discoverDumps(plan.options.baseline, plan.diagnostics, task),
                                                         bench, {}, ignoredDiagnostics, task);
    for (const DumpPair &dumpPair : plan.dumpPairs) {
        const auto found = std::ranges::find(baseline, dumpPair.bench, &DumpPair::bench);
        std::error_code ignored;
        const bool fits = found != baseline.end() && (dumpPair.isMerged() || !found->isMerged());
        if (fits && std::filesystem::equivalent(found->target.front().file, dumpPair.target.front().file, ignored))
            throw Error(plan.options.baseline,
                        TranslatableMessage::tr(
                            "The target cannot be its own baseline run. Specify a separate, fault-free run."));
        plan.baselines.push_back(fits ? *found : DumpPair());
        if (!fits) {
            plan.diagnostics.push_back(
                {Severity::Warning, dumpPair.bench.front().file,
                 TranslatableMessage::tr(
                     "The baseline run has no corresponding dump, so the rounding error is estimated.")});
        }
    }
}

} // namespace

ComparisonPlan planComparison(ComparisonOptions options, const TaskContext &task)
{
    ComparisonPlan plan{.options = std::move(options), .tensors = std::make_shared<TensorFiles>()};
    plan.dtensors = std::make_shared<DTensorGatherer>();
    for (std::string *path : {&plan.options.target, &plan.options.bench, &plan.options.baseline})
        makeAbsolute(*path);
    const std::vector<DumpSource> target = discoverDumps(plan.options.target, plan.diagnostics, task);
    const std::size_t targetDiagnosticCount = plan.diagnostics.size();
    std::vector<DumpSource> bench;
    if (!plan.options.bench.empty())
        bench = discoverDumps(plan.options.bench, plan.diagnostics, task);
    plan.dumpPairs = planDumpPairs(target, bench, plan.options, plan.diagnostics, task);
    // A target directory without a readable dump passes for an idle rank only if the bench has no dump to spare.
    if (bench.empty() || hasSpareBenchDump(plan.dumpPairs, bench, plan.options)) {
        for (Diagnostic &diagnostic : std::span(plan.diagnostics).first(targetDiagnosticCount))
            diagnostic.severity = diagnostic.severity == Severity::Info ? Severity::Info : Severity::Error;
    }
    escalateUnreadableDirectories(plan, targetDiagnosticCount);
    reportSelfComparison(plan);
    if (!plan.options.baseline.empty())
        planBaseline(plan, bench, task);
    return plan;
}

} // namespace driftscope
