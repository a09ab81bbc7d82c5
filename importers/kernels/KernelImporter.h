// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// MindSpore's static-graph and kernel dumps: statistic.csv, or a directory of .npy files named after operators.
const Importer &getKernelImporter();

} // namespace driftscope
