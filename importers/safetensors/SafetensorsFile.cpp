// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/safetensors/SafetensorsFile.h"

#include "importers/archives/JsonDocument.h"

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

constexpr std::uint64_t maxSafetensorsHeaderSize = 100'000'000; // The limit of the safetensors library.

DType parseSafetensorsDType(std::string_view code)
{
    using enum DType;
    static const std::map<std::string_view, DType> dtypes = {
        {"F64", Float64},
        {"F32", Float32},
        {"F16", Float16},
        {"BF16", BFloat16},
        {"F8_E4M3", Float8E4M3},
        {"F8_E5M2", Float8E5M2},
        {"F8_E4M3FNUZ", Float8E4M3Fnuz},
        {"F8_E5M2FNUZ", Float8E5M2Fnuz},
        {"F8_E8M0", Float8E8M0},
        {"I64", Int64},
        {"I32", Int32},
        {"I16", Int16},
        {"I8", Int8},
        {"U64", UInt64},
        {"U32", UInt32},
        {"U16", UInt16},
        {"U8", UInt8},
        {"BOOL", Bool},
        {"C64", Complex64},
    };
    const auto found = dtypes.find(code);
    return found == dtypes.end() ? Unknown : found->second;
}

} // namespace

TensorArchive readSafetensorsArchive(const FileBytes &file)
{
    constexpr std::uint64_t lengthSize = 8;
    const std::uint64_t headerSize = readLittleEndian(file.read(0, lengthSize));
    if (headerSize > maxSafetensorsHeaderSize)
        file.fail(TranslatableMessage::tr("The safetensors header is corrupt: its length reads %1 %{byte|bytes}.")
                      .arg(headerSize));
    const QJsonObject header = readJsonObject(file.slice(lengthSize, headerSize), maxSafetensorsHeaderSize);
    const std::uint64_t dataStart = lengthSize + headerSize;

    TensorArchive archive(file.path());
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
    for (auto entry = header.begin(); entry != header.end(); ++entry) {
        const std::string name = entry.key().toStdString();
        if (name == "__metadata__")
            continue;
        const QJsonObject fields = entry.value().toObject();
        const QJsonArray offsets = fields.value(u"data_offsets").toArray();
        const std::int64_t begin = offsets.at(0).toInteger(-1);
        const std::int64_t end = offsets.at(1).toInteger(-1);
        const std::string code = fields.value(u"dtype").toString().toStdString();
        TensorLayout layout{.dtype = parseSafetensorsDType(code)};
        for (const auto &length : fields.value(u"shape").toArray())
            layout.dimensions.push_back(length.toInteger(-1));
        const auto failOnEntry = [&] {
            file.fail(TranslatableMessage::tr("The safetensors header is corrupt at the tensor \"%1\".").arg(name));
        };
        if (begin < 0 || end < begin || code.empty() || !fields.value(u"shape").isArray())
            failOnEntry();
        layout.storageStart = dataStart + static_cast<std::uint64_t>(begin);
        layout.storageSize = static_cast<std::uint64_t>(end - begin);
        ranges.emplace_back(layout.storageStart, layout.storageStart + layout.storageSize);
        if (ranges.back().second > file.size()) {
            file.fail(TranslatableMessage::tr("File is truncated: expected at least %1 %{byte|bytes}, found %2.")
                          .arg(ranges.back().second)
                          .arg(file.size()));
        }
        if (layout.dtype == DType::Unknown) {
            archive.addUnreadable(name, TranslatableMessage::tr("The dtype \"%1\" is not supported.").arg(code));
            continue;
        }
        const std::optional<std::uint64_t> byteCount = assignRowMajorStrides(layout);
        if (byteCount != layout.storageSize)
            failOnEntry();
        archive.addStored(name, file, layout);
    }

    std::ranges::sort(ranges);
    std::uint64_t expectedStart = dataStart;
    ranges.emplace_back(file.size(), file.size());
    for (const auto &[start, end] : ranges) {
        if (std::exchange(expectedStart, end) != start)
            file.fail(TranslatableMessage::tr(
                          "The safetensors header is corrupt: the tensors overlap or leave a gap at byte %1.")
                          .arg(start));
    }
    return archive;
}

} // namespace driftscope
