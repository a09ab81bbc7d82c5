// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/monitor/MonitorRows.h"

#include "base/Hash.h"
#include "importers/csv/CsvReader.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace driftscope {
namespace {

using MaybeColumn = std::optional<std::size_t>;

constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr auto getLocation = [](Quantity quantity) { return static_cast<std::size_t>(quantity); };

/// Where a row keeps what is known of one tensor.
struct TensorColumns
{
    std::array<MaybeColumn, quantityCount> quantities;
    MaybeColumn shape;
    MaybeColumn dtype;

    template<typename Move>
    TensorColumns moved(Move move) const
    {
        TensorColumns result = *this;
        const auto apply = [&](MaybeColumn &column) { column = column ? MaybeColumn(move(*column)) : column; };
        std::ranges::for_each(result.quantities, apply);
        apply(result.shape);
        apply(result.dtype);
        return result;
    }
};

struct MonitorHeader
{
    MonitorHeader(const CsvReader &csv, bool isProbe)
        : name(csv.requireColumn({"name", "module_name", "param_name"}))
        , step(isProbe ? MaybeColumn() : csv.requireColumn({"step"}))
        , chunk(csv.findColumn({"vpp_stage"}))
        , microStep(csv.findColumn({"micro_step"}))
        , scope(csv.findColumn({"scope"}))
        , checksum(csv.findColumn({"MD5"}))
        , tensor{.shape = csv.findColumn({"shape"}), .dtype = csv.findColumn({"dtype"})}
    {
        constexpr std::array<const char *, quantityCount> words = {"max", "min", "mean", "norm", "zeros", "nans"};
        for (std::size_t index = 0; index < quantityCount; ++index) {
            const std::string word = words[index];
            const MaybeColumn paired = csv.findColumn({"input." + word, "input_grad." + word});
            isPaired = isPaired || paired;
            tensor.quantities[index] = paired ? paired : csv.findColumn({word});
        }
        if (isProbe)
            tensor.quantities[getLocation(Quantity::Zeros)] = csv.findColumn({"=0"});
        firstValue = std::max(step.value_or(0), name) + 1;
    }

    std::size_t name;
    MaybeColumn step;
    MaybeColumn chunk;
    MaybeColumn microStep;
    MaybeColumn scope;
    MaybeColumn checksum;
    TensorColumns tensor;
    std::size_t firstValue = 0;
    bool isPaired = false; ///< A row holds a module's input and its output.
};

/// The statistics of the micro-batches laid end to end, if they are equally large. NaN wins.
void addMicroBatch(MonitorSample &whole, const MonitorSample &part, int countBefore)
{
    for (std::size_t index = 0; index < quantityCount; ++index) {
        float &sum = whole.quantities[index];
        const float next = part.quantities[index];
        if (index == getLocation(Quantity::Max) || index == getLocation(Quantity::Min))
            sum = std::isnan(next) || (index == getLocation(Quantity::Max) ? next > sum : next < sum) ? next : sum;
        else if (index == getLocation(Quantity::Norm))
            sum = std::isnan(sum + next) ? notANumber : std::hypot(sum, next);
        else if (index == getLocation(Quantity::Nans))
            sum += next;
        else
            sum = (sum * static_cast<float>(countBefore) + next) / static_cast<float>(countBefore + 1);
    }
}

class MonitorFileReader
{
public:
    MonitorFileReader(const MonitorFile &file, FileBytes bytes, MonitorRows &rows, StringPool &keys,
                      const TaskContext &task)
        : m_csv(std::move(bytes), file.name.isProbe() ? "param_name" : "step", task)
        , m_header(m_csv, file.name.isProbe())
        , m_file(file)
        , m_rows(rows)
        , m_keys(keys)
        , m_metric(getMonitorMetric(file.name.metric))
        , m_isOther(file.name.metric == "other")
    {
    }

    void read()
    {
        const TensorColumns &columns = m_header.tensor;
        if (std::ranges::none_of(columns.quantities, [](MaybeColumn column) { return column.has_value(); }))
            m_csv.fail(
                TranslatableMessage::tr("The header has none of the columns norm, max, min, mean, zeros and nans."));
        std::size_t shortRows = 0;
        while (m_csv.next()) {
            const bool isCall = m_isOther && m_header.chunk == 0 && m_header.name == 1 && !startsWithDigit(0);
            if (m_csv.cellCount() + (isCall ? 1 : 0) < m_csv.header().size())
                ++shortRows;
            else if (isCall)
                readCommunicationRow();
            else if (m_header.isPaired)
                readPairedRow();
            else
                readPlainRow();
        }
        if (shortRows > 0) {
            m_rows.diagnostics.push_back({Severity::Error, m_file.path,
                                          TranslatableMessage::tr("Truncated rows were skipped: %1.").arg(shortRows)});
        }
    }

private:
    struct OpenSample
    {
        std::size_t index = 0;
        std::optional<std::int32_t> firstMicroStep;
        int count = 0;
    };

