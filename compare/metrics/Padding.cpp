// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/Padding.h"

#include "compare/metrics/ValueReader.h"
#include "compare/operators/BoundArguments.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace driftscope {
namespace {

/// The parameters of a grouped operator that have one row for each row of its result.
constexpr std::array<std::string_view, 3> perRowParameters = {"x", "per_token_scale", "activation_scale"};
/// How many calls before and after a grouped operator its padding is followed.
constexpr std::uint32_t paddingReach = 16;
constexpr std::int64_t maxGroupCount = 1 << 20;

/// The numbers in a recorded argument, be it a tensor, a list or one number. Empty if they cannot be read.
std::vector<double> readNumbers(const Dump &dump, const Argument &argument, const TensorSource &tensors)
{
    std::vector<double> numbers;
    for (const ValueId id : argument.values) {
        const Value &value = dump.values[id];
        if (value.kind == ValueKind::Integer)
            numbers.push_back(value.statistics.front());
        if (!hasElements(dump, id))
            continue;
        try {
            const std::unique_ptr<TensorReader> tensor = openValue(dump, id, tensors);
            numbers.resize(tensor->shape().elementCount > maxGroupCount ? 0 : tensor->shape().elementCount);
            readAsDoubles(*tensor, 0, numbers);
        } catch (const Error &) {
            return {}; // Its own row reports the file.
        }
    }
    return numbers;
}

std::optional<std::int64_t> rowsInGroups(const Dump &dump, const BoundArguments &arguments, std::int64_t rowCount,
                                         const TensorSource &tensors)
{
    enum ListType { Ends, Counts, IndexAndCountPairs };
    const Argument &groupList = arguments["group_list"];
    std::vector<double> groups
        = readNumbers(dump, groupList.isRecorded() ? groupList : arguments["group_index"], tensors);
    const std::vector<double> listType = readNumbers(dump, arguments["group_list_type"], tensors);
    const std::vector<double> groupedAxis = readNumbers(dump, arguments["group_type"], tensors);
    // The last of the cumulative ends is their maximum, which a dump without tensors has too.
    if (const ValueId ends = groupList.getTensor();
        groups.empty() && ends && arguments["group_list_type"].getInteger() == Ends) {
        if (const std::optional<double> last = dump.values[ends].statistic(Statistic::Max))
            groups = {*last};
    }
    if (groups.empty() || (!groupedAxis.empty() && groupedAxis.front() != 0))
        return std::nullopt;

    double rows = std::accumulate(groups.begin(), groups.end(), 0.0);
    // Where neither the call nor a default says, counts are the reading that leaves less out.
    const bool defaultsToEnds = arguments["group_list_type"].getInteger() == Ends;
    if (listType.empty() ? (defaultsToEnds || rows > static_cast<double>(rowCount)) && std::ranges::is_sorted(groups)
                         : listType.front() == int(Ends))
        rows = groups.back();
    if (!listType.empty() && listType.front() == int(IndexAndCountPairs)) {
        for (std::size_t index = 0; index < groups.size(); index += 2)
            rows -= groups[index];
    }
    return rows >= 0 && rows < static_cast<double>(rowCount) ? std::optional(static_cast<std::int64_t>(rows))
                                                             : std::nullopt;
}

class PaddingFinder
{
public:
    PaddingFinder(const Dump &dump, const TensorSource &tensors)
        : m_dump(dump)
        , m_tensors(tensors)
    {
    }

    std::unordered_map<ValueId, std::int64_t> find(const TaskContext &task) &&
    {
        const NodeOperators operators(m_dump);
        for (const NodeId node : m_dump.nodes.ids()) {
            std::erase_if(m_recent,
                          [&](const Padded &padded) { return node.index() - padded.origin.index() > paddingReach; });
            if (operators[node].hasFlag(OperatorFlag::Grouped) && m_dump.nodes[node].direction == Direction::Forward) {
                task.throwIfCancelled();
                visitGrouped(node);
            } else if (!m_recent.empty()) {
                visitFollower(node, operators[node]);
            }
        }
        return std::move(m_validRows);
    }

private:
    struct Padded
    {
        ValueId value;
        NodeId origin;
        std::int64_t rows = 0;
    };

    std::int64_t getRowCount(ValueId value) const
    {
        const std::vector<std::int64_t> &dimensions = m_dump.getShape(value).dimensions;
        return m_dump.values[value].isTensor() && !dimensions.empty() ? dimensions.front() : 0;
    }

