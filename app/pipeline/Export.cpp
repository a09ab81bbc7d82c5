// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Export.h"

#include "app/pipeline/ComparisonSpillBuffer.h"
#include "app/pipeline/Planning.h"
#include "app/pipeline/SavedComparison.h"
#include "base/AtomicFile.h"
#include "base/Parallel.h"
#include "base/Platform.h"
#include "compare/distributed/CrossRankAttribution.h"
#include "compare/distributed/DumpPairSummaries.h"
#include "exporters/Reports.h"
#include "exporters/html/HtmlReport.h"
#include "model/InputKind.h"
#include "storage/DriftWriter.h"

#include <QDateTime>

#include <algorithm>
#include <array>
#include <filesystem>

namespace driftscope {
namespace {

constexpr std::array<std::string_view, 4> formatExtensions = {"xlsx", "csv", "html", "drift"};

void writeDrift(const ComparisonPipeline &pipeline, const Comparison &comparison, const std::string &file,
                const TaskContext &task)
{
    DriftWriter writer(file);
    if (pipeline.dumpPairs().size() == 1) {
        writer.add(0, comparison, task);
        writer.commit(makeSavedReport(
            pipeline.plan(),
            pipeline.aggregateResults({summarizeComparison(pipeline.dumpPairs().front(), comparison)})));
        return;
    }
    writer.commit(makeSavedReport(pipeline.plan(),
                                  pipeline.compareAll(task, [&](std::size_t dumpPairIndex, const ComparisonPtr &other) {
                                      writer.add(dumpPairIndex, *other, task);
                                  })));
}

void writeReport(const ComparisonPipeline &pipeline, const Comparison &comparison, Format format,
                 const std::string &file, const TaskContext &task)
{
    switch (format) {
    case Format::Xlsx:
        return writeXlsx(comparison, file, task);
    case Format::Csv:
        return writeCsv(comparison, file, task);
    case Format::Html:
        return writeHtml(comparison, file, task);
    case Format::Drift:
        return writeDrift(pipeline, comparison, file, task);
    }
}

/// The reports other than the .drift file.
struct TableExport
{
    std::vector<Format> formats; ///< Written once for each dump pair.
    bool hasHtml = false;
    std::string directory;
    std::string timestamp;
};

ExportedRun exportTables(const ComparisonPipeline &pipeline, const TableExport &tables, const TaskContext &task,
                         const ComparisonPipeline::ComparisonCallback &onCompared)
{
    const std::filesystem::path directory(tables.directory);
    const std::vector<std::string> suffixes = makeDistinguishingSuffixes(pipeline.dumpPairs());
    const TaskContext reportTask = pipeline.dumpPairs().size() == 1 ? task : TaskContext{task.stop, {}};
    std::vector<std::string> files(pipeline.dumpPairs().size() * tables.formats.size());
    Overview overview; // Set once every dump pair has been compared.
    const auto writeTables = [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
        parallelFor(tables.formats.size(), [&](std::size_t index) {
            const Format format = tables.formats[index];
            const std::string name
                = makeReportFileName(*comparison, tables.timestamp + suffixes[dumpPairIndex], getExtension(format));
            files[dumpPairIndex * tables.formats.size() + index]
                = writeNewFile(directory / name, [&](const std::string &file) {
                      if (format == Format::Xlsx)
                          writeXlsx(*comparison, RunContext{overview, dumpPairIndex}, file, reportTask);
                      else
                          writeCsv(*comparison, file, reportTask);
                  });
        });
    };
    const bool needsOverview = tables.hasHtml || std::ranges::contains(tables.formats, Format::Xlsx);
    ComparisonSpillBuffer buffer(pipeline, tables.directory);
    ComparisonReport result
        = pipeline.compareAll(task, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
              if (onCompared)
                  onCompared(dumpPairIndex, comparison);
              if (needsOverview || (!tables.formats.empty() && !comparison->evaluation->findings.empty()))
                  buffer.hold(dumpPairIndex, comparison, task);
              else
                  writeTables(dumpPairIndex, comparison);
          });
    if (needsOverview)
        overview = buildOverview(result);
    HtmlReport page(overview);
    std::string pageName = "compare_result_" + tables.timestamp + ".html";
    buffer.release(result, task, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
        if (tables.hasHtml)
            page.addComparison(dumpPairIndex, *comparison);
        if (pipeline.dumpPairs().size() == 1)
            pageName = makeReportFileName(*comparison, tables.timestamp, getExtension(Format::Html));
        writeTables(dumpPairIndex, comparison);
    });
    if (tables.hasHtml)
        files.push_back(writeNewFile(directory / pageName, [&](const std::string &file) { page.write(file, task); }));
    std::erase(files, std::string());
    return {std::move(result), std::move(files)};
}

} // namespace

