// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/Usage.h"

#include "app/cli/AuxiliaryOutputs.h"
#include "app/cli/ConfigCheckCommand.h"
#include "app/cli/PrecheckCommands.h"
#include "app/pipeline/ComparisonFlags.h"

namespace driftscope {
namespace {

Options generalOptions()
{
    return {
        {"language", "", "NAME", TranslatableMessage::tr("The language of messages and findings: en or zh_CN.")},
        {"help", "h", "", TranslatableMessage::tr("Show this help.")},
        {"version", "V", "", TranslatableMessage::tr("Show the version.")},
    };
}

Options inputOptions()
{
    return {
        {"target_path", "tp", "TARGET",
         TranslatableMessage::tr("The run under test: a dump.json, or any directory above one.")},
        {"golden_path", "gp", "BENCH",
         TranslatableMessage::tr("The reference run. Without it, the target is checked for overflow and recomputed.")},
        {"input_path", "i", "FILE", TranslatableMessage::tr("msprobe's compare.json, with npu_path and bench_path.")},
        {"shard", "", "auto|I/N",
         TranslatableMessage::tr("Compare one shard of the steps and ranks, and write parts to merge.")},
        // These switch on what Driftscope always does, or only steer msprobe's own logging.
        {"bench_path", "", "BENCH", {}},
        {"mode", "m", "auto", {}},
        {"stack_mode", "s", "", {}},
        {"compare_only", "c", "", {}},
        {"fuzzy", "f", "", {}},
        {"highlight", "hl", "", {}},
        {"diff_analyze", "da", "", {}},
        {"is_print_compare_log", "tensor_log", "", {}},
    };
}

Options outputOptions()
{
    return {
        {"output_path", "o", "DIR", TranslatableMessage::tr("The output directory. The default is ./output.")},
        {"format", "", "LIST",
         TranslatableMessage::tr("Any of xlsx (default), csv, html and drift, with commas; or none.")},
        {"xlsx", "", "", {}},
        {"json", "", "", TranslatableMessage::tr("Print only the result, as JSON.")},
    };
}

std::string section(const TranslatableMessage &title, const std::string &body)
{
    return '\n' + title.toUtf8() + '\n' + body;
}

std::string example(const TranslatableMessage &purpose, std::string_view arguments)
{
    return "  # " + purpose.toUtf8() + "\n  driftscope-cli " + std::string(arguments) + '\n';
}

constexpr std::string_view precheckSynopsis = "  driftscope-cli acc_check -api_info FILE [-o DIR] [OPTION...]\n"
                                              "  driftscope-cli api_precision_compare -npu FILE -gpu FILE [-o DIR]\n";

bool isPrecheckCommand(Command command)
{
    return command == Command::AccuracyCheck || command == Command::PrecisionComparison;
}

std::string formatPrecheckUsage(Command command)
{
    return TranslatableMessage::tr("acc_check tests each API call of a tensor dump against its float64 reference. "
                                   "api_precision_compare compares its results for two devices.")
               .toUtf8()
        + '\n' + section(TranslatableMessage::tr("Usage:"), std::string(precheckSynopsis))
        + section(TranslatableMessage::tr("Options:"), describeOptions(getOptions(command)))
        + section(TranslatableMessage::tr(
                      "Exit status: 0 no error, 1 a call has an error, 2 could not run, 3 inconclusive."),
                  "");
}

} // namespace

Options getOptions(Command command)
{
    if (isPrecheckCommand(command)) {
        Options options
            = command == Command::AccuracyCheck ? getAccuracyCheckOptions() : getPrecisionComparisonOptions();
        const Options general = generalOptions();
        options.insert(options.end(), general.begin(), general.end());
        return options;
    }
    std::vector<Options> groups = {generalOptions(), outputOptions(), AuxiliaryOutputs::options()};
    if (command == Command::ConfigCheck)
        groups = {getConfigCheckOptions(), generalOptions()};
    else if (command != Command::Merge)
        groups.insert(groups.end(), {inputOptions(), getComparisonFlags()});
    Options all;
    for (const Options &group : groups)
        all.insert(all.end(), group.begin(), group.end());
    return all;
}

std::string formatUsage(Command command)
{
    if (isPrecheckCommand(command))
        return formatPrecheckUsage(command);
    const bool showsCompare = command != Command::Merge;
    const bool showsMerge = command != Command::Compare;
    if (command == Command::ConfigCheck)
        return section(TranslatableMessage::tr("Usage:"),
                       std::string(configCheckSynopsis) + '\n' + describeOptions(getOptions(command)))
            .substr(1);
    std::string synopsis;
    std::string examples;
    if (showsCompare) {
        synopsis += "  driftscope-cli compare -tp TARGET [-gp BENCH] [OPTION...]\n";
        examples += example(TranslatableMessage::tr("Compare every step and rank, and write a workbook for each."),
                            "compare -tp npu_dump -gp gpu_dump")
            + example(TranslatableMessage::tr("Print the verdict for a script, and write no file."),
                      "compare -tp npu_dump -gp gpu_dump --step 0 --format none --json")
            + example(TranslatableMessage::tr("Find where one run overflows."), "compare -tp npu_dump");
    }
    if (showsMerge) {
        synopsis += "  driftscope-cli merge DIR [OPTION...]\n";
        examples += example(TranslatableMessage::tr("Run this as each task of an srun, mpirun or torchrun job."),
                            "compare -tp npu_dump -gp gpu_dump --shard auto -o parts")
            + example(TranslatableMessage::tr("Join the parts into one file that the window opens."),
                      "merge parts --format drift");
    }
    if (command == Command::None)
        synopsis += precheckSynopsis;

    std::string usage
        = TranslatableMessage::tr("Compares two msprobe dumps, and names the operator that made them diverge.").toUtf8()
        + '\n';
    if (command == Command::None)
        synopsis += configCheckSynopsis;
    usage += section(TranslatableMessage::tr("Usage:"), synopsis);
    if (showsCompare) {
        usage += section(TranslatableMessage::tr("What to compare:"), describeOptions(inputOptions()));
        usage += section(TranslatableMessage::tr("How to compare:"), describeOptions(getComparisonFlags()));
    }
    usage += section(TranslatableMessage::tr("Output:"),
                     describeOptions(outputOptions()) + describeOptions(AuxiliaryOutputs::options())
                         + describeOptions(generalOptions()));
    usage += section(TranslatableMessage::tr("Examples:"), examples);
    return usage
        + section(TranslatableMessage::tr("Exit status: 0 match, 1 diverged, 2 could not run, 3 inconclusive."), "");
}

} // namespace driftscope
