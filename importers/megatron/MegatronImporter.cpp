// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/megatron/MegatronImporter.h"

#include "importers/archives/NamedTensorDump.h"
#include "importers/megatron/MegatronCheckpoint.h"

#include <QString>

#include <algorithm>

namespace driftscope {
namespace {

class MegatronImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/megatron"; }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        const std::optional<std::filesystem::path> iteration = findLatestIteration(directory);
        const auto isRankDirectory = [](const std::string &name) { return name.starts_with(megatronRankPrefix); };
        if (!iteration && std::ranges::none_of(directory.subdirectories, isRankDirectory))
            return DetectionScope::None;
        detected.add(makeCheckpointSource(iteration.value_or(directory.path) / "mp_rank_*"));
        return DetectionScope::Subtree;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importMegatronCheckpoint(source, task);
    }
};

} // namespace

const Importer &getMegatronImporter()
{
    static const MegatronImporter importer;
    return importer;
}

std::optional<std::filesystem::path> findLatestIteration(const DirectoryListing &directory)
{
    constexpr std::string_view trackerName = "latest_checkpointed_iteration.txt";
    if (!directory.containsFile(trackerName))
        return std::nullopt;
    const QString iteration = toQString(FileBytes(directory.path / trackerName).readUpTo(0, 64)).trimmed();
    const std::string name
        = iteration == u"release" ? "release" : "iter_" + iteration.rightJustified(7, u'0').toStdString();
    return directory.containsSubdirectory(name) ? std::optional(directory.path / name) : std::nullopt;
}

} // namespace driftscope
