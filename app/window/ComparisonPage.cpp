// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ComparisonPage.h"

#include "app/window/ProblemsPane.h"
#include "app/window/Session.h"
#include "model/InputKind.h"
#include "views/details/DetailPane.h"
#include "views/filter/ActiveFilter.h"
#include "views/filter/FilterBar.h"
#include "views/findings/Banner.h"
#include "views/findings/FindingsPane.h"
#include "views/graph/GraphPane.h"
#include "views/inspector/TensorInspector.h"
#include "views/overview/OverviewPane.h"
#include "views/plots/ErrorPlot.h"
#include "views/ranks/RanksPane.h"
#include "views/source/SourcePane.h"
#include "views/table/TablePane.h"
#include "views/tree/Breadcrumb.h"
#include "views/tree/TreePane.h"
#include "views/trends/TrendsPane.h"

#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace driftscope {

namespace {

QSplitter *createSplitter(const char *name, Qt::Orientation orientation, std::initializer_list<QWidget *> panes,
                          int stretched)
{
    auto *splitter = new QSplitter(orientation);
    splitter->setObjectName(QLatin1String(name));
    splitter->setChildrenCollapsible(false);
    for (QWidget *pane : panes)
        splitter->addWidget(pane);
    splitter->setStretchFactor(stretched, 1);
    return splitter;
}

QString getLayoutKey(const QObject &part)
{
    return QStringLiteral("layout/") + part.objectName();
}

} // namespace

ComparisonPage::ComparisonPage(Session &session, ActiveFilter &filter, QWidget *parent)
    : QWidget(parent)
    , m_session(session)
    , m_verdict(new Banner)
    , m_findings(new FindingsPane(session.workspace()))
    , m_tree(new TreePane(session.workspace(), filter))
    , m_table(new TablePane(session.workspace(), filter))
    , m_tabs(new QTabBar)
    , m_filterBar(new FilterBar(filter))
    , m_pages(new QStackedWidget)
    , m_stack(new QStackedWidget)
{
    Workspace &workspace = session.workspace();
    m_verdict->setObjectName(QStringLiteral("verdict"));
    m_pages->addWidget(createOverview());
    QWidget *plot = optional(new ErrorPlot(workspace), "errorPlot", tr("Error Plot"));
    QWidget *findings = optional(m_findings, "findingsPane", tr("Findings"));
    auto *details = new DetailPane(workspace);
    optional(details, "detailPane", tr("Details"));
    connect(details, &DetailPane::inspectRequested, this, [this] { showView(QStringLiteral("tensor")); });
    m_source = optional(new SourcePane(workspace), "sourcePane", tr("Source"));
    QSplitter *besideViews = createSplitter("besideViews", Qt::Horizontal, {createViews(), details}, 0);
    QSplitter *aboveSource = createSplitter("aboveSource", Qt::Vertical, {besideViews, m_source}, 0);
    QSplitter *besideFindings = createSplitter("besideFindings", Qt::Horizontal, {findings, aboveSource}, 1);
    QSplitter *belowPlot = createSplitter("belowPlot", Qt::Vertical, {plot, besideFindings}, 1);
    m_splitters = {belowPlot, besideFindings, aboveSource, besideViews};
    m_pages->addWidget(belowPlot);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_verdict);
    layout->addWidget(m_tabs);
    layout->addWidget(m_pages, 1);

    connect(m_findings, &FindingsPane::findingActivated, &session, qOverload<const ReportFinding &>(&Session::goTo));
    connect(m_findings, &FindingsPane::findingActivated, this, &ComparisonPage::leaveOverview);
    connect(&filter, &ActiveFilter::filterChanged, this, [this, &filter] {
        if (filter.filter().isActive())
            leaveOverview();
    });
    connect(&workspace, &Workspace::runResultChanged, this,
            [this] { m_findings->setResolved(m_session.resolvedFindings()); });
    connect(&workspace, &Workspace::runResultChanged, this, &ComparisonPage::showVerdict);
    connect(&workspace, &Workspace::comparisonChanged, this, &ComparisonPage::showVerdict);
    connect(&workspace, &Workspace::comparisonChanged, this, &ComparisonPage::suitInput);
    connect(&session, &Session::busyChanged, this, &ComparisonPage::showVerdict);
}

