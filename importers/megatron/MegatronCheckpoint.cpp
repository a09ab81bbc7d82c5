// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/megatron/MegatronCheckpoint.h"

#include "importers/archives/NamedTensorDump.h"
#include "importers/statedict/StateDictFile.h"
#include "importers/tensors/TensorFiles.h"
#include "model/Derive.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <set>

namespace driftscope {
namespace {

/// From the pickled `args`; 0 where they do not say.
struct MegatronArguments
{
    std::int64_t tensorParallelSize = 0;
    std::int64_t pipelineParallelSize = 0;
    std::int64_t expertParallelSize = 0;
    std::int64_t expertTensorParallelSize = 0;
    std::int64_t queryGroupCount = 0;
    bool isGated = false;
};

MegatronArguments readMegatronArguments(const Pickle &pickle)
{
    const Pickle::Object *arguments = pickle.findMember(pickle.root(), "args");
    const auto getInteger = [&](std::string_view name) -> std::int64_t {
        const Pickle::Object *member = arguments ? pickle.findMember(*arguments, name) : nullptr;
        return member ? std::clamp<std::int64_t>(member->integer, 0, 1 << 20) : 0;
    };
    return {getInteger("tensor_model_parallel_size"),
            getInteger("pipeline_model_parallel_size"),
            getInteger("expert_model_parallel_size"),
            getInteger("expert_tensor_parallel_size"),
            getInteger(getInteger("group_query_attention") != 0 ? "num_query_groups" : "num_attention_heads"),
            getInteger("swiglu") + getInteger("geglu") + getInteger("quick_geglu") + getInteger("gated_linear_unit")
                > 0};
}

QString convertToCoreName(QString name)
{
    static const std::array<std::pair<QRegularExpression, QString>, 11> rules = [] {
        const auto makeRule = [](const char *pattern, const char *replacement) {
            return std::pair(QRegularExpression(QString::fromLatin1(pattern)), QString::fromLatin1(replacement));
        };
        return std::array{
            makeRule(R"(^language_model\.encoder\.)", "decoder."),
            makeRule(R"(^language_model\.)", ""),
            makeRule(R"(^word_embeddings_for_head\.)", "output_layer."),
            makeRule(R"(\.input_norm\.)", ".input_layernorm."),
            makeRule(R"(\.post_attention_(layer)?norm\.)", ".pre_mlp_layernorm."),
            makeRule(R"(\.final_norm\.)", ".final_layernorm."),
            makeRule(R"(\.query_key_value\.)", ".linear_qkv."),
            makeRule(R"(attention\.dense\.)", "attention.linear_proj."),
            makeRule(R"(\.dense_h_to_4h\.)", ".linear_fc1."),
            makeRule(R"(\.dense_4h_to_h\.)", ".linear_fc2."),
            makeRule(R"(\.experts\.(linear_fc\d\.(weight|bias))(\d+)$)", R"(.experts.local_experts.\3.\1)")};
    }();
    for (const auto &[pattern, replacement] : rules)
        name.replace(pattern, replacement);
    return name;
}

/// The axis along which tensor parallelism splits the parameter @p name; nothing for a replicated one.
std::optional<int> findShardAxis(std::string_view name)
{
    const bool isWeight = name.ends_with(".weight");
    if (!isWeight && !name.ends_with(".bias"))
        return std::nullopt;
    name = name.substr(0, name.rfind('.'));
    name = name.substr(name.rfind('.') + 1);
    constexpr std::array<std::string_view, 9> columnParallel
        = {"linear_qkv", "linear_fc1",    "word_embeddings",  "output_layer",     "linear_q",
           "linear_kv",  "linear_q_proj", "linear_q_up_proj", "linear_kv_up_proj"};
    if (std::ranges::contains(columnParallel, name))
        return 0;
    return isWeight && (name == "linear_proj" || name == "linear_fc2") ? std::optional(1) : std::nullopt;
}

/// One rank's part or copy of a parameter.
struct MegatronShard
{
    QString name;
    Value value;
    std::int64_t tensorRank = 0;
    std::int64_t expertRank = 0;
};

class MegatronReader
{
public:
    MegatronReader(const DumpSource &source, const TaskContext &task)
        : m_source(source)
        , m_task(task)
        , m_tensors(source)
    {
    }

