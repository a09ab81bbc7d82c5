// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

namespace driftscope::test {

/// Simulated data-parallel training with real arithmetic. In each step a rank applies `fc` and `act` to its own
/// batch, all-reduces a gradient, uses the sum in `head`, and updates the weight of `fc`.
struct DataParallelRun
{
    enum class Fault : std::uint8_t {
        None,
        WrongActivation, ///< The tanh in `act` comes out half as large again.
        NanActivation,
        WrongSum, ///< The all-reduce hands this rank twice the sum.
        MissedUpdate,
    };

    std::string task = "statistics";
    Fault fault = Fault::None;
    int faultyStep = 0;
    int faultyRank = 0;
    int stepCount = 1;
    int rankCount = 3;
    DType dtype = DType::Float32;
    bool sumsInReverse = false;

    void write(const std::string &root) const;
};

} // namespace driftscope::test
