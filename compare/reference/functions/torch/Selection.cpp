// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"
#include "compare/reference/functions/ReferenceFunction.h"

#include <algorithm>
#include <cmath>

namespace driftscope::reference {
namespace {

/// Selects along one axis of `input`, or from all its elements if the call has no `dim` and no default for it.
class AxisSelector
{
public:
    AxisSelector(Call &call, bool flattensByDefault)
        : m_call(call)
        , m_isFlattened((flattensByDefault && !call.has("dim")) || call.getInput().rank() == 0)
        , m_axis(m_isFlattened ? 0 : call.getInteger("dim", -1))
        , m_rows(m_isFlattened ? flatten(call.getInput()) : moveAxis(call.getInput(), m_axis, -1))
    {
    }

    const Tensor &rows() const { return m_rows; }

    /// The values and indices for @p expected, which indexes the last axis of rows().
    Tensors selectMany(const Tensor &expected, const Selection &selection, std::size_t outputIndex, bool isStable) const
    {
        const Tensor recorded = m_call.getRecordedOutput(outputIndex, moveAxis(expected, -1, m_axis).shape());
        const Tensor indices = recorded.isDefined() && !isStable
            ? adoptTiedIndices(m_rows, expected, moveAxis(recorded, m_axis, -1), selection)
            : expected;
        return {restoreAxis(gather(m_rows, -1, indices)), restoreAxis(indices)};
    }

    /// As selectMany(), for one index in each row and with the argument `keepdim`.
    Tensors selectOne(const Tensor &expected, std::size_t outputIndex) const
    {
        const Tensor input = m_call.getInput();
        const Sizes axes = m_isFlattened ? listAxes(0, input.rank()) : Sizes{m_axis};
        const Tensor leading = m_isFlattened ? makeFull(Sizes(input.rank(), 1), 0) : moveAxis(expected, -1, m_axis);
        const Sizes shape = sum(leading, axes, m_call.getBoolean("keepdim")).shape();
        const Tensor recorded = m_call.getRecordedOutput(outputIndex, shape);
        const Tensor indices = recorded.isDefined()
            ? adoptTiedIndices(m_rows, expected, reshape(recorded, expected.shape()), {})
            : expected;
        return {reshape(gather(m_rows, -1, indices), shape), reshape(indices, shape)};
    }

