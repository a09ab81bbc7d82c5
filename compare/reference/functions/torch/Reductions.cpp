// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace driftscope::reference {
namespace {

struct Reduction
{
    Tensor input;
    Sizes axes;
    bool keepsAxes = false;

    Tensor apply(Tensor (*reduce)(const Tensor &, const Sizes &, bool), const Tensor &values) const
    {
        return reduce(values, axes, keepsAxes);
    }
    Tensor apply(Tensor (*reduce)(const Tensor &, const Sizes &, bool)) const { return apply(reduce, input); }
    Tensor computeNorm(double order) const { return vectorNorm(input, order, axes, keepsAxes); }
};

Reduction getReduction(Call &call)
{
    Reduction reduction{call.getCastInput(), call.getIntegers("dim"), call.getBoolean("keepdim")};
    if (reduction.axes.empty() || reduction.input.rank() == 0)
        reduction.axes = listAxes(0, reduction.input.rank());
    return reduction;
}

/// Integer sums and products are int64 unless the call names a dtype.
Tensor applyResultDType(Call &call, const Tensor &result)
{
    return call.has("dtype") ? relabelDType(result, call.getResultDType("dtype", result.dtype())) : result;
}

Tensor scanProducts(const Tensor &rows)
{
    return scanLinear(rows, padConstant(slice(rows, -1, 0, 1), -1, 0, rows.size(-1) - 1));
}

Tensor computeProduct(Call &call)
{
    const Reduction reduction = getReduction(call);
    const Tensor products = select(scanProducts(mergeAxesToLast(reduction.input, reduction.axes)), -1, -1);
    return applyResultDType(call, reshape(products, reduction.apply(sum, detach(reduction.input)).shape()));
}

Tensor scanAxis(Call &call, Tensor (*scanRows)(const Tensor &))
{
    const std::int64_t axis = call.getInteger("dim");
    return applyResultDType(call, moveAxis(scanRows(moveAxis(call.getCastInput(), axis, -1)), -1, axis));
}

Tensor scanLogSumExp(const Tensor &rows)
{
    Tensor shift = Tensor::allocate(rows.shape(), rows.dtype());
    const Tensor contiguous = rows.toContiguous();
    const std::span<const double> elements = contiguous.getElements();
    const std::span<double> maxima = shift.getMutableElements();
    const std::int64_t length = rows.size(-1);
    for (std::int64_t index = 0; index < std::ssize(elements); ++index) {
        const double previous = index % length == 0 ? std::numeric_limits<double>::lowest() : maxima[index - 1];
        maxima[index] = std::isfinite(elements[index]) ? std::max(previous, elements[index]) : previous;
    }
    const Tensor factors = exp(padConstant(shift, -1, 1, -1, -infinity) - shift);
    return log(scanLinear(factors, exp(rows - shift))) + shift;
}

/// The variance, or the standard deviation, and the mean.
Tensors computeMoments(Call &call, bool isDeviation)
{
    const Reduction reduction = getReduction(call);
    const Tensor average = mean(reduction.input, reduction.axes, true);
    const double count
        = static_cast<double>(reduction.input.elementCount()) / static_cast<double>(average.elementCount());
    const double divisor
        = std::max(count - call.getNumber("correction", call.getBoolean("unbiased", true) ? 1 : 0), 0.0);
    const Tensor centered = reduction.input - average;
    const Tensor spread = isDeviation
        ? vectorNorm(centered, 2, reduction.axes, reduction.keepsAxes) / std::sqrt(divisor)
        : reduction.apply(sum, square(centered)) / divisor;
    return {spread, reshape(average, spread.shape())};
}

/// Infinity is recorded as a float, and the Frobenius norm as "fro".
double getNormOrder(Call &call, std::string_view name)
{
    if (call.get(name).kind != ArgumentKind::Text)
        return call.getNumber(name, 2);
    call.getChoice(name, {"fro"});
    return 2;
}

Tensor computeMatrixNorm(Call &call, const Reduction &reduction)
{
    Call::require(reduction.axes.size() == 2, "dim");
    const double order = getNormOrder(call, "ord");
    if (call.get("ord").kind == ArgumentKind::Text || !call.has("ord"))
        return reduction.computeNorm(2);
    Call::require(std::abs(order) == 1 || std::isinf(order), "ord");
    const std::size_t summed = std::isinf(order) ? 1 : 0;
    const Tensor sums = call.markLastStepInput(sum(abs(reduction.input), {reduction.axes[summed]}, true));
    return reduction.apply(order > 0 ? amax : amin, sums);
}

Tensor computeDifferences(Call &call)
{
    const std::int64_t axis = call.getInteger("dim", -1), order = call.getInteger("n", 1);
    Tensors parts = call.getTensors("prepend");
    parts.push_back(call.getInput());
    parts.append_range(call.getTensors("append"));
    Tensor result = order > 0 ? concatenate(parts, axis) : call.getInput();
    Call::require(order <= 64, "n");
    for (std::int64_t remaining = order; remaining > 0 && result.size(axis) > 0; --remaining) {
        const auto takeRange = [&](std::int64_t start) {
            const Tensor range = slice(result, axis, start, result.size(axis) - 1);
            return remaining == 1 ? call.markLastStepInput(range) : range;
        };
        result = takeRange(1) - takeRange(0);
    }
    return result;
}

Tensor computeDistances(const Tensor &left, const Tensor &right, double order)
{
    return vectorNorm(unsqueeze(left, -2) - unsqueeze(right, -3), order, {-1});
}

/// The area of each trapezoid along `dim`, which becomes the last axis.
Tensor computeTrapezoids(Call &call)
{
    const std::int64_t axis = call.getInteger("dim", -1);
    const Tensor heights = moveAxis(call.getTensor("y"), axis, -1);
    Tensor widths = call.getTensor("dx", 1);
    if (const Tensor positions = call.getTensor("x", {}); positions.isDefined()) {
        const Tensor rows = positions.rank() == 1 ? positions : moveAxis(positions, axis, -1);
        widths = padConstant(rows, -1, -1, 0) - padConstant(rows, -1, 0, -1);
    }
    return (padConstant(heights, -1, -1, 0) + padConstant(heights, -1, 0, -1)) * widths / 2;
}

Tensor computeCovariance(const Tensor &input, double correction)
{
    const Tensor rows = input.rank() == 2 ? input : reshape(input, {1, -1}), centered = rows - mean(rows, {1}, true);
    const Tensor covariance
        = matmul(centered, transpose(centered)) / std::max(static_cast<double>(rows.size(1)) - correction, 0.0);
    return rows.size(0) == 1 ? reshape(covariance, {}) : covariance;
}

void addNorms(FunctionTable &table)
{
    table.add("norm", [](Call &call) { return getReduction(call).computeNorm(getNormOrder(call, "p")); });
    table.add("linalg_vector_norm",
              [](Call &call) { return getReduction(call).computeNorm(getNormOrder(call, "ord")); });
    table.add("frobenius_norm", [](Call &call) {
        const Reduction reduction = getReduction(call);
        return reduction.axes.size() == 1 ? reduction.computeNorm(2)
                                          : sqrt(call.markLastStepInput(reduction.apply(sum, square(reduction.input))));
    });
    table.add("linalg_norm", [](Call &call) {
        const Reduction reduction = getReduction(call);
        return reduction.axes.size() == 1 || !call.has("ord") ? reduction.computeNorm(getNormOrder(call, "ord"))
                                                              : computeMatrixNorm(call, reduction);
    });
    table.add("linalg_matrix_norm", [](Call &call) {
        Reduction reduction = getReduction(call);
        reduction.axes = call.has("dim") ? reduction.axes : Sizes{-2, -1};
        return computeMatrixNorm(call, reduction);
    });
    table.setIndependence(Independence::None);
    table.add("dist", [](Call &call) {
        return vectorNorm(flatten(call.getInput() - call.getTensor("other")), call.getNumber("p", 2), {0});
    });
    table.add("pairwise_distance", [](Call &call) {
        const Tensor difference = call.getTensor("x1") - call.getTensor("x2") + call.getNumber("eps", 1e-6);
        return vectorNorm(call.markLastStepInput(difference), call.getNumber("p", 2), {-1}, call.getBoolean("keepdim"));
    });
    table.add("cdist", [](Call &call) {
        call.ignore({"compute_mode"});
        const Tensor left = call.getTensor("x1"), right = call.getTensor("x2");
        if (call.getNumber("p", 2) != 2)
            return rejectGradient(computeDistances(left, right, call.getNumber("p")));
        // Kernels may expand the square, whose terms then cancel.
        const Tensor squares = sum(square(left), {-1}, true) + transpose(sum(square(right), {-1}, true));
        const Tensor distanceSquares = squares - 2 * matmul(left, transpose(right));
        return rejectGradient(sqrt(clamp(distanceSquares, 1e-15 * squares, {})));
    });
    table.add("norm_except_dim", [](Call &call) {
        const Tensor input = call.getTensor("v");
        const std::int64_t axis = call.getInteger("dim", 0);
        Sizes axes = listAxes(0, input.rank());
        std::erase(axes, axis == -1 ? -1 : normalizeAxis(axis, input.rank()));
        const Tensor norms = vectorNorm(input, call.getNumber("pow", 2), axes, axis != -1);
        return call.markLastStepInput(norms);
    });
    table.add("pdist", [](Call &call) {
        const Tensor points = call.getInput(), rows = makeRange(points.size(0));
        const Tensor distances = computeDistances(points, points, call.getNumber("p", 2));
        return selectIndices(flatten(distances), 0, findNonzero(unsqueeze(rows, 1) < rows));
    });
}

} // namespace

