// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

#include <string>
#include <vector>

namespace driftscope::test {

/// One position of a batch row.
struct TokenSlot
{
    int sequence = -1; ///< -1 for padding.
    int position = 0;
};

using TokenRow = std::vector<TokenSlot>;

struct BatchedPass
{
    std::vector<TokenRow> rows; ///< Of equal lengths.
    bool usesCache = false; ///< Its rows continue those of the previous pass.
};

/// The run of a language model with learned positions and two attention layers of two heads with four channels.
struct BatchedRun
{
    std::vector<BatchedPass> passes;
    std::string task = "tensor";
    unsigned dataSeed = 0; ///< Selects the token ids.
    bool hasBackward = false; ///< Through the output layer.
    // Faults, which occur in `faultyPass` and, for attention, in layer 1.
    int faultyPass = -1;
    bool masksCachedKeys = false;
    bool ignoresBoundaries = false; ///< Attention reaches into the other sequences of a packed row.
    int positionOffset = 0;
    double gradientFactor = 1;
};

/// Sequences @p first and following, with @p lengths, one to a row.
BatchedPass makePaddedPass(const std::vector<int> &lengths, bool padsLeft, int first = 0);
BatchedPass makePackedPass(const std::vector<int> &lengths);
/// Splits the columns of @p pass into cached passes of @p widths.
std::vector<BatchedPass> splitColumns(const BatchedPass &pass, const std::vector<int> &widths);

int getTokenId(TokenSlot slot, unsigned dataSeed = 0);
DumpWriter recordBatchedRun(const BatchedRun &run);

} // namespace driftscope::test
