// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/rows/RowDelegate.h"

#include "views/FlatStyle.h"
#include "views/Theme.h"
#include "views/rows/Roles.h"

#include <QPainter>

namespace driftscope {

namespace {

constexpr int cellPadding = 6;
constexpr int lineIconSize = 16;

std::optional<Status> statusIn(const QModelIndex &index, LineRole role)
{
    const QVariant status = index.data(role);
    return status.isValid() ? std::optional(static_cast<Status>(status.toInt())) : std::nullopt;
}

/// Returns where the cell's content starts.
int paintHierarchy(QPainter &painter, const QStyleOptionViewItem &option, const QModelIndex &index, int depth)
{
    const QRect expander = RowDelegate::expanderRect(option.rect, depth);
    const QColor guide = blend(option.palette.base().color(), borderColor(option.palette), 0.7);
    for (int x = expander.center().x() - RowDelegate::indentation; x > option.rect.left();
         x -= RowDelegate::indentation)
        painter.fillRect(x + 1, option.rect.top(), 1, option.rect.height(), guide);
    if (const QVariant isExpanded = index.data(IsExpandedRole); isExpanded.isValid())
        drawChevron(painter, QRectF(expander).center(), isExpanded.toBool(), mutedColor(option.palette));
    return expander.right() + 1;
}

/// Returns where the text starts.
int paintBar(QPainter &painter, const QRect &content, double share, const QColor &color, const QPalette &palette)
{
    const QRectF track(content.left(), content.center().y() - 2, content.width() * 0.4, 6);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    QColor trackColor = mutedColor(palette);
    trackColor.setAlphaF(0.16F);
    painter.setBrush(trackColor);
    painter.drawRoundedRect(track, 3, 3);
    painter.setBrush(color);
    if (share > 0)
        painter.drawRoundedRect(QRectF(track.topLeft(), QSizeF(std::max(4.0, track.width() * share), 6)), 3, 3);
    return int(track.right()) + cellPadding;
}

} // namespace

QRect RowDelegate::expanderRect(const QRect &cell, int depth)
{
    // However deep a node lies, room remains for its name.
    const int deepest = std::max(0, cell.width() - 140) / indentation;
    return {cell.left() + 2 + std::min(depth, deepest) * indentation, cell.top(), 18, cell.height()};
}

void RowDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const
{
    const QPalette &palette = option.palette;
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, palette.highlight());
    else if (const auto tint = statusIn(index, TintRole))
        painter->fillRect(option.rect, statusFill(*tint, palette));

    QRect content = option.rect.adjusted(cellPadding, 0, -cellPadding, 0);
    if (const QVariant depth = index.data(DepthRole); depth.isValid())
        content.setLeft(paintHierarchy(*painter, option, index, depth.toInt()));
    if (const auto icon = statusIn(index, IconRole)) {
        statusIcon(*icon, palette).paint(painter, content.left(), content.center().y() - 7, lineIconSize, lineIconSize);
        content.setLeft(content.left() + lineIconSize + 4);
    }
    QColor color = index.data(IsMutedRole).toBool() ? mutedColor(palette) : palette.text().color();
    const std::optional<Status> status = statusIn(index, StatusRole);
    if (const QVariant share = index.data(BarRole); share.isValid() && status)
        content.setLeft(paintBar(*painter, content, share.toDouble(), statusColor(*status, palette), palette));
    else if (status)
        color = statusColor(*status, palette);

    const QFontMetrics &metrics = option.fontMetrics;
    const Qt::TextElideMode elideMode = index.data(IsPathRole).toBool() ? Qt::ElideLeft : option.textElideMode;
    const QString text = metrics.elidedText(index.data().toString(), elideMode, content.width());
    const int flags = Qt::AlignVCenter | Qt::TextSingleLine;
    painter->setPen(color);
    painter->drawText(content, flags | index.data(Qt::TextAlignmentRole).toInt(), text);
    if (const QString suffix = index.data(SuffixRole).toString(); !suffix.isEmpty()) {
        content.setLeft(content.left() + metrics.horizontalAdvance(text) + cellPadding);
        painter->setPen(mutedColor(palette));
        if (content.width() > 4 * metrics.averageCharWidth())
            painter->drawText(content, flags, metrics.elidedText(suffix, Qt::ElideRight, content.width()));
    }
    painter->restore();
}

QSize RowDelegate::sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const
{
    const QString text = index.data().toString() + index.data(SuffixRole).toString();
    const int decorations = index.data(DepthRole).toInt() * indentation + 3 * lineIconSize;
    return {option.fontMetrics.horizontalAdvance(text) + decorations, option.fontMetrics.height()};
}

} // namespace driftscope
