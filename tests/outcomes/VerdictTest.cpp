// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Reports.h"
#include "exporters/SuppressionFile.h"
#include "importers/SuppressionFile.h"
#include "model/Outcome.h"
#include "tests/outcomes/TrainingRun.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/SmallNetwork.h"

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

class VerdictTest : public QObject
{
    Q_OBJECT

    static Item makeLogits(DType dtype = DType::Float32) { return randomTensor({8, 16}, 1, dtype); }

    /// A run whose last module returns @p logits.
    static DumpWriter startRun(const Item &logits = makeLogits(), const std::string &task = "statistics")
    {
        DumpWriter run({.task = task});
        run.module("body", "Body").in({randomTensor({8, 16}, 2)}).out({randomTensor({8, 16}, 3)});
        run.module("head", "Head").in({randomTensor({8, 16}, 3)}).out({logits});
        return run;
    }

    static DumpWriter endWith(const std::string &call, const Item &result, const std::string &task = "statistics")
    {
        DumpWriter run = startRun(makeLogits(), task);
        run.api(call).in({makeLogits()}).out({result});
        return run;
    }

    /// 32 modules, each of which multiplies by @p gain.
    static DumpWriter makeDeepRun(DType dtype, double gain)
    {
        DumpWriter run({.level = "L0"});
        Item hidden = makeLogits(dtype);
        for (int layer = 0; layer < 32; ++layer) {
            const Item output = scaled(hidden, 1.1 * gain);
            run.module("layers." + std::to_string(layer), "Block").in({hidden}).out({output});
            hidden = output;
        }
        return run;
    }

    Evaluation evaluate(const DumpWriter &target, const DumpWriter &bench, const Suppressions &suppressions = {})
    {
        ComparisonOptions options;
        options.suppressions = suppressions;
        return *m_workspace.compare(target, bench, options)->evaluation;
    }

    Workspace m_workspace;

private Q_SLOTS:
    void comparesLossesOfDifferentOperators()
    {
        const DumpWriter bench = endWith("Functional.cross_entropy", tensor({}, {3.9}));
        const Evaluation evaluation = evaluate(endWith("Functional.nll_loss", tensor({}, {-0.2})), bench);
        QCOMPARE(evaluation.verdict, Verdict::Diverged);
        const Outcome &loss = getOutcomes(evaluation.outcomes).outcomes.at(0);
        QVERIFY(loss.kind == OutcomeKind::Loss && loss.agreement == Agreement::Differ);
        QCOMPARE(loss.benchNode, "Functional.cross_entropy.0.forward");
        QCOMPARE(evaluate(endWith("Tensor.mean", tensor({}, {3.9})), bench).verdict, Verdict::Match);
    }

    void divergesOnNanInUnpairedResult()
    {
        const Item logarithm = mapped(makeLogits(), [](double value) { return std::log(value); });
        const Item softplus = mapped(makeLogits(), [](double value) { return std::log1p(std::exp(value)); });
        for (const char *task : {"statistics", "tensor"}) {
            const Evaluation evaluation
                = evaluate(endWith("Torch.log", logarithm, task), endWith("Functional.softplus", softplus, task));
            QCOMPARE(evaluation.verdict, Verdict::Diverged);
            QCOMPARE(evaluation.findings.at(0).node, "Torch.log.0.forward");
            QVERIFY(getOutcomes(evaluation.outcomes).outcomes.back().isTargetNonFinite);
        }
    }

    void divergesOnOneSidedFinalCall()
    {
        QCOMPARE(evaluate(endWith("Torch.neg", scaled(makeLogits(), -1)), startRun()).verdict, Verdict::Diverged);
    }

    void comparesLargeNegativeScalars()
    {
        const Evaluation evaluation
            = evaluate(endWith("Tensor.sum", tensor({}, {-56264})), endWith("Tensor.sum", tensor({}, {-18755})));
        QCOMPARE(evaluation.verdict, Verdict::Diverged);
        QCOMPARE(getOutcomes(evaluation.outcomes).getAgreement(), Agreement::Differ);
    }

    void divergesOnAccumulatedError()
    {
        const DumpWriter bench = makeDeepRun(DType::Float32, 1);
        QCOMPARE(evaluate(makeDeepRun(DType::BFloat16, 1), bench).verdict, Verdict::Match);
        const Evaluation evaluation = evaluate(makeDeepRun(DType::BFloat16, 1.015), bench);
        QCOMPARE(evaluation.verdict, Verdict::Diverged);
        QCOMPARE(getOutcomes(evaluation.outcomes).getAgreement(), Agreement::Differ);
    }

    void combinesMicroBatches()
    {
        const auto makeRun = [](const std::string &task, int count, double factor) {
            DumpWriter run({.task = task});
            for (int index = 0; index < count; ++index) {
                const Item input = getShard(makeLogits(), 0, index, count);
                const Item logits = scaled(input, index == 1 ? factor : 1);
                run.module("head", "Head").in({input}).out({logits});
                const Call &loss = run.api("Torch.custom_loss").in({logits}).out({tensor({}, {factor * 3 / count})});
                run.backward(loss).in({tensor({}, {1})}).out({input});
            }
            return run;
        };
        for (const char *task : {"statistics", "tensor"}) {
            for (const double factor : {1.0, 1.5}) {
                const Evaluation evaluation = evaluate(makeRun(task, 2, factor), makeRun(task, 1, 1));
                const std::vector<Outcome> &outcomes = getOutcomes(evaluation.outcomes).outcomes;
                QCOMPARE(outcomes.size(), 2U);
                QCOMPARE(outcomes[0].target, 3 * factor);
                QCOMPARE(outcomes[1].isMeasured, task == std::string("tensor"));
                for (const Outcome &outcome : outcomes)
                    QCOMPARE(outcome.agreement, factor == 1 ? Agreement::Agree : Agreement::Differ);
            }
        }
    }

