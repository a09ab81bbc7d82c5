// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/RecordChunk.h"

using namespace driftscope;

/// The input is a dump.json.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        Diagnostics diagnostics;
        const JsonChunker windows(FileBytes("dump.json", std::string(data, data + size)), "data", {});
        parseChunks<RecordChunk>(windows, Severity::Error, diagnostics, {}, [](const RecordChunk &) { });
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
