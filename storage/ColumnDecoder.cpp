// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/ColumnDecoder.h"

#include <algorithm>

#include <zstd.h>

namespace driftscope::saved {
namespace {

std::uint64_t takeVarint(std::string_view &rest)
{
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        require(!rest.empty() && shift < 64);
        const auto byte = static_cast<std::uint8_t>(rest.front());
        rest.remove_prefix(1);
        number |= std::uint64_t(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

} // namespace

DecodedBlob::DecodedBlob(std::string_view compressed, const TaskContext &decodingTask)
    : task(decodingTask)
{
    constexpr std::uint64_t maxSize = std::uint64_t(8) << 30;
    const std::uint64_t declaredSize = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
    require(declaredSize <= maxSize);
    bytes.reserve(std::min<std::uint64_t>(declaredSize, compressed.size() * 64)); // The size is not yet verified.

    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    std::string piece(ZSTD_DStreamOutSize(), '\0');
    ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
    for (std::size_t remaining = 1; remaining != 0;) {
        task.throwIfCancelled();
        ZSTD_outBuffer output{piece.data(), piece.size(), 0};
        remaining = ZSTD_decompressStream(context.get(), &output, &input);
        const bool isStarved = remaining != 0 && input.pos == input.size && output.pos == 0;
        require(ZSTD_isError(remaining) == 0 && !isStarved && bytes.size() <= declaredSize);
        bytes.append(piece, 0, output.pos);
    }
    itemBudget = bytes.size();
}

ColumnDecoder::ColumnDecoder(DecodedBlob &blob, std::string_view &rest, int depth)
    : m_blob(&blob)
{
    constexpr int deepest = 64;
    constexpr std::uint64_t widest = 1000;
    m_name = takeBytes(rest, takeVarint(rest));
    m_bytes = takeBytes(rest, takeVarint(rest));
    const std::uint64_t childCount = takeVarint(rest);
    require(depth < deepest && childCount <= widest);
    for (std::uint64_t index = 0; index < childCount; ++index)
        m_children.emplace_back(blob, rest, depth + 1);
}

std::string_view ColumnDecoder::takeBytes(std::string_view &rest, std::size_t count)
{
    require(count <= rest.size());
    const std::string_view bytes = rest.substr(0, count);
    rest.remove_prefix(count);
    return bytes;
}

std::uint64_t ColumnDecoder::takeInteger()
{
    const std::uint64_t zigzag = takeVarint(m_bytes);
    return m_previous += (zigzag >> 1) ^ (0 - (zigzag & 1));
}

std::size_t ColumnDecoder::takeLength()
{
    const std::uint64_t length = takeInteger();
    require(length <= m_blob->itemBudget && length < std::numeric_limits<std::uint32_t>::max());
    m_blob->itemBudget -= length;
    return length;
}

std::string_view ColumnDecoder::takeString()
{
    return takeBytes(m_bytes, takeVarint(m_bytes));
}

std::size_t ColumnDecoder::takeEnumerator(std::span<const std::string_view> knownNames)
{
    if (m_enumerators.empty()) {
        std::vector<std::string_view> names;
        child(0, "names").take(names);
        for (const std::string_view name : names)
            m_enumerators.push_back((name.empty() ? knownNames.end() : std::ranges::find(knownNames, name))
                                    - knownNames.begin());
    }
    const std::uint64_t number = takeInteger();
    require(number < m_enumerators.size());
    if (m_enumerators[number] == knownNames.size())
        throw UnknownEnumeratorError();
    return m_enumerators[number];
}

ColumnDecoder *ColumnDecoder::lookUpChild(std::string_view name)
{
    const auto found = std::ranges::find(m_children, name, &ColumnDecoder::m_name);
    return m_found.emplace_back(found == m_children.end() ? nullptr : &*found);
}

ColumnDecoder &ColumnDecoder::child(std::size_t index, std::string_view name)
{
    ColumnDecoder *found = findChild(index, name);
    require(found != nullptr);
    return *found;
}

void ColumnDecoder::take(TranslatableMessage &text)
{
    std::string pattern;
    bool isTranslatable = false;
    std::vector<TranslatableMessage> arguments;
    child(0, "pattern").take(pattern);
    child(1, "isTranslatable").take(isTranslatable);
    child(2, "arguments").take(arguments);
    text = TranslatableMessage(std::move(pattern), isTranslatable, std::move(arguments));
}

void ColumnDecoder::take(StringPool &strings)
{
    const std::size_t count = takeLength();
    for (std::size_t index = 0; index < count; ++index) {
        m_blob->task.throwIfCancelled();
        const std::string_view text = child(0, "text").takeString();
        const bool isInterned = child(1, "isInterned").takeInteger() != 0;
        require((isInterned ? strings.intern(text) : strings.append(text)) == StringId(index));
    }
}

void ColumnDecoder::take(ShapePool &shapes)
{
    std::vector<std::vector<std::int64_t>> all;
    takeSequence(all);
    for (std::size_t index = 0; index < all.size(); ++index)
        require(shapes.intern(all[index]) == ShapeId(index));
}

} // namespace driftscope::saved
