// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/WorkingSet.h"

#include "base/Parallel.h"
#include "base/Platform.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace driftscope::reference {
namespace {

/// Each thread may evaluate this many elements without a reservation.
constexpr std::int64_t maxUnreservedElementCount = 1 << 22;
/// Of float64, for the intermediate values and their variances.
constexpr std::int64_t bytesPerWorkingSetElement = 20 * sizeof(double);

struct WorkingSetBudget
{
    std::int64_t maxElementCount
        = std::min(static_cast<std::int64_t>(getThreadCount()) * maxUnreservedElementCount,
                   static_cast<std::int64_t>(platform::getPhysicalMemoryBytes() / 4) / bytesPerWorkingSetElement);
    std::int64_t reservedCount = 0;
    std::mutex mutex;
    std::condition_variable released;
};

WorkingSetBudget &getWorkingSetBudget()
{
    static WorkingSetBudget budget;
    return budget;
}

} // namespace

WorkingSetReservation::WorkingSetReservation(std::int64_t elementCount)
    : m_elementCount(elementCount > maxUnreservedElementCount ? elementCount : 0)
{
    if (m_elementCount == 0)
        return;
    WorkingSetBudget &budget = getWorkingSetBudget();
    std::unique_lock lock(budget.mutex);
    budget.released.wait(lock, [&] {
        return budget.reservedCount == 0 || budget.reservedCount + m_elementCount <= budget.maxElementCount;
    });
    budget.reservedCount += m_elementCount;
}

WorkingSetReservation::~WorkingSetReservation()
{
    if (m_elementCount == 0)
        return;
    WorkingSetBudget &budget = getWorkingSetBudget();
    const std::scoped_lock lock(budget.mutex);
    budget.reservedCount -= m_elementCount;
    budget.released.notify_all();
}

} // namespace driftscope::reference
