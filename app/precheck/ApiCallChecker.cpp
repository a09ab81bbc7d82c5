// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/ApiCallChecker.h"

#include "app/pipeline/Export.h"
#include "app/precheck/PrecheckFiles.h"
#include "app/precheck/PrecheckMetrics.h"
#include "compare/operators/OperatorRegistry.h"
#include "model/Names.h"

#include <algorithm>
#include <filesystem>

namespace driftscope::precheck {
namespace {

CheckStatus getCheckStatus(const LocalError &error)
{
    if (!error.isFault())
        return CheckStatus::Pass;
    const bool isDeviceMode = error.pattern == LocalErrorPattern::Tf32 || error.pattern == LocalErrorPattern::Hf32;
    return isDeviceMode ? CheckStatus::Warning : CheckStatus::Error;
}

TranslatableMessage describeLocalError(const Dump &dump, const RecomputedValue &value)
{
    const LocalError &error = value.localError;
    TranslatableMessage pattern = TranslatableMessage::tr("%1: relative error %2, bound %3.");
    if (error.isFault() && !value.patternClause.empty())
        pattern = TranslatableMessage::tr("%1: relative error %2, bound %3, and %4.");
    else if (error.isFault() && error.error <= error.bound)
        pattern = TranslatableMessage::tr("%1: relative error %2, bound %3, but some elements exceed their own bound.");
    TranslatableMessage message
        = std::move(pattern).arg(formatRowName(dump, value.value)).arg(error.error).arg(error.bound);
    return error.isFault() && !value.patternClause.empty() ? std::move(message).arg(value.patternClause) : message;
}

} // namespace

std::string getCallName(const Dump &dump, NodeId node)
{
    constexpr std::string_view suffix = ".forward";
    const std::string_view name = dump.getName(node);
    return std::string(name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0)));
}

ApiCallChecker::ApiCallChecker(const Dump &dump, const TensorSource &tensors, std::string errorDataDirectory)
    : m_dump(dump)
    , m_checker(dump, tensors)
    , m_errorDataDirectory(std::move(errorDataDirectory))
    , m_gradientNodes(dump.nodes.size())
{
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.forward && node.hasRecord) {
            GradientNodes &nodes = m_gradientNodes[node.forward];
            (node.direction == Direction::Backward ? nodes.backward : nodes.parameters) = id;
        }
    }
}

/// An API's backward record holds only its last autograd step, which for `linear` on a batch is a reshape. The module
/// that wraps the call has the gradients of the input and the parameters.
std::vector<NodeId> ApiCallChecker::listGradientNodes(NodeId forward) const
{
    std::vector<NodeId> nodes;
    if (const NodeId parent = m_dump.tree.parent(forward)) {
        const ResolvedOperator module = resolveOperator(m_dump, parent);
        if (module && module.definition == resolveOperator(m_dump, forward).definition)
            nodes = {m_gradientNodes[parent].backward, m_gradientNodes[parent].parameters};
    }
    nodes.push_back(m_gradientNodes[forward].backward);
    std::erase(nodes, NodeId());
    return nodes;
}

CheckedCall ApiCallChecker::checkCall(NodeId forward, const TaskContext &task) const
{
    CheckedCall call{.result = {.name = getCallName(m_dump, forward)}};
    addRows(call, forward, 0, task);
    const std::size_t forwardRowCount = call.rows.size();
    for (const NodeId node : listGradientNodes(forward))
        addRows(call, node, forwardRowCount, task);
    for (std::size_t index = 0; index < call.rows.size(); ++index)
        call.result.addResult(index >= forwardRowCount, call.rows[index].status, call.rows[index].message);
    return call;
}

void ApiCallChecker::addRows(CheckedCall &call, NodeId node, std::size_t firstRow, const TaskContext &task) const
{
    const bool isForward = m_dump.nodes[node].direction == Direction::Forward;
    const auto addRow = [&](std::size_t index) -> DetailRow & {
        return call.rows.emplace_back(DetailRow{
            .name = call.result.name + (isForward ? ".forward.output." : ".backward.output.") + std::to_string(index)});
    };
    ReferenceTensors references;
    const RecomputedNode recomputed = m_checker.checkNode(node, task, &references);
    if (recomputed.values.empty()) {
        if (recomputed.state == RecomputationState::NotApplicable && !isForward)
            return;
        call.hasUnreadableTensor = call.hasUnreadableTensor || recomputed.isUnreadable;
        addRow(call.rows.size() - firstRow).message
            = (recomputed.reason.empty() ? describe(recomputed.state) : recomputed.reason).toUtf8();
        return;
    }

    std::ranges::sort(references, {}, &ReferenceTensor::value);
    // A forward row has the index of its output. The arguments that the call writes follow the outputs.
    const IdRange<ValueId> values = m_dump.nodes[node].values;
    std::uint32_t inputCount = 0;
    while (inputCount < values.count && !isProduced(m_dump.values[values[inputCount]].role))
        ++inputCount;
    std::size_t writtenIndex = values.count - inputCount;
    for (const RecomputedValue &value : recomputed.values) {
        const std::size_t offset = value.value.index() - values.first;
        const std::size_t forwardIndex = offset < inputCount ? writtenIndex++ : offset - inputCount;
        const auto tensors = std::ranges::lower_bound(references, value.value, {}, &ReferenceTensor::value);
        const bool hasTensors = tensors != references.end() && tensors->value == value.value;
        fillRow(addRow(isForward ? forwardIndex : call.rows.size() - firstRow), value,
                hasTensors ? *tensors : ReferenceTensor(), task);
    }
}

void ApiCallChecker::fillRow(DetailRow &row, const RecomputedValue &value, const ReferenceTensor &tensors,
                             const TaskContext &task) const
{
    const Value &recorded = m_dump.values[value.value];
    const Shape &shape = m_dump.getShape(value.value);
    row.deviceDType = m_dump.strings[recorded.typeName];
    row.benchDType = isInexact(recorded.dtype) ? "torch.float64" : row.deviceDType;
    row.shape = recorded.isTensor() ? formatShapeTuple(shape) : std::string();
    row.status = getCheckStatus(value.localError);
    row.message = describeLocalError(m_dump, value).toUtf8();
    if (!tensors.recorded || !tensors.reference)
        return;
    const DType dtype = recorded.isTensor() ? recorded.dtype : tensors.recorded->dtype();
    row.metrics = computeMetrics(*tensors.recorded, *tensors.reference, dtype, task);
    if (row.status == CheckStatus::Pass || m_errorDataDirectory.empty())
        return;
    createWritableDirectory(m_errorDataDirectory);
    std::string fileName = row.name;
    std::ranges::replace(fileName, '/', '_');
    const std::string stem = std::filesystem::path(m_errorDataDirectory) / fileName;
    writeNpyFile(stem + ".device.npy", *tensors.recorded, shape, task);
    writeNpyFile(stem + ".bench.npy", *tensors.reference, shape, task);
}

} // namespace driftscope::precheck
