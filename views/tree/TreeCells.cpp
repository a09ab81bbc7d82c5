// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/tree/TreeCells.h"

#include "model/Names.h"
#include "views/PlainText.h"
#include "views/rows/Roles.h"

#include <cmath>

namespace driftscope {

namespace {

/// "fc" and "Linear", from "fc (Linear)".
std::pair<QString, QString> labelAndClass(const Dump &dump, NodeId id)
{
    if (!id)
        return {};
    const Node &node = dump.nodes[id];
    const QString label = toQString(formatShortLabel(dump, id));
    if (node.kind != NodeKind::Module || !node.path)
        return {label, {}};
    const NodeId parent = dump.tree.parent(id);
    if (node.direction == Direction::Gradient && parent && dump.nodes[parent].path == node.path)
        return {TreeCells::tr("gradients"), {}};
    const QString className = toQString(dump.strings[node.operation]);
    return {label.chopped(className.size() + 3), className};
}

QString errorText(float error)
{
    if (std::isnan(error))
        return {};
    if (std::isinf(error))
        return QStringLiteral("∞");
    if (error == 0)
        return QStringLiteral("0");
    return error >= 0.01F && error < 1000
        ? QString::number(error, 'g', 3)
        : QString::number(error, 'e', 1).replace(QStringLiteral("e-0"), QStringLiteral("e-"));
}

/// Eight decades, up to an error as large as the value.
double errorBarLength(float error)
{
    return error > 0 ? std::clamp(1 + std::log10(error) / 8.0, 0.01, 1.0) : 0;
}

QString tensorProperty(const Dump &dump, ValueId id, TreeCells::Column column)
{
    const Value &value = dump.values[id];
    if (column == TreeCells::Shape)
        return toQString(dump.getShape(id).text);
    if (column == TreeCells::DType)
        return toQString(value.dtype == DType::Unknown ? dump.strings[value.typeName] : getTraits(value.dtype).name);
    const std::optional<double> number = value.statistic(column == TreeCells::Norm ? Statistic::Norm : Statistic::Max);
    if (number && !std::isfinite(*number))
        return std::isnan(*number) ? QStringLiteral("NaN")
            : *number > 0          ? QStringLiteral("Inf")
                                   : QStringLiteral("-Inf");
    return number ? QString::number(*number, 'g', 4) : QString();
}

} // namespace

TreeCells::TreeCells(const Comparison &comparison)
    : m_alignment(*comparison.alignment)
    , m_evaluation(*comparison.evaluation)
{
}

QVariant TreeCells::header(Column column, int role)
{
    struct Header
    {
        const char *title;
        int characters;
    };
    static constexpr std::array<Header, ColumnCount> headers = {{
        {QT_TR_NOOP("Target"), 26},
        {QT_TR_NOOP("Bench"), 13},
        {QT_TR_NOOP("Status"), 12},
        {QT_TR_NOOP("Relative error"), 13},
        {QT_TR_NOOP("Shape"), 12},
        {QT_TR_NOOP("Dtype"), 7},
        {QT_TR_NOOP("Paired by"), 17},
        {QT_TR_NOOP("Norm"), 10},
        {QT_TR_NOOP("Maximum"), 10},
        {QT_TR_NOOP("Full name"), 44},
    }};
    if (role == Qt::DisplayRole)
        return tr(headers[column].title);
    if (role == ColumnKeyRole)
        return QLatin1String(headers[column].title);
    if (role == StretchRole && column <= Shape)
        return std::array{5, 3, 1, 1, 1}[column];
    if (role == NeedsRoomRole)
        return column >= Shape;
    return role == CharacterWidthRole ? headers[column].characters : QVariant();
}

bool TreeCells::isShownByDefault(Column column) const
{
    const bool hasNumbers = m_alignment.mode() >= DumpMode::Statistics;
    switch (column) {
    case Bench:
        return !m_alignment.isSingleRun();
    case Error:
        return !m_alignment.isSingleRun() && hasNumbers;
    case Norm:
    case Maximum:
        return m_alignment.isSingleRun() && hasNumbers;
    case Shape:
    case DType:
        return m_evaluation.coverage.tensors > 0;
    default:
        return column == Target || column == Result;
    }
}

AlignedValueId TreeCells::mainRow(AlignedNodeId pair) const
{
    AlignedValueId first;
    for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
        const Value &value = m_alignment.getPrimaryValue(row);
        if (value.isTensor() && isProduced(value.role))
            return row;
        if (value.isTensor() && !first)
            first = row;
    }
    return first;
}

QString TreeCells::tensorText(AlignedNodeId pair, Column column) const
{
    const AlignedValueId id = mainRow(pair);
    if (!id)
        return {};
    QString own = tensorProperty(m_alignment.getPrimaryDump(id), m_alignment.getPrimaryValueId(id), column);
    const AlignedValue &row = m_alignment.rows[id];
    if (!row.isPaired() || column == Norm || column == Maximum)
        return own;
    const QString other = tensorProperty(*m_alignment.bench, row.bench, column);
    return own == other ? own : QStringLiteral("%1 ≠ %2").arg(own, other);
}

