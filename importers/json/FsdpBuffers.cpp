// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/FsdpBuffers.h"

#include <algorithm>
#include <string_view>

namespace driftscope {

void markUnwrittenFsdpBuffers(Dump &dump)
{
    const auto isCopyIn = [&](const Frame &frame) {
        return dump.strings[frame.function].starts_with("all_gather_copy_in")
            && dump.strings[frame.file].ends_with("_fsdp_collectives.py");
    };
    if (std::ranges::none_of(dump.frames, isCopyIn))
        return;
    for (const Node &node : dump.nodes) {
        if (!node.stack || dump.stacks[node.stack].empty() || !isCopyIn(dump.frames[dump.stacks[node.stack].front()]))
            continue;
        // The one other call there is the copy into these views.
        if (const std::string_view name = dump.strings[node.operation]; name != "narrow" && name != "split")
            continue;
        for (const ValueId value : node.values)
            dump.values[value].isUnwritten = dump.values[value].isTensor();
    }
}

} // namespace driftscope
