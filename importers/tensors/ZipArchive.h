// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"

#include <map>
#include <optional>

namespace driftscope {

inline constexpr std::size_t maxZipMemberCount = 1 << 20;

/// Where a member's bytes are. It stays valid without its ZipArchive.
struct ZipMember
{
    std::uint64_t start = 0;
    std::uint64_t storedSize = 0;
    std::uint64_t size = 0;
    std::uint32_t checksum = 0;
    bool isDeflated = false;

    /// The member's content, read in place from the archive @p file.
    FileBytes open(const FileBytes &file) const;
};

/// The directory of a zip or zip64 archive, for use by one thread. Methods throw Error.
class ZipArchive
{
public:
    explicit ZipArchive(const FileBytes &file);
    ~ZipArchive();

    /// Sorted. Of several members with one name, the last counts.
    std::vector<std::string> listNames() const;
    /// The first member's directory with its slash, under which torch.save puts everything.
    const std::string &topDirectory() const { return m_topDirectory; }
    std::optional<ZipMember> find(std::string_view name) const;

private:
    struct Reader;

    std::unique_ptr<Reader> m_reader;
    std::string m_topDirectory;
    /// Each member's byte offset in the directory, and its index.
    std::map<std::string, std::pair<std::uint64_t, std::uint64_t>, std::less<>> m_positions;
};

} // namespace driftscope
