// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/trends/TrendsPane.h"

#include "compare/timeseries/TimeSeriesReader.h"
#include "views/JobTracker.h"
#include "views/PlainText.h"
#include "views/Workspace.h"
#include "views/plots/PlotStyle.h"
#include "views/trends/TrendPlot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSplitter>

namespace driftscope {
namespace {

constexpr int gapChoice = -1;

/// Keeps the user's choice if it is still on offer.
void refill(QComboBox &box, const std::vector<std::pair<QString, QVariant>> &items)
{
    const QSignalBlocker blocker(box);
    const QVariant chosen = box.currentData();
    box.clear();
    for (const auto &[label, data] : items)
        box.addItem(label, data);
    box.setCurrentIndex(std::max(box.findData(chosen), 0));
}

} // namespace

TrendsPane::TrendsPane(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_placeholder(createPlaceholderLabel(
          tr("Open the output of msprobe's training monitor or gradient probe to see its tensors "
             "step by step."),
          this))
    , m_content(new QWidget(this))
    , m_metric(new QComboBox(this))
    , m_quantity(new QComboBox(this))
    , m_columns(new QComboBox(this))
    , m_filter(new QLineEdit(this))
    , m_map(new HeatMap(this))
    , m_caption(plainLabel({}, this))
    , m_plot(new TrendPlot(this))
    , m_job(new JobTracker(this))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setFocusProxy(m_map);
    m_map->setAccessibleName(tr("Monitored tensors"));
    m_caption->setFont(captionFont(font()));
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto *splitter = new QSplitter(Qt::Vertical, this);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_map);
    splitter->addWidget(m_plot);
    splitter->setSizes({2000, 1000});
    auto *content = new QVBoxLayout(m_content);
    content->setContentsMargins(6, 6, 6, 2);
    content->setSpacing(3);
    content->addLayout(makeControls());
    content->addWidget(m_caption);
    content->addWidget(splitter, 1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_placeholder);
    layout->addWidget(m_content);

    connect(m_map, &HeatMap::currentChanged, this, &TrendsPane::selectCurrentCell);
    connect(m_map, &HeatMap::activated, this, [this](QPoint cell) {
        if (!m_dumpPairs.empty() && m_dumpPairs[cell.x()] != m_workspace.dumpPairIndex())
            Q_EMIT m_workspace.dumpPairRequested(m_dumpPairs[cell.x()], m_nodes[cell.y()]);
    });
    connect(&workspace, &Workspace::comparisonChanged, this, &TrendsPane::listChoices);
    connect(&workspace, &Workspace::runResultChanged, this, &TrendsPane::listChoices);
    connect(&workspace, &Workspace::selectionChanged, this, &TrendsPane::showSelection);
    listChoices();
}

QLayout *TrendsPane::makeControls()
{
    auto *controls = new QHBoxLayout;
    const auto add = [&](QComboBox *box, const char *name, const QString &title) {
        box->setObjectName(QLatin1String(name));
        box->setAccessibleName(title);
        box->setToolTip(title);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(box, &QComboBox::currentIndexChanged, this, &TrendsPane::rebuild);
        controls->addWidget(box);
    };
    add(m_metric, "trendMetric", tr("Metric"));
    add(m_quantity, "trendQuantity", tr("Statistic"));
    add(m_columns, "trendColumns", tr("Columns"));
    m_filter->setObjectName(QStringLiteral("trendFilter"));
    m_filter->setAccessibleName(tr("Filter tensors"));
    m_filter->setPlaceholderText(m_filter->accessibleName());
    m_filter->setClearButtonEnabled(true);
    connect(m_filter, &QLineEdit::textChanged, this, &TrendsPane::rebuild);
    controls->addWidget(m_filter, 1);
    return controls;
}

bool TrendsPane::isBusy() const
{
    return m_job->isRunning();
}

bool TrendsPane::hasTimeSeries() const
{
    return m_workspace.comparison() && m_workspace.comparison()->timeSeries;
}

bool TrendsPane::isByRank() const
{
    return m_columns->currentData().toBool() && m_workspace.runResult();
}

std::optional<Quantity> TrendsPane::quantity() const
{
    const int choice = m_quantity->currentData().toInt();
    return choice == gapChoice ? std::nullopt : std::optional(static_cast<Quantity>(choice));
}

AlignedValueId TrendsPane::selectedRow() const
{
    if (!hasTimeSeries() || !m_workspace.selectedPair())
        return {};
    const IdRange<AlignedValueId> rows = m_workspace.comparison()->alignment->pairs[m_workspace.selectedPair()].rows;
    return rows.empty() ? AlignedValueId() : rows[0];
}

