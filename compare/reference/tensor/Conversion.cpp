// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace driftscope::reference {
namespace {

DType promoteDTypePair(DType first, DType second)
{
    if (first > second)
        std::swap(first, second);
    if (first == DType::Float16 && second == DType::BFloat16)
        return DType::Float32;
    const bool mixesSignedness = first >= DType::Int8 && first <= DType::Int64 && second == DType::UInt8;
    return mixesSignedness ? std::max(first, DType::Int16) : second;
}

Tensor passGradient(const Tensor &gradient, std::size_t)
{
    return gradient;
}

} // namespace

Tensor makeFull(const Sizes &shape, double value, DType dtype)
{
    return expand(Tensor::fromElements({}, {&value, 1}, dtype), shape);
}

Tensor makeRange(std::int64_t count)
{
    Tensor range = Tensor::allocate({count}, DType::Int64);
    double value = 0;
    for (double &element : range.getMutableElements())
        element = value++;
    return range;
}

Tensor makeIndices(const Sizes &indices)
{
    Tensor tensor = Tensor::allocate({std::ssize(indices)}, DType::Int64);
    std::copy(indices.begin(), indices.end(), tensor.getMutableElements().begin());
    return tensor;
}

double getNumber(const Tensor &input)
{
    requireShape(input.elementCount() == 1, input.shape());
    return input.getElements()[0];
}

std::int64_t saturateInteger(double number)
{
    if (number != std::trunc(number))
        throw Error({}, TranslatableMessage::tr("An integer is expected, but the value is %1.").arg(number));
    return static_cast<std::int64_t>(std::clamp(number, -0x1p31, 0x1p31));
}

Sizes getIntegers(const Tensor &input)
{
    const Tensor contiguous = input.toContiguous();
    Sizes integers;
    for (const double element : contiguous.getElements())
        integers.push_back(saturateInteger(element));
    return integers;
}

bool isAnyNonzero(const Tensor &input)
{
    const Tensor contiguous = input.toContiguous();
    const std::span<const double> elements = contiguous.getElements();
    return std::any_of(elements.begin(), elements.end(), [](double element) { return element != 0; });
}

DType promoteDTypes(const Tensors &operands)
{
    // Tensors with axes, tensors without, and Python numbers: a later group decides only if its family is higher.
    std::array<DType, 3> groups{};
    for (const Tensor &operand : operands) {
        const bool isNumber = operand.data().isNumber;
        DType &group = groups[isNumber ? 2 : operand.rank() == 0 ? 1 : 0];
        group = promoteDTypePair(group, isNumber && isInexact(operand.dtype()) ? DType::Float32 : operand.dtype());
    }
    DType result = DType::Unknown;
    for (const DType group : groups) {
        if (getTraits(group).family > getTraits(result).family)
            result = group;
    }
    return result;
}

Tensor castTo(const Tensor &input, DType dtype)
{
    const bool isWidening = getTraits(input.dtype()).bytes <= 2 && (dtype == DType::Float32 || dtype == DType::Float64);
    if ((input.dtype() == dtype || isWidening) && input.isExact())
        return relabelDType(input, dtype);
    const Tensor source = input.toContiguous();
    Tensor result = Tensor::allocate(input.shape(), dtype);
    const std::span<const double> elements = source.getElements();
    const bool isNarrowFloat = isInexact(dtype) && dtype < DType::Float32; // PyTorch converts through float32.
    std::transform(elements.begin(), elements.end(), result.getMutableElements().begin(), [=](double element) {
        return roundToDType(isNarrowFloat ? roundToDType(element, DType::Float32) : element, dtype);
    });
    const auto computeVariance = [&source] { return getVariance(source); };
    return deriveTensor(result,
                        {.inputs = {input}, .computeVariance = computeVariance, .computeGradient = passGradient});
}

Tensor relabelDType(const Tensor &input, DType dtype)
{
    if (input.dtype() == dtype && !input.data().isNumber)
        return input;
    auto data = std::make_shared<TensorData>(input.data());
    data->dtype = dtype;
    data->isNumber = false;
    return attachGradient(Tensor(std::move(data)), {input}, passGradient);
}

Tensor promoteToFloat(const Tensor &input)
{
    return isInexact(input.dtype()) ? input : relabelDType(input, DType::Float32);
}

} // namespace driftscope::reference
