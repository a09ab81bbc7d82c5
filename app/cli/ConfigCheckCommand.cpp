// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/ConfigCheckCommand.h"

#include "app/pipeline/Export.h"
#include "exporters/Reports.h"
#include "exporters/configcheck/ConfigCheckReports.h"
#include "model/InputKind.h"

#include <filesystem>

namespace driftscope {

Options getConfigCheckOptions()
{
    return {
        {"compare", "c", "BENCH TARGET",
         TranslatableMessage::tr("Two zip archives from msprobe's config_check -d, or two checkpoints.")},
        {"output", "o", "PATH",
         TranslatableMessage::tr("The directory for result.xlsx (./config_check_result), or for checkpoints a new JSON "
                                 "file (./ckpt_similarity.json).")},
        {"json", "", "", TranslatableMessage::tr("Print only the result, as JSON.")},
    };
}

Verdict runConfigCheck(const CommandLine &commandLine, Console &console)
{
    const std::vector<std::string> positionals = commandLine.positionals();
    if (commandLine.values("compare").size() != 1 || positionals.size() != 1)
        throw Error(
            {}, TranslatableMessage::tr("config_check requires -c with two paths: the bench, and then the target."));
    ComparisonOptions options;
    options.bench = commandLine.value("compare");
    options.target = positionals.front();
    const ComparisonPipeline pipeline(std::move(options), console.task());
    const DumpPair &dumpPair = pipeline.dumpPairs().front();
    const InputKind kind = getInputKind(dumpPair.target.front());
    if (pipeline.dumpPairs().size() != 1 || (kind != InputKind::Configuration && kind != InputKind::NamedTensors))
        throw Error(positionals.front(),
                    TranslatableMessage::tr("config_check takes one configuration or one checkpoint for each side. Use "
                                            "compare for anything else."));

    const bool isConfiguration = kind == InputKind::Configuration;
    std::filesystem::path file = commandLine.has("output") ? commandLine.value("output")
        : isConfiguration                                  ? "./config_check_result"
                                                           : "./ckpt_similarity.json";
    if (isConfiguration)
        file /= "result.xlsx";
    else if (std::error_code ignored; std::filesystem::exists(file, ignored))
        throw Error(file, TranslatableMessage::tr("The output file exists already."));
    prepareOutputDirectory(pipeline, file.has_parent_path() ? file.parent_path() : ".");

    const ComparisonReport report
        = pipeline.compareAll(console.task(), [&](std::size_t, const ComparisonPtr &comparison) {
              if (isConfiguration)
                  writeConfigurationWorkbook(*comparison, file, console.task());
              else
                  writeCheckpointSimilarity(*comparison, file);
          });
    console.endProgress();
    printOutput(commandLine.has("json") ? formatSummaryJson(report) : formatSummaryText(report));
    if (!commandLine.has("json"))
        printNotice(TranslatableMessage::tr("Wrote %1").arg(file.native()));
    return report.verdict;
}

} // namespace driftscope
