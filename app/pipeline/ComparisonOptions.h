// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/merge/ParallelLayout.h"
#include "model/Mapping.h"
#include "model/PostProcessing.h"
#include "model/Status.h"
#include "model/Suppression.h"

#include <memory>
#include <set>

namespace driftscope {

struct Vocabulary;

/// What the user asked for, in either program.
struct ComparisonOptions
{
    std::string target; ///< A dump, a directory above one, or a saved comparison.
    std::string bench; ///< Empty to look at one run.
    std::string baseline;
    std::optional<RuleSetKind> rules;
    Mapping mapping;
    PostProcessing postProcessing;
    Suppressions suppressions;
    std::set<int> steps; ///< The target's; empty for all.
    std::set<int> ranks;
    std::optional<std::array<ParallelConfig, 2>> layouts; ///< Target and bench; unset to tell from the dumps.
    std::shared_ptr<const Vocabulary> vocabulary; ///< Null if no tokenizer was named. It affects no result.

    bool selects(const DumpSource &source) const
    {
        return (steps.empty() || source.isTimeSeries || steps.contains(source.step.value_or(0)))
            && (ranks.empty() || ranks.contains(source.rank.value_or(0)));
    }
};

} // namespace driftscope
