// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Launch.h"

#include "app/pipeline/ComparisonFlags.h"
#include "app/pipeline/Export.h"
#include "app/pipeline/Language.h"
#include "app/window/Appearance.h"
#include "app/window/ComparisonPage.h"
#include "app/window/PngEncoding.h"
#include "app/window/WindowController.h"
#include "base/AtomicFile.h"

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>

#include <cstdio>

namespace driftscope {

namespace {

Options windowOptions()
{
    Options options = {
        {"demo", "", "", TranslatableMessage::tr("Open the built-in example.")},
        {"select", "", "NODE", TranslatableMessage::tr("Select this node or module instead of the first finding.")},
        {"view", "", "NAME",
         TranslatableMessage::tr("Start in overview, tree, graph, table, tensor, ranks, trends or problems.")},
        {"screenshot", "", "FILE",
         TranslatableMessage::tr("Save the window as a PNG once results are complete, and exit.")},
        {"size", "", "WxH", TranslatableMessage::tr("The window's size, such as 1366x768.")},
        {"theme", "", "NAME", TranslatableMessage::tr("light or dark.")},
        {"language", "", "NAME", TranslatableMessage::tr("en or zh_CN. The default follows the locale.")},
        {"target_path", "tp", "PATH", {}},
        {"golden_path", "gp", "PATH", {}},
    };
    std::ranges::move(getComparisonFlags(), std::back_inserter(options));
    options.push_back({"help", "h", "", TranslatableMessage::tr("Show this help.")});
    options.push_back({"version", "", "", TranslatableMessage::tr("Show the version.")});
    return options;
}

std::string windowUsage()
{
    return TranslatableMessage::tr(
               "Usage: driftscope [TARGET [BENCH]] [OPTION...]\n\n"
               "Shows where two msprobe dumps diverge. TARGET and BENCH are dump files, or any directories above\n"
               "them. TARGET alone is checked for overflow and recomputed, and may be a saved .drift file.\n\n"
               "%1\nExamples:\n%2")
        .arg(describeOptions(windowOptions()))
        .arg("  driftscope --demo\n"
             "  driftscope dump_npu dump_gpu -lm layers.yaml\n"
             "  driftscope result.drift --view graph --screenshot graph.png\n")
        .toUtf8();
}

QSize sizeFrom(const std::string &text)
{
    const QStringList numbers = toQString(text).split(u'x');
    const QSize size(numbers.front().toInt(), numbers.back().toInt());
    if (numbers.size() != 2 || size.isEmpty() || std::max(size.width(), size.height()) > 8192)
        throw Error({},
                    TranslatableMessage::tr(
                        "Invalid --size \"%1\": expected a width and a height up to 8192, such as 1366x768.")
                        .arg(text));
    return size;
}

void applyAppearance(const CommandLine &commandLine)
{
    const auto choice = [&](const char *name) {
        return commandLine.has(name) ? toQString(commandLine.value(name))
                                     : QSettings().value(QLatin1String(name)).toString();
    };
    if (commandLine.has("theme") && choice("theme") != u"light" && choice("theme") != u"dark")
        throw Error(
            {},
            TranslatableMessage::tr("Invalid --theme \"%1\": expected light or dark.").arg(commandLine.value("theme")));
    useTheme(choice("theme"));
    try {
        useWindowLanguage(choice("language"));
    } catch (const Error &) { // NOLINT(bugprone-empty-catch)
        // An invalid stored setting must not prevent startup.
        if (commandLine.has("language"))
            throw;
    }
}

/// Throws Error, after saving what the window shows, if the comparison failed.
void saveScreenshot(WindowController &desktop, const std::string &file)
{
    std::optional<Diagnostic> error;
    QEventLoop loop;
    QObject::connect(&desktop.session(), &Session::failed, &loop, [&](const Diagnostic &cause) { error = cause; });
    // One pane's result often starts another's work, so the window must be idle a few times in a row.
    int idleCount = 0;
    QTimer poll;
    poll.callOnTimeout([&] {
        idleCount = desktop.window().isBusy() ? 0 : idleCount + 1;
        if (idleCount == 3)
            loop.quit();
    });
    poll.start(1);
    loop.exec();

    if (desktop.session().pipeline())
        refuseOutputInsideDumps(*desktop.session().pipeline(), file);
    QWidget *dialog = desktop.window().findChild<QDialog *>();
    writeFileAtomically(file, encodePng((dialog ? dialog : &desktop.window())->grab().toImage()));
    if (error)
        throw Error(error->file, error->message);
}

/// The offscreen platform complains of every size hint that it cannot pass to a window manager.
void hideOffscreenNoise()
{
    static const QtMessageHandler usual
        = qInstallMessageHandler([](QtMsgType type, const QMessageLogContext &context, const QString &message) {
              if (!message.startsWith(u"This plugin does not support"))
                  usual(type, context, message);
          });
}

/// Returns false if no view has this @p name.
bool showInitialView(WindowController &desktop, const QString &name)
{
    MainWindow &window = desktop.window();
    if (name == u"open") {
        QTimer::singleShot(0, &window, [&desktop] { desktop.window().askToOpen(desktop.session().setup()); });
        return true;
    }
    if (name != u"side-by-side")
        return window.page().showView(name);
    window.findChild<QAction *>(QStringLiteral("graphSideBySide"))->setChecked(true);
    return window.page().showView(QStringLiteral("graph"));
}

bool hasDisplay()
{
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char *name) { return !qEnvironmentVariableIsEmpty(name); });
}

} // namespace

int launch(int argc, char **argv)
{
    QStringList arguments;
    for (const char *argument : std::span(argv, argc))
        arguments += QString::fromLocal8Bit(argument);
    const CommandLine commandLine(windowOptions(), arguments);
    // Qt gets no arguments: it would take "-style" and its like out of the middle of ours.
    int programOnly = 1;
    if (commandLine.has("help") || commandLine.has("version")) {
        const QCoreApplication application(programOnly, argv);
        useLanguage(commandLine.value("language"));
        std::fputs(commandLine.has("help") ? windowUsage().c_str() : "driftscope " DRIFTSCOPE_VERSION "\n", stdout);
        return 0;
    }

    // A screenshot looks the same for everyone, and leaves the user's settings alone.
    std::optional<QTemporaryDir> settings;
    if (commandLine.has("screenshot"))
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.emplace().path());
    if (!hasDisplay() && !commandLine.has("screenshot"))
        throw Error({}, TranslatableMessage::tr("No display is available. Use driftscope-cli, or --screenshot."));
    if (!hasDisplay())
        qputenv("QT_QPA_PLATFORM", "offscreen");

    hideOffscreenNoise();
    const QApplication application(programOnly, argv);
    prepareApplication();
    applyAppearance(commandLine);
    WindowController desktop(SessionOptions::fromCommandLine(commandLine), commandLine.value("select"));
    if (commandLine.has("select"))
        desktop.window().page().leaveOverview();
    if (commandLine.has("view") && !showInitialView(desktop, toQString(commandLine.value("view"))))
        throw Error({}, TranslatableMessage::tr("Unknown view \"%1\". See --help.").arg(commandLine.value("view")));
    if (commandLine.has("size") || commandLine.has("screenshot"))
        desktop.window().resize(commandLine.has("size") ? sizeFrom(commandLine.value("size")) : QSize(1600, 960));
    desktop.window().show();
    if (!commandLine.has("screenshot"))
        return QApplication::exec();
    saveScreenshot(desktop, commandLine.value("screenshot"));
    return 0;
}

} // namespace driftscope
