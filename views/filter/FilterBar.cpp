// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/filter/FilterBar.h"

#include "compare/alignment/StructureChange.h"
#include "exporters/columns/Columns.h"
#include "views/Icons.h"
#include "views/PlainText.h"
#include "views/Theme.h"
#include "views/filter/ActiveFilter.h"

#include <QComboBox>
#include <QEvent>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>
#include <QWidgetAction>

namespace driftscope {

template<typename Set, typename Enum>
QAction *FilterBar::createSwitch(const char *name, const QString &text, Set Filter::*set, Enum value)
{
    const auto bit = static_cast<std::size_t>(value);
    auto *action = new QAction(text, this);
    action->setObjectName(QLatin1String(name));
    action->setCheckable(true);
    connect(action, &QAction::triggered, this, [this, set, bit](bool isOn) {
        Filter edited = m_filter.filter();
        (edited.*set)[bit] = isOn;
        m_filter.setFilter(std::move(edited));
    });
    connect(&m_filter, &ActiveFilter::filterChanged, action,
            [this, action, set, bit] { action->setChecked((m_filter.filter().*set)[bit]); });
    return action;
}

FilterBar::FilterBar(ActiveFilter &filter, QWidget *parent)
    : QToolBar(parent)
    , m_filter(filter)
{
    setAccessibleName(tr("Filters"));
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_more = addAction(lineIcon("filter"), QString());
    m_more->setToolTip(tr("Filter by direction, kind, structure or a metric"));
    m_more->setMenu(createMenu());
    static_cast<QToolButton *>(widgetForAction(m_more))->setPopupMode(QToolButton::InstantPopup);
    addSeparator();

    constexpr std::array names
        = {"showIdentical", "showRounding", "showNotCompared", "showUnpaired", "showInherited", "showOrigin"};
    for (std::size_t status = statusCount; status-- > 0;) {
        m_statuses[status] = createSwitch(names[status], {}, &Filter::statuses, status);
        m_statuses[status]->setToolTip(tr("Show only the nodes with this status"));
        addAction(m_statuses[status]);
    }
    m_count = plainLabel({});
    m_count->setForegroundRole(QPalette::PlaceholderText);
    m_count->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_count->setContentsMargins(0, 0, 6, 0);
    m_count->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(m_count);
    // Last, so that its coming and going moves no switch under the pointer.
    m_clear = addAction(lineIcon("close"), tr("Clear"), this, [this] {
        m_threshold->clear();
        m_filter.setFilter({.isRegularExpression = m_filter.filter().isRegularExpression});
    });
    m_clear->setObjectName(QStringLiteral("clearFilters"));
    m_clear->setToolTip(tr("Clear the search and every filter"));

    connect(&filter, &ActiveFilter::resultChanged, this, &FilterBar::showState);
    showState();
}

QMenu *FilterBar::createMenu()
{
    auto *menu = new QMenu(this);
    menu->addActions({
        createSwitch("showForward", tr("Forward"), &Filter::directions, Direction::Forward),
        createSwitch("showBackward", tr("Backward"), &Filter::directions, Direction::Backward),
        createSwitch("showGradients", tr("Parameter Gradients"), &Filter::directions, Direction::Gradient),
    });
    menu->addSeparator();
    menu->addActions({
        createSwitch("showModules", tr("Modules"), &Filter::kinds, NodeKind::Module),
        createSwitch("showCalls", tr("API Calls"), &Filter::kinds, NodeKind::Api),
        createSwitch("showSaved", tr("Saved Values"), &Filter::kinds, NodeKind::Saved),
    });
    menu->addSeparator();
    menu->addActions({
        createSwitch("showAdded", tr("Added in the Target"), &Filter::structureChanges, StructureChange::Added),
        createSwitch("showRemoved", tr("Removed from the Target"), &Filter::structureChanges, StructureChange::Removed),
        createSwitch("showReshaped", tr("Changed in Shape"), &Filter::structureChanges, StructureChange::Shape),
    });
    menu->addSeparator();
    auto *threshold = new QWidgetAction(menu);
    threshold->setDefaultWidget(createThresholdEditor());
    menu->addAction(threshold);
    connect(menu, &QMenu::aboutToShow, this, &FilterBar::listMetrics);
    return menu;
}

QWidget *FilterBar::createThresholdEditor()
{
    auto *editor = new QWidget;
    m_metric = new QComboBox;
    m_metric->setObjectName(QStringLiteral("filterMetric"));
    m_metric->setMinimumContentsLength(20);
    m_threshold = new QLineEdit;
    m_threshold->setObjectName(QStringLiteral("filterThreshold"));
    m_threshold->setPlaceholderText(tr("A number, such as 1e-3"));
    auto *form = new QFormLayout(editor);
    form->addRow(tr("Metric"), m_metric);
    form->addRow(tr("Worse than"), m_threshold);

    const auto edit = [this] {
        bool isNumber = false;
        const double number = m_threshold->text().remove(u'%').replace(u',', u'.').toDouble(&isNumber);
        Filter edited = m_filter.filter();
        edited.metric = m_metric->currentText().toStdString();
        edited.threshold = isNumber ? std::optional(number) : std::nullopt;
        m_filter.setFilter(std::move(edited));
    };
    connect(m_metric, &QComboBox::activated, this, edit);
    connect(m_threshold, &QLineEdit::textChanged, this, edit);
    return editor;
}

void FilterBar::listMetrics()
{
    m_metric->clear();
    if (const ComparisonPtr &comparison = m_filter.result()->comparison) {
        for (const Column &column : getColumns(*comparison)) {
            if (column.isMetric)
                m_metric->addItem(toQString(column.header));
        }
    }
    const int chosen = m_metric->findText(toQString(m_filter.filter().metric));
    m_metric->setCurrentIndex(chosen >= 0 ? chosen : m_metric->count() - 1);
}

void FilterBar::showState()
{
    const Filter &filter = m_filter.filter();
    const Filtered &result = *m_filter.result();
    const std::size_t menuCount = filter.directions.count() + filter.kinds.count() + filter.structureChanges.count()
        + (filter.threshold ? 1 : 0);
    m_more->setText(menuCount == 0 ? tr("Filter") : tr("Filter (%1)").arg(menuCount));
    m_clear->setVisible(filter.isActive());
    m_count->setText(result.isEverything ? m_filter.problem() : tr("Found: %L1").arg(result.passingCount));
    if (!result.comparison)
        return;
    const Evaluation &evaluation = *result.comparison->evaluation;
    for (std::size_t index = 0; index < statusCount; ++index) {
        const auto status = static_cast<Status>(index);
        const std::size_t count = evaluation.coverage.nodesByStatus[index];
        m_statuses[index]->setText(
            QStringLiteral("%L1 %2").arg(count).arg(describe(status, evaluation.rules).toQString()));
        m_statuses[index]->setIcon(statusIcon(status, palette()));
        m_statuses[index]->setVisible(count > 0 || filter.statuses[index]);
    }
}

void FilterBar::changeEvent(QEvent *event)
{
    QToolBar::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && m_count)
        showState();
}

} // namespace driftscope
