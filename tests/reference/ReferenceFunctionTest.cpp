// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/ReferenceFunction.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/reference/tensor/Operations.h"
#include "tests/reference/RandomTensors.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace driftscope::reference {
namespace {

using Numbers = std::vector<double>;

Argument makeTensorArgument(const Sizes &shape, const Numbers &elements, DType dtype = DType::Float32)
{
    return Argument::fromTensor(Tensor::fromElements(shape, elements, dtype), true);
}

Argument makeIntegerList(const Sizes &integers)
{
    Argument list = Argument::fromItems({});
    for (const std::int64_t integer : integers)
        list.items.push_back(Argument::fromInteger(integer));
    return list;
}

ReferenceResult evaluateByName(std::string_view name, const Arguments &arguments, const EvaluationOptions &options = {})
{
    auto result = evaluateFunction(*findReferenceFunction(name), arguments, options);
    if (!result)
        throw std::runtime_error(std::string(name) + ": " + result.error().toUtf8());
    return *result;
}

std::string getRejectionReason(std::string_view name, const Arguments &arguments)
{
    const auto result = evaluateFunction(*findReferenceFunction(name), arguments);
    return result ? "" : result.error().toUtf8();
}

bool isClose(const Tensor &actual, const Tensor &expected, double tolerance = 1e-9)
{
    return actual.elementCount() == expected.elementCount()
        && !isAnyNonzero(!(abs(flatten(actual) - flatten(expected)) <= tolerance));
}

bool isClose(const Tensor &actual, const Numbers &expected, double tolerance = 1e-9)
{
    return isClose(actual, Tensor::fromElements({std::ssize(expected)}, expected), tolerance);
}

/// Whether each gradient predicts the central difference of a weighted sum of output 0 along a random direction.
bool matchesFiniteDifferences(std::string_view name, const Arguments &arguments, std::mt19937 &random)
{
    constexpr double step = 1e-6;
    const ReferenceResult result = evaluateByName(name, arguments);
    const Tensor weights = makeRandomTensor(result.outputs[0].shape(), random);
    const std::vector<ArgumentTensor> gradients = computeGradients(result, {weights}, GradientScope::WholeCall).value();
    return !gradients.empty() && std::ranges::all_of(gradients, [&](const ArgumentTensor &gradient) {
        const Tensor direction = makeRandomTensor(gradient.tensor.shape(), random);
        const auto evaluateShifted = [&](double distance) {
            Arguments shifted = arguments;
            Tensor &operand = std::ranges::find(shifted, gradient.argumentName, &NamedArgument::name)->value.tensor;
            operand = operand + distance * direction;
            return sumAll(evaluateByName(name, shifted).outputs[0] * weights);
        };
        return isClose(sumAll(gradient.tensor * direction),
                       (evaluateShifted(step) - evaluateShifted(-step)) / (2 * step), 1e-5);
    });
}

/// Mostly of the kind that the default of @p parameter suggests, so that many calls pass the first checks.
Argument makeArbitraryArgument(const OperatorParameter &parameter, std::mt19937 &random)
{
    constexpr std::array<std::int64_t, 12> integers{
        0, 1, 1, 1, 2, 2, 3, -1, -2, 5, std::int64_t(1) << 40, -(std::int64_t(1) << 62)};
    const auto drawInteger = [&] { return integers[random() % integers.size()]; };
    const auto drawTensor = [&] {
        Sizes shape(random() % 5);
        for (std::int64_t &size : shape)
            size = random() % 4 == 0 ? static_cast<std::int64_t>(random() % 4) : 2;
        constexpr std::array dtypes{DType::Float32, DType::Float32, DType::BFloat16, DType::Int64, DType::Bool};
        Tensor tensor = makeRandomTensor(shape, random, dtypes[random() % dtypes.size()]);
        if (random() % 8 == 0 && tensor.elementCount() > 0 && isInexact(tensor.dtype()))
            tensor.getMutableElements()[0] = random() % 2 == 0 ? notANumber : infinity;
        return Argument::fromTensor(tensor, true);
    };
    switch (random() % 12 + (parameter.defaultText.empty() ? 4 : 0)) {
    case 0:
    case 1:
    case 2:
    case 4:
    case 5:
    case 6:
        return Argument::fromInteger(drawInteger());
    case 3:
        return Argument::fromReal(random() % 2 == 0 ? 0.5 : notANumber);
    case 7:
        return makeIntegerList(Sizes(random() % 4, drawInteger()));
    case 8:
        return Argument::fromItems({drawTensor(), drawTensor()});
    default:
        return parameter.name == "input_layout" ? Argument::fromText(random() % 2 == 0 ? "TND" : "BSH") : drawTensor();
    }
}

} // namespace
} // namespace driftscope::reference

