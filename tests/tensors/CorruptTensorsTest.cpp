// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TensorFiles.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/StoredZip.h"
#include "tests/tensors/TensorFixture.h"

#include <filesystem>

using namespace driftscope;
using namespace driftscope::test;

class CorruptTensorsTest : public QObject
{
    Q_OBJECT

    /// A .pt file of four floats whose pickle claims this layout.
    static std::string torchBytes(std::int64_t offset, const Dimensions &shape, const Dimensions &strides)
    {
        const auto text = [](const std::string &word) { return "X" + littleEndianBytes(word.size(), 4) + word; };
        const auto number
            = [](std::int64_t value) { return "\x8a\x08" + littleEndianBytes(static_cast<std::uint64_t>(value), 8); };
        const auto tuple = [&](const Dimensions &values) {
            std::string bytes = "(";
            for (const std::int64_t value : values)
                bytes += number(value);
            return bytes + "t";
        };
        const std::string storage
            = "(" + text("storage") + "ctorch\nFloatStorage\n" + text("0") + text("cpu") + number(4) + "tQ";
        const std::string pickle = "ctorch._utils\n_rebuild_tensor_v2\n(" + storage + number(offset) + tuple(shape)
            + tuple(strides) + "\x89}tR.";
        return storedZip({{"data.pkl", pickle}, {"data/0", getBytes<float>({1, 2, 3, 4})}});
    }

    static QString findReadError(const std::string &bytes)
    {
        return captureErrorMessage([&] { readerOfFile(bytes); });
    }

private Q_SLOTS:
    void aHandMadeHeaderIsRead() { QCOMPARE(getNumbers(*readerOfFile(torchBytes(1, {2}, {2}))), Numbers({2, 4})); }

