// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The name under which each enumerator is stored. The quoted names are in users' files and must never change.

#include "model/Comparison.h"
#include "model/Generation.h"
#include "model/Mapping.h"
#include "model/Outcome.h"
#include "model/RankSummary.h"
#include "model/TimeSeries.h"

namespace driftscope::saved {

// clang-format off
constexpr std::string_view getStoredName(PairReason value)
{
    using enum PairReason;
    switch (value) {
    case Unpaired: return "Unpaired";
    case SameName: return "SameName";
    case Equivalent: return "Equivalent";
    case Structure: return "Structure";
    case Parameters: return "Parameters";
    case Forward: return "Forward";
    case Recomputed: return "Recomputed";
    case Fused: return "Fused";
    case Decomposed: return "Decomposed";
    case Mapping: return "Mapping";
    case Manual: return "Manual";
    }
    return {};
}

constexpr std::string_view getStoredName(DType value)
{
    using enum DType;
    switch (value) {
    case Unknown: return "Unknown";
    case Bool: return "Bool";
    case Int8: return "Int8";
    case Int16: return "Int16";
    case Int32: return "Int32";
    case Int64: return "Int64";
    case UInt8: return "UInt8";
    case UInt16: return "UInt16";
    case UInt32: return "UInt32";
    case UInt64: return "UInt64";
    case Float8E4M3: return "Float8E4M3";
    case Float8E4M3Fnuz: return "Float8E4M3Fnuz";
    case Float8E5M2: return "Float8E5M2";
    case Float8E5M2Fnuz: return "Float8E5M2Fnuz";
    case Float8E8M0: return "Float8E8M0";
    case Float4E2M1: return "Float4E2M1";
    case HiFloat8: return "HiFloat8";
    case Float16: return "Float16";
    case BFloat16: return "BFloat16";
    case Float32: return "Float32";
    case Float64: return "Float64";
    case Complex64: return "Complex64";
    case Complex128: return "Complex128";
    }
    return {};
}

constexpr std::string_view getStoredName(Severity value)
{
    using enum Severity;
    switch (value) {
    case Info: return "Info";
    case Warning: return "Warning";
    case Error: return "Error";
    }
    return {};
}

constexpr std::string_view getStoredName(Framework value)
{
    using enum Framework;
    switch (value) {
    case Unknown: return "Unknown";
    case PyTorch: return "PyTorch";
    case MindSpore: return "MindSpore";
    case MindTorch: return "MindTorch";
    }
    return {};
}

constexpr std::string_view getStoredName(DumpMode value)
{
    using enum DumpMode;
    switch (value) {
    case Structure: return "Structure";
    case Checksum: return "Checksum";
    case Statistics: return "Statistics";
    case Tensor: return "Tensor";
    }
    return {};
}

constexpr std::string_view getStoredName(NodeKind value)
{
    using enum NodeKind;
    switch (value) {
    case Module: return "Module";
    case Api: return "Api";
    case Group: return "Group";
    case Saved: return "Saved";
    }
    return {};
}

constexpr std::string_view getStoredName(Direction value)
{
    using enum Direction;
    switch (value) {
    case Forward: return "Forward";
    case Backward: return "Backward";
    case Gradient: return "Gradient";
    }
    return {};
}

constexpr std::string_view getStoredName(FindingKind value)
{
    using enum FindingKind;
    switch (value) {
    case InputData: return "InputData";
    case Weight: return "Weight";
    case Argument: return "Argument";
    case DTypeChange: return "DTypeChange";
    case ShapeChange: return "ShapeChange";
    case OneSidedOperator: return "OneSidedOperator";
    case WrongResult: return "WrongResult";
    case LostPrecision: return "LostPrecision";
    case ChangedBetween: return "ChangedBetween";
    case BackwardOnly: return "BackwardOnly";
    case IndexMismatch: return "Choice";
    case Overflow: return "Overflow";
    case Growth: return "Growth";
    case Communication: return "Communication";
    case ReplicaMismatch: return "ReplicaMismatch";
    case Divergence: return "Parting";
    case Spike: return "Spike";
    case Threshold: return "Threshold";
    case Outcome: return "Outcome";
    case Hyperparameter: return "Hyperparameter";
    case WeightUpdate: return "WeightUpdate";
    case MissingGradient: return "MissingGradient";
    case ParameterSharing: return "ParameterSharing";
    case GradientClipping: return "GradientClipping";
    case RandomState: return "RandomState";
    case ReducedPrecision: return "ReducedPrecision";
    case Configuration: return "Configuration";
    case MissingTensor: return "MissingTensor";
    }
    return {};
}

constexpr std::string_view getStoredName(DivergenceCause value)
{
    using enum DivergenceCause;
    switch (value) {
    case Tie: return "Tie";
    case Sampling: return "Sampling";
    case Fault: return "Fault";
    case Prompt: return "Prompt";
    case Undetermined: return "Undetermined";
    }
    return {};
}

constexpr std::string_view getStoredName(OutcomeKind value)
{
    using enum OutcomeKind;
    switch (value) {
    case Loss: return "Loss";
    case Output: return "Output";
    case GradientNorm: return "GradientNorm";
    case Weights: return "Weights";
    }
    return {};
}

constexpr std::string_view getStoredName(Phase value)
{
    using enum Phase;
    switch (value) {
    case WeightBefore: return "WeightBefore";
    case Activation: return "Activation";
    case ActivationGradient: return "ActivationGradient";
    case LocalGradient: return "LocalGradient";
    case Communication: return "Communication";
    case Gradient: return "Gradient";
    case OptimizerState: return "OptimizerState";
    case WeightAfter: return "WeightAfter";
    }
    return {};
}

constexpr std::string_view getStoredName(Agreement value)
{
    using enum Agreement;
    switch (value) {
    case Unknown: return "Unknown";
    case Agree: return "Agree";
    case Differ: return "Differ";
    }
    return {};
}

constexpr std::string_view getStoredName(MappingPreset value)
{
    using enum MappingPreset;
    switch (value) {
    case None: return "None";
    case Fsdp: return "Fsdp";
    case Megatron: return "Megatron";
    }
    return {};
}

constexpr std::string_view getStoredName(MeasureState value)
{
    using enum MeasureState;
    switch (value) {
    case NoFiles: return "NoFiles";
    case Pending: return "Pending";
    case Measured: return "Measured";
    case Empty: return "Empty";
    case ShapeMismatch: return "ShapeMismatch";
    case Unreadable: return "Unreadable";
    }
    return {};
}

constexpr std::string_view getStoredName(Exchange value)
{
    using enum Exchange;
    switch (value) {
    case Send: return "Send";
    case Receive: return "Receive";
    case FromRoot: return "FromRoot";
    case ToRoot: return "ToRoot";
    case AmongAll: return "AmongAll";
    }
    return {};
}

constexpr std::string_view getStoredName(Status value)
{
    using enum Status;
    switch (value) {
    case Identical: return "Identical";
    case Rounding: return "Rounding";
    case NotCompared: return "NotCompared";
    case Unpaired: return "Unpaired";
    case Inherited: return "Inherited";
    case Origin: return "Origin";
    }
    return {};
}

constexpr std::string_view getStoredName(Verdict value)
{
    using enum Verdict;
    switch (value) {
    case Match: return "Match";
    case Inconclusive: return "Inconclusive";
    case Diverged: return "Diverged";
    }
    return {};
}

constexpr std::string_view getStoredName(RuleSetKind value)
{
    using enum RuleSetKind;
    switch (value) {
    case Rounding: return "Rounding";
    case Exact: return "Exact";
    case Msprobe: return "Msprobe";
    case MsprobeClassic: return "MsprobeClassic";
    }
    return {};
}

constexpr std::string_view getStoredName(OverflowLevel value)
{
    using enum OverflowLevel;
    switch (value) {
    case None: return "None";
    case Medium: return "Medium";
    case High: return "High";
    case Critical: return "Critical";
    }
    return {};
}

constexpr std::string_view getStoredName(ValueRole value)
{
    using enum ValueRole;
    switch (value) {
    case Input: return "Input";
    case Keyword: return "Keyword";
    case Parameter: return "Parameter";
    case Output: return "Output";
    case Result: return "Result";
    }
    return {};
}

constexpr std::string_view getStoredName(ValueKind value)
{
    using enum ValueKind;
    switch (value) {
    case Null: return "Null";
    case Tensor: return "Tensor";
    case Integer: return "Integer";
    case Real: return "Real";
    case Boolean: return "Boolean";
    case String: return "String";
    case DTypeName: return "DTypeName";
    case Device: return "Device";
    case Size: return "Size";
    case Slice: return "Slice";
    case ProcessGroup: return "ProcessGroup";
    case Other: return "Other";
    }
    return {};
}

constexpr std::string_view getStoredName(RecomputationState value)
{
    using enum RecomputationState;
    switch (value) {
    case NotApplicable: return "NotApplicable";
    case Recomputed: return "Recomputed";
    case UnknownOperator: return "UnknownOperator";
    case UnsupportedArguments: return "UnsupportedArguments";
    case MissingTensor: return "MissingTensor";
    case Nondeterministic: return "Nondeterministic";
    case TooLarge: return "TooLarge";
    case MissingRanks: return "MissingRanks";
    case LastAutogradStep: return "LastAutogradStep";
    }
    return {};
}

constexpr std::string_view getStoredName(LocalErrorPattern value)
{
    using enum LocalErrorPattern;
    switch (value) {
    case None: return "None";
    case Gain: return "Gain";
    case Offset: return "Offset";
    case Rounding: return "Rounding";
    case Tf32: return "Tf32";
    case Hf32: return "Hf32";
    case ZeroedTail: return "ZeroedTail";
    case StaleRow: return "StaleRow";
    case NoWrite: return "NoWrite";
    case Region: return "Region";
    case RowGains: return "RowGains";
    case Permutation: return "Permutation";
    case Saturation: return "Saturation";
    case NonFinite: return "NonFinite";
    }
    return {};
}

constexpr std::string_view getStoredName(NumberForm value)
{
    using enum NumberForm;
    switch (value) {
    case Absent: return "Absent";
    case Real: return "Real";
    case Integer: return "Integer";
    case Boolean: return "Boolean";
    }
    return {};
}

constexpr std::string_view getStoredName(TokenScope value)
{
    using enum TokenScope;
    switch (value) {
    case Whole: return "Whole";
    case CommonTokens: return "CommonTokens";
    case CommonTokensWithContext: return "CommonTokensWithContext";
    case Incomparable: return "Incomparable";
    }
    return {};
}

constexpr std::string_view getStoredName(Derivation::Operation value)
{
    using enum Derivation::Operation;
    switch (value) {
    case Concatenate: return "Concatenate";
    case Sum: return "Sum";
    case View: return "View";
    case KeepMask: return "KeepMask";
    case ExcludeMask: return "ExcludeMask";
    case BandMask: return "BandMask";
    case Gather: return "Gather";
    }
    return {};
}
// clang-format on

/// Indexed by enumerator value, and empty where there is no enumerator.
template<typename Enum>
inline constexpr auto enumeratorNames = [] {
    std::array<std::string_view, 48> names;
    for (std::size_t index = 0; index < names.size(); ++index)
        names[index] = getStoredName(static_cast<Enum>(index));
    return names;
}();

} // namespace driftscope::saved
