// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "storage/schema/SavedReport.h"

namespace driftscope::saved {

// The rest of the program follows ids without checking them. These throw CorruptDataError unless that is safe.

void validate(const SavedReport &run);
/// Also checks the ids that @p run holds for that dump pair.
void validate(const Comparison &comparison, const SavedReport &run, std::size_t dumpPairIndex);

} // namespace driftscope::saved
