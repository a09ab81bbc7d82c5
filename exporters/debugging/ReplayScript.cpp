// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/AtomicFile.h"
#include "base/PythonText.h"
#include "exporters/DebugArtifacts.h"
#include "exporters/debugging/ReplayProgram.h"

#include <QFileInfo>

#include <algorithm>
#include <array>
#include <span>

namespace driftscope {
namespace {

/// The call that takes the arguments: the node itself, or the forward call that it differentiates.
NodeId getReplayedCall(const Dump &dump, NodeId node)
{
    return dump.nodes[node].direction == Direction::Forward ? node : dump.nodes[node].forward;
}

bool hasAllInputs(const Dump &dump, NodeId node)
{
    bool hasInput = false;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (isProduced(value.role))
            continue;
        if (value.isTensor() && !value.file && dump.getShape(id).elementCount != 0)
            return false;
        hasInput = true;
    }
    return hasInput;
}

/// The kind and text from which the script's build() makes the value.
std::pair<std::string_view, std::string> getReplayLeaf(const Dump &dump, ValueId id)
{
    const Value &value = dump.values[id];
    const std::string text(dump.strings[value.text]);
    switch (value.kind) {
    case ValueKind::Tensor:
        if (value.file)
            return {"tensor", std::string(dump.strings[value.file])};
        return {"empty", std::string(getTraits(value.dtype).name) + ' ' + dump.getShape(id).text};
    case ValueKind::Integer:
        return {"int", text};
    case ValueKind::Real:
        return {"float", text};
    case ValueKind::Boolean:
        return {"bool", text};
    case ValueKind::String:
        return {"str", text};
    case ValueKind::DTypeName:
        return {"dtype", text};
    case ValueKind::Device:
        return {"device", text};
    case ValueKind::Size:
        return {"size", text};
    case ValueKind::Slice:
        return {"slice", text};
    default:
        return {text == "..." ? "ellipsis" : "none", ""};
    }
}

void defineString(std::string &script, std::string_view name, std::string_view text)
{
    appendPythonString(script.append(name).append(" = "), text);
    script += '\n';
}

/// Of outputs only the tensors are listed, to line up with those that the replay returns.
void defineLeaves(std::string &script, std::string_view name, const Dump &dump, NodeId node, ValueRole role)
{
    script.append(name).append(": list[Leaf] = [\n");
    for (const ValueId id : node ? dump.nodes[node].values : IdRange<ValueId>()) {
        const Value &value = dump.values[id];
        if (value.role != role || (role == ValueRole::Output && !value.isTensor()))
            continue;
        const auto [kind, text] = getReplayLeaf(dump, id);
        appendPythonString(script.append("    ("), dump.strings[value.slot]);
        appendPythonString(script.append(", "), kind);
        appendPythonString(script.append(", "), text);
        script += "),\n";
    }
    script += "]\n";
}

void defineStrings(std::string &script, std::string_view name, const std::vector<std::string> &texts)
{
    script.append(name).append(": list[str] = [");
    for (const std::string &text : texts) {
        appendPythonString(script, text);
        script += ", ";
    }
    script += "]\n";
}

std::vector<std::string> getDifferentiatedSlots(const Dump &dump, NodeId call)
{
    std::vector<std::string> differentiated;
    for (const ValueId id : dump.nodes[call].values) {
        const Value &value = dump.values[id];
        if (value.isTensor() && !isProduced(value.role) && value.requiresGrad.value_or(false))
            differentiated.emplace_back(dump.strings[value.slot]);
    }
    return differentiated;
}

std::string_view getResultDType(const Dump &dump, NodeId call)
{
    for (const ValueId id : dump.nodes[call].values) {
        if (dump.values[id].isTensor() && isProduced(dump.values[id].role))
            return getTraits(dump.values[id].dtype).name;
    }
    return {};
}

std::string getTensorDirectory(const Dump &dump, NodeId node)
{
    if (!node)
        return {};
    return QFileInfo(toQString(dump.sources[dump.nodes[node].source].tensorDirectory)).absoluteFilePath().toStdString();
}

} // namespace

TranslatableMessage findReplayScriptObstacle(const Comparison &comparison, const Finding &finding)
{
    const Dump &dump = comparison.target();
    const NodeId node = finding.pair ? comparison.alignment->pairs[finding.pair].target : NodeId();
    constexpr std::array<std::string_view, 6> prefixes = {"Torch", "Tensor", "Functional", "VF", "NPU", "MindSpeed"};
    if (!node || dump.nodes[node].kind != NodeKind::Api || dump.framework != Framework::PyTorch
        || std::ranges::find(prefixes, dump.strings[dump.nodes[node].prefix]) == prefixes.end())
        return TranslatableMessage::tr(
            "Only a PyTorch operator that the target called in one process can be replayed.");
    const NodeId call = getReplayedCall(dump, node);
    if (dump.omitsScalars)
        return TranslatableMessage::tr(
            "An ACL-graph dump records no scalar arguments, so its calls cannot be replayed.");
    if (!call || !hasAllInputs(dump, call) || !hasAllInputs(dump, node))
        return TranslatableMessage::tr(
            "The inputs of this call were not saved. Dump its region with the task \"tensor\" first.");
    return {};
}

void writeReplayScript(const Comparison &comparison, const Finding &finding, const ReplayFunction &function,
                       const std::string &file)
{
    if (const TranslatableMessage reason = findReplayScriptObstacle(comparison, finding); !reason.empty())
        throw Error(file, reason);
    const Dump &dump = comparison.target();
    const AlignedNode &pair = comparison.alignment->pairs[finding.pair];
    const NodeId call = getReplayedCall(dump, pair.target);

    std::string script(replayPrologue);
    defineString(script, "NODE", dump.getName(pair.target));
    defineStrings(script, "FUNCTIONS", function.names);
    defineStrings(script, "WRITTEN", function.writtenSlots);
    defineString(script, "DTYPE_KEYWORD", function.dtypeKeyword);
    defineString(script, "RESULT_DTYPE", getResultDType(dump, call));
    defineString(script, "TARGET_DIRECTORY", getTensorDirectory(dump, pair.target));
    defineString(script, "BENCH_DIRECTORY", getTensorDirectory(comparison.bench(), pair.bench));
    defineLeaves(script, "POSITIONAL", dump, call, ValueRole::Input);
    defineLeaves(script, "KEYWORDS", dump, call, ValueRole::Keyword);
    defineLeaves(script, "GRADIENTS", dump, call == pair.target ? NodeId() : pair.target, ValueRole::Input);
    defineStrings(script, "DIFFERENTIATED", getDifferentiatedSlots(dump, call));
    defineLeaves(script, "TARGET_OUTPUTS", dump, pair.target, ValueRole::Output);
    // A fused call's counterpart may have its result in another layout, and then only its rows can be compared.
    const bool isComparable = std::ranges::none_of(
        std::span(comparison.alignment->rows).subspan(pair.rows.first, pair.rows.count),
        [&](const AlignedValue &values) {
            return values.isPaired() && isProduced(dump.values[values.target].role)
                && (dump.values[values.target].derivation || comparison.bench().values[values.bench].derivation);
        });
    defineLeaves(script, "BENCH_OUTPUTS", comparison.bench(), isComparable ? pair.bench : NodeId(), ValueRole::Output);
    writeFileAtomically(file, script.append(replayProgram));
}

} // namespace driftscope
