// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/CanonicalValues.h"

#include "compare/alignment/Similarity.h"
#include "model/Derive.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace driftscope::pairing {
namespace {

/// Whether products of the dimensions can be formed without overflow.
bool hasOrdinarySize(const Shape &shape)
{
    return shape.elementCount < std::numeric_limits<std::int64_t>::max()
        && std::ranges::all_of(shape.dimensions, [](std::int64_t length) { return length > 0; });
}

bool isRowMajor(const std::vector<std::int64_t> &dimensions, const std::vector<std::int64_t> &strides)
{
    const std::vector<std::int64_t> expected = computeRowMajorStrides(dimensions);
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
        if (dimensions[axis] > 1 && strides[axis] != expected[axis])
            return false;
    }
    return true;
}

} // namespace

std::vector<std::int64_t> computeRowMajorStrides(const std::vector<std::int64_t> &dimensions)
{
    std::vector<std::int64_t> strides(dimensions.size(), 1);
    for (std::size_t axis = dimensions.size(); axis-- > 1;) {
        if (__builtin_mul_overflow(strides[axis], dimensions[axis], &strides[axis - 1]))
            strides[axis - 1] = 0;
    }
    return strides;
}

std::optional<HeadLayout> parseHeadLayout(std::string_view letters, const Shape &shape, std::int64_t headCount)
{
    using enum HeadLayout::Axis;
    if (letters.size() != shape.dimensions.size() || !hasOrdinarySize(shape) || headCount < 1)
        return std::nullopt;
    const std::vector<std::int64_t> strides = computeRowMajorStrides(shape.dimensions);
    HeadLayout layout;
    for (std::size_t index = 0; index < letters.size(); ++index) {
        const std::size_t position = std::string_view("BNSDMTH").find(letters[index]);
        if (position == std::string_view::npos)
            return std::nullopt;
        constexpr std::array axes = {Batch, Head, Sequence, Feature, Head, Sequence, Feature};
        const HeadLayout::Axis axis = axes[position];
        layout.lengths[axis] = shape.dimensions[index];
        layout.strides[axis] = strides[index];
        if (letters[index] == 'M' || letters[index] == 'T')
            layout.batchMergedInto = axis;
        if (letters[index] == 'H') {
            layout.lengths[Head] = headCount;
            layout.lengths[Feature] /= headCount;
            layout.strides[Head] = strides[index] * layout.lengths[Feature];
        }
    }
    return makeShape(layout.lengths).elementCount == shape.elementCount ? std::optional(layout) : std::nullopt;
}

bool reconcileBatch(PerSide<HeadLayout> &layouts)
{
    for (const Side side : bothSides) {
        HeadLayout &own = layouts[side];
        const std::int64_t batchSize = layouts[opposite(side)].lengths[HeadLayout::Batch];
        if (!own.batchMergedInto || own.lengths[*own.batchMergedInto] % batchSize != 0)
            continue;
        const HeadLayout::Axis axis = *std::exchange(own.batchMergedInto, std::nullopt);
        own.lengths[axis] /= batchSize;
        own.lengths[HeadLayout::Batch] = batchSize;
        own.strides[HeadLayout::Batch] = own.strides[axis] * own.lengths[axis];
    }
    return layouts[TargetSide].lengths[HeadLayout::Batch] == layouts[BenchSide].lengths[HeadLayout::Batch];
}

CanonicalValues::CanonicalValues(PerSide<DumpPtr> &dumps)
    : m_dumps(dumps)
    , m_originals(dumps)
{
}

Dump &CanonicalValues::edit(Side side)
{
    if (!m_copies[side])
        m_dumps[side] = m_copies[side] = std::make_shared<Dump>(*m_dumps[side]);
    return *m_copies[side];
}

ValueId CanonicalValues::derive(Side side, Derivation derivation)
{
    return appendDerivedValue(edit(side), std::move(derivation));
}

