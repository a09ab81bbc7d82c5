// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/monitor/MonitorDump.h"

#include "base/Parallel.h"
#include "importers/monitor/MonitorTree.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace driftscope {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxMonitorProblems = 20;
/// Tensors times steps. Each cell takes up to 29 bytes, recorded or not.
constexpr std::size_t maxCellCount = std::size_t(1) << 30;
constexpr std::size_t maxCellsPerSample = 100;

/// Keeps @p columns of every track, in that order.
void selectColumns(TimeSeriesTable &series, const std::vector<std::size_t> &columns)
{
    const auto select = [&]<typename Item>(std::vector<Item> &items) {
        std::vector<Item> selected(items.empty() ? 0 : columns.size());
        for (std::size_t position = 0; position < selected.size(); ++position)
            selected[position] = columns[position] < items.size() ? items[columns[position]] : Item();
        items = std::move(selected);
    };
    select(series.steps);
    parallelFor(series.tracks.size(), [&](std::size_t index) {
        TimeSeries &track = series.tracks[ValueId(index)];
        select(track.isRecorded);
        select(track.checksums);
        std::ranges::for_each(track.quantities, select);
    });
}

bool isNeverANumber(const TimeSeries &track)
{
    return std::ranges::all_of(track.quantities, [&](const std::vector<float> &numbers) {
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            if (track.isRecorded[index] != 0 && !std::isnan(numbers[index]))
                return false;
        }
        return true;
    });
}

/// Gathers rows into tracks. Steps get their columns in the order of arrival, and are sorted at the end.
class TimeSeriesBuilder
{
public:
    explicit TimeSeriesBuilder(Dump &dump)
        : m_dump(dump)
    {
    }

    /// From now on, rows belong to a run that the one before was resumed from.
    void startEarlierRun()
    {
        if (!m_series.steps.empty())
            m_stepLimit = std::ranges::min(m_series.steps);
        m_hasDroppedRows = false;
    }

    bool hasDroppedRows() const { return m_hasDroppedRows; }
    std::int64_t stepLimit() const { return m_stepLimit; }

    void add(MonitorRows rows)
    {
        std::ranges::move(rows.diagnostics, std::back_inserter(m_dump.diagnostics));
        m_decimals = std::max(m_decimals, rows.decimals);
        m_hasDroppedRows |= std::erase_if(rows.samples, [&](const auto &row) { return row.step >= m_stepLimit; }) > 0;
        if (rows.samples.empty())
            return;
        for (const MonitorSample &sample : rows.samples) {
            if (m_columns.try_emplace(sample.step, m_series.steps.size()).second)
                m_series.steps.push_back(sample.step);
        }
        m_sampleCount += rows.samples.size();
        std::vector<ValueId> tracks;
        tracks.reserve(rows.tensors.size());
        for (const MonitoredTensor &tensor : rows.tensors)
            tracks.push_back(selectTrack(tensor));
        for (const MonitorSample &sample : rows.samples) {
            TimeSeries &track = m_series.tracks[tracks[sample.tensor]];
            const std::size_t column = m_columns.at(sample.step);
            track.isRecorded[column] = 1;
            for (std::size_t index = 0; index < quantityCount; ++index) {
                if (!track.quantities[index].empty())
                    track.quantities[index][column] = sample.quantities[index];
            }
            if (!track.checksums.empty())
                track.checksums[column] = sample.checksum;
        }
    }

