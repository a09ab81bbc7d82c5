// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "model/DType.h"

#include <array>
#include <optional>
#include <vector>

namespace driftscope {

/// A node's values are stored in this order.
enum class ValueRole : std::uint8_t {
    Input, ///< A positional argument; in a backward node, an arriving gradient.
    Keyword,
    Parameter,
    Output,
    Result, ///< A parameter's gradient or a saved debug value: produced here, and named without a role.
};

inline bool isProduced(ValueRole role)
{
    return role >= ValueRole::Output;
}

enum class ValueKind : std::uint8_t {
    Null,
    Tensor,
    Integer,
    Real,
    Boolean,
    String,
    DTypeName,
    Device,
    Size,
    Slice,
    ProcessGroup, ///< `shape` holds the group's ranks.
    Other,
};

enum class Statistic : std::uint8_t { Max, Min, Mean, Norm };
inline constexpr std::array allStatistics = {Statistic::Max, Statistic::Min, Statistic::Mean, Statistic::Norm};

/// How the dump wrote a number. Absent is not NaN and not zero.
enum class NumberForm : std::uint8_t { Absent, Real, Integer, Boolean };

/// One leaf of a record: a tensor or a plain argument. Each gives one side of a report row.
struct Value
{
    /// By Statistic. A plain number repeats its value four times.
    std::array<double, 4> statistics = {};
    std::array<NumberForm, 4> forms = {};
    NodeId node;
    StringId slot; ///< Interned position below the role: "0", "1.0", "mask", "weight". May be empty for Result.
    StringId typeName; ///< Interned; what the Dtype column shows: "torch.float32", "<class 'int'>". None for Null.
    /// A plain value as Python prints it. For a tensor, "<Max> <Min>" where a double cannot hold them; for a
    /// tensor in a batched point-to-point call, "<op> <peer> <group id>".
    StringId text;
    StringId checksum;
    StringId file; ///< A bare name inside the source's tensor directory.
    StringId placement; ///< Set for the local shard of a DTensor; see model/Placement.h.
    ShapeId shape;
    DerivationId derivation; ///< Set for a tensor that is computed from others instead of recorded.
    std::uint16_t source = 0; ///< Index into Dump::sources.
    ValueRole role = ValueRole::Input;
    ValueKind kind = ValueKind::Null;
    DType dtype = DType::Unknown;
    std::optional<bool> requiresGrad;
    bool isUnwritten = false; ///< Known to be a buffer that was recorded before anything was written to it.

    bool isTensor() const { return kind == ValueKind::Tensor; }

    bool hasStatistic(Statistic which) const { return forms[static_cast<std::size_t>(which)] != NumberForm::Absent; }
    /// 0 if it is absent. For inner loops, where GCC passes an optional through memory.
    double getStatistic(Statistic which) const
    {
        return hasStatistic(which) ? statistics[static_cast<std::size_t>(which)] : 0;
    }

    std::optional<double> statistic(Statistic which) const
    {
        return hasStatistic(which) ? std::optional(getStatistic(which)) : std::nullopt;
    }

    void setStatistic(Statistic which, double number, NumberForm form = NumberForm::Real)
    {
        statistics[static_cast<std::size_t>(which)] = number;
        forms[static_cast<std::size_t>(which)] = form;
    }
};

/// How a tensor that no run recorded follows from tensors that one did: shards, the parts of a fused projection, or
/// an operand in another layout.
struct Derivation
{
    enum class Operation : std::uint8_t {
        Concatenate,
        Sum,
        View, ///< The row-major elements of the one part, indexed by `dimensions` and `strides`.
        // Boolean attention masks, in which true keeps a position.
        KeepMask, ///< From a part that is true where it keeps, or from an additive mask.
        ExcludeMask, ///< From a part that is nonzero where it excludes.
        BandMask, ///< Keeps the `diagonals` of a matrix of `dimensions`. The part's elements are not read.
        Gather, ///< The `runs` of the one part: some of its tokens, in the shape `dimensions`.
    };

    Operation operation = Operation::Concatenate;
    int axis = 0;
    std::vector<ValueId> parts; ///< In the same dump.
    /// Each part is this many equal blocks along the axis, and the whole takes one from each in turn, as when gate
    /// and up projections are sharded separately.
    std::int64_t blocks = 1;
    bool isMirrored = false; ///< Every second block takes the parts in reverse order, as context parallelism does.
    double factor = 1; ///< Multiplies the result.
    std::vector<std::int64_t> dimensions;
    std::vector<std::int64_t> strides;
    std::vector<std::int64_t> diagonals; ///< The minimum and the maximum of column - row.
    std::int64_t offset = 0; ///< The index in the part of a view's first element.
    /// For Gather, triples of an offset, a token count and a width, in elements. For each of `blocks` blocks, which lie
    /// strides[0] apart, the result has `width` elements of each token of each run. Tokens lie strides[1] apart.
    std::vector<std::int64_t> runs;

    bool operator==(const Derivation &) const = default;
};

} // namespace driftscope
