// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/ErrorPattern.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class ErrorPatternTest : public QObject
{
    Q_OBJECT

    static constexpr std::size_t width = 64;
    static constexpr std::size_t count = 2 * width * width;

    /// The pattern of a [2, 64, 64] tensor whose element at each position is @p fault(bench, position), with noise.
    template<typename Fault>
    static ErrorPattern getPattern(Fault fault, double noise = 1e-6)
    {
        const Numbers bench = normalNumbers(count, 1);
        Numbers target = normalNumbers(count, 2);
        for (std::size_t index = 0; index < count; ++index)
            target[index] = fault(bench, index) * (1 + noise * target[index]);
        return recognizePattern(*getReader({2, width, width}, target), *getReader({2, width, width}, bench), 2e-6);
    }

private Q_SLOTS:
    void noiseHasNone()
    {
        const ErrorPattern pattern = getPattern([](const Numbers &bench, std::size_t index) { return bench[index]; });
        QCOMPARE(pattern.kind, PatternKind::None);
        QVERIFY(pattern.clause.empty());
    }

    void unrelatedValuesHaveNone()
    {
        const Numbers other = normalNumbers(count, 3);
        QCOMPARE(getPattern([&](const Numbers &, std::size_t index) { return other[index]; }).kind, PatternKind::None);
    }

    void aFactor()
    {
        for (const double factor : {4.0, 1.0002, -1.0, 0.0}) {
            const ErrorPattern pattern
                = getPattern([=](const Numbers &bench, std::size_t index) { return factor * bench[index]; });
            QCOMPARE(pattern.kind, PatternKind::ConstantFactor);
            QVERIFY(std::abs(pattern.factor - factor) < 1e-6);
        }
    }

    void anOffset()
    {
        const ErrorPattern pattern
            = getPattern([](const Numbers &bench, std::size_t index) { return bench[index] - 0.25; });
        QCOMPARE(pattern.kind, PatternKind::ConstantOffset);
        QCOMPARE(pattern.clause.toUtf8(), "every element is 0.25 below the bench's");
    }

    void aFactorForEachRow()
    {
        const auto fault = [](const Numbers &bench, std::size_t index) {
            return bench[index] * (1.01 + 0.01 * static_cast<double>(index / width % 7));
        };
        QCOMPARE(getPattern(fault).kind, PatternKind::RowFactors);
    }

    void lostPrecision()
    {
        const auto rounded = [](const Numbers &bench, std::size_t index) {
            const int shift = 10 - std::ilogb(bench[index]);
            return std::ldexp(std::round(std::ldexp(bench[index], shift)), -shift);
        };
        for (const double noise : {0.0, 1e-6}) {
            const ErrorPattern pattern = getPattern(rounded, noise);
            QCOMPARE(pattern.kind, PatternKind::LostPrecision);
            QCOMPARE(pattern.mantissaBits, 10);
        }
    }

    void aTransposition()
    {
        const ErrorPattern pattern = getPattern([](const Numbers &bench, std::size_t index) {
            return bench[index - index % (width * width) + index % width * width + index / width % width];
        });
        QCOMPARE(pattern.kind, PatternKind::Transposition);
        QCOMPARE(pattern.axes, (std::array{1, 2}));
    }

    void aPermutation()
    {
        QCOMPARE(getPattern([](const Numbers &bench, std::size_t index) { return bench[index * 5 % count]; }).kind,
                 PatternKind::Permutation);
    }

    void aZeroedBlock()
    {
        const ErrorPattern pattern = getPattern(
            [](const Numbers &bench, std::size_t index) { return index >= 1000 && index < 1512 ? 0 : bench[index]; });
        QCOMPARE(pattern.kind, PatternKind::ContiguousBlock);
        QCOMPARE(pattern.change, RegionChange::Zeroed);
        QCOMPARE(pattern.first, 1000);
        QCOMPARE(pattern.last, 1511);
    }

    void regionsAreFoundAcrossChunks()
    {
        constexpr std::int64_t length = 1200;
        Numbers bench(length * length);
        for (std::size_t index = 0; index < bench.size(); ++index)
            bench[index] = static_cast<double>(index % 97 + 1);
        Numbers block = bench;
        std::fill(block.begin() + 1'000'000, block.begin() + 1'100'000, 0);
        for (const auto &shape : {std::vector{length, length}, std::vector{length * length}}) {
            const ErrorPattern pattern = recognizePattern(*getReader(shape, block), *getReader(shape, bench), 2e-6);
            QCOMPARE(pattern.clause.toUtf8(),
                     "the result is zero in the contiguous elements 1000000 to 1099999 of 1440000");
        }
        Numbers column = bench;
        for (std::size_t index = 5; index < column.size(); index += length)
            column[index] = 0;
        QCOMPARE(recognizePattern(*getReader({length, length}, column), *getReader({length, length}, bench), 2e-6)
                     .clause.toUtf8(),
                 "the result is zero in index 5 of axis 1");
    }

    void oneElement()
    {
        const ErrorPattern pattern = getPattern(
            [](const Numbers &bench, std::size_t index) { return bench[index] + (index == 4163 ? 1 : 0); });
        QCOMPARE(pattern.clause.toUtf8(), "the difference is confined to the element at [1, 1, 3]");
    }

    void aTokenOrAChannel()
    {
        const ErrorPattern token = getPattern([](const Numbers &bench, std::size_t index) {
            return index / width % width == 9 ? -bench[index] : bench[index];
        });
        QCOMPARE(token.kind, PatternKind::Rows);
        QCOMPARE(token.clause.toUtf8(), "the sign is flipped in index 9 of axis 1");
        const ErrorPattern channel = getPattern(
            [](const Numbers &bench, std::size_t index) { return bench[index] * (index % width == 5 ? 3 : 1); });
        QCOMPARE(channel.clause.toUtf8(), "the result is 3 times the bench's in index 5 of axis 2");
    }

    void saturation()
    {
        const ErrorPattern pattern = getPattern(
            [](const Numbers &bench, std::size_t index) { return std::clamp(bench[index], -2.0, 2.0); }, 0);
        QCOMPARE(pattern.kind, PatternKind::Saturation);
        QCOMPARE(pattern.limit, 2.0);
    }

    void nanComesFirst()
    {
        const ErrorPattern pattern = getPattern(
            [](const Numbers &bench, std::size_t index) { return index == 70 ? std::nan("") : 2 * bench[index]; });
        QCOMPARE(pattern.kind, PatternKind::NonFinite);
        QCOMPARE(pattern.first, 70);
        QCOMPARE(pattern.count, 1);
    }
};

DRIFTSCOPE_TEST(ErrorPatternTest)
#include "ErrorPatternTest.moc"
