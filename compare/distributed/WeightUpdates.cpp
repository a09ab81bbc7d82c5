// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/WeightUpdates.h"

#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ParameterOutcomes.h"
#include "model/NumberPhrases.h"
#include "model/Outcome.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// A change counts only if it is this many times the rounding error of the numbers that show it.
constexpr double minResolutionMultiple = 8;
/// An optimizer that normalizes its updates amplifies the gradients' relative error by up to this factor.
constexpr double maxGradientAmplification = 10;
/// The number of standard errors by which the median gain must differ from 1.
constexpr double minStandardErrors = 5;
/// Widens the limits if steps between the two dumps were not recorded.
constexpr double skippedStepsFactor = 4;
/// Parameters with their own learning rate: the smallest |ln gain|, and how closely all their changes must share it.
constexpr double minGroupLogGain = 0.1;
constexpr double maxGroupLogGainSpread = 0.01;

/// How one element or one statistic of a weight changed between the steps.
struct WeightChange
{
    double target = 0;
    double bench = 0;
    double resolution = 0;
};

struct ParameterUpdate
{
    const ParameterSummary *parameter = nullptr;
    double error = 0;
    double logGain = 0; ///< ln(target's norm / bench's norm), limited to ±10.
    double gradientError = unknownNumber; ///< In the previous step.
    double sharedLogGain = 0; ///< The ln gain that at least three changes, and three in four, share; otherwise 0.
    bool isOneSided = false; ///< At least two changes, and none at all on one side.
};

struct ParameterState
{
    const ParameterSummary *summary = nullptr;
    const ParameterOutcome *outcome = nullptr;
};

using ParameterStates = std::unordered_map<std::string_view, ParameterState>;

ParameterStates indexParameters(const DumpPairSummary &summary)
{
    ParameterStates states;
    for (const ParameterSummary &parameter : summary.trace.parameters)
        states[parameter.name].summary = &parameter;
    for (const ParameterOutcome &parameter : getOutcomes(summary.outcomes).parameters)
        states[parameter.name].outcome = &parameter;
    std::erase_if(states, [](const auto &entry) {
        return !entry.second.summary || !entry.second.outcome || !entry.second.summary->tensor.bench;
    });
    return states;
}

/// The relative rounding error of the difference between two weights of @p dtype, as the dump records them.
double computeChangeResolution(DType dtype)
{
    return 2 * std::max(getTraits(dtype).unitRoundoff, getTraits(DType::Float32).unitRoundoff);
}

/// The largest difference between the two runs' changes that rounding explains, given the @p resolution of each.
double computeChangeTolerance(double resolution)
{
    return 2 * resolution;
}

std::vector<WeightChange> listChanges(ParameterState current, ParameterState previous)
{
    const double resolution = computeChangeResolution(current.outcome->dtype);
    std::vector<WeightChange> changes;
    const ParameterOutcome &after = *current.outcome;
    const ParameterOutcome &before = *previous.outcome;
    const std::size_t sampleSize = after.targetSample.size();
    if (sampleSize > 0 && after.benchSample.size() == sampleSize && before.targetSample.size() == sampleSize
        && before.benchSample.size() == sampleSize) {
        for (std::size_t index = 0; index < sampleSize; ++index) {
            changes.push_back(
                {double{after.targetSample[index]} - before.targetSample[index],
                 double{after.benchSample[index]} - before.benchSample[index],
                 resolution * std::max(std::abs(after.benchSample[index]), std::abs(before.benchSample[index]))});
        }
        return changes;
    }
    const TensorSummary &tensor = current.summary->tensor;
    const TensorSummary &earlier = previous.summary->tensor;
    const auto addChange = [&](float Fingerprint::*statistic, double summationError) {
        changes.push_back(
            {double{tensor.target.*statistic} - earlier.target.*statistic,
             double{tensor.bench.*statistic} - earlier.bench.*statistic,
             resolution * std::abs(tensor.bench.*statistic) + summationError * tensor.bench.rootMeanSquare});
    };
    const double squareRootOfCount = std::sqrt(static_cast<double>(tensor.elementCount));
    addChange(&Fingerprint::max, 0);
    addChange(&Fingerprint::min, 0);
    addChange(&Fingerprint::mean, 2 * resolution / squareRootOfCount);
    addChange(&Fingerprint::rootMeanSquare, 4 * getTraits(DType::Float32).unitRoundoff * squareRootOfCount);
    return changes;
}

