// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

using namespace driftscope;
using namespace driftscope::test;

/// Runs that divide their gradients after accumulation, against runs that divide each loss.
class GradientScaleTest : public QObject
{
    Q_OBJECT

    struct AccumulatingRun
    {
        int microBatchCount = 2;
        double lossScale = 1; ///< Multiplies each loss, and so each gradient.
        double divisor = 1; ///< Divides the accumulated gradients.
        double biasGradientFactor = 1; ///< A fault.
        bool negatesGradients = false; ///< A fault that keeps every norm.
        bool recordsOptimizer = true;
    };

    static DumpWriter recordRun(const AccumulatingRun &options)
    {
        QFETCH_GLOBAL(QString, task);
        DumpWriter run({.task = task.toStdString()});
        const std::array weights = {randomTensor({4, 4}, 1), randomTensor({4}, 2)};
        std::array gradients = {scaled(weights[0], 0), scaled(weights[1], 0)};
        for (int index = 0; index < options.microBatchCount; ++index) {
            const Item output = randomTensor({8, 4}, 10 + index);
            Call &head = run.module("head", "Head").in({randomTensor({8, 4}, 20 + index)}).out({output});
            head.parameter("weight", weights[0]).parameter("bias", weights[1]);
            const Call &loss = run.api("Torch.custom_loss").in({output}).out({tensor({}, {3 * options.lossScale})});
            const Item outputGradient = scaled(output, options.lossScale);
            run.backward(loss).in({tensor({}, {1})}).out({outputGradient});
            run.backward(head).in({outputGradient}).out({nullptr});
            const double scale = options.negatesGradients ? -options.lossScale : options.lossScale;
            gradients[0] = added(gradients[0], scaled(randomTensor({4, 4}, 30 + index), scale));
            gradients[1]
                = added(gradients[1], scaled(randomTensor({4}, 40 + index), scale * options.biasGradientFactor));
            run.gradient(head).parameter("weight", gradients[0]).parameter("bias", gradients[1]);
        }
        if (!options.recordsOptimizer)
            return run;
        for (Item &gradient : gradients) {
            const Item divided = scaled(gradient, 1 / options.divisor).requiringGrad(false);
            if (options.divisor != 1)
                run.api("Tensor.div_").in({gradient, options.divisor}).out({divided});
            gradient = divided;
        }
        for (std::size_t index = 0; index < weights.size(); ++index) {
            Call &update = run.api("Tensor.add_").in({weights[index], gradients[index]}).keyword("alpha", -0.1);
            update.out({added(weights[index], scaled(gradients[index], -0.1))}).under("optimizer");
        }
        return run;
    }

    Evaluation evaluateRuns(const AccumulatingRun &target, const AccumulatingRun &bench)
    {
        return *m_workspace.compare(recordRun(target), recordRun(bench))->evaluation;
    }

    Workspace m_workspace;

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("task");
        QTest::newRow("statistics") << QStringLiteral("statistics");
        QTest::newRow("tensor") << QStringLiteral("tensor");
    }

    void matchesGradientsDividedBeforeUpdate()
    {
        const AccumulatingRun dividing{.lossScale = 2, .divisor = 2};
        for (const Evaluation &evaluation : {evaluateRuns(dividing, {}), evaluateRuns({}, dividing)}) {
            QCOMPARE(evaluation.verdict, Verdict::Match);
            QVERIFY(std::ranges::any_of(evaluation.diagnostics, [](const Diagnostic &diagnostic) {
                return diagnostic.message.toUtf8().contains("accumulated gradients are 2 times");
            }));
            QVERIFY(evaluation.coverage.measuredTensors <= evaluation.coverage.comparedTensors);
        }
    }

    void isInconclusiveWithoutOptimizerCalls()
    {
        const Evaluation evaluation
            = evaluateRuns({.lossScale = 2, .recordsOptimizer = false}, {.recordsOptimizer = false});
        QCOMPARE(evaluation.verdict, Verdict::Inconclusive);
        QVERIFY(evaluation.headline.toUtf8().contains("unless they are divided before the update"));
    }

    void divergesIfFactorReachesOptimizer()
    {
        QCOMPARE(evaluateRuns({.lossScale = 2}, {}).verdict, Verdict::Diverged);
        QCOMPARE(evaluateRuns({.lossScale = 2}, {.recordsOptimizer = false}).verdict, Verdict::Diverged);
        QCOMPARE(evaluateRuns({.lossScale = 4, .divisor = 2}, {}).verdict, Verdict::Diverged);
    }

    void divergesIfFactorDoesNotExplainGradients()
    {
        QCOMPARE(evaluateRuns({.lossScale = 2, .divisor = 2, .biasGradientFactor = 1.5}, {}).verdict,
                 Verdict::Diverged);
        QCOMPARE(evaluateRuns({.lossScale = 2, .divisor = 2, .negatesGradients = true}, {}).verdict, Verdict::Diverged);
    }

    void divergesWithoutAccumulation()
    {
        QCOMPARE(evaluateRuns({.microBatchCount = 1, .lossScale = 2, .recordsOptimizer = false},
                              {.microBatchCount = 1, .recordsOptimizer = false})
                     .verdict,
                 Verdict::Diverged);
    }
};

DRIFTSCOPE_TEST(GradientScaleTest)
#include "GradientScaleTest.moc"
