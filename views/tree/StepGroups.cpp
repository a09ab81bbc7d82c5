// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/tree/StepGroups.h"

#include "model/Generation.h"
#include "model/Vocabulary.h"
#include "views/PlainText.h"
#include "views/rows/Roles.h"

#include <algorithm>
#include <cstddef>

namespace driftscope {
namespace {

/// Empty for a batch, whose step generates several tokens.
QString formatStepToken(const StepGroup &group, std::vector<GeneratedToken> GeneratedSequence::*side,
                        const Vocabulary *vocabulary)
{
    const GeneratedToken *found = nullptr;
    for (const GeneratedSequence &sequence : group.generation->sequences) {
        const std::vector<GeneratedToken> &tokens = sequence.*side;
        if (group.step->tokenIndex >= tokens.size() || !group.step->pairs.contains(tokens[group.step->tokenIndex].pair))
            continue;
        if (found != nullptr || sequence.batchSize > 1)
            return {};
        found = &tokens[group.step->tokenIndex];
    }
    return found != nullptr ? QStringLiteral("→ ") + toQString(formatToken(vocabulary, found->id)) : QString();
}

} // namespace

std::vector<StepGroup> findStepGroups(const Filtered &filtered)
{
    const Alignment &alignment = *filtered.comparison->alignment;
    const Evaluation &evaluation = *filtered.comparison->evaluation;
    const Generation *generation = getOutcomes(evaluation.outcomes).generation.get();
    if (generation == nullptr)
        return {};
    std::vector<StepGroup> groups;
    const std::span<const AlignedNodeId> children = alignment.tree.children(generation->parent);
    const GenerationStep *previousStep = nullptr;
    for (std::size_t index = 0; index < children.size(); ++index) {
        const AlignedNodeId pair = children[index];
        const GenerationStep *step = generation->findStep(pair);
        if (step != nullptr && step != previousStep)
            groups.push_back({.generation = generation,
                              .step = step,
                              .members = children.subspan(index, 0),
                              .isExpanded = !filtered.isEverything});
        previousStep = step;
        if (step == nullptr)
            continue;
        StepGroup &group = groups.back();
        group.members = {group.members.data(), group.members.size() + 1};
        group.isShown = group.isShown || filtered.shows(pair);
        if (!alignment.pairs[pair].rows.empty() || !alignment.tree.children(pair).empty())
            group.worstInside = std::max(group.worstInside, evaluation.pairs[pair].worstInside);
    }
    return groups;
}

QVariant getStepGroupData(const StepGroup &group, RuleSetKind rules, const Vocabulary *vocabulary,
                          TreeCells::Column column, int role)
{
    const auto formatTargetToken = [&] { return formatStepToken(group, &GeneratedSequence::targetTokens, vocabulary); };
    const auto formatBenchToken = [&] { return formatStepToken(group, &GeneratedSequence::benchTokens, vocabulary); };
    switch (role) {
    case Qt::DisplayRole:
    case ExactTextRole:
        if (column == TreeCells::Result && group.step->followsDivergence && group.worstInside <= Status::Inherited)
            return TranslatableMessage::tr("other tokens").toQString();
        if (column == TreeCells::Result)
            return describe(group.worstInside, rules).toQString();
        if (column == TreeCells::Target)
            return describe(*group.step).toQString();
        return column == TreeCells::Bench ? formatBenchToken() : QString();
    case SuffixRole:
        return column == TreeCells::Target ? formatTargetToken() : QVariant();
    case Qt::ToolTipRole:
        return group.step->followsDivergence
            ? plainTooltip(TranslatableMessage::tr("The runs generated different tokens, so their inputs differ here.")
                               .toQString())
            : QVariant();
    case IconRole:
        return column == TreeCells::Target ? int(group.worstInside) : QVariant();
    case StatusRole:
        return column == TreeCells::Result && group.worstInside >= Status::Inherited ? int(group.worstInside)
                                                                                     : QVariant();
    case IsMutedRole:
        return column != TreeCells::Target && (column != TreeCells::Bench || formatTargetToken() == formatBenchToken());
    default:
        return {};
    }
}

} // namespace driftscope
