// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/CheckpointRules.h"

#include "base/Parallel.h"
#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/named/checkpoints/ConversionFault.h"
#include "compare/named/checkpoints/RoundingCheck.h"
#include "compare/named/checkpoints/TensorName.h"
#include "model/InputKind.h"
#include "model/Outcome.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

/// Of the tensors with one name pattern, only so many are sampled for a known fault.
constexpr std::size_t maxClassifiedCountPerPattern = 64;

/// Why a differing row is no fault.
struct ToleratedDifference
{
    Status status = Status::Rounding;
    TranslatableMessage reason;
    double error = 0;
};

bool holdsMostlyParameters(const Dump &dump)
{
    std::size_t tensorCount = 0;
    std::size_t parameterCount = 0;
    for (const Node &node : dump.nodes) {
        if (node.hasRecord && !isTrainingState(dump.strings[node.name])) {
            ++tensorCount;
            parameterCount += isParameterName(dump.strings[node.name]) ? 1 : 0;
        }
    }
    return dump.level == parametersLevel || 3 * parameterCount >= tensorCount;
}

bool isActivation(const Dump &dump, ValueId value)
{
    const std::string_view name = dump.getName(dump.values[value].node);
    return !isParameterName(name) && (dump.sources.front().format == "tensors/single-save" || isActivationName(name));
}

class CheckpointEvaluator
{
public:
    CheckpointEvaluator(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task)
        : m_ruleInput(ruleInput)
        , m_alignment(ruleInput.alignment)
        , m_builder(builder)
        , m_evaluation(builder.evaluation())
        , m_task(task)
        , m_classifier(ruleInput, task)
        , m_comparesWeights(holdsMostlyParameters(*m_alignment.target) || holdsMostlyParameters(*m_alignment.bench))
    {
    }

    void evaluateRows()
    {
        Table<AlignedValueId, std::optional<ToleratedDifference>> tolerated(m_alignment.rows.size());
        parallelFor(tolerated.size(), [&](std::size_t index) {
            try {
                tolerated[AlignedValueId(index)] = findToleratedDifference(AlignedValueId(index));
            } catch (const Error &error) {
                tolerated[AlignedValueId(index)] = {Status::NotCompared, TranslatableMessage::verbatim(error.what())};
            }
        });
        for (const AlignedValueId row : m_alignment.rows.ids()) {
            m_task.report(Stage::Evaluate, row.index(), m_alignment.rows.size());
            if (!m_alignment.rows[row].isPaired())
                evaluateOneSidedRow(row);
            else if (tolerated[row])
                recordToleratedDifference(row, *tolerated[row]);
            else if (isDiffering(row))
                addFinding(row, explainDifference(row));
            else if (m_builder.row(row).status == Status::NotCompared
                     && m_ruleInput.measurements.of(row).state != MeasureState::Pending)
                recordToleratedDifference(
                    row,
                    {Status::NotCompared,
                     TranslatableMessage::tr("The elements of %1 could not be compared.").arg(getName(row))});
        }
        copyStatusesToParts();
        summarize();
    }

private:
    std::string_view getName(AlignedValueId row) const
    {
        const AlignedNodeId pair = m_alignment.rows[row].pair;
        return m_alignment.getPrimaryDump(pair).getName(m_alignment.getPrimaryNodeId(pair));
    }

    bool isDiffering(AlignedValueId row) const
    {
        return m_builder.difference(row).differenceKind > DifferenceKind::Identical
            && m_ruleInput.measurements.of(row).state != MeasureState::Pending;
    }

