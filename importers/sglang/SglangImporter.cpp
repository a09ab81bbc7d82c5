// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/sglang/SglangImporter.h"

#include "importers/DirectoryNames.h"
#include "importers/archives/CallTraceBuilder.h"
#include "importers/archives/NamedTensorDump.h"
#include "importers/statedict/StateDictFile.h"
#include "model/Placement.h"

#include <QHash>
#include <QRegularExpression>
#include <QSet>

#include <algorithm>
#include <limits>
#include <numeric>

namespace driftscope {
namespace {

struct SglangFileName
{
    int step = 0;
    int rank = 0;
    qlonglong dumpIndex = 0;
    QString name;
    std::string file;
};

std::optional<SglangFileName> parseSglangFileName(const std::string &file)
{
    if (!file.ends_with(".pt") || !file.contains("dump_index="))
        return std::nullopt;
    QHash<QString, QString> tags;
    for (const QString &tag : toQString(file).chopped(3).split(QStringLiteral("___")))
        tags[tag.section(u'=', 0, 0)] = tag.section(u'=', 1);
    const auto getTag = [&](const char *key) { return tags.value(QLatin1StringView(key)); };
    if (getTag("step").isEmpty() || getTag("rank").isEmpty() || getTag("name").isEmpty())
        return std::nullopt;
    return SglangFileName{getTag("step").toInt(), getTag("rank").toInt(), getTag("dump_index").toLongLong(),
                          getTag("name"), file};
}

/// What the dictionary "meta" of a dumper's file says about parallelism.
struct SglangSharding
{
    std::optional<int> tensorParallelSize; ///< Nothing if there are several pipeline stages.
    bool isPartialSum = false; ///< Its `dims` mark the value as one term of a sum over the tensor-parallel ranks.
};

SglangSharding readSglangSharding(const std::string &path)
{
    constexpr std::int64_t maxTensorParallelSize = 1 << 16;
    constexpr std::size_t maxDimsLength = 1024;
    static const QRegularExpression partialPattern(QStringLiteral(R"(\b(?:attn_|moe_)?tp:[\w+]*partial)"));
    SglangSharding sharding;
    try {
        const TorchFile file{FileBytes(path)};
        const Pickle &pickle = file.pickle();
        const Pickle::Object *meta = pickle.findMember(pickle.root(), "meta");
        if (meta == nullptr)
            return sharding;
        if (const Pickle::Object *dims = pickle.findMember(*meta, "dims"))
            sharding.isPartialSum = toQString(dims->text.substr(0, maxDimsLength)).contains(partialPattern);
        for (const std::string_view key : {"sglang_parallel_info", "megatron_parallel_info"}) {
            const Pickle::Object *sizes = pickle.findMember(*meta, key);
            const auto getSize = [&](std::string_view name) {
                const Pickle::Object *size = sizes != nullptr ? pickle.findMember(*sizes, name) : nullptr;
                return size != nullptr ? size->integer : 0;
            };
            if (const std::int64_t size = getSize("tp_size");
                size > 0 && size <= maxTensorParallelSize && getSize("pp_size") <= 1)
                sharding.tensorParallelSize = static_cast<int>(size);
        }
    } catch (const Error &) {
        return {}; // Reading the file's tensors reports the cause.
    }
    return sharding;
}

/// Groups the files of one step and rank into module calls; any other value becomes a node of its own.
class SglangDumperReader
{
public:
    explicit SglangDumperReader(const DumpSource &source)
        : m_trace(source)
    {
    }

