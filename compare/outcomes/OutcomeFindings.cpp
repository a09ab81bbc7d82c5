// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/OutcomeFindings.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace driftscope {
namespace {

/// The factor by which the calls after a suppressed finding may amplify its error.
constexpr double maxSuppressedAmplification = 5;

TranslatableMessage nameOutcome(const Outcome &outcome)
{
    switch (outcome.kind) {
    case OutcomeKind::Loss:
        return TranslatableMessage::tr("the loss");
    case OutcomeKind::Output:
        return TranslatableMessage::tr("the output of %1").arg(outcome.node.empty() ? outcome.benchNode : outcome.node);
    case OutcomeKind::GradientNorm:
        return outcome.isMedian ? TranslatableMessage::tr("the median parameter's gradient norm")
                                : TranslatableMessage::tr("the gradient norm");
    case OutcomeKind::Weights:
        break;
    }
    return TranslatableMessage::tr("the weights");
}

TranslatableMessage summarizeDisagreement(const Outcome &outcome)
{
    if (outcome.isTargetNonFinite != outcome.isBenchNonFinite) {
        return (outcome.isTargetNonFinite ? TranslatableMessage::tr("Only the target has NaN or Inf in %1.")
                                          : TranslatableMessage::tr("Only the bench has NaN or Inf in %1."))
            .arg(nameOutcome(outcome));
    }
    if (std::isinf(outcome.relativeError))
        return TranslatableMessage::tr("The runs have NaN or Inf at different indices of %1.")
            .arg(nameOutcome(outcome));
    if (outcome.kind == OutcomeKind::Loss || (outcome.kind == OutcomeKind::GradientNorm && !outcome.isMedian)) {
        return TranslatableMessage::tr("The runs differ by %1 in %2: %3, bench %4.")
            .arg(formatPercentage(outcome.relativeError))
            .arg(nameOutcome(outcome))
            .arg(outcome.target, 6)
            .arg(outcome.bench, 6);
    }
    return TranslatableMessage::tr("The runs differ by %1 in %2.")
        .arg(formatPercentage(outcome.relativeError))
        .arg(nameOutcome(outcome));
}

} // namespace

const Outcome *findUnexplainedOutcome(const OutcomeTable &table, std::span<const Finding *const> causes)
{
    double acceptedError = 0;
    for (const Finding *cause : causes) {
        // Independent errors add in quadrature.
        acceptedError
            = std::hypot(acceptedError, cause->error * std::sqrt(1.0 + static_cast<double>(cause->repeats.size())));
    }
    const auto found = std::ranges::find_if(table.outcomes, [&](const Outcome &outcome) {
        return outcome.agreement == Agreement::Differ
            && outcome.relativeError > outcome.tolerance + maxSuppressedAmplification * acceptedError;
    });
    return found == table.outcomes.end() ? nullptr : &*found;
}

Finding describeDisagreement(const Outcome &outcome, DType precision)
{
    Finding finding;
    finding.kind = FindingKind::Outcome;
    finding.node = outcome.node;
    finding.benchNode = outcome.benchNode;
    finding.pair = outcome.pair;
    finding.row = outcome.targetRow;
    finding.key = std::string(getKeyword(finding.kind)).append(" ").append(getKeyword(outcome.kind));
    finding.error = outcome.relativeError;
    finding.importance = std::min(outcome.relativeError, 1.0);
    finding.summary = summarizeDisagreement(outcome);
    finding.evidence.push_back(TranslatableMessage::tr("Fault-free runs in %1 differ by at most %2.")
                                   .arg(getTraits(precision == DType::Unknown ? DType::Float32 : precision).name)
                                   .arg(formatPercentage(outcome.tolerance)));
    if (outcome.kind <= OutcomeKind::Output && outcome.targetRow != outcome.benchRow) {
        finding.evidence.push_back(TranslatableMessage::tr("The target computes it in %1, the bench in %2.")
                                       .arg(outcome.node)
                                       .arg(outcome.benchNode));
        finding.advice = TranslatableMessage::tr("Check that the two calls compute the same function.");
    } else if (outcome.kind == OutcomeKind::Weights) {
        finding.advice = TranslatableMessage::tr("Compare the checkpoints and the optimizer steps before this step.");
    } else if (outcome.isMeasured) {
        finding.advice = TranslatableMessage::tr("No single call accounts for the error. Follow the relative error "
                                                 "back from this node to where it first rises.");
    } else {
        finding.advice = TranslatableMessage::tr(
            "No single call accounts for the error. Dump with the task \"tensor\" at level \"mix\", so that each call "
            "can be recomputed.");
    }
    if (outcome.top1Agreement)
        finding.evidence.push_back(TranslatableMessage::tr("The argmax agrees at %1 of the positions.")
                                       .arg(formatPercentage(*outcome.top1Agreement)));
    return finding;
}

TranslatableMessage describeUncomparedOptimizer()
{
    return TranslatableMessage::tr("The runs call different optimizer kernels, whose updates could not be compared. "
                                   "Dump the next step too, whose weights show the update.");
}

TranslatableMessage describeUncomparedOutcome(const Outcome &outcome)
{
    if (!outcome.targetRow || !outcome.benchRow) {
        return (outcome.targetRow
                    ? TranslatableMessage::tr("Only the target's dump records %1. Dump the bench up to the same call.")
                    : TranslatableMessage::tr("Only the bench's dump records %1. Dump the target up to the same call."))
            .arg(nameOutcome(outcome));
    }
    if (outcome.isTargetNonFinite && outcome.isBenchNonFinite) {
        return TranslatableMessage::tr("Both runs have NaN or Inf in %1, so the values cannot be compared. Dump a step "
                                       "before the first overflow.")
            .arg(nameOutcome(outcome));
    }
    if (outcome.relativeError > outcome.tolerance) {
        return TranslatableMessage::tr("The runs differ by %1 in %2, possibly only at padded positions. Dump with the "
                                       "task \"tensor\", or use a batch without padding.")
            .arg(formatPercentage(outcome.relativeError))
            .arg(nameOutcome(outcome));
    }
    return TranslatableMessage::tr("The dumps have different shapes or no statistics for %1. Dump both runs with the "
                                   "same batch and the task \"statistics\".")
        .arg(nameOutcome(outcome));
}

} // namespace driftscope
