// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecheckFiles.h"

#include "base/AtomicFile.h"
#include "base/InputFile.h"
#include "compare/metrics/ValueReader.h"
#include "importers/csv/CsvReader.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>

namespace driftscope::precheck {

std::vector<DetailRow> readDetailRows(const std::string &file, const TaskContext &task)
{
    CsvReader reader(FileBytes(file), "API Name", task);
    const std::size_t nameColumn = reader.requireColumn({"API Name"});
    const std::size_t deviceDTypeColumn = reader.requireColumn({"DEVICE Dtype"});
    const std::size_t benchDTypeColumn = reader.requireColumn({"Bench Dtype"});
    const std::size_t shapeColumn = reader.requireColumn({"Shape"});
    const std::size_t statusColumn = reader.requireColumn({"Status"});
    const std::size_t messageColumn = reader.requireColumn({"Message"});
    std::vector<std::size_t> metricColumns;
    metricColumns.reserve(metricHeaders.size());
    for (const std::string_view header : metricHeaders)
        metricColumns.push_back(reader.requireColumn({header}));

    std::vector<DetailRow> rows;
    while (reader.next()) {
        DetailRow &row = rows.emplace_back();
        row.name = reader.text(nameColumn);
        row.benchDType = reader.text(benchDTypeColumn);
        row.deviceDType = reader.text(deviceDTypeColumn);
        row.shape = reader.text(shapeColumn);
        for (std::size_t index = 0; index < metricColumns.size(); ++index)
            row.metrics.values[index] = reader.number(metricColumns[index]);
        row.status = parseCheckStatus(reader.text(statusColumn));
        row.message = reader.text(messageColumn);
        if (row.status == CheckStatus::None)
            reader.fail(TranslatableMessage::tr("The row has no Status, so the file may be truncated."));
    }
    return rows;
}

std::vector<CallResult> readCallResults(const std::string &file, const TaskContext &task)
{
    CsvReader reader(FileBytes(file), "API name", task);
    const std::size_t nameColumn = reader.requireColumn({"API name"});
    const std::size_t forwardColumn = reader.requireColumn({"Forward Test Success"});
    const std::size_t backwardColumn = reader.requireColumn({"Backward Test Success"});
    const std::size_t messageColumn = reader.requireColumn({"Message"});
    std::vector<CallResult> calls;
    while (reader.next()) {
        calls.push_back({std::string(reader.text(nameColumn)), parseCheckStatus(reader.text(forwardColumn)),
                         parseCheckStatus(reader.text(backwardColumn)), std::string(reader.text(messageColumn))});
    }
    return calls;
}

PrecheckConfig readPrecheckConfig(const std::string &file)
{
    constexpr std::uint64_t maxConfigBytes = 1U << 20U;
    const InputFile input(file);
    if (input.size() > maxConfigBytes)
        throw Error(file, TranslatableMessage::tr("The file exceeds the limit of %1 bytes.").arg(maxConfigBytes));
    std::string text(input.size(), '\0');
    text.resize(input.read(0, text.data(), text.size()));
    try {
        const nlohmann::json document = nlohmann::json::parse(text);
        const nlohmann::json &section = document.at(document.contains("run_ut") ? "run_ut" : "acc_check");
        return {section.value("white_list", std::vector<std::string>()),
                section.value("black_list", std::vector<std::string>()),
                section.value("error_data_path", std::string())};
    } catch (const nlohmann::json::exception &error) {
        throw Error(file, TranslatableMessage::tr("Invalid acc_check configuration: %1").arg(error.what()));
    }
}

std::string formatShapeTuple(const Shape &shape)
{
    std::string text = "(";
    for (const std::int64_t size : shape.dimensions)
        text.append(text.size() > 1 ? ", " : "").append(std::to_string(size));
    return text + (shape.dimensions.size() == 1 ? ",)" : ")");
}

void writeNpyFile(const std::string &file, const TensorReader &tensor, const Shape &shape, const TaskContext &task)
{
    std::string header = std::string("{'descr': '") + (std::endian::native == std::endian::little ? '<' : '>')
        + "f8', 'fortran_order': False, 'shape': " + formatShapeTuple(shape) + "}";
    std::string preamble("\x93NUMPY\x01\x00", 8);
    header.append(63 - (preamble.size() + 2 + header.size()) % 64, ' ') += '\n'; // The data is aligned to 64 bytes.
    preamble += static_cast<char>(header.size() % 256);
    preamble += static_cast<char>(header.size() / 256);

    AtomicFile output(file);
    output.write(preamble + header);
    constexpr std::int64_t blockSize = 1 << 16;
    std::vector<double> block;
    for (std::int64_t first = 0; first < shape.elementCount; first += blockSize) {
        task.throwIfCancelled();
        block.resize(static_cast<std::size_t>(std::min(blockSize, shape.elementCount - first)));
        readAsDoubles(tensor, first, block);
        output.write({reinterpret_cast<const char *>(block.data()), block.size() * sizeof(double)});
    }
    output.commit();
}

} // namespace driftscope::precheck
