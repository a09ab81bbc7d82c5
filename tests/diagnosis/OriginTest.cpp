// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/TestRegistry.h"

#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

/// Each kind of finding, on a stack of residual blocks.
class OriginTest : public QObject
{
    Q_OBJECT

    static void runBlocks(SimulatedRun &run, int depth = 4, unsigned inputSeed = 1)
    {
        Item x = run.input({8, 32}, inputSeed);
        for (int index = 0; index < depth; ++index)
            x = run.block(index, x);
    }

    static ComparisonPtr compareWithBench(SimulatedRun &target, SimulatedRun::Device device = {},
                                          std::optional<RuleSetKind> rules = {})
    {
        SimulatedRun bench(std::move(device));
        runBlocks(target);
        runBlocks(bench);
        return compareRuns(target, bench, rules);
    }

    static Status getStatus(const Comparison &comparison, std::string_view name)
    {
        for (const NodeId node : comparison.target().nodes.ids()) {
            if (comparison.target().getName(node) == name)
                return comparison.evaluation->pairs[comparison.alignment->pairOfTarget[node]].status;
        }
        return Status::Unpaired;
    }

private Q_SLOTS:
    void statusesPartAtTheOrigin()
    {
        SimulatedRun target({.noiseSeed = 1});
        target.injectFault("Torch.tanh.1.forward", SimulatedRun::times(1.01));
        const ComparisonPtr result = compareWithBench(target);
        VERIFY_FIRST_FINDING(result, WrongResult, "Torch.tanh.1.forward");
        VERIFY_MESSAGE_CONTAINS(result, "1.01 times the reference");
        QCOMPARE(result->evaluation->findings.size(), 1U);
        QCOMPARE(getStatus(*result, "Torch.tanh.0.forward"), Status::Rounding);
        QCOMPARE(getStatus(*result, "Torch.tanh.1.forward"), Status::Origin);
        QCOMPARE(getStatus(*result, "Torch.tanh.2.forward"), Status::Inherited);
        QCOMPARE(result->evaluation->inputs, Agreement::Agree);
        QCOMPARE(result->evaluation->weights, Agreement::Agree);
    }

    void anyPlantedFactorIsNamedAndNoiseAloneNever()
    {
        std::mt19937 random(7);
        const std::array<std::string, 4> apis
            = {"Functional.linear", "Torch.tanh", "Functional.layer_norm", "Tensor.__add__"};
        for (unsigned round = 1; round <= 18; ++round) {
            const DType dtype = std::array{DType::Float32, DType::BFloat16, DType::Float16}[round % 3];
            const std::string task = round % 2 == 0 ? "tensor" : "statistics";
            SimulatedRun healthy({task, dtype, round});
            const ComparisonPtr counterpart = compareWithBench(healthy, {task, dtype});
            VERIFY_VERDICT(counterpart, Match);

            const std::string node = apis[random() % 4] + '.' + std::to_string(random() % 4) + ".forward";
            SimulatedRun faulty({task, dtype, round});
            faulty.injectFault(
                node,
                SimulatedRun::times(1 + 100 * getTraits(dtype).unitRoundoff * (dtype == DType::Float32 ? 10 : 1)));
            const ComparisonPtr result = compareWithBench(faulty, {task, dtype});
            VERIFY_FIRST_FINDING(result, WrongResult, node);
        }
    }

    void repeatsOfOneCauseAreOneFinding()
    {
        SimulatedRun target({.noiseSeed = 1});
        for (int call = 0; call < 8; ++call) {
            target.injectFault("Functional.linear." + std::to_string(call) + ".forward", [](Values &values) {
                values = *tensor({std::ssize(values)}, values, DType::Float16).values;
            });
        }
        const ComparisonPtr result = compareWithBench(target);
        VERIFY_FIRST_FINDING(result, LostPrecision, "Functional.linear.0.forward");
        VERIFY_MESSAGE_CONTAINS(result, "10 mantissa bits");

        QCOMPARE(result->evaluation->findings.size(), 1U);
    }

