// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/shards/PartFiles.h"

#include "app/pipeline/Planning.h"
#include "app/pipeline/SavedComparison.h"
#include "base/Platform.h"
#include "model/InputKind.h"
#include "storage/DriftFile.h"
#include "storage/DriftWriter.h"

#include <QCryptographicHash>

#include <algorithm>
#include <filesystem>
#include <format>

namespace driftscope {
namespace {

std::string computeDigest(std::string_view bytes)
{
    return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha1).toHex().toStdString();
}

/// In a fixed order, and none if the directory cannot be read.
std::vector<std::filesystem::path> getEntries(const std::filesystem::path &directory)
{
    std::vector<std::filesystem::path> paths;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error); entry != end(entry); entry.increment(error))
        paths.push_back(entry->path());
    std::ranges::sort(paths);
    return paths;
}

void appendListing(std::string &listing, const std::filesystem::path &directory, const TaskContext &task,
                   bool isRecursive = false)
{
    for (const std::filesystem::path &path : getEntries(directory)) {
        task.throwIfCancelled();
        if (std::error_code ignored;
            isRecursive && std::filesystem::is_directory(std::filesystem::symlink_status(path, ignored)))
            appendListing(listing, path, task, true);
        // Reports may be written beside a dump, and must not make it look changed.
        const bool isOutput = path.extension() == ".drift" || path.extension() == ".tmp";
        const platform::Result<platform::FileMetadata> file = platform::getFileMetadata(path);
        if (isOutput || !file || !file->isRegularFile)
            continue;
        listing += std::format("{}/{}/{}/{}/{}/", path.filename().native(), file->size, file->modificationSeconds,
                               file->modificationNanoseconds, file->mode);
    }
}

} // namespace

std::vector<std::string> getPartNames(const std::vector<DumpPair> &dumpPairs)
{
    std::vector<std::string> names = makeDistinguishingSuffixes(dumpPairs);
    for (std::size_t index = 0; index < dumpPairs.size(); ++index) {
        std::string name = "part";
        if (const std::optional<int> step = dumpPairs[index].step())
            name += "_step" + std::to_string(*step);
        if (const std::optional<int> rank = dumpPairs[index].rank())
            name += "_rank" + std::to_string(*rank);
        names[index] = name + names[index] + ".drift";
    }
    return names;
}

std::set<std::optional<int>> getRanks(const ShardRecord &record)
{
    std::set<std::optional<int>> ranks;
    for (const PlannedPart &part : record.plan) {
        for (const DumpSource &source : part.dumpPair.target)
            ranks.insert(source.rank);
    }
    return ranks;
}

std::string getPlanName(const ShardRecord &record)
{
    std::string ranks;
    for (const std::optional<int> rank : getRanks(record))
        ranks += std::to_string(rank.value_or(0)) + ',';
    return "plan_" + std::to_string(record.index) + "of" + std::to_string(record.count) + '_'
        + computeDigest(ranks).substr(0, 8) + ".drift";
}

std::vector<SavedReport> readPlans(const std::string &directory, const TaskContext &task)
{
    std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
    for (const std::filesystem::path &path : getEntries(directory)) {
        std::error_code error;
        if (path.filename().native().starts_with("plan_") && isDriftFile(path))
            files.emplace_back(std::filesystem::last_write_time(path, error), path);
    }
    std::ranges::sort(files, std::greater());
    std::vector<SavedReport> plans;
    for (const auto &file : files) {
        try {
            if (const DriftFile plan(file.second, task); plan.run().shard)
                plans.push_back(plan.run());
        } catch (const Error &) {
            continue; // Merging names the shard whose plan is lost.
        }
    }
    return plans;
}

std::string computeSettingsDigest(const ComparisonPipeline &pipeline)
{
    SavedReport settings = makeSavedReport(pipeline.plan(), {});
    std::string rest = DRIFTSCOPE_VERSION;
    for (std::string *path : {&settings.target, &settings.bench, &settings.baseline})
        rest += std::exchange(*path, {}).empty() ? " without" : " with";
    settings.planning.clear();
    for (const std::set<int> *numbers : {&pipeline.options().steps, &pipeline.options().ranks}) {
        rest += ' ';
        for (const int number : *numbers)
            rest += std::to_string(number) + ',';
    }
    return computeDigest(encodeSavedReport(settings) + rest);
}

std::string computeDumpsDigest(const std::vector<DumpSource> &sources, const std::set<std::string> &givenPaths,
                               const TaskContext &task)
{
    std::string listing;
    for (const DumpSource &source : sources) {
        listing += source.file + '\n';
        appendListing(listing, std::filesystem::path(source.file).parent_path(), task);
        // Megatron, SingleSave and ATB keep their tensors in subdirectories.
        const bool isGivenFile = givenPaths.contains(source.file);
        appendListing(listing, source.tensorDirectory, task, getInputKind(source) != InputKind::Calls && !isGivenFile);
    }
    return computeDigest(listing);
}

} // namespace driftscope
