// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/RecordFile.h"

#include "base/ParallelIds.h"
#include "importers/json/RecordChunk.h"
#include "importers/json/UnsavedTensors.h"
#include "model/Checksum.h"
#include "model/RecordLoss.h"

#include <zlib.h>

#include <algorithm>
#include <cstdio>

namespace driftscope {
namespace {

Framework frameworkFromName(std::string_view name)
{
    if (name == "pytorch" || name.starts_with("torch"))
        return Framework::PyTorch;
    if (name.starts_with("mindspore"))
        return Framework::MindSpore;
    return name == "mindtorch" ? Framework::MindTorch : Framework::Unknown;
}

void readDumpHeader(const JsonChunker &windows, Dump &dump)
{
    const auto readField = [&](std::string_view key, JsonValue &value) {
        if (key == "task")
            dump.task = getString(value);
        else if (key == "level")
            dump.level = getString(value);
        else if (key == "framework")
            dump.framework = frameworkFromName(getString(value));
    };
    std::string_view header = windows.header();
    if (header.empty())
        return;
    header = header.substr(1, header.find_last_not_of(" \t\r\n"));
    if (header.ends_with('}') && parseMembers(header.substr(0, header.size() - 1), readField))
        return;
    parseMembers(header, readField);
    dump.diagnostics.push_back(
        {Severity::Error, windows.file().path(),
         TranslatableMessage::tr("The text around the records is truncated or is not valid JSON.")});
}

bool isBareFileName(std::string_view name)
{
    return name != "." && name != ".." && !name.contains('/') && !name.contains('\0');
}

/// Moves parts into one dump, in order, so that ids do not depend on the number of threads.
class PartMerger
{
public:
    PartMerger(Dump &dump, std::size_t partCount)
        : m_dump(dump)
        , m_partCount(partCount)
    {
    }

    void merge(const RecordChunk &part)
    {
        ++m_mergedCount;
        reserveCapacity(m_dump.values, part.values.size());
        reserveCapacity(m_dump.nodes, part.nodes.size());
        const Table<StringId, StringId> names = m_dump.strings.internAll(part.names);
        if (m_mergedCount == 1) {
            const std::size_t factor = std::min(m_partCount, maxReservedPartCount) * 3 / 2;
            m_dump.strings.reserve(part.names.size() * factor, part.names.getByteCount() * factor);
        }
        m_strings.assign(part.strings.size(), {});
        m_shapes.clear();
        for (std::size_t shape = 0; shape < part.shapes.size(); ++shape)
            m_shapes.add(m_dump.shapes.intern(part.shapes[ShapeId(shape)].dimensions));
        const IdRange<NodeId> nodes{static_cast<std::uint32_t>(m_dump.nodes.size()),
                                    static_cast<std::uint32_t>(part.nodes.size())};
        const auto valueOffset = static_cast<std::uint32_t>(m_dump.values.size());
        m_dump.nodes.append_range(part.nodes);
        m_dump.values.append_range(part.values);
        for (const NodeId id : nodes) {
            Node &node = m_dump.nodes[id];
            node.name = names[node.name];
            node.values.first += valueOffset;
            for (const ValueId value : node.values)
                translateIds(part, m_dump.values[value], id);
        }
    }

    std::size_t refusedFileNames() const { return m_refusedFileNames; }

private:
    /// The first part need not be typical of a very large file.
    static constexpr std::size_t maxReservedPartCount = 2048;

    /// Sizes a table for the whole file from the parts so far, since each doubling would copy it. Capacity beyond the
    /// expected size is not touched, and so takes no memory.
    template<typename Items>
    void reserveCapacity(Items &items, std::size_t more) const
    {
        constexpr std::size_t maxGrowthFactor = 48;
        const std::size_t needed = items.size() + more;
        if (needed <= items.capacity())
            return;
        const std::size_t expected = std::min(needed * m_partCount / m_mergedCount, needed * maxGrowthFactor);
        items.reserve(expected * 3 / 2);
        prefaultMemory(std::as_writable_bytes(std::span(items.data(), expected).subspan(items.size())));
    }

    void translateIds(const RecordChunk &part, Value &value, NodeId node)
    {
        value.node = node;
        for (StringId *id : {&value.slot, &value.typeName, &value.text, &value.checksum, &value.placement}) {
            if (*id && !m_strings[*id])
                m_strings[*id] = m_dump.strings.intern(part.strings[*id]);
            *id = *id ? m_strings[*id] : StringId();
        }
        if (value.file) {
            const std::string_view name = part.strings[value.file];
            value.file = isBareFileName(name) ? m_dump.strings.append(name) : StringId();
            m_refusedFileNames += value.file ? 0 : 1;
        }
        if (value.shape)
            value.shape = m_shapes[value.shape];
    }

