// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/hierarchy/Hierarchy.h"

namespace driftscope {

/// The call stacks of stack.json, in either of its layouts.
class StackFile
{
public:
    void read(const std::string &path, Diagnostics &diagnostics, const TaskContext &task);
    /// Whether each node has its own copy of its stack, as up to msprobe 1.2.1.
    bool hasOldLayout() const;
    /// Adds each distinct frame and stack to @p dump once. Returns the stack for each name that @p dump knows.
    Table<StringId, StackId> addTo(Dump &dump, const TaskContext &task) const;

private:
    struct Entries
    {
        StringPool names;
        std::vector<std::size_t> stackOfName;
        StringPool frames;
        std::vector<std::vector<StringId>> stacks;
        bool hasOldLayout = false;
    };
    struct Part;

    std::vector<Entries> m_parts;
};

} // namespace driftscope
