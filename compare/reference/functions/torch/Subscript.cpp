// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/torch/Subscript.h"

#include "compare/reference/functions/Layers.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

bool isMask(const Tensor &indices)
{
    return indices.dtype() == DType::Bool || indices.dtype() == DType::UInt8;
}

/// The tensor of an advanced index; undefined for a basic one.
Tensor getIndexTensor(const Argument &item)
{
    if (item.kind == ArgumentKind::List) {
        Tensors elements;
        for (const Argument &element : item.items)
            elements.push_back(element.kind == ArgumentKind::List ? getIndexTensor(element)
                                                                  : convertToTensor(element, "indices"));
        return stack(elements, 0);
    }
    if (item.kind != ArgumentKind::Tensor)
        return {};
    return item.tensor.rank() > 0 || isMask(item.tensor) ? item.tensor : Tensor();
}

int countIndexedAxes(const Argument &item)
{
    if (item.kind == ArgumentKind::None || item.kind == ArgumentKind::Ellipsis)
        return 0;
    const Tensor indices = getIndexTensor(item);
    return indices.isDefined() && isMask(indices) ? indices.rank() : 1;
}

Tensor applySlice(const Tensor &input, std::int64_t axis, const Argument &item)
{
    Call::require(item.items.size() == 3, "indices");
    const auto getBound = [&item](std::size_t index, std::int64_t fallback) {
        const Argument &bound = item.items[index];
        return bound.kind == ArgumentKind::None ? fallback
                                                : saturateInteger(getNumber(convertToTensor(bound, "indices")));
    };
    return sliceRange(input, axis, getBound(0, 0), getBound(1, input.size(axis)), getBound(2, 1));
}

Tensor applyAdvancedIndices(const Tensor &input, const Sizes &axes, const Tensors &indices)
{
    Tensor offsets = 0;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const std::int64_t size = input.size(axes[index]);
        const Tensor wrapped = wrapIndices(indices[index], size);
        Call::require(!isAnyNonzero((wrapped < 0) | (wrapped >= static_cast<double>(size))), "indices");
        offsets = offsets * static_cast<double>(size) + wrapped;
    }
    const bool areAdjacent = axes.back() - axes[0] + 1 == std::ssize(axes);
    const std::int64_t position = areAdjacent ? axes[0] : 0;
    return selectIndices(moveAxis(mergeAxesToLast(input, axes), -1, position), position, offsets);
}

} // namespace

Tensor sliceRange(const Tensor &input, std::int64_t axis, std::int64_t start, std::int64_t stop, std::int64_t step)
{
    Call::require(step > 0, "step");
    const std::int64_t size = input.size(axis);
    const auto normalize
        = [size](std::int64_t bound) { return std::clamp<std::int64_t>(bound < 0 ? bound + size : bound, 0, size); };
    return slice(input, axis, normalize(start),
                 (std::max<std::int64_t>(normalize(stop) - normalize(start), 0) + step - 1) / step, step);
}

Tensor wrapIndices(const Tensor &indices, std::int64_t size)
{
    return where(indices < 0, indices + static_cast<double>(size), indices);
}

Tensor applySubscript(const Tensor &input, const Argument &subscript)
{
    const std::vector<Argument> items = subscript.kind == ArgumentKind::List ? subscript.items : std::vector{subscript};
    int skippedAxisCount = input.rank();
    for (const Argument &item : items)
        skippedAxisCount -= countIndexedAxes(item);
    Call::require(skippedAxisCount >= 0, "indices");
    Tensor result = input;
    Sizes advancedAxes;
    Tensors advancedIndices;
    int axis = 0;
    for (const Argument &item : items) {
        const Tensor indices = getIndexTensor(item);
        if (item.kind == ArgumentKind::None) {
            result = unsqueeze(result, axis++);
        } else if (item.kind == ArgumentKind::Ellipsis) {
            axis += skippedAxisCount;
        } else if (item.kind == ArgumentKind::Slice) {
            result = applySlice(result, axis++, item);
        } else if (!indices.isDefined()) {
            Call::require(item.kind != ArgumentKind::Boolean, "indices");
            result = select(result, axis, saturateInteger(getNumber(convertToTensor(item, "indices"))));
        } else if (isMask(indices)) {
            requireShapes(indices.rank() > 0 && getSizes(result, axis, axis + indices.rank()) == indices.shape(),
                          input.shape(), indices.shape());
            advancedIndices.append_range(unravelIndices(findNonzero(indices), indices.shape()));
            advancedAxes.append_range(listAxes(axis, axis + indices.rank()));
            axis += indices.rank();
        } else {
            advancedIndices.push_back(indices);
            advancedAxes.push_back(axis++);
        }
    }
    return advancedAxes.empty() ? result : applyAdvancedIndices(result, advancedAxes, advancedIndices);
}

} // namespace driftscope::reference
