// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/generation/GenerationPane.h"

#include "exporters/GenerationSummary.h"
#include "model/Vocabulary.h"
#include "views/PlainText.h"
#include "views/Theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QScrollBar>
#include <QTableWidget>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

namespace driftscope {
namespace {

constexpr std::size_t maxShownPromptTokenCount = 48;
constexpr int maxTokenColumnWidth = 240;

QTableWidget *createTokenTable(const char *name, const QString &accessibleName)
{
    auto *table = new QTableWidget;
    table->setObjectName(QLatin1StringView(name));
    table->setAccessibleName(accessibleName);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setTabKeyNavigation(false);
    table->setWordWrap(false);
    table->setShowGrid(false);
    table->setCornerButtonEnabled(false);
    table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->horizontalHeader()->setSectionsClickable(false);
    table->horizontalHeader()->setMaximumSectionSize(maxTokenColumnWidth);
    table->verticalHeader()->setSectionsClickable(false);
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 10);
    return table;
}

/// The page around the table scrolls, so the table shows all of its rows.
void fitTableHeight(QTableWidget &table)
{
    const QScrollBar &scrollBar = *table.horizontalScrollBar();
    table.setFixedHeight(table.horizontalHeader()->sizeHint().height() + table.verticalHeader()->length()
                         + 2 * table.frameWidth() + (scrollBar.maximum() > 0 ? scrollBar.sizeHint().height() : 0));
}

QTableWidgetItem &addTableCell(QTableWidget &table, int row, int column, const QString &text, Qt::Alignment alignment)
{
    auto *item = new QTableWidgetItem(text);
    item->setTextAlignment(alignment | Qt::AlignVCenter);
    table.setItem(row, column, item);
    return *item;
}

/// The text with visible spaces, or else the id.
QString formatTokenCell(const Vocabulary *vocabulary, std::int64_t id)
{
    const std::string text = formatTokenText(vocabulary, id);
    return text.empty() ? toQString(formatToken(nullptr, id)) : toQString(text).replace(u' ', u'·');
}

QString formatPromptEnd(std::span<const std::int64_t> prompt, const Vocabulary *vocabulary)
{
    std::string text = prompt.size() > maxShownPromptTokenCount ? "… " : "";
    for (const std::int64_t id : prompt.last(std::min(prompt.size(), maxShownPromptTokenCount))) {
        const std::string token = formatTokenText(vocabulary, id);
        text += token.empty() ? " " + formatToken(nullptr, id) : token;
    }
    return toQString(text).trimmed();
}

} // namespace

GenerationPane::GenerationPane(ComparisonReportPtr report, std::size_t dumpPairIndex, QWidget *parent)
    : QWidget(parent)
    , m_report(std::move(report))
    , m_dumpPairIndex(dumpPairIndex)
    , m_generation(*m_report->dumpPairs[dumpPairIndex].outcomes->generation)
    , m_sequenceIndex(m_generation.findPrimarySequence())
    , m_prompt(plainLabel({}))
    , m_tokens(createTokenTable("generatedTokens", tr("Generated tokens")))
    , m_causeIcon(new QLabel)
    , m_cause(plainLabel({}))
    , m_candidates(createTokenTable("tokenCandidates", tr("Candidates for the first divergent token")))
{
    setObjectName(QStringLiteral("generationPane"));
    QLabel *summary = plainLabel(summarizeGeneration(m_generation).toQString());
    for (QLabel *label : {summary, m_prompt, m_cause})
        label->setWordWrap(true);
    auto *summaryLine = new QHBoxLayout;
    summaryLine->addWidget(summary, 1);
    if (m_generation.sequences.size() > 1)
        summaryLine->addWidget(createSequenceChoice());
    auto *causeLine = new QHBoxLayout;
    causeLine->addWidget(m_causeIcon, 0, Qt::AlignTop);
    causeLine->addWidget(m_cause, 1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(summaryLine);
    layout->addWidget(m_prompt);
    layout->addWidget(m_tokens);
    layout->addLayout(causeLine);
    layout->addWidget(m_candidates);

    m_candidates->verticalHeader()->hide();
    m_candidates->setFocusPolicy(Qt::NoFocus);
    m_candidates->setMaximumWidth(720);
    m_candidates->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_tokens->viewport()->setCursor(Qt::PointingHandCursor);
    m_tokens->installEventFilter(this);
    connect(m_tokens, &QTableWidget::cellClicked, this, &GenerationPane::activateToken);
    connect(m_tokens->horizontalScrollBar(), &QScrollBar::rangeChanged, this, [this] { fitTableHeight(*m_tokens); });
    showSequence();
}

QWidget *GenerationPane::createSequenceChoice()
{
    auto *choice = new QComboBox;
    choice->setObjectName(QStringLiteral("sequenceChoice"));
    choice->setAccessibleName(tr("Sequence"));
    for (const GeneratedSequence &sequence : m_generation.sequences) {
        const QString name = tr("Sequence %1").arg(choice->count());
        choice->addItem(
            sequence.divergence ? tr("%1: differs at token %2").arg(name).arg(sequence.divergence->tokenIndex) : name);
    }
    choice->setCurrentIndex(static_cast<int>(m_sequenceIndex));
    connect(choice, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_sequenceIndex = static_cast<std::size_t>(index);
        showSequence();
    });
    return choice;
}

