// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/AtomicFile.h"

#include <QScopeGuard>
#include <QUuid>

#include <algorithm>
#include <filesystem>
#include <format>
#include <utility>

namespace driftscope {

AtomicFile::AtomicFile(std::string file)
    : m_file(std::move(file))
{
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::path destination = fs::weakly_canonical(fs::path(".") / m_file, error);
    if (error)
        throw makeWriteError(m_file, error.value());
    if (const fs::file_status status = fs::status(destination, error); exists(status) && !is_regular_file(status))
        throw Error(m_file, TranslatableMessage::tr("Cannot write the file: the path is a directory or a device."));
    m_destination = destination;

    platform::Result<platform::File> handle = platform::File::createUnnamed(destination.parent_path());
    if (!handle) {
        m_temporaryPath = makeHiddenSiblingPath(destination);
        handle = platform::File::createExclusively(m_temporaryPath);
    }
    if (!handle)
        throw makeWriteError(m_file, handle.error().value());
    m_handle = std::move(*handle);
}

AtomicFile::~AtomicFile()
{
    m_handle = {}; // NFS keeps a deleted file under another name while it is open.
    std::error_code ignored;
    if (!m_temporaryPath.empty())
        std::filesystem::remove(m_temporaryPath, ignored);
}

void AtomicFile::write(std::string_view bytes)
{
    constexpr std::uint64_t minReservedBytes = 1 << 20;
    constexpr std::uint64_t reservationStepBytes = 16 << 20;
    m_writtenBytes += bytes.size();
    if (m_writtenBytes > std::max(m_reservedBytes, minReservedBytes)) {
        m_reservedBytes = m_writtenBytes + std::min(m_writtenBytes, reservationStepBytes);
        m_handle.reserveSpace(m_reservedBytes);
    }
    check(m_handle.write(bytes));
}

std::string AtomicFile::getOpenablePath() const
{
    return m_temporaryPath.empty() ? m_handle.getDescriptorPath() : m_temporaryPath;
}

const std::string &AtomicFile::getTemporaryPath()
{
    if (m_temporaryPath.empty()) {
        std::string name = makeHiddenSiblingPath(m_destination);
        check(m_handle.linkTo(name));
        m_temporaryPath = std::move(name);
    }
    return m_temporaryPath;
}

void AtomicFile::commit()
{
    const std::string &finished = getTemporaryPath();
    if (m_reservedBytes > m_writtenBytes)
        check(m_handle.truncate(m_writtenBytes));
    check(m_handle.close());
    std::error_code error;
    std::filesystem::rename(finished, m_destination, error);
    if (error)
        throw makeWriteError(m_file, error.value());
    m_temporaryPath.clear();
}

void AtomicFile::check(const platform::Result<void> &result) const
{
    if (!result)
        throw makeWriteError(m_file, result.error().value());
}

void writeFileAtomically(const std::string &file, std::string_view content)
{
    AtomicFile output(file);
    output.write(content);
    output.commit();
}

std::string makeHiddenSiblingPath(const std::string &file)
{
    return std::filesystem::path(file).parent_path()
        / (".driftscope-" + QUuid::createUuid().toByteArray(QUuid::Id128).toStdString());
}

std::string writeNewFile(const std::string &preferredPath, const std::function<void(const std::string &)> &write)
{
    const std::string hiddenPath = makeHiddenSiblingPath(preferredPath);
    const auto removeHiddenFile = qScopeGuard([&] {
        std::error_code ignored;
        std::filesystem::remove(hiddenPath, ignored);
    });
    try {
        write(hiddenPath);
    } catch (const Error &error) {
        if (error.diagnostic().file != hiddenPath)
            throw;
        throw Error(preferredPath, error.diagnostic().message);
    }
    const std::filesystem::path preferred = preferredPath;
    std::filesystem::path path = preferred;
    for (int number = 2;; ++number) {
        const platform::Result<void> renamed = platform::renameExclusively(hiddenPath, path);
        if (renamed)
            return path;
        if (renamed.error() != std::errc::file_exists)
            throw makeWriteError(path, renamed.error().value());
        path.replace_filename(
            std::format("{}-{}{}", preferred.stem().native(), number, preferred.extension().native()));
    }
}

Error makeWriteError(const std::string &file, int error)
{
    return {file, TranslatableMessage::tr("Cannot write the file: %1.").arg(std::generic_category().message(error))};
}

} // namespace driftscope
