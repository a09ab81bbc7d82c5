// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Statuses.h"

#include "base/Parallel.h"
#include "base/ParallelIds.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace driftscope {
namespace {

TranslatableMessage describeUnreliability(Unreliability unreliability)
{
    if (unreliability == Unreliability::OtherAutogradStep)
        return TranslatableMessage::tr("The two runs seem to record different steps of this backward call.");
    if (unreliability == Unreliability::AuxiliaryOutput)
        return TranslatableMessage::tr("An auxiliary output, whose contents depend on the kernel.");
    return TranslatableMessage::tr("A buffer whose contents are not used.");
}

/// The upper bound of every tolerance of @p row.
double getMaxTolerance(const DiagnosisState &state, AlignedValueId row)
{
    const AlignedNodeId pair = state.input.alignment.rows[row].pair;
    const ErrorRange &range = state.input.profile.getRange(
        std::max<double>(state.normalization.workingRoundoff, state.normalization.values[row].roundoff));
    const bool isGradient
        = state.input.getDirection(pair) != Direction::Forward || state.normalization.relations[pair].isInUpdate;
    return isGradient ? range.backward : range.forward;
}

void assignNonTensorStatus(const DiagnosisState &state, AlignedValueId row, EvaluationBuilder &builder)
{
    const Alignment &alignment = state.input.alignment;
    const NormalizedValue &value = state.normalization.values[row];
    const Value &target = alignment.target->values[alignment.rows[row].target];
    const Value &bench = alignment.bench->values[alignment.rows[row].bench];
    if (target.isTensor() || bench.isTensor())
        builder.flag(row, Status::NotCompared,
                     TranslatableMessage::tr("A tensor on one side and a non-tensor value on the other."));
    else if (value.isProduced && target.kind != ValueKind::Real)
        builder.flag(row, Status::NotCompared,
                     TranslatableMessage::tr("The returned values differ, and no error was traced to them."));
    else if (value.significance > ArgumentSignificance::Computed)
        builder.flag(row, Status::Rounding,
                     TranslatableMessage::tr("The argument differs, but the result does not show it."));
    else if (value.isProduced && value.error > getMaxTolerance(state, row))
        builder.setStatus(row, Status::Inherited);
    if (builder.row(row).status == Status::Rounding)
        builder.evaluation().rows[row].error = unknownError;
}

/// Why a differing row that shows no reported anomaly has a status other than Rounding.
enum class DifferenceCause : std::uint8_t { Rounding, Unreliable, MaskKinds, Anomaly, NonTensor, Intermediate, Inputs };

DifferenceCause classifyDifference(const DiagnosisState &state, AlignedValueId row)
{
    const NormalizedValue &value = state.normalization.values[row];
    const ValueAttribution &attribution = state.detection.values[row];
    if (state.estimation.values[row].isExcluded
        || (value.valueClass == ValueClass::Discrete && value.unreliability != Unreliability::None))
        return DifferenceCause::Unreliable;
    if (value.difference == DifferenceKind::Unknown)
        return DifferenceCause::MaskKinds;
    if (attribution.cause && attribution.exceedsNoise)
        return DifferenceCause::Anomaly;
    if (value.valueClass == ValueClass::NonTensor)
        return DifferenceCause::NonTensor;
    if (attribution.provisionalCause || value.difference == DifferenceKind::Shape)
        return DifferenceCause::Intermediate;
    const bool exceedsRange = value.valueClass == ValueClass::Discrete || value.difference == DifferenceKind::NonFinite
        || value.error > getMaxTolerance(state, row);
    return exceedsRange ? DifferenceCause::Inputs : DifferenceCause::Rounding;
}

void assignDifferenceStatus(const DiagnosisState &state, AlignedValueId row, DifferenceCause cause,
                            EvaluationBuilder &builder)
{
    const auto markNotCompared = [&](const TranslatableMessage &reason) {
        builder.flag(row, Status::NotCompared, reason);
        builder.evaluation().rows[row].error = unknownError;
    };
    switch (cause) {
    case DifferenceCause::Rounding:
        return;
    case DifferenceCause::Unreliable:
        return markNotCompared(describeUnreliability(state.normalization.values[row].unreliability));
    case DifferenceCause::MaskKinds:
        return markNotCompared(
            TranslatableMessage::tr("A boolean mask on one side and an additive mask on the other."));
    case DifferenceCause::Anomaly:
        return builder.setStatus(row, std::max(builder.row(row).status, Status::Inherited));
    case DifferenceCause::NonTensor:
        return assignNonTensorStatus(state, row, builder);
    case DifferenceCause::Intermediate:
        return markNotCompared(
            TranslatableMessage::tr("An intermediate value that the two runs compute or lay out differently."));
    case DifferenceCause::Inputs:
        return builder.flag(
            row, Status::Inherited,
            TranslatableMessage::tr("Beyond the fault-free range, but explained by the errors of its inputs."));
    }
}

void assignTolerances(const DiagnosisState &state, Evaluation &evaluation)
{
    const Alignment &alignment = state.input.alignment;
    float latestTolerance = unknownError; // Past an origin, a threshold includes that origin's error.
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        float &tolerance = evaluation.pairs[pair].tolerance;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const NormalizedValue &value = state.normalization.values[row];
            if (!value.isProduced || value.valueClass != ValueClass::Continuous || !value.isCompared())
                continue;
            const ValueEstimate &estimate = state.estimation.values[row];
            const ValueAttribution &attribution = state.detection.values[row];
            double threshold = estimate.source == EstimateSource::Recomputation
                ? std::max(estimate.threshold, value.error)
                : estimate.threshold;
            if (estimate.gainStep > 0 && estimate.excess > 1)
                threshold = std::min<double>(threshold, value.error / estimate.excess);
            if (attribution.cause && !attribution.anomaly)
                threshold = std::fmin(threshold, latestTolerance);
            tolerance = std::fmax(
                tolerance,
                state.input.isExact ? 0 : static_cast<float>(std::min(threshold, getMaxTolerance(state, row))));
            if (!attribution.cause || attribution.anomaly)
                latestTolerance = tolerance;
        }
    }
}

