// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/offline/ResultImporter.h"

#include "importers/csv/CsvReader.h"
#include "importers/offline/ResultFile.h"

namespace driftscope {
namespace {

constexpr std::string_view resultFilePrefix = "result";

bool hasResultHeader(const std::string &path)
{
    return isCsvWithColumn(path, "NPUDump");
}

class ResultImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "msprobe-offline-result"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        const bool hasResultName = file.filename().native().starts_with(resultFilePrefix) && file.extension() == ".csv";
        if (!hasResultName && !hasResultHeader(file))
            return std::nullopt;
        return DumpSource{file};
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        DetectionScope scope = DetectionScope::None;
        for (const std::string &file : directory.files) {
            if (file.starts_with(resultFilePrefix) && hasResultHeader(directory.path / file)) {
                detected.add({directory.path / file});
                scope = DetectionScope::Subtree; // Subdirectories hold the tensors that the results describe.
            }
        }
        return scope;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importResultFile(source, task);
    }
};

} // namespace

const Importer &getResultImporter()
{
    static const ResultImporter importer;
    return importer;
}

} // namespace driftscope
