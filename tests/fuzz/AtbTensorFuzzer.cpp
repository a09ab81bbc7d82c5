// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadArchive.h"

using namespace driftscope;

/// The input is an ATB tensor file after its first line.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readArchiveEnds("a.bin", "$Version=1.0\n" + std::string(data, data + size));
    return 0;
}
