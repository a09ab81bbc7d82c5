// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/monitor/MonitorTree.h"

#include "importers/csv/CsvReader.h"
#include "importers/tensors/TensorLayout.h"

#include <map>

namespace driftscope {
namespace {

/// "layers.0.fc" for "layers.0.fc.weight" and for "layers.0.fc.input.0".
std::string_view moduleOfTensor(std::string_view name)
{
    std::size_t dot = name.rfind('.');
    if (dot != std::string_view::npos && dot > 0 && name.find_first_not_of("0123456789", dot + 1) == name.npos)
        dot = name.rfind('.', dot - 1);
    return dot == std::string_view::npos ? std::string_view() : name.substr(0, dot);
}

/// The paths of the groups around a tensor, innermost first. The metric's own is empty.
std::vector<std::string_view> getGroupPaths(const MonitoredTensor &tensor)
{
    constexpr std::size_t deepest = 64;
    std::vector<std::string_view> paths;
    for (std::string_view path = moduleOfTensor(tensor.name); !path.empty() && paths.size() < deepest;) {
        paths.push_back(path);
        const std::size_t dot = path.rfind('.');
        path = path.substr(0, dot == std::string_view::npos ? 0 : dot);
    }
    paths.emplace_back();
    return paths;
}

Node monitorNode(Dump &dump, const MonitorMetric &metric, std::string_view name, std::string_view outer)
{
    Node node;
    node.name = dump.strings.intern(std::string(metric.name).append(name.empty() ? "" : "/").append(name));
    node.prefix = dump.strings.intern(metric.name);
    name.remove_prefix(outer.size());
    node.operation = dump.strings.intern(name.empty() ? metric.name : name.substr(name.starts_with('.') ? 1 : 0));
    if (metric.phase == Phase::ActivationGradient)
        node.direction = Direction::Backward;
    else if (metric.phase == Phase::LocalGradient || metric.phase == Phase::Gradient)
        node.direction = Direction::Gradient;
    return node;
}

void addTensorNode(Dump &dump, const MonitoredTensor &tensor)
{
    const std::string_view module = moduleOfTensor(tensor.name);
    Node node = monitorNode(dump, tensor.metric, tensor.name, module);
    node.path = module.empty() ? StringId() : dump.strings.intern(module);
    node.kind = NodeKind::Saved;
    node.hasRecord = true;
    node.values = {static_cast<std::uint32_t>(dump.values.size()), 1};

    Value value{.node = dump.nodes.add(node), .role = ValueRole::Result, .kind = ValueKind::Tensor};
    value.dtype = parseDType(tensor.dtype);
    if (value.dtype != DType::Unknown)
        value.typeName = dump.strings.intern(tensor.dtype);
    const std::vector<std::int64_t> dimensions = parseDimensions(tensor.shape);
    if (!dimensions.empty() && dimensions.size() <= maxTensorAxes)
        value.shape = dump.shapes.intern(dimensions);
    dump.values.add(value);
}

} // namespace

void buildMonitorTree(Dump &dump, std::span<const MonitoredTensor> tensors)
{
    struct Group
    {
        std::size_t lastTensor = 0;
        NodeId node;
    };
    std::map<std::pair<std::string_view, std::string_view>, Group> groups;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        for (const std::string_view path : getGroupPaths(tensors[index]))
            groups[{tensors[index].metric.name, path}].lastTensor = index;
    }

    std::vector<const Group *> owners;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        const MonitorMetric &metric = tensors[index].metric;
        const std::vector<std::string_view> paths = getGroupPaths(tensors[index]);
        addTensorNode(dump, tensors[index]);
        owners.push_back(&groups[{metric.name, paths.front()}]);
        for (std::size_t level = 0; level < paths.size() && owners.back()->lastTensor == index; ++level) {
            const bool isRoot = level + 1 == paths.size();
            Node node = monitorNode(dump, metric, paths[level], isRoot ? std::string_view() : paths[level + 1]);
            node.path = isRoot ? StringId() : dump.strings.intern(paths[level]);
            node.kind = NodeKind::Group;
            groups[{metric.name, paths[level]}].node = dump.nodes.add(node);
            owners.push_back(isRoot ? nullptr : &groups[{metric.name, paths[level + 1]}]);
        }
    }
    Table<NodeId, NodeId> parents;
    std::vector<NodeId> order;
    order.reserve(owners.size());
    for (const Group *owner : owners)
        order.push_back(parents.add(owner ? owner->node : NodeId()));
    dump.tree = {std::move(parents), order};
}

} // namespace driftscope
