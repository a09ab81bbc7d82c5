// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MatrixProduct.h"

#include "base/Diagnostic.h"
#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/MatrixKernel.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>

namespace driftscope {
namespace {

/// Rows of the right operand that are read and applied together.
constexpr std::int64_t panelDepth = 32;

/// One matrix of `height` by `depth`, times each of a stack of matrices of `depth` by `width`.
class ProductTensor final : public ComputedTensor
{
public:
    ProductTensor(TensorReaders factors, Shape shape, std::int64_t depth, std::int64_t width)
        : ComputedTensor(std::move(factors), std::move(shape))
        , m_height(operands().front()->shape().elementCount / depth)
        , m_depth(depth)
        , m_width(width)
    {
    }

private:
    void compute(std::int64_t first, std::span<double> results) const override
    {
        const std::int64_t maxRows = std::max<std::int64_t>(1, (1 << 20) / m_depth);
        while (!results.empty()) {
            const std::int64_t row = first / m_width;
            const std::int64_t column = first % m_width;
            const std::int64_t columns = std::min<std::int64_t>(m_width - column, std::ssize(results));
            const std::int64_t rows = columns < m_width
                ? 1
                : std::min<std::int64_t>({std::ssize(results) / m_width, m_height - row % m_height, maxRows});
            computeRectangle(row, rows, column, columns, results.data());
            first += rows * columns;
            results = results.subspan(static_cast<std::size_t>(rows * columns));
        }
    }

    void computeRectangle(std::int64_t firstRow, std::int64_t rows, std::int64_t firstColumn, std::int64_t columns,
                          double *sums) const
    {
        std::vector<double> left(static_cast<std::size_t>(rows * m_depth));
        readAsDoubles(*operands().front(), firstRow % m_height * m_depth, left);
        std::vector<double> panel;
        for (std::int64_t start = 0; start < m_depth; start += panelDepth) {
            const std::int64_t depth = std::min(panelDepth, m_depth - start);
            const std::int64_t position = (firstRow / m_height * m_depth + start) * m_width + firstColumn;
            panel.resize(static_cast<std::size_t>(depth * columns));
            const std::int64_t run = columns == m_width ? depth * columns : columns;
            for (std::int64_t index = 0; index * run < depth * columns; ++index)
                readAsDoubles(*operands().back(), position + index * m_width,
                              std::span(panel).subspan(index * run, run));
            multiplyStridedMatrices({&left[start], rows, depth, m_depth, 1}, {panel.data(), depth, columns, columns, 1},
                                    sums, true);
        }
    }

    std::int64_t m_height;
    std::int64_t m_depth;
    std::int64_t m_width;
};

} // namespace

std::unique_ptr<TensorReader> multiplyMatrices(std::unique_ptr<TensorReader> left, std::unique_ptr<TensorReader> right)
{
    const std::vector<std::int64_t> leftAxes = left->shape().dimensions;
    const std::vector<std::int64_t> rightAxes = right->shape().dimensions;
    const bool isRightVector = rightAxes.size() == 1;
    if (leftAxes.empty() || rightAxes.empty() || (leftAxes.size() != 2 && rightAxes.size() != 2) || leftAxes.back() == 0
        || leftAxes.back() != rightAxes.end()[isRightVector ? -1 : -2]) {
        throw Error({},
                    TranslatableMessage::tr("The matrix transform cannot multiply shape %1 by shape %2.")
                        .arg(left->shape().text)
                        .arg(right->shape().text));
    }
    std::vector<std::int64_t> dimensions(rightAxes.begin(), rightAxes.end() - (isRightVector ? 1 : 2));
    dimensions.insert(dimensions.end(), leftAxes.begin(), leftAxes.end() - 1);
    if (!isRightVector)
        dimensions.push_back(rightAxes.back());

    TensorReaders factors;
    factors.push_back(std::move(left));
    factors.push_back(std::move(right));
    return std::make_unique<ProductTensor>(std::move(factors), makeShape(dimensions), leftAxes.back(),
                                           isRightVector ? 1 : rightAxes.back());
}

} // namespace driftscope
