// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/TestRegistry.h"

#include <cmath>
#include <numeric>
#include <ranges>

using namespace driftscope;
using namespace driftscope::test;

/// Situations that engineers meet, each with a healthy twin.
class FieldCasesTest : public QObject
{
    Q_OBJECT

    /// Runs @p model on a noisy target and a clean bench. The bench always gets the variant 0.
    template<typename Model>
    static ComparisonPtr compareVariant(Model model, int variant, SimulatedRun::Device device = {},
                                        std::optional<RuleSetKind> rules = {})
    {
        SimulatedRun bench(device);
        device.noiseSeed = 1;
        SimulatedRun target(device);
        model(target, variant);
        model(bench, 0);
        return compareRuns(target, bench, rules);
    }

    static const Finding *findKind(const Comparison &comparison, FindingKind kind)
    {
        const auto found = std::ranges::find(comparison.evaluation->findings, kind, &Finding::kind);
        return found == comparison.evaluation->findings.end() ? nullptr : &*found;
    }

    static void sloppyPort(SimulatedRun &run, int isSloppy)
    {
        Item x = run.block(0, run.input({16, 32}));
        if (isSloppy)
            run.injectFault("Tensor.__mul__.0.forward", SimulatedRun::times(0.8));
        x = run.add(x, run.scale(run.linear("embed", x), 1.25));
        x = run.block(1, run.layerNorm(x, isSloppy ? 1e-2 : 1e-5));
        x = run.call("Torch.custom_kernel", {x}, *x.shape, *x.values, isSloppy ? DType::Float32 : DType::BFloat16);
        x = run.linear("mix", x);
        run.module("head", x, [&] {
            Item y = run.linear("head.fc", x);
            if (isSloppy)
                y = run.map("Torch.exp", y, [](double v) { return std::exp(v); });
            return run.linear("head.out", y);
        });
    }

    /// Variant 1 has leftovers with NaN in the unwritten rows, and variant 2 then spreads them into valid rows.
    static void groupedExperts(SimulatedRun &run, int variant)
    {
        constexpr std::size_t validCount = std::size_t(400) * 4;
        const Item x = run.linear("up", run.input({512, 4}));
        Values values = *x.values;
        if (variant > 0)
            std::fill(values.begin() + validCount, values.end(), NAN);
        const Item y = run.call("NPU.npu_grouped_matmul", {x}, *x.shape, values);
        run.lastCall().keyword("group_list", tensor({2}, {150, 400}, DType::Int64));
        if (variant == 2)
            run.injectFault("NPU.npu_block_scale.0.forward",
                            [](Values &block) { std::fill(block.begin() + 1536, block.end(), NAN); });
        run.map("NPU.npu_block_scale", y, [](double v) { return v / 2; });
    }

    /// Token 3's second expert is 1 or 2, whose scores are equal. Variant 1 picks the other, variant 2 the worst.
    static void routing(SimulatedRun &run, int variant)
    {
        constexpr std::int64_t tokens = 8;
        const Item x = run.linear("in", run.input({tokens, 4}));
        Values scores;
        Values ids;
        for (int token = 0; token < tokens; ++token) {
            scores.insert(scores.end(), {0.5 - 0.01 * token, 0.2, token == 3 ? 0.2 : 0.15, 0.05});
            ids.insert(ids.end(), {0, token == 3 ? 1.0 + variant : 1});
        }
        const Item weights = tensor({tokens, 4}, scores);
        Values selected;
        for (std::size_t index = 0; index < ids.size(); ++index)
            selected.push_back(scores[index / 2 * 4 + static_cast<std::size_t>(ids[index])]);
        run.dump()
            .api("Torch.topk")
            .in({weights, 2})
            .out({tensor({tokens, 2}, selected), tensor({tokens, 2}, ids, DType::Int64)});
        const std::int64_t routed = variant == 0 ? tokens : tokens - 1;
        const Item batch = run.call("Torch.custom_dispatch", {x, tensor({tokens, 2}, ids, DType::Int64)}, {routed, 4},
                                    Values(x.values->begin(), x.values->begin() + routed * 4));
        run.module("experts", x, [&] {
            return run.call("Torch.custom_combine", {x, run.linear("experts.1", batch)}, *x.shape, *x.values);
        });
    }

    static void overwrittenBuffer(SimulatedRun &run, int isOverwritten)
    {
        const Item produced = run.linear("producer", run.input({128, 32}));
        Values values = *produced.values;
        std::fill_n(values.begin(), isOverwritten ? 1024 : 0, 0.25);
        run.map("Torch.tanh", tensor(*produced.shape, values), [](double v) { return std::tanh(v); });
    }

