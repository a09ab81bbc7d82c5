// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MeasureTensors.h"
#include "importers/tensors/TensorFiles.h"
#include "model/RowMetrics.h"
#include "tests/support/Comparing.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

#include <complex>
#include <filesystem>
#include <fstream>

using namespace driftscope;
using namespace driftscope::test;

class MetricsTest : public QObject
{
    Q_OBJECT

    static constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    static constexpr double inf = std::numeric_limits<double>::infinity();

    template<typename Target = double, typename Bench = Target>
    static TensorMetrics measured(const std::vector<Target> &target, const std::vector<Bench> &bench,
                                  const std::string &targetCode = "<f8", const std::string &benchCode = {})
    {
        const Dimensions shape = {std::ssize(target)};
        return measureElements(*getReader(shape, targetCode, getBytes(target)),
                               *getReader(shape, benchCode.empty() ? targetCode : benchCode, getBytes(bench)), 0,
                               shape[0]);
    }

    static double metric(const TensorMetrics &metrics, TensorMetric which)
    {
        return computeTensorMetric(metrics, which).value_or(-99);
    }

    static std::int64_t peakKilobytes()
    {
        std::string status;
        std::getline(std::ifstream("/proc/self/status"), status, '\0');
        return std::stoll(status.substr(status.find("VmHWM:") + 6));
    }

    using enum TensorMetric;

private Q_SLOTS:
    void matchTheirDefinitions()
    {
        const TensorMetrics metrics = measured({1, 2.004, 3, -4}, {1, 2, 4, -4});
        QCOMPARE(metric(metrics, Cosine), (1 + 4.008 + 12 + 16) / std::sqrt((26 + 2.004 * 2.004) * 37));
        QCOMPARE(metric(metrics, Distance), std::sqrt(1.000016));
        QCOMPARE(metric(metrics, MaxAbsoluteError), 1.0);
        QCOMPARE(metric(metrics, MaxRelativeError), 0.25);
        QCOMPARE(metric(metrics, OneThousandthRatio), 0.5);
        QCOMPARE(metric(metrics, FiveThousandthsRatio), 0.75);
        QCOMPARE(metrics.live.relativeError(), std::sqrt(1.000016 / 37));
        QCOMPARE(metrics.differingCount, 2);
    }

    void integersNeitherWrapNorRound()
    {
        QCOMPARE(metric(measured<std::uint8_t>({0, 9}, {255, 9}, "|u1"), MaxAbsoluteError), 255.0);
        QCOMPARE(metric(measured<std::int8_t>({-128, 1}, {127, 1}, "|i1"), MaxAbsoluteError), 255.0);
        std::vector<std::int64_t> large(40, std::int64_t(1) << 62);
        const std::vector<std::int64_t> bench = large;
        ++large[3];
        QCOMPARE(measured(large, bench, "<i8").differingCount, 1);
        QCOMPARE(metric(measured(large, bench, "<i8"), MaxAbsoluteError), 1.0);
        QCOMPARE((measured<std::int32_t, float>({7, -2}, {7, -2}, "<i4", "<f4").differingCount), 0);
        QCOMPARE(measured<std::uint8_t>({1, 0, 2}, {1, 1, 1}, "|b1").differingCount, 1);
    }

    void imaginaryPartsCount()
    {
        const TensorMetrics metrics = measured<std::complex<float>>({{3, 4}, {1, 0}}, {{3, -4}, {1, 0}}, "<c8");
        QCOMPARE(metric(metrics, MaxAbsoluteError), 8.0);
        QCOMPARE(metric(metrics, Cosine), -6.0 / 26);
    }

    void extremeFloatsNeitherOverflowNorVanish()
    {
        const TensorMetrics huge = measured(std::vector(32, 3e38F), std::vector(32, -3e38F), "<f4");
        QCOMPARE(metric(huge, Cosine), -1.0);
        QCOMPARE(metric(huge, MaxAbsoluteError), 2.0 * 3e38F);
        QCOMPARE(metric(huge, MaxRelativeError), 2.0);
        QCOMPARE(measured(std::vector(32, 0x1p-140F), std::vector(32, 0x1p-141F), "<f4").live.relativeError(), 0.5);
        QCOMPARE(metric(measured(std::vector<std::uint16_t>(32, 0x7bff), std::vector<std::uint16_t>(32, 0xfbff), "<f2"),
                        MaxAbsoluteError),
                 131008.0);
    }

    void zerosAreNoSpecialCase()
    {
        QCOMPARE(measured({0.0, -0.0}, {-0.0, 0.0}).differingCount, 0);
        QCOMPARE(metric(measured({0, 0}, {0, 0}), Cosine), 1.0);
        QCOMPARE(measured({0, 0}, {1, 2}).live.relativeError(), 1.0);
        const TensorMetrics zeroBench = measured<float>({1, 0}, {0, 0}, "<f4");
        QCOMPARE(zeroBench.zeroBenchCount, 1);
        QCOMPARE(metric(zeroBench, MaxRelativeError), 0x1p23);
    }

