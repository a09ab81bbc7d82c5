// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/checks/CheckResultImporter.h"

using namespace driftscope;

/// The input is a result CSV of one of msprobe's checks.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    try {
        importCheckResults({}, FileBytes("input", std::string(data, data + size)), {});
    } catch (const Error &) {
        return 0;
    }
    return 0;
}
