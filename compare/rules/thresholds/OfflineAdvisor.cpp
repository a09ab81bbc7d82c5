// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/thresholds/OfflineAdvisor.h"

#include "compare/evaluation/EvaluationBuilder.h"
#include "model/ReportedResult.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr double minOfflineCosine = 0.99;

/// The distance between two vectors of length 1.
float distanceAtCosine(double cosine)
{
    return static_cast<float>(std::sqrt(std::max(0.0, 2 * (1 - cosine))));
}

class OfflineEvaluator
{
public:
    OfflineEvaluator(const Alignment &alignment, const ReportedResultTable &results, EvaluationBuilder &builder)
        : m_alignment(alignment)
        , m_dump(*alignment.target)
        , m_results(results)
        , m_builder(builder)
        , m_evaluation(builder.evaluation())
    {
    }

    void evaluateRules()
    {
        for (const AlignedValueId row : m_alignment.rows.ids())
            evaluateRow(row);
        if (!m_overflowing.empty())
            reportOverflow();
        const auto input = std::ranges::find_if(m_failing, [&](AlignedValueId row) { return isModelInput(row); });
        if (m_hasComparedInput)
            m_evaluation.inputs = input == m_failing.end() ? Agreement::Agree : Agreement::Differ;
        m_evaluation.headline
            = TranslatableMessage::tr("Every tensor has a cosine of at least 0.99. If the model's results are still "
                                      "wrong, check how its outputs are post-processed.");
        if (input != m_failing.end())
            reportInput(*input);
        else if (!m_failing.empty())
            reportConsistency();
    }

private:
    const ReportedResult &getResult(AlignedValueId row) const { return m_results.rows[m_alignment.rows[row].target]; }
    const Node &getNode(AlignedValueId row) const { return m_alignment.getPrimaryNode(m_alignment.rows[row].pair); }

    /// The advisor has the user name the inputs. A converted model feeds them through operators of the type Data.
    bool isModelInput(AlignedValueId row) const
    {
        const std::string_view type = m_dump.strings[getNode(row).prefix];
        return type == "Data" || type == "AippData" || type == "RefData"
            || (m_alignment.rows[row].pair == AlignedNodeId(0)
                && m_alignment.getPrimaryValue(row).role == ValueRole::Input);
    }

    void evaluateRow(AlignedValueId row)
    {
        const ReportedResult &result = getResult(row);
        m_evaluation.rows[row] = {};
        if (const std::optional<double> cosine = result.cosine()) {
            const double distance = result.relativeDistance().value_or(distanceAtCosine(*cosine));
            m_evaluation.rows[row] = {static_cast<float>(distance), {}, Status::Rounding};
            m_evaluation.pairs[m_alignment.rows[row].pair].tolerance = distanceAtCosine(minOfflineCosine);
            m_hasComparedInput = m_hasComparedInput || isModelInput(row);
            m_lastCompared = row;
            if (*cosine < minOfflineCosine) {
                m_failing.push_back(row);
                m_builder.flag(row, Status::Inherited, TranslatableMessage::tr("The cosine is below 0.99."));
            }
        } else {
            m_builder.flag(row, Status::NotCompared,
                           result.failure ? TranslatableMessage::verbatim(m_dump.strings[result.failure])
                                          : TranslatableMessage::tr("The file gives no cosine for this tensor."));
        }
        if (result.overflows.value_or(false)) {
            m_overflowing.push_back(row);
            m_builder.flag(row, Status::Inherited, TranslatableMessage::tr("Overflows float16."));
        }
    }

    Finding &report(FindingKind kind, AlignedValueId row, std::size_t inheritedCount)
    {
        const ReportedResult &result = getResult(row);
        Finding finding = m_builder.startFinding(kind, m_alignment.rows[row].pair, row);
        finding.key = std::string(getKeyword(kind)) + ' ' + finding.node;
        finding.error = kind == FindingKind::Overflow ? HUGE_VAL : m_evaluation.rows[row].error;
        finding.importance = kind == FindingKind::Overflow ? 2 : 1;
        finding.inheritedCount = inheritedCount;
        finding.evidence.push_back(
            TranslatableMessage::tr("Its Index in the file is %1.").arg(m_dump.strings[result.index]));
        m_builder.setStatus(row, Status::Origin);
        return m_evaluation.findings.emplace_back(std::move(finding));
    }

    TranslatableMessage withCosine(TranslatableMessage sentence, AlignedValueId row) const
    {
        return std::move(sentence).arg(m_dump.strings[getNode(row).name]).arg(getResult(row).cosine().value_or(0), 4);
    }

    void reportOverflow()
    {
        Finding &finding = report(FindingKind::Overflow, m_overflowing.front(), m_overflowing.size() - 1);
        finding.summary = TranslatableMessage::tr("%1 is the first operator to overflow float16.").arg(finding.node);
        finding.advice
            = TranslatableMessage::tr("Keep this operator in float32 when converting the model, and compare again.");
    }

    void reportInput(AlignedValueId row)
    {
        Finding &finding = report(FindingKind::InputData, row, m_failing.size() - 1);
        finding.summary = withCosine(
            TranslatableMessage::tr("The two runs were given different data at %1: the cosine is %2."), row);
        finding.advice = TranslatableMessage::tr("Feed both runs the same data, and check how it is preprocessed.");
    }

    void reportConsistency()
    {
        const AlignedValueId first = m_failing.front();
        if (m_failing.back() != m_lastCompared) {
            m_evaluation.headline = withCosine(
                TranslatableMessage::tr(
                    "The last tensor agrees, although the cosine at %1 is only %2. Fusion or another optimisation "
                    "is the likely cause."),
                first);
            m_evaluation.diagnostics.push_back({Severity::Info, m_dump.sources.front().file, m_evaluation.headline});
            return;
        }
        Finding &finding = report(FindingKind::Threshold, first, m_failing.size() - 1);
        finding.summary = withCosine(
            TranslatableMessage::tr("Accuracy first drops at %1, with a cosine of %2, and does not recover."), first);
        finding.evidence.push_back(
            withCosine(TranslatableMessage::tr("The last tensor, at %1, has a cosine of %2."), m_lastCompared));
        finding.advice = TranslatableMessage::tr(
            "If the model is quantised, calibrate it again. Otherwise inspect this operator.");
    }

    const Alignment &m_alignment;
    const Dump &m_dump;
    const ReportedResultTable &m_results;
    EvaluationBuilder &m_builder;
    Evaluation &m_evaluation;
    std::vector<AlignedValueId> m_overflowing;
    std::vector<AlignedValueId> m_failing;
    AlignedValueId m_lastCompared;
    bool m_hasComparedInput = false;
};

class OfflineAdvisor final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &) const override
    {
        OfflineEvaluator(ruleInput.alignment, *ruleInput.reportedResults, builder).evaluateRules();
    }
};

} // namespace

const RuleSet &getOfflineAdvisor()
{
    static const OfflineAdvisor rules;
    return rules;
}

} // namespace driftscope
