// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The <Class>_debug_tree_*.json of transformers' model_addition_debugger_context.
const Importer &getDebugTreeImporter();

} // namespace driftscope
