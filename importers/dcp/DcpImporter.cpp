// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/dcp/DcpImporter.h"

#include "importers/archives/NamedTensorDump.h"
#include "importers/dcp/DcpMetadata.h"
#include "importers/megatron/MegatronImporter.h"

#include <algorithm>

namespace driftscope {
namespace {

class DcpImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "tensors/torch-distributed"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (file.filename() != dcpMetadataFileName && file.extension() != ".distcp")
            return std::nullopt;
        return makeCheckpointSource(file.parent_path() / dcpMetadataFileName);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        const std::optional<std::filesystem::path> iteration = findLatestIteration(directory);
        std::error_code ignored;
        if (iteration ? !std::filesystem::exists(*iteration / dcpMetadataFileName, ignored)
                      : std::ranges::none_of(directory.files,
                                             [](const std::string &file) { return file.ends_with(".distcp"); }))
            return DetectionScope::None;
        detected.add(makeCheckpointSource(iteration.value_or(directory.path) / dcpMetadataFileName));
        return DetectionScope::Subtree;
    }

    ImportedData import(const DumpSource &source, const TaskContext & /*task*/) const override
    {
        NamedTensorDump tensors(source);
        tensors.addArchive(std::string(dcpMetadataFileName));
        return std::move(tensors).finish();
    }
};

} // namespace

const Importer &getDcpImporter()
{
    static const DcpImporter importer;
    return importer;
}

} // namespace driftscope
