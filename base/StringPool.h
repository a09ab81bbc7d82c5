// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <string>
#include <string_view>

namespace driftscope {

/// Valid UTF-8 strings in one buffer. Adding a string invalidates the views handed out before.
class StringPool
{
public:
    /// Equal texts get equal ids.
    StringId intern(std::string_view text);
    /// The result of intern() for each of @p texts, by its id there. Faster than one call for each in a large pool.
    Table<StringId, StringId> internAll(const StringPool &texts);
    /// Stores a text that nobody looks up or compares by id, which saves hashing it.
    StringId append(std::string_view text);
    /// The id that intern() gave @p text, or none.
    StringId find(std::string_view text) const;
    /// The result of find() for each of @p texts, by its id there.
    Table<StringId, StringId> findAll(const StringPool &texts) const;

    /// The id "none" reads as an empty string.
    std::string_view operator[](StringId id) const
    {
        if (!id)
            return {};
        const std::size_t start = m_starts[id.index()];
        return {m_bytes.data() + start, m_starts[id.index() + 1] - start};
    }

    std::size_t size() const { return m_starts.size() - 1; }
    std::size_t getByteCount() const { return m_bytes.size(); }

    /// Allocates for @p count interned strings of @p byteCount bytes in total.
    void reserve(std::size_t count, std::size_t byteCount);
    /// Keeps the capacity.
    void clear();

private:
    struct Bucket
    {
        std::uint32_t hash = 0;
        StringId id;
    };

    StringId intern(std::string_view text, std::uint32_t hash);
    template<typename Lookup>
    Table<StringId, StringId> lookUpAll(const StringPool &texts, const Lookup &lookUp) const;
    std::size_t selectBucket(std::string_view text, std::uint32_t hash) const;
    void rehash(std::size_t bucketCount);

    std::string m_bytes;
    std::vector<std::size_t> m_starts = {0};
    std::vector<Bucket> m_buckets = std::vector<Bucket>(64);
    std::size_t m_internedCount = 0;
};

} // namespace driftscope
