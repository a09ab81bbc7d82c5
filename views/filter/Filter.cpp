// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/filter/Filter.h"

#include "base/Parallel.h"
#include "compare/alignment/StructureChange.h"
#include "exporters/columns/Columns.h"
#include "model/Names.h"

#include <QRegularExpression>

#include <cmath>
#include <cstring>
#include <ranges>

namespace driftscope {

namespace {

constexpr std::size_t pairsPerSlice = 8192;

template<std::size_t Size, typename Enum>
bool admits(const std::bitset<Size> &set, Enum value)
{
    return set.none() || set[static_cast<std::size_t>(value)];
}

/// Searches names without regard to case. Each thread needs its own copy.
class NameSearch
{
public:
    explicit NameSearch(const Filter &filter)
    {
        if (filter.isRegularExpression) {
            m_expression.emplace(filter.text,
                                 QRegularExpression::CaseInsensitiveOption | QRegularExpression::DontCaptureOption);
            if (!m_expression->isValid()) {
                throw Error({},
                            TranslatableMessage::tr("Invalid regular expression: %1.")
                                .arg(m_expression->errorString().toStdString()));
            }
            return;
        }
        // A row's name is its node's name and then a slot, so no row name has to be spelled out.
        static const QRegularExpression slotStart(QStringLiteral("(?:^|\\.)(input|output|parameters|kwargs)(\\.|$)"));
        const QString text = filter.text.trimmed();
        const QRegularExpressionMatch slot = slotStart.match(text);
        m_whole = text.toStdString();
        if (slot.hasMatch()) {
            m_nodePart = text.left(slot.capturedStart()).toStdString();
            m_slotPart = text.mid(slot.capturedStart(1)).toStdString();
        }
    }

    bool matchesNode(std::string_view name)
    {
        m_name.assign(name);
        if (!m_expression)
            return strcasestr(m_name.c_str(), m_whole.c_str()) != nullptr;
        return m_expression->match(toQString(name)).hasMatch();
    }

    /// Whether rows of the node that matchesNode() saw last can match by their slot.
    bool mayMatchRows() const { return !m_slotPart.empty() && m_name.ends_with(m_nodePart); }
    bool matchesSlot(const Alignment &alignment, AlignedValueId row) const
    {
        return formatSlotLabel(alignment.getPrimaryDump(row), alignment.getPrimaryValueId(row)).starts_with(m_slotPart);
    }

private:
    std::optional<QRegularExpression> m_expression;
    std::string m_whole;
    std::string m_nodePart;
    std::string m_slotPart;
    std::string m_name;
};

enum class NameMatch : std::uint8_t { None, BySlot, ByModule, Own };

Table<AlignedNodeId, NameMatch> matchNames(const Alignment &alignment, const Filter &filter,
                                           std::span<const AlignedNodeId> topDown, const TaskContext &task)
{
    Table<AlignedNodeId, NameMatch> matches(alignment.pairs.size(), NameMatch::Own);
    if (filter.text.isEmpty())
        return matches;
    parallelForSlices(matches.size(), pairsPerSlice, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        NameSearch search(filter);
        const auto findMatch = [&](std::string_view name) {
            if (search.matchesNode(name))
                return NameMatch::Own;
            return search.mayMatchRows() ? NameMatch::BySlot : NameMatch::None;
        };
        for (std::size_t index = first; index < last; ++index) {
            const AlignedNode &pair = alignment.pairs[AlignedNodeId(index)];
            const std::string_view target = alignment.target->getName(pair.target);
            const std::string_view bench = alignment.bench->getName(pair.bench);
            NameMatch match = pair.target ? findMatch(target) : NameMatch::None;
            if (match != NameMatch::Own && pair.bench && bench != target)
                match = std::max(match, findMatch(bench));
            matches[AlignedNodeId(index)] = match;
        }
    });
    for (const AlignedNodeId pair : topDown) {
        if (const AlignedNodeId parent = alignment.tree.parent(pair); parent && matches[parent] >= NameMatch::ByModule)
            matches[pair] = std::max(matches[pair], NameMatch::ByModule);
    }
    return matches;
}

std::optional<Column> thresholdColumn(const Comparison &comparison, const Filter &filter)
{
    for (Column &column : getColumns(comparison)) {
        if (filter.threshold && column.header == filter.metric)
            return std::move(column);
    }
    return std::nullopt;
}

bool isWorseThan(double threshold, const Column &column, const Cell &cell)
{
    if (cell.kind == Cell::Kind::Text)
        return false;
    return std::isnan(cell.number)
        || (column.isLargerBetter ? cell.number < threshold : std::abs(cell.number) > threshold);
}

bool admitsNode(const Alignment &alignment, const Filter &filter, AlignedNodeId pair)
{
    if (filter.directions.any() || filter.kinds.any()) {
        const Node &node = alignment.getPrimaryNode(pair);
        if (!admits(filter.directions, node.direction) || !admits(filter.kinds, node.kind))
            return false;
    }
    return filter.structureChanges.none() || admits(filter.structureChanges, computeStructureChange(alignment, pair));
}

void markAncestors(const Alignment &alignment, std::span<const AlignedNodeId> topDown, Filtered &filtered)
{
    using enum Filtered::Mark;
    for (const AlignedNodeId pair : std::views::reverse(topDown)) {
        const std::uint8_t mark = filtered.marks[pair];
        filtered.passingCount += mark & Passes;
        if (const AlignedNodeId parent = alignment.tree.parent(pair); parent && mark != 0)
            filtered.marks[parent] |= HoldsPassing | ((mark & (IsSought | HoldsSought)) != 0 ? HoldsSought : 0);
    }
}

} // namespace