void assignRowStatuses(const DiagnosisState &state, std::span<const OriginGroup> groups, EvaluationBuilder &builder)
{
    const Alignment &alignment = state.input.alignment;
    Evaluation &evaluation = builder.evaluation();
    Table<AlignedValueId, bool> showsOrigin(alignment.rows.size());
    for (const AlignedValueId row : alignment.rows.ids()) {
        if (evaluation.weights == Agreement::Agree && evaluation.inputs == Agreement::Agree)
            break;
        const NormalizedValue &value = state.normalization.values[row];
        if (value.valueClass != ValueClass::NonTensor && !value.isProduced
            && value.difference != DifferenceKind::Unknown)
            (state.input.flow.isWeight(row) ? evaluation.weights : evaluation.inputs) = Agreement::Agree;
    }
    for (const OriginGroup &group : groups) {
        for (const Origin &origin : group.origins) {
            const ValueAnomaly &anomaly = state.detection.anomalies[origin.anomaly];
            evaluation.pairs[origin.pair].status = Status::Origin;
            if (origin.kind == FindingKind::Weight)
                evaluation.weights = Agreement::Differ;
            if (origin.kind == FindingKind::InputData)
                evaluation.inputs = Agreement::Differ;
            for (const AlignedValueId row :
                 {anomaly.row, origin.kind == FindingKind::Argument ? anomaly.argument : AlignedValueId()}) {
                if (!row)
                    continue;
                showsOrigin[row] = true;
                if (alignment.rows[row].pair != origin.pair)
                    builder.setStatus(row, std::max(builder.row(row).status, Status::Inherited));
                else if (builder.row(row).status != Status::Origin)
                    builder.flag(row, Status::Origin, TranslatableMessage::tr("Error enters here."));
            }
        }
    }
    Table<AlignedValueId, DifferenceCause> causes(alignment.rows.size());
    parallelForIds(alignment.rows.ids(), state.input.task, [&](AlignedValueId row) {
        if (builder.difference(row).differenceKind > DifferenceKind::Identical && !std::as_const(showsOrigin)[row])
            causes[row] = classifyDifference(state, row);
    });
    for (const AlignedValueId row : alignment.rows.ids())
        assignDifferenceStatus(state, row, causes[row], builder);
}

} // namespace

void assignStatuses(const DiagnosisState &state, std::span<const OriginGroup> groups, EvaluationBuilder &builder)
{
    // The two write different fields.
    parallelInvoke(
        {[&] { assignRowStatuses(state, groups, builder); }, [&] { assignTolerances(state, builder.evaluation()); }});
}

} // namespace driftscope