    void doesNotMatchGradientsOfOneRun()
    {
        const auto makeRun = [](bool hasGradient) {
            DumpWriter run;
            const Item weight = randomTensor({16, 16}, 4);
            const Call &head = run.module("head", "Head")
                                   .in({makeLogits()})
                                   .parameter("weight", weight)
                                   .out({scaled(makeLogits(), 2)});
            if (hasGradient)
                run.gradient(head).parameter("weight", scaled(weight, 0.1));
            run.backward(head).in({scaled(makeLogits(), 3)}).out({scaled(makeLogits(), 4)});
            return run;
        };
        QCOMPARE(evaluate(makeRun(true), makeRun(true)).verdict, Verdict::Match);
        QVERIFY(evaluate(makeRun(false), makeRun(true)).verdict != Verdict::Match);
    }

    void ignoresLoggingAfterLoss()
    {
        const DumpWriter bench = endWith("Functional.cross_entropy", tensor({}, {3.9}));
        DumpWriter target = endWith("Functional.cross_entropy", tensor({}, {3.9}));
        target.api("Tensor.norm").in({makeLogits()}).out({tensor({}, {makeLogits().statistics.norm.value_or(0)})});
        QCOMPARE(evaluate(target, bench).verdict, Verdict::Match);
    }

    void doesNotMatchUncomparedOutcomes()
    {
        QVERIFY(evaluate(startRun(scaled(makeLogits(), NAN)), startRun(scaled(makeLogits(), NAN))).verdict
                != Verdict::Match);
        const Evaluation withoutLoss = evaluate(startRun(), endWith("Functional.cross_entropy", tensor({}, {3.9})));
        QCOMPARE(withoutLoss.verdict, Verdict::Inconclusive);
        const Item unknown = summarized({8, 16}, {});
        QCOMPARE(evaluate(startRun(unknown), startRun(unknown)).verdict, Verdict::Inconclusive);

        DumpWriter alone;
        alone.api("Torch.tanh").in({unknown}).out({unknown});
        QCOMPARE(compareDirectories(alone.write(m_workspace.path("alone")), {})->evaluation->verdict,
                 Verdict::Inconclusive);
    }

    void limitsSuppressionOfAccumulatedError()
    {
        const DumpWriter target = makeDeepRun(DType::BFloat16, 1.015);
        const DumpWriter bench = makeDeepRun(DType::Float32, 1);
        Suppressions suppressions;
        for (const Finding &finding : evaluate(target, bench).findings)
            suppressions[finding.key] = finding.error;
        QCOMPARE(evaluate(target, bench, suppressions).verdict, Verdict::Match);
        QCOMPARE(evaluate(makeDeepRun(DType::BFloat16, 1.5), bench, suppressions).verdict, Verdict::Diverged);
    }

    void readsBothSuppressionFormats()
    {
        const Suppressions written = {{"wrong-result a/gelu output.0", 0.25}, {"argument: b", HUGE_VAL}};
        writeSuppressionFile(written, m_workspace.path("written.yaml"));
        QCOMPARE(readSuppressionFile(m_workspace.path("written.yaml")), written);

        Finding finding;
        finding.key = "some key";
        const Suppressions version1
            = readSuppressionFile(m_workspace.write("old.yaml", "format: 1\nbenign:\n  - some key\n"));
        for (const double error : {0.04, 0.06}) {
            finding.error = error;
            applySuppressions(version1, finding);
            QCOMPARE(finding.isSuppressed, error < 0.05);
        }
        for (const char *entry : {"{key: a}", "{key: a, error: -1}", "{key: a, error: nan}", "{error: 1}", "[a]"}) {
            const std::string file = m_workspace.write("bad.yaml", std::string("benign:\n  - ") + entry + '\n');
            QVERIFY2(captureErrorMessage([&] { readSuppressionFile(file); }).contains(u"line 2", Qt::CaseInsensitive),
                     entry);
        }
    }

    void showsOutcomesInSummaries()
    {
        const ComparisonReport report
            = compareTrainingRuns({.stepCount = 2, .hasRoundingNoise = true}, {.stepCount = 2});
        const QString text = toQString(formatSummaryText(report));
        QVERIFY(text.contains(u"Loss (step ") && text.contains(u"Gradient norm (step ")
                && text.contains(u"Statistics only"));
        const QString json = toQString(formatSummaryJson(report));
        QCOMPARE(json.count(u"\"kind\": \"gradient_norm\""), 2);
        QCOMPARE(json.count(u"\"agrees\": true"), 8);
    }

    void doesNotMatchRunWithItself()
    {
        ComparisonOptions options{.target = m_workspace.path("run"), .bench = m_workspace.path("link")};
        SmallNetwork().writeRun(options.target, {0});
        std::filesystem::create_directory_symlink(options.target, options.bench);
        const ComparisonReport report = ComparisonPipeline(options).compareAll();
        QCOMPARE(report.verdict, Verdict::Inconclusive);
        QVERIFY(report.headline.toQString().contains(u"same directory"));
    }
};

DRIFTSCOPE_TEST(VerdictTest)
#include "VerdictTest.moc"
