// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadArchive.h"

using namespace driftscope;

/// The input is the .metadata of a distributed checkpoint whose other files are missing.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readArchiveEnds("/nonexistent/.metadata", std::string(data, data + size));
    return 0;
}