    void badHeadersAreRefusedWithTheirCause_data()
    {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char *name, const std::string &bytes, const char *cause) {
            QTest::newRow(name) << bytes << QString::fromLatin1(cause);
        };
        const auto pickled = [](const std::string &pickle) { return storedZip({{"data.pkl", pickle}}); };
        constexpr std::int64_t huge = std::int64_t(1) << 62;
        add("empty", "", "empty");
        add("text", "version https://git-lfs", "neither");
        add("too many elements", torchBytes(0, {5}, {1}), "too short");
        add("offset past the end", torchBytes(4, {1}, {1}), "too short");
        add("negative offset", torchBytes(-1, {1}, {1}), "corrupt");
        add("negative length", torchBytes(0, {-4}, {1}), "corrupt");
        add("negative stride", torchBytes(0, {2}, {-1}), "corrupt");
        add("stride that overflows", torchBytes(0, {5}, {huge}), "too short");
        add("count that overflows", torchBytes(0, {huge, huge}, {0, 0}), "too short");
        add("endless repetition", torchBytes(0, {huge}, {0}), "too short");
        add("too few strides", torchBytes(0, {2, 2}, {1}), "corrupt");
        add("too many axes", torchBytes(0, Dimensions(65, 1), Dimensions(65, 1)), "more than 64");
        add("a call of something else", pickled("cbuiltins\nprint\n)R."), "builtins.print");
        add("string beyond the pickle", pickled("X\xff\xff\xff\x7f."), "corrupt");
        add("huge memo key", pickled("Nr\xff\xff\xff\x7f."), "corrupt");
        add("empty stack", pickled("R."), "corrupt");
        add("deep nesting", pickled("N" + std::string(60'000, '\x85') + "."), "single tensor");
        add("huge pickle", pickled(std::string(100'000, 'N') + "."), "single tensor");
        add("npy too short", npyBytes("<f4", "(1000000000000,)", "1234"), "too short");
        add("npy overflow", npyBytes("<f4", "(4611686018427387904, 4611686018427387904)", ""), "corrupt");
        add("npy negative", npyBytes("<f4", "(-1,)", ""), "corrupt");
        add("npy open shape", npyBytes("<f4", "(1, 2", ""), "corrupt");
        add("npy strings", npyBytes("<U3", "(1,)", ""), "<U3");
        add("npy huge header", "\x93NUMPY\2\1\xff\xff\xff\xff", "corrupt");
        add("real dictionary", readFile(sampleDirectory() + "/refused-dictionary.pt"), "single tensor");
        add("real sparse tensor", readFile(sampleDirectory() + "/refused-sparse.pt"), "sparse");
        add("real legacy format", readFile(sampleDirectory() + "/refused-legacy.pt"), "raw pickle");
        add("real object array", readFile(sampleDirectory() + "/refused-objects.npy"), "|O");
    }

    void badHeadersAreRefusedWithTheirCause()
    {
        QFETCH(const std::string, bytes);
        QFETCH(const QString, cause);
        const QString refusal = findReadError(bytes);
        QVERIFY2(refusal.startsWith(u"tensor: ") && refusal.contains(cause), qPrintable(refusal));
    }

    void truncationAtAnyByteIsRefused()
    {
        for (const char *file : {"/permuted.pt", "/float8_e5m2.pt", "/fortran.npy", "/version3.npy"}) {
            const std::string whole = readFile(sampleDirectory() + file);
            for (std::size_t length = 0; length < whole.size(); ++length)
                QVERIFY2(!findReadError(whole.substr(0, length)).isEmpty(), file);
        }
    }

    void aChangedByteIsRefusedOrReadInBounds()
    {
        for (const char *file : {"/sliced.pt", "/fortran.npy"}) {
            const std::string whole = readFile(sampleDirectory() + file);
            std::size_t refusedCount = 0;
            for (std::size_t index = 0; index < whole.size(); ++index) {
                for (const char flip : {'\x01', '\x80'}) {
                    std::string changed = whole;
                    changed[index] = static_cast<char>(changed[index] ^ flip);
                    refusedCount += !captureErrorMessage([&] { getNumbers(*readerOfFile(changed)); }).isEmpty();
                }
            }
            QVERIFY(refusedCount > 20 && refusedCount < 2 * whole.size());
        }
    }

    void aFileThatShrinksWhileOpenIsAFailure()
    {
        const TensorRuns runs;
        writeFile(runs.path("t.npy"), npyBytes("<f8", "(9000,)", getBytes(Numbers(9000))));
        const auto tensor = TensorFiles().open(runs.path(""), "t.npy");
        std::filesystem::resize_file(runs.path("t.npy"), 1000);
        QVERIFY(captureErrorMessage([&] { getNumbers(*tensor); }).contains(u"truncated"));
    }

    void aNameCannotLeaveItsDirectory()
    {
        const TensorRuns runs;
        for (const char *file : {"outside.npy", "dump/inside.npy"})
            writeFile(runs.path(file), npyBytes("<f8", "()", getBytes(Numbers{1})));
        QVERIFY(TensorFiles().open(runs.path("dump"), "inside.npy"));
        for (const std::string &name : {std::string("../outside.npy"), runs.path("outside.npy"), std::string(".."),
                                        std::string(), std::string("inside.npy\0x", 12)})
            QVERIFY(
                captureErrorMessage([&] { TensorFiles().open(runs.path("dump"), name); }).contains(u"inside the dump"));
    }

    void aBadTensorCostsOneRowAndTheMatch_data()
    {
        QTest::addColumn<QString>("damage");
        for (const char *damage : {"missing", "truncated", "outside"})
            QTest::newRow(damage) << QString::fromLatin1(damage);
    }

    void aBadTensorCostsOneRowAndTheMatch()
    {
        QFETCH(const QString, damage);
        TensorRuns runs;
        for (DumpWriter *run : {&runs.target, &runs.bench})
            run->api("Torch.clone").in({randomTensor({4}, 1)}).out({randomTensor({4}, 1)});
        const ComparisonOptions request = runs.write();
        const std::string name = "Torch.clone.0.forward.output.0.npy";
        const std::string file = runs.path("target/dump_tensor_data/" + name);
        if (damage == u"missing") {
            QVERIFY(std::filesystem::remove(file));
        } else if (damage == u"truncated") {
            std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
        } else {
            std::filesystem::rename(file, runs.path("target/" + name));
            std::string json = readFile(request.target);
            writeFile(request.target, json.insert(json.find(name), "../"));
        }
        const ComparisonPtr comparison = ComparisonPipeline(request).compare(0);
        QVERIFY(comparison->measurements->measured(AlignedValueId(0)));
        QVERIFY(!comparison->measurements->measured(AlignedValueId(1)));
        QCOMPARE(comparison->evaluation->verdict, Verdict::Inconclusive);
    }
};

DRIFTSCOPE_TEST(CorruptTensorsTest)
#include "CorruptTensorsTest.moc"
