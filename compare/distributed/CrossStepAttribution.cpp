// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/CrossStepAttribution.h"

#include "compare/distributed/Fingerprints.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace driftscope {
namespace {

/// An optimizer that normalises its updates can turn any error in a gradient into a whole step, but not into more.
/// The factor allows for steps that are seen through statistics only.
constexpr double maxStepsApart = 10;
/// The factors by which an optimizer is taken to amplify the error of an earlier finding, and of a suppressed one.
constexpr double maxUpdateAmplification = 50;
constexpr double maxSuppressedUpdateAmplification = 5;
/// A cause of at least this size can have changed the updates beyond any bound.
constexpr double grossError = 0.25;

/// The first weight that is further from the bench's than training since @p before can have moved it; null if none.
const ParameterSummary *findOverwrittenWeight(const DumpPairSummary &now, const DumpPairSummary &before)
{
    std::unordered_map<std::string_view, const TensorSummary *> earlier;
    for (const ParameterSummary &parameter : before.trace.parameters)
        earlier.emplace(parameter.name, &parameter.tensor);
    for (const ParameterSummary &parameter : now.trace.parameters) {
        const TensorSummary &tensor = parameter.tensor;
        const auto found = earlier.find(parameter.name);
        if (found == earlier.end() || !tensor.bench || !found->second->bench)
            continue;
        const double apart = distanceBetween(tensor.target, tensor.bench);
        const double apartBefore = distanceBetween(found->second->target, found->second->bench);
        const double moved = distanceBetween(tensor.bench, found->second->bench);
        const double lastBit
            = 4 * getTraits(tensor.dtype).unitRoundoff * std::fmax(tensor.bench.max, -tensor.bench.min);
        if (tensor.status >= Status::Inherited && apart > maxStepsApart * (moved + apartBefore + lastBit))
            return &parameter;
    }
    return nullptr;
}

class StepExplainer
{
public:
    StepExplainer(CausalGraph &causalGraph, std::span<const StepDumpPairs> earlier)
        : m_causalGraph(causalGraph)
        , m_previous(earlier.back())
    {
        // Older causes still act through the previous step's weights, so they appear among its findings.
        m_cause = causalGraph.causeAmong(m_previous, false);
        m_nonFiniteCause = causalGraph.causeAmong(m_previous, true);
        for (auto step = earlier.rbegin(); !m_cause && step != earlier.rend(); ++step)
            m_cause = causalGraph.causeAmong(*step, false);
        for (const std::size_t dumpPairIndex : m_previous)
            m_largestError = std::fmax(m_largestError, causalGraph.summary(dumpPairIndex).maxError);
    }

    void explainDumpPair(std::size_t dumpPairIndex, const std::optional<Finding> &updateFinding)
    {
        const DumpPairSummary &now = m_causalGraph.summary(dumpPairIndex);
        const auto before = std::ranges::find(m_previous, now.dumpPair.rank(), [&](std::size_t index) {
            return m_causalGraph.summary(index).dumpPair.rank();
        });
        m_hasEarlierWeights = before != m_previous.end() && !now.trace.parameters.empty();
        m_overwritten = m_hasEarlierWeights ? findOverwrittenWeight(now, m_causalGraph.summary(*before)) : nullptr;
        const std::vector<std::size_t> entries = m_causalGraph.getEntries(dumpPairIndex);
        m_updateCause.reset();
        if (updateFinding && !isExplainedByEarlierStep(*updateFinding))
            m_updateCause = m_causalGraph.add(dumpPairIndex, *updateFinding);
        for (const std::size_t entry : entries) {
            if (!m_causalGraph[entry].isExplained())
                explain(entry);
        }
    }

private:
    /// An earlier finding explains an update only if it is in the update itself, or large enough.
    bool isExplainedByEarlierStep(const Finding &updateFinding) const
    {
        if (!m_cause)
            return false;
        const CausalGraphNode &root = m_causalGraph[m_causalGraph.findRoot(*m_cause)];
        if (root.getOriginalKind() == FindingKind::WeightUpdate)
            return !root.finding.isSuppressed && root.finding.key != updateFinding.key; // Equal keys are united later.
        const double amplification
            = root.finding.isSuppressed ? maxSuppressedUpdateAmplification : maxUpdateAmplification;
        return root.trace.isInUpdate || changesUpdate(root)
            || amplification * root.finding.error >= updateFinding.error;
    }

    void explain(std::size_t index)
    {
        const CausalGraphNode &entry = m_causalGraph[index];
        const FindingKind kind = entry.finding.kind;
        if (kind == FindingKind::Outcome || kind == FindingKind::Hyperparameter || kind == FindingKind::MissingGradient)
            return;
        if (kind == FindingKind::Overflow) {
            if (entry.trace.hasNonFiniteInput && m_nonFiniteCause && isNonFinite(*m_nonFiniteCause))
                m_causalGraph.inherit(index, *m_nonFiniteCause);
        } else if (kind == FindingKind::Weight || isAtParameter(entry)) {
            explainWeight(index);
        } else {
            const bool isEarlierError = kind == FindingKind::InputData && wasWrongBefore(entry);
            if (!isEarlierError && entry.trace.isInUpdate && entry.trace.isConsumed && kind != FindingKind::Argument)
                explainState(index);
            else if (isEarlierError || mayFollowFromUpdate(entry.finding))
                settle(index);
        }
    }

