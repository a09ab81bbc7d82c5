// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/Mapping.h"

namespace driftscope {

/// Writes, as YAML for MappingFiles::pairs, the pairs of @p alignment that names alone do not give, and then the saved
/// and manual pairs of @p mapping. Atomic; throws Error.
void saveMapping(const std::string &file, const Alignment &alignment, const Mapping &mapping);

} // namespace driftscope
