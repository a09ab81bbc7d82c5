// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// A step or a rank that looks for its partner in the other run.
struct Candidate
{
    std::optional<int> number;
    const DumpSource *dump = nullptr; ///< Whose first inputs stand for it.
};

struct StepRankMatching
{
    enum class Basis : std::uint8_t { Number, Inputs, Order };

    Basis basis = Basis::Number;
    std::vector<std::optional<std::size_t>> partners; ///< For each of the target's candidates, one of the bench's.
};

/// By number, unless the model inputs agree better with one run shifted against the other.
StepRankMatching matchSteps(const std::vector<Candidate> &target, const std::vector<Candidate> &bench,
                            const TaskContext &task);

/// By number. Where no number is common to both, by the model inputs, and failing that in order.
StepRankMatching matchRanks(const std::vector<Candidate> &target, const std::vector<Candidate> &bench,
                            const TaskContext &task);

} // namespace driftscope