    void addFile(const SglangFileName &file)
    {
        static const QRegularExpression pattern(
            QStringLiteral(R"(^non_intrusive__(?:(.*?)\.)?(inputs|output)(?:\.(.+))?$)"));
        const QRegularExpressionMatch match = pattern.match(file.name);
        ++m_fileCount;
        if (!match.hasMatch()) {
            const std::string name = file.name.toStdString();
            m_calls.push_back({{.name = name, .operation = name, .kind = NodeKind::Saved}, m_fileCount});
            addValues(file.file, ValueRole::Result, {}, m_calls.back().call);
            markPartialSums(file, m_calls.back().call.values);
            return;
        }
        const std::string path = match.captured(1).toStdString();
        const std::string slot = match.hasCaptured(3) ? match.captured(3).toStdString() : "0";
        const bool isPositional = slot.front() >= '0' && slot.front() <= '9';
        const ValueRole role = match.captured(2) == u"output" ? ValueRole::Output
            : isPositional                                    ? ValueRole::Input
                                                              : ValueRole::Keyword;
        // A module is called again when a value repeats, or an input follows an output.
        const auto [latest, isFirst] = m_latestCallByPath.try_emplace(path, m_calls.size());
        if (isFirst || m_calls[latest->second].names.contains(file.name)
            || (m_calls[latest->second].hasOutput && role != ValueRole::Output)) {
            latest->second = m_calls.size();
            m_calls.push_back({{.name = path.empty() ? "model" : path, .path = path}});
        }
        PendingCall &pending = m_calls[latest->second];
        pending.lastFileIndex = m_fileCount;
        pending.names.insert(file.name);
        pending.hasOutput = pending.hasOutput || role == ValueRole::Output;
        addValues(file.file, role, slot, pending.call);
    }

    Dump finish() &&
    {
        std::ranges::sort(m_calls, {}, &PendingCall::lastFileIndex);
        for (PendingCall &pending : m_calls) {
            if (pending.call.kind == NodeKind::Module)
                m_trace.addEnclosingCall(std::move(pending.call));
            else if (!pending.call.values.empty())
                m_trace.addCall(std::move(pending.call));
        }
        return std::move(m_trace).finish();
    }

private:
    struct PendingCall
    {
        TracedCall call;
        std::size_t lastFileIndex = 0;
        QSet<QString> names;
        bool hasOutput = false;
    };

    /// The file is a dictionary of "value" and "meta".
    void addValues(const std::string &file, ValueRole role, const std::string &slot, TracedCall &call)
    {
        constexpr std::string_view valueKey = "value";
        const std::optional<TensorArchive> archive = m_trace.readArchive(file);
        if (!archive)
            return;
        for (const auto &[name, tensor] : archive->tensors()) {
            if (!name.starts_with(valueKey))
                continue;
            const std::string itemSlot
                = slot + name.substr(std::min(name.size(), valueKey.size() + (slot.empty() ? 1 : 0)));
            call.values.push_back(
                m_trace.assignSlot(makeTensorValue(m_trace.dump(), *archive, file, name), role, itemSlot));
        }
    }

    /// Only the values that the model's code dumps itself have `dims`. Their other shardings show in their shapes.
    void markPartialSums(const SglangFileName &file, std::vector<Value> &values)
    {
        Dump &dump = m_trace.dump();
        const SglangSharding sharding
            = readSglangSharding(std::filesystem::path(dump.sources.front().tensorDirectory) / file.file);
        const int size = sharding.tensorParallelSize.value_or(1);
        if (!sharding.isPartialSum || size == 1)
            return;
        Placement placement{{{size, Placement::Kind::PartialSum}}, std::vector<int>(static_cast<std::size_t>(size))};
        std::ranges::iota(placement.ranks,
                          std::clamp(file.rank, 0, std::numeric_limits<int>::max() - size) / size * size);
        for (Value &value : values)
            value.placement = dump.strings.intern(formatPlacement(placement));
    }

    CallTraceBuilder m_trace;
    std::vector<PendingCall> m_calls;
    std::map<std::string, std::size_t> m_latestCallByPath;
    std::size_t m_fileCount = 0;
};

class SglangDumperImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "activations/sglang-dumper"; }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        std::map<std::pair<int, int>, std::vector<std::string>> filesByLocation;
        for (const std::string &file : directory.files) {
            if (const std::optional<SglangFileName> name = parseSglangFileName(file))
                filesByLocation[{name->step, name->rank}].push_back(directory.path / file);
        }
        for (auto &[location, files] : filesByLocation) {
            const auto [step, rank] = location;
            // Planning finds a run's steps and ranks as directories above one file name.
            detected.add({directory.path / ("step=" + std::to_string(step)) / ("rank=" + std::to_string(rank)) / "*.pt",
                          directory.path, step, rank, std::move(files)});
        }
        return filesByLocation.empty() ? DetectionScope::None : DetectionScope::Directory;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        std::vector<SglangFileName> files;
        for (const std::string &path : source.moreFiles) {
            if (std::optional<SglangFileName> name = parseSglangFileName(std::filesystem::path(path).filename()))
                files.push_back(std::move(*name));
        }
        std::ranges::stable_sort(files, {}, &SglangFileName::dumpIndex);
        SglangDumperReader reader(source);
        for (std::size_t index = 0; index < files.size(); ++index) {
            task.report(Stage::Import, index, files.size());
            reader.addFile(files[index]);
        }
        return std::move(reader).finish();
    }

    std::optional<int> readTensorParallelSize(std::span<const DumpSource> ranks) const override
    {
        return readSglangSharding(ranks.front().moreFiles.at(0)).tensorParallelSize;
    }
};

