// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPlan.h"
#include "storage/schema/SavedReport.h"

namespace driftscope {

// Converts between plans and what .drift files store.

/// Opens the .drift file ComparisonOptions::target. The plan has the saved options, with the rules, suppressions and
/// mapping of @p options where it has any. Throws Error.
ComparisonPlan loadSavedComparison(const ComparisonOptions &options, const TaskContext &task = {});

/// The plan of @p saved, whose comparisons come from @p load.
ComparisonPlan restorePlan(const SavedReport &saved, decltype(StoredResults::load) load);

SavedReport makeSavedReport(const ComparisonPlan &plan, ComparisonReport report);

} // namespace driftscope
