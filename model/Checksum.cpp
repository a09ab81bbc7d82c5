// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Checksum.h"

namespace driftscope {

bool isXorChecksum(std::string_view checksum)
{
    return checksum.starts_with("0x");
}

std::optional<bool> haveEqualChecksums(const Dump &target, ValueId targetValue, const Dump &bench, ValueId benchValue)
{
    const std::string_view first = target.strings[target.values[targetValue].checksum];
    const std::string_view second = bench.strings[bench.values[benchValue].checksum];
    if (first.empty() || second.empty() || isXorChecksum(first) != isXorChecksum(second))
        return std::nullopt;
    if (first != second)
        return target.hashesStorageOrder || bench.hashesStorageOrder ? std::nullopt : std::optional(false);
    // Equal words cancel in pairs, so constant tensors have the XOR checksum 0 whatever their value.
    if (isXorChecksum(first) && first.find_first_not_of('0', 2) == std::string_view::npos)
        return std::nullopt;
    return true;
}

} // namespace driftscope
