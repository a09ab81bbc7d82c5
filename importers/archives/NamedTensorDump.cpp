// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/archives/NamedTensorDump.h"

#include "importers/archives/JsonDocument.h"

#include <algorithm>
#include <set>

namespace driftscope {

Value makeTensorValue(Dump &dump, DType dtype, std::span<const std::int64_t> dimensions, std::string_view locator)
{
    return {.typeName = dump.strings.intern("torch." + std::string(getTraits(dtype).name)),
            .file = locator.empty() ? StringId() : dump.strings.intern(toValidUtf8(locator)),
            .shape = dump.shapes.intern(dimensions),
            .kind = ValueKind::Tensor,
            .dtype = dtype};
}

Value makeTensorValue(Dump &dump, const TensorArchive &archive, std::string_view relativePath, std::string_view name)
{
    const ArchivedTensor &tensor = archive.getTensor(name);
    return makeTensorValue(dump, tensor.dtype, tensor.dimensions,
                           formatTensorLocator({relativePath, tensor.aliasOf ? *tensor.aliasOf : name}));
}

DumpSource makeCheckpointSource(const std::filesystem::path &file)
{
    return {file, file.has_parent_path() ? file.parent_path() : "."};
}

std::vector<std::string> listFilesRecursively(const std::filesystem::path &root,
                                              std::initializer_list<std::string_view> extensions,
                                              const TaskContext &task)
{
    std::vector<std::string> files;
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(root, error), end; !error && entry != end;
         entry.increment(error)) {
        task.throwIfCancelled();
        std::error_code ignored;
        if (std::ranges::contains(extensions, entry->path().extension().native()) && !entry->is_directory(ignored))
            files.push_back(entry->path().lexically_relative(root));
        if (files.size() > maxArchivedTensorCount)
            throw Error(
                root,
                TranslatableMessage::tr("The directory has more than %1 tensor files.").arg(maxArchivedTensorCount));
    }
    if (error)
        throw Error(root, TranslatableMessage::tr("Cannot read the directory: %1.").arg(error.message()));
    std::ranges::sort(files, isNaturallyLess);
    return files;
}

NamedTensorDump::NamedTensorDump(const DumpSource &source)
{
    m_dump.sources = {source};
    m_dump.mode = DumpMode::Tensor;
    m_dump.task = "tensor";
}

TensorArchive NamedTensorDump::readArchive(const std::string &relativePath)
{
    const DumpSource &source = m_dump.sources.front();
    if (!isInsideDirectory(relativePath))
        throw Error(source.file,
                    TranslatableMessage::tr("The path \"%1\" leaves the checkpoint's directory.").arg(relativePath));
    TensorArchive archive = readTensorArchive(FileBytes(std::filesystem::path(source.tensorDirectory) / relativePath));
    m_dump.diagnostics.append_range(archive.diagnostics());
    return archive;
}

void NamedTensorDump::addArchive(const std::string &relativePath, std::string_view prefix)
{
    const TensorArchive archive = readArchive(relativePath);
    for (const auto &[name, tensor] : archive.tensors()) {
        std::string fullName = toValidUtf8(prefix) + (prefix.empty() || name.empty() ? "" : ".") + name;
        add({fullName.empty() ? "tensor" : std::move(fullName), makeTensorValue(m_dump, archive, relativePath, name)});
    }
}

void NamedTensorDump::addShards(const std::string &indexFile, const TaskContext &task)
{
    constexpr std::uint64_t maxIndexSize = 128 << 20;
    const QJsonObject weightMap = readJsonObject(FileBytes(indexFile), maxIndexSize).value(u"weight_map").toObject();
    std::map<std::string, std::vector<std::string>> namesByShard;
    for (auto entry = weightMap.begin(); entry != weightMap.end(); ++entry)
        namesByShard[entry.value().toString().toStdString()].push_back(entry.key().toStdString());
    std::uint64_t doneCount = 0;
    for (const auto &[shard, names] : namesByShard) {
        task.report(Stage::Import, doneCount++, namesByShard.size());
        const TensorArchive archive = readArchive(shard);
        const std::set<std::string_view> listedNames(names.begin(), names.end());
        for (const std::string &name : names) {
            if (archive.diagnostics().empty() || archive.tensors().contains(name))
                add({name, makeTensorValue(m_dump, archive, shard, name)});
        }
        for (const auto &[name, tensor] : archive.tensors()) {
            if (!listedNames.contains(name) && !weightMap.contains(toQString(name)))
                add({name, makeTensorValue(m_dump, archive, shard, name)});
        }
    }
}

Dump NamedTensorDump::finish() &&
{
    const std::string &file = m_dump.sources.front().file;
    if (m_values.empty() && !m_dump.diagnostics.empty())
        throw Error(m_dump.diagnostics.front().file, m_dump.diagnostics.front().message);
    if (m_values.empty())
        throw Error(file, TranslatableMessage::tr("No tensor was found."));
    std::set<std::string_view> names;
    for (const NamedValue &named : m_values) {
        if (!names.insert(named.name).second)
            throw Error(file, TranslatableMessage::tr("Two tensors are named \"%1\".").arg(named.name));
    }
    buildNameTree(m_dump, std::move(m_values));
    return std::move(m_dump);
}

} // namespace driftscope
