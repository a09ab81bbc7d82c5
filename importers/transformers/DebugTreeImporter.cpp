// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/transformers/DebugTreeImporter.h"

#include "importers/archives/NamedTensorDump.h"
#include "importers/transformers/DebugTree.h"

namespace driftscope {
namespace {

constexpr std::string_view fullTreeSuffix = "_debug_tree_FULL_TENSORS.json";
constexpr std::string_view summaryTreeSuffix = "_debug_tree_SUMMARY.json";

class DebugTreeImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "activations/transformers"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (!file.native().ends_with(fullTreeSuffix) && !file.native().ends_with(summaryTreeSuffix))
            return std::nullopt;
        return makeCheckpointSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        for (const std::string_view suffix : {fullTreeSuffix, summaryTreeSuffix}) {
            const std::size_t countBefore = detected.sources().size();
            for (const std::string &file : directory.files) {
                if (file.ends_with(suffix))
                    detected.add(makeCheckpointSource(directory.path / file));
            }
            if (detected.sources().size() > countBefore)
                return DetectionScope::Directory;
        }
        return DetectionScope::None;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importDebugTree(source, FileBytes(source.file), task);
    }
};

} // namespace

const Importer &getDebugTreeImporter()
{
    static const DebugTreeImporter importer;
    return importer;
}

} // namespace driftscope
