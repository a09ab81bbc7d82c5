// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/recomputation/RecomputedRun.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

/// The driver: binding, slicing, projection, bounds and patterns.
class LocalErrorTest : public QObject
{
    Q_OBJECT

    static Item roundMantissas(const Item &item, int mantissaBits)
    {
        return mapped(item, [&](double element) {
            const int shift = mantissaBits - std::ilogb(element);
            return std::ldexp(std::round(std::ldexp(element, shift)), -shift);
        });
    }

    static LocalError checkLinear(const Item &input, const Item &weight, const Item &output)
    {
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Functional.linear").in({input, weight, nullptr}).out({output});
        return getRecomputedNode(*checkSingleRun(workspace, run), "Functional.linear.0.forward")
            .values.at(0)
            .localError;
    }

private Q_SLOTS:
    void acceptsCorrectlyRoundedCallsOfRandomShapes()
    {
        std::mt19937 random(13);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        constexpr unsigned roundCount = 24;
        for (unsigned seed = 0; seed < roundCount; ++seed) {
            const DType dtype = std::array{DType::Float32, DType::BFloat16, DType::Float16}[seed % 3];
            const auto drawSize = [&] { return static_cast<std::int64_t>(1 + random() % 40); };
            const Dimensions shape = {drawSize(), drawSize()};
            const Item input = randomTensor(shape, seed, dtype);
            const Item other = randomTensor(shape, seed + 100, dtype);
            const Item weight = randomTensor({drawSize(), shape[1]}, seed + 200, dtype);
            run.api("Functional.linear").in({input, weight, nullptr}).out({linear(input, weight)});
            run.api("Tensor.__add__").in({input, other}).out({added(input, other)});
            run.api("Torch.tanh").in({input}).out({mapped(input, [](double element) { return std::tanh(element); })});
        }
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        QCOMPARE(getOutcome(*comparison), u"match");
        QCOMPARE(comparison->evaluation->coverage.recomputedApiCalls, 3 * roundCount);
    }

    void recognizesPatterns_data()
    {
        QTest::addColumn<int>("outputWidth");
        QTest::newRow("in full") << 48;
        QTest::newRow("by projection") << 1100;
    }

    void recognizesPatterns()
    {
        using enum LocalErrorPattern;
        QFETCH(const int, outputWidth);
        const Item input = randomTensor({8, 128}, 1, DType::BFloat16);
        const Item weight = randomTensor({outputWidth, 128}, 2, DType::BFloat16);
        const Item output = linear(input, weight);
        const auto checkEdited
            = [&](const auto &edit) { return checkLinear(input, weight, editElements(output, edit)); };

        const LocalError correct = checkLinear(input, weight, output);
        QVERIFY(!correct.isFault());
        QVERIFY(correct.error > 0.001 && correct.error < 0.0025);
        const LocalError gain = checkLinear(input, weight, scaled(output, 1.02));
        QCOMPARE(gain.pattern, Gain);
        QVERIFY(std::abs(gain.gain - 0.02) < 0.001);
        QCOMPARE(checkEdited([](auto &elements) { std::fill(elements.end() - 20, elements.end(), 0); }).pattern,
                 ZeroedTail);
        QCOMPARE(checkEdited([&](auto &elements) {
                     std::copy_n(&elements[2 * outputWidth], outputWidth, &elements[3 * outputWidth]);
                 }).pattern,
                 StaleRow);
        QCOMPARE(checkEdited([](auto &elements) { std::ranges::fill(elements, 0); }).pattern, NoWrite);
        QCOMPARE(checkEdited([](auto &elements) { elements[100] = std::nan(""); }).pattern, NonFinite);
        QCOMPARE(checkEdited([](auto &elements) { elements[100] += 8; }).pattern, Region);
        const LocalError rounded = checkLinear(input, weight, roundMantissas(output, 3));
        QCOMPARE(rounded.pattern, Rounding);
        QCOMPARE(rounded.mantissaBits, 3);
    }