    std::optional<ToleratedDifference> findToleratedDifference(AlignedValueId row) const
    {
        if (!isDiffering(row))
            return std::nullopt;
        const RowDifference &difference = m_builder.difference(row);
        const AlignedValue &values = m_alignment.rows[row];
        if (difference.differenceKind == DifferenceKind::Shape)
            return findToleratedShape(row);
        if (difference.differenceKind != DifferenceKind::Numeric
            || (m_builder.rules() == RuleSetKind::Exact && difference.isMeasured))
            return std::nullopt;
        if (!difference.isMeasured) {
            constexpr double maxSummationError
                = 2e-3; // A float32 norm of 10^8 elements loses this much on some devices.
            const double roundoff = std::max(getTraits(m_alignment.target->values[values.target].dtype).unitRoundoff,
                                             getTraits(m_alignment.bench->values[values.bench].dtype).unitRoundoff);
            if (difference.gaps.extremes > 2 * roundoff || difference.error > std::max(4 * roundoff, maxSummationError))
                return std::nullopt;
            return ToleratedDifference{
                Status::Rounding, TranslatableMessage::tr("The statistics agree within rounding."), difference.error};
        }
        if (!m_ruleInput.tensors)
            return std::nullopt;
        const auto target = openValue(*m_alignment.target, values.target, *m_ruleInput.tensors);
        const auto bench = openValue(*m_alignment.bench, values.bench, *m_ruleInput.tensors);
        if (const std::optional<DType> dtype
            = findRoundingDType(*target, *bench, m_ruleInput.measurements.of(row), m_task))
            return ToleratedDifference{
                Status::Rounding, TranslatableMessage::tr("Equal after rounding to %1.").arg(getTraits(*dtype).name),
                difference.error};
        if (m_comparesWeights || difference.error > estimateActivationTolerance(*target, *bench))
            return std::nullopt;
        if (difference.error > minActivationTolerance && !isActivation(*m_alignment.target, values.target)
            && !isActivation(*m_alignment.bench, values.bench)) {
            return ToleratedDifference{
                Status::NotCompared,
                TranslatableMessage::tr("%1 differs by %2, which is a fault in a weight and can be rounding in an "
                                        "activation. Its name does not show which it is.")
                    .arg(getName(row))
                    .arg(formatPercentage(difference.error))};
        }
        return ToleratedDifference{Status::Rounding,
                                   TranslatableMessage::tr("The difference is within accumulated rounding."),
                                   difference.error};
    }

    /// Megatron pads its vocabulary, and a rank's dump holds only that rank's shard of a parameter.
    std::optional<ToleratedDifference> findToleratedShape(AlignedValueId row) const
    {
        const AlignedValue &values = m_alignment.rows[row];
        const Shape &targetShape = m_alignment.target->getShape(values.target);
        const Shape &benchShape = m_alignment.bench->getShape(values.bench);
        const bool isTargetLarger = targetShape.elementCount > benchShape.elementCount;
        const Shape &larger = isTargetLarger ? targetShape : benchShape;
        const Shape &smaller = isTargetLarger ? benchShape : targetShape;
        const Dump &largerDump = isTargetLarger ? *m_alignment.target : *m_alignment.bench;
        const Dump &smallerDump = isTargetLarger ? *m_alignment.bench : *m_alignment.target;
        if (smaller.elementCount == larger.elementCount || smaller.dimensions.size() != larger.dimensions.size()
            || smaller.elementCount == 0)
            return std::nullopt;
        if (smallerDump.level == parametersLevel && smallerDump.sources.front().rank
            && larger.elementCount % smaller.elementCount == 0) {
            return ToleratedDifference{
                Status::NotCompared,
                TranslatableMessage::tr(
                    "The dump holds only a shard of %1, which cannot be compared with the whole tensor.")
                    .arg(getName(row))};
        }
        const std::string_view name
            = largerDump.getName(largerDump.values[isTargetLarger ? values.target : values.bench].node);
        if (!(name.ends_with("embedding.word_embeddings.weight") || name.ends_with("output_layer.weight"))
            || larger.dimensions.size() != 2 || larger.dimensions[1] != smaller.dimensions[1] || !m_ruleInput.tensors
            || m_alignment.mode() != DumpMode::Tensor)
            return std::nullopt;
        const auto target = openValue(*m_alignment.target, values.target, *m_ruleInput.tensors);
        const auto bench = openValue(*m_alignment.bench, values.bench, *m_ruleInput.tensors);
        const TensorMetrics metrics = measureElements(*target, *bench, 0, smaller.elementCount, {}, m_task);
        if (metrics.differingCount > 0
            && (m_builder.rules() == RuleSetKind::Exact || !findRoundingDType(*target, *bench, metrics, m_task)))
            return std::nullopt;
        return ToleratedDifference{
            Status::Rounding,
            TranslatableMessage::tr("The first %{1:row agrees|%1 rows agree}, and the rest is vocabulary padding.")
                .arg(smaller.dimensions[0]),
            metrics.all.relativeError()};
    }

    void recordToleratedDifference(AlignedValueId row, const ToleratedDifference &difference)
    {
        m_builder.flag(row, difference.status, difference.reason);
        const bool isCompared = difference.status != Status::NotCompared;
        m_evaluation.rows[row].error = isCompared ? static_cast<float>(difference.error) : unknownError;
        m_roundedCount += isCompared ? 1 : 0;
        if (!isCompared && !std::exchange(m_hasUncomparedRow, true))
            m_evaluation.diagnostics.push_back({Severity::Error, {}, difference.reason});
    }

