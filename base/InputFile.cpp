// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/InputFile.h"

#include "base/Diagnostic.h"

#include <utility>

namespace driftscope {
namespace {

template<typename T>
T getValueOrThrow(platform::Result<T> result, const std::string &path)
{
    if (!result)
        throw Error(path, TranslatableMessage::tr("Cannot read the file: %1.").arg(result.error().message()));
    return std::move(*result);
}

} // namespace

InputFile::InputFile(std::string path)
    : m_path(std::move(path))
    , m_file(getValueOrThrow(platform::File::openForReading(m_path), m_path))
{
    const platform::FileMetadata metadata = getValueOrThrow(m_file.getMetadata(), m_path);
    if (!metadata.isRegularFile)
        throw Error(m_path, TranslatableMessage::tr("This is not a regular file."));
    m_size = static_cast<std::uint64_t>(metadata.size);
}

std::size_t InputFile::read(std::uint64_t offset, char *out, std::size_t count) const
{
    return getValueOrThrow(m_file.readAt(offset, out, count), m_path);
}

} // namespace driftscope
