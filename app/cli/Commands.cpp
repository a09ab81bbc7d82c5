// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/Commands.h"

#include "app/cli/AuxiliaryOutputs.h"
#include "app/cli/CompareArguments.h"
#include "app/cli/ConfigCheckCommand.h"
#include "app/cli/PrecheckCommands.h"
#include "app/cli/Usage.h"
#include "app/pipeline/Export.h"
#include "app/pipeline/Language.h"
#include "app/pipeline/shards/Merge.h"
#include "app/pipeline/shards/Shard.h"
#include "exporters/Reports.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace driftscope {
namespace {

/// Removes the command's word from @p arguments, and the "-f pytorch" that older msprobe releases put before it.
Command takeCommand(QStringList &arguments)
{
    if (arguments.size() > 3 && (arguments[1] == u"-f" || arguments[1] == u"--framework"))
        arguments.remove(1, 2);
    const qsizetype index = arguments.value(1) == u"--language" ? 3 : 1;
    if (index >= arguments.size() || arguments[index].startsWith(u'-'))
        return Command::None;
    const QString word = arguments.takeAt(index);
    if (word == u"config_check")
        return Command::ConfigCheck;
    if (word == u"compare")
        return Command::Compare;
    if (word == u"merge")
        return Command::Merge;
    if (word == u"acc_check" || word == u"multi_acc_check" || word == u"run_ut" || word == u"multi_run_ut")
        return Command::AccuracyCheck;
    if (word == u"api_precision_compare")
        return Command::PrecisionComparison;
    throw Error({},
                TranslatableMessage::tr("Unknown command \"%1\". Run driftscope-cli --help for the list of commands.")
                    .arg(word.toStdString()));
}

std::set<Format> getFormats(const CommandLine &commandLine)
{
    std::set<Format> formats;
    if (commandLine.has("xlsx") || !commandLine.has("format"))
        formats.insert(Format::Xlsx);
    for (const QString &item : commandLine.items("format")) {
        const std::string name = item.toLower().toStdString();
        if (const std::optional<Format> format = parseFormatExtension(name))
            formats.insert(*format);
        else if (name != "none")
            throw Error(
                {},
                TranslatableMessage::tr("Invalid --format \"%1\": expected xlsx, csv, html, drift or none.").arg(name));
    }
    return formats;
}

std::string getOutputDirectory(const CommandLine &commandLine)
{
    return commandLine.has("output_path") ? commandLine.value("output_path") : "./output";
}

ExitStatus getStatus(Verdict verdict)
{
    if (verdict == Verdict::Match)
        return ExitStatus::Success;
    return verdict == Verdict::Diverged ? ExitStatus::Diverged : ExitStatus::Inconclusive;
}

ExitStatus report(const ComparisonPipeline &pipeline, const std::set<Format> &formats, const CommandLine &commandLine,
                  Console &console)
{
    const std::string directory = getOutputDirectory(commandLine);
    AuxiliaryOutputs extras(commandLine, pipeline, directory);
    ExportedRun exported = exportRun(pipeline, formats, directory, console.task(), extras.collector());
    console.endProgress();
    for (std::string &file : extras.write(exported.result, console.task()))
        exported.files.push_back(std::move(file));
    console.task().throwIfCancelled();
    if (commandLine.has("json")) {
        printOutput(formatSummaryJson(exported.result));
        return getStatus(exported.result.verdict);
    }
    printOutput(formatSummaryText(exported.result));
    if (exported.files.size() == 1)
        printNotice(TranslatableMessage::tr("Wrote %1").arg(exported.files.front()));
    else if (!exported.files.empty())
        printNotice(TranslatableMessage::tr("Wrote %1 %{file|files} to %2").arg(exported.files.size()).arg(directory));
    return getStatus(exported.result.verdict);
}

ExitStatus shardCommand(const CommandLine &commandLine, Console &console)
{
    const WorkerIndex location = detectWorkerIndex(commandLine.value("shard"));
    const bool wantsReports = commandLine.has("format") && getFormats(commandLine) != std::set{Format::Drift};
    const auto isGiven = [&](const Option &option) { return commandLine.has(option.name); };
    if (wantsReports || commandLine.has("xlsx") || std::ranges::any_of(AuxiliaryOutputs::options(), isGiven))
        printNotice(
            TranslatableMessage::tr("A shard writes only its parts. Pass other output options to the merge command."));
    const std::string directory = getOutputDirectory(commandLine);
    const ComparisonPipeline pipeline(parseCompareArguments(commandLine), console.task());
    const ShardOutcome outcome = runShard(pipeline, location, directory, console.task());
    console.endProgress();
    if (commandLine.has("json")) {
        const nlohmann::ordered_json json = {{"schema", 1},
                                             {"shard", location.index},
                                             {"shards", location.count},
                                             {"written", outcome.writtenCount},
                                             {"kept", outcome.keptCount}};
        printOutput(json.dump() + '\n');
    } else {
        printOutput(TranslatableMessage::tr("Shard %1/%2 finished. Parts written: %3. Parts reused: %4.")
                        .arg(location.index)
                        .arg(location.count)
                        .arg(outcome.writtenCount)
                        .arg(outcome.keptCount)
                        .toUtf8()
                    + '\n');
    }
    return ExitStatus::Success;
}

ExitStatus mergeCommand(const CommandLine &commandLine, Console &console)
{
    const std::set<Format> formats = getFormats(commandLine);
    const std::vector<std::string> directories = commandLine.positionals();
    if (directories.size() != 1)
        throw Error(
            {}, TranslatableMessage::tr("merge takes one directory: the one that the shards wrote their parts to."));
    return report(mergeParts(directories.front(), console.task()), formats, commandLine, console);
}

ExitStatus compareCommand(const CommandLine &commandLine, Console &console)
{
    if (commandLine.has("shard"))
        return shardCommand(commandLine, console);
    const std::set<Format> formats = getFormats(commandLine);
    return report(ComparisonPipeline(parseCompareArguments(commandLine), console.task()), formats, commandLine,
                  console);
}

} // namespace

ExitStatus runCommand(QStringList arguments, Console &console)
{
    const Command command = takeCommand(arguments);
    const CommandLine commandLine(getOptions(command), arguments);
    useLanguage(commandLine.value("language"));
    if (commandLine.has("version") || commandLine.has("help")) {
        printOutput(commandLine.has("help") ? formatUsage(command) : "driftscope-cli " DRIFTSCOPE_VERSION "\n");
        return ExitStatus::Success;
    }
    if (command == Command::ConfigCheck)
        return getStatus(runConfigCheck(commandLine, console));
    if (command == Command::None)
        throw Error({}, TranslatableMessage::tr("Missing command, such as compare or merge. See --help."));
    if (command == Command::AccuracyCheck)
        return runAccuracyCheck(commandLine, console);
    if (command == Command::PrecisionComparison)
        return runPrecisionComparison(commandLine, console);
    return command == Command::Merge ? mergeCommand(commandLine, console) : compareCommand(commandLine, console);
}

} // namespace driftscope
