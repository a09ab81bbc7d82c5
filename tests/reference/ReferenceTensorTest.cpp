// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Operations.h"
#include "tests/reference/RandomTensors.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <cmath>
#include <vector>

using driftscope::DType;
using driftscope::Error;
using namespace driftscope::reference;

class ReferenceTensorTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void roundingMatchesNativeFloat()
    {
        std::mt19937 random(1);
        for (int exponent = -155; exponent < 127; ++exponent) {
            const double number = std::ldexp(std::uniform_real_distribution<>(-2, 2)(random), exponent);
            QVERIFY(roundToDType(number, DType::Float32) == static_cast<double>(static_cast<float>(number)));
        }
    }

    void exponentialsMatchTheStandardLibrary()
    {
        std::vector<double> numbers = {NAN, HUGE_VAL, -HUGE_VAL, -1e300, 1e300, 709.5, -709.5, -740, 0, 1e-300};
        for (int step = -2000; step <= 2000; ++step)
            numbers.push_back(1e-7 * step * step * step);
        numbers.insert(numbers.end(), 16, -HUGE_VAL);
        const Tensor input = Tensor::fromElements({std::ssize(numbers)}, numbers, DType::Float64);
        const auto isClose = [](double actual, double expected) {
            return actual == expected || (std::isnan(actual) && std::isnan(expected))
                || std::abs(actual - expected) <= 2e-15 * std::abs(expected) + 1e-320;
        };
        const Tensor powers = exp(input), sigmoids = sigmoid(input), tangents = tanh(input);
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            QVERIFY(isClose(powers.getElements()[index], std::exp(numbers[index])));
            QVERIFY(isClose(sigmoids.getElements()[index], 1 / (1 + std::exp(-numbers[index]))));
            QVERIFY(isClose(tangents.getElements()[index], std::tanh(numbers[index])));
        }
    }

    void roundingHandlesTiesOverflowAndWrapAround()
    {
        QCOMPARE(roundToDType(257, DType::BFloat16), 256.0);
        QCOMPARE(roundToDType(259, DType::BFloat16), 260.0);
        QCOMPARE(roundToDType(65519, DType::Float16), 65504.0);
        QCOMPARE(roundToDType(-65520, DType::Float16), -infinity);
        QCOMPARE(roundToDType(130.9, DType::Int8), -126.0);
        QCOMPARE(roundToDType(-1, DType::UInt8), 255.0);
    }

    void promotionFollowsPyTorch()
    {
        const Tensor narrow = makeFull({2}, 1, DType::BFloat16), integers = makeRange(2);
        QCOMPARE((narrow * makeFull({}, 2, DType::Float32)).dtype(), DType::BFloat16);
        QCOMPARE((narrow * makeFull({1}, 2, DType::Float16)).dtype(), DType::Float32);
        QCOMPARE((narrow + integers).dtype(), DType::BFloat16);
        QCOMPARE((integers * 0.5).dtype(), DType::Float32);
    }

    void reshapeKeepsRowMajorOrderOfAnyView()
    {
        std::mt19937 random(2);
        for (int trial = 0; trial < 200; ++trial) {
            Sizes axes = listAxes(0, 4), shape{2, 1, 3, 2, 2};
            std::shuffle(axes.begin(), axes.end(), random);
            std::shuffle(shape.begin(), shape.end(), random);
            const Tensor base = slice(reshape(makeRange(48), {2, 6, 1, 4}), 1, trial % 2, 3, 1 + trial % 3 / 2);
            const Tensor view = permute(trial % 5 == 0 ? flip(base, 3) : base, axes);
            QCOMPARE(listElements(reshape(view, shape)), listElements(view));
        }
    }

    void matrixProductMatchesItsDefinition()
    {
        std::mt19937 random(3);
        const auto makeOperand = [&random](std::int64_t rowCount, std::int64_t columnCount) {
            return random() % 2 == 0 ? makeRandomTensor({rowCount, columnCount}, random)
                                     : transpose(makeRandomTensor({columnCount, rowCount}, random));
        };
        // The sizes lie on both sides of the kernel's tile and block boundaries.
        for (const Sizes &sizes :
             std::vector<Sizes>{{1, 1, 1}, {6, 256, 16}, {7, 257, 17}, {13, 5, 147}, {2, 600, 3}, {3, 0, 2}}) {
            for (int trial = 0; trial < 4; ++trial) {
                const Tensor left = makeOperand(sizes[0], sizes[1]), right = makeOperand(sizes[1], sizes[2]);
                QVERIFY(!isAnyNonzero(!(abs(matmul(left, right) - sum(unsqueeze(left, 2) * right, {1})) < 1e-11)));
            }
        }
    }

    void invalidOperandsThrow()
    {
        const Tensor matrix = makeFull({2, 3}, 1);
        QVERIFY_THROWS_EXCEPTION(Error, matrix + makeRange(2));
        QVERIFY_THROWS_EXCEPTION(Error, matmul(matrix, matrix));
        QVERIFY_THROWS_EXCEPTION(Error, sum(matrix, {1, -1}));
        QVERIFY_THROWS_EXCEPTION(Error, slice(matrix, 1, 2, 2));
        QVERIFY_THROWS_EXCEPTION(Error, selectIndices(matrix, 0, makeIndices({2})));
        QVERIFY_THROWS_EXCEPTION(Error, expand(matrix, {1 << 30, 1 << 30, 2, 3}));
        QVERIFY_THROWS_EXCEPTION(Error, -Tensor::fromShape({2}, DType::Float32));
    }
};

DRIFTSCOPE_TEST(ReferenceTensorTest)
#include "ReferenceTensorTest.moc"
