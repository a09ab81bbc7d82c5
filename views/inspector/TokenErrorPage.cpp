// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TokenErrorPage.h"

#include "views/JobTracker.h"
#include "views/PlainText.h"
#include "views/Workspace.h"
#include "views/inspector/TokenHeatMap.h"
#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHideEvent>
#include <QLabel>

#include <utility>

namespace driftscope {

TokenErrorPage::TokenErrorPage(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_caption(plainLabel({}))
    , m_detail(new QComboBox)
    , m_heatMap(new TokenHeatMap(workspace))
    , m_job(new JobTracker(this))
{
    m_caption->setAccessibleName(tr("Caption of the token map"));
    m_caption->setFont(captionFont(font()));
    m_caption->setWordWrap(true);
    m_detail->setAccessibleName(tr("Layers in the token map"));
    m_detail->setFont(captionFont(font()));
    m_detail->addItems({tr("Blocks"), tr("All modules")});
    auto *heading = new QHBoxLayout;
    heading->addWidget(m_caption, 1);
    heading->addWidget(m_detail);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(heading);
    layout->addWidget(m_heatMap, 1);

    connect(m_detail, &QComboBox::currentIndexChanged, this, &TokenErrorPage::invalidateMap);
    connect(&workspace, &Workspace::comparisonChanged, this, [this](bool isSameAlignment) {
        if (!isSameAlignment)
            invalidateMap();
    });
    connect(m_job, &JobTracker::failed, this, [this](const Diagnostic &diagnostic) {
        m_caption->setText(tr("Cannot compute the error by token. %1")
                               .arg((toQString(diagnostic.file) + u' ' + diagnostic.message.toQString()).trimmed()));
    });
}

bool TokenErrorPage::isBusy() const
{
    return m_job->isRunning();
}

void TokenErrorPage::invalidateMap()
{
    m_job->cancel();
    m_heatMap->showGrid({});
    m_isCurrent = false;
    if (isVisible())
        startMap();
}

void TokenErrorPage::startMap()
{
    if (!m_workspace.comparison() || !m_workspace.tensors() || std::exchange(m_isCurrent, true))
        return;
    m_caption->setText(tr("Reading…"));
    const auto computeGrid = [alignment = m_workspace.comparison()->alignment, tensors = m_workspace.tensors(),
                              detail = static_cast<LayerDetail>(m_detail->currentIndex())](const TaskContext &task) {
        return makeTokenErrorGrid(computeTokenErrors(*alignment, *tensors, detail, task), *alignment);
    };
    m_job->start(computeGrid, [this](TokenErrorGrid grid) {
        m_caption->setText(grid.map.layers.empty()
                               ? tr("The error by token needs the token ids and tensors of both runs, and tokens that "
                                    "the runs have in common.")
                               : tr("Relative error of each token at each layer's output, without padding"));
        m_heatMap->showGrid(std::move(grid));
    });
}

void TokenErrorPage::showEvent(QShowEvent *event)
{
    QWidget::showEvent(event);
    startMap();
}

void TokenErrorPage::hideEvent(QHideEvent *event)
{
    QWidget::hideEvent(event);
    if (isBusy() && !event->spontaneous()) {
        m_job->cancel();
        m_isCurrent = false;
    }
}

} // namespace driftscope