void addReductionFunctions(FunctionTable &table)
{
    table.add("diff", computeDifferences);
    table.add("trapz", [](Call &call) { return rejectGradient(sum(computeTrapezoids(call), {-1})); });
    table.add("cumulative_trapezoid", [](Call &call) {
        return rejectGradient(moveAxis(scanLinear({}, computeTrapezoids(call)), -1, call.getInteger("dim", -1)));
    });
    table.add("cov", [](Call &call) {
        return call.markLastStepInput(computeCovariance(call.getInput(), call.getNumber("correction", 1)));
    });
    table.addUnary("corrcoef", [](const Tensor &x) {
        const Tensor covariance = computeCovariance(x, 1), deviations = sqrt(diagonal(covariance, 0, 0, 1));
        return rejectGradient(covariance / deviations / unsqueeze(deviations, 1));
    });
    table.add("sum_to_size", [](Call &call) { return sumToShape(call.getInput(), call.getIntegers("size")); });
    table.addUnary("trace", [](const Tensor &x) { return sumAll(diagonal(x, 0, 0, 1)); });
    table.setIndependence(Independence::BeforeDim);
    table.add("sum", [](Call &call) { return applyResultDType(call, getReduction(call).apply(sum)); });
    table.add("mean", [](Call &call) { return getReduction(call).apply(mean); });
    table.add("nansum", [](Call &call) {
        const Reduction reduction = getReduction(call);
        return reduction.apply(sum, fillMasked(reduction.input, isNan(reduction.input), 0));
    });
    table.add("nanmean", [](Call &call) {
        const Reduction reduction = getReduction(call);
        const Tensor isMissing = isNan(reduction.input);
        return call.markLastStepInput(reduction.apply(sum, fillMasked(reduction.input, isMissing, 0)))
            / reduction.apply(sum, !isMissing);
    });
    table.add("prod", computeProduct);
    table.add("amax", [](Call &call) { return getReduction(call).apply(amax); });
    table.add("amin", [](Call &call) { return getReduction(call).apply(amin); });
    table.add("aminmax",
              [](Call &call) { return Tensors{getReduction(call).apply(amin), getReduction(call).apply(amax)}; });
    table.add("logsumexp", [](Call &call) { return getReduction(call).apply(logSumExp); });
    table.add("any", [](Call &call) { return !!getReduction(call).apply(sum, !!call.getInput()); });
    table.add("all", [](Call &call) { return !getReduction(call).apply(sum, !call.getInput()); });
    table.add("count_nonzero", [](Call &call) { return getReduction(call).apply(sum, !!call.getInput()); });
    table.add("var", [](Call &call) { return computeMoments(call, false)[0]; });
    table.add("std", [](Call &call) { return computeMoments(call, true)[0]; });
    table.add("var_mean", [](Call &call) { return computeMoments(call, false); });
    table.add("std_mean", [](Call &call) { return computeMoments(call, true); });
    table.add("cumsum",
              [](Call &call) { return scanAxis(call, [](const Tensor &rows) { return scanLinear({}, rows); }); });
    table.add("cumprod", [](Call &call) { return scanAxis(call, scanProducts); });
    table.add("logcumsumexp", [](Call &call) { return scanAxis(call, scanLogSumExp); });
    addNorms(table);
}

} // namespace driftscope::reference
