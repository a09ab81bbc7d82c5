// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/singlesave/SingleSaveImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/archives/NamedTensorDump.h"

#include <algorithm>
#include <set>

namespace driftscope {
namespace {

/// The subdirectories of @p directory that are named @p prefix and a number.
std::map<int, std::filesystem::path> findNumberedDirectories(const std::filesystem::path &directory,
                                                             std::string_view prefix)
{
    std::map<int, std::filesystem::path> found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
        if (const std::optional<int> number = parseDirectoryNumber(prefix, entry->path()))
            found[*number] = entry->path();
    }
    return found;
}

/// SingleSave writes <tag>.json beside the arrays of each tag.
bool hasTagSummary(const std::filesystem::path &rankDirectory, const std::string &tag)
{
    if (tag == "dump" || tag == "debug")
        return false; // data/dump/step0/rank0/dump.json is an ordinary dump.
    const auto microSteps = findNumberedDirectories(rankDirectory, "micro_step");
    std::error_code ignored;
    return std::filesystem::exists((microSteps.empty() ? rankDirectory : microSteps.begin()->second) / (tag + ".json"),
                                   ignored);
}

class SingleSaveImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/single-save"; }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        if (getAbsoluteParent(directory.path / "entry").filename() != "data")
            return DetectionScope::None;
        std::map<std::pair<int, int>, std::vector<std::string>> rankDirectories;
        bool hasSummary = false;
        for (const std::string &tag : directory.subdirectories) {
            for (const auto &[step, stepDirectory] : findNumberedDirectories(directory.path / tag, "step")) {
                for (const auto &[rank, rankDirectory] : findNumberedDirectories(stepDirectory, "rank")) {
                    hasSummary = hasSummary || hasTagSummary(rankDirectory, tag);
                    rankDirectories[{step, rank}].push_back(rankDirectory);
                }
            }
        }
        if (!hasSummary)
            return DetectionScope::None;
        for (auto &[location, directories] : rankDirectories) {
            const auto [step, rank] = location;
            const std::filesystem::path pattern
                = directory.path / "*" / ("step" + std::to_string(step)) / ("rank" + std::to_string(rank)) / "*.npy";
            detected.add({pattern, directory.path, step, rank, std::move(directories)});
        }
        return DetectionScope::Subtree;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        NamedTensorDump tensors(source);
        for (const std::filesystem::path directory : source.moreFiles) {
            for (const std::filesystem::path file : listFilesRecursively(directory, {".npy"}, task)) {
                // The first micro step needs no prefix, so that it pairs with a run that has no micro steps.
                const bool hasPrefix = parseDirectoryNumber("micro_step", file.parent_path()).value_or(0) > 0;
                tensors.addArchive((directory / file).lexically_relative(source.tensorDirectory),
                                   (hasPrefix ? file.parent_path().native() + '.' : "") + file.stem().native());
            }
        }
        return std::move(tensors).finish();
    }
};

} // namespace

const Importer &getSingleSaveImporter()
{
    static const SingleSaveImporter importer;
    return importer;
}

} // namespace driftscope
