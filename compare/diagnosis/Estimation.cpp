// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Estimation.h"

#include "base/OrderedParallelFor.h"
#include "compare/diagnosis/Allowances.h"
#include "compare/diagnosis/BranchFlips.h"
#include "compare/diagnosis/Conditioning.h"
#include "compare/diagnosis/Correspondence.h"
#include "compare/diagnosis/ErrorSources.h"
#include "compare/diagnosis/ErrorWindow.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// The number of latest calls that can have produced a value whose producer is not recorded.
constexpr std::size_t candidateProducerCount = 4;
constexpr double ambientQuantile = 0.75;
constexpr float infiniteExcess = std::numeric_limits<float>::infinity();

struct ConditionedRow
{
    AlignedValueId row;
    Conditioning conditioning;
};

/// The part of the estimate that does not depend on earlier calls, and so is computed ahead on all cores.
struct ConditionedSlice
{
    IdRange<AlignedNodeId> pairs;
    std::vector<ConditionedRow> rows;
};

class Estimator
{
public:
    Estimator(const DiagnosisInput &input, const NormalizedRuns &normalization)
        : m_input(input)
        , m_alignment(input.alignment)
        , m_normalization(normalization)
        , m_constants(input.profile.constants)
        , m_range(input.profile.getRange(normalization.workingRoundoff))
        , m_allowances(input, normalization)
        , m_conditioner(input, normalization)
        , m_roundoff(normalization.hasMixedPrecision ? normalization.workingRoundoff : 0)
    {
        m_result.values.resize(m_alignment.rows.size());
        m_result.calls.resize(m_alignment.pairs.size());
    }

