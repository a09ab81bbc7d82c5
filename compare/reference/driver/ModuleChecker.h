// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/CallCheck.h"

#include <optional>
#include <vector>

namespace driftscope::reference {

/// Checks the records of modules whose class is one operator. A module's backward and parameters_grad records hold
/// the true gradients, which the record of `linear` on a batch of sequences does not.
class ModuleChecker
{
public:
    ModuleChecker(const Dump &dump, const NodeOperators &operators);

    /// Empty for a module of unknown class, and where the API calls inside the module cover @p node.
    /// Throws SkippedCallError, Error or CancelledError.
    std::optional<CallCheck> checkModule(NodeId node, const CheckContext &context) const;

private:
    struct ModuleCall
    {
        NodeId backward;
        bool isOnlyCall = false; ///< Of its module in this dump, so the parameters' gradients are this call's.
        bool hasSharedWeight = false;
    };

    void markSharedWeights();
    bool isCheckedAsModule(NodeId forward, Direction direction) const;
    void addModuleResults(PreparedCall &call, NodeId node, const CheckContext &context) const;

    const Dump &m_dump;
    const NodeOperators &m_operators;
    Table<NodeId, ModuleCall> m_calls; ///< By forward node.
};

} // namespace driftscope::reference
