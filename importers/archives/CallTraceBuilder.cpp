// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/archives/CallTraceBuilder.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace driftscope {

CallTraceBuilder::CallTraceBuilder(const DumpSource &source)
{
    m_dump.sources = {source};
    m_dump.framework = Framework::PyTorch;
    m_dump.level = "L0";
}

std::optional<TensorArchive> CallTraceBuilder::readArchive(const std::string &relativePath)
{
    const DumpSource &source = m_dump.sources.front();
    try {
        if (!isInsideDirectory(relativePath))
            throw Error(source.file,
                        TranslatableMessage::tr("The path \"%1\" leaves the dump's directory.").arg(relativePath));
        TensorArchive archive
            = readTensorArchive(FileBytes(std::filesystem::path(source.tensorDirectory) / relativePath));
        m_dump.diagnostics.append_range(archive.diagnostics());
        return archive;
    } catch (const Error &error) {
        m_dump.diagnostics.push_back(error.diagnostic());
        return std::nullopt;
    }
}

std::optional<Value> CallTraceBuilder::parseScalar(std::string_view literal)
{
    if (literal == "None")
        return Value();
    double number = literal == "True" ? 1 : 0;
    const bool isBoolean = literal == "True" || literal == "False";
    if (!isBoolean) {
        const auto [end, error] = std::from_chars(literal.data(), literal.data() + literal.size(), number);
        if (error != std::errc() || end != literal.data() + literal.size())
            return std::nullopt;
    }
    const bool isInteger = literal.find_first_not_of("-0123456789") == std::string_view::npos;
    Value value{.typeName = m_dump.strings.intern(isBoolean       ? "<class 'bool'>"
                                                      : isInteger ? "<class 'int'>"
                                                                  : "<class 'float'>"),
                .text = m_dump.strings.intern(literal),
                .kind = isBoolean ? ValueKind::Boolean
                    : isInteger   ? ValueKind::Integer
                                  : ValueKind::Real};
    for (const Statistic which : allStatistics)
        value.setStatistic(which, number,
                           isBoolean       ? NumberForm::Boolean
                               : isInteger ? NumberForm::Integer
                                           : NumberForm::Real);
    return value;
}

Value CallTraceBuilder::assignSlot(Value value, ValueRole role, std::string_view slot)
{
    value.role = role;
    value.slot = m_dump.strings.intern(toValidUtf8(slot));
    return value;
}

NodeId CallTraceBuilder::addCall(TracedCall call)
{
    const NodeId node(m_dump.nodes.size());
    const std::int32_t callNumber = m_callCounts[call.name]++;
    if (callNumber > 0)
        call.name.append(".").append(std::to_string(callNumber));
    StringPool &strings = m_dump.strings;
    m_dump.nodes.push_back(
        {.name = strings.intern(toValidUtf8(call.name)),
         .prefix = call.kind == NodeKind::Module ? strings.intern("Module") : StringId(),
         .path = call.path.empty() ? StringId() : strings.intern(toValidUtf8(call.path)),
         .operation = strings.intern(toValidUtf8(call.operation)),
         .call = callNumber,
         .values = {static_cast<std::uint32_t>(m_dump.values.size()), static_cast<std::uint32_t>(call.values.size())},
         .kind = call.kind,
         .hasRecord = !call.values.empty()});
    std::ranges::stable_sort(call.values, {}, &Value::role);
    for (Value &value : call.values) {
        value.node = node;
        m_dump.values.push_back(value);
    }
    m_parents.emplace_back();
    for (const NodeId child : call.children)
        m_parents[child] = node;
    return node;
}

NodeId CallTraceBuilder::addEnclosingCall(TracedCall call)
{
    const std::string prefix = call.path.empty() ? std::string() : call.path + '.';
    while (!m_parentlessModules.empty()) {
        const std::string_view path = m_dump.strings[m_dump.nodes[m_parentlessModules.back()].path];
        if (path.empty() || !path.starts_with(prefix))
            break;
        call.children.push_back(m_parentlessModules.back());
        m_parentlessModules.pop_back();
    }
    return m_parentlessModules.emplace_back(addCall(std::move(call)));
}

Dump CallTraceBuilder::finish() &&
{
    if (m_dump.values.empty() && !m_dump.diagnostics.empty())
        throw Error(m_dump.diagnostics.front().file, m_dump.diagnostics.front().message);
    if (m_dump.values.empty())
        throw Error(m_dump.sources.front().file, TranslatableMessage::tr("The dump holds no records."));
    const bool hasFiles = std::ranges::any_of(m_dump.values, [](const Value &value) { return bool(value.file); });
    m_dump.mode = hasFiles ? DumpMode::Tensor : DumpMode::Statistics;
    m_dump.task = hasFiles ? "tensor" : "statistics";
    std::vector<NodeId> order;
    order.reserve(m_dump.nodes.size());
    for (const NodeId node : m_dump.nodes.ids())
        order.push_back(node);
    m_dump.tree = {std::move(m_parents), order};
    return std::move(m_dump);
}

} // namespace driftscope
