// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Detection.h"

namespace driftscope {

/// Makes the leading Reported anomalies Undecided, with those that follow from them, if fault-free runs can have them
/// and the dumps cannot rule that out: with statistics of a padded batch, or checksums of two different kernels.
void markUndecidedAnomalies(const DiagnosisInput &input, const NormalizedRuns &normalization,
                            const Estimation &estimation, Table<AnomalyId, ValueAnomaly> &anomalies);

/// Why the first Undecided anomaly is undecided, and which dump would decide it.
TranslatableMessage describeUndecidedAnomaly(const DiagnosisInput &input, const ValueAnomaly &anomaly);

} // namespace driftscope