    void namesReducedPrecisionModes()
    {
        const Item input = randomTensor({8, 64}, 1);
        const Item weight = randomTensor({8, 64}, 2);
        const auto checkMode = [&](int bits) {
            return checkLinear(input, weight, linear(roundMantissas(input, bits), roundMantissas(weight, bits)))
                .pattern;
        };
        QCOMPARE(checkMode(10), LocalErrorPattern::Tf32);
        QCOMPARE(checkMode(11), LocalErrorPattern::Hf32);
    }

    void roundsOperandsAsAutocastDoes()
    {
        const Item input = randomTensor({16, 64}, 1);
        const Item weight = randomTensor({16, 64}, 2);
        const LocalError error
            = checkLinear(input, weight, linear(castItem(input, DType::BFloat16), castItem(weight, DType::BFloat16)));
        QVERIFY(error.error < 0.002); // 0.003 against unrounded operands.
    }

    void acceptsSplitKWithRoundedPartialSums()
    {
        constexpr int partCount = 8;
        const Item input = randomTensor({16, 512}, 1, DType::BFloat16);
        const Item weight = randomTensor({32, 512}, 2, DType::BFloat16);
        Item total = linear(getShard(input, 1, 0, partCount), getShard(weight, 1, 0, partCount));
        for (int part = 1; part < partCount; ++part)
            total = added(total, linear(getShard(input, 1, part, partCount), getShard(weight, 1, part, partCount)));
        QVERIFY(!checkLinear(input, weight, total).isFault());
    }

    void acceptsRoundingOfASumThatCancels()
    {
        const Item input = tensor({4}, {1e4, 0.0123, -1e4, 0.5});
        const float sequentialSum
            = std::accumulate(input.values->begin(), input.values->end(), 0.0F,
                              [](float total, double term) { return total + static_cast<float>(term); });
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch.sum").in({input}).out({tensor({}, {sequentialSum})});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const RecomputedNode &node = getRecomputedNode(*comparison, "Torch.sum.0.forward");
        QVERIFY(node.isVerified());
        QVERIFY(node.values.at(0).localError.error > 1e-4);
    }

    void findsAGainInIllConditionedAttention()
    {
        // A large component that all keys share cancels in the softmax, and widens the bound on the norm.
        constexpr std::int64_t length = 48;
        const Item query = randomTensor({length, 16}, 1, DType::BFloat16);
        const Item key
            = mapped(randomTensor({length, 16}, 2, DType::BFloat16), [](double element) { return element + 16; });
        const Item value = randomTensor({length, 16}, 3, DType::BFloat16);
        const Item probabilities = editElements(linear(castItem(query, DType::Float64), key), [&](auto &scores) {
            for (auto row = scores.begin(); row != scores.end(); row += length) {
                std::transform(row, row + length, row, [](double score) { return std::exp(score / 4); });
                const double total = std::accumulate(row, row + length, 0.0);
                std::transform(row, row + length, row, [&](double weight) { return weight / total; });
            }
        });
        const Item output = castItem(linear(probabilities, transposed(value)), DType::BFloat16);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        for (const double gain : {1.0, 1.015})
            run.api("Functional.scaled_dot_product_attention").in({query, key, value}).out({scaled(output, gain)});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        QCOMPARE(getOutcome(*comparison), u"Functional.scaled_dot_product_attention.1.forward");
        QVERIFY(comparison->evaluation->findings.front().localFault->localError.bound > 0.015);
    }

    void findsAFaultBesideMaskFill()
    {
        const Item scores = randomTensor({4, 16}, 1);
        const Item mask = editElements(scaled(scores, 0), [](auto &elements) { elements[5] = -3e38; });
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch.add").in({scores, mask}).out({added(scores, mask)});
        run.api("Torch.add").in({scores, mask}).out({added(scaled(scores, 1.01), mask)});
        QCOMPARE(getOutcome(*checkSingleRun(workspace, run)), u"Torch.add.1.forward");
    }

