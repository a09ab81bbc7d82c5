// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"
#include "importers/tensors/Pickle.h"
#include "importers/tensors/TensorLayout.h"
#include "importers/tensors/ZipArchive.h"

#include <map>
#include <optional>

namespace driftscope {

/// What torch.save wrote: a zip archive, or the sequence of pickles and storages from before PyTorch 1.6.
/// For use by one thread. Methods throw Error.
class TorchFile
{
public:
    explicit TorchFile(FileBytes file);
    TorchFile(const TorchFile &) = delete;
    TorchFile &operator=(const TorchFile &) = delete;

    const FileBytes &file() const { return m_file; }
    const Pickle &pickle() const { return *m_pickle; }
    /// Whether @p object is a tensor of any kind, including those that getLayout() refuses, such as sparse ones.
    bool isTensor(const Pickle::Object &object) const;
    TensorLayout getLayout(const Pickle::Object &tensor) const;

private:
    void readZipFormat();
    void readLegacyFormat();
    ZipMember findStorage(std::string_view key) const;

    FileBytes m_file;
    std::optional<ZipArchive> m_zip;
    std::map<std::string, ZipMember, std::less<>> m_legacyStorages;
    std::string m_pickleBytes;
    std::optional<Pickle> m_pickle;
    bool m_isBigEndian = false;
};

/// Reads the header of a file in which torch.save stored one tensor. Throws Error.
TensorLayout readTorchLayout(const FileBytes &file);

} // namespace driftscope