    Dump &m_dump;
    std::size_t m_partCount;
    std::size_t m_mergedCount = 0;
    Table<StringId, StringId> m_strings;
    Table<ShapeId, ShapeId> m_shapes;
    std::size_t m_refusedFileNames = 0;
};

DumpMode modeOfRecords(const Dump &dump)
{
    const auto anyValueHas = [&](StringId Value::*field) {
        return parallelAnyOf(dump.values, [&](const Value &value) { return bool(value.*field); });
    };
    if (dump.task == "structure")
        return DumpMode::Structure;
    if (dump.hashesStorageOrder) // `bench_path` saves only a few tensors.
        return DumpMode::Statistics;
    if (dump.task == "tensor" || (dump.task != "statistics" && anyValueHas(&Value::file)))
        return DumpMode::Tensor;
    return anyValueHas(&Value::checksum) ? DumpMode::Checksum : DumpMode::Statistics;
}

/// No model makes this many calls in alphabetical order, but tools that reformat JSON often sort its keys.
bool hasSortedKeys(const Dump &dump)
{
    constexpr std::size_t fewestRecords = 20;
    return dump.level != "debug" && dump.nodes.size() >= fewestRecords
        && std::ranges::is_sorted(dump.nodes, {}, [&](const Node &node) { return dump.strings[node.name]; });
}

/// As in msprobe's reports: the CRC-32 of the value's text, except that ranks and groups stand for themselves.
void addPlainChecksums(Dump &dump)
{
    for (Value &value : dump.values) {
        if (value.isTensor() || value.kind == ValueKind::Null || value.checksum)
            continue;
        if (value.kind == ValueKind::ProcessGroup
            || (value.kind == ValueKind::Integer && !dump.strings[value.typeName].starts_with('<'))) {
            value.checksum = value.text;
            continue;
        }
        const std::string_view text = dump.strings[value.text];
        std::array<char, 17> digits = {};
        std::snprintf(digits.data(), digits.size(), "%08lx",
                      crc32_z(0, reinterpret_cast<const Bytef *>(text.data()), text.size()));
        value.checksum = dump.strings.intern(digits.data());
    }
}

} // namespace

RecordFile readRecordFile(const DumpSource &source, const TaskContext &task, RecordExtent extent)
{
    RecordFile file;
    Dump &dump = file.dump;
    dump.sources = {source};
    JsonChunker windows(FileBytes(source.file), "data", task);
    if (extent == RecordExtent::FirstWindow)
        windows.keepOnlyFirstWindow();
    readDumpHeader(windows, dump);
    file.namesFramework = dump.framework != Framework::Unknown;
    PartMerger merger(dump, windows.count());
    parseChunks<RecordChunk>(windows, Severity::Error, dump.diagnostics, task, [&](const RecordChunk &part) {
        if (dump.framework == Framework::Unknown)
            dump.framework = frameworkFromName(part.strings[part.frameworkType]);
        merger.merge(part);
    });
    if (merger.refusedFileNames() > 0) {
        dump.diagnostics.push_back(
            {Severity::Error, source.file,
             TranslatableMessage::tr("Tensors whose data_name is a path and not a file name were not read: %1.")
                 .arg(merger.refusedFileNames())});
    }
    if (hasSortedKeys(dump))
        dump.diagnostics.push_back({Severity::Warning, source.file, describeLostOrder()});

    if (extent == RecordExtent::All)
        dropUnsavedFileNames(dump);
    dump.mode = modeOfRecords(dump);
    if (dump.mode == DumpMode::Checksum && std::ranges::any_of(dump.values, [&](const Value &value) {
            return isXorChecksum(dump.strings[value.checksum]);
        })) {
        dump.diagnostics.push_back(
            {Severity::Warning, source.file,
             TranslatableMessage::tr(
                 "XOR checksums do not depend on the order of the elements, and cannot be compared with CRC-32 "
                 "checksums. Dump with summary_mode \"md5\" to detect a permutation.")});
    }
    if (dump.mode == DumpMode::Checksum || dump.hashesStorageOrder)
        addPlainChecksums(dump);
    return file;
}

} // namespace driftscope
