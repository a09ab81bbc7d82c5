// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace driftscope::test {

/// A simulated language model that generates tokens: the logits are a linear map of token plus position embedding.
struct SmallDecoder
{
    using Tokens = std::vector<std::vector<std::int64_t>>; ///< By sequence.
    static constexpr std::int64_t vocabularySize = 48;

    DumpOptions dump = {.task = "tensor"};
    DType dtype = DType::Float32;
    unsigned weightSeed = 1;
    Tokens prompts = {{3, 17, 9}}; ///< Of equal lengths.
    int tokenCount = 6;
    bool usesCache = true;
    bool hasNearTies = false; ///< Each odd token scores almost as its even neighbour does.
    bool feedsTokensBack = true; ///< Otherwise each step reads unrelated tokens, as an evaluation does.
    std::optional<unsigned> samplingSeed;
    std::optional<std::int64_t> endToken; ///< Ends a sequence; its later tokens are 0, and are not returned.
    std::optional<int> wrongPositionStep; ///< Subtracts 1 from the position, at generate.py:21.
    std::optional<int> penaltyStep; ///< Subtracts 100 from the top logit before the selection.
    std::optional<int> wrongSelectionStep; ///< Selects the token with the lowest logit.
    std::vector<double> hiddenScales; ///< Multiplies the hidden state, by step. Empty omits the call.

    /// Writes the dump of one step and rank into @p directory, and returns the generated tokens.
    Tokens writeRun(const std::string &directory) const;
    /// The first weightSeed for which wrongPositionStep = @p step changes that step's token of the default decoder.
    static unsigned findSeedForWrongPosition(int step);
};

} // namespace driftscope::test
