// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Formatting.h"

#include "compare/diagnosis/BranchFlips.h"
#include "compare/diagnosis/Descriptions.h"
#include "compare/diagnosis/Growth.h"
#include "compare/diagnosis/WrongResultFormatting.h"
#include "compare/inspect/ErrorPattern.h"
#include "compare/metrics/MaskFill.h"
#include "compare/metrics/ValueReader.h"
#include "compare/operators/OperatorRegistry.h"
#include "model/Names.h"
#include "model/NumberPhrases.h"

#include <cmath>
#include <optional>
#include <string>
#include <utility>

namespace driftscope {
namespace {

/// A finding from statistics has low confidence below this multiple of its threshold.
constexpr double minConfidentExcess = 3;

class FindingFormatter
{
public:
    FindingFormatter(const DiagnosisState &state, const Origin &origin)
        : m_state(state)
        , m_input(state.input)
        , m_alignment(state.input.alignment)
        , m_origin(origin)
        , m_anomaly(state.detection.anomalies[origin.anomaly])
        , m_estimate(state.estimation.values[m_anomaly.row])
        , m_row(m_anomaly.row)
        , m_ids(m_alignment.rows[m_row])
    {
    }

    Finding format(bool readsTensors) &&
    {
        if (readsTensors)
            findPattern();
        const AlignedValueId keyRow = m_origin.kind == FindingKind::Argument ? m_anomaly.argument
            : m_ids.pair == m_origin.pair                                    ? m_row
                                                                             : AlignedValueId();
        m_finding = m_input.builder.startFinding(m_origin.kind, m_origin.pair, keyRow);
        // The key keeps the plain kind: a suppression must not depend on whether a pattern was recognized.
        if (m_origin.kind == FindingKind::WrongResult && m_pattern.kind == PatternKind::LostPrecision)
            m_finding.kind = FindingKind::LostPrecision;
        m_finding.error = m_input.builder.difference(m_row).error;
        formatSummary();
        formatEvidence();
        return std::move(m_finding);
    }

private:
    TranslatableMessage describeCall() const { return describePair(m_alignment, m_origin.pair); }
    std::string formatLabel() const { return formatRowLabel(m_alignment, m_row); }
    TranslatableMessage describeTargetValue() const { return describeValue(*m_alignment.target, m_ids.target); }
    TranslatableMessage describeBenchValue() const { return describeValue(*m_alignment.bench, m_ids.bench); }
    void addEvidence(TranslatableMessage message) { m_finding.evidence.push_back(std::move(message)); }

    void findPattern()
    {
        const RuleInput &ruleInput = m_input.ruleInput;
        if (!ruleInput.tensors || !ruleInput.measurements.measured(m_row)
            || !isInexact(m_alignment.getPrimaryValue(m_row).dtype))
            return;
        const TensorMetrics &metrics = ruleInput.measurements.of(m_row);
        const bool hasNoFill = m_alignment.bench->values[m_ids.bench].statistic(Statistic::Min) > maxMaskFill;
        try {
            m_pattern = recognizePattern(*openValue(*m_alignment.target, m_ids.target, *ruleInput.tensors),
                                         *openValue(*m_alignment.bench, m_ids.bench, *ruleInput.tensors),
                                         m_estimate.reference, m_input.task,
                                         hasNoFill && metrics.note.empty() ? &metrics : nullptr);
        } catch (const Error &) {
            m_pattern = {}; // The finding is valid without a pattern.
        }
    }

    void formatSummary()
    {
        switch (m_origin.kind) {
        case FindingKind::InputData:
            return formatInputData();
        case FindingKind::Weight:
            return formatWeight();
        case FindingKind::Argument:
            return formatArgument();
        case FindingKind::DTypeChange:
            return formatDTypeChange();
        case FindingKind::ShapeChange:
            return formatShapeChange();
        case FindingKind::OneSidedOperator:
            return formatOneSidedOperator();
        case FindingKind::ChangedBetween:
            return formatChangedBetween();
        case FindingKind::IndexMismatch:
            return formatIndexMismatch();
        case FindingKind::Overflow:
            return formatOverflow();
        case FindingKind::Communication:
            return formatCommunication();
        case FindingKind::RandomState:
            return formatRandomState();
        default:
            return formatWrongResult(m_state, m_origin, m_pattern, m_finding);
        }
    }

