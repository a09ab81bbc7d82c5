// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Free of Qt, so that tests/aarch64 can cross-compile it.

namespace driftscope::test {

struct InstructionSet
{
    std::int64_t bit = 0;
    std::string name;
};

/// Those that the kernel was compiled for and this machine has.
std::vector<InstructionSet> kernelInstructionSets();
/// Makes every Highway kernel use @p instructionSet, or the best one for 0.
void selectInstructionSet(std::int64_t instructionSet);

/// Runs the vector kernel and the plain one on every pair of real types. Returns a line for each disagreement.
std::vector<std::string> kernelDisagreements(std::int64_t instructionSet);

} // namespace driftscope::test
