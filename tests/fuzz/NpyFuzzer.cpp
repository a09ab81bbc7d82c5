// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/NpyFile.h"
#include "tests/fuzz/ReadTensor.h"

using namespace driftscope;

/// The input is a .npy file without its magic string.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readTensorEnds(std::string(npyMagic).append(data, data + size));
    return 0;
}
