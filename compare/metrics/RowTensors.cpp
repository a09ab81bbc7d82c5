// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/RowTensors.h"

#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/MatrixProduct.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <filesystem>

namespace driftscope {
namespace {

struct OpenSide
{
    std::unique_ptr<TensorReader> tensor;
    double fillLimit = FillLimits().target;
    std::string product; ///< As the note shows a calibration: "left.npy × T × right.npy".
};

OpenSide openSide(const Dump &dump, ValueId value, const TensorSource &tensors, const MatrixTransforms &calibrations,
                  const char *symbol)
{
    if (!hasElements(dump, value))
        return {};
    OpenSide side{openValue(dump, value, tensors)};
    const auto found = calibrations.find(getMatrixTransformKey(dump.strings[dump.values[value].file]));
    if (found == calibrations.end()) {
        side.fillLimit = getFillLimit(dump.values[value]);
        return side;
    }
    side.product = symbol;
    if (const std::filesystem::path left = found->second.left; !left.empty()) {
        side.tensor
            = multiplyMatrices(tensors.open(left.parent_path(), left.filename().string()), std::move(side.tensor));
        side.product = left.filename().string() + " × " + side.product;
    }
    if (const std::filesystem::path right = found->second.right; !right.empty()) {
        side.tensor
            = multiplyMatrices(std::move(side.tensor), tensors.open(right.parent_path(), right.filename().string()));
        side.product += " × " + right.filename().string();
    }
    return side;
}

std::int64_t getFirstAxis(const TensorReader &tensor)
{
    return tensor.shape().dimensions.empty() ? -1 : tensor.shape().dimensions.front();
}

} // namespace

bool RowTensors::areComparable() const
{
    return target->shape().elementCount == bench->shape().elementCount
        && (isReshaped || haveSameExtents(target->shape(), bench->shape()));
}

TranslatableMessage RowTensors::describeShapes() const
{
    return TranslatableMessage::tr("The shapes differ: %1 against %2.")
        .arg(target->shape().text)
        .arg(bench->shape().text);
}

bool RowTensors::hasRowsBeyond(std::int64_t rows) const
{
    const auto [fewest, most] = std::minmax({getFirstAxis(*target), getFirstAxis(*bench)});
    return fewest >= std::max<std::int64_t>(rows, 1) && most > rows && (fewest == most || !isReshaped);
}

void RowTensors::keepRows(std::int64_t rows)
{
    for (std::unique_ptr<TensorReader> *side : {&target, &bench}) {
        std::vector<std::int64_t> dimensions = (*side)->shape().dimensions;
        dimensions.front() = rows;
        const DType dtype = (*side)->dtype();
        *side = reshapeTensor(std::move(*side), dtype, makeShape(dimensions));
    }
}

RowTensors openRow(const Alignment &alignment, AlignedValueId row, const TensorSource &tensors,
                   const PostProcessing &postProcessing)
{
    const AlignedValue &values = alignment.rows[row];
    OpenSide target = openSide(*alignment.target, values.target, tensors, postProcessing.target, "T");
    OpenSide bench = openSide(*alignment.bench, values.bench, tensors, postProcessing.bench, "B");
    RowTensors opened{
        std::move(target.tensor), std::move(bench.tensor), {target.fillLimit, bench.fillLimit}, values.isReshaped};
    if (!target.product.empty() || !bench.product.empty()) {
        opened.note = TranslatableMessage::tr("Transformed: with target T and bench B, %1 is compared with %2.")
                          .arg(target.product.empty() ? "T" : target.product)
                          .arg(bench.product.empty() ? "B" : bench.product);
    }
    return opened;
}

RowTensors openMeasuredRow(const Alignment &alignment, const Measurements &measurements, AlignedValueId row,
                           const TensorSource &tensors)
{
    RowTensors opened = openRow(alignment, row, tensors, measurements.postProcessing);
    const TensorMetrics *metrics = measurements.measured(row);
    if (!metrics || !opened.target || !opened.bench)
        return opened;
    opened.note = metrics->note;
    const std::int64_t count = opened.target->shape().elementCount;
    if (getFirstAxis(*opened.target) > 0 && count > 0) {
        const std::int64_t rows = metrics->elementCount / (count / getFirstAxis(*opened.target));
        if (opened.hasRowsBeyond(rows) && (metrics->elementCount < count || !opened.areComparable()))
            opened.keepRows(rows);
    }
    return opened;
}

} // namespace driftscope
