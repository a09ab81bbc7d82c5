// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Detection.h"

#include "compare/diagnosis/AnomalyTable.h"
#include "compare/diagnosis/BranchFlips.h"
#include "compare/diagnosis/Corroboration.h"
#include "compare/diagnosis/UndecidedAnomalies.h"
#include "model/Outcome.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

namespace driftscope {
namespace {

/// What the inputs of the current call amount to.
struct CallAttribution
{
    AlignedNodeId pair;
    AnomalyId cause;
    AnomalyId provisionalCause;
    AnomalyId anomaly; ///< One that the call already has.
    bool hasChangedOperand = false; ///< Indices, a mask or a shape differ for a known cause, so any result can follow.
    bool hasDTypeMismatch = false;
    std::optional<OperandFlips> flips; ///< Computed for the first discrete result that differs.
};

class Detector
{
public:
    Detector(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation,
             std::span<const Finding> localFaults)
        : m_input(input)
        , m_alignment(input.alignment)
        , m_normalization(normalization)
        , m_estimation(estimation)
        , m_constants(input.profile.constants)
        , m_localFaults(localFaults)
    {
        m_result.values.resize(m_alignment.rows.size());
        for (std::size_t index = 0; index < localFaults.size(); ++index) {
            m_localFaultIndices.emplace(localFaults[index].pair, index);
            for (const AlignedNodeId repeat : localFaults[index].repeats)
                m_localFaultIndices.emplace(repeat, index);
        }
    }

    Detection run() &&
    {
        const Agreement outcomes = getOutcomes(m_input.builder.evaluation().outcomes).getAgreement();
        for (const AlignedNodeId pair : m_alignment.pairs.ids()) {
            m_input.task.throwIfCancelled();
            if (!m_alignment.pairs[pair].rows.empty())
                visitCall(pair);
        }
        m_anomalies.resolveProvisional(m_input, m_normalization, outcomes);
        for (ValueAttribution &value : m_result.values) {
            if (!value.cause && m_anomalies.isReported(value.provisionalCause))
                value.cause = value.provisionalCause;
        }
        m_result.anomalies = std::move(m_anomalies).takeAnomalies();
        markUndecidedAnomalies(m_input, m_normalization, m_estimation, m_result.anomalies);
        return std::move(m_result);
    }

private:
    void visitCall(AlignedNodeId pair)
    {
        CallAttribution call{pair};
        if (!m_strongestCause)
            m_noiseLevel = m_estimation.calls[pair].ambientError;
        const IdRange<AlignedValueId> rows = m_alignment.pairs[pair].rows;
        for (const AlignedValueId row : rows) {
            if (!m_normalization.values[row].isProduced)
                visitInput(row, call);
        }
        includeIndirectOperands(call);
        if (const auto fault = m_localFaultIndices.find(pair); fault != m_localFaultIndices.end())
            addLocalFault(fault->second, call);
        for (const AlignedValueId row : rows) {
            if (m_normalization.values[row].isProduced)
                visitOutput(row, call);
        }
        const bool hasResultAnomaly = call.anomaly && m_normalization.values[m_anomalies[call.anomaly].row].isProduced;
        if (!hasResultAnomaly && !call.hasChangedOperand && !m_estimation.calls[pair].mayBeOtherExpert
            && isArgumentConclusive(m_input, m_normalization, pair)) {
            const AlignedValueId output = m_normalization.calls[pair].worstOutput;
            const AnomalyId id = addAnomaly(Symptom::ExcessError, Disposition::Reported, output, call);
            m_anomalies[id].error = std::max<double>(m_anomalies[id].error - m_estimation.calls[pair].inputError,
                                                     m_normalization.workingRoundoff);
        }
    }

    /// Includes the forward values of a backward call, and the sources that no input row shows.
    void includeIndirectOperands(CallAttribution &call)
    {
        const AlignedNodeId forward = m_normalization.relations[call.pair].forward;
        for (const AlignedValueId row : forward ? m_alignment.pairs[forward].rows : IdRange<AlignedValueId>()) {
            call.cause = m_anomalies.selectCause(call.cause, m_result.values[row].cause);
            call.hasChangedOperand |= isChangedOperand(row);
        }
        if (const AlignedValueId producer = m_normalization.calls[call.pair].argumentProducer)
            call.cause = m_anomalies.selectCause(call.cause, m_result.values[producer].cause);
        const OperatorClass category = m_input.getCategory(call.pair);
        if (m_normalization.values[m_alignment.pairs[call.pair].rows[0]].isProduced
            || category == OperatorClass::Receive || category == OperatorClass::Collective)
            call.cause = m_anomalies.selectCause(call.cause, m_strongestCause);
    }

