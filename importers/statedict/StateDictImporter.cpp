// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/statedict/StateDictImporter.h"

#include "importers/archives/NamedTensorDump.h"

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

constexpr std::string_view stateDictIndexSuffix = ".bin.index.json";

class StateDictImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/torch"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        constexpr std::array<std::string_view, 5> suffixes = {".pt", ".pth", ".bin", ".ckpt", stateDictIndexSuffix};
        if (std::ranges::none_of(suffixes, [&](std::string_view suffix) { return file.native().ends_with(suffix); }))
            return std::nullopt;
        return makeCheckpointSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        for (const std::string_view name : {"pytorch_model.bin", "pytorch_model.bin.index.json"}) {
            if (directory.containsFile(name)) {
                detected.add(makeCheckpointSource(directory.path / name));
                return DetectionScope::Directory;
            }
        }
        return DetectionScope::None;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        NamedTensorDump tensors(source);
        if (source.file.ends_with(stateDictIndexSuffix))
            tensors.addShards(source.file, task);
        else
            tensors.addArchive(std::filesystem::path(source.file).filename());
        return std::move(tensors).finish();
    }
};

} // namespace

const Importer &getStateDictImporter()
{
    static const StateDictImporter importer;
    return importer;
}

} // namespace driftscope
