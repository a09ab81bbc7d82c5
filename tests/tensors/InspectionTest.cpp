// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/Blocks.h"
#include "compare/inspect/DownsampledGrid.h"
#include "compare/inspect/TensorSummaryPass.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

#include <complex>
#include <numeric>

using namespace driftscope;
using namespace driftscope::test;

class InspectionTest : public QObject
{
    Q_OBJECT

    static constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    static constexpr double inf = std::numeric_limits<double>::infinity();

    static InspectedTensors getPair(const Dimensions &shape, const Numbers &target, const Numbers &bench,
                                    FillLimits fill = {})
    {
        return InspectedTensors({getReader(shape, target), getReader(shape, bench), fill});
    }

    /// What downsampleTensors() should give, element by element.
    static std::vector<MapCell> plainCells(const DownsampledGrid &map, const TensorSlice2D &plane,
                                           const Dimensions &shape, const Numbers &target, const Numbers &bench)
    {
        std::vector<MapCell> cells(map.cells.size());
        for (std::size_t index = 0; index < target.size(); ++index) {
            const Dimensions indices = getIndices(static_cast<std::int64_t>(index), shape);
            bool isInSlice = true;
            for (int axis = 0; axis < std::ssize(shape); ++axis) {
                isInSlice &= axis == plane.rowAxis || axis == plane.columnAxis
                    || plane.indices[axis] == TensorSlice2D::allIndices || plane.indices[axis] == indices[axis];
            }
            const std::int64_t row = indices[plane.rowAxis] - map.rows.first;
            const std::int64_t column = indices[plane.columnAxis] - map.columns.first;
            const std::int64_t cell = row / map.rows.span * map.columns.cellCount() + column / map.columns.span;
            if (isInSlice && row >= 0 && row < map.rows.length && column >= 0 && column < map.columns.length)
                cells[cell].merge({target[index],
                                   bench[index],
                                   {static_cast<std::int64_t>(index), target[index], bench[index],
                                    std::abs(target[index] - bench[index])}});
        }
        return cells;
    }

private Q_SLOTS:
    void oneBadElementInMillionsShowsEverywhere()
    {
        const Dimensions shape = {3, 701, 1009};
        Numbers bench(static_cast<std::size_t>(makeShape(shape).elementCount));
        std::iota(bench.begin(), bench.end(), 0);
        Numbers target = bench;
        const std::int64_t position = getPosition(Dimensions{2, 700, 517}, shape);
        target[position] += 0.5;
        const InspectedTensors tensors = getPair(shape, target, bench);
        const ElementPair bad{position, target[position], bench[position], 0.5};

        const TensorSummaryPass survey = summarizeTensors(tensors);
        QCOMPARE(survey.differingCount, 1);
        QVERIFY(survey.worst == std::vector{bad});
        const Distribution distribution = computeDistribution(tensors, survey);
        QCOMPARE(std::ranges::count(distribution.scatter, bad), 1);
        QCOMPARE(std::reduce(distribution.counts[0].begin(), distribution.counts[0].end()), std::ssize(target));
        const DownsampledGrid map = downsampleTensors(tensors, getDefaultPlane(tensors.shape()));
        QVERIFY(map.at(700 / map.rows.span, 517 / map.columns.span).worst == bad);
        for (const std::int64_t most : {1, 7, 100}) {
            const DownsampledGrid coarse = map.coarsened(most, most);
            QVERIFY(coarse.rows.cellCount() <= most);
            QVERIFY(coarse.at(700 / coarse.rows.span, 517 / coarse.columns.span).worst == bad);
        }
    }

    void everyChoiceOfAxesAndSlicesIsMappedAndRead()
    {
        const Dimensions shape = {3, 1, 521, 4, 3};
        const Numbers target = normalNumbers(static_cast<std::size_t>(makeShape(shape).elementCount), 1);
        const Numbers bench = normalNumbers(target.size(), 2);
        const InspectedTensors tensors = getPair(shape, target, bench);
        for (const auto &[rowAxis, columnAxis] : {std::pair(3, 4), {4, 2}, {0, 2}, {2, 3}, {3, 0}}) {
            for (const Dimensions &indices : {Dimensions{-1, -1, -1, -1, -1}, {2, 0, 300, 1, 2}, {-1, 0, 7, -1, 0}}) {
                const TensorSlice2D plane{rowAxis, columnAxis, indices};
                const PlaneRegion inner = {{1, shape[rowAxis] - 2}, {2, shape[columnAxis] - 2}};
                for (const DownsampledGrid &map :
                     {downsampleTensors(tensors, plane), downsampleRegion(tensors, plane, inner)}) {
                    QVERIFY(std::ranges::equal(map.cells, plainCells(map, plane, shape, target, bench),
                                               [](const MapCell &one, const MapCell &other) {
                                                   return one.target == other.target && one.bench == other.bench
                                                       && one.worst == other.worst;
                                               }));
                }
                const ElementWindow window = readWindow(tensors, plane, {1, -2, 600, 5});
                QCOMPARE(window.rowCount, shape[rowAxis] - 1);
                QCOMPARE(window.columnCount, 3);
                QVERIFY(!window.at(0, 0));
                QCOMPARE(window.at(2, 1)->position, plane.getPositionAt(2, 1, tensors.shape()));
                QVERIFY(std::ranges::all_of(window.elements, [&](const ElementPair &element) {
                    return element.target == target[element.position];
                }));
            }
        }
    }

