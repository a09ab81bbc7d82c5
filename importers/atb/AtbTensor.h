// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"
#include "importers/tensors/TensorLayout.h"

namespace driftscope {

inline constexpr std::string_view atbTensorMagic = "$Version=";

/// The key=value lines at the start of an ATB .bin file.
struct AtbHeader
{
    TensorLayout layout;
    /// Set instead of a payload: "<Op Id>_<file name>" of the stored copy, or a bare file name if there is none.
    std::optional<std::string> reference;
    bool isTiled = false; ///< Stored as FRACTAL_NZ, and not in row-major order.
};

/// Throws Error.
AtbHeader readAtbHeader(const FileBytes &file);
/// Throws Error unless the file holds its own elements.
TensorLayout readAtbLayout(const FileBytes &file);

} // namespace driftscope
