// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/FlatStyle.h"

#include "views/Theme.h"

#include <QPainter>
#include <QStyleOption>

namespace driftscope {

namespace {

void drawRoundedPanel(QPainter &painter, const QRectF &rect, const QBrush &fill, const QColor &outline = {})
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(outline.isValid() ? QPen(outline) : QPen(Qt::NoPen));
    painter.setBrush(fill);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    painter.restore();
}

void drawBottomLine(QPainter &painter, const QRect &rect, const QColor &color, int width = 1)
{
    painter.fillRect(rect.left(), rect.bottom() - width + 1, rect.width(), width, color);
}

bool isHovered(const QStyleOption &option)
{
    return option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
}

void drawButtonPanel(QPainter &painter, const QStyleOption &option, bool isAccented)
{
    const QPalette &palette = option.palette;
    const bool isDown = option.state.testAnyFlags(QStyle::State_Sunken | QStyle::State_On);
    const double shade = isDown ? 0.12 : isHovered(option) ? 0.05 : 0;
    drawRoundedPanel(painter, option.rect, blend(palette.button().color(), palette.text().color(), shade),
                     isAccented ? palette.link().color() : blend(borderColor(palette), palette.text().color(), 0.08));
}

void drawToolPanel(QPainter &painter, const QStyleOption &option)
{
    const QPalette &palette = option.palette;
    if (option.state.testFlag(QStyle::State_On))
        drawRoundedPanel(painter, option.rect, palette.highlight());
    else if (!option.state.testFlag(QStyle::State_AutoRaise))
        drawButtonPanel(painter, option, option.state.testFlag(QStyle::State_HasFocus));
    else if (isHovered(option) || option.state.testAnyFlags(QStyle::State_Sunken | QStyle::State_HasFocus))
        drawRoundedPanel(painter, option.rect, blend(palette.window().color(), palette.text().color(), 0.09));
}

} // namespace

void drawChevron(QPainter &painter, const QPointF &centre, bool pointsDown, const QColor &color)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.rotate(pointsDown ? 0 : -90);
    painter.setPen(QPen(color, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({{-3.5, -1.75}, {0, 1.75}, {3.5, -1.75}}));
    painter.restore();
}

