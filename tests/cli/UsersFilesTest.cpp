// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

using namespace driftscope::test;
namespace fs = std::filesystem;

/// Dumps and directories as they really arrive.
class UsersFilesTest : public QObject
{
    Q_OBJECT

    static void writeHealthyPair(const Sandbox &box, const std::vector<int> &ranks = {0})
    {
        for (const char *side : {"target", "bench"})
            SmallNetwork{.task = "tensor"}.writeRun(box.path(side), {0}, ranks);
    }

    static std::string onlyReport(const Sandbox &box, const std::string &directory)
    {
        return box.readFile(directory + '/' + box.namesIn(directory).at(0));
    }

private Q_SLOTS:
    void aDumpMatchesItsCopyUnderEveryRuleSet()
    {
        for (unsigned seed = 1; seed <= 4; ++seed) {
            const Sandbox box;
            for (const char *name : {"run", "copy"})
                SmallNetwork{.task = seed % 2 ? "tensor" : "statistics", .batch = seed}.write(box.path(name));
            for (const char *rules : {"rounding", "exact", "msprobe", "msprobe-classic"})
                QCOMPARE(box.run({"compare", "run", "copy/dump.json", "--rules", rules, "--format", "none"}).status, 0);
        }
    }

    void swappingSidesKeepsThePairs()
    {
        const Sandbox box;
        SmallNetwork{.faultyLayer = 0, .layersName = "blocks", .group = {0}}.write(box.path("one"));
        SmallNetwork().write(box.path("other"));
        const auto getPairs = [&](const char *target, const char *bench, bool isSwapped) {
            box.run({"compare", target, bench, "--format", "csv", "-o", std::string("from-") + target});
            QStringList pairs;
            for (const QString &line :
                 QString::fromStdString(onlyReport(box, std::string("from-") + target)).split(u'\n').mid(1))
                pairs.append(line.section(u',', isSwapped, isSwapped) + u' '
                             + line.section(u',', !isSwapped, !isSwapped));
            pairs.sort();
            return pairs;
        };
        const QStringList pairs = getPairs("one", "other", false);
        QVERIFY(pairs.contains(u"Module.blocks.1.Layer.forward.0.output.0 Module.layers.1.Layer.forward.0.output.0"));
        QCOMPARE(getPairs("other", "one", true), pairs);
    }

    void onlyTheJsonWasCopied()
    {
        const Sandbox box;
        writeHealthyPair(box);
        fs::remove_all(box.path("target/step0/rank0/dump_tensor_data"));
        const Outcome healthy = box.compare();
        QCOMPARE(healthy.status, 3);
        QVERIFY(healthy.says("dump_tensor_data"));

        SmallNetwork{.task = "tensor", .faultyLayer = 1}.writeRun(box.path("target"), {0});
        fs::remove_all(box.path("target/step0/rank0/dump_tensor_data"));
        QCOMPARE(box.compare().json()["findings"][0]["node"], "Torch.matmul.1.forward");
    }

    void pathsMayHoldSpacesAndChinese()
    {
        const Sandbox box;
        SmallNetwork{.task = "tensor"}.writeRun(box.path("昇腾 dump %1"), {0});
        SmallNetwork{.task = "tensor"}.writeRun(box.path("标杆 'run'"), {0});
        const Outcome outcome = box.run(
            {"compare", "-tp", "昇腾 dump %1", "-gp", "标杆 'run'/", "-o", "file:报告 1", "--format", "xlsx,drift"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.err, "Wrote 2 files to file:报告 1\n");
        QCOMPARE(box.run({"compare", "file:报告 1/" + box.namesIn("file:报告 1").at(0), "--format", "none"}).out,
                 outcome.out);
    }

    void symbolicLinksAreFollowedAndLoopsEnd()
    {
        const Sandbox box;
        SmallNetwork{.task = "tensor"}.writeRun(box.path("store"), {0});
        SmallNetwork{.task = "tensor"}.writeRun(box.path("copy"), {0});
        fs::create_directory_symlink("store", box.path("target"));
        fs::create_directory_symlink("..", box.path("store/step0/up"));
        fs::create_directory(box.path("bench"));
        fs::create_directory_symlink("../copy/step0", box.path("bench/step0"));
        const Outcome outcome = box.compare();
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json()["coverage"]["paired_nodes"], 9);
    }

