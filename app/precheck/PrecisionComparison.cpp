// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecisionComparison.h"

#include "app/pipeline/Export.h"
#include "app/precheck/PrecheckFiles.h"
#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

namespace driftscope::precheck {
namespace {

constexpr auto comparisonHeaders = std::to_array<std::string_view>({"API Name",
                                                                    "小值域错误比值",
                                                                    "小值域判定结果",
                                                                    "均方根误差比值",
                                                                    "均方根误差判定结果",
                                                                    "相对误差最大值比值",
                                                                    "相对误差最大值判定结果",
                                                                    "相对误差平均值比值",
                                                                    "相对误差平均值判定结果",
                                                                    "误差均衡性比值",
                                                                    "误差均衡性判定结果",
                                                                    "inf/nan错误率",
                                                                    "inf/nan判定结果",
                                                                    "相对误差错误率",
                                                                    "相对误差判定结果",
                                                                    "绝对误差错误率",
                                                                    "绝对误差判定结果",
                                                                    "二进制一致错误率",
                                                                    "二进制一致错误率判定结果",
                                                                    "ULP误差平均值",
                                                                    "ULP误差大于阈值占比",
                                                                    "ULP误差大于阈值占比比值",
                                                                    "ULP误差判定结果",
                                                                    "双千指标",
                                                                    "双千指标判定结果",
                                                                    "比对结果",
                                                                    "比对算法",
                                                                    "Message"});

/// Indices into comparisonHeaders. The status of a criterion is in the column after its value.
enum class ComparisonColumn : std::uint8_t {
    SmallValueRatio = 1,
    RootMeanSquareRatio = 3,
    MaxRelativeRatio = 5,
    MeanRelativeRatio = 7,
    BalanceRatio = 9,
    NonFiniteRate = 11,
    RelativeRate = 13,
    AbsoluteRate = 15,
    MismatchRate = 17,
    MeanUlp = 19,
    UlpRate = 20,
    UlpRatio = 21,
    ThousandthShare = 23,
    Verdict = 25,
    Standard = 26,
    Message = 27,
};

/// The name of a criterion that can fail, in the user's language. Its column keeps msprobe's Chinese header.
TranslatableMessage describeCriterion(ComparisonColumn column)
{
    switch (column) {
    case ComparisonColumn::SmallValueRatio:
        return TranslatableMessage::tr("The ratio of the small-value error rates");
    case ComparisonColumn::RootMeanSquareRatio:
        return TranslatableMessage::tr("The ratio of the root mean square errors");
    case ComparisonColumn::MaxRelativeRatio:
        return TranslatableMessage::tr("The ratio of the maximum relative errors");
    case ComparisonColumn::MeanRelativeRatio:
        return TranslatableMessage::tr("The ratio of the mean relative errors");
    case ComparisonColumn::NonFiniteRate:
        return TranslatableMessage::tr("The inf/nan error rate");
    case ComparisonColumn::RelativeRate:
        return TranslatableMessage::tr("The relative error rate");
    case ComparisonColumn::AbsoluteRate:
        return TranslatableMessage::tr("The absolute error rate");
    case ComparisonColumn::MismatchRate:
        return TranslatableMessage::tr("The binary mismatch rate");
    case ComparisonColumn::UlpRatio:
        return TranslatableMessage::tr("The ULP error");
    case ComparisonColumn::ThousandthShare:
        return TranslatableMessage::tr("The share of elements with a relative error below 0.001");
    default:
        return TranslatableMessage::verbatim(comparisonHeaders[std::to_underlying(column)]);
    }
}

/// The largest ratios of NPU error to GPU error that the benchmark standard accepts.
struct RatioLimits
{
    double maxRelative = 10;
    double mean = 2; ///< For the mean relative error and the root mean square error.
};

/// msprobe's levels L2, L1 and L0, for the call "Torch.matmul.0".
RatioLimits getRatioLimits(std::string_view callName)
{
    const std::size_t dot = std::min(callName.find('.'), callName.size());
    const std::string_view operation = callName.substr(0, callName.rfind('.'));
    const std::string_view name
        = resolveOperator(callName.substr(0, dot), operation.substr(std::min(dot + 1, operation.size()))).getName();
    constexpr auto level2
        = std::to_array<std::string_view>({"addmm", "gelu", "index", "layer_norm", "matmul", "mm", "nonzero",
                                           "npu_cross_entropy_loss", "npu_rms_norm", "one_hot", "sum"});
    constexpr auto level1
        = std::to_array<std::string_view>({"embedding", "npu_fusion_attention", "scatter", "scatter_add"});
    if (std::ranges::count(level2, name) > 0)
        return {2, 1.2};
    return std::ranges::count(level1, name) > 0 ? RatioLimits{5, 1.5} : RatioLimits();
}

/// Only Driftscope writes the inf/nan rate without the other rates of the absolute standard. The status of such a row
/// comes from an error bound.
bool hasBoundedStatus(const DetailRow &row)
{
    return row.metrics[Metric::NonFiniteErrorRate] && !row.metrics[Metric::RelativeErrorRate];
}

/// Applies to one NPU row the standard whose metrics the first stage wrote.
class RowComparison
{
public:
    /// @p gpu is null if the GPU's file has no such row.
    RowComparison(const DetailRow &npu, const DetailRow *gpu, std::string_view callName)
        : m_npu(npu)
        , m_gpu(gpu)
        , m_dtype(parseDType(npu.deviceDType))
    {
        if (npu.status == CheckStatus::Skip)
            m_message = npu.message;
        else
            applyStandard(callName);
        applyFirstStageStatus();
    }

