// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/TensorViews.h"

#include "compare/metrics/ValueReader.h"
#include "model/Derive.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

[[noreturn]] void throwViewError()
{
    throw Error({}, TranslatableMessage::tr("The tensor's file does not have the shape that the dump records."));
}

class ConvertedTensor : public TensorReader
{
public:
    ConvertedTensor(DType dtype, Shape shape)
        : m_dtype(dtype)
        , m_shape(std::move(shape))
    {
    }

    DType dtype() const final { return m_dtype; }
    const Shape &shape() const final { return m_shape; }

private:
    DType m_dtype;
    Shape m_shape;
};

class StridedView final : public ConvertedTensor
{
public:
    StridedView(std::unique_ptr<TensorReader> tensor, const Derivation &derivation)
        : ConvertedTensor(tensor->dtype(), makeShape(derivation.dimensions))
        , m_tensor(std::move(tensor))
        , m_elementSize(getTraits(dtype()).bytes)
        , m_firstOffset(derivation.offset)
    {
        if (derivation.strides.size() != derivation.dimensions.size() || m_firstOffset < 0
            || m_firstOffset >= m_tensor->shape().elementCount)
            throwViewError();
        std::int64_t lastOffset = m_firstOffset;
        for (std::size_t axis = derivation.dimensions.size(); axis-- > 0;) {
            const Axis next{derivation.dimensions[axis], derivation.strides[axis]};
            std::int64_t extent = 0;
            if (next.length < 1 || next.stride < 0 || __builtin_mul_overflow(next.length - 1, next.stride, &extent)
                || __builtin_add_overflow(lastOffset, extent, &lastOffset)
                || lastOffset >= m_tensor->shape().elementCount)
                throwViewError();
            if (m_outerAxes.empty() && next.stride == m_runLength)
                m_runLength *= next.length;
            else if (next.length > 1)
                m_outerAxes.push_back(next);
        }
    }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const bool isCached = m_runLength * m_elementSize < minDirectReadBytes
            && m_tensor->shape().elementCount <= maxCacheBytes / m_elementSize;
        if (isCached)
            fillCache();
        for (std::int64_t index = first; index < first + count;) {
            const std::int64_t length = std::min(first + count - index, m_runLength - index % m_runLength);
            const std::int64_t offset = computeOffset(index);
            std::byte *output = destination + (index - first) * m_elementSize;
            if (isCached)
                std::copy_n(m_cache.data() + offset * m_elementSize, length * m_elementSize, output);
            else
                m_tensor->read(offset, length, output);
            index += length;
        }
    }

private:
    struct Axis
    {
        std::int64_t length = 1;
        std::int64_t stride = 0;
    };

    // Short runs would each cost a system call, so the whole tensor is read once if it is small enough.
    static constexpr std::int64_t minDirectReadBytes = 16 << 10;
    static constexpr std::int64_t maxCacheBytes = 256 << 20;

    void fillCache() const
    {
        const std::scoped_lock lock(m_cacheMutex);
        if (!m_cache.empty())
            return;
        std::vector<std::byte> bytes(static_cast<std::size_t>(m_tensor->shape().elementCount * m_elementSize));
        m_tensor->read(0, m_tensor->shape().elementCount, bytes.data());
        m_cache = std::move(bytes);
    }

    std::int64_t computeOffset(std::int64_t index) const
    {
        std::int64_t offset = m_firstOffset + index % m_runLength;
        index /= m_runLength;
        for (const Axis &axis : m_outerAxes) {
            offset += index % axis.length * axis.stride;
            index /= axis.length;
        }
        return offset;
    }

    std::unique_ptr<TensorReader> m_tensor;
    std::int64_t m_elementSize;
    std::int64_t m_firstOffset;
    std::int64_t m_runLength = 1; ///< Elements that are consecutive in both the view and the tensor.
    std::vector<Axis> m_outerAxes; ///< Innermost first.
    mutable std::mutex m_cacheMutex;
    mutable std::vector<std::byte> m_cache;
};

