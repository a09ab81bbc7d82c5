// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"
#include "importers/tensors/TensorLayout.h"
#include "model/TensorSource.h"

#include <functional>
#include <map>
#include <optional>

namespace driftscope {

inline constexpr std::size_t maxArchivedTensorCount = 1 << 20;
inline constexpr std::size_t maxTensorNameLength = 1024;

struct ArchivedTensor
{
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> dimensions;
    /// Takes the archive's file. Throws Error.
    std::function<std::unique_ptr<TensorReader>(const FileBytes &)> open;
    std::optional<std::string> aliasOf; ///< The name of an earlier tensor with the same stored elements.
};

/// The index of a file that holds tensors. A file that is one tensor gives it the empty name. Methods throw Error.
class TensorArchive
{
public:
    explicit TensorArchive(std::string path);

    /// Refuses a duplicate @p name, and names and counts past the limits.
    void add(std::string_view name, ArchivedTensor tensor);
    /// Checks that @p layout lies inside @p file.
    void addStored(std::string_view name, const FileBytes &file, const TensorLayout &layout,
                   std::optional<std::string> aliasOf = {});
    /// Records that the tensor @p name exists and cannot be read, which rules out a match.
    void addUnreadable(std::string_view name, const TranslatableMessage &cause);

    const std::map<std::string, ArchivedTensor, std::less<>> &tensors() const { return m_tensors; }
    const ArchivedTensor &getTensor(std::string_view name) const;
    const Diagnostics &diagnostics() const { return m_diagnostics; }

private:
    std::string m_path;
    std::map<std::string, ArchivedTensor, std::less<>> m_tensors;
    Diagnostics m_diagnostics;
};

/// Reads safetensors, torch.save, .npy, .npz and ATB files, and the .metadata of a distributed checkpoint.
TensorArchive readTensorArchive(const FileBytes &file);

/// A tensor of an archive, as Value::file names it: "./<relative path>//<tensor name>".
struct TensorLocator
{
    std::string_view relativePath;
    std::string_view tensorName;
};

std::string formatTensorLocator(const TensorLocator &locator);
std::optional<TensorLocator> parseTensorLocator(std::string_view file);
/// Whether @p path is relative, not empty, and has no ".." component.
bool isInsideDirectory(std::string_view path);

} // namespace driftscope
