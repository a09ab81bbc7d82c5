// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/NamedValues.h"

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::size_t maxNameTreeDepth = 32;

std::string_view takeNameToken(std::string_view &text)
{
    const std::size_t digitCount = std::min(text.size(), text.find_first_not_of("0123456789"));
    const std::string_view token = text.substr(0, std::max<std::size_t>(digitCount, 1));
    text.remove_prefix(token.size());
    return token;
}

void assignOwnerNode(Dump &dump, ValueId value, NodeId node)
{
    dump.values[value].node = node;
    if (const DerivationId derivation = dump.values[value].derivation) {
        for (const ValueId part : dump.derivations[derivation].parts)
            assignOwnerNode(dump, part, node);
    }
}

void assignTree(Dump &dump, Table<NodeId, NodeId> parents)
{
    std::vector<NodeId> order;
    order.reserve(dump.nodes.size());
    for (const NodeId node : dump.nodes.ids())
        order.push_back(node);
    parents.resize(order.size());
    dump.tree = {std::move(parents), order};
}

} // namespace

bool isNaturallyLess(std::string_view left, std::string_view right)
{
    const auto isNumber = [](std::string_view token) { return token.front() >= '0' && token.front() <= '9'; };
    while (!left.empty() && !right.empty()) {
        const std::string_view leftToken = takeNameToken(left);
        const std::string_view rightToken = takeNameToken(right);
        if (leftToken == rightToken)
            continue;
        if (isNumber(leftToken) && isNumber(rightToken) && leftToken.size() != rightToken.size())
            return leftToken.size() < rightToken.size();
        return leftToken < rightToken;
    }
    return left.size() < right.size();
}

Value makeTextValue(Dump &dump, std::string_view text, std::string_view slot)
{
    return {.slot = dump.strings.intern(slot), .text = dump.strings.intern(text), .kind = ValueKind::String};
}

NodeId appendNamedValue(Dump &dump, const NamedValue &named)
{
    const NodeId node(dump.nodes.size());
    const StringId name = dump.strings.intern(named.name);
    dump.nodes.push_back({.name = name,
                          .operation = name,
                          .values = {static_cast<std::uint32_t>(dump.values.size()),
                                     static_cast<std::uint32_t>(named.attributes.size() + 1)},
                          .source = named.value.source,
                          .kind = NodeKind::Saved,
                          .hasRecord = true});
    for (Value attribute : named.attributes) {
        attribute.node = node;
        attribute.role = ValueRole::Keyword;
        dump.values.push_back(attribute);
    }
    Value value = named.value;
    value.role = ValueRole::Result;
    value.slot = {};
    assignOwnerNode(dump, dump.values.add(value), node);
    return node;
}

void buildFlatTree(Dump &dump)
{
    assignTree(dump, {});
}

void buildNameTree(Dump &dump, std::vector<NamedValue> values)
{
    struct OpenGroup
    {
        std::string_view prefix; ///< With its trailing dot.
        std::vector<NodeId> children;
    };
    std::ranges::stable_sort(values, isNaturallyLess, &NamedValue::name);
    std::vector<OpenGroup> groups(1);
    Table<NodeId, NodeId> parents;
    const auto closeGroup = [&] {
        const OpenGroup group = std::move(groups.back());
        groups.pop_back();
        const std::string_view path = group.prefix.substr(0, group.prefix.size() - 1);
        const StringId name = dump.strings.intern(path);
        const StringId label = dump.strings.intern(path.substr(groups.back().prefix.size()));
        const NodeId node = dump.nodes.add({.name = name, .path = name, .operation = label, .kind = NodeKind::Group});
        parents.resize(dump.nodes.size());
        for (const NodeId child : group.children)
            parents[child] = node;
        groups.back().children.push_back(node);
    };
    for (const NamedValue &named : values) {
        const std::string_view name = named.name;
        while (!name.starts_with(groups.back().prefix))
            closeGroup();
        for (std::size_t dot = name.find('.', groups.back().prefix.size());
             dot != std::string_view::npos && groups.size() < maxNameTreeDepth; dot = name.find('.', dot + 1))
            groups.push_back({name.substr(0, dot + 1), {}});
        const NodeId node = appendNamedValue(dump, named);
        dump.nodes[node].operation = dump.strings.intern(name.substr(groups.back().prefix.size()));
        groups.back().children.push_back(node);
    }
    while (groups.size() > 1)
        closeGroup();
    assignTree(dump, std::move(parents));
}

ValueId getNamedValue(const Dump &dump, NodeId node)
{
    const IdRange<ValueId> values = node ? dump.nodes[node].values : IdRange<ValueId>();
    return values.empty() ? ValueId() : values[values.count - 1];
}

const Value *findAttribute(const Dump &dump, NodeId node, std::string_view slot)
{
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (value.role == ValueRole::Keyword && dump.strings[value.slot] == slot)
            return &value;
    }
    return nullptr;
}

} // namespace driftscope
