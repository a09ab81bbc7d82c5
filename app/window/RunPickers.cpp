// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/RunPickers.h"

#include "app/window/Session.h"
#include "views/PlainText.h"
#include "views/Theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QPainter>
#include <QToolButton>

namespace driftscope {

namespace {

QIcon sideDot(const QColor &color)
{
    QPixmap pixmap(32, 32);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(8, 7, 18, 18);
    return pixmap;
}

QComboBox *createPicker(const char *name, const QString &accessibleName)
{
    auto *picker = new QComboBox;
    picker->setObjectName(QLatin1String(name));
    picker->setAccessibleName(accessibleName);
    picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    picker->setMaxVisibleItems(24);
    return picker;
}

/// "3", "0–7" for merged ranks, and "3 ↔ 4" where the bench's differ.
QString getNumbers(const DumpPair &dumpPair, std::optional<int> DumpSource::*number)
{
    const auto ofSide = [number](const std::vector<DumpSource> &side) {
        const auto [first, last] = std::ranges::minmax_element(side, {}, number);
        const int low = ((*first).*number).value_or(0);
        const int high = ((*last).*number).value_or(0);
        return low == high ? QString::number(low) : QStringLiteral("%1–%2").arg(low).arg(high);
    };
    const QString target = ofSide(dumpPair.target);
    const QString bench = dumpPair.bench.empty() ? target : ofSide(dumpPair.bench);
    return target == bench ? target : QStringLiteral("%1 ↔ %2").arg(target, bench);
}

} // namespace

RunPickers::RunPickers(Session &session, QAction *swap, QWidget *parent)
    : QWidget(parent)
    , m_session(session)
    , m_target(createSideButton(tr("Target")))
    , m_bench(createSideButton(tr("Bench")))
    , m_step(createPicker("stepPicker", tr("Step")))
    , m_rank(createPicker("rankPicker", tr("Rank")))
    , m_rules(createPicker("rulesPicker", tr("Rule set")))
{
    const std::array<QString, 4> explanations
        = {tr("Tolerates rounding error, and distinguishes origins from the nodes that inherit their error"),
           tr("Any difference counts"), tr("The thresholds of msprobe's current release"),
           tr("The red and yellow rules of msprobe 1.x")};
    for (int rules = 0; rules < std::ssize(explanations); ++rules) {
        m_rules->addItem(tr("Rules: %1").arg(toQString(getKeyword(RuleSetKind(rules)))));
        m_rules->setItemData(rules, explanations[rules], Qt::ToolTipRole);
    }
    auto *swapButton = new QToolButton;
    swapButton->setDefaultAction(swap);
    swapButton->setAutoRaise(true);

    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    for (QWidget *widget : {m_target, swapButton, m_bench})
        layout->addWidget(widget);
    layout->addSpacing(12);
    for (QWidget *widget : {m_step, m_rank, m_rules})
        layout->addWidget(widget);

    connect(m_step, &QComboBox::activated, this, &RunPickers::chooseStep);
    connect(m_rank, &QComboBox::activated, this, [this] { openDumpPair(m_rank->currentData().toULongLong()); });
    connect(m_rules, &QComboBox::activated, this, [this](int rules) { m_session.setRules(RuleSetKind(rules)); });
    connect(&session, &Session::runChanged, this, &RunPickers::showSides);
    connect(&session, &Session::settled, this, &RunPickers::showDumpPair);
    connect(&session.workspace(), &Workspace::comparisonChanged, this, &RunPickers::showDumpPair);
    showSides();
    showDumpPair();
}

QToolButton *RunPickers::createSideButton(const QString &name)
{
    auto *button = new QToolButton;
    button->setAccessibleName(name);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(button, &QToolButton::clicked, this, &RunPickers::dialogRequested);
    return button;
}

void RunPickers::showSides()
{
    const std::shared_ptr<const ComparisonPipeline> &pipeline = m_session.pipeline();
    const QString target = pipeline ? toQString(pipeline->options().target) : m_session.setup().target;
    const QString bench = pipeline ? toQString(pipeline->options().bench) : m_session.setup().bench;
    const auto [targetName, benchName] = distinctNames(target, bench);
    const auto show = [this](QToolButton &button, const QString &pattern, const QString &name, const QString &path) {
        const QString shown = name.isEmpty() ? tr("none") : fontMetrics().elidedText(name, Qt::ElideMiddle, 130);
        button.setText(withoutMnemonic(pattern.arg(shown)));
        button.setToolTip(plainTooltip(path));
    };
    show(*m_target, tr("Target: %1"), targetName, target);
    show(*m_bench, tr("Bench: %1"), benchName, bench);
    m_target->setIcon(sideDot(targetColor(palette())));
    m_bench->setIcon(sideDot(benchColor(palette())));
}

void RunPickers::showDumpPair()
{
    const Workspace &workspace = m_session.workspace();
    const bool isShown = workspace.comparison() && m_session.pipeline();
    for (QWidget *picker : {m_step, m_rank, m_rules})
        picker->setVisible(isShown);
    if (!isShown)
        return;
    m_rules->setCurrentIndex(int(workspace.comparison()->evaluation->rules));
    m_rules->setVisible(!workspace.comparison()->alignment->isSingleRun());
    m_step->clear();
    m_rank->clear();
    const std::vector<DumpPair> &dumpPairs = m_session.pipeline()->dumpPairs();
    const DumpPair &current = dumpPairs[workspace.dumpPairIndex()];
    std::set<std::optional<int>> listedSteps;
    for (std::size_t index = 0; index < dumpPairs.size(); ++index) {
        const DumpPair &dumpPair = dumpPairs[index];
        if (listedSteps.insert(dumpPair.step()).second) {
            m_step->addItem(tr("Step %1").arg(getNumbers(dumpPair, &DumpSource::step)), qulonglong(index));
            if (dumpPair.step() == current.step())
                m_step->setCurrentIndex(m_step->count() - 1);
        }
        if (dumpPair.step() == current.step())
            m_rank->addItem(tr("Rank %1").arg(getNumbers(dumpPair, &DumpSource::rank)), qulonglong(index));
    }
    m_rank->setCurrentIndex(m_rank->findData(qulonglong(workspace.dumpPairIndex())));
    m_step->setVisible(m_step->count() > 1 || current.step());
    m_rank->setVisible(m_rank->count() > 1 || current.rank());
}

void RunPickers::chooseStep()
{
    const std::vector<DumpPair> &dumpPairs = m_session.pipeline()->dumpPairs();
    const std::size_t first = m_step->currentData().toULongLong();
    const auto sameRank = std::ranges::find_if(dumpPairs, [&](const DumpPair &dumpPair) {
        return dumpPair.step() == dumpPairs[first].step()
            && dumpPair.rank() == dumpPairs[m_session.workspace().dumpPairIndex()].rank();
    });
    openDumpPair(sameRank == dumpPairs.end() ? first : sameRank - dumpPairs.begin());
}

void RunPickers::openDumpPair(std::size_t dumpPairIndex)
{
    m_session.goTo(NodeLocation{dumpPairIndex});
}

void RunPickers::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange && layout())
        showSides();
}

} // namespace driftscope
