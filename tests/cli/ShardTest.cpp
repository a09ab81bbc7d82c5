// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <QStandardPaths>

using namespace driftscope::test;

class ShardTest : public QObject
{
    Q_OBJECT

    static void writeRuns(const Sandbox &box, const std::vector<int> &steps, const std::vector<int> &ranks)
    {
        for (const char *side : {"target", "bench"})
            SmallNetwork().writeRun(box.path(side), steps, ranks);
    }

    static nlohmann::json shard(const Sandbox &box, const std::string &position, Words more = {})
    {
        more.insert(more.end(), {"--shard", position, "-o", "parts"});
        return box.compare(more).json();
    }

    static Outcome merge(const Sandbox &box) { return box.run({"merge", "parts", "--json", "--format", "none"}); }

private Q_SLOTS:
    void rejectsPartOfChangedDump()
    {
        const Sandbox box;
        writeRuns(box, {0, 1}, {0});
        shard(box, "0/1");
        QCOMPARE(merge(box).status, 0);
        SmallNetwork{.faultyLayer = 1}.writeRun(box.path("target"), {1}, {0});
        const Outcome outdated = merge(box);
        QCOMPARE(outdated.status, 3);
        QVERIFY(outdated.says("has changed since"));
        shard(box, "0/1");
        QCOMPARE(merge(box).status, 1);
    }

    void twoShardsUnderMpirunEqualOneProcess()
    {
        if (QStandardPaths::findExecutable(QStringLiteral("mpirun.openmpi")).isEmpty())
            QSKIP("The package openmpi-bin is not installed.");
        const Sandbox box;
        writeRuns(box, {0, 1, 2}, {0, 1, 2});
        SmallNetwork{.faultyLayer = 1}.writeRun(box.path("target"), {1}, {2});
        const auto job = box.start({"--allow-run-as-root",
                                    "--oversubscribe",
                                    "--mca",
                                    "plm",
                                    "isolated",
                                    "--mca",
                                    "oob_tcp_if_include",
                                    "lo",
                                    "-n",
                                    "2",
                                    Sandbox::program(),
                                    "compare",
                                    "-tp",
                                    "target",
                                    "-gp",
                                    "bench",
                                    "--shard",
                                    "auto",
                                    "-o",
                                    "parts"},
                                   "mpirun.openmpi");
        const Outcome launched = Sandbox::finish(*job);
        QVERIFY2(launched.status == 0, launched.err.c_str());
        QVERIFY(launched.says("Shard 0/2 finished. Parts written: 5.")
                && launched.says("Shard 1/2 finished. Parts written: 4."));

        const Outcome single = box.compare({"--format", "csv", "-o", "single"});
        const Outcome merged = box.run({"merge", "parts", "--json", "--format", "csv", "-o", "merged"});
        QCOMPARE(merged.status, 1);
        QCOMPARE(merged.out, single.out);
        QCOMPARE(box.namesIn("merged").size(), 9U);
        for (std::size_t index = 0; index < 9; ++index)
            QCOMPARE(box.readFile("merged/" + box.namesIn("merged")[index]),
                     box.readFile("single/" + box.namesIn("single")[index]));

        box.run({"merge", "parts", "--format", "drift", "-o", "saved"});
        QCOMPARE(box.run({"compare", "saved/" + box.namesIn("saved").at(0), "--json", "--format", "none"}).out,
                 single.out);
    }

    void aKilledShardResumes()
    {
        const Sandbox box;
        writeRuns(box, numbersBelow(50), {0, 1});
        const auto process = box.start({"compare", "target", "bench", "--shard", "0/1", "-o", "parts"});
        box.waitForFile(*process, "parts", "part_");
        process->kill();
        process->waitForFinished();
        const Words names = box.namesIn("parts");
        const auto finished = std::ranges::count_if(names, [](const auto &name) { return name.starts_with("part_"); });
        QVERIFY(finished > 0);
        QCOMPARE(merge(box).status, finished == 100 ? 0 : 3);

        const nlohmann::json resumed = shard(box, "0/1");
        QCOMPARE(resumed["kept"], finished);
        QCOMPARE(resumed["written"], 100 - finished);
        QCOMPARE(merge(box).out, box.compare().out);
    }

