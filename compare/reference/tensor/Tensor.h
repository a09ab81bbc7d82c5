// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace driftscope::reference {

using Sizes = std::vector<std::int64_t>;

/// The largest tensor that an evaluation allocates: 1 GiB of float64.
constexpr std::int64_t maximumElementCount = std::int64_t(1) << 27;
constexpr int maximumRank = 16;

struct TensorData;

/// An immutable strided view of float64 elements. Copies share the elements. Booleans and integers are held as float64
/// too; dtype() is the type that PyTorch would give the tensor, and does not imply that the elements are rounded to it.
///
/// Functions that take a Tensor throw Error for an undefined one, an invalid shape or too many elements.
class Tensor
{
public:
    /// An undefined tensor, which stands for None.
    Tensor();
    /// A Python float: it has no axes and does not widen the dtype of another floating-point operand.
    Tensor(double number);
    explicit Tensor(std::shared_ptr<TensorData> data);
    Tensor(const Tensor &other);
    Tensor(Tensor &&other) noexcept;
    Tensor &operator=(const Tensor &other);
    Tensor &operator=(Tensor &&other) noexcept;
    ~Tensor();

    /// A row-major tensor whose elements are uninitialized. Fill getMutableElements() before any other use.
    static Tensor allocate(const Sizes &shape, DType dtype);
    static Tensor fromElements(const Sizes &shape, std::span<const double> elements, DType dtype = DType::Float64);
    /// A tensor without elements, for findPartition() and EvaluationOptions::recordedOutputs. It has no size limit.
    static Tensor fromShape(const Sizes &shape, DType dtype);
    /// Zeros in place of an operand whose elements affect no checked result. Its matrix products are not computed.
    static Tensor makePlaceholder(const Sizes &shape, DType dtype);
    /// A Python bool, int or float, for a @p dtype of Bool, Int64 or Float64.
    static Tensor fromNumber(double number, DType dtype);

    bool isDefined() const { return m_data != nullptr; }
    bool hasElements() const;
    const Sizes &shape() const;
    int rank() const;
    /// A negative @p axis counts from the end.
    std::int64_t size(std::int64_t axis) const;
    std::int64_t elementCount() const;
    DType dtype() const;

    /// This tensor if it is row-major, and otherwise a row-major copy.
    Tensor toContiguous() const;
    /// The elements of a row-major tensor, valid while any copy of it lives.
    std::span<const double> getElements() const;
    std::span<double> getMutableElements();

    /// No rounded arithmetic led to the elements, so a correct kernel returns exactly these values.
    bool isExact() const;
    /// The largest number of terms in any sum that led to the elements; 1 if there was none.
    std::int64_t reductionLength() const;
    /// For each element, the standard error of a kernel that makes an independent relative error of 1 in the result,
    /// in every intermediate value and in every term of a sum. Multiply it by a unit roundoff. It is close to the
    /// element's absolute value unless terms cancel or the function is ill-conditioned, and 0 for an exact element.
    /// Requires EvaluationOptions::tracksErrorScale. The result is row-major.
    Tensor computeErrorScale() const;

    /// For the operations in this directory.
    const TensorData &data() const;

private:
    std::shared_ptr<TensorData> m_data;
};

using Tensors = std::vector<Tensor>;

/// Rounds @p number to the nearest value of @p dtype, ties to even. Integer types truncate and wrap around.
double roundToDType(double number, DType dtype);

} // namespace driftscope::reference
