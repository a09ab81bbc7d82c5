// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/StringPool.h"

#include "base/Hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace driftscope {
namespace {

std::uint64_t loadWord(const char *bytes)
{
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// Inline, and so faster than std::hash on short names. The last word overlaps the one before it.
std::uint32_t hashText(std::string_view text)
{
    const char *bytes = text.data();
    const std::size_t size = text.size();
    std::uint64_t hash = size;
    std::uint64_t last = 0;
    if (size >= 8) {
        for (std::size_t offset = 0; offset + 8 < size; offset += 8)
            hash = std::rotl((hash ^ loadWord(bytes + offset)) * 0x9e3779b97f4a7c15U, 29);
        last = loadWord(bytes + size - 8);
    } else {
        for (const char character : text)
            last = last << 8U | static_cast<unsigned char>(character);
    }
    return static_cast<std::uint32_t>(mixHash(hash, last));
}

} // namespace

StringId StringPool::intern(std::string_view text)
{
    return intern(text, hashText(text));
}

template<typename Lookup>
Table<StringId, StringId> StringPool::lookUpAll(const StringPool &texts, const Lookup &lookUp) const
{
    // The bucket of a text is a cache miss, so it is requested a batch ahead.
    std::array<std::uint32_t, 32> hashes = {};
    Table<StringId, StringId> ids;
    ids.reserve(texts.size());
    for (std::size_t first = 0; first < texts.size(); first += hashes.size()) {
        const std::size_t count = std::min(hashes.size(), texts.size() - first);
        for (std::size_t offset = 0; offset < count; ++offset) {
            hashes[offset] = hashText(texts[StringId(first + offset)]);
            __builtin_prefetch(&m_buckets[hashes[offset] & (m_buckets.size() - 1)]);
        }
        for (std::size_t offset = 0; offset < count; ++offset)
            ids.push_back(lookUp(texts[StringId(first + offset)], hashes[offset]));
    }
    return ids;
}

Table<StringId, StringId> StringPool::internAll(const StringPool &texts)
{
    return lookUpAll(texts, [this](std::string_view text, std::uint32_t hash) { return intern(text, hash); });
}

Table<StringId, StringId> StringPool::findAll(const StringPool &texts) const
{
    return lookUpAll(
        texts, [this](std::string_view text, std::uint32_t hash) { return m_buckets[selectBucket(text, hash)].id; });
}

StringId StringPool::intern(std::string_view text, std::uint32_t hash)
{
    Bucket &bucket = m_buckets[selectBucket(text, hash)];
    if (bucket.id)
        return bucket.id;
    const StringId id = append(text);
    bucket = {hash, id};
    if (++m_internedCount * 2 > m_buckets.size())
        rehash(m_buckets.size() * 2);
    return id;
}

StringId StringPool::append(std::string_view text)
{
    m_bytes.append(text);
    m_starts.push_back(m_bytes.size());
    return StringId(size() - 1);
}

StringId StringPool::find(std::string_view text) const
{
    return m_buckets[selectBucket(text, hashText(text))].id;
}

std::size_t StringPool::selectBucket(std::string_view text, std::uint32_t hash) const
{
    const std::size_t mask = m_buckets.size() - 1;
    std::size_t index = hash & mask;
    while (m_buckets[index].id && (m_buckets[index].hash != hash || (*this)[m_buckets[index].id] != text))
        index = (index + 1) & mask;
    return index;
}

void StringPool::reserve(std::size_t count, std::size_t byteCount)
{
    m_bytes.reserve(byteCount);
    m_starts.reserve(count + 1);
    if (count * 2 > m_buckets.size())
        rehash(std::bit_ceil(count * 2));
}

void StringPool::clear()
{
    m_bytes.clear();
    m_starts.assign(1, 0);
    std::ranges::fill(m_buckets, Bucket());
    m_internedCount = 0;
}

void StringPool::rehash(std::size_t bucketCount)
{
    const std::size_t mask = bucketCount - 1;
    for (const Bucket &bucket : std::exchange(m_buckets, std::vector<Bucket>(bucketCount))) {
        if (!bucket.id)
            continue;
        std::size_t index = bucket.hash & mask;
        while (m_buckets[index].id)
            index = (index + 1) & mask;
        m_buckets[index] = bucket;
    }
}

} // namespace driftscope
