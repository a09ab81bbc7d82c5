// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/archives/TensorArchive.h"
#include "model/NamedValues.h"

#include <filesystem>

namespace driftscope {

/// A value for the tensor that @p locator names, with its strings and shape interned in @p dump.
Value makeTensorValue(Dump &dump, DType dtype, std::span<const std::int64_t> dimensions, std::string_view locator);
/// A value for the tensor @p name of the archive at @p relativePath. Aliases get the same Value::file.
Value makeTensorValue(Dump &dump, const TensorArchive &archive, std::string_view relativePath, std::string_view name);

/// A source for the checkpoint @p file, whose tensors are in the same directory.
DumpSource makeCheckpointSource(const std::filesystem::path &file);

/// The files below @p root with one of @p extensions, as sorted relative paths. Throws Error.
std::vector<std::string> listFilesRecursively(const std::filesystem::path &root,
                                              std::initializer_list<std::string_view> extensions,
                                              const TaskContext &task);

/// Collects the tensors of one or more archives into a dump. Methods throw Error.
class NamedTensorDump
{
public:
    explicit NamedTensorDump(const DumpSource &source);

    Dump &dump() { return m_dump; }
    /// Reads the archive at @p relativePath in the source's tensor directory, and takes over its diagnostics.
    TensorArchive readArchive(const std::string &relativePath);
    /// Adds every tensor of that archive, with @p prefix and a dot before its name.
    void addArchive(const std::string &relativePath, std::string_view prefix = {});
    /// Adds the shards that the Hugging Face index @p indexFile lists, and checks them against it.
    void addShards(const std::string &indexFile, const TaskContext &task);
    void add(NamedValue named) { m_values.push_back(std::move(named)); }

    /// Throws if there is no tensor, or two have the same name.
    Dump finish() &&;

private:
    Dump m_dump;
    std::vector<NamedValue> m_values;
};

} // namespace driftscope
