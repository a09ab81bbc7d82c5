// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Commands.h"

#include "app/window/Appearance.h"
#include "app/window/ComparisonPage.h"
#include "app/window/Exports.h"
#include "app/window/FileDialogs.h"
#include "app/window/Help.h"
#include "app/window/MainWindow.h"
#include "app/window/ManualPairingActions.h"
#include "app/window/NodeMenu.h"
#include "app/window/RunPickers.h"
#include "app/window/SelectionHistory.h"
#include "exporters/DebugArtifacts.h"

#include "views/Icons.h"
#include "views/PlainText.h"
#include "views/filter/ActiveFilter.h"
#include "views/filter/SearchField.h"
#include "views/findings/FindingsPane.h"
#include "views/table/TablePane.h"
#include "views/tree/TreePane.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QSettings>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>

namespace driftscope {

Commands::Commands(MainWindow &window)
    : QObject(&window)
    , m_window(window)
    , m_session(window.session())
    , m_history(new SelectionHistory(m_session, this))
    , m_dumpPairIndex(new ManualPairingActions(m_session, window.page().tree(), this))
    , m_search(new SearchField(window.filter()))
{
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addGoMenu();
    addFindingMenu();
    addHelpMenu();
    addToolBar();

    connect(m_dumpPairIndex, &ManualPairingActions::hinted, this,
            [this](const QString &hint) { m_window.statusBar()->showMessage(hint); });
    connect(&m_session.workspace(), &Workspace::nodeMenuRequested, this, [this](const QPoint &position) {
        (new NodeMenu(m_window, {named("copyName"), named("copyRows")}, m_dumpPairIndex->nodeCommands()))
            ->popup(position);
    });
    connect(&m_session.workspace(), &Workspace::selectionChanged, this, &Commands::update);
    connect(&m_session, &Session::busyChanged, this, &Commands::update);
    connect(&m_session, &Session::runChanged, this, &Commands::update);
    connect(m_history, &SelectionHistory::changed, this, &Commands::update);
    connect(&window.filter(), &ActiveFilter::resultChanged, this, &Commands::update);
    connect(&window.exports().job(), &JobTracker::runningChanged, this, &Commands::update);
    connect(&window.page().findings(), &FindingsPane::currentFindingChanged, this, &Commands::update);
    update();
}

QAction *Commands::add(QMenu &menu, const char *name, const QString &text, const QKeySequence &keys,
                       const std::function<void()> &pipeline, Condition applies)
{
    auto *action = new QAction(text, this);
    action->setObjectName(QLatin1String(name));
    action->setShortcut(keys);
    if (!keys.isEmpty())
        action->setToolTip(tr("%1 (%2)").arg(action->iconText(), keys.toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, pipeline);
    menu.addAction(action);
    if (applies)
        m_conditions.emplace_back(action, std::move(applies));
    return action;
}

void Commands::addChoices(QMenu &menu, const QString &setting, const QList<std::pair<QString, QString>> &choices,
                          const std::function<void(const QString &)> &choose)
{
    auto *group = new QActionGroup(&menu);
    for (const auto &choice : choices) {
        QAction *action = menu.addAction(choice.second, this, [setting, choose, value = choice.first] {
            QSettings().setValue(setting, value);
            choose(value);
        });
        action->setObjectName(setting + u':' + choice.first);
        action->setCheckable(true);
        action->setChecked(QSettings().value(setting).toString() == choice.first);
        group->addAction(action);
    }
}

QAction *Commands::named(const char *name) const
{
    return findChild<QAction *>(QLatin1String(name));
}

void Commands::update()
{
    for (const auto &[action, applies] : m_conditions)
        action->setEnabled(applies());
    m_search->setEnabled(hasComparison());
}

bool Commands::hasComparison() const
{
    return m_session.pipeline() && m_session.workspace().comparison();
}

bool Commands::canExport() const
{
    return hasComparison() && !m_session.workspace().comparison()->isPreview && !m_session.isShownStale()
        && !m_window.exports().job().isRunning();
}

void Commands::addFileMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("&File"));
    add(menu, "open", tr("&Compare Dumps…"), QKeySequence::Open, [this] {
        m_window.askToOpen(m_session.setup());
    })->setIcon(lineIcon("open"));
    add(menu, "openSaved", tr("&Open a File…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, [this] {
        askForPath(&m_window,
                   {PathKind::ExistingFile, tr("Open a File"),
                    tr("Comparisons and dumps (*.drift *.json *.csv *.safetensors *.pt *.pth *.bin *.ckpt *.distcp "
                       "*.npz *.npy *.zip);;All files (*)")},
                   [this](const QString &file) { m_session.open({file}); });
    });
    QMenu *recent = menu.addMenu(tr("Open &Recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const SessionOptions &setup : loadRecentSessions()) {
            const QString text = QStringLiteral("%1   ·   %2").arg(setup.title(), setup.target.section(u'/', 0, -2));
            recent->addAction(withoutMnemonic(text), this, [this, setup] { m_session.open(setup); });
        }
        const bool hasEntries = !recent->isEmpty();
        recent->addSeparator();
        recent->addAction(tr("Clear the List"), this, clearRecentSessions)->setEnabled(hasEntries);
    });
    add(menu, "demo", tr("Open the &Demo"), {}, [this] { m_session.open({.isDemo = true}); });
    menu.addSeparator();
    add(
        menu, "reload", tr("Re&load"), Qt::Key_F5, [this] { m_session.reload(); },
        [this] { return !m_session.setup().isEmpty(); })
        ->setIcon(lineIcon("reload"));
    add(
        menu, "swap", tr("S&wap Target and Bench"), {}, [this] { m_session.swapSides(); },
        [this] { return m_session.pipeline() && !m_session.setup().bench.isEmpty(); })
        ->setIcon(lineIcon("swap"));
    add(
        menu, "tokenizer", tr("Choose &Tokenizer…"), {},
        [this] {
            askForPath(&m_window, {PathKind::ExistingFile, tr("Choose a Tokenizer"), tr("Tokenizers (*.json)")},
                       [this](const QString &file) { m_session.setTokenizer(file); });
        },
        [this] { return m_session.pipeline() != nullptr; });
    menu.addSeparator();
    add(
        menu, "save", tr("&Save Comparison…"), QKeySequence::Save,
        [this] { m_window.exports().askForReport(Format::Drift); }, [this] { return canExport(); });
    m_exportMenu = menu.addMenu(lineIcon("export"), tr("&Export"));
    addExportMenu(*m_exportMenu);
    menu.addSeparator();
    add(menu, "quit", tr("&Quit"), Qt::CTRL | Qt::Key_Q, [this] { m_window.close(); });
}

