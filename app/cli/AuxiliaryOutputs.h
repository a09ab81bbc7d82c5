// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/CommandLine.h"
#include "app/pipeline/ComparisonPipeline.h"
#include "exporters/RankTable.h"

namespace driftscope {

/// The files that a command writes on request, beside its reports. Methods throw Error or CancelledError.
class AuxiliaryOutputs
{
public:
    static Options options();

    AuxiliaryOutputs(const CommandLine &commandLine, const ComparisonPipeline &pipeline, std::string directory);

    /// For ComparisonPipeline::compareAll(). Empty if nothing was requested, so that a saved run need not be loaded.
    ComparisonPipeline::ComparisonCallback collector();
    /// Returns the files that it wrote into the directory.
    std::vector<std::string> write(const ComparisonReport &result, const TaskContext &task);

private:
    void writeNextSteps(const ComparisonReport &result, const TaskContext &task, std::vector<std::string> &files);

    const ComparisonPipeline &m_pipeline;
    std::string m_directory;
    std::string m_pairsFile;
    std::string m_dumpConfigFile;
    bool m_wantsNextSteps;
    std::optional<RankTable> m_rankTable;
    ComparisonPtr m_first; ///< Of the first dump pair.
};

} // namespace driftscope
