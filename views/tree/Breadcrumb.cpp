// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/tree/Breadcrumb.h"

#include "model/Names.h"
#include "views/Theme.h"
#include "views/Workspace.h"

#include <QEvent>

namespace driftscope {
namespace {

/// The short label of @p pair, without the class of a module.
QString formatCrumb(const Alignment &alignment, AlignedNodeId pair)
{
    const Node &node = alignment.getPrimaryNode(pair);
    const QString label = toQString(formatShortLabel(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair)));
    const AlignedNodeId parent = alignment.tree.parent(pair);
    if (node.direction == Direction::Gradient && parent && alignment.getPrimaryNode(parent).path == node.path)
        return TranslatableMessage::tr("parameter gradients").toQString();
    const QString name = node.kind == NodeKind::Module && node.path ? label.left(label.lastIndexOf(u" (")) : label;
    return node.direction == Direction::Backward && !parent ? Breadcrumb::tr("%1 (backward)").arg(name) : name;
}

} // namespace

Breadcrumb::Breadcrumb(Workspace &workspace, QWidget *parent)
    : QLabel(parent)
    , m_workspace(workspace)
{
    setObjectName(QStringLiteral("breadcrumb"));
    setAccessibleName(tr("Path of the selected node"));
    setTextFormat(Qt::RichText);
    setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setContentsMargins(8, 0, 8, 0);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(fontMetrics().height() + 8);
    // Queued, because the selection replaces the text whose link is being activated.
    connect(
        this, &QLabel::linkActivated, this,
        [this](const QString &link) {
            const ComparisonPtr &comparison = m_workspace.comparison();
            if (comparison && link.toUInt() < comparison->alignment->pairs.size())
                m_workspace.select(AlignedNodeId(link.toUInt()));
        },
        Qt::QueuedConnection);
    connect(&workspace, &Workspace::selectionChanged, this, &Breadcrumb::showSelection);
}

void Breadcrumb::showSelection()
{
    const QString separator = QStringLiteral(" › ");
    const QFontMetrics metrics = fontMetrics();
    int room = contentsRect().width() - metrics.horizontalAdvance(u'…' + separator);
    QStringList crumbs;
    for (AlignedNodeId pair = m_workspace.selectedPair(); pair;
         pair = m_workspace.comparison()->alignment->tree.parent(pair)) {
        const QString name = formatCrumb(*m_workspace.comparison()->alignment, pair).simplified();
        if (crumbs.empty()) {
            crumbs += metrics.elidedText(name, Qt::ElideLeft, room).toHtmlEscaped();
        } else if (metrics.horizontalAdvance(name) > room) {
            crumbs.prepend(QStringLiteral("…"));
            break;
        } else {
            crumbs.prepend(
                QStringLiteral("<a href='%1' style='text-decoration:none;color:%2'>%3</a>")
                    .arg(QString::number(pair.index()), palette().color(QPalette::Link).name(), name.toHtmlEscaped()));
        }
        room -= metrics.horizontalAdvance(name + separator);
    }
    setText(
        crumbs.join(QStringLiteral("<span style='color:%1'>%2</span>").arg(mutedColor(palette()).name(), separator)));
}

void Breadcrumb::changeEvent(QEvent *event)
{
    QLabel::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        showSelection();
}

void Breadcrumb::resizeEvent(QResizeEvent *event)
{
    QLabel::resizeEvent(event);
    showSelection();
}

} // namespace driftscope
