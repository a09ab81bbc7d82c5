// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Planning.h"

#include "app/pipeline/MergePlanning.h"
#include "app/pipeline/StepRankMatching.h"
#include "model/InputKind.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

namespace driftscope {
namespace {

using StepDumps = std::vector<DumpSource>;

/// The steps that one collector wrote. A run has several series if it dumps several stages or models.
struct Series
{
    std::string fileName;
    std::filesystem::path directory; ///< The one that holds the step directories, relative to the run's other series.
    std::vector<StepDumps> steps;
};

/// Shorter numbers first, so that "stage2" precedes "stage10".
bool isEarlierSeries(const Series &left, const Series &right)
{
    return std::tuple(left.directory.native().size(), left.directory)
        < std::tuple(right.directory.native().size(), right.directory);
}

std::filesystem::path getSeriesDirectory(const DumpSource &source)
{
    const std::filesystem::path process = std::filesystem::path(source.file).parent_path();
    if (!source.step)
        return source.rank ? process.parent_path() : process;
    return process.filename().native().starts_with("step") ? process.parent_path()
                                                           : process.parent_path().parent_path();
}

/// Directories that hold different steps or ranks, such as one directory a host, make up one series.
bool hasRepeatedLocations(const std::vector<DumpSource> &sources)
{
    std::set<std::tuple<std::string, std::optional<int>, std::optional<int>>> locations;
    return !std::ranges::all_of(sources, [&](const DumpSource &source) {
        return locations.emplace(std::filesystem::path(source.file).filename(), source.step, source.rank).second;
    });
}

std::vector<Series> getSeries(const std::vector<DumpSource> &sources, const std::filesystem::path &root,
                              bool byDirectory)
{
    std::map<std::pair<std::string, std::filesystem::path>, std::map<std::optional<int>, StepDumps>> grouped;
    for (const DumpSource &source : sources) {
        const std::filesystem::path directory = byDirectory ? getSeriesDirectory(source).lexically_relative(root) : "";
        grouped[{std::filesystem::path(source.file).filename(), directory}][source.step].push_back(source);
    }
    std::vector<Series> all;
    for (auto &[key, steps] : grouped) {
        all.push_back({key.first, key.second, {}});
        for (auto &step : steps)
            all.back().steps.push_back(std::move(step.second));
    }
    std::ranges::stable_sort(all, isEarlierSeries);
    return all;
}

std::string getStepDirectory(const StepDumps &step)
{
    return std::filesystem::path(step.front().file).parent_path().parent_path();
}

/// How many of the dump's step and rank directories lie below @p root.
std::ptrdiff_t computeDepth(const DumpSource &source, const std::string &root)
{
    const std::filesystem::path below = std::filesystem::path(source.file).parent_path().lexically_relative(root);
    return std::min<std::ptrdiff_t>(
        2, std::ranges::count_if(below, [](const auto &name) { return name != "." && name != ".."; }));
}

class Planner
{
public:
    Planner(const ComparisonOptions &options, Diagnostics &diagnostics, const TaskContext &task)
        : m_options(options)
        , m_diagnostics(diagnostics)
        , m_task(task)
        , m_mergePlanner(options, diagnostics, task)
    {
    }

    std::vector<DumpPair> plan(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench) &&
    {
        if (bench.empty() && m_options.layouts) {
            for (const Series &series : getSeries(target, m_options.target, hasRepeatedLocations(target))) {
                for (const StepDumps &step : series.steps)
                    addMerged(step, {});
            }
            return std::move(m_dumpPairs);
        }
        if (bench.empty()) {
            for (const DumpSource &source : target)
                add({{source}, {}});
            return std::move(m_dumpPairs);
        }
        if (pairWithCheckpoint(target, bench))
            return std::move(m_dumpPairs);
        const bool byDirectory = hasRepeatedLocations(target) || hasRepeatedLocations(bench);
        pairSeries(getSeries(target, m_options.target, byDirectory), getSeries(bench, m_options.bench, byDirectory));
        reportSkippedDumps(target, bench);
        return std::move(m_dumpPairs);
    }

private:
    /// A run loads its checkpoint once, so only the first selected step is compared with it, on every rank.
    bool pairWithCheckpoint(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench)
    {
        const bool isTargetRun = getInputKind(target.front()) == InputKind::Calls;
        const std::vector<DumpSource> &run = isTargetRun ? target : bench;
        const std::vector<DumpSource> &checkpoint = isTargetRun ? bench : target;
        if (checkpoint.size() != 1 || getInputKind(checkpoint.front()) != InputKind::NamedTensors
            || getInputKind(run.front()) != InputKind::Calls)
            return false;
        const auto first
            = std::ranges::find_if(run, [&](const DumpSource &source) { return m_options.selects(source); });
        for (const DumpSource &source : std::ranges::subrange(first, run.end())) {
            if (source.step == first->step && m_options.selects(source))
                m_dumpPairs.push_back(isTargetRun ? DumpPair{{source}, checkpoint} : DumpPair{checkpoint, {source}});
        }
        return true;
    }

