// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/graph/ResidualNetwork.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/DumpWriter.h"

#include <QTemporaryDir>

namespace driftscope::test {

void ResidualNetwork::write(const std::string &directory) const
{
    double size = 1;
    double factor = 1;
    const auto next = [&] {
        size += 0.013;
        return summarized({2, 16}, {2 * size * factor, -size * factor, 0.1 * size * factor, 4 * size * factor});
    };
    DumpWriter dump;
    std::vector<const Call *> layers;
    Item hidden = next();
    dump.enter("model", "Model").in({hidden});
    for (int layer = 0; layer < layerCount; ++layer) {
        const std::string path = "model." + layersName + '.' + std::to_string(layer);
        layers.push_back(&dump.enter(path, layerClass).in({hidden}));
        const Item gate = next();
        const Item up = next();
        factor = layer == faultyLayer ? 1.5 : factor;
        const Item product = next();
        const Item output = next();
        dump.module(path + ".gate", "Gate").in({hidden}).out({gate});
        dump.module(path + ".up", "Up").in({hidden}).out({up});
        dump.api("Torch.mul").in({gate, up}).out({product});
        dump.api("Torch.add").in({hidden, product}).out({output});
        dump.leave().out({hidden = output});
    }
    dump.leave().out({hidden});
    if (extraCallCount > 0) {
        dump.enter("tail", "Tail").in({hidden});
        for (int call = 0; call < extraCallCount; ++call)
            dump.api("Torch.relu").in({hidden}).out({hidden = next()});
        dump.leave().out({hidden});
    }

    size = 100;
    Item gradient = next();
    for (auto layer = layers.rbegin(); hasBackward && layer != layers.rend(); ++layer)
        dump.backward(**layer).in({gradient}).out({gradient = next()});
    dump.write(directory);
}

ComparisonPtr compareNetworks(const ResidualNetwork &target, const std::optional<ResidualNetwork> &bench)
{
    const QTemporaryDir directory;
    ComparisonOptions request;
    target.write(request.target = directory.path().toStdString() + "/target");
    if (bench)
        bench->write(request.bench = directory.path().toStdString() + "/bench");
    return ComparisonPipeline(request).compare(0);
}

AlignedNodeId pairNamed(const Comparison &comparison, std::string_view name)
{
    if (const NodeId node = comparison.target().findNode(name))
        return comparison.alignment->pairOfTarget[node];
    const NodeId node = comparison.bench().findNode(name);
    if (!node)
        throw std::runtime_error("No node is called " + std::string(name));
    return comparison.alignment->pairOfBench[node];
}

} // namespace driftscope::test
