// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"

namespace driftscope {

/// Lists the arrays that numpy.savez or numpy.savez_compressed stored. Throws Error.
TensorArchive readNpzArchive(const FileBytes &file);

} // namespace driftscope