    void add(DumpPair dumpPair)
    {
        for (const auto *side : {&dumpPair.target, &dumpPair.bench}) {
            for (const DumpSource &source : *side)
                m_pairedFiles.insert(source.file);
        }
        if (std::ranges::any_of(dumpPair.target, [&](const DumpSource &source) { return m_options.selects(source); }))
            m_dumpPairs.push_back(std::move(dumpPair));
    }

    /// Series with the same directory name pair first, and the others in order.
    void pairSeries(const std::vector<Series> &target, std::vector<Series> bench)
    {
        std::vector<std::optional<Series>> partners(target.size());
        for (const bool needsSameDirectory : {true, false}) {
            for (std::size_t index = 0; index < target.size(); ++index) {
                const auto found = std::ranges::find_if(bench, [&](const Series &series) {
                    const bool isOnlyChoice = target.size() == 1 && bench.size() == 1;
                    return (series.fileName == target[index].fileName || isOnlyChoice)
                        && (!needsSameDirectory || series.directory == target[index].directory);
                });
                if (partners[index] || found == bench.end())
                    continue;
                if (found->directory != target[index].directory && target.size() + bench.size() > 2) {
                    m_diagnostics.push_back(
                        {Severity::Warning, getStepDirectory(target[index].steps.front()),
                         TranslatableMessage::tr("Paired with %1 by order alone, because the directory names differ.")
                             .arg(getStepDirectory(found->steps.front()))});
                }
                partners[index] = std::move(*found);
                bench.erase(found);
            }
        }
        for (std::size_t index = 0; index < target.size(); ++index) {
            if (partners[index])
                pairSteps(target[index].steps, partners[index]->steps);
        }
    }

    void pairSteps(const std::vector<StepDumps> &target, const std::vector<StepDumps> &bench)
    {
        // Ranks are fed different data, so both sides must show the inputs of the same one.
        const std::optional<int> rank = std::max(target.front().front().rank, bench.front().front().rank);
        const auto findCandidates = [&](const std::vector<StepDumps> &steps) {
            std::vector<Candidate> candidates;
            for (const StepDumps &step : steps) {
                const auto found = std::ranges::find(step, rank, &DumpSource::rank);
                candidates.push_back({step.front().step, found == step.end() ? &step.front() : &*found});
            }
            return candidates;
        };
        const StepRankMatching matching = matchSteps(findCandidates(target), findCandidates(bench), m_task);
        for (std::size_t index = 0; index < target.size(); ++index) {
            if (!matching.partners[index])
                continue;
            const StepDumps &partner = bench[*matching.partners[index]];
            const std::size_t countBefore = m_dumpPairs.size();
            pairRanks(target[index], partner);
            if (m_dumpPairs.size() > countBefore && target.size() + bench.size() > 2)
                explain(matching.basis, getStepDirectory(target[index]), getStepDirectory(partner));
        }
    }

    bool addMerged(const StepDumps &target, const StepDumps &bench)
    {
        const std::vector<DumpPair> merged = m_mergePlanner.plan(target, bench);
        for (const DumpPair &dumpPair : merged)
            add(dumpPair);
        return !merged.empty();
    }

    void pairRanks(const StepDumps &target, const StepDumps &bench)
    {
        if (addMerged(target, bench))
            return;
        const auto findCandidates = [](const StepDumps &step) {
            std::vector<Candidate> candidates;
            for (const DumpSource &source : step)
                candidates.push_back({source.rank, &source});
            return candidates;
        };
        const StepRankMatching matching = matchRanks(findCandidates(target), findCandidates(bench), m_task);
        for (std::size_t index = 0; index < target.size(); ++index) {
            if (!matching.partners[index])
                continue;
            const DumpSource &partner = bench[*matching.partners[index]];
            add({{target[index]}, {partner}});
            if (m_options.selects(target[index]) && target.size() + bench.size() > 2)
                explain(matching.basis, target[index].file, partner.file);
        }
    }

