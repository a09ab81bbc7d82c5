// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/CompareArguments.h"

#include "app/pipeline/ComparisonFlags.h"

#include <QFile>

#include <nlohmann/json.hpp>

namespace driftscope {
namespace {

/// With @p needsBench, the file must name a bench, or ask for a check of one run with null.
void readCompareJson(const std::string &path, bool needsBench, ComparisonOptions &request)
{
    constexpr qint64 maxFile = 1 << 20;
    QFile file(toQString(path));
    if (!file.open(QIODevice::ReadOnly))
        throw Error(path, TranslatableMessage::tr("Cannot read the file: %1.").arg(file.errorString().toStdString()));
    try {
        const auto json = nlohmann::json::parse(file.read(maxFile).toStdString());
        request.target = json.value("npu_path", "");
        if (json.contains("bench_path") && json["bench_path"].is_null())
            needsBench = false;
        else
            request.bench = json.value("bench_path", "");
    } catch (const nlohmann::json::exception &error) {
        throw Error(path, TranslatableMessage::tr("Invalid compare.json: %1").arg(error.what()));
    }
    if (request.target.empty())
        throw Error(path, TranslatableMessage::tr("The file names no target under \"npu_path\"."));
    if (needsBench && request.bench.empty())
        throw Error(path,
                    TranslatableMessage::tr(
                        "The file names no bench under \"bench_path\". Set it to null to check the target alone."));
}

} // namespace

ComparisonOptions parseCompareArguments(const CommandLine &commandLine)
{
    if (commandLine.has("mode") && commandLine.value("mode") != "auto" && commandLine.value("mode") != "atb")
        throw Error({},
                    TranslatableMessage::tr(
                        "Only -m auto and -m atb are supported. The kind of dump is recognised without a flag."));
    ComparisonOptions request = parseComparisonOptions(commandLine);
    if (commandLine.has("golden_path") && commandLine.has("bench_path"))
        throw Error({}, TranslatableMessage::tr("--golden_path and --bench_path are the same option: give only one."));
    if (commandLine.has("input_path"))
        readCompareJson(commandLine.value("input_path"),
                        !commandLine.has("golden_path") && !commandLine.has("bench_path"), request);
    if (commandLine.has("target_path"))
        request.target = commandLine.value("target_path");
    for (const std::string_view name : {"golden_path", "bench_path"}) {
        if (commandLine.has(name))
            request.bench = commandLine.value(name);
    }

    const std::vector<std::string> paths = commandLine.positionals();
    const std::size_t allowedCount = request.target.empty() && request.bench.empty() ? 2 : 0;
    if (paths.size() > allowedCount) {
        throw Error({},
                    TranslatableMessage::tr("Unexpected argument \"%1\". Quote a path that contains spaces.")
                        .arg(paths[allowedCount]));
    }
    if (!paths.empty())
        request.target = paths[0];
    if (paths.size() == 2)
        request.bench = paths[1];
    if (request.target.empty())
        throw Error({}, TranslatableMessage::tr("Missing target dump: specify it with -tp. See --help."));
    return request;
}

} // namespace driftscope
