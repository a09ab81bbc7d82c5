// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TensorInspector.h"

#include "compare/inspect/ErrorPattern.h"
#include "compare/metrics/ValueReader.h"
#include "compare/reference/driver/ReferenceRow.h"
#include "model/Names.h"
#include "model/Recomputation.h"
#include "views/JobTracker.h"
#include "views/Workspace.h"
#include "views/inspector/DistributionPlots.h"
#include "views/inspector/ElementsPage.h"
#include "views/inspector/MapPlots.h"
#include "views/inspector/PlaneBar.h"
#include "views/inspector/TokenErrorPage.h"
#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHideEvent>
#include <QLabel>
#include <QLocale>
#include <QProgressBar>
#include <QStackedLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace driftscope {
namespace {

const RecomputedValue *findRecomputedTarget(const Comparison &comparison, AlignedValueId row)
{
    return comparison.recomputation ? comparison.recomputation->findValue(*comparison.alignment, row, RunSide::Target)
                                    : nullptr;
}

/// Empty unless the row diverges in a way that has a name.
TranslatableMessage formatPatternClause(const TensorReference &subject, const InspectedTensors &tensors,
                                        const TaskContext &task)
{
    if (subject.reference)
        return findRecomputedTarget(*subject.comparison, subject.row)->patternClause;
    const Evaluation &evaluation = *subject.comparison->evaluation;
    if (tensors.isAlone() || evaluation.rows[subject.row].status < Status::Inherited)
        return {};
    const float tolerance = evaluation.pairs[subject.comparison->alignment->rows[subject.row].pair].tolerance;
    const double noise = std::isfinite(tolerance) ? tolerance : getTraits(tensors.target().dtype()).unitRoundoff;
    return recognizePattern(tensors.target(), tensors.bench(), noise, task).clause;
}

/// With the locale's digit grouping.
std::string formatCount(qint64 count)
{
    return QLocale().toString(count).toStdString();
}

} // namespace

