// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/RecordedTensor.h"

#include "base/Parallel.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"
#include "model/Names.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

namespace driftscope::reference {
namespace {

class MemoryReader final : public TensorReader
{
public:
    MemoryReader(std::vector<double> elements, const Sizes &shape)
        : m_elements(std::move(elements))
        , m_shape(makeShape(shape))
    {
    }

    DType dtype() const override { return DType::Float64; }
    const Shape &shape() const override { return m_shape; }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        std::ranges::copy(std::as_bytes(std::span(m_elements).subspan(first, count)), destination);
    }

private:
    std::vector<double> m_elements;
    Shape m_shape;
};

DType getNumberDType(ValueKind kind)
{
    switch (kind) {
    case ValueKind::Boolean:
        return DType::Bool;
    case ValueKind::Integer:
        return DType::Int64;
    case ValueKind::Real:
        return DType::Float32; // `item()` converts a tensor's element, so it has no more precision than a tensor.
    default:
        return DType::Unknown;
    }
}

} // namespace

void MantissaRounding::apply(std::span<double> elements) const
{
    if (mantissaBits == 0)
        return;
    const int droppedBits = 52 - mantissaBits;
    const std::uint64_t droppedMask = (std::uint64_t(1) << droppedBits) - 1;
    const std::uint64_t increment = isTruncated ? 0 : droppedMask / 2;
    const std::uint64_t tieBit = isTruncated ? 0 : 1;
    const auto roundMantissa = [=](double number) {
        const auto bits = std::bit_cast<std::uint64_t>(number);
        return std::bit_cast<double>((bits + increment + (bits >> droppedBits & tieBit)) & ~droppedMask);
    };
    if (rangeDType == DType::Unknown) {
        for (double &element : elements)
            element = std::isnan(element) ? element : roundMantissa(element);
        return;
    }
    const DTypeTraits &traits = getTraits(rangeDType);
    for (double &element : elements) {
        const double magnitude = std::abs(element);
        const bool isNormal = magnitude >= traits.smallestNormal && magnitude <= traits.largest;
        element = isNormal ? roundMantissa(element) : roundToDType(element, rangeDType);
    }
}

MantissaRounding getCastRounding(DType dtype)
{
    // bfloat16 has the range of float32, except that the largest values round to Inf.
    return {-std::ilogb(getTraits(dtype).unitRoundoff) - 1, false, dtype == DType::BFloat16 ? DType::Unknown : dtype};
}

std::int64_t multiplySizes(std::span<const std::int64_t> sizes)
{
    std::int64_t product = 1;
    for (const std::int64_t size : sizes) {
        if (size < 0 || __builtin_mul_overflow(product, size, &product))
            throw SkippedCallError(RecomputationState::TooLarge);
    }
    return product;
}

std::int64_t RecordedTensor::computeElementCount() const
{
    return multiplySizes(shape);
}

void RecordedTensor::read(std::int64_t first, std::span<double> destination) const
{
    if (!reader) {
        std::ranges::fill(destination, 0.0);
        return;
    }
    readAsDoubles(*reader, first, destination);
    rounding.apply(destination);
}

Tensor RecordedTensor::load(std::int64_t first, const Sizes &sliceShape) const
{
    if (!reader)
        return Tensor::makePlaceholder(sliceShape, dtype);
    Tensor tensor = Tensor::allocate(sliceShape, dtype);
    read(first, tensor.getMutableElements());
    return tensor;
}

RecordedTensor describeTensor(const Dump &dump, ValueId value)
{
    const Value &record = dump.values[value];
    RecordedTensor tensor;
    tensor.value = value;
    tensor.dtype = record.isTensor() ? record.dtype : getNumberDType(record.kind);
    if (record.isTensor())
        tensor.shape = dump.getShape(value).dimensions;
    return tensor;
}

RecordedTensor openTensor(const Dump &dump, ValueId value, const TensorSource &tensors)
{
    const Value &record = dump.values[value];
    RecordedTensor tensor = describeTensor(dump, value);
    if (!record.isTensor()) {
        tensor.reader = makeMemoryReader({record.statistics.front()}, {});
        return tensor;
    }
    const auto skip = [&](RecomputationState state, TranslatableMessage reason) {
        return SkippedCallError(state, std::move(reason).arg(formatSlotLabel(dump, value)));
    };
    const DTypeFamily family = getTraits(record.dtype).family;
    if (family == DTypeFamily::Unknown || family == DTypeFamily::Complex)
        throw skip(RecomputationState::UnsupportedArguments,
                   TranslatableMessage::tr("The dtype of %1 is not supported."));
    if (tensor.computeElementCount() == 0)
        return tensor;
    if (record.derivation)
        throw skip(RecomputationState::UnsupportedArguments,
                   TranslatableMessage::tr("%1 is merged from several tensors."));
    if (record.isUnwritten)
        throw skip(RecomputationState::MissingTensor,
                   TranslatableMessage::tr("%1 was recorded before it was written."));
    if (!hasElements(dump, value))
        throw skip(RecomputationState::MissingTensor, TranslatableMessage::tr("The dump has no tensor file for %1."));
    tensor.reader = openValue(dump, value, tensors);
    if (tensor.reader->shape().elementCount != tensor.computeElementCount())
        throw skip(RecomputationState::MissingTensor,
                   TranslatableMessage::tr("The tensor file of %1 has another shape than its record."));
    return tensor;
}

std::shared_ptr<const TensorReader> makeMemoryReader(std::vector<double> elements, const Sizes &shape)
{
    return std::make_shared<MemoryReader>(std::move(elements), shape);
}

bool hasEqualElements(const RecordedTensor &left, const RecordedTensor &right)
{
    const std::int64_t elementCount = left.computeElementCount();
    if (left.dtype != right.dtype || elementCount != right.computeElementCount())
        return false;
    if (!left.reader || !right.reader || left.reader->dtype() != right.reader->dtype())
        return elementCount == 0;
    constexpr std::size_t chunkLength = 1 << 20;
    std::atomic<bool> areEqual = true;
    const auto compareBuffers = [&](std::int64_t, Elements leftElements, Elements rightElements, std::size_t count) {
        if (std::memcmp(leftElements.bytes, rightElements.bytes, count * getTraits(leftElements.dtype).bytes) != 0)
            areEqual = false;
    };
    parallelForSlices(static_cast<std::size_t>(elementCount), chunkLength, [&](std::size_t first, std::size_t last) {
        if (areEqual)
            forEachBuffer(*left.reader, *right.reader, static_cast<std::int64_t>(first),
                          static_cast<std::int64_t>(last), {}, compareBuffers);
    });
    return areEqual;
}

} // namespace driftscope::reference