    static void packedAttention(SimulatedRun &run, double gradientGain)
    {
        constexpr int depth = 8;
        std::vector<const Call *> calls;
        Item x = run.input({8, 32});
        for (int layer = 0; layer < depth; ++layer) {
            x = run.linear("layers." + std::to_string(layer), x);
            calls.push_back(&run.lastCall());
            x = run.map("NPU.npu_fusion_attention", x, [](double v) { return v * 0.9; });
            calls.push_back(&run.lastCall().keyword("max_seqlen", 4096));
        }
        Item gradient = run.input({8, 32}, 3);
        for (const Call *call : std::views::reverse(calls)) {
            Values values = *gradient.values;
            const bool isAttention = call->name().starts_with("NPU");
            SimulatedRun::times(isAttention ? gradientGain : 1.4)(values);
            Call &backward = run.dump().backward(*call).in({gradient});
            gradient = tensor({8, 32}, values, DType::Float16);
            backward.out({gradient});
        }
    }

private Q_SLOTS:
    void severalSmallDifferencesAreListedSeparately()
    {
        const ComparisonPtr counterpart = compareVariant(sloppyPort, 0, {.dtype = DType::BFloat16});
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr result = compareVariant(sloppyPort, 1, {.dtype = DType::BFloat16});
        VERIFY_MESSAGE_CONTAINS(result, "0.8 times the reference");
        VERIFY_MESSAGE_CONTAINS(result, "eps = 0.01, the bench with 1e-05");
        VERIFY_MESSAGE_CONTAINS(result, "in float32, the bench in bfloat16");
        VERIFY_MESSAGE_CONTAINS(result, "Only the target runs");
        QCOMPARE(result->evaluation->findings.size(), 4U);
        QVERIFY(std::ranges::is_sorted(result->evaluation->findings, std::greater(), &Finding::importance));
        for (const Finding &finding : result->evaluation->findings)
            QVERIFY(finding.targetSource.line > 0 && finding.benchSource.line > 0);
    }

    void unwrittenRowsCountOnlyOnceTheyLeak()
    {
        const ComparisonPtr counterpart = compareVariant(groupedExperts, 1);
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr result = compareVariant(groupedExperts, 2);
        VERIFY_FIRST_FINDING(result, Overflow, "NPU.npu_block_scale.0.forward");
    }

    void aRoutingTieIsToldFromAWrongChoice()
    {
        const ComparisonPtr counterpart = compareVariant(routing, 0);
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr tie = compareVariant(routing, 1);
        VERIFY_VERDICT(tie, Match);
        VERIFY_MESSAGE_CONTAINS(tie, "breaks a tie differently for 1 of 8 tokens");

        const ComparisonPtr wrong = compareVariant(routing, 2);
        VERIFY_VERDICT(wrong, Diverged);
        QCOMPARE(wrong->evaluation->findings[0].node, "Torch.topk.0.forward");
    }

    void aSumInAnotherOrderFailsOnlyTheExactRules()
    {
        const auto train = [](SimulatedRun &run, bool isReordered) {
            const Item x = run.block(0, run.input({8, 32}));
            if (isReordered) {
                run.injectFault("Distributed.all_reduce.0.forward", [](Values &values) {
                    for (std::size_t position = 0; position < values.size(); position += 3)
                        values[position] *= 1 + 0x1p-8;
                });
            }
            run.block(2, run.block(1, run.map("Distributed.all_reduce", x, [](double v) { return 3 * v; })));
        };
        SimulatedRun reordered({.dtype = DType::BFloat16});
        SimulatedRun same({.dtype = DType::BFloat16});
        SimulatedRun bench({.dtype = DType::BFloat16});
        train(reordered, true);
        train(same, false);
        train(bench, false);
        const ComparisonPtr counterpart = compareRuns(same, bench, RuleSetKind::Exact);
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr tolerant = compareRuns(reordered, bench);
        VERIFY_VERDICT(tolerant, Match);
        VERIFY_MESSAGE_CONTAINS(tolerant,
                                "first bitwise difference is at Distributed.all_reduce.0.forward, and it is within");
        const ComparisonPtr strict = compareRuns(reordered, bench, RuleSetKind::Exact);
        VERIFY_FIRST_FINDING(strict, Communication, "Distributed.all_reduce.0.forward");
        QCOMPARE(strict->evaluation->findings.size(), 1U);
        QVERIFY(strict->evaluation->findings[0].inheritedCount >= 10);
    }

