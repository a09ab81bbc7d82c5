// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Names.h"

#include <algorithm>

namespace driftscope {
namespace {

std::string_view getRoleSuffix(const Value &value)
{
    switch (value.role) {
    case ValueRole::Input:
        return ".input";
    case ValueRole::Keyword:
        // msprobe names a saved tensor after its file, and only files say "kwargs".
        return value.file ? ".kwargs" : ".input";
    case ValueRole::Parameter:
        return ".parameters";
    case ValueRole::Output:
        return ".output";
    case ValueRole::Result:
        break;
    }
    return "";
}

/// Appends @p prefix, the role and the slot. The string grows once, because reports do this for every row.
void appendSlot(std::string &out, std::string_view prefix, const Dump &dump, const Value &value)
{
    const std::string_view role = getRoleSuffix(value);
    const std::string_view slot = dump.strings[value.slot];
    const std::size_t start = out.size();
    out.resize_and_overwrite(start + prefix.size() + role.size() + 1 + slot.size(), [&](char *text, std::size_t size) {
        char *end = std::ranges::copy(role, std::ranges::copy(prefix, text + start).out).out;
        *end++ = '.';
        std::ranges::copy(slot, end);
        return slot.empty() ? size - 1 : size;
    });
}

} // namespace

void appendRowName(std::string &out, const Dump &dump, ValueId value)
{
    const Value &leaf = dump.values[value];
    if (leaf.derivation && dump.derivations[leaf.derivation].operation <= Derivation::Operation::Sum) {
        std::string previous;
        for (const ValueId part : dump.derivations[leaf.derivation].parts) {
            std::string name = formatRowName(dump, part);
            if (name != previous)
                out.append(previous.empty() ? "" : ";").append(name);
            previous = std::move(name);
        }
        return;
    }
    const std::string_view node = dump.getName(leaf.node);
    // msprobe 1.0.4 can name a module's output file, and so its row, after the last API call inside the module.
    const std::string_view file = dump.strings[leaf.file];
    const bool isInArchive = file.starts_with("./");
    if (leaf.file && !isInArchive && (file.starts_with(node) || file.contains(".forward.output."))) {
        out += file.substr(0, file.rfind('.'));
        return;
    }
    appendSlot(out, node, dump, leaf);
}

std::string formatRowName(const Dump &dump, ValueId value)
{
    std::string name;
    appendRowName(name, dump, value);
    return name;
}

std::string formatSlotLabel(const Dump &dump, ValueId value)
{
    std::string label;
    appendSlot(label, {}, dump, dump.values[value]);
    return label.empty() ? "value" : label.substr(1);
}

std::string formatShortLabel(const Dump &dump, NodeId node)
{
    const Node &call = dump.nodes[node];
    const std::string_view operation = call.operation ? dump.strings[call.operation] : dump.getName(node);
    if (call.kind != NodeKind::Module || !call.path)
        return std::string(operation);
    std::string_view path = dump.strings[call.path];
    if (const NodeId parent = dump.tree.parent(node)) {
        const std::string_view outer = dump.strings[dump.nodes[parent].path];
        if (path.size() > outer.size() && path.starts_with(outer) && path[outer.size()] == '.')
            path.remove_prefix(outer.size() + 1);
    }
    return std::string(path).append(" (").append(operation).append(")");
}

TranslatableMessage describeNode(const Dump &dump, NodeId node)
{
    const Node &call = dump.nodes[node];
    const std::string_view path = dump.getModulePath(node);
    // A child of a top-level Sequential has only a number, which means nothing in a sentence.
    const bool isNumber = path.find_first_not_of("0123456789") == std::string_view::npos;
    TranslatableMessage module
        = isNumber ? TranslatableMessage::tr("the module %1").arg(path) : TranslatableMessage::verbatim(path);
    TranslatableMessage position = TranslatableMessage::verbatim(dump.getName(node));
    if (call.kind == NodeKind::Module && !path.empty())
        position = std::move(module);
    else if (call.kind == NodeKind::Api && !path.empty())
        position = TranslatableMessage::tr("%1 in %2").arg(dump.strings[call.operation]).arg(std::move(module));
    else
        return position;
    if (call.direction == Direction::Backward)
        return TranslatableMessage::tr("the backward pass of %1").arg(std::move(position));
    if (call.direction == Direction::Gradient)
        return TranslatableMessage::tr("the parameter gradient of %1").arg(std::move(position));
    return position;
}

} // namespace driftscope
