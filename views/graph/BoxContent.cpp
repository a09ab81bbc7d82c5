// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/BoxContent.h"

#include "model/Names.h"
#include "views/plots/PlotStyle.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr float certainConfidence = 0.75F;

/// On one line and of a length that a box can hold. The end of a name is the part that tells it from its siblings.
QString boxText(std::string_view name)
{
    constexpr qsizetype longest = 44;
    QString text = toQString(name);
    for (QChar &character : text) {
        if (character.category() == QChar::Other_Control || character.isNonCharacter())
            character = QChar::Space;
    }
    return text.size() > longest ? QStringLiteral("…") + text.right(longest) : text;
}

BoxLabel labelOfNode(const Dump &dump, NodeId id)
{
    if (!id)
        return {};
    const Node &node = dump.nodes[id];
    const std::string label = formatShortLabel(dump, id);
    const std::string_view operation = dump.strings[node.operation];
    if (node.direction == Direction::Gradient)
        return {TranslatableMessage::tr("parameter gradients").toQString(), {}};
    const std::string suffix = " (" + std::string(operation) + ")";
    if (!label.ends_with(suffix))
        return {boxText(label), {}};
    const QString className = boxText(operation);
    std::string_view title = std::string_view(label).substr(0, label.size() - suffix.size());
    // A Sequential's child is a bare number, which says little without the name before it.
    const std::string_view path = dump.strings[node.path];
    if (title.find_first_not_of("0123456789") == std::string_view::npos && path.size() > title.size() + 1)
        title = path.substr(path.rfind('.', path.size() - title.size() - 2) + 1);
    return {boxText(title),
            node.isRecomputed ? TranslatableMessage::tr("%1, recomputed").arg(className.toStdString()).toQString()
                              : className};
}

QString errorText(float error)
{
    return std::isinf(error) ? QStringLiteral("∞") : plotNumber(error);
}

void describeNodeBox(const FlowIndex &index, SceneBox &box)
{
    const Comparison &comparison = index.comparison();
    const Alignment &alignment = *comparison.alignment;
    box.pair = box.key.members(alignment).front();
    const AlignedNode &pair = alignment.pairs[box.pair];
    const NodeEvaluation &evaluate = comparison.evaluation->pairs[box.pair];
    box.target = labelOfNode(comparison.target(), pair.target);
    box.bench = labelOfNode(comparison.bench(), pair.bench);
    box.status = evaluate.worstInside;
    box.isOneSided = !pair.isPaired() && !alignment.isSingleRun();
    box.isExpandable = std::ranges::any_of(alignment.tree.children(box.pair),
                                           [&index](AlignedNodeId child) { return index.isWorthShowing(child); });
    if (box.isOneSided)
        box.note = (pair.target ? TranslatableMessage::tr("target only") : TranslatableMessage::tr("bench only"))
                       .toQString();
    else if (evaluate.error > 0)
        box.note = errorText(evaluate.error);
}

/// "layers.3–30".
QString foldTitle(const Dump &dump, NodeId first, NodeId last)
{
    const std::string_view lastPath = last ? dump.strings[dump.nodes[last].path] : std::string_view();
    const std::string_view lastNumber = lastPath.substr(lastPath.find_last_not_of("0123456789") + 1);
    return first ? QStringLiteral("%1–%2").arg(labelOfNode(dump, first).title, toQString(lastNumber)) : QString();
}

void describeRangeBox(const FlowIndex &index, SceneBox &box)
{
    const Comparison &comparison = index.comparison();
    const Alignment &alignment = *comparison.alignment;
    const std::span<const AlignedNodeId> members = box.key.members(alignment);
    box.isExpandable = true;
    std::size_t shownCount = 0;
    std::optional<Status> worst;
    for (const AlignedNodeId member : members) {
        const bool isInPass
            = box.key.parent || isInBackwardPass(alignment, member) == isInBackwardPass(alignment, members.front());
        if (isInPass && index.isWorthShowing(member)) {
            worst = std::max(worst.value_or(Status::Identical), comparison.evaluation->pairs[member].worstInside);
            ++shownCount;
        }
    }
    box.status = worst.value_or(Status::NotCompared);

    if (box.key.kind == BoxKind::Slice) {
        const auto formatTitle = [&](AlignedNodeId pair) {
            const QString title = labelOfNode(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair)).title;
            const Node &node = alignment.getPrimaryNode(pair);
            return node.kind == NodeKind::Api ? QStringLiteral("%1.%2").arg(title, QString::number(node.call)) : title;
        };
        box.target = {QStringLiteral("%1 … %2").arg(formatTitle(members.front()), formatTitle(members.back())),
                      TranslatableMessage::tr("%1 %{call|calls}").arg(shownCount).toQString()};
        box.bench = box.target;
        return;
    }
    const AlignedNode &first = alignment.pairs[members.front()];
    const AlignedNode &last = alignment.pairs[members.back()];
    const TranslatableMessage summary = alignment.isSingleRun()
        ? TranslatableMessage::tr("%1 %{layer|layers}").arg(shownCount)
        : TranslatableMessage::tr("%1 %{layer|layers}, %2")
              .arg(shownCount)
              .arg(describe(box.status, comparison.evaluation->rules));
    box.target = {foldTitle(comparison.target(), first.target, last.target), summary.toQString()};
    box.bench = {foldTitle(comparison.bench(), first.bench, last.bench), summary.toQString()};
}

} // namespace

