// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Platform.h"

#include <cstdint>
#include <string>

namespace driftscope {

/// A regular file that any thread may read at any offset. It is not mapped, because a running collector rewrites
/// its files in place, and a mapped file that shrinks kills the process.
class InputFile
{
public:
    /// Throws Error with the system's reason.
    explicit InputFile(std::string path);

    const std::string &path() const { return m_path; }
    std::uint64_t size() const { return m_size; }

    /// Returns how many bytes it read: fewer than @p count only at the end of the file.
    std::size_t read(std::uint64_t offset, char *out, std::size_t count) const;

private:
    std::string m_path;
    platform::File m_file;
    std::uint64_t m_size = 0;
};

} // namespace driftscope
