// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/ElementsPage.h"

#include "compare/inspect/Blocks.h"
#include "views/JobTracker.h"
#include "views/inspector/ValueGridModel.h"
#include "views/plots/PlotStyle.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTableView>
#include <QTreeWidget>

namespace driftscope {

ElementsPage::ElementsPage(QWidget *parent)
    : QWidget(parent)
    , m_worstTitle(new QLabel)
    , m_worstList(new QTreeWidget)
    , m_gridTitle(new QLabel)
    , m_index(new QLineEdit)
    , m_grid(new QTableView)
    , m_model(new ValueGridModel(this))
    , m_job(new JobTracker(this))
{
    setFont(captionFont(font()));
    m_worstList->setAccessibleName(tr("Worst elements"));
    m_worstList->setHeaderLabels({tr("Index"), tr("Target"), tr("Bench"), tr("Error")});
    m_worstList->setRootIsDecorated(false);
    m_worstList->setUniformRowHeights(true);
    m_worstList->setAllColumnsShowFocus(true);
    m_index->setAccessibleName(tr("Go to index"));
    m_index->setPlaceholderText(tr("Go to index"));
    m_index->setMaximumWidth(130);
    for (QLabel *title : {m_worstTitle, m_gridTitle})
        title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setUpGrid();

    auto *bar = new QHBoxLayout;
    bar->addWidget(m_gridTitle, 1);
    bar->addWidget(m_index, 1);
    auto *layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(3);
    layout->addWidget(m_worstTitle, 0, 0);
    layout->addWidget(m_worstList, 1, 0);
    layout->addLayout(bar, 0, 1);
    layout->addWidget(m_grid, 1, 1);
    layout->setColumnStretch(1, 1);

    connect(m_worstList, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem *item) {
        if (item)
            goTo(item->data(0, Qt::UserRole).toLongLong());
    });
    connect(m_index, &QLineEdit::returnPressed, this, &ElementsPage::goToTypedIndex);
    connect(m_job, &JobTracker::failed, this, &ElementsPage::failed);
}

void ElementsPage::setUpGrid()
{
    m_grid->setAccessibleName(tr("Values"));
    m_grid->setModel(m_model);
    m_grid->setSelectionMode(QAbstractItemView::SingleSelection);
    m_grid->setCornerButtonEnabled(false);
    m_grid->setTabKeyNavigation(false);
    m_grid->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance(QStringLiteral("-0.000888888"))
                                                      + 10);
    m_grid->verticalHeader()->setMinimumSectionSize(1);
    m_grid->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_grid->verticalHeader()->setMinimumWidth(2 * fontMetrics().height());
    for (QHeaderView *header : {m_grid->horizontalHeader(), m_grid->verticalHeader()}) {
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setSectionsClickable(false);
    }
    m_grid->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_grid->addAction(tr("Copy"), QKeySequence::Copy, this, &ElementsPage::copyElement)
        ->setShortcutContext(Qt::WidgetShortcut);
    m_grid->viewport()->installEventFilter(this);
    for (QScrollBar *scrollBar : {m_grid->horizontalScrollBar(), m_grid->verticalScrollBar()})
        connect(scrollBar, &QScrollBar::valueChanged, this, &ElementsPage::loadVisibleCells);
}

void ElementsPage::reset(const TensorReference &subject, const TensorMetadata &facts, const TensorSlice2D &plane)
{
    m_job->cancel();
    m_model->clear();
    m_subject = subject;
    m_facts = facts;
    m_plane = plane;
    m_position.reset();
    m_worst.clear();
    m_index->clear();
    m_worstList->headerItem()->setText(2, facts.getBenchLabel());
    m_worstList->setColumnHidden(1, !facts.hasTarget);
    m_worstList->setColumnHidden(2, !facts.hasBench);
    m_worstList->setColumnHidden(3, facts.isAlone());
    m_worstTitle->setText(tr("Reading…"));
    m_grid->verticalHeader()->setDefaultSectionSize((facts.isAlone() ? 1 : 2) * fontMetrics().lineSpacing() + 6);
    paintWorst();
    if (subject.row)
        showPosition(0);
}

void ElementsPage::setPlane(const TensorSlice2D &plane)
{
    m_plane = plane;
    std::vector<std::int64_t> indices = getIndices(m_position.value_or(0), m_facts.shape.dimensions);
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        if (plane.indices[axis] != TensorSlice2D::allIndices && std::cmp_not_equal(axis, plane.rowAxis)
            && std::cmp_not_equal(axis, plane.columnAxis))
            indices[axis] = plane.indices[axis];
    }
    goTo(getPosition(indices, m_facts.shape.dimensions));
}

void ElementsPage::showWorst(const std::vector<ElementPair> &worst)
{
    m_worst = worst;
    if (m_facts.isAlone())
        m_worstTitle->setText(tr("<b>Largest elements</b>"));
    else
        m_worstTitle->setText(worst.empty() ? tr("<b>No element differs</b>") : tr("<b>Worst elements</b>"));
    paintWorst();
    if (!m_position && !worst.empty())
        m_worstList->setCurrentItem(m_worstList->topLevelItem(0));
}

