// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/ReferenceFunction.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace driftscope::reference {
namespace {

struct Resampling
{
    std::string_view mode;
    bool alignsCorners = false;
    bool isAntialiased = false;
};

/// Kernels compute coordinates in float32 or wider, so their rounding error is negligible for a narrower dtype.
Tensor adaptCoordinateError(const Tensor &weights, DType dtype)
{
    const Tensor contiguous = weights.toContiguous();
    return dtype >= DType::Float32 ? relabelDType(weights, dtype)
                                   : Tensor::fromElements(weights.shape(), contiguous.getElements(), dtype);
}

Tensor computeTapWeights(const Tensor &offset, bool isCubic, double cubicSlope)
{
    const Tensor x = abs(offset);
    if (!isCubic)
        return where(x <= 1, 1 - x, 0);
    const Tensor inner = ((cubicSlope + 2) * x - (cubicSlope + 3)) * square(x) + 1;
    return where(x < 1, inner, where(x < 2, (((x - 5) * x + 8) * x - 4) * cubicSlope, 0));
}

/// Resamples the last axis. @p scale is the distance in the input between two output elements.
Tensor resampleRows(const Tensor &rows, std::int64_t count, double scale, const Resampling &resampling)
{
    const auto lastIndex = static_cast<double>(rows.size(-1) - 1);
    const Tensor outputs = makeRange(count);
    if (resampling.mode.starts_with("nearest")) {
        const Tensor centers = resampling.mode == "nearest" ? outputs : outputs + 0.5;
        const Tensor sources = castTo(centers * roundToDType(scale, DType::Float32), DType::Float32);
        return selectIndices(rows, -1, clamp(floor(sources), {}, lastIndex));
    }
    if (resampling.alignsCorners)
        scale = count > 1 ? lastIndex / static_cast<double>(count - 1) : 0;
    const bool isCubic = resampling.mode == "bicubic";
    const bool usesCorners = resampling.alignsCorners && !resampling.isAntialiased;
    const Tensor centers = unsqueeze(usesCorners ? outputs * scale : (outputs + 0.5) * scale - 0.5, 1);
    const double stretch = resampling.isAntialiased ? std::max(scale, 1.0) : 1;
    const double radius = std::ceil((isCubic ? 2 : 1) * stretch);
    const Tensor taps
        = relabelDType(floor(centers) + (1 - radius) + makeRange(saturateInteger(2 * radius)), DType::Int64);
    Tensor weights = computeTapWeights((taps - centers) / stretch, isCubic, resampling.isAntialiased ? -0.5 : -0.75);
    if (resampling.isAntialiased) {
        weights = where((taps >= 0) & (taps <= lastIndex), weights, 0);
        weights = weights / sum(weights, {1}, true);
    }
    return sum(selectIndices(rows, -1, clamp(taps, 0, lastIndex)) * adaptCoordinateError(weights, rows.dtype()), {-1});
}

Tensor resampleImages(Call &call, const Resampling &resampling)
{
    Tensor values = call.getInput();
    const int rank = values.rank() - 2;
    requireShape(rank >= 1 && rank <= 3, values.shape());
    Call::require(isInexact(values.dtype()) || resampling.mode.starts_with("nearest"), "input");
    Sizes size = call.getIntegers("size", rank, 0);
    std::vector<double> factors = call.getNumbers("scale_factor");
    if (factors.size() == 1)
        factors.assign(rank, double(factors[0]));
    Call::require(factors.empty() || std::ssize(factors) == rank, "scale_factor");
    for (int axis = 0; axis < std::ssize(factors); ++axis)
        size[axis] = saturateInteger(std::floor(static_cast<double>(values.size(2 + axis)) * factors[axis]));
    const bool usesFactors = !call.getBoolean("recompute_scale_factor") && !factors.empty();
    if (resampling.mode == "area") {
        Argument outputSize = Argument::fromItems({});
        for (const std::int64_t count : size)
            outputSize.items.push_back(Argument::fromInteger(count));
        const Arguments arguments{{"input", Argument::fromTensor(values)}, {"output_size", outputSize}};
        const Tensors recordedOutputs;
        Call pooling(arguments, recordedOutputs);
        const Tensor pooled
            = findReferenceFunction("adaptive_avg_pool" + std::to_string(rank) + 'd')->compute(pooling)[0];
        return rank == 1 ? call.markLastStepInput(pooled) : pooled;
    }
    for (int axis = 0; axis < rank; ++axis) {
        const auto ratio = static_cast<double>(values.size(2 + axis)) / static_cast<double>(size[axis]);
        const double scale = usesFactors ? 1 / factors[axis] : ratio;
        // Kernels differ in whether they apply a factor that leaves the size unchanged or doubles it inexactly.
        Call::require(scale == ratio || (ratio != 1 && (ratio != 0.5 || resampling.mode != "nearest")), "scale_factor");
        values = moveAxis(resampleRows(moveAxis(values, 2 + axis, -1), size[axis], scale, resampling), -1, 2 + axis);
    }
    return values;
}

/// Maps normalized coordinates to indices of an axis of @p length elements.
Tensor findSourceCoordinates(const Tensor &normalized, double length, bool alignsCorners, std::string_view paddingMode)
{
    Tensor coordinates = alignsCorners ? (normalized + 1) / 2 * (length - 1) : ((normalized + 1) * length - 1) / 2;
    if (paddingMode == "reflection" && (length > 1 || !alignsCorners)) {
        const double start = alignsCorners ? 0 : -0.5, period = 2 * (alignsCorners ? length - 1 : length);
        coordinates = start + abs(coordinates - start - period * round((coordinates - start) / period));
    }
    return paddingMode == "zeros" ? coordinates : clamp(coordinates, 0, length - 1);
}

Tensor sampleGrid(Call &call)
{
    const Tensor input = call.getInput(), grid = call.getTensor("grid");
    const int rank = input.rank() - 2;
    requireShapes((rank == 2 || rank == 3) && grid.rank() == input.rank() && grid.size(-1) == rank, input.shape(),
                  grid.shape());
    const bool isNearest = call.getChoice("mode", {"bilinear", "nearest"}) == "nearest";
    const std::string_view paddingMode = call.getChoice("padding_mode", {"zeros", "border", "reflection"});
    const Tensor points = unsqueeze(flatten(grid, 1, -2), 1);
    Tensors samples;
    for (int corner = 0; corner < (isNearest ? 1 : 1 << rank); ++corner) {
        Tensor offsets = 0, weights = 1, isInside = 1;
        for (int axis = 0; axis < rank; ++axis) {
            const auto length = static_cast<double>(input.size(2 + axis));
            const Tensor source = findSourceCoordinates(select(points, -1, rank - 1 - axis), length,
                                                        call.getBoolean("align_corners"), paddingMode);
            const bool isAbove = ((corner >> axis) & 1) != 0;
            const Tensor lower
                = detach(isNearest ? round(castTo(source, std::max(input.dtype(), DType::Float32))) : floor(source));
            const Tensor index = isAbove ? lower + 1 : lower;
            isInside = isInside & (index >= 0) & (index < length);
            offsets = offsets * length + index;
            if (!isNearest)
                weights = weights * (isAbove ? source - lower : 1 - (source - lower));
        }
        const Tensor indices = expand(where(isInside, offsets, 0), {input.size(0), input.size(1), points.size(2)});
        samples.push_back(fillMasked(gather(flatten(input, 2), 2, indices), !isInside, 0) * weights);
    }
    return unflatten(sum(stack(samples, 0), {0}), 2, getSizes(grid, 1, rank + 1));
}

Tensor makeAffineGrid(Call &call)
{
    const Sizes size = call.getIntegers("size");
    Call::require(size.size() == 4 || size.size() == 5, "size");
    const Sizes spatialShape(size.begin() + 2, size.end());
    const int rank = static_cast<int>(spatialShape.size());
    Tensors coordinates;
    for (int axis = rank - 1; axis >= 0; --axis) {
        const auto length = static_cast<double>(spatialShape[axis]);
        const double divisor = call.getBoolean("align_corners") ? std::max(length - 1, 1.0) : length;
        const Tensor line = (2 * makeRange(spatialShape[axis]) + (1 - length)) / divisor;
        coordinates.push_back(flatten(expand(alignToAxis(line, axis, rank), spatialShape)));
    }
    coordinates.push_back(makeFull(coordinates[0].shape(), 1));
    const Tensor theta = call.getTensor("theta");
    return unflatten(matmul(relabelDType(stack(coordinates, 1), theta.dtype()), transpose(theta)), 1, spatialShape);
}

} // namespace

void addInterpolationFunctions(FunctionTable &table)
{
    table.add("grid_sample", sampleGrid);
    table.add("affine_grid", makeAffineGrid);
    table.setIndependence(Independence::Batch);
    table.add("interpolate", [](Call &call) {
        const std::string_view mode = call.getChoice(
            "mode", {"nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "area"});
        return resampleImages(call, {mode, call.getBoolean("align_corners"), call.getBoolean("antialias")});
    });
    table.add("upsample_nearest", [](Call &call) { return resampleImages(call, {"nearest"}); });
    table.add("upsample_bilinear", [](Call &call) { return resampleImages(call, {"bilinear", true}); });
}

} // namespace driftscope::reference
