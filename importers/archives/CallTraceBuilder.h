// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"
#include "model/Dump.h"

#include <map>

namespace driftscope {

/// One call that another tool recorded. Ids refer to CallTraceBuilder::dump().
struct TracedCall
{
    std::string name; ///< Later calls with the same name get the suffix ".<call number>".
    std::string path; ///< The module path; empty for an operator.
    std::string operation = "Module";
    NodeKind kind = NodeKind::Module;
    std::vector<Value> values;
    std::vector<NodeId> children;
};

/// Builds a dump from calls in the order in which they finished.
class CallTraceBuilder
{
public:
    explicit CallTraceBuilder(const DumpSource &source);

    Dump &dump() { return m_dump; }
    /// Reads the archive at @p relativePath in the source's tensor directory. An error becomes a diagnostic.
    std::optional<TensorArchive> readArchive(const std::string &relativePath);
    /// A non-tensor value from its Python literal; nothing unless it is None, a Boolean or a number.
    std::optional<Value> parseScalar(std::string_view literal);
    /// @p value in the position that @p role and @p slot give.
    Value assignSlot(Value value, ValueRole role, std::string_view slot);

    NodeId addCall(TracedCall call);
    /// Adds a module call whose children are the latest parentless calls below its path.
    NodeId addEnclosingCall(TracedCall call);
    /// Throws Error if no call has a value.
    Dump finish() &&;

private:
    Dump m_dump;
    Table<NodeId, NodeId> m_parents;
    std::vector<NodeId> m_parentlessModules;
    std::map<std::string, std::int32_t> m_callCounts;
};

} // namespace driftscope