using driftscope::DType;
using driftscope::findOperator;
using driftscope::OperatorParameter;
using driftscope::OperatorSignature;
using namespace driftscope::reference;

class ReferenceFunctionTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void everyFunctionHasOneRegisteredName()
    {
        const std::span<const ReferenceFunction> functions = listReferenceFunctions();
        for (const ReferenceFunction &function : functions) {
            QVERIFY2(findOperator(function.name) != nullptr, std::string(function.name).c_str());
            QVERIFY2(findReferenceFunction(function.name) == &function, std::string(function.name).c_str());
        }
        QVERIFY(findReferenceFunction("no_such_operator") == nullptr);
    }

    void smallCallsGiveKnownValues()
    {
        const Argument matrix = makeTensorArgument({2, 2}, {1, 2, 3, 5}), vector = makeTensorArgument({2}, {10, 20});
        QVERIFY(isClose(evaluateByName("linear", {{"input", matrix}, {"weight", matrix}, {"bias", vector}}).outputs[0],
                        {15, 33, 23, 54}));
        QVERIFY(
            isClose(evaluateByName("sub", {{"input", matrix}, {"other", vector}, {"alpha", Argument::fromReal(0.5)}})
                        .outputs[0],
                    {-4, -8, -2, -5}));
        QVERIFY(
            isClose(evaluateByName(
                        "layer_norm",
                        {{"input", matrix}, {"normalized_shape", makeIntegerList({2})}, {"eps", Argument::fromReal(0)}})
                        .outputs[0],
                    {-1, 1, -1, 1}));
        QVERIFY(isClose(evaluateByName("gelu", {{"input", makeTensorArgument({2}, {1, -1})}}).outputs[0],
                        {0.8413447461, -0.1586552539}));
        QVERIFY(
            isClose(evaluateByName("cross_entropy",
                                   {{"input", matrix}, {"target", makeTensorArgument({2}, {0, -100}, DType::Int64)}})
                        .outputs[0],
                    Numbers{std::log1p(std::exp(1))}));
        QVERIFY(isClose(evaluateByName("conv1d",
                                       {{"input", makeTensorArgument({1, 1, 3}, {1, 2, 4})},
                                        {"weight", makeTensorArgument({1, 1, 2}, {1, 10})},
                                        {"padding", Argument::fromInteger(1)}})
                            .outputs[0],
                        {10, 21, 42, 4}));
        QVERIFY(isClose(evaluateByName("add",
                                       {{"input", makeTensorArgument({2}, {100, 1}, DType::Int8)},
                                        {"other", Argument::fromInteger(100)}})
                            .outputs[0],
                        {-56, 101}));
    }

    void foreachAppliesToEachItem()
    {
        const Argument tensors = Argument::fromItems({makeTensorArgument({2}, {3, 4}), makeTensorArgument({1}, {-2})});
        const ReferenceResult result = evaluateByName("norm", {{"input", tensors}}, {.isForeach = true});
        QVERIFY(isClose(stack(result.outputs, 0), {5, 2}));
    }

    void gradientsMatchFiniteDifferences()
    {
        std::mt19937 random(4);
        const auto draw
            = [&random](const Sizes &shape) { return Argument::fromTensor(makeRandomTensor(shape, random), true); };
        const Argument one = Argument::fromInteger(1), two = Argument::fromInteger(2),
                       yes = Argument::fromBoolean(true);
        const Argument classes = makeTensorArgument({3}, {1, 0, 1}, DType::Int64);
        std::vector<std::pair<std::string_view, Arguments>> calls{
            {"addcdiv",
             {{"input", draw({3})}, {"tensor1", draw({2, 1})}, {"tensor2", makeTensorArgument({3}, {1, -2, 3})}}},
            {"matmul", {{"input", draw({2, 1, 3, 4})}, {"other", draw({3, 4, 2})}}},
            {"conv2d",
             {{"input", draw({2, 4, 5, 5})},
              {"weight", draw({2, 2, 3, 2})},
              {"stride", two},
              {"padding", one},
              {"groups", two}}},
            {"conv_transpose1d",
             {{"input", draw({2, 3, 4})}, {"weight", draw({3, 2, 3})}, {"stride", two}, {"output_padding", one}}},
            {"max_pool2d", {{"input", draw({1, 2, 5, 5})}, {"kernel_size", two}, {"stride", one}}},
            {"batch_norm", {{"input", draw({3, 2, 4})}, {"weight", draw({2})}, {"training", yes}}},
            {"cross_entropy",
             {{"input", draw({3, 4})}, {"target", classes}, {"label_smoothing", Argument::fromReal(0.1)}}},
            {"embedding", {{"input", classes}, {"weight", draw({3, 4})}}},
            {"scaled_dot_product_attention",
             {{"query", draw({1, 4, 3, 2})},
              {"key", draw({1, 2, 3, 2})},
              {"value", draw({1, 2, 3, 2})},
              {"is_causal", yes},
              {"enable_gqa", yes}}},
            {"npu_rotary_mul", {{"input", draw({2, 4})}, {"r1", draw({4})}, {"r2", draw({4})}}},
        };
        for (const char *name : {"gelu", "silu", "mish", "erfc", "cos"})
            calls.push_back({name, {{"input", draw({6})}}});
        for (const char *name :
             {"softmax", "log_softmax", "std", "cumprod", "logcumsumexp", "normalize", "sort", "npu_swiglu"})
            calls.push_back({name, {{"input", draw({2, 4, 3})}, {"dim", one}}});
        for (const auto &[name, arguments] : calls)
            QVERIFY2(matchesFiniteDifferences(name, arguments, random), std::string(name).c_str());
    }

    void largeAttentionEqualsItsHeads()
    {
        std::mt19937 random(5);
        const Tensor operand = makeRandomTensor({65, 256, 2}, random),
                     outputGradient = makeRandomTensor({65, 256, 2}, random);
        const auto evaluateHeads = [&](std::int64_t first, std::int64_t count) {
            const Argument heads = Argument::fromTensor(slice(operand, 0, first, count), true);
            const ReferenceResult result = evaluateByName(
                "scaled_dot_product_attention",
                {{"query", heads}, {"key", heads}, {"value", heads}, {"is_causal", Argument::fromBoolean(true)}});
            Tensors tensors = result.outputs;
            for (const ArgumentTensor &gradient :
                 computeGradients(result, {slice(outputGradient, 0, first, count)}, GradientScope::WholeCall).value())
                tensors.push_back(gradient.tensor);
            return stack(tensors, 1);
        };
        QVERIFY(isClose(select(evaluateHeads(0, 65), 0, 40), evaluateHeads(40, 1)));
    }

    void lastStepOfCrossEntropyIsTheLikelihood()
    {
        const ReferenceResult result = evaluateByName("cross_entropy",
                                                      {{"input", makeTensorArgument({2, 2}, {0, 0, 0, 0})},
                                                       {"target", makeTensorArgument({2}, {1, 0}, DType::Int64)}});
        QVERIFY(isClose(computeGradients(result, {1}, GradientScope::LastStep)->at(0).tensor, {0, -0.5, -0.5, 0}));
        QVERIFY(
            isClose(computeGradients(result, {1}, GradientScope::WholeCall)->at(0).tensor, {0.25, -0.25, -0.25, 0.25}));
    }

    void errorScaleReflectsCancellation()
    {
        const Argument terms = makeTensorArgument({3}, {3000, 1, -3000});
        const Tensor total = evaluateByName("sum", {{"input", terms}}, {.tracksErrorScale = true}).outputs[0];
        QVERIFY(!total.isExact());
        QCOMPARE(total.reductionLength(), 3);
        QVERIFY(isClose(total.computeErrorScale(), Numbers{3000 * std::sqrt(2)}, 0.01));
        const Tensor rectified = evaluateByName("relu", {{"input", terms}}, {.tracksErrorScale = true}).outputs[0];
        QVERIFY(rectified.isExact());
        QVERIFY(isClose(rectified.computeErrorScale(), {0, 0, 0}));
    }

    void tiedIndicesAreAdoptedOnlyIfPermitted()
    {
        const auto selectTopTwo = [](const Numbers &recorded) {
            return listElements(
                evaluateByName("topk",
                               {{"input", makeTensorArgument({4}, {7, 1, 7, 7})}, {"k", Argument::fromInteger(2)}},
                               {.recordedOutputs = {{}, Tensor::fromElements({2}, recorded, DType::Int64)}})
                    .outputs[1]);
        };
        QCOMPARE(selectTopTwo({3, 0}), (Numbers{3, 0}));
        for (const Numbers &invalid : {Numbers{3, 1}, Numbers{3, 3}, Numbers{3, 4}})
            QCOMPARE(selectTopTwo(invalid), (Numbers{0, 2}));
    }

    void dropoutAdoptsOnlyAPlausibleMask()
    {
        const Tensor input = makeFull({4000}, 1, DType::Float32), indices = makeRange(4000);
        const auto isReproduced = [&](const Tensor &recorded) {
            return isClose(
                evaluateByName("dropout", {{"input", Argument::fromTensor(input)}}, {.recordedOutputs = {recorded}})
                    .outputs[0],
                recorded);
        };
        QVERIFY(isReproduced(where(indices < 2020, 2, 0)));
        QVERIFY(!isReproduced(where(indices < 2020, 10, 0)));
        QVERIFY(!isReproduced(where(indices < 3000, 2, 0)));
    }

    void packedNpuAttentionIsCausalWithinEachSequence()
    {
        const Argument zeros = makeTensorArgument({4, 1, 1}, {0, 0, 0, 0}), ends = makeIntegerList({1, 4});
        const Arguments arguments{{"query", zeros},
                                  {"key", zeros},
                                  {"value", makeTensorArgument({4, 1, 1}, {8, 2, 4, 9})},
                                  {"head_num", Argument::fromInteger(1)},
                                  {"input_layout", Argument::fromText("TND")},
                                  {"atten_mask", makeTensorArgument({2, 2}, {0, 1, 0, 0}, DType::Bool)},
                                  {"sparse_mode", Argument::fromInteger(3)},
                                  {"actual_seq_qlen", ends},
                                  {"actual_seq_kvlen", ends}};
        QVERIFY(isClose(evaluateByName("npu_fusion_attention", arguments).outputs[0], {8, 2, 3, 5}));
    }

    void partitionNamesTheIndependentArguments()
    {
        const auto describe
            = [](const Sizes &shape) { return Argument::fromTensor(Tensor::fromShape(shape, DType::Float32)); };
        const Partition rows
            = findPartition(*findReferenceFunction("linear"),
                            {{"input", describe({8, 1 << 20, 4096})}, {"weight", describe({16, 4096})}});
        QCOMPARE(rows.axisCount, 2);
        QCOMPARE(rows.argumentNames, std::vector<std::string>{"input"});
        const Partition groupedHeads = findPartition(
            *findReferenceFunction("scaled_dot_product_attention"),
            {{"query", describe({2, 4, 8, 8})}, {"key", describe({2, 2, 8, 8})}, {"attn_mask", describe({8, 8})}});
        QCOMPARE(groupedHeads.axisCount, 1);
        QCOMPARE(groupedHeads.argumentNames, (std::vector<std::string>{"query", "key"}));
    }

    void unsupportedCallsGiveAReason()
    {
        const Argument vector = makeTensorArgument({2}, {1, 2}),
                       repeated = makeTensorArgument({2}, {0, 0}, DType::Int64);
        QCOMPARE(getRejectionReason("relu", {}), "The argument input is missing.");
        QCOMPARE(getRejectionReason("relu", {{"input", vector}, {"slope", Argument::fromReal(2)}}),
                 "The value of the argument slope is not supported.");
        QCOMPARE(getRejectionReason("add", {{"input", vector}, {"other", makeTensorArgument({3}, {1, 2, 3})}}),
                 "The shapes [2] and [3] are incompatible.");
        QCOMPARE(getRejectionReason("neg", {{"input", makeTensorArgument({1}, {0x1p60}, DType::Int64)}}),
                 "An integer is too large for float64.");
        QCOMPARE(getRejectionReason("zeros", {{"size", makeIntegerList({1 << 20, 1 << 20})}}),
                 "The tensors exceed the size limit of recomputation.");
        QCOMPARE(getRejectionReason(
                     "index_copy",
                     {{"input", vector}, {"dim", Argument::fromInteger(0)}, {"index", repeated}, {"source", vector}}),
                 "A repeated index receives different values, so the result is unspecified.");
    }

    void arbitraryArgumentsGiveAResultOrAReason()
    {
        std::mt19937 random(6);
        const int trialCount = std::max(qEnvironmentVariableIntValue("DRIFTSCOPE_TRIAL_COUNT"), 30);
        int resultCount = 0;
        for (const ReferenceFunction &function : listReferenceFunctions()) {
            const std::vector<OperatorSignature> &signatures = findOperator(function.name)->signatures;
            for (int trial = 0; trial < trialCount && !signatures.empty(); ++trial) {
                Arguments arguments;
                for (const OperatorParameter &parameter : signatures[random() % signatures.size()].parameters) {
                    if (parameter.defaultText.empty() || random() % 4 == 0)
                        arguments.push_back({std::string(parameter.name), makeArbitraryArgument(parameter, random)});
                }
                QVERIFY(findPartition(function, arguments).axisCount >= 0);
                const auto result = evaluateFunction(function, arguments, {.tracksErrorScale = true});
                QVERIFY(result || !result.error().empty());
                if (!result)
                    continue;
                ++resultCount;
                const auto gradients = computeGradients(*result, result->outputs, GradientScope::WholeCall);
                QVERIFY(gradients || !gradients.error().empty());
            }
        }
        QVERIFY(resultCount > 1000);
    }
};

DRIFTSCOPE_TEST(ReferenceFunctionTest)
#include "ReferenceFunctionTest.moc"
