// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The data/<device>_<pid>/<round> directories that msprobe dumps from ATB (MindIE). A round is a step, and a device
/// a rank.
const Importer &getAtbImporter();

} // namespace driftscope
