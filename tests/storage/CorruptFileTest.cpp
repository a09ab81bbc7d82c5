// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/SavedComparison.h"
#include "exporters/Reports.h"
#include "storage/DriftWriter.h"
#include "tests/storage/DriftFixture.h"
#include "tests/support/TestRegistry.h"

#include <filesystem>
#include <fstream>
#include <random>

#include <sqlite3.h>
#include <zstd.h>

using namespace driftscope;
using namespace driftscope::test;

class CorruptFileTest : public QObject
{
    Q_OBJECT

    /// Loads and uses everything in @p file. Returns the message of the refusal, if there is one.
    static std::string findReadError(const std::string &file)
    {
        try {
            const ComparisonPipeline run({.target = file});
            formatSummaryJson(*run.savedResult());
            for (std::size_t dumpPairIndex = 0; dumpPairIndex < run.dumpPairs().size(); ++dumpPairIndex) {
                const ComparisonPtr comparison = run.compare(dumpPairIndex);
                writeCsv(*comparison, file + ".csv");
                run.reaggregate(*run.savedResult(), dumpPairIndex, *comparison);
            }
            return {};
        } catch (const Error &error) {
            return error.what();
        }
    }

    /// Runs @p statement with @p blob as its parameter, and returns the first cell of its result.
    static std::string execute(const std::string &file, const std::string &statement, const std::string &blob = {})
    {
        sqlite3 *database = nullptr;
        sqlite3_open(file.c_str(), &database);
        sqlite3_exec(database, "PRAGMA synchronous = OFF", nullptr, nullptr, nullptr);
        sqlite3_stmt *prepared = nullptr;
        sqlite3_prepare_v2(database, statement.c_str(), -1, &prepared, nullptr);
        sqlite3_bind_blob64(prepared, 1, blob.data(), blob.size(), nullptr);
        std::string cell;
        if (sqlite3_step(prepared) == SQLITE_ROW)
            cell.assign(static_cast<const char *>(sqlite3_column_blob(prepared, 0)), sqlite3_column_bytes(prepared, 0));
        sqlite3_finalize(prepared);
        sqlite3_close(database);
        return cell;
    }

private Q_SLOTS:
    void otherFilesAreDistinguished()
    {
        const DriftFixture fixture;
        QVERIFY(findReadError(fixture.path("absent.drift")).ends_with("No such file or directory."));
        std::ofstream(fixture.path("text.drift")) << std::string(200, 'x');
        QVERIFY(findReadError(fixture.path("text.drift")).ends_with("not a comparison saved by Driftscope."));
        execute(fixture.path("other.drift"), "CREATE TABLE run(id, data)");
        QVERIFY(findReadError(fixture.path("other.drift")).ends_with("not a comparison saved by Driftscope."));
        execute(fixture.file, "PRAGMA user_version = 99");
        QVERIFY(findReadError(fixture.file).contains("newer Driftscope, in format version 99"));
    }

    void aFileTruncatedIsRefused()
    {
        const DriftFixture fixture;
        for (auto size = std::ptrdiff_t(std::filesystem::file_size(fixture.file)) - 600; size >= 0; size -= 397) {
            std::filesystem::resize_file(fixture.file, size);
            QVERIFY2(!findReadError(fixture.file).empty(), std::to_string(size).c_str());
        }
    }

    void oneCorruptDumpPairLeavesTheOthers()
    {
        const DriftFixture fixture;
        std::string blob = execute(fixture.file, "SELECT data FROM comparisons WHERE pairing = 0");
        blob[blob.size() / 2] ^= 1;
        execute(fixture.file, "UPDATE comparisons SET data = ? WHERE pairing = 0", blob);
        const ComparisonPipeline run({.target = fixture.file});
        QVERIFY_THROWS_EXCEPTION(Error, run.compare(0));
        QCOMPARE(run.compare(1)->evaluation->verdict, Verdict::Diverged);
    }

    /// The checksum is recomputed, so only decoding and validation stand in the way.
    void wrongContentNeverCrashes()
    {
        const DriftFixture fixture({.task = "tensor", .group = {0}});
        std::mt19937 random(7);
        for (const std::string table : {"run", "comparisons"}) {
            const std::string row = table == "run" ? " WHERE id = 0" : " WHERE pairing = 1";
            const std::string blob = execute(fixture.file, std::string("SELECT data FROM ").append(table).append(row));
            const std::string update = std::string("UPDATE ").append(table).append(" SET data = ?").append(row);
            std::string columns(ZSTD_getFrameContentSize(blob.data(), blob.size()), '\0');
            ZSTD_decompress(columns.data(), columns.size(), blob.data(), blob.size());
            int refusedCount = 0;
            for (int round = 0; round < 400; ++round) {
                std::string changed = columns;
                changed[random() % changed.size()] = static_cast<char>(random() % (round % 2 ? 8 : 256));
                std::string packed(ZSTD_compressBound(changed.size()), '\0');
                packed.resize(ZSTD_compress(packed.data(), packed.size(), changed.data(), changed.size(), 1));
                execute(fixture.file, update, packed);
                refusedCount += findReadError(fixture.file).empty() ? 0 : 1;
            }
            QVERIFY(refusedCount > 20);
            execute(fixture.file, update, blob);
        }
    }

    void contradictionsAreRefused()
    {
        const DriftFixture fixture;
        const ComparisonPtr sound = fixture.run->compare(1);
        using Spoiler = void (*)(Dump &, Alignment &, Evaluation &);
        for (const Spoiler spoil : std::initializer_list<Spoiler>{
                 [](Dump &dump, Alignment &, Evaluation &) { dump.nodes.back().values.count = 9999; },
                 [](Dump &dump, Alignment &, Evaluation &) { dump.values.front().source = 1; },
                 [](Dump &dump, Alignment &, Evaluation &) { dump.values.front().slot = StringId(9999); },
                 [](Dump &dump, Alignment &, Evaluation &) {
                     dump.values.front().derivation = dump.derivations.add({.parts = {ValueId(0)}});
                 },
                 [](Dump &, Alignment &alignment, Evaluation &) { alignment.pairs.front() = {}; },
                 [](Dump &, Alignment &alignment, Evaluation &) { alignment.tree = {}; },
                 [](Dump &, Alignment &, Evaluation &evaluation) { evaluation.rows.pop_back(); },
                 [](Dump &, Alignment &, Evaluation &evaluation) {
                     evaluation.notes.add({.previous = NoteId(evaluation.notes.size())});
                 },
                 [](Dump &, Alignment &, Evaluation &evaluation) {
                     evaluation.findings.at(0).repeats = {AlignedNodeId()};
                 },
             }) {
            const auto dump = std::make_shared<Dump>(sound->target());
            const auto alignment = std::make_shared<Alignment>(*sound->alignment);
            const auto evaluation = std::make_shared<Evaluation>(*sound->evaluation);
            alignment->target = dump;
            spoil(*dump, *alignment, *evaluation);
            DriftWriter writer(fixture.file);
            writer.add(0, *sound);
            writer.add(1, {alignment, sound->measurements, evaluation});
            writer.commit(makeSavedReport(fixture.run->plan(), fixture.run->compareAll()));
            QVERIFY(findReadError(fixture.file).contains("corrupt"));
        }
    }
};

DRIFTSCOPE_TEST(CorruptFileTest)
#include "CorruptFileTest.moc"
