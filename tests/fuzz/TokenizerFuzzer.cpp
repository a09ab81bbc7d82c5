// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/TokenizerFile.h"
#include "importers/tensors/FileBytes.h"

#include <algorithm>

using namespace driftscope;

/// The input is a tokenizer.json. The text of its first tokens is escaped, as it is for display.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        const auto vocabulary = readTokenizerFile(FileBytes("tokenizer.json", std::string(data, data + size)));
        for (std::int64_t id = 0; id < std::min<std::int64_t>(std::ssize(vocabulary->tokens), 256); ++id)
            formatToken(vocabulary.get(), id);
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