void GenerationPane::showSequence()
{
    const GeneratedSequence &sequence = m_generation.sequences[m_sequenceIndex];
    QStringList captions;
    if (sequence.batchSize > 1)
        captions += tr("Statistics do not show the tokens of a batch of %1 sequences.").arg(sequence.batchSize);
    else if (!sequence.prompt.empty())
        captions += tr("Prompt: %1").arg(formatPromptEnd(sequence.prompt, m_report->vocabulary.get()));
    if (!m_report->vocabulary && sequence.batchSize == 1)
        captions += tr("File > Choose Tokenizer shows the text of the tokens.");
    m_prompt->setText(captions.join(u'\n'));
    m_prompt->setHidden(captions.isEmpty());
    QPalette captionPalette;
    captionPalette.setColor(QPalette::WindowText, mutedColor(palette()));
    m_prompt->setPalette(captionPalette);

    m_causeIcon->setHidden(!sequence.divergence);
    m_cause->setHidden(!sequence.divergence);
    if (const std::optional<TokenDivergence> &divergence = sequence.divergence) {
        m_causeIcon->setPixmap(statusIcon(getDivergenceStatus(divergence->cause), palette()).pixmap(16));
        m_cause->setText(TranslatableMessage::tr("%1: %2")
                             .arg(describe(divergence->cause))
                             .arg(divergence->explanation)
                             .toQString());
    }
    showTokens(sequence);
    showCandidates(sequence);
}

void GenerationPane::showTokens(const GeneratedSequence &sequence)
{
    const Vocabulary *vocabulary = m_report->vocabulary.get();
    const bool hasErrors = std::ranges::any_of(sequence.logitErrors, [](float error) { return !std::isnan(error); });
    const int divergentColumn = sequence.divergence ? static_cast<int>(sequence.divergence->tokenIndex) : -1;
    m_tokens->clear();
    m_tokens->setRowCount(hasErrors ? 3 : sequence.benchTokens.empty() ? 1 : 2);
    m_tokens->setColumnCount(static_cast<int>(std::max(sequence.targetTokens.size(), sequence.benchTokens.size())));
    m_tokens->setVerticalHeaderLabels(
        QStringList{tr("Target"), tr("Bench"), tr("Logit error")}.first(m_tokens->rowCount()));
    QStringList indices;
    for (int column = 0; column < m_tokens->columnCount(); ++column) {
        const auto index = static_cast<std::size_t>(column);
        indices += QString::number(column);
        for (const int row : {0, 1}) {
            const std::vector<GeneratedToken> &tokens = row == 0 ? sequence.targetTokens : sequence.benchTokens;
            if (index >= tokens.size())
                continue;
            QTableWidgetItem &item
                = addTableCell(*m_tokens, row, column, formatTokenCell(vocabulary, tokens[index].id), Qt::AlignHCenter);
            item.setToolTip(
                plainTooltip(tr("Token %1: %2\nClick to show its selection in the tree.")
                                 .arg(indices.back(), toQString(formatToken(vocabulary, tokens[index].id)))));
            if (column == divergentColumn) {
                const Status status = getDivergenceStatus(sequence.divergence->cause);
                item.setBackground(statusFill(status, palette()));
                item.setIcon(statusIcon(status, palette()));
            } else if (divergentColumn >= 0 && column > divergentColumn) {
                item.setForeground(mutedColor(palette()));
            }
        }
        if (index < sequence.logitErrors.size() && !std::isnan(sequence.logitErrors[index])) {
            addTableCell(*m_tokens, 2, column, formatPercentage(sequence.logitErrors[index]).toQString(),
                         Qt::AlignHCenter)
                .setForeground(mutedColor(palette()));
        }
    }
    m_tokens->setHorizontalHeaderLabels(indices);
    m_tokens->resizeColumnsToContents();
    for (int column = 0; column < m_tokens->columnCount(); ++column)
        m_tokens->setColumnWidth(column, std::max(m_tokens->columnWidth(column) + 12, 56));
    m_tokens->setCurrentCell(0, std::max(divergentColumn, 0));
    fitTableHeight(*m_tokens);
}

