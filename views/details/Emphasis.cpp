// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/details/Emphasis.h"

#include <algorithm>

namespace driftscope {

bool isDifferenceFaulty(const Comparison &comparison, AlignedValueId row)
{
    return comparison.evaluation->rows[row].status >= Status::Inherited;
}

bool isDTypeFaulty(const Comparison &comparison, AlignedValueId row)
{
    const Alignment &alignment = *comparison.alignment;
    const AlignedValue &ids = alignment.rows[row];
    if (!ids.isPaired() || !isDifferenceFaulty(comparison, row))
        return false;
    const DType target = alignment.target->values[ids.target].dtype;
    const DType bench = alignment.bench->values[ids.bench].dtype;
    if (target == bench)
        return false;
    if (!isInexact(target) || !isInexact(bench) || comparison.evaluation->rules != RuleSetKind::Rounding)
        return true;
    return std::ranges::any_of(comparison.evaluation->findings, [&](const Finding &finding) {
        return finding.kind == FindingKind::DTypeChange
            && (finding.pair == ids.pair || std::ranges::contains(finding.repeats, ids.pair));
    });
}

} // namespace driftscope
