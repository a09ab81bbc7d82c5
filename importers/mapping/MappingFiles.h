// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Mapping.h"

namespace driftscope {

/// The mapping files of one comparison. An empty path means none: msprobe's flags without a file only turn on
/// built-in names, which always apply here.
struct MappingFiles
{
    std::string layer; ///< -lm
    std::string cell; ///< -cm
    std::string api; ///< -am
    std::string data; ///< -dm
    std::string pairs; ///< Written by saveMapping(), or the viewer's .vis.config.
    MappingPreset preset = MappingPreset::None; ///< --consistent_check --backend

    bool operator==(const MappingFiles &) const = default;
};

/// Throws Error, with the line, for a file that is missing, malformed or past a limit. A file of saved pairs is
/// recognised in any of the five places.
Mapping loadMapping(const MappingFiles &files);

/// Reads "fsdp" or "megatron". Throws Error for anything else.
MappingPreset parseMappingPreset(std::string_view name);

} // namespace driftscope