ValueId CanonicalValues::addView(Side side, ValueId value, std::vector<std::int64_t> dimensions,
                                 std::vector<std::int64_t> strides)
{
    return derive(side,
                  {.operation = Derivation::Operation::View,
                   .parts = {value},
                   .dimensions = std::move(dimensions),
                   .strides = std::move(strides)});
}

std::optional<ValuePair> CanonicalValues::alignLayouts(ValuePair values, PerSide<HeadLayout> layouts)
{
    using enum HeadLayout::Axis;
    if (!reconcileBatch(layouts))
        return std::nullopt;
    const Side viewed = layouts[TargetSide].lengths[Head] < layouts[BenchSide].lengths[Head] ? TargetSide : BenchSide;
    const HeadLayout &own = layouts[viewed];
    const HeadLayout &other = layouts[opposite(viewed)];
    if (own.lengths[Sequence] != other.lengths[Sequence] || own.lengths[Feature] != other.lengths[Feature]
        || other.lengths[Head] % own.lengths[Head] != 0)
        return std::nullopt;

    std::array order = {Batch, Head, Sequence, Feature};
    std::ranges::stable_sort(order, std::greater(), [&](HeadLayout::Axis axis) { return other.strides[axis]; });
    std::vector<std::int64_t> dimensions;
    std::vector<std::int64_t> strides;
    for (const HeadLayout::Axis axis : order) {
        dimensions.push_back(own.lengths[axis]);
        strides.push_back(own.strides[axis]);
        if (axis == Head) {
            dimensions.push_back(other.lengths[Head] / own.lengths[Head]);
            strides.push_back(0);
        }
    }
    const Shape shape = getDump(opposite(viewed)).getShape(values[opposite(viewed)]);
    if (isRowMajor(dimensions, strides) && elementsCorrespond(shape, getDump(viewed).getShape(values[viewed])))
        return values;
    values[viewed] = addView(viewed, values[viewed], std::move(dimensions), std::move(strides));
    Dump &dump = edit(viewed);
    dump.values[values[viewed]].shape = dump.shapes.intern(shape.dimensions);
    return values;
}

ValuePair CanonicalValues::alignAxes(ValuePair values, bool isTransposed)
{
    const Shape target = getDump(TargetSide).getShape(values[TargetSide]);
    const Shape bench = getDump(BenchSide).getShape(values[BenchSide]);
    isTransposed = isTransposed && target.dimensions.size() == 2 && target.dimensions[0] == target.dimensions[1];
    if ((elementsCorrespond(target, bench) && !isTransposed) || !hasOrdinarySize(bench)
        || !std::ranges::is_permutation(target.dimensions, bench.dimensions))
        return values;
    const std::vector<std::int64_t> benchStrides = computeRowMajorStrides(bench.dimensions);
    std::vector<std::int64_t> unusedLengths = bench.dimensions;
    std::vector<std::int64_t> strides;
    for (const std::int64_t length : target.dimensions) {
        const auto found = std::ranges::find(unusedLengths, length);
        *found = -1;
        strides.push_back(benchStrides[static_cast<std::size_t>(found - unusedLengths.begin())]);
    }
    if (isTransposed)
        std::ranges::reverse(strides);
    values[BenchSide] = addView(BenchSide, values[BenchSide], target.dimensions, std::move(strides));
    return values;
}