void Commands::addExportMenu(QMenu &menu)
{
    Exports &exports = m_window.exports();
    const Condition always = [this] { return canExport(); };
    const Condition whenFiltered = [this] { return canExport() && !m_window.filter().result()->isEverything; };
    const auto everything = [&exports](Format format) { return [&exports, format] { exports.askForReport(format); }; };
    const auto filtered = [this](Format format) {
        return [this, format] { m_window.exports().askForFilteredRows(format, m_window.page().table().rows()); };
    };
    m_conditions.emplace_back(menu.menuAction(), always);
    add(menu, "exportXlsx", tr("Workbook…"), Qt::CTRL | Qt::Key_E, everything(Format::Xlsx), always);
    add(menu, "exportCsv", tr("CSV Table…"), {}, everything(Format::Csv), always);
    add(menu, "exportHtml", tr("HTML Report…"), {}, everything(Format::Html), always);
    menu.addSeparator();
    add(menu, "exportFilteredXlsx", tr("Filtered Rows as a Workbook…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E,
        filtered(Format::Xlsx), whenFiltered);
    add(menu, "exportFilteredCsv", tr("Filtered Rows as a CSV Table…"), {}, filtered(Format::Csv), whenFiltered);
    menu.addSeparator();
    add(
        menu, "exportRun", tr("Workbooks for Every Step and Rank…"), {}, [&exports] { exports.askForWholeRun(); },
        [this] { return canExport() && m_session.pipeline()->dumpPairs().size() > 1; });
}

void Commands::addEditMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("&Edit"));
    ComparisonPage &page = m_window.page();
    const Condition hasSelection = [this] { return bool(m_session.workspace().selectedPair()); };
    QAction *copy = add(
        menu, "copyRows", tr("&Copy Rows"), QKeySequence::Copy,
        [&page] { (page.currentLines() ? page.currentLines() : &page.tree())->copySelection(); }, hasSelection);
    // Other panes have their own idea of copying.
    copy->setShortcutContext(Qt::WidgetShortcut);
    page.tree().addAction(copy);
    page.table().addAction(copy);
    add(
        menu, "copyName", tr("Copy the Node's &Name"), Qt::CTRL | Qt::SHIFT | Qt::Key_C,
        [this] { QApplication::clipboard()->setText(toQString(m_session.getCurrentLocation().node)); }, hasSelection);
    add(
        menu, "find", tr("&Search"), QKeySequence::Find,
        [this] {
            m_search->setFocus();
            m_search->selectAll();
        },
        [this] { return hasComparison(); });
    menu.addSeparator();
    m_dumpPairIndex->fillMenu(menu);
    add(
        menu, "savePairs", tr("Save Pairs as YAML…"), {}, [this] { m_window.exports().askForPairs(); },
        [this] { return canExport() && !m_session.workspace().comparison()->alignment->isSingleRun(); });
}

