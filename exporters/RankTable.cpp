// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/RankTable.h"

#include "base/AtomicFile.h"
#include "exporters/Reports.h"
#include "exporters/columns/CellReaders.h"
#include "exporters/xlsx/Workbook.h"
#include "model/Names.h"

#include <QString>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>

namespace driftscope {
namespace {

using RanksOfStep = std::map<std::size_t, RankTable::Rank>;

std::vector<Column> chooseMetrics(const Comparison &comparison, const RankTableRequest &request)
{
    std::vector<Column> offered = getColumns(comparison);
    std::erase_if(offered,
                  [](const Column &column) { return !column.isMetric && column.header != "Requires_grad Consistent"; });
    if (request.metrics.empty())
        return offered;
    std::vector<Column> chosen;
    for (const std::string &metric : request.metrics) {
        const auto isNamed = [&](const Column &column) {
            return toQString(column.header).compare(toQString(metric), Qt::CaseInsensitive) == 0;
        };
        const auto found = std::ranges::find_if(offered, isNamed);
        if (found == offered.end()) {
            std::string names;
            for (const Column &column : offered)
                names.append(names.empty() ? "" : ", ").append(column.header);
            throw Error(
                request.file,
                TranslatableMessage::tr("Unknown metric \"%1\". Available metrics: %2.").arg(metric).arg(names));
        }
        if (std::ranges::none_of(chosen, isNamed))
            chosen.push_back(*found);
    }
    return chosen;
}

/// Where a metric says nothing, both maxima stand in for it, which is how arguments such as groups become visible.
RankTable::Entry getRankEntry(const Comparison &comparison, const Column &column, AlignedValueId row)
{
    Cell cell;
    column.read(comparison, row, cell);
    std::string text = cell.kind == Cell::Kind::Text || std::isnan(cell.number) ? cell.toString() : "";
    if (text == cells::notApplicable || text == "unsupported" || text == "Nan") {
        const auto computeMaximum = [](const Dump &dump, ValueId value) {
            Cell maximum;
            value ? cells::readStatistic(dump, value, Statistic::Max, maximum) : maximum.setText(cells::notApplicable);
            return maximum.toString();
        };
        const AlignedValue &sides = comparison.alignment->rows[row];
        text = "NPU:" + computeMaximum(comparison.target(), sides.target)
            + "  Bench:" + computeMaximum(comparison.bench(), sides.bench);
        cell.kind = Cell::Kind::Text;
    }
    return {{cell.kind, cell.number, {}, std::move(text)}, comparison.evaluation->rows[row].status};
}

/// The rows of all ranks, in the order in which they first appear, and where each rank has them.
struct JoinedRows
{
    std::vector<std::string_view> names;
    std::vector<std::vector<std::optional<std::size_t>>> positions; ///< By row, then rank.
    std::vector<std::string> metrics;
};

JoinedRows joinRows(const RanksOfStep &ranks)
{
    JoinedRows joined;
    std::unordered_map<std::string_view, std::size_t> getRow;
    std::size_t column = 0;
    for (const auto &[dumpPairIndex, rank] : ranks) {
        for (std::size_t position = 0; position < rank.rowNames.size(); ++position) {
            const auto [row, isNew] = getRow.emplace(rank.rowNames[position], joined.names.size());
            if (isNew) {
                joined.names.push_back(row->first);
                joined.positions.emplace_back(ranks.size());
            }
            joined.positions[row->second][column] = position;
        }
        for (const auto &[metric, entries] : rank.metrics) {
            if (std::ranges::find(joined.metrics, metric) == joined.metrics.end())
                joined.metrics.push_back(metric);
        }
        ++column;
    }
    return joined;
}

void writeStep(const RanksOfStep &ranks, const std::string &file, const TaskContext &task)
{
    const JoinedRows joined = joinRows(ranks);
    Workbook workbook(file);
    for (const std::string &metric : joined.metrics) {
        SheetTable table = {metric, {{"NPU Name", 56}}, joined.names.size(), maxSheetRows, {}};
        std::vector<const std::vector<RankTable::Entry> *> columns;
        for (const auto &[dumpPairIndex, rank] : ranks) {
            table.headings.push_back({"rank" + std::to_string(rank.number), 22});
            const auto found
                = std::ranges::find_if(rank.metrics, [&](const auto &held) { return held.first == metric; });
            columns.push_back(found == rank.metrics.end() ? nullptr : &found->second);
        }
        table.writeRow = [&joined, &workbook, columns](std::size_t row, SheetRow &out) {
            out.addText(joined.names[row]);
            for (std::size_t column = 0; column < columns.size(); ++column) {
                static const RankTable::Entry blank = {{}, Status::Identical};
                const std::optional<std::size_t> position = joined.positions[row][column];
                const RankTable::Entry &entry = position && columns[column] ? (*columns[column])[*position] : blank;
                out.setStyle(workbook.getStyle(entry.status));
                entry.cell.kind == Cell::Kind::Text ? out.addText(entry.cell.buffer) : out.add(entry.cell);
            }
        };
        workbook.addTable(table);
    }
    workbook.save(task);
}

} // namespace

RankTable::RankTable(RankTableRequest request)
    : m_request(std::move(request))
{
    for (std::string &api : m_request.apis)
        api += '.';
}

void RankTable::add(std::size_t dumpPairIndex, const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    const DumpSource &source = comparison.target().sources.front();
    Rank rank = {source.rank.value_or(0), {}, {}};
    std::vector<AlignedValueId> rows;
    std::string name;
    for (const AlignedValueId row : alignment.rows.ids()) {
        name.clear();
        if (alignment.rows[row].target)
            appendRowName(name, comparison.target(), alignment.rows[row].target);
        if (std::ranges::any_of(m_request.apis, [&](const std::string &api) { return name.contains(api); })) {
            rows.push_back(row);
            rank.rowNames.push_back(name);
        }
    }
    for (const Column &column : chooseMetrics(comparison, m_request)) {
        std::vector<Entry> entries;
        entries.reserve(rows.size());
        for (const AlignedValueId row : rows)
            entries.push_back(getRankEntry(comparison, column, row));
        rank.metrics.emplace_back(column.header, std::move(entries));
    }
    const std::lock_guard lock(m_mutex);
    m_steps[source.step][dumpPairIndex] = std::move(rank);
}

std::vector<std::string> RankTable::write(const std::string &directory, std::string_view timestamp,
                                          const TaskContext &task) const
{
    std::vector<std::string> files;
    for (const auto &[step, ranks] : m_steps) {
        if (std::ranges::all_of(ranks, [](const auto &entry) { return entry.second.rowNames.empty(); }))
            continue;
        std::string name = "multi_ranks_compare_merge_";
        name.append(step ? "step" + std::to_string(*step) + "_" : "").append(timestamp).append(".xlsx");
        files.push_back(writeNewFile(std::filesystem::path(directory) / name,
                                     [&](const std::string &file) { writeStep(ranks, file, task); }));
    }
    if (files.empty())
        throw Error(m_request.file, TranslatableMessage::tr("No row's name contains an entry of \"api\"."));
    return files;
}

} // namespace driftscope
