// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/distributed/ModelParallelRun.h"

#include "tests/support/Arithmetic.h"

#include <cmath>
#include <numeric>

namespace driftscope::test {
namespace {

constexpr int modelLayerCount = 4;
constexpr std::int64_t modelWidth = 12;
constexpr std::int64_t modelInnerWidth = 32;

/// The ranks of one data-parallel copy of the model.
class ModelCopy
{
public:
    ModelCopy(const ModelParallelRun &run, int copy)
        : m_run(run)
        , m_copy(copy)
    {
        for (int index = 0; index < run.tp * run.pp; ++index)
            m_dumps.emplace_back(DumpOptions{.task = run.task});
    }

    void write(const std::string &root)
    {
        std::vector<Item> batches;
        for (const int batch : {0, 1})
            batches.push_back(randomTensor({6, modelWidth}, 100 + 10 * m_copy + batch));
        // As in an interleaved schedule, a chunk sees every micro-batch before the next chunk sees any.
        for (int virtualStage = 0; virtualStage < m_run.pp * m_run.vpp; ++virtualStage) {
            for (Item &hidden : batches)
                hidden = runChunk(virtualStage, hidden);
        }
        for (int stage = 0; stage < m_run.pp; ++stage) {
            for (int shard = 0; shard < m_run.tp; ++shard)
                dump(shard, stage).write(root + "/step0/rank" + std::to_string(m_run.getRank(shard, m_copy, stage)));
        }
    }

private:
    DumpWriter &dump(int shard, int stage) { return m_dumps[stage * m_run.tp + shard]; }

    Item runChunk(int virtualStage, Item hidden)
    {
        const int stage = virtualStage % m_run.pp;
        const int layerCount = modelLayerCount / (m_run.pp * m_run.vpp);
        const std::string path = (m_run.vpp > 1 ? std::to_string(virtualStage / m_run.pp) + "." : "") + "decoder";
        const auto neighbour
            = [&](int shard, int step) { return m_run.getRank(shard, m_copy, (virtualStage + step) % m_run.pp); };
        for (int shard = 0; shard < m_run.tp; ++shard) {
            if (virtualStage > 0)
                dump(shard, stage)
                    .api("Distributed.recv")
                    .in({nullptr})
                    .keyword("src", neighbour(shard, -1))
                    .out({hidden});
            dump(shard, stage).enter(path, "Decoder").in({hidden});
        }
        for (int layer = 0; layer < layerCount; ++layer)
            hidden
                = runLayer(path + ".layers." + std::to_string(layer), virtualStage * layerCount + layer, stage, hidden);
        for (int shard = 0; shard < m_run.tp; ++shard) {
            dump(shard, stage).leave().out({hidden});
            if (virtualStage + 1 < m_run.pp * m_run.vpp)
                dump(shard, stage)
                    .api("Distributed.send")
                    .in({hidden})
                    .keyword("dst", neighbour(shard, 1))
                    .out({hidden});
        }
        return hidden;
    }

    Item runLayer(const std::string &path, int layer, int stage, const Item &input)
    {
        const Item wholeUp = scaled(randomTensor({modelInnerWidth, modelWidth}, 10 + layer), 0.3);
        const Item wholeDown = scaled(randomTensor({modelWidth, modelInnerWidth}, 20 + layer), 0.3);
        std::vector<Item> terms;
        Dimensions group;
        for (int shard = 0; shard < m_run.tp; ++shard) {
            const Item up = getShard(wholeUp, 0, shard, m_run.tp);
            const Item down = getShard(wholeDown, 1, shard, m_run.tp);
            const Item product = linear(input, up);
            const double factor = layer == m_run.faultyLayer && shard == m_run.faultyShard ? 2 : 1;
            const Item active = mapped(product, [factor](double value) { return factor * std::tanh(value); });
            terms.push_back(linear(active, down));
            group.push_back(m_run.getRank(shard, m_copy, stage));

            DumpWriter &own = dump(shard, stage);
            own.enter(path, "Layer").in({input});
            own.enter(path + ".fc1", "ColumnParallelLinear").in({input}).parameter("weight", up).out({product});
            own.api("Functional.linear").in({input, up}).out({product});
            own.leave();
            own.api("Torch.tanh").in({product}).out({active});
            own.enter(path + ".fc2", "RowParallelLinear").in({active}).parameter("weight", down);
            own.api("Functional.linear").in({active, down}).out({terms.back()});
        }
        Item output = std::accumulate(terms.begin() + 1, terms.end(), terms.front(), added);
        for (int shard = 0; shard < m_run.tp; ++shard) {
            DumpWriter &own = dump(shard, stage);
            if (m_run.tp > 1)
                own.api("Distributed.all_reduce")
                    .in({terms[shard]})
                    .keyword("group", processGroup(group))
                    .out({output});
            own.leave().out({output});
            own.leave().out({output});
        }
        return output;
    }

    const ModelParallelRun &m_run;
    int m_copy;
    std::deque<DumpWriter> m_dumps;
};

} // namespace

int ModelParallelRun::getRank(int shard, int copy, int stage) const
{
    return numbersStagesFirst ? stage + pp * (copy + dp * shard) : shard + tp * (copy + dp * stage);
}

void ModelParallelRun::write(const std::string &root) const
{
    for (int copy = 0; copy < dp; ++copy)
        ModelCopy(*this, copy).write(root);
}

} // namespace driftscope::test
