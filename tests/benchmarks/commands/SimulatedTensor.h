// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

namespace driftscope::bench {

/// A number from -1 to 1 that depends only on @p seed.
double uniformFrom(std::uint64_t seed);

/// Random elements that are never held in memory: the same seed gives the same tensor, wherever it is recorded.
struct SimulatedTensor
{
    test::Dimensions shape;
    std::uint64_t seed = 0;
    double error = 0; ///< The largest relative error of an element.
    DType dtype = DType::Float32;

    /// Plausible statistics, without computing any element.
    test::Item summary() const;
    /// Writes the file as torch.save does, and gives the record that names it.
    test::Item save(const std::string &directory, const std::string &name) const;
};

} // namespace driftscope::bench
