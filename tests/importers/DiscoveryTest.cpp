// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "tests/importers/ImportFixture.h"
#include "tests/support/ErrorMessage.h"

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class DiscoveryTest : public QObject
{
    Q_OBJECT

    /// "step/rank" for each dump, with -1 for none.
    static std::string places(const std::string &path, Diagnostics &diagnostics)
    {
        std::string text;
        for (const DumpSource &source : discoverDumps(path, diagnostics))
            text += std::to_string(source.step.value_or(-1)) + '/' + std::to_string(source.rank.value_or(-1)) + ' ';
        return text;
    }

private Q_SLOTS:
    void dumpsAreFoundBelowAnyDirectoryAndSortedNumerically()
    {
        const DumpDirectory directory;
        for (const char *position : {"step10/rank2", "step2/rank11", "step2/rank2", "step0/rank", "step1/proc77"})
            writeFile(directory.path("训练 run/step_500/actor/") + position + "/dump.json", "");
        std::filesystem::create_directories(directory.path("训练 run/step_500/actor/step2/rank3"));
        Diagnostics diagnostics;
        QCOMPARE(places(directory.path(), diagnostics), "0/0 1/-1 2/2 2/11 10/2 ");
        QCOMPARE(diagnostics.size(), 1U);
        QVERIFY(reports(diagnostics, Severity::Warning, "rank3: The directory has no dump.json"));
    }

    void directoriesAboveThePathCount()
    {
        const DumpDirectory directory;
        writeFile(directory.path("step3/rank4/debug.json"), "");
        Diagnostics diagnostics;
        for (const char *path : {"step3/rank4/debug.json", "step3/rank4/", "step3/rank4/.", "step3"})
            QCOMPARE(places(directory.path(path), diagnostics), "3/4 ");
    }

    void processesSortByNumber()
    {
        const DumpDirectory directory;
        writeFile(directory.path("step0/proc100/dump.json"), "");
        writeFile(directory.path("step0/proc99/dump.json"), "");
        Diagnostics diagnostics;
        QVERIFY(discoverDumps(directory.path(), diagnostics).front().file.ends_with("proc99/dump.json"));
    }

    void linksAreFollowedOnce()
    {
        const DumpDirectory directory;
        writeFile(directory.path("run/step0/rank0/dump.json"), "");
        writeFile(directory.path("elsewhere/dump.json"), "");
        std::filesystem::create_directory_symlink(directory.path("elsewhere"), directory.path("run/step0/rank1"));
        std::filesystem::create_directory_symlink(directory.path("run/step0"), directory.path("run/latest"));
        std::filesystem::create_directory_symlink(directory.path("run"), directory.path("run/step0/loop"));
        std::filesystem::create_directory_symlink(directory.path("gone"), directory.path("run/broken"));
        Diagnostics diagnostics;
        QCOMPARE(places(directory.path("run"), diagnostics), "0/0 0/1 ");
    }

    void staticGraphLayoutsGiveStepAndRank()
    {
        const DumpDirectory directory;
        for (const char *position :
             {"step9/rank_1/Net/0/2", "step9/rank_1/Net/1/2", "b/rank_0/20270101/step_4", "c/5/m/1/7"})
            writeFile(directory.path(position) + "/statistic.csv", "");
        writeFile(directory.path("weights/fc.npy"), "");
        Diagnostics diagnostics;
        QCOMPARE(places(directory.path(), diagnostics), "2/1 4/0 7/5 ");
    }

    void recordsTheDetectedFormat()
    {
        const DumpDirectory directory;
        const std::vector<std::pair<std::string, std::string>> expectedFormats = {
            {"a/dump.json", "msprobe-json"},
            {"b/actv_0-9.csv", "msprobe-monitor"},
            {"c/result_1.csv", "msprobe-offline-result"},
            {"d/statistic.csv", "mindspore-kernel"},
        };
        Diagnostics diagnostics;
        for (const auto &[file, format] : expectedFormats) {
            writeFile(directory.path(file), file.starts_with('c') ? "Index,NPUDump\n" : "");
            QCOMPARE(discoverDumps(directory.path(file), diagnostics).at(0).format, format);
            QCOMPARE(discoverDumps(directory.path(file.substr(0, 1)), diagnostics).at(0).format, format);
        }
        QVERIFY(captureErrorMessage([] {
                    importSource({.file = "x", .format = "other"});
                }).contains(u"Unknown input format"));
    }

    void findingNothingNamesTheCause()
    {
        const DumpDirectory directory;
        Diagnostics diagnostics;
        QVERIFY(captureErrorMessage([&] { places(directory.path(), diagnostics); }).contains(u"No dump.json"));
        QVERIFY(captureErrorMessage([&] { places(directory.path("typo"), diagnostics); }).contains(u"typo: No such"));
    }
};

DRIFTSCOPE_TEST(DiscoveryTest)
#include "DiscoveryTest.moc"
