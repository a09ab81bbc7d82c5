// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/SmallNetwork.h"

#include <cmath>

namespace driftscope::test {
namespace {

constexpr std::int64_t networkRows = 4;
constexpr std::int64_t networkWidth = 8;

Item scaledProduct(const Item &input, const Item &weight, double factor)
{
    std::vector<double> values(networkRows * networkWidth);
    for (std::size_t index = 0; index < values.size(); ++index) {
        for (std::size_t inner = 0; inner < networkWidth; ++inner) {
            values[index] += factor * (*input.values)[index - index % networkWidth + inner]
                * (*weight.values)[inner * networkWidth + index % networkWidth];
        }
    }
    return tensor({networkRows, networkWidth}, std::move(values));
}

Item computeTanh(const Item &input)
{
    std::vector<double> values = *input.values;
    for (double &value : values)
        value = std::tanh(value);
    return tensor(*input.shape, std::move(values));
}

} // namespace

std::string SmallNetwork::write(const std::string &directory) const
{
    DumpWriter run({.task = task});
    Item hidden = randomTensor({networkRows, networkWidth}, batch).requiringGrad(false);
    for (int layer = 0; layer < 3; ++layer) {
        const Item weight = randomTensor({networkWidth, networkWidth}, 1'000'000 + layer);
        const Item product = scaledProduct(hidden, weight, layer == faultyLayer ? 3 : 1);
        const Item output = computeTanh(product);
        run.enter(layersName + '.' + std::to_string(layer), "Layer")
            .in({hidden})
            .parameter("weight", weight)
            .out({output});
        run.api("Torch.matmul").in({hidden, weight}).out({product}).at("model.py", 7, "y = x @ self.weight");
        run.api("Torch.tanh").in({product}).out({output}).at("model.py", 8, "return y.tanh()");
        run.leave();
        hidden = output;
    }
    if (!group.empty())
        run.api("Distributed.barrier").keyword("group", processGroup(group));
    return run.write(directory);
}

void SmallNetwork::writeRun(const std::string &root, const std::vector<int> &steps, const std::vector<int> &ranks) const
{
    for (const int step : steps) {
        for (const int rank : ranks) {
            SmallNetwork one = *this;
            one.batch = batch + step + 1000 * rank;
            one.write(root + "/step" + std::to_string(step) + "/rank" + std::to_string(rank));
        }
    }
}

} // namespace driftscope::test
