// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Descriptions.h"
#include "exporters/SummaryMessages.h"
#include "model/NumberPhrases.h"
#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

/// Findings name what the user has to change, in the user's terms.
class WordingTest : public QObject
{
    Q_OBJECT

    static ComparisonPtr compareModel(const std::function<void(DumpWriter &run, bool isTarget)> &model,
                                      const DumpOptions &options = {})
    {
        DumpWriter target(options);
        DumpWriter bench(options);
        model(target, true);
        model(bench, false);
        return Workspace().compare(target, bench);
    }

private Q_SLOTS:
    void factorNeverReadsAsOne()
    {
        std::mt19937 random(16);
        for (int round = 0; round < 200; ++round) {
            const double distance = std::pow(10, std::uniform_real_distribution(-9.0, -0.5)(random));
            const double factor = round % 2 == 0 ? 1 + distance : 1 - distance;
            QVERIFY(std::abs(formatFactor(factor).toQString().toDouble() - factor) < 0.06 * distance);
            QVERIFY(formatDistinctNumber(factor, 1) != formatDistinctNumber(1, factor));
        }
    }

    void listsOfRanksAndStepsHavePluralForms()
    {
        QCOMPARE(describeRanks({3, 3}).toUtf8(), "rank 3");
        QCOMPARE(describeSteps({8, 0, 1, 2}).toUtf8(), "steps 0-2, 8");
    }

