// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/tables/ConfigurationRules.h"

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/named/tables/Settings.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace driftscope {
namespace {

TranslatableMessage describeSettingDifference(const Alignment &alignment, AlignedValueId id)
{
    const AlignedValue &row = alignment.rows[id];
    const Dump &dump = alignment.getPrimaryDump(id);
    const Value &value = alignment.getPrimaryValue(id);
    TranslatableMessage message = row.isPaired()
        ? TranslatableMessage::tr("%1 is %2 on the target and %3 on the bench.")
        : row.target ? TranslatableMessage::tr("%1 is %2 on the target, and absent from the bench.")
                     : TranslatableMessage::tr("%1 is %2 on the bench, and absent from the target.");
    message = std::move(message).arg(dump.getName(value.node)).arg(dump.strings[value.text]);
    return row.isPaired() ? std::move(message).arg(alignment.bench->strings[alignment.bench->values[row.bench].text])
                          : message;
}

/// What one side did not record at all cannot differ: a section, or a step or rank of the statistics.
std::string_view getRecordingScope(const Dump &dump, NodeId node)
{
    const std::string_view sectionName = dump.strings[dump.nodes[node].prefix];
    if (sectionName != settingSection::weights && sectionName != settingSection::dataset)
        return sectionName;
    const std::string_view name = dump.getName(node);
    return name.substr(0, name.find('.', name.find('.', sectionName.size() + 1) + 1));
}

class ConfigurationRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        const Alignment &alignment = ruleInput.alignment;
        Evaluation &evaluation = builder.evaluation();
        if (alignment.isSingleRun()) {
            evaluation.diagnostics.push_back(
                {Severity::Error,
                 {},
                 TranslatableMessage::tr("Open a second configuration to compare this one with.")});
            return;
        }
        std::set<std::string_view> targetScopes = {settingSection::environment};
        std::set<std::string_view> benchScopes = {settingSection::environment};
        for (const NodeId node : alignment.target->nodes.ids())
            targetScopes.insert(getRecordingScope(*alignment.target, node));
        for (const NodeId node : alignment.bench->nodes.ids())
            benchScopes.insert(getRecordingScope(*alignment.bench, node));

        std::map<std::string_view, std::size_t> findingIndexBySection;
        std::set<std::string_view> oneSidedScopes;
        std::vector<AlignedValueId> undeterminedRows;
        std::size_t otherCount = 0;
        for (const AlignedValueId row : alignment.rows.ids()) {
            task.throwIfCancelled();
            const AlignedNodeId pair = alignment.rows[row].pair;
            const AlignedNode &nodes = alignment.pairs[pair];
            const std::string_view scope
                = getRecordingScope(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair));
            const SettingDifference difference
                = compareSettings(*alignment.target, nodes.target, *alignment.bench, nodes.bench);
            evaluation.rows[row].error = unknownError;
            if (!targetScopes.contains(scope) || !benchScopes.contains(scope)) {
                oneSidedScopes.insert(scope);
            } else if (difference == SettingDifference::None) {
                builder.setStatus(row, Status::Identical);
            } else if (difference == SettingDifference::Other && builder.rules() != RuleSetKind::Exact) {
                builder.flag(row, Status::Inherited,
                             TranslatableMessage::tr("The setting differs, and is not known to affect numerics."));
                ++otherCount;
            } else if (difference == SettingDifference::Undetermined && builder.rules() != RuleSetKind::Exact) {
                builder.flag(
                    row, Status::Inherited,
                    TranslatableMessage::tr("The setting is on one side only, and the other's default is unknown."));
                undeterminedRows.push_back(row);
            } else {
                addFinding(alignment, row, builder, findingIndexBySection);
            }
        }
        std::ranges::stable_sort(evaluation.findings, std::greater(), &Finding::importance);
        if (!oneSidedScopes.empty())
            evaluation.diagnostics.push_back(
                {Severity::Error,
                 {},
                 TranslatableMessage::tr("Only one side recorded %1, so it was not compared.")
                     .arg(*oneSidedScopes.begin())});
        if (!undeterminedRows.empty())
            evaluation.diagnostics.push_back(
                {Severity::Error,
                 {},
                 TranslatableMessage::tr(
                     "%1 %{setting is|settings are} on one side only, and can affect numerics. Give "
                     "%{1:it|them} on both sides. %2")
                     .arg(undeterminedRows.size())
                     .arg(describeSettingDifference(alignment, undeterminedRows.front()))});
        evaluation.headline = otherCount == 0
            ? TranslatableMessage::tr("The compared settings are equal.")
            : TranslatableMessage::tr(
                  "%1 %{setting differs, and it is not|settings differ, and none of them is} known to affect numerics.")
                  .arg(otherCount);
    }

private:
    static void addFinding(const Alignment &alignment, AlignedValueId row, EvaluationBuilder &builder,
                           std::map<std::string_view, std::size_t> &findingIndexBySection)
    {
        const AlignedNodeId pair = alignment.rows[row].pair;
        const std::string_view sectionName
            = alignment.getPrimaryDump(pair).strings[alignment.getPrimaryNode(pair).prefix];
        std::vector<Finding> &findings = builder.evaluation().findings;
        builder.flag(row, Status::Origin, TranslatableMessage::tr("The setting differs, and can affect numerics."));
        const FindingKind kind = sectionName == settingSection::weights ? FindingKind::Weight
            : sectionName == settingSection::dataset                    ? FindingKind::InputData
            : sectionName == settingSection::random                     ? FindingKind::RandomState
                                                                        : FindingKind::Configuration;
        // Each weight, input or random call that differs shows the same problem again.
        if (const auto [known, isNew] = findingIndexBySection.try_emplace(sectionName, findings.size());
            !isNew && kind != FindingKind::Configuration) {
            findings[known->second].repeats.push_back(pair);
            return;
        }
        Finding finding = builder.startFinding(kind, pair, row);
        finding.summary = describeSettingDifference(alignment, row);
        finding.advice = TranslatableMessage::tr("Make both runs equal in this respect before comparing their dumps.");
        finding.importance = sectionName == settingSection::hyperparameters ? 3
            : kind == FindingKind::Configuration                            ? 1
                                                                            : 2;
        findings.push_back(std::move(finding));
    }
};

} // namespace

const RuleSet &getConfigurationRules()
{
    static const ConfigurationRules rules;
    return rules;
}

} // namespace driftscope