    bool isSameTensor(ValueId first, ValueId second) const
    {
        const Value &one = m_dump.values[first];
        const Value &other = m_dump.values[second];
        return other.isTensor() && other.role != ValueRole::Parameter && one.shape == other.shape
            && one.dtype == other.dtype && std::ranges::equal(one.statistics, other.statistics, [](double a, double b) {
                   return a == b || (std::isnan(a) && std::isnan(b));
               });
    }

    void mark(const Padded &padded)
    {
        m_validRows[padded.value] = padded.rows;
        m_recent.push_front(padded);
    }

    void visitGrouped(NodeId node)
    {
        const BoundArguments arguments(m_dump, node);
        std::int64_t rowCount = 0;
        for (const ValueId value : m_dump.nodes[node].values) {
            if (rowCount == 0 && m_dump.values[value].role == ValueRole::Output)
                rowCount = getRowCount(value);
        }
        const std::optional<std::int64_t> rows = rowsInGroups(m_dump, arguments, rowCount, m_tensors);
        if (!rows) {
            m_recent.clear();
            return;
        }
        for (const ValueId value : m_dump.nodes[node].values) {
            const ValueRole role = m_dump.values[value].role;
            const bool isPerRow = role == ValueRole::Output
                || std::ranges::any_of(perRowParameters,
                                       [&](std::string_view name) { return arguments[name].values.contains(value); });
            if (!isPerRow || getRowCount(value) != rowCount)
                continue;
            mark({value, node, *rows});
            if (role != ValueRole::Output)
                markProducers({value, node, *rows});
        }
    }

    void markProducers(const Padded &input)
    {
        const std::uint32_t count = std::min(input.origin.index(), paddingReach);
        for (const NodeId earlier : IdRange<NodeId>{input.origin.index() - count, count}) {
            for (const ValueId value : m_dump.nodes[earlier].values) {
                if (isSameTensor(input.value, value))
                    m_validRows.emplace(value, input.rows);
            }
        }
    }

    void visitFollower(NodeId node, const ResolvedOperator &resolved)
    {
        const bool keepsRows
            = !resolved.hasFlag(OperatorFlag::MovesRows) && !resolved.hasFlag(OperatorFlag::Permutation);
        std::optional<Padded> input;
        for (const ValueId value : m_dump.nodes[node].values) {
            // A module's output is padded if it is that of a call inside it, and not because its input is.
            if (isProduced(m_dump.values[value].role) && m_dump.nodes[node].kind == NodeKind::Api) {
                if (input && keepsRows && getRowCount(value) == getRowCount(input->value))
                    mark({value, input->origin, input->rows});
                continue;
            }
            const auto same = std::ranges::find_if(
                m_recent, [&](const Padded &padded) { return isSameTensor(padded.value, value); });
            if (same != m_recent.end()) {
                m_validRows[value] = same->rows;
                input = *same;
            }
        }
    }

    const Dump &m_dump;
    const TensorSource &m_tensors;
    std::deque<Padded> m_recent; ///< Newest first.
    std::unordered_map<ValueId, std::int64_t> m_validRows;
};

} // namespace

void dropPaddedStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task)
{
    if (dump.mode == DumpMode::Tensor || !(dump.strings.find("NPU") || dump.strings.find("MindSpeed")))
        return;
    std::size_t count = 0;
    for (const auto &entry : PaddingFinder(dump, tensors).find(task)) {
        if (Value &value = dump.values[entry.first]; !value.file) {
            value.statistics = {};
            value.forms = {};
            value.checksum = {};
            ++count;
        }
    }
    if (count > 0) {
        dump.diagnostics.push_back(
            {Severity::Warning, dump.sources.front().file,
             TranslatableMessage::tr("Tensors whose statistics include rows that a grouped product never wrote were "
                                     "not compared: %1. Dump them with the task \"tensor\".")
                 .arg(count)});
    }
}

ValidRows::ValidRows(const Alignment &alignment, const TensorSource &tensors, const TaskContext &task)
    : m_target(PaddingFinder(*alignment.target, tensors).find(task))
    , m_bench(PaddingFinder(*alignment.bench, tensors).find(task))
{
}

std::optional<std::int64_t> ValidRows::of(const AlignedValue &row) const
{
    const auto getRows = [](const auto &side, ValueId value) {
        const auto found = side.find(value);
        return found == side.end() ? std::nullopt : std::optional(found->second);
    };
    const std::optional<std::int64_t> target = getRows(m_target, row.target);
    const std::optional<std::int64_t> bench = getRows(m_bench, row.bench);
    return target > bench ? target : bench;
}

} // namespace driftscope
