// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ProblemsPane.h"

#include "app/window/Session.h"
#include "exporters/SummaryMessages.h"
#include "views/PlainText.h"
#include "views/Theme.h"

#include <QAbstractTableModel>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QStyledItemDelegate>

namespace driftscope {

namespace {

/// A tree view asks for heights without saying how wide the column is.
class WrappingDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const int width = static_cast<const QTreeView *>(parent())->columnWidth(index.column());
        const QRect text
            = option.fontMetrics.boundingRect(0, 0, width - 12, 0, Qt::TextWordWrap, index.data().toString());
        return {width, text.height() + 12};
    }
};

Status getTone(Severity severity)
{
    if (severity == Severity::Info)
        return Status::NotCompared;
    return severity == Severity::Warning ? Status::Inherited : Status::Origin;
}

} // namespace

/// Formats only the problems that are visible, so there is no limit to their number.
class ProblemModel : public QAbstractTableModel
{
public:
    enum Column : std::uint8_t { SeverityColumn, MessageColumn, FileColumn, ColumnCount };

    explicit ProblemModel(QWidget *view)
        : QAbstractTableModel(view)
        , m_view(view)
    {
    }

    void setProblems(Diagnostics problems)
    {
        beginResetModel();
        m_problems = std::move(problems);
        endResetModel();
    }

    /// Without problems, one row says so.
    int rowCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : std::max(1, static_cast<int>(m_problems.size()));
    }

    int columnCount(const QModelIndex &parent) const override { return parent.isValid() ? 0 : ColumnCount; }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
            return {};
        return QStringList{ProblemsPane::tr("Severity"), ProblemsPane::tr("Message"), ProblemsPane::tr("File")}.value(
            section);
    }

    QVariant data(const QModelIndex &index, int role) const override
    {
        const int column = index.column();
        if (!index.isValid() || m_problems.empty())
            return role == Qt::DisplayRole && column == MessageColumn
                ? ProblemsPane::tr("Nothing was repaired or skipped.")
                : QVariant();
        const Diagnostic &problem = m_problems[static_cast<std::size_t>(index.row())];
        if (role == Qt::DisplayRole && column == FileColumn)
            return toQString(problem.file);
        if (role == Qt::DisplayRole)
            return (column == SeverityColumn ? describeSeverity(problem.severity) : problem.message).toQString();
        if (role == Qt::DecorationRole && column == SeverityColumn)
            return statusIcon(getTone(problem.severity), m_view->palette());
        if (role == Qt::ForegroundRole && column == FileColumn)
            return mutedColor(m_view->palette());
        return role == Qt::ToolTipRole && column == FileColumn ? plainTooltip(toQString(problem.file)) : QVariant();
    }

private:
    QWidget *m_view;
    Diagnostics m_problems;
};

ProblemsPane::ProblemsPane(Session &session, QWidget *parent)
    : QTreeView(parent)
    , m_session(session)
    , m_model(new ProblemModel(this))
{
    setObjectName(QStringLiteral("problems"));
    setAccessibleName(tr("Problems"));
    setModel(m_model);
    setItemDelegateForColumn(ProblemModel::MessageColumn, new WrappingDelegate(this));
    setFrameShape(NoFrame);
    setRootIsDecorated(false);
    setAlternatingRowColors(true);
    setWordWrap(true);
    setTextElideMode(Qt::ElideLeft);
    setSelectionMode(ExtendedSelection);
    setVerticalScrollMode(ScrollPerItem);
    header()->setFixedHeight(fontMetrics().height() + 11);
    connect(&session.workspace(), &Workspace::comparisonChanged, this, &ProblemsPane::listProblems);
    connect(&session.workspace(), &Workspace::runResultChanged, this, &ProblemsPane::listProblems);
}

void ProblemsPane::listProblems()
{
    const Workspace &workspace = m_session.workspace();
    Diagnostics problems;
    if (workspace.runResult()) {
        problems = workspace.runResult()->diagnostics;
    } else if (workspace.comparison()) {
        problems = m_session.pipeline()->diagnostics();
        std::ranges::move(workspace.comparison()->diagnostics(), std::back_inserter(problems));
    }
    const auto isSerious = [](const Diagnostic &problem) { return problem.severity != Severity::Info; };
    const std::size_t seriousCount = std::ranges::count_if(problems, isSerious);
    const std::size_t count = problems.size();
    const bool hasFiles
        = std::ranges::any_of(problems, [](const Diagnostic &problem) { return !problem.file.empty(); });
    m_model->setProblems(sortBySeverity(std::move(problems)));
    setColumnHidden(ProblemModel::FileColumn, !hasFiles);
    arrangeColumns();
    Q_EMIT listed(seriousCount, count);
}

void ProblemsPane::keyPressEvent(QKeyEvent *event)
{
    if (!event->matches(QKeySequence::Copy))
        return QTreeView::keyPressEvent(event);
    QStringList lines;
    for (const QItemSelectionRange &range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            QStringList cells;
            for (int column = 0; column < ProblemModel::ColumnCount; ++column)
                cells += m_model->index(row, column).data().toString();
            lines += cells.join(u'\t');
        }
    }
    QApplication::clipboard()->setText(lines.join(u'\n'));
}

void ProblemsPane::resizeEvent(QResizeEvent *event)
{
    QTreeView::resizeEvent(event);
    arrangeColumns();
}

void ProblemsPane::arrangeColumns()
{
    constexpr int severityWidth = 100;
    const int room = viewport()->width() - severityWidth;
    setColumnWidth(ProblemModel::SeverityColumn, severityWidth);
    setColumnWidth(ProblemModel::MessageColumn, isColumnHidden(ProblemModel::FileColumn) ? room : room * 2 / 3);
    scheduleDelayedItemsLayout();
}

} // namespace driftscope
