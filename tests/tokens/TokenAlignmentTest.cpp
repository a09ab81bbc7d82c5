// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/TokenAlignment.h"

#include "app/pipeline/Export.h"
#include "compare/metrics/GatheredTensor.h"
#include "compare/metrics/ValueReader.h"
#include "compare/tokens/RotatedValues.h"
#include "compare/tokens/Sequences.h"
#include "compare/tokens/TokenErrors.h"
#include "exporters/Reports.h"
#include "importers/tensors/TensorFiles.h"
#include "model/Outcome.h"
#include "tests/support/BatchedModel.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

class TokenAlignmentTest : public QObject
{
    Q_OBJECT

    ComparisonPtr compareRuns(const BatchedRun &target, const BatchedRun &bench)
    {
        return m_workspace.compare(recordBatchedRun(target), recordBatchedRun(bench));
    }

    ComparisonPipeline makePipeline(const std::string &name, const BatchedRun &target, const BatchedRun &bench)
    {
        ComparisonOptions options;
        options.target = recordBatchedRun(target).write(m_workspace.path(name + "/target"));
        options.bench = recordBatchedRun(bench).write(m_workspace.path(name + "/bench"));
        return ComparisonPipeline(options);
    }

    static BatchedRun makePrefill(const std::vector<int> &widths, const std::string &task = "tensor")
    {
        const int length = std::accumulate(widths.begin(), widths.end(), 0);
        return {.passes = splitColumns(makePaddedPass({length}, false), widths), .task = task};
    }

    static BatchedRun makeTraining(bool hasMicroBatches, const std::string &task = "tensor")
    {
        BatchedRun run{.passes = {makePaddedPass({5, 3, 5, 2}, false)}, .task = task, .hasBackward = true};
        if (hasMicroBatches)
            run.passes = {makePaddedPass({5, 3}, false), makePaddedPass({5, 2}, false, 2)};
        return run;
    }

    static std::vector<BatchedPass> makeRandomPasses(const std::vector<int> &lengths, std::mt19937 &generator)
    {
        const bool padsLeft = generator() % 2 == 0;
        const int maxLength = std::ranges::max(lengths);
        const int split = 1 + static_cast<int>(generator() % static_cast<unsigned>(maxLength - 1));
        switch (generator() % 4) {
        case 0:
            return {makePaddedPass(lengths, padsLeft)};
        case 1:
            return {makePackedPass(lengths)};
        case 2:
            return splitColumns(makePaddedPass(lengths, padsLeft), {split, maxLength - split});
        default: // The last sequence comes first.
            return {makePaddedPass({lengths.back()}, false, static_cast<int>(lengths.size()) - 1),
                    makePaddedPass({lengths.begin(), lengths.end() - 1}, padsLeft)};
        }
    }

    test::Workspace m_workspace;

private Q_SLOTS:
    void matchesCachedDecodeWithOnePrefill()
    {
        const ComparisonPtr comparison = compareRuns(makePrefill({4, 1, 1}), makePrefill({6}));
        QCOMPARE(getOutcome(*comparison), u"match");
        const TokenAlignment &alignment = *comparison->alignment->tokens;
        QCOMPARE(describeBatching(alignment).toQString(),
                 u"The runs batch their tokens differently (target: 3 passes with a cache; bench: one pass).");
        QCOMPARE(alignment.tokens.size(), 6U);
        QCOMPARE(alignment.tokens[4].nextId, getTokenId({0, 5}));
        QCOMPARE(alignment.summarizeLogProbabilities()->tokenCount, 5U);
        QCOMPARE_LT(alignment.summarizeLogProbabilities()->maxAbsoluteDifference, 1e-5);
        const Coverage &coverage = comparison->evaluation->coverage;
        QCOMPARE(coverage.targetNodes, 3 * coverage.benchNodes);
        QCOMPARE(coverage.pairedNodes, coverage.targetNodes);
    }

    void computesLogSoftmaxOfTheNextToken()
    {
        const ComparisonPtr comparison = compareRuns(makePrefill({2, 2}), makePrefill({4}));
        const Dump &bench = comparison->bench();
        const IdRange<ValueId> values = bench.nodes[bench.findNode("Module.head.Linear.forward.0")].values;
        std::vector<double> logits(23);
        readAsDoubles(*openValue(bench, values[values.count - 1], TensorFiles()), 2 * 23, logits);
        double sum = 0;
        for (const double logit : logits)
            sum += std::exp(logit);
        const AlignedToken &token = comparison->alignment->tokens->tokens[2];
        QCOMPARE_LT(std::abs(token.benchLogProbability - (logits[getTokenId({0, 3})] - std::log(sum))), 1e-9);
        QCOMPARE(comparison->target().getName(comparison->alignment->pairs[token.pair].target),
                 "Module.head.Linear.forward.1");
    }