    bool isChangedOperand(AlignedValueId row) const
    {
        const NormalizedValue &value = m_normalization.values[row];
        return m_result.values[row].cause && value.differs()
            && (value.valueClass == ValueClass::Discrete || value.difference == DifferenceKind::Shape
                || value.difference == DifferenceKind::NonFinite);
    }

    void inheritFromProducers(AlignedValueId row)
    {
        ValueAttribution &attribution = m_result.values[row];
        const AlignedValue &ids = m_alignment.rows[row];
        const std::array<ProducerEdge, 2> edges = m_input.getProducers(row);
        for (const ProducerEdge &edge : edges) {
            if (!edge.row)
                continue;
            const ValueAttribution &producer = m_result.values[edge.row];
            attribution.cause = m_anomalies.selectCause(attribution.cause, producer.cause);
            if (m_anomalies.isReported(producer.provisionalCause))
                attribution.cause = m_anomalies.selectCause(attribution.cause, producer.provisionalCause);
            else
                attribution.provisionalCause
                    = m_anomalies.mergeProvisionalCauses(attribution.provisionalCause, producer.provisionalCause);
        }
        const bool hasKnownProducers
            = (!ids.target || edges[0].isSameValue()) && (!ids.bench || edges[1].isSameValue());
        if (!hasKnownProducers && !m_input.flow.isWeight(row)
            && m_normalization.values[row].difference != DifferenceKind::Identical)
            attribution.cause = m_anomalies.selectCause(attribution.cause, m_strongestCause);
    }

    void visitInput(AlignedValueId row, CallAttribution &call)
    {
        const NormalizedValue &value = m_normalization.values[row];
        if (value.valueClass == ValueClass::NonTensor)
            return;
        inheritFromProducers(row);
        const bool isPassedOn = m_input.flow.isContainer(call.pair) && !m_input.flow.isWeight(row);
        if (!isPassedOn)
            visitTensor(row, call);
        finishRow(row);
        const ValueAttribution &attribution = m_result.values[row];
        call.cause = m_anomalies.selectCause(call.cause, attribution.cause);
        if (!isPassedOn)
            call.provisionalCause
                = m_anomalies.mergeProvisionalCauses(call.provisionalCause, attribution.provisionalCause);
        call.hasChangedOperand |= isChangedOperand(row);
        call.hasDTypeMismatch |= value.hasDTypeMismatch;
    }

    void visitOutput(AlignedValueId row, CallAttribution &call)
    {
        ValueAttribution &attribution = m_result.values[row];
        const NormalizedValue &value = m_normalization.values[row];
        const bool isPassedOn
            = m_input.flow.isContainer(call.pair) || m_input.getDirection(call.pair) == Direction::Gradient;
        if (isPassedOn)
            inheritFromProducers(row);
        if (!isPassedOn || m_estimation.values[row].source != EstimateSource::Producer || call.anomaly) {
            attribution.cause = m_anomalies.selectCause(attribution.cause, call.cause);
            attribution.provisionalCause
                = m_anomalies.mergeProvisionalCauses(attribution.provisionalCause, call.provisionalCause);
        }
        if (call.anomaly && m_anomalies[call.anomaly].symptom == Symptom::LocalFault)
            attribution.cause = call.anomaly;
        else if (value.valueClass != ValueClass::NonTensor)
            visitTensor(row, call);
        else if (m_alignment.getPrimaryNode(call.pair).kind == NodeKind::Saved && !attribution.cause
                 && value.error > m_constants.safetyFactor * m_estimation.calls[call.pair].ambientError + 1e-6)
            addAnomaly(Symptom::ExcessError, Disposition::Reported, row, call);
        finishRow(row);
    }

