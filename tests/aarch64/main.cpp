// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/tensors/KernelCheck.h"

#include <iostream>

int main()
{
    using namespace driftscope::test;
    bool passes = true;
    for (const InstructionSet &set : kernelInstructionSets()) {
        const std::vector<std::string> disagreements = kernelDisagreements(set.bit);
        for (const std::string &line : disagreements)
            std::cout << "  " << line << '\n';
        std::cout << set.name << (disagreements.empty() ? ": passed\n" : ": FAILED\n");
        passes = passes && disagreements.empty();
    }
    return passes ? 0 : 1;
}