void TrendsPane::listChoices()
{
    m_placeholder->setVisible(!hasTimeSeries());
    m_content->setVisible(hasTimeSeries());
    if (!hasTimeSeries()) {
        m_job->cancel();
        showGrid({});
        return;
    }
    const Dump &dump = m_workspace.comparison()->target();
    std::vector<std::pair<QString, QVariant>> items = {{tr("All metrics"), QString()}};
    for (const IdRange<ValueId> metric : trends::computeMetrics(dump)) {
        const QString name = toQString(dump.strings[dump.nodes[dump.values[metric[0]].node].prefix]);
        items.emplace_back(name, name);
    }
    refill(*m_metric, items);

    items.clear();
    if (!m_workspace.comparison()->alignment->isSingleRun())
        items.emplace_back(describeQuantity({}), gapChoice);
    using enum Quantity;
    for (const Quantity offered : {Norm, Max, Min, Mean, Zeros, Nans}) {
        if (std::ranges::any_of(m_workspace.comparison()->timeSeries->target->tracks,
                                [&](const TimeSeries &track) { return !track.of(offered).empty(); }))
            items.emplace_back(describeQuantity(offered), static_cast<int>(offered));
    }
    refill(*m_quantity, items);

    if (const ComparisonReportPtr &result = m_workspace.runResult(); result && result->dumpPairs.size() > 1)
        refill(*m_columns, {{tr("By step"), false}, {tr("By rank"), true}});
    else
        m_columns->clear();
    m_columns->setVisible(m_columns->count() > 0);
    rebuild();
}

void TrendsPane::rebuild()
{
    if (!hasTimeSeries())
        return;
    const ComparisonPtr &comparison = m_workspace.comparison();
    const TrendChoice choice{m_metric->currentData().toString(), m_filter->text(), quantity()};
    const bool showsGaps = isByRank() ? !comparison->alignment->isSingleRun() : !choice.quantity;
    m_caption->setText(
        showsGaps
            ? tr("Stronger colour is a larger relative difference, from 0.01% to 100%. Yellow and red are flagged.")
            : tr("Stronger colour is larger than usual for that tensor. Yellow and red are flagged."));
    m_plot->showRow(comparison, selectedRow(), choice.quantity);
    m_job->start(
        [comparison, choice, result = isByRank() ? m_workspace.runResult() : nullptr](const TaskContext &task) {
            return result ? gridByRanks(result, choice) : gridBySteps(comparison, choice, task);
        },
        [this](TrendGrid grid) { showGrid(std::move(grid)); });
}

void TrendsPane::showGrid(TrendGrid grid)
{
    m_nodes = std::move(grid.nodes);
    m_dumpPairs = std::move(grid.dumpPairs);
    if (m_nodes.empty() && hasTimeSeries())
        m_caption->setText(tr("No tensor matches the filter."));
    {
        const QScopedValueRollback following(m_isFollowing, true);
        m_map->setGrid(std::move(grid.heat));
        m_map->setCurrent(std::nullopt);
    }
    showSelection();
}

void TrendsPane::showSelection()
{
    const AlignedValueId row = selectedRow();
    const ComparisonPtr &comparison = m_workspace.comparison();
    m_plot->showRow(row ? comparison : nullptr, row, quantity());
    if (m_isFollowing || isBusy())
        return;
    std::optional<QPoint> cell;
    if (row) {
        const Alignment &alignment = *comparison->alignment;
        const qsizetype line
            = m_nodes.indexOf(toQString(alignment.getPrimaryDump(row).getName(alignment.getPrimaryValue(row).node)));
        const qsizetype column = m_dumpPairs.empty()
            ? m_map->grid().columns.indexOf(QString::number(comparison->evaluation->shownSteps[row]))
            : std::ranges::find(m_dumpPairs, m_workspace.dumpPairIndex()) - m_dumpPairs.begin();
        if (line >= 0 && column >= 0 && column < m_map->grid().columns.size())
            cell = QPoint(static_cast<int>(column), static_cast<int>(line));
    }
    const QScopedValueRollback following(m_isFollowing, true);
    m_map->setCurrent(cell);
    m_plot->markStep(std::nullopt);
}

void TrendsPane::selectCurrentCell()
{
    const std::optional<QPoint> cell = m_map->current();
    if (m_isFollowing || !cell || !hasTimeSeries())
        return;
    const QScopedValueRollback following(m_isFollowing, true);
    const Alignment &alignment = *m_workspace.comparison()->alignment;
    if (const NodeId node = alignment.target->findNode(m_nodes[cell->y()].toStdString())) {
        const AlignedNodeId pair = alignment.pairOfTarget[node];
        m_workspace.select(pair, alignment.pairs[pair].rows[0]);
    }
    m_plot->markStep(m_dumpPairs.empty() ? std::optional(m_map->grid().columns[cell->x()].toInt()) : std::nullopt);
}

} // namespace driftscope
