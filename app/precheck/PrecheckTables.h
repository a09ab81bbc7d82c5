// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope::precheck {

/// In ascending order of severity, so the status of several results is their maximum.
enum class CheckStatus : std::uint8_t { None, Pass, Skip, Warning, Error };

/// msprobe's word: "pass", "SKIP"; empty for None.
std::string_view getKeyword(CheckStatus status);
CheckStatus parseCheckStatus(std::string_view keyword);

/// The numeric columns of accuracy_checking_details_<time>.csv, in its order.
enum class Metric : std::uint8_t {
    Cosine,
    MaxAbsoluteError,
    HundredthShare,
    ThousandthShare,
    TenThousandthShare,
    MismatchRate,
    ErrorBalance,
    RootMeanSquareError,
    SmallValueErrorRate,
    MaxRelativeError,
    MeanRelativeError,
    NonFiniteErrorRate,
    RelativeErrorRate,
    AbsoluteErrorRate,
    MaxUlpError,
    MeanUlpError,
    UlpErrorRate,
};

inline constexpr auto metricHeaders = std::to_array<std::string_view>(
    {"余弦相似度", "最大绝对误差", "双百指标", "双千指标", "双万指标", "二进制一致错误率", "误差均衡性", "均方根误差",
     "小值域错误占比", "相对误差最大值", "相对误差平均值", "inf/nan错误率", "相对误差错误率", "绝对误差错误率",
     "ULP误差最大值", "ULP误差平均值", "ULP误差大于阈值占比"});

/// A metric that does not apply is unset.
struct Metrics
{
    std::array<std::optional<double>, metricHeaders.size()> values;

    std::optional<double> &operator[](Metric metric) { return values[static_cast<std::size_t>(metric)]; }
    const std::optional<double> &operator[](Metric metric) const { return values[static_cast<std::size_t>(metric)]; }
};

/// One row of accuracy_checking_details_<time>.csv.
struct DetailRow
{
    std::string name; ///< "Torch.matmul.0.forward.output.0".
    std::string benchDType;
    std::string deviceDType;
    std::string shape; ///< A Python tuple.
    Metrics metrics;
    CheckStatus status = CheckStatus::Skip;
    std::string message;

    std::string_view getCallName() const;
    bool isBackward() const;
};

/// One row of a result file.
struct CallResult
{
    std::string name; ///< "Torch.matmul.0".
    CheckStatus forward = CheckStatus::None;
    CheckStatus backward = CheckStatus::None;
    std::string message; ///< That of the first result with the most severe status, unless that is Pass.

    CheckStatus getStatus() const;
    void addResult(bool isBackward, CheckStatus status, const std::string &resultMessage);
};

/// What a pre-check command wrote.
struct PrecheckReport
{
    std::vector<CallResult> calls;
    std::string resultFile;
    std::string detailsFile;
    Diagnostics diagnostics;
    bool hasUnreadableTensors = false; ///< A forward call was skipped for a missing or corrupt tensor.
};

/// Appends one line. An empty cell is written as one space, as msprobe's reader requires.
void appendCsvLine(std::string &csv, std::span<const std::string> cells);
/// A byte-order mark and the header line.
std::string formatCsvHeader(std::span<const std::string_view> headers);
/// Empty if @p number is unset.
std::string formatMetric(std::optional<double> number);

std::string formatDetailsHeader();
void appendDetailRow(std::string &csv, const DetailRow &row);
/// @p nameHeader is "API name" in the first stage and "API Name" in the second.
std::string formatResultTable(std::string_view nameHeader, std::span<const CallResult> calls);

/// Creates "<stem>_result_<time>.csv" and "<stem>_details_<time>.csv" in @p directory without replacing any file, and
/// stores their paths in @p report. Throws Error.
void writeReportFiles(PrecheckReport &report, const std::string &directory, std::string_view stem,
                      std::string_view resultCsv, std::string_view detailsCsv);

} // namespace driftscope::precheck
