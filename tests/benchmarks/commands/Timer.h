// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/benchmarks/commands/Cases.h"

#include <map>

namespace driftscope::bench {

struct Programs
{
    std::string cli;
    std::string window; ///< Empty if it was not built.
    std::string msprobe; ///< Empty if there is none.
    bool msprobeWritesCsv = false; ///< Older releases write only workbooks.
};

/// Times cases on one pair of dump directories, and prints a line for each.
class Timer
{
public:
    Timer(const Programs &programs, int repeats, std::string scratch, std::string target, std::string bench);

    static void printHeader();
    /// False if a command failed.
    bool time(const std::string &label, const Case &timed);

private:
    Arguments getCommand(const Case &timed);
    std::vector<Arguments> getPeerCommands(PeerJob job) const;
    std::string prepared(const std::string &name, const Arguments &arguments);
    Usage runOnce(const Arguments &command, std::optional<double> interruptAfter = {}) const;
    Usage slowestCancel(const Arguments &command) const;
    std::optional<Usage> peerUsage(PeerJob job);

    const Programs &m_programs;
    int m_repeats;
    std::string m_scratch;
    std::string m_output;
    std::string m_log;
    std::string m_target;
    std::string m_bench;
    std::map<std::vector<Arguments>, std::optional<Usage>> m_peerRuns;
};

} // namespace driftscope::bench
