// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadTensor.h"
#include "tests/tensors/StoredZip.h"

using namespace driftscope;

/// The input is the data.pkl of a sound archive.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readTensorEnds(test::storedZip({{"data.pkl", std::string(data, data + size)}, {"data/0", std::string(512, 1)}}));
    return 0;
}
