// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/outcomes/TrainingRun.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/Arithmetic.h"

#include <QTemporaryDir>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>

namespace driftscope::test {
namespace {

constexpr int layerCount = 3;
constexpr std::int64_t layerWidth = 8;
constexpr double beta1 = 0.9;

using Fault = TrainingRun::Fault;
using Kernel = TrainingRun::Kernel;

Item combine(const Item &first, const Item &second, const std::function<double(double, double)> &function)
{
    std::vector<double> values = *first.values;
    std::ranges::transform(values, *second.values, values.begin(), function);
    return tensor(*first.shape, std::move(values)).requiringGrad(first.requiresGrad);
}

Item makeScalar(double value)
{
    return tensor({}, {value}).requiringGrad(false);
}

double sumSquares(const Item &item)
{
    return std::pow(item.statistics.norm.value_or(0), 2);
}

struct Layer
{
    Item weight;
    Item firstMoment;
    Item secondMoment;
    // Of the current step.
    Item input;
    Item activation;
    std::optional<Item> gradient;
    Call *module = nullptr;
};

/// The values of one parameter's AdamW step.
struct AdamValues
{
    double learningRate = 0;
    Item weight, gradient, firstMoment, secondMoment;
    Item decayed, newFirstMoment, scaledSecondMoment, newSecondMoment, root, corrected, denominator, newWeight;
};

class Trainer
{
public:
    explicit Trainer(const TrainingRun &run)
        : m_run(run)
    {
        for (int index = 0; index < layerCount; ++index) {
            const Item weight = addNoise(scaled(randomTensor({layerWidth, layerWidth}, 1 + index % 2), 0.3));
            const Item zeros = scaled(weight, 0).requiringGrad(false);
            m_layers[index] = {.weight = weight.requiringGrad(!hasFault(Fault::Frozen, index)),
                               .firstMoment = zeros,
                               .secondMoment = zeros};
        }
    }

    TrainingRun::StepResult runStep(int step, const std::string &directory)
    {
        m_dump = DumpWriter({.task = m_run.task, .level = m_run.level});
        m_step = step;
        Item hidden = randomTensor({16, layerWidth}, 100 + step).requiringGrad(false);
        for (int index = 0; index < layerCount; ++index)
            hidden = runForward(index, hidden);
        TrainingRun::StepResult result;
        Item gradient = runLoss(hidden, result.loss);
        for (int index = layerCount - 1; index >= 0 && !hasFault(Fault::Detached, index); --index)
            gradient = runBackward(index, gradient);
        if (m_run.isTied)
            m_layers[0].gradient = m_layers[2].gradient
                = added(*m_layers[0].gradient, *m_layers[2].gradient).requiringGrad(false);
        for (const Layer &layer : m_layers) {
            if (layer.gradient) {
                m_dump.gradient(*layer.module).parameter("weight", *layer.gradient);
                result.gradientNorm = std::sqrt(std::pow(result.gradientNorm, 2) + sumSquares(*layer.gradient));
            }
        }
        if (m_run.maxNorm)
            clipGradients(result.gradientNorm, *m_run.maxNorm);
        updateWeights();
        m_dump.write(directory);
        return result;
    }

private:
    bool hasFault(Fault fault, int layer) const { return m_run.fault == fault && m_run.faultyLayer == layer; }

    Item addNoise(const Item &item) const
    {
        if (!m_run.hasRoundingNoise)
            return item;
        return combine(item, randomTensor(*item.shape, 7),
                       [](double value, double noise) { return value * (1 + 6e-8 * noise); });
    }

    Item runForward(int index, const Item &input)
    {
        Layer &layer = m_layers[index];
        layer.input = input;
        layer.gradient.reset();
        layer.module
            = &m_dump.enter("layers." + std::to_string(index), "Layer").in({input}).parameter("weight", layer.weight);
        std::vector<double> values = *addNoise(linear(input, layer.weight)).values;
        values[5] += hasFault(Fault::Element, index) ? m_run.faultSize : 0;
        const Item product = tensor(*input.shape, values);
        m_dump.api("Functional.linear").in({input, layer.weight, nullptr}).out({product});
        const double factor = hasFault(Fault::Argument, index) ? 1 + m_run.faultSize : 1;
        const Item preactivation = scaled(product, factor);
        m_dump.api("Torch.mul").in({product, factor}).out({preactivation});
        const bool isSoftsign = hasFault(Fault::Activation, index);
        layer.activation = mapped(
            preactivation, [&](double value) { return isSoftsign ? value / (1 + std::abs(value)) : std::tanh(value); });
        m_dump.api(isSoftsign ? "Functional.softsign" : "Torch.tanh").in({preactivation}).out({layer.activation});
        Item output = layer.activation;
        if (hasFault(Fault::ExtraCall, index)) {
            output = mapped(output, [&](double value) { return value + m_run.faultSize; });
            m_dump.api("Torch.add").in({layer.activation, m_run.faultSize}).out({output});
        }
        m_dump.leave().out({output});
        return output;
    }

