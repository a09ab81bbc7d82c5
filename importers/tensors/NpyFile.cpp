// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/NpyFile.h"

#include <QString>

#include <algorithm>
#include <array>
#include <charconv>

namespace driftscope {
namespace {

constexpr std::uint64_t maxNpyHeaderSize = 64 << 10;

constexpr std::array<std::pair<std::string_view, DType>, 15> npyTypeCodes = {{
    {"f4", DType::Float32},
    {"f2", DType::Float16},
    {"f8", DType::Float64},
    {"b1", DType::Bool},
    {"i1", DType::Int8},
    {"i2", DType::Int16},
    {"i4", DType::Int32},
    {"i8", DType::Int64},
    {"u1", DType::UInt8},
    {"u2", DType::UInt16},
    {"u4", DType::UInt32},
    {"u8", DType::UInt64},
    {"c8", DType::Complex64},
    {"c16", DType::Complex128},
    {"V2", DType::BFloat16}, // NumPy has no code for it, and saves it as two opaque bytes.
}};

[[noreturn]] void failOnNpyHeader(const FileBytes &file)
{
    file.fail(TranslatableMessage::tr("The tensor's header is corrupt."));
}

/// What follows a key in the header, which reads {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
std::string_view afterNpyKey(std::string_view header, std::string_view key, const FileBytes &file)
{
    const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
    if (start == std::string_view::npos)
        failOnNpyHeader(file);
    return header.substr(start);
}

void readNpyType(std::string_view text, TensorLayout &layout, const FileBytes &file)
{
    const std::string_view description = text.substr(1, text.find_first_of("'\"", 1) - 1);
    for (const auto &[code, dtype] : npyTypeCodes) {
        if (!description.empty() && description.substr(1) == code) {
            layout.dtype = dtype;
            layout.isBigEndian = description.front() == '>';
            return;
        }
    }
    file.fail(TranslatableMessage::tr("Unsupported NumPy element type \"%1\".")
                  .arg(toQString(description.substr(0, 16)).toStdString()));
}

std::vector<std::int64_t> readNpyShape(std::string_view text, const FileBytes &file)
{
    std::vector<std::int64_t> dimensions;
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of("(, L"), text.size()));
        if (text.starts_with(')'))
            return dimensions;
        std::int64_t length = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
        if (error != std::errc() || length < 0)
            failOnNpyHeader(file);
        dimensions.push_back(length);
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    }
}

} // namespace

TensorLayout readNpyLayout(const FileBytes &file)
{
    constexpr std::size_t lengthOffset = npyMagic.size() + 2;
    const std::size_t lengthSize = file.read(npyMagic.size(), 1) == "\1" ? 2 : 4;
    const std::uint64_t headerSize = readLittleEndian(file.read(lengthOffset, lengthSize));
    if (headerSize > maxNpyHeaderSize)
        failOnNpyHeader(file);
    const std::string header = file.read(lengthOffset + lengthSize, headerSize);

    TensorLayout layout;
    readNpyType(afterNpyKey(header, "descr", file), layout, file);
    layout.dimensions = readNpyShape(afterNpyKey(header, "shape", file), file);
    layout.storageStart = lengthOffset + lengthSize + headerSize;
    layout.storageSize = file.size() - layout.storageStart;

    const bool isColumnMajor = afterNpyKey(header, "fortran_order", file).starts_with("True");
    const std::size_t axisCount = layout.dimensions.size();
    layout.strides.resize(axisCount);
    std::int64_t stride = 1;
    for (std::size_t step = 0; step < axisCount; ++step) {
        const std::size_t axis = isColumnMajor ? step : axisCount - 1 - step;
        layout.strides[axis] = stride;
        if (__builtin_mul_overflow(stride, layout.dimensions[axis], &stride))
            failOnNpyHeader(file);
    }
    return layout;
}

} // namespace driftscope
