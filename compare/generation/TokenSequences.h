// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/generation/GenerationLoops.h"
#include "model/Generation.h"
#include "model/TensorSource.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace driftscope {

struct RunToken
{
    std::int64_t id = unknownToken; ///< As the next step reads it, or else as it was selected.
    std::int64_t selectedId = unknownToken; ///< As the selection returned it.
    std::int64_t batchIndex = 0; ///< The sequence's row in this step.
};

/// What one run generates for one prompt. Token i belongs to step i of the loop.
struct RunSequence
{
    std::size_t loopIndex = 0;
    std::uint32_t batchSize = 1; ///< See GeneratedSequence::batchSize.
    std::vector<std::int64_t> prompt;
    std::vector<RunToken> tokens;
};

/// The generation loops of one dump, and their sequences in the order of loop and row.
struct GeneratingRun
{
    const Dump &dump;
    const TensorSource *tensors = nullptr; ///< Null if only statistics are used.
    std::vector<GenerationLoop> loops;
    std::vector<RunSequence> sequences;

    const LoopStep &getStep(const RunSequence &sequence, std::size_t tokenIndex) const
    {
        return loops[sequence.loopIndex].steps[tokenIndex];
    }
    /// The tensor that holds token @p tokenIndex of every sequence of the batch, and no other; none if there is none.
    ValueId findTokenTensor(const RunSequence &sequence, std::size_t tokenIndex) const;
};

/// Reads the token ids from @p tensors or, if that is null or a file is unreadable, from the statistics.
GeneratingRun readGeneratingRun(const Dump &dump, std::span<const ForwardPass> passes, const TensorSource *tensors,
                                const TaskContext &task);

/// @p count elements of @p value from row-major index @p first on; empty if they cannot be read.
std::vector<double> readElementRange(const GeneratingRun &run, ValueId value, std::int64_t first, std::int64_t count);

} // namespace driftscope
