// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QAbstractItemDelegate>

namespace driftscope {

/// Paints the cells that LineRole describes.
class RowDelegate : public QAbstractItemDelegate
{
public:
    using QAbstractItemDelegate::QAbstractItemDelegate;

    static constexpr int indentation = 14;
    /// Where, inside @p cell, a click expands or collapses the line.
    static QRect expanderRect(const QRect &cell, int depth);

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override;
    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override;
};

} // namespace driftscope
