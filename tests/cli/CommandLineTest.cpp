// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QRegularExpression>

#include <csignal>

using namespace driftscope::test;

class CommandLineTest : public QObject
{
    Q_OBJECT

    static void writeFaultyPair(const Sandbox &box, const std::string &task = "statistics")
    {
        SmallNetwork{.task = task, .faultyLayer = 1}.writeRun(box.path("target"), {0});
        SmallNetwork{.task = task}.writeRun(box.path("bench"), {0});
    }

private Q_SLOTS:
    void helpAndVersionSucceed()
    {
        const Sandbox box;
        const Outcome help = box.run({"--help"});
        QCOMPARE(help.status, 0);
        QVERIFY(help.says("-tp, --target_path") && help.says("Examples:") && help.says("Exit status"));
        QVERIFY(!box.run({"merge", "-h"}).says("--rules"));
        QCOMPARE(box.run({"--version"}).out, "driftscope-cli " DRIFTSCOPE_VERSION "\n");
    }

    void namesTheFaultAndWritesAWorkbookByDefault()
    {
        const Sandbox box;
        writeFaultyPair(box);
        const Outcome outcome = box.compare({});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.err, "");
        const nlohmann::json json = outcome.json();
        QCOMPARE(json["schema"], 1);
        QCOMPARE(json["verdict"], "diverged");
        QCOMPARE(json["coverage"]["paired_nodes"], 9);
        QCOMPARE(json["findings"][0]["node"], "Torch.matmul.1.forward");
        const Words files = box.namesIn("output");
        QCOMPARE(files.size(), 1U);
        const QRegularExpression name(QStringLiteral(R"(^compare_result_step0_rank0_\d{14}\.xlsx$)"));
        QVERIFY(name.match(QString::fromStdString(files[0])).hasMatch());
    }

    void writesEachFormatAndNeverReplacesAReport()
    {
        const Sandbox box;
        writeFaultyPair(box);
        box.compare();
        QVERIFY(!std::filesystem::exists(box.path("output")));
        for (const std::size_t expected : {4U, 8U}) {
            QCOMPARE(box.compare({"--format", "csv,HTML, drift", "--xlsx", "-o", "a/b"}).status, 1);
            QCOMPARE(box.namesIn("a/b").size(), expected);
        }
    }

    void acceptsMsprobesSpellings()
    {
        const Sandbox box;
        writeFaultyPair(box);
        box.writeFile("compare.json",
                      "\xEF\xBB\xBF{\r\n\"npu_path\": \"target\", \"bench_path\": \"bench\", \"stack_path\": null}");
        const std::string expected = box.compare().out;
        for (Words words : {Words{"compare", "--target_path=target", "--golden_path", "bench", "-m", "auto", "-da"},
                            Words{"compare", "-lm", "-tp", "target", "-cm", "-gp", "bench", "-fm", "-am"},
                            Words{"-f", "pytorch", "compare", "-i", "compare.json", "-s", "-c", "-f"},
                            Words{"compare", "target", "bench", "--language", "en"}}) {
            words.insert(words.end(), {"--json", "--format=none"});
            QCOMPARE(box.run(words).out, expected);
        }
    }

    void usageErrorsNameTheirCause_data()
    {
        QTest::addColumn<Words>("arguments");
        QTest::addColumn<std::string>("cause");
        const auto add
            = [](const char *cause, const Words &words) { QTest::newRow(cause) << words << std::string(cause); };
        add("Missing command", {});
        add("Unknown command \"compre\"", {"compre"});
        add("with -tp", {"compare"});
        add("Unknown option --colour", {"compare", "--colour"});
        add("-gp requires a value", {"compare", "-tp", "target", "-gp", ""});
        add("is empty", {"compare", "target", ""});
        add("Quote a path", {"compare", "-tp", "my", "dump"});
        add("absent: No such file", {"compare", "-tp", "absent"});
        add("--format \"pdf\"", {"compare", "-tp", "target", "--format", "pdf"});
        add("--rules \"strict\"", {"compare", "-tp", "target", "--rules", "strict"});
        add("--step \"3-1\"", {"compare", "-tp", "target", "--step", "3-1"});
        add("--rank \"0-9999999999\"", {"compare", "-tp", "target", "--rank", "0-9999999999"});
        add("None of the selected", {"compare", "-tp", "target", "--step", "7"});
        add("no bench was given", {"compare", "-tp", "target", "--noise", "bench"});
        add("absent.yaml", {"compare", "-tp", "target", "-lm", "absent.yaml"});
        add("require each other", {"compare", "-tp", "target", "--consistent_check"});
        add("npu_path", {"compare", "-i", "target/step0/rank0/dump.json"});
        add("--target_path takes one value", {"compare", "-tp", "target", "-tp", "bench"});
        add("--shard \"2/2\"", {"compare", "-tp", "target", "--shard", "2/2"});
        add("no task index", {"compare", "-tp", "target", "--shard", "auto"});
        add("No shard output", {"merge", "target"});
        add("No translation", {"compare", "-tp", "target", "--language", "xx"});
        add("\\u001b[31m", {"compare", "-tp", "\x1b[31m"});
    }

    void usageErrorsNameTheirCause()
    {
        QFETCH(Words, arguments);
        QFETCH(std::string, cause);
        const Sandbox box;
        writeFaultyPair(box);
        const Outcome outcome = box.run(arguments);
        QCOMPARE(outcome.status, 2);
        QCOMPARE(outcome.out, "");
        QVERIFY2(outcome.says(cause), outcome.err.c_str());
    }

    void requiresBenchInCompareJson()
    {
        const Sandbox box;
        writeFaultyPair(box);
        for (const std::string entry : {R"("benchpath": "bench")", R"("bench_path": "")", R"("bench_path": null)"}) {
            box.writeFile("compare.json", R"({"npu_path": "target", )" + entry + "}");
            const Outcome outcome = box.run({"compare", "-i", "compare.json", "--format", "none"});
            QCOMPARE(outcome.status, entry.ends_with("null") ? 0 : 2);
            QCOMPARE(outcome.says("bench_path"), outcome.status == 2);
        }
    }

    void doesNotMatchIfBothRunsLackOneStep()
    {
        const Sandbox box;
        for (const std::string side : {"target", "bench"}) {
            SmallNetwork().writeRun(box.path(side), {0, 1, 2});
            std::filesystem::permissions(box.path(side + "/step1"), std::filesystem::perms::none);
            std::filesystem::remove(box.path(side + "/step2/rank0/dump.json"));
        }
        QCOMPARE(box.compare({"--format", "none", "--step", "0"}).status, 0);
        QCOMPARE(box.compare().status, 3);
        for (const std::string side : {"target", "bench"})
            std::filesystem::permissions(box.path(side + "/step1"), std::filesystem::perms::owner_all);
        QCOMPARE(box.compare().status, 3);
    }

    void oneHealthyRunPasses()
    {
        const Sandbox box;
        SmallNetwork().writeRun(box.path("target"), {0, 1});
        const Outcome outcome = box.run({"compare", "-tp", "target", "--format", "csv"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(box.namesIn("output").size(), 2U);
    }

    void aMappingFileDecidesThePairs()
    {
        const Sandbox box;
        SmallNetwork{.layersName = "blocks"}.writeRun(box.path("target"), {0});
        SmallNetwork().writeRun(box.path("bench"), {0});
        box.writeFile("cells.yaml", "blocks.0.Layer: layers.0.Layer\nabsent.Layer: layers.9.Layer\n");
        const Outcome outcome = box.compare({"-cm", "cells.yaml", "--format", "csv"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.says("cells.yaml"));
        QVERIFY(box.readFile("output/" + box.namesIn("output").at(0)).contains(",mapping,"));
    }

    void savedPairsAreReadBack()
    {
        const Sandbox box;
        SmallNetwork{.layersName = "blocks"}.writeRun(box.path("target"), {0});
        SmallNetwork().writeRun(box.path("bench"), {0});
        QCOMPARE(box.compare({"--save-pairs", "pairs.yaml", "--format", "none"}).status, 0);
        QCOMPARE(box.compare({"--pairs", "pairs.yaml", "--format", "csv"}).json()["diagnostics"].size(), 0U);
        QVERIFY(box.readFile("output/" + box.namesIn("output").at(0)).contains(",mapping,"));
    }

    void aSuppressedFindingLeavesAMatch()
    {
        const Sandbox box;
        writeFaultyPair(box);
        const nlohmann::json key = box.compare().json()["findings"][0]["key"];
        box.writeFile("benign.yaml", "benign:\n  - " + key.dump() + '\n');
        QCOMPARE(box.compare({"--benign", "benign.yaml", "--format", "none"}).status, 1);
        box.writeFile("benign.yaml", "benign:\n  - {error: 0.67, key: " + key.dump() + "}\n");
        const Outcome outcome = box.compare({"--benign", "benign.yaml", "--format", "none"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json()["findings"].size(), 1U);
    }

    void writesTheNextStepsAndTheRankTable()
    {
        const Sandbox box;
        for (const char *side : {"target", "bench"})
            SmallNetwork{.task = "tensor"}.writeRun(box.path(side), {0}, {0, 1});
        SmallNetwork{.task = "tensor", .faultyLayer = 1}.writeRun(box.path("target"), {0}, {1});
        box.writeFile("merge.yaml", "api: [Torch.matmul.1.forward]\ncompare_index: [Cosine]\n");
        QCOMPARE(box.compare({"--next-steps", "--merge_result", "merge.yaml", "--format", "none"}).status, 1);
        const Words files = box.namesIn("output");
        QCOMPARE(files.size(), 3U);
        QVERIFY(files[0].ends_with("_config.json") && files[1].ends_with("_replay.py") && files[2].ends_with(".xlsx"));
        QCOMPARE(nlohmann::json::parse(box.readFile("output/" + files[0]))["rank"][0], 1);
    }

    void resultsDoNotDependOnTheThreadCount()
    {
        Sandbox box;
        SmallNetwork{.task = "tensor", .faultyLayer = 2}.writeRun(box.path("target"), {0, 1, 2}, {0, 1});
        SmallNetwork{.task = "tensor"}.writeRun(box.path("bench"), {0, 1, 2}, {0, 1});
        box.setEnvironment("DRIFTSCOPE_THREADS", "1");
        const Outcome alone = box.compare();
        QCOMPARE(alone.status, 1);
        box.setEnvironment("DRIFTSCOPE_THREADS", "7");
        QCOMPARE(box.compare().out, alone.out);
    }

    void reportsDoNotDependOnTheThreadCount()
    {
        // Enough for several windows of JSON, slices of a table and chunks of a tensor.
        Sandbox box;
        for (const unsigned side : {0, 1}) {
            DumpWriter run({.task = "tensor"});
            for (int call = 0; call < 1500; ++call) {
                const TensorStatistics statistics = {call + side * (call % 7), -1, 0.5, 2 * call};
                run.api("Torch.exp").in({summarized({9}, statistics)}).out({summarized({9}, statistics)});
            }
            run.api("Torch.tanh").out({randomTensor({4'300'000}, side)});
            run.write(box.path(side == 0 ? "target" : "bench"));
        }
        for (const char *threads : {"1", "7"}) {
            box.setEnvironment("DRIFTSCOPE_THREADS", threads);
            QCOMPARE(box.compare({"--format", "csv,drift", "-o", threads}).status, 1);
        }
        for (const std::size_t index : {0, 1})
            QVERIFY(box.readFile("1/" + box.namesIn("1").at(index)) == box.readFile("7/" + box.namesIn("7").at(index)));
    }

    void ctrlCLeavesNoPartialFile()
    {
        const Sandbox box;
        SmallNetwork().writeRun(box.path("target"), numbersBelow(200));
        const auto process = box.start({"compare", "target", "target", "--format", "csv,drift"});
        box.waitForFile(*process, "output", "compare_result");
        if (process->state() == QProcess::Running)
            kill(static_cast<pid_t>(process->processId()), SIGINT);
        const Outcome outcome = Sandbox::finish(*process);
        if (outcome.status == 3)
            QSKIP("The command finished before the signal reached it.");
        QCOMPARE(outcome.status, -1);
        QCOMPARE(outcome.out, "");
        for (const std::string &name : box.namesIn("output")) {
            QVERIFY2(name.ends_with(".csv"), name.c_str());
            QVERIFY(box.readFile("output/" + name).contains("layers.2.Layer.forward.0.output.0"));
        }
    }
};

DRIFTSCOPE_TEST(CommandLineTest)
#include "CommandLineTest.moc"
