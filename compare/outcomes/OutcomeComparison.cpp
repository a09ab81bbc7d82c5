// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/OutcomeComparison.h"

#include "base/Parallel.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/outcomes/PaddedBatch.h"
#include "compare/outcomes/ParameterOutcomes.h"
#include "compare/outcomes/ResultOutcomes.h"
#include "model/InputKind.h"
#include "model/RecordLoss.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// A baseline run is one sample of the rounding error, so its error is multiplied by this factor.
constexpr double baselineSafetyFactor = 3;
/// A baseline run widens a tolerance to at most this relative error.
constexpr double maxBaselineTolerance = 0.15;

double getRoundoff(DType precision)
{
    return precision == DType::Int8 ? 1.0 / 16 : getTraits(precision).unitRoundoff;
}

/// Lowers @p precision to the least precise type of the tensors that the run computes.
void lowerPrecision(const Dump &dump, DType &precision)
{
    for (const Value &value : dump.values) {
        if (value.dtype == precision || value.role != ValueRole::Output || !value.isTensor()
            || getRoundoff(value.dtype) <= getRoundoff(precision))
            continue;
        // Constant tensors and masks are exact in any type, and only a quantizer rounds to int8.
        const bool isRounded = value.dtype == DType::Int8
            ? resolveOperator(dump, value.node).hasFlag(OperatorFlag::Quantization)
            : value.statistics[0] != value.statistics[1] || !value.statistic(Statistic::Max)
                || dump.shapes[value.shape].elementCount == 1;
        if (isRounded)
            precision = value.dtype;
    }
}

void decideAgreement(Outcome &outcome)
{
    if (outcome.isTargetNonFinite && outcome.isBenchNonFinite && !(outcome.relativeError > outcome.tolerance))
        outcome.relativeError = unknownNumber;
    if (!std::isnan(outcome.relativeError))
        outcome.agreement = outcome.relativeError > outcome.tolerance ? Agreement::Differ : Agreement::Agree;
}

void widenToBaseline(const OutcomeTable &baseline, Outcome &outcome)
{
    for (const Outcome &other : baseline.outcomes) {
        if (other.kind == outcome.kind && std::isfinite(other.relativeError))
            outcome.tolerance = std::max(outcome.tolerance,
                                         std::min(baselineSafetyFactor * other.relativeError, maxBaselineTolerance));
    }
}

} // namespace

std::shared_ptr<const OutcomeTable> compareOutcomes(const OutcomeInput &input, const OutcomeTable *baseline)
{
    const Alignment &alignment = input.alignment;
    if (alignment.mode() == DumpMode::Structure || holdsNamedValues(*alignment.target)
        || holdsTextValues(*alignment.target))
        return nullptr;
    OutcomeTable table;
    table.isTrained = alignment.target->sources.front().step > 0
        && std::ranges::any_of(alignment.target->nodes,
                               [](const Node &node) { return node.direction != Direction::Forward; });
    std::vector<ParameterRows> parameters;
    const auto compareRunResults = [&] {
        lowerPrecision(*alignment.target, table.precision);
        lowerPrecision(*alignment.bench, table.precision);
        table.outcomes = compareResults(input, getOutcomeRanges(table.precision, table.isTrained));
    };
    parallelInvoke({compareRunResults, [&] { parameters = findParameterRows(alignment); }});
    const OutcomeRanges &ranges = getOutcomeRanges(table.precision, table.isTrained);
    const bool hasWholeSteps = alignment.isSingleRun() || haveWholeSteps(*alignment.target, *alignment.bench);
    for (ParameterRows &rows : parameters) {
        // The last gradient that was read may be that of another micro-batch than the other run's.
        if (!hasWholeSteps && rows.targetGradient != rows.benchGradient)
            rows.targetGradient = rows.benchGradient = {};
    }
    std::erase_if(parameters, [](const ParameterRows &rows) {
        return !rows.weight && !rows.targetGradient && !rows.benchGradient;
    });
    compareParameters(input, parameters, ranges, table);

    const double medianGradientError = computeMedianGradientNormError(table);
    const double medianGradientTolerance = std::fmax(
        ranges.medianGradient,
        baseline ? std::min(baselineSafetyFactor * computeMedianGradientNormError(*baseline), maxBaselineTolerance)
                 : 0);
    std::optional<bool> isPaddingPossible;
    for (Outcome &outcome : table.outcomes) {
        if (baseline)
            widenToBaseline(*baseline, outcome);
        decideAgreement(outcome);
        outcome.pair = outcome.targetRow ? alignment.rows[outcome.targetRow].pair : AlignedNodeId();
        if (outcome.kind == OutcomeKind::Output && outcome.agreement == Agreement::Differ && !outcome.isMeasured
            && std::isfinite(outcome.relativeError)) {
            // Padded positions depend on the attention kernel and on the padding side, which statistics do not show.
            if (!isPaddingPossible)
                isPaddingPossible = bool(findPaddingMask(alignment, input.differences));
            outcome.agreement = *isPaddingPossible ? Agreement::Unknown : Agreement::Differ;
        }
        // A few large gradients dominate the norm, so it hides an error in all the others.
        if (outcome.kind == OutcomeKind::GradientNorm && outcome.agreement == Agreement::Agree
            && medianGradientError > medianGradientTolerance) {
            outcome.relativeError = medianGradientError;
            outcome.tolerance = medianGradientTolerance;
            outcome.isMedian = true;
            outcome.agreement = Agreement::Differ;
        }
    }
    // A disagreement would become a finding about the whole step.
    if (!hasWholeSteps)
        std::erase_if(table.outcomes, [](const Outcome &outcome) { return outcome.agreement != Agreement::Agree; });
    return std::make_shared<const OutcomeTable>(std::move(table));
}

} // namespace driftscope
