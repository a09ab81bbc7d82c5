// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Presets.h"

#include "compare/alignment/KeyedPairs.h"
#include "compare/alignment/ModulePath.h"

#include <algorithm>
#include <map>

namespace driftscope::pairing {
namespace {

std::string_view getInferenceName(std::string_view megatronName)
{
    static const std::map<std::string_view, std::string_view> names = {
        {"word_embeddings", "embed_tokens"},
        {"self_attention", "self_attn"},
        {"linear_qkv", "qkv_proj"},
        {"q_layernorm", "q_norm"},
        {"k_layernorm", "k_norm"},
        {"core_attention", "attn"},
        {"linear_proj", "o_proj"},
        {"router", "gate"},
        {"linear_fc1", "gate_up_proj"},
        {"linear_fc2", "down_proj"},
        {"pre_mlp_layernorm", "post_attention_layernorm"},
        {"final_layernorm", "norm"},
        {"output_layer", "lm_head"},
    };
    const auto found = names.find(megatronName);
    return found == names.end() ? megatronName : found->second;
}

/// The layer number, any expert number after it, and the last name. 0 for what only wraps the model.
Key layerAndShortName(std::string_view path, bool isMegatron)
{
    std::vector<std::string_view> segments = getSegments(path);
    if (segments.empty() || segments.back().starts_with('_') || segments.back() == "module"
        || segments.back() == "model")
        return 0;
    Key key = getKey(isMegatron ? getInferenceName(segments.back()) : segments.back());
    for (auto segment = std::ranges::find(segments, "layers"); segment != segments.end(); ++segment) {
        if (isIndex(*segment))
            key = mixKeys(key, getKey(*segment));
    }
    return key;
}

/// An inference engine runs no backward pass and no optimizer.
void leaveOutTraining(NodeMatching &matching)
{
    const Dump &training = matching.dump(TargetSide);
    const auto isForward = [](const Node &node) { return node.direction == Direction::Forward; };
    if (!std::ranges::all_of(matching.dump(BenchSide).nodes, isForward))
        return;
    for (const NodeId node : training.nodes.ids()) {
        const NodeId parent = training.tree.parent(node);
        if (!isForward(training.nodes[node]) || (parent && training.nodes[parent].kind == NodeKind::Group))
            matching.bar(TargetSide, node, PairReason::Mapping);
    }
}

} // namespace

std::size_t pairByPreset(MappingPreset preset, NodeMatching &matching)
{
    leaveOutTraining(matching);
    const NodeLists modules = selectNodes(matching, [&](Side side, NodeId id) {
        const Node &node = matching.dump(side).nodes[id];
        return node.kind == NodeKind::Module && node.direction == Direction::Forward && !node.isRecomputed;
    });
    const std::vector<NodePair> pairs = findPairsWithEqualKeys(modules, [&](Side side, NodeId node) {
        const Dump &dump = matching.dump(side);
        return layerAndShortName(dump.strings[dump.nodes[node].path],
                                 side == TargetSide && preset == MappingPreset::Megatron);
    });
    for (const NodePair &nodes : pairs)
        matching.pair(nodes, PairReason::Mapping, 1);
    return pairs.size();
}

} // namespace driftscope::pairing