    void acceptsAComparisonWithARoundedScalar()
    {
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        const Item input = tensor({3}, {0.1, 0.05, 0.2}, DType::BFloat16); // 0.1 rounds up.
        run.api("Torch.gt").in({input, 0.1}).out({tensor({3}, {0, 0, 1}, DType::Bool)});
        run.api("Torch.gt").in({input, 0.1}).out({tensor({3}, {1, 0, 1}, DType::Bool)});
        run.api("Torch.gt").in({input, 0.1}).out({tensor({3}, {1, 1, 1}, DType::Bool)});
        QCOMPARE(getOutcome(*checkSingleRun(workspace, run)), u"Torch.gt.2.forward");
    }

    void sumsABroadcastGradientOverSlices()
    {
        constexpr std::int64_t width = 200;
        const Dimensions shape = {3, 1000, width}; // Several tasks, with several slices each.
        const Item input = randomTensor(shape, 1);
        const Item weight = randomTensor({width}, 2);
        const Item incoming = randomTensor(shape, 3);
        const auto multiplyByWeight = [&](const Item &item) {
            return editElements(item, [&](auto &elements) {
                for (std::size_t index = 0; index < elements.size(); ++index)
                    elements[index] *= weight.values->at(index % width);
            });
        };
        std::vector<double> sums(width);
        for (std::size_t index = 0; index < input.values->size(); ++index)
            sums[index % width] += input.values->at(index) * incoming.values->at(index);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        for (const double factor : {1.0, 1.001}) {
            const Call &product = run.api("Tensor.__mul__").in({weight, input}).out({multiplyByWeight(input)});
            run.backward(product)
                .in({incoming})
                .out({scaled(tensor({width}, sums), factor), multiplyByWeight(incoming)});
        }
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        QVERIFY(getRecomputedNode(*comparison, "Tensor.__mul__.0.backward").isVerified());
        QCOMPARE(getOutcome(*comparison), u"Tensor.__mul__.1.backward");
    }

    void doesNotCountAGradientKernelThatNoRecordCovers()
    {
        const Item input = randomTensor({2, 3, 8}, 1);
        const Item weight = randomTensor({4, 8}, 2);
        const Item incoming = randomTensor({2, 3, 4}, 3);
        Workspace workspace;
        DumpWriter run = makeTensorRun("L1");
        const Call &product = run.api("Functional.linear")
                                  .in({input, weight, nullptr})
                                  .out({reshapeItem(linear(reshapeItem(input, {6, 8}), weight), {2, 3, 4})});
        run.backward(product).in({incoming}).out({reshapeItem(incoming, {6, 4})});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const Coverage &coverage = comparison->evaluation->coverage;
        QCOMPARE(coverage.apiCalls, 2U);
        QCOMPARE(coverage.recomputedApiCalls, 1U);
        QCOMPARE(coverage.skippedOperators.at(0).name, "Functional.linear.backward");
    }

    void statesTheSensitivityOfRecomputation()
    {
        const auto makeRun = [](double gain) {
            DumpWriter run = makeTensorRun("L1");
            Item activation = randomTensor({8, 64}, 1, DType::BFloat16);
            for (unsigned layer = 0; layer < 6; ++layer) {
                const Item weight = scaled(randomTensor({64, 64}, 2 + layer, DType::BFloat16), 0.25);
                const Item result = scaled(linear(activation, weight), layer == 0 ? gain : 1);
                run.api("Functional.linear").in({activation, weight, nullptr}).out({result});
                activation = result;
            }
            return run;
        };
        Workspace workspace;
        const ComparisonPtr comparison = workspace.compare(makeRun(1.002), makeRun(1));
        QCOMPARE(getOutcome(*comparison), u"match");
        const float limit = comparison->evaluation->detectionLimit;
        QVERIFY(limit > 0 && limit < 0.025F);
        QCOMPARE(getOutcome(*workspace.compare(makeRun(1 + 1.2 * limit), makeRun(1))), u"Functional.linear.0.forward");
    }