/// Captures the tensor-parallel index, the pipeline stage and the rank.
QRegularExpressionMatch matchSglangHookDirectory(const std::filesystem::path &directory)
{
    static const QRegularExpression pattern(QStringLiteral(R"(^TP(\d{1,6})_PP(\d{1,6})_Rank(\d{1,6})_pid\d+$)"));
    return pattern.match(toQString(directory.filename().native()));
}

std::optional<DumpSource> makeSglangPassSource(const std::filesystem::path &file)
{
    const std::optional<int> pass
        = file.extension() == ".pt" ? parseDirectoryNumber("Pass", file.stem()) : std::nullopt;
    if (!pass)
        return std::nullopt;
    const std::filesystem::path directory = getAbsoluteParent(file);
    const QRegularExpressionMatch match = matchSglangHookDirectory(directory);
    if (!match.hasMatch())
        return std::nullopt;
    return DumpSource{file.parent_path() / file.stem() / "*.pt", directory, pass, match.captured(3).toInt(), {file}};
}

class SglangHookImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "activations/sglang-hook"; }

    std::optional<DumpSource> detectFile(const std::filesystem::path &file) const override
    {
        return makeSglangPassSource(file);
    }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        DetectionScope scope = DetectionScope::None;
        for (const std::string &file : directory.files) {
            if (std::optional<DumpSource> source
                = file.starts_with("Pass") ? makeSglangPassSource(directory.path / file) : std::nullopt) {
                detected.add(std::move(*source));
                scope = DetectionScope::Directory;
            }
        }
        return scope;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        const TorchFile file{FileBytes(source.moreFiles.at(0))};
        const std::string fileName = std::filesystem::path(file.file().path()).filename();
        const TensorArchive archive = readStateDictArchive(file);
        CallTraceBuilder trace(source);
        trace.dump().diagnostics = archive.diagnostics();
        for (const auto &[key, output] : file.pickle().getEntries(file.pickle().root())) {
            task.throwIfCancelled();
            const std::string path = toValidUtf8(key->text.substr(0, maxTensorNameLength));
            TracedCall call{.name = path, .path = path};
            const bool isList = output->kind == Pickle::Kind::Sequence;
            for (std::size_t index = 0; index < (isList ? std::min(output->items.size(), archive.tensors().size()) : 1);
                 ++index) {
                const std::string slot = std::to_string(index);
                if (const std::string name = isList ? std::string(path).append(".").append(slot) : path;
                    archive.tensors().contains(name))
                    call.values.push_back(trace.assignSlot(makeTensorValue(trace.dump(), archive, fileName, name),
                                                           ValueRole::Output, slot));
            }
            if (!call.values.empty())
                trace.addEnclosingCall(std::move(call));
        }
        return std::move(trace).finish();
    }

    std::optional<int> readTensorParallelSize(std::span<const DumpSource> ranks) const override
    {
        int size = 1;
        for (const DumpSource &source : ranks) {
            const QRegularExpressionMatch match = matchSglangHookDirectory(source.tensorDirectory);
            if (match.captured(2).toInt() != 0)
                return std::nullopt;
            size = std::max(size, match.captured(1).toInt() + 1);
        }
        return size;
    }
};

} // namespace

const Importer &getSglangDumperImporter()
{
    static const SglangDumperImporter importer;
    return importer;
}

const Importer &getSglangHookImporter()
{
    static const SglangHookImporter importer;
    return importer;
}

} // namespace driftscope
