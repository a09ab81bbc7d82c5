// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/table/TableModel.h"

#include "model/InputKind.h"
#include "model/Names.h"
#include "views/ColumnTitle.h"
#include "views/PlainText.h"
#include "views/rows/Roles.h"

#include <cmath>

namespace driftscope {

namespace {

bool isOneOf(std::string_view header, std::initializer_list<std::string_view> headers)
{
    return std::ranges::find(headers, header) != headers.end();
}

/// A screen shows a few columns, so the verdict and the metrics come before the rest of the report's.
std::vector<Column> columnsForScreen(const Comparison &comparison)
{
    std::vector<Column> columns = getColumns(comparison);
    std::ranges::stable_sort(columns, {}, [](const Column &column) {
        if (isOneOf(column.header, {"NPU Name", "Status", "Relative L2 Error"}))
            return 0;
        return column.isMetric ? 1 : 2;
    });
    return columns;
}

bool isUsuallyShown(const Column &column, bool isSingleRun)
{
    const std::string_view header = column.header;
    if (isSingleRun && (column.isMetric || header.starts_with("B") || header.starts_with("Pair")))
        return false;
    return !header.contains("Requires_grad") && !header.ends_with("Count")
        && !isOneOf(header, {"Result", "NPU_Stack_Info", "Data_name", "Micro Step", "Recomputed"});
}

int getCharacterWidth(std::string_view header)
{
    if (isOneOf(header, {"NPU Name", "Bench Name", "Err_message", "Source Line", "NPU_Stack_Info", "Data_name"}))
        return 38;
    return header == "Module Path" ? 24 : std::clamp(int(header.size()) * 9 / 10, 11, 22);
}

} // namespace

void TableModel::show(FilteredPtr filtered)
{
    beginResetModel();
    m_filtered = std::move(filtered);
    if (m_filtered->comparison)
        m_columns = columnsForScreen(*m_filtered->comparison);
    m_order = m_filtered->isEverything ? nullptr : std::shared_ptr<const RowOrder>(m_filtered, &m_filtered->rows);
    endResetModel();
    arrange();
}

int TableModel::sortColumn() const
{
    const auto found = std::ranges::find(m_columns, m_sortHeader, &Column::header);
    return found == m_columns.end() ? -1 : int(found - m_columns.begin());
}

void TableModel::sort(int column, Qt::SortOrder order)
{
    m_sortHeader = column >= 0 && column < columnCount() ? m_columns[column].header : std::string_view();
    m_sortOrder = order;
    m_sortHeader.empty() ? show(m_filtered) : arrange();
}

std::function<RowOrder(const TaskContext &)>
TableModel::rowSource(std::function<void(const TaskContext &, RowOrder)> onFirstRows) const
{
    const std::optional<Column> column = sortColumn() < 0 ? std::nullopt : std::optional(m_columns[sortColumn()]);
    return
        [filtered = m_filtered, column, order = m_sortOrder, early = std::move(onFirstRows)](const TaskContext &task) {
            RowOrder rows = filtered->rows;
            if (!filtered->comparison)
                return rows;
            if (filtered->isEverything) {
                rows.reserve(filtered->comparison->alignment->rows.size());
                for (const AlignedValueId row : filtered->comparison->alignment->rows.ids())
                    rows.push_back(row);
            }
            if (!column)
                return rows;
            const std::function<void(RowOrder)> onFirst = [&](RowOrder first) { early(task, std::move(first)); };
            return sortRows(*filtered->comparison, std::move(rows), *column, order, task, early ? onFirst : nullptr);
        };
}

void TableModel::arrange()
{
    if (sortColumn() < 0 || !m_filtered->comparison)
        return m_job.cancel();
    const auto showFirstRows = [this](const TaskContext &task, RowOrder rows) {
        m_job.post(task, [this, order = std::make_shared<const RowOrder>(std::move(rows))] { showOrder(order); });
    };
    m_job.start(rowSource(showFirstRows),
                [this](RowOrder rows) { showOrder(std::make_shared<const RowOrder>(std::move(rows))); });
}

void TableModel::showOrder(std::shared_ptr<const RowOrder> order)
{
    m_order = std::move(order);
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int TableModel::getLine(AlignedNodeId pair, AlignedValueId row) const
{
    if (!pair || !m_filtered->comparison)
        return -1;
    const IdRange<AlignedValueId> rows
        = row ? IdRange<AlignedValueId>{row.index(), 1} : m_filtered->comparison->alignment->pairs[pair].rows;
    if (!m_order)
        return rows.empty() ? -1 : int(rows.first);
    const auto found = std::ranges::find_if(*m_order, [&](AlignedValueId shown) { return rows.contains(shown); });
    return found == m_order->end() ? -1 : int(found - m_order->begin());
}

int TableModel::rowCount(const QModelIndex &parent) const
{
    if (parent.isValid() || !m_filtered->comparison)
        return 0;
    return int(m_order ? m_order->size() : m_filtered->comparison->alignment->rows.size());
}

int TableModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_columns.size());
}

