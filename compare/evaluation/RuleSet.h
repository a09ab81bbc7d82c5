// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/TensorSource.h"

namespace driftscope {

struct TimeSeriesAnalysis;

/// What a rule set may look at.
struct RuleInput
{
    const Alignment &alignment;
    const Measurements &measurements;
    const TensorSource *tensors = nullptr; ///< For a closer look at a few suspects. Null when dumps are out of reach.
    /// A second healthy run (its target) against the same bench dump: the measured size of rounding noise.
    const Comparison *baseline = nullptr;
    const Recomputation *recomputation = nullptr; ///< Null for a preview, and if neither dump has tensors.
    const TimeSeriesAnalysis *timeSeries = nullptr; ///< Set only for monitors.
    const ReportedResultTable *reportedResults = nullptr; ///< Set only for an offline-inference result.
};

class EvaluationBuilder;

/// Decides statuses and findings. The builder arrives with what no rule set may change: unpaired and unreadable rows.
class RuleSet
{
public:
    virtual ~RuleSet() = default;
    virtual void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const
        = 0;
};

} // namespace driftscope
