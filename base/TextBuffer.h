// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

namespace driftscope {

/// Text that is built from millions of short pieces. Unlike std::string, it appends inline and can be written in place.
class TextBuffer
{
public:
    /// The end of the text, after which @p count bytes may be written. setEnd() adds them to the text.
    char *prepare(std::size_t count)
    {
        if (m_storage.size() - m_size < count) [[unlikely]]
            m_storage.resize(m_size + std::max(count, m_size / 4 + 64));
        return m_storage.data() + m_size;
    }

    void setEnd(const char *end) { m_size = static_cast<std::size_t>(end - m_storage.data()); }

    void append(std::string_view text)
    {
        if (text.empty())
            return;
        std::memcpy(prepare(text.size()), text.data(), text.size());
        m_size += text.size();
    }

    void append(char character)
    {
        *prepare(1) = character;
        ++m_size;
    }

    /// Keeps the capacity.
    void clear() { m_size = 0; }
    std::string_view getText() const { return {m_storage.data(), m_size}; }

private:
    std::vector<char> m_storage;
    std::size_t m_size = 0;
};

} // namespace driftscope
