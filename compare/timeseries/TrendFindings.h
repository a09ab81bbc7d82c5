// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/timeseries/Anomalies.h"

namespace driftscope::trends {

/// The short reason that stands on the event's row.
TranslatableMessage formatAnomalyNote(const Anomaly &event);

/// The finding for the event that begins an episode, without its importance.
Finding describeAnomaly(const Anomaly &event, AlignedValueId row, const Alignment &alignment,
                        const TimeSeriesPair &seriesPair, const EvaluationBuilder &builder);

} // namespace driftscope::trends
