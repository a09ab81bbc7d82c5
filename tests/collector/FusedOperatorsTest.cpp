// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/collector/CollectorFixture.h"
#include "tests/support/Arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class FusedOperatorsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static constexpr std::string_view fusedAttention = "NPU.npu_fusion_attention.0.forward";

    static Item convertFromBnsd(const Item &input, std::string_view layout)
    {
        const Dimensions &shape = input.shape.value();
        if (layout == "BNSD")
            return input;
        if (layout == "SBH")
            return reshapeItem(permuteAxes(input, {2, 0, 1, 3}), {shape[2], shape[0], shape[1] * shape[3]});
        const Item bsnd = permuteAxes(input, {0, 2, 1, 3});
        if (layout == "BSH")
            return reshapeItem(bsnd, {shape[0], shape[2], shape[1] * shape[3]});
        return layout == "TND" ? reshapeItem(bsnd, {shape[0] * shape[2], shape[1], shape[3]}) : bsnd;
    }

    /// @p above on and above diagonal @p firstDiagonal of a 4 x 4 matrix, and @p below elsewhere.
    static Item makeTriangle(int firstDiagonal, double above, double below, DType dtype = DType::Bool)
    {
        std::vector<double> elements;
        elements.reserve(16);
        for (int index = 0; index < 16; ++index)
            elements.push_back(index % 4 - index / 4 >= firstDiagonal ? above : below);
        return tensor({4, 4}, elements, dtype);
    }

    /// One attention call on each side, with equal tensors of shape [1, 2, 4, 16].
    struct AttentionRuns
    {
        Item operand = randomTensor({1, 2, 4, 16}, 1);
        DumpWriter target{{.task = "tensor"}};
        DumpWriter bench{{.task = "tensor"}};
        Call &fused = target.api("NPU.npu_fusion_attention").in({operand, operand, operand, 2, "BNSD"}).out({operand});
        Call &plain
            = bench.api("Functional.scaled_dot_product_attention").in({operand, operand, operand}).out({operand});
    };

    QString compareAttention(const AttentionRuns &runs)
    {
        return listDifferentRows(*m_space.compare(runs.target, runs.bench), fusedAttention);
    }

