// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace driftscope::test {

inline std::string littleEndianBytes(std::uint64_t number, int length)
{
    std::string bytes;
    for (; length > 0; --length, number >>= 8)
        bytes += static_cast<char>(number);
    return bytes;
}

/// An uncompressed archive as torch.save lays it out, from names and contents, without checksums.
inline std::string storedZip(const std::vector<std::pair<std::string, std::string>> &members)
{
    std::string body;
    std::string directory;
    for (const auto &[name, contents] : members) {
        const std::string path = "archive/" + name;
        const std::string size = littleEndianBytes(contents.size(), 4);
        const std::string common
            = std::string(14, '\0').append(size).append(size).append(littleEndianBytes(path.size(), 4));
        directory.append("PK\1\2").append(2, '\0').append(common).append(10, '\0');
        directory.append(littleEndianBytes(body.size(), 4)).append(path);
        body.append("PK\3\4").append(common).append(path).append(contents);
    }
    const std::string count = littleEndianBytes(members.size(), 2);
    return body + directory + "PK\5\6" + std::string(4, '\0') + count + count + littleEndianBytes(directory.size(), 4)
        + littleEndianBytes(body.size(), 4) + std::string(2, '\0');
}

} // namespace driftscope::test
