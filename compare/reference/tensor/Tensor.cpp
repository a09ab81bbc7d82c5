// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/Tensor.h"

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Operations.h"
#include "compare/reference/tensor/Tape.h"
#include "compare/reference/tensor/TensorData.h"
#include "model/Shape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace driftscope::reference {
namespace {

double wrapInteger(double number, DType dtype)
{
    const DTypeTraits &traits = getTraits(dtype);
    const double integer = std::trunc(number);
    const bool isUnsigned = dtype >= DType::UInt8;
    if (integer <= traits.largest && integer >= (isUnsigned ? 0 : -traits.largest - 1))
        return integer;
    const double modulus = std::ldexp(1.0, 8 * traits.bytes);
    const double remainder = integer - modulus * std::floor(integer / modulus);
    return remainder > traits.largest ? remainder - modulus : remainder;
}

double roundFloatingPoint(double number, DType dtype)
{
    const DTypeTraits &traits = getTraits(dtype);
    constexpr std::uint64_t exponentMask = 0x7ff0'0000'0000'0000;
    const auto powerOfTwo = std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) & exponentMask);
    const double spacing = 2 * traits.unitRoundoff * std::max(powerOfTwo, traits.smallestNormal);
    const double rounded = std::isfinite(number) ? std::rint(number / spacing) * spacing : number;
    if (!(std::abs(rounded) > traits.largest))
        return rounded;
    const bool hasInfinity = traits.bytes > 1 || dtype == DType::Float8E5M2;
    return hasInfinity ? std::copysign(std::numeric_limits<double>::infinity(), number)
                       : std::numeric_limits<double>::quiet_NaN();
}

} // namespace

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor &other) = default;
Tensor::Tensor(Tensor &&other) noexcept = default;
Tensor &Tensor::operator=(const Tensor &other) = default;
Tensor &Tensor::operator=(Tensor &&other) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(double number)
    : Tensor(fromNumber(number, DType::Float64))
{
}

Tensor::Tensor(std::shared_ptr<TensorData> data)
    : m_data(std::move(data))
{
}

Tensor Tensor::allocate(const Sizes &shape, DType dtype)
{
    auto data = std::make_shared<TensorData>();
    data->layout = makeRowMajorLayout(shape);
    data->values = std::make_shared<Storage>(countElements(shape));
    data->dtype = dtype;
    return Tensor(std::move(data));
}

Tensor Tensor::fromElements(const Sizes &shape, std::span<const double> elements, DType dtype)
{
    requireShapes(countElements(shape) == std::ssize(elements), shape, {std::ssize(elements)});
    Tensor tensor = allocate(shape, dtype);
    std::copy(elements.begin(), elements.end(), tensor.getMutableElements().begin());
    return tensor;
}

Tensor Tensor::fromShape(const Sizes &shape, DType dtype)
{
    auto data = std::make_shared<TensorData>();
    data->layout = {shape, Sizes(shape.size())};
    data->dtype = dtype;
    return Tensor(std::move(data));
}

Tensor Tensor::makePlaceholder(const Sizes &shape, DType dtype)
{
    Tensor tensor = allocate(shape, dtype);
    std::ranges::fill(tensor.getMutableElements(), 0.0);
    tensor.m_data->values->isPlaceholder = true;
    return tensor;
}

Tensor Tensor::fromNumber(double number, DType dtype)
{
    Tensor tensor = fromElements({}, {&number, 1}, dtype);
    tensor.m_data->isNumber = true;
    return tensor;
}

const TensorData &Tensor::data() const
{
    if (!m_data)
        throw Error({}, TranslatableMessage::tr("A required tensor is missing."));
    return *m_data;
}

bool Tensor::hasElements() const
{
    return m_data && m_data->values;
}

const Sizes &Tensor::shape() const
{
    return data().layout.shape;
}

int Tensor::rank() const
{
    return static_cast<int>(shape().size());
}

std::int64_t Tensor::size(std::int64_t axis) const
{
    return shape()[normalizeAxis(axis, rank())];
}

std::int64_t Tensor::elementCount() const
{
    return hasElements() ? countElements(shape()) : makeShape(shape()).elementCount;
}

DType Tensor::dtype() const
{
    return data().dtype;
}

Tensor Tensor::toContiguous() const
{
    if (hasElements() && isRowMajor(data().layout))
        return *this;
    auto copy = std::make_shared<TensorData>(data());
    copy->layout = makeRowMajorLayout(shape());
    const auto copyStorage = [&copy](const Tensor &source) {
        auto storage = std::make_shared<Storage>(source.elementCount());
        copyElements(source, storage->elements(), copy->layout);
        return storage;
    };
    copy->values = copyStorage(*this);
    if (copy->variances)
        copy->variances = copyStorage(getVariance(*this));
    return Tensor(std::move(copy));
}

std::span<const double> Tensor::getElements() const
{
    const double *elements = getStorageElements(*this);
    requireShape(isRowMajor(data().layout), shape());
    const auto count = static_cast<std::size_t>(elementCount());
    return {count == 0 ? elements : elements + data().layout.offset, count};
}

std::span<double> Tensor::getMutableElements()
{
    const std::span<const double> elements = getElements();
    return {const_cast<double *>(elements.data()), elements.size()};
}

bool Tensor::isExact() const
{
    return data().isExact;
}

std::int64_t Tensor::reductionLength() const
{
    return data().reductionLength;
}

Tensor Tensor::computeErrorScale() const
{
    const EvaluationScope scope = suspendTracking();
    return sqrt(getVariance(*this));
}

double roundToDType(double number, DType dtype)
{
    switch (getTraits(dtype).family) {
    case DTypeFamily::Bool:
        return number != 0 ? 1 : 0;
    case DTypeFamily::Integer:
        return wrapInteger(number, dtype);
    case DTypeFamily::Float:
        return dtype == DType::Float64 ? number : roundFloatingPoint(number, dtype);
    default:
        return number;
    }
}

} // namespace driftscope::reference
