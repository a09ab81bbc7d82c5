// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/Package.h"

#include "base/OrderedParallelFor.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <array>
#include <cerrno>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

namespace driftscope {
namespace {

/// libxlsxwriter builds its parts in temporary files and does not notice when their disk is full.
bool endsWithItsRoot(std::string_view xml)
{
    const std::size_t root = xml.find('<', 1);
    if (root == std::string_view::npos)
        return false;
    const std::string_view name = xml.substr(root + 1, xml.find_first_of(" >", root) - root - 1);
    return xml.substr(0, xml.rfind('>') + 1).ends_with("</" + std::string(name) + ">");
}

struct CompressedSlice
{
    TextBuffer bytes;
    TextBuffer compressed;
    std::uint32_t checksum = 0;
    std::unique_ptr<isal_zstream> stream = std::make_unique_for_overwrite<isal_zstream>();
    std::unique_ptr<std::uint8_t[]> levelBuffer = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
};

/// Slices that each end on a byte boundary join into one deflate stream. ISA-L is several times as fast as zlib.
void deflateSlice(CompressedSlice &slice, bool isLast)
{
    const std::string_view bytes = slice.bytes.getText();
    const std::size_t maxCompressedBytes = bytes.size() + bytes.size() / 8 + ISAL_DEF_MAX_HDR_SIZE;
    isal_zstream &stream = *slice.stream;
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = slice.levelBuffer.get();
    stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream.end_of_stream = isLast ? 1 : 0;
    stream.flush = isLast ? NO_FLUSH : FULL_FLUSH;
    stream.next_in = reinterpret_cast<std::uint8_t *>(const_cast<char *>(bytes.data()));
    stream.avail_in = static_cast<std::uint32_t>(bytes.size());
    slice.checksum = crc32_gzip_refl(0, stream.next_in, bytes.size());
    slice.compressed.clear();
    stream.next_out = reinterpret_cast<std::uint8_t *>(slice.compressed.prepare(maxCompressedBytes));
    stream.avail_out = static_cast<std::uint32_t>(maxCompressedBytes);
    if (isal_deflate_stateless(&stream) != COMP_OK)
        throw std::runtime_error("isal_deflate_stateless failed");
    slice.compressed.setEnd(reinterpret_cast<const char *>(stream.next_out));
}

} // namespace

std::vector<PackagePart> readPackage(const std::string &path, const std::string &reportFile)
{
    const auto require = [&](bool isIntact) {
        if (!isIntact)
            throw Error(reportFile, TranslatableMessage::tr("Cannot write the file: the temporary directory is full."));
    };
    const std::unique_ptr<void, decltype(&unzClose)> archive(unzOpen64(path.c_str()), unzClose);
    require(archive != nullptr);
    std::vector<PackagePart> parts;
    for (int status = unzGoToFirstFile(archive.get()); status == UNZ_OK; status = unzGoToNextFile(archive.get())) {
        unz_file_info64 info = {};
        std::array<char, 256> name = {};
        require(unzGetCurrentFileInfo64(archive.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0)
                == UNZ_OK);
        require(unzOpenCurrentFile(archive.get()) == UNZ_OK);
        std::string xml(info.uncompressed_size, '\0');
        unzReadCurrentFile(archive.get(), xml.data(), static_cast<unsigned>(xml.size()));
        require(unzCloseCurrentFile(archive.get()) == UNZ_OK && endsWithItsRoot(xml));
        parts.push_back({name.data(), std::move(xml)});
    }
    return parts;
}

PackageWriter::PackageWriter(const std::string &file)
    : m_file(file)
    , m_output(file)
    , m_archive(zipOpen64(m_output.getOpenablePath().c_str(), APPEND_STATUS_CREATE))
{
    check(m_archive ? ZIP_OK : ZIP_ERRNO);
}

PackageWriter::~PackageWriter()
{
    if (m_archive)
        zipClose(m_archive, nullptr);
}

void PackageWriter::addPart(const std::string &name, std::size_t sliceCount, const SliceProducer &produce)
{
    zip_fileinfo info = {};
    info.tmz_date.tm_year = 1980;
    info.tmz_date.tm_mday = 1;
    constexpr int alreadyCompressed = 1;
    check(zipOpenNewFileInZip2(m_archive, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED,
                               Z_BEST_SPEED, alreadyCompressed));
    uLong checksum = 0;
    std::size_t size = 0;
    orderedParallelFor<CompressedSlice>(
        sliceCount,
        [&](std::size_t index, CompressedSlice &slice) {
            slice.bytes.clear();
            produce(index, slice.bytes);
            deflateSlice(slice, index + 1 == sliceCount);
        },
        [&](const CompressedSlice &slice) {
            const std::string_view compressed = slice.compressed.getText();
            check(zipWriteInFileInZip(m_archive, compressed.data(), static_cast<unsigned>(compressed.size())));
            checksum = crc32_combine(checksum, slice.checksum, std::ssize(slice.bytes.getText()));
            size += slice.bytes.getText().size();
        });
    if (size >= std::numeric_limits<std::uint32_t>::max())
        throw Error(m_file, TranslatableMessage::tr("A worksheet would exceed 4 GiB. Export CSV instead."));
    check(zipCloseFileInZipRaw64(m_archive, size, checksum));
}

void PackageWriter::commit()
{
    check(zipClose(std::exchange(m_archive, nullptr), nullptr));
    m_output.commit();
}

void PackageWriter::check(int zipStatus) const
{
    if (zipStatus != ZIP_OK)
        throw makeWriteError(m_file, zipStatus == ZIP_ERRNO ? errno : EIO);
}

} // namespace driftscope
