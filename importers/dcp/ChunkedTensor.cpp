// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/dcp/ChunkedTensor.h"

#include "importers/tensors/StoredTensor.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace driftscope {
namespace {

constexpr std::size_t maxOpenChunkCount = 64;

class ChunkedTensor final : public TensorReader
{
public:
    ChunkedTensor(DType dtype, Shape shape, std::vector<TensorChunk> chunks)
        : m_dtype(dtype)
        , m_shape(std::move(shape))
        , m_chunks(std::move(chunks))
    {
    }

    DType dtype() const override { return m_dtype; }
    const Shape &shape() const override { return m_shape; }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const std::vector<std::int64_t> &dimensions = m_shape.dimensions;
        std::vector<std::int64_t> indices(dimensions.size());
        std::size_t chunkIndex = 0;
        while (count > 0) {
            std::int64_t rest = first;
            for (std::size_t axis = dimensions.size(); axis-- > 0; rest /= dimensions[axis])
                indices[axis] = rest % dimensions[axis];
            chunkIndex = findChunk(indices, chunkIndex);
            const TensorChunk &chunk = m_chunks[chunkIndex];

            // Elements are consecutive in both the chunk and the whole up to the last axis that the chunk splits.
            std::int64_t position = 0;
            std::int64_t stride = 1;
            std::int64_t runLength = 1;
            bool isContiguous = true;
            for (std::size_t axis = dimensions.size(); axis-- > 0; stride *= chunk.sizes[axis]) {
                position += (indices[axis] - chunk.offsets[axis]) * stride;
                if (isContiguous)
                    runLength = chunk.sizes[axis] * stride - position;
                isContiguous = isContiguous && chunk.sizes[axis] == dimensions[axis];
            }
            runLength = std::min(runLength, count);
            openChunk(chunkIndex)->read(chunk.firstElement + position, runLength, destination);
            destination += runLength * getTraits(m_dtype).bytes;
            first += runLength;
            count -= runLength;
        }
    }

private:
    std::size_t findChunk(const std::vector<std::int64_t> &indices, std::size_t startIndex) const
    {
        for (std::size_t step = 0; step < m_chunks.size(); ++step) {
            const std::size_t index = (startIndex + step) % m_chunks.size();
            const TensorChunk &chunk = m_chunks[index];
            std::size_t axis = 0;
            while (axis < indices.size() && indices[axis] >= chunk.offsets[axis]
                   && indices[axis] - chunk.offsets[axis] < chunk.sizes[axis])
                ++axis;
            if (axis == indices.size())
                return index;
        }
        throw Error(m_chunks.empty() ? std::string() : m_chunks.front().path,
                    TranslatableMessage::tr("The chunks do not cover the tensor of shape %1.").arg(m_shape.text));
    }

    std::shared_ptr<const StoredTensor> openChunk(std::size_t index) const
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_openChunks.find(index); found != m_openChunks.end())
            return found->second;
        const TensorChunk &chunk = m_chunks[index];
        auto tensor
            = std::make_shared<const StoredTensor>(FileBytes(chunk.path).slice(chunk.byteOffset, chunk.byteCount));
        if (tensor->dtype() != m_dtype)
            throw Error(chunk.path,
                        TranslatableMessage::tr("A chunk has another dtype than the checkpoint's metadata gives."));
        if (m_openChunks.size() == maxOpenChunkCount)
            m_openChunks.erase(m_openChunks.begin());
        return m_openChunks[index] = std::move(tensor);
    }

    DType m_dtype;
    Shape m_shape;
    std::vector<TensorChunk> m_chunks;
    mutable std::mutex m_mutex;
    mutable std::map<std::size_t, std::shared_ptr<const StoredTensor>> m_openChunks;
};

} // namespace

std::unique_ptr<TensorReader> joinChunks(DType dtype, Shape shape, std::vector<TensorChunk> chunks)
{
    return std::make_unique<ChunkedTensor>(dtype, std::move(shape), std::move(chunks));
}

} // namespace driftscope