    CheckStatus getStatus() const { return m_status; }
    const std::string &getMessage() const { return m_message; }

    void appendTo(std::string &csv)
    {
        m_cells.front() = m_npu.name;
        getCell(ComparisonColumn::Verdict) = getKeyword(m_status);
        getCell(ComparisonColumn::Message) = m_message;
        appendCsvLine(csv, m_cells);
    }

private:
    std::string &getCell(ComparisonColumn column) { return m_cells[std::to_underlying(column)]; }
    bool hasGpuMetric(Metric metric) const { return m_gpu != nullptr && m_gpu->metrics[metric]; }
    double getNpuMetric(Metric metric) const { return m_npu.metrics[metric].value_or(0); }
    double getGpuMetric(Metric metric) const { return m_gpu != nullptr ? m_gpu->metrics[metric].value_or(0) : 0; }

    void addMessage(const TranslatableMessage &message)
    {
        m_message.append(m_message.empty() ? "" : " ").append(message.toUtf8());
    }

    void startStandard(std::string_view name)
    {
        getCell(ComparisonColumn::Standard) = name;
        m_status = CheckStatus::Pass;
    }

    void setCriterion(ComparisonColumn column, std::optional<double> value, bool passes)
    {
        getCell(column) = formatMetric(value);
        m_cells[std::to_underlying(column) + 1U] = getKeyword(passes ? CheckStatus::Pass : CheckStatus::Error);
        if (passes || column == ComparisonColumn::BalanceRatio) // The balance is only informative.
            return;
        m_status = CheckStatus::Error;
        addMessage(TranslatableMessage::tr("%1 is outside its limit.").arg(describeCriterion(column)));
    }

    void requireZero(ComparisonColumn column, Metric metric)
    {
        setCriterion(column, getNpuMetric(metric), getNpuMetric(metric) == 0);
    }

    /// NaN unless both metrics are finite.
    double computeRatio(Metric metric) const
    {
        const double npu = getNpuMetric(metric);
        const double gpu = getGpuMetric(metric);
        const double floor = getTraits(m_dtype).bytes == 2 ? getTraits(m_dtype).unitRoundoff : 0x1p-14;
        return std::isfinite(npu) && std::isfinite(gpu) ? std::abs(npu) / std::max(std::abs(gpu), floor)
                                                        : std::numeric_limits<double>::quiet_NaN();
    }