    Item runLoss(const Item &output, double &loss)
    {
        const bool isAbsolute = m_run.fault == Fault::LossOperator;
        const Item labels = randomTensor(*output.shape, 200 + m_step).requiringGrad(false);
        const Item residual = combine(output, labels, std::minus());
        const auto count = static_cast<double>(residual.values->size());
        for (const double value : *residual.values)
            loss += (isAbsolute ? std::abs(value) : value * value) / count;
        Item gradient = mapped(residual, [&](double value) {
                            return (isAbsolute ? std::copysign(1, value) : 2 * value) / count;
                        }).requiringGrad(false);
        const Call &call = m_dump.api(isAbsolute ? "Functional.l1_loss" : "Functional.mse_loss")
                               .in({output, labels})
                               .out({tensor({}, {loss})});
        m_dump.backward(call).in({makeScalar(1)}).out({gradient});
        return gradient;
    }

    Item runBackward(int index, const Item &outputGradient)
    {
        Layer &layer = m_layers[index];
        const Item gradient = combine(outputGradient, layer.activation, [](double value, double activation) {
            return value * (1 - activation * activation);
        });
        Item inputGradient = linear(gradient, transposed(layer.weight)).requiringGrad(false);
        m_dump.backward(*layer.module).in({outputGradient}).out({inputGradient});
        if (layer.weight.requiresGrad)
            layer.gradient = linear(transposed(gradient), transposed(layer.input)).requiringGrad(false);
        return inputGradient;
    }

    void clipGradients(double norm, double maxNorm)
    {
        const Item sum = makeScalar(norm + 1e-6);
        const Item reciprocal = makeScalar(1 / (norm + 1e-6));
        m_dump.api("Tensor.__add__").in({makeScalar(norm), 1e-6}).out({sum}).under("clip_grad");
        m_dump.api("Tensor.reciprocal").in({sum}).out({reciprocal}).under("clip_grad");
        m_dump.api("Tensor.__mul__").in({reciprocal, maxNorm}).out({scaled(reciprocal, maxNorm)}).under("clip_grad");
        for (Layer &layer : m_layers)
            layer.gradient = scaled(*layer.gradient, std::min(1.0, maxNorm / norm)).requiringGrad(false);
    }

    double getBiasCorrection() const { return std::sqrt(1 - std::pow(m_run.beta2, m_step + 1)); }
    double getStepSize(double learningRate) const { return -learningRate / (1 - std::pow(beta1, m_step + 1)); }

    AdamValues computeAdamStep(const Layer &layer, double learningRate) const
    {
        AdamValues step{learningRate, layer.weight, *layer.gradient, layer.firstMoment, layer.secondMoment};
        step.decayed = scaled(step.weight, 1 - learningRate * m_run.weightDecay);
        step.newFirstMoment = combine(step.firstMoment, step.gradient, [](double moment, double gradient) {
            return std::lerp(moment, gradient, 1 - beta1);
        });
        step.scaledSecondMoment = scaled(step.secondMoment, m_run.beta2).requiringGrad(false);
        step.newSecondMoment = combine(step.scaledSecondMoment, step.gradient, [&](double moment, double gradient) {
            return moment + (1 - m_run.beta2) * gradient * gradient;
        });
        step.root = mapped(step.newSecondMoment, [](double value) { return std::sqrt(value); }).requiringGrad(false);
        step.corrected = scaled(step.root, 1 / getBiasCorrection()).requiringGrad(false);
        step.denominator
            = mapped(step.corrected, [&](double value) { return value + m_run.epsilon; }).requiringGrad(false);
        step.newWeight
            = added(step.decayed,
                    scaled(combine(step.newFirstMoment, step.denominator, std::divides()), getStepSize(learningRate)));
        return step;
    }

