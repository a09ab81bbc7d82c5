// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/overview/OverviewWidgets.h"

#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>

#include <algorithm>

namespace driftscope {
namespace {

void drawOverviewPanel(QWidget &widget, const QColor &fill, const QColor &border)
{
    QPainter painter(&widget);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(widget.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
}

class ProportionBar : public QWidget
{
public:
    explicit ProportionBar(double fraction)
        : m_fraction(std::clamp(fraction, 0.0, 1.0))
    {
        setFixedHeight(4);
    }

protected:
    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(inkColor(palette(), 0.1));
        painter.drawRoundedRect(rect(), 2, 2);
        painter.setBrush(statusColor(Status::Rounding, palette()));
        painter.drawRoundedRect(QRectF(0, 0, m_fraction * width(), height()), 2, 2);
    }

private:
    double m_fraction;
};

} // namespace

QLabel *createLabel(const TranslatableMessage &text, TextStyle style)
{
    constexpr qsizetype maxLength = 600;
    const QString whole = text.toQString();
    QLabel *label = plainLabel(whole.size() > maxLength ? whole.left(maxLength) + u'…' : whole);
    QFont font = label->font();
    if (style == TextStyle::Caption)
        font = captionFont(font);
    if (style == TextStyle::Code)
        font.setFamilies(QFontDatabase::systemFont(QFontDatabase::FixedFont).families());
    if (style == TextStyle::Figure)
        font.setPointSizeF(QFontInfo(font).pointSizeF() * 1.8);
    font.setBold(style == TextStyle::Heading || style == TextStyle::Figure);
    label->setFont(font);
    if (style == TextStyle::Muted || style == TextStyle::Caption)
        label->setForegroundRole(QPalette::PlaceholderText);
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    label->setMinimumWidth(1);
    return label;
}

QLabel *createWrappedLabel(const TranslatableMessage &text, TextStyle style)
{
    QLabel *label = createLabel(text, style);
    label->setWordWrap(true);
    return label;
}

QWidget *createIconLabel(const QIcon &icon, const TranslatableMessage &text, TextStyle style, const QColor &color)
{
    auto *row = new QWidget;
    auto *image = new QLabel;
    image->setPixmap(icon.pixmap(16, 16));
    QLabel *label = createLabel(text, style);
    if (color.isValid()) {
        QPalette palette = label->palette();
        palette.setColor(QPalette::WindowText, color);
        label->setPalette(palette);
        label->setForegroundRole(QPalette::WindowText);
    }
    auto *layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(image);
    layout->addWidget(label, 1);
    return row;
}

QWidget *createLegend()
{
    auto *legend = new QWidget;
    auto *layout = new QHBoxLayout(legend);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    return legend;
}

QWidget *createProportionBar(double fraction)
{
    return new ProportionBar(fraction);
}

OverviewCard::OverviewCard(const TranslatableMessage &title, const TranslatableMessage &subtitle, QWidget *trailing)
    : m_body(new QVBoxLayout(this))
{
    setAccessibleName(title.toQString());
    m_body->setContentsMargins(14, 10, 14, 10);
    m_body->setSpacing(6);
    if (title.empty())
        return;
    auto *header = new QHBoxLayout;
    header->setSpacing(8);
    header->addWidget(createLabel(title, TextStyle::Heading));
    header->addWidget(createLabel(subtitle, TextStyle::Muted), 1);
    if (trailing)
        header->addWidget(trailing);
    m_body->addLayout(header);
}

void OverviewCard::paintEvent(QPaintEvent *)
{
    drawOverviewPanel(*this, palette().color(QPalette::Base), borderColor(palette()));
}

OverviewLink::OverviewLink(const TranslatableMessage &accessibleName, Appearance appearance)
    : m_appearance(appearance)
    , m_body(new QVBoxLayout(this))
{
    setAccessibleName(accessibleName.toQString());
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setForegroundRole(QPalette::WindowText);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    m_body->setContentsMargins(appearance == Appearance::Card ? QMargins(14, 9, 14, 9) : QMargins(0, 2, 0, 2));
    m_body->setSpacing(appearance == Appearance::Card ? 1 : 4);
}

void OverviewLink::paintEvent(QPaintEvent *)
{
    const QColor base = palette().color(QPalette::Base);
    const QColor accent = palette().color(QPalette::Link);
    const bool isActive = underMouse() || hasFocus();
    if (m_appearance == Appearance::Card)
        drawOverviewPanel(*this, base, isActive ? accent : borderColor(palette()));
    else if (isActive)
        drawOverviewPanel(*this, blend(base, accent, 0.08), hasFocus() ? accent : blend(base, accent, 0.08));
}

void OverviewLink::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

} // namespace driftscope
