// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/ValueGridModel.h"

#include "views/Theme.h"

namespace driftscope {

QModelIndex ValueGridModel::showPlane(const TensorMetadata &facts, const TensorSlice2D &plane, std::int64_t row,
                                      std::int64_t column)
{
    constexpr std::int64_t maxListed = 1 << 16;
    beginResetModel();
    m_facts = facts;
    m_window = {};
    m_listed.rowCount = std::min(plane.rowCount(facts.shape), maxListed);
    m_listed.columnCount = std::min(plane.columnCount(facts.shape), maxListed);
    m_listed.firstRow
        = std::clamp<std::int64_t>(row - maxListed / 2, 0, plane.rowCount(facts.shape) - m_listed.rowCount);
    m_listed.firstColumn
        = std::clamp<std::int64_t>(column - maxListed / 2, 0, plane.columnCount(facts.shape) - m_listed.columnCount);
    endResetModel();
    return index(static_cast<int>(row - m_listed.firstRow), static_cast<int>(column - m_listed.firstColumn));
}

void ValueGridModel::clear()
{
    beginResetModel();
    m_listed = m_window = {};
    endResetModel();
}

void ValueGridModel::setWindow(ElementWindow window)
{
    m_window = std::move(window);
    announceChange();
}

void ValueGridModel::setTint(const QPalette &palette, double worstBadness)
{
    m_palette = palette;
    m_worstBadness = worstBadness;
    announceChange();
}

void ValueGridModel::announceChange()
{
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

const ElementPair *ValueGridModel::getElementAt(const QModelIndex &index) const
{
    return index.isValid() ? m_window.at(m_listed.firstRow + index.row(), m_listed.firstColumn + index.column())
                           : nullptr;
}

int ValueGridModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_listed.rowCount);
}

int ValueGridModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_listed.columnCount);
}

QVariant ValueGridModel::data(const QModelIndex &index, int role) const
{
    const ElementPair *element = getElementAt(index);
    if (!element)
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return m_facts.isAlone() ? elementText(element->target, 6)
                                 : elementText(element->target, 6) + u'\n' + elementText(element->bench, 6);
    case Qt::ToolTipRole:
        return m_facts.formatTooltip(*element);
    case Qt::TextAlignmentRole:
        return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    case Qt::ForegroundRole:
        return element->absoluteError == 0 && !m_facts.isAlone() ? mutedColor(m_palette) : QVariant();
    case Qt::BackgroundRole:
        if (std::isinf(element->absoluteError) || std::isnan(element->target))
            return blend(m_palette.color(QPalette::Base), nonFiniteColor(m_palette), 0.4);
        if (m_worstBadness > 0)
            return blend(m_palette.color(QPalette::Base), targetColor(m_palette),
                         0.45 * std::min(element->absoluteError / m_worstBadness, 1.0));
        return {};
    default:
        return {};
    }
}

QVariant ValueGridModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole)
        return {};
    return QString::number(section + (orientation == Qt::Vertical ? m_listed.firstRow : m_listed.firstColumn));
}

} // namespace driftscope
