// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/columns/RecomputationColumns.h"

#include "exporters/columns/CellReaders.h"
#include "model/Recomputation.h"

#include <cmath>

namespace driftscope {
namespace {

template<RunSide Side, float LocalError::*Field>
void readLocalError(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const RecomputedValue *value = comparison.recomputation->findValue(*comparison.alignment, row, Side);
    value != nullptr ? cell.setNumber(value->localError.*Field) : cell.setText(cells::notApplicable);
}

void readInheritedError(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const float error = comparison.recomputation->getInheritedError(row);
    std::isnan(error) ? cell.setText(cells::notApplicable) : cell.setNumber(error);
}

void readErrorPattern(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    cell.setText(cells::notApplicable);
    for (const RunSide side : {RunSide::Bench, RunSide::Target}) {
        const RecomputedValue *value = comparison.recomputation->findValue(*comparison.alignment, row, side);
        if (value != nullptr && value->localError.isFault())
            cell.setText(getKeyword(value->localError.pattern));
    }
}

void readReferenceState(const Comparison &comparison, AlignedValueId row, Cell &cell)
{
    const Alignment &alignment = *comparison.alignment;
    const RecomputationState state
        = comparison.recomputation->target.getNode(alignment.pairs[alignment.rows[row].pair].target).getKernelState();
    cell.setText(state == RecomputationState::NotApplicable ? cells::notApplicable : getKeyword(state));
}

} // namespace

std::vector<Column> getRecomputationColumns(const Comparison &comparison)
{
    using enum RunSide;
    if (!comparison.recomputation)
        return {};
    return {
        {"NPU Local Error",
         TranslatableMessage::tr("The target's relative error against the float64 reference of its own inputs"), true,
         false, readLocalError<Target, &LocalError::error>},
        {"NPU Local Error Bound", TranslatableMessage::tr("The largest local error of a correct kernel on the target"),
         false, false, readLocalError<Target, &LocalError::bound>},
        {"NPU Bound Ratio",
         TranslatableMessage::tr("The target's largest quotient of error and bound, among the norm, the gain, the rows "
                                 "and the elements; above 1 is a fault"),
         true, false, readLocalError<Target, &LocalError::boundRatio>},
        {"Bench Local Error",
         TranslatableMessage::tr("The bench's relative error against the float64 reference of its own inputs"), true,
         false, readLocalError<Bench, &LocalError::error>},
        {"Bench Local Error Bound", TranslatableMessage::tr("The largest local error of a correct kernel on the bench"),
         false, false, readLocalError<Bench, &LocalError::bound>},
        {"Inherited Error", TranslatableMessage::tr("The part of the relative L2 error that the inputs cause"), true,
         false, readInheritedError},
        {"Local Error Pattern", TranslatableMessage::tr("What the difference from the reference looks like"), false,
         false, readErrorPattern},
        {"Reference Check", TranslatableMessage::tr("Whether the target's call was recomputed in float64, or why not"),
         false, false, readReferenceState},
    };
}

} // namespace driftscope
