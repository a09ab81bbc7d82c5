// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/FusedPairing.h"

#include "compare/alignment/ScopeMatcher.h"
#include "compare/alignment/fused/AttentionForm.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

namespace driftscope::pairing {
namespace {

constexpr float fusedPairConfidence = 0.9F;

/// The first floating-point tensor that @p call takes, or else its first tensor.
ValueId findFirstOperand(const Dump &dump, NodeId call)
{
    const std::vector<ValueId> inputs = getCallTensors(dump, call, false);
    const auto found = std::ranges::find_if(inputs, [&](ValueId id) { return isInexact(dump.values[id].dtype); });
    if (found != inputs.end() && resolveOperator(dump, call).getCategory() != OperatorClass::Contraction)
        return *found;
    return inputs.empty() ? ValueId() : inputs.front();
}

/// The number of elements that tells @p form from the others of its family.
std::int64_t measureForm(const Dump &dump, const FusedForm &form)
{
    const ValueId input = findFirstOperand(dump, form.calls.front());
    const std::vector<ValueId> outputs = getCallTensors(dump, form.resultCalls.front(), true);
    // The last call of a gating need not be the one that selects, and no call may have recorded a kernel's result.
    if (form.family == FusedFamily::GroupedGating || outputs.empty())
        return input ? dump.getShape(input).elementCount : 0;
    const Shape &result = dump.getShape(outputs.front());
    if (form.rotatesHalves)
        return makeShape(std::array<std::int64_t, 2>{2, result.elementCount}).elementCount;
    // The rows of a grouped product are split among the calls.
    return result.elementCount > 1 && form.family == FusedFamily::GroupedProduct ? result.dimensions.back()
                                                                                 : result.elementCount;
}

/// Makes the last call of @p form look like the whole form, and alike for every form of its family and of @p size.
void describeForm(const Dump &dump, const FusedForm &form, std::int64_t size, NodeFeatures &features)
{
    const std::vector<ValueId> outputs = getCallTensors(dump, form.resultCalls.front(), true);
    features.operation = features.spelling = mixKeys(getKey("fused family"), static_cast<Key>(form.family));
    features.shapes = features.ranks = mixKeys(features.operation, static_cast<Key>(size));
    features.arguments = features.code = features.site = 0;
    features.inputs = {findFirstOperand(dump, form.calls.front()), ValueId()};
    features.output = outputs.empty() ? ValueId() : outputs.front();
}

bool hasUnequalPackedSequences(const Dump &dump, const FusedForm &form)
{
    if (form.family != FusedFamily::Attention || !form.isFused)
        return false;
    const AttentionForm attention = describeAttention(dump, form);
    return attention.isPacked()
        && std::ranges::adjacent_find(attention.queryLengths, std::not_equal_to()) != attention.queryLengths.end();
}

/// Whether two attentions have equally many sequences, as a packed batch and a padded one do.
bool haveEqualSequenceCounts(const NodeMatching &matching, const PerSide<FusedForm> &forms)
{
    const auto countSequences
        = [&](Side side) { return describeAttention(matching.dump(side), forms[side]).queryLengths.size(); };
    return forms[TargetSide].family == FusedFamily::Attention && countSequences(TargetSide) > 1
        && countSequences(TargetSide) == countSequences(BenchSide);
}

void barInnerCalls(Side side, const FusedForm &form, NodeMatching &matching)
{
    for (const NodeId call : std::span(form.calls).first(form.calls.size() - 1))
        matching.bar(side, call, PairReason::Decomposed);
}

} // namespace

FusedFormIndex::FusedFormIndex(const Dump &target, const Dump &bench)
    : m_operators{NodeOperators(target), NodeOperators(bench)}
    , m_unequalFamilies(findUnequalFamilies(target, m_operators[TargetSide], bench, m_operators[BenchSide]))
    , m_forms{findFusedForms(target, m_operators[TargetSide], m_unequalFamilies),
              findFusedForms(bench, m_operators[BenchSide], m_unequalFamilies)}
{
}

const FusedForm *FusedFormIndex::findForm(Side side, NodeId lastCall) const
{
    const auto found = std::ranges::lower_bound(m_forms[side], lastCall, {},
                                                [](const FusedForm &form) { return form.calls.back(); });
    return found != m_forms[side].end() && found->calls.back() == lastCall ? &*found : nullptr;
}

std::optional<PerSide<FusedForm>> FusedFormIndex::findCounterparts(const NodePair &nodes) const
{
    const FusedForm *target = findForm(TargetSide, nodes[TargetSide]);
    const FusedForm *bench = target ? findForm(BenchSide, nodes[BenchSide]) : nullptr;
    if (!bench || target->family != bench->family || !(target->isFused || bench->isFused))
        return std::nullopt;
    const std::string_view targetName = m_operators[TargetSide][nodes[TargetSide]].getName();
    const std::string_view benchName = m_operators[BenchSide][nodes[BenchSide]].getName();
    return PerSide<FusedForm>{extendForm(*target, targetName, benchName), extendForm(*bench, benchName, targetName)};
}

void FusedFormIndex::pairForms(const MatchScorer &scorer, const OperatorAliases &aliases, NodeMatching &matching,
                               const TaskContext &task) const
{
    if (m_unequalFamilies.empty())
        return;
    // A trial matching treats every form as one call. Only its fused pairs are kept, so that two unfused forms still
    // pair call by call.
    NodeMatching trial = matching;
    PerSide<NodeFeatureTable> features = {scorer.profile(TargetSide), scorer.profile(BenchSide)};
    const bool mayOmitPadding = std::ranges::any_of(bothSides, [&](Side side) {
        return std::ranges::any_of(
            m_forms[side], [&](const FusedForm &form) { return hasUnequalPackedSequences(matching.dump(side), form); });
    });
    for (const Side side : bothSides) {
        for (const FusedForm &form : m_forms[side]) {
            if (!m_unequalFamilies.contains(form.family))
                continue;
            const bool ignoresSize = mayOmitPadding && form.family == FusedFamily::Attention;
            describeForm(matching.dump(side), form, ignoresSize ? 0 : measureForm(matching.dump(side), form),
                         features[side][form.calls.back()]);
            barInnerCalls(side, form, trial);
        }
    }
    inferPairs(MatchScorer(features[TargetSide], features[BenchSide], aliases), trial, task);

    for (const FusedForm &form : m_forms[TargetSide]) {
        const NodePair nodes = {form.calls.back(), trial.link(TargetSide, form.calls.back()).partner};
        if (!nodes[BenchSide] || !matching.isLeader(TargetSide, nodes[TargetSide])
            || features[TargetSide][nodes[TargetSide]].shapes != features[BenchSide][nodes[BenchSide]].shapes
            || m_operators[TargetSide][nodes[TargetSide]].getName()
                == m_operators[BenchSide][nodes[BenchSide]].getName())
            continue;
        const std::optional<PerSide<FusedForm>> forms = findCounterparts(nodes);
        if (!forms
            || (mayOmitPadding && form.family == FusedFamily::Attention
                && measureForm(matching.dump(TargetSide), form)
                    != measureForm(matching.dump(BenchSide), (*forms)[BenchSide])
                && !haveEqualSequenceCounts(matching, *forms)))
            continue;
        const bool areFused = std::ranges::all_of(*forms, &FusedForm::isFused);
        if (!matching.pair(nodes, areFused ? PairReason::Equivalent : PairReason::Decomposed, fusedPairConfidence))
            continue;
        for (const Side side : bothSides)
            barInnerCalls(side, (*forms)[side], matching);
    }
}

} // namespace driftscope::pairing
