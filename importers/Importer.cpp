// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/Importer.h"

#include <algorithm>

namespace driftscope {

bool DirectoryListing::containsFile(std::string_view name) const
{
    return std::ranges::binary_search(files, name, std::less());
}

bool DirectoryListing::containsSubdirectory(std::string_view name) const
{
    return std::ranges::binary_search(subdirectories, name, std::less());
}

DetectedSources::DetectedSources(Diagnostics &diagnostics)
    : m_diagnostics(diagnostics)
{
}

void DetectedSources::add(DumpSource source)
{
    m_sources.push_back(std::move(source));
}

void DetectedSources::addToGroup(const std::filesystem::path &groupKey, DumpSource source, std::string member)
{
    const auto [group, isNew]
        = m_sourceIndexByGroup.try_emplace({groupKey, source.step, source.rank}, m_sources.size());
    if (isNew)
        add(std::move(source));
    else
        m_sources[group->second].moreFiles.push_back(std::move(member));
}

void DetectedSources::addDiagnostic(Diagnostic diagnostic)
{
    m_diagnostics.push_back(std::move(diagnostic));
}

std::optional<DumpSource> Importer::detectFile(const std::filesystem::path & /*file*/) const
{
    return std::nullopt;
}

DetectionScope Importer::detectDirectory(const DirectoryListing & /*directory*/, DetectedSources & /*detected*/) const
{
    return DetectionScope::None;
}

bool Importer::isPayloadDirectory(std::string_view /*name*/) const
{
    return false;
}

void Importer::diagnoseLeafDirectory(const DirectoryListing & /*directory*/, DetectedSources & /*detected*/) const { }

Dump Importer::importFirstRecords(const DumpSource & /*source*/, const TaskContext & /*task*/) const
{
    return {};
}

std::optional<int> Importer::readTensorParallelSize(std::span<const DumpSource>) const
{
    return std::nullopt;
}

} // namespace driftscope
