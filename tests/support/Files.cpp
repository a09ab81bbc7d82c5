// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/Files.h"

#include <filesystem>
#include <fstream>

namespace driftscope::test {

void writeFile(const std::string &path, std::string_view bytes)
{
    std::filesystem::create_directories(std::filesystem::path(path).parent_path());
    std::filesystem::remove(path); // Overwriting makes some file systems wait for the disk.
    if (!std::ofstream(path, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush())
        throw std::runtime_error("Cannot write " + path);
}

std::string readFile(const std::string &path)
{
    std::string bytes(std::filesystem::file_size(path), '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

} // namespace driftscope::test
