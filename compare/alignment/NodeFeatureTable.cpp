// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/NodeFeatureTable.h"

#include "base/Hash.h"
#include "compare/alignment/ModulePath.h"
#include "compare/alignment/Similarity.h"
#include "compare/operators/OperatorNames.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <ranges>

namespace driftscope::pairing {
namespace {

/// "Module" and "Cell" say nothing about a module.
std::string_view getPrefix(const Dump &dump, NodeId node)
{
    return dump.nodes[node].kind == NodeKind::Module ? "" : dump.strings[dump.nodes[node].prefix];
}

std::string_view getOperation(const Dump &dump, NodeId node)
{
    return dump.nodes[node].operation ? dump.strings[dump.nodes[node].operation] : dump.getName(node);
}

std::vector<Key> getShapeKeys(const Dump &dump)
{
    std::vector<Key> keys;
    keys.reserve(dump.shapes.size());
    for (std::size_t shape = 0; shape < dump.shapes.size(); ++shape)
        keys.push_back(getKey(dump.shapes[ShapeId(shape)].text));
    return keys;
}

void readStack(const Dump &dump, NodeId node, NodeFeatures &traits)
{
    const FrameId caller = dump.findUserFrame(node);
    if (!caller)
        return;
    const std::string_view code = dump.strings[dump.frames[caller].code];
    traits.code = code.empty() ? 0 : getKey(code);
    // The outer frames belong to the launch script, which often differs between the runs.
    int remaining = 2;
    for (const FrameId id : dump.stacks[dump.nodes[node].stack]) {
        const Frame &frame = dump.frames[id];
        if ((id == caller || !frame.isFramework) && remaining-- > 0)
            traits.site = mixKeys(traits.site, getKey(dump.strings[frame.function]) + static_cast<Key>(frame.line));
    }
}

Weights getWeights(const Value &parameter, const Shape &shape)
{
    const double norm = parameter.getStatistic(Statistic::Norm);
    return {static_cast<double>(shape.elementCount), norm * norm, parameter.getStatistic(Statistic::Max),
            parameter.getStatistic(Statistic::Min)};
}

} // namespace

Key getKey(std::string_view text)
{
    return std::hash<std::string_view>()(text) | 1;
}

Key mixKeys(Key first, Key second)
{
    return mixHash(mixHash(0, first), second) | 1;
}

Key getSpelling(const Dump &dump, NodeId node)
{
    return mixKeys(getKey(getPrefix(dump, node)), getKey(getOperation(dump, node)));
}

void Weights::add(const Weights &other)
{
    count += other.count;
    squares += other.squares;
    max = std::max(max, other.max);
    min = std::min(min, other.min);
}

float Weights::closenessTo(const Weights &other) const
{
    if (count != other.count || squares == 0)
        return 0;
    return convertToSimilarity(
        std::max({computeRelativeDifference(squares, other.squares) / 2, computeRelativeDifference(max, other.max),
                  computeRelativeDifference(min, other.min)}));
}

NodeFeatureTable::NodeFeatureTable(const Dump &dump)
    : m_dump(dump)
    , m_traits(dump.nodes.size())
{
    const std::vector<Key> shapeKeys = getShapeKeys(dump);
    tsl::robin_map<Key, NodeId> firstOfOperator;
    Table<StackId, NodeId> firstOfStack(dump.stacks.size());
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        NodeFeatures &traits = m_traits[id];
        traits.spelling = getSpelling(dump, id);
        const NodeId like = firstOfOperator.try_emplace(traits.spelling, id).first->second;
        traits.operation = like == id ? getKey(getPairingKey(dump, id)) : m_traits[like].operation;

        if (node.stack && firstOfStack[node.stack]) {
            traits.code = m_traits[firstOfStack[node.stack]].code;
            traits.site = m_traits[firstOfStack[node.stack]].site;
        } else if (node.stack) {
            firstOfStack[node.stack] = id;
            readStack(dump, id, traits);
        }
        if (node.kind == NodeKind::Module || node.kind == NodeKind::Group)
            readModuleNames(id);
        readValues(id, shapeKeys);
    }
    sumUpModules();
}

void NodeFeatureTable::readValues(NodeId node, const std::vector<Key> &shapeKeys)
{
    NodeFeatures &traits = m_traits[node];
    for (const ValueId id : m_dump.nodes[node].values) {
        const Value &value = m_dump.values[id];
        if (!value.isTensor()) {
            if (value.text && !isProduced(value.role))
                traits.arguments += getKey(m_dump.strings[value.text]);
            continue;
        }
        const Shape &shape = m_dump.shapes[value.shape];
        if (value.role == ValueRole::Parameter) {
            if (traits.module != 0)
                m_modules[traits.module].weights.add(getWeights(value, shape));
            m_hasWeights = true;
            continue;
        }
        const Key role = isProduced(value.role) ? 1 : 2;
        traits.shapes += mixKeys(role, value.shape ? shapeKeys[value.shape.index()] : getKey(shape.text));
        traits.ranks += mixKeys(role, shape.dimensions.size());
        ValueId &position = isProduced(value.role) ? traits.output : traits.inputs[traits.inputs[0] ? 1 : 0];
        if (!position)
            position = id;
    }
}

void NodeFeatureTable::readModuleNames(NodeId node)
{
    const StringId pathId = m_dump.nodes[node].path;
    const std::string_view path = pathId ? m_dump.strings[pathId] : m_dump.getName(node);
    const NodeId parent = m_dump.tree.parent(node);
    const std::string_view outer = parent ? m_dump.strings[m_dump.nodes[parent].path] : std::string_view();
    const bool isInside = path.size() > outer.size() && path.starts_with(outer) && path[outer.size()] == '.';

    m_traits[node].module = static_cast<std::uint32_t>(m_modules.size());
    ModuleFeatures &traits = m_modules.emplace_back();
    traits.path = getKey(path);
    traits.name = getKey(isInside ? path.substr(outer.size() + 1) : path);
    traits.lastName = getKey(getLastName(path));
    traits.isNumbered = isIndex(path.substr(path.rfind('.') + 1));
}

void NodeFeatureTable::sumUpModules()
{
    const std::vector<NodeId> &order = m_dump.tree.topDown();
    for (const NodeId node : std::views::reverse(order)) {
        const NodeId parent = m_dump.tree.parent(node);
        if (!parent || m_traits[parent].module == 0 || m_dump.nodes[node].direction != m_dump.nodes[parent].direction)
            continue;
        ModuleFeatures &outer = m_modules[m_traits[parent].module];
        if (m_traits[node].module == 0) {
            outer.body += m_dump.nodes[node].hasRecord ? m_traits[node].operation : 0;
            continue;
        }
        const ModuleFeatures &inner = module(node);
        outer.body += inner.body;
        outer.weights.add(inner.weights);
        outer.innerModules += inner.innerModules + 1;
        if (!outer.core || module(outer.core).size() < inner.size())
            outer.core = node;
    }
}

} // namespace driftscope::pairing