std::string_view getExtension(Format format)
{
    return formatExtensions[static_cast<std::size_t>(format)];
}

std::optional<Format> parseFormatExtension(std::string_view extension)
{
    const auto *found = std::ranges::find(formatExtensions, extension);
    if (found == formatExtensions.end())
        return std::nullopt;
    return static_cast<Format>(found - formatExtensions.begin());
}

std::string formatLocalTimestamp()
{
    return QDateTime::currentDateTime().toString(u"yyyyMMddHHmmss").toStdString();
}

void refuseOutputInsideDump(const DumpSource &source, const std::string &path)
{
    const auto resolved = [](const std::string &directory) {
        std::error_code error;
        return (std::filesystem::weakly_canonical(std::filesystem::absolute(directory, error), error) / "").native();
    };
    const std::string tensors = resolved(source.tensorDirectory);
    if (!source.tensorDirectory.empty() && !tensors.empty() && resolved(path).starts_with(tensors))
        throw Error(
            path,
            TranslatableMessage::tr("The output path is inside the tensor directory of a dump. Choose another path."));
}

void refuseOutputInsideDumps(const ComparisonPipeline &pipeline, const std::string &path)
{
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < pipeline.dumpPairs().size(); ++dumpPairIndex) {
        for (const DumpSource &source : pipeline.getSources(dumpPairIndex)) {
            // A checkpoint that was given as a file does not own the directory around it.
            const bool isGivenFile
                = source.file == pipeline.options().target || source.file == pipeline.options().bench;
            if (!isGivenFile || getInputKind(source) == InputKind::Calls)
                refuseOutputInsideDump(source, path);
        }
    }
}

void prepareOutputDirectory(const ComparisonPipeline &pipeline, const std::string &directory)
{
    refuseOutputInsideDumps(pipeline, directory);
    createWritableDirectory(directory);
}

void createWritableDirectory(const std::string &directory)
{
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (!error)
        error = platform::checkDirectoryWritable(directory).error_or(std::error_code());
    if (error)
        throw Error(directory,
                    TranslatableMessage::tr("Cannot write reports to this directory: %1.").arg(error.message()));
}

void exportComparison(const ComparisonPipeline &pipeline, const Comparison &comparison, Format format,
                      const std::string &file, const TaskContext &task)
{
    refuseOutputInsideDumps(pipeline, file);
    writeReport(pipeline, comparison, format, file, task);
}

void exportComparisonInRun(const ComparisonPipeline &pipeline, const ComparisonReport &report,
                           std::size_t dumpPairIndex, const Comparison &comparison, Format format,
                           const std::string &file, const TaskContext &task)
{
    if (format != Format::Xlsx && format != Format::Html)
        return exportComparison(pipeline, comparison, format, file, task);
    refuseOutputInsideDumps(pipeline, file);
    const Overview overview = buildOverview(report);
    if (format == Format::Xlsx)
        return writeXlsx(comparison, RunContext{overview, dumpPairIndex}, file, task);
    HtmlReport page(overview);
    for (const std::size_t index : page.getDetailedDumpPairs()) {
        if (index == dumpPairIndex)
            page.addComparison(index, comparison);
        else
            page.addComparison(index, *applyCrossRankAttribution(pipeline.compare(index, task), report, index));
    }
    page.write(file, task);
}

ExportedRun exportRun(const ComparisonPipeline &pipeline, const std::set<Format> &formats, const std::string &directory,
                      const TaskContext &task, const ComparisonPipeline::ComparisonCallback &onCompared)
{
    if (formats.empty())
        return {pipeline.compareAll(task, onCompared), {}};
    prepareOutputDirectory(pipeline, directory);
    TableExport tables{
        {formats.begin(), formats.end()}, formats.contains(Format::Html), directory, formatLocalTimestamp()};
    std::erase(tables.formats, Format::Html);
    if (std::erase(tables.formats, Format::Drift) == 0)
        return exportTables(pipeline, tables, task, onCompared);

    ExportedRun exported;
    const auto writeDriftAndTables = [&](const std::string &file) {
        DriftWriter writer(file);
        exported
            = exportTables(pipeline, tables, task, [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
                  if (onCompared)
                      onCompared(dumpPairIndex, comparison);
                  writer.add(dumpPairIndex, *comparison, task);
              });
        writer.commit(makeSavedReport(pipeline.plan(), exported.result));
    };
    std::string driftFile = writeNewFile(
        std::filesystem::path(directory) / ("compare_result_" + tables.timestamp + ".drift"), writeDriftAndTables);
    exported.files.push_back(std::move(driftFile));
    return exported;
}

} // namespace driftscope