    void readOnlyDumpsAreReadAndAnUnwritableDirectoryIsRefused()
    {
        const Sandbox box;
        writeHealthyPair(box);
        for (const auto &entry : fs::recursive_directory_iterator(box.path("")))
            fs::permissions(entry, fs::perms::owner_read | fs::perms::owner_exec);
        QCOMPARE(box.compare({}).status, 0);
        const Outcome refused = box.compare({"-o", "target"});
        QCOMPARE(refused.status, 2);
        QVERIFY(refused.says("target: ") && refused.says("Permission denied"));
        QCOMPARE(box.compare({"-o", "bench/step0/rank0/dump.json"}).status, 2);
    }

    void nothingIsWrittenInsideATensorDirectory()
    {
        const Sandbox box;
        writeHealthyPair(box);
        const std::string tensors = "bench/step0/rank0/dump_tensor_data";
        const Words before = box.namesIn(tensors);
        fs::create_directory_symlink(tensors, box.path("link"));
        for (const std::string &directory : {tensors, tensors + "/reports/", std::string("link/new")})
            QVERIFY(box.compare({"-o", directory}).says("inside the tensor directory"));
        QCOMPARE(box.namesIn(tensors), before);
        QCOMPARE(box.compare({"-o", tensors + "_reports"}).status, 0);
    }

    void aFullDiskLeavesNoPartialReport()
    {
        const Sandbox box;
        writeHealthyPair(box);
        for (const char *format : {"csv", "xlsx", "html", "drift"}) {
            const auto limited = box.start(
                {"--fsize=1000", Sandbox::program(), "compare", "target", "bench", "--format", format}, "prlimit");
            const Outcome outcome = Sandbox::finish(*limited);
            QCOMPARE(outcome.status, 2);
            QVERIFY2(outcome.says("compare_result"), outcome.err.c_str());
            QCOMPARE(box.namesIn("output"), Words());
        }
    }

    void aCommaDecimalLocaleChangesNothing()
    {
        Sandbox box;
        SmallNetwork{.task = "tensor", .faultyLayer = 1}.writeRun(box.path("target"), {0});
        SmallNetwork{.task = "tensor"}.writeRun(box.path("bench"), {0});
        const Outcome plain = box.compare({"--format", "csv", "-o", "plain"});
        if (Sandbox::finish(*box.start({"-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"}, "localedef")).status != 0)
            QSKIP("The package locales is not installed.");
        box.setEnvironment("LOCPATH", box.path(""));
        box.setEnvironment("LC_ALL", "de_DE");
        QCOMPARE(Sandbox::finish(*box.start({"decimal_point"}, "locale")).out, ",\n");
        QCOMPARE(box.compare({"--format", "csv", "-o", "german"}).out, plain.out);
        QCOMPARE(onlyReport(box, "german"), onlyReport(box, "plain"));
    }

    void emptyDumpsAreInconclusive()
    {
        const Sandbox box;
        DumpWriter().write(box.path("target"));
        DumpWriter().write(box.path("bench"));
        QCOMPARE(box.compare({"--format", "csv,xlsx,html,drift"}).status, 3);
        SmallNetwork().write(box.path("bench"));
        QCOMPARE(box.compare().status, 3);
    }

    void oneUnreadableDumpDoesNotStopTheOthers()
    {
        const Sandbox box;
        writeHealthyPair(box, {0, 1});
        box.writeFile("target/step0/rank0/dump.json", "Traceback (most recent call last):");
        const Outcome outcome = box.compare({"--format", "csv"});
        QCOMPARE(outcome.status, 3);
        QCOMPARE(outcome.json()["coverage"]["paired_nodes"], 9);
        QVERIFY(outcome.says("rank0/dump.json"));
        QCOMPARE(box.namesIn("output").size(), 1U);
        QCOMPARE(box.compare({"--rank", "0"}).status, 2);
        QCOMPARE(box.compare({"--rank", "1"}).status, 0);
    }

    void aTargetRankThatWroteNothingIsNoMatch()
    {
        const Sandbox box;
        writeHealthyPair(box, {0, 1});
        fs::remove_all(box.path("target/step0/rank1"));
        fs::create_directory(box.path("target/step0/rank1"));
        QCOMPARE(box.compare().status, 3);
        fs::remove_all(box.path("bench/step0/rank1"));
        QCOMPARE(box.compare().status, 0);
    }
};

DRIFTSCOPE_TEST(UsersFilesTest)
#include "UsersFilesTest.moc"
