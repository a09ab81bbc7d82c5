// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <minizip/zip.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace driftscope::bench {

/// Writes an uncompressed zip archive, which is complete when the object is destroyed.
class ZipWriter
{
public:
    explicit ZipWriter(const std::string &file)
        : m_zip(zipOpen64(file.c_str(), APPEND_STATUS_CREATE), [](void *zip) { zipClose(zip, nullptr); })
    {
    }

    void openMember(const std::string &name, bool isLarge = false)
    {
        checkStatus(
            zipOpenNewFileInZip64(m_zip.get(), name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0, isLarge));
    }

    void write(std::string_view bytes)
    {
        checkStatus(zipWriteInFileInZip(m_zip.get(), bytes.data(), static_cast<unsigned>(bytes.size())));
    }

private:
    static void checkStatus(int status)
    {
        if (status != ZIP_OK)
            throw std::runtime_error("Cannot write a zip archive.");
    }

    std::unique_ptr<void, void (*)(void *)> m_zip;
};

} // namespace driftscope::bench