void Commands::addViewMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("&View"));
    ComparisonPage &page = m_window.page();
    const Condition shown = [this] { return hasComparison(); };
    int key = Qt::Key_1;
    for (const ComparisonPage::View &view : page.views()) {
        add(
            menu, qPrintable(QStringLiteral("view:") + view.name), view.title, Qt::CTRL | Qt::Key(key++),
            [&page, name = view.name] { page.showView(name); }, shown);
    }
    menu.addSeparator();
    add(
        menu, "expandAll", tr("&Expand the Whole Tree"), Qt::CTRL | Qt::Key_BracketRight,
        [&page] { page.tree().setAllExpanded(true); }, shown);
    add(
        menu, "collapseAll", tr("&Collapse the Whole Tree"), Qt::CTRL | Qt::Key_BracketLeft,
        [&page] { page.tree().setAllExpanded(false); }, shown);
    add(
        menu, "columns", tr("Choose C&olumns…"), {},
        [&page] {
            if (!page.currentLines())
                page.showView(QStringLiteral("table"));
            page.currentLines()->createColumnMenu()->popup(page.currentLines()->mapToGlobal(QPoint(0, 0)));
        },
        shown);
    menu.addSeparator();
    QMenu &panes = *menu.addMenu(tr("&Panes"));
    for (QWidget *pane : page.optionalPanes()) {
        QAction *action = panes.addAction(pane->accessibleName(), pane, &QWidget::setVisible);
        action->setCheckable(true);
        connect(&panes, &QMenu::aboutToShow, action, [action, pane] { action->setChecked(!pane->isHidden()); });
    }
    panes.addSeparator();
    add(panes, "resetLayout", tr("Reset the Layout"), {}, [&page] { page.resetLayout(); }, shown);
    addChoices(
        *menu.addMenu(tr("&Theme")), QStringLiteral("theme"),
        {{{}, tr("System Default")}, {QStringLiteral("light"), tr("Light")}, {QStringLiteral("dark"), tr("Dark")}},
        useTheme);
    addChoices(*menu.addMenu(tr("&Language")), QStringLiteral("language"),
               {{{}, tr("System Default")},
                {QStringLiteral("en"), QStringLiteral("English")},
                {QStringLiteral("zh_CN"), QStringLiteral("简体中文")}},
               [this](const QString &language) { Q_EMIT m_window.languageChosen(language); });
}

void Commands::addGoMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("&Go"));
    FindingsPane &findings = m_window.page().findings();
    const Condition hasFinding = [&findings] { return findings.currentFinding() != nullptr; };
    add(
        menu, "back", tr("&Back"), Qt::ALT | Qt::Key_Left, [this] { m_history->move(-1); },
        [this] { return m_history->canMove(-1); })
        ->setIcon(lineIcon("back"));
    add(
        menu, "forward", tr("&Forward"), Qt::ALT | Qt::Key_Right, [this] { m_history->move(1); },
        [this] { return m_history->canMove(1); })
        ->setIcon(lineIcon("forward"));
    menu.addSeparator();
    add(
        menu, "nextFinding", tr("&Next Finding"), Qt::Key_F8, [&findings] { findings.activateNeighbour(1); },
        hasFinding)
        ->setIcon(lineIcon("next"));
    add(
        menu, "previousFinding", tr("&Previous Finding"), Qt::SHIFT | Qt::Key_F8,
        [&findings] { findings.activateNeighbour(-1); }, hasFinding)
        ->setIcon(lineIcon("previous"));
}