    Dump importCheckpoint() &&
    {
        readRanks();
        std::map<std::string, std::vector<MegatronShard>> shardsByName;
        std::int64_t firstLayer = 0;
        for (auto &[stage, shards] : m_shardsByStage) {
            static const QRegularExpression layerPattern(QStringLiteral(R"(coder\.layers\.(\d{1,6})\.)"));
            static const QRegularExpression expertPattern(QStringLiteral(R"(local_experts\.(\d{1,6})\.)"));
            const std::int64_t expertCount = countIndices(shards, expertPattern);
            const std::int64_t layerCount = countIndices(shards, layerPattern);
            for (MegatronShard &shard : shards) {
                shiftIndex(shard.name, layerPattern, firstLayer);
                shiftIndex(shard.name, expertPattern, shard.expertRank * expertCount);
                shardsByName[shard.name.toStdString()].push_back(shard);
            }
            firstLayer += layerCount;
        }
        for (const auto &[name, shards] : shardsByName) {
            m_task.throwIfCancelled();
            addParameter(name, shards);
        }
        return std::move(m_tensors).finish();
    }

private:
    static std::int64_t countIndices(const std::vector<MegatronShard> &shards, const QRegularExpression &pattern)
    {
        std::int64_t count = 0;
        for (const MegatronShard &shard : shards) {
            if (const QRegularExpressionMatch match = pattern.match(shard.name); match.hasMatch())
                count = std::max<std::int64_t>(count, match.captured(1).toLongLong() + 1);
        }
        return count;
    }

    static void shiftIndex(QString &name, const QRegularExpression &pattern, std::int64_t shift)
    {
        if (const QRegularExpressionMatch match = pattern.match(name); match.hasMatch())
            name.replace(match.capturedStart(1), match.capturedLength(1),
                         QString::number(match.captured(1).toLongLong() + shift));
    }

    void readRanks()
    {
        static const QRegularExpression filePattern(
            QStringLiteral(R"(^mp_rank_(\d{1,4})(?:_(\d{1,4}))?(?:_(\d{1,4}))?/model_(optim_)?rng\.pt$)"));
        const std::vector<std::string> files = listFilesRecursively(m_source.tensorDirectory, {".pt"}, m_task);
        std::set<std::array<std::int64_t, 3>> ranks;
        std::array<std::int64_t, 3> sizes = {1, 1, 1};
        for (const std::string &file : files) {
            m_task.report(Stage::Import, ranks.size(), files.size());
            const QRegularExpressionMatch match = filePattern.match(toQString(file));
            if (!match.hasMatch())
                continue;
            const TorchFile torchFile{FileBytes(std::filesystem::path(m_source.tensorDirectory) / file)};
            if (ranks.empty()) {
                m_arguments = readMegatronArguments(torchFile.pickle());
                sizes = {m_arguments.tensorParallelSize, m_arguments.pipelineParallelSize,
                         m_arguments.expertParallelSize};
            }
            std::array<std::int64_t, 3> rank
                = {match.captured(1).toInt(), match.captured(2).toInt(), match.captured(3).toInt()};
            if (m_arguments.pipelineParallelSize == 1 && match.capturedLength(3) == 0)
                std::swap(rank[1], rank[2]); // Without pipeline stages, the second number is the expert rank.
            if (!ranks.insert(rank).second)
                continue;
            for (std::size_t axis = 0; axis < sizes.size(); ++axis)
                sizes[axis] = std::max(sizes[axis], rank[axis] + 1);
            addRank(readStateDictArchive(torchFile), file, rank);
        }
        const std::int64_t expectedCount = sizes[0] * sizes[1] * sizes[2];
        if (std::ssize(ranks) != expectedCount)
            throw Error(
                m_source.tensorDirectory,
                TranslatableMessage::tr("Expected %1 %{shard|shards}, found %2.").arg(expectedCount).arg(ranks.size()));
        m_arguments.tensorParallelSize = sizes[0];
        if (sizes[2] > 1 && m_arguments.expertTensorParallelSize > 0
            && m_arguments.expertTensorParallelSize != sizes[0])
            throw Error(
                m_source.tensorDirectory,
                TranslatableMessage::tr(
                    "Cannot join the experts: expert_tensor_parallel_size differs from tensor_model_parallel_size."));
    }

