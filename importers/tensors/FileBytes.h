// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace driftscope {

/// Bytes that any thread may read at any offset.
class ByteSource
{
public:
    virtual ~ByteSource() = default;
    /// Returns false if the source ends before @p destination is full. Throws Error.
    virtual bool read(std::uint64_t offset, std::span<std::byte> destination) const = 0;
};

/// Access to a file in which reading past the end is an error. A small file is read whole and closed at once.
/// Any thread may read, and copies share the file. Methods throw Error.
class FileBytes
{
public:
    explicit FileBytes(std::string path);
    /// Bytes that are already in memory. @p path only names them in errors.
    FileBytes(std::string path, std::string contents);
    FileBytes(std::string path, std::shared_ptr<const ByteSource> source, std::uint64_t size);

    const std::string &path() const { return m_path; }
    std::uint64_t size() const { return m_size; }
    void read(std::uint64_t offset, std::span<std::byte> destination) const;
    /// Checks the range before it allocates.
    std::string read(std::uint64_t offset, std::size_t length) const;
    /// As much of the range as the file has.
    std::string readUpTo(std::uint64_t offset, std::size_t length) const;
    /// Throws if the file has more than @p maxSize bytes.
    std::string readAll(std::uint64_t maxSize) const;
    /// A range of this file as a file of its own.
    FileBytes slice(std::uint64_t offset, std::uint64_t length) const;
    /// Throws unless the file holds this range.
    void require(std::uint64_t offset, std::uint64_t length) const;
    [[noreturn]] void fail(const TranslatableMessage &cause) const;

private:
    std::string m_path;
    std::shared_ptr<const ByteSource> m_source;
    std::uint64_t m_start = 0;
    std::uint64_t m_size = 0;
};

/// The unsigned little-endian number in at most eight bytes.
inline std::uint64_t readLittleEndian(std::string_view bytes)
{
    std::uint64_t number = 0;
    for (std::size_t index = bytes.size(); index > 0; --index)
        number = number << 8 | static_cast<unsigned char>(bytes[index - 1]);
    return number;
}

/// Replaces invalid sequences, so that text from a file can enter a StringPool or a message.
std::string toValidUtf8(std::string_view bytes);

} // namespace driftscope
