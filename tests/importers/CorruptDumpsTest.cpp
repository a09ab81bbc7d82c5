// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/DumpImporter.h"
#include "importers/ImporterRegistry.h"
#include "tests/importers/ImportFixture.h"
#include "tests/support/ErrorMessage.h"

#include <algorithm>
#include <filesystem>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

namespace {

constexpr int layersForManyWindows = 400;

std::ptrdiff_t countRecords(const Dump &dump)
{
    return std::count_if(dump.nodes.begin(), dump.nodes.end(), [](const Node &node) { return node.hasRecord; });
}

/// Replaces each line break, and each space of indentation after it.
std::string reindented(const std::string &json, std::string_view lineBreak, std::string_view indent)
{
    std::string text;
    bool isIndentation = false;
    for (const char letter : json) {
        isIndentation = letter == '\n' || (isIndentation && letter == ' ');
        text += letter == '\n' ? lineBreak : isIndentation ? indent : std::string_view(&letter, 1);
    }
    return text;
}

} // namespace

class CorruptDumpsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void layoutChangesNothing()
    {
        const DumpWriter run = trainingStep(layersForManyWindows);
        const DumpDirectory clean;
        const std::string expected = describeDump(clean.read(run));
        const std::array<std::array<const char *, 3>, 6> layouts = {{
            {"\xEF\xBB\xBF", "\n", " "},
            {"", "\r\n", "    "},
            {"\n ", "\n", "\t"},
            {"", "\n", ""},
            {"", "", ""},
            {"", "\n\n", "  "},
        }};
        for (const auto &layout : layouts) {
            const DumpDirectory directory;
            for (const char *name : {"dump.json", "construct.json", "stack.json"})
                writeFile(directory.path(name),
                          layout[0] + reindented(readFile(clean.path(name)), layout[1], layout[2]) + "\r\n");
            QVERIFY(describeDump(directory.read()) == expected);
        }
    }

    void theHeaderMayFollowTheRecords()
    {
        const DumpDirectory directory;
        writeFile(directory.path("dump.json"), R"({"data": {"T.a.0.forward": {}}, "level": "L1", "task": "tensor"})");
        QCOMPARE(directory.read().mode, DumpMode::Tensor);
    }

    void truncationAtAnyByteKeepsTheCompleteRecords()
    {
        const DumpDirectory directory;
        const std::string pretty = readFile(trainingStep(1).write(directory.path()));
        for (const std::string &whole : {pretty, reindented(pretty, "", "")}) {
            std::ptrdiff_t kept = 0;
            for (std::size_t length = 0; length < whole.size(); ++length) {
                writeFile(directory.path("dump.json"), whole.substr(0, length));
                const Dump dump = directory.read();
                QVERIFY2(reports(dump.diagnostics, Severity::Error, "dump.json"), std::to_string(length).c_str());
                QVERIFY(countRecords(dump) >= kept);
                kept = countRecords(dump);
            }
            QCOMPARE(kept, 4);
        }
    }

    void truncationInALargeFileLosesOnlyWhatFollows()
    {
        const DumpDirectory directory;
        const std::string whole = readFile(trainingStep(layersForManyWindows).write(directory.path()));
        std::mt19937 random(9);
        for (int round = 0; round < 20; ++round) {
            const std::string text = whole.substr(0, random() % (whole.size() - 10));
            writeFile(directory.path("dump.json"), text + std::string(round % 2 == 0 ? 0 : 300000, '\0'));
            const Dump dump = directory.read();
            QCOMPARE(countRecords(dump), QByteArrayView(text).count("\n  }"));
            QVERIFY(reports(dump.diagnostics, Severity::Error, "truncated at byte"));
        }
    }

    void truncatedCompanionsLoseNoRecord()
    {
        const DumpDirectory directory;
        trainingStep(2).write(directory.path());
        for (const char *name : {"construct.json", "stack.json"}) {
            const std::string whole = readFile(directory.path(name));
            for (std::size_t length = 0; length < whole.size(); ++length) {
                writeFile(directory.path(name), whole.substr(0, length));
                const Dump dump = directory.read();
                QCOMPARE(countRecords(dump), 8);
                QVERIFY(reports(dump.diagnostics, Severity::Warning, name));
                QVERIFY(!reports(dump.diagnostics, Severity::Error, ""));
            }
        }
    }

    void oneBadRecordCostsOneRecord()
    {
        const DumpDirectory directory;
        const std::string whole = readFile(trainingStep(layersForManyWindows).write(directory.path()));
        for (const char *damage : {"Nope", "\"", "[[", "}", "\xFF"}) {
            std::string text = whole;
            writeFile(directory.path("dump.json"), text.insert(text.find("\"Max\": ", text.size() / 2) + 7, damage));
            const Dump dump = directory.read();
            QCOMPARE(countRecords(dump), 4 * layersForManyWindows - 1);
            QVERIFY(reports(dump.diagnostics, Severity::Error, "skipped: 1"));
        }
    }

    void randomCorruptionLeavesAWholeTree()
    {
        const DumpDirectory directory;
        const std::string whole = readFile(trainingStep(2).write(directory.path()));
        constexpr std::string_view letters = "{}[]\",:\\\n 0";
        std::mt19937 random(3);
        for (int round = 0; round < 500; ++round) {
            std::string text = whole;
            for (int change = 0; change <= round % 4; ++change)
                text[random() % text.size()] = letters[random() % letters.size()];
            writeFile(directory.path("dump.json"), text);
            Dump dump;
            const QString error = captureErrorMessage([&] { dump = directory.read(); });
            QVERIFY(error.isEmpty() || error.contains(u"dump.json: "));
            QCOMPARE(dump.tree.topDown().size(), dump.nodes.size());
        }
    }

    void aDumpWithoutRecordsIsLostData()
    {
        QVERIFY(reports(DumpDirectory().readRecords("").diagnostics, Severity::Error, "no records"));
    }

    void otherFilesAreRefusedWithTheCause()
    {
        const DumpDirectory directory;
        const auto refusal = [&](std::string_view text) {
            writeFile(directory.path("dump.json"), text);
            return captureErrorMessage([&] { directory.read(); });
        };
        QVERIFY(refusal(R"({"npu_path": "a"})").contains(u"not an msprobe dump"));
        QVERIFY(refusal("\xFF\xFE{").contains(u"UTF-8"));
    }

    void aDataNameCannotLeaveTheDirectory()
    {
        const Dump dump = DumpDirectory().readRecords(
            R"("T.a.0.forward": {"output": [{"type": "T", "dtype": "int8", "shape": [], "data_name": "../x.pt"}]})",
            "tensor");
        QVERIFY(!dump.values.at(0).file);
        QVERIFY(reports(dump.diagnostics, Severity::Error, "data_name"));
    }

    void limitsAreStated()
    {
        const auto refusal = [](const std::string &output) {
            return captureErrorMessage(
                [&] { DumpDirectory().readRecords(R"("T.a.0.forward": {"output": )" + output + "}"); });
        };
        const auto nested
            = [](std::size_t depth) { return std::string(depth, '[') + "null" + std::string(depth, ']'); };
        QCOMPARE(refusal(nested(400)), QString());
        QVERIFY(refusal(nested(100000)).contains(u"dump.json: A value is nested deeper than the limit of 512"));
        QVERIFY(refusal("{\"" + std::string(5000, 'k') + "\": null}").contains(u"4096 bytes"));
        std::string shape = "1";
        for (int axis = 0; axis < 64; ++axis)
            shape += ",1";
        QVERIFY(refusal(R"({"type": "T", "shape": [)" + shape + "]}").contains(u"64 dimensions"));

        const DumpDirectory directory;
        writeFile(directory.path("dump.json"), "{");
        std::filesystem::resize_file(directory.path("dump.json"), std::uint64_t(65) << 30); // Sparse.
        QVERIFY(captureErrorMessage([&] { directory.read(); }).contains(u"64 GiB"));
    }

    void importingCanBeCancelled()
    {
        const DumpDirectory directory;
        const DumpSource source = detectFileFormat(trainingStep(layersForManyWindows).write(directory.path()));
        std::stop_source stop;
        const TaskContext task{stop.get_token(), [&](const Progress &) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(CancelledError, importDump(source, task));
    }
};

DRIFTSCOPE_TEST(CorruptDumpsTest)
#include "CorruptDumpsTest.moc"