void ElementsPage::paintWorst()
{
    m_worstList->clear();
    for (const ElementPair &element : m_worst) {
        auto *item = new QTreeWidgetItem(m_worstList,
                                         {m_facts.indexOf(element), elementText(element.target, 5),
                                          elementText(element.bench, 5), plotNumber(element.absoluteError)});
        item->setData(0, Qt::UserRole, qint64(element.position));
        for (int column = 0; column < item->columnCount(); ++column) {
            item->setToolTip(column, m_facts.formatTooltip(element));
            if (std::isinf(element.absoluteError))
                item->setForeground(column, nonFiniteColor(palette()));
        }
    }
    int width = m_worstList->verticalScrollBar()->sizeHint().width() + 2 * m_worstList->frameWidth();
    m_worstList->header()->setStretchLastSection(false);
    for (int column = 0; column < m_worstList->columnCount(); ++column) {
        m_worstList->resizeColumnToContents(column);
        width += m_worstList->columnWidth(column);
    }
    m_worstList->setMaximumWidth(width);
    m_worstList->setMinimumWidth(std::min(width, 320));
    const auto finite = std::ranges::find_if(
        m_worst, [](const ElementPair &element) { return std::isfinite(element.absoluteError); });
    m_model->setTint(palette(), finite == m_worst.end() ? 0 : finite->absoluteError);
}

void ElementsPage::goTo(std::int64_t position)
{
    m_position = position;
    showPosition(position);
}

void ElementsPage::showPosition(std::int64_t position)
{
    m_plane.indices = getIndices(position, m_facts.shape.dimensions);
    QStringList slice;
    for (const std::int64_t index : m_plane.indices)
        slice << QString::number(index);
    const auto take = [&](int axis) -> std::int64_t {
        if (axis == TensorSlice2D::noAxis)
            return 0;
        slice[axis] = u':';
        return m_plane.indices[static_cast<std::size_t>(axis)];
    };
    const QModelIndex cell = m_model->showPlane(m_facts, m_plane, take(m_plane.rowAxis), take(m_plane.columnAxis));
    const QString pairTitle = m_facts.isReference ? tr("<b>Values</b> at [%1], target above reference")
                                                  : tr("<b>Values</b> at [%1], target above bench");
    m_gridTitle->setText(
        (m_facts.isAlone() ? tr("<b>Values</b> at [%1]") : pairTitle).arg(slice.join(QStringLiteral(", "))));
    m_grid->setCurrentIndex(cell);
    m_grid->scrollTo(cell, QAbstractItemView::PositionAtCenter);
    loadVisibleCells();
}

void ElementsPage::goToTypedIndex()
{
    static const QRegularExpression number(QStringLiteral("-?\\d+"));
    const std::vector<std::int64_t> &dimensions = m_facts.shape.dimensions;
    std::vector<std::int64_t> indices(dimensions.size());
    QRegularExpressionMatchIterator typed = number.globalMatch(m_index->text());
    for (std::size_t axis = 0; axis < indices.size() && typed.hasNext(); ++axis) {
        const std::int64_t index = typed.next().captured().toLongLong();
        indices[axis] = std::clamp<std::int64_t>(index < 0 ? index + dimensions[axis] : index, 0, dimensions[axis] - 1);
    }
    goTo(getPosition(indices, dimensions));
    m_index->setText(toQString(makeShape(indices).text));
}

void ElementsPage::loadVisibleCells()
{
    constexpr std::int64_t margin = 24;
    if (m_model->rowCount() == 0 || !isVisible())
        return;
    const int top = std::max(m_grid->rowAt(0), 0);
    const int left = std::max(m_grid->columnAt(0), 0);
    const int rows = m_grid->height() / m_grid->verticalHeader()->defaultSectionSize() + 1;
    const int columns = m_grid->width() / m_grid->horizontalHeader()->defaultSectionSize() + 1;
    const QModelIndex corner = m_model->index(std::min(top + rows, m_model->rowCount() - 1),
                                              std::min(left + columns, m_model->columnCount() - 1));
    if (m_model->getElementAt(m_model->index(top, left)) && m_model->getElementAt(corner)) {
        m_job->cancel();
        return;
    }
    const ElementWindow expected{m_model->firstRow() + top - margin, m_model->firstColumn() + left - margin,
                                 rows + 2 * margin, columns + 2 * margin};
    m_job->start([subject = m_subject, plane = m_plane,
                  expected](const TaskContext &task) { return readWindow(subject.open(task), plane, expected, task); },
                 [this](ElementWindow window) { m_model->setWindow(std::move(window)); });
}

void ElementsPage::copyElement() const
{
    if (const ElementPair *element = m_model->getElementAt(m_grid->currentIndex())) {
        QStringList fields = {m_facts.indexOf(*element), elementText(element->target, QLocale::FloatingPointShortest)};
        if (!m_facts.isAlone())
            fields << elementText(element->bench, QLocale::FloatingPointShortest);
        QGuiApplication::clipboard()->setText(fields.join(u'\t'));
    }
}

bool ElementsPage::isBusy() const
{
    return m_job->isRunning();
}

bool ElementsPage::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::PaletteChange) {
        paintWorst();
    } else if (event->type() == QEvent::Show) {
        // Only now does the grid have the size that centring needs.
        QMetaObject::invokeMethod(
            this, [this] { m_grid->scrollTo(m_grid->currentIndex(), QAbstractItemView::PositionAtCenter); },
            Qt::QueuedConnection);
        loadVisibleCells();
    } else if (event->type() == QEvent::Resize) {
        loadVisibleCells();
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace driftscope
