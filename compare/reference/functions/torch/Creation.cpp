// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace driftscope::reference {
namespace {

Tensor fillShape(Call &call, const Sizes &shape, const Tensor &value, DType fallback)
{
    return expand(castTo(value, call.getResultDType("dtype", fallback)), shape);
}

Tensor fillSize(Call &call, const Tensor &value)
{
    return fillShape(call, call.getIntegers("size"), value, promoteDTypes({value}));
}

Tensor fillLikeInput(Call &call, const Tensor &value)
{
    return fillShape(call, call.getInput().shape(), value, call.getInput().dtype());
}

Tensor makeArange(Call &call)
{
    const Tensor zero = Tensor::fromNumber(0, DType::Int64), one = Tensor::fromNumber(1, DType::Int64);
    const Tensor start = call.getTensor("start", zero), end = call.getTensor("end"), step = call.getTensor("step", one);
    const DType dtype = call.getResultDType("dtype", promoteDTypes({start, end, step}));
    const Tensor indices = makeRange(saturateInteger(std::ceil(getNumber((end - start) / step))));
    Call::require(isInexact(dtype) || !isInexact(promoteDTypes({start, step})), "dtype");
    return relabelDType(start + indices * step, dtype);
}

Tensor makeLinspace(Call &call)
{
    const std::int64_t count = call.getInteger("steps");
    const DType dtype = call.getResultDType("dtype", DType::Float32);
    Call::require(isInexact(dtype), "dtype");
    const Tensor fraction = makeRange(count) / static_cast<double>(std::max<std::int64_t>(count - 1, 1));
    return relabelDType(call.getTensor("start") * (1 - fraction) + call.getTensor("end") * fraction, dtype);
}

/// The window @p constant - @p first * cos(x) + @p second * cos(2x), for x from 0 to 2 pi.
Tensor makeCosineWindow(Call &call, double constant, double first, double second)
{
    const std::int64_t length = call.getInteger("window_length");
    const auto period = static_cast<double>(call.getBoolean("periodic", true) ? length : length - 1);
    const Tensor angles = makeRange(length) * (2 * std::numbers::pi / period);
    return relabelDType(length == 1 ? makeFull({1}, 1) : constant - first * cos(angles) + second * cos(2 * angles),
                        call.getResultDType("dtype", DType::Float32));
}

Tensor listTriangleIndices(Call &call, bool isLower)
{
    call.ignore({"dtype"});
    const std::int64_t offset = call.getInteger("offset", 0);
    const Tensor isInside
        = !makeBandMask(call.getInteger("row"), call.getInteger("col"), isLower ? maximumElementCount : -offset,
                        isLower ? offset : maximumElementCount);
    return stack(unravelIndices(findNonzero(isInside), isInside.shape()), 0);
}

} // namespace

void addCreationFunctions(FunctionTable &table)
{
    table.add("zeros", [](Call &call) { return fillSize(call, 0); });
    table.add("ones", [](Call &call) { return fillSize(call, 1); });
    table.add("full", [](Call &call) { return fillSize(call, call.getTensor("fill_value")); });
    table.add("scalar_tensor", [](Call &call) { return fillShape(call, {}, call.getTensor("s"), DType::Float32); });
    table.add("zeros_like", [](Call &call) { return fillLikeInput(call, 0); });
    table.add("zero", [](Call &call) { return fillLikeInput(call, 0); });
    table.add("ones_like", [](Call &call) { return fillLikeInput(call, 1); });
    table.add("full_like", [](Call &call) { return fillLikeInput(call, call.getTensor("fill_value")); });
    table.add("fill", [](Call &call) { return fillLikeInput(call, call.getTensor("value")); });
    table.add("arange", makeArange);
    table.add("linspace", makeLinspace);
    table.add("logspace", [](Call &call) { return pow(call.getNumber("base", 10), makeLinspace(call)); });
    table.add("hann_window", [](Call &call) { return makeCosineWindow(call, 0.5, 0.5, 0); });
    table.add("hamming_window", [](Call &call) { return makeCosineWindow(call, 0.54, 0.46, 0); });
    table.add("blackman_window", [](Call &call) { return makeCosineWindow(call, 0.42, 0.5, 0.08); });
    table.add("tril_indices", [](Call &call) { return listTriangleIndices(call, true); });
    table.add("triu_indices", [](Call &call) { return listTriangleIndices(call, false); });
    table.add("eye", [](Call &call) {
        const std::int64_t rowCount = call.getInteger("n");
        const Tensor isDiagonal = isEqual(unsqueeze(makeRange(rowCount), 1), makeRange(call.getInteger("m", rowCount)));
        return relabelDType(isDiagonal, call.getResultDType("dtype", DType::Float32));
    });
}

} // namespace driftscope::reference
