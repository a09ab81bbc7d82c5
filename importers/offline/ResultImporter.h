// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The CSV file in which msprobe's offline-inference comparison lists its results.
const Importer &getResultImporter();

} // namespace driftscope