    void findsTheFaultyChunkOnEitherSide()
    {
        BatchedRun faulty = makePrefill({4, 4}); // A chunk is as long as a head is wide.
        faulty.faultyPass = 1;
        faulty.masksCachedKeys = true;
        const ComparisonPtr comparison = compareRuns(faulty, makePrefill({8}));
        QCOMPARE(getOutcome(*comparison), u"Functional.scaled_dot_product_attention.3.forward");
        const std::vector<AlignedToken> &tokens = comparison->alignment->tokens->tokens;
        QCOMPARE_LT(std::abs(tokens[3].getLogProbabilityDifference()), 1e-5);
        QCOMPARE_GT(std::abs(tokens[4].getLogProbabilityDifference()), 1e-3);

        const ComparisonPtr reversed = compareRuns(makePrefill({8}), faulty);
        QCOMPARE(getOutcome(*reversed), u"Functional.scaled_dot_product_attention.1.forward");
        QCOMPARE(reversed->evaluation->findings.front().benchNode, "Functional.scaled_dot_product_attention.3.forward");
    }

    void findsAWrongDecodePosition()
    {
        for (const char *task : {"tensor", "statistics"}) {
            BatchedRun faulty = makePrefill({4, 1, 1}, task);
            faulty.faultyPass = 2;
            faulty.positionOffset = -1;
            QCOMPARE(getOutcome(*compareRuns(faulty, makePrefill({6}, task))), u"Functional.embedding.5.forward");
        }
    }

    void findsAttentionAcrossPackedSequences()
    {
        const BatchedRun faulty{.passes = {makePackedPass({5, 3})}, .faultyPass = 0, .ignoresBoundaries = true};
        for (const bool padsLeft : {false, true}) {
            QCOMPARE(getOutcome(*compareRuns(faulty, {.passes = {makePaddedPass({5, 3}, padsLeft)}})),
                     u"Functional.scaled_dot_product_attention.1.forward");
        }
    }

    void comparesAccumulatedGradients()
    {
        for (const char *task : {"tensor", "statistics"}) {
            const ComparisonPtr comparison = compareRuns(makeTraining(true, task), makeTraining(false, task));
            QCOMPARE(getOutcome(*comparison), u"match");
            QVERIFY(std::ranges::contains(getOutcomes(comparison->evaluation->outcomes).outcomes,
                                          OutcomeKind::GradientNorm, &Outcome::kind));
            BatchedRun faulty = makeTraining(true, task);
            faulty.faultyPass = 1;
            faulty.gradientFactor = 1.5;
            QVERIFY(getOutcome(*compareRuns(faulty, makeTraining(false, task))).startsWith(u"Module.head.Linear."));
        }
    }

    void isInconclusiveWhereStatisticsCannotCompareTokens()
    {
        const std::string task = "statistics";
        const BatchedRun packed{.passes = {makePackedPass({5, 3})}, .task = task};
        const BatchedRun padded{.passes = {makePaddedPass({5, 3}, true)}, .task = task};
        for (const ComparisonPtr &comparison :
             {compareRuns(makePrefill({4, 1}, task), makePrefill({5}, task)), compareRuns(packed, padded),
              compareRuns(makePrefill({6}, task), makePrefill({4, 1}, task))}) {
            QCOMPARE(getOutcome(*comparison), u"inconclusive");
            QVERIFY(comparison->evaluation->headline.toUtf8().contains("batch their tokens differently"));
            QVERIFY(comparison->evaluation->inputs != Agreement::Differ);
        }
    }

    void reportsOtherData()
    {
        BatchedRun other = makePrefill({3, 3});
        other.dataSeed = 1;
        const ComparisonPtr comparison = compareRuns(other, makePrefill({6}));
        QVERIFY(!comparison->alignment->tokens);
        QCOMPARE(comparison->evaluation->verdict, Verdict::Diverged);
        QCOMPARE(compareRuns(makePrefill({5}), makePrefill({6}))->evaluation->verdict, Verdict::Diverged);
    }

