// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/overview/OverviewPane.h"

#include "exporters/SummaryMessages.h"
#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/generation/GenerationPane.h"
#include "views/overview/FigureView.h"

#include <QBoxLayout>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>

#include <algorithm>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <variant>

namespace driftscope {
namespace {

constexpr int overviewCardGap = 10;

/// @p left takes the width that @p right leaves.
QBoxLayout *createSplitRow(QWidget *left, QWidget *right)
{
    auto *row = new QHBoxLayout;
    row->setSpacing(8);
    row->addWidget(left, 1);
    row->addWidget(right);
    return row;
}

QWidget *createTextCard(const TranslatableMessage &title, const TranslatableMessage &text)
{
    auto *card = new OverviewCard(title);
    card->body().addWidget(createWrappedLabel(text));
    return card;
}

QBoxLayout *createCardColumn()
{
    auto *column = new QVBoxLayout;
    column->setSpacing(overviewCardGap);
    return column;
}

} // namespace

OverviewPane::OverviewPane(Workspace &workspace, QWidget *parent)
    : QScrollArea(parent)
    , m_workspace(workspace)
{
    setObjectName(QStringLiteral("overview"));
    setAccessibleName(tr("Overview"));
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    connect(&workspace, &Workspace::runResultChanged, this, &OverviewPane::startUpdate);
    connect(&workspace, &Workspace::comparisonChanged, this, [this] {
        if (!m_workspace.runResult())
            startUpdate();
    });
    startUpdate();
}

void OverviewPane::startUpdate()
{
    const ComparisonReportPtr report = m_workspace.runResult();
    const ComparisonPtr comparison = report ? nullptr : m_workspace.comparison();
    if (!report && !comparison) {
        m_job.cancel();
        m_report.reset();
        m_overview.reset();
        return rebuildPage();
    }
    const std::optional<std::size_t> preliminaryIndex
        = report ? std::nullopt : std::optional(m_workspace.dumpPairIndex());
    // The links of the page that is shown may not be valid in the new result.
    if (widget())
        widget()->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_job.start(
        [report, comparison](const TaskContext &) {
            ComparisonReportPtr shown
                = report ? report : std::make_shared<const ComparisonReport>(reportSingleComparison(*comparison));
            Overview overview = buildOverview(*shown);
            return std::pair(std::move(shown), std::move(overview));
        },
        [this, preliminaryIndex](std::pair<ComparisonReportPtr, Overview> result) {
            std::tie(m_report, m_overview) = std::move(result);
            m_preliminaryIndex = preliminaryIndex;
            rebuildPage();
        });
}

void OverviewPane::changeEvent(QEvent *event)
{
    QScrollArea::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) // Queued, because Qt is still visiting the children.
        QMetaObject::invokeMethod(this, &OverviewPane::rebuildPage, Qt::QueuedConnection);
}

void OverviewPane::followLink(TreeLink link)
{
    link.dumpPairIndex = m_preliminaryIndex.value_or(link.dumpPairIndex);
    Q_EMIT linkActivated(link);
}

void OverviewPane::rebuildPage()
{
    delete takeWidget();
    if (!m_overview)
        return;
    const Overview &overview = *m_overview;
    auto *page = new QWidget;
    QBoxLayout *layout = new QVBoxLayout(page);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->setSpacing(overviewCardGap);
    if (m_preliminaryIndex) {
        layout->addWidget(createIconLabel(
            statusIcon(Status::NotCompared, palette()),
            TranslatableMessage::tr("Preliminary: this page changes when every step and rank has been compared."),
            TextStyle::Muted));
    }

    QBoxLayout *side = createCardColumn();
    QBoxLayout *main = createCardColumn();
    // A few tiles would leave most of a full row empty.
    constexpr std::size_t minFullRowTileCount = 4;
    if (!overview.tiles.empty())
        (overview.tiles.size() < minFullRowTileCount ? main : layout)->addLayout(createTiles(overview));
    if (overview.generation)
        main->addWidget(createGenerationCard(*overview.generation));
    for (const std::vector<OverviewFigure> &figures : overview.figureRows)
        main->addLayout(createFigureRow(figures), std::holds_alternative<OverviewChart>(figures.front()) ? 100 : 0);
    // Without figures, the cards that are made of sentences take their column.
    const bool hasFigures = overview.generation || !overview.figureRows.empty();
    QBoxLayout *sentences = hasFigures ? side : main;
    if (!overview.findings.empty())
        sentences->addWidget(createFindingsCard(overview));
    if (!overview.sensitivity.empty())
        sentences->addWidget(createTextCard(TranslatableMessage::tr("Sensitivity"), overview.sensitivity));
    side->addWidget(createCoverageCard(overview));
    if (QWidget *problems = createProblemsCard(overview))
        sentences->addWidget(problems);
    side->addStretch(1);
    main->addStretch(1);
    auto *columns = new QHBoxLayout;
    columns->setSpacing(overviewCardGap);
    columns->addLayout(side, 3);
    columns->insertLayout(hasFigures || main->count() == 1 ? 1 : 0, main, 7);
    layout->addLayout(columns, 1);
    setWidget(page);
}