    void onlyChangedWorkIsRedone()
    {
        const Sandbox box;
        writeRuns(box, {0, 1}, {0, 1});
        QCOMPARE(shard(box, "0/1")["written"], 4);
        QCOMPARE(shard(box, "1/2")["written"], 0);
        SmallNetwork{.faultyLayer = 0}.writeRun(box.path("target"), {1}, {1});
        std::filesystem::resize_file(box.path("parts/part_step0_rank0.drift"), 5000);
        QCOMPARE(shard(box, "0/1")["written"], 2);
        QCOMPARE(merge(box).status, 1);
        QCOMPARE(shard(box, "0/1", {"--rules", "exact"})["written"], 4);
    }

    void whatIsMissingIsNamed()
    {
        const Sandbox box;
        writeRuns(box, {0}, {0, 1, 2});
        SmallNetwork{.faultyLayer = 0}.writeRun(box.path("target"), {0}, {0});
        shard(box, "0/2");
        const Outcome halfDone = merge(box);
        QCOMPARE(halfDone.status, 3);
        QVERIFY(halfDone.says("Shard 1/2") && halfDone.says("part_step0_rank1.drift"));
        QCOMPARE(halfDone.json()["findings"][0]["rank"], 0);

        shard(box, "1/2");
        QCOMPARE(merge(box).status, 1);
        std::filesystem::remove(box.path("parts/part_step0_rank2.drift"));
        QCOMPARE(merge(box).status, 3);
        QVERIFY(merge(box).says("part_step0_rank2.drift"));
    }

    void partsWithOtherOptionsAreNotMixedIn()
    {
        const Sandbox box;
        writeRuns(box, {0}, {0, 1});
        shard(box, "0/2");
        shard(box, "1/2", {"--rules", "exact"});
        const Outcome outcome = merge(box);
        QCOMPARE(outcome.status, 3);
        QVERIFY(outcome.says("different options"));
    }

    void anUnreadableDumpFailsNoShard()
    {
        const Sandbox box;
        writeRuns(box, {0}, {0, 1});
        box.writeFile("bench/step0/rank1/dump.json", "oops");
        QCOMPARE(box.compare({"--shard", "0/1", "-o", "parts"}).status, 0);
        QCOMPARE(merge(box).status, 3);
        QCOMPARE(merge(box).out, box.compare().out);
    }

    void hostsThatSeeOnlyTheirOwnRanksCoverTheRun_data()
    {
        QTest::addColumn<bool>("namesItsGroup");
        QTest::newRow("a call names the other ranks") << true;
        QTest::newRow("only the plans tell") << false;
    }

    void hostsThatSeeOnlyTheirOwnRanksCoverTheRun()
    {
        QFETCH(bool, namesItsGroup);
        const Sandbox box;
        const SmallNetwork network{.group = namesItsGroup ? Dimensions{0, 1, 2, 3} : Dimensions()};
        network.writeRun(box.path("host0"), {0, 1}, {0, 1});
        network.writeRun(box.path("host1"), {0, 1}, {2, 3});
        for (const std::string host : {namesItsGroup ? "0" : "1", namesItsGroup ? "1" : "0"})
            QCOMPARE(box.run({"compare", "host" + host, "host" + host, "--shard", host + "/2", "-o", "parts"}).status,
                     0);
        QCOMPARE(merge(box).status, 0);
        QCOMPARE(box.namesIn("parts").size(), 8U + 2U);
    }

    void eachLauncherGivesTheTaskIndex()
    {
        Sandbox box;
        writeRuns(box, {0}, {0});
        int index = 0;
        for (const auto &names : {std::pair{"SLURM_PROCID", "SLURM_NTASKS"}, std::pair{"PMI_RANK", "PMI_SIZE"},
                                  std::pair{"RANK", "WORLD_SIZE"}}) {
            box.setEnvironment(names.first, std::to_string(++index));
            box.setEnvironment(names.second, "5");
            const nlohmann::json outcome = shard(box, "auto");
            QCOMPARE(outcome["shard"], index);
            QCOMPARE(outcome["shards"], 5);
        }
    }
};

DRIFTSCOPE_TEST(ShardTest)
#include "ShardTest.moc"