    Estimation run() &&
    {
        const auto conditionSlice = [&](IdRange<AlignedNodeId> pairs, ConditionedSlice &slice) {
            m_input.task.throwIfCancelled();
            slice.pairs = pairs;
            conditionResults(slice);
        };
        const auto estimateSlice = [&](const ConditionedSlice &slice) {
            m_conditionedRows = slice.rows;
            for (const AlignedNodeId pair : slice.pairs) {
                if (!m_alignment.pairs[pair].rows.empty())
                    estimateCall(pair);
            }
        };
        orderedParallelForIds<ConditionedSlice>(m_alignment.pairs.ids(), conditionSlice, estimateSlice);
        return std::move(m_result);
    }

private:
    /// Thread-safe. A result that a module passes on seldom needs its conditioning, and is left out.
    void conditionResults(ConditionedSlice &slice) const
    {
        CallConditioner conditioner(m_input, m_normalization);
        slice.rows.clear();
        for (const AlignedNodeId pair : slice.pairs) {
            if (m_input.flow.isContainer(pair) || m_input.getDirection(pair) == Direction::Gradient)
                continue;
            for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
                const NormalizedValue &value = m_normalization.values[row];
                if (value.isProduced && value.valueClass == ValueClass::Continuous
                    && value.difference != DifferenceKind::Identical)
                    slice.rows.push_back({row, conditioner.computeConditioning(row)});
            }
        }
    }

    Conditioning takeConditioning(AlignedValueId row)
    {
        if (m_conditionedRows.empty() || m_conditionedRows.front().row != row)
            return m_conditioner.computeConditioning(row);
        const Conditioning conditioning = m_conditionedRows.front().conditioning;
        m_conditionedRows = m_conditionedRows.subspan(1);
        return conditioning;
    }

    void estimateCall(AlignedNodeId pair)
    {
        m_pair = pair;
        m_isForward = m_input.getDirection(pair) == Direction::Forward;
        m_correspondence.emplace(m_input, m_normalization, m_result, pair);
        m_forwardError.reset();
        CallEstimate &call = m_result.calls[pair];
        call.routingCall = m_allowances.enterCall(pair);
        call.mayBeOtherExpert = m_allowances.mayBeOtherExpert();
        call.ambientError = static_cast<float>(m_window.getQuantile(ambientQuantile) + m_normalization.workingRoundoff);
        const IdRange<AlignedValueId> rows = m_alignment.pairs[pair].rows;
        for (const AlignedValueId row : rows) {
            if (!m_normalization.values[row].isProduced)
                estimateInput(row);
        }
        const ErrorSources operands = collectOperands(m_input, m_normalization, m_result, m_pair);
        call.inputError = static_cast<float>(operands.error);
        m_allowances.recordBranches(pair, std::max<double>(operands.error, call.ambientError));

        ErrorWindow::Entry worst{-1};
        for (const AlignedValueId row : rows) {
            const NormalizedValue &value = m_normalization.values[row];
            if (!value.isProduced || value.valueClass == ValueClass::NonTensor)
                continue;
            estimateOutput(row, operands);
            const ValueEstimate &estimate = m_result.values[row];
            if (value.valueClass != ValueClass::Continuous || !value.isCompared()
                || estimate.source == EstimateSource::Producer)
                continue;
            if (estimate.key.pass == NoisePass::Reduced)
                m_maxGradientError = std::max<double>(m_maxGradientError, estimate.carriedError);
            if (const float error = estimate.carriedError / estimate.cancellation; error > worst.error)
                worst = {error, estimate.carriedGain};
        }
        if (worst.error >= 0) {
            call.outputError = worst.error;
            m_window.append(worst);
        }
        m_hasSeenBackward |= !m_isForward;
        if (m_isForward && m_input.getCategory(pair) == OperatorClass::Loss
            && m_normalization.values[rows[0]].differs()) {
            const double logitError = std::max<double>(operands.error, call.ambientError)
                * std::max(1.0, computeMagnitude(m_input, rows[0]).peak);
            m_hiddenGradientError = std::min(logitError, m_constants.hiddenErrorShare * m_range.backward);
        }
    }

    /// Includes the errors of the latest calls, any of which can be a source.
    void includeRecentCalls(ErrorSources &sources) const
    {
        for (std::size_t age = 0; age < std::min(candidateProducerCount, m_window.getSize()); ++age)
            sources.includeError(m_window.getEntry(age).error, m_window.getEntry(age).gain);
    }

    /// Handles a row that is an earlier compared value with the same error.
    bool inheritFromProducer(AlignedValueId row)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        for (const ProducerEdge &edge : m_input.getProducers(row)) {
            if (!edge.isSameValue() || !value.isCompared() || !m_normalization.values[edge.row].isCompared())
                continue;
            const NormalizedValue &produced = m_normalization.values[edge.row];
            const ValueEstimate &producer = m_result.values[edge.row];
            if (value.difference > produced.difference || value.error > 1.01F * produced.error) {
                estimate.hasExactProducer |= edge.confidence > 0.8F && !producer.isProvisional && !producer.isExcluded;
                continue;
            }
            if (producer.source == EstimateSource::None && !produced.isProduced && value.differs())
                continue; // An input of a module, which was not evaluated.
            if ((producer.isProvisional || producer.isExcluded) && value.differs()) {
                if (value.error < 0.99F * produced.error)
                    continue; // The other side has changed the value since.
                estimate = producer;
                estimate.isExcluded = producer.isExcluded;
                estimate.isProvisional = !producer.isExcluded && m_normalization.relations[m_pair].isIntermediate;
                if (!estimate.isProvisional && !estimate.isExcluded)
                    carryObservedError(row);
                return true;
            }
            estimate.source = EstimateSource::Producer;
            estimate.threshold = producer.threshold;
            estimate.reference = producer.reference;
            estimate.carriedError = std::min(value.error, producer.carriedError);
            estimate.carriedGain = value.gain;
            return true;
        }
        return false;
    }

    void estimateInput(AlignedValueId row)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        if (value.valueClass == ValueClass::NonTensor) {
            if (value.significance == ArgumentSignificance::Computed)
                estimate.carriedError = estimate.carriedGain = value.error;
            return;
        }
        if (value.valueClass == ValueClass::Discrete) {
            const ProducerEdge edge = m_input.getProducers(row)[0];
            if (edge.isSameValue() && !(value.isMeasured && !value.differs()))
                estimate.carriedError = m_result.values[edge.row].carriedError;
            estimate.oneSidedCall = collectProducers(m_input, m_result, row).oneSidedCall;
            return;
        }
        if (inheritFromProducer(row))
            return;
        if (m_input.flow.isWeight(row) && value.isCompared())
            return estimateWeight(row);

        ErrorSources sources = collectProducers(m_input, m_result, row);
        const std::array<ProducerEdge, 2> edges = m_input.getProducers(row);
        const bool isLinked = edges[0].confidence > 0.3F || edges[1].confidence > 0.3F;
        estimate.hasExactProducer &= value.isMeasured || sources.oneSidedCall;
        if (!estimate.hasExactProducer && !m_input.flow.isWeight(row)
            && (value.isCompared() || !(edges[0].isSameValue() || edges[1].isSameValue())))
            includeRecentCalls(sources);
        if (m_normalization.relations[m_pair].isInUpdate && !estimate.hasExactProducer)
            sources.allowance = 2 * m_maxGradientError; // Gradients of any layer, accumulated or rescaled.
        if (m_normalization.relations[m_pair].isInUpdate && m_alignment.target->sources.front().step.value_or(0) > 0)
            sources.allowance += 4 * m_range.updatedWeight; // The optimizer's state, from earlier steps.
        if (!estimate.hasExactProducer)
            sources.error = std::max(sources.error, getForwardError());
        const bool isFirstOfPass = m_isForward
            ? m_window.getSize() == 0 && m_alignment.getPrimaryValue(row).requiresGrad.value_or(true)
            : !m_hasSeenBackward && computeMagnitude(m_input, row).count > 1;
        if (isFirstOfPass && !isLinked)
            sources.allowance += m_range.externalInput;

        // What a module passes to the calls inside it is evaluated there.
        if (!value.isCompared() || m_input.flow.isContainer(m_pair))
            return carrySourceError(row, sources);
        estimateThreshold(row, sources, sources.oneSidedCall ? NoiseCategory::Substituted : NoiseCategory::Unrecorded,
                          {}, false);
    }

    void estimateWeight(AlignedValueId row)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        const double roundoff = m_normalization.hasMixedPrecision
            ? std::max<double>(value.roundoff, m_normalization.workingRoundoff)
            : value.roundoff;
        // The running statistics of a normalization change with every call.
        const AlignedNodeId module = m_alignment.tree.parent(m_pair);
        const bool isUpdated = m_normalization.relations[m_pair].followsUpdate
            || (m_input.getCategory(m_pair) == OperatorClass::Normalization && module
                && m_alignment.getPrimaryNode(module).call > 0
                && m_alignment.getPrimaryValue(row).requiresGrad == false);
        m_hasWeightError |= value.differs();
        estimate.source = EstimateSource::WeightRange;
        estimate.threshold
            = static_cast<float>(isUpdated ? m_range.updatedWeight : m_input.profile.getRange(roundoff).weight);

        estimate.reference = estimate.threshold;
        estimate.excess = computeExactExcess(value).value_or(value.error / estimate.threshold);
        carryObservedError(row);
    }

    void estimateOutput(AlignedValueId row, ErrorSources sources)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        const Node &node = m_alignment.getPrimaryNode(m_pair);
        const OperatorClass category = m_input.getCategory(m_pair);
        const bool isPassedOn = m_input.flow.isContainer(m_pair) || node.direction == Direction::Gradient;
        if (isOneSidedCall(m_alignment, m_pair)
            && !(isPassedOn && collectProducers(m_input, m_result, row).oneSidedCall)) {
            sources.oneSidedCall = m_pair;
            if (const AlignedValueId outlier = m_normalization.calls[m_pair].argument)
                sources.outlierArgument = outlier;
        }
        if (value.valueClass == ValueClass::Discrete)
            return estimateDiscreteOutput(row, sources);
        if (category != OperatorClass::DataMovement && category != OperatorClass::Lookup)
            m_roundoff = std::max(m_roundoff, std::min<double>(value.roundoff, m_normalization.workingRoundoff));
        if (isPassedOn && inheritFromProducer(row))
            return;
        estimate.hasExactProducer = false;

        const bool hasInputs = !m_normalization.values[getArgumentRows(m_input, m_normalization, m_pair)[0]].isProduced;
        const bool isExternal = category == OperatorClass::Receive || node.kind == NodeKind::Saved;
        if (isPassedOn) {
            const ErrorSources inner = collectProducers(m_input, m_result, row);
            sources.includeError(inner.error, 0);
            sources.sensitivity = inner.sensitivity;
            sources.oneSidedCall = inner.oneSidedCall ? inner.oneSidedCall
                : isOneSidedCall(m_alignment, m_pair) ? m_pair
                                                      : AlignedNodeId();
            sources.outlierArgument = inner.outlierArgument;
        }
        const bool isModelled = hasInputs && !isExternal && category != OperatorClass::Collective
            && (!isPassedOn || (!m_isForward && category != OperatorClass::Unknown));
        if (!isModelled)
            includeRecentCalls(sources);
        if (isExternal)
            sources.allowance += m_range.externalInput;
        if (m_normalization.relations[m_pair].isInUpdate
            && (category == OperatorClass::Divide || category == OperatorClass::Composite))
            sources.allowance += std::sqrt(sources.error); // Adam's quotient is the sign of a gradient near zero.

        Conditioning conditioning;
        if (value.difference != DifferenceKind::Identical)
            conditioning = takeConditioning(row);
        conditioning.isReduced |= node.direction == Direction::Gradient;
        if (!hasInputs && m_isForward)
            conditioning.sensitivity = m_constants.maxConditionNumber;
        if (!value.isCompared()) {
            sources.sensitivity = std::max(sources.sensitivity, conditioning.sensitivity);
            return carrySourceError(row, sources);
        }
        const bool isSubstituted = sources.oneSidedCall || m_alignment.pairs[m_pair].reason == PairReason::Decomposed;
        if (!isPassedOn && category != OperatorClass::DataMovement)
            sources.oneSidedCall = {}; // The error first shows in this call's result, so this call is the suspect.
        estimateThreshold(row, sources, isSubstituted ? NoiseCategory::Substituted : getNoiseCategory(category),
                          conditioning, true);
        if (m_correspondence->isVerifiedByRecomputation(row)) {
            estimate.source = EstimateSource::Recomputation;
            estimate.excess = 0;
            estimate.isExcluded = false;
            estimate.isProvisional = false;
            carryObservedError(row);
        }
    }

    /// Statistics do not show which elements of a mask or of an index tensor flipped.
    void estimateDiscreteOutput(AlignedValueId row, const ErrorSources &sources)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        estimate.oneSidedCall = isOneSidedCall(m_alignment, m_pair) ? m_pair : AlignedNodeId();
        if (value.isMeasured && !value.differs())
            return;
        double error = sources.allowance / 2;
        if (sources.error > 0)
            error = std::max(
                error, computeFlipError(sources.error + m_roundoff, computeMagnitude(m_input, row).count, m_constants));
        estimate.carriedError = static_cast<float>(error);
    }

    /// The largest error among the values of the current call's forward call.
    double getForwardError()
    {
        if (!m_forwardError) {
            m_forwardError = 0;
            for (const AlignedValueId row : getForwardRows(m_input, m_normalization, m_pair))
                m_forwardError = std::max<double>(*m_forwardError, m_result.values[row].carriedError);
        }
        return *m_forwardError;
    }

    /// The median error of the same row in the three preceding instances of its block. Anomalies count as 0.
    double computeSiblingError(AlignedValueId row) const
    {
        const std::size_t offset = row.index() - m_alignment.pairs[m_pair].rows.first;
        std::array<float, 3> errors = {};
        AlignedNodeId sibling = m_normalization.relations[m_pair].previousSibling;
        for (std::size_t index = 0; sibling && index < errors.size(); ++index) {
            const AlignedValueId siblingRow = m_alignment.pairs[sibling].rows[offset];
            errors[index] = m_result.values[siblingRow].excess > 1 ? 0 : m_normalization.values[siblingRow].error;
            sibling = m_normalization.relations[sibling].previousSibling;
        }
        return std::max(std::min(errors[0], errors[1]), std::min(std::max(errors[0], errors[1]), errors[2]));
    }

    /// The error of the loss gradient and of updated weights, which the operands' statistics need not show.
    double computeHiddenError() const
    {
        const bool hasUpdatedWeights = m_normalization.relations[m_pair].followsUpdate && m_hasWeightError;
        return std::max(m_isForward ? 0 : m_hiddenGradientError,
                        hasUpdatedWeights ? m_constants.hiddenErrorShare * m_range.updatedWeight : 0);
    }

    /// The excess of a row that no threshold applies to.
    std::optional<float> computeExactExcess(const NormalizedValue &value) const
    {
        if (value.difference == DifferenceKind::NonFinite || (m_input.isExact && value.differs()))
            return infiniteExcess;
        return value.differs() ? std::nullopt : std::optional(0.0F);
    }

    void estimateThreshold(AlignedValueId row, const ErrorSources &sources, NoiseCategory category,
                           const Conditioning &conditioning, bool hasProducer)
    {
        const NormalizedValue &value = m_normalization.values[row];
        ValueEstimate &estimate = m_result.values[row];
        const double accumulator = std::min<double>(value.roundoff, getTraits(DType::Float32).unitRoundoff);
        const double rounding = std::max<double>(value.roundoff, m_roundoff)
            + accumulator * (m_constants.kernelRoundoffs + std::sqrt(conditioning.termCount) / 2);
        const double ambient = estimate.hasExactProducer ? 0 : m_window.getQuantile(ambientQuantile);
        const double hiddenError = value.isMeasured && hasProducer ? 0 : computeHiddenError();
        const double level = (std::max({sources.error, ambient, hiddenError}) + rounding) * conditioning.cancellation;
        const double sensitivity = std::max(conditioning.sensitivity, sources.sensitivity);
        const double siblingError = value.differs() && !estimate.hasExactProducer ? computeSiblingError(row) : 0;
        const double allowance
            = (sources.allowance + m_allowances.getAllowance(row, hasProducer)) * conditioning.cancellation;

        const NoisePass pass = m_isForward ? NoisePass::Forward
            : conditioning.isReduced       ? NoisePass::Reduced
                                           : NoisePass::Backward;
        estimate.key = {category, pass, m_normalization.workingRoundoff > 0x1p-20, value.isMeasured};
        const NoiseQuantiles quantiles = m_input.profile.getQuantiles(estimate.key);
        // Few dominant elements are a noisy sample of the error level, and do not average out in the norm.
        const double effectiveCount
            = value.differs() ? computeMagnitude(m_input, row).getEffectiveCount() : m_constants.maxIndependentCount;
        const double averaging = std::sqrt(std::min(effectiveCount, m_constants.maxIndependentCount));
        const double reference = std::max(level * sensitivity, siblingError) * (1 + 1.5 / averaging);
        estimate.source = EstimateSource::Profile;
        estimate.cancellation = static_cast<float>(conditioning.cancellation);
        estimate.reference = static_cast<float>(reference);
        estimate.allowance = static_cast<float>(allowance);
        estimate.threshold = static_cast<float>(m_constants.safetyFactor * quantiles.error * reference + allowance);
        if (value.hasGain) {
            const double step = std::max(value.gain - sources.maxGain, sources.minGain - value.gain);
            estimate.gainStep = static_cast<float>(std::max(
                0.0, step - value.gainResolution - allowance * std::min(1.0, std::max(allowance, 2 / averaging))));
            estimate.gainReference
                = static_cast<float>(std::max(level * std::sqrt(sensitivity), siblingError) / averaging);
        }
        const double gainThreshold = m_constants.safetyFactor * quantiles.gain * estimate.gainReference;
        estimate.excess = computeExactExcess(value).value_or(
            std::max(value.error / estimate.threshold,
                     value.hasGain ? static_cast<float>(estimate.gainStep / gainThreshold) : 0));

        estimate.isExcluded = estimate.excess > 1 && value.unreliability != Unreliability::None;
        estimate.isProvisional = estimate.excess > 1 && !estimate.isExcluded
            && m_normalization.relations[m_pair].isIntermediate && !m_correspondence->mustCorrespond(row);
        if (estimate.isExcluded || estimate.isProvisional) {
            estimate.carriedError = static_cast<float>(sources.error);
            estimate.cancellation = 1;
        } else {
            carryObservedError(row);
        }
        estimate.oneSidedCall
            = estimate.excess > m_constants.corroboratedShare ? sources.oneSidedCall : AlignedNodeId();
        estimate.outlierArgument = estimate.oneSidedCall ? sources.outlierArgument : AlignedValueId();
    }

    void carryObservedError(AlignedValueId row)
    {
        m_result.values[row].carriedError = m_normalization.values[row].error;
        m_result.values[row].carriedGain = m_normalization.values[row].gain;
    }

    /// A row that was not compared adds no tolerance: it passes on the observed error of its sources.
    void carrySourceError(AlignedValueId row, const ErrorSources &sources)
    {
        ValueEstimate &estimate = m_result.values[row];
        estimate.carriedError = static_cast<float>(sources.error);
        estimate.carriedGain = static_cast<float>(std::clamp(
            sources.maxGain >= -sources.minGain ? sources.maxGain : sources.minGain, -sources.error, sources.error));
        estimate.sensitivity = static_cast<float>(sources.sensitivity);
        estimate.oneSidedCall = sources.oneSidedCall;
        estimate.outlierArgument = sources.outlierArgument;
        estimate.isExcluded = m_normalization.values[row].unreliability != Unreliability::None;
    }

    const DiagnosisInput &m_input;
    const Alignment &m_alignment;
    const NormalizedRuns &m_normalization;
    const NoiseConstants &m_constants;
    const ErrorRange &m_range;
    Allowances m_allowances;
    CallConditioner m_conditioner;
    std::span<const ConditionedRow> m_conditionedRows; ///< The rest of the current slice.
    ErrorWindow m_window;
    Estimation m_result;
    double m_roundoff; ///< The largest unit roundoff of the arithmetic so far, up to the working precision's.
    double m_maxGradientError = 0;
    double m_hiddenGradientError = 0;
    bool m_hasSeenBackward = false;
    bool m_hasWeightError = false;

    // The current call.
    AlignedNodeId m_pair;
    bool m_isForward = true;
    std::optional<double> m_forwardError;
    std::optional<CallCorrespondence> m_correspondence;
};

} // namespace

Estimation estimateErrors(const DiagnosisInput &input, const NormalizedRuns &normalization)
{
    return Estimator(input, normalization).run();
}

} // namespace driftscope
