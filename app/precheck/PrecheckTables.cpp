// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecheckTables.h"

#include "base/AtomicFile.h"
#include "base/PythonText.h"
#include "exporters/Escaping.h"

#include <QDateTime>

#include <algorithm>
#include <filesystem>

namespace driftscope::precheck {
namespace {

constexpr auto statusKeywords = std::to_array<std::string_view>({"", "pass", "SKIP", "warning", "error"});

} // namespace

std::string_view getKeyword(CheckStatus status)
{
    return statusKeywords[static_cast<std::size_t>(status)];
}

CheckStatus parseCheckStatus(std::string_view keyword)
{
    const auto *const entry = std::ranges::find(statusKeywords, keyword);
    return entry == statusKeywords.end() ? CheckStatus::Skip : static_cast<CheckStatus>(entry - statusKeywords.begin());
}

std::string_view DetailRow::getCallName() const
{
    return std::string_view(name).substr(0, name.rfind(isBackward() ? ".backward.output." : ".forward.output."));
}

bool DetailRow::isBackward() const
{
    return name.contains(".backward.output.");
}

CheckStatus CallResult::getStatus() const
{
    return std::max(forward, backward);
}

void CallResult::addResult(bool isBackward, CheckStatus status, const std::string &resultMessage)
{
    if (status > std::max(getStatus(), CheckStatus::Pass))
        message = resultMessage;
    CheckStatus &combined = isBackward ? backward : forward;
    combined = std::max(combined, status);
}

void appendCsvLine(std::string &csv, std::span<const std::string> cells)
{
    for (const std::string &cell : cells) {
        if (cell.empty())
            csv += ' ';
        else
            appendCsvField(csv, cell);
        csv += ',';
    }
    csv.back() = '\n';
}

std::string formatCsvHeader(std::span<const std::string_view> headers)
{
    std::string csv = "\xEF\xBB\xBF";
    appendCsvLine(csv, std::vector<std::string>(headers.begin(), headers.end()));
    return csv;
}

std::string formatMetric(std::optional<double> number)
{
    std::string text;
    if (number)
        appendPythonFloat(text, *number);
    return text;
}

std::string formatDetailsHeader()
{
    std::vector<std::string_view> headers = {"API Name", "Bench Dtype", "DEVICE Dtype", "Shape"};
    headers.insert(headers.end(), metricHeaders.begin(), metricHeaders.end());
    headers.insert(headers.end(), {"Status", "Message"});
    return formatCsvHeader(headers);
}

void appendDetailRow(std::string &csv, const DetailRow &row)
{
    std::vector<std::string> cells = {row.name, row.benchDType, row.deviceDType, row.shape};
    for (const std::optional<double> &value : row.metrics.values)
        cells.push_back(formatMetric(value));
    cells.emplace_back(getKeyword(row.status));
    cells.push_back(row.message);
    appendCsvLine(csv, cells);
}

std::string formatResultTable(std::string_view nameHeader, std::span<const CallResult> calls)
{
    std::string csv = formatCsvHeader(
        std::to_array<std::string_view>({nameHeader, "Forward Test Success", "Backward Test Success", "Message"}));
    for (const CallResult &call : calls) {
        appendCsvLine(csv,
                      std::array{call.name, std::string(getKeyword(call.forward)),
                                 std::string(getKeyword(call.backward)), call.message});
    }
    return csv;
}

void writeReportFiles(PrecheckReport &report, const std::string &directory, std::string_view stem,
                      std::string_view resultCsv, std::string_view detailsCsv)
{
    std::error_code error;
    // msprobe accepts only a 14-digit suffix, so a name that is taken advances the time.
    QDateTime time = QDateTime::currentDateTime();
    do {
        const std::string prefix = std::filesystem::path(directory) / stem;
        const std::string suffix = time.toString(u"yyyyMMddHHmmss").toStdString() + ".csv";
        report.resultFile = std::string(prefix).append("_result_").append(suffix);
        report.detailsFile = std::string(prefix).append("_details_").append(suffix);
        time = time.addSecs(1);
    } while (std::filesystem::exists(report.resultFile, error) || std::filesystem::exists(report.detailsFile, error));
    report.detailsFile
        = writeNewFile(report.detailsFile, [&](const std::string &file) { writeFileAtomically(file, detailsCsv); });
    report.resultFile
        = writeNewFile(report.resultFile, [&](const std::string &file) { writeFileAtomically(file, resultCsv); });
}

} // namespace driftscope::precheck
