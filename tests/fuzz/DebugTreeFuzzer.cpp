// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/transformers/DebugTree.h"

using namespace driftscope;

/// The input is the call tree of transformers' debugger.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        importDebugTree({"input", "/nonexistent"}, FileBytes("input", std::string(data, data + size)), {});
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