    void visitTensor(AlignedValueId row, CallAttribution &call)
    {
        const NormalizedValue &value = m_normalization.values[row];
        if (m_estimation.values[row].isExcluded
            || (value.valueClass == ValueClass::Discrete && value.unreliability != Unreliability::None))
            return;
        if (value.difference == DifferenceKind::Unknown)
            return visitUncomparedRow(row, call);
        if (value.difference == DifferenceKind::Shape || (value.valueClass == ValueClass::Discrete && value.differs()))
            return visitDiscreteDifference(row, call);
        if (value.valueClass == ValueClass::Discrete)
            return;

        ValueAttribution &attribution = m_result.values[row];
        if (const CallEstimate &estimate = m_estimation.calls[call.pair];
            estimate.mayBeOtherExpert && value.difference == DifferenceKind::Numeric) {
            attribution.cause
                = m_anomalies.selectCause(attribution.cause, m_anomalies.findOrAddTie(estimate.routingCall, row));
            return;
        }
        if (isAnomalous(row, call) || showsOtherIndices(row)) {
            const bool isProvisional = m_estimation.values[row].isProvisional;
            raiseAnomaly(value.difference == DifferenceKind::NonFinite ? Symptom::NonFinite : Symptom::ExcessError, row,
                         isProvisional, call);
        } else if (hasAccumulatedError(row, call)) {
            addAnomaly(Symptom::AccumulatedError, Disposition::Reported, row, call);
        } else {
            if (const AnomalyId id = std::exchange(attribution.provisionalCause, {})) {
                // A scalar such as a mean can agree although the shapes before it differ.
                if (m_anomalies[id].symptom != Symptom::OtherShape
                    || m_alignment.target->getShape(m_alignment.rows[row].target).elementCount > 1)
                    m_anomalies.markResolved(id);
            }
            checkDType(row, call);
        }
    }

    /// Recomputation shows that a call is correct for the indices that it reads, and not that other indices have no
    /// effect.
    bool showsOtherIndices(AlignedValueId row) const
    {
        const ValueEstimate &estimate = m_estimation.values[row];
        const AnomalyId id = m_result.values[row].provisionalCause;
        return id && m_anomalies[id].symptom == Symptom::OtherElements
            && estimate.source == EstimateSource::Recomputation
            && m_normalization.values[row].error > estimate.threshold;
    }

    bool isAnomalous(AlignedValueId row, const CallAttribution &call) const
    {
        const NormalizedValue &value = m_normalization.values[row];
        const ValueEstimate &estimate = m_estimation.values[row];
        const AnomalyId cause = m_result.values[row].cause;
        if (estimate.excess <= m_constants.corroboratedShare)
            return false;
        if (estimate.source == EstimateSource::WeightRange)
            return estimate.excess > 1;
        if (value.difference == DifferenceKind::NonFinite)
            return !m_anomalies.isReported(cause) || m_input.builder.targetOverflow().first == row;
        if (m_input.isExact || (value.isProduced && call.hasChangedOperand))
            return !cause;
        const bool hasOtherArgument
            = (value.isProduced && m_normalization.calls[call.pair].argument && !m_input.flow.isContainer(call.pair))
            || estimate.outlierArgument;
        if (m_anomalies.isReported(cause)) {
            return (hasOtherArgument && estimate.excess > 1)
                || (estimate.excess > m_constants.downstreamFactor
                    && (estimate.hasExactProducer || value.error > m_constants.reachFactor * m_anomalies[cause].reach));
        }
        return estimate.excess > 1
            || (value.unreliability == Unreliability::None && !m_normalization.relations[call.pair].isIntermediate
                && (hasOtherArgument || (!cause && startsLevelShift(m_input, m_estimation, call.pair))));
    }

    bool hasAccumulatedError(AlignedValueId row, const CallAttribution &call) const
    {
        const double range = m_input.profile.getRange(m_normalization.workingRoundoff).forward;
        const ValueEstimate &estimate = m_estimation.values[row];
        return m_normalization.values[row].error > range + estimate.allowance
            && m_estimation.calls[call.pair].ambientError > range && estimate.source == EstimateSource::Profile
            && !m_strongestCause && !m_result.values[row].cause && m_input.getDirection(call.pair) == Direction::Forward
            && m_input.ruleInput.recomputation == nullptr && !m_normalization.relations[call.pair].followsUpdate;
    }

    void visitUncomparedRow(AlignedValueId row, CallAttribution &call)
    {
        ValueAttribution &attribution = m_result.values[row];
        if (m_input.builder.targetOverflow().first == row && !hasBenchOverflow()) {
            addAnomaly(Symptom::NonFinite, Disposition::Provisional, row, call);
        } else if (attribution.provisionalCause && m_normalization.values[row].isProduced
                   && !m_alignment.rows[row].isPaired()
                   && restoresOtherSide(m_input, m_estimation, row, m_anomalies[attribution.provisionalCause].row)) {
            m_anomalies.markResolved(std::exchange(attribution.provisionalCause, {}));
        }
    }

