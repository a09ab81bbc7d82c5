// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/PositionCounters.h"

#include "compare/operators/BoundArguments.h"
#include "compare/training/FindingInsertion.h"
#include "model/Names.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

namespace driftscope {
namespace {

/// Fewer increments do not distinguish a counter from another integer input.
constexpr std::size_t minIncrementCount = 2;

/// The largest element of one integer input in one step.
struct CounterSample
{
    AlignedValueId row;
    double target = 0;
    double bench = 0;
};

/// A module's path or an API call's stack, and the input's slot.
using CounterKey = std::tuple<StringId, StackId, StringId>;
using CounterSeries = std::map<CounterKey, std::vector<CounterSample>>;

/// Extends the series that have a sample in each of the @p tokenIndex earlier steps.
void addCounterSamples(const GenerationState &state, const EvaluationBuilder &builder, AlignedNodeId pair,
                       std::size_t tokenIndex, ValueId tokens, CounterSeries &series)
{
    const Alignment &alignment = state.ruleInput.alignment;
    const Node &node = alignment.getPrimaryNode(pair);
    const bool isModule = node.kind == NodeKind::Module;
    if (!isModule && builder.flow().getTraits(pair).type != OperatorClass::Lookup)
        return;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        const AlignedValue &ids = alignment.rows[row];
        if (!ids.isPaired())
            continue;
        const Value &target = alignment.target->values[ids.target];
        const Value &bench = alignment.bench->values[ids.bench];
        if (target.role > ValueRole::Keyword || !target.isTensor()
            || getTraits(target.dtype).family != DTypeFamily::Integer || !target.statistic(Statistic::Max)
            || !bench.statistic(Statistic::Max)
            || alignment.target->getShape(ids.target).elementCount != alignment.bench->getShape(ids.bench).elementCount)
            continue;
        // A token id can equal a position by chance, so only a differing input is taken for the tokens.
        if (!haveSameRange(target, bench) && haveSameRange(target, alignment.target->values[tokens]))
            continue;
        std::vector<CounterSample> &samples = series[{node.path, isModule ? StackId() : node.stack, target.slot}];
        if (samples.size() == tokenIndex)
            samples.push_back({row, *target.statistic(Statistic::Max), *bench.statistic(Statistic::Max)});
    }
}

bool isCounter(std::span<const CounterSample> samples, double CounterSample::*side)
{
    return samples.size() > minIncrementCount
        && std::ranges::adjacent_find(
               samples, [](double first, double second) { return second != first + 1; }, side)
        == samples.end();
}

Finding describeCounterMismatch(const Alignment &alignment, const EvaluationBuilder &builder,
                                const CounterSample &sample, const GenerationStep &step)
{
    const AlignedNodeId consumer = alignment.rows[sample.row].pair;
    const AlignedValueId source = builder.flow().target().rows[sample.row].link.row;
    Finding finding = source && !alignment.pairs[alignment.rows[source].pair].isPaired()
        ? builder.startFinding(FindingKind::OneSidedOperator, alignment.rows[source].pair)
        : builder.startFinding(FindingKind::InputData, consumer, sample.row);
    finding.error = 1;
    finding.summary = TranslatableMessage::tr("%1: %2 reads position %3 in %4, and the bench reads %5.")
                          .arg(describe(step))
                          .arg(describeNode(*alignment.target, alignment.pairs[consumer].target))
                          .arg(sample.target, 15)
                          .arg(formatNamedSlotLabel(*alignment.target, alignment.rows[sample.row].target))
                          .arg(sample.bench, 15);
    finding.evidence.push_back(TranslatableMessage::tr(
        "One run increments this input by 1 in every step, so it does not depend on the generated tokens."));
    finding.advice = TranslatableMessage::tr("Check how each decode step computes its positions.");
    return finding;
}

} // namespace

void checkPositionCounters(const GenerationState &state, EvaluationBuilder &builder)
{
    for (std::size_t loopIndex = 0; loopIndex < state.target.loops.size(); ++loopIndex) {
        const std::vector<LoopStep> &loopSteps = state.target.loops[loopIndex].steps;
        const auto steps
            = std::span(state.generation.steps).subspan(state.loops[loopIndex].firstStepIndex, loopSteps.size());
        if (!steps.back().followsDivergence || state.loops[loopIndex].continuesDivergence)
            continue;
        CounterSeries series;
        for (std::size_t index = 0; index < steps.size(); ++index) {
            for (const AlignedNodeId pair : steps[index].pairs)
                addCounterSamples(state, builder, pair, index, loopSteps[index].pass.tokens, series);
        }
        const CounterSample *firstMismatch = nullptr;
        std::size_t firstIndex = 0;
        for (const auto &[key, samples] : series) {
            const auto mismatch = std::ranges::find_if(
                samples, [](const CounterSample &sample) { return sample.target != sample.bench; });
            if (mismatch == samples.end() || (firstMismatch != nullptr && firstMismatch->row < mismatch->row)
                || (!isCounter(samples, &CounterSample::target) && !isCounter(samples, &CounterSample::bench)))
                continue;
            firstMismatch = &*mismatch;
            firstIndex = static_cast<std::size_t>(mismatch - samples.begin());
        }
        if (firstMismatch != nullptr && steps[firstIndex].followsDivergence) {
            insertFinding(
                builder,
                describeCounterMismatch(state.ruleInput.alignment, builder, *firstMismatch, steps[firstIndex]));
            return;
        }
    }
}

} // namespace driftscope
