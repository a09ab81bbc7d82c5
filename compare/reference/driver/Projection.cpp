// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/Projection.h"

#include "base/OrderedParallelFor.h"
#include "compare/reference/driver/CallEvaluation.h"
#include "compare/reference/driver/RowKernels.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace driftscope::reference {
namespace {

constexpr std::int64_t bucketCount = sketchBucketCount;
constexpr std::int64_t shortestSketchedAxis = 4 * bucketCount;
/// A call whose operands and results have fewer elements is recomputed in full.
constexpr std::int64_t smallestProjectedSize = 1 << 17;
constexpr std::int64_t projectionChunkLength = 1 << 15;
constexpr std::int64_t sketchGroupLength = 1 << 21;

/// The same signs in every process: the top bit of SplitMix64.
std::vector<double> makeRandomSigns(std::int64_t count)
{
    std::vector<double> signs(count);
    std::uint64_t state = 0;
    for (double &sign : signs) {
        std::uint64_t bits = state += 0x9e3779b97f4a7c15U;
        bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
        sign = static_cast<double>(bits >> 63U) * 2 - 1;
    }
    return signs;
}

/// Consecutive buckets of a sketch.
struct SketchPart
{
    std::int64_t first = 0;
    std::vector<double> sums;
    std::vector<double> squares; ///< Empty unless requested.
};

/// Sketches a tensor along one axis. A row is that axis if it is the last, and otherwise all axes after it.
class Sketcher
{
public:
    Sketcher(const RecordedTensor &tensor, std::size_t axis, bool hasSquares, const TaskContext &task)
        : m_tensor(tensor)
        , m_task(task)
        , m_hasSquares(hasSquares)
        , m_axisLength(tensor.shape[axis])
        , m_innerLength(multiplySizes(std::span(tensor.shape).subspan(axis + 1)))
        , m_rowLength(m_innerLength == 1 ? m_axisLength : m_innerLength)
        , m_signs(makeRandomSigns(m_axisLength))
    {
    }

    /// The groups of rows depend only on the shape, so that sums are taken in the same order on any number of threads.
    SketchPart computeSketch() const
    {
        const std::int64_t rowCount = m_tensor.computeElementCount() / m_rowLength;
        const std::int64_t groupRowCount
            = std::max(sketchGroupLength / m_rowLength, m_innerLength == 1 ? 1 : 16 * bucketCount);
        if (rowCount <= groupRowCount)
            return sketchRows(0, rowCount);
        SketchPart total = allocatePart(0, rowCount);
        orderedParallelFor<SketchPart>(
            static_cast<std::size_t>((rowCount + groupRowCount - 1) / groupRowCount),
            [&](std::size_t group, SketchPart &part) {
                const std::int64_t firstRow = static_cast<std::int64_t>(group) * groupRowCount;
                part = sketchRows(firstRow, std::min(firstRow + groupRowCount, rowCount));
            },
            [&](const SketchPart &part) {
                for (const auto member : {&SketchPart::sums, &SketchPart::squares}) {
                    if (const std::vector<double> &terms = part.*member; !terms.empty())
                        addScaledRow({DType::Float64, std::as_bytes(std::span(terms)).data()}, terms.size(), 1,
                                     &(total.*member)[part.first], nullptr);
                }
            });
        return total;
    }

private:
    /// The index in the sketch of the first of the buckets that @p row belongs to.
    std::int64_t getFirstBucket(std::int64_t row) const
    {
        return (m_innerLength == 1 ? row : row / m_axisLength) * bucketCount * m_innerLength;
    }

    SketchPart allocatePart(std::int64_t firstRow, std::int64_t lastRow) const
    {
        const std::int64_t first = getFirstBucket(firstRow);
        const auto size = static_cast<std::size_t>(getFirstBucket(lastRow - 1) + bucketCount * m_innerLength - first);
        return {first, std::vector<double>(size), std::vector<double>(m_hasSquares ? size : 0)};
    }

    /// As they are stored, if the kernels accept that.
    Elements readElements(std::int64_t first, std::span<double> buffer) const
    {
        std::byte *bytes = std::as_writable_bytes(buffer).data();
        if (m_tensor.rounding.mantissaBits != 0 || !isSketchable(m_tensor.reader->dtype())) {
            m_tensor.read(first, buffer);
            return {DType::Float64, bytes};
        }
        m_tensor.reader->read(first, std::ssize(buffer), bytes);
        return {m_tensor.reader->dtype(), bytes};
    }

    SketchPart sketchRows(std::int64_t firstRow, std::int64_t lastRow) const
    {
        SketchPart part = allocatePart(firstRow, lastRow);
        const std::int64_t chunkRowCount = std::max<std::int64_t>(projectionChunkLength / m_rowLength, 1);
        const auto length = static_cast<std::size_t>(m_rowLength);
        const auto buffer = std::make_unique_for_overwrite<double[]>(chunkRowCount * length);
        for (std::int64_t row = firstRow; row < lastRow;) {
            m_task.throwIfCancelled();
            const std::int64_t chunkEnd = std::min(row + chunkRowCount, lastRow);
            Elements elements = readElements(row * m_rowLength, {buffer.get(), (chunkEnd - row) * length});
            for (; row < chunkEnd; ++row, elements = elements.from(length)) {
                const std::int64_t index = m_innerLength == 1 ? 0 : row % m_axisLength;
                const std::int64_t bucket = getFirstBucket(row) - part.first + index % bucketCount * m_innerLength;
                double *squares = m_hasSquares ? &part.squares[bucket] : nullptr;
                if (m_innerLength == 1)
                    sumIntoBuckets(elements, length, m_signs.data(), &part.sums[bucket], squares);
                else
                    addScaledRow(elements, length, m_signs[index], &part.sums[bucket], squares);
            }
        }
        return part;
    }

