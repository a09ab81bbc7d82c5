// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/StridedElements.h"

#include <algorithm>
#include <cstring>

namespace driftscope {
namespace {

constexpr std::int64_t tileBytes = 8 << 20;
constexpr std::int64_t maxWindowBytes = 256 << 10;
/// Reading this many unwanted bytes costs about as much as one more system call.
constexpr std::int64_t cheapGapBytes = 4 << 10;

} // namespace

StridedElements::StridedElements(const FileBytes &file, const TensorLayout &layout)
    : m_file(file)
    , m_layout(layout)
    , m_elementSize(getTraits(layout.dtype).bytes)
{
}

void StridedElements::read(std::int64_t first, std::int64_t count, std::byte *destination) const
{
    Tile &tile = tileOfThisThread();
    while (count > 0) {
        if (first < tile.first || first >= tile.first + tile.count)
            loadTileAround(first, tile);
        const std::int64_t taken = std::min(count, tile.first + tile.count - first);
        destination
            = std::copy_n(tile.bytes.data() + (first - tile.first) * m_elementSize, taken * m_elementSize, destination);
        first += taken;
        count -= taken;
    }
}

StridedElements::Tile &StridedElements::tileOfThisThread() const
{
    const std::scoped_lock lock(m_tilesMutex);
    return m_tiles[std::this_thread::get_id()];
}

// A tile spans the inner axes whole, part of the next, and one index of each outer axis.
void StridedElements::loadTileAround(std::int64_t position, Tile &tile) const
{
    std::vector<Axis> box;
    std::int64_t fileOffset = static_cast<std::int64_t>(m_layout.storageStart) + m_layout.offset * m_elementSize;
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t innerCount = 1;
    for (std::size_t axis = m_layout.dimensions.size(); axis-- > 0;) {
        const std::int64_t length = m_layout.dimensions[axis];
        if (length == 1)
            continue;
        const std::int64_t step = std::clamp(tileBytes / m_elementSize / innerCount, std::int64_t(1), length);
        const std::int64_t start = position / innerCount % length / step * step;
        const Axis part{std::min(step, length - start), m_layout.strides[axis] * m_elementSize, count * m_elementSize};
        box.push_back(part);
        fileOffset += start * part.fileStride;
        first += start * innerCount;
        count *= part.length;
        innerCount *= length;
    }
    std::ranges::sort(box, std::greater(), &Axis::fileStride);

    tile.count = 0; // Stays empty if reading fails.
    tile.bytes.resize(static_cast<std::size_t>(count * m_elementSize));
    gather(box, fileOffset, tile.bytes.data(), tile);
    tile.first = first;
    tile.count = count;
}

// Halves the box along its widest stride until one read covers it without much waste.
void StridedElements::gather(std::span<Axis> box, std::int64_t fileOffset, std::byte *destination, Tile &tile) const
{
    while (!box.empty() && box.front().length == 1)
        box = box.subspan(1);
    std::int64_t innerSpan = m_elementSize;
    for (const Axis &axis : box.subspan(box.empty() ? 0 : 1))
        innerSpan += (axis.length - 1) * axis.fileStride;
    const Axis outer = box.empty() ? Axis{1, 0, 0} : box.front();
    const std::int64_t span = innerSpan + (outer.length - 1) * outer.fileStride;

    if (span <= maxWindowBytes && outer.fileStride - innerSpan <= cheapGapBytes) {
        tile.window.resize(static_cast<std::size_t>(span));
        m_file.read(static_cast<std::uint64_t>(fileOffset), tile.window);
        copyBox(box, tile.window.data(), destination);
        return;
    }
    const std::int64_t half = outer.length / 2;
    box.front().length = half;
    gather(box, fileOffset, destination, tile);
    box.front().length = outer.length - half;
    gather(box, fileOffset + half * outer.fileStride, destination + half * outer.tileStride, tile);
    box.front().length = outer.length;
}

void StridedElements::copyBox(std::span<const Axis> box, const std::byte *source, std::byte *destination) const
{
    const Axis axis = box.empty() ? Axis{1, 0, 0} : box.front();
    if (box.size() > 1) {
        for (std::int64_t index = 0; index < axis.length; ++index)
            copyBox(box.subspan(1), source + index * axis.fileStride, destination + index * axis.tileStride);
        return;
    }
    // A size that is known at compile time makes each copy one instruction.
    const auto copyLine = [&](auto size) {
        for (std::int64_t index = 0; index < axis.length; ++index)
            std::memcpy(destination + index * axis.tileStride, source + index * axis.fileStride, size);
    };
    if (m_elementSize == 2)
        copyLine(std::integral_constant<std::size_t, 2>());
    else if (m_elementSize == 4)
        copyLine(std::integral_constant<std::size_t, 4>());
    else
        copyLine(static_cast<std::size_t>(m_elementSize));
}

} // namespace driftscope
