// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/hierarchy/Hierarchy.h"

namespace driftscope {

/// The entries of construct.json, in order.
class ConstructFile
{
public:
    void read(const std::string &path, Diagnostics &diagnostics, const TaskContext &task);
    /// The entries, with their names interned in @p strings.
    std::vector<ParentLink> links(StringPool &strings, const TaskContext &task) const;

private:
    struct Entries
    {
        StringPool names;
        std::vector<ParentLink> links;
    };
    struct Part;

    std::vector<Entries> m_parts;
};

} // namespace driftscope
