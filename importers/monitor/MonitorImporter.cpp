// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/monitor/MonitorImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/csv/CsvReader.h"
#include "importers/monitor/MonitorDump.h"
#include "importers/monitor/MonitorFiles.h"

#include <algorithm>

namespace driftscope {
namespace {

class MonitorImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "msprobe-monitor"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (isMonitorFile(file.filename().native()))
            return makeMonitorSource(file);
        if (isCsvWithColumn(file, "vpp_stage") || isCsvWithColumn(file, "param_name")) {
            throw Error(
                file,
                TranslatableMessage::tr("A monitor file is identified by its name. Restore the name that msprobe "
                                        "gave it, such as grad_reduced_0-9.csv or grad_summary_0.csv."));
        }
        return std::nullopt;
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        if (std::ranges::none_of(directory.files, isMonitorFile))
            return DetectionScope::None;
        DumpSource source = makeMonitorSource(directory.path / monitorDirectoryFiles);
        // A resumed run writes each rank into a new directory beside the old one.
        const bool isRankDirectory = source.rank || hasStartTime(directory.path);
        const std::filesystem::path runDirectory
            = isRankDirectory ? getAbsoluteParent(source.file).parent_path() : directory.path;
        detected.addToGroup(runDirectory / monitorDirectoryFiles, std::move(source), directory.path);
        return DetectionScope::Subtree; // Subdirectories hold only the probe's gradient signs.
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importMonitorOutput(source, task);
    }
};

} // namespace

const Importer &getMonitorImporter()
{
    static const MonitorImporter importer;
    return importer;
}

} // namespace driftscope