    void aValueChangesBetweenTwoOperators()
    {
        const ComparisonPtr counterpart = compareVariant(overwrittenBuffer, 0);
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr result = compareVariant(overwrittenBuffer, 1);
        VERIFY_FIRST_FINDING(result, ChangedBetween, "Torch.tanh.0.forward");
        VERIFY_MESSAGE_CONTAINS(result, "The producer is called at /home/user/model.py, line 1");
        VERIFY_MESSAGE_CONTAINS(result, "contiguous elements 0 to 1023");
        VERIFY_MESSAGE_CONTAINS(result, "memory may have been overwritten");
    }

    void oneRunShowsWhereGrowthBegan()
    {
        SimulatedRun calm({.task = "statistics", .dtype = DType::Float16});
        SimulatedRun growing({.task = "statistics", .dtype = DType::Float16});
        packedAttention(calm, 0.7);
        packedAttention(growing, 4);
        const ComparisonPtr counterpart = ComparisonPipeline({.target = calm.write()}).compare(0);
        VERIFY_VERDICT(counterpart, Match);
        const ComparisonPtr result = ComparisonPipeline({.target = growing.write()}).compare(0);
        VERIFY_FIRST_FINDING(result, Growth, "NPU.npu_fusion_attention.7.backward");
        const Finding *overflow = findKind(*result, FindingKind::Overflow);
        QVERIFY(overflow);
        QCOMPARE(result->evaluation->pairs[overflow->pair].targetOverflow, OverflowLevel::Critical);
        const NodeId forward = result->alignment->getPrimaryNode(result->evaluation->findings[0].pair).forward;
        QCOMPARE(result->target().getName(forward), "NPU.npu_fusion_attention.7.forward");
    }

    void littleToCompareIsInconclusive()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            Item x = run.input({8, 32});
            for (int index = 0; index < std::array{4, 0, 2, 0}[variant]; ++index)
                x = run.block(index, x);
            if (variant == 3)
                run.map("Torch.erf", run.input({3}), [](double v) { return std::erf(v); });
        };
        const ComparisonPtr counterpart = compareVariant(model, 0);
        VERIFY_VERDICT(counterpart, Match);
        for (const int variant : {1, 2, 3}) { // Empty, killed half-way, and unrelated.
            const ComparisonPtr result = compareVariant(model, variant);
            VERIFY_VERDICT(result, Inconclusive);
            QCOMPARE(result->evaluation->coverage.pairedNodes > 0, variant == 2);
        }
    }

    void tensorsWithoutStatisticsCannotMatch()
    {
        const auto model = [](SimulatedRun &run, int) {
            run.linear("fc", run.input({8, 32}));
            for (int call = 0; call < 8; ++call)
                run.dump().api("Tensor.to").in({summarized({8, 32}, {})}).out({summarized({8, 32}, {})});
        };
        const ComparisonPtr result = compareVariant(model, 0, {.task = "statistics"});
        VERIFY_VERDICT(result, Inconclusive);
        VERIFY_MESSAGE_CONTAINS(result, "Only 6 of 22 tensors could be compared");
    }

    void unusualValuesAreEvaluatedOnTheirOwnScale()
    {
        const auto model = [](SimulatedRun &run, int variant) {
            const Item x = run.scale(run.input({8, 32}), 1e-9);
            run.dump().api("Tensor.to").in({x}).out({summarized({8, 32}, {}, DType::Float8E4M3)});
            run.dump().api("Torch.arange").out({tensor({3}, {1, 2, 3}, variant == 0 ? DType::Float32 : DType::Int64)});
            if (variant == 2)
                run.injectFault("Torch.tanh.0.forward", SimulatedRun::times(1.5));
            run.map("Torch.tanh", x, [](double v) { return std::tanh(v); });
        };
        const ComparisonPtr counterpart = compareVariant(model, 1);
        VERIFY_VERDICT(counterpart, Match);
        QCOMPARE(counterpart->evaluation->pairs[AlignedNodeId(1)].status, Status::NotCompared);
        const ComparisonPtr result = compareVariant(model, 2);
        VERIFY_FIRST_FINDING(result, WrongResult, "Torch.tanh.0.forward");
    }
};

DRIFTSCOPE_TEST(FieldCasesTest)
#include "FieldCasesTest.moc"