    /// One call of each operator, on a single tensor or on a list.
    void recordAdamCalls(const std::vector<AdamValues> &steps, bool isForeach)
    {
        const auto select = [&](Item AdamValues::*field) {
            std::vector<Item> items;
            items.reserve(steps.size());
            for (const AdamValues &step : steps)
                items.push_back(step.*field);
            return isForeach ? getList(items) : items.front();
        };
        const auto record = [&](const std::string &name, std::vector<Item> inputs, Item AdamValues::*output,
                                std::optional<double> value = {}) {
            Call &call = m_dump.api((isForeach ? "Torch._foreach_" : "Tensor.") + name).under("optimizer");
            if (value && isForeach)
                inputs.emplace_back(*value);
            else if (value)
                call.keyword("value", *value);
            call.in(std::move(inputs)).out({isForeach && name.ends_with('_') ? Item() : select(output)});
        };
        using Values = AdamValues;
        const double learningRate = steps.front().learningRate;
        if (m_run.weightDecay != 0)
            record("mul_", {select(&Values::weight), 1 - learningRate * m_run.weightDecay}, &Values::decayed);
        record("lerp_", {select(&Values::firstMoment), select(&Values::gradient), 1 - beta1}, &Values::newFirstMoment);
        record("mul_", {select(&Values::secondMoment), m_run.beta2}, &Values::scaledSecondMoment);
        record("addcmul_", {select(&Values::scaledSecondMoment), select(&Values::gradient), select(&Values::gradient)},
               &Values::newSecondMoment, 1 - m_run.beta2);
        record("sqrt", {select(&Values::newSecondMoment)}, &Values::root);
        record("div_", {select(&Values::root), getBiasCorrection()}, &Values::corrected);
        record("add_", {select(&Values::corrected), m_run.epsilon}, &Values::denominator);
        record("addcdiv_", {select(&Values::decayed), select(&Values::newFirstMoment), select(&Values::denominator)},
               &Values::newWeight, getStepSize(learningRate));
    }

    void recordFusedCall(const std::vector<AdamValues> &steps)
    {
        std::vector<Item> lists(6, getList({}));
        for (const AdamValues &step : steps) {
            lists[0].elements->push_back(step.weight);
            lists[1].elements->push_back(step.gradient);
            lists[2].elements->push_back(step.firstMoment);
            lists[3].elements->push_back(step.secondMoment);
            lists[5].elements->push_back(makeScalar(m_step + 1));
        }
        Call &call = m_dump.api(m_run.kernel == Kernel::Fused ? "Torch._fused_adamw_" : "Torch.custom_update_");
        call.in(lists).out({nullptr}).under("optimizer");
        if (m_run.kernel == Kernel::Unknown)
            return;
        call.keyword("amsgrad", false).keyword("lr", m_run.learningRate).keyword("beta1", beta1);
        call.keyword("beta2", m_run.beta2).keyword("weight_decay", m_run.weightDecay);
        call.keyword("eps", m_run.epsilon).keyword("maximize", false);
    }

    void updateWeights()
    {
        std::vector<AdamValues> steps;
        for (int index = 0; index < layerCount; ++index) {
            Layer &layer = m_layers[index];
            if (!layer.gradient || hasFault(Fault::SkippedUpdate, index))
                continue;
            const double factor = index == layerCount - 1 ? m_run.headLearningRateFactor : 1;
            const AdamValues &step = steps.emplace_back(computeAdamStep(layer, factor * m_run.learningRate));
            layer.weight = step.newWeight;
            layer.firstMoment = step.newFirstMoment;
            layer.secondMoment = step.newSecondMoment;
            if (m_run.kernel == Kernel::SingleTensor)
                recordAdamCalls({step}, false);
        }
        if (m_run.kernel == Kernel::Foreach)
            recordAdamCalls(steps, true);
        else if (m_run.kernel >= Kernel::Fused)
            recordFusedCall(steps);
    }

    const TrainingRun &m_run;
    std::array<Layer, layerCount> m_layers;
    DumpWriter m_dump;
    int m_step = 0;
};

} // namespace

std::vector<TrainingRun::StepResult> TrainingRun::write(const std::string &root, int rank) const
{
    Trainer trainer(*this);
    std::vector<StepResult> results;
    results.reserve(stepCount);
    for (int step = 0; step < stepCount; ++step)
        results.push_back(
            trainer.runStep(step, root + "/step" + std::to_string(step) + "/rank" + std::to_string(rank)));
    return results;
}

ComparisonReport compareTrainingRuns(const TrainingRun &target, const TrainingRun &bench,
                                     const Suppressions &suppressions)
{
    const QTemporaryDir directory;
    ComparisonOptions options;
    target.write(options.target = directory.path().toStdString() + "/target");
    bench.write(options.bench = directory.path().toStdString() + "/bench");
    options.suppressions = suppressions;
    return ComparisonPipeline(options).compareAll();
}

QString describeConclusion(const ComparisonReport &report)
{
    if (report.verdict != Verdict::Diverged)
        return toQString(getKeyword(report.verdict));
    const Finding &finding = report.findings.at(0).finding;
    return QStringLiteral("%1 step %2: %3")
        .arg(toQString(getKeyword(finding.kind)))
        .arg(finding.step.value_or(-1))
        .arg(finding.summary.toQString());
}

} // namespace driftscope::test
