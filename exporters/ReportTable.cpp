// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/ReportTable.h"

#include "base/Parallel.h"
#include "exporters/Reports.h"

namespace driftscope {

std::vector<AlignedValueId> getAllRows(const Comparison &comparison)
{
    std::vector<AlignedValueId> rows;
    rows.reserve(comparison.alignment->rows.size());
    for (const AlignedValueId row : comparison.alignment->rows.ids())
        rows.push_back(row);
    return rows;
}

std::vector<std::string> getRepeatedTexts(const Comparison &comparison, const Column &column,
                                          std::span<const AlignedValueId> rows,
                                          const std::function<std::string(std::string_view)> &encode)
{
    if (!column.textKey)
        return {};
    std::vector<AlignedValueId> examples;
    for (const AlignedValueId row : rows) {
        const std::size_t key = column.textKey(comparison, row);
        if (key >= examples.size())
            examples.resize(key + 1);
        examples[key] = row;
    }
    std::vector<std::string> texts(examples.size());
    parallelForSlices(examples.size(), 256, [&](std::size_t first, std::size_t last) {
        Cell cell;
        for (std::size_t key = first; key < last; ++key) {
            if (!examples[key])
                continue;
            column.read(comparison, examples[key], cell);
            texts[key] = encode(cell.text);
        }
    });
    return texts;
}

std::string makeReportFileName(const Comparison &comparison, std::string_view timestamp, std::string_view extension)
{
    const DumpSource &source = comparison.target().sources.front();
    std::string name = source.file.ends_with("debug.json") ? "debug_compare_result" : "compare_result";
    if (source.step)
        name += "_step" + std::to_string(*source.step);
    if (source.rank)
        name += "_rank" + std::to_string(*source.rank);
    return name.append("_").append(timestamp).append(".").append(extension);
}

} // namespace driftscope
