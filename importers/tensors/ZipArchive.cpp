// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/ZipArchive.h"

#include "importers/tensors/InflatedBytes.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace driftscope {

namespace {

/// minizip accepts a zip64 archive whose last record is incomplete.
bool hasZipEndRecord(const FileBytes &file)
{
    constexpr std::uint64_t recordSize = 22;
    constexpr std::uint64_t maxCommentSize = 0xffff;
    return std::ranges::any_of(std::array{recordSize, recordSize + maxCommentSize}, [&](std::uint64_t length) {
        const std::string tail = file.readUpTo(file.size() - std::min(length, file.size()), length);
        return tail.size() >= recordSize && tail.rfind("PK\5\6", tail.size() - recordSize) != std::string::npos;
    });
}

} // namespace

/// Serves minizip, which reads headers byte by byte, from a buffered window of the file.
struct ZipArchive::Reader
{
    explicit Reader(FileBytes bytes)
        : file(std::move(bytes))
    {
        zlib_filefunc64_def functions = {
            .zopen64_file = [](void *opaque, const void *, int) { return opaque; },
            .zread_file = [](void *opaque, void *, void *buffer, uLong size) -> uLong {
                return static_cast<Reader *>(opaque)->read(static_cast<char *>(buffer), size);
            },
            .ztell64_file = [](void *opaque, void *) -> ZPOS64_T { return static_cast<Reader *>(opaque)->position; },
            .zseek64_file = [](void *opaque, void *, ZPOS64_T offset, int origin) -> long {
                Reader &reader = *static_cast<Reader *>(opaque);
                if (origin != ZLIB_FILEFUNC_SEEK_CUR)
                    reader.position = origin == ZLIB_FILEFUNC_SEEK_END ? reader.file.size() : 0;
                reader.position += offset;
                return 0;
            },
            .zclose_file = [](void *, void *) { return 0; },
            .zerror_file = [](void *, void *) { return 1; }, // Only called after a short read.
            .opaque = this,
        };
        if (!hasZipEndRecord(file))
            file.fail(TranslatableMessage::tr("File is truncated."));
        handle = unzOpen2_64("", &functions);
        require(handle != nullptr);
    }

    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;
    ~Reader() { unzClose(handle); }

    std::size_t read(char *destination, std::size_t size) noexcept
    {
        constexpr std::size_t minWindowSize = 2048;
        if (position < windowStart || position - windowStart > window.size()
            || size > window.size() - (position - windowStart)) {
            try {
                window = file.readUpTo(position, std::max(size, minWindowSize));
            } catch (const std::exception &) {
                return 0; // An exception must not pass through C code; minizip reports the short read.
            }
            windowStart = position;
        }
        if (size == 1 && !window.empty()) { // Nearly every call.
            *destination = window[position++ - windowStart];
            return 1;
        }
        const std::size_t count = window.copy(destination, size, position - windowStart);
        position += count;
        return count;
    }

    void require(bool condition) const
    {
        if (!condition)
            file.fail(TranslatableMessage::tr("The file's zip directory is corrupt."));
    }

    FileBytes file;
    std::uint64_t position = 0;
    std::uint64_t windowStart = 0;
    std::string window;
    unzFile handle = nullptr;
};

FileBytes ZipMember::open(const FileBytes &file) const
{
    const FileBytes stored = file.slice(start, storedSize);
    return isDeflated ? inflateBytes(stored, size, checksum) : stored;
}

ZipArchive::ZipArchive(const FileBytes &file)
    : m_reader(std::make_unique<Reader>(file))
{
    unzFile handle = m_reader->handle;
    unz_global_info64 archive = {};
    m_reader->require(unzGetGlobalInfo64(handle, &archive) == UNZ_OK);
    if (archive.number_entry > maxZipMemberCount)
        file.fail(TranslatableMessage::tr("The zip archive has more than %1 members.").arg(maxZipMemberCount));
    std::array<char, 2048> name = {};
    for (std::uint64_t index = 0; index < archive.number_entry; ++index) {
        unz_file_info64 info = {};
        unz64_file_pos position = {};
        m_reader->require((index == 0 || unzGoToNextFile(handle) == UNZ_OK)
                          && unzGetCurrentFileInfo64(handle, &info, name.data(), name.size(), nullptr, 0, nullptr, 0)
                              == UNZ_OK
                          && info.size_filename < name.size() && unzGetFilePos64(handle, &position) == UNZ_OK);
        std::string path(name.data(), info.size_filename);
        if (index == 0)
            m_topDirectory = path.substr(0, path.find('/') + 1);
        m_positions[std::move(path)] = {position.pos_in_zip_directory, position.num_of_file};
    }
}

ZipArchive::~ZipArchive() = default;

std::vector<std::string> ZipArchive::listNames() const
{
    std::vector<std::string> names;
    names.reserve(m_positions.size());
    for (const auto &entry : m_positions)
        names.push_back(entry.first);
    return names;
}

std::optional<ZipMember> ZipArchive::find(std::string_view name) const
{
    const auto found = m_positions.find(name);
    if (found == m_positions.end())
        return std::nullopt;
    unzFile handle = m_reader->handle;
    const unz64_file_pos position = {found->second.first, found->second.second};
    unz_file_info64 info = {};
    m_reader->require(unzGoToFilePos64(handle, &position) == UNZ_OK
                      && unzGetCurrentFileInfo64(handle, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    const bool isDeflated = info.compression_method == Z_DEFLATED;
    if ((info.flag & 1) != 0 || (info.compression_method != 0 && !isDeflated))
        m_reader->file.fail(
            TranslatableMessage::tr("A zip member is encrypted, or compressed by a method other than deflate."));
    m_reader->require(unzOpenCurrentFile2(handle, nullptr, nullptr, 1) == UNZ_OK);
    const ZipMember member{unzGetCurrentFileZStreamPos64(handle), info.compressed_size, info.uncompressed_size,
                           static_cast<std::uint32_t>(info.crc), isDeflated};
    unzCloseCurrentFile(handle);
    m_reader->require(isDeflated || member.size == member.storedSize);
    m_reader->file.require(member.start, member.storedSize);
    return member;
}

} // namespace driftscope
