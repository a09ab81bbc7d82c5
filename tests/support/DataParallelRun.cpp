// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/DataParallelRun.h"

#include "tests/support/Arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace driftscope::test {
namespace {

constexpr std::int64_t replicaWidth = 16;

/// Returns the rank's gradient.
Item runLocalPart(DumpWriter &dump, const Item &batch, const Item &weight, DataParallelRun::Fault fault)
{
    const Item product = linear(batch, weight);
    Item hidden = mapped(product, [](double value) { return std::tanh(value); });
    if (fault == DataParallelRun::Fault::WrongActivation)
        hidden = scaled(hidden, 1.5);
    else if (fault == DataParallelRun::Fault::NanActivation)
        hidden = mapped(hidden, [](double value) { return value > 0.9 ? std::nan("") : value; });
    Item gradient = linear(transposed(hidden), transposed(batch));

    dump.enter("fc", "Linear").in({batch}).parameter("weight", weight).out({product});
    dump.api("Functional.linear").in({batch, weight}).out({product});
    dump.leave();
    dump.enter("act", "Tanh").in({product}).out({hidden});
    dump.api("Torch.tanh").in({product}).out({hidden}).at("model.py", 8, "return y.tanh()");
    dump.leave();
    dump.api("Torch.matmul").in({transposed(hidden), batch}).out({gradient});
    return gradient;
}

} // namespace

void DataParallelRun::write(const std::string &root) const
{
    const auto square = [this](unsigned seed) { return randomTensor({replicaWidth, replicaWidth}, seed, dtype); };
    const Item headWeight = scaled(square(2), 0.25);
    std::vector<Item> weights(rankCount, scaled(square(1), 0.25));
    Dimensions group(rankCount);
    std::iota(group.begin(), group.end(), 0);

    for (int step = 0; step < stepCount; ++step) {
        const auto faultOn = [&](int rank) { return step == faultyStep && rank == faultyRank ? fault : Fault::None; };
        std::deque<DumpWriter> dumps;
        std::vector<Item> gradients;
        for (int rank = 0; rank < rankCount; ++rank) {
            const Item batch = randomTensor({8, replicaWidth}, 1000 * (step + 1) + rank, dtype).requiringGrad(false);
            gradients.push_back(
                runLocalPart(dumps.emplace_back(DumpOptions{.task = task}), batch, weights[rank], faultOn(rank)));
        }
        const Item sum = sumsInReverse
            ? std::accumulate(gradients.rbegin() + 1, gradients.rend(), gradients.back(), added)
            : std::accumulate(gradients.begin() + 1, gradients.end(), gradients.front(), added);

        for (int rank = 0; rank < rankCount; ++rank) {
            DumpWriter &dump = dumps[rank];
            const Item received = faultOn(rank) == Fault::WrongSum ? scaled(sum, 2) : sum;
            const Item output = linear(received, headWeight);
            dump.api("Distributed.all_reduce")
                .in({gradients[rank]})
                .keyword("group", processGroup(group))
                .out({received, nullptr});
            dump.enter("head", "Linear").in({received}).parameter("weight", headWeight).out({output});
            dump.api("Functional.linear").in({received, headWeight}).out({output});
            dump.leave();
            dump.write(root + "/step" + std::to_string(step) + "/rank" + std::to_string(rank));
            if (faultOn(rank) != Fault::MissedUpdate)
                weights[rank] = added(weights[rank], scaled(received, -0.005));
        }
    }
}

} // namespace driftscope::test
