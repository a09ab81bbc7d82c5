// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// A file that torch.save wrote, or the pytorch_model.bin shards of a Hugging Face model.
const Importer &getStateDictImporter();

} // namespace driftscope