    const RecordedTensor &m_tensor;
    const TaskContext &m_task;
    bool m_hasSquares;
    std::int64_t m_axisLength;
    std::int64_t m_innerLength;
    std::int64_t m_rowLength;
    std::vector<double> m_signs;
};

/// Replaces @p tensor by its sketch along @p axis. @p energies, if not null, gets the sum of squares in each bucket.
void sketchTensor(RecordedTensor &tensor, std::size_t axis, RecordedTensor *energies, const TaskContext &task)
{
    const RecordedTensor original = tensor;
    tensor.shape[axis] = bucketCount;
    tensor.rounding = {};
    if (tensor.computeElementCount() > maximumWorkingSetSize)
        throw SkippedCallError(RecomputationState::TooLarge);
    if (!original.reader)
        return;
    SketchPart sketch = Sketcher(original, axis, energies != nullptr, task).computeSketch();
    tensor.reader = makeMemoryReader(std::move(sketch.sums), tensor.shape);
    if (energies != nullptr)
        *energies = {{}, tensor.shape, DType::Float64, makeMemoryReader(std::move(sketch.squares), tensor.shape), {}};
}

/// The axes of a product's two factors, counted from the end.
struct ProductLayout
{
    std::string_view left;
    std::string_view right;
    std::string_view bias;
    int leftSummedAxis = -1;
    int rightSummedAxis = -2;
    int rightFreeAxis = -1;
    int outputFreeAxis = -1;
};

std::optional<ProductLayout> findProductLayout(const PreparedCall &call)
{
    const std::string_view name = call.definition->name;
    if (name == "linear")
        return ProductLayout{"input", "weight", "bias", -1, -1, -2, -1};
    if (name == "addmm")
        return ProductLayout{"mat1", "mat2", "input"};
    if (name == "baddbmm")
        return ProductLayout{"batch1", "batch2", "input"};
    if ((name == "mm" || name == "bmm" || name == "matmul") && call.operands.size() == 2)
        return ProductLayout{call.operands[0].name, call.operands[1].name, {}};
    const Operand *weight = call.findOperand("weight");
    if ((name == "conv1d" || name == "conv2d" || name == "conv3d") && weight != nullptr
        && call.getNumber("groups", 1) == 1) {
        const int channelAxis = 1 - static_cast<int>(weight->tensor.shape.size());
        return ProductLayout{"input", "weight", "bias", channelAxis, channelAxis, channelAxis - 1, channelAxis};
    }
    return std::nullopt;
}

/// The size of @p axis, counted from the end; 0 if there is no such axis or no element.
std::int64_t getTrailingSize(const RecordedTensor &tensor, int axis)
{
    const bool exists = axis < 0 && std::ssize(tensor.shape) + axis >= 0 && tensor.computeElementCount() > 0;
    return exists ? tensor.shape[tensor.shape.size() + axis] : 0;
}

std::optional<PreparedCall> projectProduct(const PreparedCall &call, const ProductLayout &layout,
                                           const TaskContext &task)
{
    PreparedCall projected = call;
    Operand *left = projected.findOperand(layout.left);
    Operand *right = projected.findOperand(layout.right);
    RecordedTensor &output = projected.outputs.front();
    if (left == nullptr || right == nullptr || !isInexact(output.dtype) || left->tensor.shape.size() < 2
        || getTrailingSize(right->tensor, layout.rightFreeAxis) == 0
        || right->tensor.computeElementCount() + output.computeElementCount() < smallestProjectedSize)
        return std::nullopt;
    const auto sketch = [&](RecordedTensor &tensor, int axis, RecordedTensor *energies = nullptr) {
        sketchTensor(tensor, tensor.shape.size() + axis, energies, task);
    };

    if (call.isBackward()) { // The summed axis is free in the gradients of both factors.
        const std::int64_t length = getTrailingSize(left->tensor, layout.leftSummedAxis);
        if (length < shortestSketchedAxis || length != getTrailingSize(right->tensor, layout.rightSummedAxis))
            return std::nullopt;
        for (CheckedResult &result : projected.results) {
            const Operand *operand = &projected.operands[result.index];
            const int axis = operand == left ? layout.leftSummedAxis : layout.rightSummedAxis;
            if (operand == left || operand == right)
                sketch(result.recorded, result.isTransposed ? -3 - axis : axis, &result.energies);
        }
        sketch(left->tensor, layout.leftSummedAxis);
        sketch(right->tensor, layout.rightSummedAxis);
        return projected;
    }
    const std::int64_t length = getTrailingSize(right->tensor, layout.rightFreeAxis);
    Operand *bias = projected.findOperand(layout.bias);
    if (length < shortestSketchedAxis || length != getTrailingSize(output, layout.outputFreeAxis)
        || projected.results.size() != 1 || (bias != nullptr && getTrailingSize(bias->tensor, -1) != length))
        return std::nullopt;
    sketch(right->tensor, layout.rightFreeAxis);
    if (bias != nullptr)
        sketch(bias->tensor, -1);
    CheckedResult &result = projected.results.front();
    sketch(result.recorded, layout.outputFreeAxis, &result.energies);
    output.shape = result.recorded.shape;
    return projected;
}

} // namespace

std::optional<PreparedCall> projectCall(const PreparedCall &call, const TaskContext &task)
{
    const std::optional<ProductLayout> layout = findProductLayout(call);
    return layout ? projectProduct(call, *layout, task) : std::nullopt;
}

} // namespace driftscope::reference
