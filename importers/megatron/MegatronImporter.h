// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// Megatron's mp_rank_* checkpoints, with their tensor-, pipeline- and expert-parallel shards joined.
const Importer &getMegatronImporter();

/// The subdirectory that latest_checkpointed_iteration.txt names, if @p directory has that file. Throws Error.
std::optional<std::filesystem::path> findLatestIteration(const DirectoryListing &directory);

} // namespace driftscope