FlatStyle::FlatStyle()
    : QProxyStyle(QStringLiteral("Fusion"))
{
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                              const QWidget *widget) const
{
    const bool hasFocus = option->state.testFlag(State_HasFocus);
    switch (element) {
    case PE_PanelButtonCommand: {
        const auto *button = qstyleoption_cast<const QStyleOptionButton *>(option);
        const bool isDefault = button && button->features.testFlag(QStyleOptionButton::DefaultButton);
        return drawButtonPanel(*painter, *option, isDefault || hasFocus);
    }
    case PE_PanelButtonTool:
        return drawToolPanel(*painter, *option);
    case PE_PanelLineEdit:
        if (const auto *frame = qstyleoption_cast<const QStyleOptionFrame *>(option); frame && frame->lineWidth > 0) {
            const QColor outline = hasFocus ? option->palette.link().color() : borderColor(option->palette);
            drawRoundedPanel(*painter, option->rect, option->palette.base(), outline);
        }
        return;
    case PE_Frame:
    case PE_FrameTabWidget:
        return drawRoundedPanel(*painter, option->rect, Qt::NoBrush, borderColor(option->palette));
    case PE_FrameTabBarBase:
        return drawBottomLine(*painter, option->rect, borderColor(option->palette));
    case PE_IndicatorToolBarSeparator:
        return painter->fillRect(option->rect.center().x(), option->rect.center().y() - 8, 1, 17,
                                 borderColor(option->palette));
    case PE_PanelStatusBar:
        return painter->fillRect(0, 0, option->rect.width(), 1, borderColor(option->palette));
    case PE_PanelScrollAreaCorner:
        return painter->fillRect(option->rect, option->palette.base());
    case PE_IndicatorCheckBox:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        // Fusion's outline is darker than the window, so a dark theme hides it.
        if (isDark(option->palette)) {
            painter->save();
            painter->setPen(mutedColor(option->palette));
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
        return;
    case PE_FrameStatusBarItem:
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption *option, QPainter *painter,
                            const QWidget *widget) const
{
    const QPalette &palette = option->palette;
    const QRect &rect = option->rect;
    switch (element) {
    case CE_TabBarTabShape:
        drawBottomLine(*painter, rect, borderColor(palette));
        if (option->state.testFlag(State_Selected) || isHovered(*option))
            drawBottomLine(*painter, rect,
                           option->state.testFlag(State_Selected) ? palette.link().color() : borderColor(palette), 2);
        return;
    case CE_TabBarTabLabel:
        if (const auto *tab = qstyleoption_cast<const QStyleOptionTab *>(option)) {
            QStyleOptionTab label = *tab;
            if (!tab->state.testFlag(State_Selected))
                label.palette.setColor(QPalette::WindowText, mutedColor(palette));
            QProxyStyle::drawControl(element, &label, painter, widget);
        }
        return;
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(rect, palette.base());
        if (element == CE_HeaderSection)
            painter->fillRect(rect.right(), rect.top() + 6, 1, rect.height() - 12, borderColor(palette));
        return drawBottomLine(*painter, rect, borderColor(palette));
    case CE_HeaderLabel:
        if (const auto *header = qstyleoption_cast<const QStyleOptionHeader *>(option)) {
            painter->setPen(mutedColor(palette));
            painter->drawText(rect, int(header->textAlignment),
                              option->fontMetrics.elidedText(header->text, Qt::ElideRight, rect.width()));
        }
        return;
    case CE_ToolButtonLabel:
        if (const auto *tool = qstyleoption_cast<const QStyleOptionToolButton *>(option)) {
            QStyleOptionToolButton label = *tool;
            if (tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon && !tool->icon.isNull()) {
                label.rect.adjust(3, 0, 0, 0);
                label.text.prepend(QChar(0x2009)); // A thin space: Fusion leaves none after the icon.
            }
            QProxyStyle::drawControl(element, &label, painter, widget);
        }
        return;
    case CE_Splitter:
        return painter->fillRect(rect, borderColor(palette));
    case CE_ToolBar:
    case CE_MenuBarEmptyArea:
        return painter->fillRect(rect, palette.window());
    case CE_MenuBarItem:
        if (const auto *item = qstyleoption_cast<const QStyleOptionMenuItem *>(option)) {
            painter->fillRect(rect, palette.window());
            if (item->state.testFlag(State_Selected))
                drawRoundedPanel(*painter, rect, palette.highlight());
            drawItemText(painter, rect, Qt::AlignCenter | Qt::TextHideMnemonic, palette, true, item->text,
                         QPalette::WindowText);
        }
        return;
    case CE_ProgressBarGroove:
        return drawRoundedPanel(*painter, rect, borderColor(palette));
    case CE_ProgressBarContents:
        if (const auto *bar = qstyleoption_cast<const QStyleOptionProgressBar *>(option); bar && bar->maximum > 0) {
            const double share = std::max(0.0, double(bar->progress) / bar->maximum);
            drawRoundedPanel(*painter, QRectF(rect.x(), rect.y(), rect.width() * share, rect.height()), palette.link());
        }
        return;
    default:
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex *option, QPainter *painter,
                                   const QWidget *widget) const
{
    const QPalette &palette = option->palette;
    const auto *combo = qstyleoption_cast<const QStyleOptionComboBox *>(option);
    const auto *tool = qstyleoption_cast<const QStyleOptionToolButton *>(option);
    if (control == CC_ScrollBar) {
        painter->fillRect(option->rect, palette.base());
        drawRoundedPanel(*painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
                         blend(palette.base().color(), palette.text().color(), isHovered(*option) ? 0.4 : 0.22));
    } else if (combo && !combo->editable) {
        if (combo->frame)
            drawButtonPanel(*painter, *option, option->state.testFlags(State_HasFocus | State_KeyboardFocusChange));
        drawChevron(*painter, QRectF(subControlRect(control, option, SC_ComboBoxArrow, widget)).center(), true,
                    mutedColor(palette));
    } else if (tool && tool->features.testFlag(QStyleOptionToolButton::HasMenu)
               && !tool->features.testFlag(QStyleOptionToolButton::MenuButtonPopup)) {
        QStyleOptionToolButton withoutArrow = *tool;
        withoutArrow.features &= ~QStyleOptionToolButton::HasMenu;
        QProxyStyle::drawComplexControl(control, &withoutArrow, painter, widget);
        if (tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon)
            drawChevron(*painter, QPointF(tool->rect.right() - 9, tool->rect.height() / 2.0), true,
                        mutedColor(palette));
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex *option, SubControl part,
                                const QWidget *widget) const
{
    const auto *bar = qstyleoption_cast<const QStyleOptionSlider *>(option);
    if (control != CC_ScrollBar || !bar)
        return QProxyStyle::subControlRect(control, option, part, widget);

    // A scroll bar without arrow buttons.
    const bool isHorizontal = bar->orientation == Qt::Horizontal;
    const int length = isHorizontal ? bar->rect.width() : bar->rect.height();
    const double range = std::max(1.0, double(bar->maximum) - bar->minimum + bar->pageStep);
    const int slider = std::min(length, std::max(28, int(double(length) * bar->pageStep / range)));
    const int start
        = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition, length - slider, bar->upsideDown);
    const auto span = [&](int from, int size) {
        return isHorizontal ? QRect(from, 0, size, bar->rect.height()) : QRect(0, from, bar->rect.width(), size);
    };
    switch (part) {
    case SC_ScrollBarGroove:
        return bar->rect;
    case SC_ScrollBarSlider:
        return span(start, slider);
    case SC_ScrollBarSubPage:
        return span(0, start);
    case SC_ScrollBarAddPage:
        return span(start + slider, length - start - slider);
    default:
        return {};
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption *option, const QSize &contents,
                                  const QWidget *widget) const
{
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int controlHeight = option ? option->fontMetrics.height() + 12 : 0;
    if (const auto *tool = qstyleoption_cast<const QStyleOptionToolButton *>(option)) {
        const bool hasChevron = tool->features.testFlag(QStyleOptionToolButton::HasMenu)
            && tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon;
        return (size
                + QSize(hasChevron                                            ? 16
                            : tool->toolButtonStyle == Qt::ToolButtonIconOnly ? 2
                                                                              : 5,
                        0))
            .expandedTo({controlHeight, controlHeight});
    }
    if (type == CT_PushButton || type == CT_LineEdit || type == CT_ComboBox)
        return (size + QSize(8, 0)).expandedTo({0, controlHeight});
    return size;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption *option, const QWidget *widget) const
{
    switch (metric) {
    case PM_SplitterWidth:
        return 1;
    case PM_ScrollBarExtent:
        return 11;
    case PM_ToolBarIconSize:
        return 16;
    case PM_ToolBarItemSpacing:
        return 4;
    case PM_TabBarTabHSpace:
        return 28;
    case PM_TabBarTabVSpace:
        return 16;
    case PM_HeaderMargin:
        return 6;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                         QStyleHintReturn *returned) const
{
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText || hint == SH_ComboBox_Popup)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, returned);
}

} // namespace driftscope
