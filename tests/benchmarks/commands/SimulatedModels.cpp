// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/SimulatedModels.h"

#include "tests/support/Arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <random>

namespace driftscope::bench {
namespace {

using namespace test;

constexpr double modelFaultFactor = 1.5;

Item makeWeight(std::int64_t rowCount, std::int64_t columnCount, int seed)
{
    return scaled(randomTensor({rowCount, columnCount}, 1000 + seed), 1 / std::sqrt(columnCount));
}

/// Applies @p function to each element of @p first and that of @p second, which may have one for each row.
Item combine(const Item &first, const Item &second, const std::function<double(double, double)> &function)
{
    std::vector<double> values = *first.values;
    const std::size_t repeatCount = values.size() / second.values->size();
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = function(values[index], (*second.values)[index / repeatCount]);
    return tensor(*first.shape, std::move(values));
}

Item computeMeans(const Item &input, const Dimensions &shape)
{
    std::vector<double> means(shape.empty() ? 1 : shape.front());
    const std::size_t count = input.values->size() / means.size();
    for (std::size_t index = 0; index < input.values->size(); ++index)
        means[index / count] += (*input.values)[index] / static_cast<double>(count);
    return tensor(shape, std::move(means));
}

Item applyTanh(const Item &input, bool isFaulty)
{
    return mapped(input, [&](double value) { return std::tanh(value) * (isFaulty ? modelFaultFactor : 1); });
}

/// Records a Linear module, whose input may have any rank.
Call &recordLinear(DumpWriter &run, const std::string &path, Item &hidden, const Item &weight)
{
    Dimensions shape = *hidden.shape;
    const Item rows = tensor({std::ssize(*hidden.values) / shape.back(), shape.back()}, *hidden.values);
    shape.back() = weight.shape->front();
    Item output = tensor(shape, *linear(rows, weight).values);
    run.enter(path, "Linear").in({hidden}).parameter("weight", weight).out({output});
    run.api("Functional.linear").in({hidden, weight, nullptr}).out({output});
    hidden = std::move(output);
    return run.leave();
}

Item recordCall(DumpWriter &run, const std::string &name, std::vector<Item> inputs, Item output)
{
    run.api(name).in(std::move(inputs)).out({output});
    return output;
}

void writeTrainingStep(const std::string &directory, int step, std::vector<Item> &weights, bool isFaulty)
{
    constexpr double learningRate = 0.01;
    struct Layer
    {
        Item input;
        Item output;
        const Call *linear = nullptr;
        const Call *activation = nullptr;
    };
    DumpWriter run({.task = "tensor"});
    std::vector<Layer> layers(weights.size());
    Item hidden = randomTensor({32, weights.front().shape->back()}, step).requiringGrad(false);
    for (std::size_t index = 0; index < layers.size(); ++index) {
        Layer &layer = layers[index];
        layer.input = hidden;
        layer.linear = &recordLinear(run, "layers." + std::to_string(index), hidden, weights[index]);
        layer.output = applyTanh(hidden, isFaulty && index == layers.size() / 2);
        layer.activation = &run.api("Torch.tanh").in({hidden}).out({layer.output});
        hidden = layer.output;
    }
    const Item labels = randomTensor(*hidden.shape, 100 + step).requiringGrad(false);
    const Item residual = combine(hidden, labels, std::minus());
    const Item loss = computeMeans(combine(residual, residual, std::multiplies()), {});
    Item gradient = scaled(residual, 2 / static_cast<double>(residual.values->size()));
    run.backward(run.api("Functional.mse_loss").in({hidden, labels}).out({loss})).in({tensor({}, {1})}).out({gradient});

    std::vector<Item> weightGradients(weights.size());
    for (std::size_t index = layers.size(); index-- > 0;) {
        const Layer &layer = layers[index];
        const Item inner = combine(gradient, layer.output,
                                   [](double outer, double result) { return outer * (1 - result * result); });
        run.backward(*layer.activation).in({gradient}).out({inner});
        gradient = linear(inner, transposed(weights[index]));
        weightGradients[index] = linear(transposed(inner), transposed(layer.input));
        run.backward(*layer.linear).in({inner}).out({gradient});
        run.gradient(*layer.linear).parameter("weight", weightGradients[index]);
    }
    for (std::size_t index = 0; index < weights.size(); ++index) {
        Item updated = combine(weights[index], weightGradients[index],
                               [](double weight, double slope) { return weight - learningRate * slope; });
        run.api("Tensor.add_")
            .in({weights[index], weightGradients[index]})
            .keyword("alpha", -learningRate)
            .out({updated})
            .under("optimizer");
        weights[index] = std::move(updated);
    }
    run.write(directory);
}

Item recordRmsNorm(DumpWriter &run, const std::string &path, const Item &input, bool isFused)
{
    constexpr double epsilon = 1e-6;
    const Item weight = tensor({input.shape->back()}, std::vector<double>(input.shape->back(), 1));
    const Item squares = combine(input, input, std::multiplies());
    const Item variance = computeMeans(squares, {input.shape->front(), 1});
    const Item shifted = mapped(variance, [](double value) { return value + epsilon; });
    const Item scale = mapped(shifted, [](double value) { return 1 / std::sqrt(value); });
    Item output = combine(input, scale, std::multiplies());
    run.enter(path, "RMSNorm").in({input}).parameter("weight", weight).out({output});
    if (isFused) {
        run.api("NPU.npu_rms_norm").in({input, weight}).keyword("epsilon", epsilon).out({output, scale});
    } else {
        run.api("Tensor.pow").in({input, 2}).out({squares});
        run.api("Tensor.mean").in({squares, -1}).keyword("keepdim", true).out({variance});
        run.api("Tensor.__add__").in({variance, epsilon}).out({shifted});
        run.api("Torch.rsqrt").in({shifted}).out({scale});
        run.api("Tensor.__mul__").in({input, scale}).out({output});
        run.api("Tensor.__mul__").in({weight, output}).out({output});
    }
    run.leave();
    return output;
}

class LanguageModel
{
public:
    static constexpr std::int64_t vocabularySize = 256;
    static constexpr std::int64_t width = 32;

