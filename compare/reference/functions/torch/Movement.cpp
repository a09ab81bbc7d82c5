// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"
#include "compare/reference/functions/torch/Subscript.h"

#include <algorithm>
#include <cstdlib>

namespace driftscope::reference {
namespace {

Tensor convertDType(Call &call)
{
    const Tensor input = call.getInput();
    const DType dtype
        = call.has("other") ? call.getTensor("other").dtype() : call.getResultDType("dtype", input.dtype());
    const DTypeTraits &traits = getTraits(dtype);
    // Kernels wrap or saturate a value that an integer or 8-bit floating-point dtype cannot hold.
    if (isInexact(input.dtype()) && dtype != DType::Bool && dtype < DType::Float16) {
        const bool isUnsigned = dtype >= DType::UInt8 && dtype <= DType::UInt64;
        const double slack = isInexact(dtype) ? traits.largest * traits.unitRoundoff / 2 : 1;
        const Tensor isInRange
            = (input < traits.largest + slack) & (input > (isUnsigned ? -1 : -traits.largest - 2 * slack));
        Call::require(!isAnyNonzero(!isInRange) && dtype != DType::HiFloat8 && dtype != DType::Float8E8M0, "dtype");
    }
    return castTo(input, dtype);
}

Tensor addLeadingAxes(const Tensor &input, std::int64_t rank)
{
    return reshape(input, joinSizes(Sizes(std::max<std::int64_t>(rank - input.rank(), 0), 1), input.shape()));
}

Tensor squeezeAxes(Call &call)
{
    const Tensor input = call.getInput();
    const std::vector<bool> isSelected
        = selectAxes(call.has("dim") ? call.getIntegers("dim") : listAxes(0, input.rank()), std::max(input.rank(), 1));
    Sizes shape;
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (!isSelected[axis] || input.size(axis) != 1)
            shape.push_back(input.size(axis));
    }
    return reshape(input, shape);
}

Tensor expandToSize(Call &call)
{
    Sizes shape = call.getIntegers("size");
    for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
        shape[axis] = shape[axis] == -1 ? call.getInput().size(axis - std::ssize(shape)) : shape[axis];
    return expand(call.getInput(), shape);
}

Tensor repeatTiles(const Tensor &input, const Sizes &counts)
{
    Tensor result = addLeadingAxes(input, std::ssize(counts));
    for (std::int64_t index = 0; index < std::ssize(counts); ++index) {
        const std::int64_t axis = result.rank() - std::ssize(counts) + index;
        result = flatten(repeatInterleave(unsqueeze(result, axis), axis, counts[index]), axis, axis + 1);
    }
    return result;
}

Tensor repeatElements(Call &call)
{
    call.ignore({"output_size"});
    const bool hasValues = call.has("repeats");
    const Tensor input = hasValues ? call.getInput() : makeRange(call.getInput().elementCount());
    const Tensor source = call.has("dim") ? input : flatten(input),
                 counts = call.getTensor(hasValues ? "repeats" : "input");
    const std::int64_t axis = call.getInteger("dim", 0);
    if (counts.elementCount() == 1 && call.get("repeats").kind != ArgumentKind::Tensor)
        return call.markLastStepInput(repeatInterleave(source, axis, saturateInteger(getNumber(counts))));
    Call::require(!isAnyNonzero(counts < 0), "repeats");
    const Tensor ends = scanLinear({}, expand(flatten(counts), {source.size(axis)}));
    const std::int64_t total = saturateInteger(getNumber(select(ends, 0, -1)));
    const Tensor indices = scanLinear({}, scatterIndices(makeFull({total + 1}, 0), 0, ends, 1, ScatterMode::Add));
    return selectIndices(source, axis, slice(indices, 0, 0, total));
}

Tensor moveAxes(Call &call)
{
    const Tensor input = call.getInput();
    const Sizes sources = call.getIntegers("source"), destinations = call.getIntegers("destination");
    Call::require(sources.size() == destinations.size(), "destination");
    const std::vector<bool> isMoved = selectAxes(sources, input.rank()),
                            isTaken = selectAxes(destinations, input.rank());
    Sizes order(input.rank());
    for (std::size_t index = 0; index < sources.size(); ++index)
        order[normalizeAxis(destinations[index], input.rank())] = sources[index];
    for (int source = 0, destination = 0; source < input.rank(); ++source) {
        if (isMoved[source])
            continue;
        while (isTaken[destination])
            ++destination;
        order[destination++] = source;
    }
    return permute(input, order);
}

Tensor rollAxes(Call &call)
{
    const Sizes shifts = call.getIntegers("shifts"), axes = call.getIntegers("dims");
    Call::require(shifts.size() == std::max<std::size_t>(axes.size(), 1) && shifts.size() <= maximumRank, "shifts");
    Tensor result = axes.empty() ? flatten(call.getInput()) : call.getInput();
    for (std::size_t index = 0; index < shifts.size() && result.elementCount() > 0; ++index) {
        const std::int64_t axis = axes.empty() ? 0 : axes[index], size = result.size(axis);
        const std::int64_t shift = (shifts[index] % size + size) % size;
        result = concatenate({slice(result, axis, size - shift, shift), slice(result, axis, 0, size - shift)}, axis);
    }
    return reshape(result, call.getInput().shape());
}

Tensor padAxes(Call &call)
{
    const Sizes widths = call.getIntegers("pad");
    Tensor result = call.getInput();
    Call::require(widths.size() % 2 == 0 && std::ssize(widths) <= 2 * result.rank(), "pad");
    const std::string_view mode = call.getChoice("mode", {"constant", "reflect", "replicate", "circular"});
    const double value = getNumber(castTo(call.getNumber("value", 0), result.dtype()));
    for (std::int64_t index = 0; 2 * index < std::ssize(widths); ++index) {
        const std::int64_t axis = -1 - index, before = widths[2 * index], after = widths[2 * index + 1];
        if (mode == "constant") {
            result = padConstant(result, axis, before, after, value);
            continue;
        }
        Call::require(mode != "circular" || (before >= 0 && after >= 0), "pad");
        const auto size = static_cast<double>(result.size(axis));
        const Tensor positions = makeRange(before + result.size(axis) + after) - static_cast<double>(before);
        const Tensor sources = mode == "reflect" ? size - 1 - abs(size - 1 - abs(positions))
            : mode == "replicate"                ? clamp(positions, 0, size - 1)
                                                 : positions - size * floor(positions / size);
        result = selectIndices(result, axis, sources);
    }
    return mode == "circular" ? rejectGradient(result) : result;
}

Tensor concatenateCast(Call &call, Tensors inputs, std::int64_t axis)
{
    const DType dtype = promoteDTypes(inputs);
    // PyTorch skips empty vectors.
    if (std::any_of(inputs.begin(), inputs.end(), [](const Tensor &input) { return input.rank() > 1; }))
        std::erase_if(inputs, [](const Tensor &input) { return input.shape() == Sizes{0}; });
    for (Tensor &input : inputs)
        input = call.markUnconditionalInput(castTo(input, dtype));
    return concatenate(inputs, axis);
}

Tensors transformEach(Tensors inputs, Tensor (*transform)(const Tensor &))
{
    Call::require(!inputs.empty(), "tensors");
    for (Tensor &input : inputs)
        input = transform(input);
    return inputs;
}

Tensor raiseToThreeAxes(const Tensor &input)
{
    return input.rank() >= 3 ? input : unsqueeze(addLeadingAxes(input, 2), -1);
}

constexpr std::int64_t maximumPartCount = 1 << 16;

Tensors splitEvenly(const Tensor &input, std::int64_t axis, std::int64_t partSize)
{
    const std::int64_t size = input.size(axis);
    Call::require(partSize > 0 && size / partSize <= maximumPartCount, "split_size_or_sections");
    Sizes sizes(size / partSize, partSize);
    if (size % partSize != 0 || size == 0)
        sizes.push_back(size % partSize);
    return split(input, axis, sizes);
}

Tensors splitSections(Call &call, std::string_view name, std::int64_t axis)
{
    const Tensor input = call.getInput();
    const std::int64_t size = input.size(axis);
    Sizes ends = call.getIntegers(name);
    if (call.get(name).kind != ArgumentKind::List && call.getTensor(name).rank() == 0) {
        const std::int64_t count = ends[0];
        Call::require(count > 0 && count <= maximumPartCount, name);
        ends.clear();
        for (std::int64_t part = 1; part < count; ++part)
            ends.push_back(part * (size / count) + std::min(part, size % count));
    }
    ends.push_back(size);
    Tensors parts;
    for (std::size_t part = 0; part < ends.size(); ++part)
        parts.push_back(sliceRange(input, axis, part == 0 ? 0 : ends[part - 1], ends[part], 1));
    return parts;
}

Tensors splitNamedAxis(Call &call, std::int64_t axis)
{
    return splitSections(call, call.has("sections") ? "sections" : "indices", axis);
}

Tensor embedDiagonal(const Tensor &input, std::int64_t offset, std::int64_t first, std::int64_t second)
{
    const std::int64_t size = input.size(-1) + std::abs(offset);
    const int row = normalizeAxis(first, input.rank() + 1), column = normalizeAxis(second, input.rank() + 1);
    Call::require(row != column, "dim2");
    Sizes shape = getSizes(input, 0, input.rank() - 1);
    shape.insert(shape.begin() + std::min(row, column), size);
    shape.insert(shape.begin() + std::max(row, column), size);
    return accumulateViews(shape,
                           {{[=](const Tensor &matrices) { return diagonal(matrices, offset, row, column); }, input}});
}

Tensor maskTriangle(Call &call, bool keepsLower)
{
    const Tensor input = call.getInput();
    const std::int64_t offset = call.getInteger("diagonal", 0);
    return fillMasked(input,
                      makeBandMask(input.size(-2), input.size(-1), keepsLower ? maximumElementCount : -offset,
                                   keepsLower ? offset : maximumElementCount),
                      0);
}

void addViewFunctions(FunctionTable &table)
{
    for (const char *name : {"contiguous", "clone", "identity"})
        table.addUnary(name, [](const Tensor &x) { return x; });
    table.addUnary("detach", detach);
    table.add("reshape", [](Call &call) { return reshape(call.getInput(), call.getIntegers("shape")); });
    table.add("reshape_as", [](Call &call) { return reshape(call.getInput(), call.getTensor("other").shape()); });
    table.add("flatten", [](Call &call) {
        return flatten(call.getInput(), call.getInteger("start_dim", 0), call.getInteger("end_dim", -1));
    });
    table.add("unflatten",
              [](Call &call) { return unflatten(call.getInput(), call.getInteger("dim"), call.getIntegers("sizes")); });
    table.add("squeeze", squeezeAxes);
    table.add("unsqueeze", [](Call &call) { return unsqueeze(call.getInput(), call.getInteger("dim")); });
    table.addUnary("atleast_1d", [](const Tensor &x) { return addLeadingAxes(x, 1); });
    table.addUnary("atleast_2d", [](const Tensor &x) { return addLeadingAxes(x, 2); });
    table.addUnary("atleast_3d", raiseToThreeAxes);
    table.add("expand", expandToSize);
    table.add("expand_as", [](Call &call) { return expand(call.getInput(), call.getTensor("other").shape()); });
    table.add("broadcast_tensors", [](Call &call) {
        Tensors tensors = call.getTensors("tensors");
        Sizes shape;
        for (const Tensor &tensor : tensors)
            shape = broadcastShapes(shape, tensor.shape());
        for (Tensor &tensor : tensors)
            tensor = expand(tensor, shape);
        return tensors;
    });
    table.add("select",
              [](Call &call) { return select(call.getInput(), call.getInteger("dim"), call.getInteger("index")); });
    table.add("narrow", [](Call &call) {
        const std::int64_t axis = call.getInteger("dim"), start = call.getInteger("start");
        return slice(call.getInput(), axis, start < 0 ? start + call.getInput().size(axis) : start,
                     call.getInteger("length"));
    });
    table.add("unfold", [](Call &call) {
        return slideWindow(call.getInput(), call.getInteger("dimension"), call.getInteger("size"),
                           call.getInteger("step"));
    });
    table.add("diagonal", [](Call &call) {
        return diagonal(call.getInput(), call.getInteger("offset", 0), call.getInteger("dim1", 0),
                        call.getInteger("dim2", 1));
    });
}

void addPermutationFunctions(FunctionTable &table)
{
    table.add("permute", [](Call &call) { return permute(call.getInput(), call.getIntegers("dims")); });
    table.add("transpose",
              [](Call &call) { return transpose(call.getInput(), call.getInteger("dim0"), call.getInteger("dim1")); });
    table.addUnary("t", [](const Tensor &x) { return x.rank() < 2 ? x : transpose(x); });
    table.addUnary("adjoint", [](const Tensor &x) { return transpose(x); });
    table.add("movedim", moveAxes);
    table.add("roll", rollAxes);
    table.add("flip", [](Call &call) {
        Tensor result = call.getInput();
        for (const std::int64_t axis : call.getIntegers("dims"))
            result = flip(result, axis);
        return result;
    });
    table.addUnary("flipud", [](const Tensor &x) { return flip(x, 0); });
    table.addUnary("fliplr", [](const Tensor &x) { return flip(x, 1); });
    table.add("rot90", [](Call &call) {
        const Sizes axes = call.has("dims") ? call.getIntegers("dims", 2, 0) : Sizes{0, 1};
        Tensor result = call.getInput();
        for (std::int64_t turnCount = call.getInteger("k", 1) & 3; turnCount > 0; --turnCount)
            result = transpose(flip(result, axes[1]), axes[0], axes[1]);
        return result;
    });
    table.add("pixel_shuffle", [](Call &call) {
        const std::int64_t factor = call.getInteger("upscale_factor");
        const Tensor blocks = unflatten(call.getInput(), -3, {-1, factor, factor});
        return flatten(flatten(moveAxis(moveAxis(blocks, -3, -1), -4, -3), -2, -1), -3, -2);
    });
    table.add("pixel_unshuffle", [](Call &call) {
        const std::int64_t factor = call.getInteger("downscale_factor");
        const Tensor blocks = unflatten(unflatten(call.getInput(), -2, {-1, factor}), -1, {-1, factor});
        return flatten(moveAxis(moveAxis(blocks, -3, -4), -1, -3), -5, -3);
    });
    table.add("channel_shuffle", [](Call &call) {
        return flatten(transpose(unflatten(call.getInput(), 1, {call.getInteger("groups"), -1}), 1, 2), 1, 2);
    });
}

void addJoinFunctions(FunctionTable &table)
{
    table.add("cat",
              [](Call &call) { return concatenateCast(call, call.getTensors("tensors"), call.getInteger("dim", 0)); });
    table.add("stack", [](Call &call) {
        Tensors inputs = call.getTensors("tensors");
        for (Tensor &input : inputs)
            input = unsqueeze(input, call.getInteger("dim", 0));
        return concatenateCast(call, inputs, call.getInteger("dim", 0));
    });
    table.add("hstack", [](Call &call) {
        const Tensors inputs
            = transformEach(call.getTensors("tensors"), [](const Tensor &x) { return addLeadingAxes(x, 1); });
        return concatenateCast(call, inputs, inputs[0].rank() == 1 ? 0 : 1);
    });
    table.add("vstack", [](Call &call) {
        return concatenateCast(
            call, transformEach(call.getTensors("tensors"), [](const Tensor &x) { return addLeadingAxes(x, 2); }), 0);
    });
    table.add("dstack", [](Call &call) {
        return concatenateCast(call, transformEach(call.getTensors("tensors"), raiseToThreeAxes), 2);
    });
    table.add("column_stack", [](Call &call) {
        return concatenateCast(call,
                               transformEach(call.getTensors("tensors"),
                                             [](const Tensor &x) { return x.rank() < 2 ? reshape(x, {-1, 1}) : x; }),
                               1);
    });
    table.add("split", [](Call &call) {
        constexpr std::string_view name = "split_size_or_sections";
        const std::int64_t axis = call.getInteger("dim", 0);
        return call.get(name).kind == ArgumentKind::List ? split(call.getInput(), axis, call.getIntegers(name))
                                                         : splitEvenly(call.getInput(), axis, call.getInteger(name));
    });
    table.add("chunk", [](Call &call) {
        const std::int64_t axis = call.getInteger("dim", 0), count = call.getInteger("chunks");
        Call::require(count > 0, "chunks");
        return splitEvenly(call.getInput(), axis, (call.getInput().size(axis) + count - 1) / count);
    });
    table.add("unbind", [](Call &call) {
        const Tensors rows = splitEvenly(moveAxis(call.getInput(), call.getInteger("dim", 0), 0), 0, 1);
        return transformEach(rows, [](const Tensor &x) { return squeeze(x, 0); });
    });
    table.add("tensor_split",
              [](Call &call) { return splitSections(call, "indices_or_sections", call.getInteger("dim", 0)); });
    table.add("vsplit", [](Call &call) { return splitNamedAxis(call, 0); });
    table.add("hsplit", [](Call &call) { return splitNamedAxis(call, call.getInput().rank() == 1 ? 0 : 1); });
    table.add("dsplit", [](Call &call) { return splitNamedAxis(call, 2); });
}

} // namespace

