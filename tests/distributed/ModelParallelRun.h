// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

namespace driftscope::test {

/// One simulated step of a Megatron-style model with real arithmetic: four layers, each a column-parallel product,
/// a tanh and a row-parallel product, on two micro-batches. Each stage numbers its layers from 0.
struct ModelParallelRun
{
    std::string task = "statistics";
    int tp = 1;
    int pp = 1;
    int vpp = 1;
    int dp = 1;
    std::optional<int> faultyLayer; ///< Of the whole model. Its tanh comes out twice too large on one shard.
    int faultyShard = 0;
    bool numbersStagesFirst = false; ///< The order pp-dp-tp, instead of tp-dp-pp.

    int getRank(int shard, int copy, int stage) const;
    void write(const std::string &root) const;
};

} // namespace driftscope::test
