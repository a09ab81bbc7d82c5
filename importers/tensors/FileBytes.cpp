// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/FileBytes.h"

#include "base/InputFile.h"

#include <QString>

#include <algorithm>
#include <cstring>

namespace driftscope {
namespace {

constexpr std::uint64_t wholeFileLimit = 32 << 10;

class OpenFileSource final : public ByteSource
{
public:
    explicit OpenFileSource(const std::string &path)
        : m_file(path)
    {
    }

    std::uint64_t size() const { return m_file.size(); }

    bool read(std::uint64_t offset, std::span<std::byte> destination) const override
    {
        return m_file.read(offset, reinterpret_cast<char *>(destination.data()), destination.size())
            == destination.size();
    }

private:
    InputFile m_file;
};

class MemorySource final : public ByteSource
{
public:
    explicit MemorySource(std::string contents)
        : m_contents(std::move(contents))
    {
    }

    bool read(std::uint64_t offset, std::span<std::byte> destination) const override
    {
        std::memcpy(destination.data(), m_contents.data() + offset, destination.size());
        return true;
    }

private:
    std::string m_contents;
};

} // namespace

FileBytes::FileBytes(std::string path)
    : m_path(std::move(path))
{
    auto file = std::make_shared<OpenFileSource>(m_path);
    m_size = file->size();
    m_source = std::move(file);
    if (m_size <= wholeFileLimit)
        m_source = std::make_shared<MemorySource>(read(0, m_size));
}

FileBytes::FileBytes(std::string path, std::string contents)
    : m_path(std::move(path))
    , m_size(contents.size())
{
    m_source = std::make_shared<MemorySource>(std::move(contents));
}

FileBytes::FileBytes(std::string path, std::shared_ptr<const ByteSource> source, std::uint64_t size)
    : m_path(std::move(path))
    , m_source(std::move(source))
    , m_size(size)
{
}

void FileBytes::read(std::uint64_t offset, std::span<std::byte> destination) const
{
    require(offset, destination.size());
    if (!destination.empty() && !m_source->read(m_start + offset, destination))
        fail(TranslatableMessage::tr("File is truncated."));
}

std::string FileBytes::read(std::uint64_t offset, std::size_t length) const
{
    require(offset, length);
    std::string bytes(length, '\0');
    read(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

std::string FileBytes::readUpTo(std::uint64_t offset, std::size_t length) const
{
    return offset < m_size ? read(offset, std::min<std::uint64_t>(length, m_size - offset)) : std::string();
}

std::string FileBytes::readAll(std::uint64_t maxSize) const
{
    if (m_size > maxSize)
        fail(
            TranslatableMessage::tr("The content has %1 %{byte|bytes}, and the limit is %2.").arg(m_size).arg(maxSize));
    return read(0, m_size);
}

FileBytes FileBytes::slice(std::uint64_t offset, std::uint64_t length) const
{
    require(offset, length);
    FileBytes range = *this;
    range.m_start += offset;
    range.m_size = length;
    return range;
}

void FileBytes::require(std::uint64_t offset, std::uint64_t length) const
{
    if (offset > m_size || length > m_size - offset)
        fail(TranslatableMessage::tr("File is truncated."));
}

void FileBytes::fail(const TranslatableMessage &cause) const
{
    throw Error(m_path, cause);
}

std::string toValidUtf8(std::string_view bytes)
{
    return toQString(bytes).toStdString();
}

} // namespace driftscope
