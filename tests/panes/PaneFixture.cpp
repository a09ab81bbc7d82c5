// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/panes/PaneFixture.h"

#include "app/pipeline/ComparisonPipeline.h"
#include "tests/support/Arithmetic.h"

#include <cmath>
#include <numeric>

namespace driftscope::test {

PaneFixture::PaneFixture(const std::string &task, bool hasBench)
{
    const auto write = [&](bool isTarget) {
        std::vector<double> product(24);
        std::iota(product.begin(), product.end(), 0);
        if (isTarget) {
            product[21] += 100;
            product[7] = std::nan("");
        }
        DumpWriter run({.task = task});
        const Item magnitudes = mapped(randomTensor({2, 3, 4}, 1), [](double element) { return std::abs(element); });
        run.api("Torch.abs").in({randomTensor({2, 3, 4}, 1)}).out({magnitudes});
        run.api("Torch.mul").in({magnitudes, 2.0}).out({randomTensor({5}, 3), tensor({2, 3, 4}, product)});
        run.api("Functional.softmax")
            .in({randomTensor({4, 4}, 4)})
            .keyword("dim", isTarget ? 0 : 1)
            .keyword("label", "<b>bold</b>")
            .out({randomTensor({4, 4}, isTarget ? 5 : 6)})
            .at("/env/site-packages/torch/nn/functional.py", 2140, "return input.softmax(dim)")
            .at("/cluster/project/my model.py", isTarget ? 42 : 40, "p = softmax(x) # <i>")
            .at("/env/site-packages/torch/nn/modules/module.py", 1750, "return forward_call(*args)")
            .at("/env/site-packages/torch/nn/modules/module.py", 1739, "return self._call_impl(*args)")
            .at("/cluster/project/train.py", 7, "model(batch)");
        if (isTarget)
            run.api("Torch.relu").in({randomTensor({7}, 7)}).out({randomTensor({7}, 8)});
        return run.write(path(isTarget ? "target" : "bench"));
    };
    const ComparisonPipeline run({.target = write(true), .bench = hasBench ? write(false) : std::string()});
    workspace.setComparison(run.compare(0), run.tensors());
}

AlignedNodeId PaneFixture::getPair(const std::string &operation) const
{
    const Alignment &alignment = *workspace.comparison()->alignment;
    return alignment.pairOfTarget.at(alignment.target->findNode(operation + ".0.forward").index());
}

} // namespace driftscope::test
