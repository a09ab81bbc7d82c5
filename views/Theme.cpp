// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/Theme.h"

#include <QPainter>

#include <array>

namespace driftscope {

namespace {

struct Scheme
{
    QRgb window;
    QRgb base;
    QRgb alternateBase;
    QRgb button;
    QRgb border;
    QRgb text;
    QRgb mutedText;
    QRgb accent;
    QRgb selection;
};

QPalette getPalette(const Scheme &scheme)
{
    QPalette palette(QColor(scheme.button), QColor(scheme.window));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, scheme.text);
        palette.setColor(QPalette::Disabled, role, blend(scheme.window, scheme.text, 0.4));
    }
    palette.setColor(QPalette::Base, scheme.base);
    palette.setColor(QPalette::ToolTipBase, scheme.base);
    palette.setColor(QPalette::AlternateBase, scheme.alternateBase);
    palette.setColor(QPalette::Mid, scheme.border);
    palette.setColor(QPalette::PlaceholderText, scheme.mutedText);
    palette.setColor(QPalette::Link, scheme.accent);
    palette.setColor(QPalette::LinkVisited, scheme.accent);
    palette.setColor(QPalette::Highlight, scheme.selection);
    return palette;
}

/// Draws on a 16 by 16 grid.
void paintStatusShape(QPainter &painter, Status status, const QColor &color, const QColor &ink)
{
    const auto stroke
        = [](const QColor &of, double width) { return QPen(of, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin); };
    const QRectF circle(2.75, 2.75, 10.5, 10.5);
    painter.setPen(stroke(color, 1.5));
    switch (status) {
    case Status::Identical:
        painter.drawLine(QLineF(4, 6, 12, 6));
        painter.drawLine(QLineF(4, 10, 12, 10));
        break;
    case Status::Rounding:
        painter.drawPolyline(QPolygonF({{3.5, 8.5}, {6.5, 11.5}, {12.5, 4.5}}));
        break;
    case Status::NotCompared:
        painter.setPen(QPen(color, 1.3, Qt::DotLine, Qt::FlatCap));
        painter.drawEllipse(circle);
        break;
    case Status::Unpaired:
        painter.setPen(stroke(color, 1.3));
        painter.drawEllipse(circle);
        painter.setBrush(color);
        painter.drawPie(circle, 90 * 16, 180 * 16);
        break;
    case Status::Inherited:
        painter.setBrush(color);
        painter.drawPolygon(QPolygonF({{3.5, 4.5}, {12.5, 4.5}, {8, 12}}));
        break;
    case Status::Origin:
        painter.setBrush(color);
        painter.drawEllipse(QRectF(2, 2, 12, 12));
        painter.setPen(stroke(ink, 1.7));
        painter.drawLine(QLineF(8, 4.6, 8, 8.4));
        painter.drawPoint(QPointF(8, 11.3));
        break;
    }
}

QIcon drawStatusIcon(Status status, const QPalette &palette)
{
    QIcon icon;
    for (const int size : {16, 32, 64}) {
        QPixmap pixmap(size, size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(size / 16.0, size / 16.0);
        paintStatusShape(painter, status, statusColor(status, palette), isDark(palette) ? Qt::black : Qt::white);
        painter.end();
        icon.addPixmap(pixmap);
        icon.addPixmap(pixmap, QIcon::Selected);
    }
    return icon;
}

} // namespace

QPalette lightPalette()
{
    return getPalette({0xf4f5f7, 0xffffff, 0xf8f9fb, 0xffffff, 0xd9dde3, 0x1d232b, 0x636c78, 0x1f66d0, 0xcfe1fb});
}

QPalette darkPalette()
{
    return getPalette({0x21252b, 0x181b20, 0x1c2026, 0x2c313a, 0x373d47, 0xdfe3e9, 0x929ba8, 0x6aa9ff, 0x27446e});
}

bool isDark(const QPalette &palette)
{
    return palette.color(QPalette::Window).lightness() < 128;
}

QColor mutedColor(const QPalette &palette)
{
    return palette.color(QPalette::PlaceholderText);
}

QColor borderColor(const QPalette &palette)
{
    return palette.color(QPalette::Mid);
}

QColor blend(const QColor &under, const QColor &over, double amount)
{
    const auto mix = [amount](int from, int to) { return qRound(from + (to - from) * amount); };
    return {mix(under.red(), over.red()), mix(under.green(), over.green()), mix(under.blue(), over.blue())};
}

QColor statusColor(Status status, const QPalette &palette)
{
    // Teal, amber and crimson differ in lightness and in blue, so they stay apart without red-green vision.
    static constexpr std::array<QRgb, statusCount> light = {0x4f8a96, 0x0b8585, 0x8a929d, 0x6b7380, 0xb87a00, 0xcc2440};
    static constexpr std::array<QRgb, statusCount> dark = {0x6fa7b3, 0x3fc1bb, 0x78818d, 0x9aa3b0, 0xecb73d, 0xff6678};
    return (isDark(palette) ? dark : light).at(static_cast<std::size_t>(status));
}

QColor statusFill(Status status, const QPalette &palette)
{
    const double strength = status == Status::Origin ? 0.13 : 0.09;
    const QColor tint = status == Status::Inherited ? QColor(0xf0b400) : statusColor(status, palette);
    return blend(palette.color(QPalette::Base), tint, isDark(palette) ? strength * 1.25 : strength);
}

QIcon statusIcon(Status status, const QPalette &palette)
{
    static std::array<std::array<QIcon, statusCount>, 2> drawn;
    QIcon &icon = drawn.at(isDark(palette) ? 1 : 0).at(static_cast<std::size_t>(status));
    if (icon.isNull())
        icon = drawStatusIcon(status, palette);
    return icon;
}

QColor targetColor(const QPalette &palette)
{
    return isDark(palette) ? 0xf59a52 : 0xcf6110;
}

QColor benchColor(const QPalette &palette)
{
    return isDark(palette) ? 0x6aa9ff : 0x1f66d0;
}

} // namespace driftscope