    /// The parameter of the enclosing module that the differing value can be an indexed part of, such as one expert's
    /// matrix: it has the value's dtype, a multiple of its elements and a range that contains the value's.
    AlignedValueId findIndexedParameter() const
    {
        const AlignedNodeId module = m_alignment.tree.parent(m_origin.pair);
        if (!module || !m_ids.target)
            return {};
        const Dump &dump = *m_alignment.target;
        const Value &part = dump.values[m_ids.target];
        const std::int64_t partCount = part.isTensor() ? dump.getShape(m_ids.target).elementCount : 0;
        if (partCount <= 0 || !part.statistic(Statistic::Max))
            return {};
        for (const AlignedValueId row : m_alignment.pairs[module].rows) {
            const ValueId id = m_alignment.rows[row].target;
            if (!id || dump.values[id].role != ValueRole::Parameter || dump.values[id].dtype != part.dtype)
                continue;
            const Value &whole = dump.values[id];
            if (dump.getShape(id).elementCount % partCount == 0
                && whole.statistic(Statistic::Max) >= part.statistic(Statistic::Max)
                && whole.statistic(Statistic::Min) <= part.statistic(Statistic::Min))
                return row;
        }
        return {};
    }

    void formatInputData()
    {
        if (const AlignedValueId parameter = findIndexedParameter()) {
            m_finding.summary = TranslatableMessage::tr(
                                    "The argument %2 of %1 differs by %3, and is probably a slice of the parameter %4.")
                                    .arg(describeCall())
                                    .arg(formatLabel())
                                    .arg(describeError(m_finding.error))
                                    .arg(formatRowLabel(m_alignment, parameter));
            m_finding.advice = TranslatableMessage::tr(
                "Check how this parameter is loaded and ordered, and the indices that select the slice.");
            return;
        }
        if (m_origin.pair != m_anomaly.pair) {
            m_finding.summary = TranslatableMessage::tr("A tensor that %1 holds, such as a buffer, differs by %2.")
                                    .arg(describeCall())
                                    .arg(describeError(m_finding.error));
            m_finding.advice = TranslatableMessage::tr(
                "Check how the tensor is initialized, and whether casting the model has rounded it.");
            m_finding.targetSource = m_input.builder.startFinding(m_origin.kind, m_anomaly.pair).targetSource;
            m_finding.benchSource = m_input.builder.startFinding(m_origin.kind, m_anomaly.pair).benchSource;
            return;
        }
        m_finding.summary = TranslatableMessage::tr("The argument %2 of %1 differs, and no recorded call produced it.")
                                .arg(describeCall())
                                .arg(formatLabel());
        m_finding.advice = TranslatableMessage::tr(
            "Check the samples, their order, the seeds, and any buffer or parameter that this tensor is taken from.");
    }

    void formatWeight()
    {
        // An API call has a weight's position; the module around it has the name.
        std::string name = formatLabel();
        const AlignedNodeId module = m_alignment.tree.parent(m_origin.pair);
        for (const AlignedValueId row : module ? m_alignment.pairs[module].rows : IdRange<AlignedValueId>()) {
            if (m_alignment.getPrimaryValue(row).role == ValueRole::Parameter
                && m_input.getProducers(row)[0].row == m_row)
                name = formatRowLabel(m_alignment, row);
        }
        m_finding.summary = m_anomaly.symptom == Symptom::OtherShape
            ? TranslatableMessage::tr("The parameter %2 of %1 is %3 and on the bench %4.")
                  .arg(describeCall())
                  .arg(name)
                  .arg(describeTargetValue())
                  .arg(describeBenchValue())
            : TranslatableMessage::tr("The parameter %2 of %1 differs by %3.")
                  .arg(describeCall())
                  .arg(name)
                  .arg(describeError(m_finding.error));
        m_finding.advice = TranslatableMessage::tr("Load the same checkpoint on both sides, and check how this "
                                                   "parameter is converted, initialised and updated.");
    }