OverviewLink *OverviewPane::createLink(const TranslatableMessage &name, OverviewLink::Appearance appearance,
                                       const TreeLink &link)
{
    auto *button = new OverviewLink(name, appearance);
    connect(button, &QAbstractButton::clicked, this, [this, link] { followLink(link); });
    return button;
}

QBoxLayout *OverviewPane::createTiles(const Overview &overview)
{
    auto *row = new QHBoxLayout;
    row->setSpacing(overviewCardGap);
    for (const OverviewTile &tile : overview.tiles) {
        OverviewLink *button = createLink(tile.title, OverviewLink::Appearance::Card, tile.link);
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        button->body().addLayout(createSplitRow(createLabel(tile.title, TextStyle::Heading),
                                                createLabel(tile.location, TextStyle::Caption)));
        QLabel *value = createLabel(tile.value, TextStyle::Figure);
        QLabel *caption = createLabel(tile.valueCaption, TextStyle::Muted);
        caption->setAlignment(Qt::AlignBottom);
        caption->setContentsMargins(0, 0, 0, value->fontMetrics().descent() - caption->fontMetrics().descent());
        auto *valueRow = new QHBoxLayout;
        valueRow->setSpacing(6);
        valueRow->addWidget(value);
        valueRow->addWidget(caption, 1);
        button->body().addLayout(valueRow);
        if (std::ranges::any_of(overview.tiles, [](const OverviewTile &other) { return !other.detail.empty(); }))
            button->body().addWidget(createLabel(tile.detail, TextStyle::Muted));
        button->body().addSpacing(3);
        button->body().addWidget(createIconLabel(statusIcon(tile.status, palette()), tile.statusText, TextStyle::Body,
                                                 statusColor(tile.status, palette())));
        row->addWidget(button, 1);
    }
    return row;
}

QBoxLayout *OverviewPane::createFigureRow(const std::vector<OverviewFigure> &figures)
{
    constexpr int maxExtraHeight = 190;
    auto *row = new QHBoxLayout;
    row->setSpacing(overviewCardGap);
    const auto addFigure = [&](const auto &figure) {
        const auto [view, legend] = createFigureWidgets(figure, palette());
        view->setAccessibleName(TranslatableMessage::tr("%1 (%2)").arg(figure.title).arg(figure.subtitle).toQString());
        connect(view, &FigureView::linkActivated, this, &OverviewPane::followLink);
        auto *card = new OverviewCard(figure.title, figure.subtitle, legend);
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        card->setMaximumHeight(view->minimumHeight() + maxExtraHeight);
        card->body().addWidget(view, 1);
        row->addWidget(card, 1);
    };
    for (const OverviewFigure &figure : figures)
        std::visit(addFigure, figure);
    return row;
}

QWidget *OverviewPane::createFinding(const Overview &overview, std::size_t index)
{
    const Finding &finding = overview.findings[index].finding;
    auto *button = new OverviewLink(finding.summary, OverviewLink::Appearance::Row);
    connect(button, &QAbstractButton::clicked, this, [this, entry = overview.findings[index]] {
        ReportFinding located = entry;
        located.dumpPairIndex = m_preliminaryIndex.value_or(entry.dumpPairIndex);
        Q_EMIT findingActivated(located);
    });
    const Status status = finding.isSuppressed ? Status::NotCompared : Status::Origin;
    QBoxLayout &body = button->body();
    body.addLayout(createSplitRow(createIconLabel(statusIcon(status, palette()), describeKind(finding),
                                                  TextStyle::Heading, statusColor(status, palette())),
                                  createLabel(overview.describeFindingLocation(finding), TextStyle::Caption)));
    body.addWidget(createWrappedLabel(finding.summary));
    if (index > 0)
        return button;
    if (const SourceLine &source = finding.targetSource; !source.file.empty()) {
        if (!source.code.empty())
            body.addWidget(createWrappedLabel(TranslatableMessage::verbatim("%1").arg(source.code), TextStyle::Code));
        QLabel *location = createLabel(TranslatableMessage::verbatim("%1:%2")
                                           .arg(source.file.substr(source.file.rfind('/') + 1))
                                           .arg(source.line));
        location->setForegroundRole(QPalette::Link);
        body.addWidget(location);
    }
    if (!finding.evidence.empty())
        body.addWidget(createWrappedLabel(finding.evidence.front(), TextStyle::Muted));
    return button;
}

