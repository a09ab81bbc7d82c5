// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// A safetensors file, or the shards of one model with or without their index.
const Importer &getSafetensorsImporter();

} // namespace driftscope
