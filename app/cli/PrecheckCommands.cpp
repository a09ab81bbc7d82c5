// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/PrecheckCommands.h"

#include "app/precheck/AccuracyCheck.h"
#include "app/precheck/PrecisionComparison.h"
#include "exporters/Escaping.h"

#include <algorithm>

namespace driftscope {
namespace {

Option getPrecheckOutputOption()
{
    return {"out_path", "o", "DIR", TranslatableMessage::tr("The output directory. The default is the current one.")};
}

std::string getPrecheckDirectory(const CommandLine &commandLine)
{
    if (const std::vector<std::string> words = commandLine.positionals(); !words.empty())
        throw Error({}, TranslatableMessage::tr("Unexpected argument \"%1\". See --help.").arg(words.front()));
    return commandLine.has("out_path") ? commandLine.value("out_path") : ".";
}

std::string getRequiredValue(const CommandLine &commandLine, std::string_view name)
{
    if (!commandLine.has(name))
        throw Error({}, TranslatableMessage::tr("Missing option --%1. See --help.").arg(name));
    return commandLine.value(name);
}

ExitStatus printPrecheckReport(const precheck::PrecheckReport &report, Console &console)
{
    using enum precheck::CheckStatus;
    constexpr std::size_t maxListedCalls = 10;
    console.endProgress();
    const auto countCalls = [&](precheck::CheckStatus status) {
        return std::ranges::count(report.calls, status, &precheck::CallResult::getStatus);
    };
    std::string text = TranslatableMessage::tr("Calls: %1. pass: %2, warning: %3, error: %4, SKIP: %5.")
                           .arg(report.calls.size())
                           .arg(countCalls(Pass))
                           .arg(countCalls(Warning))
                           .arg(countCalls(Error))
                           .arg(countCalls(Skip))
                           .toUtf8()
        + '\n';
    std::size_t listedCount = 0;
    for (const precheck::CallResult &call : report.calls) {
        if (call.getStatus() == Error && ++listedCount <= maxListedCalls)
            text += "  " + escapeTerminalText(call.name + "  " + call.message) + '\n';
    }
    printOutput(text);
    for (const Diagnostic &diagnostic : report.diagnostics) {
        if (diagnostic.severity != Severity::Info)
            printNotice(TranslatableMessage::verbatim(driftscope::Error(diagnostic.file, diagnostic.message).what()));
    }
    printNotice(TranslatableMessage::tr("Wrote %1").arg(report.resultFile));
    printNotice(TranslatableMessage::tr("Wrote %1").arg(report.detailsFile));

    if (countCalls(Error) > 0)
        return ExitStatus::Diverged;
    const bool hasCheckedCall = std::ranges::any_of(
        report.calls, [](const precheck::CallResult &call) { return call.forward == Pass || call.forward == Warning; });
    const bool hasLostData = std::ranges::contains(report.diagnostics, Severity::Error, &Diagnostic::severity);
    return hasCheckedCall && !hasLostData && !report.hasUnreadableTensors ? ExitStatus::Success
                                                                          : ExitStatus::Inconclusive;
}

} // namespace

Options getAccuracyCheckOptions()
{
    return {
        {"api_info_file", "api_info", "FILE",
         TranslatableMessage::tr("The dump.json of a tensor dump at level L1 or mix.")},
        getPrecheckOutputOption(),
        {"filter_api", "f", "",
         TranslatableMessage::tr("Check only the first of the calls with equal shapes, dtypes and arguments.")},
        {"config_path", "config", "FILE",
         TranslatableMessage::tr("msprobe's config.json, with white_list, black_list and error_data_path.")},
        {"save_error_data", "save_error_data", "",
         TranslatableMessage::tr("Save each failing result and its reference as .npy files.")},
        {"result_csv_path", "csv_path", "FILE",
         TranslatableMessage::tr("Add the calls that this result file lacks to it and to its details file.")},
        // These select msprobe's devices and worker processes.
        {"device", "d", "ID...", {}},
        {"jit_compile", "j", "", {}},
        {"num_splits", "n", "COUNT", {}},
    };
}

ExitStatus runAccuracyCheck(const CommandLine &commandLine, Console &console)
{
    const precheck::AccuracyCheckOptions options{
        .dumpFile = getRequiredValue(commandLine, "api_info_file"),
        .outputDirectory = getPrecheckDirectory(commandLine),
        .resumedResultFile = commandLine.value("result_csv_path"),
        .config = commandLine.has("config_path") ? precheck::readPrecheckConfig(commandLine.value("config_path"))
                                                 : precheck::PrecheckConfig(),
        .skipsRepeatedCalls = commandLine.has("filter_api"),
        .savesErrorData = commandLine.has("save_error_data"),
    };
    return printPrecheckReport(precheck::checkAccuracy(options, console.task()), console);
}

Options getPrecisionComparisonOptions()
{
    return {
        {"npu_csv_path", "npu", "FILE", TranslatableMessage::tr("The accuracy_checking_details file of the NPU.")},
        {"gpu_csv_path", "gpu", "FILE", TranslatableMessage::tr("The accuracy_checking_details file of the GPU.")},
        getPrecheckOutputOption(),
    };
}

ExitStatus runPrecisionComparison(const CommandLine &commandLine, Console &console)
{
    const std::string npuFile = getRequiredValue(commandLine, "npu_csv_path");
    const std::string gpuFile = getRequiredValue(commandLine, "gpu_csv_path");
    return printPrecheckReport(
        precheck::comparePrecision(npuFile, gpuFile, getPrecheckDirectory(commandLine), console.task()), console);
}

} // namespace driftscope