SceneBox describeBox(const FlowIndex &index, const BoxKey &key)
{
    SceneBox box{.key = key};
    if (key.kind == BoxKind::Node)
        describeNodeBox(index, box);
    else
        describeRangeBox(index, box);
    return box;
}

SceneEdge describeEdge(const Comparison &comparison, const OutlineEdge &edge)
{
    SceneEdge described{.flow = edge.link.edge, .isMinor = edge.isMinor};
    const AlignedValueId row = described.flow.from;
    if (!row)
        return described;
    const Alignment &alignment = *comparison.alignment;
    QStringList sizes;
    for (const std::int64_t size : alignment.getPrimaryDump(row).getShape(alignment.getPrimaryValueId(row)).dimensions)
        sizes << QString::number(size);
    described.label = boxText(sizes.join(u'×').toStdString());
    described.status = comparison.evaluation->rows[row].status;
    constexpr float decades = 6;
    described.strength
        = std::fmin(std::fmax(1 + std::log10(comparison.evaluation->rows[row].error) / decades, 0.0F), 1.0F);
    described.style = described.flow.confidence >= certainConfidence ? EdgeStyle::Certain : EdgeStyle::Uncertain;
    return described;
}

QStringList explainBox(const Comparison &comparison, const SceneBox &box)
{
    const RuleSetKind rules = comparison.evaluation->rules;
    if (!box.pair)
        return {box.labelOn(GraphSide::Merged).title, box.labelOn(GraphSide::Merged).subtitle};
    const AlignedNode &pair = comparison.alignment->pairs[box.pair];
    const NodeEvaluation &evaluate = comparison.evaluation->pairs[box.pair];
    const std::string_view target = comparison.target().getName(pair.target);
    const std::string_view bench = comparison.bench().getName(pair.bench);
    QStringList lines = {toQString(pair.target ? target : bench)};
    if (pair.isPaired() && bench != target)
        lines << TranslatableMessage::tr("On the bench: %1").arg(bench).toQString();
    lines << describe(evaluate.status, rules).toQString();
    if (evaluate.worstInside != evaluate.status)
        lines << TranslatableMessage::tr("Worst inside: %1").arg(describe(evaluate.worstInside, rules)).toQString();
    if (!std::isnan(evaluate.error))
        lines << TranslatableMessage::tr("Relative error: %1").arg(errorText(evaluate.error).toStdString()).toQString();
    if (box.finding > 0)
        lines << comparison.evaluation->findings[static_cast<std::size_t>(box.finding - 1)].summary.toQString();
    return lines;
}

QStringList explainEdge(const Comparison &comparison, const SceneEdge &edge)
{
    if (edge.style == EdgeStyle::Order)
        return {TranslatableMessage::tr("Execution order only: no data flow was recovered here.").toQString()};
    const Alignment &alignment = *comparison.alignment;
    const auto getName = [&](AlignedValueId row) {
        return formatRowName(alignment.getPrimaryDump(row), alignment.getPrimaryValueId(row));
    };
    QStringList lines
        = {toQString(getName(edge.flow.from)),
           TranslatableMessage::tr("Read as %1").arg(getName(edge.flow.to)).toQString(),
           TranslatableMessage::tr("Confidence: %1%").arg(std::lround(edge.flow.confidence * 100)).toQString()};
    if (const float error = comparison.evaluation->rows[edge.flow.from].error; !std::isnan(error))
        lines << TranslatableMessage::tr("Relative error: %1").arg(errorText(error).toStdString()).toQString();
    return lines;
}

} // namespace driftscope
