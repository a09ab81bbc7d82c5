// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <stop_token>

namespace driftscope {

enum class Stage : std::uint8_t { Discover, Import, Align, Measure, Recompute, Evaluate, Export };

struct Progress
{
    Stage stage = Stage::Discover;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
};

/// Thrown out of a stage that was asked to stop.
struct CancelledError : std::exception
{
};

/// How a stage reports progress and learns that it should stop. A default task does neither.
struct TaskContext
{
    std::stop_token stop;
    /// Called often and from any thread: the receiver throttles.
    std::function<void(const Progress &)> onProgress;

    void throwIfCancelled() const
    {
        if (stop.stop_requested())
            throw CancelledError();
    }

    /// Also a cancellation point.
    void report(Stage stage, std::uint64_t done, std::uint64_t total) const
    {
        throwIfCancelled();
        if (onProgress)
            onProgress({stage, done, total});
    }
};

} // namespace driftscope