    void neverMatchesUncomparedTokens()
    {
        const BatchedRun partial{.passes = {makePaddedPass({4}, false), makePaddedPass({4}, false, 1)}};
        const ComparisonPtr comparison = compareRuns(partial, {.passes = {makePaddedPass({4, 4, 4}, false)}});
        QCOMPARE(getOutcome(*comparison), u"inconclusive");
        QCOMPARE(comparison->alignment->tokens->bench.unmatchedTokenCount, 4);
        // Generation does not process its last token, which still has a log-probability.
        const ComparisonPtr generated = compareRuns(makePrefill({4, 1}), makePrefill({6}));
        QCOMPARE(getOutcome(*generated), u"match");
        QCOMPARE(generated->alignment->tokens->summarizeLogProbabilities()->tokenCount, 5U);
    }

    void neverMatchesAnIncompletePass()
    {
        DumpWriter incomplete = recordBatchedRun(makePrefill({4}));
        incomplete.module("model.tokens", "Embedding")
            .in({tensor({1, 1}, {static_cast<double>(getTokenId({0, 4}))}, DType::Int64)})
            .parameter("weight", randomTensor({23, 8}, 1))
            .out({summarized({1, 1, 8}, {})});
        const ComparisonPtr comparison = m_workspace.compare(incomplete, recordBatchedRun(makePrefill({5})));
        QCOMPARE(getOutcome(*comparison), u"inconclusive");
        QCOMPARE(comparison->evaluation->headline.toQString(), u"A dump ends before the logits of its last pass.");
    }

    void neverMatchesUnreadableTensors()
    {
        for (const char *file :
             {"Functional.embedding.0.forward.input.0.npy", "Module.head.Linear.forward.0.output.0.npy"}) {
            const ComparisonPipeline pipeline = makePipeline(file, makePrefill({4, 1}), makePrefill({5}));
            const std::filesystem::path directory = std::filesystem::path(pipeline.options().bench).parent_path();
            QVERIFY(std::filesystem::remove(directory / "dump_tensor_data" / file));
            QCOMPARE(getOutcome(*pipeline.compare(0)), u"inconclusive");
        }
    }

    void alignsRandomLayouts()
    {
        std::mt19937 generator(16);
        for (int trial = 0; trial < 16; ++trial) {
            std::vector<int> lengths(2 + generator() % 2);
            std::ranges::generate(lengths, [&] { return 2 + static_cast<int>(generator() % 5); });
            const BatchedRun target{.passes = makeRandomPasses(lengths, generator)};
            const BatchedRun bench{.passes = makeRandomPasses(lengths, generator)};
            const ComparisonPtr comparison = compareRuns(target, bench);
            QVERIFY2(getOutcome(*comparison) == u"match", qPrintable(comparison->evaluation->headline.toQString()));
            const TokenErrorMap map = computeTokenErrors(*comparison->alignment, TensorFiles(), LayerDetail::Blocks);
            QCOMPARE(std::ssize(map.tokens), std::accumulate(lengths.begin(), lengths.end(), 0));
            QCOMPARE(map.layers.size(), 5U);
            QVERIFY(std::ranges::all_of(map.cells, [](const TokenErrorCell &cell) { return cell.error < 1e-6; }));
        }
    }

    void splitsSequencesWithoutPositions()
    {
        using namespace batching;
        const auto makeSequence = [](std::vector<std::int64_t> ids) {
            const std::size_t count = ids.size();
            return TokenSequence{std::move(ids), std::vector<TokenLocation>(count)};
        };
        const PerSide<std::vector<TokenSequence>> sequences
            = {std::vector{makeSequence({1, 2, 3, 1, 2, 4, 5})},
               std::vector{makeSequence({1, 2, 4, 5}), makeSequence({1, 2, 3})}};
        for (const auto &sides : {sequences, PerSide<std::vector<TokenSequence>>{sequences[1], sequences[0]}}) {
            const SequenceMatching matching = matchSequences(sides, {});
            QCOMPARE(matching.matches.size(), 2U);
            QVERIFY(matching.unmatched[TargetSide].empty() && matching.unmatched[BenchSide].empty());
        }
    }

