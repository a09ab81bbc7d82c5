// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The CSV files of msprobe's training monitors and gradient probe.
const Importer &getMonitorImporter();

} // namespace driftscope
