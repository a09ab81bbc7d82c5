// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

namespace driftscope::test {

/// A simulated run of three layers, each a matrix product and a tanh, with real arithmetic.
struct SmallNetwork
{
    std::string task = "statistics";
    unsigned batch = 1; ///< Seeds the input.
    std::optional<int> faultyLayer; ///< Its product comes out three times too large.
    std::string layersName = "layers";
    Dimensions group; ///< If not empty, the run ends with a barrier among these ranks.

    /// Returns the path of dump.json.
    std::string write(const std::string &directory) const;
    /// Writes root/step<S>/rank<R>, each with its own batch, which follows from the numbers and from `batch`.
    void writeRun(const std::string &root, const std::vector<int> &steps, const std::vector<int> &ranks = {0}) const;
};

} // namespace driftscope::test