QString TreeCells::text(AlignedNodeId id, Column column) const
{
    const AlignedNode &pair = m_alignment.pairs[id];
    switch (column) {
    case Target:
        return pair.target ? labelAndClass(*m_alignment.target, pair.target).first : QStringLiteral("—");
    case Bench:
        return pair.bench ? labelAndClass(*m_alignment.bench, pair.bench).first : QStringLiteral("—");
    case Result:
        if (!pair.isPaired() && pair.reason == PairReason::Decomposed
            && m_evaluation.pairs[id].status == Status::NotCompared)
            return tr("in fused call");
        return describe(m_evaluation.pairs[id].status, m_evaluation.rules).toQString();
    case Error:
        return errorText(m_evaluation.pairs[id].error);
    case Pairing:
        if (!pair.isPaired())
            return {};
        return QStringLiteral("%1% %2").arg(qRound(pair.confidence * 100)).arg(describe(pair.reason).toQString());
    case FullName:
        return toQString(m_alignment.getPrimaryDump(id).getName(m_alignment.getPrimaryNodeId(id)));
    default:
        return tensorText(id, column);
    }
}

QString TreeCells::tooltip(AlignedNodeId id) const
{
    const AlignedNode &pair = m_alignment.pairs[id];
    QStringList lines;
    if (pair.target)
        lines += tr("Target: %1").arg(toQString(m_alignment.target->getName(pair.target)));
    if (pair.bench)
        lines += tr("Bench: %1").arg(toQString(m_alignment.bench->getName(pair.bench)));
    if (pair.isPaired())
        lines += tr("Paired with %1% confidence: %2")
                     .arg(qRound(pair.confidence * 100))
                     .arg(describe(pair.reason).toQString());
    return plainTooltip(lines.join(u'\n'));
}

QString TreeCells::formatSuffix(AlignedNodeId id, Column column) const
{
    const AlignedNode &pair = m_alignment.pairs[id];
    if (column == Bench && !pair.target)
        return labelAndClass(*m_alignment.bench, pair.bench).second;
    if (column == Bench && pair.isPaired() && pair.confidence < 0.995F)
        return QStringLiteral("%1%").arg(qRound(pair.confidence * 100));
    if (column != Target)
        return {};
    const Node &node = m_alignment.getPrimaryNode(id);
    QStringList words{labelAndClass(*m_alignment.target, pair.target).second};
    const AlignedNodeId parent = m_alignment.tree.parent(id);
    const bool startsPass = !parent || m_alignment.getPrimaryNode(parent).direction != node.direction;
    const bool isNamedGradient = parent && m_alignment.getPrimaryNode(parent).path == node.path;
    if (node.direction == Direction::Backward && startsPass)
        words.prepend(tr("backward"));
    else if (node.direction == Direction::Gradient && startsPass && !isNamedGradient)
        words.prepend(tr("gradient"));
    if (node.isRecomputed)
        words.prepend(tr("recomputed"));
    if (!pair.target)
        words.prepend(tr("bench only"));
    words.removeAll(QString());
    return words.join(QStringLiteral(" · "));
}

QVariant TreeCells::data(AlignedNodeId id, bool hidesChildren, Column column, int role) const
{
    const AlignedNode &pair = m_alignment.pairs[id];
    const NodeEvaluation &evaluate = m_evaluation.pairs[id];
    const Node &node = m_alignment.getPrimaryNode(id);
    const bool isOnlyContainer = !node.hasRecord && !m_alignment.tree.children(id).empty();
    const bool showsInside = (hidesChildren && evaluate.worstInside > evaluate.status)
        || (isOnlyContainer && evaluate.status == Status::NotCompared);
    const Status shown = showsInside ? evaluate.worstInside : evaluate.status;
    switch (role) {
    case Qt::DisplayRole:
        if (column == Result && shown != evaluate.status)
            return tr("%1 inside").arg(describe(shown, m_evaluation.rules).toQString());
        return text(id, column);
    case ExactTextRole:
        if (column == Bench)
            return toQString(m_alignment.bench->getName(pair.bench));
        return text(id, column == Target ? FullName : column);
    case SuffixRole:
        return formatSuffix(id, column);
    case IsPathRole:
        return column <= Bench && text(id, column).contains(u'.');
    case Qt::ToolTipRole:
        return column <= Bench ? tooltip(id) : plainTooltip(text(id, column));
    case IconRole:
        return column == Target ? int(shown) : QVariant();
    case TintRole:
        return evaluate.status == Status::Origin || evaluate.status == Status::Unpaired ? int(evaluate.status)
                                                                                        : QVariant();
    case StatusRole:
        if (column == Error)
            return int(evaluate.status);
        return column == Result && shown >= Status::Inherited ? int(shown) : QVariant();
    case BarRole:
        return column == Error && !std::isnan(evaluate.error) ? errorBarLength(evaluate.error) : QVariant();
    case IsMutedRole:
        if (column == Bench)
            return text(id, Bench) == text(id, Target) && pair.target;
        return column == Target ? !pair.target || (!node.hasRecord && !isOnlyContainer)
                                : column != Error && !text(id, column).contains(u'≠');
    default:
        return {};
    }
}

} // namespace driftscope
