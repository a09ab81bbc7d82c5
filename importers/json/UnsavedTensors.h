// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Clears Value::file where the collector names a file that it does not write: tensors in the FRACTAL_NZ format, and
/// matching calls under `bench_path`. For the latter it sets Dump::hashesStorageOrder. Other missing files stay errors.
void dropUnsavedFileNames(Dump &dump);

} // namespace driftscope