    void roundsComputedScalarArgument()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({8, 8}, 1);
            const double factor = isTarget ? -0.004920049200492007 : -0.002460024600246003;
            run.api("Tensor.__mul__").in({input, factor}).out({scaled(input, factor)});
        });
        VERIFY_MESSAGE_CONTAINS(result, "by -0.00492, the bench by -0.00246.");
    }

    void namesPositionalArguments()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({8, 8}, 1);
            const Item statistic = randomTensor({8}, 2);
            run.api("Functional.batch_norm")
                .in({input, statistic, statistic, nullptr, nullptr, isTarget})
                .out({scaled(input, isTarget ? 2 : 1)});
        });
        VERIFY_MESSAGE_CONTAINS(result, "training = True, the bench with False");
    }

    void listsEveryHarmlessArgument()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({4}, 1);
            for (int index = 0; index < 150; ++index)
                run.api("Torch.kernel" + std::to_string(index) + "x")
                    .in({input})
                    .keyword("mode", isTarget ? 1 : 2)
                    .out({input});
        });
        QCOMPARE(formatMessages(*result).count(u"without a visible effect"), 150);
    }

    void namesIndexedParameter()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({4, 8}, 1);
            const Item experts = randomTensor({16, 8}, 2);
            const Item expert = getShard(experts, 0, isTarget ? 1 : 0, 2);
            const Item output = linear(input, expert);
            run.enter("experts", "Experts").in({input}).parameter("up_proj", experts).out({output});
            run.api("Torch.custom_product").in({input, expert}).out({output});
            run.leave();
        });
        VERIFY_MESSAGE_CONTAINS(result, "a slice of the parameter up_proj");
    }

    void namesDifferingInputDTypes()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item indices = tensor({4}, {1, 2, 3, 4}, isTarget ? DType::Int32 : DType::Int64);
            run.api("Torch.custom_lookup").in({indices}).out({scaled(randomTensor({8, 8}, 1), isTarget ? 2 : 1)});
        });
        VERIFY_MESSAGE_CONTAINS(result, "in int32, the bench in int64");
    }

    void saysThatInputsWereNotRecorded()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            run.api("Functional.gelu").out({scaled(randomTensor({8, 8}, 1), isTarget ? 2 : 1)});
        });
        VERIFY_MESSAGE_CONTAINS(result, "of 50%; its inputs were not recorded");
        VERIFY_MESSAGE_CONTAINS(result, "Dump this call with the task \"tensor\"");
    }

    void saysThatInPlaceCallWroteNothing()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({8, 8}, 1);
            const Item update = scaled(randomTensor({8, 8}, 2), 0.1);
            run.api("Tensor.add_").in({input, update}).out({isTarget ? input : added(input, update)});
        });
        VERIFY_MESSAGE_CONTAINS(result, "the call wrote nothing");
    }

    void statesWeightAgreementByStep()
    {
        ComparisonReport report;
        report.coverage = {.targetNodes = 1, .benchNodes = 1, .pairedNodes = 1, .tensors = 1, .comparedTensors = 1};
        for (int step = 0; step < 4; ++step) {
            DumpPairSummary &summary = report.dumpPairs.emplace_back();
            summary.dumpPair.target.emplace_back().step = step;
            summary.weights = step < 3 ? Agreement::Agree : Agreement::Unknown;
        }
        report.findings.push_back({{.kind = FindingKind::WeightUpdate, .step = 1}});
        const std::vector<TranslatableMessage> sentences = describeComparability(report);
        QCOMPARE(sentences.front().toUtf8(), "Paired 1 of the target's 1 node; the bench has 1.");
        QVERIFY2(sentences.back().toUtf8().ends_with("The weights agree in step 0. The weights differ in steps 1, 2. "
                                                     "The weights could not be checked in step 3."),
                 sentences.back().toUtf8().c_str());
    }

    void refusesArchive()
    {
        const Workspace workspace;
        const std::string archive = workspace.write("dump.tar.gz", "\x1f\x8b\x08");
        QVERIFY(captureErrorMessage([&] {
                    compareDirectories(archive, {});
                }).contains(u"This is an archive: extract it first"));
    }

    void notesGrowthOnlyWhereTheOperatorDoesNotImplyIt()
    {
        const Item small = tensor({2}, {1e-4, 4e-4});
        const Item large = tensor({2}, {100, 50});
        DumpWriter run;
        run.api("Torch.rsqrt").in({small}).out({large});
        run.api("Tensor.pow").in({scaled(large, 10), 2}).out({tensor({2}, {1e6, 25e4})});
        run.enter("norm", "LlamaRMSNorm").in({small}).out({large});
        run.api("Tensor.__truediv__").in({small, scaled(small, 0.01)}).out({large});
        run.leave();
        run.api("Torch.matmul").in({small, small}).out({large});
        const Workspace workspace;
        VERIFY_MESSAGE_CONTAINS(compareDirectories(run.write(workspace.path("run")), {}),
                                "in 1 call. The first is Torch.matmul");
    }

    void describesAnArgumentThatTheRowDoesNotPair()
    {
        const ComparisonPtr result = compareModel([](DumpWriter &run, bool isTarget) {
            const Item input = randomTensor({4, 8}, 1);
            const Item factors = tensor({4, 1}, {2, 3, 4, 5});
            const Item weight = randomTensor({8}, 2);
            run.api("Tensor.__mul__").in({isTarget ? weight : input, isTarget ? input : factors}).out({input});
        });
        const Alignment &alignment = *result->alignment;
        const auto row = std::ranges::find_if(alignment.rows, [](const AlignedValue &entry) { return !entry.target; });
        QVERIFY(row != alignment.rows.end());
        const AlignedValueId id(row - alignment.rows.begin());
        QCOMPARE(formatRowLabel(alignment, id), "other");
        QCOMPARE(describeArgument(alignment, id, &AlignedValue::target).toUtf8(), "float32[4, 8]");
        QCOMPARE(describeArgument(alignment, id, &AlignedValue::bench).toUtf8(), "float32[4, 1]");
    }

    void omitsNotesOnWeightsAfterADivergedStep()
    {
        const auto hasWeightNote = [](double gain) {
            const Workspace workspace;
            for (const bool isTarget : {true, false}) {
                for (const int step : {0, 1}) {
                    const Item input = randomTensor({8, 8}, 1);
                    const Item output = scaled(randomTensor({8, 8}, 2), isTarget && step == 0 ? gain : 1);
                    DumpWriter run;
                    run.module("norm", "LayerNorm")
                        .in({input})
                        .parameter("bias", scaled(randomTensor({8}, 3), isTarget && step == 1 ? 2e-9 : 1e-9))
                        .out({output});
                    run.write(workspace.path(std::string(isTarget ? "target" : "bench") + "/step" + std::to_string(step)
                                             + "/rank0"));
                }
            }
            const ComparisonReport report
                = ComparisonPipeline({workspace.path("target"), workspace.path("bench")}).compareAll();
            return std::ranges::any_of(report.diagnostics, [](const Diagnostic &note) {
                return note.message.toUtf8().contains("Not counted as a divergence");
            });
        };
        QVERIFY(hasWeightNote(1));
        QVERIFY(!hasWeightNote(2));
    }
};

DRIFTSCOPE_TEST(WordingTest)
#include "WordingTest.moc"
