// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/ConstantArguments.h"

#include "compare/operators/BoundArguments.h"
#include "compare/training/FindingInsertion.h"
#include "model/Names.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

/// One real-valued argument of a call site, over the steps of a loop.
struct RealArgumentSeries
{
    double initialValue = 0;
    bool isTargetConstant = true;
    bool isBenchConstant = true;
    AlignedValueId firstMismatch;
    bool isComparable = true; ///< The series starts before the divergent token, and is equal in both runs up to it.
};

/// The call's module path, its stack in each run, and the argument's slot.
using RealArgumentKey = std::tuple<StringId, StackId, StackId, StringId>;
using RealArguments = std::map<RealArgumentKey, RealArgumentSeries>;

void addRealArguments(const Alignment &alignment, AlignedNodeId pair, bool followsDivergence, RealArguments &arguments)
{
    const Node &node = alignment.getPrimaryNode(pair);
    if (!alignment.pairs[pair].isPaired() || node.kind != NodeKind::Api || node.direction != Direction::Forward)
        return;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (!alignment.rows[row].isPaired())
            continue;
        const Value &target = alignment.target->values[alignment.rows[row].target];
        const Value &bench = alignment.bench->values[alignment.rows[row].bench];
        if (target.role > ValueRole::Keyword || target.kind != ValueKind::Real || bench.kind != ValueKind::Real)
            continue;
        const RealArgumentKey key{node.path, node.stack, alignment.bench->nodes[bench.node].stack, target.slot};
        const RealArgumentSeries initial{.initialValue = target.statistics[0], .isComparable = !followsDivergence};
        RealArgumentSeries &series = arguments.try_emplace(key, initial).first->second;
        series.isTargetConstant = series.isTargetConstant && target.statistics[0] == series.initialValue;
        series.isBenchConstant = series.isBenchConstant && bench.statistics[0] == series.initialValue;
        if (target.statistics[0] != bench.statistics[0] && !series.firstMismatch) {
            series.firstMismatch = row;
            series.isComparable = series.isComparable && followsDivergence;
        }
    }
}

} // namespace

void checkConstantArguments(const GenerationState &state, EvaluationBuilder &builder)
{
    const Alignment &alignment = state.ruleInput.alignment;
    AlignedValueId row; // The id "none" is the largest.
    for (const AlignedLoop &loop : state.loops) {
        const auto steps = std::span(state.generation.steps).subspan(loop.firstStepIndex, loop.stepCount);
        if (steps.empty() || !steps.back().followsDivergence)
            continue;
        RealArguments arguments;
        for (const GenerationStep &step : steps) {
            for (const AlignedNodeId pair : step.pairs)
                addRealArguments(alignment, pair, step.followsDivergence, arguments);
        }
        for (const auto &[key, series] : arguments) {
            if (series.isComparable && (series.isTargetConstant || series.isBenchConstant))
                row = std::min(row, series.firstMismatch);
        }
    }
    if (!row)
        return;
    const AlignedValue &ids = alignment.rows[row];
    Finding finding = builder.startFinding(FindingKind::Argument, ids.pair, row);
    finding.error = 1;
    finding.summary = TranslatableMessage::tr("%1 is called with %4 = %2, the bench with %3.")
                          .arg(describeNode(*alignment.target, alignment.pairs[ids.pair].target))
                          .arg(alignment.target->values[ids.target].statistics[0], 15)
                          .arg(alignment.bench->values[ids.bench].statistics[0], 15)
                          .arg(formatNamedSlotLabel(*alignment.target, ids.target));
    finding.advice = TranslatableMessage::tr("Find where this value is set on each side, and make the two equal.");
    insertFinding(builder, std::move(finding));
}

} // namespace driftscope
