// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecheckMetrics.h"

#include "compare/reference/driver/RecordedTensor.h"
#include "tests/support/TestRegistry.h"

#include <cmath>
#include <limits>
#include <random>

using namespace driftscope;
using namespace driftscope::precheck;

class PrecheckMetricsTest : public QObject
{
    Q_OBJECT

    static Metrics measureElements(const std::vector<double> &actual, const std::vector<double> &expected, DType dtype)
    {
        const reference::Sizes shape = {static_cast<std::int64_t>(actual.size())};
        return computeMetrics(*reference::makeMemoryReader(actual, shape),
                              *reference::makeMemoryReader(expected, shape), dtype);
    }

private Q_SLOTS:
    void followsMsprobeDefinitions()
    {
        // One element is exact, one is 4 ULP too large, and one is small.
        const Metrics metrics = measureElements({1, 2 + 0x1p-7, 0x1p-12}, {1, 2, 0x1p-11}, DType::Float16);
        const double relativeError = 0x1p-7 / (2 + 0x1p-23);
        QCOMPARE(metrics[Metric::MaxAbsoluteError], 0x1p-7);
        QCOMPARE(metrics[Metric::MaxRelativeError], relativeError);
        QCOMPARE(metrics[Metric::MeanRelativeError], relativeError / 2);
        QCOMPARE(metrics[Metric::RootMeanSquareError], std::sqrt(0x1p-14 / 2));
        QCOMPARE(metrics[Metric::HundredthShare], 2.0 / 3);
        QCOMPARE(metrics[Metric::ThousandthShare], 1.0 / 3);
        QCOMPARE(metrics[Metric::SmallValueErrorRate], 1.0);
        QCOMPARE(metrics[Metric::ErrorBalance], 0.0);
        QCOMPARE(metrics[Metric::MaxUlpError], 512.0);
        QCOMPARE(metrics[Metric::MeanUlpError], 516.0 / 3);
        QVERIFY(!metrics[Metric::RelativeErrorRate]); // msprobe's second stage would assume 8-bit inputs.
    }

    void countsUnexpectedNonFiniteElements()
    {
        const double infinity = std::numeric_limits<double>::infinity();
        QCOMPARE(measureElements({infinity, 1}, {1e6, 1}, DType::Float16)[Metric::NonFiniteErrorRate], 0.0);
        const Metrics metrics = measureElements({std::nan(""), -infinity, 1}, {1, -infinity, 1}, DType::Float32);
        QCOMPARE(metrics[Metric::NonFiniteErrorRate], 0.5);
        QCOMPARE(metrics[Metric::MaxRelativeError], infinity);
    }

    void comparesIntegersExactly()
    {
        const Metrics metrics = measureElements({1, 2, 3, 5}, {1, 2, 3, 4}, DType::Int64);
        QCOMPARE(metrics[Metric::MismatchRate], 0.25);
        QVERIFY(!metrics[Metric::Cosine]);
    }

    void measuresCorrectRoundingAsHalfAnUlp()
    {
        std::mt19937 generator(7);
        std::lognormal_distribution<double> distribution(0, 2);
        std::vector<double> expected(40000);
        for (double &element : expected)
            element = distribution(generator);
        for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32}) {
            std::vector<double> actual = expected;
            reference::getCastRounding(dtype).apply(actual);
            const Metrics metrics = measureElements(actual, expected, dtype);
            QVERIFY(metrics[Metric::MaxUlpError] <= 0.5);
            QVERIFY(std::abs(metrics[Metric::MeanUlpError].value_or(0) - 0.25) < 0.01);
        }
    }
};

DRIFTSCOPE_TEST(PrecheckMetricsTest)
#include "PrecheckMetricsTest.moc"