    bool hasBenchOverflow() const
    {
        return std::ranges::any_of(m_alignment.bench->values,
                                   [](const Value &value) { return holdsNonFinite(value) && !holdsMaskFill(value); });
    }

    /// For other shapes, and for other elements in a discrete tensor.
    void visitDiscreteDifference(AlignedValueId row, CallAttribution &call)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueAttribution &attribution = m_result.values[row];
        const bool isShape = value.difference == DifferenceKind::Shape;
        const bool isSelection
            = value.isProduced && !isShape && m_input.getCategory(call.pair) == OperatorClass::IndexSelection;
        if (m_anomalies.isReported(attribution.cause) || (attribution.cause && (!isSelection || call.hasChangedOperand))
            || (value.isProduced && m_input.flow.isContainer(call.pair) && m_input.getProducers(row)[0].isSameValue()))
            return;
        if (const AlignedNodeId routing = m_estimation.calls[call.pair].routingCall;
            routing && !isSelection && !m_input.isExact) {
            attribution.cause = m_anomalies.findOrAddTie(routing, row);
            return;
        }
        if (value.isProduced && !call.flips)
            call.flips = estimateOperandFlips(m_input, m_normalization, m_estimation, call.pair);
        const bool followsPossibleFlip = !m_input.isExact && !isSelection
            && (value.isProduced ? call.flips->hasPossiblyFlippedInput
                                 : isCastFromNoisyValue(m_input, m_normalization, row));
        if (followsPossibleFlip
            || (value.isProduced && !isShape && isExplainedByFlips(m_input, m_normalization, *call.flips, row))) {
            attribution.cause = m_anomalies.findOrAddTie(call.pair, row);
            return;
        }
        if (isShape && m_input.getDirection(call.pair) != Direction::Forward)
            return; // A gradient has the shape of its forward value, which was evaluated.
        const bool isProvisional = isShape || m_normalization.relations[call.pair].isIntermediate
            || m_estimation.values[row].oneSidedCall || attribution.provisionalCause;
        raiseAnomaly(isShape ? Symptom::OtherShape : Symptom::OtherElements, row, isProvisional, call);
    }

    void checkDType(AlignedValueId row, CallAttribution &call)
    {
        const NormalizedValue &value = m_normalization.values[row];
        if (!value.hasDTypeMismatch || m_normalization.hasMixedPrecision || call.hasDTypeMismatch || call.anomaly
            || m_input.flow.isContainer(call.pair) || m_input.getDirection(call.pair) != Direction::Forward
            || m_alignment.pairs[call.pair].reason == PairReason::Decomposed)
            return;
        for (const ProducerEdge &edge : m_input.getProducers(row)) {
            if (!value.isProduced && edge.row && m_normalization.values[edge.row].hasDTypeMismatch)
                return;
        }
        // Only a dtype that is less precise than the working precision adds error.
        const bool addsError = m_input.isExact || value.roundoff > m_normalization.workingRoundoff;
        addAnomaly(Symptom::OtherDType, addsError ? Disposition::Reported : Disposition::Harmless, row, call);
    }

    /// Attributes an anomalous row to a provisional anomaly before it or to its call's anomaly, or else adds one.
    void raiseAnomaly(Symptom symptom, AlignedValueId row, bool isProvisional, CallAttribution &call)
    {
        ValueAttribution &attribution = m_result.values[row];
        const NormalizedValue &value = m_normalization.values[row];
        if (isProvisional) {
            if (!attribution.provisionalCause)
                addAnomaly(symptom, Disposition::Provisional, row, call);
        } else if (isConfirmedBy(attribution.provisionalCause, row)) {
            const AnomalyId id = std::exchange(attribution.provisionalCause, {});
            ValueAnomaly &anomaly = m_anomalies[id];
            anomaly.disposition = Disposition::Reported;
            anomaly.result = row;
            anomaly.error = std::min(value.error, 1.0F);
            anomaly.reach = anomaly.error;
            attribution.cause = id;
            m_strongestCause = m_anomalies.selectCause(m_strongestCause, id);
        } else if (call.anomaly && value.error <= m_constants.sameCauseFactor * m_anomalies[call.anomaly].error) {
            attribution.cause = call.anomaly;
        } else {
            attribution.provisionalCause = {};
            const bool hasEffect = value.isProduced || affectsResult(m_input, m_normalization, m_estimation, row);
            addAnomaly(symptom, hasEffect ? Disposition::Reported : Disposition::Harmless, row, call);
        }
    }

