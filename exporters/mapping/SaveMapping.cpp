// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/mapping/SaveMapping.h"

#include "base/AtomicFile.h"

#include <yaml-cpp/yaml.h>

#include <unordered_set>

namespace driftscope {
namespace {

void emitPair(YAML::Emitter &out, const ManualPair &pair, PairReason reason)
{
    out << YAML::BeginMap;
    if (!pair.target.empty())
        out << "target" << pair.target;
    if (!pair.bench.empty())
        out << "bench" << pair.bench;
    if (!pair.includesChildren)
        out << "children" << false;
    if (pair.includesRepeatedLayers)
        out << "repeated_layers" << true;
    out << "reason" << std::string(getKeyword(reason)) << YAML::EndMap;
}

/// Backward, repeated and fused calls follow from these. API calls are left to their modules, because their numbers
/// change from run to run.
bool isWorthSaving(const AlignedNode &pair, const Node &node)
{
    return pair.reason == PairReason::Mapping
        || (node.kind == NodeKind::Module
            && (pair.reason == PairReason::Structure || pair.reason == PairReason::Parameters));
}

} // namespace

void saveMapping(const std::string &file, const Alignment &alignment, const Mapping &mapping)
{
    std::unordered_set<std::string_view> listed;
    for (const SavedPair &saved : mapping.savedPairs)
        listed.insert(saved.pair.target);

    YAML::Emitter out;
    out << YAML::BeginMap << "driftscope_pairs" << 1 << "pairs" << YAML::BeginSeq;
    for (const AlignedNodeId id : alignment.pairs.ids()) {
        const AlignedNode &pair = alignment.pairs[id];
        const std::string_view target = alignment.target->getName(pair.target);
        if (isWorthSaving(pair, alignment.getPrimaryNode(id)) && !listed.contains(target))
            emitPair(out, {std::string(target), std::string(alignment.bench->getName(pair.bench))}, pair.reason);
    }
    for (const SavedPair &saved : mapping.savedPairs)
        emitPair(out, saved.pair, PairReason::Mapping);
    for (const ManualPair &pair : mapping.manualPairs)
        emitPair(out, pair, PairReason::Manual);
    out << YAML::EndSeq << YAML::EndMap << YAML::Newline;
    writeFileAtomically(file, {out.c_str(), out.size()});
}

} // namespace driftscope
