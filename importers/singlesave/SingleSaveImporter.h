// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The data/<tag>/step<S>/rank<R>/[micro_step<M>/]<name>.npy files of msprobe's SingleSave.
const Importer &getSingleSaveImporter();

} // namespace driftscope
