// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "app/pipeline/Export.h"
#include "exporters/Reports.h"
#include "model/Generation.h"
#include "model/Vocabulary.h"
#include "tests/support/SmallDecoder.h"
#include "tests/support/TestRegistry.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// Two simulated runs and their comparison.
struct GeneratedPair
{
    GeneratedPair(const SmallDecoder &target, const SmallDecoder &bench)
        : options{.target = directory.path().toStdString() + "/target",
                  .bench = directory.path().toStdString() + "/bench"}
        , targetTokens(target.writeRun(options.target))
        , benchTokens(bench.writeRun(options.bench))
        , comparison(ComparisonPipeline(options).compare(0))
        , evaluation(*comparison->evaluation)
        , generation(getOutcomes(evaluation.outcomes).generation)
    {
    }

    /// From the tokens that the simulation returned.
    std::optional<std::uint32_t> findExpectedDivergence(std::size_t sequence = 0) const
    {
        const auto mismatch = std::ranges::mismatch(targetTokens[sequence], benchTokens[sequence]).in1;
        if (mismatch == targetTokens[sequence].end())
            return std::nullopt;
        return static_cast<std::uint32_t>(mismatch - targetTokens[sequence].begin());
    }

    const TokenDivergence &getDivergence() const
    {
        return generation->sequences.at(generation->findPrimarySequence()).divergence.value();
    }

    QTemporaryDir directory;
    ComparisonOptions options;
    SmallDecoder::Tokens targetTokens;
    SmallDecoder::Tokens benchTokens;
    ComparisonPtr comparison;
    const Evaluation &evaluation;
    std::shared_ptr<const Generation> generation;
};

std::vector<std::int64_t> listIds(const std::vector<GeneratedToken> &tokens)
{
    std::vector<std::int64_t> ids(tokens.size());
    std::ranges::transform(tokens, ids.begin(), &GeneratedToken::id);
    return ids;
}

SmallDecoder withBFloat16(SmallDecoder decoder)
{
    decoder.dtype = DType::BFloat16;
    return decoder;
}

/// A float32 decoder whose bfloat16 run selects another token before step 3.
SmallDecoder findDecoderWithEarlyTie()
{
    const QTemporaryDir directory;
    const std::string path = directory.path().toStdString();
    for (SmallDecoder decoder{.dump = {}, .tokenCount = 3, .hasNearTies = true};; ++decoder.weightSeed) {
        if (decoder.writeRun(path) != withBFloat16(decoder).writeRun(path))
            return {.weightSeed = decoder.weightSeed, .hasNearTies = true};
    }
}

} // namespace

class GeneratedTokensTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void findsWrongPosition_data()
    {
        QTest::addColumn<QString>("task");
        QTest::addColumn<QString>("level");
        for (const char *task : {"tensor", "statistics"}) {
            for (const char *level : {"mix", "L0", "L1"})
                QTest::addRow("%s %s", task, level) << QString::fromUtf8(task) << QString::fromUtf8(level);
        }
    }

    void findsWrongPosition()
    {
        QFETCH(QString, task);
        QFETCH(QString, level);
        const DumpOptions dump{.task = task.toStdString(), .level = level.toStdString()};
        const unsigned seed = SmallDecoder::findSeedForWrongPosition(2);
        const GeneratedPair pair({.dump = dump, .weightSeed = seed, .wrongPositionStep = 2},
                                 {.dump = dump, .weightSeed = seed});
        QVERIFY(pair.generation);
        QCOMPARE(pair.generation->steps.size(), 6U);
        QCOMPARE(pair.getDivergence().tokenIndex, pair.findExpectedDivergence().value());
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Fault);
        QCOMPARE(pair.getDivergence().candidates.empty(), task != u"tensor");
        QCOMPARE(pair.evaluation.verdict, Verdict::Diverged);
        QCOMPARE(pair.evaluation.findings.size(), 1U);
        QCOMPARE(pair.generation->findStep(pair.evaluation.findings.front().pair)->tokenIndex, 2U);
        if (level != u"L0")
            QCOMPARE(pair.evaluation.findings.front().targetSource.line, 21);
    }

    void classifiesRoundingAsTieInSeededBatches()
    {
        int tieCount = 0;
        for (unsigned seed = 0; seed < 8; ++seed) {
            const SmallDecoder bench{.weightSeed = seed, .prompts = {{3, 17}, {40, 2}, {8, 8}}, .hasNearTies = true};
            const GeneratedPair pair(withBFloat16(bench), bench);
            QVERIFY2(pair.evaluation.verdict == Verdict::Match, pair.evaluation.headline.toUtf8().c_str());
            for (std::size_t index = 0; index < bench.prompts.size(); ++index) {
                const GeneratedSequence &sequence = pair.generation->sequences.at(index);
                QCOMPARE(sequence.prompt, bench.prompts[index]);
                QCOMPARE(listIds(sequence.targetTokens), pair.targetTokens[index]);
                QCOMPARE(listIds(sequence.benchTokens), pair.benchTokens[index]);
                QCOMPARE(sequence.divergence.transform([](const TokenDivergence &found) { return found.tokenIndex; }),
                         pair.findExpectedDivergence(index));
                QVERIFY(!sequence.divergence || sequence.divergence->cause == DivergenceCause::Tie);
                tieCount += sequence.divergence ? 1 : 0;
            }
        }
        QVERIFY(tieCount > 3);
    }

    void needsTensorsToConfirmTie()
    {
        SmallDecoder bench = findDecoderWithEarlyTie();
        bench.dump.task = "statistics";
        const GeneratedPair pair(withBFloat16(bench), bench);
        QCOMPARE(pair.getDivergence().tokenIndex, pair.findExpectedDivergence().value());
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Undetermined);
        QCOMPARE(pair.evaluation.verdict, Verdict::Inconclusive);
    }

    void findsWrongPositionAfterTie()
    {
        const SmallDecoder bench = findDecoderWithEarlyTie();
        SmallDecoder target = withBFloat16(bench);
        target.wrongPositionStep = 4;
        const GeneratedPair pair(target, bench);
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Tie);
        QCOMPARE(pair.evaluation.findings.size(), 1U);
        QCOMPARE(pair.generation->findStep(pair.evaluation.findings.front().pair)->tokenIndex, 4U);
    }

    void findsChangedConstantAfterTie()
    {
        SmallDecoder bench = findDecoderWithEarlyTie();
        bench.hiddenScales.assign(6, 0.5); // A power of 2 changes no rounding, so the tie remains.
        SmallDecoder target = withBFloat16(bench);
        QCOMPARE(GeneratedPair(target, bench).evaluation.verdict, Verdict::Match);
        target.hiddenScales[4] = 0.25;
        const GeneratedPair pair(target, bench);
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Tie);
        QCOMPARE(pair.evaluation.verdict, Verdict::Diverged);
        QCOMPARE(pair.evaluation.findings.size(), 1U);
        QCOMPARE(pair.evaluation.findings.front().node, "Tensor.__mul__.4.forward");
    }

    void matchesAfterTieThatChangesLength()
    {
        const SmallDecoder bench = findDecoderWithEarlyTie();
        SmallDecoder target = withBFloat16(bench);
        target.tokenCount = 12;
        const GeneratedPair pair(target, bench);
        QVERIFY2(pair.evaluation.verdict == Verdict::Match, pair.evaluation.headline.toUtf8().c_str());
        QVERIFY(pair.generation->steps.at(11).followsDivergence);
        QCOMPARE(pair.generation->findStep(pair.evaluation.headlinePair)->tokenIndex, pair.getDivergence().tokenIndex);
    }

    void reportsOnlyTheFirstDifferentSample()
    {
        for (const char *task : {"tensor", "statistics"}) {
            const GeneratedPair pair({.dump = {.task = task}, .samplingSeed = 1},
                                     {.dump = {.task = task}, .samplingSeed = 2});
            QCOMPARE(pair.getDivergence().cause, DivergenceCause::Sampling);
            QCOMPARE(pair.evaluation.findings.size(), 1U);
            QCOMPARE(pair.evaluation.findings.front().node, "Torch.multinomial.0.forward");
            QCOMPARE(pair.evaluation.outcomes->getAgreement(), Agreement::Agree);
        }
    }

    void reportsSelectionOfLowerScore()
    {
        const GeneratedPair pair({.wrongSelectionStep = 3}, {});
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Fault);
        QVERIFY(pair.getDivergence().targetMargin < 0);
        QCOMPARE(pair.evaluation.findings.at(0).node, "Torch.argmax.3.forward");
    }

    void reportsOneSidedLogitsProcessor()
    {
        for (const DType dtype : {DType::Float32, DType::BFloat16}) {
            const GeneratedPair pair({.dtype = dtype, .penaltyStep = 3}, {});
            QCOMPARE(pair.getDivergence().cause, DivergenceCause::Fault);
            QCOMPARE(pair.evaluation.verdict, Verdict::Diverged);
        }
    }

    void leavesDifferentLengthsInconclusive()
    {
        QCOMPARE(GeneratedPair({.tokenCount = 4}, {}).evaluation.verdict, Verdict::Inconclusive);
    }

    void leavesOneSidedEndTokenInconclusive()
    {
        const QTemporaryDir directory;
        for (const char *task : {"tensor", "statistics"}) {
            const SmallDecoder unlimited{.dump = {.task = task}};
            SmallDecoder stopping = unlimited;
            stopping.endToken = unlimited.writeRun(directory.path().toStdString()).front()[2];
            SmallDecoder unusedEnd = unlimited;
            unusedEnd.endToken = SmallDecoder::vocabularySize;
            for (const auto &[target, bench] :
                 {std::pair(stopping, unlimited), std::pair(unlimited, stopping), std::pair(stopping, unusedEnd)}) {
                const GeneratedPair pair(target, bench);
                QCOMPARE(pair.evaluation.verdict, Verdict::Inconclusive);
                QVERIFY(pair.evaluation.headline.toUtf8().contains("end-of-sequence"));
            }
            stopping.hiddenScales.assign(6, 2);
            QCOMPARE(GeneratedPair(stopping, unlimited).evaluation.verdict, Verdict::Diverged);
        }
    }

    void doesNotBlamePaddingOfFinishedSequence()
    {
        const QTemporaryDir directory;
        const SmallDecoder unlimited{.prompts = {{3, 17, 9}, {5, 2, 40}}};
        SmallDecoder stopping = unlimited;
        stopping.endToken = unlimited.writeRun(directory.path().toStdString()).front()[1];
        const GeneratedPair pair(stopping, unlimited);
        QCOMPARE_LT(pair.targetTokens[0].size(), pair.targetTokens[1].size());
        QCOMPARE(pair.evaluation.verdict, Verdict::Inconclusive);
    }

    void reportsDifferentPrompts()
    {
        const GeneratedPair pair({.prompts = {{3, 17, 30}}}, {});
        QCOMPARE(pair.getDivergence().cause, DivergenceCause::Prompt);
        QCOMPARE(pair.evaluation.findings.at(0).kind, FindingKind::InputData);
    }

    void findsDivergenceInStatisticsOfBatch()
    {
        const SmallDecoder bench{.dump = {}, .prompts = {{3, 17}, {40, 2}, {8, 8}}};
        SmallDecoder target = bench;
        target.wrongPositionStep = 2;
        const GeneratedPair pair(target, bench);
        QCOMPARE(pair.generation->sequences.at(0).batchSize, 3U);
        QCOMPARE(pair.getDivergence().tokenIndex, 2U);
        QCOMPARE(pair.evaluation.findings.size(), 1U);
    }

    void readsTokensWithoutCache()
    {
        const GeneratedPair pair({.usesCache = false}, {.usesCache = false});
        QCOMPARE(listIds(pair.generation->sequences.at(0).targetTokens), pair.targetTokens[0]);
        QCOMPARE(pair.evaluation.verdict, Verdict::Match);
    }

    void ignoresPassesWithoutFeedback()
    {
        QVERIFY(!GeneratedPair({.feedsTokensBack = false}, {.feedsTokensBack = false}).generation);
    }

    void keepsTokensAndTextInSavedComparison()
    {
        const unsigned seed = SmallDecoder::findSeedForWrongPosition(2);
        GeneratedPair pair({.weightSeed = seed, .wrongPositionStep = 2}, {.weightSeed = seed});
        Vocabulary vocabulary;
        for (std::int64_t id = 0; id < SmallDecoder::vocabularySize; ++id)
            vocabulary.tokens.push_back(" w" + std::to_string(id));
        pair.options.vocabulary = std::make_shared<const Vocabulary>(vocabulary);
        const ComparisonPipeline pipeline(pair.options);
        const std::string file = pair.directory.path().toStdString() + "/saved.drift";
        exportComparison(pipeline, *pair.comparison, Format::Drift, file, {});
        const ComparisonReport report = ComparisonPipeline({.target = file}).compareAll();
        QCOMPARE(formatSummaryJson(report), formatSummaryJson(pipeline.compareAll()));

        const QJsonValue json = QJsonDocument::fromJson(formatSummaryJson(report).c_str())[u"generation"];
        const std::uint32_t index = pair.findExpectedDivergence().value();
        const std::string text = " w" + std::to_string(pair.targetTokens[0][index]);
        QCOMPARE(json[u"first_divergent_token"].toInteger(), index);
        QCOMPARE(json[u"bench_tokens"][index].toInteger(), pair.benchTokens[0][index]);
        QCOMPARE(json[u"target_text"][index].toString().toStdString(), text);
        QCOMPARE(json[u"divergence"][u"cause"].toString(), u"fault");
        QVERIFY(formatSummaryText(report).contains("[\"" + text + "\"]"));
    }
};

DRIFTSCOPE_TEST(GeneratedTokensTest)
#include "GeneratedTokensTest.moc"
