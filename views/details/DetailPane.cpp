// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/details/DetailPane.h"

#include "compare/inspect/InspectedTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/operators/BoundArguments.h"
#include "model/Names.h"
#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/details/DetailText.h"
#include "views/details/ValueList.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeView>
#include <QtMath>

namespace driftscope {
namespace {

/// Sibling values share the start of their names, and often the end too.
class MiddleElidingDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem *option, const QModelIndex &index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->textElideMode = Qt::ElideMiddle;
    }
};

} // namespace

DetailPane::DetailPane(Workspace &workspace, QWidget *parent)
    : QScrollArea(parent)
    , m_workspace(workspace)
    , m_placeholder(createPlaceholderLabel(tr("Select a node to see its inputs, parameters and outputs.")))
    , m_content(new QWidget)
    , m_icon(new QLabel)
    , m_title(addText(tr("Node")))
    , m_status(new QLabel)
    , m_nodeText(addText(tr("About the node")))
    , m_values(new ValueList(this))
    , m_valueView(new QTreeView)
    , m_rowTitle(addText(tr("Value")))
    , m_inspect(new QToolButton)
    , m_rowText(addText(tr("About the value")))
{
    setAccessibleName(tr("Details"));
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(300);
    m_inspect->setText(tr("Inspect"));
    m_inspect->setToolTip(tr("Show this tensor's elements in the inspector"));
    setUpValues();

    auto *heading = new QHBoxLayout;
    heading->addWidget(m_title, 1);
    heading->addWidget(m_icon);
    heading->addWidget(m_status);
    auto *rowHeading = new QHBoxLayout;
    rowHeading->addWidget(m_rowTitle, 1);
    rowHeading->addWidget(m_inspect);
    auto *column = new QVBoxLayout(m_content);
    column->setContentsMargins({});
    column->setSpacing(3);
    column->addLayout(heading);
    column->addWidget(m_nodeText);
    column->addSpacing(5);
    column->addWidget(m_valueView);
    column->addSpacing(5);
    column->addLayout(rowHeading);
    column->addWidget(m_rowText);
    column->addStretch(1);

    auto *page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    auto *pageLayout = new QVBoxLayout(page);
    pageLayout->setContentsMargins(12, 10, 12, 10);
    pageLayout->addWidget(m_placeholder);
    pageLayout->addWidget(m_content);
    setWidget(page);

    connect(m_inspect, &QToolButton::clicked, this, &DetailPane::inspect);
    connect(&workspace, &Workspace::selectionChanged, this, [this] {
        if (!m_values->shows(m_workspace.comparison(), m_workspace.selectedPair()))
            showNode();
        showRow();
    });
    showNode();
    showRow();
}

// Unlike a label, a text browser can break a long name anywhere.
QTextBrowser *DetailPane::addText(const QString &name)
{
    auto *text = new QTextBrowser;
    text->setAccessibleName(name);
    text->setFrameShape(NoFrame);
    text->setOpenLinks(false);
    text->setFocusPolicy(Qt::ClickFocus);
    text->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    text->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    text->document()->setDocumentMargin(0);
    connect(text->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, text,
            [text](QSizeF size) { text->setFixedHeight(qCeil(size.height())); });
    connect(text, &QTextBrowser::anchorClicked, this, [this](const QUrl &link) {
        const AlignedValueId row(link.path().toUInt());
        m_workspace.select(m_workspace.comparison()->alignment->rows[row].pair, row);
    });
    return text;
}

void DetailPane::setUpValues()
{
    m_valueView->setAccessibleName(tr("Inputs, parameters and outputs"));
    m_valueView->setModel(m_values);
    m_valueView->setRootIsDecorated(false);
    m_valueView->setUniformRowHeights(true);
    m_valueView->setAllColumnsShowFocus(true);
    m_valueView->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QHeaderView *header = m_valueView->header();
    header->setStretchLastSection(false);
    header->setSectionsMovable(false);
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setSectionResizeMode(ValueList::NameSection, QHeaderView::Interactive);
    header->setSectionResizeMode(ValueList::ErrorSection, QHeaderView::Fixed);
    m_valueView->setItemDelegateForColumn(ValueList::NameSection, new MiddleElidingDelegate(this));
    header->resizeSection(ValueList::ErrorSection, fontMetrics().horizontalAdvance(QStringLiteral("0.00888")) + 10);

    const auto choose = [this](const QModelIndex &index) {
        if (index.isValid() && !m_isFollowing)
            m_workspace.select(m_workspace.selectedPair(), m_values->rowAt(index));
    };
    connect(m_valueView->selectionModel(), &QItemSelectionModel::currentRowChanged, this, choose);
    connect(m_valueView, &QTreeView::clicked, this, choose);
    connect(m_valueView, &QTreeView::activated, this, &DetailPane::inspect);
}