    void formatArgument()
    {
        const AlignedValueId argument = m_anomaly.argument;
        const Value &value = m_alignment.getPrimaryValue(argument);
        const Dump &dump = m_alignment.getPrimaryDump(m_origin.pair);
        const NodeId node = m_alignment.getPrimaryNodeId(m_origin.pair);
        const std::string label = formatRowLabel(m_alignment, argument);
        const bool isOperand
            = m_alignment.rows[argument].isPaired() && !value.isTensor() && (label == "other" || label == "input");
        const std::string_view operatorName = isOperand ? resolveOperator(dump, node).getName() : std::string_view();
        const std::string_view path = dump.getModulePath(node);
        const bool namesModule = (operatorName == "mul" || operatorName == "add")
            && path.find_first_not_of("0123456789") != std::string_view::npos;
        TranslatableMessage sentence = operatorName == "mul"
            ? TranslatableMessage::tr("%1 multiplies by %2, the bench by %3.")
            : operatorName == "add" ? TranslatableMessage::tr("%1 adds %2, the bench %3.")
                                    : TranslatableMessage::tr("%1 is called with %4 = %2, the bench with %3.");
        m_finding.summary = std::move(sentence)
                                .arg(namesModule ? TranslatableMessage::verbatim(path) : describeCall())
                                .arg(describeArgument(m_alignment, argument, &AlignedValue::target))
                                .arg(describeArgument(m_alignment, argument, &AlignedValue::bench))
                                .arg(label);
        m_finding.advice
            = TranslatableMessage::tr("Find where this value is set on each side, and make the two equal.");
    }

    void formatDTypeChange()
    {
        m_finding.summary = TranslatableMessage::tr("%1 has %2 in %3, the bench in %4.")
                                .arg(describeCall())
                                .arg(formatLabel())
                                .arg(getTraits(m_alignment.target->values[m_ids.target].dtype).name)
                                .arg(getTraits(m_alignment.bench->values[m_ids.bench].dtype).name);
        m_finding.advice = m_anomaly.symptom == Symptom::OtherElements
            ? TranslatableMessage::tr("The results differ, so the narrower integer type probably overflows. Use the "
                                      "wider one on both sides.")
            : TranslatableMessage::tr("Look for a cast or a mixed-precision rule that only one side applies.");
    }

    void formatShapeChange()
    {
        m_finding.summary = TranslatableMessage::tr("At %1, %2 is %3 and on the bench %4.")
                                .arg(describeCall())
                                .arg(formatLabel())
                                .arg(describeTargetValue())
                                .arg(describeBenchValue());
        m_finding.advice = TranslatableMessage::tr(
            "Compare the batch, the padding, the layout and the parallel settings of the two runs.");
    }

    void formatOneSidedOperator()
    {
        const AlignedNodeId call = m_estimate.oneSidedCall;
        const std::string operation
            = formatShortLabel(m_alignment.getPrimaryDump(call), m_alignment.getPrimaryNodeId(call));
        if (!m_alignment.pairs[m_origin.pair].bench) {
            m_finding.summary
                = TranslatableMessage::tr("Only the target runs %1, and the result differs from the bench's by %2.")
                      .arg(describeCall())
                      .arg(describeError(m_finding.error));
            m_finding.benchSource = m_input.builder.startFinding(m_origin.kind, m_ids.pair).benchSource;
        } else if (m_alignment.pairs[call].target) {
            m_finding.summary
                = TranslatableMessage::tr(
                      "%1 runs other operators than the bench, ending in %3, and their result differs by %2.")
                      .arg(describeCall())
                      .arg(describeError(m_finding.error))
                      .arg(operation);
            m_finding.targetSource = m_input.builder.startFinding(m_origin.kind, call).targetSource;
        } else {
            m_finding.summary = TranslatableMessage::tr("Only the bench runs %3 in %1, and the result differs by %2.")
                                    .arg(describeCall())
                                    .arg(describeError(m_finding.error))
                                    .arg(operation);
            m_finding.benchSource = m_input.builder.startFinding(m_origin.kind, call).benchSource;
        }
        if (const AlignedValueId outlier = m_estimate.outlierArgument) {
            addEvidence(
                TranslatableMessage::tr("%1 is called with %2 = %3, unlike the same call in the preceding layers.")
                    .arg(describePair(m_alignment, m_alignment.rows[outlier].pair))
                    .arg(formatRowLabel(m_alignment, outlier))
                    .arg(describeValue(m_alignment.getPrimaryDump(outlier), m_alignment.getPrimaryValueId(outlier))));
        }
        addEvidence(TranslatableMessage::tr("The difference first shows in %1.")
                        .arg(formatRowName(m_alignment.getPrimaryDump(m_row), m_alignment.getPrimaryValueId(m_row))));
        m_finding.advice = m_input.getCategory(call) == OperatorClass::Attention
            ? TranslatableMessage::tr("Compare the scale, the mask and the causality of the two attention "
                                      "implementations, or run the same one on both sides.")
            : TranslatableMessage::tr(
                  "Check that the two implementations compute the same function, or run the same one on both sides.");
    }