    /// A metric that is not finite must be the same on both sides.
    bool isRatioWithin(Metric metric, double limit) const
    {
        const double npu = getNpuMetric(metric);
        const double gpu = getGpuMetric(metric);
        return computeRatio(metric) <= limit || npu == gpu || (std::isnan(npu) && std::isnan(gpu));
    }

    void applyStandard(std::string_view callName)
    {
        const Metrics &metrics = m_npu.metrics;
        if (metrics[Metric::RelativeErrorRate]) {
            startStandard("绝对阈值法");
            requireZero(ComparisonColumn::NonFiniteRate, Metric::NonFiniteErrorRate);
            requireZero(ComparisonColumn::RelativeRate, Metric::RelativeErrorRate);
            requireZero(ComparisonColumn::AbsoluteRate, Metric::AbsoluteErrorRate);
        } else if (metrics[Metric::MismatchRate]) {
            startStandard("二进制一致法");
            requireZero(ComparisonColumn::MismatchRate, Metric::MismatchRate);
        } else if (metrics[Metric::RootMeanSquareError] && hasGpuMetric(Metric::RootMeanSquareError)) {
            applyBenchmarkStandard(getRatioLimits(callName));
        } else if (metrics[Metric::RootMeanSquareError]) {
            addMessage(TranslatableMessage::tr("The GPU's file has no metrics for a result of this name and shape."));
        } else if (metrics[Metric::UlpErrorRate]) {
            applyUlpStandard();
        } else if (metrics[Metric::ThousandthShare] && m_dtype != DType::Float64) {
            startStandard("双千指标法");
            const double share = getNpuMetric(Metric::ThousandthShare);
            setCriterion(ComparisonColumn::ThousandthShare, share, share >= 0.999);
        } else {
            addMessage(TranslatableMessage::tr("The NPU's row has the metrics of no standard."));
        }
    }

    void applyBenchmarkStandard(const RatioLimits &limits)
    {
        startStandard("标杆比对法");
        const auto testRatio = [&](ComparisonColumn column, Metric metric, double limit, bool isAcceptable = true) {
            setCriterion(column, computeRatio(metric), isAcceptable && isRatioWithin(metric, limit));
        };
        // The floor of a float32 ratio is 1024 roundoffs, which would hide a uniform error of hundreds of them.
        const bool isHiddenByFloor = getNpuMetric(Metric::MeanRelativeError)
            > std::max(64 * getTraits(m_dtype).unitRoundoff, 10 * getGpuMetric(Metric::MeanRelativeError));
        // Driftscope's small-value tolerance for 16-bit types is wider, so its rate is no baseline for msprobe's.
        if (getTraits(m_dtype).bytes != 2 || hasBoundedStatus(m_npu) || !hasBoundedStatus(*m_gpu))
            testRatio(ComparisonColumn::SmallValueRatio, Metric::SmallValueErrorRate, 2);
        testRatio(ComparisonColumn::RootMeanSquareRatio, Metric::RootMeanSquareError, limits.mean);
        testRatio(ComparisonColumn::MaxRelativeRatio, Metric::MaxRelativeError, limits.maxRelative);
        testRatio(ComparisonColumn::MeanRelativeRatio, Metric::MeanRelativeError, limits.mean, !isHiddenByFloor);
        testRatio(ComparisonColumn::BalanceRatio, Metric::ErrorBalance, 2);
        // msprobe's benchmark metrics exclude NaN and Inf, but its cosine does not.
        if (std::isnan(getNpuMetric(Metric::Cosine)) && !std::isnan(getGpuMetric(Metric::Cosine)))
            setCriterion(ComparisonColumn::NonFiniteRate, std::nullopt, false);
        else if (m_npu.metrics[Metric::NonFiniteErrorRate])
            requireZero(ComparisonColumn::NonFiniteRate, Metric::NonFiniteErrorRate);
    }

