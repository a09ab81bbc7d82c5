// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Reports.h"
#include "storage/ColumnDecoder.h"
#include "storage/ColumnEncoder.h"
#include "tests/storage/DriftFixture.h"
#include "tests/support/TestRegistry.h"

#include <QDir>

#include <filesystem>
#include <fstream>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

namespace {

template<typename T>
std::string getBlob(const T &value)
{
    const TaskContext task;
    saved::ColumnEncoder encoder("", task);
    encoder.put(value);
    return encoder.toBlob();
}

template<typename T>
T fromBlob(const std::string &compressed)
{
    const TaskContext task;
    saved::DecodedBlob blob(compressed, task);
    std::string_view rest = blob.bytes;
    T value{};
    saved::ColumnDecoder(blob, rest).take(value);
    return value;
}

struct AnyField
{
    template<typename T>
    operator T() const
    {
        std::abort();
    } // Only ever asked about, never called.
};

template<typename T, typename... Fields>
constexpr std::size_t declaredFieldCount()
{
    if constexpr (requires { T{Fields()..., AnyField()}; })
        return declaredFieldCount<T, Fields..., AnyField>();
    else
        return sizeof...(Fields);
}

/// Collects the structs at or below T that have more fields than the schema lists.
template<typename T>
void findUnlisted(std::map<std::string, bool> &isComplete)
{
    if constexpr (saved::isInstanceOf<T, std::shared_ptr>) {
        findUnlisted<std::remove_const_t<typename T::element_type>>(isComplete);
    } else if constexpr (saved::Nullable<T> || saved::Sequence<T>) {
        findUnlisted<typename T::value_type>(isComplete);
    } else if constexpr (saved::Record<T>) {
        if (!isComplete.emplace(typeid(T).name(), true).second)
            return;
        std::size_t listed = 0;
        const T record{};
        saved::visitFields(record, [&]<typename Field>(std::string_view, const Field &) {
            ++listed;
            findUnlisted<Field>(isComplete);
        });
        // Alignment::passes is a cache, which findRunPasses() computes again from the dumps.
        const std::size_t cacheCount = std::is_same_v<T, Alignment> ? 1 : 0;
        isComplete[typeid(T).name()] = listed + cacheCount == declaredFieldCount<T>();
    }
}

} // namespace

class RoundTripTest : public QObject
{
    Q_OBJECT

    static std::string formatCsv(const Comparison &comparison, const std::string &file)
    {
        writeCsv(comparison, file);
        std::ifstream stream(file);
        return {std::istreambuf_iterator<char>(stream), {}};
    }

private Q_SLOTS:
    void theSchemaListsEveryFieldOfTheModel()
    {
        std::map<std::string, bool> isComplete;
        findUnlisted<Comparison>(isComplete);
        findUnlisted<SavedReport>(isComplete);
        QVERIFY(isComplete.size() > 30);
        for (const auto &entry : isComplete)
            QVERIFY2(entry.second, ("Add the new field to model/saved: " + entry.first).c_str());
    }

    void numbersKeepEveryBit()
    {
        std::mt19937_64 random(1);
        std::vector<std::int64_t> integers = {std::numeric_limits<std::int64_t>::min(), 0, -1};
        std::vector<double> reals;
        for (int count = 0; count < 1000; ++count) {
            integers.push_back(static_cast<std::int64_t>(random()) >> (count % 64));
            reals.push_back(std::bit_cast<double>(integers.back()));
        }
        QCOMPARE(fromBlob<std::vector<std::int64_t>>(getBlob(integers)), integers);
        QCOMPARE(getBlob(fromBlob<std::vector<double>>(getBlob(reals))), getBlob(reals));
    }

    void mapsKeepTheirEntries()
    {
        const PostProcessing settings{false, {{"a", {"left.pt", ""}}, {"b", {"", "right.pt"}}}, {}};
        QCOMPARE(fromBlob<PostProcessing>(getBlob(settings)), settings);
    }

    void textsStayUntranslatedAndKeepTheirArguments()
    {
        const TranslatableMessage text("%1 and %2", true,
                                       {TranslatableMessage::verbatim("%2"),
                                        TranslatableMessage("inner %1", true, {TranslatableMessage::verbatim("名")})});
        QCOMPARE(fromBlob<TranslatableMessage>(getBlob(text)), text);
    }

    void unknownFieldsAreSkippedAndAbsentOnesKeepTheirDefaults()
    {
        const auto finding = fromBlob<Finding>(getBlob(DumpSource{"dump.json", "tensors", 3, {}}));
        QCOMPARE(finding.step, 3);
        QCOMPARE(finding.kind, Finding().kind);
    }

