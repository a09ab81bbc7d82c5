// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/arrays/ArrayImporter.h"

#include "importers/archives/NamedTensorDump.h"

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::string_view allTensorFiles = "*";

std::vector<std::string> listTensorFiles(const std::filesystem::path &root, const TaskContext &task)
{
    return listFilesRecursively(root, {".npy", ".npz", ".pt", ".pth"}, task);
}

class ArrayImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/arrays"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (file.extension() != ".npz" && file.extension() != ".npy")
            return std::nullopt;
        return makeCheckpointSource(file);
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        NamedTensorDump tensors(source);
        if (const std::string name = std::filesystem::path(source.file).filename(); name != allTensorFiles) {
            tensors.addArchive(name);
            return std::move(tensors).finish();
        }
        const std::vector<std::string> files = listTensorFiles(source.tensorDirectory, task);
        for (std::size_t index = 0; index < files.size(); ++index) {
            task.report(Stage::Import, index, files.size());
            std::string prefix = files[index].substr(0, files[index].rfind('.'));
            std::ranges::replace(prefix, '/', '.');
            tensors.addArchive(files[index], prefix);
        }
        return std::move(tensors).finish();
    }
};

} // namespace

const Importer &getArrayImporter()
{
    static const ArrayImporter importer;
    return importer;
}

std::optional<DumpSource> detectTensorDirectory(const std::filesystem::path &root, const TaskContext &task)
{
    if (listTensorFiles(root, task).empty())
        return std::nullopt;
    DumpSource source = makeCheckpointSource(root / allTensorFiles);
    source.format = getArrayImporter().formatName();
    return source;
}

} // namespace driftscope
