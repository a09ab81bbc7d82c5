// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/PatternEvidence.h"
#include "compare/inspect/ErrorPattern.h"
#include "compare/metrics/MaskFill.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/KernelCheck.h"
#include "tests/tensors/TensorFixture.h"

#include <QScopeGuard>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <set>
#include <span>
#include <vector>

using namespace driftscope;
using namespace driftscope::test;

class PatternEvidenceTest : public QObject
{
    Q_OBJECT

    /// A float32 matrix that is large enough to be sampled. Each row is one of a few stored rows.
    class RepeatedRows final : public TensorReader
    {
    public:
        static constexpr std::int64_t length = 4100;
        using RowSelector = std::function<const std::vector<float> &(std::int64_t row)>;

        explicit RepeatedRows(RowSelector selectRow)
            : m_selectRow(std::move(selectRow))
        {
        }

        DType dtype() const override { return DType::Float32; }
        const Shape &shape() const override { return m_shape; }
        void read(std::int64_t first, std::int64_t count, std::byte *destination) const override
        {
            for (const std::int64_t last = first + count; first < last;) {
                const std::int64_t runLength = std::min(last - first, length - first % length);
                std::memcpy(destination, &m_selectRow(first / length)[first % length], runLength * sizeof(float));
                destination += runLength * sizeof(float);
                first += runLength;
            }
        }

    private:
        RowSelector m_selectRow;
        Shape m_shape = makeShape(Dimensions{length, length});
    };

    static std::vector<float> makeRow(const std::function<double(double number, double noise)> &transform)
    {
        std::vector<float> row(RepeatedRows::length);
        std::ranges::transform(
            normalNumbers(row.size(), 1), normalNumbers(row.size(), 2), row.begin(),
            [&](double number, double noise) { return static_cast<float>(transform(number, noise)); });
        return row;
    }

    /// Compares both passes with their definitions, on tensors with outliers, mask fill, NaN and infinities.
    template<typename Real>
    static void checkRandomTensors(const char *dtypeCode, std::mt19937 &random)
    {
        const auto drawLength = [&](unsigned maxLength) { return static_cast<std::int64_t>(1 + random() % maxLength); };
        const Dimensions shape = {drawLength(4), drawLength(30), 1 + drawLength(90)};
        const std::int64_t count = makeShape(shape).elementCount;
        const std::int64_t specialPeriod = drawLength(3000);
        const std::array<double, 7> specials = {NAN, HUGE_VAL, -HUGE_VAL, -1e9, 0, 8, -8};
        std::vector<Real> target, bench;
        for (std::int64_t index = 0; index < count; ++index) {
            const auto drawSpecial = [&] { return static_cast<Real>(specials[random() % specials.size()]); };
            const bool isSpecial = drawLength(specialPeriod) == 1;
            bench.push_back(isSpecial ? 2 * drawSpecial() : static_cast<Real>(drawLength(63) - 32) / 8);
            target.push_back(isSpecial ? drawSpecial() : bench.back() + static_cast<Real>(drawLength(2)) / 64);
        }

        const ElementTolerance tolerance{0.125, 0.25};
        std::vector<std::int64_t> outliers;
        std::set<std::int64_t> rows, columns;
        SideExtremes extremes;
        MomentEvidence expected;
        std::vector<FactorFit> rowFits(count / shape[2]);
        for (std::int64_t index = 0; index < count; ++index) {
            const double t = target[index], b = bench[index];
            const bool isFill = isMaskFill(t) && isMaskFill(b);
            const bool isLive = !isFill && std::isfinite(t - b);
            const bool isOutlier
                = isLive ? !tolerance.accepts(t, b) : !isFill && t != b && !(std::isnan(t) && std::isnan(b));
            if (isOutlier) {
                outliers.push_back(index);
                rows.insert(index / shape[2]);
                columns.insert(index % shape[2]);
            }
            if (!isLive)
                continue;
            extremes.merge({t, t, {isOutlier && b < t ? 1 : 0, isOutlier && b > t ? 1 : 0}});
            expected.target.merge({std::abs(t), t * std::abs(t), t * t, t * t * t * t, t != 0 ? 1 : 0});
            expected.errorSquares += (t - b) * (t - b);
            rowFits[index / shape[2]].add(t - b, b);
        }
        for (const FactorFit &fit : rowFits)
            expected.explainedByRowFactors += fit.computeExplainedSquares();

        const auto targetReader = getReader(shape, dtypeCode, getBytes(target));
        const auto benchReader = getReader(shape, dtypeCode, getBytes(bench));
        const TaskContext task;
        const PassInput input{*targetReader, *benchReader, listChunks(targetReader->shape()), task};
        const OutlierEvidence found = gatherOutliers(input, tolerance);
        QCOMPARE(found.elements.count, std::ssize(outliers));
        QVERIFY(outliers.empty()
                || (found.elements.first == outliers.front() && found.elements.last == outliers.back()));
        QVERIFY(std::ranges::includes(outliers, found.samples));
        QCOMPARE(found.rows.count, std::ssize(rows));
        QCOMPARE(std::ranges::count(found.affectedIndices[2], 1), std::ssize(columns));
        QVERIFY(found.totals.target.minimum == extremes.minimum && found.totals.target.maximum == extremes.maximum);
        if (std::isfinite(found.totals.sums.errorSquares)) // Otherwise the pattern is NonFinite.
            QCOMPARE(found.totals.target.clippedCounts, extremes.clippedCounts);
        const MomentEvidence moments = gatherMoments(input);
        QCOMPARE(moments.target.nonZeroCount, expected.target.nonZeroCount);
        QCOMPARE(moments.target.magnitudes, expected.target.magnitudes);
        QCOMPARE(moments.target.fourthPowers, expected.target.fourthPowers);
        QCOMPARE(moments.errorSquares, expected.errorSquares);
        QCOMPARE(moments.explainedByRowFactors, expected.explainedByRowFactors);
    }

private Q_SLOTS:
    void agreesWithTheDefinitions()
    {
        const auto restoreInstructionSets = qScopeGuard([] { selectInstructionSet(0); });
        std::mt19937 random(5);
        for (const InstructionSet &set : kernelInstructionSets()) {
            selectInstructionSet(set.bit);
            for (int round = 0; round < 12 && !QTest::currentTestFailed(); ++round) {
                checkRandomTensors<float>("<f4", random);
                checkRandomTensors<double>("<f8", random);
            }
        }
    }

    void samplesOnlyAWidespreadError()
    {
        const std::vector<float> original = makeRow([](double number, double) { return number; });
        const std::vector<float> noisy
            = makeRow([](double number, double noise) { return number * (1 + 1e-3 * noise); });
        const std::vector<float> zeros(original.size());
        const RepeatedRows bench([&](std::int64_t) -> const auto & { return original; });
        QVERIFY(isSampled(bench.shape()));
        const auto recognize = [&](const std::vector<float> &rows, const std::vector<float> &oneRow) {
            const RepeatedRows target([&](std::int64_t row) -> const auto & { return row == 1234 ? oneRow : rows; });
            return recognizePattern(target, bench, 2e-6);
        };
        QCOMPARE(recognize(noisy, noisy).kind, PatternKind::LostPrecision);
        QCOMPARE(recognize(original, zeros).clause.toUtf8(), "the result is zero in row 1234 of 4100");
        // The one row has most of the error, so the rounding noise that a sample shows does not explain it.
        QCOMPARE(recognize(noisy, zeros).kind, PatternKind::RowFactors);
    }
};

DRIFTSCOPE_TEST(PatternEvidenceTest)
#include "PatternEvidenceTest.moc"
