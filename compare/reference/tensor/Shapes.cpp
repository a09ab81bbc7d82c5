// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Operations.h"
#include "model/Shape.h"

#include <algorithm>

namespace driftscope::reference {

void requireShape(bool condition, const Sizes &shape)
{
    if (!condition)
        throw Error({}, TranslatableMessage::tr("The shape %1 is invalid for this call.").arg(makeShape(shape).text));
}

void requireShapes(bool condition, const Sizes &first, const Sizes &second)
{
    if (!condition) {
        throw Error({},
                    TranslatableMessage::tr("The shapes %1 and %2 are incompatible.")
                        .arg(makeShape(first).text)
                        .arg(makeShape(second).text));
    }
}

int normalizeAxis(std::int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank)
        throw Error({}, TranslatableMessage::tr("Axis %1 is out of range for rank %2.").arg(axis).arg(rank));
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<bool> selectAxes(const Sizes &axes, int rank)
{
    std::vector<bool> isSelected(rank);
    for (const std::int64_t axis : axes) {
        const int index = normalizeAxis(axis, rank);
        if (isSelected[index])
            throw Error({}, TranslatableMessage::tr("Axis %1 is repeated.").arg(axis));
        isSelected[index] = true;
    }
    return isSelected;
}

Sizes listAxes(std::int64_t begin, std::int64_t end)
{
    Sizes axes;
    for (std::int64_t axis = begin; axis < end; ++axis)
        axes.push_back(axis);
    return axes;
}

Sizes getSizes(const Tensor &input, std::int64_t begin, std::int64_t end)
{
    requireShape(0 <= begin && begin <= end && end <= input.rank(), input.shape());
    return {input.shape().begin() + begin, input.shape().begin() + end};
}

Sizes joinSizes(Sizes first, const Sizes &second)
{
    first.append_range(second);
    return first;
}

Sizes broadcastShapes(const Sizes &first, const Sizes &second)
{
    const bool isFirstLonger = first.size() >= second.size();
    Sizes shape = isFirstLonger ? first : second;
    const Sizes &shorter = isFirstLonger ? second : first;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        std::int64_t &size = shape[shape.size() - shorter.size() + axis];
        if (size == 1)
            size = shorter[axis];
        else
            requireShapes(shorter[axis] == 1 || shorter[axis] == size, first, second);
    }
    return shape;
}

} // namespace driftscope::reference
