// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/InspectedTensors.h"

#include "compare/metrics/RowDifference.h"

#include <algorithm>
#include <tuple>

namespace driftscope {
namespace {

bool holdsComplexNumbers(const std::unique_ptr<TensorReader> &tensor)
{
    return tensor && getTraits(tensor->dtype()).family == DTypeFamily::Complex;
}

/// As torch.view_as_real. Magnitudes alone would hide an error of phase.
class ComplexParts final : public TensorReader
{
public:
    explicit ComplexParts(std::unique_ptr<TensorReader> tensor)
        : m_tensor(std::move(tensor))
    {
        std::vector<std::int64_t> dimensions = m_tensor->shape().dimensions;
        dimensions.push_back(2);
        m_shape = makeShape(dimensions);
    }

    DType dtype() const override { return m_tensor->dtype() == DType::Complex64 ? DType::Float32 : DType::Float64; }
    const Shape &shape() const override { return m_shape; }

    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const std::int64_t size = getTraits(dtype()).bytes;
        const std::int64_t wholeCount = (first + count + 1) / 2 - first / 2;
        std::vector<std::byte> whole(static_cast<std::size_t>(wholeCount * 2 * size));
        m_tensor->read(first / 2, wholeCount, whole.data());
        std::copy_n(whole.begin() + first % 2 * size, count * size, destination);
    }

private:
    std::unique_ptr<TensorReader> m_tensor;
    Shape m_shape;
};

} // namespace

InspectedTensors::InspectedTensors(RowTensors tensors)
    : m_tensors(std::move(tensors))
{
    if (!m_tensors.note.empty())
        m_notes.push_back(m_tensors.note);
    if (!isAlone() && !m_tensors.areComparable()) {
        m_notes.push_back(m_tensors.describeShapes());
        m_tensors.bench.reset();
    }
    if (isAlone())
        m_tensors.fill.target = m_tensors.fill.bench = hasTarget() ? m_tensors.fill.target : m_tensors.fill.bench;

    const int complexCount = holdsComplexNumbers(m_tensors.target) + holdsComplexNumbers(m_tensors.bench);
    if (complexCount == (isAlone() ? 1 : 2)) {
        for (std::unique_ptr<TensorReader> *side : {&m_tensors.target, &m_tensors.bench}) {
            if (*side)
                *side = std::make_unique<ComplexParts>(std::move(*side));
        }
        m_notes.push_back(TranslatableMessage::tr("The last axis holds the real and the imaginary part."));
    } else if (complexCount > 0) {
        m_notes.push_back(TranslatableMessage::tr("Only one side is complex, and it is shown as magnitudes."));
    }
}

InspectedTensors openForInspection(const Comparison &comparison, AlignedValueId row, const TensorSource &tensors)
{
    return InspectedTensors(openMeasuredRow(*comparison.alignment, *comparison.measurements, row, tensors));
}

AlignedValueId findWorstRow(const Comparison &comparison, AlignedNodeId pair)
{
    const Alignment &alignment = *comparison.alignment;
    const auto getRank = [&](AlignedValueId row) {
        const Value &value = alignment.getPrimaryValue(row);
        const RowEvaluation &evaluate = comparison.evaluation->rows[row];
        const bool isDivergent = evaluate.status >= Status::Inherited;
        return std::tuple(value.isTensor(), isProduced(value.role), isDivergent ? evaluate.status : Status::Identical,
                          alignment.rows[row].isPaired(), std::isnan(evaluate.error) ? -1.0F : evaluate.error,
                          holdsNonFinite(value));
    };
    AlignedValueId worst;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (!worst || getRank(row) > getRank(worst))
            worst = row;
    }
    return worst;
}

} // namespace driftscope
