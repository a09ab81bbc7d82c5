// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadArchive.h"

using namespace driftscope;

/// The input is a safetensors file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readArchiveEnds("a.safetensors", std::string(data, data + size));
    return 0;
}