    void formatChangedBetween()
    {
        const AlignedValueId produced = m_input.getProducers(m_row)[1].row;
        if (produced && m_state.normalization.values[produced].isProduced) {
            const AlignedNodeId producer = m_alignment.rows[produced].pair;
            m_finding.summary
                = TranslatableMessage::tr(
                      "A value changes between %1, where it agrees, and %2, where its relative error is %3.")
                      .arg(describePair(m_alignment, producer))
                      .arg(describeCall())
                      .arg(describeError(m_finding.error));
            const SourceLine source = m_input.builder.startFinding(m_origin.kind, producer).targetSource;
            if (!source.file.empty())
                addEvidence(TranslatableMessage::tr("The producer is called at %1, line %2: %3")
                                .arg(source.file)
                                .arg(source.line)
                                .arg(source.code));
        } else {
            m_finding.summary = TranslatableMessage::tr(
                                    "%1 receives %2 with a relative error of %3, although the calls before it agree.")
                                    .arg(describeCall())
                                    .arg(formatLabel())
                                    .arg(describeError(m_finding.error));
        }
        m_finding.advice
            = TranslatableMessage::tr("An operator that the dump omits may lie between them, or memory may have been "
                                      "overwritten. Dump again with risk_level ALL to tell which.");
    }

    void formatIndexMismatch()
    {
        const bool isTie = m_anomaly.disposition == Disposition::Tie;
        const bool hasIndices
            = m_ids.pair == m_origin.pair && m_input.getCategory(m_origin.pair) == OperatorClass::IndexSelection;
        const std::optional<IndexSetDifference> sets
            = hasIndices ? compareIndexSetsAt(m_input.ruleInput, m_row) : std::nullopt;
        m_finding.advice = TranslatableMessage::tr("Replay the call on the saved scores, on both devices.");
        m_finding.error = 0;
        if (!sets) {
            m_finding.summary
                = (isTie ? TranslatableMessage::tr(
                               "%1 selects other elements than the bench, from operands that agree within rounding.")
                         : TranslatableMessage::tr("%1 returns other indices than the bench, from scores that agree."))
                      .arg(describeCall());
            return;
        }
        m_finding.summary
            = (isTie ? TranslatableMessage::tr("%1 breaks a tie differently for %2 of %3 %{token|tokens}.")
                     : TranslatableMessage::tr(
                           "%1 selects other indices for %2 of %3 %{token|tokens}, whose scores are not tied."))
                  .arg(describeCall())
                  .arg(sets->changedRowCount)
                  .arg(sets->rowCount);
        m_finding.error = static_cast<double>(sets->changedRowCount) / static_cast<double>(sets->rowCount);
        if (sets->margin) {
            addEvidence(TranslatableMessage::tr(
                            "The scores of the two selections are at most %1 apart; the first such token has index %2.")
                            .arg(*sets->margin)
                            .arg(sets->firstChangedRow));
        }
    }

    void formatOverflow()
    {
        if (!m_state.normalization.values[m_row].isCompared()) {
            m_finding = describeFirstOverflow(m_alignment, m_input.builder);
            return;
        }
        const bool isOnBenchOnly = !holdsNonFinite(m_alignment.target->values[m_ids.target])
            && holdsNonFinite(m_alignment.bench->values[m_ids.bench]);
        m_finding.summary
            = (isOnBenchOnly ? TranslatableMessage::tr("%1 returns NaN or Inf on the bench, but not on the target.")
                             : TranslatableMessage::tr("%1 returns NaN or Inf where the bench does not."))
                  .arg(describeCall());
        m_finding.advice = m_anomaly.upstream && m_state.estimation.calls[m_anomaly.pair].inputError > maxImprecision
            ? TranslatableMessage::tr("Its input was already wrong, so fix the earlier finding first.")
            : TranslatableMessage::tr("Run this call in a wider type, or replay it on the saved inputs.");
    }

    void formatCommunication()
    {
        m_finding.summary
            = TranslatableMessage::tr("Error arrives in %1: this rank's input agrees, and the result does not.")
                  .arg(describeCall());
        m_finding.advice
            = TranslatableMessage::tr("Compare the other ranks of the same step, where the error probably began.");
    }

    void formatRandomState()
    {
        m_finding.summary
            = TranslatableMessage::tr("%1 draws other random numbers than the bench.").arg(describeCall());
        m_finding.advice = m_alignment.getPrimaryNode(m_origin.pair).isRecomputed
            ? TranslatableMessage::tr("This call repeats a checkpointed one. Restore the generator's state before "
                                      "recomputing: preserve_rng_state=True.")
            : TranslatableMessage::tr("Devices have different generators, so equal seeds are not enough. Disable the "
                                      "operator on both sides.");
    }

