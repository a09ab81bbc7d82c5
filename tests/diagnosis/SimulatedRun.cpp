// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/diagnosis/SimulatedRun.h"

#include "app/pipeline/ComparisonPipeline.h"

#include <cmath>
#include <numeric>

namespace driftscope::test {

SimulatedRun::SimulatedRun(Device device)
    : m_device(std::move(device))
    , m_dump({.task = m_device.task})
    , m_noise(m_device.noiseSeed)
{
}

std::function<void(Values &)> SimulatedRun::times(double factor)
{
    return [factor](Values &values) {
        for (double &value : values)
            value *= factor;
    };
}

Item SimulatedRun::input(const Dimensions &shape, unsigned seed) const
{
    return randomTensor(shape, seed, m_device.dtype).requiringGrad(false);
}

Item SimulatedRun::call(const std::string &api, std::vector<Item> inputs, const Dimensions &shape, Values values,
                        std::optional<DType> dtype)
{
    m_lastCall = &m_dump.api(api).in(std::move(inputs)).at("/home/user/model.py", ++m_line, "y = " + api + "(x)");
    if (const auto fault = m_faults.find(m_lastCall->name()); fault != m_faults.end())
        fault->second(values);
    const double noise = m_device.noiseInRoundoffs * getTraits(dtype.value_or(m_device.dtype)).unitRoundoff;
    std::uniform_real_distribution<double> dither(-noise, noise);
    for (double &value : values)
        value *= m_device.noiseSeed == 0 ? 1 : 1 + dither(m_noise);
    Item result = tensor(shape, std::move(values), dtype.value_or(m_device.dtype));
    m_lastCall->out({result});
    return result;
}

Item SimulatedRun::map(const std::string &api, const Item &x, const std::function<double(double)> &function)
{
    Values values = *x.values;
    std::ranges::transform(values, values.begin(), function);
    return call(api, {x}, *x.shape, std::move(values));
}

Item SimulatedRun::linear(const std::string &path, const Item &x, double weightFactor)
{
    const auto width = static_cast<std::size_t>(x.shape->back());
    const Dimensions square(2, x.shape->back());
    Values weights = *randomTensor(square, static_cast<unsigned>(std::hash<std::string>()(path))).values;
    times(weightFactor / std::sqrt(width))(weights);
    const Item weight = tensor(square, std::move(weights), m_device.dtype);
    Values values(x.values->size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double *row = &(*x.values)[index / width * width];
        values[index] = std::inner_product(row, row + width, &(*weight.values)[index % width * width], 0.0);
    }
    Call &module = m_dump.enter(path, "Linear").in({x}).parameter("weight", weight);
    Item y = call("Functional.linear", {x, weight, nullptr}, *x.shape, std::move(values));
    module.out({y});
    m_dump.leave();
    return y;
}

Item SimulatedRun::layerNorm(const Item &x, double epsilon)
{
    const std::int64_t width = x.shape->back();
    Values values = *x.values;
    for (auto row = values.begin(); row != values.end(); row += width) {
        const double mean = std::accumulate(row, row + width, 0.0) / static_cast<double>(width);
        const double variance
            = std::inner_product(row, row + width, row, 0.0) / static_cast<double>(width) - mean * mean;
        std::transform(row, row + width, row,
                       [&](double value) { return (value - mean) / std::sqrt(variance + epsilon); });
    }
    Item y = call("Functional.layer_norm", {x}, *x.shape, std::move(values));
    m_lastCall->keyword("eps", epsilon);
    return y;
}

Item SimulatedRun::scale(const Item &x, double factor)
{
    Values values = *x.values;
    times(factor)(values);
    return call("Tensor.__mul__", {x, factor}, *x.shape, std::move(values));
}

Item SimulatedRun::add(const Item &left, const Item &right)
{
    Values values = *left.values;
    std::ranges::transform(values, *right.values, values.begin(), std::plus());
    return call("Tensor.__add__", {left, right}, *left.shape, std::move(values));
}

Item SimulatedRun::module(const std::string &path, const Item &x, const std::function<Item()> &body)
{
    Call &module = m_dump.enter(path, "Block").in({x});
    Item y = body();
    module.out({y});
    m_dump.leave();
    return y;
}

Item SimulatedRun::block(int index, const Item &x)
{
    const std::string path = "blocks." + std::to_string(index);
    return module(path, x, [&] {
        const Item hidden
            = map("Torch.tanh", linear(path + ".up", layerNorm(x)), [](double v) { return std::tanh(v); });
        return add(x, linear(path + ".down", hidden));
    });
}

std::string SimulatedRun::write() const
{
    std::string directory = m_directory.path().toStdString();
    m_dump.write(directory + "/step" + std::to_string(m_device.step) + "/rank0");
    return directory;
}

ComparisonPtr compareRuns(const SimulatedRun &target, const SimulatedRun &bench, std::optional<RuleSetKind> rules)
{
    return ComparisonPipeline({.target = target.write(), .bench = bench.write(), .rules = rules}).compare(0);
}

QString formatMessages(const Comparison &comparison)
{
    std::string words = comparison.evaluation->headline.toUtf8();
    for (const Finding &finding : comparison.evaluation->findings) {
        words.append("\n")
            .append(getKeyword(finding.kind))
            .append(" at " + finding.node + ": " + finding.summary.toUtf8());
        for (const TranslatableMessage &evidence : finding.evidence)
            words += "\n  " + evidence.toUtf8();
        words += "\n  " + finding.advice.toUtf8();
    }
    for (const Diagnostic &diagnostic : comparison.diagnostics())
        words += '\n' + diagnostic.message.toUtf8();
    return QString::fromStdString(words);
}

} // namespace driftscope::test
