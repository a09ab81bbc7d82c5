// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"
#include "compare/reference/functions/torch/Subscript.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

/// The row-major index of each element of @p input.
Tensor makePositions(const Tensor &input)
{
    return reshape(makeRange(input.elementCount()), input.shape());
}

/// Writes @p values to the row-major @p positions of @p input.
Tensor writePositions(const Tensor &input, const Tensor &positions, Tensor values, bool accumulates = false)
{
    while (values.rank() > positions.rank())
        values = squeeze(values, 0);
    const Tensor source = flatten(expand(castTo(values, input.dtype()), positions.shape()));
    return reshape(
        scatter(flatten(input), 0, flatten(positions), source, accumulates ? ScatterMode::Add : ScatterMode::Assign),
        input.shape());
}

/// A dump records a tuple and a list alike, so it does not tell the rows `x[[0, 1]]` from the element `x[0, 1]`.
Tensor computeSubscript(Call &call, const Tensor &input)
{
    const Argument &subscript = call.get("indices");
    const auto isInteger = [](const Argument &item) { return item.kind == ArgumentKind::Integer; };
    const bool isIntegerList = subscript.kind == ArgumentKind::List
        && std::all_of(subscript.items.begin(), subscript.items.end(), isInteger);
    Call::require(!isIntegerList || std::ssize(subscript.items) > input.rank(), "indices");
    return applySubscript(input, isIntegerList ? Argument::fromItems({subscript}) : subscript);
}

Tensors assignSubscript(Call &call)
{
    const Tensor input = call.getInput();
    call.writeArgument("input",
                       writePositions(input, computeSubscript(call, makePositions(input)), call.getTensor("value")));
    return {};
}

Tensor putIndexed(Call &call)
{
    const Tensor input = call.getInput();
    Argument subscript = call.get("indices");
    for (Argument &item : subscript.items) {
        if (item.kind == ArgumentKind::None)
            item = {.kind = ArgumentKind::Slice, .items = std::vector<Argument>(3)};
    }
    return writePositions(input, applySubscript(makePositions(input), subscript), call.getTensor("values"),
                          call.getBoolean("accumulate"));
}

Tensor scatterElements(Call &call, ScatterMode mode)
{
    const Tensor input = call.getInput(), indices = call.getTensor("index");
    Tensor source = castTo(call.getTensor("src"), input.dtype());
    for (int axis = 0; axis < source.rank(); ++axis)
        source = slice(source, axis, 0, indices.size(axis));
    return scatter(input, call.getInteger("dim"), indices, source, mode);
}

Tensor scatterSlices(Call &call, const Tensor &source, ScatterMode mode)
{
    const Tensor input = call.getInput();
    const std::int64_t axis = call.getInteger("dim");
    return scatterIndices(input, axis, wrapIndices(call.getTensor("index"), input.size(axis)), source, mode);
}

Tensor lookUpEmbeddings(Call &call)
{
    const Tensor indices = call.getInput(), weight = call.getTensor("weight");
    call.ignore({"norm_type"});
    call.requireDefault("scale_grad_by_freq", 0);
    call.requireDefault("sparse", 0);
    Tensor rows = selectIndices(weight, 0, indices);
    if (!call.has("padding_idx"))
        return rows;
    const Tensor isPadding
        = unsqueeze(isEqual(indices, wrapIndices(call.getTensor("padding_idx"), weight.size(0))), -1);
    // -1 means the last row for torch.nn.functional.embedding, but no row for torch.embedding.
    const bool isAmbiguous = call.getNumber("padding_idx") == -1 && isAnyNonzero(isPadding);
    return attachGradient(rows, {rows}, [isPadding, isAmbiguous](const Tensor &gradient, std::size_t) {
        Call::require(!isAmbiguous, "padding_idx");
        return fillMasked(gradient, isPadding, 0);
    });
}

