// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/ImportedData.h"

#include <filesystem>
#include <map>
#include <span>
#include <tuple>

namespace driftscope {

/// The entries of one directory, by name. Both lists are sorted.
struct DirectoryListing
{
    std::filesystem::path path;
    std::vector<std::string> files;
    std::vector<std::string> subdirectories;

    bool containsFile(std::string_view name) const;
    bool containsSubdirectory(std::string_view name) const;
};

/// Collects the sources that importers detect during one directory search.
class DetectedSources
{
public:
    explicit DetectedSources(Diagnostics &diagnostics);

    /// The registry fills in DumpSource::format.
    void add(DumpSource source);
    /// For a dump that spans several directories. If a source with the same @p groupKey, step and rank was added
    /// before, appends @p member to its DumpSource::moreFiles; otherwise adds @p source.
    void addToGroup(const std::filesystem::path &groupKey, DumpSource source, std::string member);
    void addDiagnostic(Diagnostic diagnostic);

    std::vector<DumpSource> &sources() { return m_sources; }

private:
    using GroupKey = std::tuple<std::filesystem::path, std::optional<int>, std::optional<int>>;

    Diagnostics &m_diagnostics;
    std::vector<DumpSource> m_sources;
    std::map<GroupKey, std::size_t> m_sourceIndexByGroup;
};

/// How much of a directory an importer has recognised as its own.
enum class DetectionScope : std::uint8_t {
    None, ///< The next importer is asked.
    Directory, ///< No other importer is asked about this directory, and its subdirectories are searched.
    Subtree, ///< As Directory, but its subdirectories are not searched.
};

/// One input format. Stateless and thread-safe; importers/ImporterRegistry.cpp lists the instances.
class Importer
{
public:
    virtual ~Importer() = default;

    /// Unique, and stored as DumpSource::format.
    virtual std::string_view formatName() const = 0;

    /// The source for a @p file that the user named, or nothing if it is not of this format. Throws Error for a file of
    /// this format that cannot be used.
    virtual std::optional<DumpSource> detectFile(const std::filesystem::path &file) const;
    /// Adds a source to @p detected for each step and rank that @p directory holds.
    virtual DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const;
    /// Whether a subdirectory named @p name holds only the payload of a dump, and is therefore never searched.
    virtual bool isPayloadDirectory(std::string_view name) const;
    /// Called for a @p directory that no importer detected and that has no subdirectory to search.
    virtual void diagnoseLeafDirectory(const DirectoryListing &directory, DetectedSources &detected) const;

    /// Reads a @p source that this importer detected. Recoverable corruption becomes diagnostics; throws Error if
    /// nothing is readable.
    virtual ImportedData import(const DumpSource &source, const TaskContext &task) const = 0;
    /// The names and values of the first calls, without a tree; planning pairs steps and ranks by these model inputs.
    /// The default, an empty dump, suits a format without an execution order.
    virtual Dump importFirstRecords(const DumpSource &source, const TaskContext &task) const;
    /// The tensor-parallel size that @p ranks, the sources of one step, record. Nothing if they record none, or have
    /// several pipeline stages.
    virtual std::optional<int> readTensorParallelSize(std::span<const DumpSource> ranks) const;
};

} // namespace driftscope
