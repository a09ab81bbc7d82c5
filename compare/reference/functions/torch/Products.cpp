// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"
#include "compare/reference/functions/torch/Einsum.h"

#include <algorithm>
#include <numeric>

namespace driftscope::reference {
namespace {

Tensor computeLinearLayer(Call &call, bool isWeightTransposed)
{
    const Tensor input = call.getInput(), weight = call.getTensor("weight");
    const Tensor bias = call.markLastStepInput(call.getTensor("bias", {}));
    const Tensor matrix = isWeightTransposed || weight.rank() == 1 ? weight : transpose(weight);
    if (input.rank() == 2)
        return applyAffine(matmul(call.markLastStepInput(input), call.markLastStepInput(matrix)), {}, bias);
    return call.markLastStepInput(applyAffine(matmul(input, matrix), {}, bias));
}

Tensor computeMatrixProduct(Call &call)
{
    const Tensor left = call.getInput(), right = call.getTensor("other");
    const Tensor product = matmul(left, right);
    return left.rank() > 2 || right.rank() > left.rank() ? call.markLastStepInput(product) : product;
}

/// The product of two arguments of the given ranks. Integer products accumulate in the recorded dtype.
Tensor multiplyArguments(Call &call, std::string_view left, int leftRank, std::string_view right, int rightRank)
{
    const Tensor first = call.getTensor(left), second = call.getTensor(right);
    requireShapes(first.rank() == leftRank && second.rank() == rightRank, first.shape(), second.shape());
    const Tensor product = matmul(first, second);
    return isInexact(product.dtype()) ? product : relabelDType(product, call.getResultDType("dtype", product.dtype()));
}

Tensor addScaledInput(Call &call, const Tensor &product)
{
    const double alpha = call.getNumber("alpha", 1), beta = call.getNumber("beta", 1);
    const Tensor input = expand(call.getInput(), product.shape());
    Tensor scaled = alpha == 1 ? product : call.getTensor("alpha") * product;
    if (beta == 0) // The input is then often uninitialized.
        return scaled;
    return scaled + (beta == 1 ? input : call.getTensor("beta") * input);
}

Tensor contractAxes(const Tensor &left, const Sizes &leftAxes, const Tensor &right, const Sizes &rightAxes)
{
    requireShapes(leftAxes.size() == rightAxes.size(), leftAxes, rightAxes);
    const auto mergeInOrder = [](const Tensor &input, const Sizes &axes) {
        const std::vector<bool> isContracted = selectAxes(axes, input.rank());
        Sizes order = listAxes(0, input.rank());
        std::erase_if(order, [&isContracted](std::int64_t axis) { return isContracted[axis]; });
        return mergeAxesToLast(permute(input, joinSizes(order, axes)), listAxes(-std::ssize(axes), 0));
    };
    const Tensor first = mergeInOrder(left, leftAxes), second = mergeInOrder(right, rightAxes);
    const Tensor product = matmul(first, transpose(reshape(second, {-1, second.size(-1)})));
    return reshape(product, joinSizes(getSizes(first, 0, first.rank() - 1), getSizes(second, 0, second.rank() - 1)));
}

Tensor computeTensorDot(Call &call)
{
    const Sizes axes = call.has("dims") ? call.getIntegers("dims") : Sizes{2};
    const std::int64_t count = axes.size() == 1 ? axes[0] : std::ssize(axes) / 2;
    Call::require(count >= 0 && count <= maximumRank, "dims");
    const Sizes leftAxes = axes.size() == 1 ? listAxes(-count, 0) : Sizes(axes.begin(), axes.begin() + count);
    const Sizes rightAxes = axes.size() == 1 ? listAxes(0, count) : Sizes(axes.begin() + count, axes.end());
    return call.markLastStepInput(contractAxes(call.getInput(), leftAxes, call.getTensor("other"), rightAxes));
}

Tensor computeKroneckerProduct(Call &call)
{
    const Tensor left = call.getInput(), right = call.getTensor("other");
    Sizes leftShape, rightShape, shape;
    for (int axis = -std::max(left.rank(), right.rank()); axis < 0; ++axis) {
        const std::int64_t outer = -axis <= left.rank() ? left.size(axis) : 1,
                           inner = -axis <= right.rank() ? right.size(axis) : 1;
        leftShape = joinSizes(leftShape, {outer, 1});
        rightShape = joinSizes(rightShape, {1, inner});
        shape.push_back(outer * inner);
    }
    return call.markLastStepInput(reshape(reshape(left, leftShape) * reshape(right, rightShape), shape));
}

Tensor computeCrossProduct(Call &call)
{
    const Tensor left = call.getInput(), right = call.getTensor("other");
    // Without dim, torch.cross takes the first axis of size 3 and torch.linalg.cross the last axis.
    Call::require(call.has("dim") || std::count(left.shape().begin(), left.shape().end(), 3) == 1, "dim");
    const std::int64_t axis
        = call.getInteger("dim", std::find(left.shape().begin(), left.shape().end(), 3) - left.shape().begin());
    requireShapes(left.size(axis) == 3 && right.size(axis) == 3, left.shape(), right.shape());
    const Tensor next = makeIndices({1, 2, 0}), previous = makeIndices({2, 0, 1});
    return selectIndices(left, axis, next) * selectIndices(right, axis, previous)
        - selectIndices(left, axis, previous) * selectIndices(right, axis, next);
}

Tensor computeBilinear(Call &call)
{
    const Tensor weight = call.getTensor("weight");
    const Tensor halfway = contractAxes(call.getTensor("input1"), {-1}, weight, {1});
    const Tensor product = sum(halfway * unsqueeze(call.getTensor("input2"), -2), {-1});
    return applyAffine(call.markLastStepInput(product), {}, call.markLastStepInput(call.getTensor("bias", {})));
}

} // namespace

void addProductFunctions(FunctionTable &table)
{
    table.add("mv", [](Call &call) { return multiplyArguments(call, "input", 2, "vec", 1); });
    table.add("dot", [](Call &call) { return multiplyArguments(call, "input", 1, "tensor", 1); });
    table.add("vdot", [](Call &call) { return multiplyArguments(call, "input", 1, "other", 1); });
    table.add("mm", [](Call &call) { return multiplyArguments(call, "input", 2, "mat2", 2); });
    table.add("addmm", [](Call &call) { return addScaledInput(call, multiplyArguments(call, "mat1", 2, "mat2", 2)); });
    table.add("addmv", [](Call &call) { return addScaledInput(call, multiplyArguments(call, "mat", 2, "vec", 1)); });
    table.add("baddbmm",
              [](Call &call) { return addScaledInput(call, multiplyArguments(call, "batch1", 3, "batch2", 3)); });
    table.add("addbmm", [](Call &call) {
        return addScaledInput(call, sum(multiplyArguments(call, "batch1", 3, "batch2", 3), {0}));
    });
    table.add("addr", [](Call &call) {
        return addScaledInput(call, unsqueeze(call.getTensor("vec1"), 1) * call.getTensor("vec2"));
    });
    table.add("outer", [](Call &call) { return unsqueeze(call.getInput(), 1) * call.getTensor("vec2"); });
    table.add("inner", [](Call &call) {
        return call.markLastStepInput(contractAxes(call.getInput(), {-1}, call.getTensor("other"), {-1}));
    });
    table.add("linalg_vecdot", [](Call &call) {
        return sum(call.markLastStepInput(call.getTensor("x") * call.getTensor("y")), {call.getInteger("dim", -1)});
    });
    table.add("linalg_multi_dot", [](Call &call) {
        const Tensors factors = call.getTensors("tensors");
        Call::require(!factors.empty() && factors.size() <= 64, "tensors");
        return call.markLastStepInput(std::accumulate(factors.begin() + 1, factors.end(), factors[0], matmul));
    });
    table.add("tensordot", computeTensorDot);
    table.add("kron", computeKroneckerProduct);
    table.add("cross", computeCrossProduct);
    table.add("bilinear", computeBilinear);
    table.add("einsum",
              [](Call &call) { return computeEinsum(call, call.get("equation").text, call.getTensors("operands")); });
    table.setIndependence(Independence::Rows);
    table.add("linear", [](Call &call) { return computeLinearLayer(call, false); });
    table.add("transposed_linear", [](Call &call) { return computeLinearLayer(call, true); });
    table.add("npu_linear", [](Call &call) {
        return applyLinear(call.getInput(), call.getTensor("weight"), call.getTensor("bias", {}));
    });
    table.setIndependence(Independence::Matrices);
    table.add("matmul", computeMatrixProduct);
    table.add("bmm", [](Call &call) { return multiplyArguments(call, "input", 3, "mat2", 3); });
}

} // namespace driftscope::reference
