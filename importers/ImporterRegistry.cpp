// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/ImporterRegistry.h"

#include "importers/aclgraph/AclGraphImporter.h"
#include "importers/arrays/ArrayImporter.h"
#include "importers/atb/AtbImporter.h"
#include "importers/checks/CheckResultImporter.h"
#include "importers/configuration/ConfigurationImporter.h"
#include "importers/dcp/DcpImporter.h"
#include "importers/json/JsonImporter.h"
#include "importers/kernels/KernelImporter.h"
#include "importers/megatron/MegatronImporter.h"
#include "importers/monitor/MonitorImporter.h"
#include "importers/offline/ResultImporter.h"
#include "importers/safetensors/SafetensorsImporter.h"
#include "importers/sglang/SglangImporter.h"
#include "importers/singlesave/SingleSaveImporter.h"
#include "importers/statedict/StateDictImporter.h"
#include "importers/transformers/DebugTreeImporter.h"

#include <algorithm>
#include <array>
#include <span>

namespace driftscope {
namespace {

/// In order of precedence: the first importer that detects a path gets it, so a specific format precedes a general one.
std::span<const Importer *const> getImporters()
{
    static const std::vector<const Importer *> importers = {
        &getJsonImporter(),          &getAclGraphImporter(),    &getMonitorImporter(),    &getResultImporter(),
        &getAtbImporter(),           &getCheckResultImporter(), &getKernelImporter(),     &getDebugTreeImporter(),
        &getSglangDumperImporter(),  &getSglangHookImporter(),  &getSingleSaveImporter(), &getDcpImporter(),
        &getMegatronImporter(),      &getSafetensorsImporter(), &getStateDictImporter(),  &getArrayImporter(),
        &getConfigurationImporter(),
    };
    return importers;
}

bool hasArchiveExtension(const std::filesystem::path &file)
{
    constexpr std::array extensions = {".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".7z", ".rar"};
    return std::ranges::any_of(extensions, [&](const char *extension) { return file.extension() == extension; });
}

} // namespace

DumpSource detectFileFormat(const std::filesystem::path &file)
{
    for (const Importer *importer : getImporters()) {
        if (std::optional<DumpSource> source = importer->detectFile(file)) {
            source->format = importer->formatName();
            return *source;
        }
    }
    if (hasArchiveExtension(file))
        throw Error(file, TranslatableMessage::tr("This is an archive: extract it first."));
    DumpSource source = makeJsonSource(file);
    source.format = getJsonImporter().formatName();
    return source;
}

DetectionScope detectDirectoryFormat(const DirectoryListing &directory, DetectedSources &detected)
{
    for (const Importer *importer : getImporters()) {
        const std::size_t firstNewIndex = detected.sources().size();
        const DetectionScope scope = importer->detectDirectory(directory, detected);
        for (DumpSource &source : std::span(detected.sources()).subspan(firstNewIndex))
            source.format = importer->formatName();
        if (scope != DetectionScope::None)
            return scope;
    }
    if (std::ranges::all_of(directory.subdirectories, isPayloadDirectory)) {
        for (const Importer *importer : getImporters())
            importer->diagnoseLeafDirectory(directory, detected);
    }
    return DetectionScope::None;
}

bool isPayloadDirectory(std::string_view name)
{
    return std::ranges::any_of(getImporters(),
                               [&](const Importer *importer) { return importer->isPayloadDirectory(name); });
}

const Importer &getImporter(const DumpSource &source)
{
    const std::span importers = getImporters();
    const auto found = std::ranges::find(importers, source.format, &Importer::formatName);
    if (found == importers.end())
        throw Error(source.file, TranslatableMessage::tr("Unknown input format \"%1\".").arg(source.format));
    return **found;
}

} // namespace driftscope
