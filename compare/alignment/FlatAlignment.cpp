// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/FlatAlignment.h"

namespace driftscope::pairing {

void pairByName(NodeMatching &matching)
{
    const Dump &target = matching.dump(TargetSide);
    const Dump &bench = matching.dump(BenchSide);
    Table<StringId, NodeId> benchByName(bench.strings.size());
    for (const NodeId node : bench.nodes.ids())
        benchByName[bench.nodes[node].name] = node;
    for (const NodeId node : target.tree.topDown()) {
        const StringId name = bench.strings.find(target.getName(node));
        if (name && benchByName[name] && bench.nodes[benchByName[name]].kind == target.nodes[node].kind)
            matching.pair({node, benchByName[name]}, PairReason::SameName, 1, false);
    }
}

} // namespace driftscope::pairing
