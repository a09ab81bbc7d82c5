// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "base/TranslatableMessage.h"
#include "model/LocalError.h"

#include <optional>

namespace driftscope {

enum class FindingKind : std::uint8_t {
    InputData,
    Weight,
    Argument,
    DTypeChange,
    ShapeChange,
    OneSidedOperator,
    WrongResult,
    LostPrecision,
    ChangedBetween, ///< A value left its producer intact and reached its consumer changed.
    BackwardOnly,
    IndexMismatch, ///< Integer ids, such as routed experts, differ.
    Overflow,
    Growth,
    Communication, ///< Error arrives in a collective or a receive, so another rank may be its source.
    ReplicaMismatch,
    Divergence, ///< From some step on, a monitored tensor differs from the bench's.
    Spike,
    Threshold, ///< A rule of a threshold rule set fired.
    Outcome, ///< A loss, output, gradient or weight disagrees, and no origin accounts for it.
    Hyperparameter, ///< Of the optimizer or of gradient clipping.
    WeightUpdate,
    MissingGradient, ///< Frozen or detached on one side.
    ParameterSharing, ///< Tied on one side only.
    GradientClipping,
    RandomState, ///< Such as a dropout mask.
    ReducedPrecision, ///< A device mode such as TF32 or HF32.
    Configuration,
    MissingTensor,
};

/// The untranslated word in JSON: "input-data".
std::string_view getKeyword(FindingKind kind);
TranslatableMessage describe(FindingKind kind);

struct SourceLine
{
    std::string file;
    int line = 0;
    std::string code;

    bool operator==(const SourceLine &) const = default;
};

/// One cause of divergence, however many nodes it strikes. It reads whole without its comparison.
struct Finding
{
    FindingKind kind = FindingKind::WrongResult;
    std::string node; ///< The first node struck, as the target's own dump names it.
    std::string benchNode;
    std::optional<int> step;
    std::optional<int> rank;
    /// Names the cause without call numbers or measured values, so it survives a rerun: for benign marks and reloads.
    std::string key;

    TranslatableMessage summary; ///< One plain sentence.
    std::vector<TranslatableMessage> evidence;
    TranslatableMessage advice;
    std::optional<LocalFault> localFault; ///< Set if the call disagrees with its float64 reference.
    SourceLine targetSource;
    SourceLine benchSource;

    double error = 0; ///< Relative error where it enters; infinite for NaN.
    double importance = 0; ///< Larger explains more of the divergence. Comparable between comparisons.
    std::size_t inheritedCount = 0;
    bool isLowConfidence = false;
    bool isSuppressed = false; ///< Marked by the user: still listed, last, but no longer a divergence.
    /// Of the suppression with this key, if there is one. It stops applying when `error` grows well past this.
    std::optional<double> acceptedError;

    AlignedNodeId pair;
    AlignedValueId row; ///< The value that shows it best, if one does.
    std::vector<AlignedNodeId> repeats; ///< The later nodes with the same cause.
};

} // namespace driftscope
