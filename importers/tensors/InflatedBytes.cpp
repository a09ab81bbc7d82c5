// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/InflatedBytes.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace driftscope {
namespace {

/// A saved state takes 40 KB, which is 0.5% of this interval.
constexpr std::uint64_t inflateSnapshotInterval = 8 << 20;
constexpr std::size_t maxIdleInflateCursors = 64;

/// The decompressor's state at one position. zlib's state points back to its stream, so it cannot move.
struct InflateCursor
{
    InflateCursor()
    {
        if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
            throw std::bad_alloc();
    }

    InflateCursor(const InflateCursor &other)
        : inputOffset(other.inputOffset)
        , outputOffset(other.outputOffset)
        , checksum(other.checksum)
    {
        if (inflateCopy(&stream, const_cast<z_stream *>(&other.stream)) != Z_OK)
            throw std::bad_alloc();
    }

    InflateCursor &operator=(const InflateCursor &) = delete;
    ~InflateCursor() { inflateEnd(&stream); }

    z_stream stream = {};
    std::uint64_t inputOffset = 0;
    std::uint64_t outputOffset = 0;
    uLong checksum = 0;
};

class InflatedSource final : public ByteSource
{
public:
    InflatedSource(FileBytes compressed, std::uint64_t size, std::uint32_t checksum)
        : m_compressed(std::move(compressed))
        , m_size(size)
        , m_checksum(checksum)
    {
        m_snapshots.try_emplace(0);
    }

    bool read(std::uint64_t offset, std::span<std::byte> destination) const override
    {
        std::unique_ptr<InflateCursor> cursor = acquireCursor(offset);
        std::vector<std::byte> skipped(std::min<std::uint64_t>(offset - cursor->outputOffset, 256 << 10));
        while (cursor->outputOffset < offset)
            advance(*cursor, std::span(skipped).first(std::min(skipped.size(), offset - cursor->outputOffset)));
        advance(*cursor, destination);

        const std::scoped_lock lock(m_mutex);
        if (m_idleCursors.size() == maxIdleInflateCursors)
            m_idleCursors.erase(m_idleCursors.begin());
        m_idleCursors.emplace(offset + destination.size(), std::move(cursor));
        return true;
    }

private:
    /// The nearest cursor at or before @p offset.
    std::unique_ptr<InflateCursor> acquireCursor(std::uint64_t offset) const
    {
        const std::scoped_lock lock(m_mutex);
        const auto snapshot = std::prev(m_snapshots.upper_bound(offset));
        const auto later = m_idleCursors.upper_bound(offset);
        if (later != m_idleCursors.begin() && std::prev(later)->first >= snapshot->first)
            return std::move(m_idleCursors.extract(std::prev(later)).mapped());
        return std::make_unique<InflateCursor>(snapshot->second);
    }

    void advance(InflateCursor &cursor, std::span<std::byte> output) const
    {
        while (!output.empty()) {
            const std::uint64_t untilSnapshot = inflateSnapshotInterval - cursor.outputOffset % inflateSnapshotInterval;
            const std::size_t capacity = std::min<std::uint64_t>(output.size(), untilSnapshot);
            std::string input
                = m_compressed.readUpTo(cursor.inputOffset, std::min<std::size_t>(capacity + 512, 64 << 10));
            z_stream &stream = cursor.stream;
            stream.next_in = reinterpret_cast<Bytef *>(input.data());
            stream.avail_in = static_cast<uInt>(input.size());
            stream.next_out = reinterpret_cast<Bytef *>(output.data());
            stream.avail_out = static_cast<uInt>(capacity);
            const int status = inflate(&stream, Z_NO_FLUSH);
            const std::size_t producedCount = capacity - stream.avail_out;
            cursor.inputOffset += input.size() - stream.avail_in;
            cursor.outputOffset += producedCount;
            cursor.checksum = crc32_z(cursor.checksum, reinterpret_cast<const Bytef *>(output.data()), producedCount);
            const bool isComplete = cursor.outputOffset == m_size;
            if ((status != Z_OK && !(status == Z_STREAM_END && isComplete))
                || (isComplete && cursor.checksum != m_checksum))
                m_compressed.fail(TranslatableMessage::tr("A compressed member of the zip archive is corrupt."));
            output = output.subspan(producedCount);
            if (producedCount == untilSnapshot) {
                const std::scoped_lock lock(m_mutex);
                m_snapshots.try_emplace(cursor.outputOffset, cursor);
            }
        }
    }

    FileBytes m_compressed;
    std::uint64_t m_size;
    std::uint32_t m_checksum;
    mutable std::mutex m_mutex;
    mutable std::map<std::uint64_t, InflateCursor> m_snapshots;
    mutable std::multimap<std::uint64_t, std::unique_ptr<InflateCursor>> m_idleCursors;
};

} // namespace

FileBytes inflateBytes(const FileBytes &compressed, std::uint64_t size, std::uint32_t checksum)
{
    return {compressed.path(), std::make_shared<InflatedSource>(compressed, size, checksum), size};
}

} // namespace driftscope
