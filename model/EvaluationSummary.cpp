// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/EvaluationSummary.h"

#include "model/TreeSummary.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace driftscope {

DumpPairSummary summarizeEvaluation(const DumpPair &dumpPair, const Comparison &comparison)
{
    const Evaluation &evaluation = *comparison.evaluation;
    DumpPairSummary summary;
    summary.dumpPair = dumpPair;
    summary.rules = evaluation.rules;
    summary.verdict = evaluation.verdict;
    summary.headline = evaluation.headline;
    summary.coverage = evaluation.coverage;
    summary.inputs = evaluation.inputs;
    summary.weights = evaluation.weights;
    summary.outcomes = evaluation.outcomes;
    summary.tokens = comparison.alignment->tokens;
    summary.sensitivity = evaluation.sensitivity;
    summary.detectionLimit = evaluation.detectionLimit;
    summary.findings = evaluation.findings;
    summary.diagnostics = comparison.diagnostics();
    summary.tree = std::make_shared<const TreeSummary>(summarizeTree(comparison));
    if (!evaluation.pairs.empty())
        summary.worst = Status::Identical;
    for (const AlignedNodeId root : comparison.alignment->tree.roots())
        summary.worst = std::max(summary.worst, evaluation.pairs[root].worstInside);
    for (const NodeEvaluation &pair : evaluation.pairs)
        summary.maxError = std::fmax(summary.maxError, pair.error);
    return summary;
}

} // namespace driftscope
