// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/Comparing.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

using namespace driftscope;
using namespace driftscope::test;

/// Two programs that compute the same function match, and the same programs with a fault do not.
class EquivalenceTest : public QObject
{
    Q_OBJECT

    /// Passes @p model the variant @p targetVariant for the target, and 0 for the bench.
    template<typename Model>
    static ComparisonPtr compareVariant(Model model, int targetVariant, SimulatedRun::Device device = {})
    {
        SimulatedRun bench(device);
        device.noiseSeed = 1;
        SimulatedRun target(device);
        model(target, targetVariant);
        model(bench, 0);
        return compareRuns(target, bench);
    }

    static Values scaleValues(const Item &x, double factor)
    {
        Values values = *x.values;
        SimulatedRun::times(factor)(values);
        return values;
    }

    /// The bench averages over two equal ranks. Variant 1 sums and divides by 2; variant 2 divides by 3.
    static void averageRanks(SimulatedRun &run, int variant)
    {
        Item x = run.linear("in", run.input({8, 32}));
        x = run.call("Distributed.all_reduce", {x}, *x.shape, scaleValues(x, variant == 0 ? 1 : 2));
        run.lastCall().keyword("op", variant == 0 ? "RedOpType.AVG" : "RedOpType.SUM");
        if (variant > 0)
            x = run.call("Tensor.__truediv__", {x, variant + 1}, *x.shape, scaleValues(x, 1.0 / (variant + 1)));
        run.linear("out", x);
    }

    /// The bench passes an additive mask. Variant 1 passes the equivalent boolean one; variant 2 changes the result.
    static void maskAttention(SimulatedRun &run, int variant)
    {
        const double fill = std::numeric_limits<float>::lowest();
        const Item mask = variant == 0 ? tensor({2, 2}, {0, fill, 0, 0}) : tensor({2, 2}, {1, 0, 1, 1}, DType::Bool);
        const Item x = run.linear("qkv", run.input({2, 32}));
        const Item y = run.call("Functional.scaled_dot_product_attention", {x, x, x}, *x.shape,
                                scaleValues(x, variant == 2 ? 0.7 : 0.9));
        run.lastCall().keyword("attn_mask", mask);
        run.linear("out", y);
    }

    /// The bench adds one row per sample. Variant 1 broadcasts the same row; variant 2 broadcasts another.
    static void addPositions(SimulatedRun &run, int variant)
    {
        const Item row = run.input({1, 32}, variant == 2 ? 8 : 7);
        Values repeated = *row.values;
        repeated.append_range(*row.values);
        const Item positions = run.map("Torch.tanh", variant == 0 ? tensor({2, 32}, repeated) : row,
                                       [](double value) { return std::tanh(value); });
        const Item x = run.linear("in", run.input({2, 32}));
        Values sum = *x.values;
        for (std::size_t index = 0; index < sum.size(); ++index)
            sum[index] += (*positions.values)[index % positions.values->size()];
        run.linear("out", run.call("Tensor.__add__", {x, positions}, *x.shape, sum));
    }

    /// Token 0 is padding. Variant 1 returns zeros for it from a fused kernel; variant 2 does so for token 1 as well.
    static void padBatch(SimulatedRun &run, int variant)
    {
        const Item x = run.input({1, 4, 32});
        Call &model = run.dump()
                          .enter("model", "Model")
                          .in({x})
                          .keyword("attention_mask", tensor({1, 4}, {0, 1, 1, 1}, DType::Int64));
        const Item y = run.module("model.attention", x, [&] {
            const Item hidden = run.linear("model.attention.qkv", x);
            Values values = *hidden.values;
            std::fill_n(values.begin(), variant * 32, 0.0);
            return run.linear("model.attention.out",
                              run.call(variant == 0 ? "Torch.eager_kernel" : "NPU.npu_prompt_flash_attention", {hidden},
                                       *x.shape, values));
        });
        Values keys(y.values->size());
        for (std::size_t index = 0; index < keys.size(); ++index)
            keys[index] = (*y.values)[index % 4 * 32 + index / 4];
        run.call("Torch.transpose_keys", {y}, {1, 1, 32, 4}, keys);
        model.out({run.block(0, y)});
        run.dump().leave();
    }

