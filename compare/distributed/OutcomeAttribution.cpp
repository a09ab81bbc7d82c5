// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/OutcomeAttribution.h"

#include "compare/outcomes/OutcomeFindings.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

class OutcomeAttributor
{
public:
    OutcomeAttributor(CausalGraph &causalGraph, const Suppressions &suppressions)
        : m_causalGraph(causalGraph)
        , m_suppressions(suppressions)
    {
    }

    void attributeStep(const StepDumpPairs &step)
    {
        collectCauses(step, false);
        for (const std::size_t dumpPairIndex : step)
            attributeDumpPair(dumpPairIndex);
        collectCauses(step, true);
    }

private:
    void collectCauses(const StepDumpPairs &step, bool isOutcome)
    {
        std::optional<std::size_t> best;
        for (const std::size_t dumpPairIndex : step) {
            for (const std::size_t index : m_causalGraph.getEntries(dumpPairIndex)) {
                const CausalGraphNode &entry = m_causalGraph[index];
                if (entry.isExplained() || (entry.finding.kind == FindingKind::Outcome) != isOutcome)
                    continue;
                if (entry.finding.isSuppressed && !isOutcome)
                    m_suppressed.insert_or_assign(entry.finding.key, index);
                else if (!entry.finding.isSuppressed
                         && (!best || entry.finding.importance > m_causalGraph[*best].finding.importance))
                    best = index;
            }
        }
        m_cause = m_cause ? m_cause : best;
    }

    void attributeDumpPair(std::size_t dumpPairIndex)
    {
        const DumpPairSummary &summary = m_causalGraph.summary(dumpPairIndex);
        const OutcomeTable &table = getOutcomes(summary.outcomes);
        if (table.getAgreement() != Agreement::Differ)
            return;
        std::vector<const Finding *> suppressed;
        suppressed.reserve(m_suppressed.size());
        for (const auto &[key, index] : m_suppressed)
            suppressed.push_back(&m_causalGraph[index].finding);
        const Outcome *unexplained = findUnexplainedOutcome(table, suppressed);

        const std::vector<std::size_t> &entries = m_causalGraph.getEntries(dumpPairIndex);
        const auto existing = std::ranges::find(entries, FindingKind::Outcome,
                                                [&](std::size_t index) { return m_causalGraph[index].finding.kind; });
        if (existing != entries.end()) {
            if (m_cause || !unexplained)
                m_causalGraph.inherit(*existing, m_cause ? *m_cause : m_suppressed.begin()->second);
        } else if (!m_cause && unexplained) {
            Finding finding = describeDisagreement(*unexplained, table.precision);
            finding.step = summary.dumpPair.step();
            finding.rank = summary.dumpPair.rank();
            applySuppressions(m_suppressions, finding);
            m_causalGraph.add(dumpPairIndex, std::move(finding));
        }
    }

    CausalGraph &m_causalGraph;
    const Suppressions &m_suppressions;
    std::optional<std::size_t> m_cause; ///< The most important unsuppressed finding of the earliest step that has one.
    std::map<std::string, std::size_t> m_suppressed; ///< By key, the latest entry so far.
};

} // namespace

void attributeOutcomes(CausalGraph &causalGraph, const StepSeries &series, const Suppressions &suppressions)
{
    OutcomeAttributor attributor(causalGraph, suppressions);
    for (const StepDumpPairs &step : series)
        attributor.attributeStep(step);
}

} // namespace driftscope
