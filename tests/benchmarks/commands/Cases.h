// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/benchmarks/commands/Process.h"

#include <cstdint>

namespace driftscope::bench {

/// What msprobe does that is nearest to a case.
enum class PeerJob : std::uint8_t { None, Csv, Xlsx, Graph };

/// One timed command.
struct Case
{
    enum class Kind : std::uint8_t {
        Compare,
        SingleRun,
        Window, ///< From launch to a painted window with findings.
        CliCommand, ///< The arguments are the whole command line.
        WindowCommand,
        OpenSaved, ///< The arguments are for a .drift file that was written beforehand.
        OpenSavedWindow,
        MergeParts, ///< The parts were written beforehand.
        Cancel, ///< The slowest answer to Ctrl+C, which is tried at several points.
        Cold, ///< With the input dropped from the page cache.
    };

    std::string name;
    Kind kind = Kind::Compare;
    Arguments arguments; ///< "{input}" stands for the directory that holds both sides, "{output}" for an empty one.
    PeerJob peer = PeerJob::None;
};

/// A pair of dump directories and the commands that are timed on it.
struct Workload
{
    std::string suite;
    std::string name;
    /// Writes "target" and "bench" into a directory.
    std::function<void(const std::string &directory)> write;
    std::vector<Case> cases;
};

/// @p nodeCount sizes the workload "sized".
std::vector<Workload> simulatedWorkloads(std::uint64_t seed, int nodeCount);
/// What is timed on a user's own dumps.
std::vector<Case> generalCases();

} // namespace driftscope::bench
