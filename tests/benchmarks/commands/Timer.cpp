// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/Timer.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/Files.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace driftscope::bench {
namespace {

namespace fs = std::filesystem;

bool hasFailed(const Usage &usage)
{
    return usage.status != 0 && usage.status != 1 && usage.status != 3;
}

Arguments joined(Arguments first, const Arguments &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

template<typename Measure>
auto computeMedian(int repeats, const Measure &measure)
{
    std::vector<decltype(measure())> results(repeats);
    std::ranges::generate(results, measure);
    std::ranges::sort(results, {}, [](const auto &result) { return result.seconds; });
    return results[results.size() / 2];
}

} // namespace

Timer::Timer(const Programs &programs, int repeats, std::string scratch, std::string target, std::string bench)
    : m_programs(programs)
    , m_repeats(repeats)
    , m_scratch(std::move(scratch))
    , m_output(m_scratch + "/output")
    , m_log(m_scratch + "/log.txt")
    , m_target(std::move(target))
    , m_bench(std::move(bench))
{
    fs::remove_all(m_scratch);
    fs::create_directories(m_scratch);
}

void Timer::printHeader()
{
    std::printf("%-36s%9s%9s%9s%5s |%9s%9s%7s |%10s%9s%8s\n", "case", "wall s", "CPU s", "peak MB", "exit", "input MB",
                "read s", "GB/s", "msprobe s", "peak MB", "ratio");
}

/// The directory of a comparison that is made once, as the input of other cases.
std::string Timer::prepared(const std::string &name, const Arguments &arguments)
{
    std::string directory = m_scratch + '/' + name;
    if (fs::create_directory(directory))
        runOnce(joined({m_programs.cli, "compare", "-tp", m_target, "-gp", m_bench, "-o", directory}, arguments));
    return directory;
}

Arguments Timer::getCommand(const Case &timed)
{
    const auto saved = [&] { return filesBelow({prepared("saved", {"--format", "drift"})}).at(0); };
    const Arguments compare = {m_programs.cli, "compare", "-o", m_output, "-tp"};
    const Arguments window = {m_programs.window, "--screenshot", m_output + "/window.png"};
    Arguments arguments = timed.arguments;
    for (std::string &argument : arguments) {
        if (constexpr std::string_view mark = "{input}"; argument.starts_with(mark))
            argument.replace(0, mark.size(), fs::path(m_target).parent_path().native());
        else if (constexpr std::string_view outputMark = "{output}"; argument.starts_with(outputMark))
            argument.replace(0, outputMark.size(), m_output);
    }
    switch (timed.kind) {
    case Case::Kind::SingleRun:
        return joined(joined(compare, {m_target}), arguments);
    case Case::Kind::Window:
        return joined(joined(window, {m_target, m_bench}), arguments);
    case Case::Kind::CliCommand:
        return joined({m_programs.cli}, arguments);
    case Case::Kind::WindowCommand:
        return joined(window, arguments);
    case Case::Kind::OpenSaved:
        return joined(joined(compare, {saved()}), arguments);
    case Case::Kind::OpenSavedWindow:
        return joined(joined(window, {saved()}), arguments);
    case Case::Kind::MergeParts:
        return joined({m_programs.cli, "merge", prepared("parts", {"--shard", "0/1"}), "-o", m_output}, arguments);
    default:
        return joined(joined(compare, {m_target, "-gp", m_bench}), arguments);
    }
}

/// `msprobe compare` takes two dump.json files or two step directories, so a longer run needs a command for each step.
std::vector<Arguments> Timer::getPeerCommands(PeerJob job) const
{
    if (job == PeerJob::Graph)
        return {{m_programs.msprobe, "graph_visualize", "-tp", m_target, "-gp", m_bench, "-o", m_output}};
    const ComparisonPipeline run({.target = m_target, .bench = m_bench});
    const auto getPath = [&](const DumpSource &source) -> std::string {
        return run.dumpPairs().size() == 1 ? fs::path(source.file) : fs::path(source.file).parent_path().parent_path();
    };
    std::vector<Arguments> commands;
    for (const DumpPair &dumpPair : run.dumpPairs()) {
        Arguments command = {m_programs.msprobe, "compare", "-o", m_output};
        command = joined(command, {"-tp", getPath(dumpPair.target.front()), "-gp", getPath(dumpPair.bench.front())});
        if (job == PeerJob::Xlsx && m_programs.msprobeWritesCsv)
            command.emplace_back("--xlsx");
        if (commands.empty() || commands.back() != command)
            commands.push_back(std::move(command));
    }
    return commands;
}

Usage Timer::runOnce(const Arguments &command, std::optional<double> interruptAfter) const
{
    fs::remove_all(m_output);
    fs::create_directory(m_output);
    return runProcess(command, m_log, interruptAfter);
}

Usage Timer::slowestCancel(const Arguments &command) const
{
    constexpr int points = 8;
    const Usage whole = runOnce(command);
    Usage slowest = {.status = whole.status};
    for (int point = 1; point <= points; ++point)
        slowest.seconds = std::max(slowest.seconds, runOnce(command, whole.seconds * point / (points + 1)).seconds);
    return slowest;
}

/// Unset if msprobe failed or wrote nothing. It is slow, so each command runs once.
std::optional<Usage> Timer::peerUsage(PeerJob job)
{
    const std::vector<Arguments> commands = getPeerCommands(job);
    if (const auto known = m_peerRuns.find(commands); known != m_peerRuns.end())
        return known->second;
    Usage total;
    for (const Arguments &command : commands) {
        const Usage usage = runOnce(command);
        if (usage.status != 0 || fs::is_empty(m_output))
            return m_peerRuns[commands];
        total.seconds += usage.seconds;
        total.peakMegabytes = std::max(total.peakMegabytes, usage.peakMegabytes);
    }
    return m_peerRuns[commands] = total;
}

bool Timer::time(const std::string &label, const Case &timed)
{
    const bool needsWindow = timed.kind == Case::Kind::Window || timed.kind == Case::Kind::WindowCommand
        || timed.kind == Case::Kind::OpenSavedWindow;
    if (needsWindow && m_programs.window.empty())
        return true;
    const Arguments command = getCommand(timed);
    const auto inputFiles = [&] {
        std::vector<std::string> files = filesBelow({m_target, m_bench});
        if (timed.kind == Case::Kind::Cold)
            evictFromCache(files);
        return files;
    };
    // Reading first also warms the cache.
    const PlainRead read = computeMedian(m_repeats, [&] { return readScalar(inputFiles()); });
    const Usage usage = timed.kind == Case::Kind::Cancel ? slowestCancel(command) : computeMedian(m_repeats, [&] {
        if (timed.kind == Case::Kind::Cold)
            inputFiles();
        return runOnce(command);
    });
    std::printf("%-36s%9.3f%9.3f%9.0f%5d |%9.1f%9.3f%7.1f |", label.c_str(), usage.seconds, usage.cpuSeconds,
                usage.peakMegabytes, usage.status, read.megabytes, read.seconds, read.megabytes / read.seconds / 1000);
    if (hasFailed(usage)) {
        std::printf(" FAILED:\n%s\n", test::readFile(m_log).c_str());
        return false;
    }
    if (timed.peer != PeerJob::None && !m_programs.msprobe.empty()) {
        std::fflush(stdout);
        if (const std::optional<Usage> peer = peerUsage(timed.peer))
            std::printf("%10.1f%9.0f%7.0fx", peer->seconds, peer->peakMegabytes, peer->seconds / usage.seconds);
        else
            std::printf("%10s", "failed");
    }
    std::printf("\n");
    std::fflush(stdout);
    return true;
}

} // namespace driftscope::bench
