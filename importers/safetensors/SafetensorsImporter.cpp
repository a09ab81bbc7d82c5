// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/safetensors/SafetensorsImporter.h"

#include "importers/archives/NamedTensorDump.h"

#include <QRegularExpression>

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::string_view safetensorsIndexSuffix = ".safetensors.index.json";
constexpr std::string_view allSafetensorsFiles = "*.safetensors";

/// Shards named "-<K>-of-<N>" share one namespace and must all be present. Any other file is a prefix of its tensors.
void addUnindexedFiles(const DumpSource &source, NamedTensorDump &tensors, const TaskContext &task)
{
    static const QRegularExpression shardPattern(QStringLiteral(R"(-\d+-of-(\d+)\.safetensors$)"));
    std::size_t shardCount = 0;
    std::size_t expectedCount = 0;
    for (const std::string &file : source.moreFiles) {
        task.throwIfCancelled();
        const std::filesystem::path name = std::filesystem::path(file).filename();
        const QRegularExpressionMatch shard = shardPattern.match(toQString(name.native()));
        shardCount += shard.hasMatch() ? 1 : 0;
        expectedCount = std::max<std::size_t>(expectedCount, shard.captured(1).toULongLong());
        tensors.addArchive(name, shard.hasMatch() ? std::string() : name.stem().native());
    }
    if (shardCount < expectedCount)
        throw Error(
            source.tensorDirectory,
            TranslatableMessage::tr("Expected %1 %{shard|shards}, found %2.").arg(expectedCount).arg(shardCount));
}

class SafetensorsImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/safetensors"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (file.extension() != ".safetensors" && !file.native().ends_with(safetensorsIndexSuffix))
            return std::nullopt;
        return makeCheckpointSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        const auto index = std::ranges::find_if(
            directory.files, [](const std::string &file) { return file.ends_with(safetensorsIndexSuffix); });
        DumpSource source = makeCheckpointSource(directory.path / allSafetensorsFiles);
        for (const std::string &file : directory.files) {
            if (file.ends_with(".safetensors"))
                source.moreFiles.push_back(directory.path / file);
        }
        // transformers loads in this order, too.
        if (directory.containsFile("model.safetensors"))
            source = makeCheckpointSource(directory.path / "model.safetensors");
        else if (index != directory.files.end())
            source = makeCheckpointSource(directory.path / *index);
        else if (source.moreFiles.empty())
            return DetectionScope::None;
        else if (source.moreFiles.size() == 1
                 && !std::filesystem::path(source.moreFiles.front()).stem().native().contains("-of-"))
            source = makeCheckpointSource(source.moreFiles.front());
        detected.add(std::move(source));
        return DetectionScope::Directory;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        NamedTensorDump tensors(source);
        if (source.file.ends_with(safetensorsIndexSuffix))
            tensors.addShards(source.file, task);
        else if (!source.moreFiles.empty())
            addUnindexedFiles(source, tensors, task);
        else
            tensors.addArchive(std::filesystem::path(source.file).filename());
        return std::move(tensors).finish();
    }
};

} // namespace

const Importer &getSafetensorsImporter()
{
    static const SafetensorsImporter importer;
    return importer;
}

} // namespace driftscope
