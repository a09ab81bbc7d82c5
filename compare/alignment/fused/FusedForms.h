// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace driftscope::pairing {

/// A computation that a run can make in one fused call or in several plain ones.
enum class FusedFamily : std::uint8_t {
    Attention,
    MaskedSoftmax,
    RmsNorm,
    RotaryPair, ///< Rotates the query and the key in one call.
    Rotary,
    SwiGlu,
    FastGelu,
    CrossEntropy,
    SoftmaxGating,
    GroupedGating,
    TokenPermute,
    TokenUnpermute,
    DynamicQuantization,
    GroupedProduct,
    QuantizedProduct,
};

/// One instance of a family in one run.
struct FusedForm
{
    FusedFamily family = FusedFamily::Attention;
    bool isFused = false; ///< One call of an operator that computes the whole family.
    bool rotatesHalves = false; ///< A rotation that computes each half of its result by itself.
    std::vector<NodeId> calls; ///< In execution order. The last stands for the form in a pair.
    std::vector<NodeId> resultCalls; ///< The calls whose outputs leave the form.
    /// Earlier calls that prepare an operand, and that some fused operators include: a residual addition before a
    /// norm, the scaling of a query, or the dequantization of a weight.
    std::vector<NodeId> prologue;
};

/// The families for which the runs do not call the same fused operators equally often.
std::set<FusedFamily> findUnequalFamilies(const Dump &target, const NodeOperators &targetOperators, const Dump &bench,
                                          const NodeOperators &benchOperators);

/// Every fused call of @p dump, and the unfused forms of @p unfusedFamilies, in execution order. They do not overlap.
std::vector<FusedForm> findFusedForms(const Dump &dump, const NodeOperators &operators,
                                      const std::set<FusedFamily> &unfusedFamilies);

/// @p form with its prologue among its calls, if the operator of its counterpart includes that prologue.
FusedForm extendForm(FusedForm form, std::string_view ownOperator, std::string_view counterpartOperator);

/// The non-empty tensors that @p node produced, or that it took.
std::vector<ValueId> getCallTensors(const Dump &dump, NodeId node, bool areProduced);

} // namespace driftscope::pairing