std::optional<ValuePair> CanonicalValues::broadcast(ValuePair values)
{
    PerSide<std::vector<std::int64_t>> dimensions;
    for (const Side side : bothSides)
        dimensions[side] = getDump(side).getShape(values[side]).dimensions;
    std::vector<std::int64_t> common(std::max(dimensions[TargetSide].size(), dimensions[BenchSide].size()), 1);
    for (std::vector<std::int64_t> &own : dimensions) {
        own.insert(own.begin(), common.size() - own.size(), 1);
        for (std::size_t axis = 0; axis < common.size(); ++axis) {
            if (own[axis] < 1 || (own[axis] > 1 && common[axis] > 1 && own[axis] != common[axis]))
                return std::nullopt;
            common[axis] = std::max(common[axis], own[axis]);
        }
    }
    for (const Side side : bothSides) {
        std::vector<std::int64_t> strides = computeRowMajorStrides(dimensions[side]);
        for (std::size_t axis = 0; axis < common.size(); ++axis)
            strides[axis] = dimensions[side][axis] == 1 ? 0 : strides[axis];
        if (getDump(side).getShape(values[side]).dimensions != common)
            values[side] = addView(side, values[side], common, std::move(strides));
    }
    return values;
}

ValueId CanonicalValues::makeEditable(Side side, ValueId value)
{
    if (!getOriginal(side).values.ids().contains(value))
        return value;
    const std::vector<std::int64_t> &dimensions = getOriginal(side).getShape(value).dimensions;
    return addView(side, value, dimensions, computeRowMajorStrides(dimensions));
}

ValueId CanonicalValues::narrow(Side side, ValueId value, DType dtype, std::string_view typeName)
{
    const DTypeTraits &own = getTraits(getDump(side).values[value].dtype);
    if (own.family != getTraits(dtype).family || own.bytes <= getTraits(dtype).bytes)
        return value;
    return declareType(side, value, dtype, typeName);
}

ValueId CanonicalValues::declareType(Side side, ValueId value, DType dtype, std::string_view typeName)
{
    value = makeEditable(side, value);
    Dump &dump = edit(side);
    dump.values[value].dtype = dtype;
    dump.values[value].typeName = dump.strings.intern(typeName);
    return value;
}

ValueId CanonicalValues::moveTo(Side side, ValueId value, NodeId node, ValueRole role, std::string_view slot)
{
    if (getOriginal(side).values.ids().contains(value) && getOriginal(side).values[value].node == node)
        return value;
    value = makeEditable(side, value);
    Dump &dump = edit(side);
    dump.values[value].node = node;
    dump.values[value].role = role;
    dump.values[value].slot = dump.strings.intern(slot);
    return value;
}

ValueId CanonicalValues::addKeyword(Side side, NodeId node, std::string_view name, Value value, std::string_view text)
{
    Dump &dump = edit(side);
    value.node = node;
    value.source = dump.nodes[node].source;
    value.role = ValueRole::Keyword;
    value.slot = dump.strings.intern(name);
    value.text = dump.strings.intern(text);
    value.typeName = dump.strings.intern(value.kind == ValueKind::Real ? "<class 'float'>" : "<class 'str'>");
    return dump.values.add(value);
}

ValuePair CanonicalValues::addNumbers(const NodePair &nodes, std::string_view name, PerSide<double> numbers)
{
    constexpr double float32Tolerance = 2e-7; // Kernels take their scalars as float32.
    if (computeRelativeDifference(numbers[TargetSide], numbers[BenchSide]) <= float32Tolerance)
        numbers[BenchSide] = numbers[TargetSide];
    ValuePair values;
    for (const Side side : bothSides) {
        Value value{.kind = ValueKind::Real};
        value.statistics.fill(numbers[side]);
        value.forms.fill(NumberForm::Real);
        constexpr int digitCount = 9;
        std::array<char, 32> text = {};
        const char *end
            = std::to_chars(text.begin(), text.end(), numbers[side], std::chars_format::general, digitCount).ptr;
        values[side] = addKeyword(side, nodes[side], name, value, {text.data(), end});
    }
    return values;
}

ValuePair CanonicalValues::addStrings(const NodePair &nodes, std::string_view name, const PerSide<std::string> &texts)
{
    ValuePair values;
    for (const Side side : bothSides)
        values[side] = addKeyword(side, nodes[side], name, {.kind = ValueKind::String}, texts[side]);
    return values;
}

} // namespace driftscope::pairing
