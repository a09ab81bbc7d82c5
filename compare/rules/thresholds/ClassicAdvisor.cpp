// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/thresholds/ClassicAdvisor.h"

#include "compare/operators/OperatorRegistry.h"
#include "model/Names.h"
#include "model/RowMetrics.h"

#include <algorithm>

namespace driftscope {
namespace {

TranslatableMessage selectClassicAdvice(const Dump &dump, const Value &value)
{
    const Node &node = dump.nodes[value.node];
    const ResolvedOperator resolved = resolveOperator(dump, value.node);
    const std::string_view family = resolved ? resolved.definition->family : std::string_view();
    const bool isForward = node.direction == Direction::Forward;
    if (isProduced(value.role)) {
        // The operators that msprobe's advisor names.
        if (std::ranges::count(std::array{"conv2d", "conv3d", "matmul", "nll_loss", "layer_norm", "lstm"}, family) > 0)
            return TranslatableMessage::tr("This operator may be nondeterministic. Enable deterministic mode with "
                                           "seed_all(mode=True) and dump again.");
        return isForward ? TranslatableMessage::tr("Inspect the forward implementation of this operator.")
                         : TranslatableMessage::tr("Inspect the backward implementation of this operator.");
    }
    if (!isForward)
        return TranslatableMessage::tr("Check whether the results of the forward pass already differ.");
    if (family == "batch_norm" && value.role == ValueRole::Input && dump.strings[value.slot] == "1")
        return TranslatableMessage::tr(
            "Try the batch normalisation with training=False or affine=False, or in deterministic mode.");
    return TranslatableMessage::tr(
        "Trace where this input comes from. Suspect an in-place overwrite or corrupted memory.");
}

} // namespace

std::optional<Finding> adviseAsClassic(const RuleInput &ruleInput, const EvaluationBuilder &builder)
{
    const Alignment &alignment = ruleInput.alignment;
    AlignedValueId suspect;
    std::size_t shapeMismatches = 0;
    for (const AlignedValueId row : alignment.rows.ids()) {
        const Accuracy accuracy = computeClassicAccuracy(alignment, ruleInput.measurements, row);
        shapeMismatches += accuracy == Accuracy::ShapeMismatch ? 1 : 0;
        if (accuracy == Accuracy::Missed && !suspect)
            suspect = row;
    }
    if (!suspect)
        return {};

    const ValueId value = alignment.rows[suspect].target;
    Finding finding = builder.startFinding(FindingKind::Threshold, alignment.rows[suspect].pair, suspect);
    finding.key += " advisor";
    finding.error = builder.difference(suspect).error;
    constexpr double aboveEveryBreach = 5;
    finding.importance
        = aboveEveryBreach - static_cast<double>(suspect.index()) / static_cast<double>(alignment.rows.size());
    finding.summary = TranslatableMessage::tr("The advisor suspects %1, the first value that fails the accuracy check.")
                          .arg(formatRowName(*alignment.target, value));
    finding.evidence
        = {TranslatableMessage::tr("It is on line %1 of the table, counting from 0.").arg(suspect.index())};
    if (shapeMismatches > 0)
        finding.evidence.push_back(TranslatableMessage::tr("Rows whose shapes differ: %1.").arg(shapeMismatches));
    finding.advice = selectClassicAdvice(*alignment.target, alignment.target->values[value]);
    return finding;
}

} // namespace driftscope
