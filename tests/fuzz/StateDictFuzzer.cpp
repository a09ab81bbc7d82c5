// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/fuzz/ReadArchive.h"
#include "tests/tensors/StoredZip.h"

using namespace driftscope;

/// The input is both the pickle of a valid archive, as Megatron and SGLang write them too, and a whole file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    readArchiveEnds("a.pt",
                    test::storedZip({{"data.pkl", std::string(data, data + size)}, {"data/0", std::string(512, 1)}}));
    readArchiveEnds("a.pt", std::string(data, data + size));
    return 0;
}