class ConvertedMask final : public ConvertedTensor
{
public:
    ConvertedMask(std::unique_ptr<TensorReader> tensor, Derivation::Operation operation)
        : ConvertedTensor(DType::Bool, tensor->shape())
        , m_tensor(std::move(tensor))
        , m_operation(operation)
    {
    }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        constexpr std::int64_t blockLength = 1 << 14;
        const DType storedType = m_tensor->dtype();
        std::vector<double> block;
        for (std::int64_t done = 0; done < count; done += blockLength) {
            block.resize(static_cast<std::size_t>(std::min(blockLength, count - done)));
            readAsDoubles(*m_tensor, first + done, block);
            std::ranges::transform(block, destination + done, [&](double element) {
                return static_cast<std::byte>(isKeptByMask(m_operation, storedType, element));
            });
        }
    }

private:
    std::unique_ptr<TensorReader> m_tensor;
    Derivation::Operation m_operation;
};

class BandMaskTensor final : public ConvertedTensor
{
public:
    explicit BandMaskTensor(const Derivation &derivation)
        : ConvertedTensor(DType::Bool, makeShape(derivation.dimensions))
        , m_minDiagonal(derivation.diagonals.front())
        , m_maxDiagonal(derivation.diagonals.back())
    {
    }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const std::int64_t columnCount = shape().dimensions.back();
        for (std::int64_t index = first; index < first + count; ++index) {
            const std::int64_t diagonal = index % columnCount - index / columnCount;
            *destination++ = static_cast<std::byte>(diagonal >= m_minDiagonal && diagonal <= m_maxDiagonal);
        }
    }

private:
    std::int64_t m_minDiagonal;
    std::int64_t m_maxDiagonal;
};

class UnpackedFloat4 final : public ConvertedTensor
{
public:
    UnpackedFloat4(std::unique_ptr<TensorReader> tensor, Shape unpackedShape)
        : ConvertedTensor(DType::Float4E2M1, std::move(unpackedShape))
        , m_tensor(std::move(tensor))
    {
    }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const std::int64_t byteCount = (first + count + 1) / 2 - first / 2;
        std::vector<std::byte> packed(static_cast<std::size_t>(byteCount));
        m_tensor->read(first / 2, byteCount, packed.data());
        for (std::int64_t index = first; index < first + count; ++index) {
            const std::byte pair = packed[static_cast<std::size_t>(index / 2 - first / 2)];
            *destination++ = index % 2 == 0 ? pair & std::byte{0xf} : pair >> 4;
        }
    }

private:
    std::unique_ptr<TensorReader> m_tensor;
};

} // namespace

std::unique_ptr<TensorReader> viewTensor(std::unique_ptr<TensorReader> tensor, const Derivation &derivation)
{
    return std::make_unique<StridedView>(std::move(tensor), derivation);
}

std::unique_ptr<TensorReader> convertMask(std::unique_ptr<TensorReader> tensor, const Derivation &derivation)
{
    return std::make_unique<ConvertedMask>(std::move(tensor), derivation.operation);
}

std::unique_ptr<TensorReader> makeBandMask(const Derivation &derivation)
{
    if (derivation.dimensions.size() != 2 || derivation.diagonals.size() != 2
        || std::ranges::min(derivation.dimensions) < 1)
        throwViewError();
    return std::make_unique<BandMaskTensor>(derivation);
}

std::unique_ptr<TensorReader> unpackFloat4(std::unique_ptr<TensorReader> tensor)
{
    std::vector<std::int64_t> dimensions = tensor->shape().dimensions;
    if (dimensions.empty())
        dimensions.push_back(1);
    if (__builtin_mul_overflow(dimensions.back(), 2, &dimensions.back()))
        throwViewError();
    return std::make_unique<UnpackedFloat4>(std::move(tensor), makeShape(dimensions));
}

} // namespace driftscope
