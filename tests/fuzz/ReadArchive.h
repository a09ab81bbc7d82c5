// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"

#include <algorithm>

namespace driftscope {

/// Indexes @p bytes as a file named @p name, and reads from the end of its first tensors. Only Error may come of that.
inline void readArchiveEnds(const std::string &name, std::string bytes)
{
    try {
        const FileBytes file(name, std::move(bytes));
        const TensorArchive archive = readTensorArchive(file);
        std::size_t openedCount = 0;
        for (const auto &entry : archive.tensors()) {
            if (++openedCount > 8)
                break;
            const std::unique_ptr<TensorReader> tensor = entry.second.open(file);
            const std::int64_t count = std::min<std::int64_t>(64, tensor->shape().elementCount);
            std::vector<std::byte> elements(static_cast<std::size_t>(count) * getTraits(tensor->dtype()).bytes);
            tensor->read(tensor->shape().elementCount - count, count, elements.data());
        }
    } catch (const Error &) {
        return;
    }
}

} // namespace driftscope
