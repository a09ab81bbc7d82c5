// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ForwardPasses.h"
#include "tests/outcomes/TrainingRun.h"
#include "tests/support/BatchedModel.h"
#include "tests/support/Comparing.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

/// Dumps that have lost records, the order of their records, or their stacks.
class IncompleteStepTest : public QObject
{
    Q_OBJECT

    using Kernel = TrainingRun::Kernel;
    using Records = std::vector<std::pair<std::string, nlohmann::ordered_json>>;

    static TrainingRun makeClippingRun() { return {.kernel = Kernel::SingleTensor, .maxNorm = 0.01}; }

    static BatchedRun makeMicroBatches()
    {
        return {.passes = {makePaddedPass({5, 3}, false), makePaddedPass({5, 2}, false, 2)},
                .task = "statistics",
                .hasBackward = true};
    }

    /// Returns the path of dump.json.
    std::string writeRun(const TrainingRun &run)
    {
        const std::string root = m_workspace.path(std::to_string(m_runCount++));
        run.write(root);
        return root + "/step0/rank0/dump.json";
    }

    std::string writeRun(const BatchedRun &run)
    {
        return recordBatchedRun(run).write(m_workspace.path(std::to_string(m_runCount++)));
    }

    static ComparisonReport compareFiles(const std::string &target, const std::string &bench)
    {
        ComparisonOptions options;
        options.target = target;
        options.bench = bench;
        return ComparisonPipeline(options).compareAll();
    }

    /// The conclusion with @p first as the target, and then that with @p second as the target if it is another.
    static QString concludeBothWays(const std::string &first, const std::string &second)
    {
        const QString forward = describeConclusion(compareFiles(first, second));
        const QString reverse = describeConclusion(compareFiles(second, first));
        return forward == reverse ? forward : forward + QStringLiteral(" | ") + reverse;
    }

    static void editRecords(const std::string &file, const std::function<void(Records &)> &edit)
    {
        nlohmann::ordered_json dump = nlohmann::ordered_json::parse(readFile(file));
        Records records;
        for (const auto &[name, record] : dump["data"].items())
            records.emplace_back(name, record);
        edit(records);
        dump["data"] = nlohmann::ordered_json::object();
        for (const auto &[name, record] : records)
            dump["data"][name] = record;
        writeFile(file, dump.dump(1));
    }

    static void sortRecords(Records &records) { std::ranges::sort(records, {}, &Records::value_type::first); }

    void verifyTruncationsAreInconclusive(const std::string &file, const std::string &other)
    {
        QCOMPARE(concludeBothWays(file, other), u"match");
        const std::string text = readFile(file);
        constexpr std::size_t partCount = 20;
        for (std::size_t part = 0; part < partCount; ++part) {
            writeFile(file, text.substr(0, text.size() * part / partCount));
            QCOMPARE(concludeBothWays(file, other), u"inconclusive");
        }
        writeFile(file, text);
        editRecords(file, [](Records &records) { records.clear(); });
        QCOMPARE(concludeBothWays(file, other), u"inconclusive");
    }

    Workspace m_workspace;
    int m_runCount = 0;

private Q_SLOTS:
    void reportsNoUpdateFindingForLostRecords()
    {
        verifyTruncationsAreInconclusive(writeRun(makeClippingRun()), writeRun(makeClippingRun()));
    }

    void reportsNoOutcomeForLostMicroBatches()
    {
        verifyTruncationsAreInconclusive(writeRun(makeMicroBatches()), writeRun(makeMicroBatches()));
    }

    void reportsNoOutcomeForLostRecordsAcrossBatching()
    {
        BatchedRun oneBatch = makeMicroBatches();
        oneBatch.passes = {makePaddedPass({5, 3, 5, 2}, false)};
        for (const char *task : {"statistics", "tensor"}) {
            BatchedRun microBatches = makeMicroBatches();
            oneBatch.task = microBatches.task = task;
            verifyTruncationsAreInconclusive(writeRun(microBatches), writeRun(oneBatch));
            verifyTruncationsAreInconclusive(writeRun(oneBatch), writeRun(microBatches));
        }
    }

    void reportsNoOneSidedCallForLostStructure()
    {
        DumpWriter run({.task = "structure"});
        for (int index = 0; index < 10; ++index)
            run.module("layers." + std::to_string(index), "Linear");
        const std::string target = run.write(m_workspace.path("target"));
        const std::string parents = m_workspace.path("target/construct.json");
        const std::string text = readFile(parents);
        writeFile(parents, text.substr(0, text.size() / 2));
        QCOMPARE(concludeBothWays(target, run.write(m_workspace.path("bench"))), u"inconclusive");
    }

    void namesFaultInRemainingRecords()
    {
        TrainingRun faulty = makeClippingRun();
        faulty.fault = TrainingRun::Fault::Argument;
        faulty.faultSize = 0.5;
        const std::string target = writeRun(faulty);
        const std::string bench = writeRun(makeClippingRun());
        const QString expected = describeConclusion(compareFiles(target, bench));
        QVERIFY(expected.startsWith(u"argument"));

        const std::string text = readFile(target);
        writeFile(target, text.substr(0, text.size() / 4));
        const ComparisonReport report = compareFiles(target, bench);
        QCOMPARE(describeConclusion(report), expected);
        QCOMPARE(report.findings.size(), 1U);

        writeFile(target, text);
        editRecords(target, sortRecords);
        QCOMPARE(compareFiles(target, bench).verdict, Verdict::Diverged);
    }

