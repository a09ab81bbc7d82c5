// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace driftscope {

/// The errors and gains of the latest calls.
class ErrorWindow
{
public:
    static constexpr std::size_t capacity = 24;

    struct Entry
    {
        float error = 0;
        float gain = 0;
    };

    void append(Entry entry)
    {
        // m_sortedErrors holds the errors of m_entries in ascending order.
        const std::size_t size = getSize();
        const auto end = m_sortedErrors.begin() + size;
        auto position = end;
        if (size == capacity)
            position = std::lower_bound(m_sortedErrors.begin(), end, m_entries[m_count % capacity].error);
        for (; position != m_sortedErrors.begin() && position[-1] > entry.error; --position)
            *position = position[-1];
        for (; position + 1 < end && position[1] < entry.error; ++position)
            *position = position[1];
        *position = entry.error;
        m_entries[m_count++ % capacity] = entry;
    }

    std::size_t getSize() const { return std::min(m_count, capacity); }
    /// @p age 0 is the latest entry. It must be below getSize().
    Entry getEntry(std::size_t age) const { return m_entries[(m_count - 1 - age) % capacity]; }
    /// The error below which the share @p level of the entries lie; 0 for an empty window. @p level must be below 1.
    float getQuantile(double level) const
    {
        return m_sortedErrors[static_cast<std::size_t>(level * static_cast<double>(getSize()))];
    }

private:
    std::array<Entry, capacity> m_entries = {};
    std::array<float, capacity> m_sortedErrors = {};
    std::size_t m_count = 0;
};

} // namespace driftscope