    /// Two layers with one kernel. The padded token attends to no token in layer @p variant - 1, as with left padding.
    static void attendWithPadding(SimulatedRun &run, int variant)
    {
        Item hidden = run.input({1, 4, 32});
        Call &model = run.dump()
                          .enter("model", "Model")
                          .in({hidden})
                          .keyword("attention_mask", tensor({1, 4}, {0, 1, 1, 1}, DType::Int64));
        for (const int layer : {0, 1}) {
            const std::string path = "model.layers." + std::to_string(layer) + ".attention";
            const Item input = hidden;
            hidden = run.module(path, input, [&] {
                const Item projected = run.linear(path + ".qkv", input);
                // Other positions change the rotation of the queries and of the keys.
                for (int operand = 0; operand < 2; ++operand)
                    run.call("Tensor.__mul__", {projected, input}, *input.shape,
                             scaleValues(projected, variant == 1 ? 0.8 : 1));
                Values values = *projected.values;
                std::fill_n(values.begin(), variant == layer + 1 ? 32 : 0, 0.0);
                return run.call("Functional.scaled_dot_product_attention", {projected, projected, projected},
                                *input.shape, values);
            });
        }
        model.out({hidden});
        run.dump().leave();
    }

    /// Two head groups, each with two query heads, a key head and a value head of 4 rows. The target interleaves them
    /// in the module @p fusedName, and its last value head is multiplied by @p valueFactor. The bench has separate
    /// projections, or with @p isBenchFused a concatenated one.
    static ComparisonPtr compareInterleavedQkv(const std::string &fusedName, bool isBenchFused, double valueFactor = 1)
    {
        constexpr std::int64_t width = 16;
        const Item input = randomTensor({4, width}, 1);
        const auto project = [&](DumpWriter &run, const std::string &name, const Item &weight) {
            const Item output = linear(input, weight);
            run.enter("attention." + name, "Linear").in({input}).parameter("weight", weight).out({output});
            run.api("Functional.linear").in({input, weight, nullptr}).out({output});
            run.leave();
        };
        const std::array weights
            = {randomTensor({16, width}, 2), randomTensor({8, width}, 3), randomTensor({8, width}, 4)};
        Values fused;
        for (std::size_t group = 0; group < 2; ++group) {
            for (const Item &weight : weights) {
                const Values part = scaleValues(weight, group == 1 && &weight == &weights.back() ? valueFactor : 1);
                fused.append_range(std::span(part).subspan(group * part.size() / 2, part.size() / 2));
            }
        }
        DumpWriter target({.task = "tensor"});
        project(target, fusedName, tensor({32, width}, fused));
        DumpWriter bench({.task = "tensor"});
        if (isBenchFused) {
            Values concatenated;
            for (const Item &weight : weights)
                concatenated.append_range(scaleValues(weight, 1));
            project(bench, "qkv_proj", tensor({32, width}, concatenated));
        } else {
            project(bench, "q_proj", weights[0]);
            project(bench, "k_proj", weights[1]);
            project(bench, "v_proj", weights[2]);
        }
        return Workspace().compare(target, bench);
    }

private Q_SLOTS:
    void matchesQkvInterleavedByHeadGroup()
    {
        for (const bool isBenchFused : {false, true}) {
            const ComparisonPtr equivalent = compareInterleavedQkv("linear_qkv", isBenchFused);
            VERIFY_VERDICT(equivalent, Match);
            VERIFY_MESSAGE_CONTAINS(equivalent, "interleaved in 2 head groups");
            const ComparisonPtr faulty = compareInterleavedQkv("linear_qkv", isBenchFused, 1.2);
            VERIFY_VERDICT(faulty, Diverged);
            VERIFY_MESSAGE_CONTAINS(faulty, "interleaved in 2 head groups");
            const ComparisonPtr wrongLayout = compareInterleavedQkv("qkv_proj", isBenchFused);
            VERIFY_VERDICT(wrongLayout, Diverged);
        }
    }

