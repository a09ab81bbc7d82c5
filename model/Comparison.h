// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/Evaluation.h"
#include "model/Measurements.h"

namespace driftscope {

struct ReportedResultTable;
struct TimeSeriesPair;

struct Recomputation;

/// The results of every stage for one pair of dumps: all that a view or an exporter needs. No stage is null.
/// A later result shares the stages that did not change, so ids stay valid while `alignment` is the same object.
struct Comparison
{
    std::shared_ptr<const Alignment> alignment;
    std::shared_ptr<const Measurements> measurements;
    std::shared_ptr<const Evaluation> evaluation;
    bool isPreview = false; ///< Judged from statistics while tensors are still being measured.
    std::shared_ptr<const Comparison> baseline; ///< A second healthy run against the same bench dump, if one was given.
    std::shared_ptr<const Recomputation> recomputation; ///< Null for a preview, and if neither dump has tensors.
    /// Set only for monitors. The dumps then name the tensors, and hold their statistics at Evaluation::shownSteps.
    std::shared_ptr<const TimeSeriesPair> timeSeries;
    std::shared_ptr<const ReportedResultTable> reportedResults; ///< Set only for an offline-inference result.

    const Dump &target() const { return *alignment->target; }
    const Dump &bench() const { return *alignment->bench; }
    /// Those of both dumps and of every stage.
    Diagnostics diagnostics() const;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

} // namespace driftscope