double findSharedLogGain(const std::vector<WeightChange> &changes)
{
    std::vector<double> gains(changes.size());
    std::ranges::transform(changes, gains.begin(),
                           [](const WeightChange &change) { return change.target / change.bench; });
    const double gain = computeMedian(std::move(gains));
    const auto sharingCount = std::ranges::count_if(changes, [&](const WeightChange &change) {
        return std::abs(change.target - gain * change.bench)
            <= maxGroupLogGainSpread * std::abs(change.target) + computeChangeTolerance(change.resolution);
    });
    return gain > 0 && sharingCount >= 3 && 4 * sharingCount >= 3 * std::ssize(changes) ? std::log(gain) : 0;
}

/// Empty if no change is large enough to be measured.
std::optional<ParameterUpdate> measureUpdate(ParameterState current, ParameterState previous)
{
    std::vector<WeightChange> changes = listChanges(current, previous);
    const bool isConstantOnOneSide
        = std::ranges::all_of(changes, [](const WeightChange &change) { return change.target == 0; })
        || std::ranges::all_of(changes, [](const WeightChange &change) { return change.bench == 0; });
    std::erase_if(changes, [](const WeightChange &change) {
        return !std::isfinite(change.target + change.bench)
            || !(std::max(std::abs(change.target), std::abs(change.bench)) > minResolutionMultiple * change.resolution);
    });
    if (changes.empty())
        return std::nullopt;
    double targetSquares = 0;
    double benchSquares = 0;
    double errorSquares = 0;
    for (WeightChange &change : changes) {
        if (std::abs(change.target - change.bench) <= computeChangeTolerance(change.resolution))
            change.target = change.bench;
        targetSquares += change.target * change.target;
        benchSquares += change.bench * change.bench;
        errorSquares += std::pow(change.target - change.bench, 2);
    }
    ParameterUpdate update{current.summary, std::sqrt(errorSquares / std::max(targetSquares, benchSquares)),
                           std::clamp(std::log(targetSquares / benchSquares) / 2, -10.0, 10.0),
                           previous.outcome->gradientError};
    update.isOneSided = isConstantOnOneSide && changes.size() >= 2;
    update.sharedLogGain = current.summary->tensor.elementCount >= 8 ? findSharedLogGain(changes) : 0;
    // An expert that only one run routed tokens to has a gradient on one side.
    if (std::isnan(update.gradientError) && previous.outcome->gradientRow)
        update.gradientError = 1;
    return update;
}

class UpdateEvaluator
{
public:
    UpdateEvaluator(const DumpPairSummary &current, const DumpPairSummary &previous,
                    std::vector<ParameterUpdate> updates)
        : m_current(current)
        , m_table(getOutcomes(current.outcomes))
        , m_ranges(getOutcomeRanges(m_table.precision, true))
        , m_updates(std::move(updates))
        , m_previousStep(previous.dumpPair.step().value_or(0))
        , m_gradientNormError(computeMedianGradientNormError(getOutcomes(previous.outcomes)))
        , m_gradientError(computeMedianOf([](const ParameterUpdate &update) { return update.gradientError; }))
    {
        if (current.dumpPair.step().value_or(0) != m_previousStep + 1) {
            m_limitFactor = skippedStepsFactor;
            m_gradientError = std::fmax(m_gradientError, computeMedianGradientNormError(m_table));
        }
    }

    double computeMedianError() const
    {
        return computeMedianOf([](const ParameterUpdate &update) { return update.error; });
    }

    std::optional<Finding> findAnomaly() const
    {
        return checkMedianGain().or_else([&] { return checkMedianError(); }).or_else([&] {
            return checkSingleParameters();
        });
    }

private:
    template<typename Projection>
    double computeMedianOf(Projection projection) const
    {
        std::vector<double> numbers(m_updates.size());
        std::ranges::transform(m_updates, numbers.begin(), projection);
        return computeMedian(std::move(numbers));
    }

