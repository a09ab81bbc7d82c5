// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/ColumnEncoder.h"

#include <zstd.h>

namespace driftscope::saved {
namespace {

void appendVarint(std::string &out, std::uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        out.push_back(static_cast<char>(number | 0x80));
    out.push_back(static_cast<char>(number));
}

void appendSized(std::string &out, std::string_view bytes)
{
    appendVarint(out, bytes.size());
    out.append(bytes);
}

} // namespace

void ColumnEncoder::putInteger(std::uint64_t number)
{
    // Ids mostly count up by one, so their differences are short and repeat.
    const std::uint64_t difference = number - std::exchange(m_previous, number);
    appendVarint(m_bytes, (difference << 1) ^ (0 - (difference >> 63)));
}

void ColumnEncoder::putString(std::string_view text)
{
    appendSized(m_bytes, text);
}

void ColumnEncoder::put(const TranslatableMessage &text)
{
    child(0, "pattern").put(text.pattern());
    child(1, "isTranslatable").put(text.isTranslatable());
    child(2, "arguments").put(text.arguments());
}

void ColumnEncoder::put(const StringPool &strings)
{
    putInteger(strings.size());
    for (std::size_t index = 0; index < strings.size(); ++index) {
        const StringId id(index);
        m_task->throwIfCancelled();
        child(0, "text").put(strings[id]);
        child(1, "isInterned").put(strings.find(strings[id]) == id);
    }
}

void ColumnEncoder::put(const ShapePool &shapes)
{
    putInteger(shapes.size());
    for (std::size_t index = 0; index < shapes.size(); ++index)
        child(0, "item").put(shapes[ShapeId(index)].dimensions);
}

void ColumnEncoder::emitColumns(const std::function<void(std::string_view)> &consume) const
{
    std::string framing;
    appendSized(framing, m_name);
    appendVarint(framing, m_bytes.size());
    consume(framing);
    consume(m_bytes);
    framing.clear();
    appendVarint(framing, m_children.size());
    consume(framing);
    for (const ColumnEncoder &below : m_children)
        below.emitColumns(consume);
}

std::string ColumnEncoder::toBlob() const
{
    std::size_t size = 0;
    emitColumns([&](std::string_view bytes) { size += bytes.size(); });
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context)
        throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context.get(), size);
    std::string blob;
    std::string piece(ZSTD_CStreamOutSize(), '\0');
    const auto compress = [&](ZSTD_inBuffer &input, ZSTD_EndDirective directive) {
        m_task->throwIfCancelled();
        ZSTD_outBuffer output{piece.data(), piece.size(), 0};
        const std::size_t unflushed = ZSTD_compressStream2(context.get(), &output, &input, directive);
        if (ZSTD_isError(unflushed) != 0)
            throw std::bad_alloc(); // With valid parameters nothing else can fail.
        blob.append(piece, 0, output.pos);
        return unflushed;
    };
    emitColumns([&](std::string_view bytes) {
        for (ZSTD_inBuffer input{bytes.data(), bytes.size(), 0}; input.pos < input.size;)
            compress(input, ZSTD_e_continue);
    });
    for (ZSTD_inBuffer nothing{}; compress(nothing, ZSTD_e_end) != 0;) { }
    return blob;
}

} // namespace driftscope::saved
