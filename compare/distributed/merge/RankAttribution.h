// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/rules/RuleEvaluation.h"

namespace driftscope {

/// For a comparison of merged dumps: notes on each merged row that its statistics are estimates, and gives each
/// finding the rank whose shard is wrong, with the name that the node has there.
void attributeToRanks(const RuleInput &ruleInput, Evaluation &evaluation, const TaskContext &task = {});

} // namespace driftscope