    double getOrDefault(double gradientError) const
    {
        return std::isnan(gradientError) ? m_ranges.medianGradient : gradientError;
    }

    Finding startFinding(const ParameterUpdate &update, double error, std::string_view subject) const
    {
        Finding finding;
        finding.kind = FindingKind::WeightUpdate;
        finding.node = update.parameter->node;
        finding.pair = update.parameter->pair;
        finding.row = update.parameter->row;
        finding.step = m_current.dumpPair.step();
        finding.rank = m_current.dumpPair.rank();
        finding.key = std::string(getKeyword(finding.kind)).append(" ").append(subject);
        finding.error = error;
        finding.importance = 2; // The weights precede every other value of their step.
        if (!std::isnan(m_gradientNormError)) {
            finding.evidence.push_back(
                (m_gradientNormError == 0
                     ? TranslatableMessage::tr("In step %1 the median parameter's gradient norm equals the bench's.")
                     : TranslatableMessage::tr("In step %1 the median parameter's gradient norm differs by only %2."))
                    .arg(m_previousStep)
                    .arg(formatPercentage(m_gradientNormError)));
        }
        finding.advice
            = TranslatableMessage::tr("Compare the optimizers: learning rate, its schedule, weight decay and how "
                                      "gradients are averaged and clipped.");
        return finding;
    }

    const ParameterUpdate &findFirstWithError(double minError) const
    {
        const auto found
            = std::ranges::find_if(m_updates, [&](const ParameterUpdate &update) { return update.error >= minError; });
        return found == m_updates.end() ? m_updates.front() : *found;
    }

    std::optional<Finding> checkMedianGain() const
    {
        // Of the two middle values of an even count, take the one that is closer to 0.
        const double lower = computeMedianOf([](const ParameterUpdate &update) { return update.logGain; });
        const double upper = -computeMedianOf([](const ParameterUpdate &update) { return -update.logGain; });
        const double logGain = std::clamp(0.0, lower, upper);
        const double deviation
            = 1.5 * computeMedianOf([&](const ParameterUpdate &update) { return std::abs(update.logGain - logGain); });
        const double squareRootOfCount = std::sqrt(static_cast<double>(m_updates.size()));
        const double limit = m_limitFactor * m_ranges.updateGain * std::max(1.0, 4 / squareRootOfCount)
            + minStandardErrors * deviation / squareRootOfCount + getOrDefault(m_gradientNormError);
        if (std::abs(logGain) <= limit)
            return std::nullopt;
        const double error = -std::expm1(-std::abs(logGain));
        Finding finding = startFinding(findFirstWithError(error / 2), error, "size");
        const ParameterUpdate &first = findFirstWithError(error / 2);
        finding.summary = first.isOneSided && error > 0.99
            ? (logGain < 0 ? TranslatableMessage::tr("Since step %1 only the bench has updated its weights.")
                           : TranslatableMessage::tr("Since step %1 only the target has updated its weights."))
                  .arg(m_previousStep)
            : TranslatableMessage::tr("The weight updates since step %1 are %2 times the bench's.")
                  .arg(m_previousStep)
                  .arg(formatFactor(std::exp(logGain)));
        finding.evidence.push_back(describeLimit(std::expm1(limit)));
        return finding;
    }

    std::optional<Finding> checkMedianError() const
    {
        const double error = computeMedianError();
        const double limit
            = m_limitFactor * m_ranges.updateError + maxGradientAmplification * getOrDefault(m_gradientError);
        if (error <= limit)
            return std::nullopt;
        Finding finding = startFinding(findFirstWithError(error / 2), error, "direction");
        finding.summary = TranslatableMessage::tr("The weight updates since step %1 differ from the bench's by %2.")
                              .arg(m_previousStep)
                              .arg(formatPercentage(error));
        finding.evidence.push_back(describeLimit(limit));
        return finding;
    }

    TranslatableMessage describeLimit(double limit) const
    {
        return TranslatableMessage::tr(
                   "This is the median over %1 %{parameter|parameters}; rounding explains a difference of up to %2.")
            .arg(m_updates.size())
            .arg(formatPercentage(limit));
    }