    LanguageModel()
    {
        for (int layer = 0; layer < 4; ++layer)
            m_weights.push_back(makeWeight(width, width, layer));
    }

    /// Records one forward pass, and returns its logits.
    Item record(DumpWriter &run, const Item &tokens, bool isFaulty) const
    {
        std::vector<double> rows;
        for (const double token : *tokens.values) {
            const auto first = m_embedding.values->begin() + static_cast<std::int64_t>(token) * width;
            rows.insert(rows.end(), first, first + width);
        }
        Item hidden = tensor({tokens.shape->front(), tokens.shape->back(), width}, std::move(rows));
        run.enter("model", "LanguageModel").keyword("input_ids", tokens);
        run.enter("model.embed_tokens", "Embedding").in({tokens}).parameter("weight", m_embedding).out({hidden});
        run.api("Functional.embedding").in({tokens, m_embedding}).out({hidden});
        run.leave();
        for (std::size_t layer = 0; layer < m_weights.size(); ++layer) {
            recordLinear(run, "model.layers." + std::to_string(layer), hidden, m_weights[layer]);
            hidden = recordCall(run, "Torch.tanh", {hidden}, applyTanh(hidden, isFaulty && layer == 1));
        }
        recordLinear(run, "model.lm_head", hidden, m_head);
        run.leave().out({hidden});
        return hidden;
    }

private:
    Item m_embedding = randomTensor({vocabularySize, width}, 1);
    Item m_head = makeWeight(vocabularySize, width, 9);
    std::vector<Item> m_weights;
};

} // namespace

void writeTraining(const std::string &root, int layerCount, bool isTarget)
{
    std::vector<Item> weights(layerCount);
    for (int layer = 0; layer < layerCount; ++layer)
        weights[layer] = makeWeight(192, 192, layer);
    for (int step = 0; step < 3; ++step)
        writeTrainingStep(root + "/step" + std::to_string(step) + "/rank0", step, weights, isTarget && step > 0);
}

void writeFusedLayers(const std::string &root, int layerCount, bool isTarget)
{
    constexpr std::int64_t width = 16;
    DumpWriter run;
    Item hidden = randomTensor({4, width}, 1);
    for (int layer = 0; layer < layerCount; ++layer) {
        const std::string path = "layers." + std::to_string(layer);
        run.enter(path, "Layer").in({hidden});
        Item halves = recordRmsNorm(run, path + ".norm", hidden, isTarget);
        recordLinear(run, path + ".gate_up", halves, makeWeight(2 * width, width, layer));
        const Item gate = getShard(halves, 1, 0, 2);
        const Item up = getShard(halves, 1, 1, 2);
        const Item activated = mapped(gate, [](double value) { return value / (1 + std::exp(-value)); });
        const bool isFaulty = isTarget && layer == layerCount / 2;
        const Item product = scaled(combine(activated, up, std::multiplies()), isFaulty ? modelFaultFactor : 1);
        if (isTarget) {
            run.api("NPU.npu_swiglu").in({halves}).keyword("dim", -1).out({product});
        } else {
            run.api("Functional.silu").in({gate}).out({activated});
            run.api("Tensor.__mul__").in({activated, up}).out({product});
        }
        hidden = recordCall(run, "Tensor.__add__", {hidden, product}, added(hidden, product));
        run.leave().out({hidden});
    }
    run.write(root + "/step0/rank0");
}

void writeGeneration(const std::string &root, int tokenCount, bool isTarget)
{
    const LanguageModel model;
    DumpWriter run({.task = "tensor"});
    std::vector<double> tokens = {3, 1, 4, 15, 9, 26, 5, 35};
    for (int step = 0; step < tokenCount; ++step) {
        const Item ids = tensor({1, std::ssize(tokens)}, tokens, DType::Int64);
        const std::vector<double> logits = *model.record(run, ids, isTarget && step > tokenCount / 2).values;
        const std::vector<double> scores(logits.end() - LanguageModel::vocabularySize, logits.end());
        tokens = {static_cast<double>(std::ranges::max_element(scores) - scores.begin())};
        run.api("Torch.argmax")
            .in({tensor({1, LanguageModel::vocabularySize}, scores)})
            .keyword("dim", -1)
            .out({tensor({1}, tokens, DType::Int64)});
    }
    run.write(root + "/step0/rank0");
}

void writeBatching(const std::string &root, int sequenceCount, bool isTarget)
{
    constexpr std::int64_t sequenceLength = 128;
    const LanguageModel model;
    DumpWriter run({.task = "tensor"});
    std::mt19937 random(1);
    const std::int64_t batchSize = isTarget ? sequenceCount : 1;
    for (std::int64_t first = 0; first < sequenceCount; first += batchSize) {
        std::vector<double> tokens(batchSize * sequenceLength);
        std::ranges::generate(tokens, [&] { return static_cast<double>(random() % LanguageModel::vocabularySize); });
        model.record(run, tensor({batchSize, sequenceLength}, std::move(tokens), DType::Int64), isTarget);
    }
    run.write(root + "/step0/rank0");
}

} // namespace driftscope::bench
