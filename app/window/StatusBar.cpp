// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/StatusBar.h"

#include "app/window/Exports.h"
#include "app/window/Session.h"
#include "exporters/SummaryMessages.h"
#include "views/PlainText.h"

#include <QEvent>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace driftscope {

StatusBar::StatusBar(Session &session, Exports &exports, QWidget *parent)
    : QStatusBar(parent)
    , m_session(session)
    , m_exports(exports)
    , m_comparability(plainLabel({}))
    , m_stage(plainLabel({}))
    , m_progress(new QProgressBar)
    , m_cancel(new QToolButton)
{
    setSizeGripEnabled(false);
    m_comparability->setObjectName(QStringLiteral("comparability"));
    m_comparability->setForegroundRole(QPalette::PlaceholderText);
    m_comparability->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_comparability->setContentsMargins(8, 0, 0, 0);
    m_progress->setAccessibleName(tr("Progress"));
    m_progress->setRange(0, 1000);
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 8);
    m_cancel->setObjectName(QStringLiteral("cancel"));
    m_cancel->setText(tr("Cancel"));
    m_cancel->setAutoRaise(true);
    m_cancel->setFixedHeight(fontMetrics().height() + 6);
    m_comparability->setMinimumHeight(m_cancel->height());
    m_comparability->installEventFilter(this);
    addWidget(m_comparability, 1);
    for (QWidget *widget : std::initializer_list<QWidget *>{m_stage, m_progress, m_cancel})
        addPermanentWidget(widget);

    connect(m_cancel, &QToolButton::clicked, this,
            [this] { m_exports.job().isRunning() ? m_exports.job().cancel() : m_session.cancel(); });
    connect(&session, &Session::busyChanged, this, &StatusBar::showActivity);
    connect(&session, &Session::progressed, this, &StatusBar::showProgress);
    connect(&exports.job(), &JobTracker::runningChanged, this, &StatusBar::showActivity);
    connect(&exports.job(), &JobTracker::progressed, this, &StatusBar::showProgress);
    connect(&session.workspace(), &Workspace::comparisonChanged, this, &StatusBar::showComparability);
    connect(&session.workspace(), &Workspace::runResultChanged, this, &StatusBar::showComparability);
    showActivity();
}

void StatusBar::showComparability()
{
    const Workspace &workspace = m_session.workspace();
    QStringList sentences;
    if (workspace.comparison()) {
        const Evaluation &evaluation = *workspace.comparison()->evaluation;
        for (const TranslatableMessage &sentence : workspace.runResult()
                 ? describeComparability(*workspace.runResult())
                 : describeComparability(evaluation.coverage, evaluation.inputs, evaluation.weights))
            sentences += sentence.toQString();
    }
    m_comparabilityText = sentences.join(QStringLiteral("   "));
    m_comparability->setToolTip(plainTooltip(sentences.join(u'\n')));
    elideComparability();
}

void StatusBar::elideComparability()
{
    const int width = m_comparability->contentsRect().width();
    m_comparability->setText(m_comparability->fontMetrics().elidedText(m_comparabilityText, Qt::ElideRight, width));
}

bool StatusBar::eventFilter(QObject *watched, QEvent *event)
{
    if (watched == m_comparability && event->type() == QEvent::Resize)
        elideComparability();
    return QStatusBar::eventFilter(watched, event);
}

void StatusBar::showActivity()
{
    const bool isExporting = m_exports.job().isRunning();
    const bool isBusy = isExporting || m_session.isBusy();
    if (isBusy && m_stage->isHidden()) {
        m_stage->setText(isExporting ? tr("Writing") : tr("Working"));
        m_progress->setValue(0);
    }
    for (QWidget *widget : std::initializer_list<QWidget *>{m_stage, m_progress, m_cancel})
        widget->setVisible(isBusy);
}

void StatusBar::showProgress(const Progress &progress)
{
    const auto describeStage = [](Stage stage) {
        switch (stage) {
        case Stage::Discover:
            return tr("Finding dumps");
        case Stage::Import:
            return tr("Reading");
        case Stage::Align:
            return tr("Pairing");
        case Stage::Measure:
            return tr("Measuring");
        case Stage::Recompute:
            return tr("Recomputing");
        case Stage::Evaluate:
            return tr("Diagnosing");
        case Stage::Export:
            return tr("Writing");
        }
        return QString();
    };
    m_stage->setText(describeStage(progress.stage));
    m_progress->setValue(progress.total == 0 ? 0 : int(1000.0 * double(progress.done) / double(progress.total)));
}

} // namespace driftscope