    /// The factor by which Max, Min and Norm all differ, if there is one.
    std::optional<double> findCommonFactor() const
    {
        const auto &target = m_alignment.target->values[m_ids.target].statistics;
        const auto &bench = m_alignment.bench->values[m_ids.bench].statistics;
        const double factor = target[3] / bench[3];
        const double tolerance = 0.1 * std::min(1.0, std::abs(factor - 1));
        const auto hasFactor = [&](std::size_t index) {
            return std::abs(target[index] - factor * bench[index]) <= tolerance * std::abs(target[index]);
        };
        return std::isfinite(factor) && tolerance > 0 && hasFactor(0) && hasFactor(1) ? std::optional(factor)
                                                                                      : std::nullopt;
    }

    TranslatableMessage describeExcess(bool isMeasured) const
    {
        TranslatableMessage sentence = isMeasured
            ? TranslatableMessage::tr("The relative error of %1 is %2; its inputs and rounding explain about %3.")
            : TranslatableMessage::tr(
                  "The statistics of %1 have a relative error of %2; its inputs and rounding explain about %3.");
        // Other evidence, such as an argument, can establish an origin whose error is not excessive by itself.
        if (m_estimate.reference >= m_finding.error)
            sentence = TranslatableMessage::tr("The relative error of %1 is %2.");
        return std::move(sentence)
            .arg(formatLabel())
            .arg(describeError(m_finding.error))
            .arg(describeError(m_estimate.reference));
    }

    void formatEvidence()
    {
        const NormalizedValue &value = m_state.normalization.values[m_row];
        const std::string label = formatLabel();
        if (!m_pattern.clause.empty())
            addEvidence(TranslatableMessage::tr("Pattern: %1.").arg(m_pattern.clause));
        const TensorMetrics *metrics = m_input.ruleInput.measurements.measured(m_row);
        const bool dependsOnSize = m_anomaly.symptom == Symptom::ExcessError
            && value.valueClass == ValueClass::Continuous && !m_input.isExact;
        if (metrics != nullptr && value.valueClass == ValueClass::Discrete) {
            addEvidence(TranslatableMessage::tr("%1 of the %2 %{element|elements} of %3 %{1:differs|differ}.")
                            .arg(metrics->differingCount)
                            .arg(metrics->elementCount)
                            .arg(label));
        } else if (dependsOnSize) {
            if (const std::optional<double> factor = metrics != nullptr ? std::nullopt : findCommonFactor())
                addEvidence(TranslatableMessage::tr("Max, Min and Norm are all %1 times the bench's.")
                                .arg(formatFactor(*factor)));
            addEvidence(describeExcess(metrics != nullptr));
        }
        if (m_anomaly.result && m_alignment.rows[m_anomaly.result].pair != m_anomaly.pair) {
            addEvidence(TranslatableMessage::tr("It causes a relative error of %1 at %2.")
                            .arg(describeError(m_input.builder.difference(m_anomaly.result).error))
                            .arg(describePair(m_alignment, m_alignment.rows[m_anomaly.result].pair)));
        }
        if (m_anomaly.upstream) {
            addEvidence(TranslatableMessage::tr("Its inputs already carry an error of %1 from an earlier finding.")
                            .arg(describeError(m_state.estimation.calls[m_anomaly.pair].inputError)));
        }
        m_finding.isLowConfidence = dependsOnSize && metrics == nullptr && m_origin.kind != FindingKind::Argument
            && m_estimate.excess < minConfidentExcess;
        if (m_finding.isLowConfidence)
            addEvidence(TranslatableMessage::tr("Low confidence: statistics can hide an error, such as a permutation, "
                                                "for a few calls. A tensor dump of this region would confirm it."));
    }

    const DiagnosisState &m_state;
    const DiagnosisInput &m_input;
    const Alignment &m_alignment;
    const Origin &m_origin;
    const ValueAnomaly &m_anomaly;
    const ValueEstimate &m_estimate;
    AlignedValueId m_row;
    const AlignedValue &m_ids;
    ErrorPattern m_pattern;
    Finding m_finding;
};

} // namespace

Finding formatFinding(const DiagnosisState &state, const Origin &origin, bool readsTensors)
{
    return FindingFormatter(state, origin).format(readsTensors);
}

} // namespace driftscope
