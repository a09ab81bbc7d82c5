// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"

#include <QTemporaryDir>

namespace driftscope::test {

/// Two simulated runs in a directory of their own, and their comparison.
class ComparedRuns
{
public:
    template<typename Simulation>
    ComparedRuns(const Simulation &target, const Simulation &bench)
    {
        target.write(request.target = path("target"));
        bench.write(request.bench = path("bench"));
    }

    std::string path(const std::string &name) const { return m_directory.path().toStdString() + '/' + name; }
    ComparisonReport aggregateResults() const { return ComparisonPipeline(request).compareAll(); }

    ComparisonOptions request;

private:
    QTemporaryDir m_directory;
};

/// "wrong-result Torch.tanh.0.forward step 0 rank 1" for each finding, or the verdict if there is none.
QString getOutcome(const ComparisonReport &result);
/// Whether any of @p texts contains @p words.
bool mentions(const std::vector<TranslatableMessage> &texts, std::string_view words);
bool mentions(const Diagnostics &diagnostics, std::string_view words);

} // namespace driftscope::test