    void enumeratorsAreFoundByName()
    {
        QCOMPARE(fromBlob<FindingKind>(getBlob(FindingKind::Growth)), FindingKind::Growth);
        QCOMPARE(fromBlob<DumpMode>(getBlob(ValueKind::Tensor)), DumpMode::Tensor);
        QVERIFY_THROWS_EXCEPTION(saved::UnknownEnumeratorError, fromBlob<DumpMode>(getBlob(ValueKind::Slice)));
    }

    void exportThenImportLosesNothing()
    {
        for (unsigned seed = 0; seed < 8; ++seed) {
            const DriftFixture fixture({.task = seed % 2 ? "tensor" : "statistics", .batch = seed, .group = {0}},
                                       {.rules = static_cast<RuleSetKind>(seed / 2)});
            const ComparisonPipeline opened({.target = fixture.file});
            QCOMPARE(getBlob(*opened.savedResult()), getBlob(fixture.run->compareAll()));
            for (const std::size_t dumpPairIndex : {0, 1}) {
                const ComparisonPtr original = fixture.run->compare(dumpPairIndex);
                const ComparisonPtr loaded = opened.compare(dumpPairIndex);
                QCOMPARE(getBlob(*loaded), getBlob(*original));
                QCOMPARE(formatCsv(*loaded, fixture.path("a.csv")), formatCsv(*original, fixture.path("b.csv")));
            }
        }
    }

    void theCorpusSurvivesARoundTrip()
    {
        const QString corpus = qEnvironmentVariable("DRIFTSCOPE_PARITY");
        if (corpus.isEmpty())
            QSKIP("DRIFTSCOPE_PARITY is not set.");
        for (const QFileInfo &entry : QDir(corpus).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            const QTemporaryDir directory;
            const std::string root = entry.filePath().toStdString();
            const ComparisonPipeline run({.target = root + "/target", .bench = root + "/bench"});
            const ComparisonPipeline opened(
                {.target = exportRun(run, {Format::Drift}, directory.path().toStdString()).files.at(0)});
            for (std::size_t dumpPairIndex = 0; dumpPairIndex < run.dumpPairs().size(); ++dumpPairIndex)
                QVERIFY2(getBlob(*opened.compare(dumpPairIndex)) == getBlob(*run.compare(dumpPairIndex)), root.c_str());
        }
    }

    void aSavedRunIsRevisedWithoutItsDumps()
    {
        const Mapping mapping{.manualPairs = {{"Torch.tanh.2.forward", ""}}};
        const DriftFixture fixture({.task = "tensor"}, {.mapping = mapping, .suppressions = {{"some key", 0.5}}});
        QVERIFY(ComparisonPipeline({.target = fixture.file}).tensors());
        std::filesystem::remove_all(fixture.path("target"));

        const ComparisonPipeline opened({.target = fixture.file});
        QVERIFY(!opened.tensors());
        QCOMPARE(opened.options().mapping.manualPairs, mapping.manualPairs);
        QCOMPARE(opened.options().suppressions.at("some key"), 0.5);
        QCOMPARE(opened.compareAll().verdict, Verdict::Diverged);
        QCOMPARE(opened.withMapping({}).compare(0)->evaluation->coverage.pairedNodes, 9U);
        const Finding found = opened.savedResult()->findings.at(0).finding;
        QCOMPARE(opened.withSuppressions({{found.key, 1}}).compareAll().findings.at(0).finding.summary, found.summary);
        const ComparisonReport revised
            = ComparisonPipeline({.target = fixture.file, .rules = RuleSetKind::Msprobe, .steps = {1}}).compareAll();
        QCOMPARE(revised.rules, RuleSetKind::Msprobe);
        QCOMPARE(revised.dumpPairs.size(), 1U);
    }

    void savingOverTheOpenFileIsSafe()
    {
        const DriftFixture fixture;
        const ComparisonPipeline marked
            = ComparisonPipeline({.target = fixture.file})
                  .withSuppressions({{fixture.run->compareAll().findings.at(0).finding.key, 1}});
        exportComparison(marked, *marked.compare(0), Format::Drift, fixture.file);
        QVERIFY(marked.compare(1)->evaluation->findings.at(0).isSuppressed);
        QCOMPARE(ComparisonPipeline({.target = fixture.file}).savedResult()->verdict, Verdict::Match);
    }
};

DRIFTSCOPE_TEST(RoundTripTest)
#include "RoundTripTest.moc"
