// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Whether @p parameters, taken from a dump, can be those of a pipeline stage that numbers its layers from 0: they
/// are from a rank above 0, include layer 0, and have no embedding and fewer layers than @p checkpoint.
bool mayBeLaterPipelineStage(const Dump &parameters, const Dump &checkpoint);

/// The index in @p checkpoint of layer 0 of @p parameters: the one at which the most tensors have equal statistics.
std::size_t findLayerOffset(const Dump &parameters, const Dump &checkpoint);

} // namespace driftscope