    bool startsWithDigit(std::size_t column) const { return m_csv.text(column).find_first_of("0123456789") == 0; }

    std::int32_t wholeNumber(std::size_t column) const
    {
        const double number = m_csv.number(column).value_or(-1);
        if (number < 0 || number > std::numeric_limits<std::int32_t>::max() || number != std::floor(number))
            m_csv.fail(TranslatableMessage::tr("\"%1\" is not a step number.").arg(m_csv.text(column)));
        return static_cast<std::int32_t>(number);
    }

    std::int32_t step() const { return m_header.step ? wholeNumber(*m_header.step) : m_file.name.firstStep; }

    void startName(std::string_view name)
    {
        m_name.clear();
        if (const double chunk = m_header.chunk ? m_csv.number(*m_header.chunk).value_or(0) : 0; chunk > 0)
            m_name.append(std::to_string(wholeNumber(*m_header.chunk))).append(1, ':');
        m_name += name;
    }

    void readPlainRow()
    {
        const std::string_view scope = m_header.scope ? m_csv.text(*m_header.scope) : std::string_view();
        const std::optional<MonitorMetric> metric = m_header.scope ? getMonitorMetric(scope) : m_metric;
        if (!metric)
            m_csv.fail(TranslatableMessage::tr("Unknown scope \"%1\".").arg(scope));
        std::string_view name = m_csv.text(m_header.name);
        if (metric->phase == Phase::OptimizerState && name.ends_with(scope) && name.size() > scope.size())
            name.remove_suffix(scope.empty() ? 0 : scope.size() + 1);
        startName(name);
        // "all_reduce/rank3/post_0" gets the same name on every rank.
        if (const std::size_t rank = metric->phase == Phase::Communication ? m_name.find("/rank") : std::string::npos;
            rank != std::string::npos)
            m_name.replace(rank, m_name.find('/', rank + 1) - rank + 1, ".");
        add(*metric, step(), m_header.microStep ? std::optional(wholeNumber(*m_header.microStep)) : std::nullopt,
            m_header.tensor);
    }

    /// msprobe 1.1 names its columns input.norm, output.norm, input.max..., but writes all of the input's numbers and
    /// then the output's. Without an input, the output's come first. The micro-step ends the module's name.
    void readPairedRow()
    {
        const std::size_t first = m_header.firstValue;
        const std::size_t width = (m_csv.header().size() - first) / 2;
        bool hasBoth = false;
        for (std::size_t column = first + width; column < m_csv.cellCount(); ++column)
            hasBoth = hasBoth || !m_csv.text(column).empty();
        const std::string_view name = m_csv.text(m_header.name);
        const std::size_t mark = std::min(name.rfind('_'), name.size());
        std::int32_t microStep = 0;
        std::from_chars(name.begin() + std::min(mark + 1, name.size()), name.end(), microStep);
        for (std::size_t side = 0; side < (hasBoth ? 2 : 1); ++side) {
            startName(name.substr(0, mark));
            m_name += hasBoth && side == 0 ? ".input" : ".output";
            add(m_metric.value_or(MonitorMetric{"actv", Phase::Activation}), step(), microStep,
                m_header.tensor.moved([&](std::size_t column) { return first + side * width + (column - first) / 2; }));
        }
    }

    /// A communication call has no chunk, so the monitor writes its name, one number, the step, and then the other
    /// numbers of each of its tensors, under a header that does not fit.
    void readCommunicationRow()
    {
        const std::size_t first = m_header.firstValue;
        const std::size_t width = std::max<std::size_t>(m_csv.header().size() - first, 1);
        for (std::size_t tensor = 0; (tensor + 1) * width + 2 <= m_csv.cellCount(); ++tensor) {
            m_name.assign(m_csv.text(0)).append(".post_").append(std::to_string(tensor));
            const TensorColumns columns = m_header.tensor.moved([&](std::size_t column) {
                const std::size_t itemIndex = tensor * width + column - first;
                return itemIndex == 0 ? 1 : itemIndex + 2;
            });
            add({"comm", Phase::Communication}, wholeNumber(2), {}, {columns.quantities});
        }
    }

