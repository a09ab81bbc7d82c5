// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

#include <memory>

namespace driftscope {

/// Opens a bare file name as a .pt or .npy file of one tensor, and a locator as one tensor of an archive.
class TensorFiles final : public TensorSource
{
public:
    TensorFiles();

    std::unique_ptr<TensorReader> open(const std::string &directory, std::string_view file) const override;

private:
    class ArchiveCache;

    std::shared_ptr<ArchiveCache> m_archives;
};

} // namespace driftscope