QWidget *OverviewPane::createFindingsCard(const Overview &overview)
{
    const std::size_t maxListedCount = overview.figureRows.empty() ? 8 : 3;
    auto *card = new OverviewCard(TranslatableMessage::tr("Findings"),
                                  TranslatableMessage::verbatim("%1").arg(overview.findingCount));
    for (std::size_t index = 0; index < std::min(overview.findings.size(), maxListedCount); ++index)
        card->body().addWidget(createFinding(overview, index));
    if (overview.findingCount > maxListedCount) {
        const ReportFinding &next = overview.findings[maxListedCount];
        const auto text
            = TranslatableMessage::tr("%1 more %{finding|findings}").arg(overview.findingCount - maxListedCount);
        OverviewLink *button = createLink(text, OverviewLink::Appearance::Row,
                                          {next.dumpPairIndex, next.finding.pair, next.finding.row});
        QLabel *label = createLabel(text);
        label->setForegroundRole(QPalette::Link);
        button->body().addWidget(label);
        card->body().addWidget(button);
    }
    return card;
}

QWidget *OverviewPane::createCoverageCard(const Overview &overview)
{
    auto *card = new OverviewCard(TranslatableMessage::tr("Coverage"), overview.scope);
    for (const OverviewCount &count : overview.coverage) {
        OverviewLink *button = createLink(count.label, OverviewLink::Appearance::Row, count.link);
        button->body().addLayout(createSplitRow(createLabel(count.label), createLabel(count.describeValue())));
        if (count.total)
            button->body().addWidget(createProportionBar(static_cast<double>(count.count)
                                                         / std::max(1.0, static_cast<double>(*count.total))));
        card->body().addWidget(button);
    }
    auto *statuses = new QGridLayout;
    statuses->setHorizontalSpacing(24);
    statuses->setVerticalSpacing(0);
    for (int column = 0; column < 2; ++column)
        statuses->setColumnStretch(column, 1);
    for (const OverviewCount &count : overview.statusCounts) {
        OverviewLink *button = createLink(count.label, OverviewLink::Appearance::Row, count.link);
        const QIcon icon = statusIcon(count.status.value_or(Status::NotCompared), palette());
        button->body().addLayout(
            createSplitRow(createIconLabel(icon, count.label, TextStyle::Body), createLabel(count.describeValue())));
        statuses->addWidget(button, statuses->count() / 2, statuses->count() % 2);
    }
    card->body().addLayout(statuses);
    for (const TranslatableMessage &note : overview.coverageNotes)
        card->body().addWidget(createWrappedLabel(note, TextStyle::Muted));
    return card;
}

QWidget *OverviewPane::createProblemsCard(const Overview &overview)
{
    constexpr std::size_t maxListedCount = 3;
    OverviewCard *card = nullptr;
    for (const Diagnostic &problem :
         std::span(overview.problems).first(std::min(overview.problems.size(), maxListedCount))) {
        if (problem.severity == Severity::Info)
            break;
        card = card ? card : new OverviewCard(TranslatableMessage::tr("Problems"));
        auto *button = new OverviewLink(problem.message, OverviewLink::Appearance::Row);
        connect(button, &QAbstractButton::clicked, this, &OverviewPane::problemsRequested);
        const Status status = problem.severity == Severity::Error ? Status::Origin : Status::Inherited;
        button->body().addWidget(createIconLabel(statusIcon(status, palette()), describeSeverity(problem.severity),
                                                 TextStyle::Body, statusColor(status, palette())));
        button->body().addWidget(createWrappedLabel(problem.message));
        button->setToolTip(plainTooltip(toQString(describeProblem(problem))));
        card->body().addWidget(button);
    }
    return card;
}

QWidget *OverviewPane::createGenerationCard(const OverviewGeneration &generation)
{
    auto *card = new OverviewCard(TranslatableMessage::tr("Generation"), generation.location);
    auto *pane = new GenerationPane(m_report, generation.dumpPairIndex);
    connect(pane, &GenerationPane::nodeActivated, this,
            [this](std::size_t dumpPairIndex, AlignedNodeId pair) { followLink({dumpPairIndex, pair, {}}); });
    card->body().addWidget(pane);
    return card;
}

} // namespace driftscope
