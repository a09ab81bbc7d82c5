// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/table/RowSort.h"

#include "base/Parallel.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace driftscope {

namespace {

constexpr std::size_t rowsPerSlice = 16'384;
constexpr std::size_t firstRowCount = 256;

struct SortKey
{
    double number = 0;
    const std::string *text = nullptr; ///< Null for a number.
    AlignedValueId row;
};

/// Reads the keys of some rows, and keeps their texts.
class SortKeyReader
{
public:
    SortKey read(const Comparison &comparison, const Column &column, AlignedValueId row)
    {
        if (column.header == "Status")
            return {double(comparison.evaluation->rows[row].status), nullptr, row};
        const std::string **known = column.textKey ? &m_repeated[column.textKey(comparison, row)] : nullptr;
        if (known && *known)
            return {0, *known, row};
        column.read(comparison, row, m_cell);
        if (m_cell.kind != Cell::Kind::Text) {
            // NaN counts as the worst value.
            const double worst = column.isLargerBetter ? -HUGE_VAL : HUGE_VAL;
            return {std::isnan(m_cell.number) ? worst : m_cell.number, nullptr, row};
        }
        if (m_texts.empty() || m_texts.back() != m_cell.text)
            m_texts.emplace_back(m_cell.text);
        if (known)
            *known = &m_texts.back();
        return {0, &m_texts.back(), row};
    }

private:
    Cell m_cell;
    std::deque<std::string> m_texts;
    std::unordered_map<std::uint32_t, const std::string *> m_repeated;
};

struct KeyOrder
{
    bool isDescending = false;

    bool operator()(const SortKey &left, const SortKey &right) const
    {
        if (!left.text != !right.text)
            return !left.text;
        if (left.text != right.text) {
            if (const int order = left.text->compare(*right.text); order != 0)
                return (order < 0) != isDescending;
        } else if (left.number != right.number) {
            return (left.number < right.number) != isDescending;
        }
        return left.row < right.row;
    }
};

/// Finds the first rows without keeping a key for each of the others.
RowOrder withFirstRowsSorted(const Comparison &comparison, const RowOrder &rows, const Column &column,
                             KeyOrder isBefore, const TaskContext &task)
{
    struct Leader
    {
        SortKey key;
        std::unique_ptr<std::string> text;
    };
    std::vector<Leader> leaders;
    std::mutex mutex;
    parallelForSlices(rows.size(), rowsPerSlice, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        SortKeyReader reader;
        std::vector<SortKey> keys;
        keys.reserve(last - first);
        for (std::size_t index = first; index < last; ++index)
            keys.push_back(reader.read(comparison, column, rows[index]));
        const std::size_t count = std::min(firstRowCount, keys.size());
        std::nth_element(keys.begin(), keys.begin() + count - 1, keys.end(), isBefore);
        const std::lock_guard lock(mutex);
        for (const SortKey &key : std::span(keys).first(count)) {
            auto text = key.text ? std::make_unique<std::string>(*key.text) : nullptr;
            leaders.push_back({{key.number, text.get(), key.row}, std::move(text)});
        }
    });
    std::ranges::partial_sort(leaders, leaders.begin() + firstRowCount, isBefore, &Leader::key);
    RowOrder order;
    order.reserve(rows.size());
    Table<AlignedValueId, std::uint8_t> isLeader(comparison.alignment->rows.size());
    for (const Leader &representative : std::span(leaders).first(firstRowCount)) {
        order.push_back(representative.key.row);
        isLeader[representative.key.row] = 1;
    }
    std::ranges::copy_if(rows, std::back_inserter(order), [&](AlignedValueId row) { return isLeader[row] == 0; });
    return order;
}

} // namespace

RowOrder sortRows(const Comparison &comparison, RowOrder rows, const Column &column, Qt::SortOrder order,
                  const TaskContext &task, const std::function<void(RowOrder)> &onFirstRows)
{
    const KeyOrder isBefore{order == Qt::DescendingOrder};
    if (onFirstRows && rows.size() > 4 * rowsPerSlice)
        onFirstRows(withFirstRowsSorted(comparison, rows, column, isBefore, task));

    std::vector<SortKey> keys(rows.size());
    std::vector<SortKeyReader> readers(rows.size() / rowsPerSlice + 1);
    parallelForSlices(rows.size(), rowsPerSlice, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        for (std::size_t index = first; index < last; ++index)
            keys[index] = readers[first / rowsPerSlice].read(comparison, column, rows[index]);
        std::sort(keys.begin() + first, keys.begin() + last, isBefore);
    });
    // Merging slices leaves room to cancel between them.
    for (std::size_t width = rowsPerSlice; width < keys.size(); width *= 2) {
        parallelForSlices(keys.size(), 2 * width, [&](std::size_t first, std::size_t last) {
            task.throwIfCancelled();
            std::inplace_merge(keys.begin() + first, keys.begin() + std::min(last, first + width), keys.begin() + last,
                               isBefore);
        });
    }
    std::ranges::transform(keys, rows.begin(), &SortKey::row);
    return rows;
}

} // namespace driftscope