    void sketchesALargeWeightInGroupsOfRows()
    {
        const Item input = randomTensor({1, 128}, 1);
        const Item weight = randomTensor({17'000, 128}, 2);
        const Item output = linear(input, weight);
        QVERIFY(!checkLinear(input, weight, output).isFault());
        QVERIFY(
            checkLinear(input, weight, editElements(output, [](auto &elements) { elements.back() += 1; })).isFault());
    }

    void checksTheTrueGradientsOfALinearModule()
    {
        const Item input = randomTensor({6, 128}, 1);
        const Item weight = randomTensor({1100, 128}, 2);
        const Item incoming = randomTensor({6, 1100}, 3);
        const Item inputGradient = reshapeItem(linear(incoming, transposed(weight)), {2, 3, 128});
        const Item weightGradient = linear(transposed(incoming), transposed(input));
        const Item output = reshapeItem(linear(input, weight), {2, 3, 1100});
        const auto checkModule = [&](const char *level, double inputFactor, double weightFactor) {
            DumpWriter run = makeTensorRun(level);
            const Call &module = run.enter("fc", "Linear")
                                     .in({reshapeItem(input, {2, 3, 128})})
                                     .parameter("weight", weight)
                                     .out({output});
            const Call &api
                = run.api("Functional.linear").in({reshapeItem(input, {2, 3, 128}), weight, nullptr}).out({output});
            run.leave();
            run.enterBackward(module)
                .in({reshapeItem(incoming, {2, 3, 1100})})
                .out({scaled(inputGradient, inputFactor)});
            run.backward(api).in({reshapeItem(incoming, {2, 3, 1100})}).out({incoming});
            run.gradient(module).parameter("weight", scaled(weightGradient, weightFactor));
            run.leave();
            Workspace workspace;
            const ComparisonPtr comparison = checkSingleRun(workspace, run);
            return comparison->evaluation->coverage.skippedOperators.empty() ? getOutcome(*comparison)
                                                                             : QStringLiteral("skipped");
        };
        for (const char *level : {"mix", "L0"}) {
            QCOMPARE(checkModule(level, 1, 1), u"match");
            QCOMPARE(checkModule(level, 1.01, 1), u"Module.fc.Linear.backward.0");
            QVERIFY(checkModule(level, 1, 1.01).startsWith(u"Module.fc.Linear.parameters_grad"));
            QCOMPARE(checkModule(level, 1, 2), u"skipped"); // Gradient accumulation.
        }
    }

    void infersTheEpsilonOfANormModule()
    {
        const Item input = scaled(randomTensor({1, 32}, 1), 0.01);
        const double meanSquare
            = std::inner_product(input.values->begin(), input.values->end(), input.values->begin(), 0.0) / 32;
        Workspace workspace;
        DumpWriter run = makeTensorRun("L0");
        run.module("norm", "RMSNorm")
            .in({input})
            .parameter("weight", tensor({32}, std::vector(32, 1.0)))
            .out({scaled(input, 1 / std::sqrt(meanSquare + 1e-6))});
        QVERIFY(getRecomputedNode(*checkSingleRun(workspace, run), "Module.norm.RMSNorm.forward.0").isVerified());
    }

    void checksEachElementOfAForeachCall()
    {
        const Item first = randomTensor({5}, 1);
        const Item second = randomTensor({3, 2}, 2);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch._foreach_mul").in({getList({first, second}), 0.5}).out({scaled(first, 0.5), second});
        const ComparisonPtr comparison = checkSingleRun(workspace, run);
        const RecomputedNode &node = getRecomputedNode(*comparison, "Torch._foreach_mul.0.forward");
        QVERIFY(!node.values.at(0).localError.isFault());
        QCOMPARE(node.values.at(1).localError.pattern, LocalErrorPattern::NoWrite);
    }

    void trustsInPlaceInputsOnlyIfRecordedBeforeTheCall()
    {
        const Item input = randomTensor({8}, 1);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Tensor.mul_").in({input, 2.0}).out({input});
        QCOMPARE(getRecomputedNode(*checkSingleRun(workspace, run, "old"), "Tensor.mul_.0.forward").state,
                 RecomputationState::MissingTensor);
        run.api("Tensor.mul_").in({input, 2.0}).out({scaled(input, 2)});
        const ComparisonPtr comparison = checkSingleRun(workspace, run, "new");
        QCOMPARE(getOutcome(*comparison), u"Tensor.mul_.0.forward");
        QCOMPARE(comparison->evaluation->findings.front().localFault->localError.pattern, LocalErrorPattern::NoWrite);
    }

    void accountsForEveryCallWithInconsistentShapes()
    {
        constexpr std::array names = {"Torch.mul",
                                      "Torch.where",
                                      "Torch.matmul",
                                      "Torch.addmm",
                                      "Torch.sum",
                                      "Functional.linear",
                                      "Functional.conv1d",
                                      "Functional.embedding",
                                      "Functional.cross_entropy",
                                      "Functional.scaled_dot_product_attention"};
        const std::vector<Dimensions> shapes
            = {{}, {0}, {1}, {3}, {3, 0}, {3, 3}, {1, 3, 3}, {2, 1, 3, 1}, {3, 7000}, {7000}};
        std::mt19937 random(7);
        const auto drawTensor = [&] {
            const Dimensions &shape = shapes[random() % shapes.size()];
            const auto count = std::accumulate(shape.begin(), shape.end(), std::int64_t(1), std::multiplies());
            return tensor(shape, std::vector(count, 1.0), random() % 4 == 0 ? DType::Int64 : DType::Float32);
        };
        constexpr std::size_t callCount = 120;
        DumpWriter run = makeTensorRun();
        for (std::size_t index = 0; index < callCount; ++index) {
            std::vector<Item> inputs(1 + random() % 3);
            std::ranges::generate(inputs, drawTensor);
            const Call &call = run.api(names[index % names.size()]).in(inputs).out({drawTensor()});
            run.backward(call).in({drawTensor()}).out(inputs);
        }
        Workspace workspace;
        const Coverage coverage = checkSingleRun(workspace, run)->evaluation->coverage;
        std::size_t accountedCount = coverage.recomputedApiCalls;
        for (const SkippedOperator &skipped : coverage.skippedOperators)
            accountedCount += skipped.callCount;
        QCOMPARE(accountedCount, 2 * callCount);
    }

    void ignoresTheContentOfAnOutArgument()
    {
        const Item input = randomTensor({8}, 1);
        Workspace workspace;
        DumpWriter run = makeTensorRun();
        run.api("Torch.mul").in({input, 2.0}).keyword("out", randomTensor({8}, 2)).out({scaled(input, 2)});
        QVERIFY(getRecomputedNode(*checkSingleRun(workspace, run), "Torch.mul.0.forward").isVerified());
    }

    void checksAReductionAgainstAllRanks()
    {
        const std::array inputs = {randomTensor({32}, 1), randomTensor({32}, 2)};
        Workspace workspace;
        for (const int rank : {0, 1}) {
            DumpWriter run = makeTensorRun();
            for (const double factor : {1.0, 0.5})
                run.api("Distributed.all_reduce")
                    .in({inputs[rank]})
                    .keyword("group", processGroup({0, 1}))
                    .out({scaled(added(inputs[0], inputs[1]), factor)});
            run.api("Distributed.all_reduce")
                .in({inputs[rank]})
                .keyword("group", processGroup({0, 1, 2}))
                .out({inputs[rank]});
            run.write(workspace.path("run/step0/rank" + std::to_string(rank)));
        }
        const ComparisonPtr comparison = compareDirectories(workspace.path("run"), {});
        QVERIFY(getRecomputedNode(*comparison, "Distributed.all_reduce.0.forward").isVerified());
        QVERIFY(getRecomputedNode(*comparison, "Distributed.all_reduce.1.forward").isFaulty());
        QCOMPARE(getRecomputedNode(*comparison, "Distributed.all_reduce.2.forward").state,
                 RecomputationState::MissingRanks);
    }
};

DRIFTSCOPE_TEST(LocalErrorTest)
#include "LocalErrorTest.moc"
