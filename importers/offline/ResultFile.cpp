// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/offline/ResultFile.h"

#include "importers/csv/CsvReader.h"
#include "importers/tensors/TensorLayout.h"

#include <QByteArray>

#include <cmath>

namespace driftscope {
namespace {

bool isWord(std::string_view text, const char *word)
{
    return qstrnicmp(text.data(), std::ssize(text), word) == 0;
}

class ResultReader
{
public:
    ResultReader(OfflineResult &result, const TaskContext &task)
        : m_dump(result.target)
        , m_results(result.results)
        , m_csv(FileBytes(m_dump.sources.front().file), "NPUDump", task)
        , m_index(m_csv.requireColumn({"Index"}))
        , m_name(m_csv.requireColumn({"NPUDump"}))
    {
        for (std::size_t position = 0; position < m_metrics.size(); ++position)
            m_metrics[position] = m_csv.findColumn({reportedMetricNames[position]});
        if (!m_metrics.front() && !m_overflow)
            m_csv.fail(TranslatableMessage::tr("The header has neither \"CosineSimilarity\" nor \"OverFlow\"."));
        // Both sides call their column DataType.
        const std::size_t next = m_benchName.value_or(m_csv.header().size()) + 1;
        if (m_dtype && next < m_csv.header().size() && m_csv.header()[next] == m_csv.header()[*m_dtype])
            m_benchDType = next;
    }

    void read()
    {
        std::size_t shortRows = 0;
        while (m_csv.next()) {
            // Rows for the model's outputs are added later, without the last column.
            if (m_csv.cellCount() + (m_failure == m_csv.header().size() - 1 ? 1 : 0) < m_csv.header().size())
                ++shortRows;
            else
                readRow();
        }
        if (shortRows > 0) {
            m_dump.diagnostics.push_back({Severity::Error, m_dump.sources.front().file,
                                          TranslatableMessage::tr("Truncated rows were skipped: %1.").arg(shortRows)});
        }
    }

private:
    using MaybeColumn = std::optional<std::size_t>;

    /// The tool writes NaN into every cell that it has nothing for, and * for the name of a missing operator.
    std::string_view getText(MaybeColumn column) const
    {
        const std::string_view text = column ? m_csv.text(*column) : std::string_view();
        return isWord(text, "nan") || text == "*" ? std::string_view() : text;
    }

    StringId intern(MaybeColumn column)
    {
        return getText(column).empty() ? StringId() : m_dump.strings.intern(getText(column));
    }

    /// A row of totals must not pass for the model's last tensor.
    std::string readIndex() const
    {
        const double index = m_csv.number(m_index).value_or(-1);
        if (index < 0 || index >= 0x1p53 || index != std::floor(index))
            m_csv.fail(
                TranslatableMessage::tr("The Index \"%1\" is not an operator's number.").arg(m_csv.text(m_index)));
        return std::to_string(static_cast<std::int64_t>(index));
    }

    void readRow()
    {
        ReportedResult result{.index = m_dump.strings.intern(readIndex()),
                              .benchName = intern(m_benchName),
                              .benchTypeName = intern(m_benchDType),
                              .deviation = intern(m_deviation),
                              .failure = intern(m_failure)};
        for (std::size_t position = 0; position < m_metrics.size(); ++position) {
            if (const MaybeColumn column = m_metrics[position]; column && !getText(column).empty())
                result.metrics[position] = m_csv.number(*column);
        }
        if (const std::string_view flag = getText(m_overflow); !flag.empty()) {
            if (!isWord(flag, "yes") && !isWord(flag, "no"))
                m_csv.fail(TranslatableMessage::tr("\"%1\" is neither YES nor NO.").arg(flag));
            result.overflows = isWord(flag, "yes");
        }
        startNodeUnlessSame(result);
        addValue();
        m_results.rows.push_back(result);
    }

    void startNodeUnlessSame(const ReportedResult &result)
    {
        const StringId name = m_dump.strings.intern(m_csv.text(m_name));
        if (!m_dump.nodes.empty() && m_dump.nodes.back().name == name && m_results.rows.back().index == result.index)
            return;
        const StringId type = intern(m_type);
        m_dump.nodes.push_back({.name = name,
                                .prefix = type,
                                .operation = name,
                                .values = {static_cast<std::uint32_t>(m_dump.values.size()), 0},
                                .hasRecord = true});
    }

    /// TensorIndex reads "conv1:input:0".
    void addValue()
    {
        const std::string_view tensorIndex = getText(m_tensorIndex);
        const bool isInput = tensorIndex.contains(":input:");
        const bool hasSlot = isInput || tensorIndex.contains(":output:");
        Node &node = m_dump.nodes.back();
        Value value{.node = NodeId(m_dump.nodes.size() - 1),
                    .slot = m_dump.strings.intern(hasSlot ? std::string(tensorIndex.substr(tensorIndex.rfind(':') + 1))
                                                          : std::to_string(node.values.count)),
                    .typeName = intern(m_dtype),
                    .role = isInput ? ValueRole::Input : ValueRole::Output,
                    .kind = ValueKind::Tensor,
                    .dtype = parseDType(getText(m_dtype))};
        if (const std::vector<std::int64_t> dimensions = parseDimensions(getText(m_shape));
            dimensions.size() <= maxTensorAxes)
            value.shape = m_dump.shapes.intern(dimensions);
        m_dump.values.push_back(value);
        ++node.values.count;
    }

    Dump &m_dump;
    ReportedResultTable &m_results;
    CsvReader m_csv;
    std::size_t m_index;
    std::size_t m_name;
    MaybeColumn m_type = m_csv.findColumn({"OpType"});
    MaybeColumn m_dtype = m_csv.findColumn({"DataType"});
    MaybeColumn m_benchName = m_csv.findColumn({"GroundTruth"});
    MaybeColumn m_benchDType;
    MaybeColumn m_tensorIndex = m_csv.findColumn({"TensorIndex"});
    MaybeColumn m_shape = m_csv.findColumn({"Shape"});
    MaybeColumn m_overflow = m_csv.findColumn({"OverFlow"});
    MaybeColumn m_deviation = m_csv.findColumn({"StandardDeviation"});
    MaybeColumn m_failure = m_csv.findColumn({"CompareFailReason"});
    std::array<MaybeColumn, reportedMetricNames.size()> m_metrics;
};

} // namespace

OfflineResult importResultFile(const DumpSource &source, const TaskContext &task)
{
    OfflineResult result;
    Dump &dump = result.target;
    dump.sources = {source};
    dump.task = "offline";
    ResultReader(result, task).read();
    if (dump.values.empty())
        throw Error(source.file, TranslatableMessage::tr("The dump holds no records."));
    std::vector<NodeId> order;
    for (const NodeId node : dump.nodes.ids())
        order.push_back(node);
    dump.tree = {Table<NodeId, NodeId>(order.size()), order};
    return result;
}

Dump makeBenchDump(const OfflineResult &result)
{
    Dump bench = result.target;
    bench.diagnostics.clear();
    for (const ValueId id : bench.values.ids()) {
        const ReportedResult &row = result.results.rows[id];
        Value &value = bench.values[id];
        value.typeName = row.benchTypeName;
        value.dtype = parseDType(bench.strings[value.typeName]);
        Node &node = bench.nodes[value.node];
        node.name = node.operation = row.benchName ? row.benchName : bench.strings.intern("*");
    }
    return bench;
}

} // namespace driftscope
