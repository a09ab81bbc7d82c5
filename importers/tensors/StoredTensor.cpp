// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/StoredTensor.h"

#include "importers/tensors/NpyFile.h"
#include "importers/tensors/TorchFile.h"

#include <algorithm>
#include <bit>

namespace driftscope {
namespace {

static_assert(std::endian::native == std::endian::little);

/// A view can repeat a few stored elements without end, so beyond this count it must store them all.
constexpr std::int64_t maxExpandedElements = std::int64_t(1) << 32;

TensorLayout readTensorLayout(const FileBytes &file)
{
    if (file.size() == 0)
        file.fail(TranslatableMessage::tr("The file is empty."));
    const std::string start = file.read(0, npyMagic.size());
    if (start == npyMagic)
        return readNpyLayout(file);
    if (start.starts_with("PK"))
        return readTorchLayout(file);
    if (start.starts_with('\x80'))
        file.fail(
            TranslatableMessage::tr("The file is a raw pickle, and not in the zip format of PyTorch 1.6 and later."));
    file.fail(TranslatableMessage::tr("The file is neither a PyTorch tensor nor a NumPy array."));
}

} // namespace

StoredTensor::StoredTensor(const FileBytes &file)
    : StoredTensor(file, readTensorLayout(file))
{
}

StoredTensor::StoredTensor(FileBytes file, TensorLayout layout)
    : m_file(std::move(file))
    , m_layout(std::move(layout))
    , m_shape(makeShape(m_layout.dimensions))
{
    checkLayout();
    if (m_shape.elementCount > 0 && !isRowMajor())
        m_strided.emplace(m_file, m_layout);
}

void StoredTensor::checkLayout() const
{
    const auto isNegative = [](std::int64_t number) { return number < 0; };
    if (m_layout.dimensions.size() > maxTensorAxes)
        m_file.fail(TranslatableMessage::tr("The tensor has more than %1 dimensions.").arg(maxTensorAxes));
    if (m_layout.dimensions.size() != m_layout.strides.size() || m_layout.offset < 0
        || std::ranges::any_of(m_layout.dimensions, isNegative) || std::ranges::any_of(m_layout.strides, isNegative)
        || (m_layout.isNegated && !isInexact(m_layout.dtype)))
        m_file.fail(TranslatableMessage::tr("The tensor's header is corrupt."));
    if (m_shape.elementCount == 0)
        return;

    m_file.require(m_layout.storageStart, m_layout.storageSize);
    const auto storedCount = static_cast<std::int64_t>(m_layout.storageSize / getTraits(m_layout.dtype).bytes);
    std::int64_t last = m_layout.offset;
    bool overflows = false;
    for (std::size_t axis = 0; axis < m_layout.dimensions.size(); ++axis) {
        std::int64_t reach = 0;
        overflows |= __builtin_mul_overflow(m_layout.dimensions[axis] - 1, m_layout.strides[axis], &reach);
        overflows |= __builtin_add_overflow(last, reach, &last);
    }
    if (overflows || last >= storedCount || m_shape.elementCount > std::max(storedCount, maxExpandedElements))
        m_file.fail(TranslatableMessage::tr("The file is too short for a tensor of shape %1.").arg(m_shape.text));
}

bool StoredTensor::isRowMajor() const
{
    std::int64_t expected = 1;
    for (std::size_t axis = m_layout.dimensions.size(); axis-- > 0;) {
        if (m_layout.dimensions[axis] > 1 && m_layout.strides[axis] != expected)
            return false;
        expected *= m_layout.dimensions[axis];
    }
    return true;
}

void StoredTensor::read(std::int64_t first, std::int64_t count, std::byte *destination) const
{
    if (first < 0 || count < 0 || count > m_shape.elementCount - first)
        m_file.fail(TranslatableMessage::tr("The tensor has fewer elements than expected."));
    if (count == 0)
        return;
    const std::size_t size = getTraits(m_layout.dtype).bytes;
    const std::span elements(destination, static_cast<std::size_t>(count) * size);
    if (m_strided)
        m_strided->read(first, count, destination);
    else
        m_file.read(m_layout.storageStart + static_cast<std::uint64_t>(m_layout.offset + first) * size, elements);
    if (m_layout.isBigEndian || m_layout.isConjugated || m_layout.isNegated)
        normalise(elements);
}

// Puts the bytes of each real number in order, and applies the signs that PyTorch only noted.
void StoredTensor::normalise(std::span<std::byte> elements) const
{
    const DTypeTraits &traits = getTraits(m_layout.dtype);
    const bool isComplex = traits.family == DTypeFamily::Complex;
    const std::size_t size = isComplex ? traits.bytes / 2 : traits.bytes;
    for (std::size_t index = 0; index < elements.size() / size; ++index) {
        const std::span number = elements.subspan(index * size, size);
        if (m_layout.isBigEndian)
            std::ranges::reverse(number);
        const bool isImaginary = isComplex && index % 2 == 1;
        if (m_layout.isNegated != (isImaginary && m_layout.isConjugated))
            number.back() ^= std::byte(0x80);
    }
}

} // namespace driftscope