TensorInspector::TensorInspector(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_states(new QStackedLayout(this))
    , m_message(new QLabel)
    , m_title(new QLabel)
    , m_summary(new QLabel)
    , m_activity(new QProgressBar)
    , m_referenceToggle(new QCheckBox(tr("Against reference")))
    , m_tabs(new QTabBar)
    , m_planeBar(new PlaneBar)
    , m_heatMap(new TensorHeatMap)
    , m_rowErrors(new RowErrorPlot)
    , m_histogram(new HistogramPlot)
    , m_scatter(new ScatterPlot)
    , m_elements(new ElementsPage)
    , m_tokens(new TokenErrorPage(workspace))
    , m_surveyJob(new JobTracker(this))
    , m_mapJob(new JobTracker(this))
{
    setAccessibleName(tr("Tensor inspector"));
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_message->setAccessibleName(tr("Why no tensor is shown"));
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setMargin(32);
    m_message->setForegroundRole(QPalette::PlaceholderText);
    m_message->setTextFormat(Qt::PlainText);
    m_summary->setAccessibleName(tr("Summary of the tensor"));
    m_summary->setTextFormat(Qt::RichText);
    for (QLabel *label : {m_message, m_title, m_summary}) {
        label->setWordWrap(label != m_title);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(1); // A long name must not widen the window.
    }
    m_states->addWidget(m_message);
    m_states->addWidget(createContent());

    const auto fail = [this](const Diagnostic &diagnostic) {
        showMessage(
            tr("Cannot read the tensor.\n%1\n%2").arg(toQString(diagnostic.file), diagnostic.message.toQString()));
    };
    for (JobTracker *job : {m_surveyJob, m_mapJob}) {
        connect(job, &JobTracker::failed, this, fail);
        connect(job, &JobTracker::runningChanged, this,
                [this] { m_activity->setVisible(m_surveyJob->isRunning() || m_mapJob->isRunning()); });
    }
    connect(m_elements, &ElementsPage::failed, this, fail);
    connect(m_planeBar, &PlaneBar::planeChanged, this, [this] {
        startMap();
        m_elements->setPlane(m_planeBar->plane());
    });
    connect(m_heatMap, &TensorHeatMap::regionChanged, this, [this] { startZoomedMap(m_heatMap->region()); });
    connect(m_referenceToggle, &QCheckBox::clicked, this, [this](bool isChecked) {
        m_prefersReference = isChecked;
        stop();
        followSelection();
    });
    connect(&workspace, &Workspace::selectionChanged, this, &TensorInspector::followSelection);
}

QWidget *TensorInspector::createContent()
{
    auto *pages = new QStackedWidget;
    pages->addWidget(createPlots());
    pages->addWidget(m_elements);
    pages->addWidget(m_tokens);
    m_tabs->setAccessibleName(tr("Pages of the inspector"));
    m_tabs->addTab(tr("Plots"));
    m_tabs->addTab(tr("Elements"));
    m_tabs->addTab(tr("Tokens"));
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    connect(m_tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(m_tabs, &QTabBar::currentChanged, this,
            [this, pages] { m_planeBar->setVisible(pages->currentWidget() != m_tokens); });
    m_activity->setAccessibleName(tr("Reading the tensor"));
    m_activity->setRange(0, 0);
    m_activity->setFixedSize(60, 6);
    m_activity->hide();
    m_referenceToggle->setAccessibleName(tr("Against reference"));
    m_referenceToggle->setToolTip(
        tr("Compare the target with this call recomputed in float64 from the target's own inputs"));

    auto *heading = new QHBoxLayout;
    heading->addWidget(m_title, 1);
    heading->addWidget(m_activity);
    heading->addWidget(m_referenceToggle);
    auto *controls = new QHBoxLayout;
    controls->addWidget(m_tabs, 0, Qt::AlignLeft);
    controls->addWidget(m_planeBar, 1);
    auto *content = new QWidget;
    auto *layout = new QVBoxLayout(content);
    layout->setContentsMargins(10, 8, 10, 4);
    layout->setSpacing(4);
    layout->addLayout(heading);
    layout->addWidget(m_summary);
    layout->addLayout(controls);
    layout->addWidget(pages, 1);
    return content;
}

QWidget *TensorInspector::createPlots()
{
    auto *page = new QWidget;
    auto *layout = new QHBoxLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(12);
    using Column = std::tuple<ElementPlot *, ElementPlot *, int>;
    for (const auto &[upper, lower, stretch] : {Column(m_heatMap, m_rowErrors, 3), Column(m_scatter, m_histogram, 2)}) {
        auto *column = new QVBoxLayout;
        column->setSpacing(2);
        column->addWidget(upper, 3);
        column->addWidget(lower, 2);
        layout->addLayout(column, stretch);
        for (const ElementPlot *plot : {upper, lower}) {
            connect(plot, &ElementPlot::elementChosen, this, [this](std::int64_t position) {
                m_elements->goTo(position);
                m_tabs->setCurrentIndex(1);
            });
        }
    }
    return page;
}

bool TensorInspector::isBusy() const
{
    return m_surveyJob->isRunning() || m_mapJob->isRunning() || m_elements->isBusy() || m_tokens->isBusy();
}

void TensorInspector::followSelection()
{
    const ComparisonPtr &comparison = m_workspace.comparison();
    AlignedValueId row = m_workspace.selectedRow();
    // A finding about an argument selects that argument, and its effect shows in the node's output.
    if (m_workspace.selectedPair() && (!row || !comparison->alignment->getPrimaryValue(row).isTensor()))
        row = findWorstRow(*comparison, m_workspace.selectedPair());
    if (row && row == m_subject.row && comparison == m_subject.comparison)
        return;
    stop();
    if (!isVisible())
        return;
    if (const QString obstacle = obstacleTo(row); !obstacle.isEmpty()) {
        showMessage(obstacle);
        return;
    }
    const bool hasReference = findRecomputedTarget(*comparison, row) != nullptr;
    const bool showsReference = hasReference && m_prefersReference.value_or(comparison->alignment->isSingleRun());
    m_referenceToggle->setVisible(hasReference);
    m_referenceToggle->setChecked(showsReference);
    m_subject = {comparison, m_workspace.tensors(), row, showsReference ? std::make_shared<ReferenceRow>() : nullptr};
    startSurvey();
}

QString TensorInspector::obstacleTo(AlignedValueId row) const
{
    if (!m_workspace.selectedPair())
        return tr("Select a node to inspect its tensors element by element.");
    if (!row)
        return tr("The dump has no values for this node.");
    const Alignment &alignment = *m_workspace.comparison()->alignment;
    if (!alignment.getPrimaryValue(row).isTensor())
        return tr("None of this node's values is a tensor.");
    if (!hasElements(*alignment.target, alignment.rows[row].target)
        && !hasElements(*alignment.bench, alignment.rows[row].bench)) {
        return alignment.getPrimaryDump(row).mode == DumpMode::Tensor
            ? tr("No file was saved for this tensor.")
            : tr("This dump holds no elements, only summaries of them.\nDump again with msprobe's task set to "
                 "\"tensor\" to see them here.");
    }
    if (!m_workspace.tensors())
        return tr("A saved comparison holds no elements, and its dump directories are not on this machine.");
    return {};
}

// Until the next tensor is open, nothing on show can be used.
void TensorInspector::stop()
{
    m_surveyJob->cancel();
    m_mapJob->cancel();
    m_subject = {};
    m_heatMap->disableZoom();
    m_planeBar->setEnabled(false);
    m_elements->setEnabled(false);
    m_elements->reset({}, m_facts, {});
    for (ElementPlot *plot : findChildren<ElementPlot *>())
        plot->reset(m_facts);
}

void TensorInspector::showMessage(const QString &message)
{
    stop();
    m_message->setText(message);
    m_states->setCurrentWidget(m_message);
}

void TensorInspector::startSurvey()
{
    const Alignment &alignment = *m_subject.comparison->alignment;
    const QString name
        = toQString(formatRowName(alignment.getPrimaryDump(m_subject.row), alignment.getPrimaryValueId(m_subject.row)));
    m_title->setText(QStringLiteral("<b>%1</b>").arg(name.toHtmlEscaped()));
    m_sentences.clear();
    m_warnings.clear();
    showSummary();
    m_states->setCurrentIndex(1);

    // Each result is shown as soon as it is known. Only the posted functions touch this object.
    const auto work = [this, job = m_surveyJob, subject = m_subject](const TaskContext &task) {
        const InspectedTensors tensors = subject.open(task);
        const TensorMetadata facts{tensors.shape(), tensors.hasTarget(), tensors.hasBench(),
                                   subject.reference != nullptr};
        job->post(task, [this, facts, notes = tensors.notes()] { showFacts(facts, notes); });
        const TensorSummaryPass survey = summarizeTensors(tensors, task);
        job->post(task, [this, survey] { showSurvey(survey); });
        job->post(task, [this, worst = survey.worst, distribution = computeDistribution(tensors, survey, task)] {
            m_histogram->showDistribution(distribution);
            m_scatter->showDistribution(distribution, worst);
        });
        return formatPatternClause(subject, tensors, task);
    };
    m_surveyJob->start(work, [this](const TranslatableMessage &clause) {
        if (!clause.empty())
            m_sentences << tr("Pattern: %1.").arg(clause.toQString());
        showSummary();
    });
}

void TensorInspector::showFacts(const TensorMetadata &facts, const std::vector<TranslatableMessage> &notes)
{
    if (facts.shape.elementCount == 0) {
        showMessage(tr("This tensor has the shape %1, and so no elements.").arg(toQString(facts.shape.text)));
        return;
    }
    m_facts = facts;
    m_title->setText(m_title->text() + QStringLiteral(" &nbsp;") + toQString(facts.shape.text));
    for (const TranslatableMessage &note : notes)
        m_sentences << note.toQString();
    if (facts.isAlone() && !m_subject.comparison->alignment->isSingleRun())
        m_sentences << (facts.hasTarget ? tr("Only the target is shown.") : tr("Only the bench is shown."));
    showSummary();
    m_planeBar->setShape(facts.shape);
    m_planeBar->setEnabled(true);
    m_elements->setEnabled(true);
    m_elements->reset(m_subject, facts, m_planeBar->plane());
    m_scatter->setVisible(!facts.isAlone());
    for (ElementPlot *plot : findChildren<ElementPlot *>())
        plot->reset(facts);
    startMap();
}

void TensorInspector::showSurvey(const TensorSummaryPass &survey)
{
    const qint64 count = m_facts.shape.elementCount;
    const TensorMetrics *metrics = m_subject.comparison->measurements->measured(m_subject.row);
    if (m_facts.isReference) {
        const LocalError &error = findRecomputedTarget(*m_subject.comparison, m_subject.row)->localError;
        m_sentences
            << tr("The local error is %1; the bound is %2.").arg(plotNumber(error.error), plotNumber(error.bound));
    } else if (m_facts.isAlone() && survey.lowest <= survey.highest)
        m_sentences << tr("The finite elements range from %1 to %2.")
                           .arg(elementText(survey.lowest, 4), elementText(survey.highest, 4));
    else if (!m_facts.isAlone())
        m_sentences << TranslatableMessage::tr("%1 of %2 %{element|elements} %{1:differs|differ}.")
                           .arg(formatCount(survey.differingCount))
                           .arg(formatCount(count))
                           .toQString();
    if (metrics && !m_facts.isReference && metrics->differingCount > survey.differingCount + survey.maskedCount)
        m_sentences << TranslatableMessage::tr("%1 more %{differs|differ} only beyond the 16 digits that are drawn.")
                           .arg(formatCount(metrics->differingCount - survey.differingCount))
                           .toQString();
    if (survey.maskedCount > 0)
        m_sentences << TranslatableMessage::tr("%1 %{is|are} mask fill, which the plots omit.")
                           .arg(formatCount(survey.maskedCount))
                           .toQString();
    if (m_facts.hasTarget && survey.nanCounts[0] + survey.infiniteCounts[0] > 0)
        m_warnings << tr("The target has %L1 NaN and %L2 Inf.").arg(survey.nanCounts[0]).arg(survey.infiniteCounts[0]);
    if (m_facts.hasBench && survey.nanCounts[1] + survey.infiniteCounts[1] > 0)
        m_warnings << (m_facts.isReference ? tr("The reference has %L1 NaN and %L2 Inf.")
                                           : tr("The bench has %L1 NaN and %L2 Inf."))
                          .arg(survey.nanCounts[1])
                          .arg(survey.infiniteCounts[1]);
    showSummary();
    m_elements->showWorst(survey.worst);
}

void TensorInspector::startZoomedMap(const PlaneRegion &region)
{
    m_mapJob->start([subject = m_subject, plane = m_planeBar->plane(), region](
                        const TaskContext &task) { return downsampleRegion(subject.open(task), plane, region, task); },
                    [this](DownsampledGrid map) { m_heatMap->showZoomedMap(std::move(map)); });
}

void TensorInspector::startMap()
{
    m_heatMap->disableZoom();
    m_mapJob->start([subject = m_subject, plane = m_planeBar->plane()](
                        const TaskContext &task) { return downsampleTensors(subject.open(task), plane, task); },
                    [this](DownsampledGrid map) {
                        m_rowErrors->showMap(map);
                        m_heatMap->showMap(std::move(map));
                    });
}

void TensorInspector::showSummary()
{
    m_summary->setText(QStringLiteral("<b style='color:%1'>%2</b> %3&nbsp;")
                           .arg(nonFiniteColor(palette()).name(), m_warnings.join(u' ').toHtmlEscaped(),
                                m_sentences.join(u' ').toHtmlEscaped()));
}

void TensorInspector::showEvent(QShowEvent *event)
{
    QWidget::showEvent(event);
    followSelection();
}

void TensorInspector::hideEvent(QHideEvent *event)
{
    QWidget::hideEvent(event);
    if (isBusy() && !event->spontaneous())
        stop();
}

void TensorInspector::changeEvent(QEvent *event)
{
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        showSummary();
}

} // namespace driftscope
