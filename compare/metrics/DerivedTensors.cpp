// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/DerivedTensors.h"

#include "compare/metrics/Elements.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cstring>

namespace driftscope {
namespace {

[[noreturn]] void failOnParts()
{
    throw Error({},
                TranslatableMessage::tr("Cannot concatenate the parts of the tensor: their shapes or dtypes differ."));
}

class ConcatenatedTensor final : public TensorReader
{
public:
    ConcatenatedTensor(TensorReaders parts, std::size_t axis, std::int64_t blocks, bool isMirrored)
        : m_parts(std::move(parts))
        , m_isMirrored(isMirrored)
    {
        const std::vector<std::int64_t> &model = m_parts.front()->shape().dimensions;
        std::vector<std::int64_t> joined = model;
        joined[axis] = 0;
        for (const auto &part : m_parts) {
            std::vector<std::int64_t> dimensions = part->shape().dimensions;
            if (dimensions.size() != model.size() || part->dtype() != m_parts.front()->dtype()
                || dimensions[axis] % blocks != 0
                || __builtin_add_overflow(joined[axis], dimensions[axis], &joined[axis]))
                failOnParts();
            m_widths.push_back(part->shape().elementCount == 0
                                   ? 0
                                   : makeShape(std::span(dimensions).subspan(axis)).elementCount / blocks);
            m_width += m_widths.back();
            dimensions[axis] = model[axis];
            if (dimensions != model)
                failOnParts();
        }
        m_shape = makeShape(joined);
    }

    DType dtype() const override { return m_parts.front()->dtype(); }
    const Shape &shape() const override { return m_shape; }

    // Seen as a matrix, the whole has each part as a band of columns. What a read needs of a part is one range of it.
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        if (count == 0)
            return;
        const std::int64_t size = getTraits(dtype()).bytes;
        std::vector<std::byte> buffer;
        std::int64_t column = 0;
        for (std::size_t part = 0; part < m_parts.size(); column += m_widths[part++]) {
            const std::int64_t width = m_widths[part];
            const auto getColumn
                = [&](std::int64_t row) { return m_isMirrored && row % 2 == 1 ? m_width - column - width : column; };
            const auto countBefore = [&](std::int64_t position) {
                const std::int64_t row = position / m_width;
                return row * width + std::clamp(position % m_width - getColumn(row), std::int64_t(0), width);
            };
            const std::int64_t begin = countBefore(first);
            const std::int64_t end = countBefore(first + count);
            buffer.resize(static_cast<std::size_t>((end - begin) * size));
            m_parts[part]->read(begin, end - begin, buffer.data());
            for (std::int64_t index = begin; index < end;) {
                const std::int64_t run = std::min(end - index, width - index % width);
                const std::int64_t position = index / width * m_width + getColumn(index / width) + index % width;
                std::copy_n(buffer.data() + (index - begin) * size, run * size,
                            destination + (position - first) * size);
                index += run;
            }
        }
    }

private:
    TensorReaders m_parts;
    bool m_isMirrored;
    std::vector<std::int64_t> m_widths;
    std::int64_t m_width = 0;
    Shape m_shape;
};

class SummedTensor final : public ComputedTensor
{
public:
    SummedTensor(TensorReaders parts, const Shape &partShape, double factor)
        : ComputedTensor(std::move(parts), partShape)
        , m_factor(factor)
    {
        if (std::ranges::any_of(operands(),
                                [&](const auto &part) { return part->shape().dimensions != shape().dimensions; }))
            failOnParts();
    }

private:
    void compute(std::int64_t first, std::span<double> results) const override
    {
        std::vector<double> terms(results.size());
        for (const auto &part : operands()) {
            readAsDoubles(*part, first, terms);
            std::transform(terms.begin(), terms.end(), results.begin(), results.begin(), std::plus());
        }
        for (double &result : results)
            result *= m_factor;
    }

    double m_factor;
};

class ViewedTensor final : public TensorReader
{
public:
    ViewedTensor(std::unique_ptr<TensorReader> tensor, DType dtype, Shape shape)
        : m_tensor(std::move(tensor))
        , m_dtype(dtype)
        , m_shape(std::move(shape))
    {
    }

    DType dtype() const override { return m_dtype; }
    const Shape &shape() const override { return m_shape; }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        m_tensor->read(first, count, destination);
    }

private:
    std::unique_ptr<TensorReader> m_tensor;
    DType m_dtype;
    Shape m_shape;
};

} // namespace

ComputedTensor::ComputedTensor(TensorReaders operands, Shape shape)
    : m_operands(std::move(operands))
    , m_shape(std::move(shape))
{
    for (const auto &operand : m_operands) {
        if (getTraits(operand->dtype()).family == DTypeFamily::Complex)
            throw Error(
                {}, TranslatableMessage::tr("Complex tensors cannot be added or multiplied before they are compared."));
        if (!fitsFloat(operand->dtype()))
            m_dtype = DType::Float64;
    }
}

void ComputedTensor::read(std::int64_t first, std::int64_t count, std::byte *destination) const
{
    if (count == 0)
        return;
    std::vector<double> results(static_cast<std::size_t>(count));
    compute(first, results);
    if (m_dtype == DType::Float64) {
        std::memcpy(destination, results.data(), std::span(results).size_bytes());
    } else {
        const std::vector<float> floats(results.begin(), results.end());
        std::memcpy(destination, floats.data(), std::span(floats).size_bytes());
    }
}

std::unique_ptr<TensorReader> concatenateTensors(TensorReaders parts, int axis, std::int64_t blocks, bool isMirrored)
{
    const int axisCount = parts.empty() ? 0 : static_cast<int>(parts.front()->shape().dimensions.size());
    if (axis < -axisCount || axis >= axisCount || blocks < 1)
        failOnParts();
    return std::make_unique<ConcatenatedTensor>(std::move(parts), (axis + axisCount) % axisCount, blocks, isMirrored);
}

std::unique_ptr<TensorReader> sumTensors(TensorReaders parts, double factor)
{
    if (parts.empty())
        failOnParts();
    const Shape shape = parts.front()->shape();
    return std::make_unique<SummedTensor>(std::move(parts), shape, factor);
}

std::unique_ptr<TensorReader> reshapeTensor(std::unique_ptr<TensorReader> tensor, DType dtype, Shape shape)
{
    return std::make_unique<ViewedTensor>(std::move(tensor), dtype, std::move(shape));
}

} // namespace driftscope
