// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/RanksPane.h"

#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/plots/HeatMap.h"
#include "views/plots/PlotStyle.h"
#include "views/ranks/TensorAcrossRun.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QListWidget>
#include <QSplitter>

#include <cmath>
#include <set>

namespace driftscope {
namespace {

/// The status that stands for a dump pair's verdict.
Status getStanding(const DumpPairSummary &summary)
{
    if (summary.verdict == Verdict::Inconclusive)
        return Status::NotCompared;
    return summary.verdict == Verdict::Match ? std::min(summary.worst, Status::Rounding)
                                             : std::max(summary.worst, Status::Inherited);
}

QStringList describeCell(const RunGrid &grid, QPoint cell)
{
    const std::optional<std::size_t> dumpPairIndex = grid.getDumpPairIndexAt(cell);
    if (!dumpPairIndex)
        return {grid.getLocation(cell), RanksPane::tr("There is no dump for this step and rank.")};
    const DumpPairSummary &summary = grid.result->dumpPairs[*dumpPairIndex];
    QStringList lines = {
        RanksPane::tr("%1: %2").arg(grid.getLocation(cell), describe(getStanding(summary), summary.rules).toQString()),
        summary.headline.toQString()};
    if (!std::isnan(summary.maxError))
        lines << RanksPane::tr("Largest relative error: %1").arg(plotNumber(summary.maxError));
    return lines;
}

HeatGrid computeHeatGrid(const std::shared_ptr<const RunGrid> &grid)
{
    constexpr double decades = 8;
    HeatGrid heat{grid->ranks, grid->steps, RanksPane::tr("Rank"), RanksPane::tr("Step")};
    heat.cells.resize(grid->dumpPairs.size());
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < grid->cells.size(); ++dumpPairIndex) {
        const DumpPairSummary &summary = grid->result->dumpPairs[dumpPairIndex];
        heat.at(grid->cells[dumpPairIndex]) = {getStanding(summary), 1 + std::log10(summary.maxError) / decades};
    }
    heat.describe = [grid](QPoint cell) { return describeCell(*grid, cell); };
    heat.getText = [grid](QPoint cell) {
        const float error = grid->result->dumpPairs[*grid->getDumpPairIndexAt(cell)].maxError;
        return std::isnan(error) ? QString() : plotNumber(error);
    };
    return heat;
}

QString describePeer(const CommunicationCall &call)
{
    const QString rank = QString::number(call.rank);
    if (call.exchange == Exchange::Receive || std::isnan(call.sent.error))
        return RanksPane::tr("Rank %1: %2").arg(rank, toQString(call.node));
    return RanksPane::tr("Rank %1 sends error %2: %3").arg(rank, plotNumber(call.sent.error), toQString(call.node));
}

} // namespace

RanksPane::RanksPane(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_placeholder(createPlaceholderLabel({}, this))
    , m_splitter(new QSplitter(this))
    , m_map(new HeatMap(this))
    , m_legend(new QListWidget(this))
    , m_caption(new QLabel(this))
    , m_peersTitle(new QLabel(tr("Peers of this call"), this))
    , m_peers(new QListWidget(this))
    , m_tensor(new TensorAcrossRun(workspace, this))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setFocusProxy(m_map);
    m_splitter->addWidget(makeOverview());
    m_splitter->addWidget(makeDetails());
    m_splitter->setSizes({1100, 900});
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_placeholder);
    layout->addWidget(m_splitter);

    connect(m_map, &HeatMap::currentChanged, this, &RanksPane::showCurrentCell);
    connect(m_map, &HeatMap::activated, this,
            [this](QPoint cell) { Q_EMIT m_workspace.dumpPairRequested(*m_grid->getDumpPairIndexAt(cell), {}); });
    connect(m_peers, &QListWidget::activated, this, [this](const QModelIndex &index) {
        const CallRef peer = m_peerCalls[static_cast<std::size_t>(index.row())];
        Q_EMIT m_workspace.dumpPairRequested(peer.dumpPairIndex, toQString(m_grid->result->call(peer).node));
    });
    connect(&workspace, &Workspace::runResultChanged, this, &RanksPane::showRun);
    connect(&workspace, &Workspace::comparisonChanged, this, &RanksPane::showOpenDumpPair);
    connect(&workspace, &Workspace::selectionChanged, this, &RanksPane::showPeers);
    showRun();
}