    void theWorstElementsAreInOrder()
    {
        Numbers target(50'000);
        for (std::size_t index = 0; index < target.size(); ++index)
            target[index] = static_cast<double>(index % 1000);
        const TensorSummaryPass survey = summarizeTensors(getPair({50'000}, target, Numbers(50'000)));
        QCOMPARE(survey.worst.size(), TensorSummaryPass::worstCount);
        QCOMPARE(survey.worst.front().position, 999);
        QCOMPARE(survey.worst.back().position, 49'998);
    }

    void nanAndInfinityOutrankAnyError()
    {
        const InspectedTensors tensors = getPair({5}, {1e30, nan, nan, inf, 1}, {0, nan, 2, inf, -inf});
        const TensorSummaryPass survey = summarizeTensors(tensors);
        QCOMPARE(survey.differingCount, 3);
        QCOMPARE(survey.worst.at(0).position, 2);
        QCOMPARE(survey.worst.at(1).position, 4);
        QCOMPARE(survey.nanCounts, (std::array<std::int64_t, 2>{2, 1}));
        QCOMPARE(survey.infiniteCounts, (std::array<std::int64_t, 2>{1, 2}));
        QCOMPARE(survey.highest, 1e30);
        const MapCell cell = downsampleTensors(tensors, getDefaultPlane(tensors.shape())).coarsened(1, 1).at(0, 0);
        QVERIFY(std::isnan(cell.target));
        QCOMPARE(cell.worst.position, 2);
    }

    void maskFillStaysOutOfTheScales()
    {
        const InspectedTensors tensors = getPair({3}, {-inf, 2, -1e9}, {-1e4, 1, 3}, {-5e8, -5e3});
        const TensorSummaryPass survey = summarizeTensors(tensors);
        QCOMPARE(survey.maskedCount, 1);
        QCOMPARE(survey.worst.at(0).position, 2);
        QCOMPARE(downsampleTensors(tensors, getDefaultPlane(tensors.shape())).at(0, 0).target, 0.0);
    }

    void extremeRangesStillHaveBins()
    {
        for (const Numbers &numbers : {Numbers{1.7e308, -1.7e308}, {5e-324, 0}, {3, 3}, {1.7e308, 1.7e308}, {nan, 1}}) {
            const InspectedTensors tensors = getPair({2}, numbers, numbers);
            const Distribution distribution = computeDistribution(tensors, summarizeTensors(tensors));
            QCOMPARE(std::reduce(distribution.counts[1].begin(), distribution.counts[1].end()),
                     std::isnan(numbers[0]) ? 1 : 2);
        }
    }

    void aScalarIsOneCell()
    {
        const InspectedTensors tensors = getPair({}, {3}, {1});
        QCOMPARE(downsampleTensors(tensors, getDefaultPlane(tensors.shape())).at(0, 0).worst.absoluteError, 2.0);
        QCOMPARE(readWindow(tensors, getDefaultPlane(tensors.shape()), {-5, -5, 10, 10}).elements.size(), 1U);
    }

    void anErrorOfPhaseShows()
    {
        using Waves = std::vector<std::complex<float>>;
        const InspectedTensors tensors({getReader({2}, "<c8", getBytes(Waves{{1, 2}, {3, 4}})),
                                        getReader({2}, "<c8", getBytes(Waves{{1, 2}, {3, -4}}))});
        QCOMPARE(tensors.shape().text, "[2, 2]");
        QVERIFY((summarizeTensors(tensors).worst == std::vector<ElementPair>{{3, 4, -4, 8}}));
        QCOMPARE(readWindow(tensors, getDefaultPlane(tensors.shape()), {1, 1, 1, 1}).elements.at(0).bench, -4.0);
    }

    void shapesThatDoNotFitLeaveTheTargetAlone()
    {
        const InspectedTensors tensors({getReader({3}, {1, -7, 2}), getReader({2}, {1, 2})});
        QVERIFY(tensors.isAlone() && tensors.notes().size() == 1);
        QCOMPARE(summarizeTensors(tensors).worst.at(0).target, -7.0);
    }

    void cancellingStopsTheWork()
    {
        const std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(CancelledError, summarizeTensors(getPair({1}, {1}, {1}), {stop.get_token()}));
    }
};

DRIFTSCOPE_TEST(InspectionTest)
#include "InspectionTest.moc"