    TimeSeriesTable finish() &&
    {
        std::vector<std::size_t> columns(m_series.steps.size());
        std::ranges::iota(columns, 0);
        std::ranges::sort(columns, {}, [&](std::size_t column) { return m_series.steps[column]; });
        selectColumns(m_series, columns);

        TimeSeriesTable series{std::move(m_series.steps), {}, std::pow(10.0, -std::max(m_decimals, 1))};
        std::vector<MonitoredTensor> tensors;
        for (const ValueId id : tracksInOrder()) {
            series.tracks.push_back(std::move(m_series.tracks[id]));
            tensors.push_back(std::move(m_tensors[id]));
        }
        buildMonitorTree(m_dump, tensors);
        return series;
    }

private:
    /// The track has a column for every step so far.
    ValueId selectTrack(const MonitoredTensor &tensor)
    {
        const ValueId id(m_keys.intern(std::string(tensor.metric.name).append(1, '/').append(tensor.name)).index());
        if (id.index() == m_tensors.size()) {
            m_tensors.push_back(tensor);
            m_series.tracks.push_back({tensor.metric.phase});
        }
        const std::size_t length = m_series.steps.size();
        if (m_tensors.size() * length > std::min(maxCellCount, (m_sampleCount + 100'000) * maxCellsPerSample)) {
            throw Error(m_dump.sources.front().file,
                        TranslatableMessage::tr(
                            "%1 tensors by %2 steps exceed the limit of %3 cells, at least 1% of them filled.")
                            .arg(m_tensors.size())
                            .arg(length)
                            .arg(maxCellCount));
        }
        TimeSeries &track = m_series.tracks[id];
        track.isRecorded.resize(length);
        for (std::size_t index = 0; index < quantityCount; ++index) {
            if (tensor.hasQuantity[index] || !track.quantities[index].empty())
                track.quantities[index].resize(length, std::numeric_limits<float>::quiet_NaN());
        }
        if (tensor.hasChecksum || !track.checksums.empty())
            track.checksums.resize(length);
        return id;
    }

    /// Where neither a dtype nor a count of NaN tells, an argument that is no tensor looks like one that is NaN at
    /// every step. Real NaN would have spread through the model.
    std::vector<ValueId> tracksInOrder() const
    {
        std::vector<ValueId> all;
        std::vector<ValueId> tensors;
        for (const ValueId id : m_tensors.ids()) {
            const TimeSeries &track = m_series.tracks[id];
            const bool isArgument = track.phase == Phase::Activation || track.phase == Phase::ActivationGradient
                || track.phase == Phase::Communication;
            all.push_back(id);
            if (!isArgument || !m_tensors[id].dtype.empty() || !isNeverANumber(track))
                tensors.push_back(id);
        }
        std::vector<ValueId> &kept = 2 * tensors.size() > all.size() ? tensors : all;
        std::ranges::stable_sort(
            kept, {}, [&](ValueId id) { return std::pair(m_tensors[id].metric.phase, m_tensors[id].metric.name); });
        return kept;
    }

    Dump &m_dump;
    TimeSeriesTable m_series;
    Table<ValueId, MonitoredTensor> m_tensors;
    StringPool m_keys;
    tsl::robin_map<std::int32_t, std::size_t> m_columns;
    std::size_t m_sampleCount = 0;
    std::int64_t m_stepLimit = std::numeric_limits<std::int64_t>::max();
    int m_decimals = 0;
    bool m_hasDroppedRows = false;
};

std::vector<MonitorFile> listMonitorFiles(const fs::path &path, Diagnostics &diagnostics)
{
    if (const std::optional<MonitorFileName> name = parseMonitorFileName(path.filename().native()))
        return {{path, *name}};
    std::vector<MonitorFile> files;
    std::set<std::string> unknown;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        const std::optional<MonitorFileName> name = parseMonitorFileName(entry->path().filename().native());
        if (name && name->isKnown())
            files.push_back({entry->path(), *name});
        else if (name && !name->metric.starts_with('.'))
            unknown.insert(name->metric);
    }
    if (error)
        throw Error(path, TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message()));
    for (const std::string &metric : unknown) {
        diagnostics.push_back(
            {Severity::Warning, path,
             TranslatableMessage::tr("The files of \"%1\" hold no tensor statistics, and were skipped.").arg(metric)});
    }
    std::ranges::sort(files, {}, [](const MonitorFile &file) { return std::tie(file.name.firstStep, file.path); });
    return files;
}

