// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// What a dump holds, which selects how it is aligned and evaluated.
enum class InputKind : std::uint8_t {
    Calls, ///< Everything that msprobe's collectors write.
    ForeignCalls, ///< Calls that another tool recorded; their statistics are computed from the tensors.
    NamedTensors, ///< A checkpoint, or other tensors that have names and no execution order.
    Configuration,
    CheckResults, ///< The rows and verdicts of one of msprobe's single-operator checks.
};

/// Dump::level of the parameters that were extracted from a call trace to compare them with a checkpoint.
inline constexpr std::string_view parametersLevel = "parameters";

/// By the prefix of DumpSource::format: "activations/", "tensors/", "configuration/" or "results/".
InputKind getInputKind(const DumpSource &source);
InputKind getInputKind(const Dump &dump);

/// Whether each node is one named value, as buildNameTree() and appendNamedValue() make them.
bool holdsNamedValues(const Dump &dump);
/// Whether the values are settings or reported results, and not tensors.
bool holdsTextValues(const Dump &dump);

/// The relative difference that the printing of recorded statistics can cause; 0 if they have all their digits.
double getStatisticResolution(const Dump &dump, const Value &value);

} // namespace driftscope
