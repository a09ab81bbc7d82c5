// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/ValueMatcher.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope::pairing {

/// Where the batch, head, sequence and feature axes lie in a tensor's row-major elements.
struct HeadLayout
{
    enum Axis : std::uint8_t { Batch, Head, Sequence, Feature };

    std::array<std::int64_t, 4> lengths = {1, 1, 1, 1};
    std::array<std::int64_t, 4> strides = {};
    std::optional<Axis> batchMergedInto; ///< The axis that also runs over the batch, whose length is then 1.
};

std::vector<std::int64_t> computeRowMajorStrides(const std::vector<std::int64_t> &dimensions);

/// Reads a layout such as "BSND". H is N·D with @p headCount heads, T is B·S, and M is B·N. Nothing if @p letters do
/// not describe @p shape.
std::optional<HeadLayout> parseHeadLayout(std::string_view letters, const Shape &shape, std::int64_t headCount = 1);

/// Separates a merged batch axis, using the batch size of the other side. Returns whether the sizes then agree.
bool reconcileBatch(PerSide<HeadLayout> &layouts);

/// Adds values to the dumps of two runs. Each dump is copied when it is first changed.
class CanonicalValues
{
public:
    explicit CanonicalValues(PerSide<DumpPtr> &dumps);

    /// With the added values. Adding one invalidates references into it.
    const Dump &getDump(Side side) const { return *m_dumps[side]; }
    /// As it was before any value was added.
    const Dump &getOriginal(Side side) const { return *m_originals[side]; }

    /// Row-major views of @p values with the same shape. Grouped key and value heads are repeated. Nothing if the
    /// lengths of the axes differ otherwise.
    std::optional<ValuePair> alignLayouts(ValuePair values, PerSide<HeadLayout> layouts);
    /// Permutes the bench's axes if that gives the target's shape. @p isTransposed also exchanges those of a square
    /// matrix.
    ValuePair alignAxes(ValuePair values, bool isTransposed = false);
    /// Broadcasts two masks to one shape, if they can be.
    std::optional<ValuePair> broadcast(ValuePair values);

    ValueId derive(Side side, Derivation derivation);
    ValueId addView(Side side, ValueId value, std::vector<std::int64_t> dimensions, std::vector<std::int64_t> strides);
    /// A view of @p value that declares @p dtype, if that is a narrower type of its family; otherwise @p value.
    ValueId narrow(Side side, ValueId value, DType dtype, std::string_view typeName);
    /// A view of @p value that declares @p dtype. Its elements are read as they were recorded.
    ValueId declareType(Side side, ValueId value, DType dtype, std::string_view typeName);
    /// @p value as a value of @p node: itself, or a view of all of it.
    ValueId moveTo(Side side, ValueId value, NodeId node, ValueRole role, std::string_view slot);

    /// A keyword argument of each of @p nodes. Numbers that differ only in their last digits become equal.
    ValuePair addNumbers(const NodePair &nodes, std::string_view name, PerSide<double> numbers);
    ValuePair addStrings(const NodePair &nodes, std::string_view name, const PerSide<std::string> &texts);

private:
    Dump &edit(Side side);
    /// @p value if it was added here, and otherwise a view of all of it.
    ValueId makeEditable(Side side, ValueId value);
    ValueId addKeyword(Side side, NodeId node, std::string_view name, Value value, std::string_view text);

    PerSide<DumpPtr> &m_dumps;
    PerSide<std::shared_ptr<Dump>> m_copies;
    PerSide<DumpPtr> m_originals;
};

} // namespace driftscope::pairing