    void add(const MonitorMetric &metric, std::int32_t step, std::optional<std::int32_t> microStep,
             const TensorColumns &columns)
    {
        MonitorSample sample{.step = step};
        bool hasNumber = false;
        for (std::size_t position = 0; position < quantityCount; ++position) {
            // pandas writes NaN as an empty cell.
            const double number
                = columns.quantities[position] ? m_csv.number(*columns.quantities[position]).value_or(NAN) : NAN;
            sample.quantities[position] = static_cast<float>(number);
            hasNumber = hasNumber || !std::isnan(number);
            if (m_rows.samples.size() < 256 && position <= getLocation(Quantity::Norm))
                countDecimals(number);
        }
        // An argument that is no tensor is written as NaN throughout, even where a tensor has a count or a dtype.
        if (!hasNumber && (columns.quantities[getLocation(Quantity::Nans)] || (columns.dtype && !namesDType(columns))))
            return;
        if (m_header.checksum) {
            const std::string_view digits = m_csv.text(*m_header.checksum);
            std::from_chars(digits.begin(), digits.end(), sample.checksum, 16);
        }
        sample.tensor = selectTensor(metric, columns);
        if (microStep || m_header.scope)
            combine(sample, microStep);
        else
            m_rows.samples.push_back(sample);
    }

    bool namesDType(const TensorColumns &columns) const
    {
        return parseDType(m_csv.text(columns.dtype.value_or(0))) != DType::Unknown;
    }

    void countDecimals(double number)
    {
        constexpr int maxDecimals = 16;
        for (; std::isfinite(number) && m_rows.decimals < maxDecimals; ++m_rows.decimals) {
            const double scaled = std::abs(number) * std::pow(10.0, m_rows.decimals);
            if (std::abs(scaled - std::round(scaled)) <= 1e-15 * scaled)
                break;
        }
    }

    std::uint32_t selectTensor(const MonitorMetric &metric, const TensorColumns &columns)
    {
        const std::size_t length = m_name.size();
        const std::uint32_t index = m_keys.intern(m_name.append(1, '/').append(metric.name)).index();
        if (index == m_rows.tensors.size()) {
            const auto getText = [&](MaybeColumn column) { return std::string(column ? m_csv.text(*column) : ""); };
            m_rows.tensors.push_back(
                {metric, m_name.substr(0, length), getText(columns.shape), getText(columns.dtype)});
        }
        MonitoredTensor &tensor = m_rows.tensors[index];
        for (std::size_t position = 0; position < quantityCount; ++position)
            tensor.hasQuantity[position] = tensor.hasQuantity[position] || columns.quantities[position];
        tensor.hasChecksum = tensor.hasChecksum || m_header.checksum;
        return index;
    }

    /// A micro-step that comes again means that the step was run again.
    void combine(const MonitorSample &sample, std::optional<std::int32_t> microStep)
    {
        OpenSample &open = m_open[mixHash(static_cast<std::uint32_t>(sample.step), sample.tensor)];
        if (open.count == 0 || (microStep && microStep == open.firstMicroStep)) {
            open = {m_rows.samples.size(), microStep, 1};
            m_rows.samples.push_back(sample);
        } else {
            addMicroBatch(m_rows.samples[open.index], sample, open.count++);
        }
    }

    CsvReader m_csv;
    MonitorHeader m_header;
    const MonitorFile &m_file;
    MonitorRows &m_rows;
    StringPool &m_keys;
    std::optional<MonitorMetric> m_metric;
    bool m_isOther;
    std::string m_name;
    tsl::robin_map<std::uint64_t, OpenSample> m_open;
};

} // namespace

MonitorRows readMonitorRows(std::span<const MonitorFile> files, const TaskContext &task)
{
    MonitorRows rows;
    StringPool keys;
    for (const MonitorFile &file : files) {
        try {
            FileBytes bytes(file.path);
            if (bytes.size() == 0)
                bytes.fail(TranslatableMessage::tr("The file is empty. The run or the copy was probably interrupted."));
            MonitorFileReader(file, std::move(bytes), rows, keys, task).read();
        } catch (const Error &error) {
            rows.diagnostics.push_back(error.diagnostic());
        }
    }
    return rows;
}

} // namespace driftscope