    void addRank(const TensorArchive &archive, const std::string &file, const std::array<std::int64_t, 3> &rank)
    {
        static const QRegularExpression modelPattern(QStringLiteral(R"(^model(\d{0,4})\.(.+)$)"));
        m_tensors.dump().diagnostics.append_range(archive.diagnostics());
        for (const auto &[name, tensor] : archive.tensors()) {
            const QRegularExpressionMatch match = modelPattern.match(toQString(name));
            if (!match.hasMatch() || name.contains("_extra_state"))
                continue;
            m_shardsByStage[{match.captured(1).toInt(), rank[1]}].push_back(
                {convertToCoreName(match.captured(2)), makeTensorValue(m_tensors.dump(), archive, file, name), rank[0],
                 rank[2]});
        }
    }

    void addParameter(const std::string &name, const std::vector<MegatronShard> &shards)
    {
        Dump &dump = m_tensors.dump();
        const std::optional<int> axis = findShardAxis(name);
        std::map<std::int64_t, Value> parts;
        for (const MegatronShard &shard : shards) {
            // Expert ranks repeat every dense weight; reading all those copies would multiply the time.
            const auto [part, isNew] = parts.try_emplace(axis ? shard.tensorRank : 0, shard.value);
            if (!isNew && !axis && !haveEqualElements(part->second, shard.value)) {
                dump.diagnostics.push_back(
                    {Severity::Error, m_source.tensorDirectory,
                     TranslatableMessage::tr(
                         "The ranks hold different copies of %1, and only the first was compared. Either the replicas "
                         "diverged, or the tensor is sharded in an unknown way.")
                         .arg(name)});
                break;
            }
        }
        NamedValue named{name, parts.begin()->second};
        if (axis && m_arguments.tensorParallelSize > 1) {
            // Each rank of a gated linear_fc1 holds its part of the gate, and then its part of the up projection.
            Derivation derivation{.axis = *axis, .blocks = m_arguments.isGated && name.contains("linear_fc1") ? 2 : 1};
            std::vector<std::int64_t> dimensions = dump.shapes[named.value.shape].dimensions;
            for (const auto &[tensorRank, part] : parts) {
                if (part.shape != named.value.shape || part.dtype != named.value.dtype
                    || *axis >= std::ssize(dimensions) || std::ssize(parts) != m_arguments.tensorParallelSize)
                    throw Error(m_source.tensorDirectory,
                                TranslatableMessage::tr("The shards of %1 are incomplete, or differ in shape or dtype.")
                                    .arg(name));
                derivation.parts.push_back(dump.values.add(part));
            }
            appendDerivedValue(dump, std::move(derivation));
            named.value = dump.values.back();
            dump.values.pop_back();
        }
        if (name.contains("linear_qkv") && axis && m_arguments.queryGroupCount > 0)
            named.attributes.push_back(
                makeTextValue(dump, std::to_string(m_arguments.queryGroupCount), queryGroupsAttribute));
        m_tensors.add(std::move(named));
    }

    bool haveEqualElements(const Value &first, const Value &second)
    {
        if (first.shape != second.shape || first.dtype != second.dtype)
            return false;
        constexpr std::int64_t blockLength = 1 << 16;
        const Dump &dump = m_tensors.dump();
        const auto firstReader = m_files.open(m_source.tensorDirectory, dump.strings[first.file]);
        const auto secondReader = m_files.open(m_source.tensorDirectory, dump.strings[second.file]);
        const std::int64_t elementCount = firstReader->shape().elementCount;
        for (std::int64_t start = 0; start < elementCount; start += blockLength) {
            m_task.throwIfCancelled();
            const std::int64_t count = std::min(blockLength, elementCount - start);
            std::vector<std::byte> firstBytes(static_cast<std::size_t>(count) * getTraits(first.dtype).bytes);
            std::vector<std::byte> secondBytes(firstBytes.size());
            firstReader->read(start, count, firstBytes.data());
            secondReader->read(start, count, secondBytes.data());
            if (firstBytes != secondBytes)
                return false;
        }
        return true;
    }

    const DumpSource &m_source;
    const TaskContext &m_task;
    NamedTensorDump m_tensors;
    TensorFiles m_files;
    MegatronArguments m_arguments;
    /// By virtual stage and then pipeline rank, which is the order of the layers.
    std::map<std::pair<int, std::int64_t>, std::vector<MegatronShard>> m_shardsByStage;
};

} // namespace

Dump importMegatronCheckpoint(const DumpSource &source, const TaskContext &task)
{
    return MegatronReader(source, task).importCheckpoint();
}

} // namespace driftscope