void Commands::addFindingMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("F&inding"));
    menu.setToolTipsVisible(true);
    FindingsPane &findings = m_window.page().findings();
    QAction *benign = add(menu, "benign", {}, Qt::CTRL | Qt::Key_B, [this] { toggleSuppression(); });
    benign->setIcon(lineIcon("benign"));
    m_conditions.emplace_back(benign, [this, &findings, benign] {
        const ReportFinding *current = findings.currentFinding();
        benign->setText(current && current->finding.isSuppressed ? tr("Remove the Suppression") : tr("Suppress"));
        benign->setToolTip(tr("A suppressed finding is still listed, but does not affect the verdict"));
        return current && m_session.pipeline();
    });
    add(
        menu, "keepBenign", tr("Store Suppressions in a File…"), {},
        [this] { m_window.exports().askForSuppressionFile(); }, [this] { return hasComparison(); });
    menu.addSeparator();

    // A step that cannot be taken says why in its tooltip.
    const auto addNextStep = [&](const char *name, const QString &text, const QString &purpose, auto ask, auto whyNot) {
        QAction *action = add(menu, name, text, {}, [this, &findings, ask] {
            (m_window.exports().*ask)(findings.currentFinding()->finding);
        });
        action->setIcon(lineIcon(name));
        m_conditions.emplace_back(action, [this, &findings, action, purpose, whyNot] {
            const ReportFinding *current = findings.currentFinding();
            const Workspace &workspace = m_session.workspace();
            if (!current || !canExport() || !workspace.runResult()
                || current->dumpPairIndex != workspace.dumpPairIndex())
                return false;
            const TranslatableMessage obstacle = whyNot(*workspace.comparison(), current->finding);
            action->setToolTip(plainTooltip(obstacle.empty() ? purpose : obstacle.toQString()));
            return obstacle.empty();
        });
        return action;
    };
    findings.setCommands({
        addNextStep("config", tr("Write config.json…"),
                    tr("An msprobe configuration that dumps tensors for just this region"), &Exports::askForDumpConfig,
                    findDumpConfigObstacle),
        addNextStep("replay", tr("Write a Replay Script…"),
                    tr("A PyTorch script that repeats this call on its saved inputs"), &Exports::askForReplayScript,
                    findReplayScriptObstacle),
        benign,
    });
}

void Commands::toggleSuppression()
{
    const Finding &finding = m_window.page().findings().currentFinding()->finding;
    Suppressions suppressions = m_session.pipeline()->options().suppressions;
    if (finding.isSuppressed)
        suppressions.erase(finding.key);
    else
        suppressions[finding.key] = findMaxError(finding, m_session.workspace().runResult().get());
    m_session.setSuppressions(std::move(suppressions));
    if (const QString file = m_session.setup().options.value(QStringLiteral("benign")); !file.isEmpty())
        m_window.exports().storeSuppressionsIn(file);
    else
        m_window.statusBar()->showMessage(
            tr("To apply suppressions to later runs, choose Store Suppressions in a File from the Finding menu."),
            10'000);
}

void Commands::addHelpMenu()
{
    QMenu &menu = *m_window.menuBar()->addMenu(tr("&Help"));
    add(menu, "legend", tr("&Legend"), Qt::Key_F1, [this] { Help::showLegend(&m_window); })->setIcon(lineIcon("help"));
    add(menu, "listShortcuts", tr("&Keyboard Shortcuts"), Qt::CTRL | Qt::Key_Slash,
        [this] { Help::showShortcuts(&m_window); });
    add(menu, "about", tr("&About Driftscope"), {}, [this] { Help::showAbout(&m_window); });
}

void Commands::addToolBar()
{
    QToolBar &bar = *m_window.addToolBar(tr("Tools"));
    bar.setMovable(false);
    bar.setContentsMargins(4, 0, 4, 3);
    bar.addActions({named("back"), named("forward")});
    bar.addSeparator();
    auto *pickers = new RunPickers(m_session, named("swap"));
    connect(pickers, &RunPickers::dialogRequested, named("open"), &QAction::trigger);
    bar.addWidget(pickers);
    bar.addAction(named("reload"));
    auto *gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(gap);
    m_search->setFixedWidth(230);
    bar.addWidget(m_search);
    connect(m_search, &QLineEdit::textEdited, this, [&page = m_window.page()] {
        if (!page.currentLines())
            page.showView(QStringLiteral("tree"));
    });
    bar.addAction(m_exportMenu->menuAction());
    auto *exportButton = static_cast<QToolButton *>(bar.widgetForAction(m_exportMenu->menuAction()));
    exportButton->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    exportButton->setPopupMode(QToolButton::InstantPopup);
    exportButton->setAutoRaise(false);
    bar.addAction(named("legend"));
}

} // namespace driftscope
