// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/Hierarchy.h"
#include "importers/kernels/KernelTensor.h"
#include "importers/kernels/Scopes.h"

#include <cstdlib>
#include <sstream>

using namespace driftscope;

/// Each line is "<node> <parent> <flags>". Flags: r for a record, c for an entry in construct.json, h for the
/// collector's recomputation hint. Every node must end up in the tree.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    Dump dump;
    dump.sources.emplace_back();
    HierarchyEvidence evidence{.isOldRelease = size % 2 == 0};
    std::istringstream lines(std::string(data, data + size));
    for (std::string name, parent, flags; lines >> name >> parent >> flags;) {
        parseKernelFileName(name);
        parseScopedName(name);
        const auto has = [&](char flag) { return flags.contains(flag); };
        if (has('r'))
            dump.nodes.add({.name = dump.strings.intern(name), .hasRecord = true, .isRecomputed = has('h')});
        if (has('c'))
            evidence.links.push_back(
                {dump.strings.intern(name), parent == "-" ? StringId() : dump.strings.intern(parent)});
    }
    buildHierarchy(dump, evidence, {});
    if (dump.tree.topDown().size() != dump.nodes.size())
        std::abort();
    return 0;
}
