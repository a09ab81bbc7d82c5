// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"

#include <array>
#include <atomic>
#include <initializer_list>

namespace driftscope::reference {

/// The number of elements that the tensors of one evaluation hold at present.
using ElementCounter = std::atomic<std::int64_t>;

/// An uninitialized array that counts towards the memory limit of the current evaluation.
class Storage
{
public:
    explicit Storage(std::int64_t elementCount);
    Storage(const Storage &) = delete;
    Storage &operator=(const Storage &) = delete;
    ~Storage();

    double *elements() const { return m_elements.get(); }

    bool isPlaceholder = false; ///< See Tensor::makePlaceholder().

private:
    std::unique_ptr<double[]> m_elements;
    std::int64_t m_elementCount;
    std::shared_ptr<ElementCounter> m_counter;
};

/// Strides and offset are in elements.
struct Layout
{
    Sizes shape;
    Sizes strides;
    std::int64_t offset = 0;
};

struct TensorData
{
    Layout layout;
    std::shared_ptr<Storage> values;
    std::shared_ptr<Storage> variances; ///< The squared error scale, in the same layout; null means zero.
    std::int64_t reductionLength = 1;
    int tapeIndex = -1; ///< The operation that produced the tensor, if it requires a gradient.
    DType dtype = DType::Float64;
    bool isNumber = false; ///< A Python number, which has the lowest priority in type promotion.
    bool isExact = true;
};

/// Throws Error if @p shape has a negative size, or exceeds maximumRank or maximumElementCount.
std::int64_t countElements(const Sizes &shape);
Layout makeRowMajorLayout(const Sizes &shape);
bool isRowMajor(const Layout &layout);
/// @p layout with stride 0 on the axes that @p shape adds or enlarges.
Layout broadcastLayout(const Layout &layout, const Sizes &shape);
/// The start of the storage of @p tensor, to which its layout's offset is relative.
double *getStorageElements(const Tensor &tensor);
/// Writes @p source to the elements that @p layout addresses in @p target. Both have the same shape.
void copyElements(const Tensor &source, double *target, const Layout &layout);

/// Traverses up to three layouts of one shape in row-major order, by the longest runs of constant stride.
class RunIterator
{
public:
    explicit RunIterator(std::initializer_list<const Layout *> layouts);

    /// Moves to the first or next run. Returns false after the last.
    bool advance();
    std::int64_t length() const { return m_axes[0].size; }
    std::int64_t offset(std::size_t operand) const { return m_offsets[operand]; }
    std::int64_t stride(std::size_t operand) const { return m_axes[0].strides[operand]; }

private:
    using PerOperand = std::array<std::int64_t, 3>;
    struct Axis
    {
        std::int64_t size = 1;
        std::int64_t index = 0;
        PerOperand strides{};
    };

    std::array<Axis, maximumRank> m_axes; ///< Innermost first.
    std::size_t m_axisCount = 0;
    PerOperand m_offsets{};
    bool m_isEmpty = false;
    bool m_hasStarted = false;
};

} // namespace driftscope::reference