    /// Statistics underestimate how far a different update has moved the weights, so the calls that read them can
    /// appear to add error. A recomputed fault is certain, and one that also acts in the first step is reported there.
    bool mayFollowFromUpdate(const Finding &finding) const
    {
        const std::optional<std::size_t> cause = m_updateCause ? m_updateCause : m_cause;
        if (!cause || finding.localFault
            || (finding.kind != FindingKind::WrongResult && finding.kind != FindingKind::BackwardOnly))
            return false;
        const CausalGraphNode &root = m_causalGraph[m_causalGraph.findRoot(*cause)];
        return !root.finding.isSuppressed && changesUpdate(root)
            && finding.error <= std::min(root.finding.error, grossError);
    }

    static bool changesUpdate(const CausalGraphNode &entry)
    {
        const FindingKind kind = entry.getOriginalKind();
        return kind == FindingKind::WeightUpdate || kind == FindingKind::Hyperparameter
            || kind == FindingKind::GradientClipping;
    }

    bool isNonFinite(std::size_t cause) const
    {
        const Finding &finding = m_causalGraph[m_causalGraph.findRoot(cause)].finding;
        return finding.kind == FindingKind::Overflow || std::isinf(finding.error);
    }

    /// A static graph does not say which inputs are weights, but they left the previous step with these values.
    bool wasWrongBefore(const CausalGraphNode &entry) const
    {
        return m_cause && entry.trace.hash != 0 && std::ranges::any_of(m_previous, [&](std::size_t dumpPairIndex) {
                   return std::ranges::count(m_causalGraph.summary(dumpPairIndex).trace.wrongValues, entry.trace.hash,
                                             &WrongValue::hash)
                       > 0;
               });
    }

    bool isAtParameter(const CausalGraphNode &entry) const
    {
        const std::vector<ParameterSummary> &parameters = m_causalGraph.summary(entry.dumpPairIndex).trace.parameters;
        return std::ranges::any_of(parameters, [&](const ParameterSummary &parameter) {
            return parameter.row == entry.finding.row
                || (entry.trace.isConsumed && parameter.tensor.target.hash == entry.trace.hash);
        });
    }

    void settle(std::size_t index)
    {
        if (m_updateCause || m_cause)
            m_causalGraph.inherit(index, m_updateCause ? *m_updateCause : *m_cause);
        else
            m_causalGraph[index].isRounding = m_causalGraph.result().rules == RuleSetKind::Rounding;
    }

    /// Without a record of where it started from, a value may be as wrong as the previous step's worst.
    void explainState(std::size_t index)
    {
        if (m_causalGraph.result().rules != RuleSetKind::Rounding
            || m_causalGraph[index].finding.error <= maxStepsApart * m_largestError)
            settle(index);
    }

    void explainWeight(std::size_t index)
    {
        if (!m_hasEarlierWeights)
            return explainState(index);
        const bool isCauseGross
            = m_cause && !(m_causalGraph[m_causalGraph.findRoot(*m_cause)].finding.error < grossError);
        if (m_overwritten && !m_updateCause && (!isCauseGross || m_largestError < grossError))
            return blameParameter(m_causalGraph[index].finding, *m_overwritten);
        settle(index);
    }

    static void blameParameter(Finding &finding, const ParameterSummary &parameter)
    {
        if (finding.pair != parameter.pair) {
            finding.node = parameter.node;
            finding.benchNode.clear();
            finding.key = std::string(getKeyword(FindingKind::Weight)) + " " + parameter.name;
            finding.pair = parameter.pair;
            finding.row = parameter.row;
            finding.error = parameter.tensor.error;
            finding.targetSource = {};
            finding.benchSource = {};
            finding.evidence.clear();
        }
        finding.repeats.clear();
        finding.summary
            = TranslatableMessage::tr("The weight %1 changed since the previous step by more than training explains.")
                  .arg(parameter.name);
        finding.advice = TranslatableMessage::tr("Look for code that writes to this weight between the steps.");
    }

    CausalGraph &m_causalGraph;
    const StepDumpPairs &m_previous;
    std::optional<std::size_t> m_cause;
    std::optional<std::size_t> m_nonFiniteCause;
    double m_largestError = 0;
    // Of the current dump pair.
    std::optional<std::size_t> m_updateCause;
    const ParameterSummary *m_overwritten = nullptr;
    bool m_hasEarlierWeights = false;
};

} // namespace

void attributeToEarlierSteps(CausalGraph &causalGraph, const StepDumpPairs &step,
                             std::span<const StepDumpPairs> earlier,
                             std::span<const std::optional<Finding>> updateFindings)
{
    if (earlier.empty())
        return;
    StepExplainer explainer(causalGraph, earlier);
    for (const std::size_t dumpPairIndex : step)
        explainer.explainDumpPair(dumpPairIndex, updateFindings[dumpPairIndex]);
}

} // namespace driftscope
