// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/WrongResultFormatting.h"

#include "compare/diagnosis/Descriptions.h"

#include <utility>

namespace driftscope {
namespace {

class WrongResultFormatter
{
public:
    WrongResultFormatter(const DiagnosisState &state, const Origin &origin, ErrorPattern &pattern, Finding &finding)
        : m_state(state)
        , m_input(state.input)
        , m_alignment(state.input.alignment)
        , m_origin(origin)
        , m_anomaly(state.detection.anomalies[origin.anomaly])
        , m_ids(m_alignment.rows[m_anomaly.row])
        , m_pattern(pattern)
        , m_finding(finding)
    {
    }

    void format()
    {
        const Node &node = m_alignment.getPrimaryNode(m_origin.pair);
        const bool hasInputs = !m_state.normalization.values[m_alignment.pairs[m_ids.pair].rows[0]].isProduced;
        TranslatableMessage detail = describeError(m_finding.error);
        TranslatableMessage sentence;
        if (m_anomaly.symptom == Symptom::AccumulatedError) {
            sentence = TranslatableMessage::tr(
                "The relative error grows over many calls to %2 at %1, beyond the fault-free range.");
        } else if (node.kind == NodeKind::Saved) {
            sentence
                = TranslatableMessage::tr("%1 has a relative error of %2, far more than the values saved before it.");
        } else if (const AlignedValueId input = findRetypedInput()) {
            return formatRetypedInput(input);
        } else if (m_input.isExact) {
            sentence = TranslatableMessage::tr("%1 returns other bits than the bench from the same inputs.");
        } else if (!m_state.normalization.values[m_anomaly.row].isProduced) {
            sentence = TranslatableMessage::tr(
                "The gradient that reaches %1 has a relative error of %2, although the calls before it agree.");
        } else if (isOutputUnwritten()) {
            sentence = TranslatableMessage::tr("The output of %1 equals its input: the call wrote nothing.");
            m_pattern = {};
            m_finding.kind = m_origin.kind;
        } else if (node.direction == Direction::Gradient) {
            sentence = TranslatableMessage::tr("%1 has a relative error of %2, although the calls before it agree.");
        } else if (!hasInputs) {
            sentence
                = TranslatableMessage::tr("The result of %1 has a relative error of %2; its inputs were not recorded.");
        } else if (!m_pattern.clause.empty()) {
            sentence = TranslatableMessage::tr("%1 has matching inputs, and %2.");
            detail = std::exchange(m_pattern.clause, {});
        } else {
            sentence = TranslatableMessage::tr("%1 has matching inputs, and its result has a relative error of %2.");
        }
        m_finding.summary = std::move(sentence).arg(describePair(m_alignment, m_origin.pair)).arg(std::move(detail));
        m_finding.advice = formatAdvice(node);
    }

private:
    /// Whether the call returns its first input on the target, and something else on the bench.
    bool isOutputUnwritten() const
    {
        const AlignedValue &first = m_alignment.rows[m_alignment.pairs[m_ids.pair].rows[0]];
        return m_input.flow.getTraits(m_ids.pair).isInPlace && first.isPaired() && first.target != m_ids.target
            && m_alignment.target->values[first.target].statistics
            == m_alignment.target->values[m_ids.target].statistics
            && m_alignment.bench->values[first.bench].statistics != m_alignment.bench->values[m_ids.bench].statistics;
    }

    /// An input whose dtypes differ in more than floating-point precision, if there is one.
    AlignedValueId findRetypedInput() const
    {
        for (const AlignedValueId row : m_alignment.pairs[m_origin.pair].rows) {
            const AlignedValue &ids = m_alignment.rows[row];
            if (!ids.isPaired() || isProduced(m_alignment.getPrimaryValue(row).role))
                continue;
            const DType target = m_alignment.target->values[ids.target].dtype;
            const DType bench = m_alignment.bench->values[ids.bench].dtype;
            if (target != bench && target != DType::Unknown && bench != DType::Unknown
                && !(isInexact(target) && isInexact(bench)))
                return row;
        }
        return {};
    }

    void formatRetypedInput(AlignedValueId input)
    {
        const AlignedValue &ids = m_alignment.rows[input];
        m_finding.summary = TranslatableMessage::tr(
                                "%1 receives %2 in %3, the bench in %4, and its result has a relative error of %5.")
                                .arg(describePair(m_alignment, m_origin.pair))
                                .arg(formatRowLabel(m_alignment, input))
                                .arg(getTraits(m_alignment.target->values[ids.target].dtype).name)
                                .arg(getTraits(m_alignment.bench->values[ids.bench].dtype).name)
                                .arg(describeError(m_finding.error));
        m_finding.advice = TranslatableMessage::tr("Pass the same dtype on both sides, and compare again.");
    }

    TranslatableMessage formatAdvice(const Node &node) const
    {
        const bool isBackward = m_origin.kind == FindingKind::BackwardOnly;
        if (m_anomaly.symptom == Symptom::AccumulatedError)
            return TranslatableMessage::tr("A small fault probably repeats in every layer. Dump the first layer with "
                                           "tensors, or run both sides in float32.");
        if (isOutputUnwritten())
            return TranslatableMessage::tr("The kernel may have written to a temporary copy. Make the operand "
                                           "contiguous, or use the out-of-place operator.");
        if (node.kind == NodeKind::Saved)
            return TranslatableMessage::tr("Check the code between this value and the one saved before it.");
        if (node.direction == Direction::Gradient)
            return TranslatableMessage::tr("Check what else writes this gradient: zero_grad(), accumulation over "
                                           "micro-batches, hooks and tied parameters.");
        if (isBackward && m_input.flow.isContainer(m_origin.pair))
            return TranslatableMessage::tr("No call inside explains it. Look for a detach, a no_grad block or a custom "
                                           "autograd function that only one side has.");
        if (node.kind == NodeKind::Module && m_alignment.target->level == "mix")
            return TranslatableMessage::tr("The module calls a function that the collector does not record. Replay the "
                                           "module on the saved inputs on both devices.");
        if (node.kind != NodeKind::Api)
            return TranslatableMessage::tr(
                "The dump does not show the calls inside. Dump this region at level mix to name the operator.");
        if (isBackward)
            return TranslatableMessage::tr("The forward values agree, so check the gradient's formula or kernel.");
        if (m_finding.error < maxImprecision && m_input.getCategory(m_origin.pair) == OperatorClass::Contraction)
            return TranslatableMessage::tr(
                "Check for a reduced-precision mode such as HF32 or TF32, or for an approximate kernel.");
        if (m_alignment.mode() != DumpMode::Tensor)
            return TranslatableMessage::tr("Statistics do not show whether an operand is transposed or permuted. Dump "
                                           "this call with the task \"tensor\" to check its operands and its kernel.");
        return TranslatableMessage::tr(
            "Replay the call on the saved inputs on both devices, or replace it with an equivalent.");
    }

    const DiagnosisState &m_state;
    const DiagnosisInput &m_input;
    const Alignment &m_alignment;
    const Origin &m_origin;
    const ValueAnomaly &m_anomaly;
    const AlignedValue &m_ids;
    ErrorPattern &m_pattern;
    Finding &m_finding;
};

} // namespace

void formatWrongResult(const DiagnosisState &state, const Origin &origin, ErrorPattern &pattern, Finding &finding)
{
    WrongResultFormatter(state, origin, pattern, finding).format();
}

} // namespace driftscope
