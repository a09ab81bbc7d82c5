// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/Discovery.h"

#include "importers/DirectoryNames.h"
#include "importers/ImporterRegistry.h"
#include "importers/arrays/ArrayImporter.h"
#include "model/InputKind.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <ranges>
#include <set>

namespace driftscope {
namespace {

namespace fs = std::filesystem;

class DirectorySearch
{
public:
    DirectorySearch(Diagnostics &diagnostics, const TaskContext &task)
        : m_diagnostics(diagnostics)
        , m_task(task)
    {
    }

    std::vector<DumpSource> findSources(const fs::path &root)
    {
        m_queue = {root};
        for (std::uint64_t done = 0; !m_queue.empty(); ++done) {
            m_task.report(Stage::Discover, done, done + m_queue.size());
            const fs::path directory = std::move(m_queue.front());
            m_queue.pop_front();
            if (const std::error_code error = searchDirectory(directory)) {
                const TranslatableMessage cause
                    = TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message());
                if (directory == root)
                    throw Error(directory, cause);
                m_diagnostics.push_back({Severity::Warning, directory, cause});
            }
        }
        return std::move(m_detected.sources());
    }

private:
    /// Links may form loops, or give a second name such as "latest" to a directory that was already searched. A link
    /// that names another step is searched again.
    bool markVisited(const fs::path &directory, const fs::path &canonical)
    {
        const StepAndRank location = parseStepAndRank(directory);
        const bool isNewDirectory = m_visitedDirectories.insert(canonical).second;
        const bool isNewLocation = m_visitedLocations.emplace(canonical, location).second;
        return isNewDirectory || (isNewLocation && location.step);
    }

    std::error_code searchDirectory(const fs::path &directory)
    {
        std::error_code error;
        const fs::path canonical = fs::canonical(directory, error);
        if (error || !markVisited(directory, canonical))
            return error;

        DirectoryListing listing{directory};
        std::set<std::string> links;
        for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
            m_task.throwIfCancelled();
            std::error_code ignored;
            const bool isDirectory = entry->is_directory(ignored);
            (isDirectory ? listing.subdirectories : listing.files).push_back(entry->path().filename());
            if (isDirectory && entry->is_symlink(ignored))
                links.insert(listing.subdirectories.back());
        }
        std::ranges::sort(listing.files);
        std::ranges::sort(listing.subdirectories);
        if (!error && detectDirectoryFormat(listing, m_detected) == DetectionScope::Subtree)
            return {};

        std::erase_if(listing.subdirectories, isPayloadDirectory);
        for (const std::string &name : listing.subdirectories | std::views::reverse) {
            if (!links.contains(name))
                m_queue.push_front(directory / name);
        }
        for (const std::string &name : listing.subdirectories) {
            if (links.contains(name))
                m_queue.push_back(directory / name);
        }
        return error;
    }

    Diagnostics &m_diagnostics;
    const TaskContext &m_task;
    DetectedSources m_detected{m_diagnostics};
    std::deque<fs::path> m_queue; ///< Real directories precede links, so that a dump is found under its own name.
    std::set<fs::path> m_visitedDirectories;
    std::set<std::pair<fs::path, StepAndRank>> m_visitedLocations;
};

/// A process outside the process group, such as a launcher or an API server, dumps beside the ranks.
void dropProcessesBesideRanks(std::vector<DumpSource> &sources, Diagnostics &diagnostics)
{
    std::set<fs::path> stepsWithRanks;
    for (const DumpSource &source : sources) {
        if (source.rank)
            stepsWithRanks.insert(fs::path(source.file).parent_path().parent_path());
    }
    std::erase_if(sources, [&](const DumpSource &source) {
        const fs::path directory = fs::path(source.file).parent_path();
        if (!stepsWithRanks.contains(directory.parent_path())
            || !(parseDirectoryNumber("proc", directory) || parseDirectoryNumber("pid", directory)))
            return false;
        diagnostics.push_back({Severity::Info, directory,
                               TranslatableMessage::tr("This process is not one of the ranks beside it, so it was "
                                                       "skipped. To compare it, specify its path.")});
        return true;
    });
}

/// A run's directory often holds checkpoints and check results beside its dumps, and a checkpoint's directory holds
/// earlier ones. Keeps what the user most likely meant by @p root.
void dropSecondarySources(const fs::path &root, std::vector<DumpSource> &sources, Diagnostics &diagnostics)
{
    const auto getPrecedence = [&](const DumpSource &source) {
        const InputKind kind = getInputKind(source);
        if (kind <= InputKind::ForeignCalls)
            return 0;
        if (kind != InputKind::NamedTensors)
            return 4;
        std::error_code ignored;
        return source.step ? 1 : fs::equivalent(source.tensorDirectory, root, ignored) ? 2 : 3;
    };
    const int best = std::ranges::min(sources | std::views::transform(getPrecedence));
    std::erase_if(sources, [&](const DumpSource &source) {
        if (getPrecedence(source) != best)
            diagnostics.push_back(
                {Severity::Info, source.file,
                 TranslatableMessage::tr(
                     "Skipped in favour of the directory's other contents. To compare it, specify its own path.")});
        return getPrecedence(source) != best;
    });
}

} // namespace

std::vector<DumpSource> discoverDumps(const std::string &path, Diagnostics &diagnostics, const TaskContext &task)
{
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found)
        throw Error(path, TranslatableMessage::tr("No such file or directory."));
    if (error)
        throw Error(path, TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message()));
    if (!fs::is_directory(status))
        return {detectFileFormat(path)};

    const std::size_t diagnosticCountBefore = diagnostics.size();
    std::vector<DumpSource> sources = DirectorySearch(diagnostics, task).findSources(path);
    dropProcessesBesideRanks(sources, diagnostics);
    // An msprobe dump that lost its dump.json has been diagnosed, and is not a directory of loose tensors.
    if (sources.empty() && diagnostics.size() == diagnosticCountBefore) {
        if (std::optional<DumpSource> source = detectTensorDirectory(path, task))
            sources.push_back(std::move(*source));
    }
    if (sources.empty())
        throw Error(path,
                    TranslatableMessage::tr("No dump.json, debug.json, checkpoint or other supported input was found "
                                            "in this directory or below it."));
    dropSecondarySources(path, sources, diagnostics);
    std::sort(sources.begin(), sources.end(), [](const DumpSource &left, const DumpSource &right) {
        if (left.step != right.step || left.rank != right.rank)
            return std::tie(left.step, left.rank) < std::tie(right.step, right.rank);
        return padNumbers(left.file) < padNumbers(right.file);
    });
    return sources;
}

} // namespace driftscope
