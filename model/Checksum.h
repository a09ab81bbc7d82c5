// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <optional>
#include <string_view>

namespace driftscope {

/// Whether @p checksum was recorded with `summary_mode: xor`, and so is no CRC-32.
bool isXorChecksum(std::string_view checksum);

/// Whether two tensors have the same bytes according to their checksums. Nothing if the checksums do not tell: one is
/// absent, the algorithms differ, or the result could be an artifact of the algorithm.
std::optional<bool> haveEqualChecksums(const Dump &target, ValueId targetValue, const Dump &bench, ValueId benchValue);

} // namespace driftscope
