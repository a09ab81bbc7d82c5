// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/TrendFindings.h"

#include <algorithm>

namespace driftscope::trends {
namespace {

TranslatableMessage describeTensor(const Dump &dump, const TimeSeriesTable &series, ValueId value)
{
    const Node &node = dump.nodes[dump.values[value].node];
    const std::string_view metric = dump.strings[node.prefix];
    const std::string_view whole = dump.strings[node.name];
    const std::string_view name = whole.substr(std::min(metric.size() + 1, whole.size()));
    switch (series.tracks[value].phase) {
    case Phase::WeightBefore:
        return TranslatableMessage::tr("the weight %1").arg(name);
    case Phase::Activation:
        return TranslatableMessage::tr("the activation %1").arg(name);
    case Phase::ActivationGradient:
        return TranslatableMessage::tr("the gradient at %1").arg(name);
    case Phase::LocalGradient:
        return TranslatableMessage::tr("the unreduced gradient of %1").arg(name);
    case Phase::Communication:
        return TranslatableMessage::tr("the communicated tensor %1").arg(name);
    case Phase::Gradient:
        return TranslatableMessage::tr("the gradient of %1").arg(name);
    case Phase::OptimizerState:
        return TranslatableMessage::tr("the optimizer's %1 of %2").arg(metric).arg(name);
    case Phase::WeightAfter:
        break;
    }
    return TranslatableMessage::tr("the updated weight %1").arg(name);
}

/// One side's numbers in one step.
TranslatableMessage describeSample(const TimeSeriesTable &series, ValueId value, std::int32_t step)
{
    const TimeSeriesReader reader(series.tracks[value]);
    const std::optional<std::size_t> position = series.indexOf(step);
    if (!position)
        return TranslatableMessage::tr("no record");
    constexpr int digits = 4;
    const bool hasExtremes
        = !series.tracks[value].of(Quantity::Max).empty() && !series.tracks[value].of(Quantity::Min).empty();
    if (!hasExtremes)
        return (reader.hasNorm() ? TranslatableMessage::tr("norm %1") : TranslatableMessage::tr("peak %1"))
            .arg(reader.size(*position), digits);
    TranslatableMessage range = TranslatableMessage::tr("values from %1 to %2")
                                    .arg(reader.read(Quantity::Min, *position), digits)
                                    .arg(reader.read(Quantity::Max, *position), digits);
    return reader.hasNorm()
        ? TranslatableMessage::tr("norm %1, %2").arg(reader.size(*position), digits).arg(std::move(range))
        : range;
}

TranslatableMessage selectAdvice(const Anomaly &event, Phase phase)
{
    if (event.kind == Anomaly::Kind::Drift || phase >= Phase::OptimizerState || phase == Phase::WeightBefore) {
        return TranslatableMessage::tr(
            "Check the optimizer: learning rate, its schedule, weight decay, gradient clipping, and what "
            "a checkpoint restored.");
    }
    if (event.kind == Anomaly::Kind::Growth)
        return TranslatableMessage::tr(
            "Lower the learning rate or clip the gradients, and check this layer's normalisation.");
    return TranslatableMessage::tr(
               "Dump step %1 with msprobe's task \"statistics\" and open that dump to find the operator.")
        .arg(event.step);
}

FindingKind getKind(const Anomaly &event, const Dump &dump, const TimeSeriesTable &series)
{
    if (event.kind <= Anomaly::Kind::BenchBroken)
        return FindingKind::Overflow;
    if (event.kind == Anomaly::Kind::Spike || event.kind == Anomaly::Kind::Growth)
        return event.kind == Anomaly::Kind::Spike ? FindingKind::Spike : FindingKind::Growth;
    const Phase phase = series.tracks[event.value].phase;
    if (event.kind == Anomaly::Kind::Divergence && phase == Phase::WeightBefore && event.step == series.steps.front())
        return FindingKind::Weight;
    const bool isFirstActivation = phase == Phase::Activation
        && (event.value.index() == 0 || series.tracks[ValueId(event.value.index() - 1)].phase != phase);
    const bool holdsIds = getTraits(dump.values[event.value].dtype).family == DTypeFamily::Integer;
    return isFirstActivation && holdsIds ? FindingKind::InputData : FindingKind::Divergence;
}

TranslatableMessage getSummary(const Anomaly &event, TranslatableMessage tensor)
{
    const auto withStepAndTensor
        = [&](TranslatableMessage sentence) { return std::move(sentence).arg(event.step).arg(std::move(tensor)); };
    const double percent = 100.0 * computeRelativeError(event.observed);
    switch (event.kind) {
    case Anomaly::Kind::Broken:
        return withStepAndTensor(TranslatableMessage::tr("At step %1, %2 is the first to hold NaN or Inf."));
    case Anomaly::Kind::BenchBroken:
        return withStepAndTensor(
            TranslatableMessage::tr("At step %1, %2 holds NaN or Inf in the bench, but not in the target."));
    case Anomaly::Kind::Spike:
        return withStepAndTensor(TranslatableMessage::tr("At step %1, %2 spikes to %3 times its recent maximum."))
            .arg(event.observed / event.expected);
    case Anomaly::Kind::Growth:
        return withStepAndTensor(
                   TranslatableMessage::tr(
                       "By step %1, %2 has grown to %3 times its maximum in the first half of the run so far."))
            .arg(event.observed / event.expected);
    case Anomaly::Kind::Drift:
        return withStepAndTensor(TranslatableMessage::tr("From about step %1, %2 differs from the bench's by %3%."))
            .arg(percent, 2);
    case Anomaly::Kind::Divergence:
        break;
    }
    if (event.expected == 0)
        return withStepAndTensor(TranslatableMessage::tr("At step %1, %2 is the first to differ from the bench's."));
    return withStepAndTensor(
               TranslatableMessage::tr("Divergence starts at step %1, where %2 differs from the bench's by %3%."))
        .arg(percent, 2);
}

} // namespace

TranslatableMessage formatAnomalyNote(const Anomaly &event)
{
    switch (event.kind) {
    case Anomaly::Kind::Broken:
        return TranslatableMessage::tr("Holds NaN or Inf at step %1.").arg(event.step);
    case Anomaly::Kind::BenchBroken:
        return TranslatableMessage::tr("The bench holds NaN or Inf at step %1.").arg(event.step);
    case Anomaly::Kind::Spike:
        return TranslatableMessage::tr("Spikes at step %1.").arg(event.step);
    case Anomaly::Kind::Growth:
        return TranslatableMessage::tr("Grows without bound by step %1.").arg(event.step);
    case Anomaly::Kind::Drift:
        return TranslatableMessage::tr("Has drifted from the bench by step %1.").arg(event.step);
    case Anomaly::Kind::Divergence:
        break;
    }
    return TranslatableMessage::tr("Diverges from the bench at step %1.").arg(event.step);
}

Finding describeAnomaly(const Anomaly &event, AlignedValueId row, const Alignment &alignment,
                        const TimeSeriesPair &seriesPair, const EvaluationBuilder &builder)
{
    const Dump &dump = *alignment.target;
    const TimeSeriesTable &series = *seriesPair.target;
    Finding finding = builder.startFinding(getKind(event, dump, series), alignment.rows[row].pair, row);
    finding.step = event.step;
    finding.key = std::string(getKeyword(finding.kind)) + ' ' + finding.node;
    if (event.kind == Anomaly::Kind::Spike) // Marking one bad batch as benign must not hide the next.
        finding.key += " step " + std::to_string(event.step);
    finding.summary = getSummary(event, describeTensor(dump, series, event.value));
    finding.advice = selectAdvice(event, series.tracks[event.value].phase);
    const bool isOfSize = event.kind == Anomaly::Kind::Spike || event.kind == Anomaly::Kind::Growth;
    finding.error = isOfSize ? 1 - event.expected / event.observed : computeRelativeError(event.observed);

    finding.evidence.push_back(
        TranslatableMessage::tr("In the target: %1.").arg(describeSample(series, event.value, event.step)));
    if (const ValueId bench = alignment.rows[row].bench)
        finding.evidence.push_back(
            TranslatableMessage::tr("In the bench: %1.").arg(describeSample(*seriesPair.bench, bench, event.step)));
    if (event.kind == Anomaly::Kind::Broken && !std::isnan(event.expected)) {
        finding.evidence.push_back(TranslatableMessage::tr("Its last finite size was %1.").arg(event.expected));
    } else if (isOfSize) {
        finding.evidence.push_back(TranslatableMessage::tr("Before, its size was at most %1.").arg(event.expected));
    } else if (event.kind == Anomaly::Kind::Divergence && event.expected > 0) {
        finding.evidence.push_back(
            TranslatableMessage::tr("Rounding, as training had amplified it by then, explains up to %1%.")
                .arg(100.0 * computeRelativeError(event.expected), 2));
    } else if (event.kind == Anomaly::Kind::Drift) {
        finding.isLowConfidence = true;
        finding.evidence.push_back(TranslatableMessage::tr(
            "The difference grew slowly, so its cause is in earlier steps and may be in another layer."));
    }
    return finding;
}

} // namespace driftscope::trends