void GenerationPane::showCandidates(const GeneratedSequence &sequence)
{
    m_candidates->clear();
    m_candidates->setHidden(!sequence.divergence || sequence.divergence->candidates.empty());
    if (m_candidates->isHidden())
        return;
    const TokenDivergence &divergence = *sequence.divergence;
    m_candidates->setColumnCount(4);
    m_candidates->setRowCount(static_cast<int>(divergence.candidates.size()));
    m_candidates->setHorizontalHeaderLabels(
        {tr("Candidate"), tr("Target logit"), tr("Bench logit"), tr("Selected by")});
    int row = 0;
    for (const TokenCandidate &candidate : divergence.candidates) {
        QString selection;
        if (candidate.id == sequence.targetTokens[divergence.tokenIndex].id)
            selection = tr("Target, margin %1").arg(divergence.targetMargin, 0, 'g', 3);
        else if (candidate.id == sequence.benchTokens[divergence.tokenIndex].id)
            selection = tr("Bench, margin %1").arg(divergence.benchMargin, 0, 'g', 3);
        addTableCell(*m_candidates, row, 0, toQString(formatToken(m_report->vocabulary.get(), candidate.id)),
                     Qt::AlignLeft);
        addTableCell(*m_candidates, row, 1, QString::number(candidate.targetLogit, 'f', 4), Qt::AlignRight);
        addTableCell(*m_candidates, row, 2, QString::number(candidate.benchLogit, 'f', 4), Qt::AlignRight);
        addTableCell(*m_candidates, row++, 3, selection, Qt::AlignHCenter);
    }
    for (const int column : {0, 1, 2, 3})
        m_candidates->horizontalHeaderItem(column)->setTextAlignment(
            Qt::Alignment(m_candidates->item(0, column)->textAlignment()));
    fitTableHeight(*m_candidates);
}

void GenerationPane::activateToken(int row, int column)
{
    const GeneratedSequence &sequence = m_generation.sequences[m_sequenceIndex];
    const std::vector<GeneratedToken> &tokens = row == 1 ? sequence.benchTokens : sequence.targetTokens;
    if (column >= 0 && std::cmp_less(column, tokens.size()))
        Q_EMIT nodeActivated(m_dumpPairIndex, tokens[static_cast<std::size_t>(column)].pair);
}

void GenerationPane::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        showSequence();
    QWidget::changeEvent(event);
}

bool GenerationPane::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::Show) {
        // The table has its width only after the layout has run.
        QMetaObject::invokeMethod(
            this, [this] { m_tokens->scrollTo(m_tokens->currentIndex(), QAbstractItemView::PositionAtCenter); },
            Qt::QueuedConnection);
    } else if (event->type() == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent *>(event)->key();
        if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
            activateToken(m_tokens->currentRow(), m_tokens->currentColumn());
            return true;
        }
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace driftscope