    void otherInputsAreNamedBeforeAnyOperator()
    {
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun bench({});
        runBlocks(target, 4, 2);
        runBlocks(bench);
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, InputData, "Functional.layer_norm.0.forward");
        QCOMPARE(result->evaluation->inputs, Agreement::Differ);
    }

    void aWeightIsNamedByItsModule()
    {
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun bench({});
        target.linear("head", target.block(0, target.input({8, 32})), 1.1);
        bench.linear("head", bench.block(0, bench.input({8, 32})));
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, Weight, "Functional.linear.2.forward");
        VERIFY_MESSAGE_CONTAINS(result, "parameter weight of");
        QCOMPARE(result->evaluation->weights, Agreement::Differ);
    }

    void harmlessWeightDriftIsNobodysCause()
    {
        SimulatedRun target({.task = "statistics", .noiseSeed = 1, .step = 1});
        SimulatedRun bench({.task = "statistics", .step = 1});
        target.injectFault("Torch.tanh.0.forward", SimulatedRun::times(3));
        for (SimulatedRun *run : {&target, &bench})
            run->block(0, run->linear("in", run->input({8, 32}), run == &target ? 1 + 1.6e-6 : 1));
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, WrongResult, "Torch.tanh.0.forward");
        QCOMPARE(getStatus(*result, "Tensor.__add__.0.forward"), Status::Inherited);
    }

    void aWrongGradientLeavesTheForwardCallAlone()
    {
        const auto train = [](SimulatedRun &run, double gradientFactor) {
            const Item x = run.linear("fc", run.input({8, 32}));
            const Item y = run.map("Torch.tanh", x, [](double v) { return std::tanh(v); });
            const Item arriving = run.input({8, 32}, 5);
            Values gradient = *arriving.values;
            for (std::size_t position = 0; position < gradient.size(); ++position)
                gradient[position] *= gradientFactor * (1 - (*y.values)[position] * (*y.values)[position]);
            run.dump().backward(run.lastCall()).in({arriving}).out({tensor({8, 32}, gradient)});
        };
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun bench({});
        train(target, 0.9);
        train(bench, 1);
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, BackwardOnly, "Torch.tanh.0.backward");

        QCOMPARE(getStatus(*result, "Torch.tanh.0.forward"), Status::Rounding);
    }

    void aMissingOrOtherPlainResultNeverPasses()
    {
        SimulatedRun target({});
        SimulatedRun bench({});
        const Item x = bench.input({4, 8});
        target.dump().api("Torch.custom").in({x}).out({x, nullptr, true});
        bench.dump().api("Torch.custom").in({x}).out({x, x, false});
        const ComparisonPtr result = compareRuns(target, bench);
        QCOMPARE(result->evaluation->rows[AlignedValueId(2)].status, Status::NotCompared);
        QCOMPARE(result->evaluation->rows[AlignedValueId(3)].status, Status::NotCompared);
    }

    void aBaselineRunReplacesTheEstimate()
    {
        // A device far noisier than the model allows: only a measurement can tell that this is its normal state.
        SimulatedRun target({.task = "statistics", .noiseSeed = 1, .noiseInRoundoffs = 500});
        SimulatedRun again({.task = "statistics", .noiseSeed = 2, .noiseInRoundoffs = 500});
        SimulatedRun faulty({.task = "statistics", .noiseSeed = 3, .noiseInRoundoffs = 500});
        SimulatedRun bench({.task = "statistics"});
        faulty.injectFault("Torch.tanh.2.forward", SimulatedRun::times(1.01));
        for (SimulatedRun *run : {&target, &again, &faulty, &bench})
            runBlocks(*run);
        const auto withNoise = [&](const SimulatedRun &run) {
            return ComparisonPipeline({.target = run.write(), .bench = bench.write(), .baseline = again.write()})
                .compare(0);
        };
        const ComparisonPtr estimated = compareRuns(target, bench);
        VERIFY_VERDICT(estimated, Diverged);
        const ComparisonPtr measured = withNoise(target);
        VERIFY_VERDICT(measured, Match);
        const ComparisonPtr result = withNoise(faulty);
        VERIFY_FIRST_FINDING(result, WrongResult, "Torch.tanh.2.forward");
    }

    void aFaultyBaselineRunExcusesNothing()
    {
        SimulatedRun target({.noiseSeed = 1});
        SimulatedRun again({.noiseSeed = 2});
        SimulatedRun bench({});
        for (SimulatedRun *run : {&target, &again})
            run->injectFault("Torch.tanh.1.forward", SimulatedRun::times(2));
        for (SimulatedRun *run : {&target, &again, &bench})
            runBlocks(*run);
        const ComparisonPtr result
            = ComparisonPipeline({.target = target.write(), .bench = bench.write(), .baseline = again.write()})
                  .compare(0);
        VERIFY_FIRST_FINDING(result, WrongResult, "Torch.tanh.1.forward");
        VERIFY_MESSAGE_CONTAINS(result, "The baseline run contains a fault");
        QVERIFY_THROWS_EXCEPTION(
            Error, ComparisonPipeline({.target = target.write(), .bench = bench.write(), .baseline = target.write()}));
    }

    void anOverflowStandsAgainstABenchWithNoRecords()
    {
        SimulatedRun target({.task = "statistics", .dtype = DType::Float16});
        const SimulatedRun bench({.task = "statistics"});
        target.scale(target.input({4, 8}), 1e6);
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, Overflow, "Tensor.__mul__.0.forward");
    }

    void aCoarserRunIsEvaluatedByItsOwnRounding()
    {
        SimulatedRun target({.dtype = DType::BFloat16, .noiseSeed = 1});
        const ComparisonPtr result = compareWithBench(target);
        VERIFY_VERDICT(result, Match);
        VERIFY_MESSAGE_CONTAINS(result, "different precisions throughout");
    }

    void aStructureDumpShowsCallsButCannotMatch()
    {
        SimulatedRun same({.task = "structure"});
        SimulatedRun deeper({.task = "structure"});
        SimulatedRun bench({.task = "structure"});
        runBlocks(same, 2);
        runBlocks(deeper, 4);
        runBlocks(bench, 2);
        const ComparisonPtr counterpart = compareRuns(same, bench);
        VERIFY_VERDICT(counterpart, Inconclusive);
        const ComparisonPtr result = compareRuns(deeper, bench);
        VERIFY_FIRST_FINDING(result, OneSidedOperator, "Module.blocks.2.Block.forward.0");
        QCOMPARE(result->evaluation->findings.at(0).repeats.size(), 1U);
    }
};

DRIFTSCOPE_TEST(OriginTest)
#include "OriginTest.moc"
