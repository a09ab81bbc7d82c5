// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// A PyTorch distributed checkpoint: a directory of .metadata and .distcp files.
const Importer &getDcpImporter();

} // namespace driftscope
