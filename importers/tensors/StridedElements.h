// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"
#include "importers/tensors/TensorLayout.h"

#include <map>
#include <mutex>
#include <thread>

namespace driftscope {

/// Reads a transposed, sliced or expanded view in row-major order. Neighbours in that order can lie far apart in the
/// file, so each thread gathers a tile of a few megabytes at a time, visiting the file in storage order.
class StridedElements
{
public:
    /// @p layout has been checked, and has at least one axis and one element. Both arguments outlive this object.
    StridedElements(const FileBytes &file, const TensorLayout &layout);

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const;

private:
    struct Axis
    {
        std::int64_t length = 0;
        std::int64_t fileStride = 0; ///< In bytes.
        std::int64_t tileStride = 0;
    };

    struct Tile
    {
        std::int64_t first = 0;
        std::int64_t count = 0;
        std::vector<std::byte> bytes;
        std::vector<std::byte> window; ///< The stretch of the file that is being gathered from.
    };

    Tile &tileOfThisThread() const;
    void loadTileAround(std::int64_t position, Tile &tile) const;
    void gather(std::span<Axis> box, std::int64_t fileOffset, std::byte *destination, Tile &tile) const;
    void copyBox(std::span<const Axis> box, const std::byte *source, std::byte *destination) const;

    const FileBytes &m_file;
    const TensorLayout &m_layout;
    std::int64_t m_elementSize;
    mutable std::mutex m_tilesMutex;
    mutable std::map<std::thread::id, Tile> m_tiles;
};

} // namespace driftscope
