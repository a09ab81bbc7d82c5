// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/NextSteps.h"

#include "compare/operators/BoundArguments.h"
#include "importers/CollectorConfig.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// The modules of `mindspeed.ops` that are not named after their function.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> mindSpeedModules = {{
    {"npu_dropout_add_layer_norm", "dropout_add_layer_norm"},
    {"npu_fusion_attention", "fusion_attention_v2"},
    {"npu_gmm", "gmm"},
    {"npu_gmm_v2", "gmm"},
    {"npu_ffn", "ffn"},
    {"npu_matmul_add_fp32", "npu_matmul_add"},
    {"npu_groupmatmul_add_fp32", "npu_groupmatmul_add"},
    {"npu_quant_gmm", "quant_gmm"},
    {"npu_quant_gmm_v2", "quant_gmm"},
}};

/// The collector records only the last segment of a name: `torch.linalg.norm` as "Torch.norm".
std::vector<std::string> listPythonNames(const Dump &dump, NodeId call, const ResolvedOperator &resolved)
{
    const std::string_view prefix = dump.strings[dump.nodes[call].prefix];
    const std::string operation(dump.strings[dump.nodes[call].operation]);
    if (prefix == "Tensor")
        return {"torch.Tensor." + operation};
    if (prefix == "Functional")
        return {"torch.nn.functional." + operation};
    if (prefix == "VF")
        return {"torch._VF." + operation};
    if (prefix == "NPU")
        return {"torch_npu." + operation, "torch_npu.atb." + operation};
    if (prefix == "MindSpeed") {
        const auto *found
            = std::ranges::find_if(mindSpeedModules, [&](const auto &entry) { return entry.first == operation; });
        return {"mindspeed.ops." + (found == mindSpeedModules.end() ? operation : std::string(found->second)) + '.'
                + operation};
    }
    std::vector<std::string> names = {"torch." + operation, "torch.linalg." + operation};
    const FrameId caller = dump.findUserFrame(call);
    if (resolved.getName().starts_with("linalg_")
        || (caller && dump.strings[dump.frames[caller].code].contains("linalg." + operation + '(')))
        std::ranges::reverse(names);
    return names;
}

ReplayFunction describeReplayFunction(const Dump &dump, NodeId call)
{
    const BoundArguments arguments(dump, call);
    ReplayFunction function;
    function.names = listPythonNames(dump, call, arguments.getOperator());
    for (const Argument &argument : arguments.getArguments()) {
        for (const ValueId tensor :
             argument.access == ArgumentAccess::Read ? std::vector<ValueId>() : argument.getTensors())
            function.writtenSlots.emplace_back(dump.strings[dump.values[tensor].slot]);
        if (argument.name == "dtype" && argument.source == ArgumentSource::Unrecorded)
            function.dtypeKeyword = argument.name;
    }
    return function;
}

} // namespace

void writeNextDumpConfig(const Comparison &comparison, const Finding &finding, const std::string &file,
                         const std::string &originalConfig, RunSide side)
{
    const std::string original
        = originalConfig.empty() ? findCollectorConfig(comparison.target().sources.front()) : originalConfig;
    writeDumpConfig(comparison, finding, file, original.empty() ? "{}" : readInheritedDumpOptions(original), side);
}

void writeNextReplayScript(const Comparison &comparison, const Finding &finding, const std::string &file)
{
    if (const TranslatableMessage obstacle = findReplayScriptObstacle(comparison, finding); !obstacle.empty())
        throw Error(file, obstacle);
    const Dump &dump = comparison.target();
    const NodeId node = comparison.alignment->pairs[finding.pair].target;
    writeReplayScript(comparison, finding,
                      describeReplayFunction(dump, dump.nodes[node].forward ? dump.nodes[node].forward : node), file);
}

} // namespace driftscope
