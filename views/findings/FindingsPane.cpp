// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/findings/FindingsPane.h"

#include "exporters/SummaryMessages.h"
#include "model/Names.h"
#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/findings/FindingList.h"
#include "views/findings/NotableNodes.h"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QTextBrowser>
#include <QToolButton>
#include <QUrl>

namespace driftscope {

namespace {

QString formatParagraph(const QString &text)
{
    return QStringLiteral("<p style='margin-top:0;margin-bottom:6px'>%1</p>").arg(text.toHtmlEscaped());
}

} // namespace

FindingsPane::FindingsPane(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_title(plainLabel({}))
    , m_list(new FindingList)
    , m_card(new QTextBrowser)
    , m_commands(new QWidget)
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    QFont bold = font();
    bold.setBold(true);
    m_title->setFont(bold);
    m_title->setContentsMargins(12, 9, 12, 7);
    m_card->setObjectName(QStringLiteral("findingCard"));
    m_card->setAccessibleName(tr("Evidence and next step"));
    m_card->setFrameShape(QFrame::NoFrame);
    m_card->setMinimumHeight(40);
    m_card->setOpenLinks(false);
    m_card->document()->setDocumentMargin(12);
    auto *commands = new QVBoxLayout(m_commands);
    commands->setContentsMargins(6, 4, 6, 6);
    commands->setSpacing(0);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addWidget(m_list);
    layout->addWidget(m_card, 1);
    layout->addWidget(m_commands);

    connect(&workspace, &Workspace::comparisonChanged, this, &FindingsPane::listFindings);
    connect(&workspace, &Workspace::runResultChanged, this, &FindingsPane::listFindings);
    connect(&workspace, &Workspace::selectionChanged, this, &FindingsPane::followSelection);
    connect(m_list, &FindingList::currentRowChanged, this, &FindingsPane::activateCurrent);
    connect(m_list, &QListView::clicked, this, &FindingsPane::activateCurrent);
    connect(m_card, &QTextBrowser::anchorClicked, this, &FindingsPane::followLink);
    listFindings();
}

const ReportFinding *FindingsPane::currentFinding() const
{
    const auto row = static_cast<std::size_t>(m_list->currentRow());
    return row < m_findings->size() ? &(*m_findings)[row] : nullptr;
}

void FindingsPane::activateNeighbour(int step)
{
    if (m_findings->empty())
        return;
    const int count = int(m_findings->size());
    const QSignalBlocker quiet(m_list);
    m_list->setCurrentRow((m_list->currentRow() + step + count) % count);
    activateCurrent();
}

void FindingsPane::setResolved(std::vector<Finding> resolved)
{
    m_resolved = std::move(resolved);
    listFindings();
}

void FindingsPane::setCommands(const QList<QAction *> &commands)
{
    for (QAction *command : commands) {
        auto *button = new QToolButton;
        button->setDefaultAction(command);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setAutoRaise(true);
        m_commands->layout()->addWidget(button);
    }
    m_list->addActions(commands);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void FindingsPane::listFindings()
{
    const std::string currentKey = currentFinding() ? currentFinding()->finding.key : std::string();
    const ComparisonReportPtr &result = m_workspace.runResult();
    if (result) {
        m_findings = {result, &result->findings};
    } else {
        std::vector<ReportFinding> findings;
        if (const ComparisonPtr &comparison = m_workspace.comparison()) {
            for (const Finding &finding : comparison->evaluation->findings)
                findings.push_back({finding, m_workspace.dumpPairIndex()});
        }
        m_findings = std::make_shared<const std::vector<ReportFinding>>(std::move(findings));
    }
    if (const std::size_t count = m_findings->size(); count > 0)
        m_title->setText((result ? tr("Findings (%L1)") : tr("Findings so far (%L1)")).arg(count));
    else
        m_title->setText(result ? tr("No findings") : tr("Findings"));

    const QSignalBlocker quiet(m_list);
    m_list->showFindings(m_findings, m_resolved, result && result->dumpPairs.size() > 1);
    const auto kept = std::ranges::find(
        *m_findings, currentKey, [](const ReportFinding &entry) -> const std::string & { return entry.finding.key; });
    if (!m_findings->empty())
        m_list->setCurrentRow(kept == m_findings->end() ? 0 : int(kept - m_findings->begin()));
    showCard();
}

void FindingsPane::followSelection()
{
    const AlignedNodeId selected = m_workspace.selectedPair();
    const auto isSelected = [&](const ReportFinding &entry) {
        return entry.dumpPairIndex == m_workspace.dumpPairIndex()
            && (entry.finding.pair == selected || std::ranges::count(entry.finding.repeats, selected) > 0);
    };
    if (!selected || (currentFinding() && isSelected(*currentFinding())))
        return;
    if (const auto found = std::ranges::find_if(*m_findings, isSelected); found != m_findings->end()) {
        const QSignalBlocker quiet(m_list);
        m_list->setCurrentRow(int(found - m_findings->begin()));
        showCard();
    }
}

void FindingsPane::activateCurrent()
{
    showCard();
    if (currentFinding())
        Q_EMIT findingActivated(ReportFinding(*currentFinding()));
}

QString FindingsPane::heading(const QString &text) const
{
    return QStringLiteral("<p style='margin-top:12px;margin-bottom:4px;font-weight:600;color:%1'>%2</p>")
        .arg(mutedColor(palette()).name(), text.toHtmlEscaped());
}

QString FindingsPane::getCard(const Finding &finding) const
{
    QString html = formatParagraph(finding.summary.toQString());
    if (finding.inheritedCount > 0)
        html += formatParagraph(TranslatableMessage::tr("%1 later %{node inherits|nodes inherit} its error.")
                                    .arg(finding.inheritedCount)
                                    .toQString());
    if (finding.isLowConfidence)
        html += QStringLiteral("<i>%1</i>").arg(formatParagraph(tr("Low confidence.")));
    if (!finding.evidence.empty())
        html += heading(tr("Evidence"));
    for (const TranslatableMessage &evidence : finding.evidence)
        html += formatParagraph(evidence.toQString());
    if (!finding.advice.empty())
        html += heading(tr("Next step")) + formatParagraph(finding.advice.toQString());
    return html;
}

QString FindingsPane::formatCardWithoutFindings() const
{
    const ComparisonReport &report = *m_workspace.runResult();
    const auto formatLink = [this](const QString &address, const TranslatableMessage &text) {
        return QStringLiteral("<p style='margin-top:0;margin-bottom:6px'><a href='%1' "
                              "style='text-decoration:none;color:%2'>%3</a></p>")
            .arg(address, palette().color(QPalette::Link).name(), text.toQString().toHtmlEscaped());
    };
    QString html;
    if (report.verdict == Verdict::Match && !report.sensitivity.empty())
        html += formatParagraph(report.sensitivity.toQString());
    else if (report.verdict == Verdict::Inconclusive)
        html += formatParagraph(tr("No cause was found, but the comparison is incomplete, so this is not a match."));
    const auto named = std::ranges::find(report.dumpPairs, report.headline, &DumpPairSummary::headline);
    if (named != report.dumpPairs.end() && m_workspace.dumpPairIndex() < report.dumpPairs.size()
        && report.dumpPairs[m_workspace.dumpPairIndex()].headline != report.headline) {
        html += formatLink(QStringLiteral("dump:%1").arg(named - report.dumpPairs.begin()),
                           TranslatableMessage::tr("Open %1, which the verdict refers to")
                               .arg(describeLocation(named->dumpPair.step(), named->dumpPair.rank())));
    }
    if (const ComparisonPtr &comparison = m_workspace.comparison()) {
        const Alignment &alignment = *comparison->alignment;
        for (const auto &[pair, reason] : findNotableNodes(*comparison)) {
            html += heading(reason.toQString())
                + formatLink(QStringLiteral("node:%1").arg(pair.index()),
                             describeNode(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair)));
        }
    }
    return html;
}

void FindingsPane::followLink(const QUrl &link)
{
    if (link.scheme() == u"dump")
        Q_EMIT m_workspace.dumpPairRequested(link.path().toUInt(), {});
    else
        m_workspace.select(AlignedNodeId(link.path().toUInt()));
}

void FindingsPane::showCard()
{
    const ComparisonReportPtr &result = m_workspace.runResult();
    QString html;
    if (currentFinding())
        html = getCard(currentFinding()->finding);
    else if (result)
        html = formatCardWithoutFindings();
    else if (m_workspace.comparison())
        html = formatParagraph(tr("Findings appear here once everything has been compared."));
    m_card->setHtml(html);
    m_commands->setVisible(currentFinding() != nullptr);
    Q_EMIT currentFindingChanged();
}

void FindingsPane::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange && layout())
        showCard();
}

} // namespace driftscope
