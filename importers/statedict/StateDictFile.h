// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"
#include "importers/tensors/TorchFile.h"

namespace driftscope {

/// Lists the tensors in the nested dictionaries, sequences and modules that torch.save stored, named by their keys
/// and indices joined with dots. Any other object is skipped. Throws Error.
TensorArchive readStateDictArchive(const TorchFile &file);

} // namespace driftscope
