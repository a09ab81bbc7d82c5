// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/StridedElements.h"
#include "model/TensorSource.h"

#include <optional>

namespace driftscope {

/// The tensor in a .pt or .npy file, told apart by content.
class StoredTensor final : public TensorReader
{
public:
    /// Throws Error unless every element lies inside the file.
    explicit StoredTensor(const FileBytes &file);
    /// One tensor of a file whose header has been read.
    StoredTensor(FileBytes file, TensorLayout layout);

    DType dtype() const override { return m_layout.dtype; }
    const Shape &shape() const override { return m_shape; }
    void read(std::int64_t first, std::int64_t count, std::byte *destination) const override;
    /// In bytes. A view can use less.
    std::uint64_t storageSize() const { return m_layout.storageSize; }

private:
    void checkLayout() const;
    bool isRowMajor() const;
    void normalise(std::span<std::byte> elements) const;

    FileBytes m_file;
    TensorLayout m_layout;
    Shape m_shape;
    std::optional<StridedElements> m_strided;
};

} // namespace driftscope