    void evaluateOneSidedRow(AlignedValueId row)
    {
        const AlignedValue &values = m_alignment.rows[row];
        if (values.isCovered || m_alignment.pairs[values.pair].reason == PairReason::Mapping)
            return;
        // A tensor that its importer could not read is not missing; that importer's diagnostic rules out a match.
        const Diagnostics &diagnostics = (values.target ? m_alignment.bench : m_alignment.target)->diagnostics;
        if (std::ranges::contains(diagnostics, Severity::Error, &Diagnostic::severity))
            return;
        const std::string name(getName(row));
        addFinding(row,
                   {FindingKind::MissingTensor,
                    (values.target ? TranslatableMessage::tr("%1 is missing from the bench.")
                                   : TranslatableMessage::tr("%1 is missing from the target."))
                        .arg(name),
                    TranslatableMessage::tr("If the tensor was renamed, pair it with a data mapping (-dm). Otherwise "
                                            "check the keys that the conversion skips."),
                    name, values.target ? std::string() : name});
    }

    ConversionFault explainDifference(AlignedValueId row)
    {
        const AlignedValue &values = m_alignment.rows[row];
        const AlignedNode &pair = m_alignment.pairs[values.pair];
        const RowDifference &difference = m_builder.difference(row);
        ConversionFault fault{.targetName = std::string(getName(row)),
                              .benchName = std::string(m_alignment.bench->getName(pair.bench))};
        const bool isTiedOnTarget = m_alignment.pairOfTarget[pair.target] != values.pair;
        if (pair.reason == PairReason::Parameters
            && (isTiedOnTarget || m_alignment.pairOfBench[pair.bench] != values.pair)) {
            fault.kind = FindingKind::ParameterSharing;
            fault.summary = isTiedOnTarget
                ? TranslatableMessage::tr("%1 is missing from the target, and on the bench it is not tied to %2.")
                      .arg(fault.benchName)
                      .arg(fault.targetName)
                : TranslatableMessage::tr("%1 is untied: it differs from %2, which the bench uses in its place.")
                      .arg(fault.targetName)
                      .arg(fault.benchName);
            fault.advice
                = TranslatableMessage::tr("Check tie_word_embeddings, or --untie-embeddings-and-output-weights.");
            fault.targetName = isTiedOnTarget ? fault.benchName : fault.targetName;
            return fault;
        }
        try {
            if (difference.differenceKind != DifferenceKind::NonFinite
                && m_classifiedCounts[replaceIndices(fault.targetName)]++ < maxClassifiedCountPerPattern) {
                if (std::optional<ConversionFault> known = m_classifier.classify(row)) {
                    if (m_comparesWeights)
                        return *known;
                    return {FindingKind::WrongResult, known->summary, {}, known->targetName, known->benchName};
                }
                fault = m_classifier.locate(row);
            }
        } catch (const Error &error) {
            m_evaluation.diagnostics.push_back(
                {Severity::Warning, error.diagnostic().file, error.diagnostic().message});
        }
        if (difference.differenceKind == DifferenceKind::Shape) {
            fault.kind = FindingKind::ShapeChange;
            fault.summary = TranslatableMessage::tr("%1 has the shape %2, and %3 on the bench.")
                                .arg(fault.targetName)
                                .arg(m_alignment.target->getShape(values.target).text)
                                .arg(m_alignment.bench->getShape(values.bench).text);
            fault.advice
                = TranslatableMessage::tr("Check the model's configuration, and whether every shard was joined.");
        } else if (difference.differenceKind == DifferenceKind::NonFinite) {
            fault.kind = FindingKind::Overflow;
            fault.summary = TranslatableMessage::tr("%1 has NaN or Inf on one side only.").arg(fault.targetName);
            fault.advice = TranslatableMessage::tr("Check whether a conversion to a narrower dtype overflowed.");
        } else {
            fault.kind = m_comparesWeights ? FindingKind::Weight : FindingKind::WrongResult;
            fault.summary = TranslatableMessage::tr("%1 differs from the bench's, with a relative error of %2.")
                                .arg(fault.targetName)
                                .arg(formatPercentage(difference.error));
            fault.advice = m_comparesWeights
                ? TranslatableMessage::tr("Check that both sides come from the same checkpoint and training step.")
                : TranslatableMessage::tr(
                      "Saved tensors have no execution order: start with the one that the model computes first.");
        }
        return fault;
    }

