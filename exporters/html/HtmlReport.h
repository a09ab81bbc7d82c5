// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "exporters/html/Markup.h"
#include "exporters/overview/Overview.h"

#include <map>
#include <mutex>
#include <set>
#include <string>

namespace driftscope {

/// One page for a whole run: its overview, its findings, and the trees of the few steps and ranks that matter most.
class HtmlReport
{
public:
    /// @p overview must outlive it.
    explicit HtmlReport(const Overview &overview);

    /// The dump pairs whose trees the page shows.
    const std::set<std::size_t> &getDetailedDumpPairs() const { return m_detailedDumpPairs; }
    /// Renders @p comparison if it is one of those, so that the caller can release it. Thread-safe.
    void addComparison(std::size_t dumpPairIndex, const Comparison &comparison);
    /// Writes atomically, and throws Error or CancelledError.
    void write(const std::string &file, const TaskContext &task = {}) const;

private:
    Markup formatLink(const TreeLink &link) const;

    const Overview &m_overview;
    std::set<std::size_t> m_detailedDumpPairs;
    std::mutex m_mutex;
    std::map<std::size_t, Markup> m_sections; ///< By dump pair.
    std::map<std::size_t, Markup> m_valueTables; ///< By finding number.
};

} // namespace driftscope
