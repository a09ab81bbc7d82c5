// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/kernels/KernelImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/kernels/KernelDump.h"
#include "importers/kernels/KernelTensor.h"

#include <algorithm>

namespace driftscope {
namespace {

/// MindSpore writes rank_<r>/<net>/<graph>/<step>. Other layouts have step_<n> below the rank's directory, or name the
/// rank by a bare number in the fourth or third directory from the end.
DumpSource makeKernelSource(const std::filesystem::path &file)
{
    constexpr std::size_t levelCount = 8;
    std::vector<std::filesystem::path> above = {getAbsoluteParent(file)};
    while (above.size() < levelCount)
        above.push_back(above.back().parent_path());

    DumpSource source{file, file.parent_path()};
    std::optional<int> namedStep;
    for (std::size_t level = 0; level < levelCount && !source.rank; ++level) {
        namedStep = namedStep ? namedStep : parseDirectoryNumber("step", above[level]);
        source.rank = parseDirectoryNumber("rank", above[level]);
    }
    source.step = source.rank && namedStep ? namedStep : parseDirectoryNumber("", above[0]);
    for (const std::size_t level : {3, 2})
        source.rank = source.rank ? source.rank : parseDirectoryNumber("", above[level]);
    return source;
}

bool hasKernelTensorFiles(const DirectoryListing &directory)
{
    return std::ranges::any_of(directory.files,
                               [](const std::string &file) { return parseKernelFileName(file).has_value(); })
        || (directory.containsFile("mapping.csv") && parseDirectoryNumber("", directory.path));
}

class KernelImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "mindspore-kernel"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        if (!file.native().ends_with(".csv") && !file.native().ends_with(kernelTensorFiles))
            return std::nullopt;
        return makeKernelSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        const bool hasTensors = hasKernelTensorFiles(directory);
        if (!hasTensors && !directory.containsFile(kernelStatisticsFile))
            return DetectionScope::None;
        const std::filesystem::path file = directory.path / (hasTensors ? kernelTensorFiles : kernelStatisticsFile);
        DumpSource source = makeKernelSource(file);
        // The graphs that one network ran in one step make one dump.
        const std::filesystem::path network = source.step ? getAbsoluteParent(file).parent_path().parent_path() : file;
        detected.addToGroup(network / file.filename(), std::move(source), file);
        return DetectionScope::Directory;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importKernelDump(source, task);
    }

    Dump importFirstRecords(const DumpSource &source, const TaskContext &task) const override
    {
        return importKernelDump(source, task);
    }
};

} // namespace

const Importer &getKernelImporter()
{
    static const KernelImporter importer;
    return importer;
}

} // namespace driftscope
