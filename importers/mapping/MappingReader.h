// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/mapping/YamlFile.h"
#include "model/Mapping.h"

namespace driftscope {

enum class MappingKind : std::uint8_t { Layer, Cell, Api, Data, Pairs };

/// Adds the rules in one @p document of @p file to @p mapping. Throws Error if it is not a mapping of that kind.
void readMapping(const YamlValue &document, MappingKind kind, const std::string &file, Mapping &mapping);

} // namespace driftscope