QWidget *ComparisonPage::optional(QWidget *pane, const char *name, const QString &title)
{
    pane->setObjectName(QLatin1String(name));
    pane->setAccessibleName(title);
    if (QSettings().value(getLayoutKey(*pane) + QStringLiteral("Hidden")).toBool())
        pane->hide();
    m_optionalPanes += pane;
    return pane;
}

QWidget *ComparisonPage::createOverview()
{
    auto *overview = new OverviewPane(m_session.workspace());
    m_views.push_back({QStringLiteral("overview"), tr("Overview")});
    m_tabs->addTab(m_views.back().title);
    connect(overview, &OverviewPane::linkActivated, this, [this](const TreeLink &link) {
        leaveOverview();
        m_session.goTo(NodeLocation{
            .dumpPairIndex = link.dumpPairIndex, .pair = link.pair, .row = link.row, .isFromResult = true});
    });
    connect(overview, &OverviewPane::findingActivated, this, [this](const ReportFinding &finding) {
        leaveOverview();
        m_session.goTo(finding);
    });
    connect(overview, &OverviewPane::problemsRequested, this, [this] { showView(QStringLiteral("problems")); });
    return overview;
}

QWidget *ComparisonPage::createViews()
{
    Workspace &workspace = m_session.workspace();
    m_tabs->setAccessibleName(tr("Views"));
    m_tabs->setExpanding(false);
    m_tabs->setDocumentMode(true);
    addView(QStringLiteral("tree"), tr("Tree"), m_tree);
    addView(QStringLiteral("graph"), tr("Graph"), new GraphPane(workspace));
    addView(QStringLiteral("table"), tr("Table"), m_table);
    addView(QStringLiteral("tensor"), tr("Tensor"), new TensorInspector(workspace));
    auto *ranks = new RanksPane(workspace);
    addView(QStringLiteral("ranks"), tr("Ranks"), ranks);
    const auto lendRun = [this, ranks] {
        const auto load = [pipeline = m_session.pipeline()](std::size_t dumpPairIndex, const TaskContext &task) {
            return pipeline->compare(dumpPairIndex, task);
        };
        ranks->setLoader(m_session.pipeline() ? load : DumpPairLoader());
    };
    connect(&m_session, &Session::runChanged, this, lendRun);
    lendRun();
    m_trendsTab = addView(QStringLiteral("trends"), tr("Trends"), new TrendsPane(workspace));
    m_tabs->setTabVisible(m_trendsTab, false);
    auto *problems = new ProblemsPane(m_session);
    const int problemsTab = addView(QStringLiteral("problems"), tr("Problems"), problems);
    connect(problems, &ProblemsPane::listed, this, [this, problemsTab](std::size_t seriousCount, std::size_t count) {
        if (seriousCount > 0)
            m_tabs->setTabText(problemsTab, tr("Problems (%L1)").arg(seriousCount));
        else
            m_tabs->setTabText(problemsTab, count > 0 ? tr("Notes (%L1)").arg(count) : tr("Problems"));
    });
    connect(m_tabs, &QTabBar::currentChanged, this, &ComparisonPage::showTab);

    auto *views = new QWidget;
    auto *layout = new QVBoxLayout(views);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_filterBar);
    auto *breadcrumb = new Breadcrumb(workspace);
    connect(m_stack, &QStackedWidget::currentChanged, breadcrumb,
            [this, breadcrumb] { breadcrumb->setVisible(currentLines() != nullptr); });
    layout->addWidget(breadcrumb);
    layout->addWidget(m_stack, 1);
    return views;
}

void ComparisonPage::showTab(int tab)
{
    const bool wasOverview = m_pages->currentIndex() == 0;
    if (tab > 0)
        m_stack->setCurrentIndex(tab - 1);
    m_pages->setCurrentIndex(tab > 0 ? 1 : 0);
    m_filterBar->setVisible(currentLines() != nullptr);
    if (!wasOverview || !isVisible())
        return;
    // While they were hidden, the panes had no size to scroll the selection into.
    layout()->activate();
    Q_EMIT m_session.workspace().selectionChanged();
}

void ComparisonPage::leaveOverview()
{
    if (m_tabs->currentIndex() == 0)
        showView(QStringLiteral("tree"));
}