    void matchesSumThenDivideAgainstAverage()
    {
        const ComparisonPtr equivalent = compareVariant(averageRanks, 1, {.task = "statistics"});
        VERIFY_VERDICT(equivalent, Match);
        VERIFY_MESSAGE_CONTAINS(equivalent, "later calls cancel");
        const ComparisonPtr faulty = compareVariant(averageRanks, 2, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, Argument, "Distributed.all_reduce.0.forward");
    }

    void matchesBooleanAgainstAdditiveMask()
    {
        const ComparisonPtr equivalent = compareVariant(maskAttention, 1, {.task = "statistics"});
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(maskAttention, 2, {.task = "statistics"});
        VERIFY_VERDICT(faulty, Diverged);
        QCOMPARE(faulty->evaluation->findings[0].node, "Functional.scaled_dot_product_attention.0.forward");
    }

    void matchesBroadcastOperand()
    {
        const ComparisonPtr equivalent = compareVariant(addPositions, 1);
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(addPositions, 2);
        VERIFY_FIRST_FINDING(faulty, ShapeChange, "Torch.tanh.0.forward");
    }

    void reportsAForgottenFaultNextToLoggingCalls()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            Item hidden = run.input({4, 32});
            for (int step = 0; step < 6; ++step) {
                const Item previous = hidden;
                hidden = run.map("Torch.tanh", hidden, [](double x) { return std::tanh(x); });
                if (variant == 2 && step == 1)
                    run.dump().api("Torch.tanh").in({previous}).out({hidden});
                if (variant == 1)
                    run.call("Torch.sqrt", {run.call("Torch.sum", {hidden}, {}, {4.0 + step})}, {}, {2.0 + step});
                if (step == 3) // The later values do not depend on the earlier ones.
                    hidden = run.scale(hidden, 0);
            }
            run.block(0, run.add(hidden, run.input({4, 32}, 2)));
        };
        const auto withFault = [&](SimulatedRun &run, int variant) {
            if (variant > 0)
                run.injectFault("Torch.tanh." + std::to_string(variant + 1) + ".forward", SimulatedRun::times(2));
            model(run, variant);
        };
        const ComparisonPtr equivalent = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(withFault, 1, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Torch.tanh.2.forward");
        const ComparisonPtr afterRepeat = compareVariant(withFault, 2, {.task = "statistics"});
        VERIFY_FIRST_FINDING(afterRepeat, WrongResult, "Torch.tanh.3.forward");
    }

    void excludesPaddedPositions()
    {
        const ComparisonPtr equivalent = compareVariant(padBatch, 1);
        VERIFY_VERDICT(equivalent, Match);
        const AlignedValueId keys = pairNamed(*equivalent, "Torch.transpose_keys.0.forward").rows[1];
        QVERIFY(getCell(*equivalent, keys, "Relative L2 Error").toDouble() < 1e-5);
        const ComparisonPtr faulty = compareVariant(padBatch, 2);
        VERIFY_VERDICT(faulty, Diverged);
        const ComparisonPtr undecided = compareVariant(padBatch, 1, {.task = "statistics"});
        VERIFY_VERDICT(undecided, Inconclusive);
        VERIFY_MESSAGE_CONTAINS(undecided, "padded positions");
    }

    void leavesPaddingInconclusiveIfTheMaskRecordIsLost()
    {
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun bench({});
        padBatch(target, 1);
        padBatch(bench, 0);
        const std::string directory = target.write();
        const std::string file = compareDirectories(directory, bench.write())->target().sources.front().file;
        const std::string text = readFile(file);
        writeFile(file, text.substr(0, text.rfind("Module.model.Model.forward")));
        const ComparisonPtr undecided = compareDirectories(directory, bench.write());
        VERIFY_VERDICT(undecided, Inconclusive);
    }

    void leavesOtherPaddingSideInconclusiveWithStatistics()
    {
        const ComparisonPtr undecided = compareVariant(attendWithPadding, 1, {.task = "statistics"});
        VERIFY_VERDICT(undecided, Inconclusive);
        VERIFY_MESSAGE_CONTAINS(undecided, "padded positions");
        // The padding side would have shown in the first layer.
        const ComparisonPtr faulty = compareVariant(attendWithPadding, 2, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Functional.scaled_dot_product_attention.1.forward");
    }

    void matchesWhenATieLeavesAnExpertWithoutTokens()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.linear("in", run.input({4, 32}));
            run.linear("out", run.module("experts", x, [&] {
                run.call("Torch.topk", {x, 1}, {4, 1}, {variant == 0 ? 0.0 : 1.0, 1, 2, 3}, DType::Int64);
                for (int expert = variant; expert < 4; ++expert) {
                    const auto seed = static_cast<unsigned>(expert) + 10;
                    run.call("Functional.linear", {run.input({1, 32}, seed), run.input({32, 32}, seed + 10)}, {1, 32},
                             *run.input({1, 32}, seed + 20).values);
                }
                return run.add(x, x);
            }));
        };
        const ComparisonPtr result = compareVariant(model, 1, {.task = "statistics", .dtype = DType::BFloat16});
        VERIFY_VERDICT(result, Match);
        VERIFY_MESSAGE_CONTAINS(result, "a tie");
    }

    void comparesOmittedArgumentWithItsDefault()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.input({8, 32});
            const Item y = run.call("Functional.leaky_relu", {x}, *x.shape, scaleValues(x, 0.5));
            if (variant > 0)
                run.lastCall().keyword("negative_slope", variant == 1 ? 0.01 : 0.02).keyword("inplace", true);
            run.linear("out", y);
        };
        const ComparisonPtr equivalent = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(model, 2, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, Argument, "Functional.leaky_relu.0.forward");
        VERIFY_MESSAGE_CONTAINS(faulty, "negative_slope = 0.02, the bench with 0.01 (default)");
    }

    void ignoresOneUlpInAWeightAndFindsALaterFault()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            if (variant == 2)
                run.injectFault("Torch.tanh.0.forward", SimulatedRun::times(1.001));
            run.block(0, run.linear("in", run.input({8, 32}), variant == 0 ? 1 : 1 + 0x1p-23));
        };
        const ComparisonPtr equivalent = compareVariant(model, 1);
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(model, 2);
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Torch.tanh.0.forward");
        QCOMPARE(faulty->evaluation->findings.size(), 1U);
    }

    void namesTheModuleWhoseBufferWasRounded()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.input({8, 32});
            const Values frequencies = *randomTensor({32}, 9, variant == 0 ? DType::Float32 : DType::BFloat16).values;
            run.module("rotary", x, [&] { return run.scale(tensor({32}, frequencies).requiringGrad(false), 1000); });
        };
        const ComparisonPtr faulty = compareVariant(model, 1);
        VERIFY_FIRST_FINDING(faulty, InputData, "Module.rotary.Block.forward.0");
    }

    void reportsAWrongResultNextToAOneSidedCall()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.input({8, 32});
            run.module("block", x, [&] {
                run.call("Torch.custom_kernel", {x}, *x.shape, scaleValues(x, 1 + variant));
                if (variant > 0)
                    run.map("Torch.tanh", x, [](double value) { return std::tanh(value); });
                return run.linear("block.out", x);
            });
        };
        const ComparisonPtr faulty = compareVariant(model, 1);
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Torch.custom_kernel.0.forward");
    }

    void reportsAnotherDropoutMask()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.linear("in", run.input({8, 32}));
            Values values = scaleValues(x, 2);
            for (auto index = static_cast<std::size_t>(variant); index < values.size(); index += 2)
                values[index] = 0;
            run.linear("out", run.call("Functional.dropout", {x, 0.5, true}, *x.shape, values));
        };
        const ComparisonPtr same = compareVariant(model, 0);
        VERIFY_VERDICT(same, Match);
        const ComparisonPtr other = compareVariant(model, 1);
        VERIFY_FIRST_FINDING(other, RandomState, "Functional.dropout.0.forward");
    }

    void comparesAZeroedCacheAfterAWrite()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item keys = run.linear("in", run.input({4, 32}));
            Values values = *keys.values;
            std::fill_n(values.begin(), variant * 32, 0.0);
            run.linear("out",
                       run.call("Tensor.index_copy_",
                                {tensor({4, 32}, Values(128)), 0, tensor({4}, {0, 1, 2, 3}, DType::Int64), keys},
                                {4, 32}, values));
        };
        const ComparisonPtr faulty = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Tensor.index_copy_.0.forward");
    }

    void comparesALargeNegativeScalar()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            run.call("Tensor.sum", {tensor({2}, {-9000, -9755})}, {}, {variant == 0 ? -18755.0 : -56265.0});
        };
        const ComparisonPtr faulty = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, WrongResult, "Tensor.sum.0.forward");
    }

    void namesTheNarrowerIntegerType()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const DType dtype = variant == 0 ? DType::Int64 : DType::Int32;
            run.dump()
                .api("Tensor.__mul__")
                .in({tensor({2}, {3, 40000}, dtype), 65536})
                .out({tensor({2}, {196608, variant == 0 ? 2621440000.0 : -1673527296.0}, dtype)});
        };
        const ComparisonPtr faulty = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, DTypeChange, "Tensor.__mul__.0.forward");
        VERIFY_MESSAGE_CONTAINS(faulty, "int32, the bench in int64");
    }

    void reportsNanInAOneSidedCall()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.linear("in", run.input({8, 32}));
            run.map(variant == 0 ? "Torch.tanh" : "Torch.log", x,
                    [&](double value) { return variant == 0 ? std::tanh(value) : std::log(value); });
        };
        const ComparisonPtr faulty = compareVariant(model, 1, {.task = "statistics"});
        VERIFY_FIRST_FINDING(faulty, Overflow, "Torch.log.0.forward");
    }

    void namesTheArgumentThatDiffersFromItsSiblings()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            Item x = run.input({8, 32});
            for (int layer = 0; layer < 6; ++layer) {
                const std::string path = "layers." + std::to_string(layer);
                const bool isFaulty = variant == 2 && layer == 4;
                x = run.module(path, x, [&] {
                    const Item y = run.call(variant == 0 ? "Torch.eager_kernel" : "Torch.fused_kernel", {x}, *x.shape,
                                            scaleValues(x, isFaulty ? 1.3 : 1.1));
                    if (variant > 0)
                        run.lastCall().keyword("is_causal", !isFaulty);
                    return run.linear(path + ".out", y);
                });
            }
        };
        const ComparisonPtr equivalent = compareVariant(model, 1, {.task = "statistics", .dtype = DType::BFloat16});
        VERIFY_VERDICT(equivalent, Match);
        const ComparisonPtr faulty = compareVariant(model, 2, {.task = "statistics", .dtype = DType::BFloat16});
        VERIFY_FIRST_FINDING(faulty, OneSidedOperator, "Torch.fused_kernel.4.forward");
        VERIFY_MESSAGE_CONTAINS(faulty, "is_causal = False, unlike the same call in the preceding layers");
    }
};

DRIFTSCOPE_TEST(EquivalenceTest)
#include "EquivalenceTest.moc"
