// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/WelcomePage.h"

#include "app/window/Session.h"
#include "views/Icons.h"
#include "views/PlainText.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace driftscope {

namespace {

constexpr int welcomeWidth = 560;

QLabel *centredCaption(const QString &text)
{
    QLabel *label = plainLabel(text);
    label->setAlignment(Qt::AlignCenter);
    label->setWordWrap(true);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

} // namespace

WelcomePage::WelcomePage(Session &session, QWidget *parent)
    : QWidget(parent)
    , m_session(session)
    , m_subtitle(centredCaption({}))
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto *logo = new QLabel;
    logo->setPixmap(QIcon(QStringLiteral(":/icons/driftscope.svg")).pixmap({88, 88}, devicePixelRatioF()));
    QLabel *title = plainLabel(QStringLiteral("Driftscope"));
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 2.2);
    large.setBold(true);
    title->setFont(large);
    m_subtitle->setFixedWidth(welcomeWidth);
    m_choices = createChoices();

    auto *layout = new QVBoxLayout(this);
    layout->setSpacing(10);
    layout->addStretch(2);
    for (QWidget *widget : std::initializer_list<QWidget *>{logo, title, m_subtitle, m_choices})
        layout->addWidget(widget, 0, Qt::AlignHCenter);
    layout->addStretch(3);

    connect(&session, &Session::busyChanged, this, &WelcomePage::showState);
    showState();
}

QWidget *WelcomePage::createChoices()
{
    auto *open = new QPushButton(lineIcon("open"), tr("Compare dumps…"));
    auto *demo = new QPushButton(lineIcon("play"), tr("Open the demo"));
    demo->setObjectName(QStringLiteral("openDemo"));
    connect(open, &QPushButton::clicked, this, &WelcomePage::dialogRequested);
    connect(demo, &QPushButton::clicked, this, [this] { Q_EMIT openRequested({.isDemo = true}); });
    auto *buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QPushButton *button : {open, demo}) {
        button->setMinimumSize(180, 38);
        buttons->addWidget(button);
    }
    buttons->addStretch();

    auto *choices = new QWidget;
    choices->setFixedWidth(welcomeWidth);
    auto *layout = new QVBoxLayout(choices);
    layout->setSpacing(12);
    layout->addLayout(buttons);
    layout->addWidget(centredCaption(tr("Or drop two dump directories, or a .drift file, on this window.")));
    m_recent = new QVBoxLayout;
    m_recent->setSpacing(0);
    layout->addLayout(m_recent);
    return choices;
}

void WelcomePage::showState()
{
    const bool isBusy = m_session.isBusy();
    m_subtitle->setText(isBusy ? tr("Opening %1…").arg(m_session.setup().title())
                               : tr("Finds the operator that made two msprobe dumps diverge."));
    m_choices->setVisible(!isBusy);
    if (!isBusy && !m_session.workspace().comparison())
        listRecent();
}

void WelcomePage::listRecent()
{
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)})
        item->widget()->deleteLater();
    const QList<SessionOptions> recent = loadRecentSessions().mid(0, 5);
    if (recent.empty())
        return;
    QLabel *heading = centredCaption(tr("Recent"));
    heading->setContentsMargins(0, 16, 0, 4);
    m_recent->addWidget(heading);
    for (const SessionOptions &setup : recent) {
        auto *button = new QToolButton;
        button->setAutoRaise(true);
        const QString text = QStringLiteral("%1   ·   %2").arg(setup.title(), setup.target.section(u'/', 0, -2));
        button->setText(withoutMnemonic(fontMetrics().elidedText(text, Qt::ElideMiddle, welcomeWidth - 60)));
        button->setToolTip(plainTooltip((setup.target + u'\n' + setup.bench).trimmed()));
        connect(button, &QToolButton::clicked, this, [this, setup] { Q_EMIT openRequested(setup); });
        m_recent->addWidget(button, 0, Qt::AlignHCenter);
    }
}

} // namespace driftscope
