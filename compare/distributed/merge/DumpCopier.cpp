// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/DumpCopier.h"

#include <algorithm>

namespace driftscope {

DumpCopier::DumpCopier(const Dump &from, Dump &to)
    : m_from(from)
    , m_to(to)
    , m_firstSource(to.sources.size())
    , m_firstStack(to.stacks.size())
    , m_strings(from.strings.size())
    , m_shapes(from.shapes.size())
{
    if (to.sources.empty()) {
        to.framework = from.framework;
        to.mode = from.mode;
        to.task = from.task;
        to.level = from.level;
    }
    to.omitsScalars |= from.omitsScalars;
    to.hashesStorageOrder |= from.hashesStorageOrder;
    to.mode = std::min(to.mode, from.mode);
    to.sources.insert(to.sources.end(), from.sources.begin(), from.sources.end());
    to.diagnostics.insert(to.diagnostics.end(), from.diagnostics.begin(), from.diagnostics.end());

    const std::size_t firstFrame = to.frames.size();
    for (Frame frame : from.frames) {
        for (StringId *text : {&frame.text, &frame.file, &frame.function, &frame.code})
            *text = string(*text);
        to.frames.add(frame);
    }
    for (std::vector<FrameId> stack : from.stacks) {
        for (FrameId &frame : stack)
            frame = FrameId(firstFrame + frame.index());
        to.stacks.add(std::move(stack));
    }
}

StringId DumpCopier::string(StringId text)
{
    if (text && !m_strings[text])
        m_strings[text] = m_to.strings.intern(m_from.strings[text]);
    return text ? m_strings[text] : text;
}

Node DumpCopier::node(NodeId id)
{
    Node copy = m_from.nodes[id];
    for (StringId *text : {&copy.name, &copy.prefix, &copy.path, &copy.operation})
        *text = string(*text);
    copy.forward = copy.original = {};
    copy.values = {static_cast<std::uint32_t>(m_to.values.size()), 0};
    if (copy.stack)
        copy.stack = StackId(m_firstStack + copy.stack.index());
    copy.source = static_cast<std::uint16_t>(m_firstSource + copy.source);
    return copy;
}

Value DumpCopier::value(ValueId id, NodeId owner)
{
    Value copy = m_from.values[id];
    for (StringId *text : {&copy.slot, &copy.typeName, &copy.text, &copy.checksum, &copy.file, &copy.placement})
        *text = string(*text);
    if (copy.shape) {
        if (!m_shapes[copy.shape])
            m_shapes[copy.shape] = m_to.shapes.intern(m_from.shapes[copy.shape].dimensions);
        copy.shape = m_shapes[copy.shape];
    }
    copy.node = owner;
    copy.source = static_cast<std::uint16_t>(m_firstSource + copy.source);
    return copy;
}

} // namespace driftscope