    void addFinding(AlignedValueId row, ConversionFault fault)
    {
        const AlignedNodeId pair = m_alignment.rows[row].pair;
        m_builder.flag(row, Status::Origin, fault.summary);
        const auto [known, isNew] = m_findingIndices.try_emplace(
            {fault.summary.pattern(), replaceIndices(fault.targetName)}, m_evaluation.findings.size());
        if (!isNew) {
            m_evaluation.findings[known->second].repeats.push_back(pair);
            return;
        }
        Finding finding = m_builder.startFinding(fault.kind, pair, row);
        finding.key = std::string(getKeyword(fault.kind)) + ' ' + fault.targetName;
        finding.node = std::move(fault.targetName);
        finding.benchNode = std::move(fault.benchName);
        finding.summary = std::move(fault.summary);
        finding.advice = std::move(fault.advice);
        const RowDifference &difference = m_builder.difference(row);
        finding.error = m_alignment.rows[row].isPaired() ? difference.error : 1;
        // Error grows along a model's activations, so the first in name order matters most.
        finding.importance
            = m_comparesWeights ? std::min(finding.error, 1.0) : 1 / static_cast<double>(m_findingIndices.size());
        if (const TensorMetrics *metrics = m_ruleInput.measurements.measured(row)) {
            finding.evidence.push_back(
                TranslatableMessage::tr(
                    "%1 of %2 %{element|elements} %{1:differs|differ}. The relative L2 error is %3, and the cosine %4.")
                    .arg(metrics->differingCount)
                    .arg(metrics->elementCount)
                    .arg(metrics->all.relativeError())
                    .arg(metrics->all.cosine(), 6));
        }
        if (m_alignment.rows[row].isPaired() && finding.benchNode != finding.node)
            finding.evidence.push_back(
                TranslatableMessage::tr("It was compared with the bench's %1.").arg(finding.benchNode));
        m_evaluation.findings.push_back(std::move(finding));
    }

    /// The parts of a fused tensor are compared in the row of the first.
    void copyStatusesToParts()
    {
        for (const AlignedValueId row : m_alignment.rows.ids()) {
            const AlignedValue &values = m_alignment.rows[row];
            if (!values.isCovered)
                continue;
            const AlignedNode &pair = m_alignment.pairs[values.pair];
            const AlignedNodeId wholePair
                = values.target ? m_alignment.pairOfBench[pair.bench] : m_alignment.pairOfTarget[pair.target];
            m_builder.setStatus(
                row, std::min(m_builder.row(m_alignment.pairs[wholePair].rows[0]).status, Status::Inherited));
        }
    }

    void summarize()
    {
        std::vector<Finding> &findings = m_evaluation.findings;
        std::ranges::stable_sort(findings, std::greater(), &Finding::importance);
        for (Finding &finding : findings) {
            if (finding.repeats.empty())
                continue;
            const AlignedNodeId next = finding.repeats.front();
            finding.evidence.push_back(
                TranslatableMessage::tr("Further nodes with the same cause: %1, the next being %2.")
                    .arg(finding.repeats.size())
                    .arg(m_alignment.getPrimaryDump(next).getName(m_alignment.getPrimaryNodeId(next))));
        }
        const bool isAmbiguous = std::ranges::contains(m_alignment.diagnostics, Severity::Error, &Diagnostic::severity);
        if (m_comparesWeights && !m_hasUncomparedRow && !(isAmbiguous && findings.empty()))
            m_evaluation.weights = findings.empty() ? Agreement::Agree : Agreement::Differ;
        if (m_alignment.mode() != DumpMode::Tensor) {
            m_evaluation.headline = TranslatableMessage::tr("The statistics of every paired tensor agree.");
            m_evaluation.diagnostics.push_back(
                {Severity::Warning,
                 {},
                 TranslatableMessage::tr("Statistics cannot show a transposed or permuted weight. Dump with the task "
                                         "\"tensor\" to compare elements.")});
        } else {
            m_evaluation.headline = m_roundedCount == 0
                ? TranslatableMessage::tr("Every paired tensor is identical.")
                : TranslatableMessage::tr("Every paired tensor is identical, or differs only by rounding or padding.");
        }
    }

    const RuleInput &m_ruleInput;
    const Alignment &m_alignment;
    EvaluationBuilder &m_builder;
    Evaluation &m_evaluation;
    const TaskContext &m_task;
    ConversionFaultClassifier m_classifier;
    bool m_comparesWeights;
    bool m_hasUncomparedRow = false;
    std::size_t m_roundedCount = 0;
    std::map<std::string, std::size_t> m_classifiedCounts;
    std::map<std::pair<std::string, std::string>, std::size_t> m_findingIndices;
};

class CheckpointRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        CheckpointEvaluator(ruleInput, builder, task).evaluateRows();
    }
};

} // namespace

const RuleSet &getCheckpointRules()
{
    static const CheckpointRules rules;
    return rules;
}

} // namespace driftscope
