// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/atb/AtbTensor.h"

#include <QStringList>

#include <map>

namespace driftscope {
namespace {

constexpr std::size_t maxAtbHeaderSize = 8192;

/// The numbers of aclDataType.
DType convertAclDType(int code)
{
    using enum DType;
    static const std::map<int, DType> dtypes
        = {{0, Float32}, {1, Float16}, {2, Int8},    {3, Int32},    {4, UInt8}, {6, Int16},    {7, UInt16},
           {8, UInt32},  {9, Int64},   {10, UInt64}, {11, Float64}, {12, Bool}, {27, BFloat16}};
    const auto found = dtypes.find(code);
    return found == dtypes.end() ? Unknown : found->second;
}

} // namespace

AtbHeader readAtbHeader(const FileBytes &file)
{
    constexpr std::string_view endLine = "\n$End=1\n";
    const auto require = [&](bool condition) {
        if (!condition)
            file.fail(TranslatableMessage::tr("The tensor's header is corrupt."));
    };
    const std::string start = file.readUpTo(0, maxAtbHeaderSize);
    const std::size_t end = start.find(endLine);
    require(start.starts_with(atbTensorMagic) && end != std::string::npos);
    std::map<QString, QString> fields;
    for (const QString &line : toQString(std::string_view(start).substr(0, end)).split(u'\n'))
        fields[line.section(u'=', 0, 0)] = line.section(u'=', 1);
    const auto parseNumbers = [&](const QString &key) {
        require(fields.contains(key));
        std::vector<std::int64_t> numbers;
        for (const QString &text : fields[key].split(u',', Qt::SkipEmptyParts)) {
            bool isNumber = false;
            numbers.push_back(text.toLongLong(&isNumber));
            require(isNumber && numbers.back() >= 0);
        }
        return numbers;
    };

    AtbHeader header;
    TensorLayout &layout = header.layout;
    const std::vector<std::int64_t> code = parseNumbers(QStringLiteral("dtype"));
    require(code.size() == 1 && code.front() < 256);
    layout.dtype = convertAclDType(static_cast<int>(code.front()));
    if (layout.dtype == DType::Unknown)
        file.fail(TranslatableMessage::tr("The dtype \"%1\" is not supported.").arg(code.front()));
    layout.dimensions = parseNumbers(QStringLiteral("dims"));
    const std::optional<std::uint64_t> byteCount = assignRowMajorStrides(layout);
    require(byteCount && layout.dimensions.size() <= maxTensorAxes);
    header.isTiled = fields[QStringLiteral("format")] == u"29";
    if (const auto reference = fields.find(QStringLiteral("data")); reference != fields.end()) {
        header.reference = reference->second.toStdString();
        return header;
    }
    // The writer appends to an existing file, so the file's size means nothing.
    const std::vector<std::int64_t> range = parseNumbers(QStringLiteral("$Object.data"));
    require(range.size() == 2);
    layout.storageStart = end + endLine.size() + static_cast<std::uint64_t>(range[0]);
    layout.storageSize = static_cast<std::uint64_t>(range[1]);
    file.require(layout.storageStart, layout.storageSize);
    return header;
}

TensorLayout readAtbLayout(const FileBytes &file)
{
    AtbHeader header = readAtbHeader(file);
    if (header.reference)
        file.fail(TranslatableMessage::tr("The file lacks its tensor's elements."));
    return std::move(header.layout);
}

} // namespace driftscope
