// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/Rearrangement.h"

#include "base/Parallel.h"
#include "compare/reference/driver/CallEvaluation.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

namespace driftscope::reference {
namespace {

constexpr std::int64_t smallestRearrangedSize = 1 << 15;
constexpr std::int64_t zeroScanChunkSize = 1 << 18;

void selectTableRows(RecordedTensor &table, const std::vector<double> &rows)
{
    const std::int64_t width = table.shape.back();
    const RecordedTensor original = table;
    table.shape.front() = std::ssize(rows);
    if (!table.reader)
        return;
    std::vector<double> elements(table.computeElementCount());
    for (std::size_t index = 0; index < rows.size(); ++index)
        original.read(static_cast<std::int64_t>(rows[index]) * width,
                      std::span(elements).subspan(index * width, width));
    table.reader = makeMemoryReader(std::move(elements), table.shape);
}

/// Adds the rows of @p gradient that are not all zero to @p rows.
void appendNonzeroRows(const RecordedTensor &gradient, std::vector<double> &rows, const TaskContext &task)
{
    const std::int64_t rowSize = gradient.shape.back() * getTraits(gradient.reader->dtype()).bytes;
    const std::int64_t chunkRowCount = std::max<std::int64_t>(zeroScanChunkSize / rowSize, 1);
    const std::vector<std::byte> zeros(rowSize);
    std::vector<std::uint8_t> isNonzero(gradient.shape.front());
    parallelForSlices(isNonzero.size(), chunkRowCount, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        const auto chunk = std::make_unique_for_overwrite<std::byte[]>((last - first) * rowSize);
        gradient.reader->read(static_cast<std::int64_t>(first) * gradient.shape.back(),
                              static_cast<std::int64_t>(last - first) * gradient.shape.back(), chunk.get());
        for (std::size_t row = first; row < last; ++row)
            isNonzero[row] = std::memcmp(zeros.data(), &chunk[(row - first) * rowSize], zeros.size()) != 0 ? 1 : 0;
    });
    for (std::size_t row = 0; row < isNonzero.size(); ++row) {
        if (isNonzero[row] != 0)
            rows.push_back(static_cast<double>(row));
    }
}

std::optional<PreparedCall> rearrangeEmbedding(const PreparedCall &call, const TaskContext &task)
{
    PreparedCall rearranged = call;
    Operand *input = rearranged.findOperand("input");
    Operand *weight = rearranged.findOperand("weight");
    if (input == nullptr || weight == nullptr || weight->tensor.shape.size() != 2 || isInexact(input->tensor.dtype)
        || weight->tensor.computeElementCount() < smallestRearrangedSize || call.results.size() != 1
        || input->tensor.computeElementCount() > maximumWorkingSetSize)
        return std::nullopt;
    std::vector<double> indices(input->tensor.computeElementCount());
    input->tensor.read(0, indices);
    const auto rowCount = static_cast<double>(weight->tensor.shape.front());
    if (!std::ranges::all_of(indices, [&](double index) { return index >= 0 && index < rowCount; }))
        return std::nullopt;
    std::vector<double> rows = indices;
    if (call.isBackward())
        appendNonzeroRows(call.results.front().recorded, rows, task);
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    if (rows.empty() || std::ssize(rows) * weight->tensor.shape.back() > maximumWorkingSetSize)
        return std::nullopt;

    const auto findPosition = [&](double row) { return std::ranges::lower_bound(rows, row) - rows.begin(); };
    for (double &index : indices)
        index = static_cast<double>(findPosition(index));
    input->tensor.reader = makeMemoryReader(std::move(indices), input->tensor.shape);
    selectTableRows(weight->tensor, rows);
    if (call.isBackward())
        selectTableRows(rearranged.results.front().recorded, rows);
    if (const Argument *padding = call.findArgument("padding_idx")) {
        const double row = padding->number < 0 ? padding->number + rowCount : padding->number;
        rearranged.setArgument("padding_idx",
                               std::ranges::binary_search(rows, row) ? Argument::fromInteger(findPosition(row))
                                                                     : Argument());
    }
    return rearranged;
}

/// Reads a [batch, channels, ...] tensor as [1, channels, batch × ...].
class ChannelMajorReader final : public TensorReader
{
public:
    explicit ChannelMajorReader(const RecordedTensor &tensor)
        : m_source(tensor.reader)
        , m_batchSize(tensor.shape[0])
        , m_channelCount(tensor.shape[1])
        , m_planeSize(tensor.computeElementCount() / m_batchSize / m_channelCount)
        , m_shape(makeShape(Sizes{1, m_channelCount, m_batchSize * m_planeSize}))
    {
    }

    DType dtype() const override { return m_source->dtype(); }
    const Shape &shape() const override { return m_shape; }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
    {
        const std::int64_t elementSize = getTraits(dtype()).bytes;
        const std::int64_t channelSize = m_batchSize * m_planeSize;
        const std::int64_t firstChannel = first / channelSize;
        const std::int64_t channelCount = (first + count - 1) / channelSize + 1 - firstChannel;
        std::vector<std::byte> planes(channelCount * m_planeSize * elementSize);
        for (std::int64_t sample = 0; sample < m_batchSize; ++sample) {
            bool isLoaded = false;
            for (std::int64_t channel = 0; channel < channelCount; ++channel) {
                const std::int64_t planeStart = (firstChannel + channel) * channelSize + sample * m_planeSize;
                const std::int64_t start = std::max(planeStart, first);
                const std::int64_t end = std::min(planeStart + m_planeSize, first + count);
                if (start >= end)
                    continue;
                if (!std::exchange(isLoaded, true))
                    m_source->read((sample * m_channelCount + firstChannel) * m_planeSize, channelCount * m_planeSize,
                                   planes.data());
                std::memcpy(destination + (start - first) * elementSize,
                            &planes[(channel * m_planeSize + start - planeStart) * elementSize],
                            (end - start) * elementSize);
            }
        }
    }

private:
    std::shared_ptr<const TensorReader> m_source;
    std::int64_t m_batchSize;
    std::int64_t m_channelCount;
    std::int64_t m_planeSize;
    Shape m_shape;
};

std::optional<PreparedCall> rearrangeBatchNorm(const PreparedCall &call)
{
    const Operand *input = call.findOperand("input");
    if (input == nullptr || input->tensor.shape.size() < 3
        || input->tensor.computeElementCount() < smallestRearrangedSize)
        return std::nullopt;
    const Sizes &shape = input->tensor.shape;
    const auto rearrange = [&](RecordedTensor &tensor) {
        if (tensor.shape != shape)
            return;
        if (tensor.reader)
            tensor.reader = std::make_shared<ChannelMajorReader>(tensor);
        tensor.shape = {1, shape[1], tensor.computeElementCount() / shape[1]};
    };
    PreparedCall rearranged = call;
    std::ranges::for_each(rearranged.operands, rearrange, &Operand::tensor);
    std::ranges::for_each(rearranged.results, rearrange, &CheckedResult::recorded);
    std::ranges::for_each(rearranged.outputs, rearrange);
    std::ranges::for_each(rearranged.outputGradients, rearrange);
    return rearranged;
}

} // namespace

std::optional<PreparedCall> rearrangeCall(const PreparedCall &call, const TaskContext &task)
{
    if (call.definition->name == "embedding")
        return rearrangeEmbedding(call, task);
    return call.definition->name == "batch_norm" ? rearrangeBatchNorm(call) : std::nullopt;
}

} // namespace driftscope::reference