QString TableModel::text(AlignedValueId row, const Column &column, bool isExact) const
{
    constexpr std::size_t longestShown = 300;
    const Comparison &comparison = *m_filtered->comparison;
    const AlignedValue &values = comparison.alignment->rows[row];
    if (!isExact && column.header == "Status")
        return describe(comparison.evaluation->rows[row].status, comparison.evaluation->rules).toQString();
    if (!isExact && column.header == "NPU Name" && !values.target)
        return TranslatableMessage::tr("bench: %1").arg(formatRowName(comparison.bench(), values.bench)).toQString();
    Cell cell;
    column.read(comparison, row, cell);
    if (cell.kind == Cell::Kind::Text)
        return toQString(isExact ? cell.text : cell.text.substr(0, longestShown));
    if (isExact || cell.kind == Cell::Kind::Integer || !std::isfinite(cell.number))
        return toQString(cell.toString());
    return cell.kind == Cell::Kind::Percent ? QString::number(cell.number, 'g', 4) + u'%'
                                            : QString::number(cell.number, 'g', 5);
}

QVariant TableModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const AlignedValueId row = rowAt(index.row());
    const Column &column = m_columns[index.column()];
    const Status status = m_filtered->comparison->evaluation->rows[row].status;
    switch (role) {
    case Qt::DisplayRole:
        return text(row, column, false);
    case ExactTextRole:
        return text(row, column, true);
    case Qt::ToolTipRole:
        return plainTooltip(text(row, column, true));
    case Qt::TextAlignmentRole:
        return int(column.isMetric ? Qt::AlignRight : Qt::AlignLeft);
    case TintRole:
        return status == Status::Unpaired || status == Status::Origin ? int(status) : QVariant();
    case IconRole:
        return index.column() == 0 ? int(status) : QVariant();
    case StatusRole:
        return column.header == "Status" && status >= Status::Inherited ? int(status) : QVariant();
    case IsMutedRole:
        return column.header == "Status" || status == Status::NotCompared || status == Status::Unpaired
            || (column.isMetric && !m_filtered->comparison->alignment->getPrimaryValue(row).isTensor());
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column &column = m_columns[section];
    switch (role) {
    case Qt::DisplayRole:
        return formatTitle(column);
    case ColumnKeyRole:
        return toQString(column.header);
    case Qt::ToolTipRole:
        return column.description.toQString();
    case Qt::TextAlignmentRole:
        return int(Qt::AlignVCenter | (column.isMetric ? Qt::AlignRight : Qt::AlignLeft));
    case IsShownByDefaultRole:
        return isUsuallyShown(column,
                              m_filtered->comparison && m_filtered->comparison->alignment->isSingleRun()
                                  && !holdsTextValues(m_filtered->comparison->target()));
    case StretchRole:
        return section == 0 ? 1 : 0;
    case CharacterWidthRole:
        return getCharacterWidth(column.header);
    default:
        return {};
    }
}

} // namespace driftscope
