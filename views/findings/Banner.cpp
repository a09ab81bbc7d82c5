// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/findings/Banner.h"

#include "views/PlainText.h"
#include "views/Theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace driftscope {

namespace {

constexpr int bannerWordLeft = 40;

QFont bannerWordFont(QFont font)
{
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * 1.2);
    return font;
}

} // namespace

Banner::Banner(QWidget *parent)
    : QWidget(parent)
    , m_sentence(plainLabel({}))
{
    m_sentence->setWordWrap(true);
    m_sentence->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_sentence->setMinimumSize(100, 24);
    (new QHBoxLayout(this))->addWidget(m_sentence, 1);
}

void Banner::setMessage(Status tone, const QString &word, const QString &sentence)
{
    constexpr qsizetype longest = 600;
    m_tone = tone;
    m_word = word;
    m_sentence->setText(sentence.size() > longest ? sentence.left(longest) + u'…' : sentence);
    const int wordWidth = word.isEmpty() ? 0 : QFontMetrics(bannerWordFont(font())).horizontalAdvance(word) + 14;
    layout()->setContentsMargins(bannerWordLeft + wordWidth, 7, 12, 7);
    setAccessibleName(text());
    update();
}

QString Banner::text() const
{
    return m_word.isEmpty() ? m_sentence->text() : tr("%1. %2").arg(m_word, m_sentence->text());
}

void Banner::addTrailingWidget(QWidget *widget)
{
    layout()->addWidget(widget);
}

void Banner::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const QColor color = statusColor(m_tone, palette());
    const QColor fill = statusFill(m_tone, palette());
    painter.fillRect(rect(), blend(fill, color, 0.25));
    painter.fillRect(rect().adjusted(0, 1, 0, -1), fill);
    statusIcon(m_tone, palette()).paint(&painter, 12, height() / 2 - 10, 20, 20);
    painter.setFont(bannerWordFont(font()));
    painter.setPen(color);
    painter.drawText(rect().adjusted(bannerWordLeft, 0, 0, 0), Qt::AlignVCenter, m_word);
}

} // namespace driftscope
