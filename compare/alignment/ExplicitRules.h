// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/MatchScorer.h"
#include "compare/alignment/RowLayout.h"

namespace driftscope::pairing {

/// What a mapping leaves for the later steps of an alignment.
struct ExplicitRules
{
    OperatorAliases aliases;
    ValueRules values;
    Diagnostics diagnostics; ///< The entries that matched nothing.
};

/// Makes the pairs that @p mapping names, before any is inferred.
ExplicitRules applyMapping(const Mapping &mapping, NodeMatching &matching, const TaskContext &task);

} // namespace driftscope::pairing
