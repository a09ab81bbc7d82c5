// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/details/ValueList.h"

#include "compare/operators/ArgumentComparison.h"
#include "model/Names.h"
#include "model/RowMetrics.h"
#include "views/Theme.h"
#include "views/details/Emphasis.h"
#include "views/plots/PlotStyle.h"

#include <cmath>

namespace driftscope {
namespace {

/// "bf16 2×12×32", or a plain value.
QString briefValueText(const Dump &dump, ValueId id)
{
    if (!id)
        return QStringLiteral("–");
    const Value &value = dump.values[id];
    if (!value.isTensor())
        return value.kind == ValueKind::Null ? QStringLiteral("None")
                                             : toQString(dump.strings[value.text]).simplified();
    if (value.dtype == DType::Unknown && dump.strings[value.typeName].empty()
        && value.statistic(Statistic::Norm)) // A monitor records neither dtype nor shape.
        return TranslatableMessage::tr("norm %1").arg(*value.statistic(Statistic::Norm), 4).toQString();
    QString type
        = toQString(value.dtype == DType::Unknown ? dump.strings[value.typeName] : getTraits(value.dtype).name);
    type.replace(QStringLiteral("float"), QStringLiteral("f")).replace(QStringLiteral("int"), QStringLiteral("i"));
    QStringList lengths;
    for (const std::int64_t length : dump.getShape(id).dimensions)
        lengths << QString::number(length);
    return type.replace(QStringLiteral("ui"), QStringLiteral("u")) + u' ' + lengths.join(u'×');
}

} // namespace

void ValueList::show(ComparisonPtr comparison, AlignedNodeId pair, const QPalette &palette)
{
    beginResetModel();
    m_comparison = std::move(comparison);
    m_pair = pair;
    m_rows = pair ? m_comparison->alignment->pairs[pair].rows : IdRange<AlignedValueId>();
    m_palette = palette;
    endResetModel();
}

QModelIndex ValueList::indexOf(AlignedValueId row) const
{
    return m_rows.contains(row) ? index(static_cast<int>(row.index() - m_rows.first), 0) : QModelIndex();
}

int ValueList::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.count);
}

int ValueList::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

QString ValueList::getText(AlignedValueId row, int section) const
{
    const Alignment &alignment = *m_comparison->alignment;
    if (section == TargetSection || section == BenchSection) {
        const bool isTarget = section == TargetSection;
        const ValueId shown = isTarget ? alignment.rows[row].target : alignment.rows[row].bench;
        if (const auto arguments = shown ? std::nullopt : findArgumentPair(alignment, row)) {
            const Argument &omitted = isTarget ? arguments->target : arguments->bench;
            if (omitted.source == ArgumentSource::Default)
                return TranslatableMessage::tr("%1 (default)").arg(omitted.formatValue()).toQString();
        }
        return briefValueText(isTarget ? *alignment.target : *alignment.bench, shown);
    }
    const Value &value = alignment.getPrimaryValue(row);
    if (section == NameSection) {
        const Dump &dump = alignment.getPrimaryDump(row);
        if (const std::string name = formatArgumentName(dump, alignment.getPrimaryValueId(row)); !name.empty())
            return toQString(name);
        const bool isNamed = value.role == ValueRole::Keyword || value.role == ValueRole::Parameter;
        return isNamed ? toQString(dump.strings[value.slot])
                       : toQString(formatSlotLabel(dump, alignment.getPrimaryValueId(row)));
    }
    if (alignment.rows[row].isPaired() && nonTensorValuesDiffer(alignment, row))
        return QStringLiteral("≠");
    const float error = m_comparison->evaluation->rows[row].error;
    return value.isTensor() && !std::isnan(error) ? plotNumber(error) : QString();
}

bool ValueList::isStressed(AlignedValueId row, int section) const
{
    const Alignment &alignment = *m_comparison->alignment;
    if (section == NameSection || !alignment.rows[row].isPaired())
        return false;
    if (!alignment.getPrimaryValue(row).isTensor())
        return nonTensorValuesDiffer(alignment, row);
    if (section == ErrorSection)
        return false;
    const AlignedValue &ids = alignment.rows[row];
    const bool shapesDiffer = !ids.isReshaped
        && alignment.target->getShape(ids.target).dimensions != alignment.bench->getShape(ids.bench).dimensions;
    return (shapesDiffer && isDifferenceFaulty(*m_comparison, row)) || isDTypeFaulty(*m_comparison, row);
}

QVariant ValueList::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const AlignedValueId row = rowAt(index);
    const Status status = m_comparison->evaluation->rows[row].status;
    const bool isStatusShown
        = index.column() == NameSection && (!m_comparison->alignment->isSingleRun() || status >= Status::Inherited);
    const auto statusText = [&] { return describe(status, m_comparison->evaluation->rules).toQString(); };
    switch (role) {
    case Qt::DisplayRole:
        return getText(row, index.column());
    case Qt::DecorationRole:
        return isStatusShown ? statusIcon(status, m_palette) : QVariant();
    case Qt::ToolTipRole:
        return tooltipOfLines({getText(row, index.column()).left(500), statusText()});
    case Qt::AccessibleDescriptionRole:
        return statusText();
    case Qt::BackgroundRole:
        return status >= Status::Inherited ? statusFill(status, m_palette) : QVariant();
    case Qt::ForegroundRole:
        return isStressed(row, index.column()) && isDifferenceFaulty(*m_comparison, row)
            ? statusColor(Status::Origin, m_palette)
            : QVariant();
    case Qt::FontRole: {
        const bool isSide = index.column() == TargetSection || index.column() == BenchSection;
        QFont font = isSide && m_comparison->alignment->getPrimaryValue(row).isTensor() ? captionFont({}) : QFont();
        font.setBold(isStressed(row, index.column()));
        return font;
    }
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant ValueList::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return ((section == ErrorSection ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
        return {};
    return QStringList{tr("Value"), tr("Target"), tr("Bench"), tr("Error")}.value(section);
}

} // namespace driftscope