bool Filter::isActive() const
{
    return !text.isEmpty() || statuses.any() || directions.any() || kinds.any() || structureChanges.any() || threshold;
}

Filtered applyFilter(const ComparisonPtr &comparison, const Filter &filter, const TaskContext &task)
{
    Filtered filtered{comparison};
    if (!comparison || !filter.isActive())
        return filtered;
    const Alignment &alignment = *comparison->alignment;
    const Evaluation &evaluation = *comparison->evaluation;
    const NameSearch search(filter);
    const std::vector<AlignedNodeId> &topDown = alignment.tree.topDown();
    const Table<AlignedNodeId, NameMatch> names = matchNames(alignment, filter, topDown, task);
    const std::optional<Column> column = thresholdColumn(*comparison, filter);

    filtered.isEverything = false;
    filtered.marks.resize(names.size());
    std::vector<std::vector<AlignedValueId>> rowsOfSlices(names.size() / pairsPerSlice + 1);
    parallelForSlices(names.size(), pairsPerSlice, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        Cell cell;
        const auto admitsValue = [&](AlignedValueId row, NameMatch name) {
            if (name == NameMatch::BySlot && !search.matchesSlot(alignment, row))
                return false;
            if (column)
                column->read(*comparison, row, cell);
            return !column || isWorseThan(*filter.threshold, *column, cell);
        };
        for (std::size_t index = first; index < last; ++index) {
            const AlignedNodeId pair(index);
            if (names[pair] == NameMatch::None || !admitsNode(alignment, filter, pair))
                continue;
            bool hasValue = !column && names[pair] != NameMatch::BySlot;
            for (const AlignedValueId row : alignment.pairs[pair].rows) {
                if (!admitsValue(row, names[pair]))
                    continue;
                hasValue = true;
                if (admits(filter.statuses, evaluation.rows[row].status))
                    rowsOfSlices[first / pairsPerSlice].push_back(row);
            }
            const bool isSought = names[pair] != NameMatch::ByModule || filter.statuses.any() || column;
            if (hasValue && admits(filter.statuses, evaluation.pairs[pair].status))
                filtered.marks[pair] = Filtered::Passes | (isSought ? Filtered::IsSought : 0);
        }
    });
    for (const std::vector<AlignedValueId> &rows : rowsOfSlices)
        filtered.rows.insert(filtered.rows.end(), rows.begin(), rows.end());
    markAncestors(alignment, topDown, filtered);
    return filtered;
}

} // namespace driftscope
