// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/ElidedLabel.h"

#include "views/PlainText.h"

#include <QEvent>
#include <QPainter>

namespace driftscope {

ElidedLabel::ElidedLabel(QWidget *parent)
    : QLabel(parent)
{
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

bool ElidedLabel::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip)
        setToolTip(plainTooltip(text()));
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent *)
{
    QPainter(this).drawText(contentsRect(), Qt::AlignVCenter | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), Qt::ElideLeft, contentsRect().width()));
}

} // namespace driftscope