    void findsQueriesAndKeysOfPartialRotaryEmbedding()
    {
        const Item positions = tensor({1, 3}, {0, 1, 2}, DType::Int64);
        const Item cosines = tensor({1, 3, 1}, {1, std::cos(1.0), std::cos(2.0)});
        DumpWriter writer({.task = "statistics"});
        writer.enter("model", "Decoder").keyword("position_ids", positions).out({randomTensor({1, 3, 8}, 1)});
        writer.api("Tensor.cos").in({tensor({1, 3, 1}, {0, 1, 2})}).out({cosines});
        writer.api("Tensor.__mul__").in({randomTensor({1, 2, 3, 2}, 2), cosines}).out({randomTensor({1, 2, 3, 2}, 3)});
        for (const unsigned seed : {10U, 20U}) { // No rotation precedes the second call.
            const auto makeHeads = [&](unsigned index) { return randomTensor({1, 2, 3, 4}, seed + index); };
            writer.api("Functional.scaled_dot_product_attention")
                .in({makeHeads(0), makeHeads(1), makeHeads(2)})
                .out({makeHeads(3)});
        }
        writer.leave();
        const ComparisonPtr comparison = m_workspace.compare(writer, writer);
        const Alignment &alignment = *comparison->alignment;
        const Table<AlignedValueId, bool> isRotated = batching::findRotatedRows(alignment);
        const auto listRotatedRows = [&](const char *name) {
            std::vector<bool> result;
            const AlignedNodeId pair = alignment.pairOfTarget[comparison->target().findNode(name)];
            for (const AlignedValueId row : alignment.pairs[pair].rows)
                result.push_back(isRotated[row]);
            return result;
        };
        QVERIFY(listRotatedRows("Functional.scaled_dot_product_attention.0.forward")
                == std::vector<bool>({true, true, false, false}));
        QVERIFY(listRotatedRows("Functional.scaled_dot_product_attention.1.forward") == std::vector<bool>(4, false));
    }

    void rejectsGathersOutsideTheTensor()
    {
        const ComparisonPtr comparison = compareRuns(makePrefill({2}), makePrefill({2}));
        const ValueId logits = comparison->alignment->rows.back().target;
        const auto gather = [&](std::int64_t offset, std::int64_t stride) {
            Derivation derivation;
            derivation.dimensions = {2, 3};
            derivation.strides = {0, stride};
            derivation.runs = {offset, 2, 3};
            return captureErrorMessage(
                [&] { gatherTensor(openValue(comparison->target(), logits, TensorFiles()), derivation); });
        };
        QVERIFY(gather(20, 23).isEmpty());
        QVERIFY(!gather(21, 23).isEmpty());
        QVERIFY(!gather(-1, 23).isEmpty());
        QVERIFY(!gather(0, INT64_MAX).isEmpty());
    }

    void survivesSavingAndRealigning()
    {
        BatchedRun faulty = makePrefill({3, 2});
        faulty.faultyPass = 1;
        faulty.masksCachedKeys = true;
        const ComparisonPipeline pipeline = makePipeline("saved", makePrefill({5}), faulty);
        const ComparisonPtr comparison = pipeline.compare(0);
        const ComparisonPtr realigned = pipeline.realign(*comparison);
        QCOMPARE(getOutcome(*realigned), getOutcome(*comparison));
        QVERIFY(realigned->evaluation->coverage == comparison->evaluation->coverage);

        const ComparisonReport report = pipeline.compareAll();
        const std::string json = formatSummaryJson(report);
        const QJsonValue entry = QJsonDocument::fromJson(QByteArray::fromStdString(json))[u"token_alignment"][0];
        QCOMPARE(entry[u"bench"][u"passes"].toInt(), 2);
        QCOMPARE(entry[u"tokens"][3][u"difference"].toDouble(),
                 comparison->alignment->tokens->tokens[3].getLogProbabilityDifference());
        QVERIFY(entry[u"tokens"][4][u"difference"].isNull());
        QVERIFY(formatSummaryText(report).contains("at position 3 of sequence 0"));

        ComparisonOptions options;
        options.target = exportRun(pipeline, {Format::Drift}, m_workspace.path("output")).files.at(0);
        const ComparisonPipeline saved(options);
        QCOMPARE(formatSummaryJson(saved.compareAll()), json);
        QCOMPARE(getOutcome(*saved.realign(*saved.compare(0))), getOutcome(*comparison));
    }
};

DRIFTSCOPE_TEST(TokenAlignmentTest)
#include "TokenAlignmentTest.moc"
