// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadTensor.h"

using namespace driftscope;

/// The input is a .pt file. Those in tests/tensors/samples are good seeds.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readTensorEnds(std::string(data, data + size));
    return 0;
}
