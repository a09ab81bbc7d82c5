// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Translates the nodes and values of one rank's dump into the pools of a merged one.
class DumpCopier
{
public:
    /// Appends the sources, stacks and diagnostics of @p from to @p to. Both must outlive the copier.
    DumpCopier(const Dump &from, Dump &to);

    StringId string(StringId text);
    /// Without its values and its links to other nodes.
    Node node(NodeId id);
    /// @p id must be a recorded value.
    Value value(ValueId id, NodeId owner);

private:
    const Dump &m_from;
    Dump &m_to;
    std::size_t m_firstSource;
    std::size_t m_firstStack;
    Table<StringId, StringId> m_strings;
    Table<ShapeId, ShapeId> m_shapes;
};

} // namespace driftscope
