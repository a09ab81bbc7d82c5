// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/collector/CollectorFixture.h"

#include "compare/metrics/RowDifference.h"

#include <QRegularExpression>

#include <utility>

namespace driftscope::test {
namespace {

/// Calls @p findSource with each index of @p shape, and takes the element of @p input at the index that it returns.
template<typename FindSource>
Item gatherElements(const Item &input, const Dimensions &shape, FindSource findSource)
{
    std::vector<double> elements;
    for (std::int64_t flat = 0; flat < makeShape(shape).elementCount; ++flat) {
        Dimensions index(shape.size());
        std::int64_t rest = flat;
        for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
            index[axis] = rest % shape[axis];
        const Dimensions source = findSource(index);
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < source.size(); ++axis)
            offset = offset * input.shape.value()[axis] + source[axis];
        elements.push_back(input.values.value()[static_cast<std::size_t>(offset)]);
    }
    return tensor(shape, std::move(elements), input.dtype);
}

QString listRows(const Comparison &comparison, std::string_view node, bool areEqual)
{
    QStringList labels;
    for (const AlignedValueId row : pairNamed(comparison, node).rows) {
        const RowDifference difference = computeDifference(*comparison.alignment, *comparison.measurements, row);
        if (difference.differenceKind != DifferenceKind::Unknown && (difference.error < 1e-6) == areEqual)
            labels.append(toQString(formatSlotLabel(comparison.target(), comparison.alignment->rows[row].target)));
    }
    return labels.join(u' ').replace(QStringLiteral("kwargs"), QStringLiteral("input"));
}

} // namespace

Item permuteAxes(const Item &input, const std::vector<std::size_t> &order)
{
    Dimensions shape;
    for (const std::size_t axis : order)
        shape.push_back(input.shape.value()[axis]);
    return gatherElements(input, shape, [&](const Dimensions &index) {
        Dimensions source(index.size());
        for (std::size_t axis = 0; axis < order.size(); ++axis)
            source[order[axis]] = index[axis];
        return source;
    });
}

Item reshapeItem(Item input, Dimensions shape)
{
    input.shape = std::move(shape);
    return input;
}

Item selectIndices(const Item &input, std::size_t axis, const std::vector<std::int64_t> &indices)
{
    Dimensions shape = input.shape.value();
    shape[axis] = std::ssize(indices);
    return gatherElements(input, shape, [&](Dimensions index) {
        index[axis] = indices[static_cast<std::size_t>(index[axis])];
        return index;
    });
}

void replaceInFile(const std::string &file, const char *pattern, const char *replacement)
{
    writeFile(file,
              toQString(readFile(file))
                  .replace(QRegularExpression(QString::fromUtf8(pattern)), QString::fromUtf8(replacement))
                  .toStdString());
}

QString listEqualRows(const Comparison &comparison, std::string_view node)
{
    return listRows(comparison, node, true);
}

QString listDifferentRows(const Comparison &comparison, std::string_view node)
{
    return listRows(comparison, node, false);
}

QString listRowsAbove(const Comparison &comparison, double tolerance)
{
    QStringList names;
    for (const AlignedValueId row : comparison.alignment->rows.ids()) {
        if (computeDifference(*comparison.alignment, *comparison.measurements, row).error > tolerance)
            names.append(toQString(formatRowName(comparison.target(), comparison.alignment->rows[row].target)));
    }
    return names.join(u' ');
}

} // namespace driftscope::test
