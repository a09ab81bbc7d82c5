// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/Arithmetic.h"

#include <algorithm>
#include <numeric>

namespace driftscope::test {
namespace {

Item getMatrix(std::int64_t rows, std::int64_t columns, DType dtype,
               const std::function<double(std::int64_t, std::int64_t)> &element)
{
    std::vector<double> values(rows * columns);
    for (std::int64_t index = 0; index < rows * columns; ++index)
        values[index] = element(index / columns, index % columns);
    return tensor({rows, columns}, std::move(values), dtype);
}

const double *getRow(const Item &matrix, std::int64_t row)
{
    return matrix.values->data() + row * matrix.shape->back();
}

} // namespace

Item linear(const Item &input, const Item &weight)
{
    return getMatrix(input.shape->front(), weight.shape->front(), input.dtype, [&](auto row, auto column) {
        return std::inner_product(getRow(input, row), getRow(input, row + 1), getRow(weight, column), 0.0);
    });
}

Item transposed(const Item &matrix)
{
    return getMatrix(matrix.shape->back(), matrix.shape->front(), matrix.dtype,
                     [&](auto row, auto column) { return getRow(matrix, column)[row]; });
}

Item mapped(const Item &input, const std::function<double(double)> &function)
{
    std::vector<double> values = *input.values;
    std::ranges::transform(values, values.begin(), function);
    return tensor(*input.shape, std::move(values), input.dtype);
}

Item scaled(const Item &input, double factor)
{
    return mapped(input, [factor](double value) { return value * factor; });
}

Item added(const Item &first, const Item &second)
{
    std::vector<double> values = *first.values;
    std::ranges::transform(values, *second.values, values.begin(), std::plus());
    return tensor(*first.shape, std::move(values), first.dtype);
}

Item getShard(const Item &matrix, int axis, int part, int count)
{
    const std::int64_t rows = matrix.shape->front() / (axis == 0 ? count : 1);
    const std::int64_t columns = matrix.shape->back() / (axis == 1 ? count : 1);
    return getMatrix(rows, columns, matrix.dtype, [&](auto row, auto column) {
        return axis == 0 ? getRow(matrix, part * rows + row)[column] : getRow(matrix, row)[part * columns + column];
    });
}

} // namespace driftscope::test
