// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// The source for a @p file that the user named. A file that no importer detects is read as a renamed dump.json.
DumpSource detectFileFormat(const std::filesystem::path &file);
/// Asks the importers about @p directory until one detects it.
DetectionScope detectDirectoryFormat(const DirectoryListing &directory, DetectedSources &detected);
/// Whether any importer reserves the subdirectory name @p name for the payload of its dumps.
bool isPayloadDirectory(std::string_view name);

/// The importer that detected @p source. Throws Error if DumpSource::format is not registered.
const Importer &getImporter(const DumpSource &source);

} // namespace driftscope