void addMovementFunctions(FunctionTable &table)
{
    addViewFunctions(table);
    addPermutationFunctions(table);
    addJoinFunctions(table);
    table.add("repeat", [](Call &call) { return repeatTiles(call.getInput(), call.getIntegers("repeats")); });
    table.add("tile", [](Call &call) { return repeatTiles(call.getInput(), call.getIntegers("dims")); });
    table.add("repeat_interleave", repeatElements);
    table.add("pad", padAxes);
    table.add("constant_pad_nd", padAxes);
    table.add("diag_embed", [](Call &call) {
        return embedDiagonal(call.getInput(), call.getInteger("offset", 0), call.getInteger("dim1", -2),
                             call.getInteger("dim2", -1));
    });
    table.add("diagflat",
              [](Call &call) { return embedDiagonal(flatten(call.getInput()), call.getInteger("offset", 0), 0, 1); });
    table.add("diag", [](Call &call) {
        return (call.getInput().rank() == 1 ? embedDiagonal : diagonal)(call.getInput(), call.getInteger("diagonal", 0),
                                                                        0, 1);
    });
    table.add("copy", [](Call &call) {
        return expand(castTo(call.getTensor("src"), call.getInput().dtype()), call.getInput().shape());
    });
    table.setIndependence(Independence::Matrices);
    table.add("tril", [](Call &call) { return maskTriangle(call, true); });
    table.add("triu", [](Call &call) { return maskTriangle(call, false); });
    table.setIndependence(Independence::Elements);
    table.add("to", convertDType);
    table.add("to_integer", [](Call &call) {
        Call::require(call.has("dtype") || call.getRecordedDType(0) != DType::Unknown, "dtype");
        return convertDType(call);
    });
}

} // namespace driftscope::reference
