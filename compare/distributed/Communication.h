// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/RankSummary.h"

namespace driftscope {

/// A communication call as its record describes it.
struct RecordedCall
{
    Exchange exchange = Exchange::AmongAll;
    std::optional<int> peer;
    std::vector<int> group;
    std::vector<ValueId> sent;
    std::vector<ValueId> received;
};

bool isCommunication(const Dump &dump, NodeId node);

/// One call for a communication node, one for each entry of a batched one, and none for any other node.
std::vector<RecordedCall> readCalls(const Dump &dump, NodeId node);

/// Whether @p node is the group of the optimizer's calls or of gradient clipping's.
bool isUpdatePhase(const Dump &dump, NodeId node);

/// Whether every member ends up with the same tensor.
bool givesEqualResults(std::string_view operation);
/// Whether the members' tensors are added up.
bool isReduction(std::string_view operation);

} // namespace driftscope
