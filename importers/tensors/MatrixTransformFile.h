// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/PostProcessing.h"

namespace driftscope {

/// Reads msprobe's matmul.yaml or right_matmul.yaml. Throws Error, naming the line, if the file is malformed or a
/// matrix cannot be read. A relative path is looked for beside the file, and then in the working directory.
PostProcessing readMatrixTransformFile(const std::string &file);

} // namespace driftscope
