// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/precheck/PrecheckTables.h"
#include "compare/reference/driver/DumpChecker.h"

#include <string>
#include <vector>

namespace driftscope::precheck {

/// The name of the forward API call @p node in the tables: "Torch.matmul.0".
std::string getCallName(const Dump &dump, NodeId node);

struct CheckedCall
{
    CallResult result;
    std::vector<DetailRow> rows;
    bool hasUnreadableTensor = false;
};

/// Turns the recomputation of an API call, forward and backward, into rows. Thread-safe. The dump and the tensor source
/// must outlive it.
class ApiCallChecker
{
public:
    /// Unless @p errorDataDirectory is empty, it receives the tensors of each result that does not pass.
    ApiCallChecker(const Dump &dump, const TensorSource &tensors, std::string errorDataDirectory);

    CheckedCall checkCall(NodeId forward, const TaskContext &task) const;

private:
    struct GradientNodes
    {
        NodeId backward;
        NodeId parameters;
    };

    std::vector<NodeId> listGradientNodes(NodeId forward) const;
    /// @p firstRow is the index in the rows of @p call at which the direction of @p node starts.
    void addRows(CheckedCall &call, NodeId node, std::size_t firstRow, const TaskContext &task) const;
    void fillRow(DetailRow &row, const RecomputedValue &value, const ReferenceTensor &tensors,
                 const TaskContext &task) const;

    const Dump &m_dump;
    DumpChecker m_checker;
    std::string m_errorDataDirectory;
    Table<NodeId, GradientNodes> m_gradientNodes; ///< By forward node.
};

} // namespace driftscope::precheck
