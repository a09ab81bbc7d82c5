// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/checks/CheckResultImporter.h"

#include "importers/csv/CsvReader.h"
#include "model/NamedValues.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

constexpr std::string_view freeBenchmarkKeyColumn = "pert_mode";
/// A column that only the summaries, stage 1's details, stage 2's details, online dispatch and the free benchmark have.
constexpr std::array<std::string_view, 5> checkKeyColumns
    = {"Forward Test Success", "DEVICE Dtype", "比对结果", "eb_thd", freeBenchmarkKeyColumn};
/// From best to worst.
constexpr std::array<std::string_view, 4> checkStatuses = {"skip", "pass", "warning", "error"};

CsvReader openCheckResults(const FileBytes &file, const TaskContext &task)
{
    for (const std::string_view key : std::span(checkKeyColumns).subspan(1)) {
        try {
            return {file, key, task};
        } catch (const Error &) {
            continue;
        }
    }
    return {file, checkKeyColumns.front(), task};
}

/// An index into checkStatuses.
std::size_t readCheckStatus(const CsvReader &csv, std::size_t column)
{
    const std::string word = toQString(csv.text(column)).toLower().toStdString();
    if (word.empty() || word == "n/a")
        return 0;
    const std::string_view status = word == "true" ? "pass" : word == "false" ? "error" : std::string_view(word);
    const auto *found = std::ranges::find(checkStatuses, status);
    if (found == checkStatuses.end())
        csv.fail(
            TranslatableMessage::tr("The status \"%1\" is not pass, warning, error or SKIP.").arg(csv.text(column)));
    return static_cast<std::size_t>(found - checkStatuses.begin());
}

/// A spreadsheet may have saved a number with a decimal comma.
std::string readCheckCell(const CsvReader &csv, std::size_t column)
{
    static const QRegularExpression decimalComma(QStringLiteral(R"(^-?\d+,\d+([eE][-+]?\d+)?$)"));
    std::string text(csv.text(column));
    if (text.contains(',') && decimalComma.match(toQString(text)).hasMatch())
        std::ranges::replace(text, ',', '.');
    return text;
}

bool isCheckResultFile(const std::filesystem::path &file)
{
    return toQString(file.native()).endsWith(u".csv", Qt::CaseInsensitive)
        && std::ranges::any_of(checkKeyColumns, [&](std::string_view key) { return isCsvWithColumn(file, key); });
}

class CheckResultImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "results/msprobe-check"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        return isCheckResultFile(file) ? std::optional(DumpSource{file}) : std::nullopt;
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        DetectionScope scope = DetectionScope::None;
        for (const std::string &file : directory.files) {
            if (!file.starts_with("accuracy_checking_") && !file.starts_with("api_precision_compare_")
                && file != "free_benchmark.csv")
                continue;
            if (isCheckResultFile(directory.path / file)) {
                detected.add({directory.path / file});
                scope = DetectionScope::Directory;
            }
        }
        return scope;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        return importCheckResults(source, FileBytes(source.file), task);
    }
};

} // namespace

const Importer &getCheckResultImporter()
{
    static const CheckResultImporter importer;
    return importer;
}

Dump importCheckResults(const DumpSource &source, const FileBytes &file, const TaskContext &task)
{
    CsvReader csv = openCheckResults(file, task);
    if (csv.header().size() > maxAttributeCount)
        csv.fail(TranslatableMessage::tr("The header has more than %1 columns.").arg(maxAttributeCount));
    const std::size_t nameColumn = csv.requireColumn({"API Name", "Npu Name"});
    // The free benchmark lists only failures.
    const bool listsOnlyFailures = csv.findColumn({freeBenchmarkKeyColumn}).has_value();
    std::vector<std::size_t> statusColumns;
    if (!listsOnlyFailures)
        statusColumns.push_back(csv.requireColumn({"Forward Test Success", "比对结果", "Status"}));
    if (const std::optional<std::size_t> backward = csv.findColumn({"Backward Test Success"}))
        statusColumns.push_back(*backward);

    Dump dump;
    dump.sources = {source};
    dump.task = "check";
    while (csv.next()) {
        if (csv.text(nameColumn).empty())
            csv.fail(TranslatableMessage::tr("The row has no API name."));
        if (!listsOnlyFailures && csv.cellCount() <= statusColumns.front())
            csv.fail(TranslatableMessage::tr("The row has no status."));
        std::size_t status = listsOnlyFailures ? checkStatuses.size() - 1 : 0;
        for (const std::size_t column : statusColumns)
            status = std::max(status, readCheckStatus(csv, column));
        NamedValue row{std::string(csv.text(nameColumn)), makeTextValue(dump, checkStatuses[status])};
        for (std::size_t column = 0; column < csv.header().size(); ++column) {
            const std::string &header = csv.header()[column];
            if (column != nameColumn && !header.empty()) // Reports have a Status column of their own.
                row.attributes.push_back(
                    makeTextValue(dump, readCheckCell(csv, column), header == "Status" ? "Reported Status" : header));
        }
        appendNamedValue(dump, row);
    }
    if (dump.nodes.empty())
        file.fail(TranslatableMessage::tr("The dump holds no records."));
    buildFlatTree(dump);
    return dump;
}

} // namespace driftscope
