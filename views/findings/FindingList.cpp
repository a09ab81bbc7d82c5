// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/findings/FindingList.h"

#include "views/PlainText.h"
#include "views/Theme.h"

#include <QAbstractListModel>
#include <QPainter>
#include <QStyledItemDelegate>

namespace driftscope {

namespace {

enum FindingRole { LocationRole = Qt::UserRole, NodeRole, StandingRole };
enum class Standing : std::uint8_t { Open, Suppressed, Resolved };

class FindingDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &) const override
    {
        return {0, 2 * option.fontMetrics.height() + 18};
    }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const QPalette &palette = option.palette;
        const auto standing = static_cast<Standing>(index.data(StandingRole).toInt());
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setBrush(palette.color(QPalette::Active, QPalette::Highlight));
            painter->drawRoundedRect(option.rect.adjusted(6, 1, -6, -1), 5, 5);
        }
        QFont bold = option.font;
        bold.setBold(true);
        painter->setFont(bold);
        const QString number = QString::number(index.row() + 1);
        const QRect badge(option.rect.left() + 13, option.rect.center().y() - 10,
                          std::max(22, QFontMetrics(bold).horizontalAdvance(number) + 10), 22);
        if (standing == Standing::Resolved) {
            statusIcon(Status::Rounding, palette).paint(painter, QRect(badge.topLeft() + QPoint(3, 3), QSize(16, 16)));
        } else {
            painter->setBrush(statusColor(standing == Standing::Open ? Status::Origin : Status::NotCompared, palette));
            painter->drawRoundedRect(badge, 11, 11);
            painter->setPen(palette.base().color());
            painter->drawText(badge, Qt::AlignCenter | Qt::TextDontClip, number);
        }
        const int height = option.fontMetrics.height();
        QRect line(badge.right() + 9, option.rect.top() + 8, option.rect.right() - badge.right() - 20, height);
        painter->setPen(standing == Standing::Open ? palette.color(QPalette::Active, QPalette::Text)
                                                   : mutedColor(palette));
        painter->drawText(line, QFontMetrics(bold).elidedText(index.data().toString(), Qt::ElideRight, line.width()));
        line.translate(0, height + 2);
        painter->setFont(option.font);
        painter->setPen(mutedColor(palette));
        // The end of a node's name is what distinguishes it.
        const QString location = index.data(LocationRole).toString();
        const int nodeWidth = line.width() - option.fontMetrics.horizontalAdvance(location);
        painter->drawText(
            line, Qt::TextSingleLine,
            location + option.fontMetrics.elidedText(index.data(NodeRole).toString(), Qt::ElideLeft, nodeWidth));
        painter->restore();
    }
};

} // namespace

class FindingModel : public QAbstractListModel
{
public:
    using QAbstractListModel::QAbstractListModel;

    void setFindings(ReportFindingsPtr findings, std::vector<Finding> resolved, bool showsLocations)
    {
        beginResetModel();
        m_findings = std::move(findings);
        m_resolved = std::move(resolved);
        m_showsLocations = showsLocations;
        endResetModel();
    }

    int rowCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_findings->size() + m_resolved.size());
    }

    Qt::ItemFlags flags(const QModelIndex &index) const override
    {
        return isResolved(index) ? Qt::NoItemFlags : QAbstractListModel::flags(index);
    }

    QVariant data(const QModelIndex &index, int role) const override
    {
        if (!index.isValid())
            return {};
        const auto row = static_cast<std::size_t>(index.row());
        const Finding &finding = isResolved(index) ? m_resolved[row - m_findings->size()] : (*m_findings)[row].finding;
        const Standing standing = isResolved(index) ? Standing::Resolved
            : finding.isSuppressed                  ? Standing::Suppressed
                                                    : Standing::Open;
        switch (role) {
        case Qt::DisplayRole:
            return formatHeading(finding, standing);
        case Qt::ToolTipRole:
            return plainTooltip(finding.summary.toQString());
        case LocationRole:
            return formatLocation(finding);
        case NodeRole:
            return toQString(finding.node.empty() ? finding.benchNode : finding.node);
        case StandingRole:
            return static_cast<int>(standing);
        default:
            return {};
        }
    }

private:
    bool isResolved(const QModelIndex &index) const { return index.row() >= std::ssize(*m_findings); }

    static QString formatHeading(const Finding &finding, Standing standing)
    {
        QString title = describe(finding.kind).toQString();
        title.replace(0, 1, title.left(1).toUpper());
        if (!finding.repeats.empty())
            title = FindingList::tr("%1 ×%2").arg(title).arg(finding.repeats.size() + 1);
        if (standing == Standing::Open)
            return title;
        return (standing == Standing::Suppressed ? FindingList::tr("Suppressed: %1") : FindingList::tr("Resolved: %1"))
            .arg(title);
    }

    QString formatLocation(const Finding &finding) const
    {
        QStringList parts;
        if (m_showsLocations && finding.step)
            parts += FindingList::tr("step %1").arg(*finding.step);
        if (m_showsLocations && finding.rank)
            parts += FindingList::tr("rank %1").arg(*finding.rank);
        parts += QString(); // The node follows.
        return parts.join(QStringLiteral(" · "));
    }

    ReportFindingsPtr m_findings = std::make_shared<const std::vector<ReportFinding>>();
    std::vector<Finding> m_resolved;
    bool m_showsLocations = false;
};

FindingList::FindingList(QWidget *parent)
    : QListView(parent)
    , m_model(new FindingModel(this))
{
    setModel(m_model);
    setObjectName(QStringLiteral("findings"));
    setAccessibleName(tr("Findings"));
    setItemDelegate(new FindingDelegate(this));
    setFrameShape(NoFrame);
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void FindingList::showFindings(ReportFindingsPtr findings, std::vector<Finding> resolved, bool showsLocations)
{
    m_model->setFindings(std::move(findings), std::move(resolved), showsLocations);
    setVisible(model()->rowCount() > 0);
    updateGeometry();
}

void FindingList::setCurrentRow(int row)
{
    setCurrentIndex(m_model->index(row));
}

void FindingList::currentChanged(const QModelIndex &current, const QModelIndex &previous)
{
    QListView::currentChanged(current, previous);
    Q_EMIT currentRowChanged();
}

QSize FindingList::sizeHint() const
{
    // Half an entry shows that there are more.
    const int count = model()->rowCount();
    return {200, count == 0 ? 0 : int(std::min<double>(count, 4.5) * sizeHintForRow(0)) + 4};
}

} // namespace driftscope
