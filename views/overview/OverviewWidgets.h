// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <QAbstractButton>

#include <cstdint>

class QBoxLayout;
class QLabel;

namespace driftscope {

// The building blocks of the Overview tab.

enum class TextStyle : std::uint8_t { Body, Muted, Caption, Heading, Figure, Code };

/// On one line, which is clipped if there is no room.
QLabel *createLabel(const TranslatableMessage &text, TextStyle style = TextStyle::Body);
QLabel *createWrappedLabel(const TranslatableMessage &text, TextStyle style = TextStyle::Body);
/// With @p color, the text has that colour.
QWidget *createIconLabel(const QIcon &icon, const TranslatableMessage &text, TextStyle style, const QColor &color = {});
/// An empty row, to whose layout the keys are added.
QWidget *createLegend();
/// A thin bar that is filled to @p fraction.
QWidget *createProportionBar(double fraction);

/// A titled panel.
class OverviewCard : public QWidget
{
public:
    /// Without a title it has no header. @p trailing is placed at the header's right end.
    explicit OverviewCard(const TranslatableMessage &title, const TranslatableMessage &subtitle = {},
                          QWidget *trailing = nullptr);

    QBoxLayout &body() const { return *m_body; }

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    QBoxLayout *m_body;
};

/// A button made of other widgets.
class OverviewLink : public QAbstractButton
{
public:
    enum class Appearance : std::uint8_t { Row, Card };

    OverviewLink(const TranslatableMessage &accessibleName, Appearance appearance);

    QBoxLayout &body() const { return *m_body; }

protected:
    void paintEvent(QPaintEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    Appearance m_appearance;
    QBoxLayout *m_body;
};

} // namespace driftscope
