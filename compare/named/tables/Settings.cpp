// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/tables/Settings.h"

#include "model/NamedValues.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <map>

namespace driftscope {
namespace {

QRegularExpression makeSettingPattern(const char *pattern)
{
    return QRegularExpression(QString::fromLatin1(pattern));
}

bool matchesSetting(const QRegularExpression &pattern, std::string_view name)
{
    return pattern.match(toQString(name)).hasMatch();
}

/// Lower case, without quotes, and with one spelling for numbers and Booleans.
QString normalizeSetting(std::string_view text)
{
    const QString word = toQString(text).remove(u'"').remove(u'\'').trimmed().toLower();
    if (word == u"true" || word == u"false")
        return QString::number(word == u"true" ? 1 : 0);
    bool isInteger = false;
    const qlonglong integer = word.toLongLong(&isInteger);
    bool isNumber = false;
    const double number = word.toDouble(&isNumber);
    return isInteger ? QString::number(integer) : isNumber ? QString::number(number, 'g', 17) : word;
}

/// Devices sum in different orders, so only the extremes must be equal.
bool haveEqualStatistics(const Value &target, const Value &bench)
{
    constexpr double maxSummationError = 1e-4;
    const double peak = std::max(std::abs(bench.statistics[0]), std::abs(bench.statistics[1]));
    const std::array<double, 4> tolerances = {0, 0, maxSummationError * peak, maxSummationError * bench.statistics[3]};
    for (std::size_t index = 0; index < tolerances.size(); ++index) {
        if (!(std::abs(target.statistics[index] - bench.statistics[index]) <= tolerances[index]))
            return false;
    }
    return true;
}

/// Whether the variable selects a kernel or a precision. Some of these are on by default.
bool isKernelVariable(std::string_view name)
{
    static const QRegularExpression pattern = makeSettingPattern(
        "^env\\..*(TF32|K_SHIFT|SHUFFLE_K|INF_NAN|OVERFLOW|BATCH_INVARIANT|NVTE_|ATTENTION_DETERMINISTIC|CUBLAS)");
    return matchesSetting(pattern, name);
}

SettingDifference classifyDifference(std::string_view sectionName, const std::string &key, bool isOneSided)
{
    static const QRegularExpression numericPackages
        = makeSettingPattern("^pip\\.(torch|torch-npu|mindspore|mindformers|mindspeed|numpy|transformers|tokenizers|"
                             "datasets|peft|accelerate|deepspeed|"
                             "megatron|megatron-core|transformer-engine|apex|flash-attn|triton|triton-ascend|vllm|vllm-"
                             "ascend|sglang|diffusers|verl)$");
    static const QRegularExpression resourceVariables
        = makeSettingPattern("VISIBLE_DEVICES|ALLOC_CONF|NUM_THREADS|BUFFSIZE");
    static const QRegularExpression portableVariables
        = makeSettingPattern("CCL_DETERMINISTIC|CCL_ALGO|LAUNCH_BLOCKING|PYTHONHASHSEED|WORLD_SIZE");
    // The position of a word matters: lora_rank, per_device_batch_size and load_balancing_type affect numerics.
    static const QRegularExpression operationalParameters = makeSettingPattern(
        "[._](log(?!_prob)|logging|tensorboard|wandb|timeout|timing|profile|experiment|project|workers|save|dir|file|"
        "port|addr|host|(?<!drop_)path|load(?!_balanc|_in_)|(?<!per_)device)(_|$)|"
        "\\.((node|local|global|machine)_)?rank$|\\.((distributed|dist|ddp)_)?backend$|[._](run|job|exp)_name$");
    static const QRegularExpression numericFlags
        = makeSettingPattern("(\\.|_)(bf16|fp16|fp8|fp32|tf32|hf32|dtype|seed|dropout|lr|learning_rate|decay|clip|eps|"
                             "epsilon|scale|beta1|beta2|swiglu|untie|deterministic|"
                             "rotary|rope|bias|normalization|layernorm|batch_size)(_|$)");
    using enum SettingDifference;
    if (sectionName == settingSection::packages)
        return !isOneSided && matchesSetting(numericPackages, key) ? AffectsNumerics : Other;
    if (sectionName == settingSection::environment) {
        if (!isOneSided)
            return matchesSetting(resourceVariables, key) ? Other : AffectsNumerics;
        return matchesSetting(portableVariables, key) ? AffectsNumerics : isKernelVariable(key) ? Undetermined : Other;
    }
    if (sectionName != settingSection::hyperparameters)
        return AffectsNumerics;
    if (matchesSetting(operationalParameters, key))
        return Other;
    return !isOneSided || matchesSetting(numericFlags, key) ? AffectsNumerics : Undetermined;
}

} // namespace

std::string makeSettingKey(std::string_view name)
{
    static const std::map<std::string_view, std::string_view> aliases = {
        {"NCCL_DETERMINISTIC", "HCCL_DETERMINISTIC"},
        {"NCCL_ALGO", "HCCL_ALGO"},
        {"CUDA_LAUNCH_BLOCKING", "ASCEND_LAUNCH_BLOCKING"},
        {"CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES"},
        {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_NPU_ALLOC_CONF"},
        {"lr", "learning_rate"},
        {"learningrate", "learning_rate"},
        {"bs", "batch_size"},
        {"batch", "batch_size"},
        {"batch_size_per_gpu", "batch_size"},
        {"epoch", "epochs"},
        {"num_epochs", "epochs"},
        {"max_epochs", "epochs"},
        {"wd", "weight_decay"},
        {"weightdecay", "weight_decay"},
        {"dropout", "dropout_rate"},
        {"drop_rate", "dropout_rate"},
    };
    const std::string_view sectionName = name.substr(0, name.find('.'));
    if (sectionName != settingSection::environment && sectionName != settingSection::hyperparameters)
        return std::string(name);
    const std::string_view key = name.substr(name.rfind('.') + 1);
    const auto alias = aliases.find(key);
    return std::string(sectionName).append(".").append(alias == aliases.end() ? key : alias->second);
}

SettingDifference compareSettings(const Dump &target, NodeId targetNode, const Dump &bench, NodeId benchNode)
{
    const Dump &dump = targetNode ? target : bench;
    const NodeId node = targetNode ? targetNode : benchNode;
    const std::string_view sectionName = dump.strings[dump.nodes[node].prefix];
    const Value &value = dump.values[getNamedValue(dump, node)];
    const QString text = normalizeSetting(dump.strings[value.text]);
    const bool isOneSided = !targetNode || !benchNode;
    if (isOneSided) {
        // A switch that is off equals one that is not given.
        const bool isOff = text.isEmpty() || text == u"none"
            || (sectionName == settingSection::environment ? text == u"0" : dump.strings[value.text] == "False");
        if (isOff && sectionName != settingSection::packages && !isKernelVariable(dump.getName(node)))
            return SettingDifference::None;
    } else {
        const Value &benchValue = bench.values[getNamedValue(bench, benchNode)];
        const QString benchText = normalizeSetting(bench.strings[benchValue.text]);
        const bool isVersion = sectionName == settingSection::packages;
        if (isVersion ? target.strings[value.text] == bench.strings[benchValue.text] : text == benchText)
            return SettingDifference::None;
        if (value.statistic(Statistic::Max) && haveEqualStatistics(value, benchValue))
            return SettingDifference::None;
        // "2.1.0+cpu" and "2.1.0+cu121" are one release, built for two devices.
        if (isVersion
            && toQString(target.strings[value.text]).section(u'+', 0, 0)
                == toQString(bench.strings[benchValue.text]).section(u'+', 0, 0))
            return SettingDifference::Other;
    }
    return classifyDifference(sectionName, makeSettingKey(dump.getName(node)), isOneSided);
}

} // namespace driftscope