    /// One-sided calls are a likelier cause of @p row than a difference in layout between them.
    bool isConfirmedBy(AnomalyId id, AlignedValueId row) const
    {
        if (!id)
            return false;
        const ValueAnomaly &anomaly = m_anomalies[id];
        const bool isLayout = anomaly.symptom == Symptom::OtherShape
            || m_input.getCategory(anomaly.pair) == OperatorClass::DataMovement;
        return !isLayout || !m_estimation.values[row].oneSidedCall;
    }

    AnomalyId addAnomaly(Symptom symptom, Disposition disposition, AlignedValueId row, CallAttribution &call)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueAttribution &attribution = m_result.values[row];
        ValueAnomaly anomaly{symptom, disposition, call.pair, row};
        anomaly.error
            = value.isCompared() && value.valueClass != ValueClass::Discrete ? std::min(value.error, 1.0F) : 1;
        if (!value.isProduced)
            anomaly.result = m_normalization.calls[call.pair].worstOutput;
        else if (m_alignment.pairs[call.pair].isPaired() && !m_input.flow.isContainer(call.pair))
            anomaly.argument = m_normalization.calls[call.pair].argument;
        anomaly.reach = anomaly.error;
        if (const AnomalyId upstream = m_anomalies.selectCause(attribution.cause, call.cause);
            m_anomalies.isReported(upstream)) {
            anomaly.upstream = upstream;
            anomaly.upstreamReach = m_anomalies[upstream].reach;
        }
        const AnomalyId id = m_anomalies.append(anomaly);
        attribution.anomaly = id;
        if (disposition == Disposition::Provisional)
            attribution.provisionalCause = id;
        if (disposition == Disposition::Reported) {
            attribution.cause = id;
            call.anomaly = id;
            m_strongestCause = m_anomalies.selectCause(m_strongestCause, id);
        }
        return id;
    }

    void addLocalFault(std::size_t index, CallAttribution &call)
    {
        const IdRange<AlignedValueId> rows = m_alignment.pairs[call.pair].rows;
        const AlignedValueId row = m_localFaults[index].row;
        const AnomalyId id = addAnomaly(Symptom::LocalFault, Disposition::Reported,
                                        row && rows.contains(row) ? row : rows[rows.count - 1], call);
        ValueAnomaly &anomaly = m_anomalies[id];
        anomaly.localFaultIndex = index;
        anomaly.error = std::min(m_localFaults[index].importance, 1.0);
        anomaly.reach = anomaly.error;
    }

    void finishRow(AlignedValueId row)
    {
        const NormalizedValue &value = m_normalization.values[row];
        const ValueEstimate &estimate = m_estimation.values[row];
        ValueAttribution &attribution = m_result.values[row];
        if (value.difference == DifferenceKind::Identical
            && (value.isMeasured || m_alignment.mode() == DumpMode::Checksum)) {
            attribution.cause = {};
            attribution.provisionalCause = {};
        }
        attribution.exceedsNoise = value.differs()
            && (m_input.isExact || value.valueClass == ValueClass::Discrete || !value.isCompared()
                || value.error > 2 * m_noiseLevel * estimate.cancellation);
        if (m_anomalies.isReported(attribution.cause) && value.isCompared() && !estimate.isExcluded) {
            double &reach = m_anomalies[attribution.cause].reach;
            reach = std::max<double>(reach, value.error / estimate.cancellation);
            m_strongestCause = m_anomalies.selectCause(m_strongestCause, attribution.cause);
        }
    }

    const DiagnosisInput &m_input;
    const Alignment &m_alignment;
    const NormalizedRuns &m_normalization;
    const Estimation &m_estimation;
    const NoiseConstants &m_constants;
    std::span<const Finding> m_localFaults;
    std::unordered_map<AlignedNodeId, std::size_t> m_localFaultIndices;
    Detection m_result;
    AnomalyTable m_anomalies;
    AnomalyId m_strongestCause; ///< The Reported anomaly with the largest reach.
    double m_noiseLevel = 0; ///< The ambient error before the first Reported anomaly.
};

} // namespace

Detection detectAnomalies(const DiagnosisInput &input, const NormalizedRuns &normalization,
                          const Estimation &estimation, std::span<const Finding> localFaults)
{
    return Detector(input, normalization, estimation, localFaults).run();
}

} // namespace driftscope
