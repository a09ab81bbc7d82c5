// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorClass.h"
#include "model/Dump.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace driftscope {

/// A property of an operator that its category does not imply. resources/operators.txt spells it in kebab case.
enum class OperatorFlag : std::uint32_t {
    Commutative = 1U << 0U, ///< The first two operands can be exchanged.
    Random = 1U << 1U, ///< The result depends on a random generator, unless an argument disables that.
    Convolution = 1U << 2U,
    TakesWeights = 1U << 3U, ///< The tensors other than the data are usually parameters.
    ShapeOnly = 1U << 4U, ///< Reads only the shape, dtype and device of the first argument: `zeros_like`.
    Creation = 1U << 5U, ///< The result depends on the elements of no tensor: `zeros`, `arange`, `zeros_like`.
    View = 1U << 6U, ///< Returns the elements of the first argument, all of them and in the same row-major order.
    Permutation = 1U << 7U, ///< Returns each element of the first argument once, in another order.
    Cast = 1U << 8U, ///< Converts the dtype or the device.
    Comparison = 1U << 9U, ///< Returns booleans.
    Quantization = 1U << 10U, ///< Rounds its result to a narrow type.
    Fused = 1U << 11U, ///< A device kernel that replaces several plain operators.
    Optimizer = 1U << 12U, ///< Updates parameters.
    Send = 1U << 13U, ///< Point-to-point send.
    Reducing = 1U << 14U, ///< A collective that combines the elements of several ranks arithmetically.
    Replicating = 1U << 15U, ///< A collective after which all ranks hold the same result.
    FromRoot = 1U << 16U, ///< A collective in which one rank sends to all.
    ToRoot = 1U << 17U, ///< A collective in which all ranks send to one.
    Batched = 1U << 18U, ///< A list of point-to-point operations.
    LeadingBias = 1U << 19U, ///< The first argument is added to the product of the next two: `addmm`.
    Grouped = 1U << 20U, ///< Processes only the rows that `group_list` or `group_index` covers; the rest is padding.
    MovesRows = 1U << 21U, ///< Row i of the result need not come from row i of the input. Implied by Permutation.
};

/// How a call uses the elements of a tensor argument.
enum class ArgumentAccess : std::uint8_t {
    Read,
    ReadWrite, ///< Updated in place. The dump records the elements before the call.
    Write, ///< Overwritten without being read, so the recorded elements may be uninitialized.
};

/// A formal parameter. All views point into the registry's text.
struct OperatorParameter
{
    std::string_view name; ///< As PyTorch or torch_npu documents it. The `self` of a method is named "input".
    std::string_view aliases; ///< Other accepted keywords, separated by '/'.
    std::string_view
        defaultText; ///< As Python prints it, strings in single quotes; empty if the parameter is required.
    /// "tensor", "number", "int", "bool" or "str" where that selects an overload; "dtype" or "device", which dumps omit
    /// when passed by position; otherwise empty.
    std::string_view type;
    ArgumentAccess access = ArgumentAccess::Read;
    bool isKeywordOnly = false;
    bool isVariadic = false; ///< Takes one list, or all remaining positional arguments: `view(2, 3)`.
};

/// One overload.
struct OperatorSignature
{
    /// The prefixes ("Torch") and spellings ("view_as") that the overload is limited to, separated by ','.
    std::string_view scope;
    std::vector<OperatorParameter> parameters;
};

struct OperatorOutput
{
    std::string_view name;
    /// A by-product that the equivalent plain calls do not return. It may be uninitialized or differ between kernels.
    bool isAuxiliary = false;
};

/// One line of resources/operators.txt.
struct OperatorDefinition
{
    /// The canonical name: PyTorch's or torch_npu's, with '_' for '.', without in-place suffix or `_foreach_` prefix.
    /// Collectives start with "dist_". Examples: "add", "bmm", "linalg_vector_norm", "npu_rms_norm", "dist_all_reduce".
    std::string_view name;
    /// Operators of one family can be counterparts in two runs: "matmul" for `mm` and `bmm`. Defaults to `name`.
    std::string_view family;
    OperatorClass category = OperatorClass::Unknown;
    std::uint32_t flags = 0;
    std::vector<OperatorSignature> signatures; ///< Empty if only the category is known.
    std::vector<OperatorOutput> outputs; ///< Empty for an operator with one result.

    bool hasFlag(OperatorFlag flag) const { return (flags & static_cast<std::uint32_t>(flag)) != 0; }
    bool isAuxiliaryOutput(std::size_t index) const { return index < outputs.size() && outputs[index].isAuxiliary; }
};

/// The operator that a node's name denotes, and the form in which it was called.
struct ResolvedOperator
{
    const OperatorDefinition *definition = nullptr; ///< Null for an unknown operator. Valid until the program exits.
    std::string_view prefix; ///< The API family that selects overloads: "Torch", "Tensor", "Functional"...
    std::string_view spelling; ///< The name or alias that matched, as the registry spells it.
    bool isInPlace = false; ///< `add_`, `__iadd__`: writes its first argument.
    bool isReversed = false; ///< `__rsub__`: the first two positional arguments are exchanged.
    bool isForeach = false; ///< `_foreach_add`: applies the operator to each element of its list arguments.
    bool isModule = false; ///< A module class whose forward pass is this operator.
    /// A module class that matched only by its suffix, such as "Attention". Only its category and flags are known.
    bool isGenericModule = false;

    explicit operator bool() const { return definition != nullptr; }
    /// The canonical name; empty for an unknown operator.
    std::string_view getName() const { return definition != nullptr ? definition->name : std::string_view(); }
    OperatorClass getCategory() const { return definition != nullptr ? definition->category : OperatorClass::Unknown; }
    bool hasFlag(OperatorFlag flag) const { return definition != nullptr && definition->hasFlag(flag); }
};

/// Looks up Node::prefix and Node::operation: ("Tensor", "__rsub__"), ("Aten", "add_.Tensor"), ("Module", "Linear").
/// API names match whole, never as substrings. Thread-safe, like every function of the registry.
ResolvedOperator resolveOperator(std::string_view prefix, std::string_view operation);
/// Also distinguishes `mindspore.ops`, whose prefix is "Functional" too, as the prefix "Ops".
ResolvedOperator resolveOperator(const Dump &dump, NodeId node);

/// The operator whose canonical name is @p name, or null.
const OperatorDefinition *findOperator(std::string_view name);

/// The operator of every node of a dump, resolved once for each distinct name.
class NodeOperators
{
public:
    explicit NodeOperators(const Dump &dump);

    const ResolvedOperator &operator[](NodeId node) const { return m_operators[m_indices[node]]; }
    const std::vector<ResolvedOperator> &getDistinctOperators() const { return m_operators; }
    /// The index of the operator of @p node in getDistinctOperators().
    std::uint32_t getIndex(NodeId node) const { return m_indices[node]; }

private:
    std::vector<ResolvedOperator> m_operators;
    Table<NodeId, std::uint32_t> m_indices;
};

} // namespace driftscope
