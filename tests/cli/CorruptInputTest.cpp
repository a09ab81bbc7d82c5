// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <filesystem>
#include <functional>

using namespace driftscope::test;

/// CorruptDataError to one of two healthy runs, and input past the limits, through the real program under caps on
/// memory and time.
class CorruptInputTest : public QObject
{
    Q_OBJECT

    using Edit = std::function<std::string(std::string)>;

    static constexpr const char *records = "target/dump.json";
    static constexpr const char *parents = "target/construct.json";
    static constexpr const char *firstTensor = "target/dump_tensor_data/Torch.matmul.0.forward.output.0.npy";

    static void writeHealthyPair(const Sandbox &box)
    {
        for (const char *side : {"target", "bench"})
            SmallNetwork{.task = "tensor"}.write(box.path(side));
        box.writeFile("mapping.yaml", "{}");
    }

    static Outcome compareUnderCaps(Sandbox &box)
    {
        box.setEnvironment("DRIFTSCOPE_THREADS", "2"); // Each thread's stack counts as data.
        Words words = {"--cpu=60"};
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // These reserve terabytes for themselves.
        words.emplace_back("--data=300000000");
#endif
        words.insert(words.end(), {Sandbox::program(), "compare", "target", "bench", "-dm", "mapping.yaml"});
        words.insert(words.end(), {"--json", "--format", "csv"});
        return Sandbox::finish(*box.start(words, "prlimit"));
    }

    static Edit replacing(const std::string &before, const std::string &after)
    {
        return [=](const std::string &text) {
            return QByteArray::fromStdString(text).replace(before.c_str(), after.c_str()).toStdString();
        };
    }

    static Edit becoming(const std::string &content)
    {
        return [=](const std::string &) { return content; };
    }

    static std::string repeated(const char *text, int count) { return QByteArray(text).repeated(count).toStdString(); }

    static std::string aliasBomb()
    {
        std::string yaml = "k0: &a0 [x, x, x, x, x, x, x, x]\n";
        for (int level = 1; level < 12; ++level) {
            const std::string earlier = "*a" + std::to_string(level - 1) + ", ";
            yaml += 'k' + std::to_string(level) + ": &a" + std::to_string(level) + " [" + repeated(earlier.c_str(), 8)
                + "x]\n";
        }
        return yaml;
    }

private Q_SLOTS:
    void otherSpellingsGiveTheCleanResult()
    {
        const std::vector<Edit> edits = {
            [](const std::string &text) { return "\xEF\xBB\xBF" + text; },
            replacing("\n", "\r\n"),
            [](const std::string &text) { return nlohmann::ordered_json::parse(text).dump(); },
            [](const std::string &text) { return nlohmann::ordered_json::parse(text).dump(1, '\t'); },
        };
        for (const Edit &edit : edits) {
            Sandbox box;
            writeHealthyPair(box);
            SmallNetwork{.task = "tensor", .faultyLayer = 1}.write(box.path("target"));
            const Outcome clean = compareUnderCaps(box);
            QCOMPARE(clean.status, 1);
            for (const char *file : {records, parents, "target/stack.json"})
                box.writeFile(file, edit(box.readFile(file)));
            QCOMPARE(compareUnderCaps(box).out, clean.out);
        }
    }

    void corruptionIsNamed_data()
    {
        QTest::addColumn<std::string>("file");
        QTest::addColumn<Edit>("edit");
        QTest::addColumn<int>("status");
        QTest::addColumn<std::string>("cause");
        const auto add = [](const char *name, const std::string &file, const Edit &edit, int status,
                            const std::string &cause) { QTest::newRow(name) << file << edit << status << cause; };
        const Edit halved = [](const std::string &text) { return text.substr(0, text.size() / 2); };
        const std::string arguments = "\"input_kwargs\": {}";
        const auto nested = [&](int depth) {
            return replacing(arguments,
                             "\"input_kwargs\": {\"a\": " + repeated("[", depth) + repeated("]", depth) + '}');
        };
        add("records truncated", records, halved, 3, "truncated at byte");
        add("parents truncated", parents, halved, 0, "truncated at byte");
        add("tensor truncated", firstTensor, halved, 3, "could not be read");
        add("empty tensor file", firstTensor, becoming(""), 3, "is empty");
        add("parent loop", parents, replacing("null", "\"Torch.tanh.0.forward\""), 0, "Parent cycles");
        add("name used twice", records, replacing("\"Torch.tanh.1.forward\"", "\"Torch.tanh.0.forward\""), 0,
            "repeat an earlier name");
        add("file outside the dump", records, replacing("\"data_name\": \"", "\"data_name\": \"../../bench/"), 3,
            "data_name is a path");
        add("huge shape in a header", firstTensor, replacing("(4, 8, ), }          ", "(4, 80000000000, ), }"), 3,
            "too short");
        add("nesting that msprobe accepts", records, nested(400), 0, "match");
        add("deeper nesting", records, nested(100'000), 2, "limit of 512 levels");
        add("too many dimensions", records, replacing("[4, 8]", '[' + repeated("1, ", 1000) + "32]"), 2,
            "limit of 64 dimensions");
        add("deep YAML", "mapping.yaml", becoming("a: " + repeated("[", 100'000)), 2, "levels deep");
        add("YAML aliases", "mapping.yaml", becoming(aliasBomb()), 2, "Aliases repeat");
    }

    void corruptionIsNamed()
    {
        QFETCH(std::string, file);
        QFETCH(Edit, edit);
        QFETCH(int, status);
        QFETCH(std::string, cause);
        Sandbox box;
        writeHealthyPair(box);
        box.writeFile(file, edit(box.readFile(file)));
        const Outcome outcome = compareUnderCaps(box);
        QVERIFY2(outcome.says(cause), (outcome.out + outcome.err).c_str());
        QVERIFY(cause == "match" || outcome.says(file == parents ? "target/" : file));
        QCOMPARE(outcome.status, status);
    }

    void missingCompanionsAreReported()
    {
        Sandbox box;
        writeHealthyPair(box);
        std::filesystem::remove(box.path(parents));
        std::filesystem::remove(box.path("target/stack.json"));
        const Outcome outcome = compareUnderCaps(box);
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.json()["coverage"]["paired_nodes"], 9);
        QVERIFY(outcome.says("construct.json") && outcome.says("stack.json"));
    }

    void sortedKeysAreReported()
    {
        Sandbox box;
        DumpWriter run;
        for (int call = 0; call < 30; ++call)
            run.api("Torch.exp").out({randomTensor({2}, call)});
        run.write(box.path("target"));
        run.write(box.path("bench"));
        QVERIFY(!box.compare().says("sorted by name"));
        box.writeFile(records, nlohmann::json::parse(box.readFile(records)).dump());
        QVERIFY(box.compare().says("sorted by name"));
    }

    void filesPastTheSizeLimitsAreRefusedUnread()
    {
        for (const char *file : {records, "mapping.yaml"}) {
            Sandbox box;
            writeHealthyPair(box);
            std::filesystem::resize_file(box.path(file), std::uintmax_t(65) << 30); // Sparse, so it takes no room.
            const Outcome outcome = compareUnderCaps(box);
            QCOMPARE(outcome.status, 2);
            QVERIFY2(outcome.says(file) && outcome.says("iB."), outcome.err.c_str());
        }
    }
};

DRIFTSCOPE_TEST(CorruptInputTest)
#include "CorruptInputTest.moc"