Tensor lookUpEmbeddingBags(Call &call)
{
    const Tensor indices = call.getInput(), weight = call.getTensor("weight");
    call.ignore({"norm_type"});
    call.requireDefault("scale_grad_by_freq", 0);
    call.requireDefault("sparse", 0);
    const bool averages = call.getChoice("mode", {"mean", "sum"}) == "mean",
               hasEndOffset = call.getBoolean("include_last_offset");
    Tensor starts = indices.rank() == 2 ? makeRange(indices.size(0)) * static_cast<double>(indices.size(1))
                                        : call.getTensor("offsets");
    if (hasEndOffset && indices.rank() == 1) {
        Call::require(getNumber(select(starts, 0, -1)) == static_cast<double>(indices.elementCount()), "offsets");
        starts = padConstant(starts, 0, 0, -1);
    }
    const std::int64_t count = indices.elementCount();
    const Tensor startCounts = scatterIndices(makeFull({count + 1}, 0), 0, starts, 1, ScatterMode::Add);
    const Tensor bags = slice(scanLinear({}, startCounts), 0, 0, count) - 1;
    const Tensor isPadding
        = unsqueeze(isEqual(flatten(indices), wrapIndices(call.getTensor("padding_idx", infinity), weight.size(0))), 1);
    Tensor rows = fillMasked(selectIndices(weight, 0, flatten(indices)), isPadding, 0);
    if (call.has("per_sample_weights"))
        rows = rows * reshape(call.getTensor("per_sample_weights"), {-1, 1});
    const Tensor totals = scatterIndices(makeFull({starts.size(0), weight.size(1)}, 0, weight.dtype()), 0, bags, rows,
                                         ScatterMode::Add);
    const Tensor sizes
        = scatterIndices(makeFull({starts.size(0), 1}, 0, DType::Int64), 0, bags, !isPadding, ScatterMode::Add);
    return averages ? totals / relabelDType(clamp(sizes, 1, {}), DType::Int64) : totals;
}

Tensors findNonzeroCoordinates(const Tensor &input, bool isTuple)
{
    const Tensors coordinates = unravelIndices(findNonzero(input), input.shape());
    return isTuple ? coordinates : Tensors{stack(coordinates, 1)};
}

Tensors computeWhere(Call &call)
{
    if (!call.has("input") && !call.has("other"))
        return findNonzeroCoordinates(call.getTensor("condition"), true);
    const Tensors operands = getCastOperands(call, {"input", "other"});
    return {where(call.getTensor("condition"), operands[0], operands[1])};
}

Tensor takeAlongAxis(Call &call)
{
    const Tensor input = call.getInput(), indices = call.getTensor("indices");
    if (!call.has("dim"))
        return selectIndices(flatten(input), 0, flatten(indices));
    const std::int64_t axis = call.getInteger("dim");
    const Tensor rows = moveAxis(input, axis, -1),
                 rowIndices = moveAxis(wrapIndices(indices, input.size(axis)), axis, -1);
    const Sizes shape
        = broadcastShapes(getSizes(rows, 0, rows.rank() - 1), getSizes(rowIndices, 0, rowIndices.rank() - 1));
    const Tensor source = call.markLastStepInput(moveAxis(expand(rows, joinSizes(shape, {rows.size(-1)})), -1, axis));
    return gather(source, axis, moveAxis(expand(rowIndices, joinSizes(shape, {rowIndices.size(-1)})), -1, axis));
}

Tensor encodeOneHot(Call &call)
{
    const Tensor classes = call.getInput();
    std::int64_t classCount = call.getInteger("num_classes", -1);
    if (classCount == -1)
        classCount = saturateInteger(getNumber(amax(flatten(classes), {0}))) + 1;
    return relabelDType(isEqual(unsqueeze(classes, -1), makeRange(classCount)), DType::Int64);
}

Tensor sliceArgument(Call &call, const Tensor &input)
{
    const std::int64_t axis = call.getInteger("dim", 0);
    return sliceRange(input, axis, call.getInteger("start", 0), call.getInteger("end", input.size(axis)),
                      call.getInteger("step", 1));
}

