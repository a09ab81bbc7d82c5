// SPDX-License-Identifier: GPL-3.0-or-later

// Opens any two dumps in the real window, and prints how long a person waits for each thing that they do.

#include "app/window/Appearance.h"
#include "app/window/ComparisonPage.h"
#include "app/window/Exports.h"
#include "app/window/WindowController.h"
#include "views/filter/ActiveFilter.h"
#include "views/table/TableModel.h"
#include "views/table/TablePane.h"
#include "views/tree/TreePane.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QTimer>

#include <cstdio>
#include <sys/resource.h>

using namespace driftscope;

namespace {

double getMilliseconds(const QElapsedTimer &timer)
{
    return double(timer.nsecsElapsed()) / 1e6;
}

/// Runs the event loop until @p isDone, and returns the longest time for which it did not turn.
double spinUntil(const std::function<bool()> &isDone)
{
    double longest = 0;
    QElapsedTimer sinceBeat;
    QEventLoop loop;
    QTimer beat;
    beat.setTimerType(Qt::PreciseTimer);
    beat.callOnTimeout([&] {
        longest = std::max(longest, getMilliseconds(sinceBeat));
        if (isDone())
            loop.quit();
        sinceBeat.start();
    });
    beat.start(1);
    sinceBeat.start();
    loop.exec();
    return longest;
}

void spinFor(int milliseconds)
{
    QElapsedTimer timer;
    timer.start();
    spinUntil([&] { return timer.elapsed() >= milliseconds; });
}

/// Times @p act until @p isAnswered and painted, and the longest stall until the window is idle again.
void measure(MainWindow &window, const char *name, const std::function<void()> &act,
             const std::function<bool()> &isAnswered = {})
{
    QElapsedTimer timer;
    timer.start();
    act();
    double stall = getMilliseconds(timer);
    stall = std::max(stall, spinUntil([&] { return !isAnswered || isAnswered() || !window.isBusy(); }));
    const double beforePaint = getMilliseconds(timer);
    QCoreApplication::processEvents();
    const double answered = getMilliseconds(timer);
    stall = std::max({stall, answered - beforePaint, spinUntil([&] { return !window.isBusy(); })});
    std::printf("%-36s %10.1f %10.1f\n", name, answered, stall);
}

void measureFilters(MainWindow &window)
{
    const auto apply = [&](const char *name, const Filter &filter) {
        const FilteredPtr before = window.filter().result();
        measure(
            window, name, [&] { window.filter().setFilter(filter); },
            [&] { return window.filter().result() != before; });
    };
    apply("search, many matches", {.text = QStringLiteral("forward")});
    apply("search, few matches", {.text = QStringLiteral(".17.")});
    apply("search, regular expression", {.text = QStringLiteral("\\.1\\d\\..*ward"), .isRegularExpression = true});
    apply("filter by status", {.statuses = 0b110000});
    apply("filter by threshold", {.metric = "Relative L2 Error", .threshold = 1e-6});
    apply("clear the filter", {});
}

void measureTable(MainWindow &window)
{
    TablePane &table = window.page().table();
    measure(window, "show the table", [&] { window.page().showView(QStringLiteral("table")); });
    for (const auto &sorted : {std::pair("sort by error", 2), {"sort by name", 0}}) {
        bool isShown = false;
        const QObject scope;
        QObject::connect(&table.rows(), &QAbstractItemModel::dataChanged, &scope, [&] { isShown = true; });
        measure(
            window, sorted.first, [&] { table.rows().sort(sorted.second, Qt::DescendingOrder); },
            [&] { return isShown; });
    }
    measure(window, "select every row", [&] { table.selectAll(); });
    measure(window, "restore the order", [&] { table.rows().sort(-1, Qt::AscendingOrder); });
    measure(window, "show the tree", [&] { window.page().showView(QStringLiteral("tree")); });
}

/// The window answers a cancel at once, so this times how long the work takes to stop: destruction waits for it.
template<typename Worker>
void measureCancel(const char *name, int duration, const std::function<std::unique_ptr<Worker>()> &start)
{
    double slowest = 0;
    for (const double share : {0.1, 0.35, 0.6, 0.85}) {
        std::unique_ptr<Worker> worker = start();
        spinFor(int(duration * share));
        QElapsedTimer timer;
        timer.start();
        worker.reset();
        slowest = std::max(slowest, getMilliseconds(timer));
    }
    std::printf("%-36s %10.1f\n", name, slowest);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 3) {
        std::fputs("Usage: WindowBenchmark TARGET BENCH\n", stderr);
        return 2;
    }
    QElapsedTimer sinceLaunch;
    sinceLaunch.start();
    const QTemporaryDir scratch;
    qputenv("XDG_CONFIG_HOME", scratch.path().toLocal8Bit());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    prepareApplication();
    useTheme(QStringLiteral("light"));
    const SessionOptions setup{QString::fromLocal8Bit(argv[1]), QString::fromLocal8Bit(argv[2])};
    WindowController desktop(setup);
    MainWindow &window = desktop.window();
    window.resize(1920, 1080);
    window.show();

    std::printf("%-36s %10s %10s\n", "", "ms", "stall, ms");
    const auto reach = [&](const char *name, const std::function<bool()> &isReached) {
        const double stall = spinUntil([&] { return isReached() || !desktop.session().isBusy(); });
        QCoreApplication::processEvents();
        std::printf("%-36s %10.1f %10.1f\n", name, getMilliseconds(sinceLaunch), stall);
    };
    const Workspace &workspace = desktop.session().workspace();
    reach("launch to a window", [] { return true; });
    reach("launch to a usable tree", [&] { return workspace.comparison() != nullptr; });
    reach("launch to painted findings", [] { return false; });
    const int openingTime = int(sinceLaunch.elapsed());
    if (!workspace.comparison()) {
        std::fputs("The dumps cannot be compared. driftscope-cli says why.\n", stderr);
        return 2;
    }
    measure(window, "the other panes", [] { }, [] { return false; });
    TreePane &tree = window.page().tree();
    measure(window, "expand the whole tree", [&] { tree.setAllExpanded(true); });
    measure(window, "select the last node", [&] { tree.selectRow(tree.model()->rowCount() - 1); });
    measure(window, "collapse the whole tree", [&] { tree.setAllExpanded(false); });
    measureFilters(window);
    measureTable(window);
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%zu nodes and %zu rows in %ld MB\n", workspace.comparison()->target().nodes.size(),
                workspace.comparison()->alignment->rows.size(), usage.ru_maxrss / 1024);

    measureCancel<Session>("cancel opening", openingTime, [&] {
        auto session = std::make_unique<Session>();
        session->open(setup);
        return session;
    });
    for (const Format format : {Format::Csv, Format::Xlsx, Format::Drift}) {
        const std::string name = "cancel writing " + std::string(getExtension(format));
        measureCancel<Exports>(name.c_str(), openingTime / 2, [&] {
            auto exports = std::make_unique<Exports>(desktop.session(), &window);
            exports->writeReport(format, scratch.filePath(QStringLiteral("report")));
            return exports;
        });
    }
    return 0;
}