    static bool hasOwnGain(const ParameterUpdate &update)
    {
        return std::abs(update.sharedLogGain) > minGroupLogGain + 2 * std::fmax(update.gradientError, 0);
    }

    /// A minority of the parameters is frozen, or has another learning rate.
    std::optional<Finding> checkSingleParameters() const
    {
        // At low precision one parameter's changes can be proportional by chance.
        const std::ptrdiff_t minGroupSize = getTraits(m_table.precision).bytes >= 4 ? 1 : 3;
        std::vector<double> gains;
        for (const ParameterUpdate &update : m_updates) {
            if (hasOwnGain(update))
                gains.push_back(update.sharedLogGain);
        }
        std::ranges::sort(gains);
        for (const ParameterUpdate &update : m_updates) {
            const bool isSkipped = update.isOneSided && !(update.gradientError > 0.5);
            const std::ptrdiff_t groupSize
                = std::ranges::upper_bound(gains, update.sharedLogGain + maxGroupLogGainSpread)
                - std::ranges::lower_bound(gains, update.sharedLogGain - maxGroupLogGainSpread);
            if (!isSkipped && !(hasOwnGain(update) && groupSize >= minGroupSize))
                continue;
            Finding finding = startFinding(update, update.error, update.parameter->name);
            TranslatableMessage summary
                = TranslatableMessage::tr("The update of %2 since step %1 is %3 times the bench's.");
            if (isSkipped)
                summary = update.logGain < 0 ? TranslatableMessage::tr("Since step %1 only the bench has updated %2.")
                                             : TranslatableMessage::tr("Since step %1 only the target has updated %2.");
            finding.summary = std::move(summary).arg(m_previousStep).arg(update.parameter->name);
            // The estimate of one parameter's gain has two reliable digits, unless it needs more to differ from 1.
            const double gain = std::exp(update.sharedLogGain);
            if (!isSkipped)
                finding.summary = std::abs(gain - 1) < 0.1 ? std::move(finding.summary).arg(formatFactor(gain))
                                                           : std::move(finding.summary).arg(gain, 2);
            finding.advice = TranslatableMessage::tr("Compare the optimizers' parameter groups.");
            return finding;
        }
        return std::nullopt;
    }

    const DumpPairSummary &m_current;
    const OutcomeTable &m_table;
    const OutcomeRanges &m_ranges;
    std::vector<ParameterUpdate> m_updates; ///< In execution order; never empty.
    int m_previousStep;
    double m_gradientNormError;
    double m_gradientError;
    double m_limitFactor = 1;
};

} // namespace

double computeUpdateResolution(const OutcomeTable &outcomes)
{
    double resolution = computeChangeResolution(DType::Float32);
    for (const ParameterOutcome &parameter : outcomes.parameters)
        resolution = std::max(resolution, computeChangeResolution(parameter.dtype));
    return computeChangeTolerance(resolution);
}

std::optional<Finding> checkWeightUpdate(DumpPairSummary &current, const DumpPairSummary &previous)
{
    const ParameterStates currentStates = indexParameters(current);
    const ParameterStates previousStates = indexParameters(previous);
    if (currentStates.empty() || previousStates.empty())
        return std::nullopt;
    auto table = std::make_shared<OutcomeTable>(*current.outcomes);
    std::vector<ParameterUpdate> updates;
    for (ParameterOutcome &parameter : table->parameters) {
        const auto after = currentStates.find(parameter.name);
        const auto before = previousStates.find(parameter.name);
        if (after == currentStates.end() || before == previousStates.end())
            continue;
        if (const std::optional<ParameterUpdate> update = measureUpdate(after->second, before->second)) {
            parameter.updateError = static_cast<float>(update->error);
            updates.push_back(*update);
        }
    }
    if (updates.empty())
        return std::nullopt;
    const UpdateEvaluator evaluator(current, previous, std::move(updates));
    std::optional<Finding> finding = evaluator.findAnomaly();
    for (Outcome &outcome : table->outcomes) {
        if (outcome.kind == OutcomeKind::Weights)
            outcome.updateError = evaluator.computeMedianError();
    }
    current.outcomes = std::move(table);
    return finding;
}

} // namespace driftscope
