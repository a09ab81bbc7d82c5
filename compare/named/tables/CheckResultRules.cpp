// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/tables/CheckResultRules.h"

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/named/checkpoints/TensorName.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <map>

namespace driftscope {
namespace {

Finding makeCheckFinding(const Dump &dump, AlignedValueId row, const AlignedValue &values, bool isError,
                         const EvaluationBuilder &builder)
{
    Finding finding = builder.startFinding(FindingKind::Threshold, values.pair, row);
    finding.summary = (isError ? TranslatableMessage::tr("%1 failed msprobe's check.")
                               : TranslatableMessage::tr("%1 got a warning in msprobe's check."))
                          .arg(finding.node);
    finding.advice = TranslatableMessage::tr(
        "Dump this operator with the task \"tensor\", and open that dump alone to check it against its recomputation.");
    finding.importance = isError ? 2 : 1;
    for (const ValueId id : dump.nodes[dump.values[values.target].node].values) {
        const Value &cell = dump.values[id];
        if (cell.role == ValueRole::Keyword && !dump.strings[cell.text].empty())
            finding.evidence.push_back(
                TranslatableMessage::tr("%1: %2").arg(dump.strings[cell.slot]).arg(dump.strings[cell.text]));
    }
    return finding;
}

class CheckResultRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        const Alignment &alignment = ruleInput.alignment;
        const Dump &dump = *alignment.target;
        Evaluation &evaluation = builder.evaluation();
        std::map<std::pair<std::string, bool>, std::size_t> findingIndices;
        std::size_t skippedCount = 0;
        for (const AlignedValueId row : alignment.rows.ids()) {
            task.throwIfCancelled();
            const AlignedValue &values = alignment.rows[row];
            const Value &value = dump.values[values.target];
            const std::string_view status = dump.strings[value.text];
            if (status == "skip") {
                builder.flag(row, Status::NotCompared, TranslatableMessage::tr("msprobe skipped this call."));
                ++skippedCount;
            } else if (status == "pass") {
                builder.setStatus(row, Status::Rounding);
            } else {
                const bool isError = status == "error";
                builder.setStatus(row, isError ? Status::Origin : Status::Inherited);
                const auto [known, isNew] = findingIndices.try_emplace(
                    {replaceIndices(dump.getName(value.node)), isError}, evaluation.findings.size());
                if (isNew)
                    evaluation.findings.push_back(makeCheckFinding(dump, row, values, isError, builder));
                else
                    evaluation.findings[known->second].repeats.push_back(values.pair);
            }
        }
        std::ranges::stable_sort(evaluation.findings, std::greater(), &Finding::importance);
        if (skippedCount > 0) {
            evaluation.diagnostics.push_back(
                {2 * skippedCount > alignment.rows.size() ? Severity::Error : Severity::Info, dump.sources.front().file,
                 TranslatableMessage::tr("msprobe skipped %1 of %2 %{row|rows}.")
                     .arg(skippedCount)
                     .arg(alignment.rows.size())});
        }
        evaluation.headline = TranslatableMessage::tr("Every call that msprobe checked has passed.");
    }
};

} // namespace

const RuleSet &getCheckResultRules()
{
    static const CheckResultRules rules;
    return rules;
}

} // namespace driftscope
