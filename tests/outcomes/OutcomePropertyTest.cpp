// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ValueComparison.h"
#include "tests/outcomes/TrainingRun.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <array>
#include <cmath>
#include <cstddef>
#include <random>
#include <utility>

using namespace driftscope;
using namespace driftscope::test;

class OutcomePropertyTest : public QObject
{
    Q_OBJECT

    static TrainingRun drawHealthyRun(std::mt19937 &generator)
    {
        TrainingRun run;
        run.task = generator() % 3 == 0 ? "tensor" : "statistics";
        run.level = std::array{"mix", "L0", "L1"}[generator() % 3];
        run.stepCount = 1 + static_cast<int>(generator() % 2);
        if (run.level == "mix")
            run.kernel = static_cast<TrainingRun::Kernel>(generator() % 4);
        return run;
    }

    /// Changes one value, argument or call.
    static void injectFault(TrainingRun &run, std::mt19937 &generator)
    {
        constexpr unsigned faultCount = std::to_underlying(TrainingRun::Fault::SkippedUpdate) + 1;
        run.fault = static_cast<TrainingRun::Fault>(generator() % faultCount);
        run.faultyLayer = static_cast<int>(generator() % 3);
        run.faultSize = std::pow(10, -static_cast<double>(generator() % 300) / 100);
        if (run.fault == TrainingRun::Fault::Detached && run.faultyLayer == 2)
            run.faultyLayer = 1; // The optimizer needs a gradient.
        if (run.fault == TrainingRun::Fault::None)
            run.learningRate *= 1 + 10 * run.faultSize;
    }

private Q_SLOTS:
    void neverMatchesIfAnOutcomeMoves()
    {
        int movedCount = 0;
        for (unsigned seed = 0; seed < 120; ++seed) {
            std::mt19937 generator(seed);
            const TrainingRun bench = drawHealthyRun(generator);
            TrainingRun target = bench;
            target.hasRoundingNoise = true;
            if (seed % 10 == 0)
                QCOMPARE(describeConclusion(compareTrainingRuns(target, bench)), u"match");
            injectFault(target, generator);

            const QTemporaryDir directory;
            ComparisonOptions options;
            const auto targetResults = target.write(options.target = directory.path().toStdString() + "/target");
            const auto benchResults = bench.write(options.bench = directory.path().toStdString() + "/bench");
            if (generator() % 2 == 0)
                std::swap(options.target, options.bench);
            bool hasMoved = false;
            for (std::size_t step = 0; step < targetResults.size(); ++step) {
                // Level L0 records no loss, and L1 no parameter gradients.
                const OutcomeRanges &ranges = getOutcomeRanges(DType::Float32, step > 0);
                hasMoved |= bench.level != "L0"
                    && computeRelativeDifference(targetResults[step].loss, benchResults[step].loss) > 1.1 * ranges.loss;
                hasMoved |= bench.level != "L1"
                    && computeRelativeDifference(targetResults[step].gradientNorm, benchResults[step].gradientNorm)
                        > 1.1 * ranges.gradientNorm;
            }
            if (!hasMoved)
                continue;
            ++movedCount;
            QVERIFY2(ComparisonPipeline(options).compareAll().verdict != Verdict::Match,
                     qPrintable(QStringLiteral("seed %1").arg(seed)));
        }
        QCOMPARE_GE(movedCount, 50);
    }
};

DRIFTSCOPE_TEST(OutcomePropertyTest)
#include "OutcomePropertyTest.moc"