    Tensor restoreAxis(const Tensor &rows) const
    {
        return m_call.getInput().rank() == 0 ? reshape(rows, {}) : moveAxis(rows, -1, m_axis);
    }

private:
    Call &m_call;
    bool m_isFlattened;
    std::int64_t m_axis;
    Tensor m_rows;
};

Tensors findExtremum(Call &call, bool isMaximum, std::size_t outputIndex)
{
    const AxisSelector selector(call, true);
    const Tensor rows = detach(selector.rows());
    return selector.selectOne(sortIndices(isMaximum ? rows : -rows, true, 1), outputIndex);
}

Tensors computeExtremum(Call &call, bool isMaximum)
{
    if (call.has("other"))
        return findReferenceFunction(isMaximum ? "maximum" : "minimum")->compute(call);
    if (call.has("dim"))
        return findExtremum(call, isMaximum, 1);
    return {(isMaximum ? amax : amin)(flatten(call.getInput()), {0}, false)};
}

Tensors sortAxis(Call &call, std::size_t outputIndex)
{
    const AxisSelector selector(call, false);
    const Tensor order = sortIndices(selector.rows(), call.getBoolean("descending"), selector.rows().size(-1));
    return selector.selectMany(order, {}, outputIndex, call.getBoolean("stable"));
}

Tensors selectTopK(Call &call)
{
    const AxisSelector selector(call, false);
    const Selection selection{call.getBoolean("largest", true), call.getBoolean("sorted", true)};
    return selector.selectMany(sortIndices(selector.rows(), selection.isDescending, call.getInteger("k")), selection, 1,
                               false);
}

Tensors selectMedian(Call &call, bool ignoresNan)
{
    const AxisSelector selector(call, true);
    const Tensor &rows = selector.rows();
    const auto lastIndex = static_cast<double>(rows.size(-1) - 1);
    const Tensor nanCount = sum(isNan(rows), {-1}, true);
    const Tensor middle = floor(clamp(lastIndex - nanCount, 0, {}) / 2);
    const Tensor position = ignoresNan ? middle : where(nanCount, lastIndex + 1 - nanCount, middle);
    Tensors result = selector.selectOne(gather(sortIndices(rows, false, rows.size(-1)), -1, position), 1);
    if (call.has("dim"))
        return result;
    const Tensor isMedian = isEqual(call.getInput(), result[0]) | (isNan(call.getInput()) & isNan(result[0]));
    return {attachGradient(result[0], {call.getInput()}, [isMedian](const Tensor &gradient, std::size_t) {
        return where(isMedian, gradient / sumAll(isMedian), 0);
    })};
}

Tensors scanExtremum(Call &call, double direction)
{
    const AxisSelector selector(call, false);
    const Tensor rows = selector.rows().toContiguous();
    Tensor expected = Tensor::allocate(rows.shape(), DType::Int64);
    const std::span<const double> elements = rows.getElements();
    const std::span<double> positions = expected.getMutableElements();
    const std::int64_t length = rows.size(-1);
    for (std::int64_t index = 0, best = 0; index < std::ssize(elements); ++index) {
        if (index % length == 0 || std::isnan(elements[index])
            || direction * elements[index] >= direction * elements[best])
            best = index;
        positions[index] = static_cast<double>(best % length);
    }
    Tensor indices = expected;
    if (const Tensor recorded = call.getRecordedOutput(1, call.getInput().shape()); recorded.isDefined()) {
        const Tensor moved = moveAxis(recorded, call.getInteger("dim"), -1);
        const Tensor candidate = where((moved >= 0) & (moved <= makeRange(length)), moved, expected);
        indices = where(isEqual(gather(rows, -1, candidate), gather(rows, -1, expected)), candidate, expected);
    }
    return {selector.restoreAxis(gather(rows, -1, indices)), selector.restoreAxis(indices)};
}

/// For each of @p values, the number of elements in its row of @p sorted that precede it.
Tensor searchSorted(const Tensor &sorted, const Tensor &values, bool isRight)
{
    const Tensor boundaries = sorted.toContiguous(), queries = values.toContiguous();
    const std::int64_t length = sorted.size(-1);
    requireShapes(sorted.rank() == 1
                      || getSizes(sorted, 0, sorted.rank() - 1) == getSizes(values, 0, values.rank() - 1),
                  sorted.shape(), values.shape());
    const std::int64_t queryCount = sorted.rank() == 1 ? values.elementCount() : values.size(-1);
    Tensor result = Tensor::allocate(values.shape(), DType::Int64);
    const std::span<double> positions = result.getMutableElements();
    const std::span<const double> boundaryElements = boundaries.getElements(), queryElements = queries.getElements();
    for (std::int64_t index = 0; index < std::ssize(positions); ++index) {
        const std::span<const double> row = boundaryElements.subspan(index / queryCount * length, length);
        const double query = queryElements[index];
        const auto precedes = [=](double boundary) { return isRight ? !(boundary > query) : !(boundary >= query); };
        positions[index] = static_cast<double>(std::partition_point(row.begin(), row.end(), precedes) - row.begin());
    }
    return result;
}

Tensor sortElements(const Tensor &input)
{
    return gather(flatten(input), 0, sortIndices(flatten(input), false, input.elementCount()));
}

/// The distinct values and, as the call requests, the inverse indices and the counts.
Tensors findUnique(Call &call, bool isConsecutive)
{
    const Tensor input = detach(call.getInput());
    Call::require(!call.has("dim") || input.rank() == 1, "dim");
    Call::require(!isAnyNonzero(isNan(input)), "input");
    call.requireDefault("sorted", 1);
    const Tensor elements = isConsecutive ? flatten(input) : sortElements(input);
    const Tensor isFirst = !isEqual(elements, padConstant(elements, 0, 1, -1, notANumber));
    const Tensor starts = findNonzero(isFirst);
    Tensors outputs{selectIndices(elements, 0, starts)};
    if (call.getBoolean("return_inverse")) {
        outputs.push_back(isConsecutive
                              ? reshape(relabelDType(scanLinear({}, isFirst) - 1, DType::Int64), input.shape())
                              : searchSorted(outputs[0], input, false));
    }
    if (call.getBoolean("return_counts"))
        outputs.push_back(padConstant(starts, 0, -1, 1, static_cast<double>(input.elementCount())) - starts);
    return outputs;
}

Tensor countBins(const Tensor &bins, std::int64_t binCount, const Tensor &weights, DType dtype)
{
    return scatterIndices(makeFull({binCount}, 0, dtype), 0, bins, weights, ScatterMode::Add);
}

Tensor computeHistogram(Call &call)
{
    const Tensor input = flatten(detach(call.getInput()));
    const std::int64_t binCount = call.getInteger("bins", 100);
    double lower = call.getNumber("min", 0), upper = call.getNumber("max", 0);
    if (lower == upper) {
        lower = getNumber(amin(input, {0}));
        upper = getNumber(amax(input, {0}));
    }
    Call::require(lower < upper, "max");
    const Tensor isInside = (input >= lower) & (input <= upper);
    const Tensor position = where(isInside, (input - lower) * static_cast<double>(binCount) / (upper - lower), 0);
    // Rounding decides the bin of a value close to an edge.
    const Tensor distance = abs(position - round(position));
    const double tolerance = 4 * getTraits(input.dtype()).unitRoundoff * static_cast<double>(binCount);
    Call::require(!isAnyNonzero((distance > 0) & (distance < tolerance)) || !isAnyNonzero(input - floor(input)),
                  "input");
    return countBins(clamp(floor(position), {}, static_cast<double>(binCount - 1)), binCount, isInside, input.dtype());
}

Tensor findMembership(Call &call)
{
    const Tensor elements = call.getTensor(call.has("element") ? "element" : "elements");
    const Tensor members = call.getTensor(call.has("test_element") ? "test_element" : "test_elements");
    const DType dtype = promoteDTypes({elements, members});
    const Tensor sorted = sortElements(castTo(members, dtype)), queries = castTo(elements, dtype);
    call.ignore({"assume_unique"});
    Call::require(!isAnyNonzero(isNan(sorted)), "test_elements");
    const Tensor isMember = searchSorted(sorted, queries, false) < searchSorted(sorted, queries, true);
    return call.getBoolean("invert") ? !isMember : isMember;
}

Tensor computeQuantiles(Call &call)
{
    const AxisSelector selector(call, true);
    const Tensor &rows = selector.rows();
    const Tensor quantiles = call.getTensor("q");
    call.getChoice("interpolation", {"linear"});
    Call::require(!isAnyNonzero(isNan(rows)), "input");
    const Tensor sorted = gather(rows, -1, sortIndices(rows, false, rows.size(-1)));
    const Tensor position = flatten(quantiles) * static_cast<double>(rows.size(-1) - 1);
    const Tensor below = selectIndices(sorted, -1, floor(position)),
                 above = selectIndices(sorted, -1, -floor(-position));
    const Tensor result = moveAxis(below + (position - floor(position)) * (above - below), -1, 0);
    const Sizes shape = selector.selectOne(sortIndices(rows, false, 1), 1)[1].shape();
    return call.markLastStepInput(reshape(relabelDType(result, rows.dtype()), joinSizes(quantiles.shape(), shape)));
}

} // namespace

void addSelectionFunctions(FunctionTable &table)
{
    table.add("msort", [](Call &call) {
        const Tensor rows = moveAxis(call.getInput(), 0, -1);
        return moveAxis(gather(rows, -1, sortIndices(rows, false, rows.size(-1))), -1, 0);
    });
    table.add("searchsorted", [](Call &call) {
        call.ignore({"out_int32"});
        const bool isRight = call.getChoice("side", {"left", "right"}) == "right";
        const Tensors operands = getCastOperands(call, {"sorted_sequence", "values"});
        const Tensor sorted = call.has("sorter") ? gather(operands[0], -1, call.getTensor("sorter")) : operands[0];
        return searchSorted(sorted, operands[1], call.getBoolean("right") || isRight);
    });
    table.add("bucketize", [](Call &call) {
        call.ignore({"out_int32"});
        const Tensors operands = getCastOperands(call, {"boundaries", "input"});
        return searchSorted(operands[0], operands[1], call.getBoolean("right"));
    });
    table.add("bincount", [](Call &call) {
        const Tensor bins = call.getInput(), weights = call.getTensor("weights", makeFull({}, 1, DType::Int64));
        const std::int64_t usedCount = bins.elementCount() > 0 ? saturateInteger(getNumber(amax(bins, {0}))) + 1 : 0;
        return countBins(bins, std::max(usedCount, call.getInteger("minlength", 0)), weights, weights.dtype());
    });
    table.add("histc", computeHistogram);
    table.add("isin", findMembership);
    table.add("quantile", computeQuantiles);
    table.add("unique", [](Call &call) { return findUnique(call, false); });
    table.add("unique_consecutive", [](Call &call) { return findUnique(call, true); });
    table.setIndependence(Independence::BeforeDim);
    table.addAmbiguous("max", [](Call &call) { return computeExtremum(call, true); });
    table.addAmbiguous("min", [](Call &call) { return computeExtremum(call, false); });
    table.addAmbiguous("argmax", [](Call &call) { return Tensors{findExtremum(call, true, 0)[1]}; });
    table.addAmbiguous("argmin", [](Call &call) { return Tensors{findExtremum(call, false, 0)[1]}; });
    table.addAmbiguous("sort", [](Call &call) { return sortAxis(call, 1); });
    table.addAmbiguous("argsort", [](Call &call) { return Tensors{sortAxis(call, 0)[1]}; });
    table.add("npu_sort_v2", [](Call &call) { return sortAxis(call, 1)[0]; });
    table.addAmbiguous("topk", selectTopK);
    table.addAmbiguous("kthvalue", [](Call &call) {
        const AxisSelector selector(call, false);
        const std::int64_t count = call.getInteger("k");
        return selector.selectOne(slice(sortIndices(selector.rows(), false, count), -1, count - 1, 1), 1);
    });
    table.addAmbiguous("median", [](Call &call) { return selectMedian(call, false); });
    table.addAmbiguous("nanmedian", [](Call &call) { return selectMedian(call, true); });
    table.addAmbiguous("cummax", [](Call &call) { return scanExtremum(call, 1); });
    table.addAmbiguous("cummin", [](Call &call) { return scanExtremum(call, -1); });
}

} // namespace driftscope::reference
