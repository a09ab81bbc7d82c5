// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/configcheck/ConfigCheckReports.h"

#include "exporters/xlsx/Workbook.h"
#include "model/NamedValues.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace driftscope {
namespace {

struct TextRow
{
    std::vector<std::string_view> cells;
    Status status = Status::Identical;
};

std::string_view getCheckLevel(Status status)
{
    return status == Status::Origin ? "error" : status <= Status::Rounding ? "pass" : "warning";
}

std::vector<std::string> getSectionHeadings(std::string_view sectionName)
{
    if (sectionName == settingSection::environment)
        return {"bench_env_name", "cmp_env_name", "bench_value", "cmp_value", "level"};
    if (sectionName == settingSection::packages)
        return {"package", "bench version", "cmp version", "level"};
    if (sectionName == settingSection::hyperparameters)
        return {"bench_para", "cmp_para", "bench_value", "cmp_value", "level"};
    return {"name", "bench_value", "cmp_value", "level"};
}

/// @p rows must outlive @p workbook's save().
void addTextSheet(Workbook &workbook, std::string_view name, const std::vector<std::string> &headings,
                  const std::vector<TextRow> &rows)
{
    constexpr std::size_t rowsPerSheet = 1'000'000;
    SheetTable table = {std::string(name), {}, rows.size(), rowsPerSheet, {}};
    for (const std::string &heading : headings)
        table.headings.push_back({heading, 32});
    table.writeRow = [&workbook, &rows](std::size_t index, SheetRow &out) {
        out.setStyle(workbook.getStyle(rows[index].status));
        for (const std::string_view cell : rows[index].cells)
            out.addText(cell);
    };
    workbook.addTable(table);
}

} // namespace

void writeConfigurationWorkbook(const Comparison &comparison, const std::string &file, const TaskContext &task)
{
    const Alignment &alignment = *comparison.alignment;
    std::map<std::string_view, std::vector<TextRow>> rowsBySection;
    for (const AlignedValueId id : alignment.rows.ids()) {
        const AlignedValue &row = alignment.rows[id];
        const std::string_view sectionName
            = alignment.getPrimaryDump(row.pair).strings[alignment.getPrimaryNode(row.pair).prefix];
        std::vector<TextRow> &rows = rowsBySection[sectionName];
        const Status status = comparison.evaluation->rows[id].status;
        if (status <= Status::Rounding)
            continue;
        const auto getKey = [&](const Dump &dump, ValueId value) {
            return value ? dump.getName(dump.values[value].node).substr(sectionName.size() + 1) : std::string_view();
        };
        const auto getText = [](const Dump &dump, ValueId value) {
            return value ? dump.strings[dump.values[value].text] : std::string_view();
        };
        std::vector<std::string_view> cells
            = {getKey(comparison.bench(), row.bench), getKey(comparison.target(), row.target),
               getText(comparison.bench(), row.bench), getText(comparison.target(), row.target), getCheckLevel(status)};
        if (cells.size() > getSectionHeadings(sectionName).size())
            cells.erase(cells.begin() + (row.bench ? 1 : 0));
        rows.push_back({std::move(cells), status});
    }
    std::vector<TextRow> summary;
    for (const auto &[sectionName, rows] : rowsBySection) {
        const Status worst = rows.empty() ? Status::Identical : std::ranges::max(rows, {}, &TextRow::status).status;
        summary.push_back({{sectionName, getCheckLevel(worst)}, worst});
    }
    Workbook workbook(file);
    addTextSheet(workbook, "summary", {"filename", "pass_check"}, summary);
    for (const auto &[sectionName, rows] : rowsBySection)
        addTextSheet(workbook, sectionName, getSectionHeadings(sectionName), rows);
    workbook.save(task);
}

void writeCheckpointSimilarity(const Comparison &comparison, const std::string &file)
{
    using Json = nlohmann::json;
    const Alignment &alignment = *comparison.alignment;
    Json tensors = Json::object();
    for (const AlignedValueId id : alignment.rows.ids()) {
        const AlignedValue &row = alignment.rows[id];
        if (!row.isPaired())
            continue;
        const Shape &benchShape = comparison.bench().getShape(row.bench);
        const Shape &targetShape = comparison.target().getShape(row.target);
        // A tied tensor shares its partner's name on one side.
        const AlignedNode &pair = alignment.pairs[row.pair];
        Json &entry = tensors[alignment.pairOfBench[pair.bench] == row.pair ? comparison.bench().getName(pair.bench)
                                                                            : comparison.target().getName(pair.target)];
        const TensorMetrics *metrics = comparison.measurements->measured(id);
        const bool isFinite = metrics && metrics->nonFiniteMismatchCount == 0;
        entry["l2"] = isFinite ? Json(metrics->all.distance()) : Json();
        entry["cos"] = isFinite ? Json(metrics->differingCount == 0 ? 1.0 : metrics->all.cosine()) : Json();
        entry["numel"] = benchShape.elementCount == targetShape.elementCount
            ? Json(benchShape.elementCount)
            : Json::array({benchShape.elementCount, targetShape.elementCount});
        entry["shape"] = benchShape.dimensions == targetShape.dimensions
            ? Json(benchShape.dimensions)
            : Json::array({benchShape.dimensions, targetShape.dimensions});
    }
    writeFileAtomically(file, tensors.dump(4) + '\n');
}

} // namespace driftscope
