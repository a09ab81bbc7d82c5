// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Classification.h"

#include <algorithm>
#include <array>
#include <span>

namespace driftscope {
namespace {

/// The predicates that the rule table selects by.
class AnomalyTraits
{
public:
    AnomalyTraits(const DiagnosisState &state, const ValueAnomaly &anomaly)
        : m_state(state)
        , m_anomaly(anomaly)
        , m_value(state.normalization.values[anomaly.row])
        , m_category(state.input.getCategory(anomaly.pair))
    {
    }

    bool isLocalFault() const { return m_anomaly.symptom == Symptom::LocalFault; }
    bool isTie() const { return m_anomaly.disposition == Disposition::Tie; }
    bool isOneSidedOverflow() const { return isNonFinite() && !m_value.isCompared(); }
    bool isAccumulated() const { return m_anomaly.symptom == Symptom::AccumulatedError; }
    bool hasOtherDType() const
    {
        return m_anomaly.symptom == Symptom::OtherDType
            || (m_anomaly.symptom == Symptom::OtherElements && m_value.isProduced && m_value.hasDTypeMismatch);
    }
    bool isWeight() const { return !m_value.isProduced && m_state.input.flow.isWeight(m_anomaly.row); }
    /// A fused call has arguments that its unfused form lacks.
    bool hasOtherArgument() const
    {
        return m_anomaly.argument
            && (m_state.input.alignment.pairs[m_anomaly.pair].reason != PairReason::Decomposed
                || m_state.input.alignment.rows[m_anomaly.argument].isPaired());
    }
    bool followsOneSidedCall() const
    {
        return m_state.estimation.values[m_anomaly.row].oneSidedCall && !hasOtherShape();
    }
    /// The indices of an embedding, compared at the same tokens of runs that batch them differently.
    bool isTokenIndex() const
    {
        return m_anomaly.symptom == Symptom::OtherElements && m_category == OperatorClass::Lookup
            && m_state.input.alignment.rows[m_anomaly.row].tokenScope != TokenScope::Whole;
    }
    bool isCommunication() const
    {
        return m_value.isProduced && (m_category == OperatorClass::Collective || m_category == OperatorClass::Receive);
    }
    bool hasOtherShape() const { return m_anomaly.symptom == Symptom::OtherShape; }
    bool isNonFinite() const
    {
        return m_anomaly.symptom == Symptom::NonFinite && (m_value.isProduced || !m_value.isCompared());
    }
    bool isSelection() const
    {
        return m_anomaly.symptom == Symptom::OtherElements && m_value.isProduced
            && m_category == OperatorClass::IndexSelection;
    }
    bool isRandom() const { return m_value.isProduced && m_state.input.flow.getTraits(m_anomaly.pair).isRandom; }
    bool isGradient() const
    {
        return m_state.input.getDirection(m_anomaly.pair) != Direction::Forward
            && (m_value.isProduced || !m_state.input.getProducers(m_anomaly.row)[1].isSameValue());
    }
    bool isOutput() const { return m_value.isProduced; }
    /// An input that a recorded call produced.
    bool isComputedInput() const
    {
        const Alignment &alignment = m_state.input.alignment;
        const auto [target, bench] = m_state.input.getProducers(m_anomaly.row);
        const bool isProducedOnBench = bench.row && m_state.normalization.values[bench.row].isProduced;
        return target.isSameValue() || alignment.rows[m_anomaly.row].tokenScope == TokenScope::CommonTokensWithContext
            || (isProducedOnBench
                && (bench.confidence > 0.3F || alignment.getPrimaryValue(m_anomaly.row).requiresGrad.value_or(false)));
    }

private:
    const DiagnosisState &m_state;
    const ValueAnomaly &m_anomaly;
    const NormalizedValue &m_value;
    OperatorClass m_category;
};

struct ClassificationRule
{
    bool (AnomalyTraits::*applies)() const;
    FindingKind kind;
};

// Exact evidence comes before evidence from the size of an error. An anomaly that no rule matches is InputData.
constexpr auto classificationRules = std::to_array<ClassificationRule>({
    {&AnomalyTraits::isLocalFault, FindingKind::WrongResult},
    {&AnomalyTraits::isTie, FindingKind::IndexMismatch},
    {&AnomalyTraits::isOneSidedOverflow, FindingKind::Overflow},
    {&AnomalyTraits::isAccumulated, FindingKind::WrongResult},
    {&AnomalyTraits::hasOtherDType, FindingKind::DTypeChange},
    {&AnomalyTraits::isWeight, FindingKind::Weight},
    {&AnomalyTraits::hasOtherArgument, FindingKind::Argument},
    {&AnomalyTraits::isTokenIndex, FindingKind::InputData},
    {&AnomalyTraits::followsOneSidedCall, FindingKind::OneSidedOperator},
    {&AnomalyTraits::isCommunication, FindingKind::Communication},
    {&AnomalyTraits::hasOtherShape, FindingKind::ShapeChange},
    {&AnomalyTraits::isNonFinite, FindingKind::Overflow},
    {&AnomalyTraits::isSelection, FindingKind::IndexMismatch},
    {&AnomalyTraits::isGradient, FindingKind::BackwardOnly},
    {&AnomalyTraits::isRandom, FindingKind::RandomState},
    {&AnomalyTraits::isOutput, FindingKind::WrongResult},
    {&AnomalyTraits::isComputedInput, FindingKind::ChangedBetween},
});

/// The one-sided call itself if it is the only one that the target runs there; otherwise the module around it.
AlignedNodeId findOneSidedCulprit(const DiagnosisState &state, const ValueAnomaly &anomaly)
{
    constexpr std::size_t siblingRadius = 32;
    const Alignment &alignment = state.input.alignment;
    const ValueEstimate &estimate = state.estimation.values[anomaly.row];
    if (estimate.outlierArgument && alignment.rows[estimate.outlierArgument].target)
        return alignment.rows[estimate.outlierArgument].pair;
    const AlignedNodeId lastCall = estimate.oneSidedCall;
    AlignedNodeId outermost = lastCall;
    while (alignment.tree.parent(outermost) && !alignment.pairs[alignment.tree.parent(outermost)].isPaired())
        outermost = alignment.tree.parent(outermost);
    const AlignedNodeId module = alignment.tree.parent(outermost);
    if (!module)
        return alignment.pairs[lastCall].target ? lastCall : anomaly.pair;

    const std::span<const AlignedNodeId> siblings = alignment.tree.children(module);
    const std::size_t position = alignment.tree.positionInParent(outermost);
    const std::size_t first = position - std::min(position, siblingRadius);
    bool isOnlyDifference = static_cast<bool>(alignment.pairs[outermost].target);
    for (const AlignedNodeId sibling :
         siblings.subspan(first, std::min(siblings.size(), position + siblingRadius) - first)) {
        const AlignedNode &nodes = alignment.pairs[sibling];
        if (sibling != outermost && !nodes.bench && !nodes.rows.empty()
            && state.input.getCategory(sibling) != OperatorClass::DataMovement)
            isOnlyDifference = false;
    }
    return isOnlyDifference ? outermost : module;
}

/// Whether @p pair is the last of several target calls in a module that stand for one fused call of the bench.
bool endsTargetDecomposition(const Alignment &alignment, AlignedNodeId pair)
{
    const AlignedNodeId module = alignment.tree.parent(pair);
    return alignment.pairs[pair].reason == PairReason::Decomposed && module
        && std::ranges::any_of(alignment.tree.children(module), [&](AlignedNodeId sibling) {
               return alignment.pairs[sibling].reason == PairReason::Decomposed && !alignment.pairs[sibling].bench;
           });
}

/// Whether the anomalous input belongs to the leaf module around its call: it is no input of that module, and those
/// agree.
bool isModuleBuffer(const DiagnosisState &state, const ValueAnomaly &anomaly)
{
    const Alignment &alignment = state.input.alignment;
    const AlignedNodeId module = alignment.tree.parent(anomaly.pair);
    constexpr std::size_t maxLeafModuleSize = 512; // In rows and calls. It keeps the search linear.
    if (!module || !alignment.pairs[module].isPaired() || alignment.pairs[module].rows.empty()
        || alignment.pairs[module].rows.count + alignment.tree.children(module).size() > maxLeafModuleSize
        || alignment.getPrimaryValue(anomaly.row).requiresGrad.value_or(false))
        return false;
    for (const AlignedValueId row : alignment.pairs[module].rows) {
        const NormalizedValue &value = state.normalization.values[row];
        if (!value.isProduced
            && (state.input.getProducers(row)[0].row == anomaly.row
                || (value.differs() && state.estimation.values[row].source != EstimateSource::Producer)))
            return false;
    }
    return std::ranges::all_of(alignment.tree.children(module), [&](AlignedNodeId child) {
        return alignment.getPrimaryNode(child).kind == NodeKind::Api;
    });
}

} // namespace

Origin classifyAnomaly(const DiagnosisState &state, AnomalyId id)
{
    const ValueAnomaly &anomaly = state.detection.anomalies[id];
    const AnomalyTraits traits(state, anomaly);
    const auto rule = std::ranges::find_if(
        classificationRules, [&](const ClassificationRule &candidate) { return (traits.*candidate.applies)(); });
    const FindingKind kind = rule == classificationRules.end() ? FindingKind::InputData : rule->kind;
    if (kind == FindingKind::OneSidedOperator)
        return {id, kind, findOneSidedCulprit(state, anomaly)};
    if (kind == FindingKind::InputData && isModuleBuffer(state, anomaly))
        return {id, kind, state.input.alignment.tree.parent(anomaly.pair)};
    const bool isAmbiguous = kind == FindingKind::WrongResult && !traits.isLocalFault()
        && endsTargetDecomposition(state.input.alignment, anomaly.pair);
    return {id, kind, isAmbiguous ? state.input.alignment.tree.parent(anomaly.pair) : anomaly.pair};
}

} // namespace driftscope
