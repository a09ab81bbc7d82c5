// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/GatheredTensor.h"

#include "base/Diagnostic.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

[[noreturn]] void throwGatherError()
{
    throw Error({}, TranslatableMessage::tr("The tensor's file does not have the shape that the dump records."));
}

/// @p base + @p count × @p stride, for numbers from a file.
std::int64_t addProduct(std::int64_t base, std::int64_t count, std::int64_t stride)
{
    std::int64_t result = 0;
    if (base < 0 || count < 0 || stride < 0 || __builtin_mul_overflow(count, stride, &result)
        || __builtin_add_overflow(result, base, &result))
        throwGatherError();
    return result;
}

class GatheredTensor final : public TensorReader
{
public:
    GatheredTensor(std::unique_ptr<TensorReader> tensor, const Derivation &derivation)
        : m_tensor(std::move(tensor))
        , m_shape(makeShape(derivation.dimensions))
        , m_elementSize(getTraits(m_tensor->dtype()).bytes)
    {
        if (derivation.strides.size() != 2 || derivation.runs.empty() || derivation.runs.size() % 3 != 0
            || derivation.blocks < 1)
            throwGatherError();
        m_blockStride = derivation.strides[0];
        m_tokenStride = derivation.strides[1];
        for (std::size_t index = 0; index < derivation.runs.size(); index += 3) {
            const std::int64_t offset = derivation.runs[index];
            const std::int64_t count = derivation.runs[index + 1];
            const std::int64_t width = derivation.runs[index + 2];
            if (count < 1 || width < 1)
                throwGatherError();
            const std::int64_t lastBlock = addProduct(offset, derivation.blocks - 1, m_blockStride);
            if (addProduct(addProduct(lastBlock, count - 1, m_tokenStride), width, 1) > m_tensor->shape().elementCount)
                throwGatherError();
            const std::int64_t start = std::exchange(m_blockLength, addProduct(m_blockLength, count, width));
            m_runs.push_back({start, offset, width == m_tokenStride ? count * width : width});
        }
        if (addProduct(0, derivation.blocks, m_blockLength) != m_shape.elementCount)
            throwGatherError();
    }

    DType dtype() const override { return m_tensor->dtype(); }
    const Shape &shape() const override { return m_shape; }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        std::vector<std::byte> buffer;
        std::int64_t bufferOffset = 0;
        for (std::int64_t index = first; index < first + count;) {
            const std::int64_t indexInBlock = index % m_blockLength;
            const Run &run = *std::prev(std::ranges::upper_bound(m_runs, indexInBlock, {}, &Run::start));
            const std::int64_t indexInRun = indexInBlock - run.start;
            const std::int64_t length = std::min(first + count - index, run.pieceLength - indexInRun % run.pieceLength);
            const std::int64_t offset = index / m_blockLength * m_blockStride + run.offset
                + indexInRun / run.pieceLength * m_tokenStride + indexInRun % run.pieceLength;
            std::byte *output = destination + (index - first) * m_elementSize;
            index += length;
            if (length * m_elementSize >= minDirectReadBytes || length == count) {
                m_tensor->read(offset, length, output);
                continue;
            }
            if (offset < bufferOffset || (offset + length - bufferOffset) * m_elementSize > std::ssize(buffer)) {
                const std::int64_t bufferLength
                    = std::min(bufferBytes / m_elementSize, m_tensor->shape().elementCount - offset);
                buffer.resize(static_cast<std::size_t>(bufferLength * m_elementSize));
                m_tensor->read(offset, bufferLength, buffer.data());
                bufferOffset = offset;
            }
            std::copy_n(buffer.data() + (offset - bufferOffset) * m_elementSize, length * m_elementSize, output);
        }
    }

private:
    struct Run
    {
        std::int64_t start = 0; ///< In a block of the result.
        std::int64_t offset = 0;
        std::int64_t pieceLength = 0; ///< Elements that are consecutive in both tensors.
    };

    // Shorter pieces would each cost a system call.
    static constexpr std::int64_t minDirectReadBytes = 2 << 10;
    static constexpr std::int64_t bufferBytes = 16 << 10;

    std::unique_ptr<TensorReader> m_tensor;
    Shape m_shape;
    std::int64_t m_elementSize;
    std::int64_t m_blockStride = 0;
    std::int64_t m_tokenStride = 0;
    std::int64_t m_blockLength = 0;
    std::vector<Run> m_runs;
};

} // namespace

std::unique_ptr<TensorReader> gatherTensor(std::unique_ptr<TensorReader> tensor, const Derivation &derivation)
{
    return std::make_unique<GatheredTensor>(std::move(tensor), derivation);
}

} // namespace driftscope
