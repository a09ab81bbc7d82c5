// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace driftscope::reference {

/// Limits the memory of the large evaluations in progress. The constructor waits until @p elementCount fits the budget
/// of the process, or until no other large evaluation runs. A thread must hold at most one.
class WorkingSetReservation
{
public:
    explicit WorkingSetReservation(std::int64_t elementCount);
    WorkingSetReservation(const WorkingSetReservation &) = delete;
    WorkingSetReservation &operator=(const WorkingSetReservation &) = delete;
    ~WorkingSetReservation();

private:
    std::int64_t m_elementCount; ///< 0 for a small evaluation.
};

} // namespace driftscope::reference