void addScatterFunctions(FunctionTable &table)
{
    table.add("setitem", assignSubscript);
    table.add("index_put", putIndexed);
    table.add("put", [](Call &call) {
        const Tensor input = call.getInput(),
                     positions = wrapIndices(flatten(call.getTensor("index")), input.elementCount());
        return writePositions(input, positions, flatten(call.getTensor("source")), call.getBoolean("accumulate"));
    });
    table.add("scatter", [](Call &call) {
        return scatterElements(call,
                               call.getChoice("reduce", {"", "add"}).empty() ? ScatterMode::Assign : ScatterMode::Add);
    });
    table.add("scatter_add", [](Call &call) { return scatterElements(call, ScatterMode::Add); });
    table.add("scatter_reduce", [](Call &call) {
        call.getChoice("reduce", {"sum"});
        call.requireDefault("include_self", 1);
        return scatterElements(call, ScatterMode::Add);
    });
    table.add("index_add", [](Call &call) {
        const Tensor source = call.getTensor("source");
        return scatterSlices(call, call.has("alpha") ? source * call.getTensor("alpha") : source, ScatterMode::Add);
    });
    table.add("index_copy",
              [](Call &call) { return scatterSlices(call, call.getTensor("source"), ScatterMode::Assign); });
    table.add("index_fill", [](Call &call) {
        return scatterSlices(call, castTo(call.getTensor("value"), call.getInput().dtype()), ScatterMode::Assign);
    });
    table.add("masked_scatter", [](Call &call) {
        const Tensor input = call.getInput(), positions = findNonzero(expand(call.getTensor("mask"), input.shape()));
        return writePositions(input, positions, slice(flatten(call.getTensor("source")), 0, 0, positions.size(0)));
    });
    table.add("slice_scatter", [](Call &call) {
        return writePositions(call.getInput(), sliceArgument(call, makePositions(call.getInput())),
                              call.getTensor("src"));
    });
    table.add("select_scatter", [](Call &call) {
        const Tensor positions
            = select(makePositions(call.getInput()), call.getInteger("dim"), call.getInteger("index"));
        return writePositions(call.getInput(), positions, call.getTensor("src"));
    });
    table.add("diagonal_scatter", [](Call &call) {
        const Tensor positions = diagonal(makePositions(call.getInput()), call.getInteger("offset", 0),
                                          call.getInteger("dim1", 0), call.getInteger("dim2", 1));
        return writePositions(call.getInput(), positions, call.getTensor("src"));
    });
    table.add("fill_diagonal", [](Call &call) {
        call.requireDefault("wrap", 0);
        requireShape(call.getInput().rank() == 2, call.getInput().shape());
        return writePositions(call.getInput(), diagonal(makePositions(call.getInput()), 0, 0, 1),
                              call.getTensor("fill_value"));
    });
}

} // namespace

void addIndexingFunctions(FunctionTable &table)
{
    table.add("getitem", [](Call &call) { return computeSubscript(call, call.getInput()); });
    table.add("slice", [](Call &call) { return sliceArgument(call, call.getInput()); });
    table.add("embedding_bag", lookUpEmbeddingBags);
    table.add("gather", [](Call &call) {
        call.requireDefault("sparse_grad", 0);
        return gather(call.getInput(), call.getInteger("dim"), call.getTensor("index"));
    });
    table.add("index_select", [](Call &call) {
        return selectIndices(call.getInput(), call.getInteger("dim"), flatten(call.getTensor("index")));
    });
    table.add("take", [](Call &call) {
        return selectIndices(flatten(call.getInput()), 0,
                             wrapIndices(call.getTensor("index"), call.getInput().elementCount()));
    });
    table.add("take_along_dim", takeAlongAxis);
    table.add("masked_select", [](Call &call) {
        const Sizes shape = broadcastShapes(call.getInput().shape(), call.getTensor("mask").shape());
        return selectIndices(flatten(expand(call.getInput(), shape)), 0,
                             findNonzero(expand(call.getTensor("mask"), shape)));
    });
    table.add("nonzero",
              [](Call &call) { return findNonzeroCoordinates(call.getInput(), call.getBoolean("as_tuple")); });
    table.add("argwhere", [](Call &call) { return findNonzeroCoordinates(call.getInput(), false); });
    table.add("one_hot", encodeOneHot);
    table.add("where", computeWhere);
    addScatterFunctions(table);
    table.add("embedding", lookUpEmbeddings);
    table.setIndependence(Independence::Elements);
    table.add("masked_fill", [](Call &call) {
        return fillMasked(call.getInput(), call.getTensor("mask"),
                          castTo(call.getTensor("value"), call.getInput().dtype()));
    });
}

} // namespace driftscope::reference