private Q_SLOTS:
    void comparesAttentionInEveryLayout()
    {
        std::mt19937 random(15);
        const auto drawLength = [&] { return std::uniform_int_distribution<std::int64_t>(1, 3)(random); };
        for (int round = 0; round < 20; ++round) {
            const char *layout = std::array{"BSH", "SBH", "BSND", "BNSD", "TND"}[round % 5];
            const std::int64_t groupSize = drawLength();
            const Dimensions keyShape = {drawLength(), drawLength(), drawLength() + 1, 4};
            Dimensions queryShape = keyShape;
            queryShape[1] *= groupSize;
            std::vector<std::int64_t> repeatedHeads;
            repeatedHeads.reserve(queryShape[1]);
            for (std::int64_t head = 0; head < queryShape[1]; ++head)
                repeatedHeads.push_back(head / groupSize);
            const Item query = randomTensor(queryShape, random());
            const Item key = randomTensor(keyShape, random());
            const Item result = randomTensor(queryShape, random());

            DumpWriter target({.task = "tensor"});
            std::vector<Item> sequenceEnds;
            for (int sequence = 1; sequence <= keyShape[0]; ++sequence)
                sequenceEnds.emplace_back(sequence * static_cast<int>(keyShape[2]));
            const Item ends = layout == std::string_view("TND") ? getList(sequenceEnds) : Item(nullptr);
            const Call &fused = target.api("NPU.npu_fusion_attention")
                                    .keyword("actual_seq_qlen", ends)
                                    .keyword("actual_seq_kvlen", ends)
                                    .in({convertFromBnsd(query, layout), convertFromBnsd(key, layout),
                                         convertFromBnsd(key, layout), static_cast<int>(queryShape[1]), layout})
                                    .keyword("scale", 0.5)
                                    .out({convertFromBnsd(result, layout), randomTensor(queryShape, 9)});
            target.backward(fused).in({convertFromBnsd(query, layout)});
            DumpWriter bench({.task = "tensor"});
            const Item repeatedKey = selectIndices(key, 1, repeatedHeads);
            bench
                .backward(bench.api("Functional.scaled_dot_product_attention")
                              .in({query, repeatedKey, repeatedKey})
                              .out({result}))
                .in({query});
            const ComparisonPtr comparison = m_space.compare(target, bench);
            QCOMPARE(listEqualRows(*comparison, fusedAttention),
                     u"input.0 input.1 input.2 input.scale input.dropout_p input.mask output.0");
            QCOMPARE(listEqualRows(*comparison, "NPU.npu_fusion_attention.0.backward"), u"input.0");
        }
    }

    void comparesDefaultScaleAndKeepProbability()
    {
        AttentionRuns runs;
        QCOMPARE(compareAttention(runs), u"input.scale");
        runs.fused.keyword("scale", 0.25).keyword("keep_prob", 0.9);
        QCOMPARE(compareAttention(runs), u"input.dropout_p");
        runs.plain.keyword("dropout_p", 0.1);
        QCOMPARE(compareAttention(runs), u"");
    }

    void comparesMasksByMeaning()
    {
        const auto compareMasks
            = [&](const Item &excluded, int sparseMode, const char *keyword, const Item &plainMask) {
                  AttentionRuns runs;
                  runs.fused.keyword("scale", 0.25).keyword("atten_mask", excluded).keyword("sparse_mode", sparseMode);
                  runs.plain.keyword(keyword, plainMask);
                  return compareAttention(runs);
              };
        const Item causal = makeTriangle(1, 1, 0);
        QCOMPARE(compareMasks(causal, 0, "attn_mask", makeTriangle(1, 0, 1)), u"");
        QCOMPARE(compareMasks(causal, 0, "attn_mask", makeTriangle(1, -1e9, 0, DType::Float32)), u"");
        QCOMPARE(compareMasks(causal, 0, "is_causal", true), u"");
        QCOMPARE(compareMasks(makeTriangle(2, 1, 0), 2, "is_causal", true), u"");
        QCOMPARE(compareMasks(causal, 0, "attn_mask", causal), u"input.mask");
        QCOMPARE(compareMasks(makeTriangle(2, 1, 0), 0, "is_causal", true), u"input.mask");
        QCOMPARE(compareMasks(nullptr, 2, "is_causal", true), u"input.mask");
    }

    void pairsAttentionWithItsEagerForm()
    {
        const Item query = randomTensor({1, 2, 4, 16}, 1);
        const Item key = randomTensor({1, 2, 4, 16}, 2);
        const Item scores = randomTensor({1, 2, 4, 4}, 3);
        const Item result = randomTensor({1, 2, 4, 16}, 4);
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_fusion_attention")
            .in({query, key, key, 2, "BNSD"})
            .keyword("atten_mask", makeTriangle(1, 1, 0))
            .keyword("scale", 0.5)
            .out({result});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        bench.api("Torch.matmul").in({query, permuteAxes(key, {0, 1, 3, 2})}).out({scores});
        bench.api("Tensor.__truediv__").in({scores, 4}).out({scores});
        bench.api("Tensor.masked_fill").in({scores, makeTriangle(1, 1, 0), -1e9}).out({scores});
        bench.api("Functional.softmax").in({scores, -1}).out({scores});
        bench.api("Torch.matmul").in({scores, key}).out({result});
        const ComparisonPtr comparison = m_space.compare(target, bench);
        QCOMPARE(findPartner(*comparison, fusedAttention), u"Torch.matmul.1.forward");
        QCOMPARE(listDifferentRows(*comparison, fusedAttention), u"input.scale");
        QCOMPARE(listEqualRows(*comparison, fusedAttention),
                 u"input.0 input.1 input.2 input.dropout_p input.mask output.0");
    }

    void pairsResidualNormWithItsUnfusedFormOnEitherSide()
    {
        const Item input = randomTensor({4, 8}, 1);
        const Item residual = randomTensor({4, 8}, 2);
        const Item sum = added(input, residual);
        const Item weight = randomTensor({8}, 3);
        const Item mean = randomTensor({4, 1}, 4);
        const Item normalized = randomTensor({4, 8}, 5);
        const Item result = randomTensor({4, 8}, 6);
        DumpWriter fused({.task = "tensor", .level = "L1"});
        fused.api("NPU.npu_add_rms_norm").in({input, residual, weight}).out({result, mean, sum});
        DumpWriter unfused({.task = "tensor", .level = "L1"});
        unfused.api("Tensor.__add__").in({residual, input}).out({sum});
        unfused.api("Tensor.pow").in({sum, 2}).out({randomTensor({4, 8}, 7)});
        unfused.api("Tensor.mean").in({randomTensor({4, 8}, 7), -1}).out({mean});
        unfused.api("Tensor.__add__").in({mean, 1e-5}).out({mean});
        unfused.api("Torch.rsqrt").in({mean}).out({mean});
        unfused.api("Tensor.__mul__").in({sum, mean}).out({normalized});
        unfused.api("Tensor.__mul__").in({weight, normalized}).out({result});

        const ComparisonPtr comparison = m_space.compare(fused, unfused);
        QCOMPARE(listEqualRows(*comparison, "NPU.npu_add_rms_norm.0.forward"),
                 u"input.0 input.1 input.2 output.0 output.2");
        QCOMPARE(listDifferentRows(*comparison, "NPU.npu_add_rms_norm.0.forward"), u"input.epsilon");
        const ComparisonPtr swapped = m_space.compare(unfused, fused);
        QCOMPARE(listDifferentRows(*swapped, "Tensor.__mul__.1.forward"), u"input.epsilon");
        QVERIFY(pairNamed(*swapped, "Torch.rsqrt.0.forward").reason == PairReason::Decomposed);
    }

    void pairsNormWithItsWeightedResultWithoutInputs()
    {
        const Item mean = randomTensor({4, 1}, 1);
        const Item result = randomTensor({4, 8}, 2);
        DumpWriter fused({.task = "tensor", .level = "L1"});
        fused.api("NPU.npu_rms_norm").out({result, mean});
        DumpWriter unfused({.task = "tensor", .level = "L1"});
        unfused.api("Tensor.pow").out({randomTensor({4, 8}, 3)});
        for (const char *name : {"Tensor.mean", "Tensor.__add__", "Torch.rsqrt"})
            unfused.api(name).out({mean});
        unfused.api("Tensor.__mul__").out({randomTensor({4, 8}, 4)});
        unfused.api("Tensor.__mul__").out({result});
        QCOMPARE(listEqualRows(*m_space.compare(fused, unfused), "NPU.npu_rms_norm.0.forward"), u"output.0");
    }

    void joinsTheHalvesOfSwiGlu()
    {
        const Item input = randomTensor({4, 8}, 1);
        const Item activation
            = mapped(getShard(input, 1, 0, 2), [](double gate) { return gate / (1 + std::exp(-gate)); });
        std::vector<double> products = getShard(input, 1, 1, 2).values.value();
        std::ranges::transform(products, activation.values.value(), products.begin(), std::multiplies());
        const Item result = tensor({4, 4}, products);
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_swiglu").in({input}).out({scaled(result, 1.1)});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        bench.api("Functional.silu").in({getShard(input, 1, 0, 2)}).out({activation});
        bench.api("Tensor.__mul__").in({activation, getShard(input, 1, 1, 2)}).out({result});
        const ComparisonPtr comparison = m_space.compare(target, bench);
        QCOMPARE(listDifferentRows(*comparison, "NPU.npu_swiglu.0.forward"), u"output.0");
        QCOMPARE(getOutcome(*comparison), u"NPU.npu_swiglu.0.forward");
    }

    void comparesRotaryEmbeddingAcrossLayouts()
    {
        // As many heads as tokens: only the shape of the cosines shows the layout.
        const Item input = randomTensor({2, 3, 3, 4}, 1);
        const Item cosines = randomTensor({1, 1, 3, 4}, 2);
        const Item sines = randomTensor({1, 1, 3, 4}, 3);
        const Item result = randomTensor({2, 3, 3, 4}, 4);
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_rotary_mul")
            .in({convertFromBnsd(input, "BSND"), convertFromBnsd(cosines, "BSND"), convertFromBnsd(sines, "BSND")})
            .out({convertFromBnsd(result, "BSND")});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        const Item product = randomTensor({2, 3, 3, 4}, 5);
        bench.api("Tensor.__mul__").in({input, cosines}).out({product});
        bench.api("Tensor.__mul__").in({randomTensor({2, 3, 3, 4}, 6), sines}).out({product});
        bench.api("Tensor.__add__").in({product, product}).out({result});
        QCOMPARE(listEqualRows(*m_space.compare(target, bench), "NPU.npu_rotary_mul.0.forward"),
                 u"input.0 input.1 input.2 output.0");
    }

    void pairsGatingWithSoftmaxAndTopK()
    {
        const Item logits = randomTensor({2, 4}, 1);
        const Item weights = randomTensor({2, 2}, 2);
        const std::vector<double> experts = {0, 3, 2, 1};
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_moe_gating_top_k_softmax")
            .in({logits, nullptr, 2})
            .out({weights, tensor({2, 2}, experts, DType::Int32), tensor({2, 2}, {0, 2, 1, 3}, DType::Int32)});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        bench.api("Functional.softmax").in({logits, -1}).out({randomTensor({2, 4}, 3)});
        bench.api("Torch.topk").in({randomTensor({2, 4}, 3), 2}).out({weights, tensor({2, 2}, experts, DType::Int64)});
        QCOMPARE(listEqualRows(*m_space.compare(target, bench), "NPU.npu_moe_gating_top_k_softmax.0.forward"),
                 u"input.0 input.k output.0 output.1");
    }

    void excusesNoErrorAsReroutingIfTheExpertsAgree()
    {
        const Item logits = randomTensor({64, 16}, 1, DType::BFloat16);
        const Item weights = randomTensor({64, 1}, 2, DType::BFloat16);
        const Item experts = tensor({64, 1}, std::vector(64, 3.0), DType::Int64);
        const auto makeRun = [&](bool isFused, double gain) {
            DumpWriter run({.task = "tensor"});
            const Item result = scaled(randomTensor({64, 16}, 3, DType::BFloat16), gain);
            run.enter("moe", "Experts").in({logits}).out({result});
            // Without a file of this operand no call is recomputed, so that only the comparison can show the fault.
            const Item scores = summarized({64, 16}, logits.statistics, DType::BFloat16);
            if (isFused) {
                run.api("NPU.npu_moe_gating_top_k").in({scores, 1}).out({weights, experts, scores});
            } else {
                run.api("Torch.sigmoid").in({scores}).out({scores});
                run.api("Torch.topk").in({scores, 1}).out({weights, experts});
                run.api("Torch.matmul").in({scores, scores}).out({scores});
            }
            run.api("NPU.combine").in({logits, weights}).out({result});
            run.leave();
            return run;
        };
        QCOMPARE(getOutcome(*m_space.compare(makeRun(true, 1), makeRun(false, 1))), u"match");
        QCOMPARE(getOutcome(*m_space.compare(makeRun(true, 1.2), makeRun(false, 1))), u"NPU.combine.0.forward");
    }

    void pairsARotaryKernelWithTheFormThatRotatesHalves()
    {
        // With twice as many query heads, half of the query has the size of the key.
        const std::array inputs = {randomTensor({6, 4, 4}, 1), randomTensor({6, 2, 4}, 2)};
        const std::array results = {randomTensor({6, 4, 4}, 3), randomTensor({6, 2, 4}, 4)};
        const Item angles = randomTensor({6, 1, 2}, 5);
        const auto selectHalf
            = [](const Item &item, std::int64_t half) { return selectIndices(item, 2, {2 * half, 2 * half + 1}); };
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU._npu_rotary_embedding")
            .in({tensor({6}, {0, 1, 2, 0, 1, 2}, DType::Int64), reshapeItem(inputs[0], {6, 16}),
                 reshapeItem(inputs[1], {6, 8}), 4, randomTensor({3, 4}, 6), true})
            .out({nullptr});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            for (const int half : {0, 1}) {
                const Item product = scaled(selectHalf(inputs[index], half), 0.5);
                bench.api("Tensor.__mul__").in({selectHalf(inputs[index], half), angles}).out({product});
                bench.api("Tensor.__mul__").in({selectHalf(inputs[index], 1 - half), angles}).out({product});
                bench.api(half == 0 ? "Tensor.__sub__" : "Tensor.__add__")
                    .in({product, product})
                    .out({selectHalf(results[index], half)});
            }
        }
        const Item query = permuteAxes(reshapeItem(results[0], {2, 3, 4, 4}), {0, 2, 1, 3});
        const Item key = permuteAxes(reshapeItem(results[1], {2, 3, 2, 4}), {0, 2, 1, 3});
        for (DumpWriter *run : {&target, &bench})
            run->api("Functional.scaled_dot_product_attention")
                .in({query, key, scaled(key, 2)})
                .out({scaled(query, 2)});
        QCOMPARE(listEqualRows(*m_space.compare(target, bench), "NPU._npu_rotary_embedding.0.forward"),
                 u"input.1 input.2 output.0 output.1");
    }

    void ignoresTheRowMapsOfATokenPermutation()
    {
        const Item tokens = randomTensor({2, 4}, 1);
        const Item rows = selectIndices(tokens, 0, {1, 0, 1, 0});
        const Item experts = tensor({2, 2}, {3, 1, 0, 2}, DType::Int64);
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_moe_init_routing")
            .in({tokens, tensor({2, 2}, {0, 2, 1, 3}, DType::Int64), experts, 2})
            .out({rows, tensor({4}, {3, 0, 1, 2}, DType::Int64), tensor({4}, {0, 1, 2, 3}, DType::Int64)});
        const Item order = tensor({4}, {2, 1, 3, 0}, DType::Int64);
        const Item sources = tensor({4}, {1, 0, 1, 0}, DType::Int64);
        DumpWriter bench({.task = "tensor", .level = "L1"});
        bench.api("Torch.argsort").in({reshapeItem(experts, {4})}).out({order});
        bench.api("Tensor.__floordiv__").in({order, 2}).out({sources});
        bench.api("Tensor.index_select").in({tokens, 0, sources}).out({rows});
        const ComparisonPtr comparison = m_space.compare(target, bench);
        QCOMPARE(listDifferentRows(*comparison, "NPU.npu_moe_init_routing.0.forward"), u"");
        QCOMPARE(listEqualRows(*comparison, "NPU.npu_moe_init_routing.0.forward"), u"input.0 input.2 output.0");
    }

    void pairsFinalizeRoutingWithTheLastExpertOfALoop()
    {
        const Item weights = randomTensor({3, 1}, 1);
        const Item indices = tensor({3}, {0, 1, 3}, DType::Int64);
        DumpWriter bench({.task = "tensor", .level = "L1"});
        std::vector<Item> sums = {tensor({4, 8}, std::vector(32, 0.0))};
        for (unsigned expert = 0; expert < 3; ++expert) {
            const Item rows = randomTensor({3, 8}, 2 + expert);
            sums.push_back(scaled(randomTensor({4, 8}, 5 + expert), expert + 1));
            bench.api("Tensor.__mul__").in({rows, weights}).out({scaled(rows, 0.5)});
            bench.api("Tensor.index_add_").in({sums[expert], 0, indices, scaled(rows, 0.5)}).out({sums.back()});
        }
        const char *kernel = "NPU.npu_moe_finalize_routing.0.forward";
        for (const bool addsResidual : {false, true}) {
            DumpWriter target({.task = "tensor", .level = "L1"});
            target.api("NPU.npu_moe_finalize_routing")
                .in({randomTensor({8, 8}, 8), addsResidual ? randomTensor({4, 8}, 9) : Item(), nullptr, nullptr,
                     randomTensor({4, 2}, 10), indices, indices})
                .out({sums[1]});
            const ComparisonPtr comparison = m_space.compare(target, bench);
            QCOMPARE(findPartner(*comparison, kernel), u"Tensor.index_add_.2.forward");
            QCOMPARE(listDifferentRows(*comparison, kernel), QString::fromLatin1(addsResidual ? "" : "output.0"));
        }
    }

    void comparesQuantizedWeightsWithTheirFloatingPointCopy()
    {
        const Item input = randomTensor({3, 2}, 1);
        const Item scale = randomTensor({2}, 2);
        const Item weight = randomTensor({2, 2}, 3);
        const Item result = randomTensor({3, 2}, 4);
        DumpWriter target({.task = "tensor", .level = "L1"});
        target.api("NPU.npu_weight_quant_batchmatmul")
            .in({input, tensor({2, 2}, {100, -7, 30, -90}, DType::Int8), scale})
            .out({result});
        DumpWriter bench({.task = "tensor", .level = "L1"});
        bench.api("Tensor.__mul__").in({tensor({2, 2}, {100, 30, -7, -90}), scale}).out({weight});
        bench.api("Torch.matmul").in({input, weight}).out({result});
        for (DumpWriter *run : {&target, &bench}) // This factor is no part of the dequantization.
            run->api("Tensor.__mul__").in({result, 0.25}).out({scaled(result, 0.25)});
        QCOMPARE(listDifferentRows(*m_space.compare(target, bench), "NPU.npu_weight_quant_batchmatmul.0.forward"),
                 u"input.1");
    }

    void findsAWrongQuantizationScaleInStatistics()
    {
        const auto makeRun = [](double inputGain, double scaleGain) {
            DumpWriter run({.level = "L1"});
            const Item input = randomTensor({8, 32}, 1, DType::BFloat16);
            run.api("Torch.tanh").in({input}).out({scaled(input, inputGain)});
            run.api("NPU.npu_dynamic_quant")
                .in({scaled(input, inputGain)})
                .out({tensor({8, 32}, std::vector(256, 127.0), DType::Int8), scaled(randomTensor({8}, 2), scaleGain)});
            return run;
        };
        QCOMPARE(getOutcome(*m_space.compare(makeRun(1.004, 1.004), makeRun(1, 1))), u"match");
        QCOMPARE(getOutcome(*m_space.compare(makeRun(1.004, 1.25), makeRun(1, 1))), u"NPU.npu_dynamic_quant.0.forward");
    }

    void attributesAWrittenArgumentToItsKernel()
    {
        for (const std::string kernel : {"NPU._npu_paged_attention", "Triton.attention_kernel"}) {
            const auto makeRun = [&](double gain, unsigned garbageSeed) {
                DumpWriter run({.level = "L1"});
                const Item query = randomTensor({2, 2, 8}, 1);
                const Item result = scaled(randomTensor({2, 16}, 2), gain);
                const Item weight = randomTensor({16, 16}, 3);
                run.api("Torch.tanh").in({randomTensor({2, 2, 8}, 4)}).out({query});
                run.api(kernel)
                    .keyword("query", query)
                    .keyword("out", randomTensor({2, 2, 8}, garbageSeed))
                    .out({nullptr});
                run.api("Functional.linear").in({result, weight}).out({linear(result, weight)});
                return run;
            };
            QCOMPARE(getOutcome(*m_space.compare(makeRun(1, 5), makeRun(1, 6))), u"match");
            QCOMPARE(getOutcome(*m_space.compare(makeRun(1.5, 5), makeRun(1, 6))), toQString(kernel + ".0.forward"));
        }
    }

    void readsAGroupListAsCumulativeByDefault()
    {
        const auto makeRun = [](const char *task, double padding) {
            DumpWriter run({.task = task, .level = "L1"});
            run.api("NPU.npu_grouped_matmul")
                .in({getList({randomTensor({4, 1}, 1)}), getList({randomTensor({2, 1, 1}, 2)})})
                .keyword("group_list", tensor({2}, {1, 2}, DType::Int64))
                .out({tensor({4, 1}, {1, 2, padding, padding})});
            return run;
        };
        for (const char *task : {"tensor", "statistics"})
            QCOMPARE(listRowsAbove(*m_space.compare(makeRun(task, 7), makeRun(task, -9)), 0), u"");
    }
};

DRIFTSCOPE_TEST(FusedOperatorsTest)
#include "FusedOperatorsTest.moc"
