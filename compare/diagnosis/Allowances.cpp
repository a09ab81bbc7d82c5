// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Allowances.h"

#include "compare/diagnosis/BranchFlips.h"
#include "compare/diagnosis/Conditioning.h"
#include "compare/diagnosis/ErrorWindow.h"
#include "model/Derive.h"

#include <algorithm>
#include <span>

namespace driftscope {
namespace {

/// The number of module levels between a routing module and the calls of its experts.
constexpr int maxRoutingDepth = 4;
constexpr std::size_t maxRouterCallCount = 64;

/// Whether a child or grandchild of @p scope that follows @p selection is a one-sided product.
bool hasOneSidedExpert(const DiagnosisInput &input, AlignedNodeId scope, AlignedNodeId selection)
{
    const auto isOneSidedProduct = [&](AlignedNodeId pair) {
        return pair > selection && isOneSidedCall(input.alignment, pair)
            && input.getCategory(pair) == OperatorClass::Contraction;
    };
    return std::ranges::any_of(input.alignment.tree.children(scope), [&](AlignedNodeId child) {
        return isOneSidedProduct(child) || std::ranges::any_of(input.alignment.tree.children(child), isOneSidedProduct);
    });
}

} // namespace

Allowances::Allowances(const DiagnosisInput &input, const NormalizedRuns &normalization)
    : m_input(input)
    , m_normalization(normalization)
    , m_constants(input.profile.constants)
    , m_gateErrors(input.alignment.pairs.size())
{
    if (input.ruleInput.baseline != nullptr)
        readBaselineErrors(*input.ruleInput.baseline);
}

void Allowances::readBaselineErrors(const Comparison &baseline)
{
    const Alignment &alignment = *baseline.alignment;
    m_baselineErrors.resize(std::max(m_input.alignment.bench->values.size(), alignment.bench->values.size()));
    ErrorWindow window; // One statistic can agree by chance, so its neighbours count too.
    for (const AlignedValueId row : alignment.rows.ids()) {
        m_input.task.throwIfCancelled();
        const NormalizedValue value = normalizeValue(alignment, *baseline.measurements,
                                                     computeDifference(alignment, *baseline.measurements, row), row);
        if (value.valueClass != ValueClass::Continuous || value.difference != DifferenceKind::Numeric)
            continue;
        window.append({value.error});
        m_baselineErrors[findViewedValue(*alignment.bench, alignment.rows[row].bench)]
            = value.isMeasured ? value.error : std::max(value.error, window.getQuantile(0.75));
    }
}

AlignedNodeId Allowances::findRoutingScope(AlignedNodeId forward) const
{
    AlignedNodeId scope = forward;
    for (int depth = 0; scope && depth <= maxRoutingDepth; ++depth, scope = m_input.alignment.tree.parent(scope)) {
        if (m_routings[scope].call && m_routings[scope].call <= forward)
            return scope;
    }
    return {};
}

AlignedNodeId Allowances::enterCall(AlignedNodeId pair)
{
    m_routingAllowance = m_hasRoutingFlips ? m_constants.afterRoutingAllowance : 0;
    m_mayBeOtherExpert = false;
    if (m_routings.empty())
        return {};
    const AlignedNodeId forward = m_normalization.relations[pair].forward;
    const AlignedNodeId scope = findRoutingScope(forward ? forward : pair);
    if (!scope)
        return {};
    Routing &routing = m_routings[scope];
    for (const AlignedValueId row : m_input.alignment.pairs[pair].rows) {
        const NormalizedValue &value = m_normalization.values[row];
        routing.hasFlipped |= value.difference == DifferenceKind::Shape
            || (value.valueClass == ValueClass::Discrete && value.differs());
    }
    if (routing.hasFlipped) {
        m_hasRoutingFlips = true;
        m_routingAllowance = m_constants.routingAllowance;
        m_mayBeOtherExpert = routing.hasShiftedExperts && m_input.alignment.getPrimaryNode(pair).kind == NodeKind::Api;
    }
    return routing.call;
}

void Allowances::recordRouting(AlignedNodeId pair, double inputError)
{
    const Alignment &alignment = m_input.alignment;
    const IdRange<AlignedValueId> rows = alignment.pairs[pair].rows;
    // A fused gating returns auxiliary tensors after its indices.
    AlignedValueId indexRow = rows[rows.count - 1];
    for (const AlignedValueId row : rows) {
        if (m_normalization.values[row].isProduced && m_normalization.values[row].valueClass == ValueClass::Discrete) {
            indexRow = row;
            break;
        }
    }
    const NormalizedValue &indices = m_normalization.values[indexRow];
    AlignedNodeId scope = alignment.tree.parent(pair);
    if (!scope || (indices.isMeasured && !indices.differs()))
        return;
    const double flipCount = inputError * computeMagnitude(m_input, rows[0]).count;
    if (!indices.isMeasured && flipCount < m_constants.possibleFlipCount)
        return;
    // A router module has no submodules; the experts are its siblings.
    const auto isModule = [&](AlignedNodeId child) { return alignment.getPrimaryNode(child).kind == NodeKind::Module; };
    const std::span<const AlignedNodeId> children = alignment.tree.children(scope);
    if (alignment.tree.parent(scope) && children.size() <= maxRouterCallCount
        && std::ranges::none_of(children, isModule))
        scope = alignment.tree.parent(scope);
    m_routings.resize(alignment.pairs.size());
    Routing &routing = m_routings[scope];
    if (!routing.call)
        routing = {.call = pair, .hasShiftedExperts = hasOneSidedExpert(m_input, scope, pair)};
    routing.hasFlipped |= indices.differs() || flipCount >= m_constants.likelyFlipCount;
}

void Allowances::recordBranches(AlignedNodeId pair, double inputError)
{
    const AlignedValueId first = m_input.alignment.pairs[pair].rows[0];
    const NormalizedValue &operand = m_normalization.values[first];
    const OperatorClass category = m_input.getCategory(pair);
    const bool hasBranches = category == OperatorClass::PiecewiseLinear || category == OperatorClass::IndexSelection
        || category == OperatorClass::Discontinuous;
    if (!hasBranches || operand.valueClass != ValueClass::Continuous
        || m_input.getDirection(pair) != Direction::Forward)
        return;
    if (category == OperatorClass::IndexSelection)
        recordRouting(pair, inputError);
    if (operand.isMeasured && !operand.differs())
        return;
    const double count = computeMagnitude(m_input, first).count;
    const double error = computeFlipError(inputError, count, m_constants);
    m_gateErrors[pair] = static_cast<float>(error);
    if (category != OperatorClass::PiecewiseLinear)
        return;
    m_maxGateError = std::max(m_maxGateError, error);
    if (inputError * count >= m_constants.likelyFlipCount)
        m_maxLikelyGateError = std::max(m_maxLikelyGateError, error);
}

double Allowances::getAllowance(AlignedValueId row, bool hasProducer) const
{
    const AlignedValue &ids = m_input.alignment.rows[row];
    double allowance = m_routingAllowance;
    if (!m_baselineErrors.empty() && ids.bench)
        allowance
            += m_constants.baselineFactor * m_baselineErrors[findViewedValue(*m_input.alignment.bench, ids.bench)];
    if (m_input.getDirection(ids.pair) == Direction::Forward) {
        if (m_input.getCategory(ids.pair) != OperatorClass::Discontinuous)
            return allowance;
        // A quantizer's second result, its scale, is a continuous function of the input.
        const Alignment &alignment = m_input.alignment;
        const bool isScale = alignment.getPrimaryValue(row).role == ValueRole::Output
            && alignment.getPrimaryDump(row).strings[alignment.getPrimaryValue(row).slot] == "1";
        return allowance + (isScale ? 0 : 2 * m_gateErrors[ids.pair]);
    }

    // An in-place ReLU has no backward record, and statistics can show a flip many calls after its gate.
    const AlignedNodeId forward = m_normalization.relations[ids.pair].forward;
    double gateError = forward ? m_gateErrors[forward] : 0;
    gateError = std::max(gateError, hasProducer ? 0 : m_maxGateError);
    gateError = std::max(gateError, m_normalization.values[row].isMeasured ? 0 : m_maxLikelyGateError);
    return allowance + 2 * gateError;
}

} // namespace driftscope
