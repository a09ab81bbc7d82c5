// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Exports.h"

#include "app/pipeline/NextSteps.h"
#include "app/window/FileDialogs.h"
#include "app/window/Session.h"
#include "exporters/Reports.h"
#include "exporters/SuppressionFile.h"
#include "exporters/mapping/SaveMapping.h"
#include "views/table/TableModel.h"

#include <QWidget>

namespace driftscope {

Exports::Exports(Session &session, QWidget *window)
    : QObject(window)
    , m_session(session)
    , m_window(window)
{
    connect(&m_job, &JobTracker::failed, this, &Exports::failed);
}

void Exports::write(const QString &path, const Writer &writer)
{
    const auto work = [pipeline = m_session.pipeline(), file = path.toStdString(), writer](const TaskContext &task) {
        if (pipeline)
            refuseOutputInsideDumps(*pipeline, file);
        writer(file, task);
        return toQString(file);
    };
    m_job.start(work, [this](const QString &file) { Q_EMIT written(file); });
}

void Exports::ask(const QString &title, const QString &filter, const QString &name, const Writer &writer)
{
    askForPath(m_window, {PathKind::NewFile, title, filter, name},
               [this, writer](const QString &path) { write(path, writer); });
}

void Exports::askForTable(Format format, const Writer &writer)
{
    const std::array<QString, 4> filters = {tr("Workbooks (*.xlsx)"), tr("CSV tables (*.csv)"),
                                            tr("Web pages (*.html)"), tr("Saved comparisons (*.drift)")};
    const bool isWholeRun
        = format == Format::Drift || (format == Format::Html && m_session.pipeline()->dumpPairs().size() > 1);
    const std::string name = isWholeRun
        ? "compare_result_" + formatLocalTimestamp() + '.' + std::string(getExtension(format))
        : makeReportFileName(*m_session.workspace().comparison(), formatLocalTimestamp(), getExtension(format));
    ask(format == Format::Drift ? tr("Save Comparison") : tr("Export"), filters.at(static_cast<std::size_t>(format)),
        toQString(name), writer);
}

Exports::Writer Exports::reportWriter(Format format) const
{
    return [pipeline = m_session.pipeline(), comparison = m_session.workspace().comparison(),
            report = m_session.workspace().runResult(), dumpPairIndex = m_session.workspace().dumpPairIndex(),
            format](const std::string &file, const TaskContext &task) {
        if (report)
            exportComparisonInRun(*pipeline, *report, dumpPairIndex, *comparison, format, file, task);
        else
            exportComparison(*pipeline, *comparison, format, file, task);
    };
}

void Exports::writeReport(Format format, const QString &file)
{
    write(file, reportWriter(format));
}

void Exports::askForReport(Format format)
{
    askForTable(format, reportWriter(format));
}

void Exports::askForFilteredRows(Format format, const TableModel &table)
{
    askForTable(format,
                [comparison = m_session.workspace().comparison(), getRows = table.rowSource(),
                 format](const std::string &file, const TaskContext &task) {
                    const RowOrder rows = getRows(task);
                    format == Format::Csv ? writeCsv(*comparison, rows, file, task)
                                          : writeXlsx(*comparison, rows, file, task);
                });
}

void Exports::askForWholeRun()
{
    const Writer writer = [pipeline = m_session.pipeline()](const std::string &directory, const TaskContext &task) {
        exportRun(*pipeline, {Format::Xlsx}, directory, task);
    };
    askForPath(m_window, {PathKind::Directory, tr("Export Every Step and Rank")},
               [this, writer](const QString &directory) { write(directory, writer); });
}

void Exports::askForPairs()
{
    ask(tr("Save Pairs"), tr("YAML files (*.yaml *.yml)"), QStringLiteral("pairs.yaml"),
        [pipeline = m_session.pipeline(), comparison = m_session.workspace().comparison()](const std::string &file,
                                                                                           const TaskContext &) {
            saveMapping(file, *comparison->alignment, pipeline->options().mapping);
        });
}

void Exports::askForSuppressionFile()
{
    askForPath(
        m_window,
        {PathKind::NewFile, tr("Store Suppressions"), tr("YAML files (*.yaml *.yml)"), QStringLiteral("benign.yaml")},
        [this](const QString &file) {
            if (storeSuppressionsIn(file))
                m_session.setSuppressionFile(file);
        });
}

bool Exports::storeSuppressionsIn(const QString &file)
{
    // A few lines, written here so that no export is displaced.
    try {
        refuseOutputInsideDumps(*m_session.pipeline(), file.toStdString());
        writeSuppressionFile(m_session.pipeline()->options().suppressions, file.toStdString());
    } catch (const Error &error) {
        Q_EMIT failed(error.diagnostic());
        return false;
    }
    Q_EMIT written(file);
    return true;
}

void Exports::askForDumpConfig(const Finding &finding)
{
    const ComparisonPtr comparison = m_session.workspace().comparison();
    const QString filter = tr("JSON files (*.json)");
    const auto askForBenchConfig = [=, this](const std::string &targetFile) {
        ask(tr("Write msprobe Configuration for the Bench"), filter, QStringLiteral("config_bench.json"),
            [=, pipeline = m_session.pipeline()](const std::string &file, const TaskContext &) {
                refuseOutputInsideDumps(*pipeline, targetFile);
                writeNextDumpConfig(*comparison, finding, targetFile);
                writeNextDumpConfig(*comparison, finding, file, {}, RunSide::Bench);
            });
    };
    askForPath(m_window, {PathKind::NewFile, tr("Write msprobe Configuration"), filter, QStringLiteral("config.json")},
               [=, this](const QString &path) {
                   if (needsBenchDumpConfig(*comparison, finding)) {
                       askForBenchConfig(path.toStdString());
                       return;
                   }
                   write(path, [=](const std::string &file, const TaskContext &) {
                       writeNextDumpConfig(*comparison, finding, file);
                   });
               });
}

void Exports::askForReplayScript(const Finding &finding)
{
    ask(tr("Write Replay Script"), tr("Python scripts (*.py)"), QStringLiteral("replay.py"),
        [comparison = m_session.workspace().comparison(), finding](const std::string &file, const TaskContext &) {
            writeNextReplayScript(*comparison, finding, file);
        });
}

} // namespace driftscope
