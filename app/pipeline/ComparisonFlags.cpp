// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonFlags.h"

#include "importers/SuppressionFile.h"
#include "importers/TokenizerFile.h"
#include "importers/tensors/MatrixTransformFile.h"

namespace driftscope {
namespace {

/// Reads "0,2,4-7".
std::set<int> getNumbers(const CommandLine &commandLine, std::string_view option)
{
    constexpr int largest = 1'000'000; // msprobe's own limit for steps and ranks.
    std::set<int> numbers;
    for (const QString &item : commandLine.items(option)) {
        bool isFirstValid = false;
        bool isLastValid = false;
        const int first = item.section(u'-', 0, 0).toInt(&isFirstValid);
        const int last = item.section(u'-', item.contains(u'-') ? 1 : 0).toInt(&isLastValid);
        if (!isFirstValid || !isLastValid || first > last || last > largest) {
            throw Error({},
                        TranslatableMessage::tr(
                            "Invalid --%1 \"%3\": expected numbers and ranges from 0 to %2, such as 0,2,4-7.")
                            .arg(option)
                            .arg(largest)
                            .arg(item.toStdString()));
        }
        for (int number = first; number <= last; ++number)
            numbers.insert(number);
    }
    return numbers;
}

std::optional<RuleSetKind> getRules(const CommandLine &commandLine)
{
    const std::string keyword = commandLine.value("rules");
    const std::optional<RuleSetKind> rules = parseRuleSetKind(keyword);
    if (rules || keyword.empty())
        return rules;
    throw Error({},
                TranslatableMessage::tr("Invalid --rules \"%1\": expected rounding, exact, msprobe or msprobe-classic.")
                    .arg(keyword));
}

/// One value for both runs, or the target's and then the bench's.
std::array<QString, 2> getSides(const CommandLine &commandLine, std::string_view option, const QString &fallback)
{
    const QStringList items = commandLine.items(option);
    if (items.size() > 2)
        throw Error(
            {},
            TranslatableMessage::tr("--%1 takes one value, or one for the target and one for the bench.").arg(option));
    return items.empty() ? std::array{fallback, fallback} : std::array{items.front(), items.back()};
}

std::optional<std::array<ParallelConfig, 2>> getLayouts(const CommandLine &commandLine)
{
    std::array<ParallelConfig, 2> layouts;
    for (std::size_t side = 0; side < layouts.size(); ++side) {
        const auto countOf = [&](std::string_view option) {
            const QString text = getSides(commandLine, option, QStringLiteral("1"))[side];
            if (text.toUShort() == 0)
                throw Error({},
                            TranslatableMessage::tr("Invalid --%1 \"%2\": expected a count from 1 to 65535.")
                                .arg(option)
                                .arg(text.toStdString()));
            return text.toInt();
        };
        ParallelConfig &layout = layouts[side];
        layout.tensorParallel = countOf("tp");
        layout.pipelineParallel = countOf("pp");
        layout.contextParallel = countOf("cp");
        layout.expertParallel = countOf("ep");
        if (commandLine.has("rank_size"))
            layout.rankCount = countOf("rank_size");
        if (countOf("vpp") > 1 && commandLine.has("pp") && layout.pipelineParallel == 1)
            throw Error({}, TranslatableMessage::tr("--vpp above 1 requires --pp above 1."));
        const QString order = getSides(commandLine, "order", toQString(layout.order))[side].toLower();
        for (const QString &name : order.split(u'-')) {
            if (!toQString(ParallelConfig().order).split(u'-').contains(name))
                throw Error({},
                            TranslatableMessage::tr("Invalid --order \"%1\": expected names as in tp-cp-ep-dp-pp.")
                                .arg(order.toStdString()));
        }
        layout.order = order.toStdString();
    }
    const bool isStated
        = commandLine.has("tp") || commandLine.has("pp") || commandLine.has("cp") || commandLine.has("ep");
    return isStated ? std::optional(layouts) : std::nullopt;
}

} // namespace

Options getComparisonFlags()
{
    return {
        {"rules", "", "NAME",
         TranslatableMessage::tr("The rule set: rounding (default), exact, msprobe or msprobe-classic.")},
        {"noise", "", "DUMP",
         TranslatableMessage::tr("A fault-free baseline run, which calibrates the rounding error.")},
        {"benign", "", "FILE",
         TranslatableMessage::tr("A file of suppressed findings, which do not affect the verdict.")},
        {"tokenizer", "", "FILE",
         TranslatableMessage::tr("A tokenizer.json, which gives the text of generated tokens.")},
        {"step", "", "LIST", TranslatableMessage::tr("Only these steps of the target, such as 0,2,4-7.")},
        {"rank", "", "LIST", TranslatableMessage::tr("Only these ranks of the target.")},
        {"tp", "", "N...",
         TranslatableMessage::tr("Tensor-parallel ranks to merge: of both runs, or of target and bench.")},
        {"pp", "", "N...",
         TranslatableMessage::tr("Pipeline stages to merge. Without --tp and --pp, the layout is inferred.")},
        {"cp", "", "N...", TranslatableMessage::tr("Context-parallel ranks to merge.")},
        {"ep", "", "N...", TranslatableMessage::tr("Expert-parallel ranks to merge.")},
        {"vpp", "", "N...", TranslatableMessage::tr("Accepted: virtual stages are read from the module names.")},
        {"rank_size", "", "N...",
         TranslatableMessage::tr("With --tp or --pp, the number of ranks that each step must have.")},
        {"order", "", "ORDER...",
         TranslatableMessage::tr("How ranks are numbered for --tp and --pp (default: tp-cp-ep-dp-pp).")},
        {"layer_mapping", "lm", "[FILE]", TranslatableMessage::tr("Pair modules according to this layer mapping.")},
        {"cell_mapping", "cm", "[FILE]", TranslatableMessage::tr("Pair modules according to this cell mapping.")},
        {"api_mapping", "am", "[FILE]", TranslatableMessage::tr("Pair operators according to this API mapping.")},
        {"data_mapping", "dm", "FILE", TranslatableMessage::tr("Pair tensors according to this data mapping.")},
        {"pairs", "", "FILE", TranslatableMessage::tr("Pairs saved by Driftscope, or the viewer's .vis.config.")},
        {"consistent_check", "", "",
         TranslatableMessage::tr("The target is a training run, and the bench an inference engine.")},
        {"backend", "", "NAME", TranslatableMessage::tr("The training framework for that: fsdp or megatron.")},
        {"calibration", "", "FILE",
         TranslatableMessage::tr("Multiply tensors by the matrices in this matmul.yaml first.")},
        {"config", "", "FILE", TranslatableMessage::tr("msprobe's name for --calibration.")},
        {"keep-padding", "", "", TranslatableMessage::tr("Also evaluate the uninitialized rows of a grouped matmul.")},
        {"fuzzy_match", "fm", "", TranslatableMessage::tr("Accepted, and always enabled: call numbers may differ.")},
    };
}

MappingFiles parseMappingFiles(const CommandLine &commandLine)
{
    if (commandLine.has("consistent_check") != commandLine.has("backend"))
        throw Error({},
                    TranslatableMessage::tr("--consistent_check and --backend fsdp or megatron require each other."));
    MappingFiles files;
    files.layer = commandLine.value("layer_mapping");
    files.cell = commandLine.value("cell_mapping");
    files.api = commandLine.value("api_mapping");
    files.data = commandLine.value("data_mapping");
    files.pairs = commandLine.value("pairs");
    if (commandLine.has("backend"))
        files.preset = parseMappingPreset(commandLine.value("backend"));
    return files;
}

ComparisonOptions parseComparisonOptions(const CommandLine &commandLine)
{
    ComparisonOptions request;
    request.baseline = commandLine.value("noise");
    request.rules = getRules(commandLine);
    request.mapping = loadMapping(parseMappingFiles(commandLine));
    if (commandLine.has("benign"))
        request.suppressions = readSuppressionFile(commandLine.value("benign"));
    if (commandLine.has("tokenizer"))
        request.vocabulary = readTokenizerFile(commandLine.value("tokenizer"));
    request.steps = getNumbers(commandLine, "step");
    request.ranks = getNumbers(commandLine, "rank");
    if (commandLine.has("calibration") && commandLine.has("config"))
        throw Error({}, TranslatableMessage::tr("--config and --calibration are the same option. Specify only one."));
    for (const std::string_view name : {"calibration", "config"}) {
        if (commandLine.has(name))
            request.postProcessing = readMatrixTransformFile(commandLine.value(name));
    }
    request.postProcessing.cropsPadding = !commandLine.has("keep-padding");
    request.layouts = getLayouts(commandLine);
    return request;
}

} // namespace driftscope
