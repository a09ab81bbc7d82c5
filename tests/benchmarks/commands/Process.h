// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace driftscope::bench {

using Arguments = std::vector<std::string>;

struct Usage
{
    double seconds = 0;
    double cpuSeconds = 0;
    double peakMegabytes = 0; ///< Of the largest process, where a command starts several.
    int status = 0; ///< The exit status, or 128 plus the signal.
};

/// Runs a command with its output sent to @p log. With @p interruptAfter, sends it SIGINT after that many seconds and
/// counts the time from then on.
Usage runProcess(const Arguments &command, const std::string &log, std::optional<double> interruptAfter = {});

/// Runs @p work in a process of its own. A command's peak memory starts from its parent's, so this one must stay small.
void runInChild(const std::function<void()> &work);

std::vector<std::string> filesBelow(const std::vector<std::string> &directories);
void evictFromCache(const std::vector<std::string> &files);

struct PlainRead
{
    double seconds = 0;
    double megabytes = 0;
};

/// Reads the files on every core and does nothing with them.
PlainRead readScalar(const std::vector<std::string> &files);

} // namespace driftscope::bench