    void applyUlpStandard()
    {
        startStandard("ULP误差比对法");
        const double rate = getNpuMetric(Metric::UlpErrorRate);
        getCell(ComparisonColumn::UlpRate) = formatMetric(rate);
        bool passes = m_dtype == DType::Float32 ? getNpuMetric(Metric::MeanUlpError) < 64 || rate < 0.05 : rate < 0.001;
        std::optional<double> ratio;
        if (getTraits(m_dtype).bytes > 1 && hasGpuMetric(Metric::UlpErrorRate)) {
            getCell(ComparisonColumn::MeanUlp) = formatMetric(m_npu.metrics[Metric::MeanUlpError]);
            ratio = computeRatio(Metric::UlpErrorRate);
            passes = (passes || *ratio < 1)
                && isRatioWithin(Metric::MeanUlpError, std::numeric_limits<double>::infinity());
        }
        setCriterion(ComparisonColumn::UlpRatio, ratio, passes);
    }

    void applyFirstStageStatus()
    {
        const bool isBounded = hasBoundedStatus(m_npu);
        if (m_npu.status >= CheckStatus::Warning && (isBounded || m_status == CheckStatus::Skip)) {
            m_status = std::max(m_status, m_npu.status);
            addMessage(TranslatableMessage::verbatim(m_npu.message));
        } else if (m_npu.status == CheckStatus::Pass && isBounded && m_status == CheckStatus::Error) {
            // Each dump has its own inputs, so two correct kernels can exceed a ratio by chance.
            m_status = CheckStatus::Warning;
            addMessage(TranslatableMessage::tr("The NPU's error is within the bound of a correct kernel."));
        }
    }

    const DetailRow &m_npu;
    const DetailRow *m_gpu;
    DType m_dtype;
    std::array<std::string, comparisonHeaders.size()> m_cells;
    CheckStatus m_status = CheckStatus::Skip;
    std::string m_message;
};

} // namespace

PrecheckReport comparePrecision(const std::string &npuFile, const std::string &gpuFile,
                                const std::string &outputDirectory, const TaskContext &task)
{
    const std::vector<DetailRow> npuRows = readDetailRows(npuFile, task);
    const std::vector<DetailRow> gpuRows = readDetailRows(gpuFile, task);
    std::unordered_map<std::string_view, const DetailRow *> gpuRowByName;
    for (const DetailRow &row : gpuRows) {
        if (!gpuRowByName.emplace(row.name, &row).second)
            throw Error(gpuFile, TranslatableMessage::tr("More than one row is named %1.").arg(row.name));
    }

    PrecheckReport report;
    std::unordered_map<std::string_view, std::size_t> callIndexByName;
    std::string details = formatCsvHeader(comparisonHeaders);
    for (std::size_t index = 0; index < npuRows.size(); ++index) {
        task.report(Stage::Evaluate, index, npuRows.size());
        const DetailRow &npu = npuRows[index];
        const std::string_view callName = npu.getCallName();
        const auto gpu = gpuRowByName.find(npu.name);
        const bool hasCounterpart = gpu != gpuRowByName.end() && gpu->second->shape == npu.shape;
        RowComparison comparison(npu, hasCounterpart ? gpu->second : nullptr, callName);
        comparison.appendTo(details);

        const auto [call, isNew] = callIndexByName.try_emplace(callName, report.calls.size());
        if (isNew)
            report.calls.push_back({.name = std::string(callName)});
        // msprobe writes a row without a dtype for each gradient that is None.
        const bool isAbsentGradient = npu.isBackward() && npu.message.starts_with("Bench output is None");
        if (!isAbsentGradient)
            report.calls[call->second].addResult(npu.isBackward(), comparison.getStatus(), comparison.getMessage());
    }
    createWritableDirectory(outputDirectory);
    writeReportFiles(report, outputDirectory, "api_precision_compare", formatResultTable("API Name", report.calls),
                     details);
    return report;
}

} // namespace driftscope::precheck