    void explain(StepRankMatching::Basis basis, const std::string &target, const std::string &bench)
    {
        if (basis == StepRankMatching::Basis::Inputs) {
            m_diagnostics.push_back(
                {Severity::Info, target,
                 TranslatableMessage::tr("Paired with %1, based on the model inputs of the two runs.").arg(bench)});
        } else if (basis == StepRankMatching::Basis::Order) {
            m_diagnostics.push_back(
                {Severity::Warning, target,
                 TranslatableMessage::tr(
                     "Paired with %1 by order alone: neither the numbers nor the model inputs agree.")
                     .arg(bench)});
        }
    }

    void reportSkippedDumps(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench)
    {
        const auto isSkipped = [&](const DumpSource &source) {
            return m_options.selects(source) && !m_pairedFiles.contains(source.file);
        };
        for (const DumpSource &source : target | std::views::filter(isSkipped)) {
            m_diagnostics.push_back(
                {Severity::Error, source.file,
                 TranslatableMessage::tr(
                     "This target dump was not compared, because the bench has no corresponding dump.")});
        }
        // The target ended early, unless --step or a path that points deeper than the bench's left these out on
        // purpose.
        const bool pointsDeeper
            = computeDepth(target.front(), m_options.target) < computeDepth(bench.front(), m_options.bench);
        std::set<std::optional<int>> pairedSteps;
        for (const DumpPair &dumpPair : m_dumpPairs)
            pairedSteps.insert(dumpPair.bench.front().step);
        for (const DumpSource &source : bench | std::views::filter(isSkipped)) {
            const bool isOnPurpose = pointsDeeper || (!m_options.steps.empty() && !pairedSteps.contains(source.step));
            m_diagnostics.push_back(
                {isOnPurpose ? Severity::Warning : Severity::Error, source.file,
                 TranslatableMessage::tr(
                     "This bench dump was skipped, because the target has no corresponding dump.")});
        }
    }

    const ComparisonOptions &m_options;
    Diagnostics &m_diagnostics;
    const TaskContext &m_task;
    MergePlanner m_mergePlanner;
    std::vector<DumpPair> m_dumpPairs;
    std::set<std::string> m_pairedFiles;
};

/// A number that the user asked for and that no dump has is more often a typing error than a gap.
void reportAbsentNumbers(const std::vector<DumpSource> &target, const ComparisonOptions &options,
                         Diagnostics &diagnostics)
{
    const auto report = [&](std::set<int> absent, std::optional<int> DumpSource::*number, Severity severity,
                            TranslatableMessage message) {
        for (const DumpSource &source : target)
            absent.erase((source.*number).value_or(0));
        if (!absent.empty()) {
            diagnostics.push_back(
                {severity, options.target, std::move(message).arg(absent.size()).arg(*absent.begin())});
        }
    };
    if (std::ranges::none_of(target, &DumpSource::isTimeSeries))
        report(options.steps, &DumpSource::step, Severity::Error,
               TranslatableMessage::tr("The target lacks %1 of the selected steps, starting with step %2."));
    // A shard's host may see only its own ranks.
    report(options.ranks, &DumpSource::rank, Severity::Warning,
           TranslatableMessage::tr("The target lacks %1 of the selected ranks, starting with rank %2."));
}

} // namespace

std::vector<DumpPair> planDumpPairs(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench,
                                    const ComparisonOptions &options, Diagnostics &diagnostics, const TaskContext &task)
{
    reportAbsentNumbers(target, options, diagnostics);
    std::vector<DumpPair> dumpPairs = Planner(options, diagnostics, task).plan(target, bench);
    if (!dumpPairs.empty())
        return dumpPairs;
    if (options.steps.empty() && options.ranks.empty())
        throw Error(options.target, TranslatableMessage::tr("The bench has no dump of the same kind to compare with."));
    throw Error(options.target, TranslatableMessage::tr("None of the selected steps and ranks has a dump to compare."));
}

std::vector<std::string> makeDistinguishingSuffixes(const std::vector<DumpPair> &dumpPairs)
{
    std::map<std::pair<std::optional<int>, std::optional<int>>, int> counts;
    std::vector<std::string> suffixes;
    for (const DumpPair &dumpPair : dumpPairs) {
        const int count = ++counts[{dumpPair.step(), dumpPair.rank()}];
        suffixes.push_back(count == 1 ? "" : "_" + std::to_string(count));
    }
    return suffixes;
}

} // namespace driftscope
