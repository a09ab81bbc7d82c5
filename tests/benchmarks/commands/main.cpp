// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Parallel.h"
#include "tests/benchmarks/commands/Timer.h"
#include "tests/support/Files.h"

#include <QCommandLineParser>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <filesystem>

using namespace driftscope;
using namespace driftscope::bench;
using namespace Qt::StringLiterals;

namespace {

void describeOptions(QCommandLineParser &parser)
{
    parser.setApplicationDescription(
        u"Times whole Driftscope commands, beside the msprobe on PATH if there is one, on simulated dumps or on yours."_s);
    parser.addHelpOption();
    parser.addPositionalArgument(u"TARGET BENCH"_s, u"Two dump directories to time instead of simulated ones."_s,
                                 u"[TARGET BENCH]"_s);
    parser.addOptions({
        {u"only"_s, u"Time the cases that match: main (the default), width, growth, scale, or any part of a name."_s,
         u"REGEX"_s},
        {u"list"_s, u"List the cases."_s},
        {u"nodes"_s, u"Time statistics dumps with this many nodes a side."_s, u"N"_s},
        {u"seed"_s, u"What the simulated numbers follow from."_s, u"N"_s, u"1"_s},
        {u"repeat"_s, u"Report the median of this many runs. msprobe runs once."_s, u"N"_s, u"5"_s},
        {u"keep"_s, u"Keep the simulated dumps in this directory, and use those that are there."_s, u"DIR"_s},
        {u"alone"_s, u"Leave msprobe out."_s},
    });
}

int countFrom(const QCommandLineParser &parser, const QString &option)
{
    const int count = parser.value(option).toInt();
    if (count < 1)
        throw std::invalid_argument("--" + option.toStdString() + " takes a number above 0.");
    return count;
}

Programs findPrograms(bool wantsPeer, const std::string &log)
{
    const auto find = [](const QString &name, const QStringList &directories) {
        return QStandardPaths::findExecutable(name, directories).toStdString();
    };
    const QStringList here = {QCoreApplication::applicationDirPath()};
    Programs programs = {find(u"driftscope-cli"_s, here), find(u"driftscope"_s, here)};
    if (wantsPeer)
        programs.msprobe = find(u"msprobe"_s, {});
    std::printf("Threads: %zu. Window: %s. msprobe: %s.\n", getThreadCount(),
                programs.window.empty() ? "not built" : "offscreen",
                programs.msprobe.empty() ? "none" : programs.msprobe.c_str());
    if (!programs.msprobe.empty()) {
        runProcess({programs.msprobe, "compare", "--help"}, log);
        programs.msprobeWritesCsv = test::readFile(log).contains("--xlsx");
        if (!programs.msprobeWritesCsv)
            std::printf("This msprobe writes only workbooks, so CSV is set beside its workbook.\n");
    }
    return programs;
}

std::string formatLabel(const Workload &workload, const Case &timed)
{
    return workload.name + '/' + timed.name;
}

std::vector<Workload> chosenWorkloads(const QCommandLineParser &parser, std::uint64_t seed)
{
    const qsizetype directoryCount = parser.positionalArguments().size();
    if (directoryCount != 0 && directoryCount != 2)
        throw std::invalid_argument("Give two dump directories, or none.");
    const bool isSized = parser.isSet(u"nodes"_s);
    std::vector<Workload> workloads;
    if (directoryCount == 2)
        workloads.push_back({"main", "dumps", {}, generalCases()});
    else
        workloads = simulatedWorkloads(seed, isSized ? countFrom(parser, u"nodes"_s) : 0);
    const bool wantsAll = isSized || parser.isSet(u"list"_s);
    const QRegularExpression expected(parser.isSet(u"only"_s) ? parser.value(u"only"_s)
                                          : wantsAll          ? u""_s
                                                              : u"^main"_s);
    for (Workload &workload : workloads) {
        std::erase_if(workload.cases, [&](const Case &timed) {
            return (workload.suite == "sized") != isSized
                || !expected.match(QString::fromStdString(workload.suite + '/' + formatLabel(workload, timed)))
                        .hasMatch();
        });
    }
    std::erase_if(workloads, [](const Workload &workload) { return workload.cases.empty(); });
    if (workloads.empty())
        throw std::invalid_argument("No case matches. See --list.");
    return workloads;
}

/// A directory gets its name only once it is complete, so a kept one can be trusted.
void writeUnlessKept(const Workload &workload, const std::string &directory)
{
    if (std::filesystem::exists(directory))
        return;
    const std::string draft = directory + ".draft";
    std::filesystem::remove_all(draft);
    runInChild([&] {
        workload.write(draft);
        sync(); // Writing back would otherwise go on while commands are timed.
    });
    std::filesystem::rename(draft, directory);
}

bool timeWorkloads(const QCommandLineParser &parser)
{
    const int seed = countFrom(parser, u"seed"_s);
    const int repeats = countFrom(parser, u"repeat"_s);
    const std::vector<Workload> workloads = chosenWorkloads(parser, seed);
    if (parser.isSet(u"list"_s)) {
        for (const Workload &workload : workloads) {
            for (const Case &timed : workload.cases)
                std::printf("%s/%s\n", workload.suite.c_str(), formatLabel(workload, timed).c_str());
        }
        return true;
    }

    const QTemporaryDir temporary;
    if (!temporary.isValid())
        throw std::runtime_error(temporary.errorString().toStdString());
    const std::string scratch = temporary.path().toStdString();
    const bool keeps = parser.isSet(u"keep"_s);
    const std::string inputs = keeps ? QDir(parser.value(u"keep"_s)).absolutePath().toStdString() : scratch;
    const Programs programs = findPrograms(!parser.isSet(u"alone"_s), scratch + "/help.txt");
    Timer::printHeader();
    bool isSound = true;
    for (const Workload &workload : workloads) {
        const std::string directory
            = inputs + '/' + workload.name + parser.value(u"nodes"_s).toStdString() + "-seed" + std::to_string(seed);
        std::array sides = {directory + "/target", directory + "/bench"};
        if (workload.write)
            writeUnlessKept(workload, directory);
        else
            std::ranges::transform(parser.positionalArguments(), sides.begin(), &QString::toStdString);
        Timer timer(programs, repeats, scratch + "/work", sides[0], sides[1]);
        for (const Case &timed : workload.cases)
            isSound &= timer.time(formatLabel(workload, timed), timed);
        if (!keeps)
            std::filesystem::remove_all(directory);
    }
    return isSound;
}

} // namespace

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C");
    std::signal(SIGINT, SIG_DFL); // A background job ignores it, and so would the commands that are to be cancelled.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QCommandLineParser parser;
    describeOptions(parser);
    parser.process(application);
    try {
        return timeWorkloads(parser) ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