int ComparisonPage::addView(const QString &name, const QString &title, QWidget *view)
{
    m_views.push_back({name, title});
    m_stack->addWidget(view);
    return m_tabs->addTab(title);
}

RowTableView *ComparisonPage::currentLines() const
{
    return m_tabs->currentIndex() == 0 ? nullptr : qobject_cast<RowTableView *>(m_stack->currentWidget());
}

QString ComparisonPage::currentView() const
{
    return m_views[m_tabs->currentIndex()].name;
}

bool ComparisonPage::showView(const QString &name)
{
    const auto found = std::ranges::find(m_views, name, &View::name);
    if (found == m_views.end())
        return false;
    m_hasChosenView = true;
    m_tabs->setTabVisible(int(found - m_views.begin()), true);
    m_tabs->setCurrentIndex(int(found - m_views.begin()));
    return true;
}

void ComparisonPage::suitInput()
{
    const ComparisonPtr &comparison = m_session.workspace().comparison();
    if (!comparison)
        return;
    const Input input = comparison->timeSeries                                 ? Input::Monitor
        : comparison->reportedResults || holdsTextValues(comparison->target()) ? Input::Results
                                                                               : Input::Calls;
    const bool keepsView = m_hasChosenView && !m_input;
    if (std::exchange(m_input, input).value_or(Input::Calls) == input)
        return;
    if (!keepsView)
        showView(QLatin1String(input == Input::Monitor ? "trends" : input == Input::Results ? "table" : "overview"));
    m_tabs->setTabVisible(m_trendsTab, input == Input::Monitor);
    if (input == Input::Calls && std::exchange(m_isSourceSetAside, false)) {
        m_source->show();
    } else if (input != Input::Calls && !m_source->isHidden()) {
        m_source->hide();
        m_isSourceSetAside = true;
    }
}

void ComparisonPage::showVerdict()
{
    const Workspace &workspace = m_session.workspace();
    if (const ComparisonReportPtr &result = workspace.runResult()) {
        m_verdict->setMessage(getVerdictStatus(result->verdict), describeVerdict(*result).toQString(),
                              result->headline.toQString());
    } else if (!m_session.isBusy()) {
        m_verdict->setMessage(Status::NotCompared, tr("Stopped"),
                              tr("The comparison is incomplete, so there is no verdict. Reload to finish."));
    } else if (workspace.comparison() && workspace.comparison()->isPreview) {
        m_verdict->setMessage(Status::NotCompared, tr("Measuring"),
                              tr("Until the tensors have been read, statuses come from their statistics."));
    } else {
        m_verdict->setMessage(Status::NotCompared, tr("Comparing"),
                              tr("The verdict follows when every step and rank has been compared."));
    }
}

void ComparisonPage::showEvent(QShowEvent *)
{
    if (std::exchange(m_hasLayout, true))
        return;
    arrangeByDefault();
    for (QSplitter *splitter : std::as_const(m_splitters))
        splitter->restoreState(QSettings().value(getLayoutKey(*splitter)).toByteArray());
}

void ComparisonPage::resetLayout()
{
    for (QWidget *pane : std::as_const(m_optionalPanes))
        pane->show();
    arrangeByDefault();
}

void ComparisonPage::arrangeByDefault()
{
    const int width = window()->width();
    const int height = window()->height() - 130;
    const int plot = std::clamp(height * 17 / 100, 100, 150);
    const int findings = std::clamp(width * 20 / 100, 240, 360);
    const int source = std::clamp(height * 18 / 100, 110, 170);
    const int details = std::clamp(width * 29 / 100, 300, 520);
    m_splitters[0]->setSizes({plot, height - plot});
    m_splitters[1]->setSizes({findings, width - findings});
    m_splitters[2]->setSizes({height - plot - source, source});
    m_splitters[3]->setSizes({width - findings - details, details});
}

void ComparisonPage::saveLayout() const
{
    if (!m_hasLayout)
        return;
    QSettings settings;
    for (const QSplitter *splitter : m_splitters)
        settings.setValue(getLayoutKey(*splitter), splitter->saveState());
    for (const QWidget *pane : m_optionalPanes)
        settings.setValue(getLayoutKey(*pane) + QStringLiteral("Hidden"),
                          pane->isHidden() && (pane != m_source || !m_isSourceSetAside));
}

} // namespace driftscope