QWidget *RanksPane::makeOverview()
{
    m_map->setAccessibleName(tr("Steps and ranks"));
    m_legend->setAccessibleName(tr("Legend"));
    m_legend->setIconSize({14, 14});
    m_legend->setFlow(QListView::LeftToRight);
    m_legend->setFrameShape(QFrame::NoFrame);
    m_legend->setSelectionMode(QAbstractItemView::NoSelection);
    m_legend->setFocusPolicy(Qt::NoFocus);
    m_legend->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_legend->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_legend->setFont(captionFont(font()));
    m_legend->setFixedHeight(fontMetrics().height() + 4);
    m_caption->setTextFormat(Qt::PlainText);
    m_caption->setWordWrap(true);
    m_caption->setAlignment(Qt::AlignTop);
    // A caption that grew with its text would resize the cells under the pointer.
    m_caption->setFixedHeight(3 * fontMetrics().lineSpacing());
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto *overview = new QWidget(this);
    auto *layout = new QVBoxLayout(overview);
    layout->setContentsMargins(8, 0, 4, 4);
    layout->setSpacing(2);
    layout->addWidget(m_map, 1);
    layout->addWidget(m_legend);
    layout->addWidget(m_caption);
    return overview;
}

QWidget *RanksPane::makeDetails()
{
    m_peers->setObjectName(QStringLiteral("ranksPeers"));
    m_peers->setIconSize({14, 14});
    m_peers->setAccessibleName(m_peersTitle->text());
    m_peers->setToolTip(tr("Double-click a peer, or press Enter, to open its call."));
    m_peers->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto *details = new QWidget(this);
    auto *layout = new QVBoxLayout(details);
    layout->setContentsMargins(8, 6, 8, 4);
    layout->setSpacing(4);
    layout->addWidget(m_tensor, 1);
    layout->addWidget(m_peersTitle);
    layout->addWidget(m_peers);
    return details;
}

void RanksPane::setLoader(DumpPairLoader loader)
{
    m_tensor->setLoader(std::move(loader));
}

bool RanksPane::isBusy() const
{
    return m_tensor->isBusy();
}

std::optional<std::size_t> RanksPane::openDumpPair() const
{
    return m_grid ? m_grid->getOpenDumpPairIndex(m_workspace) : std::nullopt;
}

void RanksPane::showRun()
{
    const ComparisonReportPtr &result = m_workspace.runResult();
    m_grid = result && !result->dumpPairs.empty() ? std::make_shared<const RunGrid>(result) : nullptr;
    m_placeholder->setText(tr("Steps and ranks appear here once all of them have been compared."));
    m_placeholder->setVisible(!m_grid);
    m_splitter->setVisible(m_grid != nullptr);
    m_map->setGrid(m_grid ? computeHeatGrid(m_grid) : HeatGrid());
    m_tensor->setGrid(m_grid);
    showLegend();
    showOpenDumpPair();
    showCurrentCell();
    showPeers();
}

void RanksPane::showLegend()
{
    m_legend->clear();
    if (!m_grid)
        return;
    std::set<Status, std::greater<>> shown;
    for (const DumpPairSummary &summary : m_grid->result->dumpPairs)
        shown.insert(getStanding(summary));
    for (const Status status : shown)
        new QListWidgetItem(statusIcon(status, palette()), describe(status, m_grid->result->rules).toQString(),
                            m_legend);
}

void RanksPane::showOpenDumpPair()
{
    if (const std::optional<std::size_t> dumpPairIndex = openDumpPair())
        m_map->setCurrent(m_grid->cells[*dumpPairIndex]);
}

void RanksPane::showCurrentCell()
{
    const bool hasCell = m_grid && m_map->current();
    m_caption->setText(hasCell ? describeCell(*m_grid, *m_map->current()).first(2).join(u'\n') : QString());
}

void RanksPane::showPeers()
{
    constexpr int maxRows = 4;
    const std::optional<std::size_t> dumpPairIndex = m_workspace.selectedPair() ? openDumpPair() : std::nullopt;
    m_peerCalls = dumpPairIndex ? m_grid->result->findPeers(*dumpPairIndex, m_workspace.selectedPair())
                                : std::vector<CallRef>();
    std::ranges::stable_sort(m_peerCalls, std::greater(),
                             [this](CallRef peer) { return std::fmax(m_grid->result->call(peer).sent.error, 0.0F); });
    m_peers->clear();
    for (const CallRef peer : m_peerCalls) {
        const CommunicationCall &call = m_grid->result->call(peer);
        const Status status = (call.exchange == Exchange::Receive ? call.received : call.sent).status;
        new QListWidgetItem(statusIcon(std::min(status, Status::Inherited), palette()), describePeer(call), m_peers);
    }
    m_peersTitle->setVisible(!m_peerCalls.empty());
    m_peers->setVisible(!m_peerCalls.empty());
    if (!m_peerCalls.empty())
        m_peers->setFixedHeight(std::min(m_peers->count(), maxRows) * m_peers->sizeHintForRow(0) + 6);
}

void RanksPane::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange) {
        showLegend();
        showPeers();
    }
}

} // namespace driftscope
