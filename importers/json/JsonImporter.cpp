// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/JsonImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/json/JsonDump.h"
#include "importers/json/RecordFile.h"

namespace driftscope {
namespace {

constexpr std::string_view tensorDirectoryName = "dump_tensor_data";
constexpr std::string_view dumpFileName = "dump.json";
constexpr std::string_view debugFileName = "debug.json";

class JsonImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "msprobe-json"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (file.filename() != dumpFileName && file.filename() != debugFileName)
            return std::nullopt;
        return makeJsonSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        const bool hasDump = directory.containsFile(dumpFileName);
        const bool hasDebug = directory.containsFile(debugFileName);
        if (!hasDump && !hasDebug)
            return DetectionScope::None;
        detected.add(makeJsonSource(directory.path / (hasDump ? dumpFileName : debugFileName)));
        if (hasDump && hasDebug) {
            detected.addDiagnostic(
                {Severity::Info, directory.path / debugFileName,
                 TranslatableMessage::tr("The dump.json beside this file was read instead. To compare this "
                                         "file, specify its path.")});
        }
        return DetectionScope::Directory;
    }

    bool isPayloadDirectory(std::string_view name) const override { return name == tensorDirectoryName; }

    void diagnoseLeafDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        if (parseStepAndRank(directory.path).rank || parseDirectoryNumber("proc", directory.path)) {
            detected.addDiagnostic({Severity::Warning, directory.path,
                                    TranslatableMessage::tr("The directory has no dump.json, so it was skipped.")});
        }
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importJsonDump(source, task);
    }

    Dump importFirstRecords(const DumpSource &source, const TaskContext &task) const override
    {
        return readRecordFile(source, task, RecordExtent::FirstWindow).dump;
    }
};

} // namespace

const Importer &getJsonImporter()
{
    static const JsonImporter importer;
    return importer;
}

DumpSource makeJsonSource(const std::filesystem::path &file)
{
    const auto [step, rank] = parseStepAndRank(file.parent_path());
    return {file, file.parent_path() / tensorDirectoryName, step, rank};
}

} // namespace driftscope