/// Runs of files that are long enough to be worth a thread, and short enough to keep the rows in flight few.
std::vector<std::span<const MonitorFile>> splitIntoRuns(std::span<const MonitorFile> files)
{
    constexpr std::uintmax_t runBytes = std::uintmax_t(2) << 20;
    std::vector<std::span<const MonitorFile>> runs;
    std::uintmax_t bytes = 0;
    for (std::size_t first = 0, last = 0; last < files.size(); ++last) {
        std::error_code error;
        const std::uintmax_t size = fs::file_size(files[last].path, error);
        bytes += error ? 0 : size;
        if (bytes >= runBytes || last + 1 == files.size()) {
            runs.push_back(files.subspan(first, last + 1 - first));
            first = last + 1;
            bytes = 0;
        }
    }
    return runs;
}

/// While one batch of runs is parsed, the one before is added to the history.
void readMonitorFiles(std::span<const MonitorFile> files, TimeSeriesBuilder &builder, const TaskContext &task)
{
    const std::vector<std::span<const MonitorFile>> runs = splitIntoRuns(files);
    const std::size_t batchSize = std::min<std::size_t>(8 * getThreadCount(), 128);
    std::vector<MonitorRows> waiting;
    for (std::size_t first = 0; first < runs.size() || !waiting.empty();) {
        task.report(Stage::Import, first, runs.size());
        std::vector<MonitorRows> parsed(std::min(batchSize, runs.size() - first));
        parallelFor(parsed.size() + 1, [&](std::size_t job) {
            if (job > 0) {
                parsed[job - 1] = readMonitorRows(runs[first + job - 1], task);
                return;
            }
            for (MonitorRows &rows : waiting)
                builder.add(std::move(rows));
        });
        first += parsed.size();
        waiting = std::move(parsed);
    }
}

} // namespace

MonitorOutput importMonitorOutput(const DumpSource &source, const TaskContext &task)
{
    Dump dump;
    dump.sources = {source};
    dump.task = "monitor";
    std::vector<fs::path> paths = {source.file};
    if (source.file.ends_with(monitorDirectoryFiles))
        paths.front() = paths.front().parent_path();
    paths.insert(paths.end(), source.moreFiles.begin(), source.moreFiles.end());
    sortByStartTime(paths);

    TimeSeriesBuilder builder(dump);
    bool hasStateAfterUpdate = false;
    for (const fs::path &path : paths) {
        builder.startEarlierRun();
        const std::vector<MonitorFile> files = listMonitorFiles(path, dump.diagnostics);
        hasStateAfterUpdate = hasStateAfterUpdate
            || std::ranges::any_of(files, [](const MonitorFile &file) { return file.name.metric == "optimizer"; });
        readMonitorFiles(files, builder, task);
        if (builder.hasDroppedRows()) {
            dump.diagnostics.push_back({Severity::Warning, path,
                                        TranslatableMessage::tr("From step %1 on, a later run beside this directory "
                                                                "was read instead. To open this run, specify its path.")
                                            .arg(builder.stepLimit())});
        }
    }
    TimeSeriesTable series = std::move(builder).finish();
    if (dump.values.empty()) {
        const auto loss = std::ranges::find(dump.diagnostics, Severity::Error, &Diagnostic::severity);
        throw loss == dump.diagnostics.end() ? Error(source.file, TranslatableMessage::tr("The dump holds no records."))
                                             : Error(loss->file, loss->message);
    }
    if (const std::size_t count = dump.diagnostics.size(); count > maxMonitorProblems) {
        const Severity worst = std::ranges::max(dump.diagnostics, {}, &Diagnostic::severity).severity;
        dump.diagnostics.resize(maxMonitorProblems);
        dump.diagnostics.push_back(
            {worst, source.file,
             TranslatableMessage::tr("Further files with problems: %1.").arg(count - maxMonitorProblems)});
    }
    return {std::move(dump), std::move(series), hasStateAfterUpdate};
}

void selectSteps(MonitorOutput &monitor, const std::set<int> &steps)
{
    TimeSeriesTable &series = monitor.series;
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < series.steps.size(); ++column) {
        if (steps.contains(series.steps[column]))
            columns.push_back(column);
    }
    if (columns.empty())
        throw Error(monitor.catalog.sources.front().file,
                    TranslatableMessage::tr("The monitor recorded none of the selected steps."));
    selectColumns(series, columns);
}

} // namespace driftscope