void DetailPane::showNode()
{
    const ComparisonPtr &comparison = m_workspace.comparison();
    const AlignedNodeId pair = m_workspace.selectedPair();
    m_values->show(comparison, pair, palette());
    m_placeholder->setVisible(!pair);
    m_content->setVisible(static_cast<bool>(pair));
    if (!pair)
        return;

    const Alignment &alignment = *comparison->alignment;
    const Status status = comparison->evaluation->pairs[pair].status;
    const QString label = toQString(formatShortLabel(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair)));
    m_title->setHtml(QStringLiteral("<big><b>%1</b></big>").arg(label.toHtmlEscaped()));
    m_icon->setPixmap(statusIcon(status, palette()).pixmap(16));
    m_status->setText(QStringLiteral("<b style='color:%1'>%2</b>")
                          .arg(statusColor(status, palette()).name(),
                               describe(status, comparison->evaluation->rules).toQString().toHtmlEscaped()));
    for (QLabel *part : {m_icon, m_status})
        part->setVisible(!alignment.isSingleRun() || status >= Status::Inherited);
    m_nodeText->setHtml(DetailText(*comparison, palette()).ofNode(pair));

    m_valueView->setVisible(m_values->rowCount() > 0);
    m_valueView->setColumnHidden(ValueList::BenchSection, alignment.isSingleRun());
    m_valueView->setColumnHidden(ValueList::ErrorSection, alignment.isSingleRun());
    fitValueList();
    verticalScrollBar()->setValue(0);
}

void DetailPane::fitValueList()
{
    // The list takes up to a third of a tall pane.
    constexpr int minVisibleRows = 8;
    const int rowHeight = std::max(1, m_valueView->sizeHintForRow(0));
    const int visibleRows = std::min(m_values->rowCount(), std::max(minVisibleRows, height() / 3 / rowHeight));
    m_valueView->setFixedHeight(m_valueView->header()->sizeHint().height() + visibleRows * rowHeight
                                + 2 * m_valueView->frameWidth());

    constexpr int maxMeasuredRows = 200;
    constexpr int decorationWidth = 32;
    int nameWidth = fontMetrics().horizontalAdvance(QStringLiteral("output.0"));
    for (int row = 0; row < std::min(m_values->rowCount(), maxMeasuredRows); ++row)
        nameWidth = std::max(
            nameWidth, fontMetrics().horizontalAdvance(m_values->index(row, ValueList::NameSection).data().toString()));
    const int maxPercent = m_valueView->isColumnHidden(ValueList::BenchSection) ? 60 : 38;
    m_valueView->header()->resizeSection(ValueList::NameSection,
                                         std::min(nameWidth + decorationWidth, width() * maxPercent / 100));
}

void DetailPane::resizeEvent(QResizeEvent *event)
{
    QScrollArea::resizeEvent(event);
    fitValueList();
}

void DetailPane::showRow()
{
    const ComparisonPtr &comparison = m_workspace.comparison();
    m_row = m_workspace.selectedRow();
    if (!m_row && m_workspace.selectedPair())
        m_row = findWorstRow(*comparison, m_workspace.selectedPair());
    m_rowTitle->setVisible(static_cast<bool>(m_row));
    m_rowText->setVisible(static_cast<bool>(m_row));
    if (!m_row) {
        m_inspect->hide();
        return;
    }
    const QScopedValueRollback following(m_isFollowing, true);
    m_valueView->setCurrentIndex(m_values->indexOf(m_row));
    const Alignment &alignment = *comparison->alignment;
    const AlignedValue &row = alignment.rows[m_row];
    const QString label
        = toQString(formatNamedSlotLabel(alignment.getPrimaryDump(m_row), alignment.getPrimaryValueId(m_row)));
    m_rowTitle->setHtml(QStringLiteral("<b>%1</b>").arg(label.toHtmlEscaped()));
    m_rowText->setHtml(DetailText(*comparison, palette()).ofRow(m_row));
    m_inspect->setVisible(hasElements(*alignment.target, row.target) || hasElements(*alignment.bench, row.bench));
}

void DetailPane::inspect()
{
    if (m_inspect->isHidden())
        return;
    m_workspace.select(m_workspace.selectedPair(), m_row);
    Q_EMIT inspectRequested();
}

void DetailPane::changeEvent(QEvent *event)
{
    QScrollArea::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && widget()) {
        showNode();
        showRow();
    }
}

} // namespace driftscope