    void matchesSortedRecordsOnlyIfIdentical()
    {
        const auto concludeSorted = [&](const auto &sortedRun, const auto &otherRun) {
            const std::string file = writeRun(sortedRun);
            editRecords(file, sortRecords);
            return concludeBothWays(file, writeRun(otherRun));
        };
        TrainingRun run = makeClippingRun();
        QCOMPARE(concludeSorted(run, run), u"match");
        QCOMPARE(concludeSorted(makeMicroBatches(), makeMicroBatches()), u"match");
        const BatchedRun oneBatch{
            .passes = {makePaddedPass({5, 3, 5, 2}, false)}, .task = "statistics", .hasBackward = true};
        QCOMPARE(concludeSorted(makeMicroBatches(), oneBatch), u"inconclusive");
        run.kernel = Kernel::Foreach;
        QCOMPARE(concludeSorted(run, makeClippingRun()), u"inconclusive");
        run.kernel = Kernel::SingleTensor;
        run.hasRoundingNoise = true;
        QCOMPARE(concludeSorted(run, makeClippingRun()), u"inconclusive");
    }

    void analyzesRecordsInAnyOrder()
    {
        BatchedRun tensorRun = makeMicroBatches();
        tensorRun.task = "tensor";
        const BatchedRun cachedRun{.passes = splitColumns(makePaddedPass({6}, false), {4, 1, 1})};
        // In a small tree, the lookup often precedes every other descendant of the root.
        DumpWriter smallRun;
        const Item tokens = tensor({1, 3}, {1, 2, 3}, DType::Int64);
        const Item hidden = randomTensor({1, 3, 4}, 1);
        smallRun.enter("model", "Model").in({tokens}).out({hidden});
        smallRun.enter("model.embed", "Embedding").in({tokens}).out({hidden});
        smallRun.api("Functional.embedding").in({tokens, randomTensor({8, 4}, 2)}).out({hidden});
        smallRun.leave();
        smallRun.module("model.drop", "Identity").in({hidden}).out({hidden});
        smallRun.leave();
        const std::vector<std::pair<std::string, std::string>> pairs = {
            {smallRun.write(m_workspace.path("shuffled")), smallRun.write(m_workspace.path("original"))},
            {writeRun(makeMicroBatches()), writeRun(makeMicroBatches())},
            {writeRun(tensorRun), writeRun(tensorRun)},
            {writeRun(cachedRun), writeRun(BatchedRun{.passes = {makePaddedPass({6}, false)}})},
            {writeRun(makeClippingRun()), writeRun(makeClippingRun())},
        };
        std::mt19937 generator(19);
        for (const auto &[shuffled, original] : pairs) {
            for (int round = 0; round < 24; ++round) {
                editRecords(shuffled, [&](Records &records) { std::ranges::shuffle(records, generator); });
                const ComparisonPtr comparison
                    = round % 2 == 0 ? compareDirectories(shuffled, original) : compareDirectories(original, shuffled);
                for (const Dump *dump : {&comparison->target(), &comparison->bench()}) {
                    for (const ForwardPass &pass : findForwardPasses(*dump)) {
                        QVERIFY(pass.nodes.first <= pass.lookup.index() && pass.nodes.contains(pass.lookup));
                        QVERIFY(pass.nodes.count <= dump->nodes.size() - pass.nodes.first);
                    }
                }
            }
        }
    }

    void findsClippingWithoutStacks()
    {
        const auto writeCalls = [&](std::optional<double> maxNorm, bool hasStacks) {
            DumpWriter run({.level = "L1"});
            const Item input = randomTensor({4, 4}, 1);
            for (int index = 0; index < 4; ++index)
                run.api("Torch.clone").in({input}).out({input}).at("model.py", 1 + index);
            const auto record = [&](const char *name, std::vector<Item> inputs, double result) {
                run.api(name).in(std::move(inputs)).out({tensor({}, {result})}).at("/torch/nn/utils/clip_grad.py", 9);
            };
            if (maxNorm) {
                record("Tensor.__add__", {tensor({}, {4}), 1e-6}, 4);
                record("Tensor.reciprocal", {tensor({}, {4})}, 0.25);
                record("Tensor.__mul__", {tensor({}, {0.25}), *maxNorm}, 0.25 * *maxNorm);
            }
            const std::string directory = m_workspace.path(std::to_string(m_runCount++));
            std::string file = run.write(directory);
            if (!hasStacks)
                std::filesystem::remove(directory + "/stack.json");
            return file;
        };
        QCOMPARE(concludeBothWays(writeCalls(1, false), writeCalls(1, true)), u"match");
        QVERIFY(concludeBothWays(writeCalls(2, false), writeCalls(1, true)).contains(u"max_norm: 2, bench 1."));
        QVERIFY(concludeBothWays(writeCalls({}, false), writeCalls(1, true)).contains(u"Only the bench clips"));
    }
};

DRIFTSCOPE_TEST(IncompleteStepTest)
#include "IncompleteStepTest.moc"
