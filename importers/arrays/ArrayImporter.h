// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// A .npz or .npy file, or a directory tree of .npy, .npz and .pt files.
const Importer &getArrayImporter();

/// The source for all tensor files below @p root, if there are any. Almost any dump would qualify, so this is only for
/// a directory in which no importer has detected anything.
std::optional<DumpSource> detectTensorDirectory(const std::filesystem::path &root, const TaskContext &task);

} // namespace driftscope
