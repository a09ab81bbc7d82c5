// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/monitor/MonitorFiles.h"

#include <QDate>
#include <QLocale>
#include <QRegularExpression>

#include <algorithm>
#include <charconv>

namespace driftscope {
namespace {

/// Takes the number at the end of @p text.
std::optional<std::int32_t> takeLastNumber(std::string_view &text)
{
    const std::size_t start = text.find_last_not_of("0123456789") + 1;
    std::int32_t number = 0;
    if (std::from_chars(text.begin() + start, text.end(), number).ec != std::errc())
        return {};
    text = text.substr(0, start);
    return number;
}

bool takeSuffix(std::string_view &text, std::string_view suffix)
{
    const bool isThere = text.ends_with(suffix);
    text.remove_suffix(isThere ? suffix.size() : 0);
    return isThere;
}

/// 0 if the name does not start with a date.
int getMonth(const std::filesystem::path &directory)
{
    const QString start = toQString(directory.filename().native().substr(0, 6));
    return QLocale::c().toDate(start + QStringLiteral("2000"), QStringLiteral("MMMdd_yyyy")).month();
}

} // namespace

bool MonitorFileName::isKnown() const
{
    return getMonitorMetric(metric) || metric == "module" || metric == "weight_grad" || metric == "optimizer";
}

std::optional<MonitorFileName> parseMonitorFileName(std::string_view name)
{
    std::optional<std::int32_t> step = takeSuffix(name, ".csv") ? takeLastNumber(name) : std::nullopt;
    if (step && name != "grad_summary_")
        step = takeSuffix(name, "-") ? takeLastNumber(name) : std::nullopt;
    if (!step || !(takeSuffix(name, "_step") || takeSuffix(name, "_")))
        return {};
    return MonitorFileName{std::string(name), *step};
}

bool isMonitorFile(std::string_view name)
{
    const std::optional<MonitorFileName> parts = parseMonitorFileName(name);
    return parts && parts->isKnown();
}

std::optional<MonitorMetric> getMonitorMetric(std::string_view word)
{
    struct Entry
    {
        MonitorMetric metric;
        std::array<std::string_view, 2> aliases;
    };
    static constexpr std::array<Entry, 10> entries = {{
        {{"actv", Phase::Activation}, {"forward"}},
        {{"actv_grad", Phase::ActivationGradient}, {"backward"}},
        {{"grad_unreduced", Phase::LocalGradient}, {"unreduced"}},
        {{"grad_reduced", Phase::Gradient}, {"reduced", "grad_summary"}},
        {{"exp_avg", Phase::OptimizerState}},
        {{"exp_avg_sq", Phase::OptimizerState}},
        {{"param_origin", Phase::WeightBefore}, {"param"}},
        {{"param_updated", Phase::WeightAfter}},
        {{"comm", Phase::Communication}, {"cc"}},
        {{"other", Phase::Communication}},
    }};
    for (const Entry &entry : entries) {
        if (!word.empty() && (word == entry.metric.name || word == entry.aliases[0] || word == entry.aliases[1]))
            return entry.metric;
    }
    return {};
}

DumpSource makeMonitorSource(const std::filesystem::path &file)
{
    static const QRegularExpression rankInName(QStringLiteral("(?:^|-)rank_?(\\d{1,9})(?:-|$)"));
    std::error_code error;
    const std::string directory = std::filesystem::absolute(file, error).lexically_normal().parent_path().filename();
    DumpSource source{.file = file, .isTimeSeries = true};
    if (const QRegularExpressionMatch match = rankInName.match(toQString(directory)); match.hasMatch())
        source.rank = match.captured(1).toInt();
    return source;
}

bool hasStartTime(const std::filesystem::path &directory)
{
    return getMonth(directory) > 0;
}

void sortByStartTime(std::vector<std::filesystem::path> &directories)
{
    const auto [earliest, latest] = std::ranges::minmax(directories, {}, getMonth);
    const bool spansNewYear = getMonth(latest) - getMonth(earliest) > 6;
    std::ranges::sort(directories, std::greater(), [&](const std::filesystem::path &directory) {
        const int month = getMonth(directory);
        return std::pair(month + (spansNewYear && month <= 6 ? 12 : 0), directory.filename());
    });
}

} // namespace driftscope
