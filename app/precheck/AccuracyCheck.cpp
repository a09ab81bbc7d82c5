// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/AccuracyCheck.h"

#include "app/pipeline/Export.h"
#include "app/precheck/ApiCallChecker.h"
#include "base/AtomicFile.h"
#include "base/OrderedParallelFor.h"
#include "importers/Discovery.h"
#include "importers/DumpImporter.h"
#include "importers/tensors/TensorFiles.h"
#include "importers/tensors/UnslicedTensors.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

namespace driftscope::precheck {
namespace {

Dump importTensorDump(const std::string &path, Diagnostics &diagnostics, const TaskContext &task)
{
    const std::vector<DumpSource> sources = discoverDumps(path, diagnostics, task);
    if (sources.size() != 1) {
        throw Error(
            path,
            TranslatableMessage::tr("acc_check takes the dump.json of one step and rank, but found %1 %{dump|dumps}.")
                .arg(sources.size()));
    }
    Dump dump = importDump(sources.front(), task);
    if (std::ranges::none_of(dump.values, [](const Value &value) { return static_cast<bool>(value.file); })) {
        throw Error(path,
                    TranslatableMessage::tr("acc_check needs tensors, but the dump has none. Dump again with the task "
                                            "\"tensor\" at level L1 or mix."));
    }
    diagnostics.insert(diagnostics.end(), dump.diagnostics.begin(), dump.diagnostics.end());
    return dump;
}

/// Equal for calls of one API with equal shapes, dtypes and non-tensor arguments.
std::string getCallSignature(const Dump &dump, const Node &node)
{
    std::string signature = std::string(dump.strings[node.prefix]).append(".").append(dump.strings[node.operation]);
    for (const ValueId id : node.values) {
        const Value &value = dump.values[id];
        if (isProduced(value.role))
            break;
        signature.append("\n").append(dump.strings[value.slot]).append(" ").append(dump.strings[value.typeName]);
        signature.append(value.isTensor() ? std::string_view(dump.getShape(id).text) : dump.strings[value.text]);
    }
    return signature;
}

/// The forward API calls that @p options include, other than @p finishedCalls.
std::vector<NodeId> selectCalls(const Dump &dump, const AccuracyCheckOptions &options,
                                const std::vector<CallResult> &finishedCalls)
{
    std::unordered_set<std::string_view> finishedNames;
    for (const CallResult &call : finishedCalls)
        finishedNames.insert(call.name);
    const PrecheckConfig &config = options.config;
    std::unordered_set<std::string> signatures;
    std::vector<NodeId> calls;
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.kind != NodeKind::Api || node.direction != Direction::Forward || !node.hasRecord)
            continue;
        const std::string_view operation = dump.strings[node.operation];
        if (std::ranges::contains(config.excludedOperators, operation)
            || (!config.includedOperators.empty() && !std::ranges::contains(config.includedOperators, operation)))
            continue;
        const bool isRepeated = options.skipsRepeatedCalls && !signatures.insert(getCallSignature(dump, node)).second;
        if (!isRepeated && !finishedNames.contains(getCallName(dump, id)))
            calls.push_back(id);
    }
    return calls;
}

/// Makes @p report continue the result file @p file, and appends the rows of its finished calls to @p details.
void resumeReport(PrecheckReport &report, std::string &details, const std::string &file, const TaskContext &task)
{
    constexpr std::string_view resultPrefix = "accuracy_checking_result_";
    const std::string name = std::filesystem::path(file).filename();
    if (!name.starts_with(resultPrefix))
        throw Error(file, TranslatableMessage::tr("Expected a file named accuracy_checking_result_<time>.csv."));
    report.resultFile = file;
    report.detailsFile
        = std::filesystem::path(file).replace_filename("accuracy_checking_details_" + name.substr(resultPrefix.size()));
    report.calls = readCallResults(file, task);
    std::unordered_set<std::string_view> finishedNames;
    for (const CallResult &call : report.calls)
        finishedNames.insert(call.name);
    for (const DetailRow &row : readDetailRows(report.detailsFile, task)) {
        if (finishedNames.contains(row.getCallName()))
            appendDetailRow(details, row);
    }
}

} // namespace

PrecheckReport checkAccuracy(const AccuracyCheckOptions &options, const TaskContext &task)
{
    PrecheckReport report;
    const Dump dump = importTensorDump(options.dumpFile, report.diagnostics, task);
    std::string details = formatDetailsHeader();
    if (!options.resumedResultFile.empty())
        resumeReport(report, details, options.resumedResultFile, task);
    const std::vector<NodeId> calls = selectCalls(dump, options, report.calls);
    if (calls.empty() && report.calls.empty()) {
        throw Error(options.dumpFile,
                    TranslatableMessage::tr("No API call to check. acc_check needs a dump at level L1 or mix, with a "
                                            "call that white_list and black_list allow."));
    }

    std::string errorDataDirectory;
    if (options.savesErrorData) {
        const std::string &parent = options.config.errorDataDirectory;
        errorDataDirectory = std::filesystem::path(parent.empty() ? options.outputDirectory : parent)
            / ("ut_error_data" + formatLocalTimestamp());
        refuseOutputInsideDump(dump.sources.front(), errorDataDirectory);
    }
    if (options.resumedResultFile.empty()) {
        refuseOutputInsideDump(dump.sources.front(), options.outputDirectory);
        createWritableDirectory(options.outputDirectory);
    }

    const TensorFiles files;
    const UnslicedTensors tensors(files);
    const ApiCallChecker checker(dump, tensors, errorDataDirectory);
    std::size_t checkedCount = 0;
    orderedParallelFor<CheckedCall>(
        calls.size(), [&](std::size_t index, CheckedCall &call) { call = checker.checkCall(calls[index], task); },
        [&](CheckedCall &call) {
            for (const DetailRow &row : call.rows)
                appendDetailRow(details, row);
            report.hasUnreadableTensors = report.hasUnreadableTensors || call.hasUnreadableTensor;
            report.calls.push_back(std::move(call.result));
            task.report(Stage::Recompute, ++checkedCount, calls.size());
        });

    const std::string results = formatResultTable("API name", report.calls);
    if (options.resumedResultFile.empty()) {
        writeReportFiles(report, options.outputDirectory, "accuracy_checking", results, details);
    } else {
        writeFileAtomically(report.detailsFile, details);
        writeFileAtomically(report.resultFile, results);
    }
    return report;
}

} // namespace driftscope::precheck
