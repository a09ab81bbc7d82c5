// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/AuxiliaryOutputs.h"

#include "app/cli/Console.h"
#include "app/pipeline/Export.h"
#include "app/pipeline/NextSteps.h"
#include "base/AtomicFile.h"
#include "exporters/mapping/SaveMapping.h"
#include "importers/CollectorConfig.h"
#include "importers/RankTableFile.h"

#include <filesystem>
#include <map>

namespace driftscope {

Options AuxiliaryOutputs::options()
{
    return {
        {"dump-config", "", "FILE",
         TranslatableMessage::tr("The config.json that wrote the dumps. --next-steps keeps its slice and request_id.")},
        {"next-steps", "", "",
         TranslatableMessage::tr("For the first findings, write a config.json and a replay script.")},
        {"save-pairs", "", "FILE", TranslatableMessage::tr("Write the pairs that were inferred, for --pairs.")},
        {"merge_result", "config", "FILE",
         TranslatableMessage::tr("Also set chosen rows of all ranks side by side, from msprobe's YAML.")},
    };
}

AuxiliaryOutputs::AuxiliaryOutputs(const CommandLine &commandLine, const ComparisonPipeline &pipeline,
                                   std::string directory)
    : m_pipeline(pipeline)
    , m_directory(std::move(directory))
    , m_pairsFile(commandLine.value("save-pairs"))
    , m_dumpConfigFile(commandLine.value("dump-config"))
    , m_wantsNextSteps(commandLine.has("next-steps"))
{
    if (!m_dumpConfigFile.empty() && !m_wantsNextSteps)
        throw Error({}, TranslatableMessage::tr("--dump-config requires --next-steps."));
    if (!m_dumpConfigFile.empty())
        readInheritedDumpOptions(m_dumpConfigFile); // Fails before the comparison, and not after it.
    if (commandLine.has("merge_result"))
        m_rankTable.emplace(readRankTableFile(commandLine.value("merge_result")));
    if (m_wantsNextSteps || m_rankTable)
        prepareOutputDirectory(pipeline, m_directory);
    if (!m_pairsFile.empty())
        refuseOutputInsideDumps(pipeline, m_pairsFile);
}

ComparisonPipeline::ComparisonCallback AuxiliaryOutputs::collector()
{
    if (!m_wantsNextSteps && !m_rankTable && m_pairsFile.empty())
        return {};
    return [this](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
        if (dumpPairIndex == 0)
            m_first = comparison;
        if (m_rankTable)
            m_rankTable->add(dumpPairIndex, *comparison);
    };
}

std::vector<std::string> AuxiliaryOutputs::write(const ComparisonReport &result, const TaskContext &task)
{
    if (!m_pairsFile.empty()) {
        // Comparing an unreadable dump pair again throws the reason why there are no pairs.
        const ComparisonPtr first = m_first ? m_first : m_pipeline.compare(0, task);
        saveMapping(m_pairsFile, *first->alignment, m_pipeline.options().mapping);
    }
    std::vector<std::string> files;
    if (m_rankTable)
        files = m_rankTable->write(m_directory, formatLocalTimestamp(), task);
    if (m_wantsNextSteps)
        writeNextSteps(result, task, files);
    return files;
}

void AuxiliaryOutputs::writeNextSteps(const ComparisonReport &result, const TaskContext &task,
                                      std::vector<std::string> &files)
{
    constexpr std::size_t maxFindings = 3;
    const std::string timestamp = formatLocalTimestamp();
    std::map<std::size_t, ComparisonPtr> comparisons = {{0, m_first}};
    for (std::size_t index = 0; index < std::min(maxFindings, result.findings.size()); ++index) {
        const Finding &finding = result.findings[index].finding;
        if (finding.isSuppressed)
            return;
        ComparisonPtr &comparison = comparisons[result.findings[index].dumpPairIndex];
        if (!comparison)
            comparison = m_pipeline.compare(result.findings[index].dumpPairIndex, task);
        const auto writeUnless = [&](const TranslatableMessage &obstacle, const char *ending, const auto &writer) {
            if (!obstacle.empty()) {
                printNotice(TranslatableMessage::tr("Finding %1: %2").arg(index + 1).arg(obstacle));
                return;
            }
            const std::string name = "finding" + std::to_string(index + 1) + '_' + timestamp + ending;
            files.push_back(writeNewFile(std::filesystem::path(m_directory) / name,
                                         [&](const std::string &file) { writer(*comparison, finding, file); }));
        };
        const auto makeConfigWriter = [&](RunSide side) {
            return [this, side](const Comparison &compared, const Finding &found, const std::string &file) {
                writeNextDumpConfig(compared, found, file, m_dumpConfigFile, side);
            };
        };
        writeUnless(findDumpConfigObstacle(*comparison, finding), "_config.json", makeConfigWriter(RunSide::Target));
        if (needsBenchDumpConfig(*comparison, finding)) {
            writeUnless({}, "_config_bench.json", makeConfigWriter(RunSide::Bench));
            printNotice(
                TranslatableMessage::tr("Finding %1: The runs number their calls differently, so pass %2 to the bench.")
                    .arg(index + 1)
                    .arg(files.back()));
        }
        writeUnless(findReplayScriptObstacle(*comparison, finding), "_replay.py", writeNextReplayScript);
    }
}

} // namespace driftscope
