// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Classification.h"

namespace driftscope {

/// Stage 5: writes an origin's summary, evidence and advice. With @p readsTensors it searches the elements for a
/// pattern, which costs a pass over both files.
Finding formatFinding(const DiagnosisState &state, const Origin &origin, bool readsTensors);

} // namespace driftscope
