// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/aclgraph/AclGraphImporter.h"

#include "base/Parallel.h"
#include "importers/DirectoryNames.h"
#include "importers/aclgraph/CallOrder.h"
#include "importers/hierarchy/Hierarchy.h"
#include "importers/tensors/TensorFiles.h"

#include <QRegularExpression>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

constexpr std::string_view aclTensorDirectoryName = "dump_tensor_data";

struct AclTensorFile
{
    std::string name;
    std::string node; ///< As the statistics task names it.
    ValueRole role = ValueRole::Input;
    std::string slot;
    std::int64_t time = 0;
    DType dtype = DType::Unknown;
    Shape shape;
    std::size_t contentHash = 0; ///< Of the first elements.
    std::optional<Diagnostic> error;
};

std::optional<AclTensorFile> parseAclFileName(const std::string &name)
{
    static const QRegularExpression pattern(
        QStringLiteral(R"(^(.+)\.(\d{1,9})\.(input_kwargs|input|output)(?:\.(.+))?\.pt$)"));
    const QRegularExpressionMatch match = pattern.match(toQString(name));
    const std::string api = match.captured(1).toStdString();
    if (!match.hasMatch() || api.ends_with(".forward")
        || api.ends_with(".backward")) // Those are the eager collector's.
        return std::nullopt;
    const std::string call = match.captured(2).toStdString();
    const ValueRole inputRole = match.capturedView(3) == u"input" ? ValueRole::Input : ValueRole::Keyword;
    return AclTensorFile{.name = name,
                         .node = api.starts_with("Module.") ? api + ".forward." + call : api + '.' + call + ".forward",
                         .role = match.capturedView(3) == u"output" ? ValueRole::Output : inputRole,
                         .slot = match.hasCaptured(4) ? match.captured(4).toStdString() : "0"};
}

void readAclFileHeader(const std::string &directory, AclTensorFile &file)
{
    constexpr std::int64_t sampleLength = 256;
    std::error_code ignored;
    file.time = std::filesystem::last_write_time(std::filesystem::path(directory) / file.name, ignored)
                    .time_since_epoch()
                    .count();
    try {
        const std::unique_ptr<TensorReader> tensor = TensorFiles().open(directory, file.name);
        file.dtype = tensor->dtype();
        file.shape = tensor->shape();
        const std::int64_t count = std::min(sampleLength, file.shape.elementCount);
        std::string bytes(static_cast<std::size_t>(count) * getTraits(file.dtype).bytes, '\0');
        tensor->read(0, count, reinterpret_cast<std::byte *>(bytes.data()));
        file.contentHash = std::hash<std::string>()(bytes) + static_cast<std::size_t>(file.shape.elementCount);
    } catch (const Error &error) {
        file.error = error.diagnostic();
    }
}

/// Sorted by call, and within a call by role and slot.
std::vector<AclTensorFile> readAclFiles(const std::string &directory, const TaskContext &task)
{
    std::vector<AclTensorFile> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
        task.throwIfCancelled();
        if (std::optional<AclTensorFile> file = parseAclFileName(entry->path().filename()))
            files.push_back(std::move(*file));
    }
    if (error)
        throw Error(directory, TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message()));
    parallelFor(files.size(), [&](std::size_t index) {
        task.report(Stage::Import, index, files.size());
        readAclFileHeader(directory, files[index]);
    });
    std::ranges::sort(files, [](const AclTensorFile &left, const AclTensorFile &right) {
        if (left.node != right.node || left.role != right.role)
            return std::tie(left.node, left.role) < std::tie(right.node, right.role);
        return padNumbers(left.slot) < padNumbers(right.slot);
    });
    return files;
}

/// Returns when each node finished.
std::vector<std::int64_t> addAclRecords(const std::vector<AclTensorFile> &files, Dump &dump)
{
    std::vector<std::int64_t> finishTimes;
    for (const AclTensorFile &file : files) {
        if (file.error) {
            if (dump.diagnostics.empty())
                dump.diagnostics.push_back(*file.error);
            continue;
        }
        if (dump.nodes.empty() || dump.strings[dump.nodes.back().name] != file.node) {
            dump.nodes.add({.name = dump.strings.intern(file.node),
                            .values = {static_cast<std::uint32_t>(dump.values.size()), 0},
                            .hasRecord = true});
            finishTimes.push_back(file.time);
        }
        finishTimes.back() = std::max(finishTimes.back(), file.time);
        ++dump.nodes.back().values.count;
        dump.values.add({.node = NodeId(dump.nodes.size() - 1),
                         .slot = dump.strings.intern(file.slot),
                         .typeName = dump.strings.intern(std::string("torch.").append(getTraits(file.dtype).name)),
                         .checksum = dump.strings.intern(std::to_string(file.contentHash)),
                         .file = dump.strings.append(file.name),
                         .shape = dump.shapes.intern(file.shape.dimensions),
                         .role = file.role,
                         .kind = ValueKind::Tensor,
                         .dtype = file.dtype});
    }
    return finishTimes;
}

class AclGraphImporter final : public Importer
{
public:
    std::string_view formatName() const override { return "msprobe-acl-graph"; }

    DetectionScope detectDirectory(const DirectoryListing &directory, DetectedSources &detected) const override
    {
        if (!directory.containsSubdirectory(aclTensorDirectoryName))
            return DetectionScope::None;
        constexpr int maxProbedFiles = 16;
        const std::filesystem::path tensors = directory.path / aclTensorDirectoryName;
        std::error_code error;
        std::filesystem::directory_iterator entry(tensors, error);
        for (int count = 0; count < maxProbedFiles && !error && entry != end(entry); ++count, entry.increment(error)) {
            if (parseAclFileName(entry->path().filename())) {
                const auto [step, rank] = parseStepAndRank(directory.path);
                detected.add({tensors, tensors, step, rank});
                return DetectionScope::Directory;
            }
        }
        return DetectionScope::None;
    }

    ImportedData import(const DumpSource &source, const TaskContext &task) const override
    {
        Dump dump{.sources = {source},
                  .framework = Framework::PyTorch,
                  .mode = DumpMode::Tensor,
                  .task = "tensor",
                  .omitsScalars = true};
        const std::vector<AclTensorFile> files = readAclFiles(source.tensorDirectory, task);
        const auto moduleCount
            = std::ranges::count_if(files, [](const AclTensorFile &file) { return file.node.starts_with("Module."); });
        dump.level = moduleCount == 0 ? "L1" : moduleCount == std::ssize(files) ? "L0" : "mix";
        if (!sortCallsByTime(dump, addAclRecords(files, dump))) {
            dump.diagnostics.push_back(
                {Severity::Warning, source.file,
                 TranslatableMessage::tr(
                     "The modification times of the files do not show the execution order, so it was inferred from "
                     "data flow and names. Copy ACL-graph dumps with cp -p or rsync -t.")});
        }
        buildHierarchy(dump, {}, task);
        for (Value &value : dump.values)
            value.checksum = {}; // It covers only the first elements.
        return dump;
    }
};

} // namespace

const Importer &getAclGraphImporter()
{
    static const AclGraphImporter importer;
    return importer;
}

} // namespace driftscope
