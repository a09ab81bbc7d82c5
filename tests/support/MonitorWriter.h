// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>
#include <string>

namespace driftscope::test {

/// A simulated training run with warm-up, decay and batches of uneven size, as msprobe's monitor would record it.
/// Each layer has "layers.<n>.output" in actv and actv_grad, and "layers.<n>.weight" in param_origin and grad_reduced.
struct MonitoredRun
{
    struct NodeLocation
    {
        std::string_view metric;
        int layer = 0;
        int step = 0;
    };

    int firstStep = 0;
    int stepCount = 200;
    int layerCount = 8;
    int stepsPerFile = 50;
    /// The relative error of every number. It grows from the first value to the second, as training amplifies it.
    std::pair<double, double> rounding = {0, 0};
    std::string dtype = "torch.float32";
    /// A factor on a tensor.
    std::function<double(const NodeLocation &)> fault;

    /// Writes one rank's files into @p directory.
    void write(const std::string &directory) const;
};

} // namespace driftscope::test