    void nanAndInfinityMustBeInTheSamePositions()
    {
        const TensorMetrics same = measured({nan, inf, -inf, 3}, {nan, inf, -inf, 4});
        QCOMPARE(same.nonFiniteMismatchCount, 0);
        QCOMPARE(same.differingCount, 1);
        QCOMPARE(metric(same, Distance), 1.0);
        QCOMPARE(same.targetNanCount, 1);
        QCOMPARE(same.benchInfCount, 2);
        QCOMPARE(metric(measured({nan, nan}, {nan, nan}), Cosine), 1.0);
        QCOMPARE(measured({nan, 1}, {1, nan}).nonFiniteMismatchCount, 2);
        QCOMPARE(measured({inf, 1}, {-inf, 1}).nonFiniteMismatchCount, 1);
        QVERIFY(!computeTensorMetric(measured({nan, 1}, {inf, 1}), Cosine));
    }

    void maskFillHidesNoError()
    {
        const TensorMetrics metrics
            = measureElements(*getReader({3}, {-1e9, 2, -inf}), *getReader({3}, {-1e4, 1, -1e4}), 0, 3, {-5e8, -5e3});
        QCOMPARE(metrics.maskedCount, 2);
        QCOMPARE(metrics.nonFiniteMismatchCount, 0);
        QCOMPARE(metrics.live.relativeError(), 0.5);
    }

    void unusualShapesGetTheirOwnState()
    {
        TensorRuns runs;
        runs.target.api("Torch.echo")
            .out({tensor({}, {2}), tensor({3, 0}, {}), randomTensor({1, 4, 6}, 1), randomTensor({3, 6}, 2),
                  tensor({0}, {})});
        runs.bench.api("Torch.echo")
            .out({tensor({}, {3}), tensor({3, 0}, {}), randomTensor({4, 6}, 1), randomTensor({4, 6}, 2),
                  tensor({1}, {1})});
        const ComparisonPtr comparison = ComparisonPipeline(runs.write()).compare(0);
        const auto output
            = [&](int index) { return rowNamed(*comparison, "Torch.echo.0.forward.output." + std::to_string(index)); };
        const Measurements &measurements = *comparison->measurements;
        QCOMPARE(metric(measurements.of(output(0)), MaxAbsoluteError), 1.0);
        QCOMPARE(measurements.of(output(1)).state, MeasureState::Empty);
        QCOMPARE(metric(measurements.of(output(2)), Distance), 0.0);
        QCOMPARE(measurements.of(output(3)).state, MeasureState::ShapeMismatch);
        QVERIFY(comparison->evaluation->rows[output(4)].status > Status::Rounding);
    }

    void memoryDoesNotFollowTheTensor()
    {
        constexpr std::int64_t count = 48 << 20;
        const TensorRuns runs;
        const std::string header = npyBytes("<f4", "(" + std::to_string(count) + ",)", "");
        writeFile(runs.path("target.npy"), header + getBytes<float>({3}));
        writeFile(runs.path("bench.npy"), header);
        for (const char *file : {"target.npy", "bench.npy"})
            std::filesystem::resize_file(runs.path(file), header.size() + 4 * count); // Sparse: it takes no disk.
        std::ofstream("/proc/self/clear_refs") << 5; // Forgets the peak so far.
        const std::int64_t before = peakKilobytes();
        const TensorMetrics metrics = measureElements(*TensorFiles().open(runs.path(""), "target.npy"),
                                                      *TensorFiles().open(runs.path(""), "bench.npy"), 0, count);
        QCOMPARE(metrics.elementCount, count);
        QCOMPARE(metric(metrics, Distance), 3.0);
        QCOMPARE_LT(peakKilobytes() - before, 100 << 10);
    }

    void theZooHasTheRightValues()
    {
        const std::string corpus = qEnvironmentVariable("DRIFTSCOPE_PARITY").toStdString();
        if (corpus.empty())
            QSKIP("DRIFTSCOPE_PARITY is not set.");
        const ComparisonPtr comparison
            = ComparisonPipeline({.target = corpus + "/zoo/target", .bench = corpus + "/zoo/bench"}).compare(0);
        const auto of = [&](const std::string &kind) -> const TensorMetrics & {
            // The collector saves float8 only as an input.
            const std::string slot = kind.starts_with("float8") ? "input.0" : "output.0";
            return comparison->measurements->of(
                rowNamed(*comparison, "Module.0.echo." + kind + "_.Echo.forward.0." + slot));
        };
        for (const char *kind :
             {"float8_e4m3fn", "float8_e5m2", "complex64", "bool", "transposed", "expanded", "layout_differs",
              "nan_both", "all_inf", "negative_zero", "huge", "half_near_max", "unit_dim"})
            QVERIFY2(of(kind).state == MeasureState::Measured && metric(of(kind), Cosine) > 0.99, kind);
        for (const char *kind : {"nan_on_target", "nan_on_bench", "inf_on_target", "inf_sign_differs", "nan_moved"})
            QVERIFY2(of(kind).nonFiniteMismatchCount > 0, kind);
        for (const char *kind : {"complex_imag_differs", "bool_differs", "int32_differs", "scalar_differs"})
            QVERIFY2(metric(of(kind), MaxAbsoluteError) > 0, kind);
        QCOMPARE_LT(metric(of("negated"), Cosine), -0.999999);
    }
};

DRIFTSCOPE_TEST(MetricsTest)
#include "MetricsTest.moc"
